//! The choices inside the proof, materials by job, and what `check` makes of a real recipe.

use mixwright::{Design, Document, Verdict};

use crate::common::{
    FOUR_MATERIALS, Scratch, assert_contains, assert_near, design, document, kg, limit, optimum,
};

const TWO_STONES: &str = r#"
brief = true
concrete = { class = "C25/30", assurance = "trial" }
[materials]
cement = { kind = "cement", type = "CEM I 42.5", density = 3100, price = 140 }
water = { kind = "water", density = 1000, price = 1 }
sand = { kind = "sand", density = 2650, price = 11 }
stone = { kind = "coarse", size = [4, 19], density = 2650, price = 16 }
large = { kind = "coarse", size = [19, 40], density = 2650, price = 60 }
pce = { kind = "water_reducer", density = 1080, price = 1400, max_dose = 1.4, water_reduction = 26 }
aea = { kind = "air_entrainer", density = 1020, price = 1000, dose = 0.1 }
"#;
/// 340/3.1 + 170 + 1852/2.65 + 2/1.08 + 20 = 1000 L.
const RECIPE: &str = "recipe={cement=340,water=170,sand=800,stone=1052,pce=2}";

fn check(assignments: &[&str]) -> Design {
    document(TWO_STONES, &[&[RECIPE], assignments].concat()).job().unwrap().check().unwrap()
}

fn failures(checked: &Design) -> Vec<&str> {
    checked.limits.iter().filter(|limit| limit.fails()).map(|limit| limit.name.as_str()).collect()
}

#[test]
fn dear_large_stone_is_left_out_and_cheap_is_taken() {
    let without = design(TWO_STONES, &["materials.large.max=0"]);
    for more in ["materials.large.price=60", "materials.large.max=90"] {
        let dear = design(TWO_STONES, &[more]);
        assert_eq!((dear.job.aggregate_size, dear.air), (19.0, 2.0));
        // With the large stone a better blend is in reach, so the advice is eased less.
        assert_near(optimum(&dear), optimum(&without), 0.1);
        assert_eq!(dear.proof.unwrap().covers.sizes, [19.0, 40.0]);
    }
    let cheap = design(TWO_STONES, &["materials.large.price=10"]);
    assert_eq!((cheap.job.aggregate_size, cheap.air), (40.0, 1.0));
}

#[test]
fn air_and_least_cement_follow_the_size_in_the_recipe() {
    // ACI 318 asks for 5 % with 3/4 in stone in F1, and for 4.5 % with larger.
    let frost = ["concrete.class=4000 psi", "concrete.exposure=F1"];
    assert_eq!(design(TWO_STONES, &frost).air, 5.0);
    assert_eq!(design(TWO_STONES, &[frost[0], frost[1], "materials.large.price=5"]).air, 4.5);

    // IS 456 takes 30 kg off for 40 mm, but not for a token amount of it.
    for (large, least) in [(0, 300.0), (150, 300.0), (500, 270.0)] {
        let stone = ["recipe.large", "recipe.stone"]
            .into_iter()
            .zip([large, 1052 - large])
            .map(|(key, kg)| format!("{key}={kg}"));
        let stone = Vec::from_iter(stone);
        let checked =
            check(&["concrete.class=M20", "materials.stone.size=[4,20]", &stone[0], &stone[1]]);
        assert_eq!(limit(&checked, "equivalent_cement").min, Some(least));
    }
}

#[test]
fn the_entrainer_is_chosen_with_every_limit_in_view() {
    let second = "materials.dear={kind='air_entrainer',density=1020,price=9000,dose=0.05}";
    let with = |more: &str| design(TWO_STONES, &["concrete.exposure=XF2", second, more]);
    assert_eq!(kg(&with("brief=true"), "dear"), 0.0);
    let scarce = with("materials.aea.max=0.1");
    assert!(kg(&scarce, "dear") > 0.0 && kg(&scarce, "aea") == 0.0);
}

