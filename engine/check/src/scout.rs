//! A long search for inputs that get far into a function. The short checks of many steps can share what it finds.

use backedge_interpreter::Input;
use backedge_ir::Type;

use crate::{Change, Check, Effort, Side};

pub(crate) const EFFORT: Effort = Effort { inputs: 1000, fuel: 8_000_000 };

/// How many of its inputs one check tries.
const MOST_LEADS: usize = 12;

/// A search under way, or ended.
pub struct Scout {
    /// Of the function against itself, with every block taken as changed.
    search: Check,
    parameters: Vec<Type>,
    has_ended: bool,
}

fn parameters(side: Side<'_>) -> impl Iterator<Item = Type> {
    side.body().args().map(move |arg| side.body()[arg].ty)
}

impl Scout {
    /// Every later call must be given the same `side`.
    pub fn new(side: Side<'_>) -> Self {
        let mut search = Check::new([side; 2], Change::everywhere_in(side.body()), EFFORT);
        search.is_scouting = true;
        Self { search, parameters: parameters(side).collect(), has_ended: false }
    }

    /// Searches until `fuel` is spent. What it finds in the end does not depend on the slices.
    pub fn advance(&mut self, side: Side<'_>, fuel: u64) {
        self.has_ended = self.has_ended || self.search.advance([side; 2], fuel).is_some();
    }

    /// Whether it has nothing more to try.
    pub fn has_ended(&self) -> bool {
        self.has_ended
    }

    /// The inputs most likely to reach `change` in `side`, another state of the function. The likeliest is last.
    pub(crate) fn leads(&self, side: Side<'_>, change: &Change) -> Vec<Input> {
        if !parameters(side).eq(self.parameters.iter().copied()) {
            return Vec::new();
        }
        let mut trails: Vec<_> = self.search.trails.iter().collect();
        let is_changed = |block| change.blocks.iter().any(|blocks| blocks.binary_search(block).is_ok());
        trails.sort_by_cached_key(|(_, blocks)| (blocks.iter().any(is_changed), blocks.len()));
        trails[trails.len().saturating_sub(MOST_LEADS)..].iter().map(|(input, _)| input.clone()).collect()
    }
}
