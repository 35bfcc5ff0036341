//! Looking at operands, and making constants. A vector counts as an integer if all its lanes are that integer.

use backedge_ir::{ConstKind, Detail, Flags, Int, IntPredicate, Intrinsic, Opcode, Type, Value};

use crate::{Found, Simplifier, found};

/// An `icmp`, which need not exist.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Comparison {
    pub predicate: IntPredicate,
    pub left: Value,
    pub right: Value,
}

impl Comparison {
    pub fn swapped(self) -> Self {
        Self { predicate: self.predicate.swapped(), left: self.right, right: self.left }
    }

    /// Itself, or its opposite if `truth` is false.
    pub fn being(self, truth: bool) -> Self {
        if truth { self } else { Self { predicate: self.predicate.inverse(), ..self } }
    }

    pub fn both_ways(self) -> [Self; 2] {
        [self, self.swapped()]
    }
}

/// A pair in either order.
pub fn both_ways(a: Value, b: Value) -> [(Value, Value); 2] {
    [(a, b), (b, a)]
}

impl<'a> Simplifier<'a> {
    #[inline]
    pub fn type_of(&self, value: Value) -> Type {
        self.body.type_of(self.context, value)
    }

    /// The width of an integer, a pointer, or the lanes of a vector of them.
    #[inline]
    pub fn width(&self, value: Value) -> u32 {
        self.width_of(self.type_of(value))
    }

    #[inline]
    pub fn width_of(&self, ty: Type) -> u32 {
        self.context.int_width(ty).unwrap_or_else(|| self.width_by_layout(ty))
    }

    #[inline(never)]
    fn width_by_layout(&self, ty: Type) -> u32 {
        self.context.size_in_bits(self.context.scalar_type(ty)).map_or(1, |bits| bits as u32)
    }

    pub fn is_pointer(&self, value: Value) -> bool {
        self.context.address_space(self.context.scalar_type(self.type_of(value))).is_some()
    }

    /// The kind of a constant, or of each of its lanes.
    pub fn lane(&self, value: Value) -> Option<&ConstKind> {
        match &self.context[value.as_const()?].kind {
            &ConstKind::Splat(lane) => Some(&self.context[lane].kind),
            kind => Some(kind),
        }
    }

    /// The value of a constant integer; zero for `null`.
    #[inline]
    pub fn int(&self, value: Value) -> Option<Int> {
        value.as_const().and_then(|_| self.constant_int(value))
    }

    fn constant_int(&self, value: Value) -> Option<Int> {
        match self.lane(value)? {
            ConstKind::Int(int) => Some(int.clone()),
            ConstKind::Zero => Some(Int::new(self.width(value), 0)),
            _ => None,
        }
    }

    /// The value of a constant that is a valid amount to shift by.
    pub fn amount(&self, value: Value) -> Option<u32> {
        let amount = self.int(value)?;
        u32::try_from(amount.to_u64()?).ok().filter(|&small| small < amount.width())
    }

    pub fn is_zero(&self, value: Value) -> bool {
        value.as_const().is_some_and(|constant| self.context.is_zero(constant))
    }

    pub fn is_one(&self, value: Value) -> bool {
        self.int(value).is_some_and(|int| int.is_one())
    }

    pub fn is_ones(&self, value: Value) -> bool {
        self.int(value).is_some_and(|int| int.is_ones())
    }

    pub fn is_poison(&self, value: Value) -> bool {
        self.lane(value) == Some(&ConstKind::Poison)
    }

    /// Whether it is `undef` or poison.
    pub fn is_undef(&self, value: Value) -> bool {
        value.as_const().is_some_and(|constant| self.context.is_undef_or_poison(constant))
    }

    pub fn opcode(&self, value: Value) -> Option<Opcode> {
        value.as_inst().map(|inst| self.body.opcode(inst))
    }

    pub fn flags(&self, value: Value) -> Flags {
        value.as_inst().map_or(Flags::empty(), |inst| self.body[inst].flags)
    }

    /// Whether `value` has `nsw`, or `nuw` if not `signed`.
    pub fn never_wraps(&self, value: Value, signed: bool) -> bool {
        self.flags(value).contains(if signed { Flags::NSW } else { Flags::NUW })
    }

    /// The first `N` operands of `value`, if it has `opcode`.
    #[inline(always)]
    pub fn parts<const N: usize>(&self, value: Value, opcode: Opcode) -> Option<[Value; N]> {
        self.body.operands(self.body.defined_by(value, opcode)?).first_chunk().copied()
    }

