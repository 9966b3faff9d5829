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
use crate::record::code_key;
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

/// Gives a recipe its number and writes it, unless it is in force on its day already. Returns it, and
/// whether it is new.
pub fn put_revision(store: &Store, mut new: Recipe) -> Result<(Recipe, bool)> {
    let mut earlier: Vec<Recipe> = store.such_that("ticket = ?", [code_key(&new.code)])?;
    earlier.sort_by_key(|recipe| recipe.from);
    let is_same = |old: &Recipe| {
        weigh_alike(&old.recipe, &new.recipe)
            && (new.job.is_empty() || (&old.job, &old.family) == (&new.job, &new.family))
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
            "`{code}` has other masses in the book; say from which day these are in force, in a column `valid from` or with the option `from`"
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
    pub(super) fn label(&self) -> String {
        let from = self.from.map(|day| format!(", from {day}"));
        format!("{}, revision {}{}", self.code, self.revision, from.unwrap_or_default())
    }
}
