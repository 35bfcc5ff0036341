//! What a rule is handed: patterns and facts to read, and a pen to draft instructions with.

use std::{
    cell::RefCell,
    ops::{Deref, DerefMut},
    rc::Rc,
};

use backedge_ir::{
    Block, Const, ConstKind, Detail, Flags, Inst, InstData, Int, IntPredicate, Intrinsic, Opcode, Opcode::*, Traits,
    Type, Value, sym,
};
use backedge_memory::{Escapes, Memory};
use backedge_semantics::fold_operation;
use backedge_simplify::{KnownBits, Limits, Simplifier};
use cranelift_entity::{EntityRef, SecondaryMap};
use smallvec::SmallVec;

use super::plan::{Change, Draft, Plan};

pub(super) const PLAIN: Flags = Flags::empty();
pub(super) const NO_WRAP: Flags = Flags::NUW.union(Flags::NSW);

pub(super) fn no_wrap(signed: bool) -> Flags {
    if signed { Flags::NSW } else { Flags::NUW }
}

/// The instruction that a rule is asked about.
pub(super) struct Subject {
    pub inst: Inst,
    pub value: Value,
    pub data: InstData,
    pub opcode: Opcode,
    pub flags: Flags,
    pub ty: Type,
    /// The first three operands, as far as it has them.
    pub a: Value,
    pub b: Value,
    pub c: Value,
    /// `b`, if it is a constant integer.
    pub k: Option<Int>,
    /// Whether it works on vectors, which few rules are written for.
    pub has_lanes: bool,
    pub intrinsic: Option<Intrinsic>,
}

impl Subject {
    /// The predicate of an `icmp`.
    pub fn predicate(&self) -> Option<IntPredicate> {
        if let Detail::ICmp(predicate) = self.data.detail { Some(predicate) } else { None }
    }
}

/// The patterns and facts are [`Simplifier`]'s. They may be asked only about values that exist, not about drafts.
pub(super) struct Matcher<'a> {
    facts: Simplifier<'a>,
    pub plan: &'a mut Plan,
    /// Drafts stand before this, unless they say otherwise.
    place: Inst,
    ranks: &'a SecondaryMap<Block, usize>,
    memo: &'a Memo,
}

/// Answers that several rules will want about one instruction.
#[derive(Default)]
pub(super) struct Memo {
    bits: RefCell<Vec<(Value, KnownBits)>>,
    limits: RefCell<Vec<(Value, Rc<Limits>)>>,
    escapes: Escapes,
}

fn recall<T: Clone>(known: &RefCell<Vec<(Value, T)>>, value: Value, find: impl FnOnce() -> T) -> T {
    let mut known = known.borrow_mut();
    let position = known.iter().position(|(other, _)| *other == value).unwrap_or_else(|| {
        known.push((value, find()));
        known.len() - 1
    });
    known[position].1.clone()
}

impl<'a> Deref for Matcher<'a> {
    type Target = Simplifier<'a>;

    fn deref(&self) -> &Simplifier<'a> {
        &self.facts
    }
}

impl DerefMut for Matcher<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.facts
    }
}

/// Reading.
impl<'a> Matcher<'a> {
    pub fn new(
        facts: Simplifier<'a>,
        place: Inst,
        plan: &'a mut Plan,
        ranks: &'a SecondaryMap<Block, usize>,
        memo: &'a mut Memo,
    ) -> Self {
        memo.bits.get_mut().clear();
        memo.limits.get_mut().clear();
        memo.escapes.forget();
        Self { facts, plan, place, ranks, memo }
    }

    pub fn subject(&self, inst: Inst) -> Subject {
        let (data, operands) = (self.body[inst], self.body.operands(inst));
        let [a, b, c] = [0, 1, 2].map(|index| operands.get(index).copied().unwrap_or(inst.into()));
        let has_lanes = self.context.is_vector(data.ty) || self.context.is_vector(self.type_of(a));
        let InstData { opcode, flags, ty, .. } = data;
        let intrinsic = self.intrinsic(inst.into()).map(|(intrinsic, _)| intrinsic);
        Subject { inst, value: inst.into(), data, opcode, flags, ty, a, b, c, k: self.int(b), has_lanes, intrinsic }
    }

