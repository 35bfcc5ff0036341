//! Replacing a call by a copy of its callee.

mod metadata;
mod unwinding;

use backedge_analysis::reverse_postorder;
use backedge_ir::{
    Align, AttrValue, Block, Body, Const, Detail, Edge, Flags, GlobalKind, Inst, InstData, Int, Intrinsic, Name,
    Opcode, Position, Type, Value, sym,
};
use cranelift_entity::{EntityRef, SecondaryMap};

use self::metadata::Relocation;
use super::Editor;
use crate::Derived;

/// What each value of the callee has become in the caller.
struct Copies {
    arguments: Vec<Value>,
    blocks: SecondaryMap<Block, Option<Block>>,
    insts: SecondaryMap<Inst, Option<Inst>>,
}

impl Copies {
    /// `None` for what was not copied.
    fn of(&self, value: Value) -> Option<Value> {
        match value {
            Value::Arg(arg) => Some(self.arguments[arg.index()]),
            Value::Block(block) => self.blocks[block].map(Value::Block),
            Value::Inst(inst) => self.insts[inst].map(Value::Inst),
            Value::Const(_) | Value::Meta(_) => Some(value),
        }
    }
}

impl Editor<'_, '_> {
    /// Puts the reachable part of `callee` in place of `call`, and gives the copy of each of its instructions.
    ///
    /// `call` has no bundles, and if it is an `invoke`, it unwinds to a `landingpad`. The callee has no funclets, no
    /// blocks whose address is taken, and no `alloca` but those of constant size in its entry.
    pub fn inline_call(&mut self, call: Inst, callee: &Body) -> SecondaryMap<Inst, Option<Inst>> {
        let head = self.body.block_of(call);
        let arguments = self.passed_arguments(call);
        let mut copies = Copies { arguments, blocks: SecondaryMap::new(), insts: SecondaryMap::new() };
        reverse_postorder(callee).into_iter().for_each(|block| copies.blocks[block] = Some(head));
        self.take_personality(callee);

        let is_invoke = self.body.opcode(call) == Opcode::Invoke;
        let last = callee.terminator(callee.entry());
        if !is_invoke && callee.opcode(last) == Opcode::Ret {
            self.copy_instructions(call, callee, &mut copies, |_, inst| {
                (inst != last).then_some(Position::Before(call))
            });
            if let Some(result) = callee.operands(last).first().and_then(|&result| copies.of(result)) {
                self.replace_uses(call, result);
            }
            self.erase(call);
            return copies.insts;
        }

        let name = Derived::Foreign(self.context[callee.function()].name, ".exit");
        let exit =
            if is_invoke { self.split_edge(Edge { from: head, index: 0 }, name) } else { self.split_block(call, name) };
        self.dominators.take();
        self.loops.take();
        self.has_hints.take();
        let mut blocks = vec![head];
        for block in callee.blocks().skip(1) {
            if let Some(copy) = &mut copies.blocks[block] {
                *copy = self.create_block(Derived::Foreign(callee.name(block), ".i"), head, Some(exit));
                blocks.push(*copy);
            }
        }
        let landing = is_invoke.then(|| self.leave_landing(call));
        self.remove_inst(self.body.terminator(head));
        let homes = copies.blocks.clone();
        self.copy_instructions(call, callee, &mut copies, |block, _| homes[block].map(Position::End));
        self.lead_returns_to(exit, call, &blocks);
        if let Some(landing) = landing {
            self.lead_exceptions_to(&landing, &copies.insts);
        }
        copies.insts
    }

    /// What the callee's parameters stand for. One that is `byval` gets a copy, as the call would have made.
    fn passed_arguments(&mut self, call: Inst) -> Vec<Value> {
        let mut arguments = self.body.call_arguments(self.context, call).to_vec();
        for (index, argument) in arguments.iter_mut().enumerate() {
            let attribute = |key| self.body.argument_attribute(self.context, call, index, key);
            let Some(&AttrValue::Type(allocated)) = attribute(sym::BYVAL) else { continue };
            let stated = if let Some(&AttrValue::Int(bytes)) = attribute(sym::ALIGN) { bytes } else { 1 };
            let align = Align::new(stated.max(self.context.preferred_align(allocated).map_or(1, Align::bytes)));
            let detail = Detail::Alloca { allocated, align: align.expect("an alignment is a power of two") };
            let pointer = self.type_of(*argument);
            let size = self.context.alloc_size(allocated).expect("a byval type has a size");
            let [one, size] = [Int::new(32, 1), Int::new(64, size)].map(|int| Value::from(self.context.int(int)));
            let (data, entry) = (InstData { detail, ..InstData::new(Opcode::Alloca, pointer) }, self.body.entry());
            let slot = self.insert(data, Derived::Plain("byval.copy"), &[one], Position::Start(entry));
            let space = self.context.address_space(pointer).unwrap_or_default();
            let operands = [slot.into(), *argument, size, Const::FALSE.into()];
            self.call_intrinsic(&format!("llvm.memcpy.p{space}.p{space}.i64"), Type::VOID, &operands, "", call);
            *argument = slot.into();
        }
        arguments
    }

