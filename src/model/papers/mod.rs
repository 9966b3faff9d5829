//! The training procedures of Ziolkowski's papers of 2019 and 2023.
//!
//! Both differ from the papers in one way: a mix is never on both sides of the split, and the test
//! rows are always real.

mod dataset;
mod folds;
mod quasi_newton;
mod synthetic;

use rand::SeedableRng;
use rayon::prelude::*;
use serde::Serialize;

pub(crate) use synthetic::Likeness;

use super::calibrate::Method;
use super::card::Correlations;
use super::evaluate::Errors;
use super::formula::domain::Domain;
use super::formula::net::Net;
use super::formula::quantity::Quantity;
use super::held_out::{Progress, Random, stopped};
use crate::concrete::Ingredient::{self, Cement, CoarseAggregate, FineAggregate, Water};
use crate::concrete::MATURE_AGE;
use crate::concrete::TestResult;
use crate::error::{Result, ensure};
use dataset::{Fitted, SUBSETS, Style, columns, fit, split, without_outliers};

const FEWEST_RESULTS: usize = 50;
const MOST_RESULTS: usize = 20_000;
const EPOCHS: u64 = 250;
/// Each candidate of the 2019 procedure is the best of this many starts.
const STARTS: usize = 3;
const MOST_NEURONS: usize = 10;
const NEURONS_WHILE_GROWING: usize = 3;
const SERIES: usize = 3;
/// The 2023 paper grew 741 records to 6,187.
const SYNTHETIC_FOR_EACH_REAL: f64 = 6187.0 / 741.0 - 1.0;
const MOST_SYNTHETIC: usize = 6000;
/// The paper's R² on its synthetic test rows, by series and depth.
const PUBLISHED_R2: [[f64; 5]; SERIES] = [
    [0.5691, 0.6268, 0.6053, 0.6438, 0.6453],
    [0.5467, 0.6017, 0.6227, 0.6285, 0.6514],
    [0.5272, 0.5959, 0.6136, 0.6337, 0.6571],
];

const BLIND_TO_ADDITIONS: &str = "This network does not see the slag, ash or silica fume that its mixes held, so it \
    overrates lean mixes of plain cement.";

/// What a paper's procedure found on the way to its network. Errors of candidates are RMSE in MPa on
/// the selection rows.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Procedure {
    /// The results at 28 days (for 2023, with water/cement of 0.3 to 0.8), and the outliers among them.
    pub(crate) eligible: usize,
    pub(crate) outliers: usize,
    pub(crate) correlations: Correlations,
    /// Of the chosen network, on the training, selection and testing rows.
    pub(crate) errors: Vec<Errors>,
    pub(crate) components: Vec<f64>,
    /// Each input with the error of a network trained without it, over that with all four.
    pub(crate) contributions: Vec<(String, f64)>,
    /// Each input as it was tried, the error with it, and whether it stayed.
    pub(crate) growing_inputs: Vec<(String, f64, bool)>,
    /// The error with one neuron, two, and so on.
    pub(crate) incremental_order: Vec<f64>,
    pub(crate) depths: Vec<Depth>,
    pub(crate) synthetic: Option<Likeness>,
    pub(crate) chosen: String,
}

/// One network of the depth study, by its R² on real test rows.
#[derive(Clone, Debug, Serialize)]
pub struct Depth {
    pub series: usize,
    /// MLM1 to MLM5.
    pub layers: usize,
    pub published: f64,
    pub with_synthetic: f64,
    pub real_only: f64,
}

