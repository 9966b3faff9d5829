//! Plants with several fractions and cements, and the slips that their users make.

use mixwright::{Engine, Verdict};

use crate::common::{assert_contains, assert_near, design, document, optimum};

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
fn dear_large_stone_is_pointed_out() {
    assert!(design(FOUR_FRACTIONS, &[]).warnings.is_empty());
    let dear = design(FOUR_FRACTIONS, &["materials.g32.price=60"]);
    assert_contains(&dear.warnings.concat(), &["max_aggregate = \"16 mm\""]);
}

#[test]
fn two_bins_are_as_good_as_a_plant_with_two_aggregates() {
    let small = "concrete.max_aggregate=16";
    let limited = design(FOUR_FRACTIONS, &[small, "limits.bins.max=2"]);
    assert!(
        optimum(&limited)
            <= 1.0002 * optimum(&design(FOUR_FRACTIONS, &[small, "materials.g8.max=0"]))
    );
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
    assert_near(strength("CEM III/B", 7) / strength("CEM I", 7), 0.684 / 0.779, 0.001);
    assert_eq!(strength("CEM III/B", 28), strength("CEM I", 28));
}

#[test]
fn a_bound_beyond_the_advice_replaces_it() {
    let sandy = design(FOUR_FRACTIONS, &["concrete.max_aggregate=16", "limits.sand_share.min=43"]);
    assert_eq!(sandy.status, Verdict::Optimal);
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
    let engine = Engine::new(document("limits.cement.min = 340", &[])).unwrap();
    let error =
        engine.design(r#"{ "units": "us", "concrete": { "class": "4000 psi" } }"#).unwrap_err();
    assert_contains(&error.to_string(), &["[limits]", "other units"]);
}
