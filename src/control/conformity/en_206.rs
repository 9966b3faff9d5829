//! EN 206:2013, clause 8.2.1.3, and what DIN 1045-2:2008 changes in it.

use jiff::ToSpan;

use super::{Criterion, Requirement, Tally, Verdict};
use crate::concrete::{Specimen, StrengthClass};
use crate::control::options::{Production, Rules};
use crate::control::series::Entry;
use crate::control::statistics::strengths;
use crate::statistics::std_dev;

/// The results that end initial production, and that a standard deviation is taken from.
const ESTABLISHING: usize = 35;
/// The results of a period of continuous production.
const PERIOD: usize = 15;
/// A standard deviation stands while that of the last 15 results is within these shares of it.
const STILL_VALID: std::ops::RangeInclusive<f64> = 0.63..=1.37;

pub fn is_high_strength(class: StrengthClass) -> bool {
    class.on(Specimen::Cylinder) > 50.0 + 1e-6
}

impl Requirement {
    fn has_din_high_strength(&self) -> bool {
        self.rules == Rules::Din1045 && is_high_strength(self.class)
    }

    fn floored(&self, std_dev: f64) -> f64 {
        match self.rules {
            Rules::Din1045 => std_dev.max(if self.has_din_high_strength() { 5.0 } else { 3.0 }),
            _ => std_dev,
        }
    }

    fn clause(&self, european: &'static str) -> &'static str {
        if self.rules == Rules::Din1045 { "DIN 1045-2:2008, 8.2.1.3" } else { european }
    }
}

pub fn judge(of: &Requirement, entries: &[Entry<'_>]) -> Vec<Tally> {
    let (class, is_high) = (of.characteristic(), of.has_din_high_strength());
    let margin = if is_high { 5.0 } else { 4.0 };
    let (of_singles, of_means) =
        (of.clause("EN 206:2013, 8.2.1.3.1"), of.clause("EN 206:2013, 8.2.1.3.2"));
    let rule = if is_high {
        "each result ≥ fck − 5, or in continuous production ≥ 0.9 fck"
    } else {
        "each result ≥ fck − 4"
    };
    let mut singles = Tally::new(Criterion::Single, rule, of_singles);
    let rule = format!("initial production: the mean of 3 ≥ fck + {margin}");
    let mut groups = Tally::new(Criterion::Group, rule, of_means);
    let rule = "continuous production: the mean of 15 ≥ fck + 1.48 σ";
    let mut periods = Tally::new(Criterion::Period, rule, of_means);

    // After a long pause, production is initial again.
    let pause = if of.rules == Rules::Din1045 { 6 } else { 12 };
    for run in
        entries.chunk_by(|a, b| of.production.is_some() || months_apart(a, b, pause) != Some(true))
    {
        let initial = initial_results(of, run);
        for (index, entry) in run.chunks(1).enumerate() {
            singles.compare(
                entry,
                if is_high && index >= initial { 0.9 * class } else { class - margin },
                None,
            );
        }
        // The last group of three is completed, so that no result escapes a mean.
        let grouped =
            if of.overlapping { initial } else { initial.next_multiple_of(3).min(run.len()) };
        for group in run[..grouped].windows(3).step_by(if of.overlapping { 1 } else { 3 }) {
            groups.compare(group, class + margin, None);
        }
        judge_periods(of, run, initial, &mut periods);
    }
    vec![singles, groups, periods]
}

/// Whether more than some months lie between two castings, if both have dates.
fn months_apart(earlier: &Entry<'_>, later: &Entry<'_>, months: i32) -> Option<bool> {
    Some(earlier.date?.saturating_add(months.months()) < later.date?)
}

/// Production is initial until there are 35 results within 12 months, and results over more than 3.
fn initial_results(of: &Requirement, run: &[Entry<'_>]) -> usize {
    let is_established = |&count: &usize| {
        let last = &run[count - 1];
        months_apart(&run[count - ESTABLISHING], last, 12) != Some(true)
            && months_apart(&run[0], last, 3) != Some(false)
    };
    match of.production {
        // Fewer results than a period are still judged somehow.
        Some(Production::Continuous) if run.len() >= PERIOD => 0,
        Some(_) => run.len(),
        None => (ESTABLISHING..=run.len()).find(is_established).unwrap_or(run.len()),
    }
}

/// The results after the `initial` ones, 15 at a time. A last, short period reaches back to 15.
fn judge_periods(of: &Requirement, run: &[Entry<'_>], initial: usize, periods: &mut Tally) {
    if initial == run.len() {
        return;
    }
    let values = strengths(run);
    let before =
        |end: usize, count: usize| std_dev(&values[end.saturating_sub(count)..end]).unwrap_or(0.0);
    let first = if initial > 0 {
        before(initial, initial)
    } else {
        before(ESTABLISHING.min(run.len()), ESTABLISHING)
    };
    let mut sigma = of.established.filter(|_| initial == 0).unwrap_or(first);
    for end in (initial + 1).max(PERIOD)..=run.len() {
        let ends_a_period = (end - initial).is_multiple_of(PERIOD);
        if ends_a_period || end == run.len() || of.overlapping {
            let used = of.floored(sigma);
            periods.compare(&run[end - PERIOD..end], of.characteristic() + 1.48 * used, Some(used));
        }
        if ends_a_period && !STILL_VALID.contains(&(before(end, PERIOD) / sigma)) {
            sigma = before(end, ESTABLISHING);
        }
    }
}

/// Table 18: whether a mix's own mean keeps it in its family, whose standard deviation is `sigma`.
pub fn membership(of: &Requirement, entries: &[Entry<'_>], sigma: f64) -> Option<Verdict> {
    let margin = match entries.len() {
        0 | 1 => return None,
        2 => -1.0,
        3 => 1.0,
        4 => 2.0,
        5 => 2.5,
        PERIOD.. => 1.48 * of.floored(sigma),
        _ if of.rules == Rules::Din1045 => 3.0,
        6 => 3.0,
        7..=9 => 3.5,
        10..=12 => 4.0,
        _ => 4.5,
    };
    let rule = format!("a member's own mean of {} ≥ fck {margin:+.1}", entries.len());
    let mut tally =
        Tally::new(Criterion::Membership, rule, of.clause("EN 206:2013, 8.2.1.3.2, Table 18"));
    tally.compare(
        entries,
        of.characteristic() + margin,
        (entries.len() >= PERIOD).then(|| of.floored(sigma)),
    );
    tally.verdict()
}
