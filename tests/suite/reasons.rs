//! Prices, entry prices, conflicts and remedies, each against a design of its own.

use mixwright::solver::{Settings, Status};
use mixwright::{Design, Verdict};

use crate::common::{assert_near, design, document, kg, limit, optimum};

const CLOSELY: &str = "solver.gap=1e-8";

#[test]
fn prices_agree_with_finite_differences() {
    let mut compared = 0;
    for spec in [
        "class = 'C16/20'",
        "class = 'C25/30', consistency = 'S2'",
        "class = 'C30/37', exposure = ['XC4']",
        "class = 'C35/45', assurance = 'trial'",
        "class = 'C25/30', assurance = 'trial'",
    ] {
        let spec =
            format!("concrete = {{ {spec} }}\nlimits = {{ cement.max = 400, co2.max = 380 }}");
        let (priced, base) = (design(&spec, &[]), optimum(&design(&spec, &[CLOSELY])));
        for each in priced.limits.iter().filter(|each| {
            each.binding && each.price.is_some() && !each.kink && !each.name.contains('.')
        }) {
            let value = each.value.unwrap();
            let at_max =
                each.max.is_some_and(|max| each.min.is_none_or(|min| max - value < value - min));
            let (side, bound, inward) = if at_max {
                ("max", each.max.unwrap(), -1.0)
            } else {
                ("min", each.min.unwrap(), 1.0)
            };
            // An outright mean would take the place of the assurance, and of its doubt.
            if each.name == "strength" && !spec.contains("trial") {
                continue;
            }
            let step = 2e-4 * bound;
            let key = if each.name == "strength" {
                "concrete.mean_strength".to_owned()
            } else {
                format!("limits.{}.{side}", each.name)
            };
            let rise = |by: f64| {
                optimum(&design(&spec, &[CLOSELY, &format!("{key}={}", bound + inward * by)]))
                    - base
            };
            // Two steps take out the curvature. Each optimum is known only to its gap.
            let slope = (4.0 * rise(step) - rise(2.0 * step)) / (2.0 * step);
            assert_near(each.price.unwrap(), slope, 0.03 * slope + 2e-8 * base / step);
            compared += 1;
        }
    }
    assert!(compared >= 10, "{compared}");
}

#[test]
fn two_limits_at_one_place_are_a_kink() {
    let design =
        design("concrete.class = 'C16/20'\nlimits.cement.min = 300", &["materials.cem_i.min=300"]);
    assert!(limit(&design, "cement").kink);
    assert_eq!(limit(&design, "cement").price, Some(0.0));
}

#[test]
fn a_material_enters_just_below_its_entry_price() {
    let spec = "concrete = { class = 'C30/37', exposure = ['XC4'] }";
    let unused = design(spec, &["materials.ggbs.price=140"]).reasons.unwrap().unused;
    assert_eq!(unused.len(), 3);
    for material in unused {
        let used_at = |factor: f64| {
            let price = format!(
                "materials.{}.price={}",
                material.id,
                material.entry_price.unwrap() * factor
            );
            kg(&design(spec, &[CLOSELY, "materials.ggbs.price=140", &price]), &material.id) > 0.0
        };
        assert!(used_at(0.99) && !used_at(1.02), "{material:?}");
    }
}

#[test]
fn bolomeys_recipe_and_real_mixes_stand_beside_ours() {
    let reasons = design("concrete.class = 'C25/30'", &[]).reasons.unwrap();
    assert_eq!(
        reasons.classical.unwrap().cost,
        design("model = 'bolomey'\nconcrete.class = 'C25/30'", &[]).cost
    );
    let data = include_str!("../../src/model/data/yeh.csv");
    assert_eq!(reasons.neighbours.len(), 3);
    assert!(
        reasons
            .neighbours
            .iter()
            .all(|near| data.contains(&format!("\n{},", near.mix[&mixwright::Ingredient::Cement])))
    );
}

fn refusals() -> Vec<(String, Design)> {
    let specs = [
        "concrete = { class = 'C30/37', exposure = ['XC4'] }\nlimits.binder.max = 300",
        "concrete.class = 'C35/45'\nlimits = { co2.max = 150 }",
        "concrete.class = 'C25/30'\nlimits = { cost.max = 60 }",
        "concrete.class = 'C20/25'\nlimits = { fines = { max = 200 } }",
        "concrete.class = 'C20/25'\nlimits.bins.max = 1",
        "units = 'us'\nconcrete.class = '5000 psi'\nlimits.binder.max = 500",
        "concrete.class = '4000 psi'\nlimits.cost.max = '45 /yd3'",
        "concrete.class = 'C55/67'",
        "concrete = { mean_strength = 66, air = 8 }",
    ];
    specs.map(|spec| (spec.to_owned(), design(spec, &[]))).into()
}

#[test]
fn every_remedy_works_as_it_is_stated() {
    for (spec, refused) in refusals() {
        assert_eq!(refused.status, Verdict::Infeasible, "{spec}");
        assert!(!refused.remedies.is_empty(), "{spec}");
        for remedy in refused.remedies {
            let mut document = document(&spec, &[]);
            remedy.set.into_iter().for_each(|(key, value)| document.set(&key, value).unwrap());
            assert_eq!(
                document.job().unwrap().design().unwrap().cost,
                Some(remedy.cost),
                "{}",
                remedy.change
            );
        }
    }
}

#[test]
fn a_remedy_loosens_no_more_than_it_must() {
    let (spec, refused) = refusals().swap_remove(0);
    let allowed = refused.remedies[0].set["limits.binder.max"].as_f64().unwrap();
    assert_eq!(
        design(&spec, &[&format!("limits.binder.max={}", allowed - 2.0)]).status,
        Verdict::Infeasible
    );
}

#[test]
fn a_conflict_clashes_and_needs_each_member() {
    for (spec, refused) in refusals().into_iter().take(4) {
        let problems = document(&spec, &[]).job().unwrap().problems();
        let clashes_without = |left_out: &str| {
            problems.iter().cloned().all(|mut problem| {
                let kept = |name: &String| {
                    name.is_empty() || name != left_out && refused.conflict.contains(name)
                };
                problem.rows.retain(|row| kept(&row.name));
                problem.networks.retain(|network| kept(&network.name));
                problem.norms.retain(|norm| kept(&norm.name));
                mixwright::solver::solve(&problem, &Settings::default()).unwrap().status
                    == Status::Infeasible
            })
        };
        assert!(clashes_without(""), "{spec}");
    }
    let conflict = refusals().swap_remove(0).1.conflict;
    assert_eq!(conflict, ["water_cement", "binder", "water"]);
    // By hand: 160 kg of water at a ratio of 0.5 needs 320 kg of cement, and any two of the three can hold.
    assert!(160.0 / 0.5 > refusals()[0].1.limits[1].max.unwrap());
}
