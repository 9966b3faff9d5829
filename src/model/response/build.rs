//! Writes a formula and its layers in the kilograms of a plant's materials.

use std::sync::Arc;

use nalgebra::DMatrix;

use super::stock::{Stock, Stocked, Untested};
use super::value::{Conditions, Correction, Kernel, Response};
use crate::concrete::maturity::STANDARD_TEMPERATURE;
use crate::concrete::water_demand::Placing;
use crate::concrete::{Ingredient, Mix, air};
use crate::model::formula::curve::{self, AgeScale};
use crate::model::formula::{Formula, net::Net};
use crate::model::fresh::WaterTerm;
use crate::model::identity::Known;
use crate::model::loaded::Model;
use crate::model::strength::{Circumstances, Coordinate, PlantLayer, Term, features, top_features};
use crate::solver::Input;
use crate::statistics::posterior::Features;

/// Keeps the Gram matrix of the uncertainty positive definite.
const JITTER: f64 = 1e-12;
/// The kilograms in a unit of a linear input.
const TONNE: f64 = 1000.0;

/// What a job asks of a model, whatever its candidate.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Outlook {
    /// In days, and the days at 20 °C that this is worth.
    pub age: f64,
    pub equivalent_age: f64,
    pub placing: Placing,
    /// By its place among the model's.
    pub works: Option<usize>,
    /// What a litre of water takes from ln strength, at the job's class.
    pub per_litre: f64,
    /// An untested thing whose uncertainty is set aside, to see what it costs.
    pub trusted: Option<Untested>,
}

/// An input that the layers read.
#[derive(Default)]
struct Axis {
    /// None for the constant.
    input: Option<Input>,
    /// What a unit of it is to the layers for strength and for water.
    coordinates: Vec<(Coordinate, f64)>,
    thirst: Features<WaterTerm>,
    /// What a unit of it adds to the built-in curve's output, and takes from the assurance.
    slope: f64,
    presumption: f64,
}

impl Model {
    /// Its response for recipes that may hold the materials `cements`.
    pub(crate) fn response(
        &self,
        shared: &Arc<Stock>,
        cements: &[usize],
        conditions: &Conditions,
        outlook: &Outlook,
    ) -> Response {
        let (stock, age) = (&shared.materials[..], outlook.equivalent_age);
        let own = Vec::from_iter(cements.iter().filter_map(|&index| stock[index].known));
        let first = own.first().copied().unwrap_or_else(|| self.usual_material(Ingredient::Cement));
        let grades = own.iter().map(|cement| cement.grade);
        let is_classical = self.formula().is_classical();

        let net = self
            .formula()
            .network()
            .or(self.formula().curve().and_then(|curve| curve.refinement.as_ref()));
        let mut axes = net.map_or_else(Vec::new, |net| {
            network_axes(net, stock, self.formula().curve().is_some())
        });
        let of_network = axes.len();
        if !is_classical && (self.layer().is_some() || self.formula().curve().is_some()) {
            axes.extend(self.ratio_axes(stock, cements, first, outlook));
            axes.extend(self.mass_axes(stock, cements, outlook));
        }
        let slopes = Vec::from_iter(axes.iter().map(|axis| axis.slope));
        let kernel = match self.formula() {
            Formula::Curve(curve) => {
                let (layers, skip, offset) = curve.at_age(age);
                Kernel::network(layers, &skip, &slopes, offset + first.grade.log_factor(age))
            }
            Formula::Network(net) => {
                let (layers, skip, offset) = net.at_age(age);
                Kernel::network(layers, &skip[..skip.len().min(of_network)], &slopes, offset)
            }
            Formula::Bolomey | Formula::Feret => {
                Kernel::Classical(self.coefficients(grades.clone(), conditions.shape))
            }
        };

        let circumstances = Circumstances {
            works: outlook.works,
            warmth: outlook.placing.temperature - STANDARD_TEMPERATURE,
            heat: AgeScale::gained(outlook.age, age),
            entrained_air: conditions.extra_air,
        };
        let mut constant =
            Axis { coordinates: self.common_coordinates(circumstances), ..Axis::default() };
        if !is_classical {
            constant.coordinates.extend(Coordinate::of_powder(first).map(|cement| (cement, 1.0)));
            let thirst = shared.water.is_local().then(|| {
                shared.water.constant_features(
                    &outlook.placing,
                    outlook.works.map(|index| self.works()[index].as_str()),
                )
            });
            constant.thirst = thirst.unwrap_or_default();
        }
        axes.push(constant);
        let of_cement = self.cement_factor(grades, age);
        Response {
            model: self.clone(),
            age,
            conditions: *conditions,
            correction: self.layer().map(|layer| correction(layer, shared, &axes, outlook).into()),
            inputs: axes.into_iter().filter_map(|axis| axis.input).collect(),
            kernel: kernel.into(),
            factor: self.air_factor(conditions) * of_cement,
            of_cement,
            of_record: 1.0,
            of_works: self
                .layer()
                .zip(circumstances.works)
                .map_or(1.0, |(layer, works)| layer.beliefs.mean(Term::Works(works)).exp()),
            stock: shared.clone(),
        }
    }

