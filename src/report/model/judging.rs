//! A model's predictions for a table, and its errors on one.

use super::{errors, fit_charts, note, percent, stress, warning};
use crate::model::Model;
use crate::model::evaluate::{Errors, Evaluation};
use crate::model::predict::RowPrediction;
use crate::report::{Block, Report, Table};
use crate::units::{Dimension, Units, trimmed};

impl Report {
    /// Predictions for the rows of a table.
    pub fn of_predictions(model: &Model, rows: &[RowPrediction], units: Units) -> Self {
        let mut report = Self::new(
            format!("Strengths by {} {}", model.name(), model.hash()),
            format!("{}, with the range of 90 % of results", Dimension::Strength.symbol(units)),
        );
        let headers =
            [">Line", ">Days", ">Measured", ">Predicted", ">Low", ">High", "Outside the domain"];
        let table = Table::new(&headers, rows.iter().map(|row| cells(row, units)).collect())
            .without_empty_columns();
        report.add("", [warning(model), Block::Table(table)]);
        report
    }
}

fn cells(row: &RowPrediction, units: Units) -> Vec<String> {
    let answer = &row.prediction;
    vec![
        row.line.to_string(),
        row.age.map(|age| trimmed(age, 2)).unwrap_or_default(),
        stress(row.measured, 1, units),
        stress(answer.predicted, 1, units),
        stress(answer.low, 1, units),
        stress(answer.high, 1, units),
        answer.reason.clone().unwrap_or_default(),
    ]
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
        let charts = Block::Charts(fit_charts(&evaluation.pairs, evaluation.table.units));
        report.add("", [errors(&sets, evaluation.table.units), note(coverage.as_deref()), charts]);
        report.add_table(&evaluation.table);
        report
    }
}
