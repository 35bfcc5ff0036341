//! Merges counters that are equal on every trip, and folds those that never change.

use backedge_evolution::Expr;
use backedge_ir::{Flags, Inst, Opcode, Position, Value};
use backedge_rewrite::reasons;

use crate::{
    loops::induction::{Expander, SimpleLoop, erase_if_idle},
    scalar::dce::erase_if_dead,
};

reasons! {
    merged(phi: Inst, kept: Inst) = "Merge the counter {phi} into {kept}", "They start alike and take the same step.";
    constant(phi: Inst, value: Value) = "Replace {phi} by {value}", "It comes round unchanged.";
}

/// How many counters of a loop are compared with each other.
const MOST_COUNTERS: usize = 64;

impl SimpleLoop<'_, '_> {
    pub(super) fn merge_congruent_counters(&mut self) {
        let (of, phis) = (self.of, self.cx.phis(self.of.header));
        let mut evolution = self.evolution();
        let mut counters: Vec<(Inst, Expr)> =
            phis.into_iter().filter_map(|phi| Some((phi, evolution.expr(phi)?))).collect();
        tiny_sort::stable::sort_by_key(&mut counters, |&(_, expr)| std::cmp::Reverse(evolution.width(expr)));
        let mut kept: Vec<(Inst, Expr)> = Vec::new();
        for (phi, expr) in counters {
            let mut evolution = self.evolution();
            let Some((start, _)) = evolution.body.has_inst(phi).then(|| evolution.start_and_next(phi, of)).flatten()
            else {
                continue;
            };
            if evolution.is_invariant(expr, of) && start.as_const().is_some() {
                self.cx.apply(phi, constant(phi, start), |edit| edit.replace(phi, start));
            } else if evolution.as_affine(expr, of).is_some() {
                let (width, pointer) = (evolution.width(expr), evolution[expr].pointer);
                // A narrower one becomes a `trunc`, which is only free between the widths of registers.
                let is_native =
                    |width| evolution.context.layout.native_int_widths.contains(&width) && pointer.is_none();
                let is_native = is_native(width) && evolution.context.triple.is_some();
                let twin = kept.iter().copied().find(|&(other, wide)| {
                    let is_comparable =
                        evolution[wide].pointer == pointer && (is_native || evolution.width(wide) == width);
                    is_comparable && evolution.body.has_inst(other) && {
                        let narrowed = evolution.resize(wide, width, false);
                        evolution.are_equal(narrowed, expr)
                    }
                });
                if twin.and_then(|(twin, _)| self.merge_counter(phi, twin)).is_none() && kept.len() < MOST_COUNTERS {
                    kept.push((phi, expr));
                }
            }
        }
    }

    fn merge_counter(&mut self, phi: Inst, kept: Inst) -> Option<()> {
        let (of, evolution) = (self.of, self.evolution());
        let (body, dominators) = (evolution.body, evolution.dominators);
        let [(start, next), (kept_start, kept_next)] =
            [evolution.start_and_next(phi, of)?, evolution.start_and_next(kept, of)?];
        let (next, kept_next) = (next.as_inst()?, kept_next.as_inst()?);
        let is_same_type = body[phi].ty == body[kept].ty;
        // The one that stays must not bring poison of its own.
        let is_tested = evolution.is_checked_on_every_trip(kept_next, of);
        let is_direct = body
            .operands(kept_next)
            .iter()
            .all(|&it| it == kept.into() || it.as_const().is_some() || body.operands(next).contains(&it));
        (is_direct && (start == kept_start || kept_start.as_const().is_some() || is_tested)).then_some(())?;
        let is_ahead = dominators.dominates_inst(body, kept_next.into(), next);
        let is_behind = dominators.dominates_inst(body, next.into(), kept_next);
        let is_plain = [next, kept_next]
            .iter()
            .all(|&it| body.opcode(it) != Opcode::Phi && evolution.loops.innermost(body.block_of(it)) == Some(of));
        let shares_increment = is_plain && (is_ahead || is_behind);
        let own_flags =
            if is_same_type && body.opcode(next) == body.opcode(kept_next) && body.operands(next).contains(&phi.into())
            {
                body[next].flags
            } else {
                Flags::empty()
            };
        let (ty, top) = (body[phi].ty, body.first_non_phi(of.header));
        (body.opcode(kept_next) != Opcode::Or && body.pad(of.header).is_none()).then_some(())?;
        self.apply(phi, merged(phi, kept), |edit| {
            edit.amend(kept_next, |data| data.flags &= own_flags);
            let narrowed = |edit: &mut Expander<'_, '_, '_>, value: Inst, place| {
                if is_same_type { value.into() } else { edit.resized(value.into(), ty, false, "", place) }
            };
            let value = narrowed(edit, kept, top);
            edit.replace_uses(phi, value);
            if shares_increment && next != kept_next {
                if !is_ahead {
                    edit.move_inst(kept_next, Position::Before(next));
                }
                let value = narrowed(edit, kept_next, next);
                edit.replace_uses(next, value);
                erase_if_dead(edit, next.into());
                erase_if_dead(edit, value);
            }
            erase_if_idle(edit, phi);
        });
        self.store.forget_values();
        Some(())
    }
}
