//! What one layout tells the next about the left-to-right order in each region.

use rustc_hash::FxHashMap;

use super::layers::{Item, Kind, Layers};
use crate::union::{Identity, Union};

/// By region, where its items were and how many crossings that gave.
#[derive(Default)]
pub(crate) struct Orders {
    centres: FxHashMap<(Identity, Identity, Option<Kind>), i32>,
    crossings: FxHashMap<Identity, i32>,
}

/// What is remembered of one region.
pub(super) struct Recollection {
    /// For each item, the column of its centre.
    pub centres: Vec<Option<i32>>,
    pub crossings: i32,
}

impl Orders {
    pub(super) fn recall(&self, union: &Union, layers: &Layers, region: usize) -> Option<Recollection> {
        let crossings = *self.crossings.get(&union.members[region].identity)?;
        let centres: Vec<_> =
            layers.items.iter().map(|it| self.centres.get(&key(union, region, it)).copied()).collect();
        (2 * centres.iter().flatten().count() >= centres.len()).then_some(Recollection { centres, crossings })
    }

    pub(super) fn note(&mut self, union: &Union, layers: &Layers, region: usize, crossings: i32) {
        self.crossings.insert(union.members[region].identity, crossings);
        self.centres.extend(layers.items.iter().map(|item| (key(union, region, item), item.x + item.width / 2)));
    }
}

fn key(union: &Union, region: usize, item: &Item) -> (Identity, Identity, Option<Kind>) {
    (union.members[region].identity, union.members[item.member].identity, item.is_lane().then_some(item.kind))
}
