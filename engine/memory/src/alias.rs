//! Whether two locations may share a byte.

use backedge_analysis::null_is_invalid;
use backedge_ir::{ConstKind, Opcode, Value};

use crate::{Address, Extent, Location, Memory, address::Term, tags};

/// How many inputs a phi may have for each to be tried in its place.
const MOST_INPUTS: usize = 8;

/// How two locations lie.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Alias {
    /// They share no byte.
    No,
    May,
    /// The second starts this many bytes after the first, and they may share a byte. At 0 they "must alias".
    At(i64),
}

impl Memory<'_> {
    /// How `one` and `other` lie.
    pub fn alias(&self, one: &Location, other: &Location) -> Alias {
        match self.by_address(one, other) {
            Alias::May if tags::are_apart(self.context, one.tags, other.tags) => Alias::No,
            Alias::May if self.is_apart_on_every_path(one, other) || self.is_apart_on_every_path(other, one) => {
                Alias::No
            }
            answer => answer,
        }
    }

    /// Whether `one` and `other` may share a byte.
    pub fn may_alias(&self, one: &Location, other: &Location) -> bool {
        self.alias(one, other) != Alias::No
    }

    fn by_address(&self, one: &Location, other: &Location) -> Alias {
        let is_apart = if one.extent == Extent::Bytes(0) || other.extent == Extent::Bytes(0) {
            true
        } else if one.address.base != other.address.base {
            self.are_in_different_objects(one, other)
        } else if one.extent == Extent::Anywhere || other.extent == Extent::Anywhere {
            false
        } else if let Some(distance) = other.address.distance_from(&one.address) {
            let lower = if distance < 0 { other } else { one };
            let ends_first = lower.extent.bytes().is_some_and(|size| size <= distance.unsigned_abs());
            return if ends_first { Alias::No } else { Alias::At(distance) };
        } else {
            self.never_meet(&other.address.minus(&one.address), one.extent.bytes(), other.extent.bytes())
        };
        if is_apart { Alias::No } else { Alias::May }
    }

    /// Whether `distance` is never between `-second` and `first`, which are the sizes of the two accesses.
    fn never_meet(&self, distance: &Address, first: Option<u64>, second: Option<u64>) -> bool {
        let limit = 1i128 << (distance.width - 1);
        let (first, second) = (first.map_or(limit, i128::from), second.map_or(limit, i128::from));
        // A sum that may wrap keeps only its remainders by powers of two.
        let stride = |term: &Term| match distance.is_inbounds {
            true => term.scale.unsigned_abs(),
            false => 1 << term.scale.trailing_zeros(),
        };
        let period = i128::from(distance.terms.iter().map(stride).fold(0, greatest_common_divisor));
        let offset = i128::from(distance.offset);
        if offset.checked_rem_euclid(period).is_some_and(|phase| phase >= first && period - phase >= second) {
            return true;
        }
        let (low, high) = distance.terms.iter().fold((offset, offset), |(low, high), term| {
            let (least, most) = self.bounds(term);
            let ends = [least, most].map(|end| end.saturating_mul(term.scale.into()));
            (low.saturating_add(ends[0].min(ends[1])), high.saturating_add(ends[0].max(ends[1])))
        });
        (distance.is_inbounds || -limit <= low && high < limit) && (low >= first || high <= -second)
    }

    /// The least and the most that the value of `term` can be.
    fn bounds(&self, term: &Term) -> (i128, i128) {
        let width = self.context.int_width(self.body.type_of(self.context, term.value)).unwrap_or(64);
        if width > 64 {
            return (i128::MIN, i128::MAX);
        }
        let half = 1i128 << (width - 1);
        let by_constant = term.value.as_inst().and_then(|inst| {
            let constant = i128::from(self.widened(*self.body.operands(inst).get(1)?, true).filter(|&it| it > 0)?);
            match self.body.opcode(inst) {
                Opcode::And => Some(constant),
                Opcode::URem => Some(constant - 1),
                Opcode::LShr => Some((2 * half - 1) >> constant.min(64)),
                _ => None,
            }
        });
        match by_constant {
            Some(most) => (0, most),
            None if !term.is_signed => (0, 2 * half - 1),
            None => (if term.is_forward { 0 } else { -half }, half - 1),
        }
    }

    fn are_in_different_objects(&self, one: &Location, other: &Location) -> bool {
        if self.starts_past(one, other) || self.starts_past(other, one) {
            return true;
        }
        let differ = |a: Value, b: Value| a != b && (self.excludes(a, b, other) || self.excludes(b, a, one));
        let (a, b) = (one.address.base, other.address.base);
        if self.is_origin(a) && self.is_origin(b) {
            return differ(a, b);
        }
        let (Some(ones), Some(others)) = (self.remembered_objects(a), self.remembered_objects(b)) else { return false };
        ones.iter().all(|&a| others.iter().all(|&b| differ(a, b)))
    }

    /// A quick way to tell most values that are their own only object.
    #[inline]
    pub(crate) fn is_origin(&self, base: Value) -> bool {
        match base {
            Value::Inst(inst) => matches!(self.body.opcode(inst), Opcode::Alloca | Opcode::Load),
            _ => base.as_arg().is_some() || self.as_global(base).is_some(),
        }
    }

    /// Whether `far` is further from its base than the end of `near` is from the start of its object. Wherever in that
    /// object the base may point, `far` then lies beyond.
    fn starts_past(&self, far: &Location, near: &Location) -> bool {
        let end = near.extent.bytes().and_then(|size| near.address.offset.checked_add_unsigned(size));
        end.is_some_and(|end| far.address.offset >= end)
            && far.extent != Extent::Anywhere
            && [far, near].iter().all(|it| it.address.is_inbounds && it.address.is_constant())
            && (self.body.defined_by(near.address.base, Opcode::Alloca).is_some()
                || self.as_global(near.address.base).is_some() && self.is_identified(near.address.base))
    }

    /// Whether `access`, through a pointer based on `other`, cannot be to `object`.
    fn excludes(&self, object: Value, other: Value, access: &Location) -> bool {
        if !self.is_identified(object) {
            return object.as_const().is_some_and(|constant| match self.context[constant].kind {
                ConstKind::Zero => {
                    null_is_invalid(self.context, self.body, self.context[constant].ty) && self.is_identified(other)
                }
                _ => self.context.is_undef_or_poison(constant),
            });
        }
        if self.is_identified(other) || self.is_too_small(object, other, access) {
            return true;
        }
        // Such a pointer comes from outside, or by a way that counts as an escape.
        let arrival = other.as_inst().filter(|&inst| {
            use Opcode::*;
            matches!(self.body.opcode(inst), Load | Call | Invoke | IntToPtr | ExtractValue | ExtractElement)
        });
        match self.as_global(object) {
            Some(global) => self.context[global].is_hidden && (other.as_arg().is_some() || arrival.is_some()),
            None => other.as_inst().is_none() || arrival.is_some_and(|inst| !self.escapes_by(object, inst)),
        }
    }

    fn is_too_small(&self, object: Value, other: Value, access: &Location) -> bool {
        let needed = || access.extent.bytes().unwrap_or(0).max(self.promised_bytes(other).unwrap_or(0));
        self.object_size(object).is_some_and(|size| size < needed())
    }

    /// Tries each input of a phi or select in place of the base of `merged`.
    fn is_apart_on_every_path(&self, merged: &Location, other: &Location) -> bool {
        let Some(choice) = merged.address.base.as_inst() else { return false };
        let is_apart = |address| self.by_address(&Location { address, ..*merged }, other) == Alias::No;
        let block = self.body.block_of(choice);
        match (self.body.opcode(choice), self.body.operands(choice)) {
            (Opcode::Select, [_, arms @ ..]) => arms.iter().all(|&arm| is_apart(self.rebased(&merged.address, arm))),
            (Opcode::Phi, operands) if operands.len() <= 2 * MOST_INPUTS && other.address.base != choice.into() => {
                // What is computed at or after the phi may come from an earlier time round a loop.
                let is_settled = |leaf: Value| {
                    leaf.as_inst().is_none_or(|inst| {
                        self.dominators.dominates_block(self.body, inst, block) && self.body.block_of(inst) != block
                    })
                };
                self.body.incoming(choice).all(|(input, _)| {
                    self.address(input).leaves().all(is_settled) && is_apart(self.rebased(&merged.address, input))
                })
            }
            _ => false,
        }
    }
}

fn greatest_common_divisor(mut a: u64, mut b: u64) -> u64 {
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a
}
