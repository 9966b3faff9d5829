//! A catalogue as a whole: revisions, the path, families, the stock and offers.

use rand::Rng;
use serde_json::{Value, json};

use crate::book::Works;
use crate::common::{Scratch, assert_near, design, document, kg, optimum, random, recheck, root};
use mixwright::{Design, Verdict};

const RICH: &str = "concrete = { class = 'C25/30', exposure = 'XC2' }
recipe = { cem_i = 340, ash = 50, water = 168, sand = 715, gravel_8 = 330, gravel_16 = 770, pce = 2.4 }";

fn study(spec: &str) -> Value {
    let scratch = Scratch::new();
    scratch.write("study.toml", spec);
    scratch.run(&["study", "study.toml", "--format", "json"]).json()
}

fn rows(study: &Value) -> &[Value] {
    study["rows"].as_array().unwrap()
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is no number"))
}

/// By the definition, in the powders, the water and the aggregates.
fn change_from_rich(new: &Design) -> f64 {
    let groups: [&[(&str, f64)]; 3] = [
        &[("cem_i", 340.0), ("cem_i_sr", 0.0), ("cem_ii", 0.0), ("ash", 50.0), ("ggbs", 0.0)],
        &[("water", 168.0)],
        &[("sand", 715.0), ("gravel_8", 330.0), ("gravel_16", 770.0)],
    ];
    let of = |group: &[(&str, f64)]| {
        let moved: f64 = group.iter().map(|(id, old)| (kg(new, id) - old).abs()).sum();
        100.0 * moved / group.iter().map(|own| own.1).sum::<f64>()
    };
    groups.map(of).into_iter().fold(0.0, f64::max)
}

#[test]
fn a_wider_limit_of_change_saves_more_and_each_is_kept() {
    let mut last = f64::INFINITY;
    for most in [2.0, 5.0, 15.0, 40.0] {
        let limit = format!("limits.change.max={most}");
        let revised = design(RICH, &[&limit]);
        assert!(change_from_rich(&revised) <= most && optimum(&revised) < last, "{most}");
        assert_eq!(recheck(&document(RICH, &[]), &revised).status, Verdict::Pass);
        last = optimum(&revised);
    }
}

#[test]
fn no_recipe_is_nearer_than_the_least_change() {
    let harder = ["concrete.exposure=XC4", "limits.water_cement.max=0.44"];
    let nearest = design(RICH, &[&harder[..], &["objective.minimise=change"]].concat());
    let least = change_from_rich(&nearest);
    assert!(least > 1.0 && nearest.water_cement <= Some(0.44));
    let closer = format!("limits.change.max={}", 0.4 * least);
    assert_eq!(design(RICH, &[&harder[..], &[&closer]].concat()).status, Verdict::Infeasible);
}

#[test]
fn a_book_is_revised_and_approved_together() {
    let works = Works::running();
    works.0.write("revise.toml", "materials = 'plant.toml'\nstudy.revise = true");
    let revised = works.json("study revise.toml");
    for (row, volume) in rows(&revised).iter().zip([20_000.0, 10_000.0]) {
        assert!(row["status"] == "revised" && number(&row["change"]) <= 5.0, "{row}");
        let saving = number(&row["cost_today"]) - number(&row["cost"]);
        assert_near(number(&row["saving_a_year"]), saving * volume, 1.0);
    }
    let spared = works.json("study revise.toml --set study.revise={least_saving=30}");
    assert_eq!(spared["summary"]["kept"], 2);

    works.json("book approve revise.toml --from 2026-08-01 --by QC");
    let recipes = works.json("book recipes plant.toml");
    for (recipe, row) in recipes["recipes"].as_array().unwrap().iter().zip(rows(&revised)) {
        assert_eq!(number(&recipe["recipe"]["cem_i"]), number(&row["cem_i"]));
        let code = recipe["code"].as_str().unwrap();
        assert_eq!(works.json(&format!("check plant.toml --recipe {code}"))["status"], "pass");
    }
}

#[test]
fn the_next_step_of_control_is_the_revision_and_the_first_of_the_path() {
    let works = Works::running();
    works.0.write("revise.toml", "materials = 'plant.toml'\nstudy.revise = true");
    works.0.write("path.toml", "materials = 'plant.toml'\nrecipe = 'A'\nstudy.path = 5");
    let control = works.json("control plant.toml");
    let mix = control["mixes"].as_array().unwrap().iter().find(|mix| mix["code"] == "A").unwrap();
    let (revised, path) = (works.json("study revise.toml"), works.json("study path.toml"));
    for (id, kg) in mix["next_step"]["recipe"].as_object().unwrap() {
        assert_eq!(
            [&rows(&revised)[0][id], &rows(&path)[1][id]].map(number),
            [number(kg); 2],
            "{id}"
        );
    }
}

