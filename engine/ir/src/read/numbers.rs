//! Integer and floating-point literals.

use num_bigint::BigInt;
use rustc_apfloat::{
    Float, FloatConvert, Round, Status,
    ieee::{BFloat, Double, Half, Single},
};

use super::{Parsed, Reader};
use crate::{FloatKind, Int};

/// Reading a decimal number takes time that is quadratic in its length.
const MAX_DIGITS: usize = 20_000;

impl Reader<'_> {
    /// An integer literal. As in LLVM, one that is too large wraps.
    #[inline]
    pub(super) fn integer(&mut self, width: u32) -> Parsed<Int> {
        let is_negative = self.scan.peek() == b'-';
        if let Some((value, end)) = self.scan.digits(self.scan.at + usize::from(is_negative))
            && !matches!(self.scan.byte(end), b'.' | b'x')
            && (width <= 64 || !is_negative)
        {
            self.scan.advance(end - self.scan.at);
            return Ok(Int::new(width, if is_negative { value.wrapping_neg() } else { value }));
        }
        self.wide_integer(width)
    }

    fn wide_integer(&mut self, width: u32) -> Parsed<Int> {
        if self.scan.is_done() || !self.scan.peek().is_ascii() {
            return Err(self.scan.expected("an integer"));
        }
        let numeral = self.scan.numeral();
        if numeral.len() > MAX_DIGITS {
            return Err(self.scan.expected(&format!("an integer of at most {MAX_DIGITS} digits")));
        }
        let value = match numeral.split_at_checked(3) {
            Some(("u0x", digits)) => BigInt::parse_bytes(digits.as_bytes(), 16),
            // The highest bit that is set is the sign.
            Some(("s0x", digits)) => BigInt::parse_bytes(digits.as_bytes(), 16)
                .map(|value| if value.bits() == 0 { value } else { &value - (BigInt::from(1) << value.bits()) }),
            _ => numeral.parse().ok(),
        };
        let value = value.ok_or_else(|| self.scan.expected("an integer"))?;
        self.scan.advance(numeral.len());
        Ok(Int::wrapping(width, &value))
    }

    /// The bits of a float literal, which starts with a digit or a sign and must be exact in `kind`.
    pub(super) fn float(&mut self, kind: FloatKind) -> Parsed<u128> {
        let numeral = self.scan.numeral();
        let hex = |digits: &str| u128::from_str_radix(digits, 16).ok();
        let bits = match numeral.strip_prefix("0x") {
            Some(digits) if let Some(digits) = kind.hex_letter().and_then(|letter| digits.strip_prefix(letter)) => {
                let fits = |bits: &u128| bits.checked_shr(kind.bits()).unwrap_or(0) == 0;
                hex(digits).filter(fits).map(|bits| if digits.len() == 16 { bits } else { kind.written_order(bits) })
            }
            Some(digits) => hex(digits).and_then(|bits| narrow(bits.try_into().ok()?, kind)),
            None if numeral.contains('.') => numeral.parse().ok().and_then(|value: f64| narrow(value.to_bits(), kind)),
            None => None,
        };
        let name: &str = kind.into();
        let bits =
            bits.ok_or_else(|| self.scan.expected(&format!("a number that is exactly a `{name}`, such as 1.5")))?;
        self.scan.advance(numeral.len());
        Ok(bits)
    }
}

/// The bits of a `double` in the format `kind`, if nothing is lost.
fn narrow(double: u64, kind: FloatKind) -> Option<u128> {
    fn convert<To: Float>(double: u64) -> Option<u128>
    where
        Double: FloatConvert<To>,
    {
        // Converting a NaN would make it quiet.
        if f64::from_bits(double).is_nan() {
            let (fraction, dropped) = (To::PRECISION - 1, Double::PRECISION - To::PRECISION);
            let payload = u128::from(double >> dropped) & ((1 << fraction) - 1);
            let sign = u128::from(double >> 63) << (To::BITS - 1);
            return (double.trailing_zeros() as usize >= dropped).then_some(sign | To::INFINITY.to_bits() | payload);
        }
        let mut is_lossy = false;
        let narrowed = Double::from_bits(double.into()).convert_r(Round::NearestTiesToEven, &mut is_lossy);
        (!is_lossy && narrowed.status == Status::OK).then(|| narrowed.value.to_bits())
    }
    match kind {
        FloatKind::Double => Some(double.into()),
        FloatKind::Float => convert::<Single>(double),
        FloatKind::Half => convert::<Half>(double),
        FloatKind::BFloat => convert::<BFloat>(double),
        _ => None,
    }
}
