//! Each named quantity as a function of the recipe.

use super::affine::{Affine, Fraction};
use super::candidate::{Bend, Candidate};
use super::definition::Expression;
use crate::concrete::{CementFamily, ChangeGroup, Ingredient, Kind, Material, heat};
use crate::spec::Quantity;
use crate::standards::Credit;

/// The litres of water that a litre saved by a reducer is worth to a rich paste's flow.
const FLOW_OF_SAVING: f64 = 0.8;

impl Candidate<'_> {
    pub fn expression(&self, quantity: Quantity) -> Expression {
        let cement = || self.mass_of(Kind::Cement);
        let of_binder = |form: Affine| Fraction::percent(form, self.binder());
        let additions = || self.binder().plus(-1.0, &cement());
        Expression::Fraction(match quantity {
            Quantity::WaterCement => self.water_cement(),
            Quantity::EquivalentCement => {
                let top = self.credited_cement(|credit| credit.k_for_content.unwrap_or(credit.k));
                Fraction { top, bottom: Vec::new() }
            }
            Quantity::Cement => cement().into(),
            Quantity::Binder => self.binder().into(),
            Quantity::Water => self.mixing_water().into(),
            Quantity::WaterBinder => Fraction::over(self.sum(Material::water_share), self.binder()),
            Quantity::WaterSaving => {
                Fraction::percent(self.water.saving(), self.water.gross.clone())
            }
            Quantity::Additions => {
                let column = usize::from(self.family() != CementFamily::Portland);
                let carried = |each: &Material| Some(each.kind.powder()?.carried?[column]);
                let load = self.sum(|each| carried(each).map_or(0.0, f64::recip));
                Fraction::over(load, cement())
            }
            Quantity::SilicaFumeCement => {
                Fraction::percent(self.mass_of(Kind::SilicaFume), cement())
            }
            Quantity::AdditionShare => of_binder(additions()),
            Quantity::BlendAdditions => {
                of_binder(additions().times(f64::from(self.family() == CementFamily::Blended)))
            }
            Quantity::FlyAshShare => of_binder(self.mass_of(Kind::FlyAsh)),
            Quantity::SlagShare => of_binder(self.mass_of(Kind::Slag)),
            Quantity::SilicaFumeShare => of_binder(self.mass_of(Kind::SilicaFume)),
            Quantity::SandShare => self.passing(2.0),
            Quantity::PassingHalf => self.passing(self.size() / 2.0),
            Quantity::PassingQuarter => self.passing(self.size() / 4.0),
            Quantity::FinenessModulus => self.fineness_modulus(),
            Quantity::Mortar => {
                let under_2_mm = |each: &Material| {
                    if each.kind.is_aggregate() { each.passing(2.0) } else { 1.0 }
                };
                self.litres(under_2_mm).shifted(10.0 * self.placing.entrained_air).into()
            }
            Quantity::Paste => self.litres(|each| f64::from(!each.kind.is_aggregate())).into(),
            Quantity::Fines => self.fines(0.125).into(),
            Quantity::FineMortar => self.fines(0.25).into(),
            Quantity::WaterPowder => {
                let powder =
                    self.litres(|each| f64::from(each.kind.is_powder()) + each.passing(0.125));
                Fraction::over(self.sum(Material::water_share), powder)
            }
            Quantity::Stone => {
                self.litres(|each| f64::from(each.kind.is_aggregate()) - each.passing(4.0)).into()
            }
            Quantity::RecycledShare => Fraction::percent(
                self.sum(|each| f64::from(each.is_recycled())),
                self.mass_of(Kind::Coarse),
            ),
            Quantity::Chloride => Fraction {
                top: vec![self.sum(|each| each.chloride.unwrap_or(0.0))],
                bottom: self.credited_cement(|_| 1.0),
            },
            Quantity::Alkali => self.sum(|each| each.alkali.unwrap_or(0.0) / 100.0).into(),
            Quantity::TemperatureRise => self.sum(heat::temperature_rise).into(),
            Quantity::Blend => return Expression::Distance(self.blend_distance()),
            Quantity::PasteFlow => {
                let water =
                    self.sum(Material::water_share).plus(FLOW_OF_SAVING, &self.water.saving());
                Fraction::over(water, self.binder())
            }
            Quantity::Reducers => {
                return Expression::InUse(self.indices(|kind| kind == Kind::WaterReducer));
            }
            Quantity::Bins => return Expression::InUse(self.indices(Kind::is_aggregate)),
            Quantity::Co2 => self.sum(|each| each.co2.unwrap_or(0.0)).into(),
            Quantity::Cost => self.sum(|each| each.price).into(),
            Quantity::Change => {
                return Expression::Greatest(
                    ChangeGroup::LIMITED.map(|group| self.change(group)).into(),
                );
            }
        })
    }

    /// The % by which a group differs from the job's recipe, as |x − r| = 2 max(0, x − r) − (x − r).
    fn change(&self, group: ChangeGroup) -> Affine {
        let (materials, today) =
            (self.job.materials(), self.job.recipe.as_deref().unwrap_or_default());
        let (weights, mut change) = (ChangeGroup::weights(materials, today), self.constant(0.0));
        for (index, kg) in today
            .iter()
            .enumerate()
            .filter(|&(index, _)| ChangeGroup::of(materials[index].kind) == group)
        {
            let weight = weights[index];
            match self.unknown_of(Bend::Change(index)) {
                Some(more) => (change.terms[more], change.terms[index]) = (2.0 * weight, -weight),
                None => change.terms[index] = weight,
            }
            change.constant += weight * kg;
        }
        change
    }

    /// The volume of a share of each material.
    pub fn litres(&self, share: impl Fn(&Material) -> f64) -> Affine {
        self.sum(|material| material.litres_per_kg() * share(material))
    }

    /// With the air.
    pub fn volume(&self) -> Affine {
        self.litres(|_| 1.0).shifted(10.0 * self.conditions.air)
    }

    /// From the term of each material that it may use, by its index.
    pub fn weighted(&self, term: impl Fn(usize) -> f64) -> Affine {
        let mut sum = self.constant(0.0);
        self.usable_indices.iter().for_each(|&index| sum.terms[index] = term(index));
        sum
    }

    /// The sum over the materials that it may use of their mass times a figure.
    pub fn sum(&self, term: impl Fn(&Material) -> f64) -> Affine {
        self.weighted(|index| term(&self.job.materials()[index]))
    }

    /// The mass of the powder, and of the aggregate that passes a sieve.
    pub fn fines(&self, sieve: f64) -> Affine {
        self.sum(|each| each.fines(sieve))
    }

    pub fn has(&self, kind: Kind) -> bool {
        self.may_use_any(|material| material.kind == kind)
    }

    pub fn may_use_any(&self, is_chosen: impl Fn(&Material) -> bool) -> bool {
        self.usable_indices.iter().any(|&index| is_chosen(&self.job.materials()[index]))
    }

    /// The % of the water that the best of its reducers can save.
    pub fn best_reduction(&self) -> Option<f64> {
        let reducers = self.water.savings.iter().map(|&(index, _)| &self.job.materials()[index]);
        reducers.filter_map(Material::water_reduction).reduce(f64::max)
    }

    /// The share of the cement up to which the standard counts an addition. None if all of it counts.
    pub fn credit_cap(&self, addition: Ingredient) -> Option<f64> {
        let needs = &self.job.needs;
        let is_barred = needs.exposures.iter().any(|(_, each)| each.no_credit.contains(&addition));
        match needs.standard.credit.get(&addition).filter(|_| !is_barred) {
            Some(credit) => credit.cap.as_ref().map(|caps| caps.least_of(self.cement_types())),
            None => Some(0.0),
        }
    }

    pub fn constant(&self, value: f64) -> Affine {
        Affine { terms: vec![0.0; self.job.materials().len() + self.hinges.len()], constant: value }
    }

    pub fn mass(&self, index: usize) -> Affine {
        let mut mass = self.constant(0.0);
        mass.terms[index] = 1.0;
        mass
    }

    pub fn mass_of(&self, kind: Kind) -> Affine {
        self.sum(|material| f64::from(material.kind == kind))
    }

    /// All water but the reducers', whose savings allow for theirs.
    pub fn mixing_water(&self) -> Affine {
        self.sum(|each| if each.kind == Kind::WaterReducer { 0.0 } else { each.water_share() })
    }

    pub fn binder(&self) -> Affine {
        self.sum(|material| f64::from(material.kind.is_binder()))
    }

    pub fn aggregate(&self) -> Affine {
        self.sum(|material| f64::from(material.kind.is_aggregate()))
    }

    pub fn indices(&self, chosen: impl Fn(Kind) -> bool) -> Vec<usize> {
        let materials = self.job.materials();
        self.usable_indices.iter().copied().filter(|&index| chosen(materials[index].kind)).collect()
    }

    pub fn water_cement(&self) -> Fraction {
        Fraction {
            top: vec![self.sum(Material::water_share)],
            bottom: self.credited_cement(|credit| credit.k),
        }
    }

    pub fn passing(&self, sieve: f64) -> Fraction {
        Fraction::percent(self.sum(|material| material.passing(sieve)), self.aggregate())
    }

    /// The shares retained on ASTM's sieves from 0.15 mm, doubling, added up.
    pub fn fineness_modulus(&self) -> Fraction {
        let sieves = [0.15, 0.3, 0.6, 1.18, 2.36, 4.75, 9.5, 19.0, 37.5, 75.0];
        let retained = |material: &Material| {
            sieves.iter().map(|&sieve| 1.0 - material.passing(sieve)).sum::<f64>()
        };
        Fraction::over(
            self.sum(|material| retained(material) * f64::from(material.kind.is_aggregate())),
            self.aggregate(),
        )
    }

    /// Cement plus k times each addition that the standard credits, counted up to a share of the
    /// cement and up to a mass. The sum is the least of the functions returned.
    fn credited_cement(&self, k: impl Fn(&Credit) -> f64) -> Vec<Affine> {
        let cement = self.mass_of(Kind::Cement);
        let mut sums = vec![cement.clone()];
        for (&addition, credit) in &self.job.needs.standard.credit {
            let cap = self.credit_cap(addition);
            let mass = self.sum(|material| f64::from(material.kind.ingredient() == Some(addition)));
            if mass.is_zero() || cap == Some(0.0) {
                continue;
            }
            let caps = [
                cap.map(|cap| cement.clone().times(cap)),
                credit.most.map(|most| self.constant(most)),
            ];
            let counted: Vec<Affine> = [Some(mass)].into_iter().chain(caps).flatten().collect();
            let with_each = |sum: &Affine| {
                Vec::from_iter(counted.iter().map(|part| sum.clone().plus(k(credit), part)))
            };
            sums = sums.iter().flat_map(with_each).collect();
        }
        sums
    }
}
