//! Two commands that speak of the same thing say the same.

use rand::Rng;
use serde_json::Value;

use crate::common::{Random, Scratch, document, random, recheck, root};
use crate::register::normal;

const IDS: [&str; 7] = ["cem_i", "ash", "water", "sand", "gravel_8", "gravel_16", "pce"];

fn plant_file() -> String {
    format!("materials = {:?}\n", root().join("specs/sample-plant.toml"))
}

/// A cubic metre of the sample plant's materials, in the order of `IDS`.
fn random_recipe(random: &mut Random, water_cement: f64) -> [f64; 7] {
    let cement = random.random_range(300.0..380.0_f64).round();
    let ash = f64::from(random.random_range(0..3) * 30);
    let reducer = f64::from(random.random_range(1..5));
    let water = (water_cement * (cement + 0.4 * ash) - 0.7 * reducer).floor();
    let aggregate = 2.646 * (980.0 - cement / 3.1 - ash / 2.2 - water - reducer / 1.08);
    let [sand, fine, coarse] = [0.41, 0.18, 0.41].map(|share| (share * aggregate).round());
    [cement, ash, water, sand, fine, coarse, reducer]
}

fn broken_rules(check: &Value) -> Vec<&Value> {
    let limits = check["limits"].as_array().unwrap().iter();
    let broken = limits.filter(|limit| limit["kind"] == "rule" && limit["met"] == false);
    broken.map(|limit| &limit["name"]).filter(|name| *name != "strength").collect()
}

#[test]
fn every_cut_keeps_the_rules_of_the_plants_own_annex() {
    let (scratch, mut random, mut cuts, mut limited) = (Scratch::new(), random(21), 0, 0);
    for _ in 0..25 {
        let most = random.random_range(0.44..0.54_f64);
        let room = random.random_range(0.0..0.025);
        let mut kg = random_recipe(&mut random, most - room);
        let least = kg[0] + 0.4 * kg[1] - random.random_range(0.0..30.0);
        let limits = format!("water_cement = {most}, cement = {least}");
        scratch.write(
            "annex.toml",
            format!("name = 'Ours'\nbase = 'EN 206'\nexposure.XC4 = {{ {limits} }}"),
        );
        let job = plant_file()
            + "concrete = { class = 'C30/37', exposure = 'XC4', standard = 'annex.toml' }\n";
        scratch.write("job.toml", &job);
        let masses = kg.map(|kg| kg.to_string()).join(",");
        let rows = (0..30)
            .map(|_| format!("A,C30/37,XC4,{masses},{:.1}\n", normal(&mut random, 60.0, 2.0)));
        scratch.write(
            "r.csv",
            format!("mix,class,exposure,{},cube strength\n", IDS.join(","))
                + &String::from_iter(rows),
        );

        let control =
            scratch.run(&["control", "r.csv", "--plant", "job.toml", "--format", "json"]).json();
        let step = &control["mixes"][0]["next_step"];
        let Some(cut) = step["cement"].as_f64() else { continue };
        let whole = step["recipe"]
            .as_object()
            .unwrap()
            .iter()
            .map(|(id, kg)| format!("recipe.{id} = {kg}\n"));
        scratch.write("step.toml", job.clone() + &String::from_iter(whole));
        assert_eq!(
            broken_rules(&scratch.run(&["check", "step.toml", "--format", "json"]).json()).len(),
            0
        );
        (kg[0], kg[3]) = (kg[0] - cut, kg[3] + step["sand"].as_f64().unwrap());
        let broken_at = |kg: [f64; 7]| {
            let lines = IDS.iter().zip(kg).map(|(id, kg)| format!("recipe.{id} = {kg}\n"));
            scratch.write("cut.toml", job.clone() + &String::from_iter(lines));
            broken_rules(&scratch.run(&["check", "cut.toml", "--format", "json"]).json()).len()
        };
        assert_eq!(broken_at(kg), 0, "{limits}: {kg:?}");
        if step["limited_by"] == "XC4" {
            kg[0] -= 4.0;
            assert!(broken_at(kg) > 0, "{limits}: {kg:?} could lose more");
            limited += 1;
        }
        cuts += usize::from(cut > 0.0);
    }
    assert!(cuts > 12 && limited > 12, "{cuts} cuts, {limited} limited");
}

