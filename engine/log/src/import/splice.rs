//! Putting the loop that a loop pass printed in its place in the function.
//!
//! What the pass changed elsewhere, such as the guard that rotation puts before a loop, is not printed. So the rest of
//! the function stays as it was, mended as far as it must be for the views to read it.

use backedge_analysis::{Dominators, Loop, LoopForest, LoopHint, loop_hint};
use backedge_ir::{Block, Body, Context, Inst, Name, Opcode, Printer, Use, Value};
use backedge_rewrite::{Mark, Scribe};
use rustc_hash::{FxHashMap, FxHashSet};

use super::matching::Matching;
use super::placing::{Placing, place};
use super::side::Side;
use super::transcribe::{Ledger, number_of};
use super::{Change, Sight, State, marks};
use crate::text::loop_of_fragment;

impl State {
    /// `None`, with nothing changed, if the fragment has no sure place.
    pub(super) fn splice(
        &mut self,
        context: &mut Context,
        before: &Body,
        fragment: &Body,
        text: &str,
        pass: &str,
    ) -> Option<Change> {
        let (label, enters_at_entry) = loop_of_fragment(text)?;
        let (mut old, mut new) = (Side::whole(context, before), Side::whole(context, fragment));
        let header = fragment.blocks().find(|&block| Printer::new(context, fragment).label(block) == label)?;
        let new_loop = new.loops.headed_by(header)?;
        let Placing { of: old_loop, drift, is_sure } = place(context, &old, &new, new_loop, self.drift)?;
        let preheader =
            |side: &Side<'_>, of| side.loops.preheader(side.body, of).filter(|&it| !side.body.is_external(it));
        let preheaders = (preheader(&old, old_loop), preheader(&new, new_loop));
        old.narrow_to(old_loop, preheaders.0);
        new.narrow_to(new_loop, preheaders.1);

        let mut matching = Matching::by_name(before, fragment);
        if let (Some(from), Some(to)) = preheaders
            && number_of(before, from).is_some()
            && enters_at_entry == (from == before.entry())
            && (enters_at_entry || keeps_work(&old, from, &new, to))
        {
            matching.pair(from.into(), to.into());
        }
        let admits = |from, to| match (old.depth[from], new.depth[to]) {
            (0, 0) => {
                let ends_alike = before.opcode(before.terminator(from)) == fragment.opcode(fragment.terminator(to));
                let is_preheader = Some(from) == preheaders.0 || Some(to) == preheaders.1;
                !is_preheader && ends_alike && keeps_work(&old, from, &new, to)
            }
            (old, new) => old > 0 && new > 0,
        };
        matching.complete(&old, &new, &admits);
        let first_changed = new.blocks.iter().filter_map(|&block| number_of(fragment, block)).min();
        let split_off = preheaders.0.filter(|&from| !matching.is_taken(from.into()));
        let mut ledger = self.ledger.clone();
        let first_shifted = split_off.and_then(|from| ledger.number_after(from));
        ledger.distrust_numbers_from(first_changed.into_iter().chain(first_shifted).min().unwrap_or(u32::MAX));
        match_outside(&ledger, &old, &new, &mut matching)?;
        if !is_closed(&new, &matching) {
            return None;
        }

        let (start, mut known_hints) = (self.record.journal.position(), self.hints.clone());
        let (hints, mut marks) = known_hints.follow(context, &old, &new, &matching, pass);
        let mut scribe = Scribe::new(&mut self.body, &mut self.record.journal);
        for arg in fragment.args() {
            if matching.value(arg.into()).is_none() {
                matching.pair(ledger.stand_in(context, &mut scribe, fragment.name(arg), fragment[arg].ty), arg.into());
            }
        }
        let printed: FxHashSet<_> = new.blocks.iter().filter_map(|&block| matching.block(block)).collect();
        let is_replaced = |block: &Block| old.depth[*block] > 0 || printed.contains(block);
        let replaced: Vec<_> = before.blocks().filter(is_replaced).collect();
        let blocks = ledger.transcribe_part(context, &mut scribe, &replaced, &new, &mut matching, &hints);
        let header = matching.block(header)?;
        scribe.set_order(&order(before, &blocks, |block| old.depth[block] > 0 && !printed.contains(&block)));
        let way_in = preheaders.1.and_then(|block| matching.block(block)).unwrap_or(header);
        let is_mended = lead_in(&mut scribe, &blocks, old_loop.header, way_in)
            && mend(context, &mut ledger, &mut scribe)
            && keeps_the_rest(context, &old, scribe.body(), header, is_sure);
        if !is_mended {
            self.record.journal.rewind(start);
            self.body = before.clone();
            return None;
        }
        if self.record.journal.position() > start {
            self.ledger = ledger;
        }
        (self.hints, self.drift) = (known_hints, drift);
        marks.extend(marks::infer(&old, &self.body));
        marks.push(Mark::OnlyLoopSeen { header });
        Some(Change::new(Sight::Loop(header), marks, &new, &matching))
    }
}

