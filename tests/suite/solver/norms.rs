//! Norms against closed forms and brute force.

use mixwright::solver::{Norm, NormRow, Problem, Row, Settings, Status, least_norm, solve};
use rand::Rng;
use serde_json::json;

use super::{assert_sound, dot, is_feasible, numbers, problem, sample};
use crate::common::{Random, assert_contains, assert_near, random};

pub fn length(norm: &Norm, x: &[f64]) -> f64 {
    let entry = |row: &NormRow| {
        let value = dot(&row.a, x) + row.constant;
        value.max(-row.below * value)
    };
    norm.rows.iter().map(entry).fold(0.0, f64::hypot)
}

/// A norm that cuts off most of the box.
fn norm(random: &mut Random, problem: &Problem) -> Norm {
    let centre = sample(random, problem);
    let rows = (0..random.random_range(1..=5)).map(|_| {
        let a = numbers(random, centre.len(), 1.0);
        let constant = random.random_range(-0.3..0.3) - dot(&a, &centre);
        NormRow { a, constant, below: [1.0, 1.0, 0.25, 0.0, 3.0][random.random_range(0..5)] }
    });
    Norm { name: String::new(), rows: rows.collect(), max: random.random_range(0.2..1.5) }
}

/// ‖x − 1‖ ≤ 1/2, within −9 to 9.
fn ball(objective: &[f64], below: f64) -> Problem {
    let count = objective.len();
    let unit = |index: usize| Vec::from_iter((0..count).map(|at| f64::from(at == index)));
    let rows = (0..count).map(|index| json!({ "a": unit(index), "constant": -1, "below": below }));
    let problem = json!({
        "format": "mixwright-problem/1",
        "variables": vec![json!({ "min": -9, "max": 9 }); count],
        "objective": objective,
        "norms": [{ "max": 0.5, "rows": Vec::from_iter(rows) }],
    });
    serde_json::from_value(problem).unwrap()
}

#[test]
fn a_ball_gives_its_closed_form_without_branching() {
    let mut random = random(1);
    for case in 0..64 {
        let (costs, below) = (numbers(&mut random, 1 + case % 16, 1.0), [1.0, 0.25, 2.0][case % 3]);
        // A variable that costs something falls below 1, where it has 1 / below as much room.
        let reach = costs.iter().map(|&cost| if cost > 0.0 { cost / below } else { cost });
        let least = costs.iter().sum::<f64>() - 0.5 * reach.fold(0.0, f64::hypot);
        let problem = ball(&costs, below);
        let outcome = solve(&problem, &Settings::default()).unwrap();
        assert_eq!((outcome.status, outcome.nodes), (Status::Optimal, 1), "{case}");
        assert_near(outcome.objective.unwrap(), least, 1e-4 * least.abs() + 1e-6);
        assert!(outcome.bound.unwrap() <= least);
        assert!(is_feasible(&problem, &outcome.x.unwrap(), 1e-6));
    }
}

#[test]
fn no_sampled_point_beats_the_bound_with_norms() {
    let mut random = random(2);
    let count = std::env::var("MIXWRIGHT_CASES").map_or(600, |count| count.parse().unwrap());
    let mut binding = 0;
    for case in 0..count {
        let mut problem = problem(&mut random, 1 + case % 5, 2);
        problem.networks.truncate(case % 3);
        for _ in 0..=usize::from(case % 4 == 0) {
            problem.norms.push(norm(&mut random, &problem));
        }
        if case % 11 == 0 {
            problem.objective.fill(0.0);
        }
        assert_sound(&mut random, &problem);
        let (x, norm) = (solve(&problem, &Settings::default()).unwrap().x, &problem.norms[0]);
        binding += usize::from(x.is_some_and(|x| length(norm, &x) > 0.999 * norm.max));
    }
    assert!(binding > count / 10, "{binding}");
}

/// Nodes of different choices lie far apart, so nothing that one has bounded holds for the next.
#[test]
fn a_norm_with_choices_gives_the_best_of_the_choices_solved_apart() {
    let mut random = random(24);
    for case in 0..4000 {
        let mut whole = problem(&mut random, 4, 1);
        whole.groups.clear();
        for variable in &mut whole.variables[1..] {
            (variable.max, variable.least) = (3.0, Some(1.5));
        }
        whole.variables[0].least = None;
        whole.networks.iter_mut().for_each(|network| network.min -= 0.15);
        whole.norms.push(norm(&mut random, &whole));
        let apart = (0..8).filter_map(|used: usize| {
            let mut one = whole.clone();
            for (bit, variable) in one.variables[1..].iter_mut().enumerate() {
                (variable.min, variable.max) =
                    if used >> bit & 1 == 1 { (1.5, 3.0) } else { (0.0, 0.0) };
            }
            solve(&one, &Settings::default()).unwrap().objective
        });
        let (least, outcome) =
            (apart.reduce(f64::min), solve(&whole, &Settings::default()).unwrap());
        assert_eq!(outcome.x.is_some(), least.is_some(), "{case}");
        assert!(outcome.bound.zip(least).is_none_or(|(bound, least)| bound <= least), "{case}");
    }
}

