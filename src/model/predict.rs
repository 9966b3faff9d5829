//! The strength of each mix in a table, with its interval and whether the model has data for it.

use std::io::{self, Write};

use rayon::prelude::*;
use serde::Serialize;

use super::formula::curve::AgeScale;
use super::formula::domain::NATURAL_AGGREGATES;
use super::loaded::Model;
use super::strength::{Circumstances, Recipe};
use crate::concrete::{Ingredient, Mix, Specimen, air};
use crate::error::{Error, ErrorKind, Result};
use crate::lab::{LabRow, LabTable};
use crate::record::TestedMix;
use crate::sheet::{Cell, CsvRows};
use crate::units::{Dimension, Units, rounded};

/// The further columns of a table in US units.
const IN_PSI: [&str; 3] = ["predicted (psi)", "low (psi)", "high (psi)"];

/// Each thread writes this many rows at a time.
const PIECE: usize = 1 << 10;

/// A model's answer for one mix, in MPa.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Prediction {
    /// The mean strength. None if the mix is unreadable or impossible.
    pub predicted: Option<f64>,
    /// 90 % of results lie between this and `high`. None if the model's error was not measured.
    pub low: Option<f64>,
    /// See `low`.
    pub high: Option<f64>,
    /// Whether the model has data for such a mix.
    pub in_domain: bool,
    /// Why it has not.
    pub reason: Option<String>,
}

/// A prediction for a row of a table.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct RowPrediction {
    /// The row's line in the file.
    pub line: usize,
    /// Days.
    pub age: Option<f64>,
    /// The row's own strength in MPa, if it has one.
    pub measured: Option<f64>,
    /// The model's answer.
    #[serde(flatten)]
    pub prediction: Prediction,
}

impl Model {
    /// The strength of a mix at an age in days, on the model's [specimen](Self::specimen).
    pub fn predict(&self, mix: &Mix, age: f64) -> Prediction {
        self.predict_recipe(&self.usual_recipe(mix), age, Circumstances::default())
    }

    pub(super) fn predict_recipe(
        &self,
        recipe: &Recipe,
        age: f64,
        circumstances: Circumstances,
    ) -> Prediction {
        let (reason, estimate) =
            (self.objection(&recipe.mix, age), self.estimate_in(recipe, age, circumstances));
        let predicted = Some(estimate.mean).filter(|predicted| predicted.is_finite());
        let interval = predicted.and(estimate.interval);
        Prediction {
            predicted,
            low: interval.map(|ends| ends[0]),
            high: interval.map(|ends| ends[1]),
            in_domain: reason.is_none(),
            reason,
        }
    }

    /// Why the model has no data for a mix, if it has none.
    pub(super) fn objection(&self, mix: &Mix, age: f64) -> Option<String> {
        let (seen, unseen) = self.as_seen(mix);
        unseen
            .map(|unseen| format!("the model's data has no {unseen}"))
            .or_else(|| self.file().domain.objection(&seen, age))
    }

    /// A mix with the powders that the model has not seen taken for sand, and the first ingredient
    /// that it has not seen.
    pub(crate) fn as_seen(&self, mix: &Mix) -> (Mix, Option<Ingredient>) {
        let (mut seen, mut first) = (*mix, None);
        let optional = Ingredient::ALL.into_iter().filter(|ingredient| {
            mix[*ingredient] > 0.0 && !NATURAL_AGGREGATES.contains(ingredient)
        });
        for ingredient in optional.filter(|&ingredient| !self.knows(ingredient)) {
            if ingredient != Ingredient::Superplasticizer {
                seen[Ingredient::FineAggregate] += mix[ingredient];
            }
            seen[ingredient] = 0.0;
            first.get_or_insert(ingredient);
        }
        (seen, first)
    }

    /// A prediction for every row of a table, in order, on the table's specimen if it states one.
    ///
    /// # Errors
    /// The model needs the aggregate, and the table has no column for it.
    pub fn predict_table(&self, table: &LabTable) -> Result<Vec<RowPrediction>> {
        self.require_columns(table)?;
        let predict = |(row, recipe): (&LabRow, &Option<Recipe>)| RowPrediction {
            line: row.line,
            age: row.age(),
            measured: row.strength,
            prediction: self.predict_row(row, recipe.as_ref(), table.specimen()),
        };
        let mut predictions = Vec::new();
        for (batch, recipes) in self.batches(table) {
            predictions.par_extend(batch.par_iter().zip(&recipes).map(predict));
        }
        Ok(predictions)
    }

