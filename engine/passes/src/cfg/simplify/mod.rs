//! Tidies the control-flow graph until nothing more can be done. Each file here is one transform.

mod alike;
mod compare_chain;
pub(crate) mod constant_branch;
mod dead_cases;
mod dead_end;
mod default_compare;
mod duplicate_arms;
pub(crate) mod duplicate_phis;
pub(crate) mod empty_block;
mod equality;
mod exits;
mod fatal;
mod fork;
mod forward_value;
mod hoist;
mod implied;
mod indirect;
mod join_tests;
mod known_condition;
mod landing_pads;
pub(crate) mod merge;
mod one_block;
mod rules;
mod same_value;
mod select_target;
mod shortcut;
mod sink;
mod switch_range;
mod switch_results;
mod switch_select;
mod switch_table;
mod two_entry_phi;
mod undefined_input;
pub(crate) mod unreachable;

use backedge_analysis::retreating_edges;
use backedge_ir::{Block, Opcode};
use backedge_rewrite::{Editor, PassCx, Reason};
use cranelift_entity::EntitySet;

use self::rules::Rules;
pub(crate) use self::{
    constant_branch::known_edge, empty_block::judge as judge_empty_block, merge::can_merge_into_predecessor,
    rules::PARAMETERS, shortcut::input_from,
};
use crate::Settings;

/// Some transforms add blocks, so that nothing need shrink with every step.
const STEPS_PER_INSTRUCTION: usize = 32;

pub(crate) fn run(cx: &mut PassCx<'_>, settings: &Settings) {
    let rules = Rules::new(settings);
    let last_step = cx.step_count() + STEPS_PER_INSTRUCTION * cx.body().inst_id_limit();
    fatal::cut_all(cx);
    unreachable::remove_all(cx);
    exits::unify(cx);
    loop {
        let mut headers = EntitySet::new();
        if rules.keep_loops {
            headers.extend(retreating_edges(cx.body()).into_iter().map(|(_, header)| header));
        }
        let start = cx.step_count();
        sweep_until_settled(cx, &rules, &mut headers, last_step);
        let settled = cx.step_count();
        if settled > start {
            fatal::cut_all(cx);
            unreachable::remove_all(cx);
        }
        if cx.step_count() == settled {
            break;
        }
    }
}

/// Visits the blocks in the order of the text, round and round, until each has been seen since the last step.
fn sweep_until_settled(cx: &mut PassCx<'_>, rules: &Rules, headers: &mut EntitySet<Block>, last_step: usize) {
    let mut quiet_since = None;
    loop {
        for block in cx.body().blocks().collect::<Vec<_>>() {
            if quiet_since == Some(block) {
                return;
            }
            let before = cx.step_count();
            while cx.step_count() < last_step && cx.body().has_block(block) && visit(cx, block, rules, headers) {}
            if cx.step_count() > before {
                quiet_since = None;
            } else if cx.body().has_block(block) {
                quiet_since.get_or_insert(block);
            }
        }
    }
}

/// Says whether `block` is worth another look at once.
fn visit(cx: &mut PassCx<'_>, block: Block, rules: &Rules, headers: &mut EntitySet<Block>) -> bool {
    if unreachable::remove_orphan(cx, block) {
        return false;
    }
    constant_branch::fold(cx, block);
    if merge::into_predecessor(cx, block) {
        return false;
    }
    duplicate_phis::remove(cx, block);
    if undefined_input::remove_edge(cx, block) {
        return true;
    }
    if rules.sink_common && sink::common_code(cx, block) {
        return false;
    }
    if rules.speculate_blocks && two_entry_phi::fold(cx, block, rules) {
        return false;
    }
    match cx.body().opcode(cx.body().terminator(block)) {
        Opcode::Br => {
            empty_block::remove(cx, block, headers)
                || default_compare::fold(cx, block)
                || landing_pads::merge_twin(cx, block)
        }
        Opcode::CondBr => rules.simplify_branches && visit_branch(cx, block, rules),
        Opcode::Switch => visit_switch(cx, block, rules),
        Opcode::IndirectBr => indirect::prune(cx, block) || select_target::fold(cx, block),
        Opcode::Unreachable => dead_end::propagate(cx, block),
        Opcode::Resume => landing_pads::remove_idle(cx, block),
        _ => false,
    }
}

fn visit_branch(cx: &mut PassCx<'_>, block: Block, rules: &Rules) -> bool {
    same_value::learn_from_predecessor(cx, block)
        || same_value::fold_into_predecessor(cx, block)
        || compare_chain::to_switch(cx, block)
        || implied::fold(cx, block)
        || rules.speculate_blocks && join_tests::with_work(cx, block, rules)
        || hoist::common_code(cx, block, rules)
        || rules.speculate_blocks && one_block::speculate(cx, block, rules)
        || known_condition::thread(cx, block)
        || join_tests::bare(cx, block, rules)
        || join_tests::crossed(cx, block)
}

fn visit_switch(cx: &mut PassCx<'_>, block: Block, rules: &Rules) -> bool {
    same_value::learn_from_predecessor(cx, block)
        || select_target::fold(cx, block)
        || same_value::fold_into_predecessor(cx, block)
        || rules.switch_to_range && switch_range::to_compare(cx, block)
        || dead_cases::remove(cx, block)
        || switch_select::fold(cx, block)
        || rules.forward_switch_value && forward_value::to_phis(cx, block)
        || (rules.switch_to_arithmetic || rules.switch_to_lookup) && switch_table::build(cx, block, rules)
        || hoist::common_code(cx, block, rules)
        || duplicate_arms::merge(cx, block)
}

/// The reason for a step, or for declining it.
type Verdict = Result<Reason, Reason>;

/// Takes the step or declines it, and says whether it took it.
fn conclude(cx: &mut PassCx<'_>, block: Block, verdict: Verdict, edit: impl FnOnce(&mut Editor<'_, '_>)) -> bool {
    let is_taken = verdict.is_ok();
    match verdict {
        Ok(reason) => cx.apply(block, reason, edit),
        Err(reason) => cx.decline(block, reason),
    }
    is_taken
}
