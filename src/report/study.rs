//! The layout of a study.

use super::chart::{Chart, Marks};
use super::{Block, Report, Table, capitalised, fixed};
use crate::sheet::Cell;
use crate::study::{Column, Figure, Findings, Key, Role, Study, Unit};
use crate::units::{Dimension, Units, trimmed};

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
        let title =
            study.name.clone().unwrap_or_else(|| capitalised(&study.kind().replace('_', " ")));
        let currency =
            study.currency.as_ref().map(|currency| format!(" in {currency}")).unwrap_or_default();
        let content = Dimension::Content.symbol(study.units());
        let volume = Dimension::Volume.symbol(study.units());
        let mut report = Self::new(
            title,
            format!("Costs{currency} for one {volume}; recipes in {content}; CO2e in kg/{volume}"),
        );

        let mut columns = study.outline.columns.clone();
        columns.iter_mut().for_each(|column| column.name = in_words(study, column));
        let rows = in_units(&columns, rows, study.units());
        let figures = findings.figures.iter().filter_map(|each| figure(each, study.units()));
        report.add("", [Block::Facts(figures.collect())]);
        report.add_detail("", [Block::Charts(chart(&columns, &rows).into_iter().collect())]);
        let is_sampled = columns.iter().any(|column| column.role == Some(Role::Histogram));
        if is_sampled && rows.len() > SAMPLES_SHOWN {
            let heading = format!("The first {SAMPLES_SHOWN} samples; the CSV has them all");
            report.add(&heading, [Block::Table(table(&columns, &rows[..SAMPLES_SHOWN]))]);
        } else {
            report.add("", [Block::Table(table(&columns, &rows))]);
        }
        for aside in &findings.asides {
            let columns = Vec::from_iter(
                aside
                    .columns
                    .iter()
                    .map(|column| Column { name: in_words(study, column), ..column.clone() }),
            );
            let rows =
                Vec::from_iter(aside.rows.iter().map(|cells| (String::new(), cells.clone())));
            let table = table(&columns, &in_units(&columns, &rows, study.units()));
            report.add(&capitalised(&aside.name.replace('_', " ")), [Block::Table(table)]);
        }
        report
    }
}

/// A column's dotted key as a heading: `materials.ash.price` is "Fly ash price".
fn in_words(study: &Study, column: &Column) -> String {
    // A material may be called `cost`, but only a mass or a spec's key can be one of its columns.
    let may_name_a_material =
        column.unit == Unit::Of(Dimension::Content) || column.name.contains('.');
    let word = |part: &str| match study.materials().find(|(id, _)| *id == part) {
        Some((_, name)) if may_name_a_material => name.clone(),
        _ => part.replace("water_cement", "w/c").replace('_', " ").replace("co2", "CO2e"),
    };
    let parts = column.name.split('.').skip_while(|part| {
        column.name.contains('.') && ["concrete", "materials", "objective", "limits"].contains(part)
    });
    capitalised(&Vec::from_iter(parts.map(word)).join(" "))
}

/// The rows in the units that the study is printed in.
fn in_units(columns: &[Column], rows: &[Row], units: Units) -> Vec<Row> {
    let scaled = |(cell, column): (&Cell, &Column)| match (cell, column.unit) {
        (Cell::Number(value), Unit::Of(dimension)) => (value / dimension.size(units)).into(),
        _ => cell.clone(),
    };
    rows.iter()
        .map(|(label, cells)| (label.clone(), cells.iter().zip(columns).map(scaled).collect()))
        .collect()
}

fn figure(figure: &Figure, units: Units) -> Option<(String, String)> {
    let shown = text(&figure.cell(), |value| match figure.unit {
        Unit::Of(Dimension::Cost) => fixed(value / Dimension::Cost.size(units), 2),
        Unit::Of(dimension) => dimension.show(value, units),
        Unit::Fraction => format!("{} %", trimmed(100.0 * value, 2)),
        Unit::Plain | Unit::Total => trimmed(value, 2),
    });
    let words = figure.path.iter().map(|key| match key {
        Key::Word(word) => word.replace('_', " ").replace("co2", "CO2e"),
        Key::Id(id) => id.clone(),
    });
    (!shown.is_empty()).then(|| (capitalised(&Vec::from_iter(words).join(", ")), shown))
}

