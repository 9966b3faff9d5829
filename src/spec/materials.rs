//! Validates the materials of a spec.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use indexmap::IndexMap;
use serde_json::Value;

use super::carbon::Carbon;
use super::measured;
use super::percent_of_binder;
use super::schema::{MaterialSpec, PriceUnit, RecycledSpec};
use super::solids::Solids;
use crate::concrete::{
    Aggregate, CementType, Dose, Grading, Kind, Material, MaterialType, Properties, Recycled,
    Shape, USUAL_CEMENT_CLASS, class_in_name,
};
use crate::error::{Error, Result, ensure, ensure_at_most, within};
use crate::text::{Source, typed, unknown};
use crate::units::{Amount, Dimension, Units, sieve_name, sieve_opening};

const MOST_MATERIALS: usize = 100;
pub const PRICES: std::ops::RangeInclusive<f64> = 0.0..=1e10;
/// The d and D of a coarse aggregate that states none, in mm.
const USUAL_GRAVEL: (f64, f64) = (4.0, 16.0);

pub struct SamplePlant {
    pub tree: Value,
    materials: IndexMap<String, MaterialSpec>,
}

pub static SAMPLE_PLANT: LazyLock<SamplePlant> = LazyLock::new(|| {
    let tree = Source::new(None, include_str!("../../specs/sample-plant.toml")).tree();
    let plant =
        tree.and_then(|tree| Ok(SamplePlant { materials: typed(&tree["materials"])?, tree }));
    plant.expect("the sample plant is tested")
});

pub fn sample_plant() -> &'static IndexMap<String, MaterialSpec> {
    &SAMPLE_PLANT.materials
}

pub fn unknown_material<'a>(key: &str, id: &str, known: impl Iterator<Item = &'a String>) -> Error {
    Error::invalid(key, unknown("material", id, &known.collect::<Vec<_>>()))
}

/// Validates every material. `notes` gets what was assumed about them.
pub fn validate(
    specs: &IndexMap<String, MaterialSpec>,
    units: Units,
    notes: &mut Vec<(usize, String)>,
) -> Result<Vec<Material>> {
    ensure_at_most("materials", specs.len(), MOST_MATERIALS)?;
    let mut materials = Vec::with_capacity(specs.len());
    for (index, (id, spec)) in specs.iter().enumerate() {
        let material = read(id, spec, units)?;
        notes.extend(assumptions(spec, &material, units).into_iter().map(|note| (index, note)));
        materials.push(material);
    }
    let has = |wanted: fn(Kind) -> bool| materials.iter().any(|material| wanted(material.kind));
    ensure!(has(|kind| kind == Kind::Cement), "materials", "there is no material of kind `cement`");
    ensure!(has(|kind| kind == Kind::Water), "materials", "there is no material of kind `water`");
    ensure!(
        has(Kind::is_aggregate),
        "materials",
        "there is no material of kind `sand` or `coarse`"
    );
    Ok(materials)
}

pub fn read(id: &str, spec: &MaterialSpec, units: Units) -> Result<Material> {
    let reader = Reader { spec, units };
    reader.material(id).map_err(|error| error.under(format_args!("materials.{id}")))
}

