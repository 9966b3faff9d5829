//! The open nodes, best bound first. Each is a copy of its parent and the side of a split to take.

use std::cmp::Ordering;
use std::collections::BinaryHeap;
use std::mem::swap;

use bumpalo::collections::Vec;
use fearless_simd::prelude::*;

use super::lp::Lp;
use super::node::{Node, Split};
use crate::lanes::Arena;
use crate::network::Extent;

/// All that differs between nodes.
struct Snapshot<'a, S: Simd> {
    lp: Lp<'a, S>,
    extents: &'a mut [Extent],
    blame: &'a mut [f64],
    counted: &'a mut [bool],
}

impl<'a, S: Simd> Snapshot<'a, S> {
    fn blank(arena: Arena<'a, S>, node: &Node<'a, S>) -> Self {
        let features = node.nonlinear.features.list.len();
        Self {
            lp: node.lp.blank(arena),
            extents: arena.filled(features, Extent::default()),
            blame: arena.filled(features, 0.0),
            counted: arena.filled(node.counted.len(), false),
        }
    }

    fn save(&mut self, node: &Node<'a, S>) {
        self.lp.copy_from(&node.lp);
        self.extents.copy_from_slice(node.nonlinear.features.region.extents);
        self.blame.copy_from_slice(node.nonlinear.features.blame);
        self.counted.copy_from_slice(node.counted);
    }

    /// Leaves the snapshot with what the node held.
    fn restore(&mut self, node: &mut Node<'a, S>) {
        swap(&mut self.lp, &mut node.lp);
        swap(&mut self.extents, &mut node.nonlinear.features.region.extents);
        swap(&mut self.blame, &mut node.nonlinear.features.blame);
        swap(&mut self.counted, &mut node.counted);
        node.nonlinear.forget_region();
    }
}

struct OpenNode {
    bound: f64,
    slot: usize,
    side: (Split, bool),
}

impl Ord for OpenNode {
    fn cmp(&self, other: &Self) -> Ordering {
        other.bound.total_cmp(&self.bound).then(self.slot.cmp(&other.slot))
    }
}

impl PartialOrd for OpenNode {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for OpenNode {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for OpenNode {}

pub struct Frontier<'a, S: Simd> {
    arena: Arena<'a, S>,
    queue: BinaryHeap<OpenNode>,
    snapshots: Vec<'a, Snapshot<'a, S>>,
    vacant: Vec<'a, usize>,
}

impl<'a, S: Simd> Frontier<'a, S> {
    pub fn new(arena: Arena<'a, S>) -> Self {
        Self {
            arena,
            queue: BinaryHeap::new(),
            snapshots: arena.vector(0),
            vacant: arena.vector(0),
        }
    }

    pub fn best_bound(&self) -> f64 {
        self.queue.peek().map_or(f64::INFINITY, |entry| entry.bound)
    }

    /// Keeps the child of `node` on one side of a split for later.
    pub fn push(&mut self, node: &Node<'a, S>, side: (Split, bool)) {
        let slot = self.vacant.pop().unwrap_or(self.snapshots.len());
        if slot == self.snapshots.len() {
            self.snapshots.push(Snapshot::blank(self.arena, node));
        }
        self.snapshots[slot].save(node);
        self.queue.push(OpenNode { bound: node.bound, slot, side });
    }

    /// Makes `node` the parent of the open node with the least bound, if that is below `cutoff`.
    pub fn pop(&mut self, node: &mut Node<'a, S>, cutoff: f64) -> Option<(Split, bool)> {
        if self.best_bound() >= cutoff {
            return None;
        }
        let OpenNode { bound, slot, side } = self.queue.pop()?;
        self.snapshots[slot].restore(node);
        self.vacant.push(slot);
        node.bound = bound;
        Some(side)
    }
}
