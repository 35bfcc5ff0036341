//! Notices when accesses to one address may have promised not to alias.
//!
//! Such a promise, if false, is undefined behaviour. Deciding that is not attempted: the run is only put in doubt.

use backedge_ir::{Attachments, Context, Meta, sym};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// What the metadata of an access says about aliasing.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Claims {
    /// The `!tbaa` tag, the type that it accesses, and whether that is a field of something. `None` for a `char`.
    typed: Option<(Meta, Option<Meta>, bool)>,
    scopes: Option<Meta>,
    excluded_scopes: Option<Meta>,
}

impl Claims {
    pub fn of(context: &Context, attachments: Attachments) -> Option<Self> {
        let part = |node: Option<Meta>, index: usize| *context.as_tuple(node?)?.get(index)?;
        let is_char = |ty| {
            part(ty, 0)
                .and_then(|name| context.as_meta_string(name))
                .is_some_and(|name| &context[name] == "omnipotent char")
        };
        let named = |kind| context.attached(attachments, context.symbols.find(kind)?);
        let tag = context.attached(attachments, sym::TBAA);
        let (base, accessed) = (part(tag, 0), part(tag, 1));
        let typed = tag.filter(|_| !is_char(base)).map(|tag| (tag, accessed, base != accessed));
        let claims = Self { typed, scopes: named("alias.scope"), excluded_scopes: named("noalias") };
        (typed.is_some() || claims.scopes.or(claims.excluded_scopes).is_some()).then_some(claims)
    }

    fn may_exclude(self, other: Self) -> bool {
        let by_type = self.typed.zip(other.typed).is_some_and(|(a, b)| a.0 != b.0 && (a.1 != b.1 || a.2 && b.2));
        by_type || self.scopes.and(other.excluded_scopes).or(other.scopes.and(self.excluded_scopes)).is_some()
    }
}

/// For each address: the claims of its accesses, and whether each has written.
#[derive(Default)]
pub(crate) struct Aliasing(FxHashMap<u64, SmallVec<[(Claims, bool); 1]>>);

impl Aliasing {
    /// Notes an access. Two reads cannot be at odds.
    pub fn may_be_false(&mut self, address: u64, claims: Claims, writes: bool) -> bool {
        let earlier = self.0.entry(address).or_default();
        let is_at_odds =
            earlier.iter().any(|&(other, wrote)| (writes || wrote) && other != claims && claims.may_exclude(other));
        if !earlier.contains(&(claims, writes)) {
            earlier.push((claims, writes));
        }
        is_at_odds
    }
}
