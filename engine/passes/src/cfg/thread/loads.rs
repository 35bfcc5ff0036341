//! A test of a load whose value some predecessors have just loaded or stored becomes a test of a phi.

use backedge_ir::{Block, Edge, Inst, InstData, Opcode, Position, Value};
use backedge_memory::{Dependence, Location};
use backedge_rewrite::{Derived, Editor, PassCx, View, reasons};
use backedge_simplify::ValueRanges;
use rustc_hash::FxHashMap;

use super::Threader;

reasons! {
    just_accessed(load: Inst, earlier: Inst) = "Reuse the value of {load}", "{earlier} has just accessed the same place, and nothing since may change it.";
    available(load: Inst, count: usize, total: usize) = "Replace {load} with a phi",
        "{count} of the {total} edges into its block have just loaded or stored that value, so the test of it may be known there.";
}

/// How many instructions back an access of the same place is looked for.
const REACH: usize = 6;

impl Threader<'_, '_> {
    pub(super) fn reuse_loaded_value(&mut self, block: Block) -> bool {
        let (body, tested) = (self.cx.body(), self.tested_unfrozen(block));
        let is_comparison = |&test: &Inst| {
            matches!(body.opcode(test), Opcode::ICmp | Opcode::FCmp) && body.operand(test, 1).as_const().is_some()
        };
        let value = tested.as_inst().filter(is_comparison).map_or(tested, |test| body.operand(test, 0));
        let Some(load) = body.defined_by(value, Opcode::Load) else { return false };
        let (home, memory) = (body.block_of(load), self.cx.memory());
        let pointer = body.operand(load, 0).as_inst();
        let is_computed_here = pointer.is_some_and(|it| body.block_of(it) == home && body.opcode(it) != Opcode::Phi);
        if body.predecessors(home).len() == 1
            || body.pad(home).is_some()
            || is_computed_here
            || !memory.is_unordered(load)
        {
            return false;
        }
        let Some(location) = memory.accessed(load) else { return false };
        match memory.scan(load, &location, body.insts_before(load).take(REACH)) {
            Some(found) => {
                let Some(earlier) = source(self.cx, load, found) else { return false };
                self.keeping_ranges(&[earlier], |cx| {
                    cx.apply(load, just_accessed(load, earlier), |edit| {
                        let value = take_over(edit, earlier, load, Position::Before(load));
                        edit.replace(load, value);
                    });
                });
                true
            }
            None => body.insts_before(load).nth(REACH).is_none() && self.load_in_predecessors(load, &location),
        }
    }

    fn load_in_predecessors(&mut self, load: Inst, location: &Location) -> bool {
        let (context, body) = (self.cx.context(), self.cx.body());
        let home = body.block_of(load);
        let (mut sources, mut missing) = (FxHashMap::default(), Vec::<Edge>::new());
        let mut earlier = Vec::new();
        for edge in body.edges_into(home) {
            match source_at_end(self.cx, load, location, edge.from) {
                Some(access) => earlier.push(*sources.entry(edge.from).or_insert(access)),
                None => missing.push(edge),
            }
        }
        let always_runs = || body.insts_before(load).all(|inst| !body.may_not_return(context, inst));
        let can_split = |edge: &Edge| body.opcode(body.terminator(edge.from)) != Opcode::IndirectBr;
        if sources.is_empty() || !(missing.is_empty() || always_runs() && missing.iter().all(can_split)) {
            return false;
        }
        let reason = available(load, earlier.len(), earlier.len() + missing.len());
        let frequency = self.profile.of_edges(&missing);
        let mut reloading = None;
        self.keeping_ranges(&earlier, |cx| {
            cx.apply(load, reason, |edit| {
                let mut values = FxHashMap::default();
                reloading = (!missing.is_empty()).then(|| reload(edit, load, &missing));
                values.extend(reloading.map(|copy| (edit.body().block_of(copy), Value::from(copy))));
                let mut inputs = Vec::new();
                for from in edit.body().predecessors(home).collect::<Vec<_>>() {
                    let end = Position::Before(edit.body().terminator(from));
                    inputs.extend([
                        *values.entry(from).or_insert_with(|| take_over(edit, sources[&from], load, end)),
                        from.into(),
                    ]);
                }
                let data = InstData {
                    location: edit.body()[load].location,
                    ..InstData::new(Opcode::Phi, edit.body()[load].ty)
                };
                let phi = edit.insert(data, Derived::from(load, ""), &inputs, Position::Start(home));
                edit.replace(load, phi);
            });
        });
        if let Some(copy) = reloading {
            self.profile.branches_anew(self.cx, self.cx.body().block_of(copy), frequency);
        }
        self.copies += 1;
        true
    }

