//! The heat that a binder gives off, as the temperature rise of concrete that loses none.
//!
//! After Gajda, "Mass Concrete for Buildings and Bridges" (PCA, 2007). It is an estimate for
//! comparing binders, and no substitute for a thermal analysis.

use super::material::Material;
use super::mix::Ingredient;

/// K for each kg/m³ of Portland cement.
const RISE_OF_CEMENT: f64 = 0.15;

/// The heat of an ingredient, as a share of Portland cement's. Slag's is the middle of Gajda's
/// 0.8 to 1, which keeps the rise linear.
fn relative_heat(ingredient: Option<Ingredient>) -> f64 {
    match ingredient {
        Some(Ingredient::Cement) => 1.0,
        Some(Ingredient::Slag) => 0.9,
        Some(Ingredient::SilicaFume) => 1.2,
        Some(Ingredient::FlyAsh) | None => 0.5,
        Some(_) => 0.0,
    }
}

/// K for each kg/m³ of a material. A blended cement is taken to hold as much clinker as its type allows.
pub fn temperature_rise(material: &Material) -> f64 {
    let relative = match material.cement_type() {
        Some(cement_type) => {
            let (share, constituents) = cement_type.least_replaced();
            1.0 - share + share * constituents.map(relative_heat).fold(0.0, f64::max)
        }
        None if material.kind.is_binder() => relative_heat(material.kind.ingredient()),
        None => 0.0,
    };
    RISE_OF_CEMENT * relative
}
