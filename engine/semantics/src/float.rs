//! Floating point. Hardware is used only where IEEE 754 fixes the result, so every host gives the same bits.

use backedge_ir::{Flags, FloatKind, FloatPredicate, Int, Intrinsic, Opcode};
use rustc_apfloat::{
    Float, FloatConvert, Round as Rounding, Status,
    ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended},
};
use smallvec::SmallVec;

use crate::{
    Datum, Environment, Fault, Operation, Scalar,
    eval::{OPAQUE, Outcome, bits},
};

/// Evaluates `$body` with `$format` naming the software float of `$kind`.
macro_rules! in_format {
    ($kind:expr, $format:ident => $body:expr) => {
        in_format!($kind, $format => $body; Half Half, BFloat BFloat, Float Single, Double Double,
            X86Fp80 X87DoubleExtended, Fp128 Quad)
    };
    ($kind:expr, $format:ident => $body:expr; $($variant:ident $type:ident),*) => {
        match $kind {
            $(FloatKind::$variant => {
                type $format = $type;
                Ok($body)
            })*
            FloatKind::PpcFp128 => Err(Fault::Unsupported("arithmetic on ppc_fp128")),
        }
    };
}

fn unpack<F: Float>(bits: &Int) -> F {
    F::from_bits(bits.low_u128())
}

fn pack<F: Float>(value: F) -> Int {
    Int::from_u128(F::BITS as u32, value.to_bits())
}

pub(crate) fn kind_of(scalar: Scalar) -> Result<FloatKind, Fault> {
    if let Scalar::Float(kind) = scalar { Ok(kind) } else { Err(OPAQUE) }
}

/// The nearest `f64`.
pub fn float_to_f64(kind: FloatKind, bits: &Int) -> Result<f64, Fault> {
    Ok(f64::from_bits(convert(kind, FloatKind::Double, bits)?.low_u64()))
}

/// The nearest float of format `kind`. Every NaN becomes the same one, since hosts differ in theirs.
pub fn float_from_f64(kind: FloatKind, value: f64) -> Result<Int, Fault> {
    if value.is_nan() { nan(kind) } else { convert(FloatKind::Double, kind, &Int::new(64, value.to_bits())) }
}

fn nan(kind: FloatKind) -> Result<Int, Fault> {
    in_format!(kind, F => pack(F::NAN))
}

pub(crate) fn convert(from: FloatKind, to: FloatKind, bits: &Int) -> Result<Int, Fault> {
    fn to_format<F: FloatConvert<T>, T: Float>(bits: &Int) -> Int {
        pack::<T>(unpack::<F>(bits).convert(&mut false).value)
    }
    if from == to { Ok(bits.clone()) } else { in_format!(from, F => in_format!(to, T => to_format::<F, T>(bits))?) }
}

const TOO_WIDE: Fault = Fault::Unsupported("a conversion between a float and an integer of over 128 bits");

pub(crate) fn from_int(kind: FloatKind, value: &Int, signed: bool) -> Result<Int, Fault> {
    let wide = value.resize(128, signed);
    if wide.resize(value.width(), signed) != *value {
        return Err(TOO_WIDE);
    }
    let wide = wide.low_u128();
    in_format!(kind, F => pack(if signed { F::from_i128(wide as i128) } else { F::from_u128(wide) }.value))
}

/// The value rounded toward zero and saturated, and whether it was in range.
pub(crate) fn to_int(kind: FloatKind, bits: &Int, width: u32, signed: bool) -> Result<(Int, bool), Fault> {
    if width > 128 {
        return Err(TOO_WIDE);
    }
    if signed && width == 1 {
        // The library needs a bit besides the sign.
        let (wide, fits) = to_int(kind, bits, 2, true)?;
        return Ok((wide.lshr(1).resize(1, false), fits && (wide.is_zero() || wide.is_ones())));
    }
    let result = in_format!(kind, F => {
        let value = unpack::<F>(bits);
        if signed { value.to_i128(width as usize).map(|value| value as u128) } else { value.to_u128(width as usize) }
    })?;
    Ok((Int::from_u128(width, result.value), !result.status.contains(Status::INVALID_OP)))
}

