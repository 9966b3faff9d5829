//! Solves that share their work, against the same solves each on its own.

use mixwright::Study;
use mixwright::solver::{Settings, solve};
use rand::Rng;

use crate::common::{assert_near, design, document, kg, optimum, random};

const JOB: &str = "brief = true\nconcrete = { class = 'C30/37', exposure = ['XC4'] }\n";

#[test]
fn a_design_is_the_least_of_its_problems() {
    for class in ["C16/20", "C30/37", "C40/50"] {
        let text = format!("brief = true\nconcrete.class = '{class}'");
        let problems = document(&text, &[]).job().unwrap().problems();
        let each = problems
            .iter()
            .filter_map(|problem| solve(problem, &Settings::default()).unwrap().objective);
        let least = each.fold(f64::INFINITY, f64::min);
        assert_near(optimum(&design(&text, &[])), least, 1e-4 * least);
    }
}

#[test]
fn a_price_sweep_that_changes_the_cement_gives_the_single_designs() {
    let prices = [60, 90, 120, 150, 180, 240, 400, 200, 100, 20, 170];
    let study = format!("{JOB}study.vary.'materials.cem_i.price' = {prices:?}");
    let (rows, _) = Study::new(&document(&study, &[])).unwrap().collect();
    let mut uses_it = Vec::new();
    for (row, price) in rows.iter().zip(prices) {
        let (swept, single) = (
            row.design.as_ref().unwrap(),
            design(JOB, &[&format!("materials.cem_i.price={price}")]),
        );
        assert_near(optimum(swept), optimum(&single), 1e-4 * optimum(&single));
        assert!(swept.proof.as_ref().unwrap().bound <= optimum(&single));
        uses_it.push(kg(swept, "cem_i") > 0.0);
    }
    assert!(uses_it.contains(&true) && uses_it.contains(&false));
}

#[test]
fn small_order_books_close_and_no_split_beats_their_bound() {
    let mut random = random(5);
    for case in 0..12 {
        // Cement is scarce, so a product must change to another one whole.
        let (id, supply): (_, f64) = match case % 3 {
            0 => ("ash", random.random_range(5.0..100.0)),
            1 => ("ggbs", random.random_range(5.0..300.0)),
            _ => ("cem_i", random.random_range(100.0..450.0)),
        };
        let prices =
            ["materials.cem_i.price=100", "materials.ash.price=10", "materials.ggbs.price=40"];
        let book = "products = [{ volume = 1000 }, { volume = 1000, class = 'C35/45' }]";
        let text = format!("{JOB}[study.order_book]\n{book}\nsupply.{id} = {supply}");
        let findings =
            serde_json::json!(Study::new(&document(&text, &prices)).unwrap().collect().1);
        assert_eq!(findings["status"], "optimal", "{text}\n{findings}");

        let cost = |most: f64, class: &str| {
            let keys = [format!("materials.{id}.max={most}"), format!("concrete.class={class}")];
            let single = design(JOB, &[&prices[..], &[&keys[0], &keys[1]]].concat());
            single.proof.map_or(f64::INFINITY, |proof| 1000.0 * proof.optimum)
        };
        let splits = (0..=20).map(|step| supply * f64::from(step) / 20.0);
        let best = splits
            .map(|first| cost(first, "C30/37") + cost((supply - first).max(0.0), "C35/45"))
            .fold(f64::INFINITY, f64::min);
        assert!(findings["bound"].as_f64().unwrap() <= best, "{text}\n{findings}\n{best}");
        assert!(
            findings["objective"].as_f64().unwrap() <= 1.006 * best,
            "{text}\n{findings}\n{best}"
        );
    }
}

#[test]
fn twins_among_many_materials_change_no_optimum_and_no_entry_price() {
    let kinds = [
        "kind = 'cement', density = 3100",
        "kind = 'fly_ash', density = 2300",
        "kind = 'sand', density = 2650",
        "kind = 'coarse', density = 2650, size = [4, 16]",
    ];
    let mut random = random(9);
    for _ in 0..6 {
        let [mut twins, mut distinct] = [0; 2].map(|_| {
            "concrete.class = 'C20/25'\nlimits.bins.max = 3\n[materials]\nwater = { kind = 'water', density = 1000, price = 2 }\n".to_owned()
        });
        for index in 0..32 {
            let kind = if index == 0 { 0 } else { 1 + index % 3 };
            let price = [150.0, 40.0, 12.0, 20.0][kind] * random.random_range(0.8..1.2);
            // Some cheap ones run out, so that their twins must make up the rest.
            let most = if random.random_bool(0.3) { ", max = 300" } else { "" };
            let most = if kind == 0 { "" } else { most };
            twins += &format!("m{index} = {{ {}, price = {price}{most} }}\n", kinds[kind]);
            // A trace of density makes each a material of its own.
            let own =
                kinds[kind].replace("density = 2300", &format!("density = 2300.000{index:02}"));
            let own = own.replace("density = 2650", &format!("density = 2650.000{index:02}"));
            distinct += &format!("m{index} = {{ {own}, price = {price}{most} }}\n");
        }
        let [twins, distinct] = [twins, distinct].map(|text| design(&text, &[]));
        assert_near(optimum(&twins), optimum(&distinct), 2e-4 * optimum(&distinct));
        let [own, other] = [twins, distinct].map(|design| design.reasons.unwrap().unused);
        for unused in own.iter().filter(|each| each.proven) {
            let Some(same) = other.iter().find(|each| each.id == unused.id && each.proven) else {
                continue;
            };
            assert_near(unused.entry_price.unwrap_or(0.0), same.entry_price.unwrap_or(0.0), 1.0);
        }
    }
}
