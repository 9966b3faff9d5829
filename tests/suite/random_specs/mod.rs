//! Seeded random specs. `MIXWRIGHT_CASES` sets how many, and half of them are extreme.

mod by_hand;
mod search;
mod specs;
mod stock;

use std::collections::BTreeMap;

use mixwright::design::LimitKind;
use mixwright::solver::Problem;
use mixwright::{Design, Document, Verdict};
use rand::Rng;
use rand::seq::{IteratorRandom, SliceRandom};
use rayon::prelude::*;
use serde_json::{Value, json};

use crate::common::{Random, random, recheck};
use crate::solver::dot;

/// How a case ended, or what was wrong with it.
type Finding = Result<&'static str, String>;

fn cases() -> u64 {
    std::env::var("MIXWRIGHT_CASES").map_or(1000, |count| count.parse().unwrap())
}

fn require(holds: bool, fault: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(fault.to_owned()) }
}

fn design(spec: &Value) -> Result<(Document, Design), String> {
    let document = Document::parse(&spec.to_string()).unwrap();
    let design = document.job().and_then(|job| job.design()).map_err(|error| error.to_string())?;
    let is_proven = matches!(design.status, Verdict::Optimal | Verdict::Infeasible);
    require(is_proven, &format!("it ends {:?}", design.status))?;
    Ok((document, design))
}

fn case(spec: &Value, is_ordinary: bool, random: &mut Random) -> Finding {
    let (document, design) = design(spec)?;
    changes_keep_their_order(spec, &design, random)?;
    let problems = document.job().unwrap().problems();
    let found = problems
        .iter()
        .filter_map(|problem| Some(dot(&problem.objective, &search::find(problem, random)?)));
    let found = found.reduce(f64::min);
    let Some(proof) = &design.proof else {
        require(found.is_none(), "a search finds a recipe")?;
        return check_agrees_with_the_refusal(&document, &design, problems, random);
    };
    require(found.is_none_or(|cost| cost >= proof.bound - 1e-6), "a search beats the bound")?;
    let checked = recheck(&document, &design);
    require(checked.limits.iter().all(|limit| limit.met), "the recipe misses a limit of `check`")?;
    if let Some(limit) = is_ordinary.then(|| by_hand::broken_limit(spec, &design)).flatten() {
        return Err(format!("by hand, the recipe breaks {limit}"));
    }
    Ok(if found.is_some() { "optimal, and the search finds one too" } else { "optimal" })
}

fn changes_keep_their_order(
    spec: &Value,
    first: &Design,
    random: &mut Random,
) -> Result<(), String> {
    let materials = spec["materials"].as_object().unwrap();
    let (mut renamed, mut dearer) = (spec.clone(), spec.clone());
    let mut shuffled = Vec::from_iter(materials.values().cloned());
    shuffled.shuffle(random);
    renamed["materials"] =
        Value::Object((0..).map(|index| format!("m{index}")).zip(shuffled).collect());
    let (id, keys) = materials.iter().choose(random).unwrap();
    // A floor on the cost is the one limit that a higher price loosens.
    if spec["limits"]["cost"]["min"].is_null() {
        dearer["materials"][id]["price"] =
            json!((keys["price"].as_f64().unwrap() * random.random_range(1.0..2.0)).min(1e10));
    }

    let range = |design: &Design| {
        design.proof.as_ref().map_or([f64::INFINITY; 2], |proof| [proof.bound, proof.optimum])
    };
    let is_no_lower = |other: &Design, base: &Design| range(other)[1] >= range(base)[0] - 1e-9;
    let of = |mut spec: Value| {
        spec["brief"] = json!(true);
        design(&spec).map(|(_, design)| design).map_err(|fault| format!("{fault} as {spec}"))
    };
    let renamed = of(renamed)?;
    require(
        is_no_lower(&renamed, first) && is_no_lower(first, &renamed),
        "renaming changes the optimum",
    )?;
    require(is_no_lower(&of(dearer)?, first), "a higher price lowers the optimum")?;
    let tighter = of(specs::tighter(spec, random))?;
    require(
        is_no_lower(&tighter, first) || has_eased_blend(&tighter),
        "a tighter limit lowers the optimum",
    )
}

/// Whether its stock and limits allow no good blend, so that a worse one is accepted.
fn has_eased_blend(design: &Design) -> bool {
    design.limits.iter().any(|limit| limit.name == "blend" && limit.max > Some(1.0))
}

/// A recipe that is found without one limit of the conflict must break a limit in `check` too.
fn check_agrees_with_the_refusal(
    document: &Document,
    refused: &Design,
    problems: Vec<Problem>,
    random: &mut Random,
) -> Finding {
    let inequalities = refused
        .limits
        .iter()
        .filter(|limit| limit.kind != LimitKind::Equation && limit.min != limit.max);
    let Some(name) = inequalities.choose(random).map(|limit| &limit.name) else {
        return Ok("infeasible");
    };
    for mut problem in problems {
        problem.rows.retain(|row| row.name != *name);
        problem.networks.retain(|network| network.name != *name);
        problem.norms.retain(|norm| norm.name != *name);
        let Some(x) = search::find(&problem, random) else { continue };
        let mut document = document.clone();
        let masses =
            problem.variables.into_iter().zip(x).filter(|(each, _)| !each.name.contains(" bend "));
        let recipe = masses.map(|(each, kg)| (each.name, json!(kg.max(0.0))));
        document.set("recipe", Value::Object(recipe.collect())).unwrap();
        let Ok(checked) = document.job().unwrap().check() else { continue };
        // The recipe may turn out to be of another size, and then breaks that size's limits.
        require(
            checked.limits.iter().any(|limit| !limit.met),
            &format!("`check` accepts what {name} shuts out"),
        )?;
        return Ok("infeasible, and `check` agrees on the limit");
    }
    Ok("infeasible")
}

#[test]
fn random_specs_give_proofs_that_hold() {
    let count = cases();
    let run = |seed: u64| {
        let (mut random, is_ordinary) = (random(seed), seed.is_multiple_of(2));
        let spec =
            if is_ordinary { specs::ordinary(&mut random) } else { specs::extreme(&mut random) };
        case(&spec, is_ordinary, &mut random)
            .map_err(|fault| format!("seed {seed}: {fault}\n  {spec}"))
    };
    let (mut endings, mut faults) = (BTreeMap::new(), Vec::new());
    for finding in (0..count).into_par_iter().map(run).collect::<Vec<_>>() {
        match finding {
            Ok(ending) => *endings.entry(ending).or_insert(0) += 1,
            Err(fault) => faults.push(fault),
        }
    }
    println!("{endings:#?}");
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults.join("\n"));
    // The search must be good enough for its silence to mean something.
    let searched = endings["optimal, and the search finds one too"];
    assert!(searched > count / 4 && searched > 9 * endings.get("optimal").unwrap_or(&0));
    assert!(endings["infeasible, and `check` agrees on the limit"] > count / 20);
}