/// The bit of `llvm.is.fpclass`'s mask that the value belongs to.
pub(crate) fn class(kind: FloatKind, bits: &Int) -> Result<u32, Fault> {
    in_format!(kind, F => {
        let value = unpack::<F>(bits);
        let magnitude = [value.is_zero(), value.is_denormal(), value.is_finite()].iter().take_while(|&&is| !is).count() as u32;
        match (value.is_nan(), value.is_negative()) {
            (true, _) => u32::from(!value.is_signaling()),
            (_, true) => 5 - magnitude,
            (_, false) => 6 + magnitude,
        }
    })
}

/// The operands' bits. `undef` is best taken as a NaN, which decides most results.
pub(crate) fn operand_bits(
    kind: FloatKind,
    operands: &[&Datum],
    environment: &mut dyn Environment,
) -> Result<SmallVec<[Int; 3]>, Fault> {
    let preferred = || nan(kind).unwrap_or(Int::new(kind.bits(), 0));
    operands.iter().map(|operand| bits(operand, environment, preferred)).collect()
}

/// Whether `nnan` or `ninf` makes poison of an operation that meets `value`.
fn breaks_promise(flags: Flags, kind: FloatKind, value: &Int) -> Result<bool, Fault> {
    Ok(flags.intersects(Flags::NNAN | Flags::NINF)
        && match class(kind, value)? {
            0 | 1 => flags.contains(Flags::NNAN),
            2 | 9 => flags.contains(Flags::NINF),
            _ => false,
        })
}

/// `result`, or poison if the fast-math flags say so.
pub(crate) fn under_flags(
    flags: Flags,
    kind: FloatKind,
    operands: &[Int],
    result: Int,
    environment: &mut dyn Environment,
) -> Outcome {
    for value in operands.iter().chain([&result]) {
        if breaks_promise(flags, kind, value)? {
            return Ok(Datum::Poison);
        }
    }
    if flags.intersects(Flags::FAST - Flags::NNAN - Flags::NINF) {
        environment.note_freedom();
    }
    Ok(Datum::Bits(result))
}

/// Notes that a NaN's sign and payload are not fixed.
pub(crate) fn note_nan(kind: FloatKind, result: &Int, environment: &mut dyn Environment) -> Result<(), Fault> {
    if class(kind, result)? <= 1 {
        environment.note_freedom();
    }
    Ok(())
}

pub(crate) fn arithmetic(
    operation: &Operation,
    opcode: Opcode,
    operands: &[&Datum],
    environment: &mut dyn Environment,
) -> Outcome {
    let kind = kind_of(operation.result.scalar)?;
    if operands.iter().all(|operand| matches!(operand, Datum::Undef)) {
        environment.note_freedom();
        return Ok(Datum::Undef);
    }
    let values = operand_bits(kind, operands, environment)?;
    let result = if opcode == Opcode::FNeg {
        in_format!(kind, F => pack(-unpack::<F>(&values[0])))?
    } else if let Some(result) = in_hardware(kind, opcode, values[0].low_u64(), values[1].low_u64()) {
        result
    } else {
        let result = in_format!(kind, F => pack(in_software::<F>(opcode, unpack(&values[0]), unpack(&values[1]))))?;
        note_nan(kind, &result, environment)?;
        result
    };
    under_flags(operation.flags, kind, &values, result, environment)
}

/// `None` if the result is a NaN, whose bits depend on the host.
fn in_hardware(kind: FloatKind, opcode: Opcode, a: u64, b: u64) -> Option<Int> {
    macro_rules! compute {
        ($float:ident) => {{
            let (a, b) = ($float::from_bits(a as _), $float::from_bits(b as _));
            let result = match opcode {
                Opcode::FAdd => a + b,
                Opcode::FSub => a - b,
                Opcode::FMul => a * b,
                Opcode::FDiv => a / b,
                _ => return None,
            };
            (!result.is_nan()).then(|| Int::new(kind.bits(), result.to_bits().into()))
        }};
    }
    match kind {
        FloatKind::Float => compute!(f32),
        FloatKind::Double => compute!(f64),
        _ => None,
    }
}

