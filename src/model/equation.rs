//! A model written out, for a reader and for a spreadsheet. Its materials are those that it has most results of.

use super::formula::Formula;
use super::formula::curve::{ALL_AGGREGATE, AgeScale, BinderCurve, REDUCER_WATER};
use super::formula::domain::NATURAL_AGGREGATES;
use super::formula::net::{Net, Output};
use super::formula::quantity::Quantity;
use super::loaded::Model;
use super::strength::{Coordinate, KNOTS, PlantLayer, Term, features, top_features};
use crate::concrete::bolomey::{BRANCH, Bolomey, credits};
use crate::concrete::{Ingredient, MATURE_AGE, Mix, Shape, air};
use crate::network::{Activation, Layer};

/// Excel takes formulas of up to 8,192 characters.
const LONGEST_FORMULA: usize = 8000;

/// Names each step and returns its name, or else returns the step's expression to be used in place.
type Define<'a> = &'a mut dyn FnMut(String, String) -> String;

impl Model {
    /// The ingredients that its formula takes, in the order of the spreadsheet's columns.
    pub(crate) fn ingredients(&self) -> Vec<Ingredient> {
        let takes = |ingredient: &Ingredient| match &self.file().formula {
            Formula::Curve(_) => {
                self.knows(*ingredient) && !NATURAL_AGGREGATES.contains(ingredient)
            }
            Formula::Network(net) => net
                .inputs
                .iter()
                .any(|input| input.of.contains(ingredient) || input.over.contains(ingredient)),
            _ => {
                credits().any(|(addition, ..)| addition == *ingredient)
                    || matches!(ingredient, Ingredient::Cement | Ingredient::Water)
            }
        };
        let is_corrected = self.has_correction() && !self.formula().is_classical();
        Vec::from_iter(
            Ingredient::ALL
                .into_iter()
                .filter(|each| takes(each) || is_corrected && self.reads(*each)),
        )
    }

    /// The model as lines of `name = expression`, in kg/m³ and days, ending in `strength` in MPa.
    pub fn equation(&self) -> Vec<String> {
        let mut lines = Vec::new();
        let strength = self.expression(
            &|ingredient| ingredient.name().to_owned(),
            "age",
            &mut |name, expression| {
                lines.push(format!("{name} = {expression}"));
                name
            },
        );
        lines.push(format!("strength = {strength}"));
        lines.iter().map(|line| for_reading(line)).collect()
    }

    /// A spreadsheet's first two rows, as pairs of a header and the formula below it. The inputs come
    /// first and have no formula. A small model is one formula, and a deep one a column for each neuron.
    pub fn spreadsheet(&self) -> Vec<(String, Option<String>)> {
        let ingredients = self.ingredients();
        let inputs: Vec<(String, Option<String>)> = ingredients
            .iter()
            .map(|each| each.name())
            .chain(["age"])
            .map(|name| (name.to_owned(), None))
            .collect();
        let cell_of = |ingredient: Ingredient| {
            cell(ingredients.iter().position(|each| *each == ingredient).unwrap_or(0))
        };
        let age = cell(ingredients.len());

        let mut columns = inputs.clone();
        let mut strength = self.expression(&cell_of, &age, &mut |name, expression| {
            columns.push((name, Some(format!("={expression}"))));
            cell(columns.len() - 1)
        });
        // One formula is at least as long as its steps, and a deep network's is far longer.
        let steps: usize = columns.iter().flat_map(|(_, formula)| formula).map(String::len).sum();
        if steps < LONGEST_FORMULA
            && let Some(whole) = self.one_formula(&cell_of, &age)
        {
            (columns, strength) = (inputs, whole);
        }
        columns.push(("strength".to_owned(), Some(format!("={strength}"))));
        columns
    }

    /// The whole model as one expression, if a spreadsheet takes one so long.
    fn one_formula(&self, name_of: &dyn Fn(Ingredient) -> String, age: &str) -> Option<String> {
        let mut fits = true;
        let whole = self.expression(name_of, age, &mut |_, step| {
            fits &= step.len() < LONGEST_FORMULA;
            if fits { format!("({step})") } else { String::new() }
        });
        (fits && whole.len() < LONGEST_FORMULA).then_some(whole)
    }

