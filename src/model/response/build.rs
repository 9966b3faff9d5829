//! Writes a formula and its layer in the kilograms of a plant's materials.

use std::sync::Arc;

use nalgebra::DMatrix;

use super::{Conditions, Kernel, Response, Stock, Stocked, seen_sum};
use crate::concrete::{Ingredient, Material, Mix};
use crate::model::Model;
use crate::model::curve;
use crate::model::file::Formula;
use crate::model::layer::matching::{Identity, Powder};
use crate::model::layer::terms::Coordinate;
use crate::model::layer::{Features, PlantLayer, features};
use crate::model::strength::classical_features;
use crate::record::ingredient_of;
use crate::solver::Input;

/// Keeps the Gram matrix of the doubt positive definite.
const JITTER: f64 = 1e-12;

/// An input that the layer reads. A unit of it is this sum of coordinates.
struct Axis {
    input: Input,
    coordinates: Vec<(Coordinate, f64)>,
    /// What a unit of it adds to the built-in curve's output.
    slope: f64,
}

impl Model {
    /// How it sees a plant's materials.
    pub(crate) fn stock(&self, materials: &[Material]) -> Arc<Stock> {
        let identities = Vec::from_iter(materials.iter().map(Identity::of_material));
        let stocked = |(material, powder): (&Material, Option<Powder>)| Stocked {
            id: material.id.clone(),
            recorded: ingredient_of(material).map(|each| (each, 1.0)).into_iter().collect(),
            seen: material.as_mix(|ingredient| self.knows(ingredient)),
            powder,
            aggregate_litres: material.litres_per_kg() * f64::from(material.kind.is_aggregate()),
        };
        let label = |index: usize| materials[index].label().to_owned();
        let assumption = self.layer().and_then(|layer| layer.assumption(&identities, label));
        let materials =
            Vec::from_iter(materials.iter().zip(self.recognise(&identities)).map(stocked));
        Arc::new(Stock { domain: self.domain_over(&materials), materials, assumption })
    }

    /// Its response at an age in days, for recipes that may hold the materials `cements`.
    pub(crate) fn response(
        &self,
        shared: &Arc<Stock>,
        cements: &[usize],
        age: f64,
        conditions: &Conditions,
    ) -> Response {
        let stock = &shared.materials[..];
        let own = Vec::from_iter(cements.iter().filter_map(|&index| stock[index].powder));
        let first = own.first().copied().unwrap_or_else(|| self.usual_powder(Ingredient::Cement));
        let grades = own.iter().map(|cement| cement.grade);
        let axes = match self.is_network() && (self.layer().is_some() || self.curve().is_some()) {
            true => self.axes(stock, cements, first, age),
            false => Vec::new(),
        };

        let (mut inputs, mut kernel) = match &self.file().formula {
            Formula::Curve(curve) => {
                let offset = curve.line(age)[0] + first.grade.log_factor(age);
                let skip = axes.iter().map(|axis| axis.slope).collect();
                (Vec::new(), Kernel::Network { layers: curve.layers.clone(), skip, offset })
            }
            Formula::Network(net) => {
                let inputs = net.inputs.iter().map(|quantity| Input {
                    a: seen_sum(stock, &quantity.of),
                    over: (!quantity.over.is_empty()).then(|| seen_sum(stock, &quantity.over)),
                });
                let (layers, skip, offset) = net.at_age(age);
                (inputs.collect(), Kernel::Network { layers, skip, offset })
            }
            Formula::Bolomey | Formula::Feret => {
                (Vec::new(), Kernel::Classical(self.coefficients(grades.clone(), conditions.shape)))
            }
        };
        let unread = inputs.len();
        inputs.extend(axes.iter().map(|axis| axis.input.clone()));
        if let Kernel::Network { layers, skip, .. } = &mut kernel {
            skip.resize(inputs.len(), 0.0);
            layers[0].weights.iter_mut().for_each(|row| row.resize(inputs.len(), 0.0));
        }

        let mut units = vec![Features::new(); unread];
        units.extend(axes.iter().map(|axis| features(axis.coordinates.iter().copied(), age)));
        units.push(match self.is_network() {
            true => features([(Coordinate::Constant, 1.0), (first.coordinate(), 1.0)], age),
            false => classical_features(),
        });
        let (shift, doubt) =
            self.layer().map_or((vec![0.0; units.len()], Vec::new()), |layer| along(layer, &units));
        Response {
            model: self.clone(),
            age,
            conditions: *conditions,
            inputs,
            kernel,
            factor: self.air_factor(conditions) * self.cement_factor(grades, age),
            shift,
            doubt,
            stock: shared.clone(),
        }
    }

