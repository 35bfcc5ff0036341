//! The editor. This file has the only code that touches a body; every change is echoed to the journal.

mod build;
mod clone;
mod delete_loop;
mod dissolve;
mod duplicate;
mod edges;
mod hints;
mod historic_hints;
mod hub;
mod inline;
mod instructions;
mod phis;
mod promises;
mod prune;
mod rotate;
mod scopes;
mod split;
mod ssa;
mod trips;
mod weights;

use std::ops::{Deref, DerefMut};

use backedge_ir::{Block, GlobalKind, Inst, InstData, Name, Position, SignatureData, Value};

pub use self::{
    clone::Cloned,
    hints::HintClash,
    historic_hints::HintPolicy,
    rotate::Rotation,
    ssa::{Definitions, Variable},
};
use crate::{Derived, Journal, Mark, PassCx, View, journal::Change, names::Names};

/// Changes a function during one step.
pub struct Editor<'step, 'a> {
    cx: &'step mut PassCx<'a>,
}

impl<'step, 'a> Editor<'step, 'a> {
    pub(crate) fn new(cx: &'step mut PassCx<'a>) -> Self {
        Self { cx }
    }

    #[inline]
    fn journal(&mut self) -> Option<&mut Journal> {
        self.cx.log.as_mut().map(|log| &mut log.journal)
    }

    #[inline]
    fn echo(&mut self, change: Change) {
        if let Some(journal) = self.journal() {
            journal.push(change);
        }
    }

    fn mark(&mut self, mark: Mark) {
        if self.cx.log.is_some() {
            self.cx.marks.push(mark);
        }
    }

    #[inline]
    fn note_change_to(&mut self, inst: Inst) {
        let View { body, loops, .. } = &mut self.cx.view;
        if let Some(loops) = loops.get_mut()
            && body.opcode(inst).is(backedge_ir::Traits::TERMINATOR)
            && body.has_inst(inst)
        {
            loops.forget_exits(body.block_of(inst));
        }
    }

    fn fresh_name(&mut self, wanted: Derived<'_>) -> Name {
        let view = &mut self.cx.view;
        self.cx.names.get_or_insert_with(|| Names::new(view.body)).fresh(view.context, view.body, wanted)
    }

    /// Changes the attributes of the function itself. Its callers see them from now on.
    pub fn set_signature(&mut self, data: SignatureData) {
        let (function, signature) = (self.body.function(), self.context.signature(data));
        if let GlobalKind::Function(function) = &mut self.context.globals[function].kind {
            function.signature = signature;
        }
        self.body.set_signature(signature);
        self.echo(Change::SetSignature(signature));
    }

    /// An empty block before `next` in the text, or last.
    fn create_block(&mut self, name: Derived<'_>, origin: Block, next: Option<Block>) -> Block {
        let name = self.fresh_name(name);
        let block = self.body.create_block(name);
        self.echo(Change::CreateBlock(name));
        self.place_block(block, next);
        self.mark(Mark::Origin { block, origin });
        block
    }

    fn place_block(&mut self, block: Block, next: Option<Block>) {
        self.body.place_block(block, next);
        self.echo(Change::PlaceBlock(block, next));
    }

    fn remove_block(&mut self, block: Block) {
        self.body.remove_block(block);
        self.echo(Change::RemoveBlock(block));
    }

    fn create_inst(&mut self, data: InstData, operands: &[Value], position: Position) -> Inst {
        let inst = self.body.create_inst(data, operands);
        if let Some(journal) = self.journal() {
            journal.push_with_data(data, Change::CreateInst);
            operands.iter().for_each(|&operand| journal.push(Change::PushOperand(inst, operand)));
        }
        self.place_inst(inst, position);
        inst
    }

    fn set_data(&mut self, inst: Inst, data: InstData) {
        self.note_change_to(inst);
        self.body.set_data(inst, data);
        self.note_change_to(inst);
        if let Some(journal) = self.journal() {
            journal.push_with_data(data, |data| Change::SetData(inst, data));
        }
    }

    fn place_inst(&mut self, inst: Inst, position: Position) {
        self.note_change_to(inst);
        self.body.place_inst(inst, position);
        self.note_change_to(inst);
        self.echo(Change::PlaceInst(inst, position));
    }

    fn remove_inst(&mut self, inst: Inst) {
        self.truncate_operands(inst, 0);
        self.body.remove_inst(inst);
        self.echo(Change::RemoveInst(inst));
    }

    fn write_operand(&mut self, inst: Inst, index: usize, value: impl Into<Value>) {
        let value = value.into();
        self.note_change_to(inst);
        self.body.set_operand(inst, index, value);
        self.echo(Change::SetOperand(inst, index as u32, value));
    }

    fn push_operand(&mut self, inst: Inst, value: impl Into<Value>) {
        let value = value.into();
        self.note_change_to(inst);
        self.body.push_operand(inst, value);
        self.echo(Change::PushOperand(inst, value));
    }

    fn truncate_operands(&mut self, inst: Inst, len: usize) {
        self.note_change_to(inst);
        self.body.truncate_operands(inst, len);
        self.echo(Change::TruncateOperands(inst, len as u32));
    }
}

impl<'a> Deref for Editor<'_, 'a> {
    type Target = View<'a>;

    fn deref(&self) -> &View<'a> {
        &self.cx.view
    }
}

impl DerefMut for Editor<'_, '_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.cx.view
    }
}
