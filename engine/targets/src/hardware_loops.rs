//! Which loops each processor can count by itself.

use crate::{Architecture, Target};

/// Where the trips that are left are kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoopCounter {
    /// In a phi, between `llvm.start.loop.iterations` and `llvm.loop.decrement.reg`.
    Phi,
    /// In a register of its own, behind `llvm.set.loop.iterations` and `llvm.loop.decrement`.
    Hidden,
    /// Nowhere in the IR: the loop is formed on machine code.
    Machine,
}

/// What a loop must be like for the hardware to count it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HardwareLoopRule {
    pub counter: LoopCounter,
    /// The bits of the counter.
    pub width: u32,
    /// Whether the counted exit has to be the latch.
    pub needs_exiting_latch: bool,
    /// Whether the other exits have to be countable too.
    pub needs_all_exits_counted: bool,
    /// Whether the counter survives a call.
    pub allows_calls: bool,
    /// How many counted loops may lie inside each other.
    pub levels: u32,
    /// Below this constant number of trips, setting the counter up costs more than it saves.
    pub fewest_trips: u64,
}

impl HardwareLoopRule {
    /// `dls` and `le` of Armv8.1-M.
    const LOW_OVERHEAD_BRANCH: Self = Self {
        counter: LoopCounter::Phi,
        width: 32,
        needs_exiting_latch: true,
        needs_all_exits_counted: true,
        allows_calls: false,
        levels: 1,
        fewest_trips: 2,
    };

    /// `mtctr` and `bdnz` of PowerPC.
    const COUNT_REGISTER: Self = Self {
        counter: LoopCounter::Hidden,
        width: 64,
        needs_exiting_latch: false,
        needs_all_exits_counted: false,
        allows_calls: true,
        levels: 1,
        fewest_trips: 4,
    };

    /// `loop0` and `loop1` of Hexagon.
    const LOOP_REGISTERS: Self =
        Self { counter: LoopCounter::Machine, needs_all_exits_counted: false, levels: 2, ..Self::LOW_OVERHEAD_BRANCH };

    /// What `force-hardware-loops` assumes of any target.
    pub const FORCED: Self = Self { width: 32, fewest_trips: 2, ..Self::COUNT_REGISTER };
}

impl Target {
    /// The rule of a processor that has hardware loops, and whose pointers have `pointer_width` bits.
    pub fn hardware_loop_rule(&self, pointer_width: u32) -> Option<HardwareLoopRule> {
        let rule = match self.architecture {
            Architecture::Arm => HardwareLoopRule::LOW_OVERHEAD_BRANCH,
            Architecture::PowerPc => {
                HardwareLoopRule { width: pointer_width.min(64), ..HardwareLoopRule::COUNT_REGISTER }
            }
            _ => HardwareLoopRule::LOOP_REGISTERS,
        };
        self.has_hardware_loops().then_some(rule)
    }
}