pub fn run(
    results: &[TestResult],
    method: Method,
    random: &mut Random,
    progress: Progress<'_>,
) -> Result<(Fit, Procedure)> {
    let water = if method == Method::Paper2019 {
        Quantity::mass(Water)
    } else {
        Quantity::new("water_cement", &[Water], &[Cement])
    };
    let inputs = [
        Quantity::mass(Cement),
        water,
        Quantity::mass(FineAggregate),
        Quantity::mass(CoarseAggregate),
    ];
    let is_eligible = |result: &TestResult| {
        result.age == MATURE_AGE
            && (method == Method::Paper2019 || (0.3..=0.8).contains(&inputs[1].value(&result.mix)))
    };
    let eligible: Vec<TestResult> = results.iter().copied().filter(is_eligible).collect();
    let mut procedure = Procedure { eligible: eligible.len(), ..Procedure::default() };
    crate::error::ensure_at_most("results at 28 days", eligible.len(), MOST_RESULTS)?;
    let kept = without_outliers(eligible, &inputs);
    let mixes = folds::group_by_mix(&kept).1;
    ensure!(
        mixes >= FEWEST_RESULTS / 2 && kept.len() >= FEWEST_RESULTS,
        "results",
        "the papers' procedures need {FEWEST_RESULTS} results at 28 days of {} mixes, and there are {} of {mixes}",
        FEWEST_RESULTS / 2,
        kept.len()
    );
    ensure!(
        inputs.iter().all(|input| input.range(&kept).1 > 0.0),
        "results",
        "the papers' procedures need both fine and coarse aggregate"
    );
    procedure.outliers = procedure.eligible - kept.len();
    let data = columns(&kept, &inputs);
    procedure.correlations = Correlations::of(
        names(&inputs).zip(data.row_iter().map(|row| row.iter().copied().collect())).collect(),
    );

    let (fitted, subsets) = match method.depths() {
        None => select_network(&kept, &inputs, random, &mut procedure, progress),
        Some(depths) => study_depths(&kept, &inputs, depths, random, &mut procedure, progress),
    }
    .ok_or_else(stopped)?;
    procedure.errors =
        SUBSETS.iter().zip(&subsets).map(|(name, results)| fitted.errors(name, results)).collect();
    procedure.components = fitted.components;
    let [training, _, testing] = subsets;
    let domain = Domain::of(
        inputs.into_iter().chain((method != Method::Paper2019).then(|| Quantity::mass(Water))),
        &training,
    );
    let has_additions =
        training.iter().any(|result| result.mix.total(&Ingredient::BINDERS) > result.mix[Cement]);
    let fit = Fit {
        held_out: testing
            .iter()
            .map(|result| fitted.net.strength(&result.mix, result.age))
            .collect(),
        net: fitted.net,
        losses: fitted.losses,
        domain,
        tested: testing,
        method: procedure.chosen.clone(),
        validation: "a test fifth of the mixes".to_owned(),
        warning: has_additions.then(|| BLIND_TO_ADDITIONS.to_owned()),
    };
    Ok((fit, procedure))
}

fn names(inputs: &[Quantity]) -> impl Iterator<Item = String> {
    inputs.iter().map(|input| input.name.clone()).chain(["strength".to_owned()])
}

/// 2019: each input's contribution, then growing inputs, then incremental order.
fn select_network(
    kept: &[TestResult],
    inputs: &[Quantity],
    random: &mut Random,
    procedure: &mut Procedure,
    progress: Progress<'_>,
) -> Option<(Fitted, [Vec<TestResult>; 3])> {
    let subsets = split(kept, random);
    let mut best_of = |inputs: &[Quantity], neurons: usize| {
        let data = columns(&subsets[0], inputs);
        let starts: Vec<Random> = (0..STARTS).map(|_| Random::from_rng(random)).collect();
        let fits = starts.into_par_iter().map(|mut random| {
            fit(&data, inputs, Style::Paper2019, &[neurons], EPOCHS, &mut random)
        });
        let mut fits: Vec<(f64, Fitted)> =
            fits.map(|fitted| (fitted.errors("", &subsets[1]).rmse, fitted)).collect();
        fits.sort_by(|a, b| a.0.total_cmp(&b.0));
        progress(1.0 / (2 * 4 + 1 + MOST_NEURONS) as f64).map(|()| fits.swap_remove(0))
    };

    let with_all = best_of(inputs, NEURONS_WHILE_GROWING)?.0;
    for left_out in inputs {
        let others: Vec<Quantity> =
            inputs.iter().filter(|input| *input != left_out).cloned().collect();
        procedure
            .contributions
            .push((left_out.name.clone(), best_of(&others, NEURONS_WHILE_GROWING)?.0 / with_all));
    }

    let with_strength = &procedure.correlations.matrix[inputs.len()];
    let mut order: Vec<usize> = (0..inputs.len()).collect();
    order.sort_by(|&a, &b| with_strength[b].abs().total_cmp(&with_strength[a].abs()));
    let (mut chosen, mut least) = (Vec::new(), f64::INFINITY);
    for index in order {
        chosen.push(inputs[index].clone());
        let error = best_of(&chosen, NEURONS_WHILE_GROWING)?.0;
        procedure.growing_inputs.push((inputs[index].name.clone(), error, error < least));
        if error < least {
            least = error;
        } else {
            chosen.pop();
        }
    }

    let mut orders: Vec<(f64, Fitted)> =
        (1..=MOST_NEURONS).map(|neurons| best_of(&chosen, neurons)).collect::<Option<_>>()?;
    procedure.incremental_order = orders.iter().map(|order| order.0).collect();
    let best = (0..orders.len()).min_by(|&a, &b| orders[a].0.total_cmp(&orders[b].0)).unwrap_or(0);
    procedure.chosen =
        format!("the 2019 paper's procedure: {} inputs, {} tanh neurons", chosen.len(), best + 1);
    Some((orders.swap_remove(best).1, subsets))
}

