//! Values and endings as text, and arguments from text.

use backedge_ir::{Context, Global, Inst, Int, Printer, Type, TypeData};
use backedge_semantics::{Datum, Pointer, Scalar, float_from_f64, float_to_f64};
use num_bigint::BigInt;

use crate::{Ending, Event, Outcome, Program, Read, Region, Source};

/// How many elements of an aggregate are shown.
const SHOWN: usize = 16;

pub(crate) fn buffer_name(index: u32) -> String {
    format!("buffer{index}")
}

fn place_text(region: &Region, offset: i64) -> String {
    let name = match region {
        Region::Nowhere if offset == 0 => "null".into(),
        Region::Nowhere => return format!("{offset:#x}"),
        &Region::Buffer(index) => buffer_name(index),
        Region::Global(name) => name.to_string(),
        Region::Stack => "stack".into(),
        Region::Heap => "heap".into(),
    };
    if offset == 0 { name } else { format!("{name}{offset:+}") }
}

fn value_text(context: &Context, ty: Type, value: &Datum, pointer_text: &dyn Fn(Pointer) -> String) -> String {
    match value {
        Datum::Bits(bits) => match context.float_kind(ty).map(|kind| float_to_f64(kind, bits)) {
            Some(Ok(float)) => format!("{float:?}"),
            _ => bits.to_string(),
        },
        &Datum::Pointer(pointer) => pointer_text(pointer),
        Datum::Poison => "poison".into(),
        Datum::Undef => "undef".into(),
        &Datum::Opaque(constant) => context.const_text(constant),
        Datum::Elements(elements) => {
            let shown = (0..).zip(elements.iter().take(SHOWN));
            let parts = shown.map(|(index, element)| {
                value_text(context, context.element_type(ty, index).unwrap_or(ty), element, pointer_text)
            });
            let list = parts.chain((elements.len() > SHOWN).then(|| "...".into())).collect::<Vec<_>>().join(", ");
            match context[ty] {
                TypeData::Vector { .. } => format!("<{list}>"),
                TypeData::Array { .. } => format!("[{list}]"),
                _ => format!("{{{list}}}"),
            }
        }
    }
}

impl Outcome {
    /// Such as `buffer0+8` or `@table`.
    pub fn pointer_text(&self, pointer: Pointer) -> String {
        let (region, offset) = self.locate(pointer);
        place_text(region, offset)
    }

    /// A value that this run computed.
    pub fn value_text(&self, context: &Context, ty: Type, value: &Datum) -> String {
        value_text(context, ty, value, &|pointer| self.pointer_text(pointer))
    }

    /// Such as `calls @use(3, buffer0)`.
    pub fn event_text(&self, context: &Context, event: &Event) -> String {
        let arguments: Vec<_> =
            event.arguments.iter().map(|(ty, value)| self.value_text(context, *ty, value)).collect();
        format!(
            "{} {}({})",
            if event.name.starts_with("volatile") { "makes a" } else { "calls" },
            event.name,
            arguments.join(", ")
        )
    }

    /// Such as `i32 at buffer0+4 is 7`.
    pub fn read_text(&self, context: &Context, read: &Read) -> String {
        let value = self.value_text(context, read.ty, &read.value);
        match &read.source {
            Source::Memory { region, offset } => {
                format!("{} at {} is {value}", context.type_text(read.ty), place_text(region, *offset as i64))
            }
            Source::Call { callee, .. } => format!("{callee} returns {value}"),
        }
    }

    /// How the run ended, as a clause without a subject: "returns 3".
    pub fn ending_text(&self, program: &Program<'_>) -> String {
        let context = program.context;
        let place = self.place.and_then(|(function, inst)| Some((program.body(function)?, inst)));
        let (function, inst, block) = program.place_texts(self.place);
        match &self.ending {
            Ending::Returned(value) => {
                match place.and_then(|(body, inst)| Some(body.type_of(context, *body.operands(inst).first()?))) {
                    Some(ty) => format!("returns {}", self.value_text(context, ty, value)),
                    None => "returns".into(),
                }
            }
            Ending::Exited(status) => format!("exits with status {status}"),
            Ending::Aborted => format!("aborts at `{inst}` in {function}"),
            Ending::Unwound => "lets an exception escape".into(),
            Ending::LeftInCall => format!("does not come back from `{inst}` in {function}"),
            Ending::Endless { promised_progress } => {
                let promise = if *promised_progress { ", although it promised to make progress" } else { "" };
                format!("never returns: it repeats a state for ever at {block} in {function}{promise}")
            }
            Ending::Undefined(cause) => program.undefined_text(self.place, cause),
            Ending::Unsupported(cause) => {
                format!("cannot be run past `{inst}` in {function}: {cause} is not supported")
            }
            Ending::OutOfFuel => format!("runs out of fuel after {} instructions", self.counts.instructions),
            Ending::OutOfMemory => format!("runs out of memory at `{inst}` in {function}"),
        }
    }
}

