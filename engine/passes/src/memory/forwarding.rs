//! Making the value of a load out of what was stored, loaded or filled in before, whatever its type.

use backedge_ir::{Const, Context, Detail, Inst, InstData, Int, Opcode, Position, Type, TypeData, Value, sym};
use backedge_memory::{Dependence, Fresh, Location, Transfer};
use backedge_rewrite::{Derived, Editor, Reason, View, reasons};
use backedge_semantics::{fold_load, fold_operation};
use smallvec::SmallVec;

use super::insts_above;

reasons! {
    not_atomic(load: Inst, source: Inst) = "Keep {load}", "It is atomic, and {source}, which accesses the same bytes, is not.";
    unconvertible(load: Inst, source: Inst) = "Keep {load}",
        "Its bytes are among those of {source}, but no cast turns the one type into the other.";
    spreads_poison(load: Inst, source: Inst) = "Keep {load}",
        "Its bytes are among those of {source}, but poison in the other bytes would spread to them.";
}

/// The widest value that is taken apart or pieced together.
const MOST_BYTES: u64 = 128;

/// How the value of a load can be had without loading.
#[derive(Clone, Copy)]
pub(super) enum Supply {
    Ready(Value),
    /// The bytes at `offset` in what a store writes or a load reads.
    Part {
        of: Inst,
        offset: u64,
    },
    /// This byte, repeated.
    Fill(Value),
    /// The address is a `select`, and these loads read its two arms.
    Choice {
        select: Inst,
        loads: [Inst; 2],
    },
}

/// How `load`, reading `location`, can have its value from `dependence`. The error says why not, if it came close.
pub(super) fn supply(
    view: &mut View<'_>,
    load: Inst,
    location: &Location,
    dependence: Dependence,
) -> Result<Supply, Option<Reason>> {
    let ty = view.body()[load].ty;
    match dependence {
        Dependence::Allocated(inst) => Ok(Supply::Ready(match view.memory().fresh_contents(inst) {
            Some(Fresh::Zeroed) if is_plain_data(view.context(), ty) => view.context_mut().zero(ty).into(),
            Some(Fresh::Zeroed) => return Err(None),
            _ => view.context_mut().undef(ty).into(),
        })),
        Dependence::Covered { by, .. }
            if view.memory().ordering(load).is_some() && view.memory().ordering(by).is_none() =>
        {
            Err(Some(not_atomic(load, by)))
        }
        Dependence::Covered { by, offset } => match view.memory().transfer(by) {
            Some(transfer) => transferred(view, transfer, offset, ty).ok_or(None),
            None => judge_part(view, load, by).map(|()| Supply::Part { of: by, offset }).map_err(Some),
        },
        Dependence::Selected(select) => choice(view, load, location, select).ok_or(None),
        Dependence::Clobbered(_) | Dependence::Unknown => Err(None),
    }
}

/// The value that a store writes or a load reads.
pub(super) fn moved_value(view: &View<'_>, access: Inst) -> Value {
    if view.body().opcode(access) == Opcode::Store { view.body().operand(access, 0) } else { access.into() }
}

fn judge_part(view: &View<'_>, load: Inst, source: Inst) -> Result<(), Reason> {
    let (context, whole) = (view.context(), moved_value(view, source));
    let (from, to) = (view.type_of(whole), view.type_of(load));
    if from == to || whole.as_const().is_some_and(|whole| context.is_zero(whole)) && is_plain_data(context, to) {
        return Ok(());
    }
    if !has_plain_bits(context, from)
        || !has_plain_bits(context, to)
        || context.size_in_bits(from).is_some_and(|bits| bits % 8 != 0)
    {
        return Err(unconvertible(load, source));
    }
    // A scalar is poison as a whole, and so is each lane of a vector; memory is poison byte by byte.
    let is_whole = context.store_size(from) == context.store_size(to) && !context.is_vector(to);
    let is_uniform = match whole {
        Value::Inst(inst) if inst == source => {
            context.attached(view.body()[source].attachments, sym::NOUNDEF).is_some()
        }
        _ => !context.is_vector(from) || whole.as_const().is_some_and(|constant| has_no_poison_lane(context, constant)),
    };
    if is_whole || is_uniform { Ok(()) } else { Err(spreads_poison(load, source)) }
}

