//! Conversions.

use backedge_ir::{Flags, Int, Opcode};

use crate::{
    Datum, Environment, Fault, Operation, Pointer,
    eval::{OPAQUE, Outcome, bits},
    float::{self, kind_of},
    integer,
};

/// A cast of a scalar that is not poison.
pub(crate) fn eval(
    operation: &Operation,
    opcode: Opcode,
    operand: &Datum,
    environment: &mut dyn Environment,
) -> Outcome {
    use Opcode::*;
    let (from, to, flags) = (operation.operand.scalar, operation.result.scalar, operation.flags);
    let value = match (opcode, operand) {
        (AddrSpaceCast, Datum::Undef) => return Ok(Datum::Undef),
        (AddrSpaceCast, _) if from != to || *operand == Datum::Pointer(Pointer::NULL) => {
            return Err(Fault::Unsupported("a cast between address spaces that only the target can tell"));
        }
        (AddrSpaceCast, Datum::Pointer(_)) => return Ok(operand.clone()),
        (Trunc | FpTrunc | FpToUi | FpToSi | PtrToInt | PtrToAddr | IntToPtr, Datum::Undef)
            if to.width() <= from.width() =>
        {
            environment.note_freedom();
            return Ok(Datum::Undef);
        }
        (_, &Datum::Pointer(pointer)) => {
            environment.observe_address(pointer);
            Int::new(from.width(), pointer.address)
        }
        _ => bits(operand, environment, || Int::new(from.width(), 0))?,
    };
    Ok(match opcode {
        UiToFp if flags.contains(Flags::NNEG) && value.is_negative() => Datum::Poison,
        FpTrunc | FpExt => {
            let (from, to) = (kind_of(from)?, kind_of(to)?);
            let result = float::convert(from, to, &value)?;
            float::note_nan(to, &result, environment)?;
            float::under_flags(flags, to, &[], result, environment)?
        }
        FpToUi | FpToSi => {
            let (result, in_range) = float::to_int(kind_of(from)?, &value, to.width(), opcode == FpToSi)?;
            in_range.then_some(result).into()
        }
        UiToFp | SiToFp => Datum::Bits(float::from_int(kind_of(to)?, &value, opcode == SiToFp)?),
        IntToPtr => match to.datum(value)? {
            Datum::Pointer(pointer) => Datum::Pointer(environment.pointer_at(pointer.address)),
            _ => return Err(OPAQUE),
        },
        _ => integer::resize(opcode, flags, &value, to.width()).into(),
    })
}

/// The same bits in other lanes. A lane with any poison in it is poison.
pub(crate) fn bitcast(
    operation: &Operation,
    big_endian: bool,
    operand: &Datum,
    environment: &mut dyn Environment,
) -> Outcome {
    let (from, to) = (operation.operand, operation.result);
    let (from_lanes, to_lanes) = (from.lanes.unwrap_or(1), to.lanes.unwrap_or(1));
    let (from_width, to_width) = (from.scalar.width(), to.scalar.width());
    if matches!(operand, Datum::Opaque(_)) || from_lanes * from_width != to_lanes * to_width {
        return Err(OPAQUE);
    }
    // Lanes are numbered here by significance, which on a big-endian target runs against their order.
    let flip = |lane: u32, count: u32| if big_endian { count - 1 - lane } else { lane };
    let source = |lane: u32| operand.element(flip(lane, from_lanes) as usize);
    let mut lane = |lane: u32| {
        let start = flip(lane, to_lanes) * to_width;
        let parts = start / from_width..(start + to_width).div_ceil(from_width);
        if parts.clone().any(|part| *source(part) == Datum::Poison) {
            return Ok(Datum::Poison);
        }
        if from_lanes == to_lanes || parts.clone().all(|part| *source(part) == Datum::Undef) {
            return Ok(source(parts.start).clone());
        }
        let mut result = Int::new(to_width, 0);
        for part in parts {
            let (value, at) = (bits(source(part), environment, || Int::new(from_width, 0))?, part * from_width);
            result =
                result.or(&value.lshr(start.saturating_sub(at)).resize(to_width, false).shl(at.saturating_sub(start)));
        }
        Ok(Datum::Bits(result))
    };
    if to.lanes.is_some() { (0..to_lanes).map(lane).collect() } else { lane(0) }
}
