//! What the passes that stand on scalar evolution share.

mod exit_test;
mod expander;
mod reuse;

use backedge_analysis::{Loop, Property};
use backedge_evolution::{Evolution, Expr, Store};
use backedge_ir::{Block, Inst, Opcode, Symbol, Traits, Value, sym};
use backedge_rewrite::{BorrowedStore, Editor, PassCx, Reason, View};
use smallvec::SmallVec;

pub(crate) use self::{
    exit_test::{ExitTest, replace_condition},
    expander::{CHEAP, Expander, expansion_cost},
};
use crate::scalar::dce::erase_if_dead;

/// How many instructions a dead cycle through a phi may have.
const LONGEST_CYCLE: usize = 32;

/// Opens `store` on the function of `view`.
pub(crate) fn evolution<'a>(store: &'a mut Store, view: &'a View<'_>) -> Evolution<'a> {
    store.on(view.context(), view.body(), view.dominators(), view.loops())
}

/// `expr` as a word of a reason. It is only written out if the run is being recorded.
pub(crate) fn formula(cx: &mut PassCx<'_>, store: &mut Store, expr: Expr) -> Symbol {
    if !cx.is_recording() {
        return sym::EMPTY;
    }
    let text = evolution(store, cx).text(expr);
    cx.context_mut().symbols.intern(&text)
}

/// A loop in simplified form, with what is known of its values.
pub(crate) struct SimpleLoop<'cx, 'a> {
    pub cx: &'cx mut PassCx<'a>,
    pub store: BorrowedStore,
    pub of: Loop,
    pub preheader: Block,
    pub latch: Block,
}

impl<'cx, 'a> SimpleLoop<'cx, 'a> {
    /// Declines with `lacks` if the loop is not in simplified form.
    pub fn new(cx: &'cx mut PassCx<'a>, of: Loop, lacks: fn(Loop, &'static str) -> Reason) -> Option<Self> {
        let (body, loops) = (cx.body(), cx.loops());
        let preheader = loops.preheader(body, of).filter(|&block| body.opcode(body.terminator(block)) == Opcode::Br);
        let missing = loops.missing_simplified_form(body, of).or(preheader.is_none().then_some(Property::Preheader));
        if let Some(property) = missing {
            cx.decline(of, lacks(of, property.noun()).for_want_of(property, of));
            return None;
        }
        let (preheader, latch) = (preheader?, loops.single_latch(body, of)?);
        Some(Self { store: cx.evolution_store(), cx, of, preheader, latch })
    }

    pub fn evolution(&mut self) -> Evolution<'_> {
        evolution(&mut self.store, self.cx)
    }

    pub fn formula(&mut self, expr: Expr) -> Symbol {
        formula(self.cx, &mut self.store, expr)
    }

    /// The branch of the preheader, before which what is invariant is computed.
    pub fn entrance(&self) -> Inst {
        self.cx.body().terminator(self.preheader)
    }

    pub fn holds(&self, value: impl Into<Value>) -> bool {
        self.cx.is_in_loop(self.of, value)
    }

    /// What it costs to compute `exprs` in the preheader, if that can be done.
    pub fn cost(&mut self, exprs: &[Expr]) -> Option<u32> {
        let place = self.entrance();
        expansion_cost(&mut self.store, self.cx, exprs, place)
    }

    /// Makes a step that may expand expressions.
    pub fn apply<T>(
        &mut self,
        site: impl Into<backedge_rewrite::Site>,
        reason: Reason,
        change: impl FnOnce(&mut Expander<'_, '_, 'a>) -> T,
    ) -> T {
        self.cx.apply(site, reason, |edit| change(&mut Expander::new(edit, &mut self.store)))
    }

    /// The blocks of the loop's own that end in a two-way exit test, with the count of each.
    pub fn exit_tests(&mut self) -> Vec<(Block, Option<Expr>)> {
        let of = self.of;
        let mut evolution = self.evolution();
        let counts = evolution.counts(of);
        let is_own_test =
            |block| evolution.loops.innermost(block) == Some(of) && evolution.staying_condition(of, block).is_some();
        counts
            .exits
            .iter()
            .filter(|exit| is_own_test(exit.0))
            .map(|&(block, count)| (block, count.exact.ok()))
            .collect()
    }

    /// An instruction of the loop that does more than compute a value or branch.
    pub fn effect(&self) -> Option<Inst> {
        let (context, body) = (self.cx.context(), self.cx.body());
        self.cx.loops().blocks(self.of).flat_map(|block| body.insts(block)).find(|&inst| {
            !matches!(body.opcode(inst), Opcode::Br | Opcode::CondBr | Opcode::Switch)
                && body.has_side_effects(context, inst)
                && body.intrinsic(context, inst) != Some(backedge_ir::Intrinsic::Assume)
        })
    }
}

/// The instructions that use `phi` and each other, if they do nothing else and all their other users are excused.
pub(crate) fn idle_cycle(view: &View<'_>, phi: Inst, is_excused: impl Fn(Inst) -> bool) -> Option<SmallVec<[Inst; 4]>> {
    let body = view.body();
    let (mut cycle, mut done) = (SmallVec::from_slice(&[phi]), 0);
    while let Some(&inst) = cycle.get(done) {
        if body.has_side_effects(view.context(), inst) || body.uses(inst).len() + cycle.len() > LONGEST_CYCLE {
            return None;
        }
        for user in body.uses(inst).map(|operand| operand.user) {
            if !cycle.contains(&user) && !is_excused(user) {
                cycle.push(user);
            }
        }
        done += 1;
    }
    Some(cycle)
}

/// Erases `value` if it is dead, along with the phis behind it that now only feed themselves.
pub(crate) fn erase_with_counters(edit: &mut Editor<'_, '_>, value: Value) {
    let body = edit.body();
    let (mut behind, mut done) = (SmallVec::<[Inst; 8]>::from_iter(value.as_inst().filter(|&it| body.has_inst(it))), 0);
    while let Some(&inst) = behind.get(done).filter(|_| done < LONGEST_CYCLE) {
        if !body.opcode(inst).is(Traits::READS) && body.opcode(inst) != Opcode::Phi || done == 0 {
            behind.extend(body.operands(inst).iter().filter_map(|operand| operand.as_inst()));
        }
        done += 1;
    }
    erase_if_dead(edit, value);
    for inst in behind {
        if edit.body().has_inst(inst) && edit.body().opcode(inst) == Opcode::Phi {
            erase_if_idle(edit, inst);
        }
    }
}

/// Erases `phi` and its users, if they only feed each other.
pub(crate) fn erase_if_idle(edit: &mut Editor<'_, '_>, phi: Inst) {
    let Some(cycle) = idle_cycle(edit, phi, |_| false) else { return };
    let operands: SmallVec<[Value; 8]> = cycle.iter().flat_map(|&inst| edit.body().operands(inst)).copied().collect();
    cycle.into_iter().for_each(|inst| edit.erase(inst));
    operands.into_iter().for_each(|operand| erase_if_dead(edit, operand));
}
