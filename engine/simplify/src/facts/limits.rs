//! Known bits, ranges and earlier branches, put together.

use backedge_ir::{Inst, Int, Opcode, Value};

use super::{KnownBits, Range};
use crate::{Simplifier, pattern::Comparison};

/// All that is cheaply known of an integer at one place.
#[derive(Clone)]
pub struct Limits {
    pub bits: KnownBits,
    /// The tightest range for reading it as unsigned, and as signed.
    ranges: [Range; 2],
}

impl Limits {
    /// The values that it can have, in a range that suits that reading.
    pub fn range(&self, signed: bool) -> &Range {
        &self.ranges[usize::from(signed)]
    }

    /// Whether its sign bit is clear.
    pub fn is_non_negative(&self) -> bool {
        self.range(true).sign() == Some(false)
    }

    /// Whether truncating it to `width` bits and extending it again gives it back.
    pub fn fits(&self, width: u32, signed: bool) -> bool {
        let (least, most) = self.range(signed).bounds(signed);
        [least, most].iter().all(|end| end.resize(width, false).resize(end.width(), signed) == *end)
    }
}

impl Simplifier<'_> {
    /// The limits of a scalar integer whose known `bits` these are.
    pub fn limits(&self, value: Value, bits: KnownBits) -> Limits {
        if value.as_const().is_some() && bits.ones == bits.max() {
            return Limits { ranges: [Range::single(bits.max()), Range::single(bits.max())], bits };
        }
        let (width, spare) = (bits.ones.width(), self.sign_bits_given(value, &bits) - 1);
        let unsigned = Range::new(bits.ones.clone(), bits.max());
        let signed = match bits.sign() {
            Some(_) => unsigned.clone(),
            None => Range::new(Int::signed_min(width).ashr(spare), Int::signed_max(width).ashr(spare)),
        };
        let mut ranges = [unsigned, signed];
        let guards = self.guards(value).filter_map(|guard| Range::satisfying(guard.predicate, &self.int(guard.right)?));
        for known in guards.chain(Some(self.range(value)).filter(|range| !range.is_full())) {
            ranges = ranges.map(|range| range.intersection(&known).unwrap_or(range));
        }
        Limits { bits, ranges }
    }

    /// Comparisons with `value` on the left that an earlier branch has shown to hold.
    pub fn guards(&self, value: Value) -> impl Iterator<Item = Comparison> {
        self.users(value).filter_map(move |user| {
            let guard = self.comparison(user.into())?.being(self.outcome_of_branch_on(user)?);
            Some(if guard.left == value { guard } else { guard.swapped() })
        })
    }

    /// The value of `condition`, if the only way here is by one side of a branch on it.
    pub fn outcome_of_branch_on(&self, condition: Inst) -> Option<bool> {
        let here = self.body.block_of(self.place);
        let branches = self.users(condition.into()).filter(|&user| self.body.opcode(user) == Opcode::CondBr);
        branches
            .map(|branch| self.body.block_of(branch))
            .filter(|&block| block != here && self.dominators.dominates(block, here))
            .flat_map(|block| self.body.edges_from(block))
            .find(|&(edge, _)| self.dominators.edge_dominates(self.body, edge, here))
            .map(|(edge, _)| edge.index == 0)
    }
}
