//! Tables of recipes: the design's own, and the real mixes nearest to it.

use super::Sheet;
use crate::design::{Alternative, Line, Reasons};
use crate::report::{Table, fixed};
use crate::spec::Assurance;
use crate::units::{Dimension, trimmed};

impl Sheet<'_> {
    /// The recipe, and beside it the trial recipe, the cheapest for a check, or the one that was cast.
    pub fn recipe(&self) -> Table {
        let design = self.design;
        let others = [
            ("Today", design.revised.as_ref().map(|today| &today.recipe)),
            ("Trial", self.cheaper_trial().map(|trial| &trial.recipe)),
            ("Cheapest", design.cheapest.as_ref().map(|cheapest| &cheapest.recipe)),
            ("As cast", design.adjustment.as_ref().map(|adjustment| &adjustment.as_cast)),
        ];
        let other = others.into_iter().find_map(|(title, lines)| Some((title, lines?.as_slice())));
        let title = match design.job.assurance {
            Assurance::Trial if self.is_designed() => "Trial ",
            _ if self.cheaper_trial().is_some() => "Assured ",
            _ => "",
        };
        self.table_of(title, &design.recipe, design.air, other.unwrap_or_default())
    }

    pub fn trial_recipe(&self, trial: &Alternative) -> Table {
        self.table_of("Trial ", &trial.recipe, trial.air, Default::default())
    }

    fn table_of(
        &self,
        title: &str,
        recipe: &[Line],
        air: f64,
        (other_title, others): (&str, &[Line]),
    ) -> Table {
        let beside = |id: &str| {
            others.iter().find(|line| line.id == id).map(|line| self.mass(line)).unwrap_or_default()
        };
        let carbon = |co2: Option<f64>| {
            co2.map(|co2| fixed(co2 / Dimension::Carbon.size(self.units), 1)).unwrap_or_default()
        };
        let blank = String::new;
        let row = |line: &Line| {
            vec![
                line.name.clone(),
                self.mass(line),
                self.litres(line.litres),
                self.cost(line.cost),
                carbon(line.co2),
                self.dosage(line).unwrap_or_default(),
                beside(&line.id),
            ]
        };
        let mut rows = Vec::from_iter(recipe.iter().map(row));
        let only_there = others.iter().filter(|line| recipe.iter().all(|own| own.id != line.id));
        rows.extend(only_there.map(|line| {
            vec![line.name.clone(), blank(), blank(), blank(), blank(), blank(), self.mass(line)]
        }));
        rows.push(vec![
            format!("Air, {} %", trimmed(air, 1)),
            blank(),
            self.litres(10.0 * air),
            blank(),
            blank(),
            blank(),
            blank(),
        ]);
        rows.push(vec![
            "Total".to_owned(),
            self.total_mass(recipe),
            self.litres(recipe.iter().map(|line| line.litres).sum::<f64>() + 10.0 * air),
            self.cost(recipe.iter().map(|line| line.cost).sum()),
            carbon(recipe.iter().map(|line| line.co2).sum()),
            blank(),
            if others.is_empty() { blank() } else { self.total_mass(others) },
        ]);

        let mass = self.content_unit();
        let headers = [
            "Material".to_owned(),
            format!(">{title}{mass}"),
            format!(">{}", Dimension::Share.symbol(self.units)),
            format!(">{}", self.money_unit()),
            format!(">CO2e {}", Dimension::Carbon.symbol(self.units)),
            ">Metered".to_owned(),
            format!(">{other_title} {mass}"),
        ];
        Table { has_total: true, ..Table::new(&headers, rows).without_empty_columns() }
    }

    pub fn neighbours(&self, reasons: &Reasons) -> Table {
        let used = |ingredient: &crate::concrete::Ingredient| {
            reasons.neighbours.iter().any(|neighbour| neighbour.mix.contains_key(ingredient))
        };
        let ingredients: Vec<crate::concrete::Ingredient> =
            crate::concrete::Ingredient::ALL.into_iter().filter(used).collect();
        let mut headers: Vec<String> =
            ingredients.iter().map(|ingredient| format!(">{}", ingredient.short_label())).collect();
        headers.push(format!(">Measured, {}", Dimension::Strength.symbol(self.units)));
        let row = |neighbour: &crate::design::Neighbour| {
            let masses = ingredients.iter().map(|ingredient| {
                let mass = neighbour.mix.get(ingredient).unwrap_or(&0.0)
                    / Dimension::Content.size(self.units);
                trimmed(mass, usize::from(mass < 20.0))
            });
            masses
                .chain([Dimension::Strength
                    .number(self.on_display_specimen(neighbour.strength), self.units)])
                .collect()
        };
        Table::new(&headers, reasons.neighbours.iter().map(row).collect())
    }
}
