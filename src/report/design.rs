//! The layout of a design or a check: the terminal's table, and the mix sheet.

use super::chart::{Chart, Marks};
use super::{Block, Report, Table, brief, capitalised, fixed, refusal};
use crate::concrete::{Specimen, convert};
use crate::design::{Design, LimitState, Line, Reasons, Strength, Verdict};
use crate::spec::Goal;
use crate::units::{Dimension, KG_PER_LB, Units, trimmed};

/// A design with the means to print its numbers in the job's units.
pub struct Sheet<'a> {
    pub design: &'a Design,
    units: Units,
}

impl From<&Design> for Report {
    fn from(design: &Design) -> Self {
        let sheet = Sheet { design, units: design.job.units };
        let mut report =
            Self::new(design.name.clone().unwrap_or("Concrete mix".to_owned()), sheet.job());
        report.add("", [Block::Warnings(design.warnings.clone())]);
        if design.recipe.is_empty() {
            refusal::add(&sheet, &mut report);
        } else {
            sheet.add_recipe(&mut report);
        }
        report
    }
}

impl Sheet<'_> {
    fn add_recipe(&self, report: &mut Report) {
        let design = self.design;
        let checked = !self.is_designed();
        let no_reasons = Reasons::default();
        let reasons = design.reasons.as_ref().unwrap_or(&no_reasons);
        report.add("", [Block::Table(self.recipe()), Block::Facts(self.facts(reasons))]);
        self.add_ticket(report);
        if checked {
            report.add("Limits not met", [Block::Table(self.limits(|limit| !limit.met))]);
        } else {
            report.add(
                "Limits that bind",
                [Block::Table(self.limits(|limit| limit.binding && limit.min != limit.max))],
            );
        }
        report.add("Left out", [Block::List(self.unused(reasons))]);
        report.add_detail("", [Block::Charts(self.charts(reasons))]);
        report.add_detail("Aggregate", [Block::Facts(self.blend())]);
        report.add_detail(
            "Other limits",
            [Block::Table(
                self.limits(|limit| limit.met && (!limit.binding || limit.min == limit.max)),
            )],
        );
        report.add(
            "Nearest real mixes in the model's data",
            [Block::Table(self.neighbours(reasons))],
        );
        let mut notes = self.notes();
        if !checked {
            notes.push("This is a trial mix: cast and test it before production. Aggregates are saturated surface-dry.".to_owned());
        }
        report.add("Notes", [Block::List(notes)]);
        report.add_detail("", [Block::Signatures(vec!["Designed by", "Approved by", "Date"])]);
    }

    pub fn notes(&self) -> Vec<String> {
        let sample = self.design.job.sample_prices.then(|| {
            "Materials and prices are samples. Give your own in a spec: see `mixwright init`."
                .to_owned()
        });
        self.design.notes.iter().cloned().chain(sample).collect()
    }

    pub fn show(&self, dimension: Dimension, value: f64) -> String {
        dimension.show(value, self.units)
    }

    /// The unit of costs, such as EUR/m³.
    pub fn money_unit(&self) -> String {
        format!(
            "{}{}",
            self.design.currency.as_deref().unwrap_or("cost"),
            Dimension::Cost.symbol(self.units)
        )
    }

    fn cost(&self, cost: f64) -> String {
        fixed(cost / Dimension::Cost.size(self.units), 2)
    }

    pub fn money(&self, cost: f64) -> String {
        match &self.design.currency {
            Some(_) => format!("{} {}", self.cost(cost), self.money_unit()),
            None => format!("{}{}", self.cost(cost), Dimension::Cost.symbol(self.units)),
        }
    }

    /// A value of the objective.
    fn objective(&self, value: f64) -> String {
        match self.design.job.objective {
            Goal::Cost => self.money(value),
            Goal::Co2 => format!("{} of CO2e", self.show(Dimension::Content, value)),
        }
    }

    pub fn mass(&self, line: &Line) -> String {
        trimmed(
            line.kg / Dimension::Content.size(self.units),
            if line.kind.is_admixture()
                || line.kg < 20.0
                || self.units == Units::Si && self.is_designed()
            {
                2
            } else {
                1
            },
        )
    }

    fn is_designed(&self) -> bool {
        !matches!(self.design.status, Verdict::Pass | Verdict::Fail)
    }

    pub fn content_unit(&self) -> &'static str {
        Dimension::Content.symbol(self.units)
    }

    fn job(&self) -> String {
        let job = &self.design.job;
        let parts = [
            job.class.map(|class| class.to_string()).unwrap_or_default(),
            job.exposure.join(" + "),
            job.consistency.to_string(),
            format!("aggregate to {}", self.show(Dimension::Length, job.aggregate_size)),
            job.standard.clone(),
        ];
        parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(", ")
    }

    /// The recipe, and beside it Bolomey's or, for a check, the cheapest.
    fn recipe(&self) -> Table {
        let design = self.design;
        let other = design
            .cheapest
            .as_ref()
            .or(design.reasons.as_ref().and_then(|reasons| reasons.classical.as_ref()));
        let others = other.map_or(&[][..], |other| &other.recipe);
        let beside = |id: &str| {
            others.iter().find(|line| line.id == id).map(|line| self.mass(line)).unwrap_or_default()
        };
        let litres = |litres: f64| {
            fixed(litres / Dimension::Share.size(self.units), 1 + self.units as usize)
        };
        let carbon = |co2: Option<f64>| {
            co2.map(|co2| fixed(co2 / Dimension::Content.size(self.units), 1)).unwrap_or_default()
        };
        let total = |lines: &[Line]| match lines {
            [] => String::new(),
            _ => fixed(
                lines.iter().map(|line| line.kg).sum::<f64>() / Dimension::Content.size(self.units),
                0,
            ),
        };
        let blank = String::new;

        let mut rows: Vec<Vec<String>> = (design.recipe.iter())
            .map(|line| {
                vec![
                    line.name.clone(),
                    self.mass(line),
                    litres(line.litres),
                    self.cost(line.cost),
                    carbon(line.co2),
                    beside(&line.id),
                ]
            })
            .collect();
        let only_there =
            others.iter().filter(|line| design.recipe.iter().all(|own| own.id != line.id));
        rows.extend(only_there.map(|line| {
            vec![line.name.clone(), blank(), blank(), blank(), blank(), self.mass(line)]
        }));
        rows.push(vec![
            format!("Air, {} %", trimmed(design.air, 1)),
            blank(),
            litres(10.0 * design.air),
            blank(),
            blank(),
            blank(),
        ]);
        let filled = design.recipe.iter().map(|line| line.litres).sum::<f64>() + 10.0 * design.air;
        let cost = self.cost(design.cost.unwrap_or_default());
        rows.push(vec![
            "Total".to_owned(),
            total(&design.recipe),
            litres(filled),
            cost,
            carbon(design.co2),
            total(others),
        ]);

        let mass = self.content_unit();
        let headers = [
            "Material".to_owned(),
            format!(">{mass}"),
            format!(">{}", Dimension::Share.symbol(self.units)),
            format!(">{}", self.money_unit()),
            format!(">CO2e {mass}"),
            format!(">{} {mass}", if design.cheapest.is_some() { "Cheapest" } else { "Bolomey" }),
        ];
        Table { has_total: true, ..Table::new(&headers, rows).without_empty_columns() }
    }

    fn strength(&self, strength: &Strength) -> String {
        let show = |value: f64| self.show(Dimension::Strength, value);
        let characteristic = strength
            .characteristic
            .map(|value| format!(" to be safe for {}", show(value)))
            .unwrap_or_default();
        let predicted = show(strength.predicted.unwrap_or_default());
        let is_by_cubes = self.design.job.class.is_some_and(|class| {
            class.to_string().starts_with('M') || class.to_string().ends_with("cube")
        });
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

    fn facts(&self, reasons: &Reasons) -> Vec<(String, String)> {
        let design = self.design;
        let failures = design.limits.iter().filter(|limit| limit.fails());
        let failures = Vec::from_iter(failures.map(|limit| limit.label.as_str())).join("; ");
        let credited = design
            .recipe
            .iter()
            .any(|line| line.kind.is_binder() && line.kind != crate::Kind::Cement);
        let facts = [
            (
                "Result",
                (!self.is_designed()).then(|| match design.status {
                    Verdict::Pass => "PASS: the recipe meets every rule".to_owned(),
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

    pub fn allowed(&self, limit: &LimitState) -> String {
        match (limit.min, limit.max) {
            (Some(min), Some(max)) if min == max => format!("= {}", self.show(limit.unit, max)),
            (Some(min), Some(max)) if min > max => {
                format!("≥ {} and ≤ {}", self.show(limit.unit, min), self.show(limit.unit, max))
            }
            (Some(min), Some(max)) => {
                format!("{} to {}", limit.unit.number(min, self.units), self.show(limit.unit, max))
            }
            (Some(min), None) => format!("≥ {}", self.show(limit.unit, min)),
            (None, max) => format!("≤ {}", self.show(limit.unit, max.unwrap_or_default())),
        }
    }

    fn limits(&self, chosen: impl Fn(&LimitState) -> bool) -> Table {
        let row = |limit: &LimitState| {
            let effect = if limit.fails() {
                "fails"
            } else if limit.met {
                ""
            } else {
                "warns"
            };
            let value = limit.unit.number(limit.value.unwrap_or_default(), self.units);
            vec![
                effect.to_owned(),
                capitalised(&limit.label),
                value,
                self.allowed(limit),
                self.price(limit),
                limit.source.clone(),
            ]
        };
        let unit = if self.design.job.objective == Goal::Co2 {
            "CO2e".to_owned()
        } else {
            self.design.currency.clone().unwrap_or("Cost".to_owned())
        };
        let rows = self.design.limits.iter().filter(|limit| chosen(limit)).map(row).collect();
        Table::new(&["", "Limit", ">Value", "Allowed", &format!("{unit} per step"), "Source"], rows)
            .without_empty_columns()
    }

    /// What a step of the limit that a person would take saves.
    fn price(&self, limit: &LimitState) -> String {
        let Some(price) = limit.price.filter(|_| limit.binding) else { return String::new() };
        let step = match (limit.unit, self.units) {
            (Dimension::Ratio, _) => 0.01,
            (Dimension::Strength, Units::Us) => 100.0,
            _ => 1.0,
        };
        let objective = if self.design.job.objective == Goal::Co2 {
            Dimension::Content
        } else {
            Dimension::Cost
        };
        let step = step * limit.unit.size(self.units);
        let kink = if limit.kink { ", kink" } else { "" };
        let step_text = self.show(limit.unit, step);
        format!(
            "{} / {}{kink}",
            brief(price * step / objective.size(self.units)),
            step_text.strip_prefix("1 ").unwrap_or(&step_text)
        )
    }

    fn unused(&self, reasons: &Reasons) -> Vec<String> {
        let currency = self.design.currency.as_deref().unwrap_or_default();
        let unused = reasons.unused.iter().map(|unused| {
            let price = format!("{} {currency}/{}", unused.price, unused.unit).replace(" /", "/");
            match unused.entry_price {
                Some(entry) => {
                    format!("{} at {price} would enter below {}", unused.name, brief(entry))
                }
                None => format!("{} at {price} would not enter even if it were free", unused.name),
            }
        });
        unused.collect()
    }

    fn add_ticket(&self, report: &mut Report) {
        let Some(ticket) = &self.design.ticket else { return };
        let (size, unit) = if self.units == Units::Us { (KG_PER_LB, "lb") } else { (1.0, "kg") };
        let weight = |kg: f64, fine: bool| {
            fixed(
                kg / size,
                if kg / size < 10.0 {
                    3
                } else if fine || kg / size < 100.0 {
                    2
                } else {
                    1
                },
            )
        };
        let row = |(batch, line): (&crate::BatchLine, &Line)| {
            let fine = line.kind.is_admixture();
            let each =
                if ticket.loads > 1 { weight(batch.kg_per_load, fine) } else { String::new() };
            vec![
                line.name.clone(),
                line.code.clone().unwrap_or_default(),
                weight(batch.kg, fine),
                each,
            ]
        };
        let rows = self.design.batch.iter().zip(&self.design.recipe).map(row).collect();
        let table = Table::new(
            &["Material", "Code", &format!(">Weigh, {unit}"), &format!(">Each load, {unit}")],
            rows,
        );
        let loads =
            if ticket.loads > 1 { format!(" in {} loads", ticket.loads) } else { String::new() };
        let correction = match ticket.free_water {
            0.0 => {
                "No moisture was given, so weigh the aggregates saturated surface-dry.".to_owned()
            }
            water if water > 0.0 => format!(
                "The aggregates bring {} {unit} of water, which is withheld above.",
                weight(water, false)
            ),
            water => format!(
                "The aggregates soak up {} {unit} of water, which is added above.",
                weight(-water, false)
            ),
        };
        let heading = format!("Batch of {}{loads}", self.show(Dimension::Volume, ticket.volume));
        report.add(
            &heading,
            [Block::Table(table.without_empty_columns()), Block::Paragraphs(vec![correction])],
        );
    }

    fn neighbours(&self, reasons: &Reasons) -> Table {
        let used = |ingredient: &crate::Ingredient| {
            reasons.neighbours.iter().any(|neighbour| neighbour.mix.contains_key(ingredient))
        };
        let ingredients: Vec<crate::Ingredient> =
            crate::Ingredient::ALL.into_iter().filter(used).collect();
        let mut headers: Vec<String> =
            ingredients.iter().map(|ingredient| format!(">{}", ingredient.short_label())).collect();
        headers.push(format!(">Measured, {}", Dimension::Strength.symbol(self.units)));
        let row = |neighbour: &crate::Neighbour| {
            let masses = ingredients.iter().map(|ingredient| {
                let mass = neighbour.mix.get(ingredient).unwrap_or(&0.0)
                    / Dimension::Content.size(self.units);
                trimmed(mass, usize::from(mass < 20.0))
            });
            masses.chain([Dimension::Strength.number(neighbour.strength, self.units)]).collect()
        };
        Table::new(&headers, reasons.neighbours.iter().map(row).collect())
    }

    fn blend(&self) -> Vec<(String, String)> {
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

    fn charts(&self, reasons: &Reasons) -> Vec<Chart> {
        let design = self.design;
        let grading = design.grading.as_ref().map(|blend| {
            let curve = Marks::Line(blend.passing.iter().map(|&point| point.into()).collect());
            Chart::new("Grading", "Sieve, mm", "Passing, %")
                .doubling()
                .with("blend", curve)
                .with("envelope", Marks::Band(blend.envelope.clone()))
        });
        let size = Dimension::Strength.size(self.units);
        let ages = (reasons.ages.len() > 1).then(|| {
            let mean =
                reasons.ages.iter().filter_map(|at| Some((at.age, at.predicted? / size))).collect();
            let band = reasons
                .ages
                .iter()
                .filter_map(|at| at.interval.map(|[low, high]| [at.age, low / size, high / size]))
                .collect();
            let chart =
                Chart::new("Strength by age", "Days", Dimension::Strength.symbol(self.units))
                    .doubling();
            chart.with("predicted", Marks::Line(mean)).with("90 % of results", Marks::Band(band))
        });
        let bars = |value: &dyn Fn(&Line) -> f64| {
            design.recipe.iter().map(|line| (line.name.clone(), value(line))).collect()
        };
        let cost = Chart::bars(
            "Cost",
            &self.money_unit(),
            bars(&|line| line.cost / Dimension::Cost.size(self.units)),
        );
        let carbon = design.co2.map(|_| {
            Chart::bars(
                "CO2e",
                self.content_unit(),
                bars(&|line| line.co2.unwrap_or_default() / Dimension::Content.size(self.units)),
            )
        });
        [grading, ages, Some(cost), carbon].into_iter().flatten().collect()
    }
}
