//! Tells masses from the densities, sizes and classes that stand under an ingredient's name.

use std::ops::RangeInclusive;

use super::judge::Judge;
use crate::concrete::CEMENT_CLASSES;
use crate::concrete::Ingredient::{
    self, Cement, CoarseAggregate, FineAggregate, FlyAsh, RecycledAggregate, Slag,
    Superplasticizer, Water,
};
use crate::lab::header::{Header, LARGEST_STONE, Measure, Role};
use crate::units::trimmed;

/// In most of its mixes, no table has more kg/m³ of one addition, or less of sand.
const MOST_ADDITION: f64 = 300.0;
const LEAST_SAND: f64 = 450.0;
/// What the masses of a cubic metre add up to in kilograms, or those of a cubic yard in pounds.
const TOTALS: RangeInclusive<f64> = 1500.0..=4500.0;

/// The typical numbers that a column of an ingredient's masses can have, in kg/m³ or lb/yd³.
fn possible(ingredient: Ingredient) -> RangeInclusive<f64> {
    match ingredient {
        Cement => 10.0..=1500.0,
        Water => 10.0..=600.0,
        Superplasticizer => 0.01..=100.0,
        CoarseAggregate | FineAggregate | RecycledAggregate => 10.0..=2300.0,
        _ => 1.0..=900.0,
    }
}

impl Judge<'_> {
    /// Batch tickets give the masses of a whole load, beside its volume.
    pub(super) fn find_load(&mut self) {
        let Some(volume) = self.mapping.first(Role::Volume) else { return };
        let masses =
            self.columns(|column| column.header.role.is_ingredient() && !column.header.is_share());
        let total = self.typical_of(|row| Some(self.sum(row, &masses)));
        let for_one =
            self.typical_of(|row| Some(self.sum(row, &masses) / self.value(row, volume)?));
        if total
            .zip(for_one)
            .is_some_and(|(total, one)| !TOTALS.contains(&total) && TOTALS.contains(&one))
        {
            self.mapping.load = Some(volume);
            let note = format!(
                "The masses are those of whole loads, and are divided by {}.",
                self.title(volume)
            );
            self.mapping.notes.push(note);
        }
    }

    /// Whether a column's own header has a unit of mass.
    pub(super) fn is_stated_in_kg(&self, column: usize) -> bool {
        let stated = Header::read(&self.mapping.columns[column].title).unit;
        stated.is_some_and(|unit| unit.measure == Measure::Mass)
    }

    pub(super) fn drop_false_masses(&mut self) {
        for column in self.untold(Role::is_ingredient) {
            let header = self.header(column);
            let (Role::Mass(ingredient), Some(typical)) = (header.role, self.typical(column))
            else {
                continue;
            };
            if header.is_share() {
                continue;
            }
            let values = self.values(column);
            let is_class = |value: &f64| {
                CEMENT_CLASSES.iter().any(|class| [*class, class + 0.5].contains(value))
            };
            let is_aggregate =
                [CoarseAggregate, FineAggregate, RecycledAggregate].contains(&ingredient);
            let is_in_kg = self.is_stated_in_kg(column);
            let is_size = is_aggregate && !is_in_kg && values.iter().all(|&value| is_sieve(value));
            let is_possible = possible(ingredient).contains(&typical);
            let is_alone = self.with_role(header.role).len() == 1;
            let is_trace = is_in_kg && typical < *possible(ingredient).start();
            // A relative density is over 2, and a density in kg/m³ over 2000.
            let is_density = typical > if is_in_kg { 2000.0 } else { 2.0 };
            let is_property = header.has_strange_words || !is_alone && is_density;
            let doubt = format!("holds numbers of about {}", trimmed(typical, 2));
            if ingredient == Cement && values.iter().all(is_class) {
                self.set_role(column, Role::CementName);
            } else if is_size || !is_possible && is_property {
                let note = format!(
                    "{} is not used: it {doubt}, which is no mass of {ingredient}.",
                    self.title(column)
                );
                self.mapping.notes.push(note);
                self.ignore(column);
            } else if is_aggregate || [Cement, Water].contains(&ingredient) {
                // If these are wrong, the rows say so: their yield is impossible.
            } else if !is_possible && !is_trace {
                self.ask_for_ingredient(
                    column,
                    &format!("{doubt}, which is hardly a mass of {ingredient}"),
                );
            } else if typical > LEAST_SAND
                && header.mentions.is_none()
                && !self.mapping.has(Role::Mass(FineAggregate))
            {
                self.ask_for_ingredient(
                    column,
                    &format!("is the plant's {ingredient}, but its numbers look like sand"),
                );
            } else if header.has_strange_words
                && !is_in_kg
                && !values.contains(&0.0)
                && is_alone
                && ingredient != Superplasticizer
            {
                self.ask_for_ingredient(
                    column,
                    &format!("could be a mass of {ingredient} or a property of it"),
                );
            }
        }
    }

    /// What each column headed `FA` or `S` holds, by the other columns and by its magnitude.
    pub(super) fn tell_sand_from_additions(&mut self) {
        for column in self.columns(|column| matches!(column.header.role, Role::SandOr(_))) {
            let Role::SandOr(addition) = self.header(column).role else { continue };
            let typical = self.typical(column).unwrap_or(0.0);
            let has_sand = self.mapping.has(Role::Mass(FineAggregate));
            let has_addition = self.mapping.has(Role::Mass(addition));
            let other = Role::SandOr(if addition == Slag { FlyAsh } else { Slag });
            if typical > LEAST_SAND && (!has_sand || self.header(column).number.is_some())
                || !has_sand && has_addition
            {
                self.set_role(column, Role::Mass(FineAggregate));
            } else if !has_addition
                && typical < MOST_ADDITION
                && (has_sand || self.mapping.has(other))
                && self.header(column).number.is_none()
            {
                self.set_role(column, Role::Mass(addition));
            } else {
                let doubt = format!(
                    "{} could be fine aggregate or {addition}; say which with",
                    self.title(column)
                );
                self.ask_which_name(&doubt, column, &[FineAggregate.name(), addition.name()]);
            }
        }
    }
}

/// Whether a number is the size of a sieve, in mm or in inches.
fn is_sieve(size: f64) -> bool {
    let sieves = [
        8.0,
        9.5,
        10.0,
        11.0,
        12.0,
        12.5,
        13.0,
        14.0,
        15.0,
        16.0,
        19.0,
        20.0,
        22.0,
        22.4,
        25.0,
        31.5,
        32.0,
        37.5,
        38.0,
        40.0,
        LARGEST_STONE,
    ];
    size > 0.0 && size <= 6.3 || sieves.contains(&size)
}
