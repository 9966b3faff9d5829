//! What leaves the laboratory: the corrected recipe, the submittal and the price list.

use mixwright::{Report, Study, Verdict};
use serde_json::json;

use crate::common::{Scratch, assert_contains, assert_near, design, document, kg};

/// 340/3.1 + 170 + 1856/2.65 + 20 = 1000 L, and 2366 kg.
const BATCH: &str = r#"
concrete = { class = "C20/25", slump = 100 }
recipe = { cement = 340, water = 170, sand = 790, gravel = 1066 }
[materials]
cement = { kind = "cement", type = "CEM I 42.5", density = 3100, price = 147.31, co2 = 800, source = "North works", co2_source = "EPD 17" }
water = { kind = "water", density = 1000, price = 2, co2 = 0 }
sand = { kind = "sand", density = 2650, price = 12, co2 = 3 }
gravel = { kind = "coarse", size = [4, 16], density = 2650, price = 20, co2 = 5 }
aea = { kind = "air_entrainer", density = 1000, price = 1000, co2 = 500, dose = 0.1 }
"#;

fn adjust(assignments: &[&str]) -> mixwright::Result<mixwright::Design> {
    document(BATCH, assignments).job()?.adjust()
}

#[test]
fn a_stiff_batch_gets_water_and_cement_and_sand_fills_the_rest() {
    // The batch yields 2366/2342 = 1.0102 m³, so it holds 168.3 kg of water and 1055 of gravel in one.
    let corrected = adjust(&["measured={slump=50,density=2342,air=2}"]).unwrap();
    assert_eq!(corrected.status, Verdict::Pass);
    assert_near(corrected.adjustment.as_ref().unwrap().batch_yield, 1010.2, 0.1);
    for (id, expected) in [("water", 178.3), ("cement", 356.6), ("gravel", 1055.2), ("sand", 764.5)]
    {
        assert_near(kg(&corrected, id), expected, 1.5);
    }
}

#[test]
fn too_little_air_raises_the_dose_and_lowers_the_water() {
    let aired =
        ["concrete.air=6", "recipe.aea=0.34", "recipe.sand=683", "measured={slump=100,air=4.5}"];
    let corrected = adjust(&aired).unwrap();
    // The batch yields 0.94/0.955 m³, and 1.5 % more air takes 4.5 kg off its 172.7 of water.
    assert_near(kg(&corrected, "water"), 168.2, 1.0);
    assert_near(100.0 * kg(&corrected, "aea") / kg(&corrected, "cement"), 0.1 * 4.0 / 2.5, 0.006);
    assert_near(corrected.yield_litres.unwrap(), 1000.0, 2.0);
}

#[test]
fn a_correction_stays_within_the_limits() {
    // Taking 20 kg of water out would take the cement down to 300 kg.
    let corrected = adjust(&["measured.slump=200", "limits.cement.min=330"]).unwrap();
    assert_eq!(
        (corrected.status, kg(&corrected, "water"), kg(&corrected, "cement")),
        (Verdict::Pass, 150.0, 330.0)
    );
    assert_contains(&corrected.adjustment.unwrap().steps.concat(), &["would break a limit"]);
    for (slip, key) in [
        ("brief=true", "measured"),
        ("measured.density=3900", "measured.density"),
        ("measured.slump=4", "measured.slump"),
    ] {
        assert_eq!(adjust(&[slip]).unwrap_err().location().key.as_deref(), Some(key));
    }
}

#[test]
fn the_submittal_is_the_same_at_any_price() {
    let heading = "submittal={producer='A <b>firm</b>',works='East',mix_code=2531,revision=3}";
    let page = |price: &str| {
        let checked =
            document(BATCH, &[heading, "concrete.exposure=XC2", "limits.cost.max=400", price])
                .job()
                .unwrap()
                .check()
                .unwrap();
        Report::submittal(&checked).unwrap().to_html()
    };
    let html = page("materials.sand.price=12");
    assert_eq!(html, page("materials.sand.price=90"));
    assert_contains(
        &html,
        &[
            "A &lt;b&gt;firm",
            "2531",
            "North works",
            "EPD 17",
            "module A1",
            "Table F.1",
            "For the producer",
            "none of this mix yet",
        ],
    );
    assert!(!html.to_lowercase().contains("cost") && !html.contains("147.31"));

    let folder = Scratch::new();
    folder.write("job.toml", BATCH);
    let run = folder.run(&["design", "job.toml", "--format", "submittal", "--brief"]);
    assert!(
        run.code == 0
            && run.out.contains("Materials and proportions")
            && !run.out.contains("Left out")
    );
    let refused =
        folder.run(&["design", "job.toml", "--format", "submittal", "--class", "C100/115"]);
    assert_eq!((refused.code, refused.out.as_str()), (1, ""));
}

#[test]
fn a_catalogue_prices_each_product_once() {
    let spec = r#"
        [study.catalogue]
        production = 12
        haulage = 8
        margin = 20
        products = [
            { name = "Outdoor", class = ["C20/25", "C25/30", "C30/37"], exposure = "XC4" },
            { name = "Pumped", class = "C20/25", use = "pump" },
        ]"#;
    let study = Study::new(&document(spec, &[])).unwrap();
    let (rows, findings) = study.collect();
    assert_eq!(
        Vec::from_iter(rows.iter().map(|row| row.label.as_str())),
        ["Outdoor C30/37", "Pumped"]
    );
    assert_eq!(
        json!(findings)["raised_to_another"],
        json!({ "Outdoor C20/25": "Outdoor C30/37", "Outdoor C25/30": "Outdoor C30/37" })
    );
    let cost = design("concrete = { class = 'C30/37', exposure = 'XC4' }", &[]).cost.unwrap();
    let price = &rows[0].cells[study.columns().iter().position(|name| name == "price").unwrap()];
    assert_near(json!(price).as_f64().unwrap(), (cost + 20.0) / 0.8, 1e-6);

    let mixed = spec.replace(r#"use = "pump""#, r#"assurance = "trial""#);
    assert_contains(
        &Study::new(&document(&mixed, &[])).err().unwrap().to_string(),
        &["a catalogue is of one kind"],
    );
}

#[test]
fn a_study_keeps_its_exit_code_when_nobody_reads_it() {
    let folder = Scratch::new();
    folder.write("none.toml", "concrete.class = 'C100/115'\nstudy.vary.'concrete.age' = [7, 28]");
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let status = folder.command(&["study", "none.toml", "--format", "csv"]).stdout(writer).status();
    assert_eq!(status.unwrap().code(), Some(1));
}
