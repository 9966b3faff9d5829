//! What is prepared once gives the answers of what is not.

use mixwright::{Document, Engine};
use rand::Rng;
use rand::seq::IndexedRandom;
use serde_json::{Value, json};

use crate::common::{assert_near, document, optimum, random, recheck, root};

fn plant() -> Document {
    Document::read(root().join("specs/sample-plant.toml")).unwrap()
}

#[test]
fn an_answer_does_not_depend_on_what_was_asked_before() {
    let (engine, mut random) = (Engine::new(plant()).unwrap(), random(5));
    let others = [
        ("brief", json!(false)),
        ("limits.cost.max", json!(80)),
        ("limits.binder.max", json!(330)),
        ("materials.ash.max", json!(20)),
        ("materials.sand.density", json!(2580)),
        ("concrete.cements", json!(2)),
        ("concrete.exposure", json!(["XF4"])),
        ("concrete.standard", json!("DIN 1045-2")),
        ("concrete.temperature", json!(32)),
        ("objective.minimise", json!("co2")),
        ("model", json!("bolomey")),
    ];
    for _ in 0..300 {
        let class = ["C25/30", "C30/37"].choose(&mut random).unwrap();
        let mut keys =
            vec![("brief".to_owned(), json!(true)), ("concrete.class".to_owned(), json!(class))];
        for (id, price) in [("cem_i", 150.0), ("cem_ii", 135.0), ("ash", 50.0), ("sand", 12.0)] {
            keys.push((
                format!("materials.{id}.price"),
                json!(price * random.random_range(0.7..1.3)),
            ));
        }
        let other = others.choose(&mut random).filter(|_| random.random_bool(0.6));
        keys.extend(other.map(|(key, value)| (key.to_string(), value.clone())));

        let (mut request, mut whole) = (json!({}), plant());
        for (key, value) in keys {
            *key.split('.').fold(&mut request, |table, part| &mut table[part]) = value.clone();
            whole.set(&key, value).unwrap();
        }
        let answer: Value = engine.answer(&request.to_string()).parse().unwrap();
        assert_eq!(answer, json!(whole.job().unwrap().design().unwrap()), "{request}");
    }
}

#[test]
fn like_cements_together_give_the_best_of_them_apart() {
    let mut random = random(6);
    for round in 0..24 {
        let most = 1 + round % 2;
        let mut all = document(
            &format!("brief = true\nconcrete = {{ class = 'C30/37', cements = {most} }}"),
            &[],
        );
        for id in ["cem_i", "cem_i_sr", "cem_ii"] {
            all.set(&format!("materials.{id}.max"), 0.into()).unwrap();
        }
        let ids = ["a", "b", "c", "d", "e"];
        for id in ids {
            let keys = json!({
                "kind": "cement",
                "type": if random.random_bool(0.5) { "CEM I 42.5 R" } else { "CEM II/A-LL 42.5 N" },
                "density": random.random_range(3000..3150),
                "price": random.random_range(120..150),
                "max": if most == 1 { random.random_range(200..500) } else { random.random_range(120..200) },
            });
            all.set(&format!("materials.{id}"), keys).unwrap();
        }
        let only = |(one, other): (usize, usize)| {
            let mut some = all.clone();
            for (_, id) in ids.iter().enumerate().filter(|(index, _)| ![one, other].contains(index))
            {
                some.set(&format!("materials.{id}.max"), 0.into()).unwrap();
            }
            Some(some.job().unwrap().design().unwrap().proof?.optimum)
        };
        let sets = (0..5).flat_map(|one| {
            (one..if most == 1 { one + 1 } else { 5 }).map(move |other| (one, other))
        });
        let (best, together) =
            (sets.filter_map(only).reduce(f64::min).unwrap(), all.job().unwrap().design().unwrap());
        assert_near(optimum(&together), best, 2e-4 * best);
        assert!(
            together.recipe.iter().filter(|line| ids.contains(&line.id.as_str())).count() <= most
        );
        assert!(together.proof.as_ref().unwrap().covers.candidates <= 6);
        assert!(recheck(&all, &together).succeeded());
    }
}
