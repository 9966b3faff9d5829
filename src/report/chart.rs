//! Charts, drawn as SVG when a page is rendered.

use jiff::ToSpan;
use jiff::civil::{Date, date};
use plotters::prelude::*;
use serde::ser::{Error as _, Serialize, SerializeStruct, Serializer};

use crate::record::days_between;
use crate::statistics::range;
use crate::units::{Units, sieve_name, trimmed};

const SIZE: (u32, u32) = (440, 280);
/// In mm. ASTM's sieves double from it.
const NO_4_SIEVE: f64 = 4.75;
const FIRST_DAY: Date = date(2000, 1, 1);
const COLOURS: [RGBColor; 7] = [
    RGBColor(31, 95, 139),
    RGBColor(214, 118, 34),
    RGBColor(52, 138, 84),
    RGBColor(176, 58, 72),
    RGBColor(122, 92, 168),
    RGBColor(110, 118, 128),
    RGBColor(160, 140, 30),
];

#[derive(Debug)]
pub enum Marks {
    Line(Vec<(f64, f64)>),
    Points(Vec<(f64, f64)>),
    /// The outline of a filled shape.
    Area(Vec<(f64, f64)>),
    /// An x with the least and the most y.
    Band(Vec<[f64; 3]>),
}

impl Marks {
    pub fn histogram(values: &[f64]) -> Self {
        let (low, high) = range(values.iter().copied());
        let mut counts = vec![0.0; (values.len().isqrt() + 1).min(30)];
        let (last, width) = (counts.len() - 1, (high - low).max(1e-6) / counts.len() as f64);
        values.iter().for_each(|value| counts[(((value - low) / width) as usize).min(last)] += 1.0);
        let edge = |bin: usize| low + width * bin as f64;
        let steps = counts
            .iter()
            .enumerate()
            .flat_map(|(bin, &count)| [(edge(bin), count), (edge(bin + 1), count)]);
        Self::Area([(low, 0.0)].into_iter().chain(steps).chain([(edge(last + 1), 0.0)]).collect())
    }
}

#[derive(Debug)]
pub struct Chart {
    title: String,
    axes: [String; 2],
    /// The x axis doubles with each step.
    doubling: bool,
    /// The x axis is of mm, and is marked with ASTM's sieves.
    has_astm_sieves: bool,
    /// The x axis is of [`day_number`]s.
    dated: bool,
    /// Named bars, drawn across, in place of series.
    bars: Vec<(String, f64)>,
    series: Vec<(String, Marks)>,
}

impl Chart {
    pub fn new(title: &str, x: &str, y: &str) -> Self {
        Self {
            title: title.to_owned(),
            axes: [x, y].map(str::to_owned),
            doubling: false,
            has_astm_sieves: false,
            dated: false,
            bars: Vec::new(),
            series: Vec::new(),
        }
    }

    pub fn bars(title: &str, axis: &str, bars: Vec<(String, f64)>) -> Self {
        Self { bars, ..Self::new(title, axis, "") }
    }

    pub fn doubling(self) -> Self {
        Self { doubling: true, ..self }
    }

    /// The % that passes, against sieves in mm.
    pub fn grading(title: &str, units: Units) -> Self {
        let has_astm_sieves = units == Units::Us;
        let axis = if has_astm_sieves { "Sieve" } else { "Sieve, mm" };
        Self { has_astm_sieves, ..Self::new(title, axis, "Passing, %").doubling() }
    }

    pub fn dated(self) -> Self {
        Self { dated: true, ..self }
    }

    /// Adds a series. One with a name gets a key beside the title.
    pub fn with(mut self, name: &str, marks: Marks) -> Self {
        if !corners(&marks).is_empty() {
            self.series.push((name.to_owned(), marks));
        }
        self
    }

    fn svg(&self) -> Result<String, Box<dyn std::error::Error>> {
        let mut svg = String::new();
        let height =
            if self.bars.is_empty() { SIZE.1 } else { (50 + 20 * self.bars.len() as u32).min(900) };
        let area = SVGBackend::with_string(&mut svg, (SIZE.0, height)).into_drawing_area();
        let mut builder = ChartBuilder::on(&area);
        builder.margin(8).margin_right(16).x_label_area_size(38);
        if self.bars.is_empty() {
            self.draw_series(&mut builder)?
        } else {
            self.draw_bars(&mut builder)?
        }
        area.present()?;
        drop(area);
        Ok(svg)
    }

