//! What attributes and metadata promise of a value.

use backedge_ir::{Attachments, AttrSet, AttrValue, Context, Int, IntPredicate, Meta, SignatureData, sym};
use backedge_semantics::Datum;

use super::Contract;
use crate::{
    Doubts,
    memory::{Memory, State},
    outcome::{Run, undefined},
};

/// Attributes whose breach we would not notice.
const UNCHECKED: [&str; 8] = [
    "nofpclass",
    "initializes",
    "dead_on_unwind",
    "dead_on_return",
    "allockind",
    "returns_twice",
    "strictfp",
    "denormal-fp-math",
];

const OR_NULL: &str = "dereferenceable_or_null";

#[derive(Clone, Default, PartialEq)]
pub(crate) struct Promises {
    noundef: bool,
    nonnull: bool,
    pub align: Option<u64>,
    dereferenceable: Option<u64>,
    dereferenceable_or_null: Option<u64>,
    /// Half-open and wrapping. The value lies in one range of each list.
    ranges: Vec<Vec<(Int, Int)>>,
    pub noalias: bool,
    /// The size and alignment of the copy that a `byval` parameter gets.
    pub by_value: Option<(u64, u64)>,
}

impl Promises {
    fn of_attributes(context: &Context, set: AttrSet) -> Option<Self> {
        let number =
            |key| if let Some(&AttrValue::Int(number)) = context.attribute(set, key) { Some(number) } else { None };
        let pointee = |key| match context.attribute(set, key) {
            Some(&AttrValue::Type(ty)) => Some(ty),
            _ => None,
        };
        let align = number(sym::ALIGN).or_else(|| Some(context.abi_align(pointee(sym::SRET)?)?.bytes()));
        let pointee_size = pointee(sym::SRET).or_else(|| pointee(sym::BYREF)).and_then(|ty| context.store_size(ty));
        let promises = Self {
            noundef: context.has_attribute(set, sym::NOUNDEF),
            nonnull: context.has_attribute(set, sym::NONNULL),
            align,
            dereferenceable: number(sym::DEREFERENCEABLE).max(pointee_size.filter(|&size| size > 0)),
            dereferenceable_or_null: context.symbols.find(OR_NULL).and_then(number),
            ranges: match context.attribute(set, sym::RANGE) {
                Some(AttrValue::Range(first, end)) => vec![vec![(first.clone(), end.clone())]],
                _ => Vec::new(),
            },
            noalias: context.has_attribute(set, sym::NOALIAS),
            by_value: match context.attribute(set, sym::BYVAL) {
                Some(&AttrValue::Type(ty)) => {
                    context.alloc_size(ty).zip(align.or(context.abi_align(ty).map(|align| align.bytes())))
                }
                _ => None,
            },
        };
        (promises != Self::default()).then_some(promises)
    }

    pub fn of_metadata(context: &Context, attachments: Attachments) -> Option<Self> {
        let numbers = |key| {
            let list = context.attached(attachments, key).and_then(|node| context.as_tuple(node)).unwrap_or_default();
            list.iter().filter_map(|element: &Option<Meta>| context.as_int(context.as_meta_const((*element)?)?))
        };
        let bounds = |first| numbers(sym::RANGE).skip(first).step_by(2).cloned();
        let ranges: Vec<_> = bounds(0).zip(bounds(1)).collect();
        let promises = Self {
            noundef: context.attached(attachments, sym::NOUNDEF).is_some(),
            nonnull: context.attached(attachments, sym::NONNULL).is_some(),
            align: numbers(sym::ALIGN).next().and_then(Int::to_u64),
            dereferenceable: numbers(sym::DEREFERENCEABLE).next().and_then(Int::to_u64),
            dereferenceable_or_null: context.symbols.find(OR_NULL).and_then(|key| numbers(key).next()?.to_u64()),
            ranges: if ranges.is_empty() { Vec::new() } else { vec![ranges] },
            noalias: false,
            by_value: None,
        };
        (promises != Self::default()).then_some(promises)
    }

