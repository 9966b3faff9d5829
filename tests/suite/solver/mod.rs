//! The solver against brute force, on random networks.

mod convex;
mod norms;
mod related;

use mixwright::solver::{
    Activation, Group, Input, Layer, NetworkConstraint, Problem, Row, Settings, Status, Variable,
    solve,
};
use rand::Rng;
use serde_json::json;

use crate::common::{Random, assert_contains, assert_near, random};

pub fn dot(a: &[f64], x: &[f64]) -> f64 {
    a.iter().zip(x).map(|(a, x)| a * x).sum()
}

pub fn output(network: &NetworkConstraint, x: &[f64]) -> f64 {
    let inputs: Vec<f64> = network
        .inputs
        .iter()
        .map(|input| dot(&input.a, x) / input.over.as_ref().map_or(1.0, |over| dot(over, x)))
        .collect();
    let mut values = inputs.clone();
    for layer in &network.layers {
        let sums =
            layer.weights.iter().zip(&layer.bias).map(|(row, bias)| dot(row, &values) + bias);
        values = sums
            .map(|sum| if layer.activation == Activation::Tanh { sum.tanh() } else { sum })
            .collect();
    }
    let doubt = network.doubt.iter().map(|row| dot(row, &inputs) + row[inputs.len()]);
    values[0] + dot(&network.skip, &inputs) - doubt.fold(0.0, f64::hypot)
}

pub fn is_feasible(problem: &Problem, x: &[f64], slack: f64) -> bool {
    let within = |value: f64, min: Option<f64>, max: Option<f64>| {
        min.is_none_or(|min| value >= min - slack) && max.is_none_or(|max| value <= max + slack)
    };
    problem.variables.iter().zip(x).all(|(v, &x)| {
        within(x, Some(v.min), Some(v.max)) && (x == 0.0 || within(x, v.least, None))
    }) && problem.groups.iter().all(|group| {
        group.variables.iter().filter(|&&index| x[index] != 0.0).count() <= group.at_most
    }) && problem.rows.iter().all(|row| within(dot(&row.a, x), row.min, row.max))
        && problem.norms.iter().all(|norm| norms::length(norm, x) <= norm.max + slack)
        && problem.networks.iter().all(|network| output(network, x) >= network.min - slack)
}

fn numbers(random: &mut Random, count: usize, reach: f64) -> Vec<f64> {
    (0..count).map(|_| random.random_range(-reach..reach)).collect()
}

fn network(random: &mut Random, problem: &Problem, most_layers: usize) -> NetworkConstraint {
    let count = problem.variables.len();
    // The first variable is positive, and so is every denominator.
    let denominators = [0, 1, 2, 3].map(|_| {
        Vec::from_iter(
            (0..count).map(|index| if index == 0 { 1.0 } else { random.random_range(0.0..0.5) }),
        )
    });
    let inputs: Vec<Input> = (0..random.random_range(1..=5))
        .map(|_| Input {
            a: numbers(random, count, 1.0),
            over: random.random_bool(0.4).then(|| denominators[random.random_range(0..4)].clone()),
        })
        .collect();
    let steepness = [0.3, 0.3, 1.0, 1.0, 1.0, 4.0, 4.0, 300.0][random.random_range(0..8)];
    let (mut entering, mut layers) = (inputs.len(), Vec::new());
    for left in (0..=random.random_range(0..=most_layers)).rev() {
        let neurons = if left == 0 { 1 } else { random.random_range(1..=9) };
        let weights = (0..neurons)
            .map(|_| numbers(random, entering, if layers.is_empty() { steepness } else { 1.0 }))
            .collect();
        let activation = if random.random_bool(if left == 0 { 0.8 } else { 0.1 }) {
            Activation::Linear
        } else {
            Activation::Tanh
        };
        layers.push(Layer { weights, bias: numbers(random, neurons, 1.5), activation });
        entering = neurons;
    }
    // No neuron weighs some inputs, which then count only in the skip term and the doubt.
    for input in (0..inputs.len()).filter(|_| random.random_bool(0.2)) {
        layers[0].weights.iter_mut().for_each(|weights| weights[input] = 0.0);
    }
    let skip =
        if random.random_bool(0.4) { numbers(random, inputs.len(), 0.2) } else { Vec::new() };
    let doubt_rows = [0, 0, 0, 1, 3, 7][random.random_range(0..6)];
    let doubt = (0..doubt_rows).map(|_| numbers(random, inputs.len() + 1, 0.4)).collect();
    NetworkConstraint { name: String::new(), min: 0.0, inputs, layers, skip, doubt }
}