#[test]
fn columns_that_differ_only_in_a_norm_are_no_twins() {
    // Thirty variables share one unit, and the norm leaves the 29 cheap ones a quarter of it.
    let cheap = Vec::from_iter((0..30).map(|index| f64::from(index < 29)));
    let problem = json!({
        "format": "mixwright-problem/1",
        "variables": vec![json!({ "min": 0, "max": 5 }); 30],
        "objective": Vec::from_iter(cheap.iter().map(|cheap| 2.0 - cheap)),
        "rows": [{ "a": vec![1; 30], "min": 1, "max": 1 }],
        "norms": [{ "max": 0.25, "rows": [{ "a": cheap }] }],
    });
    let outcome = solve(&serde_json::from_value(problem).unwrap(), &Settings::default()).unwrap();
    assert_near(outcome.objective.unwrap(), 1.75, 2e-4);
}

#[test]
fn the_least_norm_is_the_distance_to_a_plane() {
    for count in 1..=8 {
        let mut problem = ball(&vec![1.0; count], 0.25);
        let norm = problem.norms[0].clone();
        assert_near(least_norm(&problem, &norm).unwrap().unwrap().value, 0.0, 1e-3);
        // On Σx = n + s the nearest point has every entry at 1 + s / n.
        for (shift, weight) in [(6.0, 1.0), (-6.0, 0.25)] {
            let total = Some(count as f64 + shift);
            problem.rows =
                vec![Row { name: String::new(), a: vec![1.0; count], min: total, max: total }];
            let nearest = least_norm(&problem, &norm).unwrap().unwrap();
            assert_near(nearest.value, weight * 6.0 / (count as f64).sqrt(), 1e-3);
        }
        (problem.rows[0].min, problem.rows[0].max) = (Some(100.0), None);
        assert_eq!(least_norm(&problem, &norm).unwrap(), None);
    }
}

#[test]
fn no_sampled_point_is_nearer_than_the_least_norm() {
    let mut random = random(3);
    for case in 0..300 {
        let whole = problem(&mut random, 1 + case % 6, 1);
        let mut norm = norm(&mut random, &whole);
        norm.rows.iter_mut().for_each(|row| row.constant += random.random_range(-3.0..3.0));
        let nearest = least_norm(&whole, &norm).unwrap();
        let mut linear = Problem { networks: Vec::new(), groups: Vec::new(), ..whole };
        linear.variables.iter_mut().for_each(|variable| variable.least = None);
        let Some(nearest) = nearest else {
            assert!((0..1000).all(|_| !is_feasible(&linear, &sample(&mut random, &linear), 0.0)));
            continue;
        };
        assert!(is_feasible(&linear, &nearest.x, 1e-6));
        assert_near(nearest.value, length(&norm, &nearest.x), 1e-9);

        let gradient = norm.gradient(&nearest.x);
        for step in 0..1000 {
            let (mut x, share) = (sample(&mut random, &linear), [1.0, 0.2, 0.02][step % 3]);
            x.iter_mut().zip(&nearest.x).for_each(|(x, best)| *x = best + (*x - best) * share);
            let value = length(&norm, &x);
            assert!(!is_feasible(&linear, &x, 0.0) || value >= nearest.value - 1e-3, "{case}");
            assert!(
                nearest.value + dot(&gradient, &x) - dot(&gradient, &nearest.x) <= value + 1e-9
            );
        }
    }
}

#[test]
fn a_norm_has_its_value_and_gradient_by_hand() {
    // The entries are 3 and −16 / 4, so the length is 5.
    let (norm, x) = (&ball(&[1.0, 1.0], 0.25).norms[0], [4.0, -15.0]);
    assert_eq!((norm.value(&x), norm.gradient(&x)), (5.0, vec![0.6, -0.2]));
    assert_eq!(norm.gradient(&[1.0, 1.0]), [0.0, 0.0]);
}

#[test]
fn norms_are_written_only_where_there_are_some_and_faults_are_named() {
    let mut problem = ball(&[1.0, 1.0], 0.25);
    let text = json!(problem);
    assert_eq!(Problem::from_json(&text.to_string()).unwrap(), problem);
    problem.norms.clear();
    assert!(json!(problem).get("norms").is_none());

    let row = &text["norms"][0]["rows"][0];
    let faults = [
        ("/norms/0/max", json!(-1), "norms[0].max: expected zero or more"),
        ("/norms/0/rows", json!([]), "norms[0].rows: a norm needs"),
        ("/norms/0/rows", json!(vec![row; 1000]), "norms[0].rows: "),
        ("/norms", json!(vec![&text["norms"][0]; 33]), "norms: "),
        ("/norms/0/rows/1/a", json!([1]), "norms[0].rows[1].a: expected 2 numbers"),
        ("/norms/0/rows/1/below", json!(-0.5), "norms[0].rows[1].below: expected zero or more"),
        ("/norms/0/rows/1/constant", json!(1e300), "norms[0].rows[1].constant: expected a finite"),
    ];
    for (pointer, value, message) in faults {
        let mut broken = text.clone();
        *broken.pointer_mut(pointer).unwrap() = value;
        let problem = Problem::from_json(&broken.to_string()).unwrap();
        assert_contains(
            &solve(&problem, &Settings::default()).unwrap_err().to_string(),
            &[message],
        );
    }
}
