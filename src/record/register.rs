//! A plant's samples with the materials and the recipes that they refer to.

use std::sync::Arc;

use jiff::civil::Date;

use super::keep::Keep;
use super::material::NamedMass;
use super::origin::LeftOut;
use super::revisions::{Revisions, code_key};
use super::sample::{Observation, SampleId, StrengthTest, TestNote};
use crate::concrete::{Ingredient, Mix, Specimen};
use crate::units::Units;

/// A plant's observations, from a table or made in memory.
///
/// ```
/// use mixwright::Ingredient::{Cement, Water};
/// use mixwright::record::{NamedMass, Register, StrengthTest};
///
/// let mut register = Register::default();
/// for strength in [41.0, 43.0] {
///     let masses = [NamedMass::new(Some("cem1"), Cement, 320.0), NamedMass::new(None, Water, 170.0)];
///     register.record(&masses).tests.push(StrengthTest { age: 28.0, specimens: vec![strength] });
/// }
/// let usable = register.usable();
/// assert_eq!((usable.results.len(), usable.mixes.len()), (2, 1));
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Register {
    /// The table's name.
    pub source: String,
    /// The name of each file or sheet, where several are read as one.
    pub parts: Vec<String>,
    /// What the strengths were measured on, if that is known.
    pub specimen: Option<Specimen>,
    /// Each material that an observation refers to, with no mass.
    pub materials: Vec<NamedMass>,
    /// The plant's recipes.
    pub revisions: Revisions,
    /// The samples, in the table's order.
    pub observations: Vec<Observation>,
    /// Strengths that could not be read, or are missing.
    pub unread: Vec<LeftOut>,
    /// The suspect results that are to be used all the same.
    pub keep: Vec<Keep>,
    /// The results that were decided to be invalid, which their samples no longer have.
    pub voided: Vec<Voided>,
    /// The id of the plant's air entrainer, if the samples give its mass.
    pub entrainer: Option<String>,
    /// Whether it is a book, whose samples go by their tickets.
    pub(crate) is_book: bool,
    /// The lines whose dates were dropped as mistyped, with those.
    pub(crate) stray_dates: Vec<(usize, Date)>,
    /// Of the table's strengths, in which messages quote them.
    pub(crate) units: Units,
}

/// A result that counts for nothing, and that a submittal discloses.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Voided {
    /// The sample that it is of.
    pub sample: SampleId,
    /// What was measured.
    pub test: StrengthTest,
    /// Why it is void.
    pub reason: String,
}

impl Register {
    /// Adds a sample of these masses on the next line, and returns it to be filled in.
    pub fn record(&mut self, masses: &[NamedMass]) -> &mut Observation {
        let weighed = masses.iter().filter(|mass| mass.kg != 0.0);
        let masses = weighed.map(|mass| (self.index_of(mass), mass.kg)).collect();
        let line = self.observations.len() + 1;
        self.observations.push_mut(Observation { line, masses, ..Observation::default() })
    }

    /// A sample's masses by ingredient.
    pub fn mix_of(&self, sample: &Observation) -> Mix {
        self.by_ingredient(&sample.masses)
    }

    /// A sample's masses by material.
    pub fn named_masses(&self, sample: &Observation) -> Vec<NamedMass> {
        self.named(&sample.masses)
    }

    /// Completes samples that were recorded row by row: the rows of one sample are joined, and it
    /// follows the recipe of its day and gets its id.
    pub fn settle(&mut self) {
        self.join_tickets();
        self.join_parts();
        let (mut samples, revisions) =
            (std::mem::take(&mut self.observations), std::mem::take(&mut self.revisions));
        let names =
            Vec::from_iter(self.materials.iter().map(|each| each.name.as_deref().map(Arc::from)));
        for sample in &mut samples {
            self.follow_recipe(sample, &revisions);
            let mut cements = sample
                .masses
                .iter()
                .filter(|(of, _)| self.materials[*of].ingredient == Ingredient::Cement);
            if let (None, Some(&(only, _)), None) = (&sample.cement, cements.next(), cements.next())
            {
                sample.cement = names
                    .get(only)
                    .cloned()
                    .unwrap_or_else(|| self.materials[only].name.as_deref().map(Arc::from));
            }
        }
        (self.observations, self.revisions) = (samples, revisions);
        self.identify();
        self.drop_stray_dates();
    }

