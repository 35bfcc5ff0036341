//! Pure intrinsics.

use backedge_ir::{Flags, Int, Intrinsic, Opcode};
use smallvec::SmallVec;

use crate::{
    Datum, Environment, Fault, Operation, Pointer,
    eval::{OPAQUE, Outcome, bits},
    float::{self, kind_of},
    integer,
};

/// Intrinsics that treat their operands alike.
#[derive(Clone, Copy)]
pub(crate) enum Family {
    Identity,
    Integer,
    WithOverflow,
    Float,
    /// Has operands or a result of more than one kind.
    Mixed,
    Reduction,
}

/// `None` if its result is not a function of its arguments alone.
pub(crate) fn family(intrinsic: Intrinsic) -> Option<Family> {
    use Intrinsic::*;
    Some(match intrinsic {
        Expect | ExpectWithProbability | SsaCopy => Family::Identity,
        Ctpop | Ctlz | Cttz | Bswap | Bitreverse | Abs | Smin | Smax | Umin | Umax | Scmp | Ucmp | Fshl | Fshr
        | SaddSat | UaddSat | SsubSat | UsubSat | SshlSat | UshlSat => Family::Integer,
        SaddWithOverflow | UaddWithOverflow | SsubWithOverflow | UsubWithOverflow | SmulWithOverflow
        | UmulWithOverflow => Family::WithOverflow,
        Fabs | Copysign | Sqrt | Fma | Fmuladd | Floor | Ceil | Trunc | Round | Roundeven | Rint | Nearbyint
        | Minnum | Maxnum | Minimum | Maximum | Pow | Sin | Cos | Tan | Exp | Exp2 | Log | Log2 | Log10 => {
            Family::Float
        }
        Powi | FptosiSat | FptouiSat | IsFpclass | Ptrmask => Family::Mixed,
        ReduceAdd | ReduceMul | ReduceAnd | ReduceOr | ReduceXor | ReduceSmin | ReduceSmax | ReduceUmin
        | ReduceUmax => Family::Reduction,
        _ => return None,
    })
}

pub(crate) fn eval(
    operation: &Operation,
    intrinsic: Intrinsic,
    operands: &[&Datum],
    environment: &mut dyn Environment,
) -> Outcome {
    let lanes = operation.operand.lanes;
    match family(intrinsic).ok_or(OPAQUE)? {
        Family::Identity => Ok(operands[0].clone()),
        Family::Reduction => reduce(operation, intrinsic, operands[0], environment),
        family => {
            let result = operation
                .each_lane(lanes, operands, &mut |lane| eval_lane(operation, intrinsic, family, lane, environment))?;
            Ok(match (family, &result) {
                // A vector of pairs has to become a pair of vectors.
                (Family::WithOverflow, Datum::Elements(pairs)) if lanes.is_some() => {
                    (0..2).map(|half| pairs.iter().map(|pair| pair.element(half).clone()).collect()).collect()
                }
                _ => result,
            })
        }
    }
}

fn eval_lane(
    operation: &Operation,
    intrinsic: Intrinsic,
    family: Family,
    operands: &[&Datum],
    environment: &mut dyn Environment,
) -> Outcome {
    if operands.contains(&&Datum::Poison) {
        return Ok(Datum::Poison);
    }
    match family {
        Family::Float => {
            let kind = kind_of(operation.operand.scalar)?;
            let values = float::operand_bits(kind, operands, environment)?;
            let result = float::intrinsic(intrinsic, kind, &values, environment)?;
            float::under_flags(operation.flags, kind, &values, result, environment)
        }
        Family::Mixed => mixed(operation, intrinsic, operands, environment),
        _ => {
            let values = integers(operation, intrinsic, operands.iter().copied(), environment)?;
            Ok(match family {
                Family::WithOverflow => with_overflow(intrinsic, &values[0], &values[1]),
                _ => integer(intrinsic, &values, operation.result.scalar.width()).into(),
            })
        }
    }
}

fn integers<'a>(
    operation: &Operation,
    intrinsic: Intrinsic,
    operands: impl Iterator<Item = &'a Datum>,
    environment: &mut dyn Environment,
) -> Result<SmallVec<[Int; 3]>, Fault> {
    let width = operation.operand.scalar.width();
    let preferred = || match intrinsic {
        Intrinsic::Smin => Int::signed_min(width),
        Intrinsic::Smax => Int::signed_max(width),
        Intrinsic::Umax | Intrinsic::UaddSat => Int::ones(width),
        _ => Int::new(width, 0),
    };
    operands.map(|operand| bits(operand, environment, preferred)).collect()
}

