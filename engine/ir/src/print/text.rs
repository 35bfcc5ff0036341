//! Appending pieces of text, without the cost of `format!`.

use super::Writer;
use crate::{Name, Symbol};

/// Anything that [`put!`] can append.
pub(super) trait Piece {
    fn put(self, writer: &mut Writer<'_>);
}

/// Appends each piece in turn.
macro_rules! put {
    ($writer:expr, $($piece:expr),+ $(,)?) => {{ $($crate::print::text::Piece::put($piece, $writer);)+ }};
}
pub(super) use put;

impl Piece for &str {
    #[inline]
    fn put(self, writer: &mut Writer<'_>) {
        writer.out.push_str(self);
    }
}

impl Piece for char {
    #[inline]
    fn put(self, writer: &mut Writer<'_>) {
        writer.out.push(self);
    }
}

macro_rules! numbers {
    ($($number:ty)*) => {$(
        impl Piece for $number {
            #[inline]
            fn put(self, writer: &mut Writer<'_>) {
                match u8::try_from(self) {
                    Ok(digit @ ..10) => writer.out.push(char::from(b'0' + digit)),
                    _ => writer.out.push_str(itoa::Buffer::new().format(self)),
                }
            }
        }
    )*};
}

numbers!(u32 u64 i64);

impl Piece for Symbol {
    #[inline]
    fn put(self, writer: &mut Writer<'_>) {
        writer.out.push_str(&writer.context[self]);
    }
}

/// A symbol between quotes.
pub(super) struct Quoted(pub Symbol);

impl Piece for Quoted {
    fn put(self, writer: &mut Writer<'_>) {
        put!(writer, '"', self.0, '"');
    }
}

/// A name without its sigil, in quotes if it needs them.
impl Piece for Name {
    #[inline]
    fn put(self, writer: &mut Writer<'_>) {
        match self {
            Name::None => put!(writer, "\"\""),
            Name::Number(number) => put!(writer, number),
            Name::Text(symbol) => {
                let known = writer.numbering.as_ref().map(|numbering| &numbering.is_bare[symbol.as_u32() as usize]);
                let find_out = || is_bare(&writer.context[symbol]);
                if known.map_or_else(find_out, |known| *known.get_or_init(find_out)) {
                    put!(writer, symbol);
                } else {
                    put!(writer, Quoted(symbol));
                }
            }
        }
    }
}

fn is_bare(name: &str) -> bool {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'.' | b'_');
    name.starts_with(|first: char| !first.is_ascii_digit()) && name.bytes().all(is_plain)
}

/// Appends `bytes` as they stand between quotes.
pub(crate) fn escape(out: &mut String, bytes: &[u8]) {
    let digit = |nibble: u8| char::from(b"0123456789ABCDEF"[usize::from(nibble)]);
    for &byte in bytes {
        match byte {
            b'\\' => out.push_str("\\\\"),
            b' '..=b'~' if byte != b'"' => out.push(char::from(byte)),
            _ => out.extend(['\\', digit(byte >> 4), digit(byte & 15)]),
        }
    }
}

impl Writer<'_> {
    /// Writes `items` with commas between them.
    #[inline]
    pub(super) fn list<T>(&mut self, items: impl IntoIterator<Item = T>, mut write: impl FnMut(&mut Self, T)) {
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                put!(self, ", ");
            }
            write(self, item);
        }
    }

    #[inline]
    pub(super) fn put_if(&mut self, condition: bool, text: &str) {
        if condition {
            put!(self, text);
        }
    }
}