/// Whether `to` can be `from`, and is not a new block beside it.
fn keeps_work(old: &Side<'_>, from: Block, new: &Side<'_>, to: Block) -> bool {
    let opcodes: FxHashSet<_> = old.work(from).map(|inst| old.body.opcode(inst)).collect();
    opcodes.is_empty() || new.work(to).any(|inst| opcodes.contains(&new.body.opcode(inst)))
}

/// Matches the values and blocks that the fragment only names. `None` if a block is left over.
fn match_outside(ledger: &Ledger, old: &Side<'_>, new: &Side<'_>, matching: &mut Matching) -> Option<()> {
    let (before, fragment) = (old.body, new.body);
    let is_outside = |value: Value| match value {
        Value::Block(block) => before.has_block(block) && old.depth[block] == 0,
        Value::Inst(inst) => before.has_inst(inst) && old.depth[before.block_of(inst)] == 0,
        _ => true,
    };
    let is_named_only =
        |value: Value| value.as_arg().is_some() || value.as_block().is_some_and(|it| fragment.is_external(it));
    let named = || new.all_insts().flat_map(|inst| fragment.operands(inst)).copied().filter(|&it| is_named_only(it));
    for value in named() {
        if let Some(known) =
            number_of(fragment, value).and_then(|number| ledger.numbered(number)).filter(|&it| is_outside(it))
        {
            matching.pair_if_alike(before, known, fragment, value);
        }
    }
    for inst in new.all_insts() {
        let Some(ours) = matching.inst(inst).filter(|&it| before.opcode(it) == fragment.opcode(inst)) else { continue };
        for (&known, &value) in before.operands(ours).iter().zip(fragment.operands(inst)) {
            let has_other_name = matches!(fragment.name(value), Name::Text(_)) && known.as_arg().is_none();
            if is_named_only(value) && is_outside(known) && !has_other_name {
                matching.pair_if_alike(before, known, fragment, value);
            }
        }
    }
    // A new exit leads to one that the loop used to have.
    let mut old_exits =
        old.blocks.iter().filter(|&&it| old.depth[it] == 0 && before.predecessors(it).any(|from| old.depth[from] > 0));
    for block in new.blocks.iter().flat_map(|&block| fragment.successors(block)).filter(|&it| fragment.is_external(it))
    {
        if matching.block(block).is_none() {
            let exit = *old_exits.find(|&&exit| !matching.is_taken(exit.into()))?;
            matching.pair(exit.into(), block.into());
        }
    }
    // Any other is named by a phi, whose inputs are mended later.
    named().for_each(|value| matching.leave_to(before.entry(), value));
    Some(())
}

/// Whether all that `part` uses is matched or its own. A damaged dump can define it in a block that is no part of the loop.
fn is_closed(part: &Side<'_>, matching: &Matching) -> bool {
    let blocks: FxHashSet<_> = part.blocks.iter().collect();
    let is_own = |value: Value| match value {
        Value::Block(block) => blocks.contains(&block),
        Value::Inst(inst) => blocks.contains(&part.body.block_of(inst)),
        _ => true,
    };
    part.all_insts().flat_map(|inst| part.body.operands(inst)).all(|&it| is_own(it) || matching.value(it).is_some())
}

/// The old order without what is gone, and with each new block beside its neighbour in the fragment.
fn order(before: &Body, spliced: &[Block], is_gone: impl Fn(Block) -> bool) -> Vec<Block> {
    let (mut followers, mut leaders, mut last) = (FxHashMap::<Block, Vec<Block>>::default(), Vec::new(), None);
    for &block in spliced {
        match last {
            _ if before.has_block(block) => last = Some(block),
            Some(known) => followers.entry(known).or_default().push(block),
            None => leaders.push(block),
        }
    }
    let first_known = spliced.iter().copied().find(|&block| before.has_block(block) && block != before.entry());
    let mut order = Vec::new();
    for block in before.blocks() {
        if Some(block) == first_known {
            order.append(&mut leaders);
        }
        order.extend(Some(block).filter(|&block| !is_gone(block)));
        order.extend(followers.remove(&block).unwrap_or_default());
    }
    order.extend(leaders);
    order
}