    /// All that either promises.
    pub fn both(first: Option<Self>, second: Option<Self>) -> Option<Self> {
        first.into_iter().chain(second).reduce(|first, second| Self {
            noundef: first.noundef || second.noundef,
            nonnull: first.nonnull || second.nonnull,
            align: first.align.max(second.align),
            dereferenceable: first.dereferenceable.max(second.dereferenceable),
            dereferenceable_or_null: first.dereferenceable_or_null.max(second.dereferenceable_or_null),
            ranges: [first.ranges, second.ranges].concat(),
            noalias: first.noalias || second.noalias,
            by_value: first.by_value.or(second.by_value),
        })
    }

    /// Makes poison of a value that breaks a promise. `verb` says what is done with it, such as "returns".
    pub fn enforce(&self, value: &mut Datum, memory: &Memory, verb: &str) -> Run<()> {
        let breach = self.poison_breaches(value);
        if (self.noundef || self.dereferenceable.or(self.dereferenceable_or_null).is_some()) && !value.is_defined() {
            let what = breach.unwrap_or(if *value == Datum::Undef { "undef" } else { "poison" });
            return Err(undefined(format!("{verb} {what} where noundef is promised")));
        }
        if let Datum::Pointer(pointer) = *value
            && let Some(size) = self.dereferenceable.max(self.dereferenceable_or_null.filter(|_| pointer.address != 0))
        {
            let object = memory.object(memory.resolve(pointer).provenance);
            if !object.holds(pointer.address, size) || object.state == State::Freed {
                return Err(undefined(format!("{verb} a pointer that is not dereferenceable({size})")));
            }
        }
        Ok(())
    }

    fn poison_breaches(&self, value: &mut Datum) -> Option<&'static str> {
        let is_within = |bits: &Int, (first, end): &(Int, Int)| {
            first.width() != bits.width()
                || end.width() != bits.width()
                || IntPredicate::Ult.holds(&bits.sub(first), &end.sub(first))
        };
        let breach = match value {
            Datum::Pointer(pointer) if self.nonnull && pointer.address == 0 => "null, against nonnull,",
            Datum::Pointer(pointer) if self.align.is_some_and(|align| !pointer.address.is_multiple_of(align)) => {
                "a misaligned pointer"
            }
            Datum::Bits(bits) if !self.ranges.iter().all(|list| list.iter().any(|range| is_within(bits, range))) => {
                "a value outside its range"
            }
            Datum::Elements(lanes) => {
                return std::rc::Rc::make_mut(lanes)
                    .iter_mut()
                    .fold(None, |first, lane| self.poison_breaches(lane).or(first));
            }
            _ => return None,
        };
        *value = Datum::Poison;
        Some(breach)
    }
}

impl Contract {
    pub fn of(context: &Context, signature: &SignatureData) -> Self {
        let sets = signature.param_attrs.iter().chain([&signature.result_attrs, &signature.function_attrs]);
        let is_unchecked =
            sets.flat_map(|&set| &context[set]).any(|attribute| UNCHECKED.contains(&&context[attribute.key]));
        Self {
            ty: signature.ty,
            parameters: signature.param_attrs.iter().map(|&set| Promises::of_attributes(context, set)).collect(),
            result: Promises::of_attributes(context, signature.result_attrs),
            never_returns: context.has_attribute(signature.function_attrs, sym::NORETURN),
            never_unwinds: context.has_attribute(signature.function_attrs, sym::NOUNWIND),
            doubts: if is_unchecked { Doubts::UNCHECKED_PROMISE } else { Doubts::empty() },
        }
    }

    /// Whether it says nothing of the arguments or the result.
    pub fn is_silent(&self) -> bool {
        self.parameters.iter().chain([&self.result]).all(Option::is_none) && self.doubts.is_empty()
    }

    /// Adds what a declaration promises.
    pub fn add(&mut self, declared: Contract) {
        for (own, declared) in self.parameters.iter_mut().zip(declared.parameters) {
            *own = Promises::both(own.take(), declared);
        }
        self.result = Promises::both(self.result.take(), declared.result);
        self.never_returns |= declared.never_returns;
        self.never_unwinds |= declared.never_unwinds;
        self.doubts |= declared.doubts;
    }
}