    fn take_personality(&mut self, callee: &Body) {
        let personality = self.context.function(callee.function()).and_then(|callee| callee.personality);
        let caller = self.body.function();
        if let GlobalKind::Function(caller) = &mut self.context.globals[caller].kind {
            caller.personality = caller.personality.or(personality);
        }
    }

    /// `place` says where the copy of an instruction of a reachable block goes, if there is to be one.
    fn copy_instructions(
        &mut self,
        call: Inst,
        callee: &Body,
        copies: &mut Copies,
        place: impl Fn(Block, Inst) -> Option<Position>,
    ) {
        let mut relocation = Relocation::new(self, call, callee);
        let (mut pairs, mut slots) = (Vec::new(), Position::Start(self.body.entry()));
        for block in callee.blocks().filter(|&block| copies.blocks[block].is_some()).collect::<Vec<_>>() {
            for inst in callee.insts_and_debug_records(block) {
                let Some(position) = place(block, inst) else { continue };
                // Its scopes would hold for one execution of the callee, and the caller may come to hold several.
                if callee.intrinsic(self.context, inst) == Some(Intrinsic::NoAliasScopeDecl) {
                    continue;
                }
                let Some(mut data) = relocation.moved(self.context, callee[inst]) else { continue };
                // The callee's stack slots are the caller's now.
                data.flags -= Flags::TAIL;
                if data.name != Name::None {
                    data.name = self.fresh_name(Derived::Foreign(data.name, ".i"));
                }
                let is_slot = data.opcode == Opcode::Alloca;
                let copy = self.create_inst(data, &[], if is_slot { slots } else { position });
                if is_slot {
                    slots = Position::After(copy);
                }
                copies.insts[inst] = Some(copy);
                pairs.push((inst, copy));
            }
        }
        for (inst, copy) in pairs {
            let width = if callee.opcode(inst) == Opcode::Phi { 2 } else { 1 };
            for operands in callee.operands(inst).chunks(width) {
                if operands.get(1).is_some_and(|&from| copies.of(from).is_none()) {
                    continue;
                }
                for &operand in operands {
                    // Only a debug record can name a value of a block that cannot be reached.
                    let copied = copies.of(operand).unwrap_or_else(|| {
                        let ty = callee.type_of(self.context, operand);
                        self.context.poison(ty).into()
                    });
                    self.push_operand(copy, copied);
                }
            }
        }
    }

    /// Turns each `ret` of `blocks` into a jump to `exit`, and `call` into the value that they bring.
    fn lead_returns_to(&mut self, exit: Block, call: Inst, blocks: &[Block]) {
        let mut results = Vec::new();
        for &block in blocks {
            let last = self.body.terminator(block);
            if self.body.opcode(last) == Opcode::Ret {
                results.extend(self.body.operands(last).first().map(|&result| (result, block)));
                self.remove_inst(last);
                self.end_in_jump(block, exit, last);
            }
        }
        match results[..] {
            [] => {}
            [(only, _)] => self.replace_uses(call, only),
            _ => {
                let InstData { ty, name, .. } = self.body[call];
                let phi =
                    self.create_inst(InstData { name, ..InstData::new(Opcode::Phi, ty) }, &[], Position::Start(exit));
                results.into_iter().for_each(|(result, from)| self.add_incoming(phi, result, from));
                self.replace_uses(call, phi);
            }
        }
        if self.body.has_inst(call) {
            self.remove_inst(call);
        }
        // The callee never returns.
        if self.body[call].ty != Type::VOID {
            let poison = self.poison_like(call);
            self.replace_uses(call, poison);
        }
    }
}
