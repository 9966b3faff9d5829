//! Which of a plant's materials are those that were tested, and what follows for its other cements.

use super::terms::Source;
use super::{PlantLayer, TestedMaterial};
use crate::concrete::{CementType, Ingredient, Material, Properties};
use crate::model::grade::Grade;
use crate::record::{NamedMass, ingredient_of};
use crate::text::fold;

/// A material by all that it is called.
#[derive(Clone, Debug)]
pub struct Identity {
    pub ingredient: Ingredient,
    /// Its id, code and name.
    pub names: Vec<String>,
    cement_type: Option<String>,
    /// Of a cement.
    pub grade: Grade,
}

/// A powder as the layer knows it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Powder {
    pub source: Source,
    /// Of a cement.
    pub grade: Grade,
}

/// How surely a tested material is a given one.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Likeness {
    Different,
    /// The table gave no name.
    SameKind,
    SameType,
    SameName,
}

impl Identity {
    /// None for what no table lists, such as fibres.
    pub fn of_material(material: &Material) -> Option<Self> {
        let ingredient = ingredient_of(material)?;
        let names = Vec::from_iter(material.names().map(str::to_owned));
        let mut identity = Self { ingredient, names, cement_type: None, grade: Grade::default() };
        if let Properties::Cement { class, is_class_stated, certificate, cement_type, .. } =
            &material.properties
        {
            let called = format!("{cement_type} {}", material.name.as_deref().unwrap_or_default());
            let class = is_class_stated.then_some(*class);
            identity.grade = Grade::new(&called, class, *certificate, Some(cement_type.family));
            identity.cement_type = Some(cement_type.to_string());
        }
        Some(identity)
    }

    /// `class` is for a cement whose table states none.
    pub fn of_mass(mass: &NamedMass, class: Option<f64>) -> Self {
        let name = mass.name.as_deref().unwrap_or_default();
        let mut grade = Grade::default();
        if mass.ingredient == Ingredient::Cement {
            let family = name.parse::<CementType>().ok().map(|each| each.family);
            grade = Grade::new(name, mass.cement_class.or(class), mass.certificate, family);
        }
        let names = Vec::from_iter(mass.name.clone());
        Self { ingredient: mass.ingredient, names, cement_type: None, grade }
    }

    pub fn is_called(&self, name: &str) -> bool {
        self.names.iter().any(|own| plain(own) == plain(name))
    }

    fn likeness(&self, tested: &TestedMaterial) -> Likeness {
        if tested.ingredient != self.ingredient {
            return Likeness::Different;
        }
        let states_class = |grade: &Grade| grade.is_declared && !grade.has_certificate;
        let stated = tested.grade.filter(|grade| states_class(grade) && self.grade.is_declared);
        let is_other_class = stated.is_some_and(|grade| grade.class != self.grade.class);
        match &tested.name {
            Some(name) if self.is_called(name) => Likeness::SameName,
            _ if is_other_class => Likeness::Different,
            None => Likeness::SameKind,
            Some(name) if self.is_of_type(name) => Likeness::SameType,
            Some(_) => Likeness::Different,
        }
    }

