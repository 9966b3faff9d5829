//! A recipe as Paszkowski's double-coating method sees it: mortar fills the voids of the stones and coats
//! them, and paste does the same for the sand.

use schemars::JsonSchema;
use serde::Serialize;

use super::envelope::SIEVES;
use super::material::{Material, Shape};
use crate::units::rounded;

/// In mm. Aggregate up to this is sand.
const SAND: f64 = 2.0;
/// Typical voids of rounded and of crushed grains when packed, as a share of their bulk volume, and the
/// surface of each over that of spheres.
const VOIDS: [f64; 2] = [0.36, 0.42];
const ROUGHNESS: [f64; 2] = [1.1, 1.35];

/// What is left of the mortar and of the paste once the voids are full. The voids are typical, not measured.
#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Coating {
    /// Litres of all under 2 mm, with the air.
    pub mortar: f64,
    /// The layer of it around each stone, in mm. Negative if it does not fill their voids.
    pub mortar_layer: f64,
    /// Litres of all but the aggregate, with the air.
    pub paste: f64,
    /// The layer of it around each grain of sand, in mm.
    pub paste_layer: f64,
}

/// Litres of grains and of the voids between them, and their surface in m².
#[derive(Clone, Copy, Default)]
struct Grains {
    litres: f64,
    voids: f64,
    surface: f64,
}

impl Coating {
    /// None without both sand and stone. `air` is in % of the volume.
    pub(crate) fn of<'a>(
        masses: impl Iterator<Item = (&'a Material, f64)>,
        air: f64,
    ) -> Option<Self> {
        let (mut paste, mut grains) = (10.0 * air, [Grains::default(); 2]);
        for (material, kg) in masses.filter(|(_, kg)| *kg > 0.0) {
            let litres = kg * material.litres_per_kg();
            let Some(aggregate) = material.aggregate() else {
                paste += litres;
                continue;
            };
            let (shape, mut passed) = (usize::from(aggregate.shape == Shape::Crushed), 0.0);
            for sieve in SIEVES.into_iter().chain([150.0]) {
                let own = litres
                    * (material.passing(sieve)
                        - std::mem::replace(&mut passed, material.passing(sieve)));
                let sum = &mut grains[usize::from(sieve > SAND)];
                sum.litres += own;
                sum.voids += own * VOIDS[shape] / (1.0 - VOIDS[shape]);
                // A litre of spheres of d mm has 6 / d square metres.
                sum.surface += own * ROUGHNESS[shape] * 6.0 * std::f64::consts::SQRT_2 / sieve;
            }
        }
        let ([sand, stone], layer) =
            (grains, |litres: f64, of: Grains| (litres - of.voids) / of.surface);
        (sand.litres > 0.0 && stone.litres > 0.0).then(|| Self {
            mortar: rounded(paste + sand.litres, 1),
            mortar_layer: rounded(layer(paste + sand.litres, stone), 2),
            paste: rounded(paste, 1),
            paste_layer: rounded(layer(paste, sand), 3),
        })
    }
}
