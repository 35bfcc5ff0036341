//! Peeling a loop's header into its preheader, so that the loop is entered one block further on.

use backedge_analysis::{Loop, branch_weights};
use backedge_ir::{Block, Const, Edge, Inst, Opcode, Position, Type, Use, Value, sym};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Editor;
use crate::{Derived, Mark};

/// The blocks that take part in a rotation. The loop is in LCSSA form, and its header ends in a `br` to the exit and
/// to the new header, which has no other predecessor.
#[derive(Clone, Copy, Debug)]
pub struct Rotation {
    pub preheader: Block,
    pub header: Block,
    pub latch: Block,
    pub new_header: Block,
    pub exit: Block,
}

/// What each value of the header is on the first trip.
#[derive(Default)]
struct FirstTrip(FxHashMap<Inst, Value>);

impl FirstTrip {
    fn of(&self, value: Value) -> Value {
        value.as_inst().and_then(|inst| self.0.get(&inst).copied()).unwrap_or(value)
    }
}

/// A loop that is reached is taken to be skipped once in this many times, if its profile allows.
const SKIP_ODDS: u64 = 128;

impl Editor<'_, '_> {
    /// Rotates a loop. `fold` may give the value that an instruction has with other operands, which saves a copy.
    /// The preheader becomes the guard; its test may be constant.
    pub fn rotate(&mut self, rotation: Rotation, mut fold: impl FnMut(&mut Self, Inst, &[Value]) -> Option<Value>) {
        let Rotation { preheader, header, latch, new_header, exit } = rotation;
        let hints = self.watch_hints([latch, header]).with_header_moved(header, new_header);
        self.fold_single_entry_phis(new_header);
        let first_trip = self.copy_header(rotation, &mut fold);

        let (guard, test) = (self.body.terminator(preheader), self.body.terminator(header));
        let mut data = self.body[test];
        if !self.copies_hints_blindly() {
            data.attachments = self.context.with_attached(data.attachments, sym::LLVM_LOOP, None);
        }
        self.truncate_operands(guard, 0);
        self.set_data(guard, data);
        for index in 0..3 {
            let operand = first_trip.of(self.body.operand(test, index));
            self.push_operand(guard, operand);
        }
        self.forget_edge(preheader, header);
        for phi in self.phis(exit) {
            let value = first_trip.of(self.body.operand(phi, self.incoming_index(phi, header)));
            self.add_incoming(phi, value, preheader);
        }
        for inst in self.body.insts(header).collect::<Vec<_>>() {
            self.join_in_new_header(rotation, inst, first_trip.of(inst.into()));
        }

        self.dominators.get_mut().expect("the loop came from the analyses").rotated(preheader, header, latch);
        self.loops.get_mut().expect("the loop came from the analyses").rotated(Loop { header }, new_header);
        let after_latch = self.body.next_block(latch);
        if after_latch != Some(header) {
            self.place_block(header, after_latch);
        }
        self.mark(Mark::HeaderMoved { from: header, to: new_header });
        self.share_weights(rotation);
        self.settle_hints(hints, None);
    }

    fn copy_header(
        &mut self,
        Rotation { preheader, header, .. }: Rotation,
        fold: &mut impl FnMut(&mut Self, Inst, &[Value]) -> Option<Value>,
    ) -> FirstTrip {
        let end = Position::Before(self.body.terminator(preheader));
        let mut first_trip = FirstTrip::default();
        let mut contents: Vec<_> = self.body.insts_and_debug_records(header).collect();
        contents.pop();
        for inst in contents {
            let data = self.body[inst];
            if data.opcode == Opcode::Phi {
                first_trip.0.insert(inst, self.body.operand(inst, self.incoming_index(inst, preheader)));
            } else if self.can_leave_header(inst, header) {
                self.place_inst(inst, end);
            } else {
                let operands: SmallVec<[_; 4]> =
                    self.body.operands(inst).iter().map(|&operand| first_trip.of(operand)).collect();
                let folded = (data.ty != Type::VOID).then(|| fold(self, inst, &operands)).flatten();
                // The folder sees the old graph, so it may offer a value of the header itself.
                let folded = folded
                    .filter(|&value| !self.is_in_loop(Loop { header }, value) && !self.would_escape(value, preheader));
                let needs_copy = folded.is_none() || self.body.has_side_effects(self.context, inst);
                let copy = needs_copy.then(|| self.insert(data, Derived::from(inst, ""), &operands, end).into());
                first_trip.0.extend(folded.or(copy).map(|value| (inst, value)));
            }
        }
        first_trip
    }

