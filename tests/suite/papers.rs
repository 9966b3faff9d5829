//! Papers to sign: the record on a submittal, US units, annexes, carbon, and the way to the mixer.

use jiff::ToSpan;
use rand::Rng;
use serde_json::{Value, json};

use crate::book::Works;
use crate::common::{
    Scratch, assert_contains, assert_near, design, document, kg, limit, random, root,
};
use crate::register::normal;

const RECIPE: &str = "recipe = { cem_i = 300, ash = 60, water = 168, sand = 760, gravel_8 = 320, gravel_16 = 734, pce = 2.4 }";

/// A page's words, with a space for each tag.
fn words_of(html: &str) -> String {
    let body = html.split("</style>").last().unwrap();
    let texts = body.split('<').map(|part| part.split_once('>').map_or(part, |(_, text)| text));
    Vec::from_iter(texts.flat_map(str::split_whitespace)).join(" ")
}

fn days_ago(days: i64) -> jiff::civil::Date {
    jiff::tz::Offset::UTC.to_datetime(jiff::Timestamp::now()).date() - days.days()
}

#[test]
fn the_record_on_a_submittal_equals_the_register() {
    for seed in 0..8 {
        let (works, mut random) = (Works::empty(), random(seed));
        let (mut table, mut tests) = ("ticket,date,cem_i,ash,water,sand,gravel_8,gravel_16,pce,cube strength 7 d,cube strength 28 d\n".to_owned(), Vec::new());
        let count = random.random_range(16..60);
        for number in 0..count {
            // A fall, a failure and a slip of the decimal point, each of which a fit treats in its own way.
            let level = if seed % 2 == 0 && number > count / 2 { 44.0 } else { 50.0 };
            let factor = match number {
                5 => 0.6,
                9 if seed % 4 == 1 => 0.1,
                _ => 1.0,
            };
            let late = (10.0 * factor * normal(&mut random, level, 3.0)).round() / 10.0;
            let (day, early) = (days_ago(340 - 5 * number), format!("{:.1}", 0.7 * level));
            table += &format!("{},{day},300,60,168,760,320,734,2.4,{early},{late}\n", 500 + number);
            tests.push((format!("{day} {} 7 days {early} {late:.1} ", 500 + number), late));
        }
        works.add(&table);
        works.0.write(
            "job.toml",
            format!("materials = 'plant.toml'\nconcrete.class = 'C12/15'\n{RECIPE}"),
        );
        let page = words_of(&works.run("check job.toml --format submittal").out);
        let mean = tests.iter().map(|test| test.1).sum::<f64>() / count as f64;
        let summary = format!(
            "{count} results on cubes, with a mean of {} MPa",
            (10.0 * mean).round() / 10.0
        );
        assert_contains(
            &page,
            &Vec::from_iter(tests.iter().map(|test| test.0.as_str()).chain([&*summary])),
        );
        let low = tests.iter().filter(|test| test.1 < 15.0).count();
        assert_eq!(page.matches("under the specified strength").count(), low);
        // From 35 results the criterion of conformity takes the place of the initial test's margin.
        assert_contains(&page, &[if count >= 35 { "8.2.1.3.2), from" } else { "Annex A), as" }]);
    }
}

/// A US plant with a book of 30 tests of one recipe, `days` apart and up to `last` days ago.
fn us_works(days: i64, last: i64) -> Works {
    let works = Works(Scratch::new());
    let slab = std::fs::read_to_string(root().join("specs/us-slab.toml")).unwrap();
    let materials = slab.split_once("[materials]").unwrap().1;
    works.0.write(
        "plant.toml",
        format!("units = 'us'\ncurrency = 'USD'\nbook = 'plant.db'\n[materials]{materials}"),
    );
    works.add("mix,class,volume,cement (lb/yd3),ash (lb/yd3),water (lb/yd3),sand (lb/yd3),stone (lb/yd3),reducer (lb/yd3)\nN,4000 psi,1000,450,100,270,1390,1800,2");
    let rows = (0..30).map(|test| {
        format!(
            "{test},{},N,4,{}\n",
            days_ago(last + days * test),
            [4900, 5300, 5700][test as usize % 3]
        )
    });
    works.add(&format!(
        "ticket,date,mix,slump (in),28 day cylinder strength (psi)\n{}",
        String::from_iter(rows)
    ));
    works
}

