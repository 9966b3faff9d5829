//! A strength target under a model: its value at a recipe, and the constraints that stand for it.

use super::proving::share_reached;
use crate::model::response::{Demand, Level, Response};
use crate::spec::{Job, StrengthTarget};

/// A recipe must meet two conditions: its mean reaches the standard's target, and its assured
/// strength reaches the class. They make one limit, whose value is the target plus the lesser surplus.
#[derive(Clone)]
pub struct StrengthCondition {
    pub target: StrengthTarget,
    pub response: Response,
    /// The class in MPa on the model's specimen.
    pub characteristic: Option<f64>,
    /// The mean at which the best-known recipe meets both conditions.
    required: f64,
    thresholds: Vec<Threshold>,
}

#[derive(Clone, Copy)]
struct Threshold {
    level: Level,
    least: f64,
    /// The MPa of mean that one MPa at this level takes, so that all surpluses are of the mean.
    leverage: f64,
}

impl StrengthCondition {
    pub fn new(job: &Job, target: StrengthTarget, response: Response) -> Self {
        let condition = Self::by(job, target, response);
        match share_reached(job, &target, &condition.response, condition.required) {
            Some(share) => Self::by(job, target, condition.response.lowered_to(share)),
            None => condition,
        }
    }

    fn by(job: &Job, target: StrengthTarget, response: Response) -> Self {
        let characteristic = target.class.map(|class| class.on(job.model.specimen()));
        let mut condition = Self {
            target,
            response,
            characteristic,
            required: target.mean,
            thresholds: Vec::new(),
        };
        let mut assuring_mean = 0.0;
        if let Some((level, least)) = condition.assured().filter(|_| !target.is_outright) {
            let mean_for = |least: f64| condition.response.required_mean(level, least, None);
            assuring_mean = mean_for(least);
            let leverage = (mean_for(least + 1.0) - assuring_mean).clamp(1.0, 10.0);
            condition.thresholds.push(Threshold { level, least, leverage });
        }
        condition.required = assuring_mean.max(target.mean);
        // Where the assurance implies the target, one constraint does for both.
        if assuring_mean < target.mean {
            condition.thresholds.push(Threshold {
                level: Level::Mean,
                least: target.mean,
                leverage: 1.0,
            });
        }
        condition
    }

    fn assured(&self) -> Option<(Level, f64)> {
        let StrengthTarget { z, std_dev, .. } = self.target;
        Some((Level::Assured { z: z?, std_dev }, self.characteristic?))
    }

    pub fn value(&self, kg: &[f64]) -> f64 {
        self.thresholds.iter().map(|each| self.value_of(each, kg)).fold(f64::INFINITY, f64::min)
    }

    fn value_of(&self, threshold: &Threshold, kg: &[f64]) -> f64 {
        let surplus = self.response.value(threshold.level, kg) - threshold.least;
        self.target.mean + threshold.leverage * surplus
    }

    pub fn mean(&self, kg: &[f64]) -> f64 {
        self.response.value(Level::Mean, kg)
    }

    /// The mean at which this recipe, or without one the best-known recipe, assures the class.
    pub fn assuring_mean(&self, kg: Option<&[f64]>) -> Option<f64> {
        self.assured().map(|(level, least)| self.response.required_mean(level, least, kg))
    }

    /// The mean that meets both conditions.
    pub fn required_mean(&self, kg: Option<&[f64]>) -> f64 {
        let assuring = self.assuring_mean(kg).filter(|_| !self.target.is_outright);
        assuring.unwrap_or(0.0).max(self.target.mean)
    }

    /// What keeps [`value`](Self::value) at `bound` or above.
    pub fn demands(&self, bound: f64) -> impl Iterator<Item = Demand> {
        let shift = bound - self.target.mean;
        self.thresholds
            .iter()
            .map(move |each| self.response.demand(each.level, each.least + shift / each.leverage))
    }

    /// For each condition, its own value at `kg` and its slope in each material.
    pub fn tangents(&self, kg: &[f64]) -> impl Iterator<Item = (f64, Vec<f64>)> {
        self.thresholds.iter().map(move |each| {
            let (value, slopes) = self.response.tangent(each.level, kg);
            let surplus = each.leverage * (value - each.least);
            (
                self.target.mean + surplus,
                slopes.into_iter().map(|slope| each.leverage * slope).collect(),
            )
        })
    }
}