fn sample(random: &mut Random, problem: &Problem) -> Vec<f64> {
    let draw = |variable: &Variable| match random.random_range(0..8) {
        0 | 1 => variable.min,
        2 => variable.max,
        _ => random.random_range(variable.min..=variable.max),
    };
    problem.variables.iter().map(draw).collect()
}

/// A problem whose networks cut off most of the box, or all of it.
fn problem(random: &mut Random, count: usize, most_layers: usize) -> Problem {
    let mut variable = |index: usize| {
        let min = if index == 0 { 0.5 } else { 0.0 };
        let width = [0.0, 1e-7, 1.0, 2.0, 2.0, 2.0, 3.0, 3.0][random.random_range(0..8)];
        Variable {
            name: String::new(),
            min,
            max: min + width,
            least: random.random_bool(0.15).then_some(0.8),
        }
    };
    let mut problem =
        Problem { variables: (0..count).map(&mut variable).collect(), ..Problem::default() };
    problem.objective = numbers(random, count, 1.0);
    for _ in 0..random.random_range(0..3) {
        let a = numbers(random, count, 1.0);
        let max = dot(&a, &sample(random, &problem)) + 0.5;
        problem.rows.extend(vec![
            Row { name: String::new(), a, min: None, max: Some(max) };
            random.random_range(1..3)
        ]);
    }
    if count > 2 && random.random_bool(0.2) {
        problem.groups.push(Group {
            name: String::new(),
            variables: (1..count).collect(),
            at_most: random.random_range(0..count - 1),
        });
    }
    for _ in 0..random.random_range(1..=2) {
        let mut network = network(random, &problem, most_layers);
        if let Some(first) = problem.networks.first().filter(|_| random.random_bool(0.5)) {
            network
                .inputs
                .iter_mut()
                .zip(&first.inputs)
                .for_each(|(own, shared)| *own = shared.clone());
        }
        let values = (0..6).map(|_| output(&network, &sample(random, &problem)));
        network.min = values.fold(f64::NEG_INFINITY, f64::max) + random.random_range(-0.1..0.03);
        problem.networks.push(network);
    }
    problem
}

/// Random points, then ever closer ones around the best.
fn best_by_sampling(
    random: &mut Random,
    problem: &Problem,
    start: Option<Vec<f64>>,
) -> Option<f64> {
    let mut best = start.filter(|x| is_feasible(problem, x, 0.0));
    for round in 0..3000 {
        let mut x = sample(random, problem);
        if let Some(best) = best.as_ref().filter(|_| round >= 2000) {
            let reach = 0.3 * 0.992_f64.powi(round - 2000);
            x.iter_mut()
                .zip(best)
                .for_each(|(x, best)| *x = best + (*x - best) * reach * f64::from(*best != 0.0));
        }
        if best
            .as_ref()
            .is_none_or(|best| dot(&problem.objective, &x) < dot(&problem.objective, best))
            && is_feasible(problem, &x, 0.0)
        {
            best = Some(x);
        }
    }
    best.map(|x| dot(&problem.objective, &x))
}

fn assert_sound(random: &mut Random, problem: &Problem) -> Status {
    let outcome = solve(problem, &Settings::default()).unwrap();
    let context = || format!("{outcome:?}\n{}", serde_json::to_string(problem).unwrap());
    assert!(matches!(outcome.status, Status::Optimal | Status::Infeasible), "{}", context());
    assert!(outcome.x.as_ref().is_none_or(|x| is_feasible(problem, x, 1e-6)), "{}", context());
    if let Some((objective, bound)) = outcome.objective.zip(outcome.bound) {
        assert!(objective - bound <= 1e-4 * objective.abs() + 2e-9, "{}", context());
    }
    for start in [None, outcome.x.clone()] {
        if let Some(found) = best_by_sampling(random, problem, start) {
            assert!(
                outcome.bound.is_some_and(|bound| bound <= found),
                "sampling found {found}: {}",
                context()
            );
        }
    }
    outcome.status
}

