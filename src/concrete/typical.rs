//! What stands in for a material that a table gives by its kind alone.

use std::sync::LazyLock;

use super::grading::Grading;
use super::material::{Aggregate, Kind, Material, Properties, Recycled, Shape, StockUnit};
use super::mix::{Ingredient, Mix};

impl Material {
    /// An ordinary material of a kind, with no price. A cement is what its name says, or else of a
    /// type with which standards credit no addition.
    pub fn typical(ingredient: Ingredient, name: Option<&str>) -> Self {
        let aggregate = |grading: Grading, recycled: Option<Recycled>| {
            Properties::Aggregate(Aggregate {
                grading,
                shape: Shape::Rounded,
                recycled,
                absorption: 0.0,
                moisture: 0.0,
            })
        };
        let stone = || Grading::of_size(4.0, 20.0);
        let (kind, density, properties) = match ingredient {
            Ingredient::Cement => {
                let cement_type = name.and_then(|name| name.parse().ok());
                let cement_type =
                    cement_type.or_else(|| "CEM II/B".parse().ok()).expect("it is a type");
                let class = super::cement::USUAL_CEMENT_CLASS;
                let cement = Properties::Cement {
                    class,
                    is_class_stated: false,
                    certificate: None,
                    cement_type,
                };
                (Kind::Cement, 3100.0, cement)
            }
            Ingredient::Water => (Kind::Water, 1000.0, Properties::Plain),
            Ingredient::Superplasticizer => {
                let reducer =
                    Properties::Reducer { max_dose: 1.5, water_reduction: 30.0, solids: 30.0 };
                (Kind::WaterReducer, 1080.0, reducer)
            }
            Ingredient::CoarseAggregate => (Kind::Coarse, 2650.0, aggregate(stone(), None)),
            Ingredient::FineAggregate => {
                (Kind::Sand, 2650.0, aggregate(Grading::typical_sand(), None))
            }
            Ingredient::RecycledAggregate => {
                (Kind::Coarse, 2400.0, aggregate(stone(), Some(Recycled::A)))
            }
            addition => {
                let kind: Kind = addition.name().parse().expect("a powder's kind has its name");
                (kind, kind.powder().map_or(0.0, |powder| powder.density[1]), Properties::Plain)
            }
        };
        Self {
            id: name.unwrap_or(ingredient.name()).to_owned(),
            name: None,
            code: None,
            source: None,
            co2_source: None,
            kind,
            density,
            price: 0.0,
            co2: None,
            kg_priced: 1.0,
            stock_unit: StockUnit { kg: 1.0, name: "kg".to_owned(), is_stated: false },
            min: None,
            max: None,
            least: None,
            is_optional: false,
            is_withheld: false,
            water_demand: None,
            chloride: None,
            alkali: None,
            co2_of_transport: None,
            solids: None,
            is_sulfate_tested: false,
            caution: None,
            properties,
        }
    }
}

impl Mix {
    /// The % of a cubic metre that it fills, at typical densities.
    pub(crate) fn filled(&self) -> f64 {
        static PER_KG: LazyLock<Mix> = LazyLock::new(|| {
            Mix::from_iter(
                Ingredient::ALL.map(|each| (each, 100.0 / Material::typical(each, None).density)),
            )
        });
        self.dot(&PER_KG)
    }
}
