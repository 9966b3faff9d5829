//! A submittal's evidence of strength: the required mean, the record, and the three-point curve.

use super::Sheet;
use crate::design::{CurvePoint, Paperwork, TestRecord, Verdict};
use crate::report::chart::{Chart, Marks};
use crate::report::{Block, Report, Table, capitalised, fixed, known};
use crate::spec::Assurance;
use crate::text;
use crate::units::{Dimension, Units, age_text};

impl Sheet<'_> {
    pub(super) fn add_strength(&self, report: &mut Report, papers: &Paperwork) {
        let record = &papers.record;
        let conditions = record.conditions.iter().map(|(asked, has, is_met)| {
            vec![capitalised(asked), has.clone(), if *is_met { "yes" } else { "NO" }.to_owned()]
        });
        let conditions =
            Table::new(&["A record needs", "This one has", "Met"], conditions.collect());
        report.add("Strength", [Block::Facts(self.basis(papers)), Block::Table(conditions)]);
        if record.required_by.is_none() {
            report.add("Three-point curve from the trials", self.curve(&papers.curve));
        }
        report.add(
            "Test results",
            [Block::Table(self.tests(record)), Block::Paragraphs(self.disclosures(record))],
        );
    }

    fn stress(&self, mpa: f64) -> String {
        self.show(Dimension::Strength, mpa)
    }

    fn basis(&self, papers: &Paperwork) -> Vec<(String, String)> {
        let (design, strength, record) = (self.design, &self.design.strength, &papers.record);
        let on = format!("on {}s at {}", design.job.specimen, age_text(strength.age));
        let summary = record.mean.map_or("none of this mix yet".to_owned(), |mean| {
            let scatter =
                record.std_dev.map(|each| format!(", standard deviation {}", self.stress(each)));
            format!(
                "{} results on {}s, with a mean of {}{}",
                record.count,
                strength.specimen,
                self.stress(mean),
                scatter.unwrap_or_default()
            )
        });
        let by = match record.required_by {
            Some((deviation, 1.0)) => {
                format!("from the record's deviation of {}", self.stress(deviation))
            }
            Some((deviation, factor)) => {
                format!("from the record's deviation of {} × {factor:.2}", self.stress(deviation))
            }
            None if record.count > 0 => "as this record does not qualify".to_owned(),
            None => "as the mix has no record".to_owned(),
        };
        let by_curve = papers.curve.last().map(|own| own.strength);
        let (shown, basis) = match (record.required_by, by_curve, &design.model.calibration) {
            (Some(_), ..) => (record.mean, "the mix's own results"),
            (None, Some(_), _) => (by_curve, "the three-point curve below"),
            _ if record.count > 0 => {
                (record.mean, "the mix's own results, which are not yet a record")
            }
            _ if design.job.assurance == Assurance::Trial || design.status == Verdict::Unproven => {
                (None, "an estimate, to be confirmed by trial batches before supply")
            }
            (.., Some(_)) => (None, "a prediction from the works' results on related mixes"),
            (.., None) => (
                None,
                "a prediction from published data, to be confirmed by trial batches before supply",
            ),
        };
        let verdict = shown.zip(record.required).map(|(mean, required)| {
            format!(
                "{}, which {} the required mean",
                self.strength_value(mean),
                if mean >= required { "meets" } else { "DOES NOT MEET" }
            )
        });
        let margin = strength.predicted.zip(record.required).map(|(mean, required)| {
            self.on_display_specimen(mean) - self.on_display_specimen(required)
        });
        known([
            ("Specified", design.job.class.map(|class| format!("{class}, {on}"))),
            (
                "Required mean",
                Some(match record.required {
                    Some(required) => format!(
                        "{} ({}), {by}",
                        self.strength_value(required),
                        record.required_source
                    ),
                    None => self.strength_value(strength.required),
                }),
            ),
            (
                "Producer's margin",
                margin.map(|margin| {
                    if margin > 0.05 {
                        format!("{} on top of that", self.stress(margin))
                    } else {
                        "none on top of that".to_owned()
                    }
                }),
            ),
            ("Expected mean", strength.predicted.map(|mean| self.strength_value(mean))),
            ("Also", design.second_strength.as_ref().map(|second| self.strength(second))),
            ("Test record", Some(summary)),
            ("Basis", Some(basis.to_owned())),
            ("Shown by tests", verdict),
        ])
    }

    fn tests(&self, record: &TestRecord) -> Table {
        let number = |mpa: f64| {
            fixed(mpa / Dimension::Strength.size(self.units), usize::from(self.units == Units::Si))
        };
        let specified = self.design.job.class.map(|class| class.on(self.design.strength.specimen));
        let rows = record.tests.iter().zip(1..).map(|(test, place): (_, usize)| {
            vec![
                place.to_string(),
                test.date.map(|date| date.to_string()).unwrap_or_default(),
                test.ticket.clone().unwrap_or_default(),
                test.early.map(|(age, _)| age_text(age)).unwrap_or_default(),
                test.early.map(|(_, strength)| number(strength)).unwrap_or_default(),
                number(test.strength),
                match &test.void {
                    Some(reason) => format!("VOID: {reason}"),
                    None if Some(test.strength) < specified => {
                        "under the specified strength".to_owned()
                    }
                    None => String::new(),
                },
            ]
        });
        let unit = Dimension::Strength.symbol(self.units);
        let at_age = format!(">At {}, {unit}", age_text(self.design.strength.age));
        Table::new(
            &[
                ">Test",
                "Cast",
                "Ticket",
                "Early age",
                &format!(">Early, {unit}"),
                &at_age,
                "Remark",
            ],
            rows.collect(),
        )
        .without_empty_columns()
    }

    fn disclosures(&self, record: &TestRecord) -> Vec<String> {
        let void = record.tests.iter().filter(|test| test.void.is_some()).count();
        let texts = [
            (void > 0).then(|| {
                format!(
                    "Voided tests, which are in no mean: {void}. Each is listed with its reason."
                )
            }),
            (record.earlier > 0).then(|| {
                format!(
                    "These are the latest consecutive tests. Earlier samples of this mix: {}.",
                    record.earlier
                )
            }),
            (record.tests.is_empty() && record.count > 0)
                .then(|| "The single results are not at hand.".to_owned()),
        ];
        texts.into_iter().flatten().collect()
    }

    fn curve(&self, points: &[CurvePoint]) -> [Block; 2] {
        let (unit, size) =
            (Dimension::Strength.symbol(self.units), Dimension::Strength.size(self.units));
        let rows = points.iter().map(|point| {
            let name = point.results.map_or("This mix, read off the curve".to_owned(), |count| {
                format!("Tested, with {}", text::count(count, "result"))
            });
            vec![
                name,
                fixed(point.water_binder, 3),
                Dimension::Strength.number(point.strength, self.units),
            ]
        });
        let [tested, own] = [true, false].map(|is_tested| {
            Vec::from_iter(
                points
                    .iter()
                    .filter(|point| point.results.is_some() == is_tested)
                    .map(|point| (point.water_binder, point.strength / size)),
            )
        });
        let chart = Chart::new("Strength against water/binder", "Water/binder", unit)
            .with("trials", Marks::Line(tested))
            .with("this mix", Marks::Points(own));
        [
            Block::Table(Table::new(
                &["", ">Water/binder", &format!(">Mean, {unit}")],
                rows.collect(),
            )),
            Block::Charts(Vec::from_iter(points.first().map(|_| chart))),
        ]
    }
}
