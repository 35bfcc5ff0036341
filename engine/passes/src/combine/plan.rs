//! What a rule wants done, and doing it.

use backedge_ir::{Block, Body, Inst, InstData, Name, Opcode, Position, Use, Value};
use backedge_rewrite::Editor;
use cranelift_entity::EntityRef;
use smallvec::SmallVec;

use super::worklist::Worklist;
use crate::scalar::dce;

/// An instruction that does not exist yet. It already goes by the id that it will get, so it can be an operand.
pub(super) struct Draft {
    pub data: InstData,
    pub operands: SmallVec<[Value; 4]>,
    pub before: Inst,
}

/// A change to something other than the instruction that the rule is about.
pub(super) enum Change {
    Erase(Inst),
    Replace(Inst, Value),
    Amend(Inst, InstData),
    SetOperand(Use, Value),
    /// Makes the branch that ends a block test the opposite condition.
    SwapBranch(Block, Value),
    MoveBefore(Inst, Inst),
    /// The first instruction takes over the uses of the second.
    MergePromises(Inst, Inst),
    /// The first instruction now runs in place of the second too.
    MergeMovedPromises(Inst, Inst),
}

#[derive(Default)]
pub(super) struct Plan {
    pub drafts: Vec<Draft>,
    pub changes: Vec<Change>,
    /// Instructions that lose a use in the step under way.
    released: Vec<Inst>,
}

pub(super) fn operands_of(body: &Body, inst: Inst) -> SmallVec<[Inst; 4]> {
    body.operands(inst).iter().filter_map(|operand| operand.as_inst()).collect()
}

impl Plan {
    pub fn is_empty(&self) -> bool {
        self.drafts.is_empty() && self.changes.is_empty()
    }

    pub fn clear(&mut self) {
        self.drafts.clear();
        self.changes.clear();
    }

    /// Replaces `inst` by `result`, which may be `inst` itself, and erases what dies of it.
    pub fn carry_out(&mut self, edit: &mut Editor<'_, '_>, inst: Inst, result: Value, worklist: &mut Worklist) {
        let first_new = edit.body().inst_id_limit();
        let is_last = result.as_inst().is_some_and(|new| new.index() + 1 == first_new + self.drafts.len());
        let in_place = self.drafts.pop_if(|draft| is_last && can_overwrite(edit.body(), inst, draft));
        for Draft { data, operands, before } in self.drafts.drain(..) {
            let new = edit.emit(data, &operands, "", before);
            edit.amend(new, |new| new.location = data.location.or(new.location));
        }
        let made = (first_new..edit.body().inst_id_limit()).map(Inst::new);
        for change in std::mem::take(&mut self.changes) {
            self.make(edit, change, worklist);
        }
        match in_place {
            Some(draft) => self.overwrite(edit, inst, draft, worklist),
            None if result == inst.into() => worklist.push(edit.body(), inst),
            None => self.replace(edit, inst, result, result.as_inst().filter(|new| new.index() >= first_new), worklist),
        }
        made.clone().rev().for_each(|new| worklist.push(edit.body(), new));
        self.released.extend(made.filter(|&new| !edit.body().is_used(new)));
        while let Some(released) = self.released.pop() {
            if dce::is_dead(edit, released) {
                self.erase(edit, released);
            } else {
                worklist.push_released(edit.body(), released);
            }
        }
    }

    fn overwrite(&mut self, edit: &mut Editor<'_, '_>, inst: Inst, draft: Draft, worklist: &mut Worklist) {
        edit.amend(inst, |data| *data = InstData { name: data.name, location: data.location, ..draft.data });
        for (index, &operand) in draft.operands.iter().enumerate() {
            self.set_operand(edit, Use { user: inst, index }, operand);
        }
        worklist.push_users(edit.body(), inst);
        worklist.push(edit.body(), inst);
    }

    /// The `heir` takes the name.
    fn replace(&mut self, edit: &mut Editor<'_, '_>, old: Inst, new: Value, heir: Option<Inst>, queue: &mut Worklist) {
        queue.push_users(edit.body(), old);
        edit.replace_uses(old, new);
        let name = edit.body()[old].name;
        if heir.is_some() || dce::is_dead(edit, old) {
            self.erase(edit, old);
        }
        if let Some(heir) = heir.filter(|_| name != Name::None) {
            edit.amend(heir, |data| data.name = name);
        }
    }

    fn make(&mut self, edit: &mut Editor<'_, '_>, change: Change, worklist: &mut Worklist) {
        match change {
            Change::Erase(inst) => self.erase(edit, inst),
            Change::Replace(old, new) => self.replace(edit, old, new, None, worklist),
            Change::Amend(inst, data) => {
                edit.amend(inst, |old| *old = data);
                worklist.push_users(edit.body(), inst);
            }
            Change::SetOperand(operand, value) => {
                self.set_operand(edit, operand, value);
                worklist.push(edit.body(), operand.user);
            }
            Change::SwapBranch(block, opposite) => {
                self.released.extend(operands_of(edit.body(), edit.body().terminator(block)));
                edit.swap_branch(block, opposite);
            }
            Change::MoveBefore(inst, place) => {
                edit.move_inst(inst, Position::Before(place));
                forget_in_earlier_records(edit, inst);
                operands_of(edit.body(), inst).into_iter().for_each(|it| worklist.push_released(edit.body(), it));
            }
            Change::MergePromises(kept, other) => edit.merge_promises(kept, other),
            Change::MergeMovedPromises(kept, other) => edit.merge_moved_promises(kept, other),
        }
    }

    fn set_operand(&mut self, edit: &mut Editor<'_, '_>, operand: Use, value: Value) {
        let old = edit.body().operand(operand.user, operand.index);
        if old != value {
            self.released.extend(old.as_inst());
            edit.set_operand(operand, value);
        }
    }

    fn erase(&mut self, edit: &mut Editor<'_, '_>, inst: Inst) {
        if edit.body().has_inst(inst) {
            self.released.extend(operands_of(edit.body(), inst));
            edit.erase(inst);
        }
    }
}

/// An instruction that keeps its kind keeps its identity, so that the step reads as an edit of one line.
fn can_overwrite(body: &Body, inst: Inst, draft: &Draft) -> bool {
    (draft.data.opcode, draft.data.ty, draft.before) == (body.opcode(inst), body[inst].ty, inst)
        && draft.data.opcode != Opcode::Phi
        && draft.operands.len() == body.operands(inst).len()
}

/// A debug record cannot speak of a value that is now computed after it.
fn forget_in_earlier_records(edit: &mut Editor<'_, '_>, moved: Inst) {
    let (body, dominators) = (edit.body(), edit.dominators());
    let is_early = |record: &Use| !dominators.dominates(body.block_of(moved), body.block_of(record.user));
    for record in body.debug_uses(moved).filter(is_early).collect::<Vec<_>>() {
        let nothing = edit.poison_like(moved);
        edit.set_operand(record, nothing);
    }
}
