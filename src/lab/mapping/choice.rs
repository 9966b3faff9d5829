//! Gives each column the role with the most points, or asks.

use std::cmp::Reverse;

use super::evidence::{BY_VALUES, SHORT_YIELD, holds_years};
use super::judge::Judge;
use super::witness::{Company, Score, Witness};
use crate::concrete::Ingredient::{self, Water};
use crate::lab::context::Purpose;
use crate::lab::header::Role;

/// A role that leads by this many points is certain.
const MARGIN: i32 = 2;

impl Judge<'_> {
    /// Each column is scored by itself, and then again beside what the others turned out to be, so
    /// their order does not matter.
    pub fn choose_roles(&mut self) {
        let all = 0..self.mapping.columns.len();
        let alone = Vec::from_iter(all.clone().map(|at| self.ranking(at, &Company::default())));
        let company = self.company(&alone);
        let rankings = Vec::from_iter(all.clone().map(|at| self.ranking(at, &company)));
        for (column, scores) in rankings.iter().enumerate() {
            // While a column is in question, nothing else is asked for what it may hold.
            let has_stake =
                |score: &&Score| is_at_stake(score.role) && self.cells[column].typical.is_some();
            let open = contenders(scores).iter().find(has_stake).filter(|_| !is_certain(scores));
            self.mapping.set_role(column, open.unwrap_or(&scores[0]).role);
            if open.is_some() {
                self.ask_between(column, contenders(scores));
            } else if let Some(Score { doubt: Some(doubt), .. }) =
                scores.iter().find(|score| score.role.is_ingredient())
                && scores[0].role == Role::Other
            {
                self.mapping
                    .notes
                    .push(format!("{} is not used: it {doubt}.", self.titles(&[column])));
            }
        }
        // Of most roles a table has one column: the user's, or else the first with the most points.
        let rank =
            |at: usize| (self.column(at).told.is_some(), rankings[at][0].points, Reverse(at));
        let is_outranked = |&at: &usize| {
            let role = self.column(at).role;
            !may_repeat(role)
                && self.mapping.with_role(role).into_iter().any(|other| rank(other) > rank(at))
        };
        self.ignore(Vec::from_iter(all.filter(is_outranked)));
        // A register's one unexplained date is that of casting. Of several, none is known to be.
        let mut dates = self.mapping.with_role(Role::Date);
        self.prefer(&mut dates, |column| column.told.is_some());
        if let (&[only], false) = (&dates[..], self.mapping.has(Role::CastDate)) {
            self.mapping.set_role(only, Role::CastDate);
        }
    }

    /// The roles that a column can have, the likeliest first.
    fn ranking(&self, index: usize, company: &Company) -> Vec<Score> {
        let (column, cells) = (self.column(index), &self.cells[index]);
        if column.told.is_some() {
            return vec![Score { role: column.role, points: 99, doubt: None }];
        }
        let witness = Witness { judge: self, company, index, column, cells };
        let named =
            column.header.scores.iter().map(|&(role, _)| role).filter(|&role| role != Role::Other);
        let others = BY_VALUES.into_iter().filter(|&role| column.header.points(role).is_none());
        let mut scores = vec![Score { role: Role::Other, points: witness.bar(), doubt: None }];
        scores.extend(named.chain(others).filter_map(|role| witness.score(role)));
        scores.sort_by_key(|score| -score.points);
        scores
    }

    fn company(&self, alone: &[Vec<Score>]) -> Company {
        let leaders = alone.iter().enumerate().filter(|(_, scores)| is_certain(scores));
        let certain =
            Vec::from_iter(leaders.map(|(at, scores)| (at, scores[0].role, scores[0].points)));
        let with =
            |role: Role| certain.iter().filter(move |(_, own, _)| *own == role).map(|&(at, ..)| at);
        let is_weighed =
            |scores: &Vec<Score>| Some(scores[0].role).filter(|role| role.is_ingredient());
        let litres = self
            .typical_yield(alone.iter().map(|scores| is_weighed(scores).unwrap_or(Role::Other)));
        let has_unknown = alone
            .iter()
            .flat_map(|scores| contenders(scores))
            .any(|score| score.role == Role::StrangeMass);
        let states_age = |at: usize| {
            let header = &self.column(at).header;
            header.days.is_some() || header.number > Some(6.0)
        };
        let needs_age = match with(Role::Strength).count() {
            0 => self.context.purpose == Purpose::Mixes,
            _ => !with(Role::Strength).any(states_age),
        };
        Company {
            litres,
            is_short: litres < SHORT_YIELD && self.mapping.has_aggregate() && !has_unknown,
            lacks_age: needs_age
                && self.options.age.is_none()
                && with(Role::Age).chain(with(Role::TestDate)).count() == 0,
            has_year: self
                .mapping
                .columns
                .iter()
                .zip(&self.cells)
                .any(|(column, cells)| holds_years(column, cells)),
            certain,
        }
    }

    /// Whether each row is a recipe, by what the table is read for or by what it lacks.
    pub fn lists_recipes(&self) -> bool {
        let of_samples = [Role::Strength, Role::Slump, Role::Flow, Role::Ticket, Role::CastDate];
        self.context.purpose == Purpose::Recipes
            || self.context.purpose == Purpose::Records && !self.mapping.has_any(&of_samples)
    }

    fn ask_between(&mut self, column: usize, rivals: &[Score]) {
        let mut names = Vec::from_iter(
            rivals.iter().map(|score| score.role.name()).filter(|&name| name != "ignore"),
        );
        let doubts = rivals.iter().filter(|_| names.len() < 2 || !rivals[0].role.is_ingredient());
        let doubt = doubts.filter_map(|score| score.doubt.clone()).next();
        let doubt = doubt
            .unwrap_or_else(|| format!("could be {}", names.join(" or ").replace("_agg", " agg")));
        let is_mass =
            |score: &Score| matches!(score.role, Role::Mass(_) | Role::StrangeMass | Role::Other);
        if names == ["age"] {
            let doubt = format!(
                "no column is headed as the age, but {} {doubt}; use",
                self.titles(&[column])
            );
            self.ask(
                &doubt,
                &[column],
                vec![self.calling(column, "age"), self.calling(column, "ignore")],
            );
        } else if names.len() > 1 || !rivals.iter().all(is_mass) {
            names.push("ignore");
            self.ask_which_name(column, &format!("{doubt}; say which with"), &names);
        } else {
            let fits = |of: &Ingredient| {
                let is_second_water =
                    *of == Water && self.mapping.has(Role::Mass(Water)) && names != ["water"];
                let typical = self.cells[column].typical.unwrap_or_default();
                !is_second_water && (Role::Mass(*of).possible().contains(&typical) || typical < 1.0)
            };
            let names =
                Ingredient::ALL.into_iter().filter(fits).map(Ingredient::name).chain(["ignore"]);
            let choices = names.map(|name| self.calling(column, name)).collect();
            let question =
                self.ask_which_name(column, &format!("{doubt}; say what it holds with"), &["NAME"]);
            (question.choices, question.asks_for_ingredient) = (choices, true);
        }
    }
}

/// The best role, and those that it does not lead clearly.
fn contenders(scores: &[Score]) -> &[Score] {
    &scores[..scores.partition_point(|score| score.points + MARGIN > scores[0].points)]
}

fn is_certain(scores: &[Score]) -> bool {
    let rivals = contenders(scores);
    scores[0].role != Role::StrangeMass
        && (rivals.len() == 1 || !rivals.iter().any(|score| is_at_stake(score.role)))
}

/// Whether mistaking a column for it, or missing it, would change what is learned.
fn is_at_stake(role: Role) -> bool {
    use Role::*;
    matches!(
        role,
        Mass(_) | StrangeMass | Age | Strength | CuringTemperature | WaterBinder | WaterCement
    )
}

fn may_repeat(role: Role) -> bool {
    use Role::*;
    matches!(
        role,
        Mass(_)
            | StrangeMass
            | Age
            | Strength
            | Date
            | TestDate
            | CementName
            | Specimen
            | Moisture
            | Other
            | Unknown
    )
}