#[test]
fn no_sampled_point_beats_the_bound() {
    let mut random = random(1);
    let count = std::env::var("MIXWRIGHT_CASES").map_or(1200, |count| count.parse().unwrap());
    let mut infeasible = 0;
    for case in 0..count {
        let problem = problem(&mut random, 1 + case % 5, if case % 7 == 0 { 6 } else { 2 });
        infeasible += usize::from(assert_sound(&mut random, &problem) == Status::Infeasible);
    }
    assert!(
        (count / 10..count * 7 / 10).contains(&infeasible),
        "{infeasible} of {count} are infeasible"
    );
}

#[test]
fn equalities_give_the_same_optimum_as_their_substitution() {
    let mut random = random(2);
    for _ in 0..200 {
        let plain = problem(&mut random, 3, 2);
        // A fourth variable equals the sum of the first two, twice over, and takes the second's place.
        let mut lifted = plain.clone();
        let lift = |a: &mut Vec<f64>| *a = vec![a[0] - a[1], 0.0, a[2], a[1]];
        lift(&mut lifted.objective);
        lifted.rows.iter_mut().for_each(|row| lift(&mut row.a));
        for input in lifted.networks.iter_mut().flat_map(|network| &mut network.inputs) {
            [Some(&mut input.a), input.over.as_mut()].into_iter().flatten().for_each(lift);
        }
        lifted.variables.push(Variable { name: String::new(), min: -1e9, max: 1e9, least: None });
        lifted.rows.extend([1.0, -3.0].map(|k| Row {
            name: String::new(),
            a: vec![k, k, 0.0, -k],
            min: Some(0.0),
            max: Some(0.0),
        }));
        let [plain, lifted] =
            [plain, lifted].map(|problem| solve(&problem, &Settings::default()).unwrap());
        assert_eq!(plain.status, lifted.status);
        assert_near(
            lifted.objective.unwrap_or(0.0),
            plain.objective.unwrap_or(0.0),
            2e-4 * plain.objective.unwrap_or(0.0).abs() + 1e-5,
        );
    }
}

#[test]
fn forty_variables_are_solved() {
    let mut random = random(3);
    for _ in 0..5 {
        let mut problem = problem(&mut random, 40, 1);
        problem.networks.truncate(1);
        problem.groups.clear();
        assert_sound(&mut random, &problem);
    }
}

#[test]
fn a_spent_budget_never_claims_a_proof() {
    let mut random = random(4);
    let mut stopped = 0;
    for _ in 0..300 {
        let problem = problem(&mut random, 4, 3);
        let full = solve(&problem, &Settings::default()).unwrap();
        let mut budgets = [(); 4].map(|()| Settings::default());
        budgets[3].deadline = Some(std::time::Instant::now());
        (budgets[0].node_limit, budgets[1].time_limit) = (2, Some(std::time::Duration::ZERO));
        budgets[2].cancel = Some(std::sync::Arc::new(true.into()));
        for settings in budgets.iter().filter(|_| full.nodes > 10) {
            let cut = solve(&problem, settings).unwrap();
            assert_eq!(
                cut.status,
                if cut.x.is_some() { Status::Feasible } else { Status::Unknown }
            );
            assert!(full.objective.is_none_or(|objective| cut.bound.unwrap() <= objective));
            stopped += 1;
        }
    }
    assert!(stopped > 30);
}

