//! A recipe as a bill of materials, in each item's stock unit.

use crate::design::{Design, Line};
use crate::sheet::Cell;
use crate::spec::currency_code;
use crate::units::{KG_PER_LB, rounded};

/// An ERP's rounding may cost a line this share of its quantity.
const LOSS_BY_ROUNDING: f64 = 1e-3;
/// A bill is for at most this power of ten of m³.
const LARGEST_POWER: i32 = 6;

/// The columns of a bill of materials.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// A self-contained row for each material, for one m³.
    Plain,
    /// For importing into Odoo's `mrp.bom`, whose field for the unit has another name from version 20 on.
    Odoo { is_20: bool },
    /// For ERPNext's Data Import into `BOM`.
    ErpNext,
}

impl Layout {
    pub(crate) fn headers(self) -> Vec<Cell> {
        let line = match self {
            Self::Plain => "product,item_code,item_name,quantity,unit,kg,cost,per,currency",
            Self::Odoo { .. } => {
                "product_tmpl_id,product_qty,product_uom_id,type,\
                bom_line_ids/product_id,bom_line_ids/product_qty,bom_line_ids/product_uom_id"
            }
            Self::ErpNext => {
                "item,quantity,items.item_code,items.qty,items.uom,items.rate,\
                items.conversion_factor,company,currency,conversion_rate"
            }
        };
        let unit = if self == (Self::Odoo { is_20: true }) { "uom_id" } else { "product_uom_id" };
        line.replace("product_uom_id", unit).split(',').map(Cell::from).collect()
    }

    /// The decimals of a quantity that an import keeps by default.
    fn decimals(self) -> usize {
        match self {
            Self::Plain => 10,
            Self::Odoo { .. } => 2,
            Self::ErpNext => 3,
        }
    }

    /// A line's quantity and unit, under the ERP's own name. A name that the ERP gave stays.
    ///
    /// Odoo converts between units, but its tonne changed its name and its pound is archived, so
    /// masses go in kg. ERPNext takes an imported quantity to be in the item's stock unit, whatever
    /// unit stands beside it. That is Kg unless the spec or the list says otherwise, since a price
    /// for a tonne says nothing of the stock. Neither has a short ton.
    fn amount(self, line: &Line) -> (f64, &str) {
        let renamed = |name| (line.quantity, name);
        match (self, line.unit.as_str()) {
            (Self::Odoo { .. }, "t" | "kg" | "lb" | "short_ton") => (line.kg, "kg"),
            (Self::Odoo { .. }, "l") => renamed("L"),
            (Self::Odoo { .. }, "m3") => renamed("m³"),
            (Self::Odoo { .. }, "gal") => renamed("gal (US)"),
            (Self::ErpNext, "t") if line.is_unit_stated => renamed("Tonne"),
            (Self::ErpNext, "t" | "kg") => (line.kg, "Kg"),
            (Self::ErpNext, "lb" | "short_ton") => (line.kg / KG_PER_LB, "Pound"),
            (Self::ErpNext, "l") => renamed("Litre"),
            (Self::ErpNext, "m3") => renamed("Cubic Meter"),
            (Self::ErpNext, "gal") => renamed("Gallon Liquid (US)"),
            (_, own) => renamed(own),
        }
    }
}

impl Design {
    /// What to call the concrete in a bill of materials: the spec's `id`, its `name`, or its classes.
    pub(crate) fn product(&self) -> String {
        let id =
            self.id.as_ref().map(|id| id.as_str().map_or_else(|| id.to_string(), str::to_owned));
        id.or(self.name.clone()).unwrap_or_else(|| {
            let classes =
                self.job.class.iter().map(ToString::to_string).chain(self.job.exposure.clone());
            classes.chain([self.job.consistency.to_string()]).collect::<Vec<_>>().join(" ")
        })
    }

    /// What its bill takes for granted, and an import would not notice.
    pub(crate) fn assumed_in_bill(&self, layout: Layout) -> Option<String> {
        let is_assumed = |line: &&Line| !line.is_unit_stated && layout == Layout::ErpNext;
        let lines = self.recipe.iter().filter(is_assumed);
        let items =
            Vec::from_iter(lines.map(|line| format!("{} in {}", line.id, layout.amount(line).1)));
        (!items.is_empty()).then(|| {
            format!(
                "ERPNext converts no unit in an import, and this bill takes it to stock {}; give `stock_unit` where that is not so",
                items.join(", ")
            )
        })
    }

    /// As many m³, a power of ten, as keeps the smallest dose's digits through an import.
    fn bill_volume(&self, layout: Layout) -> f64 {
        let survives = |quantity: f64| {
            (rounded(quantity, layout.decimals()) - quantity).abs() <= LOSS_BY_ROUNDING * quantity
        };
        let suits = |power: &i32| {
            let mut lines = self.recipe.iter();
            lines.all(|line| survives(10_f64.powi(*power) * layout.amount(line).0))
        };
        match layout {
            Layout::Plain => 1.0,
            _ => 10_f64.powi((0..LARGEST_POWER).find(suits).unwrap_or(LARGEST_POWER)),
        }
    }

    /// Its bill without the header. `product` is its code or name in the ERP. A failure has no rows.
    pub(crate) fn bill(&self, product: &str, layout: Layout) -> Vec<Vec<Cell>> {
        if !self.succeeded() {
            return Vec::new();
        }
        let volume = self.bill_volume(layout);
        let product: Vec<Cell> = match layout {
            Layout::Plain => vec![product.into()],
            Layout::Odoo { .. } => {
                vec![product.into(), volume.into(), "m³".into(), "normal".into()]
            }
            Layout::ErpNext => vec![product.into(), volume.into()],
        };
        // ERPNext looks up the rate itself where the currency is not the company's and the rate is 1.
        let currency = self.currency.as_deref().and_then(currency_code);
        let accounts: Vec<Cell> = match layout {
            Layout::ErpNext => {
                vec![self.producer.clone().into(), currency.into(), 1.0.into()]
            }
            Layout::Plain => vec!["m3".into(), self.currency.as_deref().into()],
            Layout::Odoo { .. } => Vec::new(),
        };
        let row = |(index, line): (usize, &Line)| {
            // In an ERP, a row with the product's cells empty continues the bill above it.
            let continues = index > 0 && layout != Layout::Plain;
            let once = |cells: &[Cell]| {
                if continues { vec![Cell::Empty; cells.len()] } else { cells.to_vec() }
            };
            [once(&product), item_cells(line, volume, layout), once(&accounts)].concat()
        };
        self.recipe.iter().enumerate().map(row).collect()
    }
}

fn item_cells(line: &Line, volume: f64, layout: Layout) -> Vec<Cell> {
    let (each_m3, unit) = layout.amount(line);
    let quantity = rounded(each_m3 * volume, layout.decimals()).into();
    let code_or = |other: &str| Cell::from(line.code.as_deref().unwrap_or(other));
    match layout {
        Layout::Plain => {
            let (name, kg) = (line.name.as_str(), rounded(line.kg, 6));
            vec![code_or(&line.id), name.into(), quantity, unit.into(), kg.into(), line.cost.into()]
        }
        Layout::Odoo { .. } => vec![code_or(&line.name), quantity, unit.into()],
        Layout::ErpNext => {
            let rate = rounded(line.cost / each_m3, 9);
            vec![code_or(&line.name), quantity, unit.into(), rate.into(), 1.0.into()]
        }
    }
}
