//! The water that a recipe demands, for fitting and for designing. The figures are typical values, not a
//! standard's.

use super::air;
use super::consistency::{Consistency, Wetness};
use super::envelope::SIEVES;
use super::grading::Grading;
use super::material::{Kind, Material, Properties, Shape, USUAL_AGGREGATE_DENSITY};
use super::maturity::STANDARD_TEMPERATURE;

/// Litres for a kilogram of rounded aggregate, from the sieve before to each of [`SIEVES`], at
/// consistencies K1 to K5.
const FRACTIONS: [[f64; 5]; 10] = [
    [0.184, 0.215, 0.239, 0.265, 0.296],
    [0.094, 0.110, 0.122, 0.137, 0.151],
    [0.064, 0.076, 0.084, 0.095, 0.112],
    [0.045, 0.053, 0.058, 0.065, 0.077],
    [0.033, 0.039, 0.043, 0.048, 0.058],
    [0.025, 0.029, 0.032, 0.037, 0.044],
    [0.020, 0.023, 0.026, 0.029, 0.034],
    [0.015, 0.018, 0.020, 0.023, 0.027],
    [0.013, 0.015, 0.016, 0.018, 0.022],
    [0.010, 0.012, 0.013, 0.015, 0.018],
];
const POWDER: [f64; 5] = [0.23, 0.25, 0.27, 0.29, 0.31];
/// S4 and S5 lie beyond the table, and take its last column times this.
const BEYOND_K5: [f64; 2] = [1.06, 1.11];
const CRUSHED: f64 = 1.15;

/// The ordinary formula is fitted to the mean of four handbooks. Its litres at a slump of 90 mm, and for a
/// unit of the slump's scale, are each for 20 mm and for a doubling of the size.
const BASE: [f64; 2] = [103.0, -12.9];
const SLUMP_SLOPE: [f64; 2] = [14.3, -1.4];
/// The share of Stern's K4 water for the aggregate that joins them.
const OF_STERN: f64 = 0.96;
/// For a litre of crushed aggregate under and over 4 mm, and for a kilogram of recycled aggregate.
const CRUSHED_LITRE: [f64; 2] = [0.050, 0.039];
const RECYCLED: f64 = 0.008;
/// Rules of thumb, for a kelvin of the fresh concrete and a minute of haul.
const PER_KELVIN: f64 = 0.8;
const PER_MINUTE: f64 = 0.12;
/// In mm.
const CONE: f64 = 300.0;
const CONE_ROOM: f64 = 20.0;
pub const SLUMP_RANGE: [f64; 2] = [0.0, 285.0];

/// A reducer's stated saving is taken to be for a mix of this much water and binder.
const REFERENCE_WATER: f64 = 200.0;
const REFERENCE_BINDER: f64 = 350.0;
/// Stern's index holds for this much powder, in kg. Public sets of slumps show that each kilogram more
/// asks for only 0 to 0.12 L, where his index gives 0.3.
pub const USUAL_POWDER: f64 = 320.0;
const FURTHER_POWDER: f64 = 0.08;
/// This share of a reducer's largest dose gives this share of its saving: about the square root.
const KNEE: (f64, f64) = (0.5, 0.72);

/// The litres that a kilogram of a reducer saves, up to `knee` kg and beyond that.
#[derive(Clone, Copy, Debug)]
pub struct DoseCurve {
    pub knee: f64,
    pub at_first: f64,
    pub beyond: f64,
    /// % of the binder.
    pub max_dose: f64,
}

impl DoseCurve {
    fn new(max_dose: f64, water_reduction: f64) -> Self {
        let (mean, (dose, saving)) = (mean_saving(max_dose, water_reduction), KNEE);
        let knee = dose * max_dose / 100.0 * REFERENCE_BINDER;
        Self {
            knee,
            at_first: mean * saving / dose,
            beyond: mean * (1.0 - saving) / (1.0 - dose),
            max_dose,
        }
    }

    pub fn saving(&self, kg: f64) -> f64 {
        self.at_first * kg.min(self.knee) + self.beyond * (kg - self.knee).max(0.0)
    }

    /// None for other materials, and for a reducer with an index of its own.
    pub fn of(material: &Material) -> Option<Self> {
        match material.properties {
            Properties::Reducer { max_dose, water_reduction, .. }
                if material.water_demand.is_none() =>
            {
                Some(Self::new(max_dose, water_reduction))
            }
            _ => None,
        }
    }
}

fn read(row: &[f64; 5], wetness: Wetness) -> f64 {
    wetness.between(|step| {
        row[step.min(4)] * step.checked_sub(5).map_or(1.0, |beyond| BEYOND_K5[beyond])
    })
}

/// Stern's index of rounded aggregate of the usual density.
fn grading_index(grading: &Grading, wetness: Wetness) -> f64 {
    let mut passed = 0.0;
    let mut index = 0.0;
    for (position, (&sieve, fraction)) in SIEVES.iter().zip(&FRACTIONS).enumerate() {
        let passing = if position + 1 == SIEVES.len() { 100.0 } else { grading.passing(sieve) };
        index += (passing - passed) / 100.0 * read(fraction, wetness);
        passed = passing;
    }
    index
}

