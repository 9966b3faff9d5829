//! The layout of a model's card, and of what training, calibration and evaluation found.

use super::chart::{Chart, Marks};
use super::{Block, Report, Table, fixed};
use crate::lab::{ColumnUse, Usable};
use crate::model::card::Correlations;
use crate::model::papers::Procedure;
use crate::units::trimmed;
use crate::{Calibrated, Card, Errors, Evaluation, RowPrediction, Trained};

/// More rows than this are counted, and listed only in JSON.
const MOST_LISTED: usize = 12;
const MOST_PLOTTED: usize = 2000;

fn facts<const N: usize>(facts: [(&str, Option<String>); N]) -> Block {
    Block::Facts(
        facts.into_iter().filter_map(|(name, fact)| Some((name.to_owned(), fact?))).collect(),
    )
}

fn percent(share: f64) -> String {
    format!("{} %", trimmed(100.0 * share, 1))
}

fn mpa(strength: Option<f64>) -> String {
    strength.map(|strength| fixed(strength, 2)).unwrap_or_default()
}

impl From<&Card> for Report {
    fn from(card: &Card) -> Self {
        let mut report = Self::new(format!("Model {} {}", card.name, card.hash), String::new());
        let error = card.error.as_ref();
        let calibration = card.calibration.as_ref().map(|each| {
            let water = each
                .water_demand
                .map(|factor| format!(", water demand × {factor}"))
                .unwrap_or_default();
            format!(
                "{} ({} results of {} mixes): level × {:.3}, slope {:.3}{water}",
                each.data, each.results, each.mixes, each.level, each.slope
            )
        });
        let summary = facts([
            ("Data", Some(card.provenance.data.clone())),
            ("Credit", card.provenance.credit.clone()),
            ("Method", Some(card.provenance.method.clone())),
            (
                "Strengths",
                Some(format!("{}s, with cement of class {}", card.specimen, card.cement_class)),
            ),
            (
                "RMSE",
                error.map(|error| {
                    let at_28 = error
                        .rmse_28
                        .map(|rmse| format!("{rmse} MPa at 28 days, "))
                        .unwrap_or_default();
                    format!("{at_28}{} MPa over all results ({})", error.rmse, error.method)
                }),
            ),
            (
                "Relative error",
                error.and_then(|error| error.mature).map(|spread| {
                    format!(
                        "{} for intervals; {} without the scatter of testing, for the margin",
                        percent(spread.total),
                        percent(spread.own)
                    )
                }),
            ),
            (
                "Before 28 days",
                error.and_then(|error| error.early).map(|spread| percent(spread.total)),
            ),
            ("Calibration", calibration.or(Some("none".to_owned()))),
        ]);
        report
            .add("", [Block::Warnings(card.provenance.warning.iter().cloned().collect()), summary]);

        let bounds = card
            .domain
            .bounds
            .iter()
            .map(|bounds| (bounds.quantity.name.as_str(), [bounds.min, bounds.max]));
        let rows = bounds
            .chain([("age", card.domain.age)])
            .map(|(name, [min, max])| vec![name.to_owned(), min.to_string(), max.to_string()]);
        report.add(
            "Domain",
            [Block::Table(Table::new(
                &["kg/m³, days or a ratio", ">Least", ">Most"],
                rows.collect(),
            ))],
        );

        let losses = Marks::Line(
            card.losses
                .iter()
                .enumerate()
                .map(|(step, loss)| (step as f64 + 1.0, loss.max(1e-9).log10()))
                .collect(),
        );
        let losses = (!card.losses.is_empty()).then(|| {
            Chart::new("Loss while training", "Step", "log₁₀ of the loss").with("", losses)
        });
        report.add_detail(
            "Fit, on held-out results",
            [Block::Charts(fit_charts(&card.pairs).into_iter().chain(losses).collect())],
        );
        report.add_detail("Correlations in the data", [correlations(&card.correlations)]);
        let curves = card.curves.iter().map(|(name, points)| {
            let chart = Chart::new(
                &super::capitalised(name),
                if name == "age" { "Days" } else { "kg/m³" },
                "MPa",
            )
            .with("", Marks::Line(points.clone()));
            if name == "age" { chart.doubling() } else { chart }
        });
        report.add_detail(
            "Strength against one input, with the others at their means",
            [Block::Charts(curves.collect())],
        );

        report.add("Equation, in kg/m³, days and MPa", [Block::Code(card.equation.clone())]);
        let inputs = card
            .spreadsheet
            .iter()
            .filter(|column| column.1.is_none())
            .map(|column| column.0.as_str());
        let layout = format!(
            "In row 2, from A on: {}. Then, each in the next cell:",
            Vec::from_iter(inputs).join(", ")
        );
        let formulas = card.spreadsheet.iter().filter_map(|column| column.1.clone()).collect();
        report.add("Spreadsheet formula", [Block::Paragraphs(vec![layout]), Block::Code(formulas)]);
        report
    }
}

