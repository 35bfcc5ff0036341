//! What the front end promised in metadata: `!tbaa`, and `!alias.scope` with `!noalias`.

use std::iter::successors;

use backedge_ir::{Attachments, Context, Meta, sym};

/// How deep types may nest. Metadata can hold cycles.
const DEPTH: usize = 64;

/// Whether accesses with these attachments are promised not to overlap.
#[inline]
pub(crate) fn are_apart(context: &Context, one: Attachments, other: Attachments) -> bool {
    one != Attachments::NONE
        && other != Attachments::NONE
        && (types_differ(context, one, other) == Some(true)
            || is_outside_scopes(context, one, other) == Some(true)
            || is_outside_scopes(context, other, one) == Some(true))
}

/// Whether the `!tbaa` says that the memory never changes.
pub(crate) fn is_immutable(context: &Context, tags: Attachments) -> bool {
    let tag = context.attached(tags, sym::TBAA).filter(|&tag| Tag::read(context, tag).is_some());
    tag.and_then(|tag| number(context, element(context, tag, 3)?)) == Some(1)
}

fn element(context: &Context, node: Meta, index: usize) -> Option<Meta> {
    *context.as_tuple(node)?.get(index)?
}

fn number(context: &Context, meta: Meta) -> Option<u64> {
    context.as_int(context.as_meta_const(meta)?)?.to_u64()
}

/// LLVM unifies nodes that are spelled alike; those with one name may be such a pair.
fn may_be_same(context: &Context, one: Meta, other: Meta) -> bool {
    let name = |node| context.as_meta_string(element(context, node, 0)?);
    one == other || name(one).is_some_and(|own| Some(own) == name(other))
}

/// An access of the scalar type `access`, at `offset` in a `base`.
#[derive(Clone, Copy)]
struct Tag {
    base: Meta,
    access: Meta,
    offset: u64,
}

impl Tag {
    fn read(context: &Context, node: Meta) -> Option<Self> {
        let &[Some(base), Some(access), Some(offset), ..] = context.as_tuple(node)? else { return None };
        // The types of the other format, which has sizes, start with their parent.
        context.as_meta_string(element(context, base, 0)?)?;
        Some(Self { base, access, offset: number(context, offset)? })
    }

    /// The types that the access lies in, from `base` inwards and then up to the root, with its offset in each.
    fn path(self, context: &Context) -> impl Iterator<Item = (Meta, u64)> {
        let inner = |&(ty, offset): &(Meta, u64)| {
            let fields =
                context.as_tuple(ty)?.get(1..)?.chunks(2).filter_map(|field| {
                    Some((field[0]?, field.get(1).map_or(Some(0), |&start| number(context, start?))?))
                });
            fields.take_while(|&(_, start)| start <= offset).last().map(|(field, start)| (field, offset - start))
        };
        successors(Some((self.base, self.offset)), inner).take(DEPTH)
    }
}

fn types_differ(context: &Context, one: Attachments, other: Attachments) -> Option<bool> {
    let (one, other) = (context.attached(one, sym::TBAA)?, context.attached(other, sym::TBAA)?);
    if one == other {
        return Some(false);
    }
    let (one, other) = (Tag::read(context, one)?, Tag::read(context, other)?);
    let ancestors = |tag: Tag| successors(Some(tag.access), |&ty| element(context, ty, 1)).take(DEPTH);
    for (outer, inner) in [(one, other), (other, one)] {
        if let Some((_, offset)) = outer.path(context).find(|&(ty, _)| may_be_same(context, ty, inner.base)) {
            return Some(offset != inner.offset && inner.base != inner.access);
        }
    }
    // Types under different roots come from different languages, and say nothing of each other.
    Some(
        ancestors(one).last() == ancestors(other).last()
            && [one, other].iter().all(|tag| tag.path(context).count() < DEPTH),
    )
}

/// Whether, in some domain, all the scopes that `access` is in are among those that `other` stays out of.
fn is_outside_scopes(context: &Context, access: Attachments, other: Attachments) -> Option<bool> {
    let scopes = context.as_tuple(context.attached(access, sym::ALIAS_SCOPE)?)?;
    let avoided = context.as_tuple(context.attached(other, sym::NOALIAS)?)?;
    let domain = |scope: &Option<Meta>| element(context, (*scope)?, 1);
    Some(
        scopes
            .iter()
            .filter(|scope| avoided.contains(scope))
            .filter_map(domain)
            .any(|shared| scopes.iter().all(|scope| domain(scope) != Some(shared) || avoided.contains(scope))),
    )
}