#[test]
fn a_blend_is_a_remedy_and_is_compared_with_blends() {
    let silos = [
        "materials.cement.max=170",
        "materials.other={kind='cement',type='CEM I 42.5',density=3100,price=160,max=170}",
        "brief=false",
    ];
    let refused = design(TWO_STONES, &silos);
    assert_eq!(
        (refused.status, refused.conflict_is_irreducible),
        (Verdict::Infeasible, Some(true))
    );
    let remedy =
        refused.remedies.iter().find(|remedy| remedy.set.contains_key("concrete.cements")).unwrap();
    let blend = design(TWO_STONES, &[&silos[..], &["concrete.cements=2"]].concat());
    assert_eq!((blend.cost, kg(&blend, "cement")), (Some(remedy.cost), 170.0));
    assert_contains(
        &mixwright::Report::from(&blend).to_text(),
        &["no recipe with up to 2 cements"],
    );

    let checked = check(&[&silos[..], &["recipe.cement=170", "recipe.other=170"]].concat());
    assert_eq!(
        (checked.status, checked.proof.as_ref().unwrap().covers.cements),
        (Verdict::Pass, 2)
    );
    assert!(checked.saving().unwrap() > 0.0);
}

#[test]
fn a_dose_far_from_the_stated_one_fails() {
    let with = |dose: &str| {
        check(&[
            "concrete.air=5.5",
            "concrete.class=C16/20",
            "recipe.sand=708",
            &format!("recipe.aea={dose}"),
        ])
    };
    assert_eq!(with("0.34").status, Verdict::Pass);
    assert_eq!(with("0.5").status, Verdict::Pass);
    assert_eq!(failures(&with("3.4")), ["materials.aea.dose"]);
    let trace = with("0.001");
    assert!(trace.air == 2.0 && failures(&trace).contains(&"air"));
}

#[test]
fn a_fixed_mass_passes_as_batched_whatever_the_yield() {
    let fibres = "materials.fibres={kind='other',density=910,price=4000,kg=0.9}";
    let with = |kg: &str| check(&[fibres, "recipe.sand=770", &format!("recipe.fibres={kg}")]);
    assert_eq!((with("0.9").status, kg(&with("0.9"), "fibres")), (Verdict::Pass, 0.9));
    assert_eq!(failures(&with("0.5")), ["materials.fibres"]);
}

#[test]
fn a_recipe_is_read_in_the_trades_units() {
    let typed = [
        "recipe.cement=6 sacks",
        "recipe.water=34 gal",
        "recipe.pce=8 oz/cwt",
        "recipe.aea=4 oz",
        "materials.stone.size=['No. 4','3/4 in']",
    ];
    let checked = check(&[&typed[..], &["recipe.sand=720"]].concat());
    let scale = kg(&checked, "sand") / 720.0;
    // 564 lb, 283.7 lb, 8 × 65.2 mL for 100 kg, and 118.3 mL, each for a cubic yard.
    for (id, expected) in [("cement", 334.61), ("water", 168.34), ("pce", 1.885), ("aea", 0.1578)] {
        assert_near(kg(&checked, id) / scale, expected, 2e-4 * expected + 1e-3);
    }
    assert_eq!(checked.job.aggregate_size, 19.0);
    let error = document(TWO_STONES, &[RECIPE, "recipe.sand=3 gal"]).job().unwrap_err();
    assert_contains(&error.to_string(), &["recipe.sand", "gal"]);
}

#[test]
fn an_air_entraining_cement_needs_no_entrainer() {
    let aired = design(TWO_STONES, &["materials.cement.type=Type IA", "concrete.air=5"]);
    assert_eq!((aired.air, kg(&aired, "aea")), (5.0, 0.0));
}

#[test]
fn an_optional_material_is_used_only_where_it_is_named() {
    let retarder =
        "materials.retarder={kind='other',density=1150,price=900,dose=0.5,optional=true}";
    assert_eq!(design(TWO_STONES, &[retarder]).cost, design(TWO_STONES, &[]).cost);
    let retarded = design(TWO_STONES, &[retarder, "concrete.with=retarder"]);
    assert_near(kg(&retarded, "retarder"), 0.005 * kg(&retarded, "cement"), 0.02);
    assert_eq!(
        kg(
            &design(
                TWO_STONES,
                &[retarder, "materials.retarder.optional=false", "materials.retarder.max=0"]
            ),
            "retarder"
        ),
        0.0
    );
    assert_eq!(check(&[retarder]).status, Verdict::Pass);
    assert_eq!(
        failures(&check(&[retarder, "concrete.with=retarder"])),
        ["materials.retarder.dose"]
    );
    let error = document(TWO_STONES, &[retarder, "concrete.with=retader"]).job().unwrap_err();
    assert_contains(&error.to_string(), &["concrete.with", "did you mean `retarder`"]);

    let refused = design(
        TWO_STONES,
        &["materials.aea.optional=true", "concrete.exposure=XF2", "brief=false"],
    );
    assert!(
        refused
            .remedies
            .iter()
            .any(|remedy| remedy.set.get("concrete.with") == Some(&["aea"].into()))
    );
}