#[test]
fn a_known_optimum_is_found() {
    // tanh(x) + tanh(y) ≥ 1 is cheapest at x = y = atanh(1/2).
    let text = json!({
        "format": "mixwright-problem/1", "variables": [{ "min": -3, "max": 3 }, { "min": -3, "max": 3 }], "objective": [1, 1],
        "networks": [{ "min": 1, "inputs": [{ "a": [1, 0] }, { "a": [0, 1] }], "layers": [
            { "weights": [[1, 0], [0, 1]], "bias": [0, 0], "activation": "tanh" },
            { "weights": [[1, 1]], "bias": [0], "activation": "linear" }] }],
    });
    let problem = Problem::from_json(&text.to_string()).unwrap();
    assert_near(
        solve(&problem, &Settings::default()).unwrap().objective.unwrap(),
        3_f64.ln(),
        1.1e-4,
    );

    let faults = [
        ("/variables/0/min", json!(4), "variables[0].min: expected at most `max`"),
        ("/variables/1/max", json!(1e300), "variables[1].max: expected a finite number"),
        ("/variables/1/max", json!(null), "variables[1].max: found null"),
        ("/objective", json!([1]), "objective: expected 2 numbers, found 1"),
        ("/format", json!("mixwright-problem/2"), "format: unknown value"),
        (
            "/networks/0/inputs/0",
            json!({ "a": [1, 0], "over": [0, 1] }),
            "networks[0].inputs[0].over: the ratio is unbounded",
        ),
        (
            "/networks/0/layers/1/weights",
            json!([[1, 1, 1]]),
            "networks[0].layers[1].weights[0]: expected 2 numbers",
        ),
        ("/networks/0/layers/0/activation", json!("relu"), "activation: unknown value `relu`"),
    ];
    for (pointer, value, message) in faults {
        let mut broken = text.clone();
        *broken.pointer_mut(pointer).unwrap() = value;
        let error = Problem::from_json(&broken.to_string())
            .and_then(|problem| solve(&problem, &Settings::default()))
            .unwrap_err();
        assert_contains(&error.to_string(), &[message]);
    }
}

#[test]
fn ratios_with_several_denominators_lose_no_feasible_point() {
    let free = json!({ "min": -1, "max": 1 });
    let ratio = |shift: f64| json!({ "a": [1, 0, 0, 0, 0], "over": [0, 1, 0, 0, shift] });
    let problem: Problem = serde_json::from_value(json!({
        "format": "mixwright-problem/1",
        "variables": [free, { "min": 1, "max": 10 }, free, { "min": 0, "max": 1 }, { "min": 1, "max": 1 }],
        "objective": [-1, 1, 0, 0.01, 2],
        "rows": [{ "a": [0, 0, 1, 1, 0], "min": 0 }, { "a": [0, 0, -1, 1, 0], "min": 0 }],
        "networks": [{
            "min": 0,
            "inputs": [{ "a": [0, 0, 1, 0, 0] }, { "a": [1, 0, 0, 0, 0] }, ratio(0.0), ratio(0.001), ratio(0.002)],
            "layers": [
                { "weights": [[50, 0, 0, 0, 0], [50, 0, 0, 0, 0]], "bias": [-25, 25], "activation": "tanh" },
                { "weights": [[6.8545, -6.8545]], "bias": [-1.9562], "activation": "linear" },
            ],
            "skip": [0, -0.3636, 1, 1, 1],
        }],
    }))
    .unwrap();
    assert!(is_feasible(&problem, &[1.0; 5], 0.0));
    let outcome = solve(&problem, &Settings::default()).unwrap();
    assert_eq!(outcome.status, Status::Optimal);
    assert!(outcome.bound.unwrap() <= 2.01);
}

#[test]
fn rows_with_terms_in_the_millions_are_solved() {
    let variable = json!({ "min": 0, "max": 3000 });
    let problem = json!({
        "format": "mixwright-problem/1", "variables": [variable, variable], "objective": [1, 1],
        "rows": [{ "a": [3000, 2000], "min": 1e6 }],
    });
    let outcome = solve(&serde_json::from_value(problem).unwrap(), &Settings::default()).unwrap();
    assert_eq!(outcome.status, Status::Optimal);
    assert_near(outcome.objective.unwrap(), 1000.0 / 3.0, 1e-4);
}
