//! The batch ticket.

use super::Sheet;
use crate::concrete::Kind;
use crate::design::{BatchLine, Line, Ticket};
use crate::report::{Block, Report, Table, brief, fixed};
use crate::units::{Dimension, KG_PER_LB, LITRES_PER_FLUID_OUNCE, LITRES_PER_GALLON, Units};

impl Sheet<'_> {
    pub fn add_ticket(&self, report: &mut Report) {
        let Some(ticket) = &self.design.ticket else { return };
        let (unit, is_split) = (self.weight_unit().0, ticket.loads > 1);
        let row = |(batch, line): (&BatchLine, &Line)| {
            let weight = |kg: f64| self.weight(kg, line.kind.is_admixture());
            vec![
                line.name.clone(),
                line.code.clone().unwrap_or_default(),
                batch.moisture.map(|percent| fixed(percent, 1)).unwrap_or_default(),
                weight(batch.kg),
                if is_split { weight(batch.kg_per_load) } else { String::new() },
                self.metered(line, batch.kg_per_load).unwrap_or_default(),
            ]
        };
        let headers = [
            "Material",
            "Code",
            ">Moisture, %",
            &format!(">Weigh, {unit}"),
            &format!(">Each load, {unit}"),
            if is_split { ">Or meter, each load" } else { ">Or meter" },
        ];
        let rows = self.design.batch.iter().zip(&self.design.recipe).map(row).collect();

        let mut heading = format!("Batch of {}", self.show(Dimension::Volume, ticket.volume));

        if is_split {
            heading += &format!(
                " in {} loads of {}",
                ticket.loads,
                self.show(Dimension::Volume, ticket.volume / ticket.loads as f64)
            );
        }
        let table = Table::new(&headers, rows).without_empty_columns();
        let standing = match self.design.standing() {
            "trial" => Some(
                "TRIAL RECIPE. Its class is not assured: test it, and do not sell it as that class.",
            ),
            "unproven" => Some(
                "UNPROVEN RECIPE. Too little is known to assure its class: test it before it is sold.",
            ),
            _ => None,
        };
        report.add(
            &heading,
            [
                Block::Warnings(Vec::from_iter(standing.map(str::to_owned))),
                Block::Table(table),
                Block::Paragraphs(vec![self.moisture(ticket)]),
            ],
        );
    }

    fn weight_unit(&self) -> (&'static str, f64) {
        if self.units == Units::Us { ("lb", KG_PER_LB) } else { ("kg", 1.0) }
    }

    fn weight(&self, kg: f64, is_fine: bool) -> String {
        let weight = kg / self.weight_unit().1;
        fixed(weight, 1 + usize::from(is_fine || weight < 100.0) + usize::from(weight < 10.0))
    }

    /// In a US recipe, a liquid's volume in a cubic yard.
    pub fn dosage(&self, line: &Line) -> Option<String> {
        self.metered(line, line.kg * crate::units::M3_PER_YD3).filter(|_| self.units == Units::Us)
    }

    /// The volume of a liquid, which plants dispense by meter.
    fn metered(&self, line: &Line, kg: f64) -> Option<String> {
        let is_liquid = line.kind == Kind::Other && matches!(line.unit.as_str(), "gal" | "l");
        let (unit, litres) = match (line.kind, self.units) {
            (_, Units::Us) if is_liquid => ("fl oz", LITRES_PER_FLUID_OUNCE),
            (_, Units::Si) if is_liquid => ("L", 1.0),
            (Kind::Water, Units::Us) => ("gal", LITRES_PER_GALLON),
            (Kind::WaterReducer | Kind::AirEntrainer, Units::Us) => {
                ("fl oz", LITRES_PER_FLUID_OUNCE)
            }
            (Kind::WaterReducer | Kind::AirEntrainer, Units::Si) => ("L", 1.0),
            _ => return None,
        };
        Some(format!("{} {unit}", brief(kg * line.litres / line.kg / litres)))
    }

    fn moisture(&self, ticket: &Ticket) -> String {
        let water = format!(
            "{} {} of water",
            self.weight(ticket.free_water.abs(), false),
            self.weight_unit().0
        );
        match ticket.free_water {
            0.0 => {
                "No moisture was given, so weigh the aggregates saturated surface-dry.".to_owned()
            }
            0.0.. => format!("The aggregates bring {water}, which is withheld above."),
            _ => format!("The aggregates soak up {water}, which is added above."),
        }
    }
}
