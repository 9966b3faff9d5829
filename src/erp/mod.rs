//! Prices from an ERP, and bills of materials for it.

mod bill;
mod price;
mod price_list;

pub use bill::{Bill, Layout};
pub(crate) use price_list::PriceList;