#[test]
fn a_recipe_that_is_measured_to_be_stiff_is_put_right_though_that_saves_nothing() {
    let works = Works::with_recipes();
    let samples = (0..40).map(|ticket| {
        format!(
            "{ticket},2026-05-{:02},{},{},{}\n",
            1 + ticket / 2,
            ["A", "B"][ticket % 2],
            45 + ticket % 5 * 5,
            50 + ticket % 2 * 8 + ticket % 7
        )
    });
    works.add(&format!("ticket,date,mix,slump,cube strength 28 d\n{}", String::from_iter(samples)));
    works.0.write("revise.toml", "materials = 'plant.toml'\nstudy.revise.least_saving = 100");
    for row in rows(&works.json("study revise.toml")) {
        assert!(row["reason"].as_str().unwrap().starts_with("its slump would be"), "{row}");
        assert!(
            ["water", "pce"]
                .iter()
                .any(|id| number(&row[id]) > 1.02 * number(&row[format!("today.{id}")])),
            "{row}"
        );
    }
}

#[test]
fn a_material_is_replaced_throughout() {
    let works = Works::running();
    let spec =
        "materials = 'plant.toml'\nlimits.change.max = 20\nstudy.revise.replace = { ash = 'ggbs' }";
    works.0.write("revise.toml", spec);
    for row in rows(&works.json("study revise.toml")) {
        assert!(number(&row["ash"]) == 0.0 && number(&row["ggbs"]) > 0.0, "{row}");
        assert_eq!(row["needs_a_trial"], "ggbs");
    }
    works.0.write("revise.toml", spec.replace("20", "0.1"));
    let stuck = works.json("study revise.toml");
    let stuck = Vec::from_iter(rows(&stuck).iter().filter(|row| row["status"] == "stuck"));
    assert!(!stuck.is_empty() && stuck.iter().all(|row| row["needs_a_trial"] == "ggbs"));
}

#[test]
fn a_path_goes_down_in_small_steps_and_adds_no_water_to_take_it_out_again() {
    let path = study(&format!("{RICH}\nstudy.path = 4"));
    let costs = Vec::from_iter(rows(&path).iter().map(|row| number(&row["cost"])));
    assert!(costs.len() > 2 && costs.is_sorted_by(|a, b| a > b), "{costs:?}");
    assert!(rows(&path)[1..].iter().all(|row| number(&row["change"]) <= 4.0));
    // The cheapest recipe within the limit spends its surplus on water, which the optimum has less of.
    assert!(
        kg(&design(RICH, &["limits.change.max=4"]), "water") > 172.0
            && kg(&design(RICH, &[]), "water") < 168.0
    );
    assert!(rows(&path).iter().all(|row| number(&row["water"]) <= 168.0), "{path}");
}

#[test]
fn a_trial_recipe_in_the_book_is_assured_when_it_is_designed_again() {
    let works = Works::running();
    works.json("book approve plant.toml --class C35/45 --assurance trial --code T --from 2026-07-01 --by QC");
    works.0.write("all.toml", "materials = 'plant.toml'\nstudy.catalogue.products = 'book'");
    let catalogue = works.json("study all.toml");
    assert_eq!(catalogue["summary"]["with_a_recipe"], 3);
    assert!(rows(&catalogue).iter().all(|row| number(&row["chance"]) >= 95.0), "{catalogue}");
}

#[test]
fn a_family_shares_its_choices_and_is_near_the_best_of_a_grid() {
    let members = [("C20/25", 3.0), ("C25/30", 5.0), ("C30/37", 2.0)];
    let base = "materials = 'PLANT'\nconcrete.exposure = 'XC1'"
        .replace("PLANT", root().join("specs/sample-plant.toml").to_str().unwrap());
    let products = members.map(|(class, volume)| {
        format!("{{ name = '{class}', class = '{class}', volume = {volume}, family = 'F' }}")
    });
    let found = study(&format!("{base}\nstudy.catalogue.products = [{}]", products.join(", ")));
    let share = |row: &Value, id: &str| 100.0 * number(&row[id]) / number(&row["binder"]);
    for row in rows(&found) {
        for id in ["cem_i", "ash", "ggbs"] {
            assert_near(share(row, id), share(&rows(&found)[0], id), 1.0);
        }
        assert!(number(&row["optimum"]) >= number(&row["free_cost"]) - 0.1);
    }
    assert!(rows(&found).is_sorted_by_key(|row| number(&row["cost"])));

    // The grid leaves the stones free, and so is if anything too low.
    let at = |cement: &str, ash: usize, slag: usize| {
        let cost = |(class, volume): (&str, f64)| {
            let mut keys = vec![format!("concrete.class={class}"), "brief=true".to_owned()];
            keys.push(format!("limits.fly_ash_share={{min={ash},max={ash}}}"));
            keys.push(format!("limits.slag_share={{min={slag},max={slag}}}"));
            keys.push(format!("materials.{cement}.min=50"));
            let design = design(&base, &Vec::from_iter(keys.iter().map(String::as_str)));
            design.proof.map_or(f64::INFINITY, |proof| volume * proof.optimum)
        };
        members.map(cost).into_iter().sum::<f64>()
    };
    let grid = (0..=24).step_by(2).flat_map(|ash| (0..=48).step_by(4).map(move |slag| (ash, slag)));
    let least = grid.map(|(ash, slag)| at("cem_i", ash, slag)).fold(at("cem_ii", 0, 0), f64::min);
    let own =
        rows(&found).iter().zip(members).map(|(row, (_, volume))| volume * number(&row["optimum"]));
    assert_near(own.sum::<f64>() / least, 1.0, 0.002);
}