    /// Whether a designation such as `CEM II/A 42.5` or `PPC` fits this cement.
    pub fn is_of_type(&self, name: &str) -> bool {
        let wanted = Designation::of(name);
        let own = self.names.iter().chain(&self.cement_type).map(|name| Designation::of(name));
        let own = Vec::from_iter(own);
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

impl PlantLayer {
    /// How it knows each powder of a plant's stock or of a table. None for other materials.
    pub fn recognise(&self, stock: &[Option<Identity>]) -> Vec<Option<Powder>> {
        let claims = Vec::from_iter(self.materials.iter().map(|tested| Claim::new(tested, stock)));
        let recognise = |(index, identity): (usize, &Option<Identity>)| {
            let identity = identity.as_ref().filter(|each| is_powder(each.ingredient))?;
            let granted = claims.iter().enumerate().filter(|(_, claim)| claim.grants(index));
            let surest = granted.reduce(|a, b| if b.1.likeness > a.1.likeness { b } else { a });
            let tested = surest.map(|(tested, _)| tested);
            let grade = match tested {
                _ if identity.ingredient != Ingredient::Cement => identity.grade,
                Some(tested) => self.as_tested(&self.materials[tested], identity.grade),
                None => self.as_untested(identity.grade, &claims),
            };
            Some(Powder { source: Source { ingredient: identity.ingredient, tested }, grade })
        };
        stock.iter().enumerate().map(recognise).collect()
    }

    /// Gives each chosen powder in a stock terms of its own, if it has none, and counts some results for it.
    pub fn enlist(
        &mut self,
        materials: &[Material],
        is_chosen: impl Fn(usize) -> bool,
        results: usize,
    ) {
        let stock = Vec::from_iter(materials.iter().map(Identity::of_material));
        for (index, powder) in self.recognise(&stock).into_iter().enumerate() {
            let Some(Powder { source, grade }) = powder.filter(|_| is_chosen(index)) else {
                continue;
            };
            match source.tested {
                Some(tested) => self.materials[tested].results += results,
                None => self.materials.push(TestedMaterial {
                    name: Some(materials[index].id.clone()),
                    ingredient: source.ingredient,
                    grade: (source.ingredient == Ingredient::Cement).then_some(grade),
                    results,
                }),
            }
        }
    }

    /// The powder of a kind with the most results, which stands in where a mix names none.
    pub fn most_tested(&self, ingredient: Ingredient) -> Powder {
        let of_kind =
            self.materials.iter().enumerate().filter(|each| each.1.ingredient == ingredient);
        let usual = of_kind.max_by_key(|each| each.1.results);
        Powder {
            source: Source { ingredient, tested: usual.map(|each| each.0) },
            grade: usual.and_then(|each| each.1.grade).unwrap_or_default(),
        }
    }

    /// β was fitted beside the table's grade, so that grade stays, but for a new certificate.
    fn as_tested(&self, tested: &TestedMaterial, own: Grade) -> Grade {
        let Some(grade) = tested.grade else { return Grade { is_declared: false, ..own } };
        let has_early_results = self.ages.iter().any(|&age| age < 20.0);
        Grade {
            level: if grade.has_certificate && own.has_certificate {
                own.level
            } else {
                grade.level
            },
            slowness: if has_early_results { grade.slowness } else { own.slowness },
            ..grade
        }
    }

    /// Results on a cement of no stated class do not show whether it was weak or the plant is. So
    /// another cement shares their level, scaled by how it compares with the cement that they are
    /// put down to, or else with the strongest that there is.
    fn as_untested(&self, own: Grade, claims: &[Claim]) -> Grade {
        let cements = self.materials.iter().zip(claims);
        let cements = cements.filter(|(tested, _)| tested.ingredient == Ingredient::Cement);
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

    /// What was assumed of results that do not say which of several cements they are of.
    pub fn assumption(
        &self,
        stock: &[Option<Identity>],
        label: impl Fn(usize) -> String,
    ) -> Option<String> {
        let cements = self.materials.iter().filter(|each| each.ingredient == Ingredient::Cement);
        let claim =
            cements.map(|tested| Claim::new(tested, stock)).find(|claim| claim.rivals > 1)?;
        let taken = match claim.granted[..] {
            [strongest] => format!("are taken to be of the strongest, {}", label(strongest)),
            _ => "count for none of them in particular".to_owned(),
        };
        Some(format!(
            "The model's results do not say which cement they are of, so they {taken}. A `cement type` column names it."
        ))
    }
}

pub fn is_powder(ingredient: Ingredient) -> bool {
    Ingredient::BINDERS.contains(&ingredient) || ingredient == Ingredient::Filler
}

/// The materials in stock that a tested one is taken for.
struct Claim {
    likeness: Likeness,
    granted: Vec<usize>,
    /// Of the cements that it could be, how many there are and the highest grade.
    rivals: usize,
    strongest: Option<Grade>,
}

impl Claim {
    fn new(tested: &TestedMaterial, stock: &[Option<Identity>]) -> Self {
        let stock =
            stock.iter().enumerate().filter_map(|(index, each)| Some((index, each.as_ref()?)));
        let mut alike =
            Vec::from_iter(stock.map(|(index, each)| (index, each.grade, each.likeness(tested))));
        let surest = |a: Likeness, b: Likeness| if b > a { b } else { a };
        let likeness = alike.iter().map(|each| each.2).fold(Likeness::Different, surest);
        alike.retain(|each| each.2 == likeness && likeness != Likeness::Different);
        let (mut rivals, mut strongest) = (0, None);
        if tested.ingredient == Ingredient::Cement && likeness != Likeness::SameName {
            // Results of a weaker cement that are put down to the strongest only cost money.
            rivals = alike.len();
            strongest =
                alike.iter().map(|each| each.1).max_by(|a, b| a.rank().total_cmp(&b.rank()));
            alike.retain(|each| Some(each.1.rank()) == strongest.map(|grade| grade.rank()));
            if alike.len() > 1 {
                alike.clear();
            }
        }
        Self { likeness, granted: alike.iter().map(|each| each.0).collect(), rivals, strongest }
    }

    fn grants(&self, index: usize) -> bool {
        self.granted.contains(&index)
    }
}
