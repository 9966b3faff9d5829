//! The layout of a study.

use super::chart::{Chart, Marks};
use super::{Block, Report, Table, capitalised, fixed};
use crate::sheet::Cell;
use crate::study::{Findings, Plot, Study, StudyResult};
use crate::units::{Dimension, trimmed};

const MOST_CURVES: usize = 7;
const MOST_BARS: usize = 40;
/// Of random samples, only the first few are worth listing.
const SAMPLES_SHOWN: usize = 10;

/// The columns of money that are not for one volume of concrete.
const TOTALS: [&str; 2] = ["total_cost", "saving_a_year"];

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

impl From<&StudyResult> for Report {
    fn from(result: &StudyResult) -> Self {
        Self::of_study(&result.study, &result.rows, &result.findings)
    }
}

impl Report {
    /// A study's findings, its plot and its rows, each a label with its cells.
    pub fn of_study(study: &Study, rows: &[Row], findings: &Findings) -> Self {
        let title =
            study.name.clone().unwrap_or_else(|| capitalised(&study.kind().replace('_', " ")));
        let currency =
            study.currency.as_ref().map(|currency| format!(" in {currency}")).unwrap_or_default();
        let content = Dimension::Content.symbol(study.units());
        let volume = Dimension::Volume.symbol(study.units());
        let mut report = Self::new(
            title,
            format!("Costs{currency} for one {volume}; recipes and CO2e in {content}"),
        );

        let (columns, rows) = (study.columns(), in_units(study, rows));
        let figures =
            findings.flat().into_iter().filter_map(|(name, cell)| figure(study, &name, &cell));
        report.add("", [Block::Facts(figures.collect())]);
        report.add_detail(
            "",
            [Block::Charts(chart(&study.plot(), &columns, &rows).into_iter().collect())],
        );
        if matches!(study.plot(), Plot::Histogram(_)) && rows.len() > SAMPLES_SHOWN {
            let heading = format!("The first {SAMPLES_SHOWN} samples; --format csv has them all");
            report.add(&heading, [Block::Table(table(study, &rows[..SAMPLES_SHOWN]))]);
        } else {
            report.add("", [Block::Table(table(study, &rows))]);
        }
        report
    }
}

/// The rows in the units that the study is printed in.
fn in_units(study: &Study, rows: &[Row]) -> Vec<Row> {
    let size = |name: &String| {
        study.dimension(name).map_or(1.0, |dimension| dimension.size(study.units()))
    };
    let sizes: Vec<f64> = study.columns().iter().map(size).collect();
    let scaled = |(cell, size): (&Cell, &f64)| {
        number(cell).map_or_else(|| cell.clone(), |value| (value / size).into())
    };
    rows.iter()
        .map(|(label, cells)| (label.clone(), cells.iter().zip(&sizes).map(scaled).collect()))
        .collect()
}

fn figure(study: &Study, name: &str, cell: &Cell) -> Option<(String, String)> {
    let shown = text(cell, |value| match study.dimension(name) {
        Some(Dimension::Cost) => fixed(value / Dimension::Cost.size(study.units()), 2),
        Some(dimension) => dimension.show(value, study.units()),
        None if name == "gap" || name.starts_with("share_") => {
            format!("{} %", trimmed(100.0 * value, 2))
        }
        None => trimmed(value, 2),
    });
    let by_material = name.starts_with("scarce.") || name.starts_with("share_");
    let words = name.split('.').enumerate().map(|(depth, part)| match depth {
        1 if by_material && part != "co2" => part.to_owned(),
        _ => part.replace('_', " ").replace("co2", "CO2e"),
    });
    (!shown.is_empty()).then(|| (capitalised(&Vec::from_iter(words).join(", ")), shown))
}

/// Materials that no row uses are left out.
fn table(study: &Study, rows: &[Row]) -> Table {
    let (mut headers, mut shown) = (Vec::new(), vec![Vec::new(); rows.len()]);
    for (column, name) in study.columns().iter().enumerate() {
        let cells = || rows.iter().map(|(_, cells)| &cells[column]);
        let is_money =
            study.dimension(name) == Some(Dimension::Cost) || TOTALS.contains(&name.as_str());
        if !is_money && cells().all(|cell| matches!(cell, Cell::Empty | Cell::Number(0.0))) {
            continue;
        }
        let alignment = if cells().any(|cell| number(cell).is_some()) { ">" } else { "" };
        headers.push(format!(
            "{alignment}{}",
            name.trim_start_matches("concrete.").trim_start_matches("materials.")
        ));
        let show = |value: f64| match is_money {
            true => fixed(value, 2),
            false => trimmed(value, if value.abs() < 100.0 { 3 } else { 1 }),
        };
        shown.iter_mut().zip(cells()).for_each(|(row, cell)| row.push(text(cell, show)));
    }
    Table { wide: true, ..Table::new(&headers, shown) }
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