const POWDERS: [&str; 5] = ["cem_i", "cem_i_sr", "cem_ii", "ash", "ggbs"];
const PRODUCTS: [(&str, &str); 3] = [("C16/20", "X0"), ("C25/30", "XC2"), ("C30/37", "XC4")];

/// The sample plant at random prices, with two more stones of its sizes, and a volume for each product.
fn market(seed: u64) -> (String, Vec<f64>) {
    let mut random = random(seed);
    let plant = std::fs::read_to_string(root().join("specs/sample-plant.toml")).unwrap();
    let mut plant: Value = toml::from_str(&plant).unwrap();
    let materials = plant["materials"].as_object_mut().unwrap();
    materials.insert("pit_sand".to_owned(), materials["sand"].clone());
    for own in materials.values_mut() {
        own["price"] = json!(number(&own["price"]) * random.random_range(0.7..1.3));
    }
    (toml::to_string(&plant).unwrap(), PRODUCTS.map(|_| random.random_range(1.0..9.0)).into())
}

fn with_products(plant: &str, volumes: &[f64], table: &str, silos: usize) -> String {
    let products = PRODUCTS.iter().zip(volumes).map(|((class, exposure), volume)| {
        format!("{{ class = '{class}', exposure = '{exposure}', volume = {volume} }}")
    });
    let products = Vec::from_iter(products).join(", ");
    format!("{plant}\n[study.{table}]\nsilos = {silos}\nbins = 3\nproducts = [{products}]")
}

/// The least cost of any choice of so many powders and one sand, by designing for each.
fn by_brute_force(plant: &str, volumes: &[f64], silos: usize, more: &[&str]) -> f64 {
    let sets = (0..1_u32 << POWDERS.len())
        .filter(|set| set.count_ones() as usize == silos && set & 7 != 0);
    let cost = |(set, sand): (u32, &str)| {
        let gone = POWDERS.into_iter().enumerate().filter(|(place, _)| set >> place & 1 == 0);
        let gone = gone.map(|own| own.1).chain([sand]).map(|id| format!("materials.{id}.max=0"));
        let gone = Vec::from_iter(gone);
        let each = PRODUCTS.iter().zip(volumes).map(|((class, exposure), volume)| {
            let job = format!("concrete={{class='{class}',exposure='{exposure}'}}");
            let keys =
                gone.iter().map(String::as_str).chain([&job, "brief=true"]).chain(more.to_vec());
            design(plant, &Vec::from_iter(keys))
                .proof
                .map_or(f64::INFINITY, |proof| volume * proof.optimum)
        });
        each.sum::<f64>()
    };
    sets.flat_map(|set| [(set, "sand"), (set, "pit_sand")]).map(cost).fold(f64::INFINITY, f64::min)
}

#[test]
fn the_stock_equals_brute_force() {
    for seed in 0..6 {
        let ((plant, volumes), silos) = (market(seed), 1 + seed as usize % 3);
        let summary = &study(&with_products(&plant, &volumes, "stock", silos))["summary"];
        let [least, wider] = [0, 1].map(|more| by_brute_force(&plant, &volumes, silos + more, &[]));
        assert_eq!(summary["status"], "optimal");
        assert_near(number(&summary["total_cost"]), least, 1e-3 * least);
        assert_near(number(&summary["worth_of_one_more_silo"]), least - wider, 2e-3 * least);
    }
}

#[test]
fn an_offer_earns_its_place_just_below_its_entry_price() {
    let (plant, volumes) = market(7);
    let offers = study(&with_products(&plant, &volumes, "offers", 2));
    let today = by_brute_force(&plant, &volumes, 2, &[]);
    let left_out = rows(&offers).iter().filter(|row| row["entry_price"].is_number());
    let left_out =
        Vec::from_iter(left_out.filter(|row| POWDERS.map(Value::from).contains(&row["material"])));
    assert!(left_out.len() >= 2, "{offers}");
    for row in left_out {
        let [below, above] = [0.97, 1.03].map(|share| {
            let (id, price) =
                (row["material"].as_str().unwrap(), share * number(&row["entry_price"]));
            by_brute_force(&plant, &volumes, 2, &[&format!("materials.{id}.price={price}")])
        });
        assert!(below < today && above > today * (1.0 - 2e-4), "{row}: {below}, {today}, {above}");
    }
}
