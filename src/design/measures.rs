//! Each named quantity as a function of the recipe.

use super::form::{Form, Fraction};
use super::limit::Measure;
use super::setting::Setting;
use crate::concrete::{CementFamily, Ingredient, Kind, Material};
use crate::spec::Quantity;
use crate::standards::Credit;

impl Setting<'_> {
    pub fn measure(&self, quantity: Quantity) -> Measure {
        let cement = || self.mass_of(Kind::Cement);
        let of_binder = |form: Form| Fraction::percent(form, self.binder());
        let additions = || self.binder().plus(-1.0, &cement());
        Measure::Fraction(match quantity {
            Quantity::WaterCement => self.water_cement(),
            Quantity::EquivalentCement => {
                let top = self.credited_cement(|credit| credit.k_for_content.unwrap_or(credit.k));
                Fraction { top, bottom: Vec::new() }
            }
            Quantity::Cement => cement().into(),
            Quantity::Binder => self.binder().into(),
            Quantity::Water => self.mass_of(Kind::Water).into(),
            Quantity::WaterBinder => {
                Fraction::over(self.form(Material::water_share), self.binder())
            }
            Quantity::WaterSaving => Fraction::percent(
                self.water_demand(|index| (-index).max(0.0)),
                self.water_demand(|index| index.max(0.0)),
            ),
            Quantity::Additions => {
                let ash_cap = if self.family() == CementFamily::Portland { 0.33 } else { 0.25 };
                let load =
                    self.mass_of(Kind::Slag).plus(1.0 / ash_cap, &self.mass_of(Kind::FlyAsh));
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
            Quantity::PassingHalf => self.passing(self.job.needs.size / 2.0),
            Quantity::PassingQuarter => self.passing(self.job.needs.size / 4.0),
            Quantity::FinenessModulus => self.fineness_modulus(),
            Quantity::Mortar => {
                let under_2_mm = |each: &Material| {
                    if each.kind.is_aggregate() { each.passing(2.0) } else { 1.0 }
                };
                self.litres(under_2_mm).shifted(10.0 * self.entrained_air()).into()
            }
            Quantity::Paste => self.litres(|each| f64::from(!each.kind.is_aggregate())).into(),
            Quantity::Fines => {
                self.form(|each| f64::from(each.kind.is_powder()) + each.passing(0.125)).into()
            }
            Quantity::Bins => return Measure::Bins,
            Quantity::Co2 => self.form(|each| each.co2.unwrap_or(0.0)).into(),
            Quantity::Cost => self.form(|each| each.price).into(),
        })
    }

    /// The volume of a share of each material.
    pub fn litres(&self, share: impl Fn(&Material) -> f64) -> Form {
        self.form(|material| material.litres_per_kg() * share(material))
    }

    pub fn form(&self, term: impl Fn(&Material) -> f64) -> Form {
        Form::of(&self.job.materials, term)
    }

    pub fn mass_of(&self, kind: Kind) -> Form {
        Form::mass(&self.job.materials, |material| material.kind == kind)
    }

    pub fn binder(&self) -> Form {
        Form::mass(&self.job.materials, |material| material.kind.is_binder())
    }

    pub fn aggregate(&self) -> Form {
        Form::mass(&self.job.materials, |material| material.kind.is_aggregate())
    }

    pub fn water_demand(&self, part: impl Fn(f64) -> f64) -> Form {
        Form { terms: self.water_indices.iter().copied().map(part).collect(), constant: 0.0 }
    }

    /// The sum of some ingredients, as the model sees them.
    pub fn sum_of(&self, ingredients: &[Ingredient]) -> Form {
        Form { terms: self.mixes.iter().map(|mix| mix.total(ingredients)).collect(), constant: 0.0 }
    }

    pub fn water_cement(&self) -> Fraction {
        Fraction {
            top: vec![self.form(Material::water_share)],
            bottom: self.credited_cement(|credit| credit.k),
        }
    }

    pub fn passing(&self, sieve: f64) -> Fraction {
        Fraction::percent(self.form(|material| material.passing(sieve)), self.aggregate())
    }

    /// The shares retained on ASTM's sieves from 0.15 mm, doubling, added up.
    pub fn fineness_modulus(&self) -> Fraction {
        let sieves = [0.15, 0.3, 0.6, 1.18, 2.36, 4.75, 9.5, 19.0, 37.5, 75.0];
        let retained = |material: &Material| {
            sieves.iter().map(|&sieve| 1.0 - material.passing(sieve)).sum::<f64>()
        };
        Fraction::over(
            self.form(|material| retained(material) * f64::from(material.kind.is_aggregate())),
            self.aggregate(),
        )
    }

    /// Cement with the additions that the standard credits.
    fn credited_cement(&self, k: impl Fn(&Credit) -> f64) -> Vec<Form> {
        self.cement_with(self.job.needs.standard.credit.iter().map(|(&addition, credit)| {
            let cap =
                credit.cap.as_ref().map(|caps| caps.get(&self.family()).copied().unwrap_or(0.0));
            (addition, k(credit), cap, credit.most)
        }))
    }

    /// Cement plus k times each addition, counted up to a share of the cement and up to a mass.
    /// The sum is the least of the forms returned.
    pub fn cement_with(
        &self,
        credits: impl Iterator<Item = (Ingredient, f64, Option<f64>, Option<f64>)>,
    ) -> Vec<Form> {
        let cement = self.mass_of(Kind::Cement);
        let mut sums = vec![cement.clone()];
        for (addition, k, cap, most) in credits {
            let mass = Form::mass(&self.job.materials, |material| {
                material.kind.ingredient() == Some(addition)
            });
            if mass.is_zero() || cap == Some(0.0) {
                continue;
            }
            let caps = [
                cap.map(|cap| cement.clone().times(cap)),
                most.map(|most| Form::constant(&self.job.materials, most)),
            ];
            let counted: Vec<Form> = [Some(mass)].into_iter().chain(caps).flatten().collect();
            sums = sums
                .iter()
                .flat_map(|sum| counted.iter().map(|part| sum.clone().plus(k, part)))
                .collect();
        }
        sums
    }
}
