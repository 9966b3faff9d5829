//! What training and calibration found.

use super::{Facts, note, percent, results_of_mixes, stress, warning};
use crate::concrete::bolomey::Bolomey;
use crate::model::train::Trained;
use crate::model::{Calibrated, OddResult, Ranged};
use crate::report::{Block, Report, Table, capitalised, fixed};
use crate::units::{Dimension, Units};

const MOST_ODD_SHOWN: usize = 10;
const CALIBRATE_INSTEAD: &str = "On mixes left out, a network of these results does no better than the calibrated \
    built-in model. `mixwright calibrate` is enough.";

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
    let units = trained.table.units;
    let row = |name: String, rmse_28: Option<f64>, rmse: Option<f64>| {
        vec![name, stress(rmse_28, 2, units), stress(rmse, 2, units)]
    };
    let own = format!("This model, by {}", trained.validation);
    let mut rows = vec![row(own, trained.rmse_28, Some(trained.rmse))];
    for rival in &trained.rivals {
        rows.push(row(capitalised(&rival.model), rival.rmse_28, rival.rmse));
    }
    let table = Table::new(
        &[
            &format!("RMSE on the same rows, {}", Dimension::Strength.symbol(units)),
            ">28 days",
            ">All ages",
        ],
        rows,
    );
    Block::Table(table.without_empty_columns())
}

impl From<&Calibrated> for Report {
    fn from(calibrated: &Calibrated) -> Self {
        let Calibrated { model, results, mixes, .. } = calibrated;
        let subtitle = match results {
            0 => "fresh concrete only, so no strength changes".to_owned(),
            _ => format!("{}, on {}s", results_of_mixes(*results, *mixes), model.specimen()),
        };
        let mut report =
            Self::new(format!("Calibrated {} {}", model.name(), model.hash()), subtitle);
        let odd = calibrated
            .odd
            .iter()
            .take(MOST_ODD_SHOWN)
            .map(|odd| odd_result(odd, calibrated.table.units));
        let more = calibrated.odd.len().checked_sub(MOST_ODD_SHOWN).filter(|&more| more > 0);
        let odd = odd.chain(more.map(|more| format!("{more} more are listed in the JSON.")));
        report.add(
            "",
            [
                warning(model),
                Block::Warnings(odd.collect()),
                changes(calibrated),
                note(model.specimen_note()),
            ],
        );
        report.add("What each material is worth", worths(calibrated));
        report.add_table(&calibrated.table);
        report
    }
}

fn odd_result(&OddResult { line, age, strength, expected }: &OddResult, units: Units) -> String {
    let [strength, expected] = [strength, expected].map(|mpa| Dimension::Strength.show(mpa, units));
    format!(
        "Line {line} has {strength} at {age} days, where the other results give {expected}. It counts, so correct it if it is a slip."
    )
}

fn changes(calibrated: &Calibrated) -> Block {
    let units = calibrated.table.units;
    let show = |mpa: f64| {
        if units == Units::Si { format!("{mpa} MPa") } else { Dimension::Strength.show(mpa, units) }
    };
    let [rmse, rmse_before] = [calibrated.rmse, calibrated.rmse_before].map(show);
    let mut facts = Facts::default();
    if calibrated.results > 0 {
        let error = percent(calibrated.relative_error);
        let before =
            calibrated.relative_error_before.map(|error| format!(", from {}", percent(error)));
        let before = before.unwrap_or_default();
        facts.add("Level", format!("× {:.3}", calibrated.level));
        facts.add(
            "Slope",
            format!("× {} on the fall of strength with water/binder", fixed(calibrated.slope, 2)),
        );
        if calibrated.mixes > 1 {
            facts.add("RMSE", format!("{rmse} with each mix left out, from {rmse_before}"));
        }
        facts.add(
            "Error to expect",
            format!("{error} of a result near these mixes{before}; more away from them"),
        );
        let unknown =
            || "not known, as that takes about 15 results that repeat a recipe".to_owned();
        facts.add("Standard deviation", calibrated.std_dev.map_or_else(unknown, show));
    }
    for fall in &calibrated.falls {
        let since = fall.start.map(|start| format!(" since {start}")).unwrap_or_default();
        let percent = fixed(100.0 * (1.0 - fall.factor), 0);
        facts.add("Fall", format!("the results of {} have been {percent} % lower{since}, so the earlier ones count at that level", fall.shared));
    }
    for gain in &calibrated.gains {
        let [share, low, high] =
            [gain.share.value, gain.share.low, gain.share.high].map(|each| (100.0 * each).round());
        facts.add(
            &format!("At {} days", gain.age),
            format!("{share} % of the strength at 28 days ({low} to {high})"),
        );
    }
    let untested = Some(calibrated.untested.join(", ")).filter(|list| !list.is_empty());
    facts.add(
        "Untested",
        untested.map(|list| {
            format!(
                "{list}, and any other material: a recipe that rests on one gets a wider margin"
            )
        }),
    );
    facts.add(
        "Water demand",
        calibrated.water_demand.map(|by| {
            format!(
                "× {by} on the formula, for the plant's materials or, without those, typical ones"
            )
        }),
    );
    facts.add("Air", calibrated.entrapped_air.map(|air| format!("{air} % without an entrainer")));
    let dose = |dose: f64| format!("{} % of the binder for each 1 % of air", fixed(dose, 3));
    facts.add("Entrainer", calibrated.entrainer_dose.map(dose));
    let coefficients = |Bolomey { a1, a2 }| format!("A1 = {a1} and A2 = {}, on cubes", show(a2));
    facts.add("Bolomey", calibrated.bolomey.filter(|_| units == Units::Si).map(coefficients));
    facts.into()
}

fn worths(calibrated: &Calibrated) -> [Block; 2] {
    let rows = calibrated.materials.iter().map(|worth| {
        let Ranged { value, low, high } = worth.k;
        let name = worth.name.clone().unwrap_or_else(|| worth.ingredient.short_label().to_owned());
        let range = if low < high {
            format!("{} to {}", fixed(low, 2), fixed(high, 2))
        } else {
            String::new()
        };
        vec![name, worth.results.to_string(), fixed(value, 2), range]
    });
    let table = Table::new(&["Material", ">Results", ">k", ">90 % range"], rows.collect());
    let meaning = "One kilogram gives the 28-day strength of k kilograms of cement. Cements are set against the one with most results.";
    [
        Block::Table(table.without_empty_columns()),
        note((!calibrated.materials.is_empty()).then_some(meaning)),
    ]
}
