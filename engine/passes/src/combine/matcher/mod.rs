//! What a rule is handed: patterns and facts to read, and a pen to draft instructions with.

mod drafting;

use std::{
    cell::RefCell,
    ops::{Deref, DerefMut},
    rc::Rc,
};

use backedge_ir::{
    Block, Detail, Flags, Inst, InstData, Int, IntPredicate, Intrinsic, Opcode, Opcode::*, Traits, Type, Value,
};
use backedge_memory::{Escapes, Memory};
use backedge_simplify::{KnownBits, Limits, Simplifier};
use cranelift_entity::{EntityRef, SecondaryMap};

use super::plan::Plan;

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