/// `None` is poison.
fn integer(intrinsic: Intrinsic, values: &[Int], result_width: u32) -> Option<Int> {
    use Intrinsic::*;
    let (a, b) = (&values[0], values.get(1).unwrap_or(&values[0]));
    let width = a.width();
    let signed = matches!(intrinsic, Smin | Smax | Scmp | SaddSat | SsubSat | SshlSat);
    let count = |count: u32| Int::new(width, count.into());
    let limit = |low: bool| if low { Int::min_value(width, signed) } else { Int::max_value(width, signed) };
    Some(match intrinsic {
        Ctlz | Cttz if a.is_zero() && !b.is_zero() => return None,
        Abs if a.is_signed_min() && !b.is_zero() => return None,
        Ctpop => count(a.count_ones()),
        Ctlz => count(a.leading_zeros()),
        Cttz => count(a.trailing_zeros()),
        Abs => a.abs(),
        Bswap | Bitreverse => {
            let reverse = |byte: u8| if intrinsic == Bswap { byte } else { byte.reverse_bits() };
            let bytes: Vec<u8> = a.to_le_bytes().into_iter().rev().map(reverse).collect();
            let padded = width.next_multiple_of(8);
            Int::from_le_bytes(padded, &bytes).lshr(padded - width).resize(width, false)
        }
        Smin | Umin => if a.compare(b, signed).is_le() { a } else { b }.clone(),
        Smax | Umax => if a.compare(b, signed).is_ge() { a } else { b }.clone(),
        Scmp | Ucmp => Int::signed(result_width, a.compare(b, signed) as i64),
        Fshl | Fshr => {
            let amount = values[2].rem(&count(width), false)?.low_u64() as u32;
            let left = if intrinsic == Fshl { amount } else { width - amount };
            a.shl(left).or(&b.lshr(width - left))
        }
        SaddSat | UaddSat if a.add_overflows(b, signed) => limit(signed && a.is_negative()),
        SaddSat | UaddSat => a.add(b),
        SsubSat | UsubSat if a.sub_overflows(b, signed) => limit(!signed || a.is_negative()),
        SsubSat | UsubSat => a.sub(b),
        _ => {
            integer::shift(Opcode::Shl, Flags::empty(), a, b)?;
            let exact = integer::shift(Opcode::Shl, if signed { Flags::NSW } else { Flags::NUW }, a, b);
            exact.unwrap_or_else(|| limit(signed && a.is_negative()))
        }
    })
}

fn with_overflow(intrinsic: Intrinsic, a: &Int, b: &Int) -> Datum {
    use Intrinsic::*;
    let signed = matches!(intrinsic, SaddWithOverflow | SsubWithOverflow | SmulWithOverflow);
    let (result, overflows) = match intrinsic {
        SaddWithOverflow | UaddWithOverflow => (a.add(b), a.add_overflows(b, signed)),
        SsubWithOverflow | UsubWithOverflow => (a.sub(b), a.sub_overflows(b, signed)),
        _ => (a.mul(b), a.mul_overflows(b, signed)),
    };
    [Datum::Bits(result), overflows.into()].into_iter().collect()
}

fn mixed(
    operation: &Operation,
    intrinsic: Intrinsic,
    operands: &[&Datum],
    environment: &mut dyn Environment,
) -> Outcome {
    let second = || operands[1].as_bits().ok_or(OPAQUE);
    if intrinsic == Intrinsic::Ptrmask {
        let &Datum::Pointer(pointer) = operands[0] else { return Err(OPAQUE) };
        environment.observe_address(pointer);
        return Ok(Datum::Pointer(Pointer { address: pointer.address & !second()?.not().low_u64(), ..pointer }));
    }
    let kind = kind_of(operation.operand.scalar)?;
    let value = &float::operand_bits(kind, &operands[..1], environment)?[0];
    match intrinsic {
        Intrinsic::IsFpclass => Ok(second()?.bit(float::class(kind, value)?).into()),
        Intrinsic::Powi => {
            let arguments = [float::float_to_f64(kind, value)?, second()?.to_i64().ok_or(OPAQUE)? as f64];
            let result = float::through_f64(intrinsic, kind, &arguments, environment)?;
            float::under_flags(operation.flags, kind, std::slice::from_ref(value), result, environment)
        }
        _ => {
            let signed = intrinsic == Intrinsic::FptosiSat;
            Ok(Datum::Bits(float::to_int(kind, value, operation.result.scalar.width(), signed)?.0))
        }
    }
}

fn reduce(operation: &Operation, intrinsic: Intrinsic, vector: &Datum, environment: &mut dyn Environment) -> Outcome {
    use Intrinsic::*;
    let lanes = (0..operation.operand.lanes.ok_or(OPAQUE)?).map(|lane| vector.element(lane as usize));
    if lanes.clone().any(|lane| *lane == Datum::Poison) {
        return Ok(Datum::Poison);
    }
    let combine = |a: Int, b: Int| match intrinsic {
        ReduceAdd => a.add(&b),
        ReduceMul => a.mul(&b),
        ReduceAnd => a.and(&b),
        ReduceOr => a.or(&b),
        ReduceXor => a.xor(&b),
        ReduceSmin | ReduceUmin => std::cmp::min_by(a, b, |a, b| a.compare(b, intrinsic == ReduceSmin)),
        _ => std::cmp::max_by(a, b, |a, b| a.compare(b, intrinsic == ReduceSmax)),
    };
    Ok(integers(operation, intrinsic, lanes, environment)?.into_iter().reduce(combine).into())
}
