//! Taking vectors, structs and arrays apart and putting them together.

use backedge_ir::Int;

use crate::{
    Datum, Environment, Fault, Operation,
    eval::{OPAQUE, Outcome},
    operation::Kind,
};

fn element(aggregate: &Datum, index: u32) -> Result<&Datum, Fault> {
    if matches!(aggregate, Datum::Opaque(_)) { Err(OPAQUE) } else { Ok(aggregate.element(index as usize)) }
}

pub(crate) fn extract(aggregate: &Datum, path: &[u32]) -> Outcome {
    path.iter().try_fold(aggregate, |datum, &index| element(datum, index)).cloned()
}

pub(crate) fn insert(aggregate: &Datum, path: &[(u32, u32)], value: &Datum) -> Outcome {
    let Some((&(index, count), rest)) = path.split_first() else { return Ok(value.clone()) };
    let new =
        |at| if at == index { insert(element(aggregate, at)?, rest, value) } else { element(aggregate, at).cloned() };
    (0..count).map(new).collect()
}

/// `extractelement`, `insertelement` and `shufflevector`.
pub(crate) fn rearrange(operation: &Operation, operands: &[&Datum]) -> Outcome {
    let lanes = operation.operand.lanes.ok_or(OPAQUE)?;
    // An `undef` index may be out of range, so it too gives poison.
    let position = |index: &Datum, limit: u32| match index {
        Datum::Opaque(_) => Err(OPAQUE),
        _ => Ok(index.as_bits().and_then(Int::to_u64).filter(|&at| at < limit.into()).map(|at| at as u32)),
    };
    match operation.kind {
        Kind::ExtractElement => {
            position(operands[1], lanes)?.map_or(Ok(Datum::Poison), |at| extract(operands[0], &[at]))
        }
        Kind::InsertElement => position(operands[2], lanes)?
            .map_or(Ok(Datum::Poison), |at| insert(operands[0], &[(at, lanes)], operands[1])),
        _ => (0..operation.result.lanes.ok_or(OPAQUE)?)
            .map(|lane| match position(element(operands[2], lane)?, 2 * lanes)? {
                Some(at) => extract(operands[(at / lanes) as usize], &[at % lanes]),
                None => Ok(Datum::Poison),
            })
            .collect(),
    }
}

/// `value` with each `undef` and poison replaced by a pick. `pattern` is a zero of its type.
pub(crate) fn freeze(pattern: &Datum, value: &Datum, environment: &mut dyn Environment) -> Outcome {
    match (pattern, value) {
        (_, Datum::Opaque(_)) => Err(OPAQUE),
        (Datum::Elements(parts), _) => {
            parts.iter().enumerate().map(|(index, part)| freeze(part, value.element(index), environment)).collect()
        }
        (Datum::Bits(zero), Datum::Undef | Datum::Poison) => Ok(Datum::Bits(environment.choose(zero.clone()))),
        (_, Datum::Undef | Datum::Poison) => {
            environment.note_freedom();
            Ok(pattern.clone())
        }
        _ => Ok(value.clone()),
    }
}
