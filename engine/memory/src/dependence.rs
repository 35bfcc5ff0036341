//! Where the value that a load reads comes from.

use std::collections::hash_map::Entry;

use backedge_ir::{AtomicOrdering, Block, Detail, Inst, Intrinsic, Opcode, Traits, Value, sym};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::{Alias, Location, Memory};

/// How many instructions of one block are searched.
pub const SCAN_BUDGET: usize = 100;

/// How many blocks are searched for one load.
const BLOCK_BUDGET: usize = 200;

/// How many blocks most searches stay within.
const USUAL_BLOCKS: usize = 14;

/// How many instructions are searched on the paths between two.
const PATH_BUDGET: usize = 1000;

/// Through how many offsets a pointer is followed before it is taken apart in full.
const QUICK_DEPTH: usize = 4;

/// The nearest thing that decides what a location holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dependence {
    /// A load, store, `memset`, `memcpy` or `memmove` of all of it, which lies `offset` bytes into that access.
    Covered { by: Inst, offset: u64 },
    /// The allocation of its object, or the start of that object's life.
    Allocated(Inst),
    /// The `select` that picks its address.
    Selected(Inst),
    /// Something that may write to it.
    Clobbered(Inst),
    /// The function starts, the address cannot be followed, or the budget ran out.
    Unknown,
}

/// What decides a location at the end of one block.
#[derive(Clone, Debug)]
pub struct Reaching {
    pub block: Block,
    pub dependence: Dependence,
    /// The location, in terms of the values of that block.
    pub location: Location,
}

impl Memory<'_> {
    /// What the unordered `load` depends on in its own block. `None` if that block leaves its location alone.
    pub fn local_dependence(&self, load: Inst) -> Option<Dependence> {
        self.scan(load, &self.accessed(load)?, self.body.insts_before(load))
    }

    /// What `load` would depend on if it read `location` after `insts`, which are given last first.
    pub fn scan(&self, load: Inst, location: &Location, insts: impl Iterator<Item = Inst>) -> Option<Dependence> {
        let base = location.address.base.as_inst();
        for (count, inst) in insts.enumerate() {
            if count == SCAN_BUDGET {
                return Some(Dependence::Unknown);
            }
            let opcode = self.body.opcode(inst);
            if Some(inst) == base {
                if self.fresh_contents(inst).is_some() {
                    return Some(Dependence::Allocated(inst));
                }
                if opcode == Opcode::Select && location.address.is_constant() && location.address.offset == 0 {
                    return Some(Dependence::Selected(inst));
                }
            }
            if opcode.is(Traits::READS | Traits::WRITES)
                && let Some(found) = self.dependence_on(inst, load, location)
            {
                return Some(found);
            }
        }
        None
    }

    fn dependence_on(&self, inst: Inst, load: Inst, location: &Location) -> Option<Dependence> {
        if self.is_plainly_elsewhere(inst, location.address.base) {
            return None;
        }
        let covered = |own: &Location| {
            let same_type = || self.access(inst).is_some_and(|(_, ty)| ty == self.body[load].ty);
            let whole = || (own.address.distance_from(&location.address) == Some(0) && same_type()).then_some(0);
            own.offset_of(location).or_else(whole).map(|offset| Dependence::Covered { by: inst, offset })
        };
        let ordering = self.ordering(inst);
        // Plain accesses may move up past a release, but not past an acquire.
        let is_passable = match ordering {
            None | Some(AtomicOrdering::Unordered) => true,
            Some(AtomicOrdering::Monotonic | AtomicOrdering::Release) => self.is_plain(load),
            Some(_) => self.is_plain(load) && self.body.opcode(inst) == Opcode::Store,
        };
        let may_write = match self.body.opcode(inst) {
            Opcode::Load if is_passable => {
                return self
                    .may_have_base(self.body.operand(inst, 0), location.address.base)
                    .then(|| covered(&self.accessed(inst)?))?;
            }
            Opcode::Store if is_passable => {
                let own = self.accessed(inst)?;
                match self.alias(&own, location) {
                    Alias::No => false,
                    Alias::At(_) if covered(&own).is_some() => return covered(&own),
                    _ => !self.is_immutable(location) && !self.puts_back(inst, location),
                }
            }
            Opcode::Fence if ordering == Some(AtomicOrdering::Release) => false,
            Opcode::Call if self.marked_object(inst, Intrinsic::LifetimeStart) == Some(location.address.base) => {
                return Some(Dependence::Allocated(inst));
            }
            Opcode::Call if self.may_write(inst, location) => {
                let is_plain = self.transfer(inst).is_some_and(|transfer| !transfer.is_volatile);
                if let Some(found) = self.written(inst).filter(|_| is_plain).and_then(|own| covered(&own)) {
                    return Some(found);
                }
                true
            }
            Opcode::Call => false,
            _ => self.may_write(inst, location),
        };
        let is_invariant = || self.context.attached(self.body[load].attachments, sym::INVARIANT_LOAD).is_some();
        (may_write && !is_invariant()).then_some(Dependence::Clobbered(inst))
    }

    /// A quick way to tell most plain accesses and lifetime markers that are to another variable than `base`.
    fn is_plainly_elsewhere(&self, inst: Inst, base: Value) -> bool {
        let is_slot = |value| self.body.defined_by(value, Opcode::Alloca).is_some();
        let is_variable = |value| is_slot(value) || self.as_global(value).is_some() && self.is_identified(value);
        let is_access = match self.body.opcode(inst) {
            Opcode::Store => self.is_plain(inst),
            _ => matches!(
                self.body.intrinsic(self.context, inst),
                Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd)
            ),
        };
        let Some(&pointer) = self.body.operands(inst).last().filter(|_| is_access) else { return false };
        let own = self.body.defined_by(pointer, Opcode::GetElementPtr).map_or(pointer, |it| self.body.operand(it, 0));
        own != base && (is_variable(base) && is_variable(own) || base.as_arg().is_some() && is_slot(own))
    }

    /// A quick way to tell most pointers that have another base.
    fn may_have_base(&self, mut pointer: Value, base: Value) -> bool {
        for _ in 0..QUICK_DEPTH {
            match pointer.as_inst().map(|inst| (self.body.opcode(inst), inst)) {
                _ if pointer == base => break,
                Some((Opcode::GetElementPtr, inst)) => pointer = self.body.operand(inst, 0),
                Some((opcode, _)) => return !matches!(opcode, Opcode::Load | Opcode::Alloca),
                None => return pointer.as_const().is_some() && base.as_const().is_some(),
            }
        }
        true
    }

    /// Whether `store` writes what has just been read from `location`, so that it does no harm if it hits there.
    /// Accesses that are aligned to their size overlap wholly or not at all.
    fn puts_back(&self, store: Inst, location: &Location) -> bool {
        let body = self.body;
        let is_aligned = |inst: Inst| matches!(body[inst].detail, Detail::Access(access) if location.extent.bytes().is_some_and(|size| access.align.bytes() >= size));
        body.defined_by(body.operand(store, 0), Opcode::Load).is_some_and(|load| {
            body.block_of(load) == body.block_of(store)
                && [load, store].into_iter().all(is_aligned)
                && self
                    .accessed(load)
                    .is_some_and(|own| own.extent == location.extent && own.offset_of(location) == Some(0))
                && self.is_clear_between(load, store, |other| self.may_write(other, location))
        })
    }

    /// For a load that has no local dependence: what decides its location on each path to its block. The address is
    /// followed through phis. `None` if nothing can be said, or the budget runs out.
    pub fn dependences(&self, load: Inst) -> Option<Vec<Reaching>> {
        let seen = FxHashMap::with_capacity_and_hasher(USUAL_BLOCKS, Default::default());
        let mut search = Search { memory: *self, seen, pending: Vec::new(), found: Vec::new() };
        if !search.enter_predecessors(self.body.block_of(load), &self.accessed(load)?) {
            return None;
        }
        while let Some((block, location)) = search.pending.pop() {
            if search.seen.len() > BLOCK_BUDGET {
                return None;
            }
            let last = self.body.terminator(block);
            let dependence = match self.scan(load, &location, [last].into_iter().chain(self.body.insts_before(last))) {
                Some(dependence) => dependence,
                None if search.enter_predecessors(block, &location) => continue,
                None => Dependence::Unknown,
            };
            search.found.push(Reaching { block, dependence, location });
        }
        Some(search.found)
    }
}

