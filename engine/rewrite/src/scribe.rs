//! Journalling changes that somebody else made, of which only the result is known.

use backedge_ir::{Block, Body, Inst, InstData, Name, Position, Value};

use crate::{Journal, journal::Change};

/// Makes parts of a body read as it is told, and journals only what differs. Unlike the editor, it keeps nothing right.
pub struct Scribe<'a> {
    body: &'a mut Body,
    journal: &'a mut Journal,
}

impl<'a> Scribe<'a> {
    /// `body` is the state at the end of `journal`.
    pub fn new(body: &'a mut Body, journal: &'a mut Journal) -> Self {
        Self { body, journal }
    }

    /// The body as it now is.
    pub fn body(&self) -> &Body {
        self.body
    }

    /// Adds a parameter. That is not journalled: earlier states must be given it too.
    pub fn push_arg(&mut self, data: backedge_ir::ArgData) -> Value {
        self.body.push_arg(data).into()
    }

    /// A new block that has no place yet.
    pub fn create_block(&mut self, name: Name) -> Block {
        self.journal.push(Change::CreateBlock(name));
        self.body.create_block(name)
    }

    /// A new instruction that has no operands and no place yet.
    pub fn create_inst(&mut self, data: InstData) -> Inst {
        self.journal.push_with_data(data, Change::CreateInst);
        self.body.create_inst(data, &[])
    }

    /// Gives `inst` this data and these operands.
    pub fn set_inst(&mut self, inst: Inst, data: InstData, operands: &[Value]) {
        let kept = if self.body.opcode(inst) == data.opcode { operands.len() } else { 0 };
        if self.body.operands(inst).len() > kept {
            self.make(Change::TruncateOperands(inst, kept as u32));
        }
        if self.body[inst] != data {
            self.journal.push_with_data(data, |data| Change::SetData(inst, data));
            self.body.set_data(inst, data);
        }
        for (index, &value) in operands.iter().enumerate() {
            match self.body.operands(inst).get(index) {
                Some(&old) if old == value => {}
                Some(_) => self.set_operand(inst, index, value),
                None => self.make(Change::PushOperand(inst, value)),
            }
        }
    }

    /// Replaces one operand.
    pub fn set_operand(&mut self, inst: Inst, index: usize, value: Value) {
        self.make(Change::SetOperand(inst, index as u32, value));
    }

    /// Takes `inst` out of the function.
    pub fn erase_inst(&mut self, inst: Inst) {
        self.make(Change::TruncateOperands(inst, 0));
        self.make(Change::RemoveInst(inst));
    }

    /// Makes `block` open with `insts`. What else it holds ends up after them, to be erased or put elsewhere.
    pub fn set_contents(&mut self, block: Block, insts: &[Inst]) {
        let mut previous = None;
        for &inst in insts {
            let here = previous.map_or_else(|| self.body.insts(block).next(), |it| self.body.insts_after(it).next());
            if here != Some(inst) {
                self.make(Change::PlaceInst(inst, previous.map_or(Position::Start(block), Position::After)));
            }
            previous = Some(inst);
        }
    }

    /// Makes `blocks` all the blocks of the function, in this order.
    pub fn set_order(&mut self, blocks: &[Block]) {
        let mut is_wanted = vec![false; self.body.block_id_limit()];
        blocks.iter().for_each(|block| is_wanted[block.as_u32() as usize] = true);
        let unwanted: Vec<_> = self.body.blocks().filter(|block| !is_wanted[block.as_u32() as usize]).collect();
        unwanted.into_iter().for_each(|block| self.make(Change::RemoveBlock(block)));
        let mut next = None;
        for &block in blocks.iter().rev() {
            if !self.body.has_block(block) || self.body.next_block(block) != next {
                self.make(Change::PlaceBlock(block, next));
            }
            next = Some(block);
        }
    }

    fn make(&mut self, change: Change) {
        let position = self.journal.position();
        self.journal.push(change);
        self.journal.replay(self.body, position..position + 1);
    }
}
