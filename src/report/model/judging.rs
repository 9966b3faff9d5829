//! A model's predictions for a table, and its errors on one.

use super::{errors, fit_charts, fixed_or_empty, note, percent, warning};
use crate::model::Model;
use crate::model::evaluate::{Errors, Evaluation};
use crate::model::predict::RowPrediction;
use crate::report::{Block, Report, Table};
use crate::units::trimmed;

impl Report {
    /// Predictions for the rows of a table.
    pub fn of_predictions(model: &Model, rows: &[RowPrediction]) -> Self {
        let mut report = Self::new(
            format!("Strengths by {} {}", model.name(), model.hash()),
            "MPa, with the range of 90 % of results".to_owned(),
        );
        let headers =
            [">Line", ">Days", ">Measured", ">Predicted", ">Low", ">High", "Outside the domain"];
        let table = Table::new(&headers, rows.iter().map(cells).collect()).without_empty_columns();
        report.add("", [warning(model), Block::Table(table)]);
        report
    }
}

fn cells(row: &RowPrediction) -> Vec<String> {
    let answer = &row.prediction;
    vec![
        row.line.to_string(),
        row.age.map(|age| trimmed(age, 2)).unwrap_or_default(),
        fixed_or_empty(row.measured, 1),
        fixed_or_empty(answer.predicted, 1),
        fixed_or_empty(answer.low, 1),
        fixed_or_empty(answer.high, 1),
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
        let charts = Block::Charts(fit_charts(&evaluation.pairs));
        report.add("", [errors(&sets), note(coverage.as_deref()), charts]);
        report.add_table(&evaluation.table);
        report
    }
}
