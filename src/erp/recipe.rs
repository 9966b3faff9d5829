//! A recipe as plain CSV.

use crate::design::Design;
use crate::sheet::{Cell, CsvRows};

impl Design {
    /// The recipe as CSV, a row for each material. `quantity` is in the unit of its price.
    pub(crate) fn to_csv(&self) -> Vec<u8> {
        let mut text = CsvRows::default();
        let batch = (!self.batch.is_empty()).then_some("batch_kg");
        let headers =
            ["id", "code", "name", "kind", "kg", "litres", "cost", "co2", "quantity", "unit"];
        text.push(headers.into_iter().chain(batch).map(Cell::from));
        for (index, line) in self.recipe.iter().enumerate() {
            let cells: [Cell; 10] = [
                line.id.as_str().into(),
                line.code.as_deref().into(),
                line.name.as_str().into(),
                line.kind.name().into(),
                line.kg.into(),
                crate::units::rounded(line.litres, 4).into(),
                line.cost.into(),
                line.co2.into(),
                line.quantity.into(),
                line.unit.as_str().into(),
            ];
            text.push(cells.into_iter().chain(self.batch.get(index).map(|batch| batch.kg.into())));
        }
        text.into_bytes()
    }
}
