//! A model's card.

use super::{Facts, correlations, fit_charts, note, percent, results_of_mixes, row};
use crate::model::card::Card;
use crate::model::card::Curve;
use crate::model::file::{Calibration, HeldOutError};
use crate::model::formula::domain::Domain;
use crate::report::chart::{Chart, Marks};
use crate::report::{Block, Report, Table, capitalised};

impl From<&Card> for Report {
    fn from(card: &Card) -> Self {
        let mut report = Self::new(format!("Model {} {}", card.name, card.hash), String::new());
        let warning = Block::Warnings(Vec::from_iter(card.provenance.warning.clone()));
        report.add("", [warning, summary(card), note(card.specimen_note)]);
        report.add("Domain", [domain(&card.domain)]);
        let mut charts = fit_charts(&card.pairs, crate::units::Units::Si);
        charts.extend(loss_chart(&card.losses));
        report.add_detail("Fit, on held-out results", [Block::Charts(charts)]);
        report.add_detail("Correlations in the data", [correlations(&card.correlations)]);
        report.add_detail(
            "Strength against one input, with the others at their means",
            [Block::Charts(card.curves.iter().map(curve_chart).collect())],
        );
        report.add("Equation, in kg/m³, days and MPa", [Block::Code(card.equation.clone())]);
        report.add("Spreadsheet formula", spreadsheet(&card.spreadsheet));
        report
    }
}

fn summary(card: &Card) -> Block {
    let mut facts = Facts::default();
    facts.add("Data", card.provenance.data.clone());
    facts.add("Credit", card.provenance.credit.clone());
    facts.add("Method", card.provenance.method.clone());
    facts.add("Strengths", format!("{}s", card.specimen));
    if let Some(error) = &card.error {
        add_error(&mut facts, error);
    }
    facts.add(
        "Error to expect",
        card.relative_error
            .map(|error| format!("{} of a result in the middle of its data", percent(error))),
    );
    facts.add("Standard deviation", card.std_dev.map(|std_dev| format!("{std_dev} MPa")));
    facts.add("Calibration", card.calibration.as_ref().map_or("none".to_owned(), calibration));
    facts.into()
}

fn add_error(facts: &mut Facts, error: &HeldOutError) {
    let at_28 = error.rmse_28.map(|rmse| format!("{rmse} MPa at 28 days, ")).unwrap_or_default();
    facts.add("RMSE", format!("{at_28}{} MPa over all results ({})", error.rmse, error.method));
}

fn calibration(Calibration { data, results, mixes, .. }: &Calibration) -> String {
    format!("{data} ({})", results_of_mixes(*results, *mixes))
}

fn domain(domain: &Domain) -> Block {
    let range = |name: &str, ends: [f64; 2]| row(name, ends.iter().map(f64::to_string));
    let bounds = domain.bounds.iter().map(|each| range(&each.quantity.name, [each.min, each.max]));
    let rows = bounds.chain([range("age", domain.age)]).collect();
    Block::Table(Table::new(&["kg/m³, days or a ratio", ">Least", ">Most"], rows))
}

fn loss_chart(losses: &[f64]) -> Option<Chart> {
    let points = (1..).map(f64::from).zip(losses.iter().map(|loss| loss.max(1e-9).log10()));
    let chart = Chart::new("Loss while training", "Step", "log₁₀ of the loss");
    (!losses.is_empty()).then(|| chart.with("", Marks::Line(points.collect())))
}

fn curve_chart(curve: &Curve) -> Chart {
    let chart = |unit: &str| {
        Chart::new(&capitalised(&curve.input), unit, "MPa")
            .with("", Marks::Line(curve.points.clone()))
    };
    if curve.input == "age" { chart("Days").doubling() } else { chart("kg/m³") }
}

fn spreadsheet(columns: &[(String, Option<String>)]) -> [Block; 2] {
    let inputs = columns.iter().filter(|(_, formula)| formula.is_none());
    let inputs = Vec::from_iter(inputs.map(|(name, _)| name.as_str())).join(", ");
    let layout = format!("In row 2, from A on: {inputs}. Then, each in the next cell:");
    let formulas = columns.iter().filter_map(|(_, formula)| formula.clone()).collect();
    [Block::Paragraphs(vec![layout]), Block::Code(formulas)]
}
