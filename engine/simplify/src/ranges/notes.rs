//! What the instructions of a block show by having run: assumptions, and pointers that were read or written through.

use backedge_ir::{Block, Flags, Inst, Intrinsic, Opcode, Value};
use rustc_hash::FxHashMap;

use super::{Answer, Fact, Solver};

/// How many assumptions of one block, and how many offsets of one pointer, are looked at.
const LIMIT: usize = 32;

#[derive(Clone, Default)]
pub(super) struct Notes {
    assumptions: Vec<Inst>,
    /// The first access through each pointer.
    accesses: FxHashMap<Value, Inst>,
}

impl Solver<'_> {
    pub(super) fn noted_before(&mut self, value: Value, place: Inst) -> Answer {
        let (body, mut fact) = (self.code.body, Fact::Unknown);
        let block = body.block_of(place);
        let has_run =
            |inst: Inst| body.has_inst(inst) && body.block_of(inst) == block && body.comes_before(inst, place);
        if self.code.is_pointer(value) && self.code.null_is_invalid(value) {
            let object = self.object_of(value);
            if self.notes(block).accesses.get(&object).is_some_and(|&access| has_run(access)) {
                fact = self.not_null(value);
            }
        }
        for assumption in self.notes(block).assumptions.clone().into_iter().filter(|&inst| has_run(inst)) {
            fact = fact.and(self.given(value, body.operand(assumption, 1), true, assumption)?);
        }
        Ok(fact)
    }

    fn notes(&mut self, block: Block) -> &Notes {
        let notes = self.blocks[block].notes.take().unwrap_or_else(|| Box::new(self.read_notes(block)));
        self.blocks[block].notes.insert(notes)
    }

    fn read_notes(&self, block: Block) -> Notes {
        let (body, mut notes) = (self.code.body, Notes::default());
        for inst in body.insts(block).filter(|&inst| !body[inst].flags.contains(Flags::VOLATILE)) {
            let accessed = match (body.opcode(inst), self.code.intrinsic(inst.into())) {
                (Opcode::Load, _) => body.operands(inst),
                (Opcode::Store, _) => &body.operands(inst)[1..],
                (_, Some((Intrinsic::Assume, _))) if notes.assumptions.len() < LIMIT => {
                    notes.assumptions.push(inst);
                    continue;
                }
                _ => continue,
            };
            notes.accesses.entry(self.object_of(accessed[0])).or_insert(inst);
        }
        notes
    }

    /// An offset within bounds is null exactly if its base is.
    fn object_of(&self, pointer: Value) -> Value {
        let base = |&pointer: &Value| {
            let [base] = self.code.parts(pointer, Opcode::GetElementPtr)?;
            self.code.flags(pointer).contains(Flags::INBOUNDS).then_some(base)
        };
        std::iter::successors(Some(pointer), base).take(LIMIT).last().unwrap_or(pointer)
    }
}