fn fit_charts(pairs: &[(f64, f64)]) -> Vec<Chart> {
    if pairs.is_empty() {
        return Vec::new();
    }
    let (low, high) = crate::model::quantity::range(pairs.iter().map(|pair| pair.0));
    let points =
        Marks::Points(pairs.iter().copied().step_by(pairs.len().div_ceil(MOST_PLOTTED)).collect());
    let scatter = Chart::new("Predicted against measured", "Measured, MPa", "Predicted, MPa")
        .with("", points)
        .with("", Marks::Line(vec![(low, low), (high, high)]));
    let errors = Marks::histogram(&Vec::from_iter(
        pairs.iter().map(|(measured, predicted)| predicted - measured),
    ));
    vec![scatter, Chart::new("Errors", "Predicted less measured, MPa", "Results").with("", errors)]
}

fn correlations(correlations: &Correlations) -> Block {
    let headers: Vec<String> = [String::new()]
        .into_iter()
        .chain(correlations.names.iter().map(|name| format!(">{name}")))
        .collect();
    let row = |(name, row): (&String, &Vec<f64>)| {
        [name.clone()].into_iter().chain(row.iter().map(|&value| fixed(value, 2))).collect()
    };
    let table = Table::new(
        &headers,
        correlations.names.iter().zip(&correlations.matrix).map(row).collect(),
    );
    Block::Table(Table { shaded: true, ..table })
}

