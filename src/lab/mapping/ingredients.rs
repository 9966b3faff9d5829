//! Decides which columns hold the masses of a mix.

use super::Column;
use super::judge::Judge;
use crate::concrete::Ingredient::{
    self, Cement, CoarseAggregate, FineAggregate, RecycledAggregate, Superplasticizer, Water,
};
use crate::lab::context::Purpose;
use crate::lab::header::{Meaning, Measure, Role, Unit};
use crate::lab::question::Choice;

/// No mix has more water in kg/m³, so columns that add up to more are one water stated twice.
const MOST_WATER: f64 = 280.0;

/// A cement's strength, a water's temperature or a stone's wear is less than this.
const MOST_PROPERTY: f64 = 70.0;

impl Judge<'_> {
    pub(super) fn settle_ingredients(&mut self) {
        self.find_load();
        self.drop_false_masses();
        let is_whole = [Cement, Water].iter().all(|&each| self.mapping.has(Role::Mass(each)));
        let has_recipes = self.context.recipes.is_some();
        if has_recipes && !self.mapping.has(Role::Code) {
            let answer = self.spelled(&Choice::new("column", "HEADER=mix"));
            self.ask_openly(
                format!("no column gives the codes of the recipes; name it: {answer}"),
                &[],
            );
        }
        let lacks_aggregate = has_recipes && !self.mapping.has_aggregate();
        if !is_whole && (has_recipes || self.context.purpose == Purpose::Control) || lacks_aggregate
        {
            self.mapping.questions.retain(|question| !question.asks_for_ingredient);
            return self.ignore_masses();
        }
        self.tell_sand_from_additions();
        for ingredient in Ingredient::ALL {
            self.settle_repeats(ingredient);
        }
        self.require_ingredients();
        self.ask_about_unread_columns();
    }

    fn require_ingredients(&mut self) {
        let lacks = |ingredient: &Ingredient| !self.mapping.has(Role::Mass(*ingredient));
        let may_have_sand =
            !self.columns(|column| matches!(column.header.role, Role::SandOr(_))).is_empty();
        let lacks_aggregate =
            self.context.needs_aggregate && !self.mapping.has_aggregate() && !may_have_sand;
        if !lacks_aggregate && ![Cement, Water].iter().any(lacks) {
            return;
        }
        let missing = [Cement, Water, FineAggregate, CoarseAggregate].into_iter().filter(lacks);
        let missing = Vec::from_iter(missing.map(Ingredient::name));
        let mut text = format!(
            "no column gives the mass of {}; the columns are {}. If one does, name it: {}",
            missing.join(", "),
            self.titles(&self.columns(|_| true)),
            self.spelled(&Choice::new("column", format!("HEADER={}", missing[0]))),
        );
        if self.mapping.has(Role::Code) && self.context.purpose != Purpose::Recipes {
            text += &format!(
                ". Or give each code's masses with {}",
                self.spelled(&Choice::new("recipes", "TABLE"))
            );
        }
        self.ask_openly(text, &[]);
    }

    /// Several columns of one ingredient are added up, unless one restates the others.
    fn settle_repeats(&mut self, ingredient: Ingredient) {
        let mut columns = self.with_role(Role::Mass(ingredient));
        columns.retain(|&column| !self.is_asked_about(column));
        columns.sort_by_key(|&column| precedence(&self.mapping.columns[column]));
        if let Some(position) = columns.iter().position(|&column| self.is_total(column, &columns)) {
            self.ignore(columns.remove(position));
        }
        let mut kept = Vec::new();
        for column in columns {
            if self.adds_to(&kept, column, ingredient) {
                kept.push(column);
            } else {
                self.ignore(column);
            }
        }
        kept.retain(|&column| !self.is_asked_about(column));
        if kept.len() < 2 {
            return;
        }
        let titles = self.titles(&kept);
        let is_untold = |column: &usize| !self.mapping.columns[*column].told;
        let total = self.typical_of(|row| Some(self.sum(row, &kept))).unwrap_or(0.0);
        let is_in_si = self.header(kept[0]).unit.is_some()
            || kept.iter().all(|&each| self.typical(each) > Some(100.0));
        if ingredient == Water && total > MOST_WATER && is_in_si {
            let doubt = format!(
                "{titles} all look like the water; keep the effective water, and drop the other with"
            );
            return self.ask_which_column(&doubt, &kept, "ignore");
        }
        for column in Vec::from_iter(kept.iter().copied().filter(is_untold)) {
            if self.may_be_something_else(column, &kept) {
                let doubt = format!(
                    "{titles} all look like {ingredient}; say whether {} is a mass to add with",
                    self.title(column)
                );
                self.ask_which_name(&doubt, column, &[ingredient.name(), "ignore"]);
            }
        }
    }

    /// Beside a column that is surely an ingredient's, "Cement QX", "C2" or "Water t" need not be.
    fn may_be_something_else(&self, column: usize, of_its_kind: &[usize]) -> bool {
        let Column { header, material, .. } = &self.mapping.columns[column];
        let is_letter = |column: &usize| self.header(*column).mentions.is_none();
        let has_larger = of_its_kind.iter().any(|&other| self.typical(other) > Some(MOST_PROPERTY));
        let is_slight = has_larger
            && !header.stem.contains(|c: char| c.is_ascii_digit())
            && !self.is_stated_in_kg(column)
            && self.typical(column).is_some_and(|kg| kg < MOST_PROPERTY);
        let is_odd_letter = is_letter(&column) && !of_its_kind.iter().all(is_letter);
        material.is_none() && (header.has_strange_words || is_slight || is_odd_letter)
    }

    /// Whether a column is the sum of the others of its kind, by its header or in every row.
    fn is_total(&self, column: usize, of_its_kind: &[usize]) -> bool {
        let Column { header, told, material, .. } = &self.mapping.columns[column];
        let mut parts =
            Vec::from_iter(of_its_kind.iter().copied().filter(|&other| other != column));
        if *told || material.is_some() || parts.is_empty() {
            return false;
        }
        if ["aggregate", "aggregates"].contains(&header.stem.as_str()) {
            return true;
        }
        let adds_up = |parts: &[usize]| {
            let agrees = |&row: &usize| {
                (self.sum(row, parts) - self.sum(row, &[column])).abs()
                    <= 0.002 * self.sum(row, parts) + 1.0
            };
            let is_split = |&row: &usize| {
                parts.iter().filter(|&&part| self.value(row, part) > Some(0.0)).count() > 1
            };
            // Fractions are often batched as a half and two quarters, so a sum alone proves nothing.
            let is_called_so = header.says(Meaning::Total)
                || header.number.is_none() && self.sample.iter().any(is_split);
            is_called_so
                && header.role != Role::Mass(Superplasticizer)
                && self.sample.iter().all(agrees)
        };
        adds_up(&parts)
            || header.role != Role::Mass(RecycledAggregate) && {
                parts.extend(self.with_role(Role::Mass(RecycledAggregate)));
                adds_up(&parts)
            }
    }

    /// Whether a column holds more of an ingredient than those `kept`, or only restates them.
    fn adds_to(&mut self, kept: &[usize], column: usize, ingredient: Ingredient) -> bool {
        let Column { header, told, .. } = &self.mapping.columns[column];
        let mut others = kept.iter().map(|&other| &self.mapping.columns[other]);
        let twin = others.find(|other| other.header.stem == header.stem && !told);
        let is_share = header.is_share() && ingredient != Superplasticizer;
        let title = self.title(column);
        match twin {
            Some(twin) if twin.header.unit == header.unit && !twin.told => {
                let doubt =
                    format!("two columns are headed {title}; drop the second or add it, with");
                self.ask_which_name(&doubt, column, &["ignore", ingredient.name()]);
                true
            }
            Some(_) => false,
            None if is_share && kept.is_empty() && self.typical(column).is_some() => {
                let text = format!(
                    "{title} is a share, and {ingredient} is needed as a mass in kg/m³ or lb/yd³"
                );
                self.ask_openly(text, &[column]);
                true
            }
            None => !is_share,
        }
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