    /// Spells a sample's code as its recipe does, and fills in what it leaves out from the revision that
    /// was in force when it was cast.
    fn follow_recipe(&mut self, sample: &mut Observation, revisions: &Revisions) {
        let Some(code) = sample.code.as_deref().filter(|_| !revisions.is_empty()) else { return };
        let code = match revisions.of(code).first().filter(|first| first.code != code) {
            Some(first) => &**sample.code.insert(first.code.as_str().into()),
            None => sample.code.as_deref().unwrap_or_default(),
        };
        let lacks_masses = sample.masses.is_empty() && sample.flaw.is_none();
        let Some(recipe) = revisions.in_force(code, sample.date) else {
            let when = sample.date.map_or("it has no date to choose one by".to_owned(), |day| {
                format!("none was in force on {day}")
            });
            if lacks_masses && !revisions.of(code).is_empty() {
                sample.flaw =
                    Some(format!("the revisions of `{code}` are dated, and {when}").into());
            }
            return;
        };
        sample.revision = recipe.from;
        sample.class = sample.class.take().or_else(|| recipe.class.clone());
        sample.family = sample.family.take().or_else(|| recipe.family.clone());
        sample.exposure = sample.exposure.take().or_else(|| recipe.exposure.clone());
        sample.fresh.consistency = sample.fresh.consistency.or(recipe.consistency);
        if lacks_masses {
            sample.masses.extend(recipe.masses.iter().map(|mass| (self.index_of(mass), mass.kg)));
            sample.has_recipe_masses = true;
        }
        for (of, kg) in std::mem::take(&mut sample.masses) {
            // A column headed only `sand` holds the recipe's sands, in their proportions.
            let NamedMass { name, ingredient, .. } = &self.materials[of];
            let meant = recipe
                .masses
                .iter()
                .filter(|mass| name.is_none() && mass.ingredient == *ingredient && mass.kg > 0.0);
            let meant = Vec::from_iter(meant);
            let total: f64 = meant.iter().map(|mass| mass.kg).sum();
            sample.masses.extend(meant.is_empty().then_some((of, kg)));
            sample
                .masses
                .extend(meant.into_iter().map(|mass| (self.index_of(mass), kg * mass.kg / total)));
        }
    }

    /// What a report on a book says of it.
    pub(crate) fn notes_on_book(&self) -> Vec<String> {
        let voided = Some(self.voided.len()).filter(|&count| count > 0);
        let voided = voided.map(|count| {
            format!("Voided results, which count for nothing: {count}. `book log` says why.")
        });
        let lines = "A line here is a sample's place in the book; `book samples --line` shows it.";
        voided.into_iter().chain(self.is_book.then(|| lines.to_owned())).collect()
    }

    /// Whether the user vouches for one of a sample's tests.
    pub(crate) fn keeps(&self, sample: &Observation, test: usize) -> bool {
        let has_ticket =
            |ticket: &str| sample.ticket.as_deref().map(code_key) == Some(code_key(ticket));
        self.keep.iter().any(|keep| match keep {
            Keep::All => true,
            Keep::Line(line) => {
                *line == sample.line_of(test)
                    || has_ticket(&line.to_string())
                        && self.observations.iter().all(|other| other.line != *line)
            }
            Keep::Ticket(ticket) => has_ticket(ticket),
            Keep::Sample(id) => *id == sample.id,
            Keep::Result(id, age) => *id == sample.id && sample.tests[test].age.to_bits() == *age,
            Keep::Recipe(_) => false,
        })
    }

    /// Says why a sample, or one of its tests, is not used.
    pub(crate) fn left_out(
        &self,
        sample: &Observation,
        test: Option<usize>,
        reason: String,
    ) -> LeftOut {
        let TestNote { part, line, .. } = sample.note_of(test.unwrap_or(usize::MAX));
        let ticket = self
            .is_book
            .then(|| sample.ticket.as_deref().map_or(sample.id.to_string(), str::to_owned));
        LeftOut { part: self.parts.get(part).cloned(), ticket, ..LeftOut::new(line, reason) }
    }

    pub(super) fn by_ingredient(&self, masses: &[(usize, f64)]) -> Mix {
        masses.iter().map(|&(of, kg)| (self.materials[of].ingredient, kg)).collect()
    }

    pub(super) fn named(&self, masses: &[(usize, f64)]) -> Vec<NamedMass> {
        masses.iter().map(|&(of, kg)| NamedMass { kg, ..self.materials[of].clone() }).collect()
    }

    /// A material's index, which is new if it is.
    pub(crate) fn index_of(&mut self, material: &NamedMass) -> usize {
        let known = self.materials.iter().position(|known| known.is_same_material(material));
        known.unwrap_or_else(|| {
            self.materials.push(NamedMass { kg: 0.0, ..material.clone() });
            self.materials.len() - 1
        })
    }
}
