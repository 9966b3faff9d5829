//! A material's carbon from its declaration in openEPD's JSON.

use std::path::Path;

use jiff::civil::Date;
use serde_json::Value;

use crate::error::{Error, Result, ensure};
use crate::text::{Source, fold};
use crate::units::{KG_PER_LB, Units};

/// The methods that are preferred where a declaration has several: outside the US, and in it.
const METHODS: [[&str; 2]; 2] = [["EF 3.1", "EF 3.0"], ["TRACI 2.2", "TRACI 2.1"]];

pub struct Declaration {
    /// kg of CO2e for a tonne, from cradle to gate.
    pub co2: f64,
    /// What to cite.
    pub source: String,
    pub valid_until: Option<Date>,
}

fn kilograms(amount: &Value) -> Option<f64> {
    let unit = match fold(amount["unit"].as_str()?).as_str() {
        "kg" => 1.0,
        "g" => 1e-3,
        "t" | "tonne" | "metricton" => 1000.0,
        "lb" | "lbs" => KG_PER_LB,
        "shortton" => 2000.0 * KG_PER_LB,
        _ => return None,
    };
    Some(amount["qty"].as_f64()? * unit).filter(|&kg| kg > 0.0)
}

/// Modules A1 to A3, together or apart.
fn cradle_to_gate(gwp: &Value) -> Option<f64> {
    let module = |name: &str| {
        gwp[name]["mean"]
            .as_f64()
            .filter(|_| gwp[name]["unit"].as_str().is_none_or(|unit| fold(unit) == "kgco2e"))
    };
    module("A1A2A3").or_else(|| ["A1", "A2", "A3"].into_iter().map(module).sum())
}

impl Declaration {
    pub fn read(path: &Path, units: Units) -> Result<Self> {
        let source = Source::read(path)?;
        let epd: Value = source.json()?;
        Self::new(&epd, path, units).map_err(|error| source.locate(error))
    }

    fn new(epd: &Value, path: &Path, units: Units) -> Result<Self> {
        let methods = epd["impacts"].as_object().into_iter().flatten();
        let stated = Vec::from_iter(
            methods
                .filter_map(|(method, impacts)| Some((method, cradle_to_gate(&impacts["gwp"])?))),
        );
        let preferred = METHODS[units as usize]
            .iter()
            .find_map(|wanted| stated.iter().find(|(method, _)| method == wanted));
        let chosen = preferred.or_else(|| stated.iter().max_by(|a, b| a.1.total_cmp(&b.1)));
        let &(method, gwp) = chosen.ok_or_else(|| {
            Error::invalid(
                "impacts",
                "expected a method whose `gwp` has A1A2A3, or A1, A2 and A3, in kgCO2e",
            )
        })?;
        let kg =
            kilograms(&epd["declared_unit"]).or_else(|| kilograms(&epd["kg_per_declared_unit"]));
        let kg = kg.ok_or_else(|| {
            Error::invalid(
                "declared_unit",
                "expected a mass in kg, t or lb here, or in `kg_per_declared_unit`",
            )
        })?;
        let valid_until = epd["valid_until"]
            .as_str()
            .map(|text| text.get(..10).unwrap_or(text).parse::<Date>().ok());
        ensure!(valid_until != Some(None), "valid_until", "expected a date such as 2029-03-31");
        let file = path.file_name().unwrap_or_default().to_string_lossy();
        let name = ["program_operator_doc_id", "id", "product_name", "name"]
            .iter()
            .find_map(|key| epd[key].as_str());
        let validity = valid_until
            .flatten()
            .map_or("validity not stated".to_owned(), |day| format!("valid until {day}"));
        let source = format!("EPD {}, {method}, {validity}", name.unwrap_or(&file));
        Ok(Self { co2: 1000.0 * gwp / kg, source, valid_until: valid_until.flatten() })
    }
}
