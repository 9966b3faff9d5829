//! An ERP's prices, from a file or from memory, matched to materials by item code.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use super::price_table::{PriceTable, is_real, key_of};
use super::schema::{Listing, MaterialSpec, PriceUnit, Spec};
use crate::error::{Error, Result, ensure};

/// Today's prices by item code. Each sets the price of the material that has its `code`, and a
/// material that it lacks keeps its own, with a warning. Cloning it is cheap.
///
/// ```
/// use mixwright::{PriceList, PriceUnit::{Litre, Tonne}};
///
/// let prices = PriceList::from_iter([("CEM-1", 162.5, Tonne), ("SP-7", 1.35, Litre)]);
/// ```
#[derive(Clone, Debug)]
pub struct PriceList(Arc<Prices>);

#[derive(Debug)]
enum Prices {
    File(Box<PriceTable>),
    Given(HashMap<String, Vec<(f64, PriceUnit)>>),
}

/// From each item's code, its price, and the unit that the price is for.
impl<Code: AsRef<str>> FromIterator<(Code, f64, PriceUnit)> for PriceList {
    fn from_iter<Items: IntoIterator<Item = (Code, f64, PriceUnit)>>(items: Items) -> Self {
        let mut by_code = HashMap::<_, Vec<_>>::new();
        for (code, price, per) in items {
            by_code.entry(key_of(code.as_ref())).or_default().push((price, per));
        }
        Self(Arc::new(Prices::Given(by_code)))
    }
}

impl PriceList {
    /// Reads CSV or a workbook, as an ERP exports it.
    ///
    /// # Errors
    /// The file cannot be read, or has no column of codes or of prices.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        Ok(Self(Arc::new(Prices::File(Box::new(PriceTable::read(path.as_ref())?)))))
    }

    pub(super) fn path(&self) -> Option<&Path> {
        if let Prices::File(table) = &*self.0 { Some(&table.path) } else { None }
    }

    /// What it says of a material, if it has a cost for it.
    fn listing(
        &self,
        material: &MaterialSpec,
        currency: &mut Option<String>,
    ) -> Result<Option<Listing>> {
        let Some(code) = &material.code else { return Ok(None) };
        let given = match &*self.0 {
            Prices::File(table) => return table.listing(code, material, currency),
            Prices::Given(by_code) => by_code.get(&key_of(code)),
        };
        let Some([(price, per), others @ ..]) = given.map(Vec::as_slice) else { return Ok(None) };
        let key = format!("prices.{code}");
        ensure!(is_real(*price, material.kind), key, "expected a price above zero, found {price}");
        ensure!(
            others.iter().all(|other| *other == (*price, *per)),
            key,
            "this code has two prices"
        );
        let suited = material.kind.map_or(Ok(()), |kind| per.must_suit(kind));
        suited.map_err(|cause| Error::invalid(key, cause))?;
        Ok(Some(Listing { price: Some(*price), per: Some(*per), ..Listing::default() }))
    }
}

impl Spec {
    /// Prices its materials from a list, in place of any list that it had or named.
    ///
    /// # Errors
    /// No material's `code` is in the list, or the list is at fault for one that is.
    pub fn set_prices(&mut self, list: &PriceList) -> Result<()> {
        (self.prices, self.origin.unlisted) = (None, Vec::new());
        let mut is_used = false;
        for (id, material) in self.materials.iter_mut().flatten() {
            let listing = list.listing(material, &mut self.currency)?;
            let unlisted = material.code.as_ref().filter(|_| listing.is_none());
            self.origin.unlisted.extend(unlisted.map(|code| format!("{id} ({code})")));
            is_used |= listing.is_some();
            material.listing = listing.unwrap_or_default();
        }
        let name = list.path().unwrap_or("the list".as_ref()).display();
        ensure!(is_used, "prices", "no material has a `code` that is in {name}");
        Ok(())
    }

    /// With the prices of the list that it names, unless a document has read that already.
    pub(super) fn priced(mut self) -> Result<Self> {
        self.prices.take().iter().try_for_each(|path| self.set_prices(&PriceList::read(path)?))?;
        Ok(self)
    }
}
