//! Scalar replacement of aggregates: cuts an `alloca` where its accesses begin and end, and promotes the pieces.
//!
//! `%s = alloca { i32, ptr }` becomes `%s.sroa.0 = alloca i32` and `%s.sroa.8 = alloca ptr`, and then two SSA values.

mod aggregates;
mod choices;
mod pieces;
mod rewrite;
mod slices;

use backedge_ir::{Inst, Opcode};
use backedge_rewrite::{PassCx, reasons};

use self::{pieces::pieces, slices::Slices};
use crate::{Parameter, Settings, scalar::mem2reg};

reasons! {
    separable(slot: Inst, count: usize) = "Split {slot}", "It is only accessed at constant offsets, so each part that is read can be a variable of its own. There are {count}.";
}

const MODIFY_CFG: Parameter = Parameter::flag("modify-cfg", false, "Accepted as in LLVM; the graph is never changed");
const PRESERVE_CFG: Parameter =
    Parameter::flag("preserve-cfg", false, "Accepted as in LLVM; the graph is never changed");

pub(crate) const PARAMETERS: &[Parameter] = &[MODIFY_CFG, PRESERVE_CFG];

/// Splitting or promoting one slot can show where to cut another that it was copied to, or that it pointed to.
const MOST_ROUNDS: usize = 12;

pub(crate) fn run(cx: &mut PassCx<'_>, _: &Settings) {
    let body = cx.body();
    let slots = body.insts(body.entry()).filter(|&inst| body.opcode(inst) == Opcode::Alloca).collect();
    let mut slots = mem2reg::promote_all(cx, slots, mem2reg::Start::Last);
    for _ in 0..MOST_ROUNDS {
        let steps = cx.step_count();
        slots = slots.into_iter().flat_map(|slot| split(cx, slot)).collect();
        if cx.step_count() == steps {
            break;
        }
        slots = mem2reg::promote_all(cx, slots, mem2reg::Start::Last);
    }
    for slot in slots {
        if let Err(reason) = Slices::of(cx, slot) {
            cx.decline(slot, reason);
        }
    }
}

/// Gives the slots that take the place of `slot`, which may be itself.
fn split(cx: &mut PassCx<'_>, slot: Inst) -> Vec<Inst> {
    let slices = Slices::of(cx, slot).or_else(|_| {
        choices::load_candidates(cx, slot);
        Slices::of(cx, slot)
    });
    let Ok(mut slices) = slices else { return vec![slot] };
    if aggregates::split_accesses(cx, &slices) {
        let Ok(finer) = Slices::of(cx, slot) else { return vec![slot] };
        slices = finer;
    }
    let pieces = pieces(cx.context_mut(), &slices);
    if matches!(&pieces[..], [only] if only.scalar.is_none() && only.bytes == (0..slices.size)) {
        return vec![slot];
    }
    cx.apply(slot, separable(slot, pieces.len()), |edit| rewrite::rewrite(edit, &slices, &pieces))
}
