//! What a concrete is for, as a short list of named limits.

use std::sync::LazyLock;

use indexmap::IndexMap;
use serde::Deserialize;

use super::limits::{Quantity, Side};
use super::schema::Use;
use crate::concrete::Consistency;
use crate::standards::by_size;
use crate::text::Source;

/// By the name of a quantity: pairs of a largest aggregate in mm and the bound from that size up.
type Bounds = IndexMap<String, Vec<(f64, f64)>>;

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
struct Entry {
    source: String,
    consistency: Option<Consistency>,
    /// Whether its blend is a little finer.
    pumped: bool,
    min: Bounds,
    max: Bounds,
}

static USES: LazyLock<IndexMap<Use, Entry>> = LazyLock::new(|| {
    Source::new(None, include_str!("uses.toml")).deserialize().expect("the uses are tested")
});

impl Use {
    /// The consistency that it is cast at unless the job says otherwise.
    pub(super) fn consistency(self) -> Option<Consistency> {
        USES[&self].consistency
    }

    /// Whether it needs the middle sizes of aggregate.
    pub(crate) fn is_pumped(self) -> bool {
        USES[&self].pumped
    }

    /// Its bounds for a largest aggregate in mm, each with its source.
    pub(crate) fn bounds(
        self,
        size: f64,
    ) -> impl Iterator<Item = (Quantity, Side, f64, &'static str)> {
        let entry = &USES[&self];
        [(Side::Min, &entry.min), (Side::Max, &entry.max)].into_iter().flat_map(
            move |(side, bounds)| {
                bounds.iter().filter_map(move |(name, table)| {
                    Some((
                        Quantity::named(name)?,
                        side,
                        by_size(table, size)?,
                        entry.source.as_str(),
                    ))
                })
            },
        )
    }
}
