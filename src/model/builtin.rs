//! The models that have names.

use std::sync::LazyLock;

use super::file::{HeldOutError, ModelFile, Provenance};
use super::formula::Formula;
use super::formula::curve::KValue;
use super::formula::domain::{Bounds, Domain};
use super::formula::net::{Net, Output};
use super::formula::quantity::Quantity;
use super::loaded::Model;
use super::strength::PlantLayer;
use crate::concrete::Ingredient::{self, Cement, CoarseAggregate, FineAggregate, Water};
use crate::concrete::MATURE_AGE;
use crate::concrete::Specimen;
use crate::concrete::powder::POWDERS;
use crate::network::{Activation, Layer};
use crate::text::fold;

type Maker = fn() -> Model;

pub const NAMED: [(&str, Maker); 4] = [
    ("builtin", Model::builtin),
    ("bolomey", Model::bolomey),
    ("feret", feret),
    ("ziolkowski-2019", ziolkowski_2019),
];

pub fn named(name: &str) -> Option<Maker> {
    NAMED.into_iter().find(|(known, _)| fold(known) == fold(name)).map(|(_, maker)| maker)
}

impl Model {
    /// The default: k-values and a monotone network, fitted to the results of many laboratories.
    pub fn builtin() -> Self {
        static BUILTIN: LazyLock<Model> = LazyLock::new(|| {
            let mut file: ModelFile = serde_json::from_str(include_str!("data/builtin.json"))
                .expect("the shipped model is tested");
            // Powders of which there are no results to fit count by their typical figures.
            if let Formula::Curve(curve) = &mut file.formula {
                for powder in &POWDERS[1..] {
                    let (ingredient, k, [early, late]) =
                        (powder.ingredient, powder.k, powder.k_by_age);
                    if curve.additions.iter().all(|each| each.ingredient != ingredient) {
                        curve.additions.push(KValue { ingredient, k, early, late });
                    }
                }
            }
            Model::new(file)
        });
        BUILTIN.clone()
    }

    /// The built-in model's priors, with nothing learned.
    pub(super) fn usual_layer() -> PlantLayer {
        Self::builtin().layer().expect("the shipped model is tested").clone()
    }

    /// Bolomey's formula with typical coefficients, and k-values for additions.
    pub fn bolomey() -> Self {
        classical("bolomey", Formula::Bolomey, "Bolomey's formula, with k-values for additions")
    }

    /// Bolomey's formula, with the coefficients that this model's calibration fitted if it has any.
    pub(crate) fn classical_counterpart(&self) -> Self {
        let coefficients =
            self.file().calibration.as_ref().and_then(|calibration| calibration.bolomey);
        Self::new(ModelFile {
            coefficients,
            cement_class: self.file().cement_class,
            ..Self::bolomey().file().clone()
        })
    }
}

fn feret() -> Model {
    classical("feret", Formula::Feret, "Feret's formula: Bolomey's, with the air counted as water")
}

fn classical(name: &str, formula: Formula, method: &str) -> Model {
    let provenance = Provenance {
        data: "typical textbook coefficients".to_owned(),
        method: method.to_owned(),
        ..Provenance::default()
    };
    let range = Bounds {
        quantity: Quantity::new("binder_water", &Ingredient::BINDERS, &[Water]),
        min: 1.2,
        max: 3.2,
    };
    let domain = Domain { age: [MATURE_AGE; 2], bounds: vec![range] };
    Model::new(ModelFile::new(name, provenance, Specimen::Cube, domain, formula))
}

