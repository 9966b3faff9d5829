//! ACI 318-19, section 26.12.3.1: the acceptance of standard-cured cylinders.

use super::{Criterion, Requirement, Tally};
use crate::concrete::Spelling;
use crate::control::series::Entry;
use crate::units::MPA_PER_PSI;

const CLAUSE: &str = "ACI 318-19, 26.12.3.1";

pub fn judge(of: &Requirement, entries: &[Entry<'_>]) -> Vec<Tally> {
    let specified = of.characteristic();
    let (most_ordinary, shortfall, in_words) = match of.class.spelling() {
        Spelling::Psi => (5000.0 * MPA_PER_PSI, 500.0 * MPA_PER_PSI, "500 psi"),
        _ => (35.0, 3.5, "3.5 MPa"),
    };
    let (least, rule) = if specified <= most_ordinary + 1e-6 {
        (specified - shortfall, format!("each test ≥ f'c − {in_words}"))
    } else {
        (0.9 * specified, "each test ≥ 0.9 f'c".to_owned())
    };
    let means = Tally::new(Criterion::Group, "every mean of 3 consecutive tests ≥ f'c", CLAUSE);
    vec![
        Tally::new(Criterion::Single, rule, CLAUSE).with_each(entries.chunks(1), least, None),
        means.with_each(entries.windows(3), specified, None),
    ]
}
