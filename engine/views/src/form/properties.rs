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