    fn expression(
        &self,
        name_of: &dyn Fn(Ingredient) -> String,
        age: &str,
        define: Define<'_>,
    ) -> String {
        let cement = self.usual_material(Ingredient::Cement).grade;
        let correction = self.layer().filter(|_| self.has_correction());
        let is_read =
            self.formula().curve().is_some() || correction.is_some() || cement.slowness != 0.0;
        let steps = is_read.then(|| self.steps(name_of, age, define));
        let mut strength = match (self.formula(), &steps) {
            (Formula::Curve(own), Some(steps)) => {
                let of_cement =
                    number(cement.level.ln()) + &terms(&[cement.slowness], &steps.age_scale);
                let refinement = own
                    .refinement
                    .as_ref()
                    .map(|net| format!("+{}", network(net, name_of, age, define)));
                format!(
                    "EXP({}+{of_cement}{})",
                    curve(own, steps, define),
                    refinement.unwrap_or_default()
                )
            }
            (Formula::Network(net), _) => network(net, name_of, age, define),
            _ => self.classical_expression(name_of, define),
        };
        if let Some(layer) = self.layer().filter(|layer| layer.scale != 1.0 || layer.power != 1.0) {
            strength = format!("{}*MAX(0,{strength})^{}", number(layer.scale), number(layer.power));
        }
        if let Some((layer, steps)) = correction.zip(steps.as_ref()) {
            strength = self.corrected(strength, layer, steps, age, define);
        }
        if let Some(range) = self.formula().network().and_then(|net| net.output.range()) {
            let [low, high] = range.map(|end| number(self.rescaled(end)));
            strength = format!("MIN({high},MAX({low},{strength}))");
        }
        if let Some(steps) =
            steps.filter(|_| self.formula().curve().is_none() && cement.slowness != 0.0)
        {
            strength =
                format!("EXP(0{})*({strength})", terms(&[cement.slowness], &steps.age_scale));
        }
        match self.cement_factor([cement].into_iter(), MATURE_AGE) {
            1.0 => strength,
            factor => format!("{}*({strength})", number(factor)),
        }
    }

    /// Defines what the curve and the plant layer read of a mix.
    fn steps(
        &self,
        name_of: &dyn Fn(Ingredient) -> String,
        age: &str,
        define: Define<'_>,
    ) -> Steps {
        let age_scale = [("early", "MIN"), ("late", "MAX")].map(|(name, side)| {
            define(name.to_owned(), format!("{side}(0,1-({MATURE_AGE}/{age})^0.5)"))
        });
        let mut steps = Steps { age_scale, ..Steps::default() };
        if self.formula().is_classical() {
            return steps;
        }
        let taken = self.ingredients();
        let mass =
            |each: Ingredient| if taken.contains(&each) { name_of(each) } else { "0".to_owned() };
        let used = taken.iter().filter(|&&each| each != Ingredient::Water);
        let parts = Vec::from_iter(used.map(|&each| (self.usual_material(each), name_of(each))));
        let effective = parts
            .iter()
            .filter(|(part, _)| part.k(&self.formula().k_values(MATURE_AGE)) > 0.0)
            .map(|(part, kg)| {
                let [k, early, late] = by_age(|days| part.k(&self.formula().k_values(days)).ln());
                match terms(&[early, late], &steps.age_scale) {
                    _ if part.is_cement() => kg.clone(),
                    gain => format!("{}*{kg}*EXP(0{gain})", number(k.exp())),
                }
            });
        let effective = define("binder".to_owned(), Vec::from_iter(effective).join("+"));
        let [cement, water, reducer, recycled] = [
            Ingredient::Cement,
            Ingredient::Water,
            Ingredient::Superplasticizer,
            Ingredient::RecycledAggregate,
        ]
        .map(mass);
        steps.ratio =
            define("ratio".to_owned(), format!("({water}+{REDUCER_WATER}*{reducer})/{effective}"));
        steps.dilution =
            define("dilution".to_owned(), format!("{effective}/{cement}+{cement}/{effective}-2"));
        steps.recycled = format!("{recycled}/{ALL_AGGREGATE}");
        let plain = |term: Term| vec![(Coordinate::Plain(term), 1.0)];
        steps.coordinates = vec![
            (vec![(Coordinate::Water, 1.0)], steps.ratio.clone()),
            (plain(Term::Dilution), steps.dilution.clone()),
            (plain(Term::Recycled), steps.recycled.clone()),
        ];
        if self.layer().is_some_and(|layer| layer.filled.is_some()) {
            let filled = |&each: &Ingredient| {
                (
                    vec![(Coordinate::Plain(Term::Voids), -Mix::from_iter([(each, 1.0)]).filled())],
                    name_of(each),
                )
            };
            steps.coordinates.extend(taken.iter().map(filled));
        }
        steps.coordinates.extend(parts.into_iter().map(|(part, kg)| {
            match Coordinate::of_powder(part) {
                Some(own) if part.is_cement() => (vec![(own, 1.0)], "1".to_owned()),
                Some(own) => (vec![(own, 1.0)], format!("{kg}/{effective}")),
                None => {
                    (self.layer().map(|layer| layer.per_kg(part.source)).unwrap_or_default(), kg)
                }
            }
        }));
        steps
    }

