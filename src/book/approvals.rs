//! New revisions of recipes.

use schemars::JsonSchema;
use serde::Serialize;

use super::facts::Recipe;
use super::handle::Book;
use super::materials::{History, follow_plant};
use super::merge::weigh_alike;
use super::register::records;
use super::store::{Entry, Store};
use crate::concrete::Material;
use crate::error::{Error, ErrorKind, Result};
use crate::record::{SampleRecord, code_key};
use crate::text::count;
use crate::units::Units;

/// What an approval did.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Approved {
    /// Its number in the log. None if nothing was written.
    pub entry: Option<i64>,
    /// The new revisions.
    pub recipes: Vec<Recipe>,
    /// The codes whose recipe in force is just this already.
    pub unchanged: Vec<String>,
    /// Why some were not approved.
    pub refused: Vec<String>,
    /// What must be heeded.
    pub notes: Vec<String>,
    #[serde(skip)]
    pub(crate) units: Units,
}

fn revisions_of(store: &Store, code: &str) -> Result<Vec<Recipe>> {
    let mut all: Vec<Recipe> = store.such_that("ticket = ?", [code_key(code)])?;
    all.sort_by_key(|recipe| recipe.from);
    Ok(all)
}

/// What new revisions change beyond their masses: the grade that a code is sold as, and whose results are whose.
fn consequences(store: &Store, recipes: &[Recipe]) -> Result<Vec<String>> {
    let since = recipes.iter().filter_map(|recipe| recipe.from).min().map(|day| day.to_string());
    let (samples, mut notes) = (store.such_that::<SampleRecord>("day >= ?", [since])?, Vec::new());
    for new in recipes {
        let (all, code) = (revisions_of(store, &new.code)?, code_key(&new.code));
        let Some(old) = all.iter().rfind(|old| old.from < new.from) else { continue };
        let until = all.iter().find(|next| next.from > new.from).and_then(|next| next.from);
        if code_key(&old.grade()) != code_key(&new.grade()) && !old.grade().is_empty() {
            notes.push(format!("{} was {}, and is now {}.", new.code, old.grade(), new.grade()));
        }
        let moved = samples.iter().filter(|sample| {
            sample.date >= new.from
                && until.is_none_or(|until| sample.date < Some(until))
                && sample.mix.as_deref().is_some_and(|mix| code_key(mix) == code)
        });
        notes.extend(Some(moved.count()).filter(|&moved| moved > 0).map(|moved| format!(
            "{} takes over {} from revision {}. If those were not made to it, `book undo`, and approve it from a later day.",
            new.label(), count(moved, "sample"), old.revision
        )));
    }
    Ok(notes)
}

/// Gives a recipe its number and writes it, unless it is in force on its day already. Returns it, and
/// whether it is new.
pub fn put_revision(store: &Store, mut new: Recipe) -> Result<(Recipe, bool)> {
    let earlier = revisions_of(store, &new.code)?;
    let is_same = |old: &Recipe| {
        weigh_alike(&old.recipe, &new.recipe)
            && if new.job.is_empty() {
                new.says_nothing_against(old)
            } else {
                (&old.job, &old.family) == (&new.job, &new.family)
            }
    };
    let in_force = earlier.iter().rfind(|old| old.from <= new.from);
    let known = match new.from {
        None => earlier.iter().rfind(|old| is_same(old)),
        Some(_) => {
            in_force.filter(|old| is_same(old) && (new.revision == 0 || old.from == new.from))
        }
    };
    if let Some(known) = known {
        return Ok((known.clone(), false));
    }
    let code = &new.code;
    let clash = match (in_force, new.from) {
        (Some(old), Some(day)) if old.from == new.from => Some(format!(
            "`{code}` has revision {} from {day}, and that never changes; give a later day, or undo its entry",
            old.revision
        )),
        (_, None) if !earlier.is_empty() => Some(format!(
            "`{code}` has other masses or another job in the book; say from which day this one is in force, in a column `valid from` or with the option `from`"
        )),
        _ => None,
    };
    if let Some(clash) = clash {
        return Err(Error::new(ErrorKind::Invalid, clash));
    }
    new.revision = 1 + earlier.iter().map(|old| old.revision).max().unwrap_or(0);
    if let Some(old) = in_force {
        (new.volume, new.family) = (new.volume.or(old.volume), new.family.or(old.family.clone()));
        if new.job.is_empty()
            && new.class.as_ref().is_none_or(|class| Some(class) == old.class.as_ref())
            && new.exposure.is_none()
            && new.consistency.is_none()
        {
            (new.class, new.exposure) = (old.class.clone(), old.exposure.clone());
            (new.consistency, new.job) = (old.consistency, old.job.clone());
        }
    }
    store.put(&new)?;
    Ok((new, true))
}

impl Book {
    /// Makes each recipe the next revision of its code, all in one entry.
    pub fn approve(
        &self,
        recipes: Vec<Recipe>,
        plant: &[Material],
        by: &str,
        reason: Option<&str>,
    ) -> Result<Approved> {
        let entry = Entry::new("approve", Some(by), reason);
        let (approved, entry) = Store::write(self.path(), entry, |store, entry| {
            let mut approved =
                Approved { notes: follow_plant(store, plant, None)?, ..Approved::default() };
            for recipe in recipes {
                let (by, time) = (Some(entry.by.clone()), Some(entry.time.clone()));
                match put_revision(
                    store,
                    Recipe { by, time, reason: entry.reason.clone(), ..recipe },
                )? {
                    (recipe, true) => approved.recipes.push(recipe),
                    (recipe, false) => approved.unchanged.push(recipe.code),
                }
            }
            records(&History::of(store)?, &approved.recipes, Vec::new()).register()?;
            approved.notes.extend(consequences(store, &approved.recipes)?);
            entry.what = match &approved.recipes[..] {
                [only] => only.label(),
                all => format!("{} recipes", all.len()),
            };
            if approved.recipes.is_empty() {
                store.discard();
            }
            Ok(approved)
        })?;
        Ok(Approved { entry, ..approved })
    }
}

impl Recipe {
    /// A table may leave out any of these.
    fn says_nothing_against(&self, old: &Self) -> bool {
        fn agree<T: PartialEq>(new: Option<T>, old: Option<T>) -> bool {
            new.is_none() || new == old
        }
        let pairs = [
            (&self.class, &old.class),
            (&self.exposure, &old.exposure),
            (&self.family, &old.family),
        ];
        pairs
            .iter()
            .all(|(new, old)| agree(new.as_deref().map(code_key), old.as_deref().map(code_key)))
            && agree(self.consistency, old.consistency)
    }

    /// Its class and exposure, as in `C30/37, XC4`.
    fn grade(&self) -> String {
        Vec::from_iter([&self.class, &self.exposure].into_iter().flatten().map(String::as_str))
            .join(", ")
    }

    pub(super) fn label(&self) -> String {
        let from = self.from.map(|day| format!(", from {day}"));
        format!("{}, revision {}{}", self.code, self.revision, from.unwrap_or_default())
    }
}