#[test]
fn a_record_must_be_recent_and_long_enough() {
    let page = |days, last| {
        words_of(&us_works(days, last).run("check plant.toml --recipe N --format submittal").out)
    };
    // The deviation is 400 √(20/29) = 332 psi, and ACI 301 asks for 4000 + 1.34 times that.
    assert_contains(
        &page(7, 40),
        &["Required mean 4445 psi", "deviation of 332 psi", "203 days yes"],
    );
    // Without a record it asks for 1200 psi more.
    assert_contains(&page(1, 40), &["Required mean 5200 psi", "29 days, too short NO"]);
    assert_contains(&page(7, 800), &["Required mean 5200 psi", "too old NO"]);
}

#[test]
fn a_new_mix_is_read_off_the_curve_of_its_trials() {
    let works = Works::empty();
    let job = "plant.toml --class C30/37 --standard \"DIN 1045-2\" --exposure XC4";
    works.json(&format!("trials {job} --curve --book"));
    works.add("ticket,slump,cube strength 28 d\nT1,120,41\nT2,130,50.5\nT3,125,58\n");
    let page = words_of(&works.run(&format!("design {job} --format submittal")).out);
    assert_contains(
        &page,
        &["Basis the three-point curve below", " 41 ", " 50.5 ", " 58 ", "read off the curve"],
    );
}

#[test]
fn no_page_of_a_us_job_is_in_millimetres_or_megapascals() {
    let works = us_works(7, 40);
    let job =
        "units = 'us'\nmaterials = 'plant.toml'\nconcrete = { class = '4000 psi', slump = 4 }";
    works.0.write("job.toml", job);
    let table = "new.csv --plant plant.toml";
    let mut commands = Vec::from([
        "design job.toml --details --exposure F1 --set batch.volume=9 --set concrete.temperature=90",
        "design job.toml --use pump --set grading.envelope=tarantula",
        "design job.toml --class 15000psi",
        "check job.toml --recipe N",
        "adjust job.toml --recipe N --slump 2.5",
        "trials job.toml",
        "calibrate plant.toml",
        "control plant.toml",
        "book recipes plant.toml",
        "book samples plant.toml",
        "book due plant.toml",
        "book weights plant.toml",
        "book void plant.toml --ticket 3 --reason dropped",
        "book log plant.toml",
        "study job.toml --recipe N --set study.path=5",
    ].map(str::to_owned));
    works.0.write("new.csv", "cement (lb/yd3),water (lb/yd3),sand (lb/yd3),stone (lb/yd3),28 day cylinder strength (psi)\n520,280,1400,1800,5000\n600,280,1330,1800,5900");
    commands.extend(["table", "evaluate", "predict"].map(|command| format!("{command} {table}")));
    let studies = [
        "revise=true",
        "audit=book",
        "vary.slump=[3,5]",
        "stock.silos=1",
        "offers.silos=1",
        "catalogue.products=[{family='A'}]",
    ];
    commands.extend(studies.map(|study| format!("study job.toml --set \"study.{study}\"")));
    let pages = commands.iter().map(|command| format!("{command} --format html"));
    for command in pages.chain(["design job.toml --format submittal".to_owned()]) {
        let run = works.run(&command);
        assert!(run.code < 2 && run.out.contains("<h1>"), "{command}: {}", run.err);
        let page = words_of(&run.out);
        let metric = page
            .split(|letter: char| !letter.is_alphanumeric())
            .find(|word| ["mm", "MPa", "m³"].contains(word));
        assert_eq!(metric, None, "{command}: {page}");
    }

    for (command, columns) in [
        ("design job.toml", &["kg", "lb/yd3", "units", "currency"][..]),
        (
            "study job.toml --set study.revise=true",
            &["cement", "cement (lb/yd3)", "units", "currency"],
        ),
        ("trials job.toml", &["cement (lb/yd3)", "slump (in)"]),
        ("predict new.csv --plant plant.toml", &["predicted", "predicted (psi)"]),
    ] {
        let csv = works.run(&format!("{command} --format csv")).out;
        let headers = Vec::from_iter(csv.lines().next().unwrap().split(','));
        assert!(columns.iter().all(|column| headers.contains(column)), "{command}: {headers:?}");
    }
}

