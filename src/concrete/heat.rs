//! The heat that a binder gives off, as the temperature rise of concrete that loses none.
//!
//! After Gajda, "Mass Concrete for Buildings and Bridges" (PCA, 2007). It is an estimate for
//! comparing binders, and no substitute for a thermal analysis.

use super::material::Material;
use super::mix::Ingredient;
use super::powder::PowderKind;

/// K for each kg/m³ of Portland cement.
const RISE_OF_CEMENT: f64 = 0.15;

/// Burnt shale, which is no kind of powder here, counts as fly ash.
fn relative_heat(ingredient: Option<Ingredient>) -> f64 {
    PowderKind::of(ingredient.unwrap_or(Ingredient::FlyAsh)).map_or(0.0, |powder| powder.heat)
}

/// K for each kg/m³ of a material. A blended cement is taken to hold as much clinker as its type allows.
pub fn temperature_rise(material: &Material) -> f64 {
    let relative = match material.cement_type() {
        Some(cement_type) => {
            let (share, constituents) = cement_type.least_replaced();
            1.0 - share + share * constituents.map(relative_heat).fold(0.0, f64::max)
        }
        None => material.kind.powder().map_or(0.0, |powder| powder.heat),
    };
    RISE_OF_CEMENT * relative
}
