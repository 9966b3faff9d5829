//! A row's masses in a cubic metre, from its masses, its shares and its ratios.

use super::layout::LabTable;
use crate::concrete::Ingredient::{
    self, Cement, CoarseAggregate, FineAggregate, RecycledAggregate, Superplasticizer, Water,
};
use crate::concrete::Mix;
use crate::lab::header::{Role, Unit};
use crate::lab::numbers::is_number;
use crate::record::Revision;

/// Kilograms of an ingredient, with the column that they come from, unless they follow from a ratio.
pub type Weighed = (Option<usize>, Ingredient, f64);

impl LabTable {
    pub(super) fn has_no_masses(&self, row: usize) -> bool {
        self.masses.iter().all(|&(column, _)| self.text(row, column).is_none())
    }

    /// The revision of a row's code on its day.
    pub(super) fn recipe(&self, row: usize) -> Option<&Revision> {
        let recipes = Some(&self.context.recipes).filter(|recipes| !recipes.is_empty())?;
        recipes.in_force(self.text_of(row, Role::Code)?, self.cast_date(row))
    }

    /// A row's own masses, which it also leaves in `masses`.
    pub(super) fn weigh(&self, row: usize, masses: &mut Vec<Weighed>) -> Result<Mix, String> {
        let (cells, headers) = (self.grid.width(row), self.mapping.columns.len());
        if (headers..cells).any(|column| is_number(self.grid.cell(row, column))) {
            return Err(format!("the row has {cells} cells under {headers} headers"));
        }
        if self.masses.is_empty() {
            let code = self.mapping.first(Role::Code).map_or("", |column| self.quoted(row, column));
            return Err(format!("no masses are given for the mix `{code}`"));
        }
        masses.clear();
        for &(column, ingredient) in &self.masses {
            if self.text(row, column).is_some() {
                let faulty = self.mapping.load.filter(|&load| self.value(row, load) <= Some(0.0));
                let kg = self
                    .value(row, column)
                    .ok_or_else(|| self.unreadable(row, faulty.unwrap_or(column)))?;
                masses.push((Some(column), ingredient, kg));
            }
        }
        // An empty cell means none of an addition, but a mix is not made without these.
        let is_recycled = masses.iter().any(|&(_, of, kg)| of == RecycledAggregate && kg > 0.0);
        let essential =
            &[Cement, Water, CoarseAggregate, FineAggregate][..if is_recycled { 2 } else { 4 }];
        let mut missing =
            essential.iter().filter(|&&wanted| masses.iter().all(|&(_, of, _)| of != wanted));
        if let Some(column) = missing.find_map(|&of| self.mapping.first(Role::Mass(of))) {
            return Err(self.unreadable(row, column));
        }
        self.apply_shares(masses);
        self.apply_ratios(row, masses)?;
        self.apply_moisture(row, masses);
        masses.retain(|&(.., kg)| kg != 0.0);
        Ok(masses.iter().map(|&(_, of, kg)| (of, kg)).collect())
    }

    /// Turns shares into kilograms, and takes out of the cement what its column includes.
    fn apply_shares(&self, masses: &mut [Weighed]) {
        let (columns, within) = (&self.mapping.columns, &self.mapping.within_cement);
        let share_of = |&(at, of, _): &Weighed| {
            let column = Some(&columns[at?]).filter(|column| column.is_share())?;
            Some(column.unit == Some(Unit::OF_CEMENT) && of != Superplasticizer)
        };
        if within.is_empty() && masses.iter().all(|mass| share_of(mass).is_none()) {
            return;
        }
        let is_within = |&(at, ..): &Weighed| at.is_some_and(|at| within.contains(&at));
        let cement = total(masses, &[Cement]);
        masses
            .iter_mut()
            .filter(|mass| share_of(mass) == Some(true))
            .for_each(|(.., kg)| *kg *= cement);
        let beside =
            masses.iter().filter(|mass| Ingredient::BINDERS.contains(&mass.1) && !is_within(mass));
        let (shares, weighed): (Vec<Weighed>, Vec<Weighed>) =
            beside.partition(|mass| share_of(mass) == Some(false));
        let binder = total(&weighed, &Ingredient::ALL) / (1.0 - total(&shares, &Ingredient::ALL));
        masses
            .iter_mut()
            .filter(|mass| share_of(mass) == Some(false))
            .for_each(|(.., kg)| *kg *= binder);
        let included: f64 = masses.iter().filter(|mass| is_within(mass)).map(|&(.., kg)| kg).sum();
        masses.iter_mut().filter(|(_, of, _)| *of == Cement).for_each(|(.., kg)| *kg -= included);
    }

    /// The water follows from its ratio, and the aggregate is the rest of the density.
    fn apply_ratios(&self, row: usize, masses: &mut Vec<Weighed>) -> Result<(), String> {
        let ratio = |role: Role| {
            let read =
                |column: usize| self.value(row, column).ok_or_else(|| self.unreadable(row, column));
            self.mapping.first(role).map(read).transpose()
        };
        for (role, whole) in
            [(Role::WaterBinder, &Ingredient::BINDERS[..]), (Role::WaterCement, &[Cement])]
        {
            if total(masses, &[Water]) == 0.0
                && let Some(ratio) = ratio(role)?
            {
                masses.push((None, Water, ratio * total(masses, whole)));
            }
        }
        if total(masses, &Ingredient::AGGREGATES) == 0.0
            && let Some(sand) = ratio(Role::SandRatio)?
        {
            let density =
                ratio(Role::Density)?.ok_or("a sand ratio needs the concrete's density")?;
            let (sand, rest) = (
                if sand > 1.0 { sand / 100.0 } else { sand },
                density - total(masses, &Ingredient::ALL),
            );
            masses.extend([
                (None, FineAggregate, sand * rest),
                (None, CoarseAggregate, (1.0 - sand) * rest),
            ]);
        }
        Ok(())
    }

    /// Moves the free moisture of wet aggregate to the water.
    fn apply_moisture(&self, row: usize, masses: &mut [Weighed]) {
        let mut free = 0.0;
        for moisture in &self.moisture {
            let own = moisture
                .column
                .and_then(|column| self.value(row, column))
                .filter(|own| (0.0..=20.0).contains(own));
            for (.., kg) in masses.iter_mut().filter(|(at, ..)| *at == Some(moisture.aggregate)) {
                let surface_dry =
                    *kg * (100.0 + moisture.absorption) / (100.0 + own.unwrap_or(moisture.usual));
                (free, *kg) = (free + *kg - surface_dry, surface_dry);
            }
        }
        masses
            .iter_mut()
            .filter(|(_, of, _)| *of == Water)
            .take(1)
            .for_each(|(.., kg)| *kg += free);
    }
}

fn total(masses: &[Weighed], ingredients: &[Ingredient]) -> f64 {
    masses.iter().filter(|(_, of, _)| ingredients.contains(of)).map(|&(.., kg)| kg).sum()
}
