//! Structs, arrays and vectors.

use backedge_ir::{Detail, Indices, InstData, Opcode::*, Value};

use crate::{Found, Simplifier, found};

/// How many insertions are searched for an element.
const CHAIN: usize = 32;

const INSERTED: &str = "it takes out the element that was put in";
const UNCHANGED: &str = "it leaves the aggregate as it was";

impl Simplifier<'_> {
    pub(super) fn aggregate(&mut self, data: &InstData, operands: &[Value]) -> Found {
        match (data.opcode, data.detail, operands) {
            (ExtractValue, Detail::Indices(path), &[whole]) => self.extract_value(whole, path),
            (InsertValue, _, &[whole, part]) => {
                let source = self
                    .body
                    .defined_by(part, ExtractValue)
                    .filter(|&extract| self.body[extract].detail == data.detail);
                let source = source
                    .map(|extract| self.body.operand(extract, 0))
                    .filter(|&source| self.type_of(source) == data.ty);
                match source {
                    Some(source) if source == whole || self.is_poison(whole) => found(source, UNCHANGED),
                    _ => self.insert_undefined(whole, part),
                }
            }
            (ExtractElement, _, &[vector, index]) | (InsertElement, _, &[vector, _, index])
                if self.is_out_of_range(vector, index) =>
            {
                self.gives_poison(data.ty, "the index is out of range")
            }
            (ExtractElement, _, &[vector, index]) => found(self.lane_at(vector, index)?, INSERTED),
            (InsertElement, _, &[vector, lane, index]) if self.parts(lane, ExtractElement) == Some([vector, index]) => {
                found(vector, UNCHANGED)
            }
            (InsertElement, _, &[vector, lane, _]) => self.insert_undefined(vector, lane),
            (ShuffleVector, _, &[_, _, mask]) if self.is_undef(mask) => {
                self.gives_poison(data.ty, "the mask picks no lane")
            }
            (ShuffleVector, _, &[left, right, mask]) if self.type_of(left) == data.ty => {
                let (lanes, mask) = (self.context.element_count(data.ty)?, mask.as_const()?);
                let mut picks = |first| {
                    (0..lanes).all(|lane| {
                        let pick = self.context.element(mask, lane);
                        pick.and_then(|pick| self.context.as_int(pick)?.to_u64()) == Some(first + lane)
                    })
                };
                found(
                    if picks(0) { left } else { picks(lanes).then_some(right)? },
                    "the mask keeps every lane in its place",
                )
            }
            _ => None,
        }
    }

    fn insert_undefined(&self, whole: Value, part: Value) -> Found {
        (self.is_poison(part) || self.is_undef(part) && self.is_defined(whole)).then_some(())?;
        found(whole, "the inserted element is not defined")
    }

    fn extract_value(&mut self, mut whole: Value, path: Indices) -> Found {
        for _ in 0..CHAIN {
            let insert = self.body.defined_by(whole, InsertValue)?;
            let Detail::Indices(inserted) = self.body[insert].detail else { return None };
            if inserted == path {
                return found(self.body.operand(insert, 1), INSERTED);
            }
            self.context[inserted].iter().zip(&self.context[path]).any(|(a, b)| a != b).then_some(())?;
            whole = self.body.operand(insert, 0);
        }
        None
    }

    fn is_out_of_range(&self, vector: Value, index: Value) -> bool {
        let lanes = self.context.element_count(self.type_of(vector));
        self.is_undef(index)
            || self
                .int(index)
                .zip(lanes)
                .is_some_and(|(index, lanes)| index.to_u64().is_none_or(|index| index >= lanes))
    }

    fn lane_at(&mut self, mut vector: Value, index: Value) -> Option<Value> {
        let position = self.int(index).and_then(|index| index.to_u64());
        for _ in 0..CHAIN {
            if let Value::Const(constant) = vector {
                return Some(self.context.element(constant, position?)?.into());
            }
            let [rest, lane, at] = self.parts(vector, InsertElement)?;
            if at == index || self.int(at)?.to_u64()? == position? {
                return Some(lane);
            }
            vector = rest;
        }
        None
    }
}
