//! The water that a recipe demands, as a function of its masses.

use super::affine::Affine;
use crate::concrete::water_demand::{DoseCurve, Placing};
use crate::concrete::{Kind, Material};
use crate::model::fresh::{WaterLayer, WaterTerm};
use crate::statistics::posterior::{Features, add_to};

/// The demand is `gross`, less the reducers' `savings`, plus `learned`, in litres.
#[derive(Clone, Default)]
pub struct WaterDemand {
    pub gross: Affine,
    /// By each reducer's stated figures.
    pub savings: Vec<(usize, Affine)>,
    /// What the plant's batches have shown beyond that.
    pub learned: Affine,
}

/// A material that a candidate may use.
pub struct Unknown<'a> {
    pub material: &'a Material,
    pub index: usize,
    /// The unknown for the part of a reducer's dose that is beyond its knee.
    pub beyond: Option<usize>,
}

impl WaterDemand {
    /// `zero` has a term for each unknown. `scale` multiplies the whole demand.
    pub fn new<'a>(
        zero: Affine,
        unknowns: impl Iterator<Item = Unknown<'a>>,
        placing: &Placing,
        layer: &WaterLayer,
        works: Option<&str>,
        scale: f64,
    ) -> Self {
        let by_formula = scale * placing.air_factor();
        let mut demand = Self {
            gross: zero.clone().shifted(by_formula * placing.constant()),
            savings: Vec::new(),
            learned: zero.clone(),
        };
        if layer.is_local() {
            demand.learned.constant =
                scale * layer.correction(&layer.constant_features(placing, works));
        }
        for Unknown { material, index, beyond } in unknowns {
            if layer.is_local() {
                for (unknown, unit) in [Some(index), beyond]
                    .into_iter()
                    .zip(layer.unit_features(index, material, placing))
                {
                    unknown.into_iter().for_each(|unknown| {
                        demand.learned.terms[unknown] = scale * layer.correction(&unit)
                    });
                }
            }
            if material.kind != Kind::WaterReducer {
                demand.gross.terms[index] = by_formula * placing.index(material);
                continue;
            }
            let mut saving = zero.clone();
            saving.terms[index] = -by_formula * placing.index(material);
            if let Some((curve, beyond)) = DoseCurve::of(material).zip(beyond) {
                saving.terms[index] = by_formula * curve.at_first;
                saving.terms[beyond] = by_formula * (curve.beyond - curve.at_first);
            }
            demand.savings.push((index, saving));
        }
        demand
    }

    /// A recipe's features in the plant layer, from all the unknowns at it.
    pub fn features<'a>(
        unknowns: impl Iterator<Item = Unknown<'a>>,
        point: &[f64],
        placing: &Placing,
        layer: &WaterLayer,
        works: Option<&str>,
    ) -> Features<WaterTerm> {
        let mut features = layer.constant_features(placing, works);
        for Unknown { material, index, beyond } in
            unknowns.filter(|unknown| point[unknown.index] > 0.0)
        {
            let masses = [point[index], beyond.map_or(0.0, |unknown| point[unknown])];
            for (unit, kg) in layer.unit_features(index, material, placing).into_iter().zip(masses)
            {
                unit.into_iter()
                    .for_each(|(term, weight)| add_to(&mut features, term, weight * kg));
            }
        }
        features
    }

    pub fn saving(&self) -> Affine {
        self.savings
            .iter()
            .fold(self.gross.clone().times(0.0), |total, (_, each)| total.plus(1.0, each))
    }

    pub fn net(&self) -> Affine {
        self.gross.clone().plus(-1.0, &self.saving()).plus(1.0, &self.learned)
    }

    /// The litres that each kilogram of a material asks for in a recipe, which add up to its demand.
    /// What no mass changes is shared among the powders.
    pub fn indices_at(&self, unknowns: &[Unknown<'_>], point: &[f64]) -> Vec<(usize, f64)> {
        let (net, is_powder) =
            (self.net(), |unknown: &Unknown<'_>| unknown.material.kind.is_powder());
        let powder: f64 =
            unknowns.iter().filter(|each| is_powder(each)).map(|each| point[each.index]).sum();
        Vec::from_iter(unknowns.iter().filter(|each| point[each.index] > 0.0).map(|each| {
            let beyond = each
                .beyond
                .map_or(0.0, |unknown| net.terms[unknown] * point[unknown] / point[each.index]);
            (
                each.index,
                net.terms[each.index]
                    + beyond
                    + if is_powder(each) { net.constant / powder } else { 0.0 },
            )
        }))
    }
}