fn has_no_poison_lane(context: &Context, vector: Const) -> bool {
    match &context[vector].kind {
        backedge_ir::ConstKind::Aggregate(lanes) => !lanes.iter().any(|&lane| context.is_undef_or_poison(lane)),
        _ => true,
    }
}

fn is_plain_data(context: &Context, ty: Type) -> bool {
    !matches!(context[ty], TypeData::Target { .. } | TypeData::X86Amx)
}

/// Whether `ty` can be cast to an integer and back.
pub(super) fn has_plain_bits(context: &Context, ty: Type) -> bool {
    let is_castable = match context[context.scalar_type(ty)] {
        TypeData::Int(_) | TypeData::Float(_) => true,
        // Only other address spaces can be declared to have no stable integer form.
        TypeData::Ptr { address_space } => address_space == 0 || !context.layout.text().contains("ni:"),
        _ => false,
    };
    is_castable && context.store_size(ty).is_some_and(|size| size <= MOST_BYTES)
}

fn transferred(view: &mut View<'_>, transfer: Transfer, offset: u64, ty: Type) -> Option<Supply> {
    let context = view.context_mut();
    if !transfer.is_fill() {
        let source = transfer.source.as_const()?;
        let step =
            InstData { detail: Detail::Source(Type::I8), ..InstData::new(Opcode::GetElementPtr, context[source].ty) };
        let offset = context.int(Int::new(64, offset));
        let address = fold_operation(context, &step, &[source, offset])?;
        return fold_load(context, address, ty).map(|constant| Supply::Ready(constant.into()));
    }
    if transfer.source.as_const().is_some_and(|byte| context.is_zero(byte)) && is_plain_data(context, ty) {
        return Some(Supply::Ready(context.zero(ty).into()));
    }
    has_plain_bits(context, ty).then_some(Supply::Fill(transfer.source))
}

fn choice(view: &View<'_>, load: Inst, location: &Location, select: Inst) -> Option<Supply> {
    let (body, memory) = (view.body(), view.memory());
    let loaded = |arm: usize| {
        let wanted = Location { address: memory.address(body.operand(select, arm)), ..*location };
        match memory.scan(load, &wanted, insts_above(body, select))? {
            Dependence::Covered { by, .. } if body[by].ty == body[load].ty && memory.is_plain(load) => Some(by),
            _ => None,
        }
    };
    Some(Supply::Choice { select, loads: [loaded(1)?, loaded(2)?] })
}

impl Supply {
    /// The value for `load`. What has to be computed goes before `place`.
    pub fn build(self, edit: &mut Editor<'_, '_>, load: Inst, place: Inst) -> Value {
        let ty = edit.type_of(load);
        let mut builder = Builder { edit, load, place };
        match self {
            Self::Ready(value) => value,
            Self::Part { of, offset } => {
                let whole = moved_value(builder.edit, of);
                if whole == of.into() {
                    builder.edit.merge_promises(of, load);
                }
                builder.part(whole, offset, ty)
            }
            Self::Fill(byte) => builder.repeated(byte, ty),
            Self::Choice { select, loads } => {
                loads.iter().for_each(|&arm| builder.edit.merge_promises(arm, load));
                let condition = builder.edit.body().operand(select, 0);
                Builder { place: select, ..builder }.add(
                    Opcode::Select,
                    ty,
                    &[condition, loads[0].into(), loads[1].into()],
                )
            }
        }
    }
}

/// Builds casts and shifts before `place`, at the source location of `load`.
pub(super) struct Builder<'e, 'step, 'a> {
    edit: &'e mut Editor<'step, 'a>,
    load: Inst,
    place: Inst,
}

impl<'e, 'step, 'a> Builder<'e, 'step, 'a> {
    pub fn before(edit: &'e mut Editor<'step, 'a>, place: Inst) -> Self {
        Self { edit, load: place, place }
    }

