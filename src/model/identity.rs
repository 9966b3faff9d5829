//! Which of a plant's materials are those that were tested, and what follows for its other cements.
//!
//! A result counts for the material that it came from. A new name or price changes nothing. Another
//! type, class, source or size under the old name is another material.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::grade::Grade;
use crate::concrete::{Ingredient, Makeup, Material, Mix};
use crate::error::{Result, ensure_at_most};
use crate::record::{NamedMass, TestedMix};
use crate::text::fold;

/// Named materials in one calibration.
pub const MOST_MATERIALS: usize = 120;

/// A material as a plant layer tells it from others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Source {
    pub ingredient: Ingredient,
    /// Its place among the tested materials. All untested ones of a kind are one source, so that
    /// blending them spreads no risk.
    pub tested: Option<usize>,
}

/// A material as a model knows it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Known {
    pub source: Source,
    pub grade: Grade,
}

/// A material that was in the plant's tested mixes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TestedMaterial {
    /// None if the table gave its kind alone.
    pub name: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub other_names: Vec<String>,
    pub ingredient: Ingredient,
    /// What it was, if the plant was known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub makeup: Option<Makeup>,
    /// What a powder was taken for in the fit. None leaves that to the spec.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub grade: Option<Grade>,
    pub results: usize,
}

/// A material of a stock or of a table, by all that is said of it.
#[derive(Clone, Debug)]
pub struct Identity {
    pub ingredient: Ingredient,
    /// Its id, code and name.
    names: Vec<String>,
    makeup: Option<Makeup>,
    pub grade: Grade,
}

/// How surely a tested material is a given one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Likeness {
    Different,
    /// The table gave no name that tells.
    SameKind,
    SameType,
    SameName,
    SameId,
}

impl Known {
    pub fn is_cement(&self) -> bool {
        self.source.ingredient == Ingredient::Cement
    }

    /// The kilograms of cement that one of it counts as. A cement's own grade acts on the strength instead.
    pub fn k(&self, k_values: &Mix) -> f64 {
        k_values[self.source.ingredient] * if self.is_cement() { 1.0 } else { self.grade.level }
    }
}

impl TestedMaterial {
    pub fn new(identity: &Identity, grade: Grade, results: usize) -> Self {
        let Identity { ingredient, names, makeup, .. } = identity.clone();
        let (mut names, grade) = (names.into_iter(), ingredient.is_powder().then_some(grade));
        Self {
            name: names.next(),
            other_names: names.collect(),
            ingredient,
            makeup,
            grade,
            results,
        }
    }

    pub fn validate(all: &[Self]) -> Result<()> {
        ensure_at_most("materials", all.len(), MOST_MATERIALS)?;
        all.iter().filter_map(|each| each.grade).try_for_each(|grade| grade.validate())
    }
}

/// kg/m³ by the index of the material.
pub type Masses = Vec<(usize, f64)>;

/// The distinct materials of some mixes, but for water, and each mix's kilograms by their index.
pub fn distinct_materials(mixes: &[TestedMix]) -> (Vec<&NamedMass>, Vec<Masses>) {
    let (mut listed, mut known, mut by_mix) = (Vec::new(), HashMap::new(), Vec::new());
    for mix in mixes {
        let masses = mix.materials.iter().filter(|mass| mass.ingredient != Ingredient::Water);
        by_mix.push(Vec::from_iter(masses.map(|mass| {
            let index = *known.entry((&mass.name, mass.ingredient)).or_insert_with(|| {
                listed.push(mass);
                listed.len() - 1
            });
            (index, mass.kg)
        })));
    }
    (listed, by_mix)
}

impl Identity {
    /// None for water, and for what no table lists, such as fibres.
    pub fn of_material(material: &Material) -> Option<Self> {
        let mass = NamedMass::of(material).filter(|mass| mass.ingredient != Ingredient::Water)?;
        Some(Self::of_mass(&mass, None))
    }

    /// `class` is for a cement whose table states none.
    pub fn of_mass(mass: &NamedMass, class: Option<f64>) -> Self {
        let names = Vec::from_iter(mass.name.iter().chain(&*mass.other_names).cloned());
        let makeup = mass.makeup.as_deref().cloned();
        Self { ingredient: mass.ingredient, names, makeup, grade: Grade::of(mass, class) }
    }