    /// Water comes first, since the built-in curve reads that. The `first` cement is in the constant,
    /// and each other one enters by how it differs from that.
    fn axes(&self, stock: &[Stocked], cements: &[usize], first: Powder, age: f64) -> Vec<Axis> {
        let sum =
            |of: &dyn Fn(&Mix) -> f64| Vec::from_iter(stock.iter().map(|each| of(&each.recorded)));
        let k_values = self.k_values(age);
        let effective = sum(&|mix| mix.dot(&k_values));
        let mut axes = vec![Axis {
            input: Input { a: sum(&curve::water), over: Some(effective.clone()) },
            coordinates: vec![(Coordinate::Water, 1.0)],
            slope: self.curve().map_or(0.0, |curve| curve.line(age)[1]),
        }];
        let cement = sum(&|mix| mix[Ingredient::Cement]);
        let by_dilution = self.curve().map_or(0.0, |curve| curve.dilution);
        let mut listed = vec![first];
        for (index, powder) in
            stock.iter().enumerate().filter_map(|(index, each)| Some((index, each.powder?)))
        {
            let is_cement = powder.source.ingredient == Ingredient::Cement;
            if listed.contains(&powder) || is_cement && !cements.contains(&index) {
                continue;
            }
            listed.push(powder);
            let a = stock.iter().map(|each| f64::from(each.powder == Some(powder))).collect();
            let k = k_values[powder.source.ingredient];
            axes.push(match is_cement {
                true => Axis {
                    input: Input { a, over: Some(cement.clone()) },
                    coordinates: vec![(powder.coordinate(), 1.0), (first.coordinate(), -1.0)],
                    slope: powder.grade.log_factor(age) - first.grade.log_factor(age),
                },
                false => Axis {
                    input: Input { a, over: Some(effective.clone()) },
                    coordinates: vec![(powder.coordinate(), 1.0), (Coordinate::Dilution, -k)],
                    slope: -k * by_dilution,
                },
            });
        }
        let additions = Vec::from_iter(effective.iter().zip(&cement).map(|(all, own)| all - own));
        axes.extend(additions.iter().any(|&k| k > 0.0).then(|| Axis {
            input: Input { a: additions.clone(), over: Some(cement) },
            coordinates: vec![(Coordinate::Dilution, 1.0)],
            slope: by_dilution,
        }));
        let recycled = sum(&curve::recycled);
        axes.extend(recycled.iter().any(|&share| share > 0.0).then(|| Axis {
            input: Input { a: recycled.clone(), over: None },
            coordinates: vec![(Coordinate::Recycled, 1.0)],
            slope: self.curve().map_or(0.0, |curve| curve.recycled),
        }));
        axes
    }
}

/// The mean of φ · β for a unit of each input and for the constant, and the Cholesky factor of
/// their covariance, with the leftover in the constant.
fn along(layer: &PlantLayer, units: &[Features]) -> (Vec<f64>, Vec<Vec<f64>>) {
    let projections = Vec::from_iter(units.iter().map(|unit| layer.project(unit)));
    let count = units.len();
    let mut gram =
        DMatrix::from_fn(count, count, |a, b| projections[a].covariance(&projections[b]));
    gram[(count - 1, count - 1)] += layer.leftover.powi(2);
    gram += DMatrix::identity(count, count) * (JITTER * gram.trace());
    let root =
        gram.cholesky().expect("a Gram matrix plus a positive diagonal is definite").unpack();
    let rows = root.column_iter().map(|column| column.iter().copied().collect());
    (projections.iter().map(|each| each.mean).collect(), rows.collect())
}