/// A slump in mm on the scale along which the water is straight: the logit of its share of the cone's
/// height, with some room at each end. Zero is 90 mm.
pub fn slump_scale(slump: f64) -> f64 {
    let logit = |slump: f64| ((slump + CONE_ROOM) / (CONE + CONE_ROOM - slump)).ln();
    logit(slump.clamp(SLUMP_RANGE[0], SLUMP_RANGE[1])) - logit(90.0)
}

/// The inverse of [`slump_scale`].
pub fn slump_at(scale: f64) -> f64 {
    let odds = scale.min(20.0).exp() * (90.0 + CONE_ROOM) / (CONE + CONE_ROOM - 90.0);
    (((CONE + CONE_ROOM) * odds - CONE_ROOM) / (1.0 + odds)).clamp(SLUMP_RANGE[0], SLUMP_RANGE[1])
}

/// All that the water demand depends on besides the masses.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placing {
    /// In mm.
    pub slump: f64,
    pub size: f64,
    pub wetness: Wetness,
    /// % of the volume.
    pub entrained_air: f64,
    /// °C of the fresh concrete, and the minutes from mixing to where the slump counts.
    pub temperature: f64,
    pub haul: f64,
    /// Whether Stern's indices alone give the demand, as in the textbook method.
    pub is_stern: bool,
}

impl Placing {
    pub fn new(slump: f64, size: f64, is_stern: bool) -> Self {
        let (wetness, temperature) = (Wetness::of_slump(slump), STANDARD_TEMPERATURE);
        Self { slump, size, wetness, entrained_air: 0.0, temperature, haul: 0.0, is_stern }
    }

    /// A cement with an index of its own asks for Stern's method.
    pub fn of_materials<'a>(self, mut materials: impl Iterator<Item = &'a Material>) -> Self {
        let has_own_index =
            materials.any(|each| each.kind == Kind::Cement && each.water_demand.is_some());
        Self { is_stern: self.is_stern || has_own_index, ..self }
    }

    /// The doublings of the largest size from 20 mm.
    fn coarseness(&self) -> f64 {
        (self.size.max(4.0) / 20.0).log2()
    }

    /// The litres for a unit of the [`slump_scale`].
    pub fn slump_slope(&self) -> f64 {
        SLUMP_SLOPE[0] + SLUMP_SLOPE[1] * self.coarseness()
    }

    /// What entrained air does to the whole demand.
    pub fn air_factor(&self) -> f64 {
        air::water_factor(self.entrained_air)
    }

    /// The litres that no mass changes.
    pub fn constant(&self) -> f64 {
        let of_the_day =
            PER_KELVIN * (self.temperature - STANDARD_TEMPERATURE) + PER_MINUTE * self.haul;
        let ordinary =
            BASE[0] + BASE[1] * self.coarseness() + self.slump_slope() * slump_scale(self.slump)
                - FURTHER_POWDER * USUAL_POWDER;
        of_the_day + if self.is_stern { 0.0 } else { ordinary }
    }

    /// The litres for a kilogram of a material. A reducer's is negative, and its mean over all its doses.
    pub fn index(&self, material: &Material) -> f64 {
        let by_stern = read(&POWDER, self.wetness);
        match (material.kind.powder(), &material.properties, material.water_demand) {
            (Some(powder), _, own) => {
                own.unwrap_or(by_stern + powder.thirst[0])
                    - if self.is_stern { 0.0 } else { by_stern - FURTHER_POWDER }
            }
            (.., Some(own)) => own,
            (_, Properties::Aggregate(aggregate), _) => {
                let (is_crushed, by_volume) =
                    (aggregate.shape == Shape::Crushed, USUAL_AGGREGATE_DENSITY / material.density);
                if self.is_stern {
                    return grading_index(&aggregate.grading, self.wetness)
                        * by_volume
                        * if is_crushed { CRUSHED } else { 1.0 };
                }
                let fine = material.passing(4.0);
                let crushed = f64::from(is_crushed)
                    * (CRUSHED_LITRE[0] * fine + CRUSHED_LITRE[1] * (1.0 - fine));
                OF_STERN * grading_index(&aggregate.grading, Consistency::K4.into()) * by_volume
                    + crushed * material.litres_per_kg()
                    + RECYCLED * f64::from(material.is_recycled())
            }
            (_, &Properties::Reducer { max_dose, water_reduction, .. }, _) => {
                -mean_saving(max_dose, water_reduction)
            }
            // Wash water's solids are no water, and ask for some as any powder does.
            _ if material.kind == Kind::Water => material.fines(0.0) * (1.0 + FURTHER_POWDER),
            _ => -material.water_share(),
        }
    }

    /// The litres that some masses ask for. Reducers save no more than the best of them states.
    pub fn demand<'a>(&self, masses: impl Iterator<Item = (&'a Material, f64)>) -> f64 {
        let (mut gross, mut saving, mut best) = (self.constant(), 0.0, 0.0);
        for (material, kg) in masses {
            let own = self.index(material) * kg;
            match material.water_reduction() {
                Some(percent) => {
                    saving += DoseCurve::of(material).map_or(-own, |curve| curve.saving(kg));
                    best = percent.max(best);
                }
                None => gross += own,
            }
        }
        self.air_factor() * (gross - saving.min(best / 100.0 * gross))
    }
}

fn mean_saving(max_dose: f64, water_reduction: f64) -> f64 {
    water_reduction * REFERENCE_WATER / (max_dose * REFERENCE_BINDER)
}
