//! The node's linear programme against good_lp, and the search across instruction sets.

use bumpalo::Bump;
use fearless_simd::{Level, dispatch};
use good_lp::{
    Expression, ProblemVariables, ResolutionError, Solution, SolverModel, constraint, microlp,
    variable,
};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::tableau::Tableau;
use super::{Problem, Row, Settings, Status, Variable, search_all, solve};
use crate::lanes::{Arena, dot};

/// Small whole coefficients make for ties, parallel rows and degenerate vertices.
fn random_programme(random: &mut impl Rng, case: usize) -> Problem {
    let count = 1 + case % 12 + if case.is_multiple_of(7) { 16 } else { 0 };
    let number = |random: &mut dyn rand::RngCore| {
        if case.is_multiple_of(2) {
            f64::from(random.random_range(-2..=2))
        } else {
            random.random_range(-2.0..2.0)
        }
    };
    let variables = (0..count).map(|_| Variable {
        name: String::new(),
        min: -number(random).abs(),
        max: number(random).abs(),
        least: None,
    });
    let mut problem = Problem {
        variables: variables.collect(),
        objective: (0..count).map(|_| number(random)).collect(),
        ..Problem::default()
    };
    for _ in 0..random.random_range(0..2 * count + 2) {
        let (a, bound) = ((0..count).map(|_| number(random)).collect(), number(random) + 1.0);
        let min =
            [None, None, None, None, Some(bound - 2.0), Some(bound)][random.random_range(0..6)];
        problem.rows.push(Row { name: String::new(), a, min, max: Some(bound) });
    }
    problem
}

fn by_good_lp(problem: &Problem) -> Option<f64> {
    let mut variables = ProblemVariables::new();
    let x: Vec<_> = problem
        .variables
        .iter()
        .map(|each| variables.add(variable().min(each.min).max(each.max)))
        .collect();
    let total = |a: &[f64]| a.iter().zip(&x).map(|(a, x)| *a * *x).sum::<Expression>();
    let mut model = variables.minimise(total(&problem.objective)).using(microlp);
    for row in &problem.rows {
        model.add_constraint(constraint::leq(total(&row.a), row.range().1));
        model.add_constraint(constraint::geq(total(&row.a), row.min.unwrap_or(-1e3)));
    }
    match model.solve() {
        Ok(solution) => Some(solution.eval(total(&problem.objective))),
        Err(ResolutionError::Infeasible) => None,
        Err(other) => panic!("{other}"),
    }
}

#[test]
fn linear_programmes_agree_with_good_lp() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut feasible = 0;
    let cases: usize =
        std::env::var("MIXWRIGHT_CASES").map_or(4000, |cases| cases.parse().unwrap());
    for case in 0..cases {
        let problem = random_programme(&mut random, case);
        let (ours, theirs) = (solve(&problem, &Settings::default()).unwrap(), by_good_lp(&problem));
        let context = || {
            format!("{ours:?} against {theirs:?} on {}", serde_json::to_string(&problem).unwrap())
        };
        assert_eq!(
            ours.status,
            if theirs.is_some() { Status::Optimal } else { Status::Infeasible },
            "{}",
            context()
        );
        assert!(
            (ours.objective.unwrap_or(0.0) - theirs.unwrap_or(0.0)).abs() < 1e-6,
            "{}",
            context()
        );
        feasible += usize::from(theirs.is_some());
    }
    assert!((cases / 4..cases * 7 / 8).contains(&feasible), "{feasible}");
}

#[test]
fn the_drift_covers_what_any_pivots_round_away() {
    let (mut random, mut bump) = (Xoshiro256PlusPlus::seed_from_u64(2), Bump::new());
    let mut largest = 0.0_f64;
    for case in 0..400 {
        // With few binary digits, each row's true value at the point is exact.
        let (dimensions, slots) = (1 + case % 14, 3 + case % 9);
        let mut digits = |unit: f64| f64::from(random.random_range(-1024..=1024)) / 1024.0 * unit;
        let mut values = Vec::from_iter((0..dimensions).map(|_| digits(1.0)));
        let rows = Vec::from_iter((0..slots).map(|slot| {
            let unit = |column: usize| {
                if (slot + column).is_multiple_of(5) { 1.0 / 65536.0 } else { 1.0 / 16.0 }
            };
            Vec::from_iter((0..dimensions).map(|column| (column, digits(unit(column)))))
        }));
        bump.reset();
        dispatch!(Level::new(), simd => {
            let mut tableau = Tableau::new(Arena { simd, bump: &bump }, dimensions, slots);
            for terms in &rows {
                let place = tableau.push();
                tableau.places.push(place);
                tableau.combine(simd, place, terms, 1.0);
                tableau.occupy(place, values.len(), [-1.0, 1.0], 0.0);
                values.push(terms.iter().map(|&(column, factor)| factor * values[column]).sum());
            }
            for _ in 0..60 {
                let (slot, column) = (random.random_range(tableau.first_slot()..tableau.end), random.random_range(0..dimensions));
                let entries = |tableau: &Tableau<'_, _>, slot: usize| {
                    let entries = tableau.entries_at(slot, dimensions);
                    Vec::from_iter(entries.blocks.iter().map(|block| block[entries.lane]))
                };
                if entries(&tableau, slot)[column].abs() > 1e-6 {
                    tableau.pivot(dimensions, slot, column, 0.0);
                }
                let (own, columns) = (entries(&tableau, slot), (0..dimensions).map(|column| values[tableau.row_at(column)]));
                let error = (dot(&own, &Vec::from_iter(columns)) - values[tableau.row_at(slot)]).abs();
                let size = 1.0 + own.iter().map(|entry| entry.abs()).sum::<f64>();
                assert!(error <= tableau.drift * size, "{case}: {error}");
                largest = largest.max(error / size);
            }
        });
    }
    assert!(largest > 1e-13, "the pivots were too tame to tell: {largest}");
}

#[test]
fn every_instruction_set_gives_the_same_bits() {
    for class in ["C16/20", "C25/30", "C40/50", "C60/75"] {
        let job =
            crate::Document::parse(&format!("concrete.class = '{class}'")).unwrap().job().unwrap();
        for problem in job.problems() {
            let [best, plainest] = [Level::new(), Level::baseline()]
                .map(|level| dispatch!(level, simd => search_all(simd, &[&problem], &Settings::default(), f64::INFINITY)).unwrap());
            assert_eq!(best, plainest);
        }
    }
}