impl Program<'_> {
    /// The function, instruction and block of a place.
    fn place_texts(&self, place: Option<(Global, Inst)>) -> (String, String, String) {
        let Some((body, inst)) = place.and_then(|(function, inst)| Some((self.body(function)?, inst))) else {
            return Default::default();
        };
        let printer = Printer::new(self.context, body).compact();
        (
            self.context.global_text(body.function()),
            printer.inst(inst).trim().to_owned(),
            printer.value(body.block_of(inst)),
        )
    }

    /// Undefined behaviour with its place, as a clause without a subject.
    pub fn undefined_text(&self, place: Option<(Global, Inst)>, cause: &str) -> String {
        let (function, inst, block) = self.place_texts(place);
        format!("has undefined behaviour in {function}, block {block}: `{inst}` {cause}")
    }

    /// An argument of an [`Input`](crate::Input).
    pub fn argument_text(&self, ty: Type, value: &Datum) -> String {
        value_text(self.context, ty, value, &|pointer| {
            let spacing = self.buffer_address(0);
            match (pointer.address.wrapping_add(spacing / 2) / spacing).checked_sub(1) {
                Some(index) => place_text(
                    &Region::Buffer(index as u32),
                    pointer.address.wrapping_sub(self.buffer_address(index as u32)) as i64,
                ),
                None => place_text(&Region::Nowhere, pointer.address as i64),
            }
        })
    }

    /// Reads what [`argument_text`](Self::argument_text) writes. The error says what was expected.
    pub fn parse_argument(&self, ty: Type, text: &str) -> Result<Datum, String> {
        let mut words =
            text.split(|character: char| ",<>[]{}".contains(character)).map(str::trim).filter(|word| !word.is_empty());
        let mut expected = None;
        let value = Datum::build(self.context, ty, &mut |ty| {
            let scalar = Scalar::of(self.context, ty);
            match words.next() {
                Some("poison") => Ok(Datum::Poison),
                Some("undef") => Ok(Datum::Undef),
                word => scalar.datum(word.and_then(|word| self.parse_scalar(scalar, word)).unwrap_or_else(|| {
                    expected.get_or_insert(ty);
                    false.into()
                })),
            }
        });
        match (value, expected) {
            (Ok(value), None) if words.next().is_none() => Ok(value),
            (_, Some(Type::PTR)) => {
                Err(format!("expected null or a buffer, such as buffer0 or buffer1+8, but found `{text}`"))
            }
            _ => Err(format!("expected a value of type {}, but found `{text}`", self.context.type_text(ty))),
        }
    }

    fn parse_scalar(&self, scalar: Scalar, word: &str) -> Option<Int> {
        match (scalar, word) {
            (Scalar::Int(1), "true" | "false") => Some((word == "true").into()),
            (Scalar::Int(width), _) => {
                let value = word
                    .strip_prefix("0x")
                    .map_or_else(|| word.parse().ok(), |digits| BigInt::parse_bytes(digits.as_bytes(), 16))?;
                Some(Int::wrapping(width, &value)).filter(|int| int.value(true) == value || int.value(false) == value)
            }
            (Scalar::Float(kind), _) => float_from_f64(kind, word.parse().ok()?).ok(),
            (Scalar::Pointer(width), "null") => Some(Int::new(width, 0)),
            (Scalar::Pointer(width), _) => {
                let rest = word.strip_prefix("buffer")?;
                let (index, offset) = rest.find(['+', '-']).map_or((rest, "0"), |sign| rest.split_at(sign));
                Some(
                    Int::new(width, self.buffer_address(index.parse::<u8>().ok()?.into())).offset(offset.parse().ok()?),
                )
            }
            (Scalar::Other, _) => None,
        }
    }
}
