//! `<string.h>`, and reading numbers from strings.

use backedge_semantics::{Datum, Environment, Pointer};

use super::{Arguments, Entry};
use crate::{
    Byte,
    machine::{Machine, Reply},
    outcome::{Run, undefined},
};

const WHOLE: u64 = u64::MAX;

pub(super) fn find(name: &str) -> Option<Entry> {
    Some(match name {
        "memcpy" => ("pppi", |machine, arguments| copy(machine, arguments, false)),
        "memmove" => ("pppi", |machine, arguments| copy(machine, arguments, true)),
        "memset" => ("ppii", |machine, arguments| {
            machine.fill(arguments.pointer(0)?, Byte::plain(arguments.number(1)? as u8), arguments.number(2)?)?;
            Ok(arguments.pointer(0)?.into())
        }),
        "memcmp" | "bcmp" => ("ippi", |machine, arguments| compare(machine, arguments, arguments.number(2)?, false)),
        "strcmp" => ("ipp", |machine, arguments| compare(machine, arguments, WHOLE, true)),
        "strncmp" => ("ippi", |machine, arguments| compare(machine, arguments, arguments.number(2)?, true)),
        "strlen" => ("ip", |machine, arguments| length(machine, arguments, WHOLE)),
        "strnlen" => ("ipi", |machine, arguments| length(machine, arguments, arguments.number(1)?)),
        "strcpy" => ("ppp", |machine, arguments| append(machine, arguments, 0, WHOLE)),
        "strcat" | "strncat" => (if name == "strcat" { "ppp" } else { "pppi" }, |machine, arguments| {
            let used = machine.string(arguments.pointer(0)?, WHOLE)?.len() as u64;
            append(machine, arguments, used, if arguments.values.len() > 2 { arguments.number(2)? } else { WHOLE })
        }),
        "strncpy" => ("pppi", |machine, arguments| {
            let (to, size) = (arguments.pointer(0)?, arguments.number(2)?);
            let text = machine.string(arguments.pointer(1)?, size)?;
            machine.fill(to, Byte::plain(0), size)?;
            machine.put_text(to, &text)?;
            Ok(to.into())
        }),
        "strdup" => ("pp", |machine, arguments| {
            let text = machine.string(arguments.pointer(0)?, WHOLE)?;
            machine.new_string(&text).map(Reply::from)
        }),
        "memchr" => ("ppii", |machine, arguments| {
            let (start, wanted, size) = (arguments.pointer(0)?, arguments.number(1)? as u8, arguments.number(2)?);
            let skipped = machine.text_until(start, wanted, size)?.len() as u64;
            Ok(if skipped < size { start.plus(skipped) } else { Pointer::NULL }.into())
        }),
        "strchr" => ("ppi", |machine, arguments| {
            let wanted = arguments.number(1)? as u8;
            search(machine, arguments, |text| text.iter().position(|&byte| byte == wanted))
        }),
        "strrchr" => ("ppi", |machine, arguments| {
            let wanted = arguments.number(1)? as u8;
            search(machine, arguments, |text| text.iter().rposition(|&byte| byte == wanted))
        }),
        "strstr" => ("ppp", |machine, arguments| {
            let wanted = machine.string(arguments.pointer(1)?, WHOLE)?;
            search(machine, arguments, |text| (0..text.len()).find(|&start| text[start..].starts_with(&wanted)))
        }),
        "atoi" | "atol" | "atoll" => ("ip", |machine, arguments| {
            let (value, _) = parse_integer(&machine.string(arguments.pointer(0)?, WHOLE)?, 10);
            machine.reply(arguments, value as i64)
        }),
        "strtol" | "strtoll" => ("ippi", |machine, arguments| to_integer(machine, arguments, true)),
        "strtoul" | "strtoull" => ("ippi", |machine, arguments| to_integer(machine, arguments, false)),
        _ => return None,
    })
}

impl Machine<'_> {
    fn character(&mut self, pointer: Pointer) -> Run<u8> {
        self.spend(1)?;
        let byte = self.bytes(pointer, 1)?[0];
        match byte {
            Byte::POISON => return Err(undefined("passes poison bytes to a library function")),
            _ if !byte.is_plain() => self.memory.note_freedom(),
            _ => {}
        }
        Ok(byte.value())
    }

    fn text_until(&mut self, start: Pointer, end: u8, limit: u64) -> Run<Vec<u8>> {
        let characters = (0..limit).map(|offset| self.character(start.plus(offset)));
        characters.take_while(|character| !matches!(character, Ok(character) if *character == end)).collect()
    }

    /// The bytes before the first zero, but no more than `limit`.
    pub(super) fn string(&mut self, start: Pointer, limit: u64) -> Run<Vec<u8>> {
        self.text_until(start, 0, limit)
    }

    pub(super) fn put_text(&mut self, to: Pointer, text: &[u8]) -> Run<()> {
        self.put(to, &text.iter().copied().map(Byte::plain).collect::<Vec<_>>())
    }

    pub(super) fn put_string(&mut self, to: Pointer, text: &[u8]) -> Run<()> {
        self.put_text(to, &[text, &[0]].concat())
    }

    /// A copy of `text` on the heap.
    pub fn new_string(&mut self, text: &[u8]) -> Run<Pointer> {
        let block = self.allocate(text.len() as u64 + 1, Byte::UNDEF)?;
        self.put_string(block, text)?;
        Ok(block)
    }
}

