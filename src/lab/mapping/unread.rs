//! Finds masses among the columns that are not read. One that is dropped would be missing from
//! every mix, and its share of the strength would be put down to the cement.

use super::judge::Judge;
use crate::concrete::Ingredient::{self, CoarseAggregate, FineAggregate, Superplasticizer};
use crate::lab::header::{Meaning, Measure, Role};
use crate::record::plausibility::{IMPOSSIBLE_YIELD, litres_of};

/// kg/m³. Less can only be an admixture.
const LEAST_POWDER: f64 = 10.0;
const LEAST_ADMIXTURE: f64 = 0.5;
const MOST_MASS: f64 = 1800.0;
/// Litres of solids and water below which a mix lacks something, whatever its air and densities.
const SHORT_YIELD: f64 = 900.0;

impl Judge<'_> {
    pub(super) fn ask_about_unread_columns(&mut self) {
        let has_both =
            [FineAggregate, CoarseAggregate].iter().all(|&of| self.mapping.has(Role::Mass(of)));
        let filled = self.typical_yield();
        for column in self.untold(|role| matches!(role, Role::StrangeMass | Role::Unknown)) {
            let Some(typical) = self.typical(column).filter(|_| !self.is_asked_about(column))
            else {
                continue;
            };
            // The yield is that of pounds read as kilograms if it is already impossible.
            let room = 1000.0 + IMPOSSIBLE_YIELD - filled;
            let overflows = room > 200.0 && litres_of(CoarseAggregate, typical) > room;
            if self.header(column).role == Role::StrangeMass {
                self.ask_for_ingredient(column, "holds an ingredient that is not known");
            } else if self.is_like_a_mass(column, typical) && !overflows {
                self.ask_for_ingredient(column, "has numbers that could be masses");
            }
        }
        let is_short = filled < SHORT_YIELD
            && self.mapping.has_aggregate()
            && self.mapping.questions.is_empty();
        for column in self.untold(|role| role == Role::Other) {
            let Some(typical) = self.typical(column).filter(|_| !self.is_asked_about(column))
            else {
                continue;
            };
            let closes_yield =
                is_short && (filled + litres_of(CoarseAggregate, typical) - 980.0).abs() < 50.0;
            if self.header(column).says(Meaning::Binder) {
                self.ask_about_binder(column);
            } else if self.is_like_a_mass(column, typical) && closes_yield {
                self.ask_for_ingredient(
                    column,
                    &format!(
                        "could be the mass that is missing, as the mixes fill only {filled:.0} L"
                    ),
                );
            } else if self.is_like_a_mass(column, typical)
                && self.names_a_missing_ingredient(column)
            {
                self.ask_for_ingredient(
                    column,
                    "names an ingredient that no other column gives, and could be its mass",
                );
            }
        }
        if filled < SHORT_YIELD && has_both && self.mapping.questions.is_empty() {
            let note = format!(
                "The mixes fill only about {filled:.0} L, so a mass may be missing, unless the aggregate is lightweight."
            );
            self.mapping.notes.push(note);
        }
    }

    /// The litres that the masses of a typical row fill, with those that are still in question.
    pub(super) fn typical_yield(&self) -> f64 {
        let kind = |column: usize| match self.header(column).role {
            _ if self.header(column).is_share() => None,
            Role::Mass(ingredient) => Some((column, ingredient)),
            Role::SandOr(_) => Some((column, FineAggregate)),
            Role::Unknown | Role::StrangeMass if self.is_asked_about(column) => {
                Some((column, FineAggregate))
            }
            _ => None,
        };
        let masses = Vec::from_iter((0..self.mapping.columns.len()).filter_map(kind));
        let litres = |row: usize| {
            masses.iter().map(|&(column, of)| litres_of(of, self.sum(row, &[column]))).sum()
        };
        self.typical_of(|row| Some(litres(row))).unwrap_or(0.0)
    }

    fn is_like_a_mass(&self, column: usize, typical: f64) -> bool {
        let (header, values) = (self.header(column), self.values(column));
        let is_weighed =
            header.unit.is_none_or(|unit| unit.measure == Measure::Mass) && header.days.is_none();
        let is_numeric =
            2 * values.iter().filter(|&&value| value >= 0.0).count() > self.cells(column).count();
        let counts_rows = values.len() >= 3 && values.array_windows().all(|[a, b]| *b == a + 1.0)
            || values.len() >= 20 && values.is_sorted_by(|a, b| a < b) && values[0] <= 1.0;
        let could_be_reducer = typical >= LEAST_ADMIXTURE
            && values.iter().any(|&value| value > 1.0)
            && !self.mapping.has(Role::Mass(Superplasticizer));
        is_weighed
            && is_numeric
            && !counts_rows
            && typical <= MOST_MASS
            && (typical >= LEAST_POWDER || could_be_reducer)
    }

    /// "Design fly ash" may be the only mass of it, but "Fly ash fineness" is none.
    fn names_a_missing_ingredient(&self, column: usize) -> bool {
        let header = self.header(column);
        let is_in_kg =
            header.unit.is_some() && !header.says(Meaning::Density) && !header.says(Meaning::Total);
        let is_missing =
            header.mentions.is_some_and(|ingredient| !self.mapping.has(Role::Mass(ingredient)));
        is_missing
            && (is_in_kg || !header.says(Meaning::Property) && !header.says(Meaning::Density))
    }

    /// A total of the binder that exceeds its parts shows that one of them is missing.
    fn ask_about_binder(&mut self, column: usize) {
        let header = self.header(column);
        let powders = [&Ingredient::BINDERS[..], &[Ingredient::Filler]].concat();
        let parts =
            Vec::from_iter(powders.into_iter().flat_map(|of| self.with_role(Role::Mass(of))));
        let is_total = !header.says(Meaning::Property)
            && header.mentions.is_none()
            && header.unit.is_none_or(|unit| unit.measure == Measure::Mass);
        let Some(&first) = parts.first().filter(|_| is_total && self.mapping.questions.is_empty())
        else {
            return;
        };
        let size = if header.unit.is_some() { 1.0 } else { self.header(first).unit_size() };
        let lack =
            self.typical_of(|row| Some(self.value(row, column)? * size - self.sum(row, &parts)));
        if let Some(lack) = lack.filter(|lack| (2.0 * LEAST_POWDER..500.0).contains(lack)) {
            let doubt = format!(
                "{} is about {lack:.0} kg more than {} together, so a mass is missing; add its column, or if none is missing use",
                self.title(column),
                self.titles(&parts)
            );
            self.ask_which_name(&doubt, column, &["ignore"]);
        }
    }
}