fn in_software<F: Float>(opcode: Opcode, a: F, b: F) -> F {
    match opcode {
        Opcode::FAdd => a + b,
        Opcode::FSub => a - b,
        Opcode::FMul => a * b,
        Opcode::FDiv => a / b,
        _ => a.c_fmod(b),
    }
    .value
}

pub(crate) fn compare(
    operation: &Operation,
    predicate: FloatPredicate,
    operands: &[&Datum],
    environment: &mut dyn Environment,
) -> Outcome {
    let kind = kind_of(operation.operand.scalar)?;
    let values = operand_bits(kind, operands, environment)?;
    if breaks_promise(operation.flags, kind, &values[0])? || breaks_promise(operation.flags, kind, &values[1])? {
        return Ok(Datum::Poison);
    }
    Ok(predicate.accepts(in_format!(kind, F => unpack::<F>(&values[0]).partial_cmp(&unpack(&values[1])))?).into())
}

/// An intrinsic whose operands and result are floats of one format.
pub(crate) fn intrinsic(
    intrinsic: Intrinsic,
    kind: FloatKind,
    values: &[Int],
    environment: &mut dyn Environment,
) -> Result<Int, Fault> {
    let Some(result) = in_format!(kind, F => exact_intrinsic::<F>(intrinsic, values, environment).map(pack))? else {
        let arguments =
            values.iter().map(|value| float_to_f64(kind, value)).collect::<Result<SmallVec<[_; 2]>, _>>()?;
        return through_f64(intrinsic, kind, &arguments, environment);
    };
    if !matches!(intrinsic, Intrinsic::Fabs | Intrinsic::Copysign) {
        note_nan(kind, &result, environment)?;
    }
    Ok(result)
}

fn exact_intrinsic<F: Float>(intrinsic: Intrinsic, values: &[Int], environment: &mut dyn Environment) -> Option<F> {
    use Intrinsic::*;
    let at = |index: usize| unpack::<F>(&values[index]);
    let round = |mode| at(0).round_to_integral(mode).value;
    let is_open = match intrinsic {
        Fmuladd => true,
        Minnum | Maxnum => at(0).is_zero() && at(1).is_zero() || at(0).is_signaling() || at(1).is_signaling(),
        _ => false,
    };
    if is_open {
        environment.note_freedom();
    }
    Some(match intrinsic {
        Fabs => at(0).abs(),
        Copysign => at(0).copy_sign(at(1)),
        Fma => at(0).mul_add(at(1), at(2)).value,
        Fmuladd => ((at(0) * at(1)).value + at(2)).value,
        Floor => round(Rounding::TowardNegative),
        Ceil => round(Rounding::TowardPositive),
        Trunc => round(Rounding::TowardZero),
        Round => round(Rounding::NearestTiesToAway),
        Roundeven | Rint | Nearbyint => round(Rounding::NearestTiesToEven),
        Minnum | Maxnum if at(0).is_nan() => at(1),
        Minnum | Maxnum if at(1).is_nan() => at(0),
        Minnum | Minimum => at(0).minimum(at(1)),
        Maxnum | Maximum => at(0).maximum(at(1)),
        _ => return None,
    })
}

/// The functions that a C library would compute. Only the square root has one right answer.
pub(crate) fn through_f64(
    intrinsic: Intrinsic,
    kind: FloatKind,
    arguments: &[f64],
    environment: &mut dyn Environment,
) -> Result<Int, Fault> {
    if kind.bits() > 64 {
        return Err(Fault::Unsupported("a mathematical function of a float wider than double"));
    }
    let x = arguments[0];
    let result = match intrinsic {
        Intrinsic::Sqrt => libm::sqrt(x),
        Intrinsic::Sin => libm::sin(x),
        Intrinsic::Cos => libm::cos(x),
        Intrinsic::Tan => libm::tan(x),
        Intrinsic::Exp => libm::exp(x),
        Intrinsic::Exp2 => libm::exp2(x),
        Intrinsic::Log => libm::log(x),
        Intrinsic::Log2 => libm::log2(x),
        Intrinsic::Log10 => libm::log10(x),
        _ => libm::pow(x, arguments[1]),
    };
    if intrinsic != Intrinsic::Sqrt || result.is_nan() {
        environment.note_freedom();
    }
    float_from_f64(kind, result)
}
