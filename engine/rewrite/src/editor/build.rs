//! Short ways to add common instructions. Each stands just before `place`, whose source location it takes, and is
//! unnamed if its name is empty.

use backedge_ir::{
    Block, Const, Detail, Global, Inst, InstData, IntPredicate, Opcode, Position, Type, Use, Value, sym,
};
use smallvec::SmallVec;

use super::Editor;
use crate::Derived;

impl Editor<'_, '_> {
    /// Any instruction that is no terminator.
    pub fn emit(&mut self, data: InstData, operands: &[Value], name: &str, place: Inst) -> Inst {
        let data = InstData { location: self.body[place].location, ..data };
        self.insert(data, Derived::Plain(name), operands, Position::Before(place))
    }

    /// `opcode left, right`
    pub fn binary(&mut self, opcode: Opcode, operands: [Value; 2], name: &str, place: Inst) -> Inst {
        self.emit(InstData::new(opcode, self.type_of(operands[0])), &operands, name, place)
    }

    /// `icmp` of two scalars.
    pub fn compare(&mut self, predicate: IntPredicate, operands: [Value; 2], name: &str, place: Inst) -> Inst {
        let data = InstData { detail: Detail::ICmp(predicate), ..InstData::new(Opcode::ICmp, Type::I1) };
        self.emit(data, &operands, name, place)
    }

    /// `select condition, if true, if false`
    pub fn select(&mut self, operands: [Value; 3], name: &str, place: Inst) -> Inst {
        self.emit(InstData::new(Opcode::Select, self.type_of(operands[1])), &operands, name, place)
    }

    /// The opposite of an `i1`.
    pub fn not(&mut self, condition: Value, name: &str, place: Inst) -> Inst {
        self.binary(Opcode::Xor, [condition, Const::TRUE.into()], name, place)
    }

    /// A call of the intrinsic whose full name is `callee`, which is declared if it was not.
    pub fn call_intrinsic(&mut self, callee: &str, result: Type, arguments: &[Value], name: &str, place: Inst) -> Inst {
        let params: SmallVec<[_; 4]> = arguments.iter().map(|&argument| self.type_of(argument)).collect();
        let callee = self.context.declare_function(callee, result, &params);
        let signature = self.context.plain_signature(result, &params);
        let operands: SmallVec<[_; 4]> = [self.address_of(callee)].iter().chain(arguments).copied().collect();
        let data = InstData { detail: Detail::Call(signature), ..InstData::new(Opcode::Call, result) };
        self.emit(data, &operands, name, place)
    }

    /// The address of a global in the default address space.
    pub fn address_of(&mut self, global: Global) -> Value {
        self.context.constant(Type::PTR, backedge_ir::ConstKind::Global(global)).into()
    }

    /// A phi after those of `block`, which takes `input` of each predecessor.
    pub fn add_phi(&mut self, block: Block, ty: Type, name: Derived<'_>, input: impl Fn(Block) -> Value) -> Inst {
        let position = self.body.phis(block).last().map_or(Position::Start(block), Position::After);
        let phi = self.create_phi(ty, name, position);
        for from in self.body.predecessors(block).collect::<SmallVec<[_; 4]>>() {
            self.add_incoming(phi, input(from), from);
        }
        phi
    }

    /// Makes `phi` take `value` on every edge from `from`.
    pub fn set_incoming(&mut self, phi: Inst, from: Block, value: impl Into<Value>) {
        let value = value.into();
        for index in (0..self.body.operands(phi).len()).step_by(2) {
            if self.body.operand(phi, index + 1) == from.into() {
                self.set_operand(Use { user: phi, index }, value);
            }
        }
    }

    /// Replaces `old` by the new instruction `new`, which takes its name.
    pub fn supersede(&mut self, old: Inst, new: Inst) {
        let name = self.body[old].name;
        self.replace(old, new);
        self.amend(new, |data| data.name = name);
    }

    /// Turns the `invoke` that ends `block` into a call and a jump to its normal destination.
    pub fn invoke_to_call(&mut self, block: Block) -> Inst {
        let invoke = self.body.terminator(block);
        let operands: SmallVec<[_; 8]> = self.body.operands(invoke).into();
        let mut data = InstData { opcode: Opcode::Call, ..self.body[invoke] };
        for kind in [sym::PROF, sym::LLVM_LOOP] {
            data.attachments = self.context.with_attached(data.attachments, kind, None);
        }
        let call = self.create_inst(data, &operands[..operands.len() - 2], Position::Before(invoke));
        self.replace_uses(invoke, call);
        self.keep_only_edge(backedge_ir::Edge { from: block, index: 0 });
        call
    }

    /// Makes the conditional branch that ends `block` test `opposite`, and swaps its edges and weights to match.
    pub fn swap_branch(&mut self, block: Block, opposite: impl Into<Value>) {
        let branch = self.body.terminator(block);
        let (yes, no) = (self.body.operand(branch, 1), self.body.operand(branch, 2));
        for (index, operand) in [opposite.into(), no, yes].into_iter().enumerate() {
            self.write_operand(branch, index, operand);
        }
        if let Some(weights) = backedge_analysis::branch_weights(self.context, self.body, block) {
            self.set_weights(block, &[weights[1].into(), weights[0].into()]);
        }
    }
}
