//! A material's CO2e as it arrives at the works.

use super::epd::Declaration;
use super::measured;
use super::schema::MaterialSpec;
use crate::error::{Result, ensure, within};
use crate::record::today;
use crate::units::{Dimension, Units};

/// kg of CO2e for a tonne and a kilometre by lorry, with the way back.
const LORRY: f64 = 0.1;

/// For a kilogram.
pub struct Carbon {
    pub total: Option<f64>,
    pub of_transport: Option<f64>,
    pub source: Option<String>,
    pub caution: Option<String>,
}

impl Carbon {
    pub fn of(id: &str, spec: &MaterialSpec, units: Units) -> Result<Self> {
        ensure!(spec.co2.is_none() || spec.epd.is_none(), "epd", "give `co2` or `epd`, not both");
        ensure!(
            spec.transport_co2.is_none() || spec.distance.is_some(),
            "transport_co2",
            "this needs a `distance`"
        );
        within("transport_co2", spec.transport_co2, 0.0..=5.0)?;
        let declared =
            spec.epd.as_ref().map(|path| Declaration::read(path.as_ref(), units)).transpose()?;
        within("epd", declared.as_ref().map(|own| own.co2), -5000.0..=100_000.0)?;
        let distance = measured(
            "distance",
            spec.distance.as_ref(),
            (Dimension::Journey, units),
            0.0..=30_000.0,
        )?;
        let of_transport = distance.map(|km| km * spec.transport_co2.unwrap_or(LORRY) / 1000.0);
        let at_the_gate = spec.co2.or(declared.as_ref().map(|own| own.co2));
        let expired =
            declared.as_ref().and_then(|own| own.valid_until).filter(|&day| day < today());
        Ok(Self {
            total: at_the_gate.map(|per_tonne| per_tonne / 1000.0 + of_transport.unwrap_or(0.0)),
            of_transport,
            source: spec.co2_source.clone().or(declared.map(|own| own.source + expired.map_or("", |_| ", EXPIRED"))),
            caution: expired.map(|day| format!("The EPD of {id} expired on {day}. Get its renewal before you declare this carbon.")),
        })
    }
}