    fn likeness(&self, tested: &TestedMaterial) -> Likeness {
        let makeups = tested.makeup.as_ref().zip(self.makeup.as_ref());
        if tested.ingredient != self.ingredient
            || makeups.is_some_and(|(was, is)| !was.is_same_as(is))
        {
            return Likeness::Different;
        }
        let is_called = |name: &String| self.names.iter().any(|own| plain(own) == plain(name));
        let states_class = |grade: &Grade| grade.is_declared && !grade.has_certificate;
        let stated = tested.grade.filter(|grade| states_class(grade) && self.grade.is_declared);
        match &tested.name {
            Some(name) if self.names.first() == Some(name) => Likeness::SameId,
            Some(name) if is_called(name) || tested.other_names.iter().any(is_called) => {
                Likeness::SameName
            }
            // The plant had it under an id, and has it no longer.
            _ if tested.makeup.is_some() => Likeness::Different,
            _ if stated.is_some_and(|grade| grade.class != self.grade.class) => Likeness::Different,
            Some(name) if self.is_of_type(name) => Likeness::SameType,
            // Headers such as `Gravel 8/16` tell a table's columns apart, and need not be a spec's names.
            Some(_) if self.ingredient.is_powder() => Likeness::Different,
            _ => Likeness::SameKind,
        }
    }

    /// Whether a designation such as `CEM II/A 42.5` or `PPC` fits this cement.
    fn is_of_type(&self, name: &str) -> bool {
        let wanted = Designation::of(name);
        let cement_type = self.makeup.as_ref().and_then(|makeup| makeup.cement_type.as_ref());
        let own =
            Vec::from_iter(self.names.iter().chain(cement_type).map(|name| Designation::of(name)));
        let agrees = |a: &str, b: &str| a.is_empty() || b.is_empty() || a == b;
        let is_type = |each: &Designation| {
            each.kind == wanted.kind
                || wanted.kind.contains('/') && each.kind.starts_with(&wanted.kind)
        };
        self.ingredient == Ingredient::Cement
            && !wanted.kind.is_empty()
            && own.iter().any(is_type)
            && own.iter().all(|each| agrees(&each.class, &wanted.class))
            && own.iter().all(|each| agrees(&each.marks, &wanted.marks))
    }

    /// Whether one column of a table could hold either but hardly both. Stones of two sizes go together.
    fn is_rival_of(&self, other: &Self) -> bool {
        let makeups = self.makeup.as_ref().zip(other.makeup.as_ref());
        self.ingredient == Ingredient::FineAggregate
            || makeups.is_none_or(|(own, other)| own.is_of_size(other))
    }
}

fn plain(name: &str) -> String {
    fold(name).replace(',', ".")
}

/// `CEM I 42.5 R` is `cemi`, `42.5` and `r`.
struct Designation {
    kind: String,
    class: String,
    marks: String,
}

impl Designation {
    fn of(name: &str) -> Self {
        let name = plain(name).replace("cement", "").replace("grade", "");
        let classes = ["32.5", "42.5", "52.5", "33", "43", "53"];
        let split = classes.into_iter().find_map(|class| Some((name.split_once(class)?, class)));
        let ((kind, marks), class) = split.unwrap_or(((&name, ""), ""));
        Self { kind: kind.to_owned(), class: class.to_owned(), marks: marks.to_owned() }
    }
}

/// The materials in stock that a tested one is taken for.
pub struct Claim {
    likeness: Likeness,
    /// By their indices in the stock.
    pub granted: Vec<usize>,
    /// Those that it could be as well, and so is not taken for.
    pub refused: Vec<usize>,
    /// The highest grade of the cements that it could be.
    strongest: Option<Grade>,
}

/// One for each tested material.
pub fn claims(tested: &[TestedMaterial], stock: &[Option<Identity>]) -> Vec<Claim> {
    let stock = Vec::from_iter(
        stock.iter().enumerate().filter_map(|(index, each)| Some((index, each.as_ref()?))),
    );
    let likenesses = Vec::from_iter(
        tested
            .iter()
            .map(|tested| Vec::from_iter(stock.iter().map(|(_, each)| each.likeness(tested)))),
    );
    let claim = |own: &Vec<Likeness>| {
        // A material that a result names is not also the one that another leaves unnamed.
        let is_free = |&place: &usize| {
            likenesses
                .iter()
                .all(|other| other[place] < Likeness::SameName || other[place] <= own[place])
        };
        let free =
            (0..stock.len()).filter(|&place| own[place] != Likeness::Different).filter(is_free);
        let likeness = free.clone().map(|place| own[place]).max().unwrap_or(Likeness::Different);
        let alike =
            Vec::from_iter(free.filter(|&place| own[place] == likeness).map(|place| stock[place]));
        // Results of a weaker cement that are put down to the strongest only cost money.
        let cements = alike.iter().filter(|(_, each)| each.ingredient == Ingredient::Cement);
        let strongest =
            cements.map(|(_, each)| each.grade).max_by(|a, b| a.rank().total_cmp(&b.rank()));
        let is_likeliest = |identity: &Identity| {
            strongest.is_none_or(|grade| grade.rank() == identity.grade.rank())
        };
        let (granted, refused): (Vec<_>, Vec<_>) = alike.iter().partition(|(_, own)| {
            let rivals =
                alike.iter().filter(|(_, other)| is_likeliest(other) && own.is_rival_of(other));
            is_likeliest(own) && rivals.count() == 1
        });
        let indices = |materials: Vec<&(usize, &Identity)>| {
            materials.into_iter().map(|(index, _)| *index).collect()
        };
        Claim { likeness, granted: indices(granted), refused: indices(refused), strongest }
    };
    likenesses.iter().map(claim).collect()
}

