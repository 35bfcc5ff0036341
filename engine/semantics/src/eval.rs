//! The one `eval`.

use backedge_ir::{Flags, Int, IntPredicate, Opcode};
use smallvec::SmallVec;

use crate::{Datum, Operation, Pointer, Scalar, address, aggregate, cast, float, integer, intrinsic, operation::Kind};

/// Why an operation has no result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// It is undefined behaviour. The cause is a clause such as "divides by zero".
    Undefined(&'static str),
    /// We cannot tell. The cause is a noun phrase.
    Unsupported(&'static str),
}

pub(crate) type Outcome = Result<Datum, Fault>;

pub(crate) const OPAQUE: Fault = Fault::Unsupported("an operand whose bits are not known");

/// What the language leaves open, and what only memory can tell.
pub trait Environment {
    /// Picks the bits of an `undef` or of a frozen poison. `preferred` is the pick that gives the simplest result.
    fn choose(&mut self, preferred: Int) -> Int;

    /// Notes that the result is one of several that are allowed.
    fn note_freedom(&mut self);

    /// Notes that the result depends on where `pointer`'s object lies.
    fn observe_address(&mut self, pointer: Pointer);

    /// The pointer that `inttoptr` makes.
    fn pointer_at(&mut self, address: u64) -> Pointer;

    /// Whether `pointer` points into its object or just past it.
    fn is_in_bounds(&self, pointer: Pointer) -> bool;
}

impl Operation {
    /// What [`eval`](Self::eval) gives, as a width and bits, if the operands and the result are integers of at most 64
    /// bits. That is most of what runs, and here the same rules are compiled with nothing else to allow for.
    #[inline(always)]
    pub fn eval_words(&self, first: &Datum, last: &Datum) -> Option<(u32, u64)> {
        let (a, b) = (word(first)?, word(last)?);
        let Scalar::Int(width @ ..=64) = self.result.scalar else { return None };
        let result = match self.kind {
            Kind::Integer(opcode) => integer::binary(opcode, self.flags, &a, &b).ok()?,
            Kind::ICmp(predicate) => integer::compare(predicate, self.flags, &a, &b),
            Kind::Cast(opcode @ (Opcode::Trunc | Opcode::ZExt | Opcode::SExt)) => {
                integer::resize(opcode, self.flags, &a, width)
            }
            _ => None,
        };
        Some((width, result?.low_u64()))
    }

    /// The result for these operands.
    pub fn eval(&self, operands: &[&Datum], environment: &mut dyn Environment) -> Outcome {
        match &self.kind {
            &Kind::BitCast { big_endian } => cast::bitcast(self, big_endian, operands[0], environment),
            Kind::Freeze(pattern) => aggregate::freeze(pattern, operands[0], environment),
            Kind::ExtractElement | Kind::InsertElement | Kind::Shuffle => aggregate::rearrange(self, operands),
            Kind::ExtractValue(path) => aggregate::extract(operands[0], path),
            Kind::InsertValue(path) => aggregate::insert(operands[0], path, operands[1]),
            &Kind::Intrinsic(intrinsic) => intrinsic::eval(self, intrinsic, operands, environment),
            Kind::Address { .. } if self.result.lanes.is_none() => self.eval_lane(operands, environment),
            Kind::Select if self.operand.lanes.is_none() && !self.flags.intersects(Flags::FAST) => {
                self.eval_lane(operands, environment)
            }
            _ => self.each_lane(self.result.lanes, operands, &mut |lane| self.eval_lane(lane, environment)),
        }
    }

    /// Applies `scalar` to each lane of the operands, or to the operands themselves if there are no lanes.
    #[inline]
    pub(crate) fn each_lane(
        &self,
        lanes: Option<u32>,
        operands: &[&Datum],
        scalar: &mut impl FnMut(&[&Datum]) -> Outcome,
    ) -> Outcome {
        let Some(lanes) = lanes else { return scalar(operands) };
        if operands.iter().any(|operand| matches!(operand, Datum::Opaque(_))) {
            return Err(OPAQUE);
        }
        let lane = |index| operands.iter().map(|operand| operand.element(index)).collect::<SmallVec<[_; 4]>>();
        (0..lanes as usize).map(|index| scalar(&lane(index))).collect()
    }

    #[inline]
    fn eval_lane(&self, operands: &[&Datum], environment: &mut dyn Environment) -> Outcome {
        match self.kind {
            Kind::Integer(opcode) => integer::eval(self, opcode, operands[0], operands[1], environment),
            Kind::Select => self.select(operands, environment),
            _ if operands.iter().any(|operand| matches!(operand, Datum::Poison)) => Ok(Datum::Poison),
            // The usual width is compiled on its own.
            Kind::Address { ref steps, index_width: 64 } => address::eval(self, steps, 64, operands, environment),
            Kind::Address { ref steps, index_width } => address::eval(self, steps, index_width, operands, environment),
            Kind::Cast(opcode) => cast::eval(self, opcode, operands[0], environment),
            Kind::ICmp(predicate) => self.compare(predicate, operands[0], operands[1], environment),
            Kind::FCmp(predicate) => float::compare(self, predicate, operands, environment),
            Kind::Float(opcode) => float::arithmetic(self, opcode, operands, environment),
            _ => unreachable!("the other operations do not work lane by lane"),
        }
    }

    fn select(&self, operands: &[&Datum], environment: &mut dyn Environment) -> Outcome {
        if matches!(operands[0], Datum::Poison) {
            return Ok(Datum::Poison);
        }
        let condition = bits(operands[0], environment, || matches!(operands[1], Datum::Undef).into())?;
        let chosen = operands[if condition.is_zero() { 2 } else { 1 }];
        match (self.result.scalar, chosen) {
            (Scalar::Float(kind), Datum::Bits(value)) if self.flags.intersects(Flags::FAST) => {
                float::under_flags(self.flags, kind, &[], value.clone(), environment)
            }
            _ => Ok(chosen.clone()),
        }
    }

    fn compare(&self, predicate: IntPredicate, a: &Datum, b: &Datum, environment: &mut dyn Environment) -> Outcome {
        let width = self.operand.scalar.width();
        match (a, b) {
            (Datum::Undef, Datum::Undef) => return Ok(Datum::Undef),
            (Datum::Undef, _) | (_, Datum::Undef) if predicate.is_equality() => return Ok(Datum::Undef),
            (&Datum::Pointer(a), &Datum::Pointer(b)) if a.provenance != b.provenance => {
                // Pointers into two objects can be equal only if one has left its object or stands at its end.
                let inside =
                    |p: Pointer| p.address == 0 || environment.is_in_bounds(p) && environment.is_in_bounds(p.plus(1));
                if !(predicate.is_equality() && inside(a) && inside(b)) {
                    environment.observe_address(a);
                    environment.observe_address(b);
                }
            }
            _ => {}
        }
        let known = |datum: &Datum| match datum {
            Datum::Pointer(pointer) => Some(Int::new(width, pointer.address)),
            _ => datum.as_bits().cloned(),
        };
        let mut value = |this: &Datum, other: &Datum| match known(this) {
            Some(value) => Ok(value),
            None => bits(this, environment, || known(other).unwrap_or(Int::new(width, 0))),
        };
        Ok(integer::compare(predicate, self.flags, &value(a, b)?, &value(b, a)?).into())
    }
}

/// A copy of a number of at most 64 bits, made so that the compiler can see it is one.
#[inline(always)]
fn word(datum: &Datum) -> Option<Int> {
    match datum {
        Datum::Bits(bits) if bits.width() <= 64 => Some(Int::new(bits.width(), bits.low_u64())),
        _ => None,
    }
}

/// The bits of a number that is not poison. Each use of `undef` picks its own.
#[inline]
pub(crate) fn bits(
    datum: &Datum,
    environment: &mut dyn Environment,
    preferred: impl FnOnce() -> Int,
) -> Result<Int, Fault> {
    match datum {
        Datum::Bits(bits) => Ok(bits.clone()),
        Datum::Undef => Ok(environment.choose(preferred())),
        _ => Err(OPAQUE),
    }
}
