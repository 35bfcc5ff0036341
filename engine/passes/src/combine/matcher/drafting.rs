//! Drafting instructions. Constants are folded, and an operation that does nothing is left out.

use backedge_ir::{
    Const, ConstKind, Detail, Flags, Inst, InstData, Int, IntPredicate, Opcode, Opcode::*, Traits, Type, Value, sym,
};
use backedge_semantics::fold_operation;
use cranelift_entity::EntityRef;
use smallvec::SmallVec;

use super::{Matcher, PLAIN, Subject};
use crate::combine::plan::{Change, Draft};

impl Matcher<'_> {
    pub fn draft_before(&mut self, before: Inst, data: InstData, operands: &[Value]) -> Value {
        let mut data = InstData { flags: data.flags & data.opcode.allowed_flags(), ..data };
        // A select may be drafted in another type than its model's, and only floats may have an accuracy.
        if data.opcode == Select && self.context.attached(data.attachments, sym::FPMATH).is_some() {
            data.attachments = self.context.with_attached(data.attachments, sym::FPMATH, None);
        }
        let constants: Option<SmallVec<[Const; 4]>> = operands.iter().map(|operand| operand.as_const()).collect();
        let is_pure = !data.opcode.is(Traits::READS | Traits::WRITES);
        if let Some(folded) = constants.filter(|_| is_pure).and_then(|all| fold_operation(self.context, &data, &all)) {
            return folded.into();
        }
        self.plan.drafts.push(Draft { data, operands: operands.into(), before });
        Inst::new(self.body.inst_id_limit() + self.plan.drafts.len() - 1).into()
    }

    pub fn draft(&mut self, data: InstData, operands: &[Value]) -> Value {
        self.draft_before(self.place, data, operands)
    }

    /// Makes the drafts that follow stand before `place`.
    pub fn draft_from(&mut self, place: Inst) {
        self.place = place;
    }

    /// The subject with other flags.
    pub fn with_flags(&mut self, it: &Subject, flags: Flags) -> Value {
        self.draft(InstData { flags, ..it.data }, self.body.operands(it.inst))
    }

    pub fn binary(&mut self, opcode: Opcode, flags: Flags, a: Value, b: Value) -> Value {
        let is_idle = self.int(b).is_some_and(|b| match opcode {
            Mul | UDiv => b.is_one(),
            And => b.is_ones(),
            Add | Sub | Or | Xor | Shl | LShr | AShr => b.is_zero(),
            _ => false,
        });
        if is_idle { a } else { self.draft(InstData { flags, ..InstData::new(opcode, self.type_of(a)) }, &[a, b]) }
    }

    pub fn literal(&mut self, value: Int) -> Value {
        self.context.int(value).into()
    }

    /// `a opcode constant`
    pub fn by(&mut self, opcode: Opcode, flags: Flags, a: Value, constant: Int) -> Value {
        let constant = self.literal(constant);
        self.binary(opcode, flags, a, constant)
    }

    pub fn shift(&mut self, opcode: Opcode, flags: Flags, a: Value, amount: u32) -> Value {
        self.by(opcode, flags, a, Int::new(self.width_of(self.type_of(a)), amount.into()))
    }

    /// `constant - b`
    pub fn subtract_from(&mut self, constant: Int, flags: Flags, b: Value) -> Value {
        let constant = self.literal(constant);
        self.binary(Sub, flags, constant, b)
    }

    pub fn negate(&mut self, flags: Flags, value: Value) -> Value {
        self.subtract_from(Int::new(self.width_of(self.type_of(value)), 0), flags, value)
    }

    pub fn not(&mut self, value: Value) -> Value {
        self.by(Xor, PLAIN, value, Int::ones(self.width_of(self.type_of(value))))
    }

    pub fn compare(&mut self, predicate: IntPredicate, a: Value, b: Value) -> Value {
        self.draft(InstData { detail: Detail::ICmp(predicate), ..InstData::new(ICmp, Type::I1) }, &[a, b])
    }

    pub fn compare_with(&mut self, predicate: IntPredicate, a: Value, constant: Int) -> Value {
        let constant = self.literal(constant);
        self.compare(predicate, a, constant)
    }

    pub fn compare_with_zero(&mut self, predicate: IntPredicate, a: Value) -> Value {
        let ty = self.type_of(a);
        let zero = self.context.zero(ty);
        self.compare(predicate, a, zero.into())
    }

    pub fn select(&mut self, condition: Value, yes: Value, no: Value) -> Value {
        self.draft(InstData::new(Select, self.type_of(yes)), &[condition, yes, no])
    }

    pub fn cast(&mut self, opcode: Opcode, flags: Flags, value: Value, ty: Type) -> Value {
        if self.type_of(value) == ty {
            return value;
        }
        self.draft(InstData { flags, ..InstData::new(opcode, ty) }, &[value])
    }

    /// Truncates or extends an integer.
    pub fn resize(&mut self, value: Value, ty: Type, signed: bool) -> Value {
        let shrinks = self.width_of(ty) < self.width_of(self.type_of(value));
        self.cast(if shrinks { Trunc } else { [ZExt, SExt][usize::from(signed)] }, PLAIN, value, ty)
    }

    /// A call of the integer intrinsic `llvm.NAME`. This declares it, so a rule has to be sure by now.
    pub fn call(&mut self, name: &str, arguments: &[Value]) -> Value {
        let params: SmallVec<[_; 3]> = arguments.iter().map(|&argument| self.type_of(argument)).collect();
        let name = format!("llvm.{name}.i{}", self.width_of(params[0]));
        let callee = self.context.declare_function(&name, params[0], &params);
        let callee = self.context.constant(Type::PTR, ConstKind::Global(callee)).into();
        let detail = Detail::Call(self.context.plain_signature(params[0], &params));
        let operands: SmallVec<[_; 4]> = [callee].iter().chain(arguments).copied().collect();
        self.draft(InstData { detail, ..InstData::new(Call, params[0]) }, &operands)
    }

    /// A phi beside `like` that takes `inputs` on the same edges.
    pub fn phi(&mut self, like: Inst, inputs: &[Value]) -> Value {
        let pairs = inputs.iter().zip(self.body.incoming(like)).flat_map(|(&input, (_, from))| [input, from.into()]);
        self.draft_before(like, InstData::new(Phi, self.type_of(inputs[0])), &pairs.collect::<SmallVec<[_; 8]>>())
    }

    pub fn also(&mut self, change: Change) {
        self.plan.changes.push(change);
    }

    /// The result of a rule that deletes its subject.
    pub fn erase(&mut self, it: &Subject) -> Value {
        self.also(Change::Erase(it.inst));
        it.value
    }
}
