//! What training and calibration found.

use super::{Facts, fixed_or_empty, note, percent, warning};
use crate::concrete::bolomey::Bolomey;
use crate::model::calibrate::Calibrated;
use crate::model::train::Trained;
use crate::report::{Block, Report, Table, capitalised, fixed};

const CALIBRATE_INSTEAD: &str = "Calibration would serve better: the calibrated built-in model errs less on these results. \
    Use `mixwright calibrate`.";

impl From<&Trained> for Report {
    fn from(trained: &Trained) -> Self {
        let model = &trained.model;
        let mut report = Self::new(
            format!("Trained {} {}", model.name(), model.hash()),
            format!("{} results, on {}s", trained.results, model.specimen()),
        );
        let advice =
            Vec::from_iter(trained.calibrate_instead.then(|| CALIBRATE_INSTEAD.to_owned()));
        report.add(
            "",
            [
                Block::Warnings(advice),
                warning(model),
                comparison(trained),
                note(model.specimen_note()),
            ],
        );
        if let Some(procedure) = &trained.procedure {
            report.add_procedure(procedure);
        }
        report.add_table(&trained.table);
        report
    }
}

fn comparison(trained: &Trained) -> Block {
    let row = |name: String, rmse_28: Option<f64>, rmse: Option<f64>| {
        vec![name, fixed_or_empty(rmse_28, 2), fixed_or_empty(rmse, 2)]
    };
    let own = format!("This model, by {}", trained.validation);
    let mut rows = vec![row(own, trained.rmse_28, Some(trained.rmse))];
    for rival in &trained.rivals {
        rows.push(row(capitalised(&rival.model), rival.rmse_28, rival.rmse));
    }
    let table = Table::new(&["RMSE on the same rows, MPa", ">28 days", ">All ages"], rows);
    Block::Table(table.without_empty_columns())
}

impl From<&Calibrated> for Report {
    fn from(calibrated: &Calibrated) -> Self {
        let Calibrated { model, results, mixes, .. } = calibrated;
        let class = model.file().cement_class;
        let mut report = Self::new(
            format!("Calibrated {} {}", model.name(), model.hash()),
            format!("{results} results of {mixes} mixes, with cement of class {class}"),
        );
        report.add("", [warning(model), changes(calibrated), note(model.specimen_note())]);
        report.add_table(&calibrated.table);
        report
    }
}

fn changes(calibrated: &Calibrated) -> Block {
    let Calibrated { rmse, rmse_before, .. } = calibrated;
    let specimen = calibrated.model.specimen();
    let error = percent(calibrated.relative_error);
    let before = calibrated.relative_error_before.map(|error| format!(", from {}", percent(error)));
    let before = before.unwrap_or_default();
    let coefficients = |Bolomey { a1, a2 }| format!("A1 = {a1} and A2 = {a2} MPa, on cubes");
    let mut facts = Facts::default();
    facts.add("Level", format!("× {:.3}", calibrated.level));
    facts.add("Slope", fixed(calibrated.slope, 3));
    facts.add(
        "RMSE",
        format!("{rmse} MPa on {specimen}s with each mix left out, from {rmse_before} MPa"),
    );
    facts.add("Error to expect", format!("{error}{before}; it falls as results accumulate"));
    facts.add("Water demand", calibrated.water_demand.map(|by| format!("× {by} of that of typical materials, from the slumps; a design compares with its own")));
    facts.add("Bolomey", calibrated.bolomey.map(coefficients));
    facts.into()
}
