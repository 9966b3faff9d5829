//! What a spec's `[grading]` asks of the blend of aggregates.

use super::materials::sieve;
use super::schema::GradingSpec;
use crate::concrete::envelope::{Band, Curve};
use crate::error::{Error, Result, ensure, ensure_at_most, within};
use crate::units::Units;

#[derive(Clone, Debug, PartialEq, Default)]
pub struct Envelope {
    /// A well-known envelope, and the reach of a band to each side of an ideal curve.
    curve: Option<(Curve, f64)>,
    own: Vec<Band>,
}

impl Envelope {
    pub fn new(spec: &GradingSpec, units: Units) -> Result<Self> {
        within("band", spec.band, 1.0..=30.0)?;
        let banded = matches!(spec.envelope, Some(Curve::Fuller | Curve::Power045));
        ensure!(
            banded || spec.band.is_none(),
            "band",
            "this applies only to the envelopes `fuller` and `power-0.45`"
        );
        ensure_at_most("passing", spec.passing.len(), 50)?;
        let own = spec.passing.iter().map(|(name, &[min, max])| {
            let sieve = sieve(name, units).map_err(|error| error.under("passing"))?;
            ensure!(
                0.0 <= min && min <= max && max <= 100.0,
                format!("passing.{name}"),
                "expected [least, most] within 0 to 100, found [{min}, {max}]"
            );
            Ok(Band { sieve, above: None, min, max })
        });
        let curve = spec.envelope.map(|curve| (curve, spec.band.unwrap_or(7.0)));
        Ok(Self { curve, own: own.collect::<Result<_>>()? })
    }

    pub fn is_empty(&self) -> bool {
        self.curve.is_none() && self.own.is_empty()
    }

    /// Its bands for a largest aggregate in mm, each with its source.
    pub fn bands(&self, size: f64) -> Result<Vec<(Band, &'static str)>> {
        let mut bands = Vec::new();
        if let Some((curve, width)) = self.curve {
            let own = curve.bands(size, width);
            let own = own.map_err(|cause| Error::invalid("grading.envelope", cause))?;
            bands.extend(own.into_iter().map(|band| (band, curve.source())));
        }
        bands.extend(self.own.iter().map(|&band| (band, "grading.passing")));
        Ok(bands)
    }
}
