//! The evidence for and against a column's being a mass.

use super::judge::Cells;
use super::plan::{Column, NAMED};
use super::witness::{Score, Witness};
use crate::concrete::Ingredient::{
    self, Cement, CoarseAggregate, FineAggregate, Superplasticizer, Water,
};
use crate::lab::header::{Header, Meaning, Measure, Role};
use crate::record::plausibility::{IMPOSSIBLE_YIELD, litres_of};
use crate::units::trimmed;

/// In most of its mixes, no table has more kg/m³ of one addition, or less of sand.
const MOST_ADDITION: f64 = 300.0;
const LEAST_SAND: f64 = 450.0;
/// A cement's strength, a water's temperature or a stone's wear is less than this.
const MOST_PROPERTY: f64 = 70.0;
/// In mm, above those of sand.
const SIEVES: &[f64] =
    &[8., 9.5, 10., 11., 12., 12.5, 13., 14., 15., 16., 19., 20., 22., 22.4, 25.];
const LARGE_SIEVES: &[f64] = &[31.5, 32., 37.5, 38., 40., 63.];

impl Witness<'_> {
    /// Tells a mass from the densities, sizes and classes that stand under an ingredient's name.
    pub fn as_mass(&self, ingredient: Ingredient, cue: i32) -> Option<Score> {
        let (role, Column { header, material, .. }, cells) =
            (Role::Mass(ingredient), self.column, self.cells);
        let score = |points: i32, doubt: Option<String>| Some(Score { role, points, doubt });
        if cue < NAMED {
            // The total of binder, in a table that is kept as ratios.
            return score(14, None).filter(|_| !self.has(role) && self.has(Role::WaterBinder));
        }
        if ingredient == Cement && self.holds_cement_classes() {
            return None;
        }
        let Some(typical) =
            cells.typical.filter(|_| !header.says(Meaning::ShareUnit) && !self.column.is_share())
        else {
            return score(cue, None);
        };
        let (is_in_kg, is_crowded) = (header.says(Meaning::MassUnit), self.has(role));
        if self.bar() > cue {
            // "Design fly ash" may be the only mass of it, but "Fly ash fineness" is none.
            let is_measure =
                is_in_kg && !header.says(Meaning::Total) || !header.says(Meaning::Property);
            let is_only = !is_crowded
                && is_measure
                && !header.says(Meaning::Density)
                && self.is_like_a_mass();
            return self
                .tie(role, "names an ingredient that no other column gives, and could be its mass")
                .filter(|_| is_only);
        }
        if let [(one, _), (other, _), ..] = header.scores[..]
            && !header.says(Meaning::SeveralWords)
            && one == Role::Mass(FineAggregate)
            && other.is_ingredient()
        {
            return score(cue + self.sand_or_addition(role, other, typical), None);
        }
        let is_aggregate = Ingredient::AGGREGATES.contains(&ingredient);
        let is_essential = is_aggregate || [Cement, Water].contains(&ingredient);
        // "Cement QX", "C2" beside "Cement", or 19 under "Water t" beside the water.
        let is_letter = |header: &Header| {
            let mut words =
                header.tokens.iter().filter(|token| token.starts_with(char::is_alphabetic));
            words.next().is_some_and(|word| word.len() == 1) && words.next().is_none()
        };
        let mut others = self.others(role).map(|(at, _)| at);
        let is_suspicious = material.is_none()
            && (header.says(Meaning::StrangeWord)
                || header.says(Meaning::RegisterWord)
                || others.any(|other| {
                    let is_slight =
                        typical < MOST_PROPERTY && !is_in_kg && !header.says(Meaning::Numbered);
                    is_slight && self.judge.cells[other].typical > Some(MOST_PROPERTY)
                        || is_letter(header) && !is_letter(&self.judge.column(other).header)
                }));
        let is_trace = is_in_kg && typical < *role.possible().start();
        let is_sand = !is_essential
            && typical > LEAST_SAND
            && is_letter(header)
            && !self.has(Role::Mass(FineAggregate));
        // If a table's only cement, water or aggregate is wrong, its rows say so.
        let is_needed = is_essential && !is_crowded && !is_suspicious;
        let is_misfit = is_sand || !role.possible().contains(&typical) && !is_trace && !is_needed;
        let is_sieve = |size: f64| {
            size > 0.0 && size <= 6.3 || SIEVES.contains(&size) || LARGE_SIEVES.contains(&size)
        };
        let is_size = is_aggregate && !is_in_kg && cells.are_all(is_sieve);
        let is_in_every_mix = !is_essential
            && ingredient != Superplasticizer
            && !is_in_kg
            && cells.are_all(|kg| kg != 0.0);
        let against =
            12 * i32::from(is_size) + 7 * i32::from(is_misfit) + 4 * i32::from(is_suspicious);
        if against == 0 {
            return score(cue, None);
        }
        let doubt = match is_size || is_misfit {
            true => format!(
                "holds numbers of about {}, which is hardly a mass of {ingredient}",
                trimmed(typical, 2)
            ),
            false => format!("could be a mass of {ingredient} or a property of it"),
        };
        // A doubt weighs more where the table can do without the column.
        let is_spare = is_crowded || is_suspicious && is_in_every_mix;
        score(NAMED - against - 3 * i32::from(is_spare), Some(doubt))
    }

    /// `FA` and `S` are sand in one file, and an addition in the next.
    fn sand_or_addition(&self, role: Role, addition: Role, typical: f64) -> i32 {
        let (has_sand, is_numbered) =
            (self.has(Role::Mass(FineAggregate)), self.column.header.number.is_some());
        match role == addition {
            _ if is_numbered && typical <= LEAST_SAND => -NAMED,
            true if self.has(addition) || is_numbered || typical >= MOST_ADDITION && has_sand => -3,
            false if has_sand && !is_numbered => -3,
            false if typical > LEAST_SAND => 3,
            _ => 0,
        }
    }

    /// A mass that is dropped would be missing from every mix, and its share of the strength would
    /// be put down to the cement.
    pub fn as_strange_mass(&self) -> Option<Score> {
        let (role, header, typical) = (Role::StrangeMass, &self.column.header, self.cells.typical?);
        let litres = self.company.litres + litres_of(CoarseAggregate, typical);
        // A yield that is impossible already is that of pounds read as kilograms.
        let overflows = self.company.litres < 1100.0 && litres > 1000.0 + IMPOSSIBLE_YIELD;
        match header.points(role) {
            _ if header.says(Meaning::Constituent) && self.has(Role::Mass(Cement)) => None,
            Some(points) if header.role() == role => Some(Score {
                role,
                points,
                doubt: Some("holds an ingredient that is not known".to_owned()),
            }),
            _ if !self.is_like_a_mass() => None,
            _ if self.bar() == 0 => self
                .tie(role, "has numbers that could be masses")
                .filter(|_| !overflows && header.scores.iter().all(|&(_, points)| points <= 4)),
            _ if self.company.is_short
                && (litres - 980.0).abs() < 50.0
                && !header.says(Meaning::Binder) =>
            {
                let filled = self.company.litres;
                self.tie(
                    role,
                    &format!(
                        "could be the mass that is missing, as the mixes fill only {filled:.0} L"
                    ),
                )
            }
            _ => None,
        }
    }

    fn is_like_a_mass(&self) -> bool {
        let (header, Cells { texts, numbers, typical }) = (&self.column.header, self.cells);
        let is_weighed =
            header.unit.is_none_or(|unit| unit.measure == Measure::Mass) && header.days.is_none();
        let counts_rows = numbers.len() >= 3 && numbers.array_windows().all(|[a, b]| *b == a + 1.0)
            || numbers.len() >= 20 && numbers.is_sorted_by(|a, b| a < b) && numbers[0] <= 1.0;
        let could_be_reducer =
            numbers.iter().any(|&kg| kg > 1.0) && !self.has(Role::Mass(Superplasticizer));
        let least = if could_be_reducer { 0.5 } else { 10.0 };
        is_weighed
            && 2 * numbers.iter().filter(|&&kg| kg >= 0.0).count() > texts.len()
            && !counts_rows
            && typical.is_some_and(|kg| (least..=1800.0).contains(&kg))
    }
}
