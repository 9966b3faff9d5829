//! How much of an admixture, or of wash water, is not water.

use super::percent_of_binder;
use super::schema::{MaterialSpec, PriceUnit};
use crate::concrete::Kind;
use crate::error::{Result, within};
use crate::units::{Dimension, Units, rounded};

/// EN 206 counts the water of liquid admixtures from this many litres on.
const NOTABLE_LITRES: f64 = 3.0;
const USUAL_BINDER: f64 = 350.0;
const USUAL_SOLIDS: f64 = 30.0;
/// In kg/m³: of solutions in water, of the cleanest wash water, and of its solids (EN 1008).
const SOLUTIONS: std::ops::RangeInclusive<f64> = 1000.0..=1500.0;
const CLEAN: f64 = 1010.0;
const SLUDGE: f64 = 2100.0;

#[derive(Default)]
pub struct Solids {
    pub percent: Option<f64>,
    pub caution: Option<String>,
}

impl Solids {
    pub fn of(
        id: &str,
        spec: &MaterialSpec,
        kind: Kind,
        density: f64,
        units: Units,
    ) -> Result<Self> {
        within("solids", spec.solids, 0.0..=if kind == Kind::Water { 25.0 } else { 100.0 })?;
        let percent = match (kind, spec.solids) {
            (Kind::WaterReducer, _) => None,
            (Kind::Water, None) if density > CLEAN => {
                Some(rounded(100.0 * (density - 1000.0) / (SLUDGE - 1000.0) * SLUDGE / density, 1))
            }
            // To count too much water is safe, and to count none is not.
            (Kind::Other, None) if is_large_liquid_dose(spec, density, units) => {
                let caution = format!(
                    "How much of {id} is water? It is taken as a liquid with {USUAL_SOLIDS} % of solids, and the rest counts in the w/c. Give its `solids`, or 100 if it is dry."
                );
                return Ok(Self { percent: Some(USUAL_SOLIDS), caution: Some(caution) });
            }
            (_, stated) => stated,
        };
        Ok(Self { percent, caution: None })
    }
}

fn is_large_liquid_dose(spec: &MaterialSpec, density: f64, units: Units) -> bool {
    let by_mass = spec.kg.as_ref().and_then(|kg| kg.si(Dimension::Content, units).ok());
    let by_dose =
        || Some(percent_of_binder(spec.dose.as_ref()?, density).ok()? / 100.0 * USUAL_BINDER);
    let name = spec.name.as_deref().unwrap_or_default().to_lowercase();
    let is_fibre =
        ["fibre", "fiber", "faser", "fibra", "vezel"].iter().any(|word| name.contains(word));
    let is_metered =
        matches!(spec.per, Some(PriceUnit::Litre | PriceUnit::Gallon | PriceUnit::CubicMetre));
    let litres = by_mass.or_else(by_dose).map(|kg| 1000.0 * kg / density);
    litres > Some(NOTABLE_LITRES) && (is_metered || SOLUTIONS.contains(&density) && !is_fibre)
}
