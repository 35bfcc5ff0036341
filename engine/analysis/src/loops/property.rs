//! What passes ask of a loop.

use backedge_ir::Body;
use strum::{IntoStaticStr, VariantArray};

use super::{Loop, LoopForest};

/// Something that a loop has or lacks. They are in the order in which passes establish them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Property {
    /// One block enters the loop, and leads nowhere else.
    Preheader,
    /// There is one back edge.
    SingleLatch,
    /// Only the loop branches to its exits.
    DedicatedExits,
    /// The loop's values leave it only through phis in its exits.
    Lcssa,
    /// The single latch exits.
    Rotated,
    /// The number of trips is known on entering the loop.
    Countable,
    /// The cycle has one way in, which makes it a natural loop.
    Reducible,
    /// The target could count the trips in hardware.
    HardwareLoop,
}

impl Property {
    /// All of them, in order.
    pub const ALL: &[Self] = Self::VARIANTS;

    /// What a loop without it has none of, as in "the loop has no preheader".
    pub fn noun(self) -> &'static str {
        match self {
            Self::Preheader => "preheader",
            Self::SingleLatch => "single latch",
            Self::DedicatedExits => "dedicated exits",
            Self::Lcssa => "LCSSA form",
            Self::Rotated => "exiting latch",
            Self::Countable => "trip count",
            Self::Reducible => "reducible form",
            Self::HardwareLoop => "form that the hardware can count",
        }
    }
}

impl LoopForest {
    /// The first thing that `of` lacks of what `loop-simplify` aims for.
    pub fn missing_simplified_form(&self, body: &Body, of: Loop) -> Option<Property> {
        if self.preheader(body, of).is_none() {
            Some(Property::Preheader)
        } else if self.single_latch(body, of).is_none() {
            Some(Property::SingleLatch)
        } else {
            let is_shared = |exit| !self.is_dedicated_exit(body, of, exit);
            self.exits(body, of).into_iter().any(is_shared).then_some(Property::DedicatedExits)
        }
    }
}
