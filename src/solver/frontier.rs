//! The open nodes, best bound first, stored end to end in two growing arrays.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use fearless_simd::prelude::*;

use super::node::Node;
use crate::lanes::Block;

struct Entry {
    bound: f64,
    slot: usize,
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

pub struct Frontier<S: Simd> {
    queue: BinaryHeap<Entry>,
    vacant: Vec<usize>,
    /// How many blocks a node takes.
    stride: usize,
    states: Vec<Block<S>>,
    bases: Vec<usize>,
}

impl<S: Simd> Frontier<S> {
    pub fn new(node: &mut Node<S>) -> Self {
        let mut stride = 0;
        node.visit_state(|part| stride += part.len());
        Self {
            queue: BinaryHeap::new(),
            vacant: Vec::new(),
            stride,
            states: Vec::new(),
            bases: Vec::new(),
        }
    }

    pub fn best_bound(&self) -> f64 {
        self.queue.peek().map_or(f64::INFINITY, |entry| entry.bound)
    }

    pub fn bytes(&self) -> usize {
        size_of_val(self.states.as_slice())
    }

    /// Stores a copy of `node` and returns its slot, which is not yet in the queue.
    #[inline(always)]
    pub fn store(&mut self, node: &mut Node<S>) -> usize {
        let basis = &node.lp.vertex.basis;
        let Some(slot) = self.vacant.pop() else {
            self.bases.extend_from_slice(basis);
            node.visit_state(|part| self.states.extend_from_slice(part));
            return self.states.len() / self.stride - 1;
        };
        self.bases[slot * basis.len()..][..basis.len()].copy_from_slice(basis);
        let mut start = slot * self.stride;
        node.visit_state(|part| {
            self.states[start..][..part.len()].copy_from_slice(part);
            start += part.len();
        });
        slot
    }

    /// Copies a stored node's state back, all but its vertex, and frees the slot.
    #[inline(always)]
    pub fn take(&mut self, slot: usize, node: &mut Node<S>) {
        let mut start = slot * self.stride;
        node.visit_state(|part| {
            part.copy_from_slice(&self.states[start..][..part.len()]);
            start += part.len();
        });
        self.vacant.push(slot);
    }

    #[inline(always)]
    pub fn push(&mut self, node: &mut Node<S>) {
        let slot = self.store(node);
        self.queue.push(Entry { bound: node.bound, slot });
    }

    /// Makes `node` the open node with the least bound, if that is below `cutoff`.
    #[inline(always)]
    pub fn pop(&mut self, node: &mut Node<S>, cutoff: f64) -> bool {
        let Some(Entry { bound, slot }) = self.queue.pop().filter(|entry| entry.bound < cutoff)
        else {
            self.queue.clear();
            return false;
        };
        self.take(slot, node);
        let dimensions = node.lp.vertex.basis.len();
        node.lp.vertex.rebuild(&node.lp.rows, &self.bases[slot * dimensions..][..dimensions]);
        node.bound = bound;
        true
    }
}
