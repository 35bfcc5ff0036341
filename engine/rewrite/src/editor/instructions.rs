//! Edits that leave the control-flow graph alone.

use backedge_ir::{DebugRecordData, Detail, Inst, InstData, Meta, Name, Opcode, Position, Traits, Type, Use, Value};

use super::Editor;
use crate::Derived;

impl Editor<'_, '_> {
    /// Adds an instruction that is no terminator.
    pub fn insert(&mut self, data: InstData, name: Derived<'_>, operands: &[Value], position: Position) -> Inst {
        assert!(!data.opcode.is(Traits::TERMINATOR), "terminators come from the editor's own operations");
        let name = if data.ty == Type::VOID { Name::None } else { self.fresh_name(name) };
        self.create_inst(InstData { name, ..data }, operands, position)
    }

    /// Adds a debug record.
    pub fn insert_debug_record(
        &mut self,
        record: DebugRecordData,
        location: Option<Meta>,
        operands: &[Value],
        position: Position,
    ) {
        let detail = Detail::Debug(self.context.debug_records.push(record));
        self.create_inst(InstData { detail, location, ..InstData::new(Opcode::Debug, Type::VOID) }, operands, position);
    }

    /// Changes the flags, detail or metadata of `inst`.
    pub fn amend(&mut self, inst: Inst, change: impl FnOnce(&mut InstData)) {
        let mut data = self.body[inst];
        change(&mut data);
        assert_eq!(data.opcode, self.body.opcode(inst), "an instruction keeps its opcode");
        if data != self.body[inst] {
            self.set_data(inst, data);
        }
    }

    /// Moves an instruction that is no terminator.
    pub fn move_inst(&mut self, inst: Inst, position: Position) {
        assert!(!self.body.opcode(inst).is(Traits::TERMINATOR), "a terminator stays at the end of its block");
        self.place_inst(inst, position);
    }

    /// Replaces an operand that is no block. A lifetime marker that is given a phi marks nothing from then on.
    pub fn set_operand(&mut self, Use { user, index }: Use, value: impl Into<Value>) {
        assert!(self.body.operand(user, index).as_block().is_none(), "edges change by the editor's own operations");
        let value = value.into();
        if self.body.is_lifetime_marker(self.context, user) && self.body.defined_by(value, Opcode::Phi).is_some() {
            return self.disarm_lifetime_markers(self.body.operand(user, index));
        }
        self.write_operand(user, index, value);
    }

    /// A marker has to name its slot, not a phi of it. Without one of its markers, the others could end it for good.
    fn disarm_lifetime_markers(&mut self, slot: Value) {
        let Value::Inst(slot) = slot else { return };
        let is_marker = |operand: &Use| self.body.is_lifetime_marker(self.context, operand.user);
        let markers: Vec<_> = self.body.uses(slot).filter(is_marker).collect();
        let poison = self.poison_like(slot);
        for Use { user, index } in markers {
            self.write_operand(user, index, poison);
            self.drop_guarded_promises(user); // Poison would break a `noundef`.
        }
    }

    /// Makes everything that used `old` use `new`, debug records too.
    pub fn replace_uses(&mut self, old: Inst, new: impl Into<Value>) {
        let new = new.into();
        // Only unreachable code can define a value as itself.
        let new = if new == old.into() { self.poison_like(old) } else { new };
        loop {
            let next = self.body.uses(old).next().or_else(|| self.body.debug_uses(old).next());
            let Some(Use { user, index }) = next else { break };
            self.write_operand(user, index, new);
        }
    }

    /// Replaces the uses of `old`, and erases it.
    pub fn replace(&mut self, old: Inst, new: impl Into<Value>) {
        self.replace_uses(old, new);
        self.erase(old);
    }

    /// Erases an instruction that is no terminator. What still uses it gets poison.
    pub fn erase(&mut self, inst: Inst) {
        assert!(!self.body.opcode(inst).is(Traits::TERMINATOR), "a block keeps its terminator");
        self.discard(inst);
    }

    pub(super) fn discard(&mut self, inst: Inst) {
        self.remove_inst(inst);
        if self.body.is_used(inst) || self.body.debug_uses(inst).len() > 0 {
            let nothing = if self.body[inst].ty == Type::TOKEN {
                self.context.zero(Type::TOKEN).into()
            } else {
                self.poison_like(inst)
            };
            self.replace_uses(inst, nothing);
        }
    }
}
