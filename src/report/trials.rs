//! The trial batches to cast next.

use super::{Block, Report, Table, fixed};
use crate::trials::{Batch, BatchMass, Trials, materials_of};
use crate::units::{Dimension, KG_PER_LB, Units, trimmed};

const NEXT_STEP: &str = "Write the sheet as CSV, fill in each batch's results, and calibrate on it together with all \
earlier results, naming this spec as the plant. If you change a batch's water or admixture, change it on the sheet too.";
const NEXT_IN_BOOK: &str = "These batches are in the book. Write the sheet as CSV, fill in each batch's results, and add it \
with `book add`. If you change a batch's water or admixture, change it on the sheet too.";

impl From<&Trials> for Report {
    fn from(trials: &Trials) -> Self {
        let subject = match &trials.products[..] {
            [only] => only.clone(),
            all => format!("{} products", all.len()),
        };
        let title = trials
            .name
            .as_ref()
            .map_or("Trial batches".to_owned(), |name| format!("Trial batches: {name}"));
        let mut report = Self::new(title, format!("For {subject}, by the model {}", trials.model));
        let reasons =
            trials.batches.iter().map(|batch| format!("{}: {}", batch.name, batch.reason));
        report.add("", [Block::Warnings(trials.notes.clone()), prospects(trials)]);
        report.add("Batches", [recipes(trials, &trials.batches), Block::List(reasons.collect())]);
        let size = match trials.units {
            Units::Si => format!("{} L", trimmed(trials.litres, 1)),
            Units::Us => {
                format!("{} ft³", trimmed(trials.litres / 1000.0 / crate::units::M3_PER_FT3, 2))
            }
        };
        let to_weigh = format!("To weigh for {size}, at the spec's moisture");
        report.add(&to_weigh, [weights(trials, &trials.batches)]);
        let purpose = trials.curve.first().map(|batch| {
            format!(
                "A plant with no records shows a recipe by at least three batches whose strengths lie on both sides of its \
                 target. These are for {}, and the option `curve` puts them on the sheet in place of the batches above.",
                batch.product
            )
        });
        let curve = [
            Block::Paragraphs(Vec::from_iter(purpose)),
            recipes(trials, &trials.curve),
            weights(trials, &trials.curve),
        ];
        report.add("Three-point curve", curve);
        report.add(
            "Next",
            [Block::Paragraphs(Vec::from_iter(
                (!trials.batches.is_empty())
                    .then(|| if trials.is_in_book { NEXT_IN_BOOK } else { NEXT_STEP }.to_owned()),
            ))],
        );
        report
    }
}

fn money_unit(trials: &Trials) -> &str {
    if trials.is_of_carbon { "kg CO2e" } else { trials.currency.as_deref().unwrap_or_default() }
}

fn prospects(trials: &Trials) -> Block {
    let Some(cost) = trials.cost else { return Block::Facts(Vec::new()) };
    let size = Dimension::Volume.size(trials.units);
    let money = |amount: f64, decimals: usize| {
        format!("{} {}", fixed(amount, decimals), money_unit(trials)).trim_end().to_owned()
    };
    let of_volume = |amount: f64| {
        format!("{} for a {}", money(amount * size, 2), Dimension::Volume.symbol(trials.units))
    };
    let volume = |cubic_metres: f64| {
        Dimension::Volume.show((cubic_metres / size).round() * size, trials.units)
    };
    let yearly = trials.yearly_saving.zip(trials.yearly_volume);
    let yearly = yearly
        .map(|(saving, yearly)| format!(", or {} a year on {}", money(saving, 0), volume(yearly)));
    let mut facts = vec![
        ("Assured today", of_volume(cost)),
        (
            "Saving to expect",
            format!(
                "{}{}; weak results would raise the cost instead",
                of_volume(trials.saving),
                yearly.unwrap_or_default()
            ),
        ),
    ];
    let at_price = |batch_cost: f64| format!("at {} a batch", money(batch_cost, 0));
    let when_to_stop = trials.batch_cost.filter(|_| !trials.is_of_carbon).and_then(|batch_cost| {
        match trials.worthwhile {
            Some(0) => {
                Some(format!("now: {}, none pays for itself within a year", at_price(batch_cost)))
            }
            Some(count) if count == trials.looked_at => Some(format!(
                "not yet: {}, each of the first {count} pays for itself within a year",
                at_price(batch_cost)
            )),
            Some(count) => Some(format!(
                "after {count}: {}, a further one takes over a year to pay for itself",
                at_price(batch_cost)
            )),
            None => trials.next_saving.map(|saving| match saving {
                0.0 => "after these, as a further batch saves nothing".to_owned(),
                _ => format!(
                    "{}, one more than these pays for itself after {}",
                    at_price(batch_cost),
                    volume(batch_cost / saving)
                ),
            }),
        }
    });
    facts.extend(when_to_stop.map(|text| ("When to stop", text)));
    let ages = Vec::from_iter(trials.ages.iter().map(|&age| trimmed(age, 2))).join(" and ");
    facts.push(("Test", format!("slump, air, and {}s at {ages} days", trials.specimen)));
    Block::Facts(facts.into_iter().map(|(name, fact)| (name.to_owned(), fact)).collect())
}

/// A row for each material, and a column for each batch.
fn by_material(heading: &str, batches: &[Batch], show: impl Fn(&BatchMass) -> String) -> Table {
    let headers = [heading.to_owned()]
        .into_iter()
        .chain(batches.iter().map(|batch| format!(">{}", batch.name)));
    let rows = materials_of(batches).into_iter().map(|material| {
        let cells =
            batches.iter().map(|batch| batch.mass_of(&material.id).map(&show).unwrap_or_default());
        [material.name.clone()].into_iter().chain(cells).collect()
    });
    Table::new(&Vec::from_iter(headers), rows.collect())
}

fn recipes(trials: &Trials, batches: &[Batch]) -> Block {
    let units = trials.units;
    let mut table = by_material(Dimension::Content.symbol(units), batches, |mass| {
        Dimension::Content.number(mass.kg, units)
    });
    let strength = |mpa: f64| Dimension::Strength.number(mpa, units);
    let mut add = |name: String, show: &dyn Fn(&Batch) -> Option<String>| {
        let cells: Option<Vec<String>> = batches.iter().map(show).collect();
        table.rows.extend(
            cells.filter(|cells| !cells.is_empty()).map(|cells| [vec![name], cells].concat()),
        );
    };
    add("Water/binder".to_owned(), &|batch| Some(fixed(batch.water_binder, 2)));
    add("Air, %".to_owned(), &|batch| Some(fixed(batch.air, 1)));
    add(format!("Expected, {}", Dimension::Strength.symbol(units)), &|batch| {
        Some(strength(batch.predicted))
    });
    add("90 % range".to_owned(), &|batch| {
        batch.interval.map(|[low, high]| format!("{}-{}", strength(low), strength(high)))
    });
    let size = Dimension::Volume.size(units);
    add(format!("Saving for a {}", Dimension::Volume.symbol(units)), &|batch| {
        batch.saving.map(|saving| fixed(saving * size, 2))
    });
    Block::Table(table)
}

fn weights(trials: &Trials, batches: &[Batch]) -> Block {
    let (unit, size) = if trials.units == Units::Us { ("lb", KG_PER_LB) } else { ("kg", 1.0) };
    Block::Table(by_material(unit, batches, |mass| {
        fixed(mass.weigh / size, if mass.weigh < size { 3 } else { 2 })
    }))
}
