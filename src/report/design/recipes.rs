//! Tables of recipes: the design's own, and the real mixes nearest to it.

use super::Sheet;
use crate::design::{Line, Reasons};
use crate::report::{Table, fixed};
use crate::units::{Dimension, trimmed};

impl Sheet<'_> {
    /// The recipe, and beside it Bolomey's or, for a check, the cheapest.
    pub fn recipe(&self) -> Table {
        let design = self.design;
        let other = design
            .cheapest
            .as_ref()
            .or(design.reasons.as_ref().and_then(|reasons| reasons.classical.as_ref()));
        let others = other.map_or(&[][..], |other| &other.recipe);
        let beside = |id: &str| {
            others.iter().find(|line| line.id == id).map(|line| self.mass(line)).unwrap_or_default()
        };
        let litres = |litres: f64| {
            fixed(litres / Dimension::Share.size(self.units), 1 + self.units as usize)
        };
        let carbon = |co2: Option<f64>| {
            co2.map(|co2| fixed(co2 / Dimension::Content.size(self.units), 1)).unwrap_or_default()
        };
        let total = |lines: &[Line]| match lines {
            [] => String::new(),
            _ => fixed(
                lines.iter().map(|line| line.kg).sum::<f64>() / Dimension::Content.size(self.units),
                0,
            ),
        };
        let blank = String::new;

        let mut rows: Vec<Vec<String>> = (design.recipe.iter())
            .map(|line| {
                vec![
                    line.name.clone(),
                    self.mass(line),
                    litres(line.litres),
                    self.cost(line.cost),
                    carbon(line.co2),
                    beside(&line.id),
                ]
            })
            .collect();
        let only_there =
            others.iter().filter(|line| design.recipe.iter().all(|own| own.id != line.id));
        rows.extend(only_there.map(|line| {
            vec![line.name.clone(), blank(), blank(), blank(), blank(), self.mass(line)]
        }));
        rows.push(vec![
            format!("Air, {} %", trimmed(design.air, 1)),
            blank(),
            litres(10.0 * design.air),
            blank(),
            blank(),
            blank(),
        ]);
        let filled = design.recipe.iter().map(|line| line.litres).sum::<f64>() + 10.0 * design.air;
        let cost = self.cost(design.cost.unwrap_or_default());
        rows.push(vec![
            "Total".to_owned(),
            total(&design.recipe),
            litres(filled),
            cost,
            carbon(design.co2),
            total(others),
        ]);

        let mass = self.content_unit();
        let headers = [
            "Material".to_owned(),
            format!(">{mass}"),
            format!(">{}", Dimension::Share.symbol(self.units)),
            format!(">{}", self.money_unit()),
            format!(">CO2e {mass}"),
            format!(">{} {mass}", if design.cheapest.is_some() { "Cheapest" } else { "Bolomey" }),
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
            masses.chain([Dimension::Strength.number(neighbour.strength, self.units)]).collect()
        };
        Table::new(&headers, reasons.neighbours.iter().map(row).collect())
    }
}
