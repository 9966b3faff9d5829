//! Plants with several fractions and cements, and the slips that their users make.

use mixwright::{Engine, Verdict};

use crate::common::{assert_contains, assert_near, design, document, limit, optimum};

const FOUR_FRACTIONS: &str = r#"
concrete = { class = "C30/37" }
[materials]
cement = { kind = "cement", density = 3100, price = 150 }
water = { kind = "water", density = 1000, price = 2 }
pce = { kind = "water_reducer", density = 1080, price = 1500, max_dose = 1.5, water_reduction = 30 }
sand = { kind = "sand", size = [0, 2], density = 2640, price = 12 }
g8 = { kind = "coarse", size = [2, 8], density = 2650, price = 20 }
g16 = { kind = "coarse", size = [8, 16], density = 2650, price = 19 }
g32 = { kind = "coarse", size = [16, 32], density = 2650, price = 18 }
"#;

#[test]
fn four_fractions_give_whole_kilograms_for_a_whole_catalogue() {
    for class in ["C16/20", "C25/30", "C30/37", "C35/45"] {
        for consistency in ["S1", "S2", "S3", "S4"] {
            let changes =
                [format!("concrete.class={class}"), format!("concrete.consistency={consistency}")];
            let design = design(FOUR_FRACTIONS, &[&changes[0], &changes[1]]);
            assert_eq!(design.status, Verdict::Optimal, "{changes:?}");
            assert!(design.cost.unwrap() < 1.01 * optimum(&design));
            assert!(
                design.recipe.iter().all(|line| line.id == "pce" || line.kg.fract() == 0.0),
                "{changes:?}"
            );
        }
    }
}

#[test]
fn blended_cement_is_slower_at_first() {
    let recipe = "recipe={cement=360,water=170,pce=3,sand=700,g8=250,g16=400,g32=520}";
    let strength = |cement: &str, age: u32| {
        let changes = [format!("materials.cement.type={cement}"), format!("concrete.age={age}")];
        let job = document(FOUR_FRACTIONS, &[recipe, &changes[0], &changes[1]]).job().unwrap();
        job.check().unwrap().strength.predicted.unwrap()
    };
    // EN 1992-1-1 gives 0.684 of the 28-day strength at 7 days for class S, and 0.779 for class N.
    let early = |cement: &str| strength(cement, 7) / strength(cement, 28);
    assert_near(early("CEM II/B-S") / early("CEM I"), 0.684 / 0.779, 0.001);
    assert!(strength("CEM III/B", 28) < strength("CEM I", 28));
}

#[test]
fn a_bound_replaces_the_advice_on_its_own_side_only() {
    let with = |limit: &str| design(FOUR_FRACTIONS, &["concrete.class=C20/25", limit]);
    assert_eq!(with("limits.water.min=255").conflict, ["water"]);
    let wet = with("limits.water={min=190,max=240}");
    assert_eq!((wet.status, limit(&wet, "water").max), (Verdict::Optimal, Some(240.0)));
}

#[test]
fn a_limit_that_a_rule_overrules_is_noted() {
    let notes =
        |limit: &str| design(FOUR_FRACTIONS, &["concrete.exposure=XC4", limit]).notes.concat();
    assert_contains(&notes("limits.water_cement.max=0.6"), &["cannot loosen the 0.5 of EN 206"]);
    assert!(!notes("limits.water_cement.max=0.49").contains("cannot loosen"));
}

#[test]
fn a_slump_between_two_classes_asks_for_water_between_theirs() {
    let cement_index = |key: &str| {
        design(FOUR_FRACTIONS, &["model=bolomey", "concrete.class=C16/20", key]).recipe[0]
            .water_demand
    };
    // Stern gives cement 0.29 at K4 and 0.31 at K5.
    for (slump, index) in [(70, 0.29), (95, 0.30), (120, 0.31), (150, 0.31)] {
        assert_near(cement_index(&format!("concrete.slump={slump}")), index, 1e-12);
    }
}

#[test]
fn indian_blended_cements_are_of_class_33_unless_they_say_otherwise() {
    let of = |keys: &str| {
        let cement = format!("materials.cement={{kind='cement',density=3000,price=140,{keys}}}");
        design(FOUR_FRACTIONS, &["concrete.class=M20", "concrete.mean_strength=27", &cement])
    };
    assert_eq!(of("type='PPC'").cost, of("type='PPC',strength_class=32.5").cost);
    assert!(of("name='PPC'").cost > of("type='PPC',strength_class=43").cost);
    assert_contains(&of("type='PSC'").notes.concat(), &["no strength_class", "32.5"]);
}

#[test]
fn a_us_plant_has_us_prices_and_doses() {
    let spec = "units = 'us'
        concrete = { class = '4000 psi', slump = 5 }
        [materials]
        cement = { kind = 'cement', density = 3.15, price = 160 }
        water = { kind = 'water', density = 1, price = 0.01, per = 'gal' }
        sand = { kind = 'sand', density = 2.65, price = 16 }
        stone = { kind = 'coarse', name = 'Crushed granite', density = 2.65, price = 22 }
        reducer = { kind = 'water_reducer', density = 1.1, price = 9, per = 'gal', max_dose = '12 oz/cwt', water_reduction = 20 }";
    let design = design(spec, &[]);
    let price = |line: usize| design.recipe[line].cost / design.recipe[line].kg;
    assert_near(price(0), 160.0 / 907.185, 1e-6);
    assert_near(price(1), 0.01 / 3.7854, 1e-6);
    // One oz/cwt is 65.2 mL for 100 kg.
    assert_near(limit(&design, "materials.reducer.dose").max.unwrap(), 12.0 * 0.0652 * 1.1, 1e-3);
    assert_contains(&design.notes.concat(), &["stone states no shape", "crushed"]);
}

#[test]
fn fractions_for_per_cent_and_kilograms_for_tonnes_are_refused() {
    for slip in ["concrete.air=0.05", "limits.fly_ash_share.max=0.25", "materials.cement.co2=0.84"]
    {
        assert_contains(
            &document(FOUR_FRACTIONS, &[slip]).job().unwrap_err().to_string(),
            &["such as"],
        );
    }
}

#[test]
fn a_request_cannot_change_the_units_of_the_base() {
    for (base, table) in [
        ("limits.cement.min = 340", "[limits]"),
        ("recipe.cem_i = 340", "[recipe]"),
        ("known_mix.recipe.cem_i = 340", "[known_mix]"),
        ("measured.slump = 10", "[measured]"),
    ] {
        let engine = Engine::new(document(base, &[])).unwrap();
        let error =
            engine.design(r#"{ "units": "us", "concrete": { "class": "4000 psi" } }"#).unwrap_err();
        assert_contains(&error.to_string(), &[table, "other units"]);
    }
}
