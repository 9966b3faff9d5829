//! The layout of a job that has no recipe.

use super::Sheet;
use crate::design::{LimitState, Remedy, Verdict};
use crate::report::{Block, Report, Table, capitalised, known};

pub fn add(sheet: &Sheet<'_>, report: &mut Report) {
    let design = sheet.design;
    report.add("", [Block::Paragraphs(vec![verdict(sheet)])]);
    if let Some(trial) = &design.trial {
        let facts = [("Trial", Some(sheet.trial(trial))), ("Next", sheet.next_step())];
        report.add("", [Block::Table(sheet.trial_recipe(trial)), Block::Facts(known(facts))]);
    }

    let row = |limit: &LimitState| {
        vec![capitalised(&limit.label), sheet.allowed(limit), limit.source.clone()]
    };
    report.add("Corrections", design.adjustment.iter().map(|each| Block::List(each.steps.clone())));
    let heading = match (design.limits.len(), design.conflict_is_irreducible) {
        _ if design.adjustment.is_some() => "The corrected recipe would break",
        (1, _) => "This limit cannot be met",
        (_, Some(true)) => "These limits clash, and none can be left out",
        _ => "These limits clash",
    };
    let rows = design.limits.iter().map(row).collect();
    report.add(heading, [Block::Table(Table::new(&["Limit", "Allowed", "Source"], rows))]);

    let remedies =
        design.remedies.iter().map(|each| (remedy(sheet, each, &keys_of(each)), each.set.clone()));
    report.add("Each of these gives a recipe", [Block::Remedies(remedies.collect())]);
    let notes = sheet.notes().into_iter().chain([format!("Model: {}.", sheet.model())]);
    report.add("Notes", [Block::List(notes.collect())]);
}

fn verdict(sheet: &Sheet<'_>) -> String {
    let design = sheet.design;
    let highest = design.highest_class.map(|highest| {
        let verb = if design.trial.is_some() { "that can be assured" } else { "in reach" };
        let is_allowed = design.remedies.is_empty()
            || design.remedies.iter().any(|remedy| remedy.is_lower_class);
        format!(
            " The highest class {verb} is {highest}{}.",
            if is_allowed { "" } else { ", which the exposure does not allow" }
        )
    });
    match (design.status, design.job.class, &design.trial) {
        _ if design.adjustment.is_some() => "No correction of this recipe keeps the rules. Calibrate on the batch, and design again.".to_owned(),
        (Verdict::Infeasible, Some(class), Some(_)) => {
            format!(
                "No recipe can be assured to reach {class} on what is known of these materials, so this is a TRIAL recipe.{}",
                highest.unwrap_or_default()
            )
        }
        (Verdict::Infeasible, Some(class), None) if highest.is_some() => {
            format!(
                "No recipe: {class} is out of reach with these materials and limits.{}",
                highest.unwrap_or_default()
            )
        }
        (Verdict::Infeasible, ..) => "No recipe meets every limit. That is proven.".to_owned(),
        _ => "No recipe was found, and none was ruled out.".to_owned(),
    }
}

fn keys_of(remedy: &Remedy) -> String {
    let keys = remedy.set.iter().filter(|(_, value)| !value.is_object());
    String::from_iter(keys.map(|(key, value)| format!(" ({key} = {value})")))
}

pub fn remedy(sheet: &Sheet<'_>, remedy: &Remedy, keys: &str) -> String {
    let mut text = format!("{}{keys}: {}.", capitalised(&remedy.change), sheet.money(remedy.cost));
    if remedy.is_outright_mean {
        let lines = Vec::from_iter(
            remedy.recipe.iter().map(|line| format!("{} {}", line.name, sheet.mass(line))),
        );
        text += &format!(" In {}: {}.", sheet.content_unit(), lines.join(", "));
    }
    text
}