    /// The value of type `ty` whose bytes are those of `parts`, each at its offset.
    pub fn joined(&mut self, parts: &[(u64, Value)], ty: Type) -> Value {
        let (total, whole) = (self.bits(ty), self.integer(self.bits(ty)));
        let mut joined = None;
        for &(offset, part) in parts {
            let (bits, before) = (self.bits(self.edit.type_of(part)), offset as u32 * 8);
            let integer = self.integer(bits);
            let part = self.part(part, 0, integer);
            let part = self.cast(Opcode::ZExt, part, whole);
            let part = self.shift(
                Opcode::Shl,
                part,
                if self.edit.context().layout.big_endian { total - bits - before } else { before },
            );
            joined = Some(joined.map_or(part, |others| self.add(Opcode::Or, whole, &[others, part])));
        }
        self.low_bits_as(joined.expect("there are parts"), ty)
    }

    fn add(&mut self, opcode: Opcode, ty: Type, operands: &[Value]) -> Value {
        let data = InstData { location: self.edit.body()[self.load].location, ..InstData::new(opcode, ty) };
        let constants: Option<SmallVec<[_; 3]>> = operands.iter().map(|operand| operand.as_const()).collect();
        match constants.and_then(|constants| fold_operation(self.edit.context_mut(), &data, &constants)) {
            Some(folded) => folded.into(),
            None => self.edit.insert(data, Derived::Plain(""), operands, Position::Before(self.place)).into(),
        }
    }

    fn cast(&mut self, opcode: Opcode, value: Value, ty: Type) -> Value {
        if self.edit.type_of(value) == ty { value } else { self.add(opcode, ty, &[value]) }
    }

    fn shift(&mut self, opcode: Opcode, value: Value, bits: u32) -> Value {
        let ty = self.edit.type_of(value);
        let amount = Int::new(self.bits(ty), bits.into());
        let amount = self.edit.context_mut().int(amount).into();
        if bits == 0 { value } else { self.add(opcode, ty, &[value, amount]) }
    }

    fn bits(&self, ty: Type) -> u32 {
        self.edit.context().size_in_bits(ty).expect("the type has plain bits") as u32
    }

    fn integer(&mut self, bits: u32) -> Type {
        self.edit.context_mut().int_type(bits)
    }

    /// `ty` with integers in place of pointers.
    fn without_pointers(&mut self, ty: Type) -> Type {
        if !self.edit.context().is_pointer_or_pointer_vector(ty) {
            return ty;
        }
        let lane = self.integer(self.bits(self.edit.context().scalar_type(ty)));
        self.edit.context_mut().shaped_like(ty, lane)
    }

    pub fn part(&mut self, whole: Value, offset: u64, ty: Type) -> Value {
        let from = self.edit.type_of(whole);
        if from == ty {
            return whole;
        }
        if whole.as_const().is_some_and(|whole| self.edit.context().is_zero(whole)) {
            return self.edit.context_mut().zero(ty).into();
        }
        let plain = self.without_pointers(from);
        let mut value = self.cast(Opcode::PtrToInt, whole, plain);
        let (have, want) = (self.bits(from), self.bits(ty));
        if have != want {
            let below = offset as u32 * 8;
            let below =
                if self.edit.context().layout.big_endian { have - want.next_multiple_of(8) - below } else { below };
            let integer = self.integer(have);
            value = self.cast(Opcode::BitCast, value, integer);
            value = self.shift(Opcode::LShr, value, below);
        }
        self.low_bits_as(value, ty)
    }

    fn low_bits_as(&mut self, mut value: Value, ty: Type) -> Value {
        if self.bits(self.edit.type_of(value)) != self.bits(ty) {
            let narrow = self.integer(self.bits(ty));
            value = self.cast(Opcode::Trunc, value, narrow);
        }
        let plain = self.without_pointers(ty);
        value = self.cast(Opcode::BitCast, value, plain);
        self.cast(Opcode::IntToPtr, value, ty)
    }

    pub fn repeated(&mut self, byte: Value, ty: Type) -> Value {
        let width = self.bits(ty).next_multiple_of(8);
        let integer = self.integer(width);
        let (mut value, mut filled) = (self.cast(Opcode::ZExt, byte, integer), 8);
        while filled < width {
            let moved = self.shift(Opcode::Shl, value, filled);
            value = self.add(Opcode::Or, integer, &[value, moved]);
            filled *= 2;
        }
        self.low_bits_as(value, ty)
    }
}