/// Each input with its least and most, and the span that the paper scales it by. For water that
/// span is printed as 125.5, not the 125.2 of its range, and the weights go with the printed one.
const PAPER_INPUTS: [(Ingredient, f64, f64, f64); 4] = [
    (Cement, 86.0, 540.0, 454.0),
    (Water, 121.8, 247.0, 125.5),
    (FineAggregate, 372.0, 1329.0, 957.0),
    (CoarseAggregate, 597.0, 1490.0, 893.0),
];
const PAPER_COMPONENTS: [[f64; 4]; 4] = [
    [0.984539, -0.144211, -0.0968967, 0.0222878],
    [-0.117904, -0.946362, 0.249228, 0.168472],
    [0.0747692, -0.00246874, 0.576173, -0.813897],
    [0.105786, 0.28913, 0.772348, 0.555601],
];
const PAPER_HIDDEN: [[f64; 4]; 5] = [
    [-0.00384521, 0.837402, -0.148804, -0.569336],
    [0.820862, 0.0808105, 0.206116, -0.601257],
    [-0.0964355, 0.610413, -0.380981, 0.150024],
    [0.3526, 0.929932, -0.734924, -0.415405],
    [-0.993103, -0.202698, -0.719788, -0.637817],
];
const PAPER_HIDDEN_BIAS: [f64; 5] = [0.15979, 0.1297, 0.262573, 0.0534668, -0.927551];
const PAPER_OUTPUT: [f64; 5] = [-0.959961, 0.816467, 0.526611, 0.73407, -0.270081];
const PAPER_OUTPUT_BIAS: f64 = 0.246033;
const PAPER_STRENGTHS: [f64; 2] = [-240.13674, 62.62184];
/// Its RMSE on Yeh's 28-day results: all of them, and those without additions or admixture.
pub const PAPER_RMSE: [f64; 2] = [95.0, 42.0];

fn ziolkowski_2019() -> Model {
    fn layer<const N: usize>(weights: &[[f64; N]], bias: &[f64], activation: Activation) -> Layer {
        Layer { weights: weights.iter().map(Vec::from).collect(), bias: bias.to_vec(), activation }
    }
    let scaling: [[f64; 4]; 4] = std::array::from_fn(|row| {
        std::array::from_fn(|column| f64::from(row == column) * 2.0 / PAPER_INPUTS[row].3)
    });
    let [weakest, strongest] = PAPER_STRENGTHS;
    let layers = vec![
        layer(
            &scaling,
            &PAPER_INPUTS.map(|(_, least, _, span)| -2.0 * least / span - 1.0),
            Activation::Linear,
        ),
        layer(&PAPER_COMPONENTS, &[0.0; 4], Activation::Linear),
        layer(&PAPER_HIDDEN, &PAPER_HIDDEN_BIAS, Activation::Tanh),
        layer(&[PAPER_OUTPUT], &[PAPER_OUTPUT_BIAS], Activation::Tanh),
        layer(&[[(strongest - weakest) / 2.0]], &[(strongest + weakest) / 2.0], Activation::Linear),
    ];
    let inputs = PAPER_INPUTS.map(|input| Quantity::mass(input.0)).into();
    let net = Net { inputs, log_age: false, layers, skip: Vec::new(), output: Output::Strength };
    let bounds = PAPER_INPUTS.map(|(ingredient, min, max, _)| Bounds {
        quantity: Quantity::mass(ingredient),
        min,
        max,
    });
    let [all, plain] = PAPER_RMSE;
    let provenance = Provenance {
        data: "741 unpublished records".to_owned(),
        method: "the published network: four inputs, principal components, five tanh neurons".to_owned(),
        credit: Some("Ziolkowski et al., \"Machine Learning Techniques in Concrete Mix Design\", Materials, 2019".to_owned()),
        warning: Some(format!(
            "Do not cast this. On Yeh's real 28-day results the 2019 network errs by {all} MPa (RMSE), by {plain} MPa \
             on mixes of plain cement, and it gives ordinary mixes negative strengths. No margin covers that."
        )),
    };
    let error = HeldOutError {
        method: "on Yeh's 425 results at 28 days".to_owned(),
        rmse_28: Some(all),
        rmse: all,
    };
    let domain = Domain { age: [MATURE_AGE; 2], bounds: bounds.into() };
    let file = ModelFile::new(
        "ziolkowski-2019",
        provenance,
        Specimen::Cylinder,
        domain,
        Formula::Network(net),
    );
    Model::new(ModelFile { error: Some(error), ..file })
}
