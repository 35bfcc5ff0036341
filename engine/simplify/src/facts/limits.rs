//! Known bits, ranges and earlier branches, put together.

use backedge_ir::{Edge, Inst, Int, Opcode, Value};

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
        if let Some(only) = self.int(value).map(Range::single) {
            return Limits { ranges: [only.clone(), only], bits };
        }
        let (width, spare) = (self.width(value), self.sign_bits_given(value, &bits) - 1);
        let unsigned = Range::new(bits.ones(), bits.max());
        let signed = match bits.sign() {
            Some(_) => unsigned.clone(),
            None => Range::new(Int::signed_min(width).ashr(spare), Int::signed_max(width).ashr(spare)),
        };
        let mut ranges = [unsigned, signed];
        let mut narrow = |known: Range| {
            for range in &mut ranges {
                range.intersection(&known).into_iter().for_each(|narrowed| *range = narrowed);
            }
        };
        for guard in self.guards(value) {
            self.int(guard.right).and_then(|bound| Range::satisfying(guard.predicate, &bound)).map(&mut narrow);
        }
        self.known_range(value).map(narrow);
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
        let mut earlier = branches.map(|branch| self.body.block_of(branch)).filter(|&block| block != here);
        let leads_here = |from, index| self.dominators.edge_dominates(self.body, Edge { from, index }, here);
        earlier.find_map(|block| (0..2).find(|&index| leads_here(block, index))).map(|index| index == 0)
    }
}
