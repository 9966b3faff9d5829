//! The verdict on a checked recipe, which for its strength may rest on its own test results.

use super::answer::{LimitState, Verdict};
use super::limits::{
    ENOUGH_RESULTS, LimitId, LimitKind, StrengthCondition, proving_mean, standards_mean,
};
use super::search::Formulation;
use crate::model::response::OwnResults;
use crate::spec::Job;
use crate::units::Dimension;

pub struct Record {
    pub verdict: Verdict,
    /// The results that decided the first strength, and the mean that they had to reach.
    pub own: Option<(OwnResults, f64)>,
    pub notes: Vec<String>,
}

/// Judges by `limits`, which it amends where the recipe's own results take the model's place.
pub fn judge(formulation: &Formulation<'_>, kg: &[f64], limits: &mut [LimitState]) -> Record {
    let (job, conditions) = (formulation.candidate.job, &formulation.candidate.strengths);
    let records = Vec::from_iter(conditions.iter().map(|condition| {
        let own = condition.response.own_results(kg).filter(|own| own.count >= ENOUGH_RESULTS)?;
        Some((own, proving_mean(job, &condition.target, own.count, own.std_dev?)))
    }));
    let (mut has_fault, mut is_unproven, mut notes) = (false, false, Vec::new());
    for (limit, state) in formulation.limits.iter().zip(limits) {
        match limit.id {
            LimitId::Strength(index) => {
                let condition = &conditions[index];
                if let Some((own, required)) = records[index] {
                    (state.value, state.min, state.met) =
                        (Some(own.mean), Some(required), own.mean >= required);
                    state.source = format!("its own {} results", own.count);
                    notes.extend(((own.mean / own.measured.0 - 1.0).abs() > 0.005).then(|| {
                        let [measured, judged] = [own.measured.0, own.mean].map(|each| job.show_strength(each));
                        format!("Its results have a mean of {measured}. At the plant's present level and this job's air, that is {judged}.")
                    }));
                    let by_standard = own
                        .std_dev
                        .map(|std_dev| standards_mean(job, &condition.target, own.count, std_dev));
                    if !state.met && by_standard <= Some(own.mean) {
                        is_unproven = true;
                        continue;
                    }
                } else if !state.met {
                    notes.extend(what_would_prove_it(job, condition, kg));
                    if condition.mean(kg) >= condition.target.mean {
                        is_unproven = true;
                        continue;
                    }
                }
            }
            // A recipe that was tested needs no model.
            LimitId::Domain { .. } if records.iter().all(Option::is_some) => {
                state.kind = LimitKind::Advice
            }
            _ => {}
        }
        has_fault |= state.fails();
    }
    let verdict = match (has_fault, is_unproven) {
        (true, _) => Verdict::Fail,
        (false, true) => Verdict::Unproven,
        (false, false) => Verdict::Pass,
    };
    Record { verdict, own: records[0], notes }
}

fn what_would_prove_it(job: &Job, condition: &StrengthCondition, kg: &[f64]) -> Option<String> {
    let target = &condition.target;
    let class = target.class.filter(|_| !target.is_outright)?;
    let proving = proving_mean(job, target, ENOUGH_RESULTS, target.std_dev);
    let [estimate, aim, proving] =
        [condition.mean(kg), target.mean, proving].map(|mean| job.show_strength(mean));
    let (verb, plant) = (
        if condition.mean(kg) >= target.mean { "meets" } else { "misses" },
        if target.has_records { "" } else { " for a plant without records" },
    );
    Some(format!(
        "Our best estimate, {estimate}, {verb} the target of {aim}{plant} ({}). {ENOUGH_RESULTS} results of this recipe would prove {class} if their mean is at least {proving} and their deviation at most {}; calibrate on them, and check again.",
        job.needs.standard.target().source,
        job.show(Dimension::Strength, target.std_dev),
    ))
}
