//! What is said of a recipe in a line each: its strength, proof, model and blend.

use super::Sheet;
use crate::concrete::Kind;
use crate::design::{Alternative, Coverage, Reasons, Slump, Strength, Verdict};
use crate::report::{fixed, known};
use crate::spec::Assurance;
use crate::units::{Dimension, Units, age_text, trimmed};

/// A smaller saving, as a share of the cost or in money, is lost in rounding.
const NOTABLE_SAVING: f64 = 0.005;
/// In mm: the width of two classes.
const VAGUE_SLUMP: f64 = 120.0;

impl Sheet<'_> {
    pub fn facts(&self, reasons: &Reasons) -> Vec<(String, String)> {
        let design = self.design;
        let facts = [
            ("Result", self.verdict()),
            (
                "Yield",
                design
                    .yield_litres
                    .filter(|_| !self.is_designed())
                    .map(|litres| self.show(Dimension::Share, litres)),
            ),
            ("w/c", self.water_cement()),
            ("Strength", Some(self.strength(&design.strength))),
            ("", design.second_strength.as_ref().map(|strength| self.strength(strength))),
            ("Conformity", self.conformity(reasons)),
            ("Slump", self.slump()),
            ("Carbon", self.rating()),
            ("Change", self.change()),
            ("Untested", self.untested(reasons)),
            ("Trial", self.cheaper_trial().map(|trial| self.trial(trial))),
            ("Next", self.next_step()),
            ("Proof", self.proof().filter(|_| self.is_designed())),
            ("Saving", design.saving.map(|saving| self.saving(saving))),
            ("Model", Some(self.model())),
            ("Margin", self.margin(reasons)),
        ];
        known(facts)
    }

    pub fn background(&self, reasons: &Reasons) -> Vec<(String, String)> {
        known([("Bolomey", reasons.classical.as_ref().map(|classical| self.classical(classical)))])
    }

    fn conformity(&self, reasons: &Reasons) -> Option<String> {
        let each = reasons
            .conformity
            .iter()
            .map(|own| format!("{} of the means of {} results", percent(own.chance), own.results));
        reasons
            .conformity
            .first()
            .map(|_| format!("{} should conform", Vec::from_iter(each).join(" and ")))
    }

    fn rating(&self) -> Option<String> {
        let carbon = self.design.carbon.as_ref()?;
        let rating = carbon.gcca.map(|rating| format!("; GCCA rating {rating}"));
        Some(format!(
            "{} of CO2e with the plant's own energy{}",
            self.show(Dimension::Carbon, carbon.total?),
            rating.unwrap_or_default()
        ))
    }

    fn verdict(&self) -> Option<String> {
        let limits = &self.design.limits;
        let failures = Vec::from_iter(
            limits.iter().filter(|limit| limit.fails()).map(|limit| limit.label.as_str()),
        );
        Some(match self.design.status {
            Verdict::Pass if limits.iter().all(|limit| limit.met) => "PASS: the recipe meets every limit".to_owned(),
            Verdict::Pass => "PASS on the rules, but see the limits not met".to_owned(),
            Verdict::Unproven => "UNPROVEN: it meets every rule, and by our best estimate the standard's target, but its class is not assured".to_owned(),
            Verdict::Fail => format!("FAIL: {}", failures.join("; ")),
            _ => return None,
        })
    }

    pub fn water_cement(&self) -> Option<String> {
        let has_additions = self
            .design
            .recipe
            .iter()
            .any(|line| line.kind.is_binder() && line.kind != Kind::Cement);
        let credits =
            if has_additions { ", with the additions that the standard credits" } else { "" };
        self.design.water_cement.map(|ratio| fixed(ratio, 3) + credits)
    }

    pub fn strength(&self, strength: &Strength) -> String {
        let mean = self.strength_value(strength.predicted.unwrap_or_default());
        let basis = strength
            .own_results
            .map_or("predicted".to_owned(), |count| format!("in its own {count} results"));
        let (required, age) = (self.strength_value(strength.required), age_text(strength.age));
        let chance = strength
            .chance
            .map(|chance| format!("; {} of results should reach the class", percent(chance)));
        let [all, by_standard] = [Some(strength.required), strength.by_standard]
            .map(|mean| Some(self.on_display_specimen(mean?)));
        let parts = all.zip(by_standard).map_or(String::new(), |(all, by_standard)| {
            match Dimension::Strength.number(all - by_standard, self.units) {
                margin if margin == "0" => ", all by the standard".to_owned(),
                margin => format!(
                    ": {} by the standard and {margin} our own margin",
                    Dimension::Strength.number(by_standard, self.units)
                ),
            }
        });
        format!(
            "{mean} {basis}, {required} required ({}s, {age}){parts}{}",
            self.design.job.specimen,
            chance.unwrap_or_default()
        )
    }

    /// As closely as the cone is read.
    pub fn slump_number(&self, mm: f64) -> String {
        match self.units {
            Units::Si => fixed(5.0 * (mm / 5.0).round(), 0),
            Units::Us => trimmed((4.0 * mm / Dimension::Length.size(Units::Us)).round() / 4.0, 2),
        }
    }

    fn slump(&self) -> Option<String> {
        let fresh = self.design.fresh.as_ref()?;
        let Slump { predicted, interval: [low, high] } = fresh.slump.clone()?;
        let length = |mm: f64| self.slump_number(mm);
        let haul = (fresh.haul > 0.0).then(|| format!(" after {:.0} minutes", fresh.haul));
        let advice = if high - low > VAGUE_SLUMP { ", so measure it" } else { "" };
        Some(format!(
            "{} {} at {}{}; 90 % of batches within {} to {}{advice}",
            length(predicted),
            Dimension::Length.symbol(self.units),
            self.show(Dimension::Temperature, fresh.temperature),
            haul.unwrap_or_default(),
            length(low),
            length(high)
        ))
    }

    fn change(&self) -> Option<String> {
        let today = self.design.revised.as_ref()?;
        let saving = today.cost - self.design.cost?;
        let effect = if saving < 0.0 { "costs" } else { "saves" };
        Some(format!(
            "{} % from today's recipe, which {effect} {}",
            trimmed(today.change, 1),
            self.money(saving.abs())
        ))
    }

    fn untested(&self, reasons: &Reasons) -> Option<String> {
        let each = reasons.untested.iter().map(|untested| {
            match untested.cost.filter(|&cost| cost >= NOTABLE_SAVING) {
                Some(cost) => {
                    format!("{}, whose doubt costs {}", untested.name, self.objective(cost))
                }
                None => untested.name.clone(),
            }
        });
        Some(Vec::from_iter(each).join("; ")).filter(|text| !text.is_empty())
    }

    /// The trial recipe, unless the assured one is as cheap.
    pub fn cheaper_trial(&self) -> Option<&Alternative> {
        let is_cheaper = |trial: &&Alternative| {
            trial
                .cost
                .zip(self.design.cost)
                .is_none_or(|(trial, assured)| trial < assured * (1.0 - NOTABLE_SAVING))
        };
        self.design.trial.as_ref().filter(is_cheaper)
    }

    pub fn trial(&self, trial: &Alternative) -> String {
        let (cost, ratio) = (
            self.money(trial.cost.unwrap_or_default()),
            fixed(trial.water_cement.unwrap_or_default(), 3),
        );
        let chance = trial.strength.chance.map(|chance| {
            format!(
                "; until it is tested, only {} of results can be expected to reach the class",
                percent(chance)
            )
        });
        let target = self.strength_value(trial.strength.required);
        format!(
            "{cost} at w/c {ratio}, aimed at the standard's target of {target}{}",
            chance.unwrap_or_default()
        )
    }

    pub fn next_step(&self) -> Option<String> {
        let step = match (self.design.job.assurance, self.cheaper_trial()) {
            _ if !self.is_designed() => return None,
            (Assurance::Trial, _) => {
                "this is a trial recipe, and its class is not assured: cast and test it"
            }
            (_, Some(_)) if self.design.cost.is_none() => "cast and test this trial recipe",
            (_, Some(_)) => "to earn that saving, cast and test the trial recipe",
            (_, None) => "confirm it in a trial batch",
        };
        Some(format!("{step}, then calibrate on the results"))
    }

    fn classical(&self, classical: &Alternative) -> String {
        match classical.cost.zip(classical.water_cement) {
            Some((cost, ratio)) => format!(
                "the classical method gives {} at w/c {}",
                self.money(cost),
                fixed(ratio, 3)
            ),
            None => "the classical method finds no recipe within the same limits".to_owned(),
        }
    }

    fn proof(&self) -> Option<String> {
        let proof = self.design.proof.as_ref()?;
        let carbon =
            self.design.job.carbon_price.map(|price| format!(" with CO2e at {price} a tonne"));
        let claim = match self.design.status {
            Verdict::Optimal => "optimal",
            _ => "NOT proven, as the search ran out of budget",
        };
        Some(format!(
            "{claim}: {} before rounding{}, and no recipe {} is below {} (gap {} %)",
            self.objective(proof.optimum),
            carbon.unwrap_or_default(),
            self.coverage(&proof.covers),
            self.objective(proof.bound),
            trimmed(100.0 * proof.gap, 3)
        ))
    }

    fn coverage(&self, covers: &Coverage) -> String {
        let cements = match covers.cements {
            1 => "one cement".to_owned(),
            most => format!("up to {most} cements"),
        };
        let sizes = if covers.sizes.len() > 1 { " and any size of aggregate in stock" } else { "" };
        format!("with {cements}{sizes}")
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
            .map(|rmse| format!("; held-out error {}", self.show(Dimension::Strength, rmse)));
        format!(
            "{} {}, from {}; {calibration}{}",
            model.name,
            model.hash,
            model.data,
            error.unwrap_or_default()
        )
    }

    /// What calibration has saved. What it still could is the trial recipe's line.
    fn margin(&self, reasons: &Reasons) -> Option<String> {
        let margin = reasons.margin.as_ref()?;
        let needed = format!(
            "without your results, {} would be required",
            self.strength_value(margin.uncalibrated_mean?)
        );
        match margin.saved {
            Some(saved) => (saved >= 0.0)
                .then(|| format!("{needed}; calibration saves {}", self.objective(saved))),
            None => Some(format!("{needed}, which no recipe reaches")),
        }
    }

    pub fn blend(&self) -> Vec<(String, String)> {
        let Some(blend) = &self.design.grading else { return Vec::new() };
        let shilstone = format!(
            "coarseness {:.0}, workability {:.0}",
            blend.coarseness_factor, blend.workability_factor
        );
        let coat = |litres: f64, layer: f64, grain: &str| match self.show(Dimension::Share, litres)
        {
            volume if layer > 0.0 => {
                format!(
                    "{volume}, which leaves about {} around each {grain}",
                    self.show(Dimension::Length, layer)
                )
            }
            volume => format!("{volume}, which does not fill the voids around each {grain}"),
        };
        known([
            ("Sand point", Some(format!("{:.1} %", blend.sand_point))),
            (
                "Distance",
                blend.distance.map(|distance| {
                    format!("{distance:.2} from the advised blend; up to 1 is good")
                }),
            ),
            ("Mortar", blend.coating.map(|each| coat(each.mortar, each.mortar_layer, "stone"))),
            (
                "Paste",
                blend.coating.map(|each| coat(each.paste, each.paste_layer, "grain of sand")),
            ),
            ("Fineness modulus", Some(fixed(blend.fineness_modulus, 2))),
            ("Shilstone's factors", Some(shilstone)),
        ])
    }
}

/// A chance is never certain.
fn percent(chance: f64) -> String {
    if chance > 99.0 { "over 99 %".to_owned() } else { format!("{chance:.0} %") }
}
