//! Quotes a few classes as an ERP would: its own items and today's prices in, bills of materials out.

use mixwright::PriceUnit::{Litre, Tonne};
use mixwright::{
    Consistency, Document, Engine, ExposureClass, Format, Kind, MaterialSpec, PriceList, Quote,
    StandardName, StrengthClass,
};

fn item(kind: Kind, code: &str, density: f64) -> MaterialSpec {
    let (kind, code, density) = (Some(kind), Some(code.to_owned()), Some(density.into()));
    MaterialSpec { kind, code, density, ..MaterialSpec::default() }
}

fn main() -> mixwright::Result<()> {
    let reducer = MaterialSpec {
        max_dose: Some(1.5.into()),
        water_reduction: Some(25.0),
        ..item(Kind::WaterReducer, "RM-5", 1080.0)
    };
    // `Document::read("plant.toml")` would take the plant from a file.
    let engine = Engine::new(Document::of_materials([
        ("cement", item(Kind::Cement, "RM-1", 3100.0)),
        ("water", item(Kind::Water, "RM-2", 1000.0)),
        ("sand", item(Kind::Sand, "RM-3", 2650.0)),
        ("gravel", item(Kind::Coarse, "RM-4", 2650.0)),
        ("reducer", reducer),
    ])?)?;
    // And `PriceList::read("prices.csv")` the prices.
    let prices = PriceList::from_iter([
        ("RM-1", 150.0, Tonne),
        ("RM-2", 2.0, Tonne),
        ("RM-3", 12.0, Tonne),
        ("RM-4", 20.0, Tonne),
        ("RM-5", 1.5, Litre),
    ]);

    for class in [StrengthClass::C20_25, StrengthClass::C30_37, StrengthClass::C60_75] {
        let order = engine
            .order(class)
            .standard(StandardName::EN_206)
            .exposed_to([ExposureClass::XC1])
            .consistency(Consistency::S2)
            .prices(&prices);
        match order.quote()? {
            Quote::Recipe(recipe) => {
                println!("{class}: {:.2} a cubic metre", recipe.cost);
                println!("{}", String::from_utf8_lossy(&recipe.design.render(Format::Bom)?));
            }
            Quote::Refused(refusal) => println!("{class}: {}", refusal.reason),
        }
    }
    Ok(())
}
