//! The unit that an ERP keeps a material's stock in, which need not be that of its price.

use super::schema::{MaterialSpec, PriceUnit};
use crate::concrete::StockUnit;

/// A unit as an ERP names it. Remarks in brackets, as in `Gallon Liquid (US)`, are part of the name.
pub fn named(name: &str) -> Result<PriceUnit, String> {
    match crate::text::fold(name).as_str() {
        "gal(us)" | "gallonliquid(us)" => Ok(PriceUnit::Gallon),
        "ton" | "tons" => Err(format!("`{name}` may be 1000 kg or 2000 lb; write t or short_ton")),
        _ => name.parse(),
    }
}

/// `per` is the spec's own unit of price.
pub fn of(spec: &MaterialSpec, per: PriceUnit, density: f64) -> StockUnit {
    let listing = &spec.listing;
    let priced_by = listing.per.unwrap_or(per);
    let own = spec.stock_unit.as_deref();
    let stated = listing.stock.clone().or_else(|| Some((named(own?).ok()?, own?.to_owned())));
    // A name that is no known unit can only be the spec's word for its own `per`.
    let own = own.filter(|_| priced_by == per);
    let is_stated = stated.is_some() || own.is_some();
    let (unit, name) = stated.unwrap_or_else(|| {
        (priced_by, listing.unit_name.as_deref().or(own).unwrap_or(priced_by.name()).to_owned())
    });
    StockUnit { kg: unit.kg(density), name, is_stated }
}