    fn draw_series(
        &self,
        builder: &mut ChartBuilder<'_, '_, SVGBackend<'_>>,
    ) -> Result<(), Box<dyn std::error::Error>> {
        let origin = if self.has_astm_sieves { NO_4_SIEVE } else { 1.0 };
        let place = |(x, y): (f64, f64)| (if self.doubling { (x / origin).log2() } else { x }, y);
        let points: Vec<(f64, f64)> =
            self.series.iter().flat_map(|(_, marks)| corners(marks)).map(place).collect();
        let (across, up) = (
            padded(points.iter().map(|point| point.0)),
            padded(points.iter().map(|point| point.1)),
        );
        let mut chart = builder.y_label_area_size(52).build_cartesian_2d(across, up)?;
        let x_label = |x: &f64| match self.doubling {
            true if x.fract() != 0.0 => String::new(),
            true if self.has_astm_sieves => {
                sieve_name(origin * x.exp2(), Units::Us).replace("No. ", "#")
            }
            true => trimmed(x.exp2(), 3),
            false if self.dated => FIRST_DAY.saturating_add((*x as i64).days()).to_string(),
            false => trimmed(*x, 6),
        };
        let mut mesh = chart.configure_mesh();
        mesh.x_label_formatter(&x_label)
            .x_labels(if self.doubling {
                11
            } else if self.dated {
                4
            } else {
                8
            })
            .y_labels(8)
            .y_label_formatter(&|y| trimmed(*y, 6));
        mesh.max_light_lines(0).bold_line_style(BLACK.mix(0.08)).label_style(("sans-serif", 14));
        mesh.x_desc(&self.axes[0]).y_desc(&self.axes[1]).draw()?;
        for ((_, marks), colour) in self.series.iter().zip(COLOURS.iter().cycle()) {
            let points: Vec<(f64, f64)> = corners(marks).into_iter().map(place).collect();
            match marks {
                Marks::Line(_) => {
                    chart.draw_series([PathElement::new(points, colour.stroke_width(2))])?
                }
                Marks::Points(_) => {
                    let radius = if points.len() > 100 { 2 } else { 4 };
                    chart.draw_series(
                        points
                            .into_iter()
                            .map(|point| Circle::new(point, radius, colour.mix(0.5).filled())),
                    )?
                }
                Marks::Area(_) => chart.draw_series([Polygon::new(points, colour.mix(0.8))])?,
                Marks::Band(_) => chart.draw_series([Polygon::new(points, colour.mix(0.2))])?,
            };
        }
        Ok(())
    }

    fn draw_bars(
        &self,
        builder: &mut ChartBuilder<'_, '_, SVGBackend<'_>>,
    ) -> Result<(), Box<dyn std::error::Error>> {
        let count = self.bars.len();
        let across = padded(self.bars.iter().map(|bar| bar.1).chain([0.0]));
        let mut chart =
            builder.y_label_area_size(150).build_cartesian_2d(across, -0.5..count as f64 - 0.5)?;
        let name = |y: &f64| {
            let bar = self
                .bars
                .iter()
                .rev()
                .nth(y.round() as usize)
                .filter(|_| (y - y.round()).abs() < 1e-6);
            bar.map(|bar| bar.0.chars().filter(|c| !c.is_control()).take(24).collect())
                .unwrap_or_default()
        };
        let mut mesh = chart.configure_mesh();
        mesh.y_labels(count + 1)
            .y_label_formatter(&name)
            .x_labels(6)
            .x_label_formatter(&|x| trimmed(*x, 6))
            .disable_y_mesh();
        mesh.set_tick_mark_size(LabelAreaPosition::Left, 2)
            .max_light_lines(0)
            .bold_line_style(BLACK.mix(0.08));
        mesh.label_style(("sans-serif", 14)).x_desc(&self.axes[0]).draw()?;
        let bar = |(row, bar): (usize, &(String, f64))| {
            Rectangle::new(
                [(0.0, row as f64 - 0.35), (bar.1, row as f64 + 0.35)],
                COLOURS[0].filled(),
            )
        };
        chart.draw_series(self.bars.iter().rev().enumerate().map(bar))?;
        Ok(())
    }
}

/// A day's place on a [dated](Chart::dated) axis.
pub fn day_number(day: Date) -> f64 {
    days_between(FIRST_DAY, day)
}

fn corners(marks: &Marks) -> Vec<(f64, f64)> {
    let mut corners: Vec<(f64, f64)> = match marks {
        Marks::Line(points) | Marks::Points(points) | Marks::Area(points) => points.clone(),
        Marks::Band(band) => band
            .iter()
            .map(|[x, low, _]| (*x, *low))
            .chain(band.iter().rev().map(|[x, _, high]| (*x, *high)))
            .collect(),
    };
    corners.retain(|(x, y)| x.is_finite() && y.is_finite());
    corners
}

/// The range of some values with a little room, though not across zero.
fn padded(values: impl Iterator<Item = f64>) -> std::ops::Range<f64> {
    let (low, high) = range(values);
    if !(low.is_finite() && high.is_finite()) {
        return 0.0..1.0;
    }
    let room = (0.04 * (high - low)).max(1e-3 * high.abs()).max(1e-6);
    (if low == 0.0 { 0.0 } else { low - room })..high + room
}

impl Serialize for Chart {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let keys = self
            .series
            .iter()
            .zip(COLOURS.iter().cycle())
            .filter(|((name, _), _)| !name.is_empty());
        let keys: Vec<(&String, String)> = keys
            .map(|((name, _), RGBColor(r, g, b))| (name, format!("#{r:02x}{g:02x}{b:02x}")))
            .collect();
        let mut chart = out.serialize_struct("Chart", 3)?;
        chart.serialize_field("title", &self.title)?;
        chart.serialize_field("keys", &keys)?;
        chart.serialize_field("svg", &self.svg().map_err(S::Error::custom)?)?;
        chart.end()
    }
}