/// The defaults that change a recipe and that a reader would not expect.
fn assumptions(spec: &MaterialSpec, material: &Material, units: Units) -> Vec<String> {
    let mut notes = Vec::new();
    let mut note = |key: &str, taken: String| {
        notes.push(format!("{} states no {key}, and {taken}.", material.id))
    };
    match &material.properties {
        Properties::Cement { class, cement_type, .. } => {
            if stated_type(spec).is_none() {
                note("type", format!("is taken as {cement_type}"));
            }
            if spec.strength_class.or(named_class(spec)).is_none() && *class != USUAL_CEMENT_CLASS {
                note("strength_class", format!("is taken as {class}"));
            }
        }
        Properties::Aggregate(aggregate) => {
            if material.kind == Kind::Coarse && spec.size.is_none() && spec.passing.is_none() {
                let [least, most] =
                    [USUAL_GRAVEL.0, USUAL_GRAVEL.1].map(|mm| sieve_name(mm, units));
                note(
                    "size",
                    if units == Units::Si {
                        format!("is taken as {}/{most}", USUAL_GRAVEL.0)
                    } else {
                        format!("is taken as {least} to {most}")
                    },
                );
            }
            if let Some(kind) = aggregate.recycled.filter(|_| spec.recycled.is_none()) {
                note("recycled", format!("is taken as recycled of type {kind} by its name"));
            }
            if spec.shape.is_none() && aggregate.shape == Shape::Crushed {
                note("shape", "is taken as crushed by its name".to_owned());
            }
            if spec.absorption.is_none() && aggregate.moisture > 0.0 {
                note("absorption", "all its moisture is taken as free water".to_owned());
            }
        }
        _ => {
            if let Some(solids) =
                material.solids.filter(|_| spec.solids.is_none() && material.kind == Kind::Water)
            {
                note("solids", format!("is taken to hold {solids:.1} % by its density"));
            }
        }
    }
    notes
}

/// A cement's type, from its own key or else from a name such as `CEM II/B-V 32.5`.
fn stated_type(spec: &MaterialSpec) -> Option<CementType> {
    match &spec.cement_type {
        Some(MaterialType::Cement(stated)) => Some(stated.clone()),
        _ => spec.name.as_deref()?.parse().ok(),
    }
}

fn class_in_type(spec: &MaterialSpec) -> Option<f64> {
    class_in_name(&spec.cement_type.as_ref()?.to_string())
}

fn named_class(spec: &MaterialSpec) -> Option<f64> {
    class_in_type(spec).or_else(|| class_in_name(spec.name.as_deref()?))
}

/// A sieve's opening in mm, from `4`, `0,5`, `3/8 in`, `No. 4` or `#4`.
pub fn sieve(name: &str, units: Units) -> Result<f64> {
    let amount: Amount = name.parse().map_err(|cause| Error::invalid(name, cause))?;
    ensure!(
        units == Units::Si || amount.bare().is_none(),
        name,
        "a sieve in a US spec needs its unit: \"No. 4\", \"3/8 in\" or \"4.75 mm\""
    );
    Ok(measured(name, Some(&amount), (Dimension::Length, Units::Si), 0.01..=200.0)?
        .map_or(0.0, sieve_opening))
}

struct Reader<'a> {
    spec: &'a MaterialSpec,
    units: Units,
}

fn required<T>(key: &str, value: Option<T>) -> Result<T> {
    value.ok_or_else(|| Error::invalid(key, "this key is missing"))
}

/// A dose in % of the binder's mass, from that or from a volume for a mass of binder.
fn share_of_binder(
    key: &str,
    dose: Option<&Amount>,
    density: f64,
    range: RangeInclusive<f64>,
) -> Result<Option<f64>> {
    let percent = dose.map(|dose| percent_of_binder(dose, density)).transpose();
    let percent = percent.map_err(|cause| Error::invalid(key, cause))?;
    within(key, percent, range).map(|()| percent)
}

