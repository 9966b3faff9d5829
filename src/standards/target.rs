//! The mean strength that a standard asks a mix to be designed for.

use serde::Deserialize;

use super::level::{ByClass, Level, by_class, highest};
use crate::concrete::{Specimen, StrengthClass, convert};
use crate::error::{Result, ensure, within};
use crate::statistics::interpolate;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct TargetRule {
    /// What an annex calls it.
    pub name: String,
    pub source: String,
    pub record: Option<RecordRule>,
    /// What its figures are on, unless it allows either.
    specimen: Option<Specimen>,
    /// In MPa, for a plant that states none.
    usual_std_dev: ByClass,
    /// The highest of these is the target.
    mean: Vec<Level>,
    /// In place of `mean`, for a plant with no standard deviation of its own.
    without_records: Vec<Level>,
    /// In place of `mean`, for a recipe's own results.
    in_production: Vec<Level>,
    /// Where those levels stand, if not in `source`.
    in_production_source: Option<String>,
    /// The factor on a deviation that comes from so few results.
    few_results: Vec<(f64, f64)>,
}
/// When a mix's results make a record, whose standard deviation may be used.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RecordRule {
    pub results: usize,
    /// The least days between the first and the last.
    #[serde(default)]
    pub span_days: u16,
    /// Older results do not count.
    pub months: Option<u8>,
}

impl TargetRule {
    /// What one MPa of scatter on the rule's own specimen is on `specimen`.
    pub fn scatter_scale(&self, class: StrengthClass, specimen: Specimen) -> f64 {
        class.on(specimen) / class.on(self.specimen.unwrap_or(specimen))
    }

    /// The standard deviation in MPa on `specimen` for a plant that states none.
    pub fn usual_std_dev(&self, class: StrengthClass, specimen: Specimen) -> f64 {
        by_class(&self.usual_std_dev, class).unwrap_or(0.0) * self.scatter_scale(class, specimen)
    }

    /// The target mean in MPa on `specimen`, from the plant's standard deviation on it if it has records.
    pub fn mean(&self, class: StrengthClass, records: Option<f64>, specimen: Specimen) -> f64 {
        let instead = if records.is_some() { &[][..] } else { &self.without_records };
        let std_dev = records.unwrap_or(self.usual_std_dev(class, specimen));
        self.mean_by(instead, class, std_dev, specimen)
    }

    /// The mean that a recipe's own `count` results must have.
    pub fn mean_in_production(
        &self,
        class: StrengthClass,
        std_dev: f64,
        count: usize,
        specimen: Specimen,
    ) -> f64 {
        self.mean_by(&self.in_production, class, self.factor_for(count) * std_dev, specimen)
    }

    pub fn source_in_production(&self) -> &str {
        self.in_production_source.as_deref().unwrap_or(&self.source)
    }

    /// The factor on a deviation that comes from so many results.
    pub fn factor_for(&self, count: usize) -> f64 {
        interpolate(&self.few_results, count as f64).unwrap_or(1.0)
    }

    fn mean_by(
        &self,
        instead: &[Level],
        class: StrengthClass,
        std_dev: f64,
        specimen: Specimen,
    ) -> f64 {
        let own = self.specimen.unwrap_or(specimen);
        let std_dev = std_dev / self.scatter_scale(class, specimen);
        let mean =
            [instead, &self.mean].iter().find_map(|each| highest(*each, class, own, std_dev));
        convert(mean.unwrap_or(class.on(own)), own, specimen)
    }

    pub fn validate(&self) -> Result<()> {
        ensure!(!self.mean.is_empty(), "mean", "expected a margin, such as {{ deviations = 2 }}");
        ensure!(!self.usual_std_dev.is_empty(), "usual_std_dev", "expected [[class, MPa]]");
        for (_, std_dev) in &self.usual_std_dev {
            within("usual_std_dev", Some(*std_dev), 0.5..=15.0)?;
        }
        let is_rising = self.few_results.is_sorted_by(|a, b| a.0 < b.0);
        ensure!(is_rising, "few_results", "expected rising numbers of results");
        for (_, factor) in &self.few_results {
            within("few_results", Some(*factor), 1.0..=3.0)?;
        }
        let levels = [&self.mean, &self.without_records, &self.in_production];
        levels.into_iter().flatten().try_for_each(Level::validate)
    }
}