#[test]
fn a_limit_never_changes_a_material() {
    let spec = format!("concrete = {{ class = 'C20/25', max_aggregate = 32 }}\n{FOUR_MATERIALS}");
    assert_eq!(design(&spec, &[]).job.aggregate_size, 16.0);
}

#[test]
fn a_spec_that_is_no_table_is_an_error() {
    let error = Document::read(Scratch::new().write("list.json", "[]")).unwrap_err();
    assert_contains(&error.to_string(), &["list.json:1", "expected a table"]);
}

#[test]
fn powder_beyond_320_kg_asks_for_little_water_but_in_the_textbook_method() {
    // At 90 mm: 103 − 12.9 log₂(19 / 20) litres for 320 kg.
    for (consistency, for_cement) in
        [("slump=90", 103.954_607_5 + 0.08 * 130.0), ("consistency=K5", 0.31 * 450.0)]
    {
        let checked =
            check(&["recipe.cement=450", "recipe.sand=706", &format!("concrete.{consistency}")]);
        assert_near(checked.recipe[0].kg * checked.recipe[0].water_demand, for_cement, 1e-6);
    }
}

#[test]
fn a_reducer_saves_less_with_each_dose_and_no_trace_is_weighed() {
    // 26 % of 200 L at 1.4 % of 350 kg, and 72 % of that at half the dose.
    for (dose, saved) in [(2.45, 0.72 * 52.0), (4.9, 52.0)] {
        let checked = check(&[&format!("recipe.pce={dose}"), "recipe.sand=795"]);
        let line = checked.recipe.iter().find(|line| line.id == "pce").unwrap();
        assert_near(line.kg * line.water_demand, -saved, 1e-9);
    }
    let ash = "materials.ash={kind='fly_ash',density=2300,price=10,max=7}";
    assert_eq!(kg(&design(TWO_STONES, &[ash]), "ash"), 0.0);
    assert_eq!(kg(&design(TWO_STONES, &[ash, "materials.ash.least=0"]), "ash"), 7.0);

    let lignin = "materials.lignin={kind='water_reducer',density=1150,price=100,max_dose=0.6,water_reduction=8}";
    let [one, two] = [1, 2].map(|most| {
        design(
            TWO_STONES,
            &[lignin, &format!("limits.reducers.max={most}"), "limits.water.max=165"],
        )
    });
    assert!(kg(&one, "lignin") == 0.0 && kg(&two, "lignin") > 0.0 && optimum(&two) < optimum(&one));
    assert_eq!(design(TWO_STONES, &[lignin, "limits.water.max=165"]).cost, one.cost);
}

#[test]
fn a_recipe_is_unproven_until_its_own_results_prove_it() {
    let lean = ["concrete.assurance=95", "concrete.class=C32/40"];
    let unproven = check(&lean);
    assert_eq!(unproven.status, Verdict::Unproven);
    assert_contains(&unproven.notes.concat(), &["meets the target of 40 MPa", "15 results"]);

    let with = |mean: u32| {
        check(&[
            lean[0],
            lean[1],
            &format!("known_mix={{mean={mean},specimen='cylinder',results=30,std_dev=3}}"),
        ])
    };
    // 32 + 1.645 × 3 × √(1 + 1/30) = 37.02 MPa.
    let (proven, failed) = (with(38), with(36));
    assert_eq!(
        (proven.status, proven.strength.own_results, failed.status),
        (Verdict::Pass, Some(30), Verdict::Fail)
    );
    assert_near(proven.strength.required, 37.02, 0.1);
    let error = document(TWO_STONES, &[RECIPE, "known_mix.mean=40"]).job().unwrap_err();
    assert_contains(&error.to_string(), &["known_mix.specimen"]);
}

#[test]
fn a_reducer_that_just_gives_the_flow_can_be_weighed() {
    let mid_range = "materials.mid={kind='water_reducer',density=1100,price=10,max_dose=1.5,water_reduction=12}";
    let flowing =
        design(TWO_STONES, &[mid_range, "materials.pce.price=90000", "concrete.consistency=S4"]);
    assert_eq!((flowing.status, kg(&flowing, "pce")), (Verdict::Optimal, 0.0));
}