/// How each material of a stock stands to some tested ones.
pub fn recognise(
    tested: &[TestedMaterial],
    stock: &[Option<Identity>],
    has_early_results: bool,
) -> Vec<Option<Known>> {
    let claims = claims(tested, stock);
    let known = |(index, identity): (usize, &Option<Identity>)| {
        let &Identity { ingredient, grade: own, .. } = identity.as_ref()?;
        let granting =
            (0..tested.len()).rev().filter(|&each| claims[each].granted.contains(&index));
        let place = granting.max_by_key(|&each| (claims[each].likeness, tested[each].results));
        let grade = match place.map(|place| tested[place].grade) {
            Some(Some(grade)) => grade.followed_by(own, has_early_results),
            Some(None) if ingredient == Ingredient::Cement => Grade { is_declared: false, ..own },
            Some(None) => Grade::PLAIN,
            None if ingredient == Ingredient::Cement => untested_cement(own, tested, &claims),
            None => own,
        };
        Some(Known { source: Source { ingredient, tested: place }, grade })
    };
    stock.iter().enumerate().map(known).collect()
}

/// Results on a cement of no stated class do not show whether it was weak or the plant is. So
/// another cement shares their level, scaled by how it compares with the cement that they are
/// put down to, or else with the strongest that there is.
fn untested_cement(own: Grade, tested: &[TestedMaterial], claims: &[Claim]) -> Grade {
    let cements =
        tested.iter().zip(claims).filter(|(tested, _)| tested.ingredient == Ingredient::Cement);
    let has_declared =
        cements.clone().any(|(tested, _)| tested.grade.is_some_and(|grade| grade.is_declared));
    let usual = cements.max_by_key(|(tested, _)| tested.results).filter(|_| !has_declared);
    let Some((tested, claim)) = usual else { return own };
    let own_scale = Grade { is_declared: false, ..own };
    match (tested.grade, claim.strongest.filter(|_| tested.name.is_none())) {
        (Some(grade), Some(strongest)) => Grade {
            level: grade.level * own.level / strongest.level,
            class: (grade.class + own.class - strongest.class).clamp(32.5, 52.5),
            ..own_scale
        },
        (Some(grade), None) if own.is_declared => {
            Grade { level: grade.level * (own.level / Grade::HIGHEST).min(1.0), ..own_scale }
        }
        _ => own_scale,
    }
}

/// What was assumed of results that do not say which of several materials they are of.
pub fn assumptions(
    tested: &[TestedMaterial],
    stock: &[Option<Identity>],
    label: impl Fn(usize) -> String,
) -> Vec<String> {
    let open =
        tested.iter().zip(claims(tested, stock)).filter(|(_, claim)| !claim.refused.is_empty());
    let mut notes = Vec::from_iter(open.map(|(tested, claim)| {
        let kind = tested.ingredient.name().replace('_', " ");
        let (taken, remedy) = match (tested.ingredient, &claim.granted[..]) {
            (Ingredient::Cement, &[strongest]) => (
                format!("are taken to be of the strongest, {}", label(strongest)),
                "A `cement type` column names it",
            ),
            _ => {
                let rivals =
                    Vec::from_iter(claim.refused.iter().take(6).map(|&index| label(index)))
                        .join(", ");
                (
                    format!("count for none of these in particular: {rivals}"),
                    "Head its column with its id, and calibrate with the plant",
                )
            }
        };
        format!(
            "The model's results do not say which {kind} they are of, so they {taken}. {remedy}."
        )
    }));
    notes.dedup();
    notes
}
