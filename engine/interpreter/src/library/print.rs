//! `printf` and its family. The only streams are the standard output and the standard error.

use backedge_ir::{FloatKind, Type};
use backedge_semantics::{Datum, Environment, Pointer, float_to_f64};

use super::{Arguments, Entry, format::Specification, not_defined};
use crate::{
    Region,
    machine::{Machine, Reply},
    outcome::{Run, undefined, unsupported},
};

pub(super) fn find(name: &str) -> Option<Entry> {
    Some(match name {
        "printf" => ("ip", |machine, arguments| print(machine, arguments, 0, false)),
        "vprintf" => ("ipp", |machine, arguments| print(machine, arguments, 0, true)),
        "fprintf" => ("ipp", |machine, arguments| print(machine, arguments, 1, false)),
        "vfprintf" => ("ippp", |machine, arguments| print(machine, arguments, 1, true)),
        "sprintf" => ("ipp", |machine, arguments| print_to_string(machine, arguments, 1, false)),
        "vsprintf" => ("ippp", |machine, arguments| print_to_string(machine, arguments, 1, true)),
        "snprintf" => ("ipip", |machine, arguments| print_to_string(machine, arguments, 2, false)),
        "vsnprintf" => ("ipipp", |machine, arguments| print_to_string(machine, arguments, 2, true)),
        "puts" | "fputs" => (if name == "puts" { "ip" } else { "ipp" }, |machine, arguments| {
            let mut text = machine.string(arguments.pointer(0)?, u64::MAX)?;
            text.extend((arguments.values.len() == 1).then_some(b'\n'));
            machine.emit(arguments.values.get(1), &text)?;
            machine.reply(arguments, text.len() as i64)
        }),
        "putchar" | "putc" | "fputc" => (if name == "putchar" { "ii" } else { "iip" }, |machine, arguments| {
            let character = arguments.number(0)? as u8;
            machine.emit(arguments.values.get(1), &[character])?;
            machine.reply(arguments, character.into())
        }),
        "fwrite" => ("ipiip", |machine, arguments| {
            let bytes =
                machine.bytes(arguments.pointer(0)?, arguments.number(1)?.saturating_mul(arguments.number(2)?))?;
            let text: Vec<u8> = bytes.iter().map(|byte| byte.value()).collect();
            machine.emit(arguments.values.get(3), &text)?;
            machine.reply(arguments, arguments.number(2)? as i64)
        }),
        "fflush" => ("ip", |machine, arguments| machine.reply(arguments, 0)),
        _ => return None,
    })
}

/// Where the values to format come from.
enum Supply<'a> {
    Given(std::slice::Iter<'a, Datum>),
    List(Pointer),
}

fn print(machine: &mut Machine<'_>, arguments: Arguments<'_>, format: usize, has_list: bool) -> Run<Reply> {
    let text = machine.format(arguments, format, has_list)?;
    machine.emit(arguments.values[..format].first(), &text)?;
    machine.reply(arguments, text.len() as i64)
}

fn print_to_string(machine: &mut Machine<'_>, arguments: Arguments<'_>, format: usize, has_list: bool) -> Run<Reply> {
    let text = machine.format(arguments, format, has_list)?;
    let size = if format == 2 { arguments.number(1)? } else { u64::MAX };
    if let Some(room) = size.checked_sub(1) {
        machine.put_string(arguments.pointer(0)?, &text[..room.min(text.len() as u64) as usize])?;
    }
    machine.reply(arguments, text.len() as i64)
}

impl Machine<'_> {
    fn emit(&mut self, stream: Option<&Datum>, text: &[u8]) -> Run<()> {
        self.memory.charge(text.len() as u64)?;
        self.note_change();
        let is_error = matches!(stream, Some(Datum::Pointer(stream))
            if matches!(&self.memory.object(stream.provenance).region, Region::Global(name) if &**name == "@stderr"));
        if is_error { &mut self.library.error_output } else { &mut self.library.output }.extend_from_slice(text);
        Ok(())
    }

    fn format(&mut self, arguments: Arguments<'_>, format: usize, has_list: bool) -> Run<Vec<u8>> {
        let template = self.string(arguments.pointer(format)?, u64::MAX)?;
        let mut supply = if has_list {
            Supply::List(self.received_list(arguments.pointer(format + 1)?)?)
        } else {
            Supply::Given(arguments.values[format + 1..].iter())
        };
        let (mut text, mut rest) = (Vec::new(), &template[..]);
        while let Some((&character, after)) = rest.split_first() {
            rest = after;
            if character != b'%' {
                text.push(character);
                continue;
            }
            let specification =
                Specification::parse(&mut rest, || Ok(self.take_number(&mut supply, Type::I32)? as i32))?;
            self.spend(specification.width.max(specification.precision.unwrap_or(0)) as u64)?;
            let converted = self.convert(&specification, &mut supply)?;
            self.memory.charge((text.len() + converted.len()) as u64)?;
            self.memory.refund((text.len() + converted.len()) as u64);
            text.extend(converted);
        }
        Ok(text)
    }

    fn convert(&mut self, specification: &Specification, supply: &mut Supply<'_>) -> Run<Vec<u8>> {
        Ok(match specification.conversion {
            b'%' => b"%".to_vec(),
            b'c' => specification.text(&[self.take_number(supply, Type::I32)? as u8]),
            b's' => {
                let start = self.take_pointer(supply)?;
                specification.text(&self.string(start, specification.precision.map_or(u64::MAX, |limit| limit as u64))?)
            }
            b'p' => {
                let pointer = self.take_pointer(supply)?;
                self.memory.observe_address(pointer);
                specification.text(
                    if pointer.address == 0 { "(nil)".into() } else { format!("{:#x}", pointer.address) }.as_bytes(),
                )
            }
            b'd' | b'i' | b'u' | b'o' | b'x' | b'X' => {
                let bits = specification.bits(self.program.context.layout.pointer_width(0));
                specification.integer(self.take_number(supply, if bits > 32 { Type::I64 } else { Type::I32 })?, bits)
            }
            b'f' | b'F' | b'e' | b'E' | b'g' | b'G' => match self.take(supply, Type::DOUBLE)? {
                Datum::Bits(bits) if bits.width() == 64 => specification.float(float_to_f64(FloatKind::Double, &bits)?),
                Datum::Bits(_) => return Err(unsupported("printing a float that is no double")),
                _ => return not_defined(),
            },
            other => return Err(unsupported(format!("the conversion %{}", other.escape_ascii()))),
        })
    }

    fn take(&mut self, supply: &mut Supply<'_>, ty: Type) -> Run<Datum> {
        match supply {
            Supply::Given(values) => {
                values.next().cloned().ok_or_else(|| undefined("has fewer arguments than its format asks for"))
            }
            Supply::List(list) => self.next_argument(*list, ty),
        }
    }

    fn take_number(&mut self, supply: &mut Supply<'_>, ty: Type) -> Run<u64> {
        match self.take(supply, ty)? {
            Datum::Bits(bits) => Ok(bits.low_u64()),
            Datum::Pointer(_) => Err(undefined("passes a pointer where its format asks for a number")),
            _ => not_defined(),
        }
    }

    fn take_pointer(&mut self, supply: &mut Supply<'_>) -> Run<Pointer> {
        match self.take(supply, Type::PTR)? {
            Datum::Pointer(pointer) => Ok(pointer),
            Datum::Bits(_) => Err(undefined("passes a number where its format asks for a pointer")),
            _ => not_defined(),
        }
    }
}