impl Memory<'_> {
    /// Whether nothing that `disturbs` can run between the last run of `first` and `second`, which it dominates. False
    /// if the budget runs out.
    pub fn is_clear_between(&self, first: Inst, second: Inst, mut disturbs: impl FnMut(Inst) -> bool) -> bool {
        let body = self.body;
        let (mut seen, mut pending) = (FxHashSet::default(), SmallVec::<[_; 8]>::from_slice(&[(second, false)]));
        let mut budget = PATH_BUDGET;
        'blocks: while let Some((last, is_included)) = pending.pop() {
            for inst in is_included.then_some(last).into_iter().chain(body.insts_before(last)) {
                if inst == first {
                    continue 'blocks;
                }
                budget -= 1;
                if budget == 0 || body.opcode(inst).is(Traits::READS | Traits::WRITES) && disturbs(inst) {
                    return false;
                }
            }
            let sources = body.predecessors(body.block_of(last));
            if sources.len() > budget {
                return false;
            }
            let fresh = sources.filter(|&from| self.dominators.is_reachable(from) && seen.insert(from));
            pending.extend(fresh.map(|from| (body.terminator(from), true)));
        }
        true
    }
}

struct Search<'a> {
    memory: Memory<'a>,
    /// The address that is asked about at the end of each block.
    seen: FxHashMap<Block, crate::Address>,
    pending: Vec<(Block, Location)>,
    found: Vec<Reaching>,
}

impl Search<'_> {
    /// Fails, and changes nothing, if the address is lost here, or if a block would be asked about two addresses.
    fn enter_predecessors(&mut self, block: Block, location: &Location) -> bool {
        let Memory { body, dominators, .. } = self.memory;
        if block == body.entry() || body.predecessors(block).len() > BLOCK_BUDGET {
            return false;
        }
        let kept = self.pending.len();
        for from in body.predecessors(block).filter(|&from| dominators.is_reachable(from)) {
            let address = self.memory.translate(&location.address, block, from);
            let agrees = address.is_some_and(|address| match self.seen.entry(from) {
                Entry::Occupied(asked) => asked.get().distance_from(&address) == Some(0),
                Entry::Vacant(slot) => {
                    slot.insert(address.clone());
                    self.pending.push((from, Location { address, ..*location }));
                    true
                }
            });
            if !agrees {
                self.pending.drain(kept..).for_each(|(entered, _)| drop(self.seen.remove(&entered)));
                return false;
            }
        }
        true
    }
}
