//! The part of the C and C++ libraries that programs need to compute and print. It touches nothing of the host.

mod format;
mod heap;
mod math;
mod print;
mod standard;
mod strings;

use backedge_ir::{Context, Int, Type};
use backedge_semantics::{Datum, Pointer, Scalar};

pub(crate) use self::standard::is_standard;
use crate::{
    Ending,
    machine::{Machine, Reply},
    outcome::{Run, undefined},
};

pub(crate) type Routine = fn(&mut Machine<'_>, Arguments<'_>) -> Run<Reply>;

/// A routine with its C type: the result, then the parameters. `p` is a pointer, `i` any integer, `f` any float and
/// `v` void.
type Entry = (&'static str, Routine);

/// What the library remembers.
#[derive(Default)]
pub(crate) struct State {
    pub output: Vec<u8>,
    pub error_output: Vec<u8>,
    errno: Option<Pointer>,
    thrown: Vec<heap::Thrown>,
    /// The exceptions whose handlers are running, innermost last.
    caught: Vec<Pointer>,
}

/// The arguments of one call. Their kinds are those of the routine's entry.
#[derive(Clone, Copy)]
pub(crate) struct Arguments<'a> {
    pub values: &'a [Datum],
    pub result_type: Type,
}

/// The routine called `name`, if it has the function type `ty`.
pub(crate) fn find(context: &Context, name: &str, ty: Type) -> Option<Routine> {
    let tables = [process, heap::find, strings::find, print::find, math::find];
    let (signature, routine) = tables.iter().find_map(|table| table(name))?;
    let function = context.function_type(ty)?;
    let letter = |&ty: &Type| match Scalar::of(context, ty) {
        Scalar::Pointer(_) => 'p',
        Scalar::Int(_) => 'i',
        Scalar::Float(_) => 'f',
        Scalar::Other if ty == Type::VOID => 'v',
        Scalar::Other => '?',
    };
    [&function.result].into_iter().chain(&function.params).map(letter).eq(signature.chars()).then_some(routine)
}

fn process(name: &str) -> Option<Entry> {
    Some(match name {
        "exit" | "_exit" | "_Exit" => ("vi", |_, arguments| Err(Ending::Exited(arguments.number(0)? as i32).into())),
        "abort" | "_ZSt9terminatev" => ("v", |_, _| Err(Ending::Aborted.into())),
        "__assert_fail" => ("vppip", |_, _| Err(Ending::Aborted.into())),
        _ => return None,
    })
}

fn not_defined<T>() -> Run<T> {
    Err(undefined("passes undef or poison to a library function"))
}

impl Arguments<'_> {
    fn pointer(self, index: usize) -> Run<Pointer> {
        if let Datum::Pointer(pointer) = self.values[index] { Ok(pointer) } else { not_defined() }
    }

    fn bits(&self, index: usize) -> Run<&Int> {
        self.values[index].as_bits().map_or_else(not_defined, Ok)
    }

    fn number(self, index: usize) -> Run<u64> {
        Ok(self.bits(index)?.low_u64())
    }
}

impl Machine<'_> {
    /// Returns an integer.
    fn reply(&self, arguments: Arguments<'_>, value: i64) -> Run<Reply> {
        Ok(Reply::Value(Datum::Bits(Int::signed(
            Scalar::of(self.program.context, arguments.result_type).width(),
            value,
        ))))
    }
}

impl From<Pointer> for Reply {
    fn from(pointer: Pointer) -> Self {
        Self::Value(Datum::Pointer(pointer))
    }
}

const NOTHING: Run<Reply> = Ok(Reply::Value(Datum::Undef));
