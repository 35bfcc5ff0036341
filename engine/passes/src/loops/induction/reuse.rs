//! Finding an instruction that already computes an expression, and is poison no more often than it.

use backedge_evolution::{Evolution, Expr};
use backedge_ir::{Inst, Opcode, Traits, Value};
use backedge_rewrite::View;
use smallvec::SmallVec;

/// How many instructions are tried, and how many behind each are looked at.
const REACH: usize = 12;

/// An instruction that will do once some others have lost their flags.
pub(super) struct Reusable {
    pub inst: Inst,
    pub flagged: SmallVec<[Inst; 2]>,
}

pub(super) fn find(evolution: &mut Evolution<'_>, view: &View<'_>, expr: Expr, place: Inst) -> Option<Reusable> {
    let body = view.body();
    if let Some(recurrence) = evolution.as_recurrence(expr) {
        body.phis(recurrence.of.header).take(REACH).for_each(|phi| _ = evolution.expr(phi));
    }
    let candidates: SmallVec<[_; 4]> = evolution.computed_by(expr).iter().copied().take(REACH).collect();
    candidates.into_iter().find_map(|inst| {
        let is_available = body.has_inst(inst)
            && view.dominators().dominates_inst(body, inst.into(), place)
            && view
                .loops()
                .innermost(body.block_of(inst))
                .is_none_or(|it| view.loops().contains(it, body.block_of(place)));
        let flagged = if is_available { flags_in_the_way(evolution, inst, expr, place)? } else { return None };
        Some(Reusable { inst, flagged })
    })
}

fn flags_in_the_way(evolution: &mut Evolution<'_>, inst: Inst, expr: Expr, place: Inst) -> Option<SmallVec<[Inst; 2]>> {
    let body = evolution.body;
    let (mut flagged, mut worklist) = (SmallVec::new(), SmallVec::<[Value; 8]>::from_slice(&[inst.into()]));
    for _ in 0..REACH {
        let Some(value) = worklist.pop() else { return Some(flagged) };
        let is_leaf = evolution.any_part(expr, &mut |part| evolution.as_opaque(part) == Some(value));
        if is_leaf || value.as_const().is_some() || has_been_tested(evolution, value, place) {
            continue;
        }
        let inst = value.as_inst()?;
        let (opcode, own) = (body.opcode(inst), evolution.expr(inst)?);
        if let Some(of) = evolution.loops.headed_by(body.block_of(inst)).filter(|_| opcode == Opcode::Phi) {
            let (start, next) = evolution.start_and_next(inst, of)?;
            let increment = next.as_inst()?;
            let step = body.operands(increment).iter().filter(|&&operand| operand != value);
            if !evolution.is_checked_on_every_trip(increment, of) {
                (body[increment].flags.is_empty() && body.operands(increment).contains(&value)).then_some(())?;
                worklist.extend(step.copied());
            }
            worklist.push(start);
            continue;
        }
        if !body[inst].flags.is_empty() {
            // The flags of recurrences are relied on, and that of an `or` makes it a sum.
            let is_plain = !matches!(opcode, Opcode::Or | Opcode::Call);
            (is_plain && evolution.as_recurrence(own).is_none()).then(|| flagged.push(inst))?;
        }
        match opcode {
            Opcode::Call => worklist.extend_from_slice(body.call_arguments(evolution.context, inst)),
            _ if opcode.is(Traits::BINARY | Traits::CAST) || opcode == Opcode::GetElementPtr => {
                worklist.extend_from_slice(body.operands(inst));
            }
            _ => return None,
        }
    }
    None
}

/// Whether a branch before `place` has tested `value`, which would have been undefined had it been poison.
fn has_been_tested(evolution: &Evolution<'_>, value: Value, place: Inst) -> bool {
    let body = evolution.body;
    let users = |value: Value| body.uses(value).take(REACH).map(|operand| operand.user);
    users(value).filter(|&user| body.opcode(user) == Opcode::ICmp).flat_map(|compare| users(compare.into())).any(
        |user| {
            body.opcode(user) == Opcode::CondBr
                && evolution.dominators.dominates_block(body, user, body.block_of(place))
        },
    )
}
