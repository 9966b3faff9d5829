//! The classical method, against its closed solution worked by hand.

use mixwright::{Design, Ingredient, Mix, Model, Verdict};

use crate::common::{assert_near, design, kg, limit};

const G16: &str = r#"{ "0.125" = 1, "0.25" = 5, "0.5" = 14, "1" = 24, "2" = 34, "4" = 47, "8" = 68, "16" = 100 }"#;
const G32: &str = r#"{ "0.125" = 1, "0.25" = 4, "0.5" = 11, "1" = 19, "2" = 28, "4" = 37, "8" = 52, "16" = 72, "31.5" = 100 }"#;

/// Prices that make the optimum equal to the cement's mass.
fn textbook(mean: f64, class: f64, blend: &str, consistency: &str, more: &[&str]) -> Design {
    let spec = format!(
        r#"
        model = "bolomey"
        concrete = {{ mean_strength = {mean}, consistency = "{consistency}", air = 0, advice = false }}
        [materials]
        cement = {{ kind = "cement", type = "CEM I", strength_class = {class}, density = 3.1, price = 1000 }}
        water = {{ kind = "water", density = 1, price = 0 }}
        blend = {{ kind = "coarse", density = 2.65, price = 0, passing = {blend} }}
        "#
    );
    design(&spec, more)
}

#[track_caller]
fn assert_recipe(design: &Design, [cement, water, aggregate]: [f64; 3]) {
    assert_eq!(design.status, Verdict::Optimal);
    assert_near(crate::common::optimum(design), cement, 0.06);
    assert_near(kg(design, "cement"), cement, 2.0);
    assert_near(kg(design, "water"), water, 1.5);
    assert_near(kg(design, "blend"), aggregate, 2.5);
}

#[test]
fn blend_indices_follow_sterns_table() {
    let expected = [
        (G16, [0.03141, 0.03695, 0.04095, 0.04624, 0.05408]),
        (G32, [0.02760, 0.03238, 0.03570, 0.04025, 0.04733]),
    ];
    for (blend, indices) in expected {
        for (consistency, index) in ["K1", "K2", "K3", "K4", "K5"].into_iter().zip(indices) {
            assert_near(
                textbook(22.0, 32.5, blend, consistency, &[]).recipe[2].water_demand,
                index,
                5e-6,
            );
        }
    }
}

#[test]
fn both_branches_with_and_without_air() {
    assert_recipe(&textbook(26.0, 32.5, G32, "K3", &[]), [292.5, 150.4, 2001.4]);
    assert_recipe(&textbook(33.0, 32.5, G16, "K3", &[]), [452.0, 193.7, 1750.3]);
    assert_recipe(&textbook(45.0, 42.5, G32, "K2", &[]), [440.6, 169.2, 1824.9]);
    assert_recipe(&textbook(38.0, 42.5, G16, "K4", &["concrete.air=2"]), [509.8, 220.7, 1576.3]);
    assert_recipe(&textbook(18.0, 32.5, G32, "K3", &[]), [193.0, 128.6, 2144.1]);
}

#[test]
fn mortar_is_all_under_2_mm() {
    assert_near(
        limit(&textbook(26.0, 32.5, G32, "K3", &["limits.mortar.max=900"]), "mortar")
            .value
            .unwrap(),
        456.2,
        1.2,
    );
}

#[test]
fn durability_governs_a_lean_mix() {
    assert_recipe(
        &textbook(18.0, 32.5, G32, "K3", &["limits.water_cement.max=0.6"]),
        [226.7, 136.0, 2095.7],
    );
    let design = textbook(18.0, 32.5, G32, "K3", &["concrete.exposure=XC2"]);
    assert_recipe(&design, [280.0, 147.7, 2019.3]);
    assert_near(design.strength.predicted.unwrap(), 25.1, 0.15);
}

#[test]
fn crushed_heavy_stone_needs_absurd_cement_and_is_refused_under_advice() {
    let materials = [
        r#"materials.fine={ kind = "sand", density = 2650, price = 0, passing = { "0.125" = 2.9412, "0.25" = 14.7059, "0.5" = 41.1765, "1" = 70.5882, "2" = 100 } }"#,
        r#"materials.blend={ kind = "coarse", shape = "crushed", density = 2950, price = 0, passing = { "2" = 0, "4" = 19.697, "8" = 51.5152, "16" = 100 } }"#,
    ];
    let fixed = textbook(
        53.0,
        42.5,
        G16,
        "K3",
        &[materials[0], materials[1], "limits.sand_share={min=34,max=34}"],
    );
    assert_near(crate::common::optimum(&fixed), 712.1, 0.3);
    assert!(fixed.warnings[0].contains("rich") && fixed.warnings[0].contains("water reducer"));
    assert_eq!(
        textbook(53.0, 42.5, G16, "K3", &[materials[0], materials[1], "concrete.advice=true"])
            .status,
        Verdict::Infeasible
    );
}

#[test]
fn between_the_branches_the_larger_ratio_is_taken() {
    // C/W = 43/21 + 0.5 = 2.5476, K/W = (1 − 0.25 C/W) / 0.03238, W = 1000 / (C/W / 3.1 + K/W / 2.65 + 1).
    assert_near(crate::common::optimum(&textbook(43.0, 42.5, G32, "K2", &[])), 420.9, 0.1);
}

#[test]
fn cement_that_needs_all_the_water_has_no_solution() {
    assert_eq!(textbook(54.1, 42.5, G16, "K5", &[]).status, Verdict::Infeasible);
}

#[test]
fn a_materials_own_index_replaces_the_tables() {
    assert_recipe(
        &textbook(27.0, 32.5, G16, "K3", &["materials.blend.water_demand=0.04"]),
        [334.2, 167.1, 1921.5],
    );
}

#[test]
fn feret_counts_the_air_as_water() {
    // C = 2 (W + 20), W = 0.27 C + 0.04 K and C/3.1 + K/2.65 + W = 980.
    let more = ["model=feret", "concrete.air=2", "materials.blend.water_demand=0.04"];
    assert_recipe(&textbook(27.0, 32.5, G16, "K3", &more), [397.2, 178.6, 1784.1]);
}

#[test]
fn bolomey_is_linear_in_cement_over_water() {
    let strength = |cement| {
        Model::bolomey().strength(
            &Mix::from_iter([(Ingredient::Cement, cement), (Ingredient::Water, 100.0)]),
            28.0,
        )
    };
    assert_near(strength(200.0), 31.5, 1e-9);
    assert_near(strength(300.0), 50.75, 1e-9);
}
