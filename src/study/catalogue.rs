//! A named catalogue: the cheapest recipe for each product, and a price list from those.

use std::collections::HashMap;
use std::io;

use super::cases::{Base, Stock, number, text};
use indexmap::IndexMap;

use super::families::{Family, Member};
use super::figures::{CONTENT, COST, Column, Figure, Findings, Key, Role, Unit};
use super::plan::{Outline, Plan, Sink, StudyRow, in_batches};
use super::products::{self, Product};
use crate::design::Design;
use crate::error::{Result, ensure, within};
use crate::sheet::Cell;
use crate::spec::CatalogueSpec;
use crate::units::{Dimension, rounded};

const KEY: &str = "study.catalogue";

pub struct Catalogue {
    products: Vec<Product>,
    /// The products that an exposure raises to the class of another, each with that other's name.
    merged: Vec<(String, String)>,
    /// For a cubic metre.
    production: f64,
    haulage: f64,
    /// As a share of the selling price.
    margin: f64,
    stock: Stock,
    has_families: bool,
}

impl Catalogue {
    pub fn new(base: &Base, spec: &CatalogueSpec) -> Result<Self> {
        let key = |name: &str| format!("{KEY}.{name}");
        let listed = products::read(base, &spec.products, &key("products"))?;
        within(&key("production"), spec.production, 0.0..=1e10)?;
        within(&key("haulage"), spec.haulage, 0.0..=1e10)?;
        within(&key("margin"), spec.margin, 0.0..=90.0)?;
        let margin = spec.margin.unwrap_or(0.0);
        ensure!(
            margin == 0.0 || margin >= 1.0,
            key("margin"),
            "expected per cent, such as {:.0}, found {margin}",
            100.0 * margin
        );
        let is_trial = |product: &Product| product.job.needs.strength.assurance.z().is_none();
        ensure!(
            listed.iter().all(|product| is_trial(product) == is_trial(&listed[0])),
            key("products"),
            "some are assured and some are trial mixes; a catalogue is of one kind"
        );
        let size = Dimension::Cost.size(listed[0].job.labels.input_units);
        let [production, haulage] =
            [spec.production, spec.haulage].map(|cost| size * cost.unwrap_or(0.0));
        let (products, merged) = without_duplicates(listed);
        let stock = Stock::of(products.iter().map(|product| &product.job))?;
        let has_families = products.iter().any(|product| product.family.is_some());
        Ok(Self {
            has_families,
            products,
            merged,
            production,
            haulage,
            margin: margin / 100.0,
            stock,
        })
    }

    /// Each family, designed, with the indices of its members.
    fn families(&self, sink: Sink<'_>) -> io::Result<Vec<(Vec<usize>, Family)>> {
        let mut indices = IndexMap::<&str, Vec<usize>>::new();
        for (index, product) in self.products.iter().enumerate() {
            product.family.iter().for_each(|name| indices.entry(name).or_default().push(index));
        }
        let design = |(name, own): (&str, Vec<usize>)| {
            let family = Family::design(
                name,
                &Vec::from_iter(own.iter().map(|&index| &self.products[index])),
            );
            sink(Vec::new(), own.len() as f64 / self.products.len() as f64).map(|()| (own, family))
        };
        indices.into_iter().map(design).collect()
    }

    fn row(&self, product: &Product, member: Option<&Member>) -> StudyRow {
        let (needs, design) = (
            &product.job.needs,
            member.map_or_else(|| product.job.design(), |own| own.design.clone()),
        );
        let solved = design.as_ref().ok();
        let cost = solved.and_then(|design| design.cost);
        let price = cost.map(|cost| (cost + self.production + self.haulage) / (1.0 - self.margin));
        let exposures = Vec::from_iter(needs.exposures.iter().map(|(name, _)| name.as_str()));
        let labels: [Cell; 5] = [
            product.name.as_str().into(),
            needs.class.map(|class| class.to_string()).into(),
            text(exposures.join(" + ")),
            needs.consistency.name().into(),
            number(price),
        ];
        let more = [
            solved.filter(|_| cost.is_some()).map(|design| design.job.aggregate_size),
            solved.and_then(|design| design.water_cement),
            solved.and_then(|design| design.strength.chance).map(|chance| rounded(chance, 1)),
        ];
        let figures = [
            solved.and_then(Design::binder),
            solved.and_then(Design::mean_strength),
            member.map_or(cost, |own| own.free_cost),
        ];
        let of_family = [product.family.clone().into()].into_iter().chain(figures.map(number));
        let mut row = self.stock.row(product.name.clone(), &labels, design, &more.map(number));
        row.cells.extend(of_family.filter(|_| self.has_families));
        row
    }
}