    /// Whether `inst` gives the same result on every trip, so that the first is enough.
    fn can_leave_header(&self, inst: Inst, header: Block) -> bool {
        !matches!(self.body.opcode(inst), Opcode::Alloca | Opcode::Debug)
            && self.body.memory_effects(self.context, inst).is_empty()
            && !self.function_has(sym::PRESPLITCOROUTINE)
            && !self.body.operands(inst).iter().any(|&operand| self.is_in_loop(Loop { header }, operand))
    }

    /// The rest of the loop now sees `inst` from the guard on the first trip, and from the old header after that.
    fn join_in_new_header(
        &mut self,
        Rotation { preheader, header, new_header, .. }: Rotation,
        inst: Inst,
        first: Value,
    ) {
        let is_elsewhere = |&operand: &Use| self.body.block_of_use(operand) != header;
        let uses: SmallVec<[_; 8]> = self.body.uses(inst).filter(is_elsewhere).collect();
        let debug_uses: SmallVec<[_; 2]> = self.body.debug_uses(inst).filter(is_elsewhere).collect();
        if uses.is_empty() && debug_uses.is_empty() {
            return;
        }
        let poison = self.poison_like(inst);
        let mut joined = poison;
        if !uses.is_empty() {
            let ty = self.body[inst].ty;
            let phi = self.create_phi(ty, Derived::from(inst, ""), Position::Start(new_header));
            self.add_incoming(phi, first, preheader);
            self.add_incoming(phi, inst, header);
            joined = phi.into();
        }
        uses.into_iter().for_each(|operand| self.set_operand(operand, joined));
        for operand in debug_uses {
            let is_inside = self.loops().contains(Loop { header }, self.body.block_of(operand.user));
            self.set_operand(operand, if is_inside { joined } else { poison });
        }
    }

    /// Shares the header's counts between the guard and the latch, so that as much enters, goes round and leaves as before.
    fn share_weights(&mut self, Rotation { preheader, header, exit, .. }: Rotation) {
        let Some(weights) = branch_weights(self.context, self.body, header) else { return };
        let exit_index = usize::from(self.body.target(Edge { from: header, index: 1 }) == exit);
        let (mut leaves, mut stays) = (u64::from(weights[exit_index]), u64::from(weights[1 - exit_index]));
        let entering_test = Value::from(if exit_index == 0 { Const::FALSE } else { Const::TRUE });
        let is_always_entered = self.body.operand(self.body.terminator(preheader), 0) == entering_test;
        let skips = if leaves == 0 || is_always_entered {
            0
        } else if stays < leaves {
            leaves - stays
        } else {
            while leaves < SKIP_ODDS && stays < 1 << 31 {
                (leaves, stays) = (2 * leaves, 2 * stays);
            }
            1
        };
        let enters = leaves - skips;
        let (guard, latch) = match (leaves, stays) {
            (0, 1..) => ([0, 1], [0, stays]),
            (1.., 0) => ([1, 0], [1, 0]),
            _ => ([skips, enters], [enters, stays.saturating_sub(enters)]),
        };
        for (block, mut weights) in [(preheader, guard), (header, latch)] {
            weights.swap(0, exit_index);
            self.set_weights(block, &weights);
        }
    }
}
