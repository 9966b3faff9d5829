//! A model written out, for a reader and for a spreadsheet.

use super::Model;
use super::file::Formula;
use super::net::{Net, Output};
use super::quantity::Quantity;
use crate::concrete::Ingredient;
use crate::concrete::bolomey::{BRANCH, CREDITS};
use crate::network::Activation;

/// Excel takes formulas of up to 8,192 characters.
const LONGEST_FORMULA: usize = 8000;

/// Names each step and returns its name, or else returns the step's expression to be used in place.
type Define<'a> = &'a mut dyn FnMut(String, String) -> String;

impl Model {
    /// The ingredients that its formula takes, in the order of the spreadsheet's columns.
    pub(crate) fn ingredients(&self) -> Vec<Ingredient> {
        let takes = |ingredient: &Ingredient| match &self.file().formula {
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
        lines
            .iter()
            .map(|line| {
                line.to_lowercase()
                    .replace('+', " + ")
                    .replace("*-", "*~")
                    .replace('-', " - ")
                    .replace("( - ", "(-")
                    .replace('~', "-")
                    .replace("=  - ", "= -")
            })
            .collect()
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
        let mut fits = true;
        let inline = self.expression(&cell_of, &age, &mut |_, expression| {
            fits &= expression.len() < LONGEST_FORMULA;
            if fits { format!("({expression})") } else { String::new() }
        });
        if fits && inline.len() < LONGEST_FORMULA {
            (columns, strength) = (inputs, inline);
        }
        columns.push(("strength".to_owned(), Some(format!("={strength}"))));
        columns
    }

    fn expression(
        &self,
        name_of: &dyn Fn(Ingredient) -> String,
        age: &str,
        define: Define<'_>,
    ) -> String {
        let file = self.file();
        let strength = match &file.formula {
            Formula::Network(net) => network(net, name_of, age, define),
            formula => {
                let cement = name_of(Ingredient::Cement);
                let credits = CREDITS
                    .map(|(addition, k, cap)| {
                        format!("+{k}*MIN({},{cap}*{cement})", name_of(addition))
                    })
                    .concat();
                let air = if *formula == Formula::Feret {
                    format!("+{}", 10.0 * super::strength::USUAL_AIR)
                } else {
                    String::new()
                };
                let ratio = define(
                    "ratio".to_owned(),
                    format!("({cement}{credits})/({}{air})", name_of(Ingredient::Water)),
                );
                let coefficients = self.coefficients(&self.usual_conditions());
                format!(
                    "IF({ratio}<{BRANCH},{}*({ratio}-0.5),{}*({ratio}+0.5))",
                    coefficients.a1, coefficients.a2
                )
            }
        };
        match &file.calibration {
            Some(each) => format!(
                "{}*(MAX(0,{strength})/{})^{}",
                number(each.level * each.pivot),
                number(each.pivot),
                number(each.slope)
            ),
            None => strength,
        }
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
    let terms = |weights: &[f64], values: &[String]| -> String {
        let used = weights.iter().zip(values).filter(|(weight, _)| **weight != 0.0);
        used.map(|(weight, value)| {
            format!("{}{}*{value}", if *weight < 0.0 { '-' } else { '+' }, number(weight.abs()))
        })
        .collect()
    };
    let mut values = inputs.clone();
    for (depth, layer) in net.layers.iter().enumerate() {
        let neuron = |(index, (weights, bias)): (usize, (&Vec<f64>, &f64))| {
            let sum = number(*bias) + &terms(weights, &values);
            let value =
                if layer.activation == Activation::Tanh { format!("TANH({sum})") } else { sum };
            if depth + 1 == net.layers.len() {
                value
            } else {
                define(format!("h{}_{}", depth + 1, index + 1), value)
            }
        };
        values = layer.weights.iter().zip(&layer.bias).enumerate().map(neuron).collect();
    }
    let output = values.concat() + &terms(&net.skip, &inputs);
    match net.output {
        Output::Strength => output,
        Output::Bounded(low, high) => format!("MIN({high},MAX({low},{output}))"),
        Output::SquareRoot => format!("MAX(0,{output})^2"),
    }
}

/// Nine significant digits, without an exponent.
fn number(value: f64) -> String {
    format!("{value:.8e}").parse::<f64>().unwrap_or(value).to_string()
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
