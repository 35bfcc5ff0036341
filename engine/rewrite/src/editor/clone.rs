//! Copying a set of blocks.

use backedge_ir::{Block, Inst, InstData, Name, Opcode, Position, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Editor;
use crate::Derived;

/// Which copy belongs to which original.
#[derive(Default)]
pub struct Cloned(pub(super) FxHashMap<Value, Value>);

impl Cloned {
    /// The copy of `value`, or `value` itself if it is from outside the region.
    pub fn value(&self, value: impl Into<Value>) -> Value {
        let value = value.into();
        self.0.get(&value).copied().unwrap_or(value)
    }

    /// The copy of `block`, or `block` itself if it is outside the region.
    pub fn block(&self, block: Block) -> Block {
        self.value(block).as_block().expect("the copy of a block is a block")
    }

    /// The copy of `inst`, or `inst` itself if it is outside the region.
    pub fn inst(&self, inst: Inst) -> Inst {
        self.value(inst).as_inst().expect("the copy of an instruction is an instruction")
    }
}

impl Editor<'_, '_> {
    /// Copies `blocks` to before `next` in the text, adding `suffix` to each name.
    ///
    /// Edges inside the region lead to the copies. Edges out of it lead where they did, and the phis there get inputs
    /// for them. Nothing leads into the copy yet, and its phis have no inputs from outside: the step has to
    /// [redirect](Self::redirect) edges there. Uses outside the region that are not such phis need
    /// [`repair_ssa`](Self::repair_ssa). When the step ends, each loop and its copy have the loop's hint.
    pub fn clone_region(&mut self, blocks: &[Block], suffix: &str, next: Option<Block>) -> Cloned {
        let mut cloned = Cloned::default();
        let mut pairs = Vec::new();
        for &block in blocks {
            let copy = self.create_block(self.name_of_copy(block.into(), suffix), block, next);
            cloned.0.insert(block.into(), copy.into());
            for inst in self.body.insts_and_debug_records(block).collect::<Vec<_>>() {
                let data = self.body[inst];
                let name = if data.name == Name::None {
                    Name::None
                } else {
                    self.fresh_name(self.name_of_copy(inst.into(), suffix))
                };
                let twin = self.create_inst(InstData { name, ..data }, &[], Position::End(copy));
                cloned.0.insert(inst.into(), twin.into());
                pairs.push((inst, twin));
            }
        }
        for (inst, twin) in pairs {
            let operands: SmallVec<[_; 8]> = self.body.operands(inst).into();
            let from_inside = |pair: &&[Value]| cloned.0.contains_key(&pair[1]);
            let kept: SmallVec<[_; 8]> = if self.body.opcode(inst) == Opcode::Phi {
                operands.chunks_exact(2).filter(from_inside).flatten().copied().collect()
            } else {
                operands
            };
            kept.into_iter().for_each(|operand| self.push_operand(twin, cloned.value(operand)));
        }
        for &block in blocks {
            for exit in self.body.successors(block).filter(|&to| cloned.block(to) == to).collect::<SmallVec<[_; 4]>>() {
                for phi in self.phis(exit) {
                    let value = cloned.value(self.body.operand(phi, self.incoming_index(phi, block)));
                    self.add_incoming(phi, value, cloned.block(block));
                }
            }
        }
        self.lift_hints(blocks, |block| Some(cloned.block(block)).filter(|&copy| copy != block));
        cloned
    }

    /// The copy of an unnamed value is unnamed.
    fn name_of_copy<'a>(&self, original: Value, suffix: &'a str) -> Derived<'a> {
        Derived::From(original, if matches!(self.body.name(original), Name::Text(_)) { suffix } else { "" })
    }
}
