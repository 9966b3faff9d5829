//! The order book's master programme: the cheapest blend of known recipes within the supplies.

use good_lp::solvers::DualValues;
use good_lp::{
    Expression, ProblemVariables, ResolutionError, Solution, SolutionWithDual, SolverModel,
    constraint, microlp, variable,
};

use crate::lanes::add_scaled;

const MOST_BUNDLES: usize = 200;

/// A column of the programme: what one recipe takes for its product's whole volume.
#[derive(Clone, Debug)]
pub struct Usage {
    pub cost: f64,
    /// Tonnes of each scarce thing.
    pub uses: Vec<f64>,
}

impl Usage {
    pub fn sum<'a>(columns: impl Iterator<Item = &'a Self>) -> Self {
        columns.fold(Self { cost: 0.0, uses: Vec::new() }, |mut sum, column| {
            sum.cost += column.cost;
            sum.uses.resize(column.uses.len(), 0.0);
            add_scaled(&mut sum.uses, 1.0, &column.uses);
            sum
        })
    }
}

#[derive(Clone)]
pub struct Blend {
    pub cost: f64,
    /// What one more tonne of each scarce thing saves.
    pub values: Vec<f64>,
    /// The tonnes that each product is allotted.
    pub allotments: Vec<Vec<f64>>,
    /// How far each product's blended recipes lie from its allotment, on average.
    pub spreads: Vec<Vec<f64>>,
    /// Whether each product is a blend of several recipes.
    pub is_split: Vec<bool>,
    /// Whether the known recipes need more than the supplies.
    pub overdraws: bool,
}

/// How many products in a row blend their recipes alike. The programme's time grows with the square
/// of its size, so a long book is bundled.
pub fn bundle_size(products: usize) -> usize {
    products.div_ceil(MOST_BUNDLES).max(1)
}

/// The products of a bundle must have equally many recipes. A tonne beyond a supply can be had at
/// `penalty`, so that there is always a solution.
pub fn solve(
    products: &[Vec<Usage>],
    supplies: &[f64],
    penalty: f64,
) -> Result<Blend, ResolutionError> {
    let size = bundle_size(products.len());
    let summed = |bundle: &[Vec<Usage>]| -> Vec<Usage> {
        (0..bundle[0].len()).map(|at| Usage::sum(bundle.iter().map(|own| &own[at]))).collect()
    };
    let columns = Vec::from_iter(products.chunks(size).map(summed));
    // microlp wants coefficients within a few orders of magnitude, so each row's largest becomes 1.
    let unit_of = |amount: &dyn Fn(&Usage) -> f64| {
        let differences = columns
            .iter()
            .flat_map(|own| own.iter().map(|column| (amount(column) - amount(&own[0])).abs()));
        let size = columns.iter().map(|own| amount(&own[0]).abs()).fold(1e-3, f64::max);
        differences.fold(1e-3 * size, f64::max)
    };
    let money = unit_of(&|column| column.cost);
    let units =
        Vec::from_iter((0..supplies.len()).map(|thing| unit_of(&|column| column.uses[thing])));
    let mut variables = ProblemVariables::new();
    // Each bundle's first recipe takes what its others leave, which keeps the programme small.
    let shares: Vec<Vec<_>> = columns
        .iter()
        .map(|own| variables.add_vector(variable().min(0.0).max(1.0), own.len() - 1))
        .collect();
    let beyond = variables.add_vector(variable().min(0.0), supplies.len());
    let total = |amount: &dyn Fn(&Usage) -> f64| {
        let mut total = Expression::from(0.0);
        for (own, shares) in columns.iter().zip(&shares) {
            total += amount(&own[0]);
            own[1..].iter().zip(shares).for_each(|(column, &share)| {
                total.add_mul(amount(column) - amount(&own[0]), share)
            });
        }
        total
    };
    let fines = beyond.iter().zip(&units).map(|(&beyond, unit)| penalty * unit / money * beyond);
    let cost = total(&|column| column.cost / money) + fines.sum::<Expression>();
    let mut model = variables.minimise(cost.clone()).using(microlp);
    for shares in shares.iter().filter(|shares| shares.len() > 1) {
        model.add_constraint(constraint::leq(shares.iter().sum::<Expression>(), 1.0));
    }
    let within = |(thing, &supply): (usize, &f64)| {
        let used = total(&|column| column.uses[thing] / units[thing]) - beyond[thing];
        model.add_constraint(constraint::leq(used, supply / units[thing]))
    };
    let handles: Vec<_> = supplies.iter().enumerate().map(within).collect();

    let mut solution = model.solve()?;
    let weights_of = |shares: &Vec<_>| {
        let others = shares.iter().map(|&share| solution.value(share));
        Vec::from_iter([1.0 - others.clone().sum::<f64>()].into_iter().chain(others))
    };
    let weights = Vec::from_iter(shares.iter().map(weights_of));
    let (mut allotments, mut spreads, mut is_split) = (Vec::new(), Vec::new(), Vec::new());
    for (index, own) in products.iter().enumerate() {
        let (weights, things) = (&weights[index / size], 0..supplies.len());
        let mean = |of: &dyn Fn(&Usage) -> f64| -> f64 {
            own.iter().zip(weights).map(|(column, weight)| weight * of(column)).sum()
        };
        let allotted = Vec::from_iter(things.clone().map(|thing| mean(&|own| own.uses[thing])));
        let spread = |thing: usize| mean(&|own| (own.uses[thing] - allotted[thing]).abs());
        spreads.push(things.map(spread).collect());
        allotments.push(allotted);
        is_split.push(weights.iter().all(|&weight| weight < 1.0 - 1e-6));
    }
    let cost = money * solution.eval(cost);
    let overdraws =
        beyond.iter().zip(&units).any(|(&beyond, unit)| unit * solution.value(beyond) > 1e-6);
    let duals = solution.compute_dual();
    let value = |(handle, unit): (_, &f64)| (-duals.dual(handle) * money / unit).max(0.0);
    let values = handles.into_iter().zip(&units).map(value).collect();
    Ok(Blend { cost, values, allotments, spreads, is_split, overdraws })
}
