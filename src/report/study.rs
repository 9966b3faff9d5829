//! The layout of a study.

use super::chart::{Chart, Marks};
use super::{Block, Report, Table, capitalised, fixed};
use crate::sheet::Cell;
use crate::study::{Findings, Plot, Study};
use crate::units::trimmed;

const MOST_CURVES: usize = 7;
const MOST_BARS: usize = 40;
/// Of random samples, only the first few are worth listing.
const SAMPLES_SHOWN: usize = 10;

type Row = (String, Vec<Cell>);

fn number(cell: &Cell) -> Option<f64> {
    if let Cell::Number(number) = cell { Some(*number) } else { None }
}

fn text(cell: &Cell, show: impl Fn(f64) -> String) -> String {
    match cell {
        Cell::Empty => String::new(),
        Cell::Number(number) => show(*number),
        Cell::Text(text) => text.clone(),
    }
}

impl Report {
    /// A study's findings, its plot and its rows, each a label with its cells.
    pub fn of_study(study: &Study, rows: &[Row], findings: &Findings) -> Self {
        let currency = study
            .currency
            .as_ref()
            .map(|currency| format!("Costs in {currency}; recipes"))
            .unwrap_or("Recipes".to_owned());
        let title =
            study.name.clone().unwrap_or_else(|| capitalised(&study.kind().replace('_', " ")));
        let mut report = Self::new(title, format!("{currency} and CO2e in kg, for one m³"));
        let columns = study.columns();
        let figure = |(name, cell): (String, Cell)| {
            let shown = text(&cell, |value| {
                if name == "gap" || name.starts_with("share_") {
                    format!("{} %", trimmed(100.0 * value, 2))
                } else {
                    trimmed(value, 2)
                }
            });
            let mut parts = name.split('.').enumerate().map(|(depth, part)| {
                if depth == 1 && name.starts_with(['s', 'S']) {
                    part.to_owned()
                } else {
                    part.replace('_', " ")
                }
            });
            (!shown.is_empty()).then(|| {
                (
                    capitalised(&parts.by_ref().collect::<Vec<_>>().join(", "))
                        .replace("co2", "CO2e")
                        .replace("Co2", "CO2e"),
                    shown,
                )
            })
        };
        report.add("", [Block::Facts(findings.flat().into_iter().filter_map(figure).collect())]);
        report.add_detail(
            "",
            [Block::Charts(chart(&study.plot(), &columns, rows).into_iter().collect())],
        );

        let is_sampled = matches!(study.plot(), Plot::Histogram(_)) && rows.len() > SAMPLES_SHOWN;
        let shown = if is_sampled { &rows[..SAMPLES_SHOWN] } else { rows };
        let is_money = |name: &str| {
            [
                "cost",
                "optimum",
                "saving",
                "cheapest",
                "regret",
                "todays_recipe",
                "total_cost",
                "saving_a_year",
            ]
            .contains(&name)
        };
        let is_unused = |column: usize| {
            shown.iter().all(|(_, cells)| matches!(cells[column], Cell::Empty | Cell::Number(0.0)))
                && !is_money(&columns[column])
        };
        let kept: Vec<usize> = (0..columns.len()).filter(|&column| !is_unused(column)).collect();
        let header = |&column: &usize| {
            let name =
                columns[column].trim_start_matches("concrete.").trim_start_matches("materials.");
            format!(
                "{}{name}",
                if shown.iter().any(|(_, cells)| number(&cells[column]).is_some()) {
                    ">"
                } else {
                    ""
                }
            )
        };
        let cell = |cells: &[Cell], column: usize| {
            text(&cells[column], |value| {
                if is_money(&columns[column]) {
                    fixed(value, 2)
                } else {
                    trimmed(value, if value.abs() < 100.0 { 3 } else { 1 })
                }
            })
        };
        let table = shown
            .iter()
            .map(|(_, cells)| kept.iter().map(|&column| cell(cells, column)).collect())
            .collect();
        let heading = if is_sampled {
            format!("The first {SAMPLES_SHOWN} samples; --format csv has them all")
        } else {
            String::new()
        };
        report.add(
            &heading,
            [Block::Table(Table {
                wide: true,
                ..Table::new(&Vec::from_iter(kept.iter().map(header)), table)
            })],
        );
        report
    }
}

fn chart(plot: &Plot, columns: &[String], rows: &[Row]) -> Option<Chart> {
    let title = |column: usize| capitalised(&columns[column].replace('_', " "));
    match *plot {
        Plot::Curves { x, y, series } => {
            let curves: Vec<&[Row]> =
                rows.chunk_by(|a, b| a.1[..series] == b.1[..series]).collect();
            let mut chart =
                Chart::new(&format!("{} against {}", title(y), columns[x]), &columns[x], &title(y));
            for curve in curves.iter().step_by(curves.len().div_ceil(MOST_CURVES).max(1)) {
                let name = (0..series).map(|column| {
                    text(&curve[0].1[column], |value| {
                        format!("{} = {value}", columns[column].trim_start_matches("materials."))
                    })
                });
                let points = curve
                    .iter()
                    .filter_map(|(_, cells)| number(&cells[x]).zip(number(&cells[y])))
                    .collect();
                chart = chart.with(&name.collect::<Vec<_>>().join(", "), Marks::Line(points));
            }
            (!rows.is_empty()).then_some(chart)
        }
        Plot::Histogram(column) => {
            let values: Vec<f64> =
                rows.iter().filter_map(|(_, cells)| number(&cells[column])).collect();
            (!values.is_empty()).then(|| {
                Chart::new("The least cost in each market", &title(column), "Samples")
                    .with("", Marks::histogram(&values))
            })
        }
        Plot::Bars(column) => {
            let mut bars: Vec<(String, f64)> = rows
                .iter()
                .filter_map(|(label, cells)| Some((label.clone(), number(&cells[column])?)))
                .collect();
            let mut heading = title(column);
            if bars.len() > MOST_BARS {
                bars.sort_by(|a, b| b.1.total_cmp(&a.1));
                bars.truncate(MOST_BARS);
                heading += &format!(": the {MOST_BARS} highest");
            }
            (!bars.is_empty()).then(|| Chart::bars(&heading, &title(column), bars))
        }
    }
}
