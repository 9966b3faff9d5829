//! The best parts of a stock that fit the silos and the bins, by branch and bound.
//!
//! All that a node allows bounds every part of it. It branches on the material that is used most: in one
//! child that has its place, and in the other it is gone.

use std::io;

use rayon::prelude::*;

use crate::design::{Materials, Offered};

/// A stock is proven to within this share of the cost.
pub const GAP: f64 = 1e-3;
/// So many products are solved between two looks at the bound.
const AT_ONCE: usize = 16;

/// The materials that compete for some places.
#[derive(Clone, Copy)]
pub struct Room {
    pub materials: Materials,
    pub places: usize,
}

impl Room {
    pub fn free_places(self, taken: Materials) -> isize {
        self.places as isize - (taken & self.materials).count_ones() as isize
    }
}

#[derive(Clone, Copy)]
pub struct Selection {
    pub materials: Materials,
    pub cost: f64,
}

pub struct Search<'a> {
    /// With their volumes, the largest first.
    products: &'a [(f64, Offered<'a>)],
    rooms: [Room; 2],
    wanted: usize,
    /// The cheapest first.
    pub best: Vec<Selection>,
    pub bound: f64,
}

pub fn each_bit(set: Materials) -> impl Iterator<Item = Materials> {
    (0..Materials::BITS).map(|place| 1 << place).filter(move |bit| set & bit != 0)
}

impl<'a> Search<'a> {
    /// Finds the `wanted` best, of which some may be `known`. An error of `go_on` ends it.
    pub fn run(
        products: &'a [(f64, Offered<'a>)],
        rooms: [Room; 2],
        wanted: usize,
        known: &[Selection],
        go_on: &mut dyn FnMut() -> io::Result<()>,
    ) -> io::Result<Self> {
        let mut search =
            Self { products, rooms, wanted, best: known.to_vec(), bound: f64::INFINITY };
        search.visit(rooms[0].materials | rooms[1].materials, 0, go_on).map(|()| search)
    }

    fn cutoff(&self) -> f64 {
        self.best
            .get(self.wanted - 1)
            .map_or(f64::INFINITY, |last| last.cost - 0.9 * GAP * last.cost.abs())
    }

    /// The cost, its bound, and each product's materials, unless the bound alone rules them out.
    fn evaluate(&mut self, allowed: Materials) -> Option<(f64, f64, Vec<Materials>)> {
        let mut bounds = Vec::from_iter(
            self.products
                .par_iter()
                .map(|(volume, own)| volume * own.floor(allowed))
                .collect::<Vec<_>>(),
        );
        let (mut cost, mut used) = (0.0, Vec::new());
        for some in self.products.chunks(AT_ONCE).chain([&[][..]]) {
            let bound: f64 = bounds.iter().sum();
            if bound >= self.cutoff() || cost == f64::INFINITY {
                self.bound = self.bound.min(bound);
                return None;
            }
            for (volume, found) in some
                .par_iter()
                .map(|(volume, own)| (volume, own.cheapest(allowed)))
                .collect::<Vec<_>>()
            {
                (bounds[used.len()], cost) = (volume * found.bound, cost + volume * found.cost);
                used.push(found.used);
            }
        }
        Some((cost, bounds.iter().sum(), used))
    }

    fn visit(
        &mut self,
        mut allowed: Materials,
        mut placed: Materials,
        go_on: &mut dyn FnMut() -> io::Result<()>,
    ) -> io::Result<()> {
        go_on()?;
        for room in self.rooms.iter().filter(|room| room.free_places(placed) == 0) {
            allowed &= placed | !room.materials;
        }
        let Some((cost, bound, used)) = self.evaluate(allowed) else { return Ok(()) };
        let all = used.iter().fold(0, |all, own| all | own);
        let overfull = self
            .rooms
            .iter()
            .filter(|room| room.free_places(all) < 0)
            .fold(0, |all, room| all | room.materials);
        if overfull == 0 {
            self.bound = self.bound.min(bound);
            if self.best.iter().all(|known| known.materials != all) {
                self.best.insert(
                    self.best.partition_point(|known| known.cost <= cost),
                    Selection { materials: all, cost },
                );
                self.best.truncate(self.wanted);
            }
        }
        let volume_of = |bit: Materials| -> f64 {
            self.products
                .iter()
                .zip(&used)
                .filter(|(_, own)| **own & bit != 0)
                .map(|((volume, _), _)| volume)
                .sum()
        };
        // Below a stock that fits lie only its runners-up.
        let open = all & !placed & if overfull == 0 { all } else { overfull };
        let Some(most_used) = each_bit(open).max_by(|&a, &b| volume_of(a).total_cmp(&volume_of(b)))
        else {
            return Ok(());
        };
        placed |= most_used;
        self.visit(allowed, placed, go_on)?;
        self.visit(allowed & !most_used, placed & !most_used, go_on)
    }
}
