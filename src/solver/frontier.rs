//! The open nodes, best bound first. Each is a copy of its parent and the side of a split to take.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use fearless_simd::prelude::*;

use super::lp::Pooled;
use super::node::{Node, Split};
use crate::lanes::{Arena, Block, WIDTH};
use crate::network::Extent;

/// All that differs between nodes, but for the tableau, which the basis gives again.
struct Snapshot<'a, S: Simd> {
    /// The coefficients of the pool's bands, and the bounds of all rows.
    blocks: [&'a mut [Block<S>]; 3],
    rows: usize,
    cuts: usize,
    pool: &'a mut [Pooled],
    basis: &'a mut [usize],
    extents: &'a mut [Extent],
    blame: &'a mut [f64],
    counted: &'a mut [bool],
}

impl<'a, S: Simd> Snapshot<'a, S> {
    fn new(arena: Arena<'a, S>, node: &mut Node<'_, S>) -> Self {
        let (bump, lp, features) = (arena.bump, &node.lp, &node.networks.features);
        Self {
            rows: lp.rows.count,
            cuts: lp.cuts,
            pool: bump.alloc_slice_copy(lp.pool),
            basis: bump.alloc_slice_copy(lp.vertex.basis),
            extents: bump.alloc_slice_copy(features.region.extents),
            blame: bump.alloc_slice_copy(features.blame),
            counted: bump.alloc_slice_copy(node.counted),
            blocks: blocks(node).map(|part| bump.alloc_slice_copy(part)),
        }
    }

    /// Copies the node into the snapshot, or with `RESTORE` the snapshot into the node.
    fn copy<const RESTORE: bool>(&mut self, node: &mut Node<'_, S>) {
        fn copy<T: Copy>(restore: bool, saved: &mut [T], live: &mut [T]) {
            if restore { live.copy_from_slice(saved) } else { saved.copy_from_slice(live) }
        }
        for (saved, live) in self.blocks.iter_mut().zip(blocks(node)) {
            copy(RESTORE, saved, live);
        }
        let (lp, features) = (&mut node.lp, &mut node.networks.features);
        copy(RESTORE, self.pool, lp.pool);
        copy(RESTORE, self.extents, features.region.extents);
        copy(RESTORE, self.blame, features.blame);
        copy(RESTORE, self.counted, node.counted);
        if RESTORE {
            (lp.rows.count, lp.cuts, lp.is_seated) = (self.rows, self.cuts, false);
            lp.vertex.rebuild(&lp.rows, self.basis);
        } else {
            (self.rows, self.cuts) = (lp.rows.count, lp.cuts);
            self.basis.copy_from_slice(lp.vertex.basis);
        }
    }
}

fn blocks<'n, S: Simd>(node: &'n mut Node<'_, S>) -> [&'n mut [Block<S>]; 3] {
    let (first_band, rows) = ((node.lp.cost + 1) / WIDTH, &mut node.lp.rows);
    [&mut rows.a.blocks[first_band * rows.a.columns..], rows.low.blocks, rows.high.blocks]
}

struct Entry {
    bound: f64,
    slot: usize,
    side: (Split, bool),
}

impl Ord for Entry {
    fn cmp(&self, other: &Self) -> Ordering {
        other.bound.total_cmp(&self.bound).then(self.slot.cmp(&other.slot))
    }
}

impl PartialOrd for Entry {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Entry {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Entry {}

pub struct Frontier<'a, S: Simd> {
    arena: Arena<'a, S>,
    queue: BinaryHeap<Entry>,
    snapshots: Vec<Snapshot<'a, S>>,
    vacant: Vec<usize>,
}

impl<'a, S: Simd> Frontier<'a, S> {
    pub fn new(arena: Arena<'a, S>) -> Self {
        Self { arena, queue: BinaryHeap::new(), snapshots: Vec::new(), vacant: Vec::new() }
    }

    pub fn best_bound(&self) -> f64 {
        self.queue.peek().map_or(f64::INFINITY, |entry| entry.bound)
    }

    /// Keeps the child of `node` on one side of a split for later.
    pub fn push(&mut self, node: &mut Node<'_, S>, side: (Split, bool)) {
        let slot = self.vacant.pop().unwrap_or(self.snapshots.len());
        match self.snapshots.get_mut(slot) {
            Some(snapshot) => snapshot.copy::<false>(node),
            None => self.snapshots.push(Snapshot::new(self.arena, node)),
        }
        self.queue.push(Entry { bound: node.bound, slot, side });
    }

    /// Makes `node` the parent of the open node with the least bound, if that is below `cutoff`.
    pub fn pop(&mut self, node: &mut Node<'_, S>, cutoff: f64) -> Option<(Split, bool)> {
        if self.best_bound() >= cutoff {
            return None;
        }
        let Entry { bound, slot, side } = self.queue.pop()?;
        self.snapshots[slot].copy::<true>(node);
        self.vacant.push(slot);
        node.bound = bound;
        Some(side)
    }
}
