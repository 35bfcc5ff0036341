//! The flags, attributes and metadata by which an instruction promises something, when it moves or stands in for another.

use backedge_analysis::BINDING_ATTRIBUTES;
use backedge_ir::{AttrSet, Attribute, Context, Detail, Flags, Inst, SignatureData, Symbol, sym};
use smallvec::SmallVec;

use super::Editor;

/// Metadata that makes the result poison where it does not hold.
const POISONING: [Symbol; 4] = [sym::RANGE, sym::NONNULL, sym::ALIGN, sym::NOFPCLASS];

/// Flags that say what an instruction is, and promise nothing.
const DESCRIPTIVE: Flags = Flags::VOLATILE.union(Flags::MUSTTAIL).union(Flags::NOTAIL).union(Flags::CLEANUP);

impl Editor<'_, '_> {
    /// For an instruction that now runs where it may not have: drops whatever would be undefined behaviour there.
    /// What only makes its result poison stays, since the result is used where it was before.
    pub fn drop_guarded_promises(&mut self, inst: Inst) {
        self.retain_attachments(inst, |_, kind, _| POISONING.contains(&kind) || kind == sym::PROF);
        self.retain_attributes(inst, None, |attribute, _| !BINDING_ATTRIBUTES.contains(&attribute.key));
    }

    /// For an instruction that now accesses other memory than its `!tbaa` and scopes speak of.
    pub fn drop_alias_tags(&mut self, inst: Inst) {
        self.retain_attachments(inst, |_, kind, _| ![sym::TBAA, sym::ALIAS_SCOPE, sym::NOALIAS].contains(&kind));
    }

    /// For `kept`, which stays where it is and takes over the uses of `replaced`: it may be poison only if both were.
    pub fn merge_promises(&mut self, kept: Inst, replaced: Inst) {
        let theirs = self.body[replaced].attachments;
        let is_defined = self.context.attached(self.body[kept].attachments, sym::NOUNDEF).is_some();
        self.retain_attachments(kept, |context, kind, node| {
            is_defined
                || !POISONING.contains(&kind) && kind != sym::FPMATH
                || context.attached(theirs, kind) == Some(node)
        });
        self.intersect_flags_and_attributes(kept, replaced);
    }

    /// For `kept`, which has moved so as to run in place of itself and of `replaced`: only what both promised holds.
    pub fn merge_moved_promises(&mut self, kept: Inst, replaced: Inst) {
        let theirs = self.body[replaced];
        self.retain_attachments(kept, |context, kind, node| context.attached(theirs.attachments, kind) == Some(node));
        self.intersect_flags_and_attributes(kept, replaced);
        self.amend(kept, |data| {
            if let (Detail::Access(own), Detail::Access(other)) = (&mut data.detail, theirs.detail)
                && other.align.bytes() < own.align.bytes()
            {
                own.align = other.align;
            }
        });
    }

    fn intersect_flags_and_attributes(&mut self, kept: Inst, replaced: Inst) {
        let theirs = self.body[replaced];
        self.amend(kept, |data| data.flags &= theirs.flags | DESCRIPTIVE);
        if self.body[kept].detail != theirs.detail {
            let other = self.body.call_signature(self.context, replaced).cloned();
            self.retain_attributes(kept, other.as_ref(), |attribute, others| {
                others.contains(attribute) || matches!(attribute.value, backedge_ir::AttrValue::Type(_))
            });
        }
    }

    fn retain_attachments(&mut self, inst: Inst, keep: impl Fn(&Context, Symbol, backedge_ir::Meta) -> bool) {
        let all = &self.context[self.body[inst].attachments];
        let kept: SmallVec<[_; 4]> =
            all.iter().copied().filter(|&(kind, node)| keep(self.context, kind, node)).collect();
        if kept.len() < all.len() {
            let attachments = self.context.attachments(&kept);
            self.amend(inst, |data| data.attachments = attachments);
        }
    }

    /// `keep` is shown each attribute of a call's result and arguments, and those of `other` in the same place.
    fn retain_attributes(
        &mut self,
        call: Inst,
        other: Option<&SignatureData>,
        keep: impl Fn(&Attribute, &[Attribute]) -> bool,
    ) {
        let Some(mut signature) = self.body.call_signature(self.context, call).cloned() else { return };
        let mut others =
            other.into_iter().flat_map(|other| [&other.result_attrs].into_iter().chain(&other.param_attrs));
        for set in [&mut signature.result_attrs].into_iter().chain(&mut signature.param_attrs) {
            let beside = &self.context[others.next().copied().unwrap_or(AttrSet::EMPTY)];
            let kept: Vec<_> = self.context[*set].iter().filter(|attribute| keep(attribute, beside)).cloned().collect();
            *set = self.context.attr_set(&kept);
        }
        let detail = Detail::Call(self.context.signature(signature));
        self.amend(call, |data| data.detail = detail);
    }
}
