//! The typed interface: orders, price lists and quotes.

use mixwright::PriceUnit::{CubicMetre, Kilogram, Litre, Tonne};
use mixwright::{
    Consistency, Document, Engine, ErrorKind, ExposureClass, Format, Job, Order, PriceList, Quote,
    QuotedRecipe, StandardName, StrengthClass,
};
use serde_json::json;

use crate::common::{Scratch, assert_contains, assert_near, document, root};
use crate::engine::PLANT;

fn recipe(order: &Order) -> QuotedRecipe {
    match order.quote().unwrap() {
        Quote::Recipe(recipe) => recipe,
        Quote::Refused(refusal) => panic!("{}", refusal.reason),
    }
}

#[test]
fn an_order_is_the_request_that_has_the_same_words() {
    use {ExposureClass as Exposure, StandardName as Standard, StrengthClass as Class};
    let engine = Engine::new(document("concrete.slump = 30", &[])).unwrap();
    let harbour = root().join("specs/annexes/harbour.toml").display().to_string();
    let cases = [
        (Class::C25_30, Standard::EN_206, Exposure::XC4, ["C25/30", "EN 206", "XC4"]),
        (Class::C30_37, Standard::DIN_1045_2, Exposure::XM1, ["C30/37", "DIN 1045-2", "XM1"]),
        (Class::PSI_3500, Standard::ACI_318, Exposure::W1, ["3500 psi", "ACI 318", "W1"]),
        (Class::M35, Standard::IS_456, Exposure::VERY_SEVERE, ["M35", "IS 456", "very severe"]),
        (Class::C20_25, harbour.as_str().into(), "xc2".into(), ["C20/25", &harbour, "XC2"]),
    ];
    for (class, standard, exposure, [class_name, standard_name, exposure_name]) in cases {
        assert_eq!(Ok(class), class_name.parse());
        let order = engine.order(class).standard(standard).exposed_to([exposure]);
        let order = order.consistency(Consistency::S2).product("P-1");
        let concrete = json!({ "class": class_name, "standard": standard_name, "exposure": exposure_name, "consistency": "S2" });
        for (order, brief) in [(order.clone(), true), (order.with_reasons(), false)] {
            let request = json!({ "id": "P-1", "brief": brief, "concrete": concrete });
            let (quoted, expected) = (recipe(&order), engine.design(&request.to_string()).unwrap());
            assert_eq!(quoted.design.to_json(), expected.to_json());
            assert_near(quoted.lines.iter().map(|line| line.cost).sum(), quoted.cost, 1e-6);
        }
    }
}

#[test]
fn a_refusal_has_a_reason_and_no_bill() {
    let engine = Engine::new(Document::default()).unwrap();
    let Quote::Refused(refusal) =
        engine.order(StrengthClass::C90_105).with_reasons().quote().unwrap()
    else {
        panic!("the sample plant makes no such class")
    };
    let highest = refusal.highest_class.unwrap();
    assert_contains(&refusal.reason, &[&highest.to_string()]);
    assert!(recipe(&engine.order(highest)).cost > 0.0);
    assert_eq!(refusal.design.render(Format::Odoo).unwrap_err().kind(), ErrorKind::NoRecipe);

    let foreign = engine.order(StrengthClass::C25_30).exposed_to([ExposureClass::F2]);
    assert_contains(&foreign.quote().unwrap_err().to_string(), &["`F2` is no exposure class"]);
}

#[test]
fn prices_as_data_or_as_a_file_price_an_order_and_a_typed_spec() {
    let scratch = Scratch::new();
    let file = scratch.write("today.csv", "code,price,unit\n00101,0.1625,kg\nrm-5,1.35,l");
    scratch.write("old.csv", "code,price\n00101,99\nRM-3,77");
    let base = scratch.write("plant.toml", format!("prices = 'old.csv'\n{PLANT}"));
    let order = Engine::new(Document::read(base).unwrap()).unwrap().order(StrengthClass::C25_30);
    let given = [("00101", 0.1625, Kilogram), ("rm-5", 1.35, Litre), ("unpriced", 0.0, Tonne)];

    let mut spec = document(PLANT, &[]).spec().unwrap();
    spec.prices = Some(file.display().to_string());
    let Quote::Recipe(of_spec) = Job::new(spec).unwrap().design().unwrap().into() else { panic!() };
    let lists = [PriceList::from_iter(given), PriceList::read(file).unwrap()];
    for quoted in lists.map(|list| recipe(&order.clone().prices(&list))).iter().chain([&of_spec]) {
        // 1.35 a litre at 1.08 kg is 1.25 a kilogram.
        let per_kg = [0.1625, 0.002, 0.012, 0.02, 1.25];
        assert_eq!(quoted.lines.len(), per_kg.len());
        let by_hand = quoted.lines.iter().zip(per_kg).map(|(line, price)| line.kg * price);
        assert_near(quoted.cost, by_hand.sum(), 1e-6);
        assert_contains(&quoted.warnings.concat(), &["no price for sand (RM-3), gravel (RM-4)"]);
    }

    for (prices, fault) in [
        (vec![("00101", 0.0, Tonne)], "prices.00101: expected a price above zero"),
        (vec![("00101", f64::NAN, Tonne)], "expected a price above zero"),
        (vec![("00101", f64::INFINITY, Tonne)], "expected a price above zero"),
        (vec![("RM-3", 12.0, Tonne), ("rm-3", 12.0, Kilogram)], "two prices"),
        (vec![("RM-3", 20.0, CubicMetre)], "only for liquids"),
        (vec![("other", 20.0, Tonne)], "no material has a `code`"),
    ] {
        let error = order.clone().prices(&PriceList::from_iter(prices)).quote().unwrap_err();
        assert_contains(&error.to_string(), &[fault]);
    }
}

#[test]
fn typed_materials_make_the_same_plant_as_their_file() {
    for name in ["sample-plant", "starter", "indian-m30", "precast"] {
        let text = std::fs::read_to_string(root().join(format!("specs/{name}.toml"))).unwrap();
        let keys: serde_json::Value = toml::from_str(&text).unwrap();
        if keys["materials"].is_object() {
            let written = document(&json!({ "materials": keys["materials"] }).to_string(), &[]);
            let typed = Document::of_materials(written.spec().unwrap().materials.unwrap()).unwrap();
            let [written, typed] = [written, typed].map(|base| {
                let request = "concrete.class = 'C25/30'\nlimits.binder.min = 330";
                Engine::new(base).unwrap().design(request).unwrap().to_json()
            });
            assert_eq!(written, typed, "{name}");
        }
    }
}