/// Materials that no row uses are left out.
fn table(columns: &[Column], rows: &[Row]) -> Table {
    let (mut headers, mut shown) = (Vec::new(), vec![Vec::new(); rows.len()]);
    for (column, Column { name, unit, role }) in columns.iter().enumerate() {
        let cells = || rows.iter().map(|(_, cells)| &cells[column]);
        let was = column.checked_sub(1).filter(|&before| columns[before].role == Some(Role::Was));
        let earlier = || rows.iter().map(|(_, cells)| &cells[was.unwrap_or(column)]);
        let is_money = matches!(unit, Unit::Of(Dimension::Cost) | Unit::Total);
        let is_unused = !is_money
            && cells().chain(earlier()).all(|cell| matches!(cell, Cell::Empty | Cell::Number(0.0)));
        if is_unused || *role == Some(Role::Was) {
            continue;
        }
        let alignment = if cells().any(|cell| number(cell).is_some()) { ">" } else { "" };
        headers.push(format!("{alignment}{name}"));
        let show = |value: f64| match is_money {
            true => fixed(value, 2),
            false if value.abs() >= 100.0 || *unit == Unit::Of(Dimension::Carbon) => {
                trimmed(value, 1)
            }
            false => trimmed(value, 3),
        };
        for ((row, old), new) in shown.iter_mut().zip(earlier()).zip(cells()) {
            let [old, new] = [old, new].map(|cell| text(cell, show));
            row.push(if old == new { new } else { format!("{old} → {new}") });
        }
    }
    Table { wide: true, ..Table::new(&headers, shown) }
}

fn chart(columns: &[Column], rows: &[Row]) -> Option<Chart> {
    let name = |column: usize| columns[column].name.as_str();
    let with_role =
        |role: Role| (0..columns.len()).filter(move |&index| columns[index].role == Some(role));
    match [Role::X, Role::Y, Role::Histogram].map(|role| with_role(role).next()) {
        [Some(x), Some(y), _] => {
            let is_same_curve =
                |a: &Row, b: &Row| with_role(Role::Series).all(|at| a.1[at] == b.1[at]);
            let curves: Vec<&[Row]> = rows.chunk_by(is_same_curve).collect();
            let mut chart =
                Chart::new(&format!("{} against {}", name(y), name(x)), name(x), name(y));
            for curve in curves.iter().step_by(curves.len().div_ceil(MOST_CURVES).max(1)) {
                let label = with_role(Role::Series).map(|column| {
                    text(&curve[0].1[column], |value| format!("{} = {value}", name(column)))
                });
                let points = curve
                    .iter()
                    .filter_map(|(_, cells)| number(&cells[x]).zip(number(&cells[y])))
                    .collect();
                chart = chart.with(&label.collect::<Vec<_>>().join(", "), Marks::Line(points));
            }
            (!rows.is_empty()).then_some(chart)
        }
        [.., None, None] => None,
        [.., Some(column)] => {
            let values: Vec<f64> =
                rows.iter().filter_map(|(_, cells)| number(&cells[column])).collect();
            (!values.is_empty()).then(|| {
                Chart::new("The least cost in each market", name(column), "Samples")
                    .with("", Marks::histogram(&values))
            })
        }
        [None, Some(column), None] => {
            let mut bars: Vec<(String, f64)> = rows
                .iter()
                .filter_map(|(label, cells)| Some((label.clone(), number(&cells[column])?)))
                .collect();
            let mut heading = name(column).to_owned();
            if bars.len() > MOST_BARS {
                bars.sort_by(|a, b| b.1.total_cmp(&a.1));
                bars.truncate(MOST_BARS);
                heading += &format!(": the {MOST_BARS} highest");
            }
            (!bars.is_empty()).then(|| Chart::bars(&heading, name(column), bars))
        }
    }
}
