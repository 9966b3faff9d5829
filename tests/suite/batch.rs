//! Moisture corrections against published examples.

use mixwright::Design;

use crate::common::{assert_contains, assert_near, document};

/// Checks a recipe of dry masses, each with its absorption and moisture, and returns the weights of
/// the water, the sand and the coarse aggregate. The cement fills the rest of the volume.
fn weigh(water: f64, sand: [f64; 3], coarse: [f64; 3], more: &[&str]) -> mixwright::Result<Design> {
    let soaked = |[dry, absorption, _]: [f64; 3]| dry * (1.0 + absorption / 100.0);
    let cement = 3.1 * (980.0 - water - (soaked(sand) + soaked(coarse)) / 2.8);
    let spec = format!(
        "concrete.class = 'C12/15'
        batch.volume = 1
        recipe = {{ cement = {cement}, water = {water}, sand = {}, coarse = {} }}
        [materials]
        cement = {{ kind = 'cement', density = 3100, price = 150 }}
        water = {{ kind = 'water', density = 1000, price = 2 }}
        sand = {{ kind = 'sand', density = 2800, price = 12, absorption = {}, moisture = {} }}
        coarse = {{ kind = 'coarse', density = 2800, price = 20, absorption = {}, moisture = {} }}",
        soaked(sand),
        soaked(coarse),
        sand[1],
        sand[2],
        coarse[1],
        coarse[2]
    );
    document(&spec, more).job()?.check()
}

#[test]
fn published_corrections_are_reproduced() {
    // Water, then dry mass, absorption and moisture of each aggregate; the weights; and the scale.
    let examples = [
        // ACI 211.1-91, appendix 2, example 1.
        (181.0, [801.0, 0.7, 6.0], [1136.0, 0.5, 2.0], [122.0, 849.0, 1159.0], 1.0),
        // ACI 211.1-91, sections 7.2 and 7.3, in lb/yd³.
        (300.0, [1369.0, 0.7, 6.0], [1917.0, 0.5, 2.0], [199.0, 1451.0, 1955.0], 0.5933),
        (270.0, [1321.0, 0.7, 5.0], [1719.0, 0.5, 3.0], [170.0, 1387.0, 1771.0], 0.5933),
        // PCA's Design and Control of Concrete Mixtures, chapter 9, example 1.
        (135.0, [634.0, 0.7, 6.0], [1072.0, 0.5, 2.0], [85.0, 672.0, 1093.0], 1.0),
        // IS 10262:2019, annex A, with dry aggregate.
        (148.0, [641.6, 1.0, 0.0], [1227.9, 0.5, 0.0], [160.0, 642.0, 1228.0], 1.0),
        // Class exercises on surface moisture, in lb/yd³.
        (340.0, [889.0, 1.1, 4.1], [1701.0, 0.5, 1.5], [296.0, 925.0, 1727.0], 0.5933),
        (322.0, [1083.0, 0.0, 6.0], [1768.0, 0.0, 2.0], [221.7, 1148.0, 1803.4], 0.5933),
        // By hand.
        (150.4, [560.4, 0.0, 4.0], [1441.0, 0.0, 1.5], [106.4, 582.8, 1462.6], 1.0),
        (170.0, [800.0 / 1.01, 1.0, 5.0], [1000.0, 0.0, 0.0], [138.3, 831.7, 1000.0], 1.0),
    ];
    for (water, sand, coarse, weights, scale) in examples {
        let scaled = |[dry, absorption, moisture]: [f64; 3]| [dry * scale, absorption, moisture];
        let batch = weigh(water * scale, scaled(sand), scaled(coarse), &[]).unwrap().batch;
        batch[1..]
            .iter()
            .zip(weights)
            .for_each(|(line, weight)| assert_near(line.kg / scale, weight, 0.65));
    }
}

#[test]
fn a_batch_splits_into_equal_loads() {
    let design =
        weigh(170.0, [800.0, 0.0, 5.0], [1000.0, 0.0, 0.0], &["batch={volume=7.5,mixer=2}"])
            .unwrap();
    assert_eq!(
        (design.ticket.unwrap().loads, design.batch[2].kg, design.batch[2].kg_per_load),
        (4, 6300.0, 1575.0)
    );
}

#[test]
fn negative_water_is_refused() {
    let error = weigh(170.0, [800.0, 1.0, 25.0], [1000.0, 0.0, 0.0], &[]).unwrap_err();
    assert_contains(&error.to_string(), &["materials.sand.moisture", "negative water"]);
}
