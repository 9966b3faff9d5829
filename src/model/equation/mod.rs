//! A model written out, for a reader and for a spreadsheet.

mod steps;

use super::Model;
use super::file::Formula;
use super::net::{Net, Output};
use super::quantity::Quantity;
use super::strength::classical_features;
use crate::concrete::bolomey::{BRANCH, Bolomey, CREDITS};
use crate::concrete::{Ingredient, MATURE_AGE, Shape, air};
use crate::network::{Activation, Layer};
use steps::{Steps, is_read_by_layer};

/// Excel takes formulas of up to 8,192 characters.
const LONGEST_FORMULA: usize = 8000;

/// Names each step and returns its name, or else returns the step's expression to be used in place.
type Define<'a> = &'a mut dyn FnMut(String, String) -> String;

impl Model {
    /// The ingredients that its formula takes, in the order of the spreadsheet's columns.
    pub(crate) fn ingredients(&self) -> Vec<Ingredient> {
        let takes = |ingredient: &Ingredient| match &self.file().formula {
            Formula::Curve(_) => is_read_by_layer(ingredient),
            Formula::Network(_) if self.has_correction() && is_read_by_layer(ingredient) => true,
            Formula::Network(net) => net
                .inputs
                .iter()
                .any(|input| input.of.contains(ingredient) || input.over.contains(ingredient)),
            _ => Ingredient::BINDERS.contains(ingredient) || *ingredient == Ingredient::Water,
        };
        Ingredient::ALL.into_iter().filter(takes).collect()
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
        let cement = self.usual_powder(Ingredient::Cement).grade;
        let needs_steps = self.curve().is_some() || self.has_correction() && self.is_network();
        let steps = needs_steps.then(|| Steps::new(self, name_of, age, define));
        let mut strength = match (&self.file().formula, &steps) {
            (Formula::Curve(curve), Some(steps)) => steps.curve(curve, cement, define),
            (Formula::Network(net), _) => network(net, name_of, age, define),
            _ => self.classical_expression(name_of, define),
        };
        if let Some(layer) = self.layer().filter(|layer| layer.scale != 1.0 || layer.power != 1.0) {
            strength = format!("{}*MAX(0,{strength})^{}", number(layer.scale), number(layer.power));
        }
        if let Some(layer) = self.layer().filter(|_| self.has_correction()) {
            let shift = steps.as_ref().map_or_else(
                || number(layer.project(&classical_features()).mean),
                |steps| steps.shift(self, layer, name_of),
            );
            let shift = define("plant".to_owned(), shift);
            strength = match self.link().0 {
                0.0 => format!("({strength})*EXP({shift})"),
                power => format!(
                    "({strength})/MAX(0.01,1-{}*{shift})^{}",
                    number(power),
                    number(power.recip())
                ),
            };
        }
        match self.cement_factor([cement].into_iter(), MATURE_AGE) {
            1.0 => strength,
            factor => format!("{}*({strength})", number(factor)),
        }
    }

    /// Whether its layer moves any prediction.
    pub(super) fn has_correction(&self) -> bool {
        self.layer().is_some_and(|layer| layer.beliefs.iter().any(|belief| belief.mean != 0.0))
    }

    fn classical_expression(
        &self,
        name_of: &dyn Fn(Ingredient) -> String,
        define: Define<'_>,
    ) -> String {
        let (cement, mut water) = (name_of(Ingredient::Cement), name_of(Ingredient::Water));
        let credit = |(addition, k, cap)| format!("+{k}*MIN({},{cap}*{cement})", name_of(addition));
        let credits = CREDITS.map(credit).concat();
        if self.file().formula == Formula::Feret {
            water += &format!("+{}", 10.0 * air::USUAL);
        }
        let ratio = define("ratio".to_owned(), format!("({cement}{credits})/({water})"));
        let Bolomey { a1, a2 } = self.coefficients(std::iter::empty(), Shape::Rounded);
        format!("IF({ratio}<{BRANCH},{a1}*({ratio}-0.5),{a2}*({ratio}+0.5))")
    }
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
    let output = layers(&net.layers, inputs.clone(), define) + &terms(&net.skip, &inputs);
    match net.output {
        Output::Strength => output,
        Output::Bounded(low, high) => format!("MIN({high},MAX({low},{output}))"),
        Output::SquareRoot => format!("MAX(0,{output})^2"),
    }
}

/// A weighted sum, with a sign before each term.
fn terms(weights: &[f64], values: &[String]) -> String {
    let used = weights.iter().zip(values).filter(|(weight, _)| **weight != 0.0);
    used.map(|(weight, value)| {
        format!("{}{}*{value}", if *weight < 0.0 { '-' } else { '+' }, number(weight.abs()))
    })
    .collect()
}

fn layers(layers: &[Layer], mut values: Vec<String>, define: Define<'_>) -> String {
    for (depth, layer) in layers.iter().enumerate() {
        let neuron = |(index, (weights, bias)): (usize, (&Vec<f64>, &f64))| {
            let sum = number(*bias) + &terms(weights, &values);
            let value =
                if layer.activation == Activation::Tanh { format!("TANH({sum})") } else { sum };
            if depth + 1 == layers.len() {
                value
            } else {
                define(format!("h{}_{}", depth + 1, index + 1), value)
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
