//! A mix's three charts, and their signals.

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::Serialize;

use super::cusum::{self, Alarm, OF_MEAN, OF_RANGE};
use super::series::Sampled;
use super::statistics::{MEAN_RANGE, ranges, short_term_std_dev, strengths};
use crate::record::Shared;
use crate::statistics::mean;
use crate::text::named;

/// No results scatter by less than this share of their mean, whatever a few of them suggest.
const LEAST_SCATTER: f64 = 0.01;

named! {
    /// What a chart adds up.
    ChartKind, "chart" {
        /// Each result less the target.
        Mean = "mean",
        /// The difference of consecutive results, less the usual one.
        Range = "range",
        /// Each result less what its early strength foretold.
        Correlation = "correlation",
    }
}

named! {
    /// Which way something has moved.
    Direction, "direction" {
        /// It has risen.
        Up = "up",
        /// It has fallen.
        Down = "down",
    }
}

impl Direction {
    pub(super) fn of(change: f64) -> Self {
        if change > 0.0 { Self::Up } else { Self::Down }
    }
}

/// A change that a chart has found.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Signal {
    /// When the sample that set it off was cast.
    #[schemars(with = "Option<String>")]
    pub date: Option<Date>,
    /// That sample's line.
    pub line: usize,
    /// The chart.
    pub chart: ChartKind,
    /// Which way.
    pub direction: Direction,
    /// When the change most likely began.
    #[schemars(with = "Option<String>")]
    pub start: Option<Date>,
    /// The line of the mix's first result after it.
    pub start_line: usize,
    /// What it was before, in MPa: the mean, the standard deviation, or the result less its forecast.
    pub before: f64,
    /// By how much that changed, in MPa.
    pub size: f64,
    /// How many results the size rests on.
    pub results: usize,
    /// False if the next results went back to the old level, as they do after a false alarm.
    pub lasted: bool,
    /// What the mixes that moved together have in common, if others moved too.
    pub shared: Option<Shared>,
    /// The kg/m³ of cement to add, for a lasting change of the mean, or a rise of the scatter
    /// that 15 results show.
    /// It is negative only as far as the mix's next step allows.
    pub correction: Option<f64>,
}

/// A chart as it is drawn.
#[derive(Clone, Debug)]
pub struct Plot {
    pub kind: ChartKind,
    pub decision_interval: f64,
    /// Each point's date, and its sums for a rise and for a fall.
    pub points: Vec<(Option<Date>, [f32; 2])>,
}

#[derive(Default)]
pub struct Charts {
    pub signals: Vec<Signal>,
    pub plots: Vec<Plot>,
    /// The index of the first result at the present level.
    pub present: usize,
}

impl Charts {
    /// `misses` has the line and date of each result that was foretold, and by how much it was missed.
    pub fn new(trusted: &[Sampled<'_>], misses: &[(usize, Option<Date>, f64)]) -> Self {
        let mut charts = Self::default();
        let values = strengths(trusted);
        let places = Vec::from_iter(trusted.iter().map(|entry| (entry.line, entry.date)));
        let Some(sigma) = short_term_std_dev(&values) else { return charts };
        let least = LEAST_SCATTER * mean(&values);

        let of_mean = cusum::chart(&values, OF_MEAN, |_| sigma.max(least));
        charts.present =
            of_mean.alarms.iter().rfind(|alarm| alarm.lasted).map_or(0, |alarm| alarm.start);
        charts.add(ChartKind::Mean, of_mean, &places, 1.0);
        let of_range =
            cusum::chart(&ranges(&values), OF_RANGE, |usual| (usual / MEAN_RANGE).max(least));
        charts.add(ChartKind::Range, of_range, &places[1..], 1.0 / MEAN_RANGE);

        let values = Vec::from_iter(misses.iter().map(|miss| miss.2));
        if let Some(sigma) = short_term_std_dev(&values) {
            let places = Vec::from_iter(misses.iter().map(|miss| (miss.0, miss.1)));
            charts.add(
                ChartKind::Correlation,
                cusum::chart(&values, OF_MEAN, |_| sigma.max(least)),
                &places,
                1.0,
            );
        }
        charts.signals.sort_by_key(|signal| signal.date);
        charts
    }

    fn add(
        &mut self,
        kind: ChartKind,
        chart: cusum::Chart,
        places: &[(usize, Option<Date>)],
        scale: f64,
    ) {
        let signal = |&Alarm { fired, start, before, after, count, lasted }: &Alarm| Signal {
            date: places[fired].1,
            line: places[fired].0,
            chart: kind,
            direction: Direction::of(after - before),
            start: places[start].1,
            start_line: places[start].0,
            before: scale * before,
            size: scale * (after - before),
            results: count,
            lasted,
            shared: None,
            correction: None,
        };
        self.signals.extend(chart.alarms.iter().map(signal));
        if chart.sums.iter().any(|sums| *sums != [0.0; 2]) {
            let mask = if kind == ChartKind::Range { OF_RANGE } else { OF_MEAN };
            let points = places.iter().map(|place| place.1).zip(chart.sums).collect();
            self.plots.push(Plot { kind, decision_interval: mask.decision_interval, points });
        }
    }
}
