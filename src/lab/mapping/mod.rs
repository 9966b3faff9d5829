//! Decides what each column of a table holds. Each role that a column could have gets points from
//! its header, from its values and from the other columns. The best one is taken, and where it
//! does not lead clearly the user is asked.

mod choice;
mod evidence;
mod judge;
mod magnitudes;
mod masses;
mod plan;
mod strengths;
mod units;
mod witness;

pub use plan::{Age, Column, Mapping, SAMPLE, Strengths};

use super::context::Context;
use super::grid::Grid;
use super::options::TableOptions;
use judge::Judge;

impl Mapping {
    /// Settles each column by the values in `rows`, or adds to the questions.
    pub fn judge(
        &mut self,
        grid: &Grid,
        rows: &[usize],
        options: &TableOptions,
        context: &Context,
    ) {
        let mut judge = Judge::new(self, grid, rows, options, context);
        judge.choose_roles();
        judge.group_strengths();
        judge.add_up_masses();
        judge.check_units();
    }
}