    /// Writes the table again as CSV, with each row's `reason`, `predicted`, `low`, `high` and
    /// `in_domain` after its own cells.
    ///
    /// # Errors
    /// Writing fails, or as for [`predict_table`](Self::predict_table).
    pub fn write_predictions(&self, table: &LabTable, out: &mut dyn Write) -> io::Result<()> {
        self.require_columns(table).map_err(io::Error::other)?;
        let own = table.columns().into_iter().map(|column| Cell::from(column.header));
        let age = table.has_several_ages_in_a_row().then_some("age");
        let added = age.into_iter().chain(["reason", "predicted", "low", "high", "in_domain"]);
        let added = added.chain(IN_PSI.into_iter().filter(|_| table.units() == Units::Us));
        out.write_all(&CsvRows::of([own.chain(added.map(Cell::from))]))?;

        let to_csv = |(rows, recipes): (&[LabRow], &[Option<Recipe>])| {
            CsvRows::of(
                rows.iter()
                    .zip(recipes)
                    .map(|(row, recipe)| self.cells(table, row, recipe.as_ref())),
            )
        };
        for (batch, recipes) in self.batches(table) {
            let pieces = batch.par_chunks(PIECE).zip(recipes.par_chunks(PIECE));
            let pieces: Vec<Vec<u8>> = pieces.map(to_csv).collect();
            pieces.iter().try_for_each(|piece| out.write_all(piece))?;
        }
        Ok(())
    }

    /// A table's rows, some thousands at a time. Each has a recipe if the table names any material.
    fn batches(
        &self,
        table: &LabTable,
    ) -> impl Iterator<Item = (Vec<LabRow>, Vec<Option<Recipe>>)> {
        let (mut materials_of, names_materials) =
            (table.materials_of_rows(), table.names_materials());
        table.batches().map(move |batch| {
            if !names_materials {
                let recipes = vec![None; batch.len()];
                return (batch, recipes);
            }
            let mixes = Vec::from_iter(batch.iter().map(|row| {
                let materials = materials_of(row);
                let mix = materials.iter().map(|mass| (mass.ingredient, mass.kg)).collect();
                TestedMix { mix, materials, ..TestedMix::default() }
            }));
            (batch, self.recipes_of(&mixes).into_iter().map(Some).collect())
        })
    }

    /// A row's own cells, and then its prediction.
    fn cells(
        &self,
        table: &LabTable,
        row: &LabRow,
        recipe: Option<&Recipe>,
    ) -> impl Iterator<Item = Cell> {
        let answer = self.predict_row(row, recipe, table.specimen());
        let age = table.has_several_ages_in_a_row().then(|| row.age().into());
        let mpa = |strength: Option<f64>| Cell::from(strength.map(|strength| rounded(strength, 4)));
        let added = [
            answer.reason.into(),
            mpa(answer.predicted),
            mpa(answer.low),
            mpa(answer.high),
            answer.in_domain.to_string().into(),
        ];
        let psi = |strength: Option<f64>| {
            Cell::from(strength.map(|mpa| (mpa / Dimension::Strength.size(Units::Us)).round()))
        };
        let in_psi = (table.units() == Units::Us)
            .then(|| [answer.predicted, answer.low, answer.high].map(psi));
        table.cells_of(row).chain(age).chain(added).chain(in_psi.into_iter().flatten())
    }

    /// Refuses a table that lacks the aggregate, if the model needs it.
    ///
    /// # Errors
    /// It does.
    pub fn require_columns(&self, table: &LabTable) -> Result<()> {
        if self.needs_aggregate() && !table.has_aggregate() {
            let message = format!(
                "no column gives the mass of fine_aggregate or coarse_aggregate, which the model `{}` needs; if one does, name it with the option `column`, as \"HEADER=fine_aggregate\"",
                self.name()
            );
            return Err(Error::new(ErrorKind::Invalid, message).in_file(table.name()));
        }
        Ok(())
    }

    fn predict_row(
        &self,
        row: &LabRow,
        recipe: Option<&Recipe>,
        specimen: Option<Specimen>,
    ) -> Prediction {
        let refused = |reason: String| Prediction { reason: Some(reason), ..Prediction::default() };
        let (mix, age) = match (&row.test, &row.impossible) {
            (Err(reason), _) => return refused(reason.clone()),
            (_, Some(reason)) if !row.is_castable => {
                return refused(format!("impossible: {reason}"));
            }
            (Ok(test), _) => test,
        };
        let on_specimen = |strength: Option<f64>| {
            let standard =
                self.put_on(specimen, strength? * air::strength_factor(row.entrained_air));
            Some(
                standard * standard
                    / row.conditions.standard_strength(standard, specimen).max(1e-9),
            )
        };
        let equivalent = row.conditions.equivalent_age(*age);
        let circumstances = Circumstances {
            heat: AgeScale::gained(*age, equivalent),
            entrained_air: row.entrained_air,
            ..Circumstances::default()
        };
        let own = match recipe {
            Some(recipe) => self.predict_recipe(recipe, equivalent, circumstances),
            None => self.predict_recipe(&self.usual_recipe(mix), equivalent, circumstances),
        };
        Prediction {
            predicted: on_specimen(own.predicted),
            low: on_specimen(own.low),
            high: on_specimen(own.high),
            ..own
        }
    }
}
