//! The rules, by family. A rule gives the value that replaces its subject, or the subject if it changes other things.
//!
//! Every rule makes progress in one sense: fewer instructions, a cheaper or narrower operation, a constant further
//! out, or one more flag. None uses a value more often than it was used, since each use of `undef` may differ.

use std::sync::LazyLock;

use backedge_ir::{Opcode, Value};
use backedge_rewrite::ReasonKind;

use super::matcher::{Matcher, Subject};

pub(super) struct Rule {
    pub kind: ReasonKind,
    pub find: fn(&mut Matcher<'_>, &Subject) -> Option<Value>,
    opcodes: &'static [Opcode],
    takes_vectors: bool,
}

/// Declares a family's `RULES`, each as `[opcodes] function = "title", "sentence";`. They are tried in this order.
/// `{inst}` stands for the subject. Only a rule marked `+ vectors` is asked about operations on vectors.
macro_rules! rules {
    ($([$($opcode:ident)*] $id:ident $(+ $vectors:ident)? = $title:literal, $sentence:literal;)*) => {
        pub(super) static RULES: &[super::Rule] = &[$(super::Rule {
            kind: backedge_rewrite::ReasonKind {
                id: stringify!($id),
                title: $title,
                sentence: $sentence,
                names: &["inst"],
            },
            find: $id,
            opcodes: &[$(backedge_ir::Opcode::$opcode),*],
            takes_vectors: !stringify!($($vectors)?).is_empty(),
        }),*];
    };
}

/// What every family needs.
mod prelude {
    pub(super) use backedge_ir::{Flags, InstData, Int, IntPredicate::*, Opcode, Opcode::*, Value};
    pub(super) use backedge_simplify::both_ways;

    pub(super) use crate::combine::{
        matcher::{Matcher, NO_WRAP, PLAIN, Subject, no_wrap},
        plan::Change,
    };

    /// Lets a rule go on only if `condition` holds.
    pub(super) fn require(condition: bool) -> Option<()> {
        condition.then_some(())
    }

    /// `n`, if `value` is 2 to the `n`.
    pub(super) fn log2(value: &Int) -> Option<u32> {
        (value.count_ones() == 1).then(|| value.trailing_zeros())
    }
}

mod addresses;
mod aggregates;
mod casts;
mod choices;
mod compares;
mod conditions;
mod control;
mod demanded;
mod flags;
mod floats;
mod intrinsics;
mod logic;
mod memory;
mod order;
mod permutations;
mod phis;
mod products;
mod selects;
mod shifts;
mod slots;
mod sums;

pub(super) fn all() -> impl Iterator<Item = &'static Rule> {
    let families = [
        order::RULES,
        sums::RULES,
        products::RULES,
        floats::RULES,
        permutations::RULES,
        shifts::RULES,
        conditions::RULES,
        logic::RULES,
        casts::RULES,
        compares::RULES,
        selects::RULES,
        demanded::RULES,
        addresses::RULES,
        memory::RULES,
        slots::RULES,
        aggregates::RULES,
        intrinsics::RULES,
        phis::RULES,
        choices::RULES,
        flags::RULES,
        control::RULES,
    ];
    families.into_iter().flatten()
}

pub(super) fn for_subject(subject: &Subject) -> &'static [&'static Rule] {
    static BY_OPCODE: LazyLock<Vec<[Vec<&Rule>; 2]>> = LazyLock::new(|| {
        let those = |opcode, has_lanes: bool| {
            all().filter(|rule| rule.opcodes.contains(opcode) && (rule.takes_vectors || !has_lanes)).collect()
        };
        Opcode::ALL.iter().map(|opcode| [those(opcode, false), those(opcode, true)]).collect()
    });
    &BY_OPCODE[subject.opcode as usize][usize::from(subject.has_lanes)]
}
