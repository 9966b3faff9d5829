//! Decides which columns hold the masses of a mix.

use super::{Column, Mapping};
use crate::concrete::Ingredient::{
    self, Cement, CoarseAggregate, FineAggregate, FlyAsh, Slag, Superplasticizer, Water,
};
use crate::error::Result;
use crate::lab::grid::Grid;
use crate::lab::header::{Measure, Role, Unit};
use crate::lab::unclear;

/// In most of its mixes, no table has more kg/m³ of one addition, or less of sand.
const MOST_ADDITION: f64 = 300.0;
const LEAST_SAND: f64 = 450.0;
const MOST_TITLES_SHOWN: usize = 40;

impl Mapping {
    pub(super) fn settle_ingredients(&mut self, grid: &Grid) -> Result<()> {
        for index in 0..self.columns.len() {
            if let Role::SandOr(addition) = self.columns[index].header.role {
                let ingredient = self.sand_or(addition, grid, index)?;
                self.columns[index].header.role = Role::Mass(ingredient);
            }
        }
        self.require_cement_and_water()?;
        for ingredient in Ingredient::ALL {
            self.settle_repeats(ingredient)?;
        }
        self.refuse_unknown_ingredients(grid)
    }

    /// What a column headed `FA` or `S` holds, by the other columns and by its magnitude.
    fn sand_or(&self, addition: Ingredient, grid: &Grid, index: usize) -> Result<Ingredient> {
        let Column { title, header, .. } = &self.columns[index];
        let median = self.median(grid, index).unwrap_or(0.0) * header.unit_size();
        let has_sand = self.has(Role::Mass(FineAggregate));
        let has_addition = self.has(Role::Mass(addition));
        let other_may_be_sand =
            self.has(Role::SandOr(if addition == Slag { FlyAsh } else { Slag }));
        if !has_sand && (has_addition || median > LEAST_SAND) {
            Ok(FineAggregate)
        } else if !has_addition && median < MOST_ADDITION && (has_sand || other_may_be_sand) {
            Ok(addition)
        } else {
            Err(unclear(format!(
                "`{title}` could be fine aggregate or {addition}; say which with --column \"{title}=fine_aggregate\" or --column \"{title}={addition}\""
            )))
        }
    }

    fn require_cement_and_water(&self) -> Result<()> {
        if self.has(Role::Mass(Cement)) && self.has(Role::Mass(Water)) {
            return Ok(());
        }
        let missing: Vec<&str> = [Cement, Water, FineAggregate, CoarseAggregate]
            .into_iter()
            .filter(|&ingredient| !self.has(Role::Mass(ingredient)))
            .map(Ingredient::name)
            .collect();
        Err(unclear(format!(
            "no column gives the mass of {}; the columns are {}. If one does, name it: --column \"HEADER={}\"",
            missing.join(", "),
            self.titles_of(&Vec::from_iter(0..self.columns.len().min(MOST_TITLES_SHOWN))),
            missing[0]
        )))
    }

    /// Several columns of one ingredient are added up, unless they are one column in two units.
    fn settle_repeats(&mut self, ingredient: Ingredient) -> Result<()> {
        let mut columns: Vec<usize> = self.with_role(Role::Mass(ingredient)).collect();
        columns.sort_by_key(|&index| precedence(&self.columns[index]));
        let total = columns.iter().position(|&index| is_bare_aggregate(&self.columns[index]));
        if let Some(position) = total.filter(|_| columns.len() > 1) {
            self.ignore(columns.remove(position));
        }
        let mut kept = Vec::new();
        for index in columns {
            if self.adds_to(&kept, index, ingredient)? {
                kept.push(index);
            } else {
                self.ignore(index);
            }
        }
        let mut added = kept.iter().map(|&index| &self.columns[index]);
        match added.find(|column| column.header.has_strange_words && !column.told) {
            Some(Column { title, .. }) if kept.len() > 1 => Err(unclear(format!(
                "{} all look like {ingredient}; to add them up use --column \"{title}={ingredient}\", or else --column \"{title}=ignore\"",
                self.titles_of(&kept)
            ))),
            _ => Ok(()),
        }
    }

    /// Whether a column holds more of an ingredient than those `kept`, or only restates them.
    fn adds_to(&self, kept: &[usize], index: usize, ingredient: Ingredient) -> Result<bool> {
        let Column { title, header, told } = &self.columns[index];
        let mut others = kept.iter().map(|&other| &self.columns[other]);
        let twin = others.find(|other| other.header.stem == header.stem && !told);
        let is_share = header.is_share() && ingredient != Superplasticizer;
        match twin {
            Some(twin) if twin.header.unit == header.unit && !twin.told => Err(unclear(format!(
                "two columns are headed `{title}`; drop one with --column {0}=ignore, or add both with --column {0}={ingredient}",
                index + 1
            ))),
            Some(_) => Ok(false),
            None if is_share && kept.is_empty() => Err(unclear(format!(
                "`{title}` is a share, and {ingredient} is needed as a mass in kg/m³ or lb/yd³"
            ))),
            None => Ok(!is_share),
        }
    }

    /// A mass that we do not know would be missing from every mix.
    fn refuse_unknown_ingredients(&self, grid: &Grid) -> Result<()> {
        let masses: Vec<usize> = self
            .with_role(Role::StrangeMass)
            .filter(|&index| !self.columns[index].told && self.median(grid, index).is_some())
            .collect();
        let Some(&first) = masses.first() else { return Ok(()) };
        Err(unclear(format!(
            "{} hold masses of ingredients that are not known; name each with --column \"{}=NAME\", where NAME is one of {} or ignore",
            self.titles_of(&masses),
            self.columns[first].title,
            Ingredient::ALL.map(Ingredient::name).join(", ")
        )))
    }
}

/// Of one column in several units, the one that sorts first is read.
fn precedence(column: &Column) -> (bool, u8) {
    let by_unit = match column.header.unit {
        Some(unit) if unit == Unit::KILOGRAMS => 0,
        None => 1,
        Some(unit) if unit.measure == Measure::Mass => 2,
        Some(_) => 3,
    };
    (!column.told, by_unit)
}

/// Beside the fractions, such a column is their total.
fn is_bare_aggregate(column: &Column) -> bool {
    !column.told && ["aggregate", "aggregates"].contains(&column.header.stem.as_str())
}
