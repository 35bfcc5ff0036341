//! Keeping `!noalias` true when code is copied.
//!
//! A scope holds only within one execution of its `llvm.experimental.noalias.scope.decl`. Once that is copied, accesses
//! from two executions can stand side by side under the one name, so nothing may claim to be outside the scope any more.

use backedge_ir::{Inst, Intrinsic, Meta, sym};
use cranelift_entity::EntityRef;
use rustc_hash::FxHashSet;

use super::Editor;

impl Editor<'_, '_> {
    /// Gives up the scopes whose declaration is among the instructions from `first_new` on.
    pub(crate) fn give_up_copied_scopes(&mut self, first_new: usize) {
        let (context, body) = (self.context(), self.body());
        let elements = |list: Meta| context.as_tuple(list).into_iter().flatten().flatten().copied();
        let is_declaration =
            |&inst: &Inst| body.has_inst(inst) && body.intrinsic(context, inst) == Some(Intrinsic::NoAliasScopeDecl);
        let declarations = (first_new..body.inst_id_limit()).map(Inst::new).filter(is_declaration);
        let copied: FxHashSet<_> =
            declarations.filter_map(|inst| body.operand(inst, 1).as_meta()).flat_map(elements).collect();
        if copied.is_empty() {
            return;
        }
        let narrowed = |inst: Inst| {
            let list = context
                .attached(body[inst].attachments, sym::NOALIAS)
                .filter(|&list| elements(list).any(|scope| copied.contains(&scope)))?;
            Some((inst, elements(list).filter(|scope| !copied.contains(scope)).collect::<Vec<_>>()))
        };
        for (inst, kept) in body.blocks().flat_map(|block| body.insts(block)).filter_map(narrowed).collect::<Vec<_>>() {
            let (old, list) = (self.body[inst].attachments, (!kept.is_empty()).then(|| self.context.tuple(kept)));
            let attachments = self.context.with_attached(old, sym::NOALIAS, list);
            self.amend(inst, |data| data.attachments = attachments);
        }
    }
}
