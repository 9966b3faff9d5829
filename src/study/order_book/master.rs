//! The order book's master programme: the cheapest blend of known recipes within the supplies.

use good_lp::solvers::DualValues;
use good_lp::{
    Expression, ProblemVariables, ResolutionError, Solution, SolutionWithDual, SolverModel,
    constraint, microlp, variable,
};

use crate::lanes::add_scaled;

const MOST_BUNDLES: usize = 200;

/// One recipe of a product, for the product's whole volume.
#[derive(Clone, Debug)]
pub struct RecipeColumn {
    pub cost: f64,
    /// Tonnes of each scarce thing.
    pub uses: Vec<f64>,
}

impl RecipeColumn {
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
    products: &[Vec<RecipeColumn>],
    supplies: &[f64],
    penalty: f64,
) -> Result<Blend, ResolutionError> {
    let size = bundle_size(products.len());
    let summed = |bundle: &[Vec<RecipeColumn>]| {
        Vec::from_iter(
            (0..bundle[0].len())
                .map(|round| RecipeColumn::sum(bundle.iter().map(|own| &own[round]))),
        )
    };
    let columns = Vec::from_iter(products.chunks(size).map(summed));
    // microlp wants coefficients within a few orders of magnitude, so each row's largest becomes 1.
    let unit_of = |amount: &dyn Fn(&RecipeColumn) -> f64| {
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
    let total = |amount: &dyn Fn(&RecipeColumn) -> f64| {
        let mut total = Expression::from(0.0);
        for (own, shares) in columns.iter().zip(&shares) {
            total += amount(&own[0]);
            own[1..].iter().zip(shares).for_each(|(column, &share)| {
                total.add_mul(amount(column) - amount(&own[0]), share)
            });
        }
        total
    };
    let cost = total(&|column| column.cost / money)
        + beyond
            .iter()
            .zip(&units)
            .map(|(&beyond, unit)| penalty * unit / money * beyond)
            .sum::<Expression>();
    let mut model = variables.minimise(cost.clone()).using(microlp);
    for shares in shares.iter().filter(|shares| shares.len() > 1) {
        model.add_constraint(constraint::leq(shares.iter().sum::<Expression>(), 1.0));
    }
    let within = |(thing, &supply): (usize, &f64)| {
        model.add_constraint(constraint::leq(
            total(&|column| column.uses[thing] / units[thing]) - beyond[thing],
            supply / units[thing],
        ))
    };
    let handles: Vec<_> = supplies.iter().enumerate().map(within).collect();

    let mut solution = model.solve()?;
    let weights: Vec<Vec<f64>> = (shares.iter())
        .map(|shares| {
            let others = shares.iter().map(|&share| solution.value(share));
            [1.0 - others.clone().sum::<f64>()].into_iter().chain(others).collect()
        })
        .collect();
    let weights = || {
        weights.iter().flat_map(|weights| std::iter::repeat_n(weights, size)).take(products.len())
    };
    let allotment = |(own, weights): (&Vec<RecipeColumn>, &Vec<f64>)| {
        (0..supplies.len())
            .map(|thing| {
                own.iter().zip(weights).map(|(column, weight)| weight * column.uses[thing]).sum()
            })
            .collect()
    };
    let allotments: Vec<Vec<f64>> = products.iter().zip(weights()).map(allotment).collect();
    let spread = |((own, weights), allotment): ((&Vec<RecipeColumn>, &Vec<f64>), &Vec<f64>)| {
        let of_thing = |(thing, allotted): (usize, &f64)| {
            own.iter()
                .zip(weights)
                .map(|(column, weight)| weight * (column.uses[thing] - allotted).abs())
                .sum()
        };
        allotment.iter().enumerate().map(of_thing).collect()
    };
    let cost = money * solution.eval(cost);
    let overdraws =
        beyond.iter().zip(&units).any(|(&beyond, unit)| unit * solution.value(beyond) > 1e-6);
    let duals = solution.compute_dual();
    Ok(Blend {
        cost,
        values: handles
            .into_iter()
            .zip(&units)
            .map(|(handle, unit)| (-duals.dual(handle) * money / unit).max(0.0))
            .collect(),
        spreads: products.iter().zip(weights()).zip(&allotments).map(spread).collect(),
        allotments,
        is_split: weights()
            .map(|weights| weights.iter().all(|&weight| weight < 1.0 - 1e-6))
            .collect(),
        overdraws,
    })
}
