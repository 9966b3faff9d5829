// Quotes a few classes from one plant, through the typed API.

use mixwright::{Consistency, Job, Kind, MaterialSpec, Spec};

fn material(kind: Kind, density: f64, price: f64) -> MaterialSpec {
    MaterialSpec {
        kind: Some(kind),
        density: Some(density.into()),
        price: Some(price),
        ..MaterialSpec::default()
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let reducer = MaterialSpec {
        max_dose: Some(1.5.into()),
        water_reduction: Some(25.0),
        ..material(Kind::WaterReducer, 1080.0, 1400.0)
    };
    let materials = [
        ("cement", material(Kind::Cement, 3100.0, 150.0)),
        ("water", material(Kind::Water, 1000.0, 2.0)),
        ("sand", material(Kind::Sand, 2650.0, 12.0)),
        ("gravel", material(Kind::Coarse, 2650.0, 20.0)),
        ("reducer", reducer),
    ];
    let mut spec = Spec { brief: true, ..Spec::default() };
    spec.materials =
        Some(materials.into_iter().map(|(id, material)| (id.to_owned(), material)).collect());
    spec.concrete.consistency = Some(Consistency::S2);

    for class in ["C20/25", "C30/37", "C60/75"] {
        spec.concrete.class = Some(class.parse()?);
        let design = Job::new(spec.clone())?.design()?;
        match design.cost {
            Some(cost) => {
                let lines: Vec<String> =
                    design.recipe.iter().map(|line| format!("{} {}", line.id, line.kg)).collect();
                println!("{class}: {cost:.2} a cubic metre from {}", lines.join(", "));
            }
            None => println!("{class}: {}", design.shortfall()),
        }
    }
    Ok(())
}