impl Reader<'_> {
    fn material(&self, id: &str) -> Result<Material> {
        let spec = self.spec;
        let kind = required("kind", spec.kind)?;
        self.refuse_foreign_keys(kind)?;
        let density = self.density(kind)?;
        within("price", spec.listing.price.or(spec.price), PRICES)?;
        within("chloride", spec.chloride, 0.0..=70.0)?;
        within("alkali", spec.alkali, 0.0..=50.0)?;
        within("co2", spec.co2, -5000.0..=100_000.0)?;
        if let Some(co2) = spec.co2.filter(|&co2| kind == Kind::Cement && co2 > 0.0 && co2 < 2.0) {
            return Err(Error::invalid(
                "co2",
                format!("expected kg for a tonne, such as {:.0}, found {co2}", 1000.0 * co2),
            ));
        }
        within(
            "water_demand",
            spec.water_demand,
            if kind == Kind::WaterReducer { -200.0..=0.0 } else { -0.0..=10.0 },
        )?;
        let per = spec.per.unwrap_or(match self.units {
            Units::Si => PriceUnit::Tonne,
            Units::Us => PriceUnit::ShortTon,
        });
        per.must_suit(kind).map_err(|cause| Error::invalid("per", cause))?;
        let listed_per = spec.listing.per.unwrap_or(per);
        let price = match spec.listing.price {
            Some(listed) => listed / listed_per.kg(density),
            None => required("price", spec.price)? / per.kg(density),
        };
        let (min, max, least) = (
            self.content("min", &spec.min)?,
            self.content("max", &spec.max)?,
            self.content("least", &spec.least)?,
        );
        for (key, value, given) in
            [("min", min, &spec.min), ("least", least.filter(|_| max > Some(0.0)), &spec.least)]
        {
            if let Some((given, most)) =
                given.as_ref().zip(spec.max.as_ref()).filter(|_| value > max)
            {
                return Err(Error::above_max(key, given, most));
            }
        }
        let ash_class =
            spec.cement_type.clone().or_else(|| MaterialType::of_ash(spec.name.as_deref()?));
        let (carbon, solids) =
            (Carbon::of(id, spec, self.units)?, Solids::of(id, spec, kind, density, self.units)?);
        Ok(Material {
            solids: solids.percent,
            is_sulfate_tested: spec.sulfate_resisting == Some(true),
            caution: solids.caution.or(carbon.caution),
            co2_of_transport: carbon.of_transport,
            id: id.to_owned(),
            name: spec.name.clone(),
            code: spec.code.clone(),
            source: spec.source.clone(),
            co2_source: carbon.source,
            kind,
            density,
            price,
            kg_priced: per.kg(density),
            co2: carbon.total,
            stock_unit: super::stock_unit::of(spec, per, density),
            min,
            max,
            least,
            is_optional: spec.optional == Some(true),
            is_withheld: spec.optional == Some(true),
            water_demand: spec.water_demand,
            chloride: spec.chloride,
            alkali: spec.alkali,
            properties: match kind {
                Kind::Cement => self.cement()?,
                Kind::Sand | Kind::Coarse => Properties::Aggregate(self.aggregate(kind)?),
                Kind::WaterReducer => self.reducer(density)?,
                Kind::AirEntrainer | Kind::Other => Properties::Dosed(self.dose(kind, density)?),
                Kind::FlyAsh if ash_class == Some(MaterialType::ClassC) => {
                    Properties::HighCalciumAsh
                }
                _ => Properties::Plain,
            },
        })
    }

    /// A key that does nothing for this kind is most likely in the wrong table.
    fn refuse_foreign_keys(&self, kind: Kind) -> Result<()> {
        let spec = self.spec;
        let (cement, aggregate, reducer) =
            (kind == Kind::Cement, kind.is_aggregate(), kind == Kind::WaterReducer);
        let is_of_cement = matches!(spec.cement_type, Some(MaterialType::Cement(_)));
        let typed_kind = if is_of_cement { Kind::Cement } else { Kind::FlyAsh };
        let keys = [
            ("strength_class", spec.strength_class.is_some(), cement),
            ("type", spec.cement_type.is_some(), kind == typed_kind),
            ("sulfate_resisting", spec.sulfate_resisting.is_some(), cement || kind == Kind::FlyAsh),
            ("strength", spec.strength.is_some(), cement),
            ("recycled", spec.recycled.is_some(), aggregate),
            ("size", spec.size.is_some(), aggregate),
            ("passing", spec.passing.is_some(), aggregate),
            ("shape", spec.shape.is_some(), aggregate),
            ("absorption", spec.absorption.is_some(), aggregate),
            ("moisture", spec.moisture.is_some(), aggregate),
            ("max_dose", spec.max_dose.is_some(), reducer),
            ("water_reduction", spec.water_reduction.is_some(), reducer),
            ("solids", spec.solids.is_some(), kind.is_admixture() || kind == Kind::Water),
            ("dose", spec.dose.is_some(), matches!(kind, Kind::AirEntrainer | Kind::Other)),
            ("kg", spec.kg.is_some(), kind == Kind::Other),
            ("water_demand", spec.water_demand.is_some(), kind != Kind::Water),
        ];
        keys.into_iter().try_for_each(|(key, given, applies)| {
            ensure!(
                applies || !given,
                key,
                "this key does not apply to a material of kind `{kind}`"
            );
            Ok(())
        })
    }

    fn content(&self, key: &str, amount: &Option<Amount>) -> Result<Option<f64>> {
        measured(key, amount.as_ref(), (Dimension::Content, self.units), 0.0..=10_000.0)
    }

    fn density(&self, kind: Kind) -> Result<f64> {
        let given = required("density", self.spec.density.as_ref())?;
        let density = match given.bare() {
            Some(gravity) if gravity < 10.0 => 1000.0 * gravity,
            _ => given
                .si(Dimension::Density, self.units)
                .map_err(|cause| Error::invalid("density", cause))?,
        };
        let (min, max) = match kind {
            Kind::Water => (980.0, 1150.0),
            Kind::Sand | Kind::Coarse => (2000.0, 5500.0),
            Kind::WaterReducer | Kind::AirEntrainer => (900.0, 1500.0),
            _ => kind
                .powder()
                .map_or((20.0, 9000.0), |powder| (powder.density[0], powder.density[2])),
        };
        let bulk = (kind.is_powder() || kind.is_aggregate()) && (100.0..min).contains(&density);
        let hint = match bulk {
            true if kind.is_aggregate() => {
                ", which looks like a bulk density (lightweight aggregate is not supported)"
            }
            true => ", which looks like a bulk density",
            false => "",
        };
        ensure!(
            (min..=max).contains(&density),
            "density",
            "expected a particle density of {} to {} for {kind}, found {given}{hint}",
            Dimension::Density.number(min, self.units),
            Dimension::Density.show(max, self.units)
        );
        Ok(density)
    }

    fn cement(&self) -> Result<Properties> {
        let spec = self.spec;
        let stated = stated_type(spec);
        let class = match spec.strength_class {
            Some(given) => {
                let class = class_in_name(&format!("OPC {given}"));
                let class = class.ok_or_else(|| {
                    Error::invalid(
                        "strength_class",
                        format!("expected 32.5, 42.5 or 52.5, found {given}"),
                    )
                })?;
                ensure!(
                    class_in_type(spec).is_none_or(|named| named == class),
                    "strength_class",
                    "this is {given}, but `type` says otherwise"
                );
                class
            }
            None => named_class(spec)
                .or(stated.as_ref().and_then(CementType::implied_class))
                .unwrap_or(USUAL_CEMENT_CLASS),
        };

        let assumed =
            || if class < USUAL_CEMENT_CLASS { "CEM II/B" } else { "CEM I" }.parse::<CementType>();
        let mut cement_type =
            stated.map_or_else(assumed, Ok).map_err(|cause| Error::invalid("type", cause))?;
        if let Some(resisting) = spec.sulfate_resisting {
            cement_type.sulfate_resistance = 2 * u8::from(resisting);
        }
        let certificate = measured(
            "strength",
            spec.strength.as_ref(),
            (Dimension::Strength, self.units),
            20.0..=90.0,
        )?;
        let is_class_stated =
            spec.strength_class.or(named_class(spec)).or(cement_type.implied_class()).is_some();
        Ok(Properties::Cement { class, is_class_stated, certificate, cement_type })
    }

    fn aggregate(&self, kind: Kind) -> Result<Aggregate> {
        let spec = self.spec;
        within("absorption", spec.absorption, 0.0..=20.0)?;
        within("moisture", spec.moisture, 0.0..=50.0)?;
        let grading = match (&spec.passing, &spec.size) {
            (Some(_), Some(_)) => {
                return Err(Error::invalid("size", "give `size` or `passing`, not both"));
            }
            (Some(passing), None) => {
                self.sieved(passing).map_err(|error| error.under("passing"))?
            }
            (None, Some(size)) => {
                let length = |end: &Amount| {
                    measured("size", Some(end), (Dimension::Length, self.units), 0.0..=150.0)
                };
                let (least, most) = (
                    length(&size[0])?.map_or(0.0, sieve_opening),
                    length(&size[1])?.map_or(0.0, sieve_opening),
                );
                ensure!(
                    least < most && most > 0.125,
                    "size",
                    "expected [d, D] with d below D, found [{}, {}]",
                    size[0],
                    size[1]
                );
                Grading::of_size(least, most)
            }
            (None, None) if kind == Kind::Sand => Grading::typical_sand(),
            (None, None) => Grading::of_size(USUAL_GRAVEL.0, USUAL_GRAVEL.1),
        };
        let key = if spec.passing.is_some() { "passing" } else { "size" };
        ensure!(
            kind == Kind::Sand || grading.size() > 2.0,
            key,
            "coarse aggregate must reach above 2 mm; sieves are in mm"
        );
        let absorption = spec.absorption.unwrap_or(0.0) / 100.0;
        let moisture = spec.moisture.map_or(absorption, |moisture| moisture / 100.0);
        let is_named_crushed = spec
            .name
            .iter()
            .flat_map(|name| name.split_whitespace())
            .any(|word| word.eq_ignore_ascii_case("crushed"));
        let shape =
            spec.shape.unwrap_or(if is_named_crushed { Shape::Crushed } else { Shape::Rounded });
        let recycled = match spec.recycled {
            Some(RecycledSpec::Type(stated)) => Some(stated),
            Some(RecycledSpec::Flag(is_recycled)) => is_recycled.then_some(Recycled::A),
            None => spec.name.as_deref().and_then(Recycled::in_name),
        };
        Ok(Aggregate { grading, shape, recycled, absorption, moisture })
    }

    fn sieved(&self, passing: &IndexMap<String, f64>) -> Result<Grading> {
        let mut points = Vec::with_capacity(passing.len());
        for (name, &share) in passing {
            within(name, Some(share), 0.0..=100.0)?;
            points.push((sieve(name, self.units)?, share, name));
        }
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        for [finer, coarser] in points.array_windows() {
            ensure!(finer.0 < coarser.0, coarser.2, "this is the same sieve as `{}`", finer.2);
            ensure!(
                finer.1 <= coarser.1,
                coarser.2,
                "the grading falls: {} % passes here, but {} % passes the finer sieve {}; expected % passing, not retained",
                coarser.1,
                finer.1,
                finer.2
            );
        }
        let points: Vec<(f64, f64)> = points.iter().map(|point| (point.0, point.1)).collect();
        Grading::measured(&points)
            .map_err(|cause| Error::new(crate::error::ErrorKind::Invalid, cause))
    }

    fn reducer(&self, density: f64) -> Result<Properties> {
        let spec = self.spec;
        let max_dose = share_of_binder("max_dose", spec.max_dose.as_ref(), density, 0.05..=10.0)?;
        within("water_reduction", spec.water_reduction, 1.0..=45.0)?;
        within("solids", spec.solids, 1.0..=100.0)?;
        Ok(Properties::Reducer {
            max_dose: required("max_dose", max_dose)?,
            water_reduction: required("water_reduction", spec.water_reduction)?,
            solids: spec.solids.unwrap_or(30.0),
        })
    }

    fn dose(&self, kind: Kind, density: f64) -> Result<Dose> {
        let dose = share_of_binder("dose", self.spec.dose.as_ref(), density, 0.001..=20.0)?;
        match (self.content("kg", &self.spec.kg)?, dose) {
            (Some(kg), None) => Ok(Dose::Mass(kg)),
            (None, Some(dose)) => Ok(Dose::OfBinder(dose)),
            (None, None) if kind == Kind::AirEntrainer => Ok(Dose::Typical),
            _ => {
                Err(Error::invalid("kg", "a material of kind `other` needs either `kg` or `dose`"))
            }
        }
    }
}
