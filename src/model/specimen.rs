//! Which specimen a model's strengths are on, where its results did not say.
//!
//! Cubes taken for cylinders overrate a mix by a fifth, and cylinders taken for cubes only cost
//! cement. So such a model keeps the scale of its results, and that scale counts as cubes.

use super::loaded::Model;
use crate::concrete::{Specimen, convert};

impl Model {
    /// The specimen that its strengths refer to: cubes, if its results did not say.
    pub fn specimen(&self) -> Specimen {
        self.stated_specimen().unwrap_or(Specimen::Cube)
    }

    /// If its results did not state their specimen, what follows from that and how to state it.
    pub fn specimen_note(&self) -> Option<&'static str> {
        self.stated_specimen().is_none().then_some(
            "The model's results do not say cube or cylinder, so they count as cubes, which is safe. \
             If they are cylinders, state that `specimen` and fit it again, for leaner mixes.",
        )
    }

    /// What was assumed of specimens, for a table that has `stated` its own or not.
    pub fn scale_note(&self, stated: Option<Specimen>) -> Option<String> {
        let own = self.specimen();
        let of_table = stated.is_none().then(|| {
            format!("The table does not say cube or cylinder, so strengths are the model's {own}s; stating its `specimen` converts them.")
        });
        self.specimen_note().map(str::to_owned).or(of_table)
    }

    /// A calibration sets the scale, whatever that of the formula beneath it.
    fn stated_specimen(&self) -> Option<Specimen> {
        let file = self.file();
        let own = (!file.specimen_unstated).then_some(file.specimen);
        file.calibration.as_ref().map_or(own, |each| each.specimen)
    }

    /// One of its strengths on a table's specimen. A table that states none is on the model's scale.
    pub(crate) fn put_on(&self, stated: Option<Specimen>, strength: f64) -> f64 {
        stated.map_or(strength, |stated| convert(strength, self.specimen(), stated))
    }
}
