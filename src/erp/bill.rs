//! A recipe as a bill of materials, in each item's stock unit.

use crate::design::{Design, Line};
use crate::sheet::{Cell, CsvRows};
use crate::units::rounded;

/// An ERP's rounding may cost a line this share of its quantity.
const LOSS_BY_ROUNDING: f64 = 1e-3;

/// The columns of a bill of materials.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Layout {
    /// A self-contained row for each material, for one m³.
    Plain,
    /// For importing into Odoo's `mrp.bom`.
    Odoo,
    /// For ERPNext's Data Import into `BOM`.
    ErpNext,
}

impl Layout {
    pub(crate) fn headers(self) -> Vec<Cell> {
        let headers: &[&str] = match self {
            Self::Plain => &["product", "item_code", "item_name", "quantity", "unit", "kg", "cost"],
            Self::Odoo => &[
                "product_tmpl_id",
                "product_qty",
                "product_uom_id",
                "type",
                "bom_line_ids/product_id",
                "bom_line_ids/product_qty",
                "bom_line_ids/product_uom_id",
            ],
            Self::ErpNext => {
                &["item", "quantity", "items.item_code", "items.qty", "items.uom", "items.rate"]
            }
        };
        headers.iter().map(|&header| header.into()).collect()
    }

    /// A line's quantity and unit, in the ERP's own name for that unit. Neither ERP has a short ton.
    fn amount(self, line: &Line) -> (f64, &str) {
        let names = match line.unit.as_str() {
            "t" => ["t", "t", "Tonne"],
            "kg" => ["kg", "kg", "Kg"],
            "l" => ["l", "L", "Litre"],
            "lb" => ["lb", "lb", "Pound"],
            "m3" => ["m3", "m³", "Cubic Meter"],
            "short_ton" if self != Self::Plain => {
                return (2000.0 * line.quantity, if self == Self::Odoo { "lb" } else { "Pound" });
            }
            own => [own; 3],
        };
        (line.quantity, names[self as usize])
    }
}

/// The bill of materials of one product.
pub struct Bill<'a> {
    product: &'a str,
    design: &'a Design,
}

impl<'a> Bill<'a> {
    /// `product` is the concrete's own code or name in the ERP.
    pub fn new(product: &'a str, design: &'a Design) -> Self {
        Self { product, design }
    }

    /// As CSV with its header. A design that has no recipe, or fails its check, has no lines.
    pub fn to_csv(&self, layout: Layout) -> Vec<u8> {
        CsvRows::of([layout.headers()].into_iter().chain(self.rows(layout)))
    }

    /// Both ERPs round quantities as they import them, Odoo to two decimals and ERPNext to three.
    /// So the bill is for as many m³, a power of ten, as keeps the smallest dose's digits.
    fn volume(&self, layout: Layout) -> f64 {
        let decimals = if layout == Layout::Odoo { 2 } else { 3 };
        let survives = |volume: &f64| {
            let mut quantities =
                self.design.recipe.iter().map(|line| volume * layout.amount(line).0);
            quantities.all(|quantity| {
                (rounded(quantity, decimals) - quantity).abs() <= LOSS_BY_ROUNDING * quantity
            })
        };
        if layout == Layout::Plain {
            1.0
        } else {
            (0..6).map(|power| 10_f64.powi(power)).find(survives).unwrap_or(1e6)
        }
    }

    pub(crate) fn rows(&self, layout: Layout) -> Vec<Vec<Cell>> {
        let volume = self.volume(layout);
        let row = |(index, line): (usize, &Line)| {
            let (quantity, unit) = layout.amount(line);
            let item = Cell::from(line.code.as_deref().unwrap_or(if layout == Layout::Plain {
                &line.id
            } else {
                &line.name
            }));
            let scaled = Cell::from(rounded(quantity * volume, 10));
            // A row with the product's cells empty continues the bill above it.
            let once = |cells: Vec<Cell>| {
                cells.into_iter().map(move |cell| if index == 0 { cell } else { Cell::Empty })
            };
            match layout {
                Layout::Plain => vec![
                    self.product.into(),
                    item,
                    line.name.as_str().into(),
                    scaled,
                    unit.into(),
                    line.kg.into(),
                    line.cost.into(),
                ],
                Layout::Odoo => {
                    once(vec![self.product.into(), volume.into(), "m³".into(), "normal".into()])
                        .chain([item, scaled, unit.into()])
                        .collect()
                }
                Layout::ErpNext => once(vec![self.product.into(), volume.into()])
                    .chain([item, scaled, unit.into(), rounded(line.cost / quantity, 6).into()])
                    .collect(),
            }
        };
        self.design
            .recipe
            .iter()
            .enumerate()
            .filter(|_| self.design.status.is_success())
            .map(row)
            .collect()
    }
}

impl Design {
    /// What to call the concrete in a bill of materials: the spec's `id`, its `name`, or its classes.
    pub fn product(&self) -> String {
        let id =
            self.id.as_ref().map(|id| id.as_str().map_or_else(|| id.to_string(), str::to_owned));
        id.or(self.name.clone()).unwrap_or_else(|| {
            let classes =
                self.job.class.iter().map(ToString::to_string).chain(self.job.exposure.clone());
            classes.chain([self.job.consistency.to_string()]).collect::<Vec<_>>().join(" ")
        })
    }
}
