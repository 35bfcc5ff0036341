//! `getelementptr`.

use backedge_ir::{Const, ConstKind, Context, Flags, Int, Type};
use smallvec::SmallVec;

use crate::{
    Datum, Environment, Operation, Pointer,
    eval::{OPAQUE, Outcome, bits},
};

/// What one index of a `getelementptr` adds to the address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// This many bytes: it picks a field.
    Field(u64),
    /// This many bytes times the index.
    Stride(u64),
}

/// The step of each index into `source`, given those indices that are constant. `None` if a size is not fixed.
pub fn steps(
    context: &Context,
    source: Type,
    indices: impl Iterator<Item = Option<Const>>,
) -> Option<SmallVec<[Step; 4]>> {
    let (mut steps, mut outer) = (SmallVec::new(), None);
    for index in indices {
        let (step, ty) = match outer {
            Some(ty) if context.struct_body(ty).is_some() => {
                let field = match context[index?].kind {
                    ConstKind::Zero => 0,
                    ConstKind::Splat(lane) => context.as_int(lane)?.to_u64()?,
                    _ => context.as_int(index?)?.to_u64()?,
                };
                let inner = context.element_type(ty, field)?;
                (Step::Field(context.field_offsets(ty)?[field as usize]), inner)
            }
            _ => {
                let ty = outer.map_or(Some(source), |ty| context.element_type(ty, 0))?;
                (Step::Stride(context.alloc_size(ty)?), ty)
            }
        };
        outer = Some(ty);
        steps.push(step);
    }
    Some(steps)
}

/// One lane, none of whose operands is poison.
#[inline(always)]
pub(crate) fn eval(
    operation: &Operation,
    steps: &[Step],
    width: u32,
    operands: &[&Datum],
    environment: &mut dyn Environment,
) -> Outcome {
    let base = match *operands[0] {
        Datum::Pointer(base) => base,
        Datum::Undef => return Ok(Datum::Undef),
        _ => return Err(OPAQUE),
    };
    let [inbounds, nusw, nuw] = [Flags::INBOUNDS, Flags::NUSW, Flags::NUW].map(|flag| operation.flags.contains(flag));
    let (mut pointer, mut total) = (base, Int::new(width, 0));
    for (&step, index) in steps.iter().zip(&operands[1..]) {
        if matches!(index, Datum::Bits(index) if index.is_zero()) {
            continue;
        }
        let offset = match step {
            Step::Field(offset) => Int::new(width, offset),
            Step::Stride(size) => {
                let given = bits(index, environment, || Int::new(width, 0))?;
                let (index, size) = (given.resize(width, true), Int::new(width, size));
                let wraps = |signed| {
                    given.width() > width && index.resize(given.width(), signed) != given
                        || index.mul_overflows(&size, signed)
                };
                if nusw && wraps(true) || nuw && wraps(false) {
                    return Ok(Datum::Poison);
                }
                index.mul(&size)
            }
        };
        if offset.is_zero() {
            continue;
        }
        // Only the low bits of the address, as many as an index has, take part.
        let low = Int::new(width, pointer.address);
        let carries = low.add_overflows(&offset, false);
        let next = Pointer { address: pointer.address ^ low.low_u64() ^ low.add(&offset).low_u64(), ..base };
        if nuw && carries
            || nusw && (carries != offset.is_negative() || total.add_overflows(&offset, true))
            || inbounds && !(environment.is_in_bounds(pointer) && environment.is_in_bounds(next))
        {
            return Ok(Datum::Poison);
        }
        (pointer, total) = (next, total.add(&offset));
    }
    Ok(Datum::Pointer(pointer))
}
