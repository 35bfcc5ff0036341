//! What a run is given: arguments, and the world around the module.

use std::rc::Rc;

use backedge_ir::Int;
use backedge_semantics::{Datum, Scalar, float_from_f64};

use crate::Region;

/// The pointers that are found in memory or returned by calls lead to the last so many buffers.
pub const SHARED_BUFFERS: u32 = 6;

/// The arguments of a call, and its surroundings. It names nothing by id, so it suits any module.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Input {
    /// A pointer is given by its address: see [`Program::buffer_address`](crate::Program::buffer_address).
    pub arguments: Vec<Datum>,
    pub surroundings: Surroundings,
}

/// Decides all that the module does not: what outside memory holds and what unknown functions do.
///
/// By default there is no outside memory, and unknown functions return zero.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Surroundings {
    pub seed: u64,
    pub style: Style,
    /// Numbers that are worth meeting, such as the function's own constants.
    pub constants: Rc<[u64]>,
    pub buffers: Vec<Extent>,
    /// Values that stand in for generated ones. A later patch wins.
    pub patches: Vec<Patch>,
    /// Whether variables that other modules can write start with generated contents.
    pub varies_globals: bool,
    /// The same for the module's own variables.
    pub varies_internal_globals: bool,
    /// Whether unknown functions write through their pointer arguments.
    pub calls_write: bool,
    /// Which call of an unknown function unwinds, counting from zero.
    pub unwinding_call: Option<u32>,
    /// What each use of `undef` turns out to be. `None` is whatever is simplest.
    pub pick: Option<i64>,
}

/// How far a buffer reaches on either side of its address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extent {
    pub before: u32,
    pub after: u32,
}

/// What generated values are like.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Style {
    #[default]
    Zeros,
    /// Small numbers of this many bytes each.
    Small(u8),
    Floats,
    /// Mostly pointers to the shared buffers.
    Pointers,
    /// Some of each, with constants and noise.
    Mixed,
}

/// Where a value from outside comes from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    Memory {
        region: Region,
        offset: u64,
    },
    /// `key` tells apart the calls that may give different results.
    Call {
        callee: Rc<str>,
        key: u64,
    },
}

/// A chosen value from outside.
#[derive(Clone, Debug, PartialEq)]
pub struct Patch {
    pub source: Source,
    pub bits: Int,
}

/// Stirs `value` into `state`, the same way on every host (the finaliser of SplitMix64).
pub(crate) fn mix(state: u64, value: u64) -> u64 {
    let mut x = (state.rotate_left(23) ^ value).wrapping_add(0x9e37_79b9_7f4a_7c15);
    x = (x ^ x >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    x = (x ^ x >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    x ^ x >> 31
}

pub(crate) fn mix_text(state: u64, text: &str) -> u64 {
    text.bytes().fold(state, |state, byte| mix(state, byte.into()))
}

impl Surroundings {
    /// Eight bytes of outside memory. Buffers lie `spacing` apart.
    pub(crate) fn word(&self, key: u64, spacing: u64) -> u64 {
        let dice = mix(self.seed, key);
        let style = match self.style {
            Style::Mixed => match dice >> 56 & 7 {
                0 => return mix(dice, 0),
                1 => return self.constant(dice),
                2 => return self.constant(dice) << 32 | self.constant(dice >> 16) & 0xffff_ffff,
                3 => return !(dice & 0x3_0000_0003),
                4 => Style::Small(4),
                5 => Style::Small(8),
                _ => Style::Pointers,
            },
            style => style,
        };
        match style {
            Style::Small(1) => dice & 0x0f0f_0f0f_0f0f_0f0f,
            Style::Small(2) => dice & 0x0007_0007_0007_0007,
            Style::Small(4) => dice & 0x7_0000_0007,
            Style::Small(_) => dice & 7,
            // Two floats near one, which are also one double.
            Style::Floats => dice & 0x8070_0000_8070_0000 | 0x3f80_0000_4000_0000,
            Style::Pointers if spacing < 1 << 32 => {
                self.address(dice, spacing) << 32 | self.address(dice >> 24, spacing)
            }
            Style::Pointers => self.address(dice, spacing),
            Style::Zeros | Style::Mixed => 0,
        }
    }

    /// A value from outside whose type is known.
    pub(crate) fn scalar(&self, scalar: Scalar, key: u64, spacing: u64) -> Int {
        let (dice, width) = (mix(self.seed, key), scalar.width());
        match scalar {
            _ if self.style == Style::Zeros => Int::new(width, 0),
            Scalar::Pointer(_) => Int::new(width, self.address(dice, spacing)),
            Scalar::Float(kind) => float_from_f64(kind, (dice % 17) as f64 / 2.0 - 2.0).unwrap_or(Int::new(width, 0)),
            _ if self.style == Style::Mixed && dice >> 62 == 0 => Int::signed(width, dice as i64 >> (dice >> 8 & 63)),
            _ if self.style == Style::Mixed && dice >> 62 == 1 => Int::signed(width, self.constant(dice) as i64),
            _ => Int::new(width, dice & 7 >> (dice >> 8 & 1)),
        }
    }

    fn constant(&self, dice: u64) -> u64 {
        dice.checked_rem(self.constants.len() as u64).map_or(dice & 15, |index| self.constants[index as usize])
    }

    /// Now and then null, so that lists end.
    fn address(&self, dice: u64, spacing: u64) -> u64 {
        match (dice & 0xffff) % (u64::from(SHARED_BUFFERS) + 1) {
            0 => 0,
            back => (self.buffers.len() as u64 + 1).saturating_sub(back) * spacing,
        }
    }

    pub(crate) fn patch(&self, source: &Source) -> Option<&Int> {
        self.patches.iter().rev().find(|patch| patch.source == *source).map(|patch| &patch.bits)
    }
}
