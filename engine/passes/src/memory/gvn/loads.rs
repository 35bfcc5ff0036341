//! Removes a load whose value every path to it has already stored or loaded.

use backedge_ir::{Block, Inst, Opcode, Value};
use backedge_memory::{Dependence, Reaching};
use backedge_rewrite::{Definitions, Derived, Editor, Reason, View, reasons};
use rustc_hash::FxHashMap;

use super::{Gvn, LOAD_PRE};
use crate::{
    memory::{
        fits_in_phi,
        forwarding::{Supply, supply},
    },
    scalar::dce,
};

reasons! {
    stored(load: Inst, source: Inst) = "Forward a stored value to {load}",
        "It reads what {source} wrote, and nothing in between may write there.";
    loaded(load: Inst, source: Inst) = "Reuse {source} for {load}", "It has read the same bytes, and nothing in between may write there.";
    fresh(load: Inst, source: Inst) = "Remove {load}", "Nothing has written to this memory since {source} made it new.";
    selected(load: Inst, select: Inst) = "Turn {load} into a select", "Both addresses that {select} picks from have just been loaded.";
    known_everywhere(load: Inst, count: usize) = "Remove {load}",
        "Each path here has already stored or loaded its value, in one of {count} blocks, and nothing may write there since.";
    clobbered(load: Inst, pointer: Value, writer: Inst) = "Keep {load}",
        "{pointer} has been accessed before, but since then {writer} may have written there.";
}

/// How many other uses of an address are looked at in order to explain why its load stays.
const EXPLAINED_USES: usize = 8;

/// A load with more different origins than this is left alone.
const MOST_ORIGINS: usize = 100;

/// Where the value of a load is known at the end of a block, and where it surely is not.
#[derive(Default)]
pub(super) struct Origins {
    pub known: Vec<(Block, Supply)>,
    pub unknown: Vec<Block>,
}

impl Gvn<'_, '_> {
    pub(super) fn visit_load(&mut self, load: Inst) {
        let memory = self.cx.memory();
        if !memory.is_unordered(load) {
            return;
        }
        if !self.cx.body().is_used(load) {
            return dce::delete_alone(self.cx, load);
        }
        let location = memory.accessed(load).expect("a load accesses memory");
        let Some(dependence) = memory.scan(load, &location, self.cx.body().insts_before(load)) else {
            return self.visit_load_across_blocks(load);
        };
        match supply(self.cx, load, &location, dependence) {
            Ok(supply) => self.cx.apply(load, explain(self.cx, load, dependence), |edit| {
                let value = supply.build(edit, load, load);
                edit.replace(load, value);
            }),
            Err(reason) => {
                if let Some(reason) = reason.or_else(|| explain_clobber(self.cx, load, dependence)) {
                    self.cx.decline(load, reason);
                }
            }
        }
    }

    fn visit_load_across_blocks(&mut self, load: Inst) {
        let memory = self.cx.memory();
        let Some(reaching) = memory
            .dependences(load)
            .filter(|all| all.len() <= MOST_ORIGINS && fits_in_phi(self.cx, self.cx.type_of(load)))
        else {
            return;
        };
        let is_sanitized = memory.is_sanitized();
        let (mut origins, mut last) = (Origins::default(), Dependence::Unknown);
        for Reaching { block, dependence, location } in reaching {
            if self.dead.contains(block) {
                origins.known.push((block, Supply::Ready(self.cx.poison_like(load))));
            } else if let Ok(supply) = supply(self.cx, load, &location, dependence) {
                origins.known.push((block, supply));
                last = dependence;
            } else {
                origins.unknown.push(block);
            }
        }
        self.complete_indices(load);
        match (origins.known.len(), origins.unknown.len()) {
            (0, _) => {}
            (count, 0) => {
                let is_single = count == 1 && last != Dependence::Unknown;
                let reason = if is_single { explain(self.cx, load, last) } else { known_everywhere(load, count) };
                self.cx.apply(load, reason, |edit| replace_by_origins(edit, load, &origins.known));
            }
            _ if self.settings.flag(&LOAD_PRE) && !is_sanitized => self.complete_load(load, origins),
            _ => {}
        }
    }
}

fn explain(view: &View<'_>, load: Inst, dependence: Dependence) -> Reason {
    match dependence {
        Dependence::Covered { by, .. } if view.body().opcode(by) == Opcode::Load => loaded(load, by),
        Dependence::Covered { by, .. } => stored(load, by),
        Dependence::Allocated(source) => fresh(load, source),
        Dependence::Selected(select) => selected(load, select),
        Dependence::Clobbered(_) | Dependence::Unknown => unreachable!("such a dependence supplies no value"),
    }
}

/// Most loads follow some write. That is worth a remark only if the load looks redundant.
fn explain_clobber(view: &View<'_>, load: Inst, dependence: Dependence) -> Option<Reason> {
    let Dependence::Clobbered(writer) = dependence else { return None };
    let (body, pointer) = (view.body(), view.body().operand(load, 0));
    let was_accessed = body.uses(pointer).take(EXPLAINED_USES).map(|operand| operand.user).any(|user| {
        view.memory().access(user).is_some_and(|(own, _)| own == pointer)
            && user != writer
            && view.dominators().dominates_inst(body, user.into(), writer)
    });
    was_accessed.then(|| clobbered(load, pointer, writer))
}

/// Replaces `load` by what `known` supplies, with phis where paths meet.
pub(super) fn replace_by_origins(edit: &mut Editor<'_, '_>, load: Inst, known: &[(Block, Supply)]) {
    let home = edit.body().block_of(load);
    let mut leaving = FxHashMap::default();
    for &(block, supply) in known {
        let value = supply.build(edit, load, edit.body().terminator(block));
        // What comes round a loop from the load itself is what entered its block.
        if (block, value) != (home, load.into()) {
            leaving.insert(block, value);
        }
    }
    let contents =
        Definitions { ty: edit.type_of(load), initial: edit.poison_like(load), leaving, name: Derived::Plain("") };
    let (values, phis) = edit.values_on_entry(&contents, &[home]);
    match values[0] {
        Value::Inst(phi) if phis.contains(&phi) => edit.supersede(load, phi),
        value => edit.replace(load, value),
    }
}
