//! One conversion of a `printf` format, such as `%-8.3lx`.

use crate::outcome::{Run, undefined, unsupported};

/// The largest width or precision. Rust formats floats to no more places than this.
const MAX_FIELD: usize = 60_000;

pub(super) struct Specification {
    flags: Vec<u8>,
    pub width: usize,
    pub precision: Option<usize>,
    length: Vec<u8>,
    pub conversion: u8,
}

fn take_while<'a>(text: &mut &'a [u8], characters: &[u8]) -> &'a [u8] {
    let (taken, rest) = text.split_at(text.iter().take_while(|character| characters.contains(character)).count());
    *text = rest;
    taken
}

impl Specification {
    /// Reads what follows a `%`. `star` gives the argument that a `*` stands for.
    pub fn parse(text: &mut &[u8], mut star: impl FnMut() -> Run<i32>) -> Run<Self> {
        let mut number = |text: &mut &[u8]| {
            let digit = |value: i32, digit: &u8| value.saturating_mul(10).saturating_add((digit - b'0').into());
            let value = if take_while(text, b"*").is_empty() {
                take_while(text, b"0123456789").iter().fold(0, digit)
            } else {
                star()?
            };
            if value.unsigned_abs() as usize > MAX_FIELD {
                Err(unsupported("a very wide field in a format"))
            } else {
                Ok(value)
            }
        };
        let mut flags = take_while(text, b"-+ #0'").to_vec();
        let width = number(text)?;
        flags.extend((width < 0).then_some(b'-'));
        let precision = if take_while(text, b".").is_empty() { None } else { usize::try_from(number(text)?).ok() };
        let length = take_while(text, b"hlLqjzt").to_vec();
        let &conversion =
            text.split_off_first().ok_or_else(|| undefined("has a format that ends within a conversion"))?;
        Ok(Self { flags, width: width.unsigned_abs() as usize, precision, length, conversion })
    }

    fn has(&self, flag: u8) -> bool {
        self.flags.contains(&flag)
    }

    /// The width of the integer that it converts.
    pub fn bits(&self, pointer_width: u32) -> u32 {
        match &self.length[..] {
            b"" => 32,
            b"h" => 16,
            b"hh" => 8,
            b"l" | b"z" | b"t" => pointer_width.clamp(32, 64),
            _ => 64,
        }
    }

    fn sign(&self, is_negative: bool) -> &'static str {
        [(is_negative, "-"), (self.has(b'+'), "+"), (self.has(b' '), " ")]
            .iter()
            .find(|choice| choice.0)
            .map_or("", |choice| choice.1)
    }

    /// `text` padded with spaces.
    pub fn text(&self, text: &[u8]) -> Vec<u8> {
        let padding = vec![b' '; self.width.saturating_sub(text.len())];
        if self.has(b'-') { [text, &padding] } else { [&padding, text] }.concat()
    }

    fn number(&self, prefix: &str, digits: &str, may_pad_with_zeros: bool) -> Vec<u8> {
        let width = if may_pad_with_zeros && self.has(b'0') && !self.has(b'-') {
            self.width.saturating_sub(prefix.len())
        } else {
            0
        };
        let text = format!("{prefix}{digits:0>width$}");
        self.text(if self.conversion.is_ascii_uppercase() { text.to_ascii_uppercase() } else { text }.as_bytes())
    }

    pub fn integer(&self, value: u64, bits: u32) -> Vec<u8> {
        let (unsigned, signed) = (value << (64 - bits) >> (64 - bits), (value << (64 - bits)) as i64 >> (64 - bits));
        let (prefix, mut digits) = match self.conversion {
            b'd' | b'i' => (self.sign(signed < 0), signed.unsigned_abs().to_string()),
            b'u' => ("", unsigned.to_string()),
            b'o' => ("", format!("{unsigned:o}")),
            _ => (if self.has(b'#') && unsigned != 0 { "0x" } else { "" }, format!("{unsigned:x}")),
        };
        digits = format!("{:0>1$}", digits.trim_start_matches('0'), self.precision.unwrap_or(1));
        if self.conversion == b'o' && self.has(b'#') && !digits.starts_with('0') {
            digits.insert(0, '0');
        }
        self.number(prefix, &digits, self.precision.is_none())
    }

    pub fn float(&self, value: f64) -> Vec<u8> {
        let (sign, magnitude, precision) =
            (self.sign(value.is_sign_negative()), value.abs(), self.precision.unwrap_or(6));
        if !value.is_finite() {
            return self.number(sign, if value.is_nan() { "nan" } else { "inf" }, false);
        }
        let fixed = |places: usize| (format!("{magnitude:.places$}"), None);
        let scientific = |places: usize| {
            let text = format!("{magnitude:.places$e}");
            let (digits, exponent) = text.split_once('e').expect("scientific notation has an exponent");
            (digits.to_owned(), exponent.parse::<i32>().ok())
        };
        let is_general = self.conversion.eq_ignore_ascii_case(&b'g');
        let (mut digits, exponent) = match self.conversion {
            b'f' | b'F' => fixed(precision),
            b'e' | b'E' => scientific(precision),
            _ => match scientific(precision.max(1) - 1) {
                (_, Some(exponent)) if (-4..precision.max(1) as i32).contains(&exponent) => {
                    fixed((precision.max(1) as i32 - 1 - exponent) as usize)
                }
                short => short,
            },
        };
        if self.has(b'#') && !digits.contains('.') {
            digits.push('.');
        } else if is_general && !self.has(b'#') && digits.contains('.') {
            digits.truncate(digits.trim_end_matches('0').trim_end_matches('.').len());
        }
        digits.extend(exponent.map(|exponent| format!("e{exponent:+03}")));
        self.number(sign, &digits, true)
    }
}
