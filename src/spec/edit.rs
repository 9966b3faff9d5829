//! Changes to a job that a user could also make in its spec. Each knows both its effect and its keys.

use serde_json::{Value, json};

use super::assurance::Assurance;
use super::job::Job;
use super::limits::{Quantity, Side};
use super::materials;
use crate::concrete::{Consistency, StrengthClass};
use crate::text::typed;
use crate::units::{Dimension, Units, rounded};

/// A key of a spec that sets one bound of a limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BoundKey {
    Limit(Quantity, Side),
    /// The `min` or `max` of a material, by its index.
    Amount(usize, Side),
    Least(usize),
    MeanStrength,
}

#[derive(Clone, Debug)]
pub enum SpecEdit {
    /// In SI.
    Bound(BoundKey, f64),
    /// A new material, with its keys in SI.
    Material(String, Value),
    Class(StrengthClass),
    Consistency(Consistency),
    Cements(usize),
    /// An optional material, by its index.
    With(usize),
    Trial,
    NoUses,
    NoSulfates,
    NoLimits,
    NoEnvelope,
    NoAdvice,
}

impl BoundKey {
    pub fn name(self, job: &Job) -> String {
        let id = |index: usize| &job.materials()[index].id;
        match self {
            Self::Limit(quantity, side) => quantity.key(side),
            Self::Amount(index, side) => format!("materials.{}.{}", id(index), side.key()),
            Self::Least(index) => format!("materials.{}.least", id(index)),
            Self::MeanStrength => "concrete.mean_strength".to_owned(),
        }
    }

    fn dimension(self) -> Dimension {
        match self {
            Self::Limit(quantity, _) => quantity.dimension(),
            Self::Amount(..) | Self::Least(_) => Dimension::Content,
            Self::MeanStrength => Dimension::Strength,
        }
    }
}

impl SpecEdit {
    /// The dotted key that does the same in the spec of `job`, and its value.
    pub fn as_key(&self, job: &Job) -> (String, Value) {
        let (key, value) = match self {
            Self::Bound(key, value) => {
                return (key.name(job), typed_in(job, key.dimension(), *value));
            }
            Self::Material(id, keys) => return (format!("materials.{id}"), keys.clone()),
            Self::Class(class) => ("concrete.class", json!(class)),
            Self::Consistency(consistency) => ("concrete.consistency", json!(consistency)),
            Self::Cements(most) => ("concrete.cements", json!(most)),
            Self::With(index) => {
                let stock = job.materials().iter().enumerate();
                let with = stock.filter(|(each, material)| {
                    each == index || material.is_optional && !material.is_withheld
                });
                ("concrete.with", with.map(|(_, material)| material.id.as_str()).collect())
            }
            Self::Trial => ("concrete.assurance", json!(Assurance::Trial)),
            Self::NoUses => ("concrete.use", json!([])),
            Self::NoSulfates => ("concrete.sulfates", false.into()),
            Self::NoLimits => ("limits", json!({})),
            Self::NoEnvelope => ("grading", json!({})),
            Self::NoAdvice => ("concrete.advice", false.into()),
        };
        (key.to_owned(), value)
    }
}

/// An SI value as a user of this job would type it: bare where that cannot be misread.
fn typed_in(job: &Job, dimension: Dimension, value: f64) -> Value {
    let units = job.labels.display_units;
    let shown = rounded(value / dimension.size(units), 6);
    let is_plain = units == Units::Si || dimension != Dimension::Carbon;
    if is_plain && units == job.labels.input_units && units == job.plant.units {
        return json!(shown);
    }
    format!("{shown} {}", dimension.symbol(units)).trim_end().into()
}

impl Job {
    /// A [variant](Self::variant) with these changes.
    pub(crate) fn edited(&self, edits: &[SpecEdit]) -> Self {
        let mut job = self.variant();
        edits.iter().for_each(|edit| job.apply(edit));
        job
    }

    /// The same job with at most this much of a material, in kg/m³.
    pub(crate) fn with_most_of(mut self, id: &str, kg: f64) -> Self {
        let named = self.plant.materials.iter_mut().filter(|material| material.id == id);
        named.for_each(|material| material.max = Some(material.max.unwrap_or(kg).min(kg)));
        self
    }

    /// The same job with a material's price in its own `per`. None if a spec could not say that.
    pub(crate) fn with_price(mut self, id: &str, price: f64) -> Option<Self> {
        self.plant.set_price(id, price).map(|()| self)
    }

    pub(crate) fn with_most_co2(mut self, kg: f64) -> Self {
        let [_, most] = self.needs.own_limit(Quantity::Co2);
        *most = Some(most.unwrap_or(kg).min(kg));
        self
    }

    fn apply(&mut self, edit: &SpecEdit) {
        let (needs, stock) = (&mut self.needs, &mut self.plant.materials);
        match *edit {
            SpecEdit::Bound(BoundKey::Limit(quantity, side), value) => {
                needs.own_limit(quantity)[side as usize] = Some(value);
            }
            SpecEdit::Bound(BoundKey::Amount(index, Side::Min), kg) => stock[index].min = Some(kg),
            SpecEdit::Bound(BoundKey::Amount(index, Side::Max), kg) => stock[index].max = Some(kg),
            SpecEdit::Bound(BoundKey::Least(index), kg) => stock[index].least = Some(kg),
            SpecEdit::Bound(BoundKey::MeanStrength, mean) => needs.strength.mean = Some(mean),
            SpecEdit::Material(ref id, ref keys) => {
                let material = typed(keys).and_then(|spec| materials::read(id, &spec, Units::Si));
                material.into_iter().for_each(|material| self.plant.add(material));
                self.recipe
                    .iter_mut()
                    .for_each(|recipe| recipe.resize(self.plant.materials.len(), 0.0));
            }
            SpecEdit::Class(class) => needs.ask_for(class),
            SpecEdit::Consistency(class) => (needs.consistency, needs.slump) = (class, None),
            SpecEdit::Cements(most) => needs.cements = most,
            SpecEdit::With(index) => stock[index].is_withheld = false,
            SpecEdit::Trial => needs.strength.assurance = Assurance::Trial,
            SpecEdit::NoUses => needs.uses.clear(),
            SpecEdit::NoSulfates => needs.sulfates = false,
            SpecEdit::NoLimits => needs.limits.clear(),
            SpecEdit::NoEnvelope => needs.envelope = Default::default(),
            SpecEdit::NoAdvice => needs.advice = false,
        }
    }
}