#[test]
fn the_water_of_every_liquid_counts() {
    let inhibitor =
        "inhibitor = { kind = 'other', density = 1280, price = 900, kg = 25, solids = 30 }";
    let spec = format!("concrete.class = 'C25/30'{}{inhibitor}", crate::common::FOUR_MATERIALS);
    let dosed = design(&spec, &["concrete.assurance=trial"]);
    assert_near(
        dosed.water_cement.unwrap(),
        (kg(&dosed, "water") + 0.7 * 25.0) / kg(&dosed, "cement"),
        1e-6,
    );
    let washed = design(
        &spec,
        &["concrete.assurance=trial", "materials.water.solids=8", "materials.water.density=1050"],
    );
    assert_near(
        washed.water_cement.unwrap(),
        (0.92 * kg(&washed, "water") + 17.5) / kg(&washed, "cement"),
        1e-6,
    );
}

#[test]
fn bs_8500_goes_by_cover_and_combination_and_refuses_what_it_lacks() {
    let job = "concrete = { class = 'C20/25', standard = 'BS 8500', assurance = 'trial' }";
    let limits = |keys: &[&str]| {
        let design = design(job, keys);
        (design.job.class.unwrap().to_string(), limit(&design, "water_cement").max.unwrap())
    };
    let plain = ["materials.ash.max=0", "materials.ggbs.max=0", "materials.cem_ii.max=0"];
    for (exposure, cover, class, most) in
        [("XC3", 25, "C30/37", 0.55), ("XC3", 35, "C25/30", 0.65), ("XD3", 50, "C35/45", 0.45)]
    {
        let keys = [format!("concrete.exposure={exposure}"), format!("concrete.cover={cover}")];
        assert_eq!(limits(&[&plain[..], &[&keys[0], &keys[1]]].concat()), (class.to_owned(), most));
    }
    let with_slag =
        ["concrete.exposure=XD3", "concrete.cover=50", "limits.slag_share={min=40,max=60}"];
    assert_eq!(limits(&with_slag), ("C28/35".to_owned(), 0.5));
    assert_eq!(limits(&["concrete.exposure=RC28/35"]), ("C28/35".to_owned(), 0.6));
    assert_contains(
        &document(job, &["concrete.exposure=XS3"]).job().unwrap_err().to_string(),
        &["XS3", "not known"],
    );
}

#[test]
fn a_combination_of_bs_8500_is_taken_near_its_least_share() {
    let job = "concrete = { class = 'C28/35', standard = 'BS 8500', exposure = 'XD3', cover = 45, assurance = 'trial' }";
    for (cheap, shares) in [("ash", 36.0..=40.1), ("ggbs", 66.0..=70.1)] {
        let other = if cheap == "ash" { "ggbs" } else { "ash" };
        let design = design(
            job,
            &[&format!("materials.{cheap}.price=20"), &format!("materials.{other}.max=0")],
        );
        let share = 100.0 * kg(&design, cheap) / (kg(&design, cheap) + kg(&design, "cem_i"));
        assert!(shares.contains(&share), "{cheap}: {share}");
    }
}

#[test]
fn a_designated_concrete_is_enough_to_design_and_unverified_cement_is_named() {
    let design = Scratch::new().run(&["design", "RC28/35", "--format", "json"]).json();
    assert_eq!([&design["job"]["class"], &design["job"]["standard"]], ["C28/35", "BS 8500:2006"]);
    // Its 280 kg are for 20 mm, and the sample plant's stone is of 16.
    assert_contains(&design["notes"].to_string(), &["raised to 300 kg/m³ by unverified figures"]);
}

#[test]
fn a_us_limit_on_carbon_says_its_unit() {
    let job = "units = 'us'\nconcrete.class = '3000 psi'";
    let bare = document(job, &["limits.co2.max=250"]).job().unwrap_err().to_string();
    assert_contains(&bare, &["limits.co2.max", "250 kg/yd3", "250 lb/yd3"]);
    let limited = design(job, &["limits.co2.max=250 kg/yd3"]);
    assert_near(limit(&limited, "co2").max.unwrap(), 250.0 / 0.764_555, 0.01);
}

#[test]
fn class_c_ash_needs_a_test_against_sulfates() {
    let job = "concrete = { class = '4500 psi', exposure = 'S2', assurance = 'trial' }";
    let ash = |more: &str| {
        kg(&design(job, &["materials.ash.type=Class C", "materials.ash.price=1", more]), "ash")
    };
    assert!(ash("brief=true") == 0.0 && ash("materials.ash.sulfate_resisting=true") > 0.0);
}

