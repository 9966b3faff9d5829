//! What every layout of a design starts from.

use crate::design::{Design, Verdict};
use crate::units::{Dimension, Units, sieve_name};

/// A design with the means to print its numbers in the job's units.
pub struct Sheet<'a> {
    pub design: &'a Design,
    pub units: Units,
}

impl<'a> Sheet<'a> {
    pub fn new(design: &'a Design) -> Self {
        Self { design, units: design.job.units }
    }

    pub fn notes(&self) -> Vec<String> {
        let sample = self.design.job.sample_prices.then(|| {
            "Materials and prices are samples. Give your own in a spec: see `mixwright init`."
                .to_owned()
        });
        self.design.notes.iter().cloned().chain(sample).collect()
    }

    pub fn is_designed(&self) -> bool {
        !matches!(self.design.status, Verdict::Pass | Verdict::Fail | Verdict::Unproven)
    }

    pub fn consistency(&self) -> String {
        let job = &self.design.job;
        job.slump.map_or(job.consistency.to_string(), |slump| {
            format!("slump {}", self.show(Dimension::Length, slump))
        })
    }

    pub fn job(&self) -> String {
        let works = self.design.job.works.as_ref().map(|works| format!(", {works}"));
        self.concrete() + &works.unwrap_or_default()
    }

    pub fn concrete(&self) -> String {
        let job = &self.design.job;
        let parts = [
            job.class.map(|class| class.to_string()).unwrap_or_default(),
            job.exposure.join(" + "),
            self.consistency(),
            Vec::from_iter(job.uses.iter().map(|each| each.name())).join(" + "),
            format!("aggregate to {}", sieve_name(job.aggregate_size, self.units)),
            job.cover
                .map(|cover| format!("cover {}", self.show(Dimension::Length, cover)))
                .unwrap_or_default(),
            job.standard.clone(),
        ];
        parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(", ")
    }
}
