//! How values lie in memory.

use backedge_ir::{Context, Int, Type, TypeData};
use backedge_semantics::{Datum, Environment, Fault, Pointer, Provenance, Scalar};

use crate::{Byte, memory::WILD};

/// How the values of one type are turned into bytes and back.
#[derive(Clone)]
pub(crate) struct Encoding {
    /// The bytes that a store writes.
    pub size: usize,
    big_endian: bool,
    form: Form,
}

#[derive(Clone)]
enum Form {
    Scalar(Scalar),
    Fields(Box<[(usize, Encoding)]>),
    Repeated {
        count: usize,
        stride: usize,
        element: Box<Encoding>,
    },
    /// A vector whose lanes do not fill whole bytes.
    Packed {
        count: u32,
        width: u32,
    },
}

/// A value that needs no allocation.
#[derive(Clone, Copy)]
pub(crate) enum Simple {
    /// A width of at most 64, and the bits.
    Number(u32, u64),
    Pointer(Pointer),
}

const UNKNOWN: Fault = Fault::Unsupported("a value that has no known form in memory");

/// Each lane that does not fill whole bytes is shifted out of all the others.
const MOST_PACKED_LANES: u32 = 4096;

impl Encoding {
    pub fn of(context: &Context, ty: Type) -> Result<Self, Fault> {
        if context.element_count(ty).is_some() {
            Datum::elements_in(context, ty)?;
        }
        Self::of_small(context, ty).ok_or(UNKNOWN)
    }

    fn of_small(context: &Context, ty: Type) -> Option<Self> {
        let size = |size: Option<u64>| usize::try_from(size?).ok();
        let repeated = |count: u64, stride: Option<u64>, element| {
            let element = Box::new(Self::of_small(context, if count == 0 { Type::I8 } else { element })?);
            Some(Form::Repeated { count: count as usize, stride: size(stride)?, element })
        };
        let form = match context[ty] {
            TypeData::Array { len, element } => repeated(len, context.alloc_size(element), element)?,
            TypeData::Vector { len, element, .. } => match context.size_in_bits(element)? {
                width if width % 8 == 0 => repeated(len.into(), Some(width / 8), element)?,
                _ if len > MOST_PACKED_LANES => return None,
                width => Form::Packed { count: len, width: width as u32 },
            },
            _ if let Some(body) = context.struct_body(ty) => {
                let fields = context.field_offsets(ty)?.iter().zip(&body.fields);
                Form::Fields(
                    fields
                        .map(|(&at, &field)| Some((at as usize, Self::of_small(context, field)?)))
                        .collect::<Option<_>>()?,
                )
            }
            _ => Form::Scalar(Some(Scalar::of(context, ty)).filter(|&scalar| scalar != Scalar::Other)?),
        };
        Some(Self { size: size(context.store_size(ty))?, big_endian: context.layout.big_endian, form })
    }

    /// Writes `value` over `bytes`, which are as many as [`size`](Self::size).
    pub fn encode(&self, value: &Datum, bytes: &mut [Byte], environment: &mut impl Environment) -> Result<(), Fault> {
        match (value, &self.form) {
            (Datum::Bits(bits), _) => self.encode_bits(bits, bytes),
            (Datum::Pointer(pointer), _) => {
                self.spread(pointer.address, bytes, |value| Byte::of_pointer(value, pointer.provenance))
            }
            (Datum::Undef, _) => bytes.fill(Byte::UNDEF),
            (Datum::Opaque(_), _) | (Datum::Elements(_), Form::Scalar(_)) => return Err(UNKNOWN),
            (Datum::Poison, Form::Scalar(_) | Form::Packed { .. }) => bytes.fill(Byte::POISON),
            (_, &Form::Packed { count, width }) => {
                let mut whole = Int::new(count * width, 0);
                for lane in 0..count {
                    let bits = match value.element(lane as usize) {
                        Datum::Bits(bits) => bits.clone(),
                        _ => environment.choose(Int::new(width, 0)),
                    };
                    whole = whole.or(&bits.resize(count * width, false).shl(self.lane_shift(lane, count, width)));
                }
                self.encode_bits(&whole, bytes);
            }
            _ => {
                bytes.fill(Byte::UNDEF);
                for (index, (at, part)) in self.parts().enumerate() {
                    part.encode(value.element(index), &mut bytes[at..][..part.size], environment)?;
                }
            }
        }
        Ok(())
    }

    #[inline]
    fn encode_bits(&self, bits: &Int, bytes: &mut [Byte]) {
        if self.size <= 8 {
            return self.spread(bits.low_u64(), bytes, Byte::plain);
        }
        bytes.iter_mut().zip(bits.to_le_bytes()).for_each(|(byte, value)| *byte = Byte::plain(value));
        if self.big_endian {
            bytes.reverse();
        }
    }

    #[inline]
    fn spread(&self, word: u64, bytes: &mut [Byte], make: impl Fn(u8) -> Byte) {
        bytes.iter_mut().zip(word.to_le_bytes()).for_each(|(byte, value)| *byte = make(value));
        if self.big_endian {
            bytes.reverse();
        }
    }

    /// Writes a number or a pointer of at most eight bytes in place, and tells whether that changed them.
    #[inline(always)]
    pub fn encode_simply(&self, value: &Datum, bytes: &mut [Byte]) -> Option<bool> {
        let (word, provenance) = match value {
            Datum::Bits(bits) if self.size <= 8 && !self.big_endian => (bits.low_u64(), Provenance::NONE),
            Datum::Pointer(pointer) if !self.big_endian && pointer.provenance != WILD => {
                (pointer.address, pointer.provenance)
            }
            _ => return None,
        };
        let new = word.to_le_bytes().map(|value| Byte::of_pointer(value, provenance));
        Some(
            bytes
                .iter_mut()
                .zip(new)
                .fold(false, |changed, (byte, new)| changed | (std::mem::replace(byte, new) != new)),
        )
    }

