//! Branch and price (Barnhart and others, 1998), which closes the gap of a small book.
//!
//! A blend of two recipes can be cheaper than any one recipe that uses as much. So a split product's
//! use of a scarce thing is held below its allotment in one child, and above it in the other.

use std::io;

use super::master::Blend;
use super::sharing::{Allotted, Relaxed, Restriction, Sharing};
use crate::study::plan::Sink;

/// Recipes within this of the bound are called optimal.
pub const BOOK_GAP: f64 = 5e-3;
/// The most nodes times products. In a longer book one split product weighs too little to matter.
const EFFORT: usize = 800;
/// Of the blend's cost. A smaller saving does not come from mixing recipes.
const SMALLEST_SPLIT: f64 = 1e-9;

pub struct Solved {
    pub root: Option<Blend>,
    pub best: Option<Allotted>,
    /// Infinite if it is proven that no recipes fit the supplies.
    pub bound: f64,
    /// Why the master programme failed, if it did.
    pub failure: Option<String>,
}

struct Node {
    restrictions: Vec<Restriction>,
    relaxed: Relaxed,
}

pub fn solve(sharing: &Sharing<'_>, sink: Sink<'_>) -> io::Result<Solved> {
    let relaxed = sharing.generate(&[], None, sink)?;
    let mut solved =
        Solved { root: relaxed.blend.clone(), best: None, bound: f64::INFINITY, failure: None };
    let mut open = vec![Node { restrictions: Vec::new(), relaxed }];
    let mut budget = EFFORT / sharing.products.len().max(1);
    while let Some(Node { restrictions, mut relaxed }) = open.pop() {
        solved.failure = solved.failure.or(relaxed.failure.take());
        if relaxed.bound == f64::INFINITY || sharing.is_impossible(&restrictions, &relaxed) {
            continue;
        }
        let fitting = relaxed.blend.as_ref().filter(|blend| !blend.overdraws);
        if fitting.is_some() && !solved.is_near(relaxed.bound) {
            match sharing.recipes_within_supplies(&relaxed.columns) {
                Ok(found) => {
                    let both = solved.best.take().into_iter().chain(found);
                    solved.best = both.min_by(|a, b| a.cost.total_cmp(&b.cost));
                }
                Err(failure) => solved.failure = Some(failure.to_string()),
            }
        }
        let split =
            fitting.and_then(widest_split).filter(|_| budget > 4 && !solved.is_near(relaxed.bound));
        let Some((product, thing, at)) = split else {
            solved.bound = solved.bound.min(relaxed.bound);
            continue;
        };
        for (least, most) in [(Some(at), None), (None, Some(at))] {
            let restrictions =
                [&restrictions[..], &[Restriction { product, thing, least, most }]].concat();
            let relaxed =
                sharing.generate(&restrictions, Some(&relaxed), &mut |rows, _| sink(rows, 0.0))?;
            open.push(Node { restrictions, relaxed });
            budget -= 1;
        }
        open.sort_by(|a, b| b.relaxed.bound.total_cmp(&a.relaxed.bound));
    }
    Ok(solved)
}

impl Solved {
    fn is_near(&self, bound: f64) -> bool {
        self.best.as_ref().is_some_and(|best| best.gap(bound) <= BOOK_GAP)
    }
}

/// The product and the thing in which the blended recipes differ by the most money, with the
/// product's allotment.
fn widest_split(blend: &Blend) -> Option<(usize, usize, f64)> {
    let pairs = (0..blend.spreads.len())
        .flat_map(|product| (0..blend.values.len()).map(move |thing| (product, thing)));
    let worth =
        |&(product, thing): &(usize, usize)| blend.spreads[product][thing] * blend.values[thing];
    let widest = pairs.max_by(|a, b| worth(a).total_cmp(&worth(b)));
    let (product, thing) = widest.filter(|pair| worth(pair) > SMALLEST_SPLIT * blend.cost.abs())?;
    Some((product, thing, blend.allotments[product][thing]))
}
