//! The quantities that `[limits]` can name, each defined once.

use super::form::{Form, Fraction};
use super::limit::{Limit, Measure, Side};
use super::setting::Setting;
use crate::concrete::{CementFamily, Ingredient, Kind, Material};
use crate::error::{Error, Result, ensure};
use crate::spec::{LimitSpec, measured};
use crate::standards::Credit;
use crate::text::unknown;
use crate::units::{Dimension, Units};

pub struct Quantity {
    pub name: &'static str,
    label: &'static str,
    dimension: Dimension,
    /// The sides on which a limit keeps the problem convex, and the most that makes sense.
    sides: &'static [Side],
    most: f64,
    measure: fn(&Setting<'_>) -> Measure,
}

const BOTH: &[Side] = &Side::BOTH;

const fn quantity(
    name: &'static str,
    label: &'static str,
    (dimension, most): (Dimension, f64),
    sides: &'static [Side],
    measure: fn(&Setting<'_>) -> Measure,
) -> Quantity {
    Quantity { name, label, dimension, sides, most, measure }
}

const KG: (Dimension, f64) = (Dimension::Content, 10_000.0);
const LITRES: (Dimension, f64) = (Dimension::Share, 1000.0);
const RATIO: (Dimension, f64) = (Dimension::Ratio, 10.0);
const PERCENT: (Dimension, f64) = (Dimension::Percent, 100.0);

fn of(fraction: impl Into<Fraction>) -> Measure {
    Measure::Fraction(fraction.into())
}

pub static QUANTITIES: [Quantity; 24] = [
    quantity("water_cement", "water/cement ratio", RATIO, &[Side::Max], |setting| {
        of(setting.water_cement())
    }),
    quantity("equivalent_cement", "cement with credited additions", KG, &[Side::Min], |setting| {
        of(Fraction {
            top: setting.credited_cement(|credit| credit.k_for_content.unwrap_or(credit.k)),
            bottom: Vec::new(),
        })
    }),
    quantity("cement", "cement", KG, BOTH, |setting| of(setting.mass_of(Kind::Cement))),
    quantity("binder", "binder", KG, BOTH, |setting| of(setting.binder())),
    quantity("water", "water", KG, BOTH, |setting| of(setting.mass_of(Kind::Water))),
    quantity("water_binder", "water/binder ratio", RATIO, BOTH, |setting| {
        of(Fraction::over(setting.form(Material::water_share), setting.binder()))
    }),
    quantity("water_saving", "water saved by reducers", PERCENT, BOTH, |setting| {
        of(Fraction::percent(
            setting.water_demand(|index| (-index).max(0.0)),
            setting.water_demand(|index| index.max(0.0)),
        ))
    }),
    quantity("additions", "additions over what the cement carries", RATIO, BOTH, |setting| {
        let ash_cap = if setting.family() == CementFamily::Portland { 0.33 } else { 0.25 };
        of(Fraction::over(
            setting.mass_of(Kind::Slag).plus(1.0 / ash_cap, &setting.mass_of(Kind::FlyAsh)),
            setting.mass_of(Kind::Cement),
        ))
    }),
    quantity("silica_fume_cement", "silica fume, of the cement", PERCENT, BOTH, |setting| {
        of(Fraction::percent(setting.mass_of(Kind::SilicaFume), setting.mass_of(Kind::Cement)))
    }),
    quantity("addition_share", "additions, of the binder", PERCENT, BOTH, |setting| {
        of(Fraction::percent(
            setting.binder().plus(-1.0, &setting.mass_of(Kind::Cement)),
            setting.binder(),
        ))
    }),
    quantity(
        "blend_additions",
        "additions to a blended cement, of the binder",
        PERCENT,
        &[Side::Max],
        |setting| {
            let additions = setting.binder().plus(-1.0, &setting.mass_of(Kind::Cement));
            of(Fraction::percent(
                additions.times(f64::from(setting.family() == CementFamily::Blended)),
                setting.binder(),
            ))
        },
    ),
    quantity("fly_ash_share", "fly ash, of the binder", PERCENT, BOTH, |setting| {
        of(setting.share_of_binder(Kind::FlyAsh))
    }),
    quantity("slag_share", "slag, of the binder", PERCENT, BOTH, |setting| {
        of(setting.share_of_binder(Kind::Slag))
    }),
    quantity("silica_fume_share", "silica fume, of the binder", PERCENT, BOTH, |setting| {
        of(setting.share_of_binder(Kind::SilicaFume))
    }),
    quantity("sand_share", "aggregate passing 2 mm", PERCENT, BOTH, |setting| {
        of(setting.passing(2.0))
    }),
    quantity("passing_half", "aggregate passing half its largest size", PERCENT, BOTH, |setting| {
        of(setting.passing(setting.job.needs.size / 2.0))
    }),
    quantity(
        "passing_quarter",
        "aggregate passing a quarter of its largest size",
        PERCENT,
        BOTH,
        |setting| of(setting.passing(setting.job.needs.size / 4.0)),
    ),
    quantity("fineness_modulus", "fineness modulus of the blend", RATIO, BOTH, |setting| {
        of(setting.fineness_modulus())
    }),
    quantity("mortar", "mortar", LITRES, BOTH, |setting| {
        let under_2_mm = |material: &Material| {
            if material.kind.is_aggregate() { material.passing(2.0) } else { 1.0 }
        };
        of(setting
            .form(|material| material.litres_per_kg() * under_2_mm(material))
            .shifted(10.0 * setting.entrained_air()))
    }),
    quantity("paste", "paste", LITRES, BOTH, |setting| {
        of(setting
            .form(|material| material.litres_per_kg() * f64::from(!material.kind.is_aggregate())))
    }),
    quantity("fines", "fines", KG, BOTH, |setting| {
        of(setting.form(|material| f64::from(material.kind.is_powder()) + material.passing(0.125)))
    }),
    quantity("bins", "aggregates in use", (Dimension::Count, 100.0), &[Side::Max], |_| {
        Measure::Bins
    }),
    quantity("co2", "CO2e", KG, BOTH, |setting| {
        of(setting.form(|material| material.co2.unwrap_or(0.0)))
    }),
    quantity("cost", "cost", (Dimension::Cost, 1e11), BOTH, |setting| {
        of(setting.form(|material| material.price))
    }),
];

impl Quantity {
    pub fn limit(&self, setting: &Setting<'_>) -> Limit {
        Limit::new(self.name, self.label, self.dimension, (self.measure)(setting))
    }
}

/// An entry of the spec's `[limits]`, in SI.
#[derive(Clone, Debug)]
pub struct UserLimit {
    pub name: &'static str,
    pub bounds: [Option<f64>; 2],
}

impl UserLimit {
    pub fn new(name: &str, spec: &LimitSpec, units: Units) -> Result<Self> {
        let Some(quantity) = QUANTITIES.iter().find(|quantity| quantity.name == name) else {
            let known = Vec::from_iter(QUANTITIES.iter().map(|quantity| quantity.name));
            return Err(Error::invalid(
                format_args!("limits.{name}"),
                unknown("key", name, &known),
            ));
        };
        let mut bounds = [None; 2];
        for (side, amount) in [(Side::Min, &spec.min), (Side::Max, &spec.max)] {
            let key = format!("limits.{name}.{}", side.key());
            let value =
                measured(&key, amount.as_ref(), (quantity.dimension, units), 0.0..=quantity.most)?;
            ensure!(
                value.is_none() || quantity.sides.contains(&side),
                key,
                "`{name}` takes only a `{}`",
                quantity.sides[0].key()
            );
            if let Some(value) = value {
                ensure!(
                    quantity.dimension != Dimension::Count || value.fract() == 0.0,
                    key,
                    "expected a whole number, found {value}"
                );
                let is_share = quantity.dimension == Dimension::Percent
                    && amount.as_ref().is_some_and(|amount| amount.bare().is_some());
                let fraction = is_share && value > 0.0 && value < 1.0;
                ensure!(
                    !fraction,
                    key,
                    "expected per cent, such as {:.0}, found {value}",
                    100.0 * value
                );
            }
            bounds[side as usize] = value;
        }
        if let (Some(min), Some(max)) = (&spec.min, &spec.max) {
            ensure!(
                bounds[0] <= bounds[1],
                format!("limits.{name}.min"),
                "expected at most `max` ({max}), found {min}"
            );
        }
        Ok(Self { name: quantity.name, bounds })
    }
}

/// The forms that the quantities are made of.
impl Setting<'_> {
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

    fn share_of_binder(&self, kind: Kind) -> Fraction {
        Fraction::percent(self.mass_of(kind), self.binder())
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