    /// The value that `bytes` hold, in the common cases that consult nothing else: a number of whole bytes that are
    /// all defined, or a pointer that was stored as one.
    #[inline(always)]
    pub fn decode_simply(&self, bytes: &[Byte]) -> Option<Simple> {
        let Form::Scalar(scalar) = self.form else { return None };
        let (word, kind) = match *bytes {
            [a] => gather_alike([a], self.big_endian),
            [a, b] => gather_alike([a, b], self.big_endian),
            [a, b, c, d] => gather_alike([a, b, c, d], self.big_endian),
            _ => gather_alike::<8>(bytes.try_into().ok()?, self.big_endian),
        }?;
        match scalar {
            Scalar::Pointer(_) => Some(Simple::Pointer(Pointer { address: word, provenance: kind.provenance()? })),
            _ => (kind.is_plain() && scalar.width() as usize == 8 * self.size)
                .then_some(Simple::Number(scalar.width(), word)),
        }
    }

    /// The value that `bytes` hold.
    pub fn decode(&self, bytes: &[Byte], environment: &mut impl Environment) -> Datum {
        match self.form {
            Form::Scalar(scalar) => self.decode_scalar(scalar, bytes, environment),
            _ => self.decode_aggregate(bytes, environment),
        }
    }

    fn decode_aggregate(&self, bytes: &[Byte], environment: &mut impl Environment) -> Datum {
        let Form::Packed { count, width } = self.form else {
            return self.parts().map(|(at, part)| part.decode(&bytes[at..][..part.size], environment)).collect();
        };
        match self.decode_scalar(Scalar::Int(count * width), bytes, environment) {
            Datum::Bits(whole) => (0..count)
                .map(|lane| Datum::Bits(whole.lshr(self.lane_shift(lane, count, width)).resize(width, false)))
                .collect(),
            other => other,
        }
    }

    #[inline]
    fn decode_scalar(&self, scalar: Scalar, bytes: &[Byte], environment: &mut impl Environment) -> Datum {
        if !bytes.iter().all(|byte| byte.is_plain()) {
            if let (Scalar::Pointer(_), Some(provenance)) = (scalar, bytes[0].provenance())
                && bytes.iter().all(|byte| byte.is_like(bytes[0]))
            {
                return Datum::Pointer(Pointer { address: gather(bytes, self.big_endian), provenance });
            }
            if let Some(special) = special_value(bytes, environment) {
                return special;
            }
        }
        let width = scalar.width();
        let highest = bytes[if self.big_endian { 0 } else { bytes.len() - 1 }];
        if !width.is_multiple_of(8) && highest.value() >> (width % 8) != 0 {
            // No store of this type wrote these bytes, so what the load gives is open.
            environment.note_freedom();
        }
        if self.size > 8 {
            let mut values: Vec<u8> = bytes.iter().map(|byte| byte.value()).collect();
            if self.big_endian {
                values.reverse();
            }
            return Datum::Bits(Int::from_le_bytes(width, &values));
        }
        let word = gather(bytes, self.big_endian);
        if let Scalar::Pointer(_) = scalar {
            Datum::Pointer(environment.pointer_at(word))
        } else {
            Datum::int(width, word)
        }
    }

    fn lane_shift(&self, lane: u32, count: u32, width: u32) -> u32 {
        width * if self.big_endian { count - 1 - lane } else { lane }
    }

    fn parts(&self) -> impl Iterator<Item = (usize, &Encoding)> {
        (0..).map_while(|index| match &self.form {
            Form::Fields(fields) => fields.get(index).map(|(at, field)| (*at, field)),
            Form::Repeated { count, stride, element } => (index < *count).then(|| (index * stride, &**element)),
            _ => None,
        })
    }
}

/// The number that at most eight bytes spell.
#[inline]
fn gather(bytes: &[Byte], big_endian: bool) -> u64 {
    let push = |word: u64, byte: &Byte| word << 8 | u64::from(byte.value());
    if big_endian { bytes.iter().fold(0, push) } else { bytes.iter().rev().fold(0, push) }
}

/// The number that `bytes` spell and one of them, if they are all of one kind.
#[inline(always)]
fn gather_alike<const N: usize>(bytes: [Byte; N], big_endian: bool) -> Option<(u64, Byte)> {
    if !bytes.iter().fold(true, |alike, byte| alike & byte.is_like(bytes[0])) {
        return None;
    }
    let word = (0..N).fold(0, |word, index| word | u64::from(bytes[index].value()) << (8 * index));
    Some((if big_endian { word.swap_bytes() >> (64 - 8 * N) } else { word }, bytes[0]))
}

/// Poison or `undef`, if the bytes make the whole scalar so. Otherwise their values are used, and that is noted.
#[cold]
fn special_value(bytes: &[Byte], environment: &mut impl Environment) -> Option<Datum> {
    if bytes.contains(&Byte::POISON) {
        return Some(Datum::Poison);
    }
    if bytes.iter().all(|&byte| byte == Byte::UNDEF) {
        return Some(Datum::Undef);
    }
    for &byte in bytes {
        if let Some(provenance) = byte.provenance() {
            environment.observe_address(Pointer { address: 0, provenance });
        } else if byte == Byte::UNDEF {
            environment.note_freedom();
        }
    }
    None
}