/// Drops each product whose raised class makes it the same as another. One that asks for its class
/// outright always stays, and otherwise the first does.
fn without_duplicates(listed: Vec<Product>) -> (Vec<Product>, Vec<(String, String)>) {
    let is_raised = |product: &Product| product.job.needs.raised.is_some();
    let mut keepers: HashMap<String, usize> = HashMap::new();
    for (index, product) in listed.iter().enumerate() {
        let keeper = keepers.entry(product.identity()).or_insert(index);
        if is_raised(&listed[*keeper]) && !is_raised(product) {
            *keeper = index;
        }
    }
    let names = Vec::from_iter(listed.iter().map(|product| product.name.clone()));
    let (mut products, mut merged) = (Vec::new(), Vec::new());
    for (index, product) in listed.into_iter().enumerate() {
        match keepers[&product.identity()] {
            keeper if keeper != index && is_raised(&product) => {
                merged.push((product.name, names[keeper].clone()))
            }
            _ => products.push(product),
        }
    }
    (products, merged)
}

impl Plan for Catalogue {
    fn products(&self) -> &[Product] {
        &self.products
    }

    fn outline(&self) -> Outline {
        let before = ["name", "class", "exposure", "consistency"].map(Column::plain);
        let price = Column::new("price", COST).plotted(Role::Y);
        let after = ["water_cement", "chance", "reason"].map(Column::plain);
        let size = Column::new("aggregate_size", Unit::Of(Dimension::Length));
        let of_family = [
            Column::plain("family"),
            Column::new("binder", CONTENT),
            Column::new("mean_strength", Unit::Of(Dimension::Strength)),
            Column::new("free_cost", COST),
        ];
        let of_family = if self.has_families { &of_family[..] } else { &[] };
        let columns =
            [&before[..], &[price], &self.stock.columns([None; 3]), &[size], &after, of_family];
        self.stock.outline("catalogue", self.products.len(), &columns)
    }

    fn run(&self, sink: Sink<'_>) -> io::Result<Findings> {
        let (indices, families): (Vec<_>, Vec<_>) = self.families(sink)?.into_iter().unzip();
        let members = indices
            .iter()
            .zip(&families)
            .flat_map(|(own, family)| own.iter().copied().zip(&family.members));
        let members = HashMap::<_, _>::from_iter(members);
        let left = 1.0 - members.len() as f64 / self.products.len() as f64;
        let (solve, mut priced) =
            (|index: usize| self.row(&self.products[index], members.get(&index).copied()), 0);
        in_batches(
            self.products.len(),
            &mut |rows, share| sink(rows, left * share),
            solve,
            |row| {
                priced +=
                    usize::from(row.design.as_ref().is_some_and(|design| design.cost.is_some()));
                row
            },
        )?;
        let figures = [
            Figure::plain("products", self.products.len()),
            Figure::plain("with_a_recipe", priced),
            Figure::plain("assurance", self.products[0].job.needs.strength.assurance),
            Figure::new("production", self.production, COST),
            Figure::new("haulage", self.haulage, COST),
            Figure::new("margin", self.margin, Unit::Fraction),
        ];
        let merged = self.merged.iter().map(|(name, keeper)| Figure::of(name, keeper, Unit::Plain));
        let merged = merged.map(|figure| figure.under(Key::Word("raised_to_another")));
        let [cost, free] = families
            .iter()
            .map(Family::costs)
            .fold([0.0; 2], |sum, own| [sum[0] + own[0], sum[1] + own[1]]);
        let simplicity = (free > 0.0)
            .then(|| Figure::new("price_of_simplicity", cost / free - 1.0, Unit::Fraction));
        let asides = if self.has_families { Family::asides(&families) } else { Vec::new() };
        Ok(Findings {
            asides,
            ..Findings::new(priced > 0, figures.into_iter().chain(simplicity).chain(merged))
        })
    }
}
