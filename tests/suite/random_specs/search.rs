//! A random search for a point of a problem, which shares no code with the solver.

use good_lp::{Expression, ProblemVariables, Solution, SolverModel, constraint, microlp, variable};
use mixwright::solver::Problem;
use rand::Rng;
use rand::seq::IndexedRandom;

use crate::common::Random;
use crate::solver::{dot, is_feasible, output};

/// Starts at a corner of the rows, and walks towards the corners that the networks' slope favours.
pub fn find(problem: &Problem, random: &mut Random) -> Option<Vec<f64>> {
    let has_choices =
        !problem.groups.is_empty() || problem.variables.iter().any(|each| each.least.is_some());
    let surplus = |x: &[f64]| {
        problem.networks.iter().map(|network| output(network, x) - network.min).fold(1.0, f64::min)
    };
    (0..if has_choices { 24 } else { 1 }).find_map(|_| {
        let bounds = with_choices_made(problem, random);
        let mut x = corner(problem, &bounds, &problem.objective)?;
        for _ in 0..6 {
            if surplus(&x) >= 0.0 {
                return is_feasible(problem, &x, 1e-7).then_some(x);
            }
            let weakening = (0..x.len()).map(|index| {
                let mut moved = x.clone();
                moved[index] += 1e-3;
                (surplus(&x) - surplus(&moved)) * 1e3 * random.random_range(0.9..1.1)
            });
            let far = corner(problem, &bounds, &Vec::from_iter(weakening))?;
            let mut line = Vec::from_iter((1..=20).map(|step| {
                Vec::from_iter(
                    x.iter()
                        .zip(&far)
                        .map(|(near, far)| near + (far - near) * f64::from(step) / 20.0),
                )
            }));
            let strongest =
                (0..line.len()).max_by(|&a, &b| surplus(&line[a]).total_cmp(&surplus(&line[b])));
            x = line.swap_remove(line.iter().position(|x| surplus(x) >= 0.0).or(strongest)?);
        }
        None
    })
}

fn with_choices_made(problem: &Problem, random: &mut Random) -> Vec<(f64, f64)> {
    let mut bounds = Vec::from_iter(problem.variables.iter().map(|each| match each.least {
        Some(least) if each.min > 0.0 || random.random_bool(0.75) => {
            (each.min.max(least), each.max)
        }
        Some(_) => (0.0, 0.0),
        None => (each.min, each.max),
    }));
    for group in &problem.groups {
        let kept = Vec::from_iter(group.variables.choose_multiple(random, group.at_most));
        group
            .variables
            .iter()
            .filter(|index| !kept.contains(index))
            .for_each(|&index| bounds[index].1 = 0.0);
    }
    bounds
}

/// Each point outside a norm's ball is cut off by a plane a little inside it.
fn corner(problem: &Problem, bounds: &[(f64, f64)], costs: &[f64]) -> Option<Vec<f64>> {
    let mut planes = Vec::new();
    for _ in 0..30 {
        let (x, before) = (linear_corner(problem, bounds, costs, &planes)?, planes.len());
        for norm in &problem.norms {
            let parts = norm.rows.iter().map(|row| {
                let value = dot(&row.a, &x) + row.constant;
                (row, value, if value < 0.0 { row.below * row.below * value } else { value })
            });
            let length = parts.clone().map(|(_, value, pull)| value * pull).sum::<f64>().sqrt();
            let slope = |index: usize| {
                parts.clone().map(|(row, _, pull)| pull * row.a[index] / length).sum::<f64>()
            };
            let constant: f64 =
                parts.clone().map(|(row, _, pull)| pull * row.constant / length).sum();
            planes.extend(
                (length > norm.max)
                    .then(|| ((0..x.len()).map(slope).collect(), 0.97 * norm.max - constant)),
            );
        }
        if planes.len() == before {
            return Some(x);
        }
    }
    None
}

fn linear_corner(
    problem: &Problem,
    bounds: &[(f64, f64)],
    costs: &[f64],
    planes: &[(Vec<f64>, f64)],
) -> Option<Vec<f64>> {
    if bounds.iter().any(|(min, max)| min > max) {
        return None;
    }
    let mut variables = ProblemVariables::new();
    let x = Vec::from_iter(
        bounds.iter().map(|&(min, max)| variables.add(variable().min(min).max(max))),
    );
    let total =
        |terms: &[f64]| terms.iter().zip(&x).map(|(&term, &x)| term * x).sum::<Expression>();
    let mut model = variables.minimise(total(costs)).using(microlp);
    for row in &problem.rows {
        row.min.map(|min| model.add_constraint(constraint::geq(total(&row.a), min)));
        row.max.map(|max| model.add_constraint(constraint::leq(total(&row.a), max)));
    }
    for plane in planes.iter() {
        model.add_constraint(constraint::leq(total(&plane.0), plane.1));
    }
    let solution = model.solve().ok()?;
    Some(x.iter().map(|&x| solution.value(x)).map(|kg| if kg < 1e-9 { 0.0 } else { kg }).collect())
}
