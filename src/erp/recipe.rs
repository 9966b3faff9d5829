//! A recipe as plain CSV.

use crate::design::Design;
use crate::sheet::{Cell, CsvRows, SI_UNITS};
use crate::units::{Dimension, Units, rounded};

impl Design {
    /// The recipe as CSV, a row for each material. `quantity` is in the unit of its price.
    pub(crate) fn to_csv(&self) -> Vec<u8> {
        let mut text = CsvRows::default();
        let batch = (!self.batch.is_empty()).then_some("batch_kg");
        let headers =
            ["id", "code", "name", "kind", "kg", "litres", "cost", "co2", "quantity", "unit"];
        let is_us = self.job.units == Units::Us;
        let in_us = ["lb/yd3", "cost/yd3"].into_iter().filter(|_| is_us);
        text.push(
            headers
                .into_iter()
                .chain(batch)
                .chain(in_us)
                .chain(["units", "currency"])
                .map(Cell::from),
        );
        for (index, line) in self.recipe.iter().enumerate() {
            let cells: [Cell; 10] = [
                line.id.as_str().into(),
                line.code.as_deref().into(),
                line.name.as_str().into(),
                line.kind.name().into(),
                line.kg.into(),
                rounded(line.litres, 4).into(),
                line.cost.into(),
                line.co2.into(),
                line.quantity.into(),
                line.unit.as_str().into(),
            ];
            let in_us = [(line.kg, Dimension::Content), (line.cost, Dimension::Cost)];
            let in_us = in_us
                .map(|(value, dimension)| rounded(value / dimension.size(Units::Us), 4).into());
            let batch = self.batch.get(index).map(|batch| batch.kg.into());
            let labels = [SI_UNITS.into(), self.currency.as_deref().into()];
            text.push(
                cells
                    .into_iter()
                    .chain(batch)
                    .chain(in_us.into_iter().filter(|_| is_us))
                    .chain(labels),
            );
        }
        text.into_bytes()
    }
}