    /// `y`, if `value` is `x op y` or, where that is the same, `y op x`.
    pub fn beside(&self, value: Value, opcode: Opcode, x: Value) -> Option<Value> {
        let [a, b] = self.parts(value, opcode)?;
        if a == x { Some(b) } else { (b == x && opcode.is(backedge_ir::Traits::COMMUTATIVE)).then_some(a) }
    }

    /// `x` and `c`, if `value` is `x op c` for a constant `c`.
    pub fn with_constant(&self, value: Value, opcode: Opcode) -> Option<(Value, Int)> {
        let [x, constant] = self.parts(value, opcode)?;
        Some((x, self.int(constant)?))
    }

    /// `x`, if `value` is `x` with every bit flipped.
    pub fn complement_of(&self, value: Value) -> Option<Value> {
        let [a, b] = self.parts(value, Opcode::Xor)?;
        if self.is_ones(b) { Some(a) } else { self.is_ones(a).then_some(b) }
    }

    pub fn are_complements(&self, a: Value, b: Value) -> bool {
        self.complement_of(a) == Some(b) || self.complement_of(b) == Some(a)
    }

    /// Whether `a` is `0 - b`, or `x - y` where `b` is `y - x`.
    pub fn is_negation(&self, a: Value, b: Value) -> bool {
        self.parts(a, Opcode::Sub)
            .is_some_and(|[x, y]| self.is_zero(x) && y == b || self.parts(b, Opcode::Sub) == Some([y, x]))
    }

    pub fn comparison(&self, value: Value) -> Option<Comparison> {
        let Detail::ICmp(predicate) = self.body[value.as_inst()?].detail else { return None };
        let [left, right] = self.parts(value, Opcode::ICmp)?;
        Some(Comparison { predicate, left, right })
    }

    /// The two sides of an `and` (or an `or`, if not `is_and`) of truth values, be it written as a `select`.
    pub fn logical(&self, value: Value, is_and: bool) -> Option<[Value; 2]> {
        match self.parts(value, Opcode::Select) {
            Some([a, _, _]) if self.type_of(a) != self.type_of(value) => None,
            Some([a, b, no]) if is_and => self.is_zero(no).then_some([a, b]),
            Some([a, yes, b]) => self.is_one(yes).then_some([a, b]),
            None => self.parts(value, if is_and { Opcode::And } else { Opcode::Or }),
        }
    }

    /// The intrinsic that `value` calls, and its arguments.
    #[inline]
    pub fn intrinsic(&self, value: Value) -> Option<(Intrinsic, &'a [Value])> {
        let call = self.body.defined_by(value, Opcode::Call)?;
        Some((self.body.intrinsic(self.context, call)?, self.body.call_arguments(self.context, call)))
    }

    /// The small number `value`, as a constant of type `ty`.
    pub fn number(&mut self, ty: Type, value: i64) -> Value {
        self.constant(ty, Int::signed(self.width_of(ty), value))
    }

    pub fn constant(&mut self, ty: Type, value: Int) -> Value {
        let lane = self.context.int(value);
        self.context.splat(ty, lane).into()
    }

    /// Finds the small number `value`, of the type of `like`.
    pub(crate) fn gives(&mut self, like: Value, value: i64, rule: &'static str) -> Found {
        found(self.number(self.type_of(like), value), rule)
    }

    pub(crate) fn gives_poison(&mut self, ty: Type, rule: &'static str) -> Found {
        found(self.context.poison(ty), rule)
    }

    /// Finds the outcome of comparing `operand` with something.
    pub(crate) fn decides(&mut self, operand: Value, truth: bool, rule: &'static str) -> Found {
        let ty = self.context.shaped_like(self.type_of(operand), Type::I1);
        found(self.number(ty, truth.into()), rule)
    }
}

/// For `smin`, `smax`, `umin` and `umax`: how the result compares with either operand.
pub fn extremum_order(intrinsic: Intrinsic) -> Option<IntPredicate> {
    match intrinsic {
        Intrinsic::Smin => Some(IntPredicate::Sle),
        Intrinsic::Smax => Some(IntPredicate::Sge),
        Intrinsic::Umin => Some(IntPredicate::Ule),
        Intrinsic::Umax => Some(IntPredicate::Uge),
        _ => None,
    }
}