#[test]
fn a_standard_of_ones_own_sets_the_target_and_judges_the_results() {
    let scratch = Scratch::new();
    scratch.write(
        "own.toml",
        r#"name = "Works code 2026"
        target = { source = "clause 3", usual_std_dev = [["C8/10", 5]], mean = [{ deviations = 1.5, plus = 2 }] }
        conformity.criteria = [{ rule = "pairs reach 1.1 fck", clause = "clause 4", of = 2, least = [{ share = 1.1 }] }]"#,
    );
    let arguments =
        ["design", "C20/25", "--assurance", "trial", "--standard", "own.toml", "--format", "json"];
    assert_eq!(scratch.run(&arguments).json()["strength"]["required"], 20.0 + 1.5 * 5.0 + 2.0);

    for (last, conforms) in [(28.0, true), (26.9, false)] {
        scratch.write(
            "r.csv",
            format!(
                "mix,class,cube strength\nA,C20/25,24\nA,C20/25,32\nA,C20/25,28\nA,C20/25,{last}"
            ),
        );
        let control =
            scratch.run(&["control", "r.csv", "--standard", "own.toml", "--format", "json"]).json();
        assert_eq!(control["conforms"], conforms);
        assert_eq!(control["mixes"][0]["verdicts"][0]["clause"], "clause 4");
    }
}

#[test]
fn every_adjusted_recipe_passes_check() {
    let (mut random, mut endings) = (random(22), [0; 2]);
    for _ in 0..60 {
        let job = ["exposure = 'XC2'", "exposure = 'XC4'", "use = 'floor'", "exposure = 'XF2'"]
            [random.random_range(0..4)];
        let mut spec =
            document(&format!("brief = true\nconcrete = {{ class = 'C25/30', {job} }}"), &[]);
        let design = spec.job().unwrap().design().unwrap();
        let mut cast = spec.clone();
        cast.set(
            "recipe",
            design.recipe.iter().map(|line| (line.id.clone(), line.kg)).collect::<Value>(),
        )
        .unwrap();
        cast.set("measured.slump", Value::from(random.random_range(10..230))).unwrap();
        cast.set("measured.air", Value::from(design.air * random.random_range(0.6..1.6))).unwrap();
        let adjusted = cast.job().unwrap().adjust().unwrap();
        endings[usize::from(adjusted.recipe.is_empty())] += 1;
        if !adjusted.recipe.is_empty() {
            adjusted
                .adjustment
                .clone()
                .unwrap()
                .set
                .into_iter()
                .for_each(|(key, value)| spec.set(&key, value).unwrap());
            assert!(
                adjusted.status != mixwright::Verdict::Fail
                    && recheck(&spec, &adjusted).status == adjusted.status,
                "{job}"
            );
        }
    }
    assert!(endings[0] > 40 && endings[1] > 0, "{endings:?}");
}

#[test]
fn control_and_calibrate_report_the_same_falls() {
    let (scratch, mut random, mut found) = (Scratch::new(), random(23), 0);
    for _ in 0..12 {
        let (cause, from, size) = (
            random.random_range(0..3),
            random.random_range(60..220),
            random.random_range(0.0..0.2),
        );
        let rows = (0..280_i64).map(|day| {
            let (mix, works) = (random.random_range(0..4_usize), random.random_range(0..2_usize));
            let fall = size * f64::from(day > from && [mix < 2, works == 0, true][cause]);
            let (cement, date) =
                (300 + 20 * mix, jiff::civil::date(2026, 1, 1) + jiff::Span::new().days(day));
            let cube = normal(&mut random, (40.0 + 3.0 * mix as f64) * (1.0 - fall), 2.5);
            format!(
                "{date},M{mix},C25/30,{},{},{cement},170,{cube:.1}\n",
                ["East", "West"][works],
                ["CEM I", "CEM III/A"][mix / 2]
            )
        });
        scratch.write(
            "r.csv",
            "date,mix,class,works,cement type,cement,water,cube strength\n".to_owned()
                + &String::from_iter(rows),
        );
        let causes = |arguments: &[&str], key: &str| {
            let answer = scratch.run(&[arguments, &["--format", "json"]].concat()).json();
            let lasting = answer[key]
                .as_array()
                .unwrap()
                .iter()
                .filter(|each| each["direction"] != "up" && each["end"].is_null());
            Vec::from_iter(lasting.map(|each| (each["shared"].clone(), each["start"].clone())))
        };
        let falls = causes(&["calibrate", "r.csv", "--model", "bolomey", "-o", "m.json"], "falls");
        assert_eq!(causes(&["control", "r.csv"], "drifts"), falls);
        found += falls.len();
    }
    assert!(found > 5, "{found}");
}
