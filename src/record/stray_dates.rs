//! A mistyped year, which would make one sample the present and all the others old.

use super::days_between;
use super::register::Register;

/// Fewer dates than this do not show what is usual.
const FEWEST: usize = 10;
/// In days after the register's usual end.
const LATE: f64 = 180.0;
/// Of late dates at an end of the table, where sorting puts a mistyped year.
const MOST_TYPOS: usize = 2;

impl Register {
    /// Takes the date from each sample that is cast long after all but a fiftieth of the others.
    pub(super) fn drop_stray_dates(&mut self) {
        let mut dates = Vec::from_iter(self.observations.iter().filter_map(|sample| sample.date));
        if dates.len() < FEWEST {
            return;
        }
        let rank = dates.len() - 2 - dates.len() / 50;
        let end = *dates.select_nth_unstable(rank).1;
        let lateness = |index: usize| Some(days_between(end, self.observations[index].date?));
        let is_late = |at: &usize| lateness(*at) > Some(LATE);
        // A new series after a pause has several samples, and stands at one end of the table.
        let is_series = (0..self.observations.len()).filter(is_late).count() > MOST_TYPOS;
        let mut usual =
            (0..self.observations.len()).filter(|at| lateness(*at).is_some() && !is_late(at));
        let amid = usual.next().unwrap_or(0)..usual.next_back().unwrap_or(0);
        let is_stray = |at: &usize| is_late(at) && (!is_series || amid.contains(at));
        for at in Vec::from_iter((0..self.observations.len()).filter(is_stray)) {
            let sample = &mut self.observations[at];
            self.stray_dates.extend(sample.date.take().map(|date| (sample.line, date)));
        }
    }

    pub(crate) fn note_on_stray_dates(&self) -> Option<String> {
        let listed =
            self.stray_dates.iter().take(8).map(|(line, date)| format!("{date} on line {line}"));
        let listed = Vec::from_iter(listed).join(", ");
        (!listed.is_empty())
            .then(|| format!("These dates lie far after the rest, and are not used: {listed}."))
    }
}
