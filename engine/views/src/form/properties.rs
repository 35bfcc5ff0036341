//! The properties of a loop in words.

use backedge_analysis::Property;

/// The name of a property's lane.
pub fn name_of(property: Property) -> &'static str {
    match property {
        Property::Preheader => "Preheader",
        Property::SingleLatch => "Single latch",
        Property::DedicatedExits => "Dedicated exits",
        Property::Lcssa => "LCSSA",
        Property::Rotated => "Rotated",
        Property::Countable => "Countable",
        Property::Reducible => "Reducible",
        Property::HardwareLoop => "Hardware loop possible",
    }
}

pub(super) fn meaning_of(property: Property) -> &'static str {
    match property {
        Property::Preheader => "One block enters the loop and leads nowhere else, so code can be hoisted into it.",
        Property::SingleLatch => "Exactly one edge leads back to the header.",
        Property::DedicatedExits => "Only the loop branches to its exit blocks, so code can be sunk into them.",
        Property::Lcssa => "The loop's values are used outside it only through phis in its exit blocks.",
        Property::Rotated => "The single latch also exits the loop, as in a do-while.",
        Property::Countable => "The number of trips is known on entering the loop.",
        Property::Reducible => "The header is the only way in. Loop passes ignore a cycle with several.",
        Property::HardwareLoop => "The target could count the trips itself, in place of a compare and a branch.",
    }
}

/// As in "the loop has been *without a preheader*".
pub(crate) fn lack_of(property: Property) -> &'static str {
    match property {
        Property::Preheader => "without a preheader",
        Property::SingleLatch => "without a single latch",
        Property::DedicatedExits => "without dedicated exits",
        Property::Lcssa => "out of LCSSA form",
        Property::Rotated => "unrotated",
        Property::Countable => "uncountable",
        Property::Reducible => "irreducible",
        Property::HardwareLoop => "unfit for a hardware loop",
    }
}
