//! Whether the hardware could count the trips of a loop.

use backedge_analysis::{Loop, Property};
use backedge_ir::{Block, Inst, Intrinsic, Opcode, Traits, Value};
use backedge_targets::HardwareLoopRule;

use crate::{Evolution, Expr, Uncountable};

/// A loop that the hardware can count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HardwareLoop {
    /// It has the intrinsics already.
    Formed,
    /// The test in `exiting` leaves the loop once the back edge has been taken `count` times.
    Possible { exiting: Block, count: Expr },
}

/// Why the hardware cannot count a loop. As a sentence: `{subject} {why}`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Obstacle {
    pub subject: Value,
    pub why: &'static str,
    /// What the loop lacks.
    pub lacks: Property,
}

impl From<Uncountable> for Obstacle {
    fn from(Uncountable { subject, why }: Uncountable) -> Self {
        Self { subject, why, lacks: Property::Countable }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Inspection {
    verdict: Result<HardwareLoop, Obstacle>,
    /// How many counters the loop and those inside it need.
    levels: u32,
    /// A block with a real call.
    calling: Option<Block>,
}

impl Evolution<'_> {
    /// Whether `of` can be a hardware loop, where inner loops have first claim on the counters. One store is always
    /// asked with the same `rule`.
    pub fn hardware_loop(&mut self, of: Loop, rule: HardwareLoopRule) -> Result<HardwareLoop, Obstacle> {
        let (context, body, loops) = (self.context, self.body, self.loops);
        for outer in self.loops.inside_out(of, |inner| self.hardware.contains_key(&inner)) {
            let own = || loops.own_blocks(outer).flat_map(|block| body.insts(block));
            let inner = || loops.children(outer).map(|inner| self.hardware[&inner]);
            let calling = own().find(|&inst| self.is_real_call(inst)).map(|call| body.block_of(call));
            let calling = calling.or_else(|| inner().find_map(|inner| inner.calling));
            let levels = inner().map(|inner| inner.levels).max().unwrap_or(0);
            let counts_down = |inst| {
                matches!(body.intrinsic(context, inst), Some(Intrinsic::LoopDecrement | Intrinsic::LoopDecrementReg))
            };
            let obstacle = |at: Block, why| Obstacle { subject: at.into(), why, lacks: Property::HardwareLoop };
            let verdict = match calling.filter(|_| !rule.allows_calls) {
                _ if own().any(counts_down) => Ok(HardwareLoop::Formed),
                _ if levels >= rule.levels => Err(obstacle(outer.header, "holds a loop that needs the counter itself")),
                Some(block) => Err(obstacle(block, "makes a call, which the counter would not survive")),
                None => self.counted_exit(outer, rule),
            };
            self.store
                .hardware
                .insert(outer, Inspection { verdict, levels: levels + u32::from(verdict.is_ok()), calling });
        }
        self.hardware[&of].verdict
    }

    /// Most intrinsics become instructions.
    fn is_real_call(&self, inst: Inst) -> bool {
        use Intrinsic::*;
        self.body.opcode(inst) == Opcode::FRem
            || self.body.opcode(inst).is(Traits::CALL)
                && self.body.intrinsic(self.context, inst).is_none_or(|intrinsic| {
                    matches!(
                        intrinsic,
                        Memcpy | Memmove | Memset | Pow | Powi | Sin | Cos | Tan | Exp | Exp2 | Log | Log2 | Log10
                    )
                })
    }

    fn counted_exit(&mut self, of: Loop, rule: HardwareLoopRule) -> Result<HardwareLoop, Obstacle> {
        let obstacle = |at: Block, why, lacks| Obstacle { subject: at.into(), why, lacks };
        let latch = self.loops.single_latch(self.body, of);
        let latch = latch.ok_or(obstacle(of.header, "has more than one back edge", Property::SingleLatch))?;
        if rule.needs_exiting_latch && !self.loops.is_exiting(self.body, of, latch) {
            return Err(obstacle(latch, "is the latch, and does not test whether to leave", Property::Rotated));
        }
        let counts = self.counts(of);
        if rule.needs_all_exits_counted {
            counts.whole.exact?;
        }
        let mut refusal = counts.whole.exact.err().map(Obstacle::from);
        // The test nearest to the latch comes first.
        for &(exiting, count) in counts.exits.iter().rev() {
            let Ok(count) = count.exact else { continue };
            let why = if rule.needs_exiting_latch && exiting != latch {
                "has a countable test, but is not the latch"
            } else if self.loops.innermost(exiting) != Some(of) || self.staying_condition(of, exiting).is_none() {
                "does not end in a two-way branch of the loop's own"
            } else if exiting != latch && self.dominators.maybe_irreducible() {
                "may lie on an irreducible cycle, and so run twice on one trip"
            } else if self.width(count) > rule.width {
                "counts in more bits than the counter has"
            } else if self.as_constant(count).is_some_and(|count| count.low_u64() < rule.fewest_trips - 1) {
                "ends the loop after too few trips to repay setting the counter"
            } else {
                return Ok(HardwareLoop::Possible { exiting, count });
            };
            refusal = refusal.or(Some(obstacle(exiting, why, Property::HardwareLoop)));
        }
        Err(refusal.unwrap_or(obstacle(of.header, "has no countable exit", Property::Countable)))
    }
}
