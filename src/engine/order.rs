//! A typed request for a recipe.

use std::sync::Arc;

use super::base::BaseSpec;
use super::names::{ExposureClass, StandardName};
use super::quote::Quote;
use crate::concrete::{Consistency, StrengthClass};
use crate::error::Result;
use crate::spec::{Allowance, ConcreteSpec, PriceList};

/// A concrete to [quote](Self::quote), from [`Engine::order`](crate::Engine::order). What it leaves
/// unsaid is as in the engine's base.
#[derive(Clone, Debug)]
#[must_use]
pub struct Order {
    base: Arc<BaseSpec>,
    allowance: Allowance,
    concrete: ConcreteSpec,
    prices: Option<PriceList>,
    product: Option<String>,
    has_reasons: bool,
}

impl Order {
    pub(super) fn new(base: Arc<BaseSpec>, allowance: Allowance, class: StrengthClass) -> Self {
        let concrete = ConcreteSpec { class: Some(class), ..base.spec.concrete.clone() };
        Self { base, allowance, concrete, prices: None, product: None, has_reasons: false }
    }

    /// The exposure classes. One may raise the strength class.
    pub fn exposed_to(self, classes: impl IntoIterator<Item = ExposureClass>) -> Self {
        self.with(|own| own.exposure = classes.into_iter().map(|class| class.0.into()).collect())
    }

    /// The default is S3.
    pub fn consistency(self, consistency: Consistency) -> Self {
        self.with(|own| (own.consistency, own.slump) = (Some(consistency), None))
    }

    /// The default follows from the spelling of the strength class.
    pub fn standard(self, standard: StandardName) -> Self {
        self.with(|own| own.standard = Some(standard.0.into()))
    }

    /// Sets anything else of the concrete, such as its largest aggregate or its use.
    pub fn with(mut self, change: impl FnOnce(&mut ConcreteSpec)) -> Self {
        change(&mut self.concrete);
        self
    }

    /// Prices the materials from this list, in place of the base's.
    pub fn prices(self, list: &PriceList) -> Self {
        Self { prices: Some(list.clone()), ..self }
    }

    /// The concrete's own code in the ERP, for its bill of materials.
    pub fn product(self, code: impl Into<String>) -> Self {
        Self { product: Some(code.into()), ..self }
    }

    /// Also finds the trial recipe, the prices of limits, remedies and what a submittal needs. They
    /// take several times as long as the recipe.
    pub fn with_reasons(self) -> Self {
        Self { has_reasons: true, ..self }
    }

    /// The cheapest recipe, or why there is none.
    ///
    /// # Errors
    /// The order, the plant or the price list is at fault, as by an exposure of another standard.
    pub fn quote(&self) -> Result<Quote> {
        let mut spec = self.base.spec.clone();
        (spec.concrete, spec.brief) = (self.concrete.clone(), !self.has_reasons);
        spec.id = self.product.clone().map(Into::into).or(spec.id);
        self.prices.iter().try_for_each(|list| spec.set_prices(list))?;
        Ok(self.base.shelf.design(self.base.typed_job(spec)?.limited_to(&self.allowance))?.into())
    }
}
