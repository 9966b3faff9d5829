//! Optima that the curvature of a doubt holds, against closed forms.

use mixwright::solver::{Problem, Settings, Status, solve};
use rand::Rng;
use serde_json::json;

use super::{is_feasible, numbers};
use crate::common::{assert_contains, assert_near, random};

fn unit(index: usize, length: usize) -> Vec<f64> {
    Vec::from_iter((0..length).map(|at| f64::from(at == index)))
}

#[test]
fn a_doubt_alone_is_a_ball_and_needs_no_branching() {
    // ‖x − 1‖ ≤ 1/2 in n dimensions: Σx is least at n − √n / 2.
    for count in [1, 2, 3, 4, 5, 6, 12, 30] {
        let doubt = (0..count).map(|index| [unit(index, count), vec![-1.0]].concat());
        let mut problem: Problem = serde_json::from_value(json!({
            "format": "mixwright-problem/1",
            "variables": vec![json!({ "min": -2, "max": 3 }); count],
            "objective": vec![1; count],
            "networks": [{
                "min": -0.5,
                "inputs": Vec::from_iter((0..count).map(|index| json!({ "a": unit(index, count) }))),
                "layers": [{ "weights": [vec![0; count]], "bias": [0], "activation": "linear" }],
                "doubt": Vec::from_iter(doubt),
            }],
        }))
        .unwrap();
        let outcome = solve(&problem, &Settings::default()).unwrap();
        let least = count as f64 - (count as f64).sqrt() / 2.0;
        assert_eq!((outcome.status, outcome.nodes), (Status::Optimal, 1), "{count}");
        assert_near(outcome.objective.unwrap(), least, 1e-4 * least);
        assert!(outcome.bound.unwrap() <= least);

        problem.networks[0].doubt[0].pop();
        let error = solve(&problem, &Settings::default()).unwrap_err().to_string();
        assert_contains(&error, &["networks[0].doubt[0]: expected"]);
    }
}

/// Shares that add up to 1, and a last variable y with tanh y − `spread` ‖shares‖ ≥ 0.
fn shares(costs: &[f64], spread: f64, least: Option<f64>) -> Problem {
    let count = costs.len();
    let mut variables = vec![json!({ "min": 0, "max": 1, "least": least }); count];
    variables.push(json!({ "min": -2, "max": 2 }));
    let doubt = (0..count)
        .map(|index| Vec::from_iter(unit(index, count + 2).iter().map(|one| one * spread)));
    let (objective, total) = ([costs, &[1.0]].concat(), [vec![1.0; count], vec![0.0]].concat());
    let problem = json!({
        "format": "mixwright-problem/1", "variables": variables, "objective": objective,
        "rows": [{ "a": total, "min": 1, "max": 1 }],
        "networks": [{
            "min": 0,
            "inputs": Vec::from_iter((0..=count).map(|index| json!({ "a": unit(index, count + 1) }))),
            "layers": [{ "weights": [unit(count, count + 1)], "bias": [0], "activation": "tanh" }],
            "doubt": Vec::from_iter(doubt),
        }],
    });
    serde_json::from_value(problem).unwrap()
}

/// At the optimum each share is in proportion to how far its cost is below some level. This scans
/// the levels.
fn cheapest_shares(costs: &[f64], spread: f64) -> f64 {
    let lowest = costs.iter().copied().fold(f64::INFINITY, f64::min);
    let at_level = |step: i32| {
        let level = lowest + 1e-4 * 1.001_f64.powi(step);
        let weights = costs.iter().map(|cost| (level - cost).max(0.0));
        let total: f64 = weights.clone().sum();
        let length = weights.clone().fold(0.0, f64::hypot) / total;
        weights.zip(costs).map(|(weight, cost)| weight * cost / total).sum::<f64>()
            + (spread * length).atanh()
    };
    (0..12_000).map(at_level).fold(f64::INFINITY, f64::min)
}

#[test]
fn a_doubt_spreads_the_optimum_over_many_straight_inputs_in_few_nodes() {
    let mut random = random(1);
    for count in [2, 3, 5, 8, 12, 20, 30, 45] {
        let costs =
            Vec::from_iter(numbers(&mut random, count, 0.05).iter().map(|shift| 1.0 + shift));
        let spread = random.random_range(0.2..0.8);
        let (problem, least) = (shares(&costs, spread, None), cheapest_shares(&costs, spread));
        let outcome = solve(&problem, &Settings::default()).unwrap();
        assert_eq!(outcome.status, Status::Optimal, "{count}");
        assert!(outcome.nodes <= 3, "{count}: {}", outcome.nodes);
        assert_near(outcome.objective.unwrap(), least, 1e-4 * least);
        assert!(outcome.bound.unwrap() <= least);
        assert!(is_feasible(&problem, &outcome.x.unwrap(), 1e-6));
    }
}

#[test]
fn a_least_share_limits_how_many_the_doubt_spreads_over() {
    // At one cost, as many equal shares as the least one allows are best.
    for (count, most) in [(4, 2), (6, 4), (9, 7)] {
        let problem = shares(&vec![1.0; count], 0.6, Some(1.0 / (f64::from(most) + 0.5)));
        let outcome = solve(&problem, &Settings::default()).unwrap();
        let least = 1.0 + (0.6 / f64::from(most).sqrt()).atanh();
        assert_eq!(outcome.status, Status::Optimal, "{count}");
        assert_near(outcome.objective.unwrap(), least, 1e-4 * least);
        assert!(outcome.bound.unwrap() <= least);
    }
}
