//! A mix's results and its cumulative sums, against the day of casting.

use jiff::civil::Date;

use super::Sheet;
use crate::control::{ChartKind, MixControl};
use crate::report::chart::{Chart, Marks, day_number};

/// A chart has at most about this many points to a series.
const MOST_POINTS: usize = 500;

impl Sheet<'_> {
    pub(super) fn charts(&self, mix: &MixControl) -> Vec<Chart> {
        let Some((first, last)) = mix.history.first().zip(mix.history.last()) else {
            return Vec::new();
        };
        let is_dated = first.0 < last.0;
        let across = |index: usize, date: Option<Date>| {
            date.filter(|_| is_dated).map_or(index as f64 + 1.0, day_number)
        };
        let new = |title: &str, up: &str| match is_dated {
            true => Chart::new(title, "cast", up).dated(),
            false => Chart::new(title, "result", up),
        };
        let ends = [across(0, first.0), across(mix.history.len() - 1, last.0)];
        let level = |value: f64| Marks::Line(ends.map(|end| (end, value)).into());

        let results = mix
            .history
            .iter()
            .enumerate()
            .map(|(index, &(date, mpa))| (across(index, date), self.in_unit(mpa)));
        let forecasts = mix.forecasts.iter().enumerate().map(|(index, each)| {
            (across(mix.history.len() + index, each.date), self.in_unit(each.strength))
        });
        let mut history =
            new("Results", self.unit()).with("", Marks::Points(extremes(results.collect())));
        if let Some(class) = mix.characteristic {
            history = history.with("class", level(self.in_unit(class)));
        }
        let history = history.with("forecast", Marks::Points(extremes(forecasts.collect())));

        let sums = mix.plots.iter().map(|plot| {
            let side = |side: usize, sign: f64| {
                let points = plot.points.iter().enumerate();
                Marks::Line(extremes(
                    points
                        .map(|(index, (date, sums))| {
                            (across(index, *date), sign * f64::from(sums[side]))
                        })
                        .collect(),
                ))
            };
            let title = match plot.kind {
                ChartKind::Mean => "CUSUM of the mean",
                ChartKind::Range => "CUSUM of the range",
                ChartKind::Correlation => "CUSUM of result less forecast",
            };
            let quiet = Marks::Band(
                ends.map(|end| [end, -plot.decision_interval, plot.decision_interval]).into(),
            );
            new(title, "standard deviations")
                .with("no signal", quiet)
                .with("fall", side(1, -1.0))
                .with("rise", side(0, 1.0))
        });
        [history].into_iter().chain(sums).collect()
    }
}

/// Of too many points, the lowest and the highest of each stretch, so that no failure is lost.
fn extremes(points: Vec<(f64, f64)>) -> Vec<(f64, f64)> {
    if points.len() <= MOST_POINTS {
        return points;
    }
    let of_stretch = |stretch: &[(f64, f64)]| {
        let by_height = |a: &&(f64, f64), b: &&(f64, f64)| a.1.total_cmp(&b.1);
        let mut both = Vec::from_iter(
            [stretch.iter().min_by(by_height), stretch.iter().max_by(by_height)]
                .into_iter()
                .flatten()
                .copied(),
        );
        both.sort_by(|a, b| a.0.total_cmp(&b.0));
        both
    };
    points.chunks(2 * points.len().div_ceil(MOST_POINTS)).flat_map(of_stretch).collect()
}