fn copy(machine: &mut Machine<'_>, arguments: Arguments<'_>, may_overlap: bool) -> Run<Reply> {
    machine.copy(arguments.pointer(0)?, arguments.pointer(1)?, arguments.number(2)?, may_overlap)?;
    Ok(arguments.pointer(0)?.into())
}

fn compare(machine: &mut Machine<'_>, arguments: Arguments<'_>, limit: u64, stops_at_zero: bool) -> Run<Reply> {
    let (left, right) = (arguments.pointer(0)?, arguments.pointer(1)?);
    if !stops_at_zero {
        machine.bytes(left, limit)?;
        machine.bytes(right, limit)?;
    }
    for offset in 0..limit {
        let (a, b) = (machine.character(left.plus(offset))?, machine.character(right.plus(offset))?);
        if a != b {
            // Only the sign is fixed.
            machine.memory.note_freedom();
            return machine.reply(arguments, i64::from(a) - i64::from(b));
        }
        if stops_at_zero && a == 0 {
            break;
        }
    }
    machine.reply(arguments, 0)
}

fn length(machine: &mut Machine<'_>, arguments: Arguments<'_>, limit: u64) -> Run<Reply> {
    let length = machine.string(arguments.pointer(0)?, limit)?.len();
    machine.reply(arguments, length as i64)
}

fn append(machine: &mut Machine<'_>, arguments: Arguments<'_>, offset: u64, limit: u64) -> Run<Reply> {
    let text = machine.string(arguments.pointer(1)?, limit)?;
    machine.put_string(arguments.pointer(0)?.plus(offset), &text)?;
    Ok(arguments.pointer(0)?.into())
}

/// `find` is given the string with its final zero.
fn search(machine: &mut Machine<'_>, arguments: Arguments<'_>, find: impl Fn(&[u8]) -> Option<usize>) -> Run<Reply> {
    let start = arguments.pointer(0)?;
    let mut text = machine.string(start, WHOLE)?;
    text.push(0);
    Ok(find(&text).map_or(Pointer::NULL, |offset| start.plus(offset as u64)).into())
}

fn to_integer(machine: &mut Machine<'_>, arguments: Arguments<'_>, signed: bool) -> Run<Reply> {
    let (start, end) = (arguments.pointer(0)?, arguments.pointer(1)?);
    let (value, used) = parse_integer(&machine.string(start, WHOLE)?, arguments.number(2)?.min(37) as u32);
    if end.address != 0 {
        machine.write(end, backedge_ir::Type::PTR, &Datum::Pointer(start.plus(used as u64)))?;
    }
    let bits = machine.size_of(arguments.result_type)?.min(8) * 8 - u64::from(signed);
    let value = if signed {
        value.clamp(-1 << bits, (1 << bits) - 1)
    } else if value.abs() >> bits != 0 {
        -1
    } else {
        value
    };
    machine.reply(arguments, value as i64)
}

/// The number that `text` starts with, saturated beyond 64 bits, and how many bytes it takes.
fn parse_integer(text: &[u8], base: u32) -> (i128, usize) {
    let rest = text.trim_ascii_start();
    let (is_negative, rest) =
        (rest.starts_with(b"-"), rest.strip_prefix(b"-").or(rest.strip_prefix(b"+")).unwrap_or(rest));
    let (base, rest) = match (base, rest) {
        (0 | 16, [b'0', b'x' | b'X', digit, ..]) if digit.is_ascii_hexdigit() => (16, &rest[2..]),
        (0, [b'0', ..]) => (8, rest),
        (0, _) => (10, rest),
        (2..=36, _) => (base, rest),
        _ => return (0, 0),
    };
    let digits = rest.iter().map_while(|&byte| char::from(byte).to_digit(base));
    let magnitude =
        digits.clone().fold(0i128, |value, digit| (value * i128::from(base) + i128::from(digit)).min(1 << 65));
    match digits.count() {
        0 => (0, 0),
        count => (if is_negative { -magnitude } else { magnitude }, text.len() - rest.len() + count),
    }
}