    pub(super) fn air_factor(&self, conditions: &Conditions) -> f64 {
        if *self.formula() == Formula::Feret {
            return 1.0;
        }
        // No less comes off than was put back on results that had this much air.
        let measured = if self.has_own_results() { air::entrained(conditions.air) } else { 0.0 };
        air::strength_factor(conditions.extra_air.max(measured))
    }

    fn presumption(&self, part: Known, stock: &[Stocked], outlook: &Outlook) -> f64 {
        let is_trusted = trusted_kind(stock, outlook) == Some(part.source.ingredient);
        self.layer().filter(|_| !is_trusted).map_or(0.0, |layer| layer.presumption(part.source))
    }

    /// Water comes first, since the built-in curve reads that. The `first` cement is in the constant,
    /// and each other one enters by how it differs from that.
    fn ratio_axes(
        &self,
        stock: &[Stocked],
        cements: &[usize],
        first: Known,
        outlook: &Outlook,
    ) -> Vec<Axis> {
        let (age, curve) = (outlook.equivalent_age, self.formula().curve());
        let sum =
            |of: &dyn Fn(&Mix) -> f64| Vec::from_iter(stock.iter().map(|each| of(&each.recorded)));
        let k_values = self.formula().k_values(age);
        let effective = Vec::from_iter(
            stock.iter().map(|each| each.known.map_or(0.0, |part| part.k(&k_values))),
        );
        let axis = |a: Vec<f64>, over: Option<&Vec<f64>>, coordinates, slope: f64| Axis {
            input: Some(Input { a, over: over.cloned() }),
            coordinates,
            slope,
            ..Axis::default()
        };
        let by_water = curve.map_or(0.0, |curve| curve.line(age)[1]);
        let mut axes = vec![axis(
            sum(&curve::water),
            Some(&effective),
            vec![(Coordinate::Water, 1.0)],
            by_water,
        )];

        let cement = sum(&|mix| mix[Ingredient::Cement]);
        let (dilution, by_dilution) =
            (Coordinate::Plain(Term::Dilution), curve.map_or(0.0, |curve| curve.dilution));
        let mut listed = vec![first];
        for (index, part) in
            stock.iter().enumerate().filter_map(|(index, each)| Some((index, each.known?)))
        {
            let Some(own) = Coordinate::of_powder(part) else { continue };
            if listed.contains(&part) || part.is_cement() && !cements.contains(&index) {
                continue;
            }
            listed.push(part);
            let (a, k) = (
                stock.iter().map(|each| f64::from(each.known == Some(part))).collect(),
                part.k(&k_values),
            );
            axes.push(match Coordinate::of_powder(first).filter(|_| part.is_cement()) {
                Some(usual) => {
                    let gain = part.grade.log_factor(age) - first.grade.log_factor(age);
                    axis(a, Some(&cement), vec![(own, 1.0), (usual, -1.0)], gain)
                }
                None => Axis {
                    presumption: self.presumption(part, stock, outlook),
                    ..axis(a, Some(&effective), vec![(own, 1.0), (dilution, -k)], -k * by_dilution)
                },
            });
        }
        let additions = Vec::from_iter(effective.iter().zip(&cement).map(|(all, own)| all - own));
        if additions.iter().any(|&k| k > 0.0) {
            axes.push(axis(additions, Some(&cement), vec![(dilution, 1.0)], by_dilution));
        }
        if self.layer().is_some_and(|layer| layer.filled.is_some()) {
            axes.push(axis(
                sum(&Mix::filled),
                None,
                vec![(Coordinate::Plain(Term::Voids), -1.0)],
                0.0,
            ));
        }
        let recycled = sum(&curve::recycled);
        if recycled.iter().any(|&share| share > 0.0) {
            let slope = curve.map_or(0.0, |curve| curve.recycled);
            axes.push(axis(recycled, None, vec![(Coordinate::Plain(Term::Recycled), 1.0)], slope));
        }
        axes
    }

