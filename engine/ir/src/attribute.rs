//! Attributes, and the signatures of functions and calls that carry them.

use crate::{AttrSet, Context, Int, Signature, Symbol, Type};

/// One attribute, such as `nounwind`, `align 4` or `"target-cpu"="x86-64"`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Attribute {
    pub key: Symbol,
    pub value: AttrValue,
}

/// The argument of an attribute.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum AttrValue {
    None,
    Int(u64),
    Type(Type),
    /// The half-open, wrapping range of `range(...)`.
    Range(Int, Int),
    Memory(MemoryEffects),
    /// Any other arguments in parentheses, as printed.
    Arguments(Symbol),
    /// The value of an attribute whose key is quoted; empty if it has none.
    String(Symbol),
}

bitflags::bitflags! {
    /// What a call may read and write.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct MemoryEffects: u16 {
        const READS = 0x5555;
        const WRITES = 0xaaaa;
        const ARGUMENT = 0b11;
        const INACCESSIBLE = 0b11 << 2;
        const ERRNO = 0b11 << 4;
        const OTHER = 0b11 << 6;
        const TARGET0 = 0b11 << 8;
        const TARGET1 = 0b11 << 10;
    }
}

/// What a function or a call says of itself besides its operands.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SignatureData {
    /// A function type.
    pub ty: Type,
    /// As printed, such as `fastcc` or `cc 10`; `None` is the C convention.
    pub convention: Option<Symbol>,
    pub function_attrs: AttrSet,
    pub result_attrs: AttrSet,
    /// One set for each parameter of a function, or each argument of a call.
    pub param_attrs: Box<[AttrSet]>,
    /// A call's operand bundles, whose operands follow the arguments.
    pub bundles: Box<[Bundle]>,
}

/// An operand bundle of a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Bundle {
    pub tag: Symbol,
    pub operand_count: u32,
}

impl AttrSet {
    pub const EMPTY: AttrSet = AttrSet(0);
}

impl Symbol {
    #[inline]
    fn filter_bit(self) -> u128 {
        1 << (self.as_u32() % u128::BITS)
    }
}

impl Context {
    /// The id of a set of attributes.
    pub fn attr_set(&mut self, attributes: &[Attribute]) -> AttrSet {
        let set = self.attr_sets.intern_slice(attributes);
        if self.attr_filters.len() < self.attr_sets.len() {
            self.attr_filters.push(attributes.iter().fold(0, |bits, attribute| bits | attribute.key.filter_bit()));
        }
        set
    }

    /// `set` with the attribute `key` given this value, or removed.
    pub fn with_attribute(&mut self, set: AttrSet, key: Symbol, value: Option<AttrValue>) -> AttrSet {
        let mut attributes: Vec<_> = self[set].iter().filter(|attribute| attribute.key != key).cloned().collect();
        // Keywords stand before quoted attributes.
        let place = attributes.partition_point(|attribute| !matches!(attribute.value, AttrValue::String(_)));
        attributes.splice(place..place, value.map(|value| Attribute { key, value }));
        self.attr_set(&attributes)
    }

    /// The id of a signature.
    pub fn signature(&mut self, data: SignatureData) -> Signature {
        self.signatures.intern(data)
    }

    /// The argument of the attribute `key`, if `set` has it.
    #[inline]
    pub fn attribute(&self, set: AttrSet, key: Symbol) -> Option<&AttrValue> {
        if self.attr_filters[set.0 as usize] & key.filter_bit() == 0 {
            return None;
        }
        self[set].iter().find(|attribute| attribute.key == key).map(|attribute| &attribute.value)
    }

    /// Whether `set` has the keyword attribute `key`.
    #[inline]
    pub fn has_attribute(&self, set: AttrSet, key: Symbol) -> bool {
        self.attribute(set, key).is_some_and(|value| !matches!(value, AttrValue::String(_)))
    }
}