#[test]
fn a_blended_cement_counts_as_it_is_made() {
    let job = "concrete = { class = '4500 psi', exposure = 'F3', assurance = 'trial' }";
    let with = |name: &str| {
        let others =
            ["cem_i_sr", "cem_ii", "ash", "ggbs"].map(|id| format!("materials.{id}.max=0"));
        let own = format!("materials.cem_i.type={name}");
        design(job, &Vec::from_iter(others.iter().chain([&own]).map(String::as_str)))
    };
    let ternary = with("IT(S25)(P15)");
    for (name, share) in [("F3.slag", 25.0), ("F3.fly_ash", 15.0)] {
        assert_near(limit(&ternary, name).value.unwrap(), share, 1e-6);
    }
    // F3 allows 50 % of slag and 25 % of pozzolan.
    assert!(
        with("GU").succeeded()
            && with("Type 1P(20)").succeeded()
            && !with("Type 1S(60)").succeeded()
    );
    assert_contains(&with("Type 1P").notes.concat(), &["the 40 % that it may hold"]);
}

#[test]
fn carbon_comes_from_a_declaration_with_haulage_and_the_works_and_is_rated() {
    let works = Works::empty();
    let impacts = json!({
        "TRACI 2.1": { "gwp": { "A1A2A3": { "mean": 0.9, "unit": "kgCO2e" } } },
        "EF 3.1": { "gwp": { "A1": { "mean": 0.7 }, "A2": { "mean": 0.02 }, "A3": { "mean": 0.08 } } },
    });
    let epd = json!({ "id": "X-1", "declared_unit": { "qty": 1, "unit": "kg" }, "valid_until": "2020-03-31T00:00:00Z", "impacts": impacts });
    works.0.write("cement.json", epd.to_string());
    works.0.write(
        "plant.toml",
        works.0.read("plant.toml").replace("co2 = 840", "epd = 'cement.json'\ndistance = 100"),
    );
    works.0.write(
        "job.toml",
        format!("materials = 'plant.toml'\nworks_co2 = 4\nconcrete.class = 'C20/25'\n{RECIPE}"),
    );
    let checked = works.json("check job.toml");
    let others = 60.0 * 0.02 + 168.0 * 0.0003 + 760.0 * 0.003 + 1054.0 * 0.0075 + 2.4 * 1.88;
    let number = |value: &Value| value.as_f64().unwrap();
    assert_near(
        number(&checked["carbon"]["total"]),
        300.0 * (0.8 + 100.0 * 0.0001) + others + 4.0,
        1.0,
    );
    // At 20 MPa, E ends at 255 kg, F at 302 and C at 161.
    assert_eq!(checked["carbon"]["gcca"], "F");
    assert_contains(&checked["warnings"].to_string(), &["expired on 2020-03-31"]);
    let rated = works.json("design job.toml --set concrete.gcca=C --set concrete.assurance=trial");
    assert!(number(&rated["carbon"]["total"]) <= 161.0);
}

#[test]
fn approved_recipes_go_through_a_template_and_must_fit_its_fields() {
    let works = Works::with_recipes();
    let write = |template: &str| {
        let template = root().join("specs/templates").join(template);
        works.run(&format!(
            "book recipes plant.toml --format batch --template \"{}\"",
            template.display()
        ))
    };
    assert!(
        write("delimited.txt")
            .out
            .starts_with("mix;revision;class;item;kg\nA;1;C25/30;cem_i;300.00\n")
    );
    let fixed = write("fixed-width.txt").out;
    assert!(
        fixed.starts_with(&format!("R{:24}  1{:10}\nM{:16}  300.00\n", "A", "C25/30", "cem_i")),
        "{fixed}"
    );
    works.json("book approve plant.toml --class C30/37 --code \"Walls; of the second basement\" --from 2026-01-01 --by QC");
    for template in ["delimited.txt", "fixed-width.txt"] {
        let run = write(template);
        assert_eq!((run.code, run.out.as_str()), (2, ""));
        assert_contains(&run.err, &["Walls; of the second basement"]);
    }
}

#[test]
fn a_ticket_states_its_load_and_moisture_and_owns_up_to_a_trial() {
    let ticket = |more: &str| {
        Works::empty().run(&format!("design plant.toml --class C25/30 --set batch={{volume=6,mixer=2}} --set materials.sand.moisture=5 {more}")).out
    };
    assert_contains(
        &ticket("--set concrete.assurance=trial"),
        &["in 3 loads of 2 m³", "Sand 0/2 5.0", "TRIAL RECIPE"],
    );
    assert!(!ticket("").contains("TRIAL RECIPE"));
}
