//! The bytes of the text. There are no tokens: the parser asks for what it expects, and the scanner always rests on the
//! first byte of the next thing.

use std::{borrow::Cow, ops::Range, str::FromStr};

use crate::{Name, Symbol, Symbols, print::escape};

/// An error that is not yet placed in a line.
pub(super) struct Failure {
    pub span: Range<usize>,
    pub message: String,
}

pub(super) type Parsed<T = ()> = Result<T, Box<Failure>>;

const SPACE: u8 = 1;
const KEYWORD: u8 = 1 << 1;
const NAME: u8 = 1 << 2;
const COLON: u8 = 1 << 3;
const COMMENT: u8 = 1 << 4;

const CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0;
    while byte < 128 {
        classes[byte] = match byte as u8 {
            b' ' | b'\t' | b'\n' | b'\r' => SPACE,
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' => KEYWORD | NAME,
            b'-' | b'$' | b'.' => NAME,
            b':' => COLON,
            b';' | b'/' => COMMENT,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

#[derive(Clone, Copy)]
pub(super) struct Scanner<'a> {
    pub text: &'a str,
    pub at: usize,
    /// Where the last thing taken ended.
    pub previous_end: usize,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut scanner = Self { text, at: 0, previous_end: 0 };
        scanner.advance(text.len() - text.trim_start_matches('\u{feff}').len());
        scanner
    }

    /// Zero past the end.
    #[inline]
    pub fn byte(&self, at: usize) -> u8 {
        self.text.as_bytes().get(at).copied().unwrap_or(0)
    }

    #[inline]
    pub fn peek(&self) -> u8 {
        self.byte(self.at)
    }

    pub fn is_done(&self) -> bool {
        self.at >= self.text.len()
    }

    #[inline]
    fn is(&self, at: usize, class: u8) -> bool {
        CLASSES[usize::from(self.byte(at))] & class != 0
    }

    #[inline]
    fn run_end(&self, mut at: usize, class: u8) -> usize {
        while self.is(at, class) {
            at += 1;
        }
        at
    }

    /// Takes `len` bytes, and the spaces and comments after them.
    #[inline]
    pub fn advance(&mut self, len: usize) {
        self.previous_end = self.at + len;
        // Mostly one space or none follows, and stepping over it takes no branch.
        self.at = self.previous_end + usize::from(self.byte(self.previous_end) == b' ');
        if self.is(self.at, SPACE | COMMENT) {
            self.skip_blanks();
        }
    }

    #[inline(never)]
    fn skip_blanks(&mut self) {
        loop {
            self.at = self.run_end(self.at, SPACE);
            let rest = &self.text.as_bytes()[self.at..];
            let len = match rest {
                [b';', ..] => memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len()),
                [b'/', b'*', inside @ ..] if let Some(len) = memchr::memmem::find(inside, b"*/") => len + 4,
                _ => return,
            };
            self.at += len;
        }
    }

    #[inline]
    pub fn eat(&mut self, punctuation: u8) -> bool {
        let found = self.peek() == punctuation;
        if found {
            self.advance(1);
        }
        found
    }

    #[inline]
    pub fn expect(&mut self, punctuation: u8) -> Parsed {
        if self.eat(punctuation) { Ok(()) } else { Err(self.expected_exactly(char::from(punctuation))) }
    }

    /// Takes a comma, unless metadata follows it.
    #[inline]
    pub fn eat_operand_comma(&mut self) -> bool {
        let before = *self;
        let found = self.eat(b',') && self.peek() != b'!';
        if !found {
            *self = before;
        }
        found
    }

    /// The keyword or number that comes next; empty if there is none, or if it starts a label.
    #[inline]
    pub fn word(&self) -> &'a str {
        let end = self.run_end(self.at, KEYWORD);
        if self.is(end, NAME | COLON) && self.is(self.run_end(end, NAME), COLON) {
            ""
        } else {
            &self.text[self.at..end]
        }
    }

    /// Takes `keyword` if it comes next and is not a label.
    #[inline(always)]
    pub fn eat_word(&mut self, keyword: &str) -> bool {
        let found = self.text.as_bytes().get(self.at..self.at + keyword.len()) == Some(keyword.as_bytes())
            && !self.is(self.at + keyword.len(), NAME | COLON);
        if found {
            self.advance(keyword.len());
        }
        found
    }

    #[inline(always)]
    pub fn expect_word(&mut self, keyword: &str) -> Parsed {
        if self.eat_word(keyword) { Ok(()) } else { Err(self.expected_exactly(keyword)) }
    }

    /// Takes the next word if it is one of the values of `T`.
    #[inline]
    pub fn eat_keyword<T: FromStr>(&mut self) -> Option<T> {
        let word = self.word();
        word.parse().ok().inspect(|_| self.advance(word.len()))
    }

    pub fn keyword<T: FromStr>(&mut self, what: &str) -> Parsed<T> {
        self.eat_keyword().ok_or_else(|| self.expected(what))
    }

    /// Takes `key:` and gives the key.
    #[inline]
    pub fn eat_key(&mut self) -> Option<&'a str> {
        let key = &self.text[self.at..self.run_end(self.at, KEYWORD)];
        (!key.is_empty() && self.is(self.at + key.len(), COLON)).then(|| {
            self.advance(key.len() + 1);
            key
        })
    }

    /// The digits from `at` on and where they end, unless there are none or too many.
    #[inline]
    pub fn digits(&self, start: usize) -> Option<(u64, usize)> {
        let (mut value, mut at) = (0u64, start);
        while self.byte(at).is_ascii_digit() {
            value = value.checked_mul(10)?.checked_add(u64::from(self.byte(at) - b'0'))?;
            at += 1;
        }
        (at > start).then_some((value, at))
    }

    /// An unsigned number that fits in `T`.
    #[inline]
    pub fn number<T: TryFrom<u64>>(&mut self) -> Parsed<T> {
        self.number_after(0)
    }

    /// A number that follows a sigil of `sigil` bytes.
    #[inline]
    pub fn number_after<T: TryFrom<u64>>(&mut self, sigil: usize) -> Parsed<T> {
        if let Some((value, end)) = self.digits(self.at + sigil)
            && let Ok(value) = T::try_from(value)
        {
            self.advance(end - self.at);
            return Ok(value);
        }
        let is_too_large = self.byte(self.at + sigil).is_ascii_digit();
        Err(self.expected(if is_too_large { "a smaller number" } else { "a number" }))
    }

    /// The characters of a number in any notation.
    pub fn numeral(&self) -> &'a str {
        let end = self.run_end(self.at + 1, NAME);
        let has_exponent = self.byte(end) == b'+' && self.byte(end - 1).eq_ignore_ascii_case(&b'e');
        &self.text[self.at..if has_exponent { self.run_end(end + 1, KEYWORD) } else { end }]
    }

    /// The name after the sigil that comes next: `%x`, `@0`, `$"a b"`.
    #[inline]
    pub fn name(&mut self, symbols: &mut Symbols) -> Parsed<Name> {
        let start = self.at + 1;
        match self.byte(start) {
            b'0'..=b'9' => self.number_after(1).map(Name::Number),
            b'"' => {
                self.at = start;
                self.quoted_name(symbols)
            }
            _ => {
                let name = &self.text[start..self.run_end(start, NAME)];
                if name.is_empty() {
                    return Err(self.expected("a name"));
                }
                self.advance(name.len() + 1);
                Ok(Name::Text(symbols.intern(name)))
            }
        }
    }

    fn quoted_name(&mut self, symbols: &mut Symbols) -> Parsed<Name> {
        self.string(symbols).map(|name| if name == crate::sym::EMPTY { Name::None } else { Name::Text(name) })
    }

    /// The name after the `!` that comes next, with its escapes as they are.
    pub fn metadata_name(&mut self) -> Parsed<&'a str> {
        let mut end = self.run_end(self.at + 1, NAME);
        while self.byte(end) == b'\\' {
            end = self.run_end(end + 1, NAME);
        }
        if self.peek() != b'!' || end == self.at + 1 || self.byte(self.at + 1).is_ascii_digit() {
            return Err(self.expected("a metadata name, such as `!dbg`"));
        }
        let name = &self.text[self.at + 1..end];
        self.advance(name.len() + 1);
        Ok(name)
    }

    /// Takes `name:` if it comes next.
    pub fn eat_label(&mut self, symbols: &mut Symbols) -> Parsed<Option<Name>> {
        if self.peek() == b'"' {
            let name = self.quoted_name(symbols)?;
            return self.expect(b':').map(|()| Some(name));
        }
        let label = &self.text[self.at..self.run_end(self.at, NAME)];
        if label.is_empty() || !self.is(self.at + label.len(), COLON) {
            return Ok(None);
        }
        let name = if label.bytes().all(|byte| byte.is_ascii_digit()) {
            Name::Number(self.number()?)
        } else {
            self.advance(label.len());
            Name::Text(symbols.intern(label))
        };
        self.advance(1);
        Ok(Some(name))
    }

    /// What stands between the quotes that come next.
    fn quoted(&mut self) -> Parsed<&'a str> {
        if self.peek() != b'"' {
            return Err(self.expected("a string"));
        }
        let rest = &self.text[self.at + 1..];
        let Some(len) = memchr::memchr(b'"', rest.as_bytes()) else {
            return Err(self.fail_at(self.at, "expected a closing `\"` for this string"));
        };
        self.advance(len + 2);
        Ok(&rest[..len])
    }

    /// A quoted string, escaped as LLVM would print it.
    pub fn string(&mut self, symbols: &mut Symbols) -> Parsed<Symbol> {
        let written = self.quoted()?;
        if written.bytes().fold(true, |plain, byte| plain & (b' '..=b'~').contains(&byte) & (byte != b'\\')) {
            return Ok(symbols.intern(written));
        }
        let mut escaped = String::new();
        escape(&mut escaped, &unescape(written));
        Ok(symbols.intern(&escaped))
    }

    /// The bytes that a quoted string stands for.
    pub fn bytes(&mut self) -> Parsed<Cow<'a, [u8]>> {
        self.quoted().map(unescape)
    }

    /// Takes whatever comes next: a word, a name, a string or one character.
    pub fn take_token(&mut self) -> &'a str {
        let token = &self.text[self.at..self.token_end(self.at)];
        self.advance(token.len());
        token
    }

    fn token_end(&self, start: usize) -> usize {
        let at = start + usize::from(matches!(self.byte(start), b'%' | b'@' | b'!' | b'#' | b'$' | b'^'));
        if self.byte(at) == b'"' {
            return self.text[at + 1..].find('"').map_or(self.text.len(), |len| at + len + 2);
        }
        self.run_end(at, NAME).max(self.text.ceil_char_boundary(start + 1))
    }

    /// An error about the token that starts at `start`.
    #[cold]
    pub fn fail_at(&self, start: usize, message: impl Into<String>) -> Box<Failure> {
        Box::new(Failure { span: start..self.token_end(start), message: message.into() })
    }

    /// An error about everything taken since `start`.
    #[cold]
    pub fn fail_since(&self, start: usize, message: impl Into<String>) -> Box<Failure> {
        Box::new(Failure { span: start..self.previous_end, message: message.into() })
    }

    /// The token at `start`, cut short if it is long.
    pub fn token_at(&self, start: usize) -> &'a str {
        let token = &self.text[start..self.token_end(start)];
        &token[..token.floor_char_boundary(60)]
    }

    #[cold]
    pub fn expected(&self, what: &str) -> Box<Failure> {
        if self.is_done() {
            let span = self.previous_end..self.previous_end;
            return Box::new(Failure { span, message: format!("expected {what}, but the text ends") });
        }
        let token = self.token_at(self.at);
        match token.chars().next().filter(|first| first.is_whitespace() || first.is_control()) {
            Some(invisible) => {
                self.fail_at(self.at, format!("expected {what}, found the invisible U+{:04X}", u32::from(invisible)))
            }
            None => self.fail_at(self.at, format!("expected {what}, found `{token}`")),
        }
    }

    #[cold]
    fn expected_exactly(&self, token: impl std::fmt::Display) -> Box<Failure> {
        self.expected(&format!("`{token}`"))
    }
}

fn unescape(written: &str) -> Cow<'_, [u8]> {
    let mut rest = written.as_bytes();
    if memchr::memchr2(b'\\', b'\r', rest).is_none() {
        return rest.into();
    }
    let digit = |byte: u8| char::from(byte).to_digit(16);
    let mut bytes = Vec::with_capacity(rest.len());
    loop {
        let (byte, len) = match *rest {
            [] => return bytes.into(),
            [b'\\', b'\\', ..] => (b'\\', 2),
            [b'\\', high, low, ..] if let (Some(high), Some(low)) = (digit(high), digit(low)) => {
                ((high * 16 + low) as u8, 3)
            }
            [b'\r', b'\n', ..] => (b'\n', 2),
            [byte, ..] => (byte, 1),
        };
        bytes.push(byte);
        rest = &rest[len..];
    }
}