    pub fn memory(&self) -> Memory<'_> {
        Memory { context: self.context, body: self.body, dominators: self.dominators, escapes: &self.memo.escapes }
    }

    /// The type of a value or a draft.
    pub fn type_of(&self, value: Value) -> Type {
        match value.as_inst().and_then(|inst| inst.index().checked_sub(self.body.inst_id_limit())) {
            Some(draft) => self.plan.drafts[draft].data.ty,
            None => self.facts.type_of(value),
        }
    }

    /// The value of a scalar integer constant.
    pub fn int(&self, value: Value) -> Option<Int> {
        self.context.as_int(value.as_const()?).cloned()
    }

    pub fn is_integer(&self, value: Value) -> bool {
        self.context.int_width(self.type_of(value)).is_some()
    }

    pub fn is_boolean(&self, value: Value) -> bool {
        self.type_of(value) == Type::I1
    }

    /// Whether `value` is an instruction that goes when its one user does.
    pub fn has_one_use(&self, value: Value) -> bool {
        value.as_inst().is_some() && self.body.uses(value).len() == 1
    }

    /// As `parts`, of an instruction with one use.
    pub fn sole<const N: usize>(&self, value: Value, opcode: Opcode) -> Option<[Value; N]> {
        self.parts(value, opcode).filter(|_| self.has_one_use(value))
    }

    /// `x`, `c` and the flags, if `value` is `x + c`, be it written as an `or disjoint`.
    pub fn offset(&self, value: Value) -> Option<(Value, Int, Flags)> {
        let is_or = self.flags(value).contains(Flags::DISJOINT);
        let (x, constant) = self.with_constant(value, if is_or { Or } else { Add })?;
        Some((x, constant, if is_or { NO_WRAP } else { self.flags(value) }))
    }

    /// `x`, if `value` is `0 - x`.
    pub fn negation_of(&self, value: Value) -> Option<Value> {
        self.parts(value, Sub).filter(|&[zero, _]| self.is_zero(zero)).map(|[_, x]| x)
    }

    /// `x` and whether it is extended as signed, if `value` is a `zext` or `sext`.
    pub fn extension(&self, value: Value) -> Option<(Value, bool)> {
        let opcode = self.opcode(value).filter(|opcode| matches!(opcode, ZExt | SExt))?;
        Some((self.parts::<1>(value, opcode)?[0], opcode == SExt))
    }

    /// The limits of a scalar integer.
    pub fn limits(&self, value: Value) -> Rc<Limits> {
        recall(&self.memo.limits, value, || self.facts.limits(value, self.bits(value)).into())
    }

    /// Whether the sign bit of a scalar integer is clear.
    pub fn is_non_negative(&self, value: Value) -> bool {
        self.bits(value).sign().map_or_else(|| self.limits(value).is_non_negative(), |is_negative| !is_negative)
    }

    /// The known bits of a scalar integer.
    pub fn bits(&self, value: Value) -> KnownBits {
        recall(&self.memo.bits, value, || self.known_bits(value))
    }

    /// Whether `opcode a, b` cannot wrap.
    pub fn cannot_wrap(&self, opcode: Opcode, a: Value, b: Value, signed: bool) -> bool {
        let left = self.limits(a);
        let is_hopeless = left.range(signed).is_full() && opcode != Mul && self.int(b).is_some_and(|b| !b.is_zero());
        !is_hopeless && left.range(signed).never_overflows(opcode, self.limits(b).range(signed), signed)
    }

    /// Whether work may move from integers of one width to those of another. It never leaves a width that the
    /// processor has for one that it lacks, and among the latter it only shrinks, so no two rules undo each other.
    pub fn may_change_width(&self, from: u32, to: u32) -> bool {
        let is_native = |width| width == 1 || self.context.layout.native_int_widths.contains(&width);
        let is_common = |width| matches!(width, 8 | 16 | 32);
        is_native(to) || to < from && (is_common(to) || !is_native(from) && !is_common(from))
    }

    /// Whether the edge goes down the function, so that following such edges comes to an end.
    pub fn is_forward(&self, from: Block, to: Block) -> bool {
        self.ranks[from] < self.ranks[to]
    }

    /// The first instruction of `block` that another may stand before.
    pub fn start_of(&self, block: Block) -> Option<Inst> {
        let first = self.body.first_non_phi(block);
        if self.body.opcode(first).is(Traits::PAD) { self.body.insts_after(first).next() } else { Some(first) }
    }
}

/// Drafting. Constants are folded, and an operation that does nothing is left out.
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