fn errors(sets: &[&Errors]) -> Block {
    type Measure = (&'static str, fn(&Errors) -> String);
    fn spread(spread: crate::ErrorSpread, decimals: usize) -> String {
        [spread.min, spread.mean, spread.max].map(|value| fixed(value, decimals)).join(" / ")
            + " ± "
            + &fixed(spread.deviation, decimals)
    }
    let measures: [Measure; 10] = [
        ("Results", |errors| errors.count.to_string()),
        ("RMSE, MPa", |errors| fixed(errors.rmse, 2)),
        ("Bias, MPa", |errors| fixed(errors.bias, 2)),
        ("R²", |errors| if errors.r2.is_finite() { fixed(errors.r2, 3) } else { String::new() }),
        ("Sum squared", |errors| fixed(errors.sum_squared, 0)),
        ("Mean squared", |errors| fixed(errors.mean_squared, 1)),
        ("Normalised squared", |errors| {
            if errors.r2.is_finite() { fixed(errors.normalised_squared, 3) } else { String::new() }
        }),
        ("Minkowski", |errors| fixed(errors.minkowski, 0)),
        ("MPa: least / mean / most", |errors| spread(errors.absolute, 1)),
        ("%: least / mean / most", |errors| spread(errors.percentage, 0)),
    ];
    let headers: Vec<String> = [String::new()]
        .into_iter()
        .chain(sets.iter().map(|errors| format!(">{}", super::capitalised(&errors.subset))))
        .collect();
    let rows = measures.iter().map(|(name, measure)| {
        [(*name).to_owned()].into_iter().chain(sets.iter().map(|errors| measure(errors))).collect()
    });
    Block::Table(Table::new(&headers, rows.collect()))
}

impl Report {
    /// What each column of a table was taken for.
    pub fn of_columns(source: &str, columns: &[ColumnUse], notes: &[String]) -> Self {
        let mut report = Self::new(format!("Columns of {source}"), String::new());
        report.add_columns("", columns);
        report.add("", [Block::List(notes.to_vec())]);
        report
    }

    /// Predictions for the rows of a table.
    pub fn of_predictions(model: &crate::Model, rows: &[RowPrediction]) -> Self {
        let mut report = Self::new(
            format!("Strengths by {} {}", model.name(), model.hash()),
            "MPa, with the range of 90 % of results".to_owned(),
        );
        let row = |row: &RowPrediction| {
            let answer = &row.prediction;
            let strengths = [row.measured, answer.predicted, answer.low, answer.high]
                .map(|strength| strength.map(|strength| fixed(strength, 1)).unwrap_or_default());
            let start =
                [row.line.to_string(), row.age.map(|age| trimmed(age, 2)).unwrap_or_default()];
            start
                .into_iter()
                .chain(strengths)
                .chain([answer.reason.clone().unwrap_or_default()])
                .collect()
        };
        let table = Table::new(
            &[">Line", ">Days", ">Measured", ">Predicted", ">Low", ">High", "Outside the domain"],
            rows.iter().map(row).collect(),
        );
        report.add(
            "",
            [
                Block::Warnings(model.file().provenance.warning.iter().cloned().collect()),
                Block::Table(table.without_empty_columns()),
            ],
        );
        report
    }

    fn add_columns(&mut self, heading: &str, columns: &[ColumnUse]) {
        let used = columns
            .iter()
            .filter_map(|column| Some(vec![column.header.clone(), column.used_as.clone()?]));
        let unused: Vec<&str> = columns
            .iter()
            .filter(|column| column.used_as.is_none() && !column.header.is_empty())
            .map(|column| column.header.as_str())
            .collect();
        let unused = (!unused.is_empty()).then(|| format!("Not used: {}.", unused.join("; ")));
        self.add(
            heading,
            [
                Block::Table(Table::new(&["Column", "Read as"], used.collect())),
                Block::Paragraphs(unused.into_iter().collect()),
            ],
        );
    }

    fn add_table(&mut self, table: &Usable) {
        self.add_columns(&format!("Columns of {}", table.source), &table.columns);
        let mut listed: Vec<String> = table
            .left_out
            .iter()
            .take(MOST_LISTED)
            .map(|row| format!("line {}: {}", row.line, row.reason))
            .collect();
        listed.extend(
            table
                .left_out
                .len()
                .checked_sub(MOST_LISTED + 1)
                .map(|more| format!("and {} more, which --format json lists", more + 1)),
        );
        self.add(&format!("Rows left out: {}", table.left_out.len()), [Block::List(listed)]);
        let lines =
            Vec::from_iter(table.wrong_yield.iter().take(MOST_LISTED).map(usize::to_string))
                .join(", ");
        let more = if table.wrong_yield.len() > MOST_LISTED { ", …" } else { "" };
        let flagged = (!lines.is_empty()).then(|| {
            format!("{} rows yield over 5 % more or less than a cubic metre at typical densities, and are kept: lines {lines}{more}", table.wrong_yield.len())
        });
        self.add(
            "Notes",
            [Block::List(flagged.into_iter().chain(table.notes.iter().cloned()).collect())],
        );
    }

    fn add_procedure(&mut self, procedure: &Procedure) {
        let shares =
            |shares: &mut dyn Iterator<Item = f64>| Vec::from_iter(shares.map(percent)).join(", ");
        let listed = |items: Vec<String>| (!items.is_empty()).then(|| items.join(", "));
        let tried = |(name, error, stayed): &(String, f64, bool)| {
            format!("{name} {error:.2}{}", if *stayed { "" } else { " (dropped)" })
        };
        let synthetic = procedure.synthetic.as_ref();
        let steps = facts([
            (
                "Rows",
                Some(format!(
                    "{} eligible at 28 days, of which {} are outliers; split 60/20/20 by mix",
                    procedure.eligible, procedure.outliers
                )),
            ),
            (
                "Principal components",
                (!procedure.components.is_empty())
                    .then(|| shares(&mut procedure.components.iter().copied())),
            ),
            (
                "Error without an input",
                listed(
                    procedure
                        .contributions
                        .iter()
                        .map(|(name, ratio)| format!("{name} × {ratio:.2}"))
                        .collect(),
                ),
            ),
            ("Growing inputs, MPa", listed(procedure.growing_inputs.iter().map(tried).collect())),
            (
                "By neurons from 1, MPa",
                listed(procedure.incremental_order.iter().map(|&error| fixed(error, 2)).collect()),
            ),
            (
                "Synthetic: divergence",
                synthetic.and_then(|each| {
                    listed(
                        each.divergence
                            .iter()
                            .map(|(name, bits)| format!("{name} {bits:.3}"))
                            .collect(),
                    )
                }),
            ),
            (
                "Components, real",
                synthetic.map(|each| shares(&mut each.components.iter().map(|pair| pair.0))),
            ),
            (
                "Components, synthetic",
                synthetic.map(|each| shares(&mut each.components.iter().map(|pair| pair.1))),
            ),
            ("Chosen", Some(procedure.chosen.clone())),
        ]);
        self.add("The procedure", [steps, errors(&Vec::from_iter(&procedure.errors))]);
        self.add("Correlations", [correlations(&procedure.correlations)]);
        let depths = procedure.depths.iter().map(|depth| {
            let scores = [depth.published, depth.with_synthetic, depth.real_only]
                .map(|score| fixed(score, 3));
            [depth.series.to_string(), format!("MLM{}", depth.layers)]
                .into_iter()
                .chain(scores)
                .collect()
        });
        let headers = [
            ">Series",
            "Network",
            ">The paper, synthetic test rows",
            ">Ours, with synthetic rows",
            ">Ours, real rows only",
        ];
        self.add(
            "Test R² by depth; our test rows are real",
            [Block::Table(Table::new(&headers, depths.collect()))],
        );
    }
}

impl From<&Trained> for Report {
    fn from(trained: &Trained) -> Self {
        let model = &trained.model;
        let mut report = Self::new(
            format!("Trained {} {}", model.name(), model.hash()),
            format!("{} results, on {}s", trained.results, model.specimen()),
        );
        let own = vec![
            format!("This model, by {}", trained.validation),
            mpa(trained.rmse_28),
            mpa(Some(trained.rmse)),
        ];
        let rivals = trained.rivals.iter().map(|rival| {
            vec![super::capitalised(&rival.model), mpa(rival.rmse_28), mpa(rival.rmse)]
        });
        let table = Table::new(
            &["RMSE on the same rows, MPa", ">28 days", ">All ages"],
            [own].into_iter().chain(rivals).collect(),
        );
        let advice = trained.calibrate_instead.then(|| "Calibration would serve better: the calibrated built-in model errs less on these results. Use `mixwright calibrate`.".to_owned());
        report.add(
            "",
            [
                Block::Warnings(
                    advice.into_iter().chain(model.file().provenance.warning.clone()).collect(),
                ),
                Block::Table(table.without_empty_columns()),
            ],
        );
        trained.procedure.iter().for_each(|procedure| report.add_procedure(procedure));
        report.add_table(&trained.table);
        report
    }
}

impl From<&Calibrated> for Report {
    fn from(calibrated: &Calibrated) -> Self {
        let model = &calibrated.model;
        let subtitle = format!(
            "{} results of {} mixes, with cement of class {}",
            calibrated.results,
            calibrated.mixes,
            model.file().cement_class
        );
        let mut report =
            Self::new(format!("Calibrated {} {}", model.name(), model.hash()), subtitle);
        let before = calibrated
            .relative_error_before
            .map(|error| format!(", from {}", percent(error)))
            .unwrap_or_default();
        let summary = facts([
            ("Level", Some(format!("× {:.3}", calibrated.level))),
            ("Slope", Some(fixed(calibrated.slope, 3))),
            (
                "RMSE",
                Some(format!(
                    "{} MPa on {}s with each mix left out, from {} MPa",
                    calibrated.rmse,
                    model.specimen(),
                    calibrated.rmse_before
                )),
            ),
            (
                "Error to expect",
                Some(format!(
                    "{}{before}; it falls as results accumulate",
                    percent(calibrated.relative_error)
                )),
            ),
            (
                "Water demand",
                calibrated.water_demand.map(|factor| format!("× {factor}, from the slumps")),
            ),
            (
                "Bolomey",
                calibrated
                    .bolomey
                    .map(|each| format!("A1 = {} and A2 = {} MPa, on cubes", each.a1, each.a2)),
            ),
        ]);
        report.add(
            "",
            [Block::Warnings(model.file().provenance.warning.iter().cloned().collect()), summary],
        );
        report.add_table(&calibrated.table);
        report
    }
}

impl From<&Evaluation> for Report {
    fn from(evaluation: &Evaluation) -> Self {
        let mut report = Self::new(
            format!("Errors of {} on {}", evaluation.model, evaluation.table.source),
            format!("Strengths on {}s", evaluation.specimen),
        );
        let coverage = evaluation
            .coverage
            .map(|share| format!("{} of the results lie in their 90 % intervals.", percent(share)));
        let sets: Vec<&Errors> = [&evaluation.all].into_iter().chain(&evaluation.subsets).collect();
        report.add(
            "",
            [
                errors(&sets),
                Block::Paragraphs(coverage.into_iter().collect()),
                Block::Charts(fit_charts(&evaluation.pairs)),
            ],
        );
        report.add_table(&evaluation.table);
        report
    }
}
