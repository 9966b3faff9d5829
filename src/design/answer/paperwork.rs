//! What a submittal needs beyond the design itself. None of it depends on a price.

use super::limit_states::limit_state;
use super::parts::LimitState;
use super::test_record::{CurvePoint, TestRecord, three_point_curve};
use crate::design::limits::{Limit, LimitId, LimitKind};
use crate::design::search::Formulation;
use crate::spec::{Quantity, SubmittalSpec};

#[derive(Clone, Debug)]
pub struct Paperwork {
    pub heading: SubmittalSpec,
    /// The limits that the standard and the specification set, with those bounds alone.
    pub requirements: Vec<LimitState>,
    /// One for each line of the recipe.
    pub materials: Vec<Provenance>,
    /// % of the binder and kg/m³, if every material that can hold any states it.
    pub chloride: Option<f64>,
    pub alkali: Option<f64>,
    pub record: TestRecord,
    pub curve: Vec<CurvePoint>,
}

#[derive(Clone, Debug)]
pub struct Provenance {
    /// A cement's type, or an aggregate's size.
    pub description: String,
    pub source: Option<String>,
    pub co2_source: Option<String>,
    /// For a kilogram, without its haulage.
    pub co2: Option<f64>,
}

impl Paperwork {
    pub fn new(formulation: &Formulation<'_>, kg: &[f64]) -> Self {
        let (candidate, point) = (&formulation.candidate, formulation.candidate.point(kg));
        let job = candidate.job;
        let requirement = |limit: &Limit<'_>| {
            let bounds =
                limit.bounds.map(|bound| bound.filter(|bound| bound.kind == LimitKind::Rule));
            let own = Limit { bounds, ..limit.clone() };
            let at = Some((kg, formulation.value(limit, &point)));
            bounds.iter().any(Option::is_some).then(|| limit_state(candidate, &own, at, None))
        };
        let concerns_the_client = |limit: &&Limit<'_>| match limit.id {
            LimitId::Named(
                Quantity::Cost | Quantity::Change | Quantity::Bins | Quantity::Reducers,
            ) => false,
            LimitId::Named(_)
            | LimitId::Air
            | LimitId::ShareCap { .. }
            | LimitId::Grading { .. }
            | LimitId::Provision(_) => true,
            _ => false,
        };
        let used =
            || job.materials().iter().zip(kg).filter(|(_, kg)| **kg > 0.0).map(|(each, _)| each);
        let provenance = used().map(|material| {
            let of_aggregate = material.aggregate().map(|aggregate| {
                let recycled = aggregate.recycled.map(|kind| format!(", recycled type {kind}"));
                let size =
                    crate::units::sieve_name(aggregate.grading.size(), job.labels.display_units);
                format!("{}, up to {size}{}", aggregate.shape, recycled.unwrap_or_default())
            });
            let kind = || material.kind.name().replace('_', " ");
            Provenance {
                description: material
                    .cement_type()
                    .map(ToString::to_string)
                    .or(of_aggregate)
                    .unwrap_or_else(kind),
                source: material.source.clone(),
                co2_source: material.co2_source.clone(),
                co2: material.co2.map(|co2| co2 - material.co2_of_transport.unwrap_or(0.0)),
            }
        });
        let sum = |quantity: Quantity| {
            let is_known = used().all(|material| !super::remarks::leaves_out(quantity, material));
            let limit = Limit::new(
                LimitId::Named(quantity),
                quantity.dimension(),
                candidate.expression(quantity),
            );
            is_known.then(|| formulation.value(&limit, &point))
        };
        Self {
            heading: job.spec().submittal.clone(),
            requirements: formulation
                .limits
                .iter()
                .filter(concerns_the_client)
                .filter_map(requirement)
                .collect(),
            materials: provenance.collect(),
            chloride: sum(Quantity::Chloride),
            alkali: sum(Quantity::Alkali),
            record: TestRecord::new(candidate, kg),
            curve: three_point_curve(candidate, kg),
        }
    }
}
