//! Leads the cases of a switch to one empty block where several give the same values to the same phis.

use backedge_ir::{Block, Opcode};
use backedge_rewrite::{PassCx, reasons};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

reasons! {
    same_arm(arm: Block, twin: Block, next: Block) = "Merge the arm {arm} into {twin}", "Both are empty and bring the same values to {next}.";
}

pub(super) fn merge(cx: &mut PassCx<'_>, block: Block) -> bool {
    let body = cx.body();
    let is_empty_arm = |&arm: &Block| {
        body.insts(arm).next().is_some_and(|first| body.opcode(first) == Opcode::Br)
            && body.unique_predecessor(arm) == Some(block)
    };
    let mut arms: Vec<_> = body
        .successors(block)
        .filter(is_empty_arm)
        .filter_map(|arm| Some((body.unique_successor(arm)?, arm)))
        .collect();
    arms.sort_unstable();
    arms.dedup();
    let mut pairs = Vec::new();
    for group in arms.chunk_by(|one, other| one.0 == other.0).filter(|group| group.len() > 1) {
        let mut brought: FxHashMap<_, SmallVec<[_; 2]>> =
            group.iter().map(|&(_, arm)| (arm, SmallVec::new())).collect();
        for (value, from) in body.phis(group[0].0).flat_map(|phi| body.incoming(phi)) {
            brought.entry(from).and_modify(|values| values.push(value));
        }
        let mut firsts = FxHashMap::default();
        let twins = group.iter().map(|&(next, arm)| (arm, *firsts.entry(&brought[&arm]).or_insert(arm), next));
        pairs.extend(twins.filter(|&(arm, twin, _)| arm != twin && !body.is_address_taken(arm)));
    }
    for &(arm, twin, next) in &pairs {
        cx.apply(arm, same_arm(arm, twin, next), |edit| {
            for edge in edit.body().edges_into(arm).collect::<Vec<_>>() {
                edit.redirect(edge, twin, |_, _| unreachable!("an empty block has no phis"));
            }
            edit.erase_unreachable(&[arm]);
        });
    }
    !pairs.is_empty()
}
