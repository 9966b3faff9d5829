//! The book as a register: each sample with its decisions, and with the materials of its day.

use std::collections::HashMap;

use jiff::civil::Date;

use super::facts::{Action, Decision, Laboratory, Recipe};
use super::materials::History;
use super::store::Store;
use crate::concrete::Ingredient;
use crate::error::Result;
use crate::record::{
    Keep, RecipeRecord, Records, Register, SampleId, SampleRecord, StrengthTest, Voided, code_key,
};

/// The latest decision on each result of a sample.
pub type Decisions = HashMap<SampleId, Vec<Decision>>;

pub fn latest(mut all: Vec<Decision>) -> Decisions {
    all.sort_by_key(|decision| decision.number);
    let mut latest = Decisions::new();
    for decision in all {
        let own = latest.entry(decision.sample).or_default();
        own.retain(|earlier| earlier.age != decision.age);
        own.push(decision);
    }
    latest
}

/// In the order of casting, which does not depend on the order in which dated samples were added.
pub fn in_order(mut samples: Vec<SampleRecord>) -> Vec<SampleRecord> {
    samples.sort_by_cached_key(|sample| {
        let dated = sample.date.map(|date| {
            let ticket = code_key(sample.ticket.as_deref().unwrap_or_default()).into_owned();
            (date, ticket.len(), ticket, sample.ticket.as_ref().and(sample.id))
        });
        (dated.is_none(), dated)
    });
    samples
}

/// Some of a book's samples and recipes, under the newest version of each material.
pub fn records(history: &History, recipes: &[Recipe], samples: Vec<SampleRecord>) -> Records {
    let newest = history.versions.iter().filter_map(|(id, own)| {
        let mut material = own.last()?.was.clone();
        material.certificate = history.analyses.get(id).and_then(|own| own.last()?.certificate);
        Some((id.clone(), material))
    });
    // No model knows a retarder or a pigment.
    let is_known = |id: &str| history.versions.contains_key(id) || id.parse::<Ingredient>().is_ok();
    let recipes = recipes.iter().map(|recipe| RecipeRecord {
        mix: recipe.code.clone(),
        from: recipe.from,
        masses: recipe.recipe.clone().into_iter().filter(|(id, _)| is_known(id)).collect(),
        class: recipe.class.clone(),
        family: recipe.family.clone(),
        exposure: recipe.exposure.clone(),
        consistency: recipe.consistency,
        volume: recipe.volume,
    });
    let (materials, recipes) = (newest.collect(), recipes.collect());
    Records { materials, recipes, samples, ..Records::default() }
}

pub fn register_in(store: &Store) -> Result<Register> {
    let (history, decisions) = (History::of(store)?, latest(store.all()?));
    let mut samples = in_order(store.such_that("is_tested", [])?);
    let (mut voided, mut keep, mut entered) = (Vec::new(), Vec::new(), HashMap::new());
    for sample in &mut samples {
        let id = sample.id.unwrap_or_default();
        entered.extend(sample.as_of.map(|day| (id, day)));
        for Decision { age, action, now, reason, .. } in decisions.get(&id).into_iter().flatten() {
            let Some(at) = sample.tests.iter().position(|test| test.age == *age) else { continue };
            sample.tests[at].specimens.clone_from(now);
            match action {
                Action::Void => {
                    let test =
                        StrengthTest { age: *age, specimens: sample.tests.remove(at).specimens };
                    voided.push(Voided { sample: id, test, reason: reason.clone() });
                }
                Action::Keep => keep.push(Keep::Result(id, age.to_bits())),
                Action::Correct => {}
            }
        }
    }
    let Laboratory { specimen, units, entrainer } = store.get("")?.unwrap_or_default();
    let mut register = records(&history, &store.all()?, samples).register()?;
    as_they_were(&mut register, &history, &entered)?;
    Ok(Register { specimen, units, entrainer, keep, voided, is_book: true, ..register })
}

/// Puts each sample's materials, and its cement's certificate, back to those of its day.
fn as_they_were(
    register: &mut Register,
    history: &History,
    entered: &HashMap<SampleId, Date>,
) -> Result<()> {
    let ids = Vec::from_iter(register.materials.iter().map(|material| material.id().to_owned()));
    let mut earlier = Vec::new();
    for id in &ids {
        let mut own = Vec::new();
        for [old, next] in history.versions.get(id).map_or(&[][..], Vec::as_slice).array_windows() {
            let name = format!("{id} before {}", next.from.unwrap_or_default());
            let material = crate::record::NamedMass {
                other_names: Default::default(),
                ..old.was.read(&name)?
            };
            own.push((next.from, register.index_of(&material)));
        }
        earlier.push(own);
    }
    let certified = Vec::from_iter(ids.iter().map(|id| {
        history.analyses.get(id).filter(|own| own.len() > 1 && own[0].certificate.is_some())
    }));
    for sample in &mut register.observations {
        let day = sample.date.or_else(|| entered.get(&sample.id).copied());
        for (of, _) in &mut sample.masses {
            if let Some(all) = certified[*of].filter(|_| sample.certificate.is_none()) {
                sample.certificate =
                    all.iter().rfind(|each| each.date <= day).unwrap_or(&all[0]).certificate;
            }
            if let Some(&(_, old)) = earlier[*of].iter().find(|(until, _)| day < *until) {
                if sample.cement.as_deref() == Some(&ids[*of]) {
                    sample.cement = Some(register.materials[old].id().into());
                }
                *of = old;
            }
        }
    }
    Ok(())
}