/// 2023: each depth in three series, each series with its own split and synthetic rows. The network
/// kept is the first series' best on its selection rows, so that its test error is not picked.
fn study_depths(
    kept: &[TestResult],
    inputs: &[Quantity],
    depths: std::ops::RangeInclusive<usize>,
    random: &mut Random,
    procedure: &mut Procedure,
    progress: Progress<'_>,
) -> Option<(Fitted, [Vec<TestResult>; 3])> {
    let mut kept_network = None;
    for (series, published) in PUBLISHED_R2.iter().enumerate() {
        let subsets = split(kept, random);
        let real = columns(&subsets[0], inputs);
        let made = synthetic::generate(
            &real,
            ((real.ncols() as f64 * SYNTHETIC_FOR_EACH_REAL) as usize).min(MOST_SYNTHETIC),
            random,
        );
        procedure.synthetic.get_or_insert_with(|| synthetic::likeness(&real, &made, names(inputs)));
        let both = nalgebra::DMatrix::from_iterator(
            real.nrows(),
            real.ncols() + made.ncols(),
            real.iter().chain(&made).copied(),
        );
        // Every depth draws its stream, so that one depth alone repeats its row of the whole study.
        let streams: Vec<(usize, Random)> = (1..=5)
            .map(|layers| (layers, Random::from_rng(random)))
            .filter(|(layers, _)| depths.contains(layers))
            .collect();
        let train = |(layers, mut random): (usize, Random)| {
            let [grown, plain] = [&both, &real].map(|data| {
                fit(data, inputs, Style::Paper2023, &vec![8; layers], EPOCHS, &mut random)
            });
            progress(1.0 / (SERIES * depths.clone().count()) as f64)?;
            let [with_synthetic, real_only] =
                [&grown, &plain].map(|fitted| fitted.errors("", &subsets[2]).r2);
            Some((
                Depth {
                    series: series + 1,
                    layers,
                    published: published[layers - 1],
                    with_synthetic,
                    real_only,
                },
                grown,
            ))
        };
        let (rows, fits): (Vec<Depth>, Vec<Fitted>) =
            streams.into_par_iter().with_max_len(1).map(train).collect::<Option<_>>()?;
        let error = |fitted: &Fitted| fitted.errors("", &subsets[1]).rmse;
        let best = rows
            .iter()
            .map(|row| row.layers)
            .zip(fits)
            .min_by(|a, b| error(&a.1).total_cmp(&error(&b.1)));
        kept_network = kept_network.or(best.map(|(layers, fitted)| (layers, fitted, subsets)));
        procedure.depths.extend(rows);
    }
    let (layers, fitted, subsets) = kept_network.expect("there is at least one depth");
    procedure.chosen =
        format!("the 2023 paper's MLM{layers}: {layers} × 8 tanh neurons, with synthetic rows");
    Some((fitted, subsets))
}

/// A network with its predictions for results that it was not fitted to.
pub struct Fit {
    pub net: Net,
    pub losses: Vec<f64>,
    pub domain: Domain,
    pub tested: Vec<TestResult>,
    pub held_out: Vec<f64>,
    pub method: String,
    pub validation: String,
    pub warning: Option<String>,
}