    /// One for each set of materials whose masses the layers read alike.
    fn mass_axes(&self, stock: &[Stocked], cements: &[usize], outlook: &Outlook) -> Vec<Axis> {
        let mut axes: Vec<Axis> = Vec::new();
        for (index, material) in stock.iter().enumerate() {
            let usable =
                material.known.filter(|part| !part.is_cement() || cements.contains(&index));
            let Some((part, layer)) = usable.zip(self.layer()) else { continue };
            let coordinates = Vec::from_iter(
                layer.per_kg(part.source).into_iter().map(|(own, weight)| (own, TONNE * weight)),
            );
            let thirst = Vec::from_iter(
                material.thirst.iter().map(|&(term, weight)| (term, TONNE * weight)),
            );
            if coordinates.is_empty() && thirst.is_empty() {
                continue;
            }
            let twin = axes
                .iter()
                .position(|axis| axis.coordinates == coordinates && axis.thirst == thirst);
            let place = twin.unwrap_or_else(|| {
                let presumption = if coordinates.is_empty() {
                    0.0
                } else {
                    TONNE * self.presumption(part, stock, outlook)
                };
                let input = Some(Input { a: vec![0.0; stock.len()], over: None });
                axes.push(Axis { input, coordinates, thirst, slope: 0.0, presumption });
                axes.len() - 1
            });
            axes[place].input.iter_mut().for_each(|input| input.a[index] = TONNE.recip());
        }
        axes
    }
}

/// A refinement reads a recipe as tables record it, and a free network as it sees it.
fn network_axes(net: &Net, stock: &[Stocked], is_refinement: bool) -> Vec<Axis> {
    let sum = |of: &[Ingredient]| {
        Vec::from_iter(
            stock
                .iter()
                .map(|each| if is_refinement { each.recorded } else { each.seen }.total(of)),
        )
    };
    let inputs = net.inputs.iter().map(|quantity| Input {
        a: sum(&quantity.of),
        over: (!quantity.over.is_empty()).then(|| sum(&quantity.over)),
    });
    inputs.map(|input| Axis { input: Some(input), ..Axis::default() }).collect()
}

fn trusted_kind(stock: &[Stocked], outlook: &Outlook) -> Option<Ingredient> {
    let Untested::Material(index) = outlook.trusted? else { return None };
    Some(stock[index].known?.source.ingredient)
}

/// The layers along some axes, of which the last is the constant. A plant adds water until the slump is
/// right, so the uncertainty of the water joins that of the strength.
fn correction(layer: &PlantLayer, stock: &Stock, axes: &[Axis], outlook: &Outlook) -> Correction {
    let trusted = trusted_kind(&stock.materials, outlook);
    let prior = |term: Term| {
        let is_trusted = trusted.is_some_and(|kind| term.is_of_untested(kind))
            || outlook.trusted == Some(Untested::Age) && term.is_of_age();
        if is_trusted { 0.0 } else { layer.priors.deviation(term) }
    };
    let is_trusted = |term| matches!(term, WaterTerm::Own(source) | WaterTerm::BeyondKnee(source) if Some(source.ingredient) == trusted);
    let tops = axes.iter().map(|axis| top_features(&axis.coordinates)).enumerate();
    let tops = Vec::from_iter(tops.filter(|(_, top)| {
        layer.top_from.is_some() && top.iter().any(|&(_, weight)| weight != 0.0)
    }));

    // The columns of the top come first, so that the factor's last row holds the constant alone.
    let of_tops = tops.iter().map(|(_, top)| (top.clone(), &[][..]));
    let columns = of_tops.chain(
        axes.iter()
            .map(|axis| (features(&axis.coordinates, outlook.equivalent_age), &axis.thirst[..])),
    );
    let columns = Vec::from_iter(columns.map(|(strength, water)| {
        (layer.beliefs.project(&strength, prior), stock.water.project(water, is_trusted))
    }));
    let count = columns.len();
    let mut gram = DMatrix::from_fn(count, count, |a, b| match (&columns[a], &columns[b]) {
        ((strength, water), other) if a >= b => {
            strength.covariance(&other.0) + outlook.per_litre.powi(2) * water.covariance(&other.1)
        }
        _ => 0.0,
    });
    gram[(count - 1, count - 1)] += layer.own_variance();
    gram += DMatrix::identity(count, count) * (JITTER * gram.trace());
    let root =
        gram.cholesky().expect("a Gram matrix plus a positive diagonal is definite").unpack();

    let in_top = |value: &dyn Fn(usize) -> f64| {
        let mut weights = vec![0.0; axes.len()];
        tops.iter().enumerate().for_each(|(column, (axis, _))| weights[*axis] = value(column));
        weights
    };
    Correction {
        shift: columns[tops.len()..].iter().map(|(strength, _)| strength.mean).collect(),
        bend: in_top(&|column| columns[column].0.mean),
        presumption: axes.iter().map(|axis| axis.presumption).collect(),
        rows: root
            .column_iter()
            .map(|row| row.iter().skip(tops.len()).copied().collect())
            .collect(),
        top_rows: (0..tops.len()).map(|row| in_top(&|column| root[(column, row)])).collect(),
    }
}