    /// A strength with the plant layer's correction.
    fn corrected(
        &self,
        strength: String,
        layer: &PlantLayer,
        steps: &Steps,
        age: &str,
        define: Define<'_>,
    ) -> String {
        let constant = (self.common_coordinates(Default::default()), "1".to_owned());
        let (mut shift, mut bend) = ("0".to_owned(), "0".to_owned());
        for (unit, value) in steps.coordinates.iter().chain([&constant]) {
            let weights = by_age(|days| {
                let smooth = features(unit, days)
                    .into_iter()
                    .filter(|(term, _)| !matches!(term, Term::Age(_)));
                layer.beliefs.expect(&Vec::from_iter(smooth))
            });
            let [early, late] = steps.age_scale.each_ref().map(|scale| format!("{scale}*{value}"));
            shift += &terms(&weights, &[value.clone(), early, late]);
            bend +=
                &terms(&[layer.beliefs.expect(&top_features(unit))], std::slice::from_ref(value));
        }
        // Each age's own term is straight in ln age between the knots.
        let at_knot = |knot: usize| {
            layer.beliefs.mean(Term::Age(knot)) * f64::from(!self.formula().is_classical())
        };
        shift += &terms(&[at_knot(0)], &["1".to_owned()]);
        for (knot, [from, to]) in KNOTS.array_windows().enumerate() {
            let along = format!("MIN(1,MAX(0,LN({age}/{from})/LN({to}/{from})))");
            shift += &terms(&[at_knot(knot + 1) - at_knot(knot)], &[along]);
        }
        let shift = define("shift".to_owned(), shift);
        let shifted = match self.link().0 {
            0.0 => format!("({strength})*EXP({shift})"),
            power => format!(
                "({strength})*MAX(0.01,1-{}*{shift})^{}",
                number(power),
                number(-power.recip())
            ),
        };
        let Some(from) = layer.top_from.filter(|_| bend != "0") else { return shifted };
        let (unbent, bend) =
            (define("unbent".to_owned(), shifted), define("bend".to_owned(), bend));
        format!("{unbent}*MAX(1,{unbent}/{from})^({bend}/MAX(0.1,1-{bend}))")
    }

    fn classical_expression(
        &self,
        name_of: &dyn Fn(Ingredient) -> String,
        define: Define<'_>,
    ) -> String {
        let (cement, mut water) = (name_of(Ingredient::Cement), name_of(Ingredient::Water));
        let credit = |(addition, k, cap)| format!("+{k}*MIN({},{cap}*{cement})", name_of(addition));
        let credits = String::from_iter(credits().map(credit));
        if self.file().formula == Formula::Feret {
            water += &format!("+{}", 10.0 * air::USUAL);
        }
        let ratio = define("ratio".to_owned(), format!("({cement}{credits})/({water})"));
        let Bolomey { a1, a2 } = self.coefficients(std::iter::empty(), Shape::Rounded);
        format!("IF({ratio}<{BRANCH},{a1}*({ratio}-0.5),{a2}*({ratio}+0.5))")
    }
}

/// The names of what the curve and the plant layer read.
#[derive(Default)]
struct Steps {
    /// The early and the late part of the [`AgeScale`].
    age_scale: [String; 2],
    ratio: String,
    dilution: String,
    recycled: String,
    /// Each value, with what a unit of it is to the layer.
    coordinates: Vec<(Vec<(Coordinate, f64)>, String)>,
}

