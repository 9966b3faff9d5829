//! The layout of a job that has no recipe.

use super::Sheet;
use crate::design::{Remedy, Verdict};
use crate::report::{Block, Report, Table, capitalised};

pub fn add(sheet: &Sheet<'_>, report: &mut Report) {
    let design = sheet.design;
    let verdict = match (design.status, design.job.class, design.highest_class) {
        (Verdict::Infeasible, Some(class), Some(highest)) => {
            let own_limit = design.limits.iter().any(|limit| limit.source.starts_with("limits."));
            let by_model =
                !own_limit && design.model.calibration.is_none() && design.model.rmse.is_some();
            let reach = if by_model { "the uncalibrated model's reach" } else { "reach" };
            let is_allowed =
                design.remedies.iter().any(|remedy| remedy.set.contains_key("concrete.class"));
            let caveat = if is_allowed || design.remedies.is_empty() {
                ""
            } else {
                ", which the exposure does not allow"
            };
            format!(
                "No recipe: {class} is out of {reach} with these materials and limits. The highest class in reach is {highest}{caveat}."
            )
        }
        (Verdict::Infeasible, ..) => "No recipe meets every limit. That is proven.".to_owned(),
        _ => "No recipe was found, and none was ruled out.".to_owned(),
    };
    report.add("", [Block::Paragraphs(vec![verdict])]);

    let row = |limit: &crate::design::LimitState| {
        vec![capitalised(&limit.label), sheet.allowed(limit), limit.source.clone()]
    };
    let heading = if design.limits.len() == 1 {
        "This limit cannot be met"
    } else {
        "These limits clash, and none can be left out"
    };
    report.add(
        heading,
        [Block::Table(Table::new(
            &["Limit", "Allowed", "Source"],
            design.limits.iter().map(row).collect(),
        ))],
    );

    let remedy = |remedy: &Remedy| {
        let keys = remedy
            .set
            .iter()
            .filter(|(_, value)| !value.is_object())
            .map(|(key, value)| format!(" ({key} = {value})"));
        let mut text = format!(
            "{}{}: {}.",
            capitalised(&remedy.change),
            keys.collect::<String>(),
            sheet.money(remedy.cost)
        );
        if remedy.set.contains_key("concrete.mean_strength") {
            let lines: Vec<String> = remedy
                .recipe
                .iter()
                .map(|line| format!("{} {}", line.name, sheet.mass(line)))
                .collect();
            text += &format!(" In {}: {}.", sheet.content_unit(), lines.join(", "));
        }
        text
    };
    report.add(
        "Each of these gives a recipe",
        [Block::List(design.remedies.iter().map(remedy).collect())],
    );
    report.add(
        "Notes",
        [Block::List(
            sheet.notes().into_iter().chain([format!("Model: {}.", sheet.model())]).collect(),
        )],
    );
}
