//! IS 456:2000 as amended, clause 16.1 and Table 11: the acceptance of cubes.

use super::{Criterion, Requirement, Tally};
use crate::control::series::Entry;
use crate::control::statistics::strengths;
use crate::standards::TargetRule;
use crate::statistics::std_dev;

const CLAUSE: &str = "IS 456:2000, 16.1, Table 11";
/// Clause 9.2.4: with fewer results, the standard deviation is the assumed one of Table 8.
const FEWEST_FOR_STD_DEV: usize = 30;

pub fn judge(of: &Requirement, entries: &[Entry<'_>]) -> Vec<Tally> {
    let grade = of.characteristic();
    let singles = |rule: &str, least: f64| {
        Tally::new(Criterion::Single, rule, CLAUSE).with_each(entries.chunks(1), least, None)
    };
    if entries.len() < 4 {
        let mean = Tally::new(Criterion::Group, "the mean of under 4 results ≥ fck + 4", CLAUSE);
        return vec![
            singles("each of under 4 results ≥ fck − 2", grade - 2.0),
            mean.with_each(entries.chunks(4), grade + 4.0, None),
        ];
    }
    let own = std_dev(&strengths(entries)).filter(|_| entries.len() >= FEWEST_FOR_STD_DEV);
    let scatter = of
        .established
        .or(own)
        .unwrap_or(TargetRule::Is10262.usual_std_dev(of.class, crate::concrete::Specimen::Cube));
    let margin = ((0.825 * scatter * 2.0).round() / 2.0).max(3.0);
    let means = Tally::new(
        Criterion::Group,
        "the mean of each 4 results ≥ fck + 0.825 s, and ≥ fck + 3",
        CLAUSE,
    );
    vec![
        singles("each result ≥ fck − 3", grade - 3.0),
        means.with_each(entries.chunks_exact(4), grade + margin, Some(scatter)),
    ]
}