/// Has the unprinted branches to the old header lead to `way_in`. False if one leads to another block that is gone.
fn lead_in(scribe: &mut Scribe<'_>, spliced: &[Block], old_header: Block, way_in: Block) -> bool {
    let spliced: FxHashSet<_> = spliced.iter().collect();
    let body = scribe.body();
    let entrances: Vec<_> = body.uses(old_header).filter(|it| !spliced.contains(&body.block_of(it.user))).collect();
    entrances
        .into_iter()
        .filter(|_| way_in != old_header)
        .for_each(|it| scribe.set_operand(it.user, it.index, way_in.into()));
    let body = scribe.body();
    let ends = |block| body.last_inst(block).is_some_and(|inst| body.opcode(inst).is(backedge_ir::Traits::TERMINATOR));
    body.blocks().all(|block| ends(block) && body.successors(block).all(|to| body.has_block(to)))
}

/// Gives each phi one input for each edge, and each use a definition that dominates it.
fn mend(context: &mut Context, ledger: &mut Ledger, scribe: &mut Scribe<'_>) -> bool {
    if scribe.body().predecessors(scribe.body().entry()).len() > 0 {
        return false;
    }
    let insts: Vec<Inst> = scribe.body().blocks().flat_map(|block| scribe.body().insts(block)).collect();
    let dominators = Dominators::new(scribe.body());
    let mut stand_ins = FxHashMap::<Inst, Value>::default();
    for inst in insts {
        let mut stand_in = |scribe: &mut Scribe<'_>, of: Inst| {
            let data = scribe.body()[of];
            *stand_ins.entry(of).or_insert_with(|| ledger.stand_in(context, scribe, data.name, data.ty))
        };
        if scribe.body().opcode(inst) == Opcode::Phi {
            let body = scribe.body();
            let mut edges = FxHashMap::<Block, usize>::default();
            body.predecessors(body.block_of(inst)).for_each(|from| *edges.entry(from).or_default() += 1);
            let mut claim = |from| edges.get_mut(&from).filter(|count| **count > 0).map(|count| *count -= 1).is_some();
            let (mut inputs, mut spare): (Vec<_>, Vec<_>) = body.incoming(inst).partition(|&(_, from)| claim(from));
            let missing: Vec<_> = body.predecessors(body.block_of(inst)).filter(|&from| claim(from)).collect();
            for from in missing {
                inputs.push((spare.pop().map_or_else(|| stand_in(scribe, inst), |(value, _)| value), from));
            }
            let operands: Vec<_> = inputs.into_iter().flat_map(|(value, from)| [value, from.into()]).collect();
            let data = scribe.body()[inst];
            scribe.set_inst(inst, data, &operands);
        }
        for index in 0..scribe.body().operands(inst).len() {
            let body = scribe.body();
            if let Value::Inst(used) = body.operand(inst, index)
                && !(body.has_inst(used) && dominators.dominates_use(body, used.into(), Use { user: inst, index }))
            {
                let value = stand_in(scribe, used);
                scribe.set_operand(inst, index, value);
            }
        }
    }
    true
}

/// Whether `header` heads a loop, and the splice has left the other loops and their hints as they were. Unless its
/// place is sure, it may not take a hint from a loop inside either: that is for a dump of the whole function to show.
fn keeps_the_rest(context: &Context, old: &Side<'_>, after: &Body, header: Block, is_sure: bool) -> bool {
    let loops = LoopForest::new(after, &Dominators::new(after));
    let others = || old.loops.loops().filter(|of| old.depth[of.header] == 0);
    let is_kept = |of: Loop| {
        after.has_block(of.header)
            && loops.headed_by(of.header).is_some()
            && loop_hint(context, after, &loops, of) == loop_hint(context, old.body, &old.loops, of)
    };
    let hinted = |body, loops: &LoopForest| {
        loops.loops().filter(|&of| matches!(loop_hint(context, body, loops, of), LoopHint::Whole(_))).count()
    };
    let unhinted = |body, loops: &LoopForest| loops.loops().count() - hinted(body, loops);
    let keeps_hints = || {
        hinted(after, &loops) >= hinted(old.body, &old.loops)
            || unhinted(after, &loops) <= unhinted(old.body, &old.loops)
    };
    let outside = |spliced| loops.loops().filter(|of| !loops.contains(spliced, of.header)).count();
    loops.headed_by(header).is_some_and(|spliced| outside(spliced) == others().count())
        && others().all(is_kept)
        && (is_sure || keeps_hints())
}
