//! The built-in shape of a model: each binder's k-value first, and then one falling curve.
//!
//! ln strength = network(x) + age terms + terms for recycling and dilution, where x is the water over the effective
//! binder Σ k · mass. A free network lets an optimiser find mixes in which slag beats cement; this
//! shape cannot.

use serde::{Deserialize, Serialize};

use super::net::{Net, Output};
use crate::concrete::{Ingredient, MATURE_AGE, Mix};
use crate::error::{Result, ensure, ensure_at_most, within};
use crate::network::{self, Activation, Layer};

/// The share of a reducer that counts as water. Tables do not give its solids, so one figure serves all.
pub const REDUCER_WATER: f64 = 0.7;
/// The kg of aggregate that the recycled share is taken of, which keeps that share linear.
pub const ALL_AGGREGATE: f64 = 1800.0;

/// The most that an effective binder is of the binder.
pub const MOST_EFFECTIVE: f64 = 1.2;

/// An age on the scale of EN 1992-1-1, 3.1.2, along which ln strength is nearly straight:
/// 1 − √(28 / days), split into its part before 28 days (negative) and its part after.
#[derive(Clone, Copy, Debug)]
pub struct AgeScale {
    pub early: f64,
    pub late: f64,
}

impl AgeScale {
    pub fn of(days: f64) -> Self {
        let time = 1.0 - (MATURE_AGE / days).sqrt();
        Self { early: time.min(0.0), late: time.max(0.0) }
    }

    /// How far along it an equivalent age lies beyond the true one.
    pub fn gained(days: f64, equivalent: f64) -> f64 {
        (MATURE_AGE / days).sqrt() - (MATURE_AGE / equivalent).sqrt()
    }
}

/// An addition's k-value at 28 days, and the slopes of its logarithm along the [`AgeScale`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct KValue {
    pub ingredient: Ingredient,
    pub k: f64,
    pub early: f64,
    pub late: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BinderCurve {
    pub additions: Vec<KValue>,
    /// With `skip` · x, the logarithm of the strength at 28 days.
    pub layers: Vec<Layer>,
    pub skip: f64,
    /// The gain along the [`AgeScale`] is a + b x: rich mixes gain sooner.
    pub early: [f64; 2],
    pub late: [f64; 2],
    /// The change in ln strength if all aggregate is recycled.
    pub recycled: f64,
    /// The same for a unit of [`dilution`].
    pub dilution: f64,
    /// What a plant's own results add to ln strength. Its first input is water over binder.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub refinement: Option<Net>,
}

impl BinderCurve {
    pub fn validate(&self) -> Result<()> {
        ensure_at_most("additions", self.additions.len(), Ingredient::POWDERS.len())?;
        for &KValue { ingredient, k, early, late } in &self.additions {
            let is_addition = Ingredient::POWDERS[1..].contains(&ingredient);
            ensure!(is_addition, "additions", "{ingredient} is no addition");
            [k, early, late]
                .into_iter()
                .try_for_each(|each| within("additions", Some(each), 0.0..=10.0))?;
        }
        let slopes = [self.early, self.late, [self.recycled, self.dilution], [self.skip; 2]];
        for slope in slopes.into_iter().flatten() {
            within("curve", Some(slope), -100.0..=100.0)?;
        }
        network::validate(&self.layers, &[], 1)?;
        let Some(net) = &self.refinement else { return Ok(()) };
        net.validate().map_err(|error| error.under("refinement"))?;
        let is_shallow = |layers: &[Layer]| {
            layers.iter().map(|layer| layer.activation).eq([Activation::Tanh, Activation::Linear])
        };
        let fits =
            is_shallow(&self.layers) && is_shallow(&net.layers) && net.output == Output::Logarithm;
        ensure!(
            fits,
            "refinement",
            "expected one hidden layer in it and in the curve, and a logarithm"
        );
        Ok(())
    }

    /// What a kilogram of each ingredient counts for, in kilograms of cement.
    pub fn k_values(&self, days: f64) -> Mix {
        let age = AgeScale::of(days);
        let at_age = |each: &KValue| each.k * (each.early * age.early + each.late * age.late).exp();
        let additions = self.additions.iter().map(|each| (each.ingredient, at_age(each)));
        additions.chain([(Ingredient::Cement, 1.0)]).collect()
    }

    /// The constant and the slope in x that join the network's output at an age.
    pub fn line(&self, days: f64) -> [f64; 2] {
        let age = AgeScale::of(days);
        let [constant, slope] =
            [0, 1].map(|of| self.early[of] * age.early + self.late[of] * age.late);
        [constant, self.skip + slope]
    }

    /// The least by which ln strength falls for a unit of x, at any mix of that age.
    pub fn least_fall(&self, days: f64) -> f64 {
        let given_back = self.refinement.as_ref().and_then(|net| net.skip.first());
        (-self.line(days)[1] - MOST_EFFECTIVE * given_back.unwrap_or(&0.0).max(0.0)).max(0.0)
    }

    /// One network of the refinement's inputs and then x, with the skip weights of the former and a constant.
    pub fn at_age(&self, days: f64) -> (Vec<Layer>, Vec<f64>, f64) {
        let constant = self.line(days)[0];
        let Some(net) = &self.refinement else {
            return (self.layers.clone(), Vec::new(), constant);
        };
        let ((mut layers, skip, offset), own) = (net.at_age(days), &self.layers);
        let widened =
            own[0].weights.iter().map(|row| [&vec![0.0; net.inputs.len()][..], row].concat());
        layers[0].weights.extend(widened);
        layers[0].bias.extend(&own[0].bias);
        layers[1].weights[0].extend(&own[1].weights[0]);
        (layers, skip, constant + offset + own[1].bias[0])
    }

    pub fn log_strength(&self, mix: &Mix, effective: f64, days: f64) -> f64 {
        let [constant, slope] = self.line(days);
        network::output(&self.layers, &[slope], &[water(mix) / effective])
            + constant
            + self.recycled * recycled(mix)
            + self.dilution * dilution(mix[Ingredient::Cement], effective)
            + self.refinement.as_ref().map_or(0.0, |net| net.raw_output(mix, days))
    }
}

pub fn water(mix: &Mix) -> f64 {
    mix[Ingredient::Water] + REDUCER_WATER * mix[Ingredient::Superplasticizer]
}

/// s² / (1 − s), where s is the additions' share of the effective binder: each further kilogram of
/// them counts for less. It is also their ratio to the cement less s, and so affine in such ratios.
pub fn dilution(cement: f64, effective: f64) -> f64 {
    (effective - cement).powi(2) / (effective * cement)
}

pub fn recycled(mix: &Mix) -> f64 {
    mix[Ingredient::RecycledAggregate] / ALL_AGGREGATE
}
