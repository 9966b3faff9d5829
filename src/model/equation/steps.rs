//! The built-in curve and the plant layer written out, for the model's usual cement and additions.

use super::{Define, layers, number, terms};
use crate::concrete::{Ingredient, MATURE_AGE};
use crate::model::Model;
use crate::model::curve::{ALL_AGGREGATE, AgeScale, BinderCurve, KValue, REDUCER_WATER};
use crate::model::domain::NATURAL_AGGREGATES;
use crate::model::grade::Grade;
use crate::model::layer::matching::is_powder;
use crate::model::layer::terms::Coordinate;
use crate::model::layer::{PlantLayer, features};

/// An age on each side of 28 days, at which to read a slope along the age scale.
const PROBES: [f64; 2] = [7.0, 112.0];

/// The quantities that both read, each as a name or an expression.
pub struct Steps {
    age: String,
    /// Early and late.
    scale: [String; 2],
    effective: String,
    ratio: String,
    recycled: String,
    dilution: String,
}

pub fn is_read_by_layer(ingredient: &Ingredient) -> bool {
    !NATURAL_AGGREGATES.contains(ingredient)
}

impl Steps {
    pub fn new(
        model: &Model,
        name_of: &dyn Fn(Ingredient) -> String,
        age: &str,
        define: Define<'_>,
    ) -> Self {
        let scale = [("early", "MIN"), ("late", "MAX")].map(|(name, side)| {
            define(name.to_owned(), format!("{side}(0,1-({MATURE_AGE}/{age})^0.5)"))
        });
        let usual = model.k_values(MATURE_AGE);
        let addition = |&ingredient: &Ingredient| {
            let own = model.curve().and_then(|curve| {
                curve.additions.iter().find(|each| each.ingredient == ingredient)
            });
            let by_age = own.map(|&KValue { early, late, .. }| {
                format!("*EXP(0{})", terms(&[early, late], &scale))
            });
            format!(
                "+{}*{}{}",
                number(usual[ingredient]),
                name_of(ingredient),
                by_age.unwrap_or_default()
            )
        };
        let additions: String = Ingredient::BINDERS[1..].iter().map(addition).collect();
        let effective = define("binder".to_owned(), name_of(Ingredient::Cement) + &additions);
        let [water, reducer] = [Ingredient::Water, Ingredient::Superplasticizer].map(name_of);
        let ratio =
            define("ratio".to_owned(), format!("({water}+{REDUCER_WATER}*{reducer})/{effective}"));
        let recycled = format!("{}/{ALL_AGGREGATE}", name_of(Ingredient::RecycledAggregate));
        let cement = name_of(Ingredient::Cement);
        let dilution =
            define("dilution".to_owned(), format!("{effective}/{cement}+{cement}/{effective}-2"));
        Self { age: age.to_owned(), scale, effective, ratio, recycled, dilution }
    }

    pub fn curve(&self, curve: &BinderCurve, cement: Grade, define: Define<'_>) -> String {
        let Self { scale: [early, late], ratio, recycled, dilution, .. } = self;
        let weights = [
            curve.skip,
            curve.early[0] + cement.slowness,
            curve.early[1],
            curve.late[0],
            curve.late[1],
            curve.recycled,
            curve.dilution,
        ];
        let values = [
            ratio,
            early,
            &format!("{early}*{ratio}"),
            late,
            &format!("{late}*{ratio}"),
            recycled,
            dilution,
        ]
        .map(String::clone);
        let output = layers(&curve.layers, vec![ratio.clone()], define) + &terms(&weights, &values);
        format!("{}*EXP({output})", number(cement.level))
    }

    /// φ · m.
    pub fn shift(
        &self,
        model: &Model,
        layer: &PlantLayer,
        name_of: &dyn Fn(Ingredient) -> String,
    ) -> String {
        let mut parts = vec![
            (Coordinate::Constant, "1".to_owned()),
            (model.usual_powder(Ingredient::Cement).coordinate(), "1".to_owned()),
            (Coordinate::Water, self.ratio.clone()),
            (Coordinate::Recycled, self.recycled.clone()),
            (Coordinate::Dilution, self.dilution.clone()),
        ];
        let additions = Ingredient::ALL
            .into_iter()
            .filter(|&each| is_powder(each) && each != Ingredient::Cement);
        parts.extend(additions.map(|each| {
            (model.usual_powder(each).coordinate(), format!("{}/{}", name_of(each), self.effective))
        }));
        let mut sum = "0".to_owned();
        for (coordinate, value) in parts {
            let at = |age: f64| {
                let mut own = features([(coordinate, 1.0)], age);
                own.retain(|each| each.0.knots().is_none());
                layer.project(&own).mean
            };
            let [early, late] = PROBES.map(|age| {
                let scale = AgeScale::of(age);
                (at(age) - at(MATURE_AGE)) / (scale.early + scale.late)
            });
            let [of_early, of_late] = self.scale.each_ref().map(|side| format!("{side}*{value}"));
            sum += &terms(&[at(MATURE_AGE), early, late], &[value, of_early, of_late]);
        }
        for (belief, (before, at, after)) in
            layer.beliefs.iter().filter_map(|each| Some((each, each.term.knots()?)))
        {
            let side = |end: Option<f64>| {
                end.map_or("1".to_owned(), |end| format!("LN({}/{end})/LN({at}/{end})", self.age))
            };
            sum +=
                &terms(&[belief.mean], &[format!("MAX(0,MIN({},{}))", side(before), side(after))]);
        }
        sum
    }
}