    /// What was known because of a promise goes if `step` takes that promise off one of `accesses`.
    fn keeping_ranges(&mut self, accesses: &[Inst], step: impl FnOnce(&mut PassCx<'_>)) {
        let promises = |view: &View<'_>| accesses.iter().map(|&inst| view.body()[inst].attachments).collect::<Vec<_>>();
        let before = promises(self.cx);
        step(self.cx);
        if promises(self.cx) != before {
            self.ranges = ValueRanges::default();
        }
    }
}

/// The load or store that has the value which `load` would read at the end of `from`.
fn source_at_end(view: &View<'_>, load: Inst, location: &Location, from: Block) -> Option<Inst> {
    let (body, memory) = (view.body(), view.memory());
    if !view.dominators().is_reachable(from) {
        return None;
    }
    let location =
        Location { address: memory.translate(&location.address, body.block_of(load), from)?, ..location.clone() };
    let only_way_in = |&block: &Block| body.unique_predecessor(block);
    let backwards =
        |block: Block| [body.terminator(block)].into_iter().chain(body.insts_before(body.terminator(block)));
    let path = std::iter::successors(Some(from), only_way_in).flat_map(backwards);
    source(view, load, memory.scan(load, &location, path.take(REACH))?)
}

fn source(view: &View<'_>, load: Inst, found: Dependence) -> Option<Inst> {
    let (memory, Dependence::Covered { by, offset: 0 }) = (view.memory(), found) else { return None };
    let (ty, wanted) = (memory.access(by)?.1, view.body()[load].ty);
    let fits = ty == wanted || view.context().is_valid_cast(Opcode::BitCast, ty, wanted);
    // An atomic load may not take its value from a plain access.
    (fits && (memory.ordering(by).is_some() || memory.ordering(load).is_none())).then_some(by)
}

/// The value that `access` loaded or stored, made fit at `position` to stand for `load`.
fn take_over(edit: &mut Editor<'_, '_>, access: Inst, load: Inst, position: Position) -> Value {
    let value = if edit.body().opcode(access) == Opcode::Store {
        edit.body().operand(access, 0)
    } else {
        edit.merge_promises(access, load);
        access.into()
    };
    let ty = edit.body()[load].ty;
    if edit.type_of(value) == ty {
        return value;
    }
    edit.insert(InstData::new(Opcode::BitCast, ty), Derived::from(load, ".cast"), &[value], position).into()
}

/// A copy of `load` in a block that only `edges` run through.
fn reload(edit: &mut Editor<'_, '_>, load: Inst, edges: &[Edge]) -> Inst {
    let (body, home) = (edit.body(), edit.body().block_of(load));
    let block = match edges {
        [only] if body.opcode(body.terminator(only.from)) == Opcode::Br => only.from,
        _ => edit.interpose(edges, Derived::from(home, ".reload"), Some(home), ".ph"),
    };
    let (body, pointer) = (edit.body(), edit.body().operand(load, 0));
    let own_phi = body.defined_by(pointer, Opcode::Phi).filter(|&phi| body.block_of(phi) == home);
    let pointer = own_phi.and_then(|phi| body.incoming_from(phi, block)).unwrap_or(pointer);
    edit.insert(body[load], Derived::from(load, ".pr"), &[pointer], Position::Before(body.terminator(block)))
}
