//! `<math.h>`, and `abs`.

use backedge_ir::{FloatKind, InstData, Intrinsic, Opcode, Type};
use backedge_semantics::{Datum, Operation, float_from_f64, float_to_f64};

use super::{Arguments, Entry};
use crate::{
    machine::{Machine, Reply},
    outcome::{Run, unsupported},
};

pub(super) fn find(name: &str) -> Option<Entry> {
    macro_rules! like_intrinsics {
        ($name:expr; $($text:literal $signature:literal $intrinsic:ident,)*) => {
            match $name {
                $($text | concat!($text, "f") => {
                    return Some(($signature, |machine, arguments| like(machine, arguments, Intrinsic::$intrinsic)));
                })*
                _ => {}
            }
        };
    }
    like_intrinsics! { name;
        "sqrt" "ff" Sqrt, "sin" "ff" Sin, "cos" "ff" Cos, "tan" "ff" Tan, "exp" "ff" Exp, "exp2" "ff" Exp2,
        "log" "ff" Log, "log2" "ff" Log2, "log10" "ff" Log10, "fabs" "ff" Fabs, "floor" "ff" Floor, "ceil" "ff" Ceil,
        "trunc" "ff" Trunc, "round" "ff" Round, "rint" "ff" Rint, "pow" "fff" Pow, "fmin" "fff" Minnum,
        "fmax" "fff" Maxnum, "copysign" "fff" Copysign, "fma" "ffff" Fma,
    }
    Some(match name {
        "fmod" | "fmodf" => ("fff", |machine, arguments| {
            let ty = arguments.result_type;
            apply(machine, arguments, Operation::new(machine.program.context, &InstData::new(Opcode::FRem, ty), ty))
        }),
        "ldexp" | "ldexpf" => ("ffi", |machine, arguments| {
            let kind = kind(machine, arguments)?;
            let value = libm::ldexp(float_to_f64(kind, arguments.bits(0)?)?, arguments.number(1)? as i32);
            Ok(Reply::Value(Datum::Bits(float_from_f64(kind, value)?)))
        }),
        "frexp" | "frexpf" => ("ffp", |machine, arguments| {
            let kind = kind(machine, arguments)?;
            let (fraction, exponent) = libm::frexp(float_to_f64(kind, arguments.bits(0)?)?);
            machine.write(arguments.pointer(1)?, Type::I32, &Datum::int(32, exponent as u64))?;
            Ok(Reply::Value(Datum::Bits(float_from_f64(kind, fraction)?)))
        }),
        "abs" | "labs" | "llabs" => {
            ("ii", |machine, arguments| machine.reply(arguments, arguments.bits(0)?.abs().low_u64() as i64))
        }
        _ => return None,
    })
}

fn kind(machine: &Machine<'_>, arguments: Arguments<'_>) -> Run<FloatKind> {
    let kind = machine.program.context.float_kind(arguments.result_type);
    let is_uniform = |kind: &FloatKind| arguments.values[0].as_bits().is_none_or(|bits| bits.width() == kind.bits());
    kind.filter(is_uniform).ok_or_else(|| unsupported("a mathematical function declared with mixed types"))
}

fn like(machine: &mut Machine<'_>, arguments: Arguments<'_>, intrinsic: Intrinsic) -> Run<Reply> {
    let ty = arguments.result_type;
    apply(
        machine,
        arguments,
        Operation::intrinsic(machine.program.context, intrinsic, &InstData::new(Opcode::Call, ty), ty),
    )
}

fn apply(machine: &mut Machine<'_>, arguments: Arguments<'_>, operation: Option<Operation>) -> Run<Reply> {
    kind(machine, arguments)?;
    machine.apply(operation, &arguments.values.iter().collect::<Vec<_>>()).map(Reply::Value)
}
