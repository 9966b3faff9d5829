//! Judging existing recipes.

use mixwright::{Design, Verdict};

use crate::common::{FOUR_MATERIALS, assert_contains, assert_near, document, kg, limit};

fn spec(recipe: [f64; 4]) -> String {
    let [cement, water, sand, gravel] = recipe;
    format!(
        "concrete = {{ class = 'C20/25', consistency = 'S2' }}\nrecipe = {{ cement = {cement}, water = {water}, sand = {sand}, gravel = {gravel} }}\n{FOUR_MATERIALS}"
    )
}

fn check(recipe: [f64; 4], more: &[&str]) -> Design {
    document(&spec(recipe), more).job().unwrap().check().unwrap()
}

/// 350/3.1 + 175 + 1834/2.65 + 20 = 1000 L.
const SOUND: [f64; 4] = [350.0, 175.0, 790.0, 1044.0];

#[test]
fn a_sound_recipe_passes_and_shows_its_saving() {
    let checked = check(SOUND, &[]);
    assert_eq!((checked.status, kg(&checked, "cement")), (Verdict::Pass, 350.0));
    assert!(!limit(&checked, "water_demand").met, "the tables only warn");
    assert_near(checked.cost.unwrap(), 83.21, 1e-9);
    let cheapest = checked.cheapest.as_ref().unwrap();
    assert_near(checked.saving().unwrap(), 83.21 - cheapest.cost.unwrap(), 1e-9);
    // The cheapest recipe's aggregates ask for less than Stern's, by as much as this recipe does.
    let share = 175.0 / (175.0 - limit(&check(SOUND, &[]), "water_demand").value.unwrap());
    let plain = document(&spec(SOUND), &[]).job().unwrap().design().unwrap();
    assert_near(cheapest.recipe[2].water_demand, share * plain.recipe[2].water_demand, 1e-9);
}

#[test]
fn the_saving_rests_on_no_mix_drier_than_both_the_advice_and_the_recipe() {
    let reducer = "materials.pce={kind='water_reducer',density=1080,price=300,max_dose=1.5,water_reduction=30}";
    let cheapest = check([350.0, 165.0, 790.0, 1070.0], &[reducer]).cheapest.unwrap();
    assert_near(cheapest.recipe[1].kg, 155.0, 1.0);
}

#[test]
fn a_broken_rule_fails_and_advice_only_warns() {
    let failed = check(SOUND, &["concrete.exposure=XD3"]);
    assert_eq!(failed.status, Verdict::Fail);
    assert!(limit(&failed, "water_cement").fails() && limit(&failed, "strength").fails());
    let harsh = check([350.0, 175.0, 500.0, 1334.0], &[]);
    assert!(harsh.status == Verdict::Pass && !limit(&harsh, "blend").met);
    assert_contains(&harsh.warnings.concat(), &["outside our advice", "blend"]);
    assert_eq!(check(SOUND, &["limits.cement.max=340"]).status, Verdict::Fail);
    assert_eq!(
        check(SOUND, &["concrete.air=6"]).status,
        Verdict::Fail,
        "there is no entrainer in it"
    );
}

#[test]
fn a_yield_that_is_off_is_scaled_and_past_two_per_cent_fails() {
    for (factor, verdict) in [(1.015, Verdict::Pass), (0.97, Verdict::Fail), (1.49, Verdict::Fail)]
    {
        let checked = check(SOUND.map(|kg| kg * factor), &[]);
        assert_eq!(checked.status, verdict);
        assert_near(checked.yield_litres.unwrap(), 980.0 * factor + 20.0, 0.1);
        assert_near(kg(&checked, "cement"), 350.0, 0.1);
    }
}

#[test]
fn an_absurd_mix_of_ordinary_amounts_is_outside_the_domain() {
    let checked = check([102.0, 175.0, 900.0, 1146.0], &["concrete.mean_strength=1"]);
    assert!(
        checked.status == Verdict::Fail
            && limit(&checked, "domain.binder").fails()
            && limit(&checked, "domain.cement").met
    );
}

#[test]
fn pounds_are_not_taken_for_kilograms() {
    let pounds = SOUND.map(|kg| (kg / 0.5933).round());
    assert_contains(
        &document(&spec(pounds), &[]).job().unwrap().check().unwrap_err().to_string(),
        &["lb/yd³", "units"],
    );
    let gravities =
        ["cement.density=3.1", "water.density=1", "sand.density=2.65", "gravel.density=2.65"]
            .map(|key| format!("materials.{key}"));
    let told =
        check(pounds, &Vec::from_iter(gravities.iter().map(String::as_str).chain(["units=us"])));
    assert_eq!(told.status, Verdict::Pass);
    assert_near(kg(&told, "cement"), 350.0, 0.3);
}
