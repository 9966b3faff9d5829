//! What is said of a recipe in a line each: its strength, proof, model and blend.

use super::Sheet;
use crate::concrete::{Specimen, convert};
use crate::design::{Reasons, Strength, Verdict};
use crate::report::fixed;
use crate::units::{Dimension, trimmed};

impl Sheet<'_> {
    pub fn facts(&self, reasons: &Reasons) -> Vec<(String, String)> {
        let design = self.design;
        let failures = design.limits.iter().filter(|limit| limit.fails());
        let failures = Vec::from_iter(failures.map(|limit| limit.label.as_str())).join("; ");
        let credited = design
            .recipe
            .iter()
            .any(|line| line.kind.is_binder() && line.kind != crate::concrete::Kind::Cement);
        let facts = [
            (
                "Result",
                (!self.is_designed()).then(|| match design.status {
                    Verdict::Pass if design.limits.iter().all(|limit| limit.met) => {
                        "PASS: the recipe meets every limit".to_owned()
                    }
                    Verdict::Pass => "PASS on the rules, but see the limits not met".to_owned(),
                    _ => format!("FAIL: {failures}"),
                }),
            ),
            (
                "Yield",
                design
                    .yield_litres
                    .filter(|_| !self.is_designed())
                    .map(|litres| self.show(Dimension::Share, litres)),
            ),
            (
                "w/c",
                design.water_cement.map(|ratio| {
                    fixed(ratio, 3)
                        + if credited {
                            ", with the additions that the standard credits"
                        } else {
                            ""
                        }
                }),
            ),
            ("Strength", Some(self.strength(&design.strength))),
            ("", design.second_strength.as_ref().map(|strength| self.strength(strength))),
            ("Proof", self.proof().filter(|_| self.is_designed())),
            ("Saving", design.saving.map(|saving| self.saving(saving))),
            (
                "Bolomey",
                reasons.classical.as_ref().map(|classical| {
                    match (classical.cost, classical.water_cement) {
                        (Some(cost), Some(ratio)) => format!(
                            "the classical method gives {} at w/c {}",
                            self.money(cost),
                            fixed(ratio, 3)
                        ),
                        _ => {
                            "the classical method finds no recipe within the same limits".to_owned()
                        }
                    }
                }),
            ),
            ("Model", Some(self.model())),
            ("Margin", self.margin(reasons)),
        ];
        facts.into_iter().filter_map(|(name, fact)| Some((name.to_owned(), fact?))).collect()
    }

    fn strength(&self, strength: &Strength) -> String {
        let show = |value: f64| self.show(Dimension::Strength, value);
        let characteristic = strength
            .characteristic
            .map(|value| format!(" to be safe for {}", show(value)))
            .unwrap_or_default();
        let predicted = show(strength.predicted.unwrap_or_default());
        let is_by_cubes =
            self.design.job.class.is_some_and(|class| class.specimen() == Specimen::Cube);
        let on_cubes = strength
            .predicted
            .filter(|_| is_by_cubes && strength.specimen != Specimen::Cube)
            .map(|predicted| {
                format!(
                    "; {} predicted on cubes",
                    show(convert(predicted, strength.specimen, Specimen::Cube))
                )
            })
            .unwrap_or_default();
        format!(
            "{predicted} predicted; {} required{characteristic} ({}s, {} days){on_cubes}",
            show(strength.required),
            strength.specimen,
            strength.age
        )
    }

    fn proof(&self) -> Option<String> {
        let proof = self.design.proof.as_ref()?;
        let carbon = self
            .design
            .job
            .carbon_price
            .map(|price| format!(" with CO2e at {price} a tonne"))
            .unwrap_or_default();
        let claim = if self.design.status == Verdict::Optimal {
            "optimal"
        } else {
            "NOT proven, as the search ran out of budget"
        };
        Some(format!(
            "{claim}: {} before rounding{carbon}, and no recipe is below {} (gap {} %)",
            self.objective(proof.optimum),
            self.objective(proof.bound),
            trimmed(100.0 * proof.gap, 3)
        ))
    }

    fn saving(&self, saving: Option<f64>) -> String {
        match saving.zip(self.design.cheapest.as_ref().and_then(|cheapest| cheapest.cost)) {
            Some((saving, cost)) if saving >= 0.0 => format!(
                "{}: the best recipe for this job costs {}",
                self.money(saving),
                self.money(cost)
            ),
            Some((_, cost)) => {
                format!("none: the best recipe that meets every limit costs {}", self.money(cost))
            }
            None => "unknown: no recipe from these materials meets every limit".to_owned(),
        }
    }

    pub fn model(&self) -> String {
        let model = &self.design.model;
        let calibration = model
            .calibration
            .as_ref()
            .map_or("not calibrated".to_owned(), |data| format!("calibrated to {data}"));
        let error = model
            .rmse
            .map(|rmse| format!("; held-out error {}", self.show(Dimension::Strength, rmse)))
            .unwrap_or_default();
        format!("{} {}, from {}; {calibration}{error}", model.name, model.hash, model.data)
    }

    fn margin(&self, reasons: &Reasons) -> Option<String> {
        let margin = reasons.margin.as_ref()?;
        let show = |strength: f64| self.show(Dimension::Strength, strength);
        Some(match (margin.uncalibrated_mean, margin.saved) {
            (Some(mean), Some(saved)) if saved >= 0.0 => format!(
                "at the built-in model's error {} would be required; calibration saves {}",
                show(mean),
                self.objective(saved)
            ),
            (Some(mean), None) => format!(
                "at the built-in model's error {} would be required, which no recipe reaches",
                show(mean)
            ),
            _ if margin.possible_saving < 0.005 => format!(
                "the standard alone asks for {}; the margin above that costs nothing here",
                show(margin.standard_mean)
            ),
            _ => format!(
                "the standard alone asks for {}; {} could save up to {}",
                show(margin.standard_mean),
                if margin.uncalibrated_mean.is_some() { "more results" } else { "calibration" },
                self.objective(margin.possible_saving)
            ),
        })
    }

    pub fn blend(&self) -> Vec<(String, String)> {
        let facts = self.design.grading.iter().flat_map(|blend| {
            let shilstone = format!(
                "coarseness {:.0}, workability {:.0}",
                blend.coarseness_factor, blend.workability_factor
            );
            [
                ("Sand point", format!("{:.1} %", blend.sand_point)),
                ("Fineness modulus", fixed(blend.fineness_modulus, 2)),
                ("Shilstone's factors", shilstone),
            ]
        });
        facts.map(|(name, fact)| (name.to_owned(), fact)).collect()
    }
}