/// The constant and the two slopes of a function that is affine in the [`AgeScale`].
fn by_age(at: impl Fn(f64) -> f64) -> [f64; 3] {
    let (young, old, mature) = (MATURE_AGE / 4.0, 4.0 * MATURE_AGE, at(MATURE_AGE));
    [
        mature,
        (at(young) - mature) / AgeScale::of(young).early,
        (at(old) - mature) / AgeScale::of(old).late,
    ]
}

/// The logarithm of the strength.
fn curve(curve: &BinderCurve, steps: &Steps, define: Define<'_>) -> String {
    let Steps { age_scale: [early, late], ratio, .. } = steps;
    let (weights, values): (Vec<f64>, Vec<String>) = [
        (curve.skip, ratio.clone()),
        (curve.early[1], format!("{early}*{ratio}")),
        (curve.early[0], early.clone()),
        (curve.late[1], format!("{late}*{ratio}")),
        (curve.late[0], late.clone()),
        (curve.recycled, steps.recycled.clone()),
        (curve.dilution, steps.dilution.clone()),
    ]
    .into_iter()
    .unzip();
    layers("c", &curve.layers, vec![ratio.clone()], define) + &terms(&weights, &values)
}

fn network(
    net: &Net,
    name_of: &dyn Fn(Ingredient) -> String,
    age: &str,
    define: Define<'_>,
) -> String {
    let sum = |ingredients: &[Ingredient]| match ingredients {
        [lone] => name_of(*lone),
        _ => {
            format!("({})", Vec::from_iter(ingredients.iter().map(|each| name_of(*each))).join("+"))
        }
    };
    let input = |input: &Quantity| {
        if input.over.is_empty() {
            sum(&input.of)
        } else {
            format!("{}/{}", sum(&input.of), sum(&input.over))
        }
    };
    let inputs: Vec<String> =
        net.inputs.iter().map(input).chain(net.log_age.then(|| format!("LN({age})"))).collect();
    let output = layers("h", &net.layers, inputs.clone(), define) + &terms(&net.skip, &inputs);
    if net.output == Output::SquareRoot { format!("MAX(0,{output})^2") } else { output }
}

/// A weighted sum, with a sign before each term.
fn terms(weights: &[f64], values: &[String]) -> String {
    let used = weights.iter().zip(values).filter(|(weight, _)| **weight != 0.0);
    used.map(|(weight, value)| {
        format!("{}{}*{value}", if *weight < 0.0 { '-' } else { '+' }, number(weight.abs()))
    })
    .collect()
}

fn layers(letter: &str, layers: &[Layer], mut values: Vec<String>, define: Define<'_>) -> String {
    for (depth, layer) in layers.iter().enumerate() {
        let neuron = |(index, (weights, bias)): (usize, (&Vec<f64>, &f64))| {
            let sum = number(*bias) + &terms(weights, &values);
            let value =
                if layer.activation == Activation::Tanh { format!("TANH({sum})") } else { sum };
            if depth + 1 == layers.len() {
                value
            } else {
                define(format!("{letter}{}_{}", depth + 1, index + 1), value)
            }
        };
        values = layer.weights.iter().zip(&layer.bias).enumerate().map(neuron).collect();
    }
    values.concat()
}

/// Nine significant digits, with an exponent only if it is tiny.
fn number(value: f64) -> String {
    let short = format!("{value:.8e}").parse().unwrap_or(value);
    if short != 0.0 && short.abs() < 1e-5 { format!("{short:E}") } else { short.to_string() }
}

/// A formula in lower case, with spaces around each sign that adds or subtracts.
fn for_reading(formula: &str) -> String {
    let mut text = String::new();
    let mut before = ' ';
    for letter in formula.chars() {
        match letter {
            '+' | '-' if !" (,*E".contains(before) => text.extend([' ', letter, ' ']),
            _ => text.push(letter.to_ascii_lowercase()),
        }
        before = letter;
    }
    text
}

/// The cell of a column in the second row.
fn cell(column: usize) -> String {
    let mut letters = String::from("2");
    let mut left = column + 1;
    while left > 0 {
        letters.insert(0, char::from(b'A' + ((left - 1) % 26) as u8));
        left = (left - 1) / 26;
    }
    letters
}
