//! Where a step left the loop hints.
//!
//! A lane is about one entry, such as `unroll.disable`. Whose hint it is goes by the node, since many loops have nodes
//! with the same entries.

use backedge_analysis::{Loop, LoopHint, hint_on, stranded_hint_on};
use backedge_ir::{Block, Meta, MetaData};
use backedge_protocol::{Effect, Mishap};

use super::life::{Deed, LifeId, Topic, Turn};
use super::standing::{Function, Standing};
use super::tracker::Book;
use crate::survey::{effective_hints, hint_words};

const PARTIAL: &str = "is on only some latches";
/// How the finding ends that says a hint is whole again.
pub(crate) const BACK_ON_THE_LATCH: &str = "is back on the latch";

/// A loop whose latches carry something else than they did.
#[derive(Clone, Copy)]
struct Shift {
    id: LifeId,
    old: LoopHint,
    new: LoopHint,
    /// Whether the loop has a past to compare with.
    is_known: bool,
}

impl Book {
    /// `examined` is not in the book yet. A hint can have been stranded or picked up only on `sites`.
    pub fn note_hints(&mut self, function: Function<'_>, examined: &[(LifeId, Standing)], sites: &[Block]) {
        let mut strays = self.new_strays(function, sites);
        let shifts = examined.iter().map(|&(id, ref new)| {
            let old = self.lives[id].standing.as_ref();
            Shift { id, old: old.map_or(LoopHint::None, Standing::hint), new: new.hint(), is_known: old.is_some() }
        });
        let shifts: Vec<Shift> = shifts.filter(|shift| shift.old != shift.new).collect();
        for &shift in &shifts {
            self.note_losses(function, shift, &shifts, &mut strays);
            if matches!(shift.new, LoopHint::Partial(_)) {
                self.note_mergers(function, shift.id);
            }
        }
        for &shift in &shifts {
            self.note_gains(function, shift);
        }
        for (block, node) in strays {
            self.note_stray(function, block, node);
        }
    }

    fn new_strays(&mut self, function: Function<'_>, sites: &[Block]) -> Vec<(Block, Meta)> {
        let Function { context, body, dominators, .. } = function;
        let (mut come, mut gone) = (Vec::new(), Vec::new());
        for &block in sites {
            let now = body.has_block(block).then(|| stranded_hint_on(context, body, dominators, block)).flatten();
            let before = std::mem::replace(&mut self.stranded[block], now);
            if before != now {
                gone.extend(before);
                come.extend(now.map(|node| (block, node)));
            }
        }
        tiny_sort::stable::sort_by_key(&mut come, |&(block, _)| block);
        // Merging blocks renames the place of a stranded hint, so only a greater number of them is news.
        come.retain(|(_, node)| gone.iter().position(|old| old == node).map(|index| gone.swap_remove(index)).is_none());
        come
    }

    fn note_losses(&mut self, function: Function<'_>, shift: Shift, all: &[Shift], strays: &mut Vec<(Block, Meta)>) {
        let (node, was_whole) = match (shift.old, shift.new) {
            (LoopHint::Whole(node), _) => (node, true),
            (LoopHint::Partial(node), LoopHint::None) => (node, false),
            _ => return,
        };
        let kept = effective_hints(function.context, shift.new);
        let mut lost = hint_words(function.context, node);
        lost.retain(|word| !kept.contains(word));
        let taker = all.iter().find(|other| other.new == LoopHint::Whole(node));
        if lost.is_empty() || !was_whole && taker.is_some() {
            return;
        }
        let is_unknown = |node| matches!(function.context[node], MetaData::Undefined(_));
        let is_opaque = matches!(shift.new, LoopHint::Whole(new) if is_unknown(new) || is_unknown(node));
        let replaced = || (None, "gives way to another node; what differs is unknown".into(), "replaced".into());
        let new_stray = strays.iter().position(|&(_, stray)| stray == node);
        let old_stray = || self.stranded.iter().find(|&(_, &stray)| stray == Some(node)).map(|(block, _)| block);
        let (mishap, fate, verb) = if self.spent.contains(&node) && !is_opaque {
            (None, "used up".into(), "used up".into())
        } else if self.spent.contains(&node) {
            replaced()
        } else if matches!(shift.new, LoopHint::Partial(_)) {
            (Some(Mishap::Partial), PARTIAL.into(), "left off a latch".into())
        } else if let Some(block) = new_stray.map(|index| strays.remove(index).0) {
            (Some(Mishap::Stranded), format!("stranded on the non-latch {}", function.name(block)), "stranded".into())
        } else if let Some(name) = taker.map(|taker| function.name(self.lives[taker.id].header)) {
            (Some(Mishap::Moved), format!("moved to the loop {name}"), format!("moved to {name}"))
        } else if is_opaque {
            replaced()
        } else if !self.is_imported && self.is_rewritten(function, shift, all) {
            (None, "used up".into(), "used up".into())
        } else if let Some(block) = old_stray() {
            let fate = format!("stranded: it is left only on non-latches, such as {}", function.name(block));
            (Some(Mishap::Stranded), fate, "stranded".into())
        } else {
            (Some(Mishap::Lost), "lost".to_owned(), "lost".to_owned())
        };
        for word in lost {
            match mishap {
                Some(mishap) => self.report_mishap(function, mishap, shift.id, &word, &fate),
                None => self.report(function, Effect::Noted, self.lives[shift.id].header, format!("{word} {fate}")),
            }
            let effect = if mishap.is_some() { Effect::Broke } else { Effect::Noted };
            let deed = Some(Deed { effect, verb: verb.clone() });
            // A hint that has done its work is not missing.
            let holds = mishap.map(|_| false);
            self.lives[shift.id].turn(Topic::Hint(word), Turn { step: self.step, holds, deed });
        }
    }

    /// Two loops that become one leave the hint of the one that ended on some latches of the other.
    fn note_mergers(&mut self, function: Function<'_>, id: LifeId) {
        let header = self.lives[id].header;
        let latches = function.loops.back_edges(function.body, Loop { header });
        let mut nodes: Vec<_> =
            latches.filter_map(|edge| hint_on(function.context, function.body, edge.from)).collect();
        nodes.sort_unstable();
        nodes.dedup();
        for node in nodes {
            let Some(&owner) = self.owners.get(&node) else { continue };
            let life = &self.lives[owner];
            let had_it = life.standing.as_ref().is_some_and(|it| it.hint() == LoopHint::Whole(node));
            if had_it && life.end.as_ref().is_some_and(|end| end.0 == self.step) && !self.spent.contains(&node) {
                for word in hint_words(function.context, node) {
                    let fate = format!("{PARTIAL} of {}, into which the loop was merged", function.name(header));
                    self.report_mishap(function, Mishap::Partial, owner, &word, &fate);
                }
            }
        }
    }

    /// Whether the loop's new hint was written for it, as a pass does that has acted on the old one.
    fn is_rewritten(&self, function: Function<'_>, shift: Shift, all: &[Shift]) -> bool {
        let words = effective_hints(function.context, shift.new);
        matches!(shift.new, LoopHint::Whole(node) if !self.owners.contains_key(&node))
            && all.iter().all(|other| effective_hints(function.context, other.old) != words)
    }

    fn note_gains(&mut self, function: Function<'_>, Shift { id, old, new, is_known }: Shift) {
        let node = match new {
            LoopHint::None => return,
            LoopHint::Partial(node) => return self.open_lanes(function, id, node, "on only some latches".into()),
            LoopHint::Whole(node) => node,
        };
        let had = effective_hints(function.context, old);
        let is_descendant = self.lives[id].birth.0 == self.step;
        let robbed = self.owners.insert(node, id).filter(|&owner| owner != id && !is_descendant);
        for word in hint_words(function.context, node).into_iter().filter(|word| !had.contains(word)) {
            let topic = Topic::Hint(word.clone());
            let last_turn = |id: LifeId| self.lives[id].lane(&topic).last();
            let robbed = robbed.filter(|&owner| last_turn(owner).is_some_and(|turn| turn.holds == Some(false)));
            let (effect, text, verb) = match robbed {
                _ if !is_known => {
                    self.turn_hint(id, word, true, None);
                    continue;
                }
                Some(owner) => {
                    let [from, to] = [owner, id].map(|id| function.name(self.lives[id].header));
                    // A loop that lost it in this very step has said where it went.
                    if last_turn(owner).is_some_and(|turn| turn.step < self.step) {
                        self.report_mishap(function, Mishap::Moved, owner, &word, &format!("moved to the loop {to}"));
                        self.turn_hint(owner, word.clone(), false, Some((Effect::Broke, format!("moved to {to}"))));
                    }
                    (Effect::Broke, format!("now has {word}, which was meant for {from}"), format!("taken from {from}"))
                }
                None if last_turn(id).is_some_and(|turn| turn.holds == Some(false)) => {
                    (Effect::Restored, format!("{word} {BACK_ON_THE_LATCH}"), "restored".into())
                }
                None => (Effect::Noted, format!("gained {word}"), "added".into()),
            };
            self.report(function, effect, self.lives[id].header, text);
            self.note_harm(self.first_header(id), Topic::Hint(word.clone()));
            self.turn_hint(id, word, true, Some((effect, verb)));
        }
    }

    /// A stranded hint that no loop has just lost.
    fn note_stray(&mut self, function: Function<'_>, block: Block, node: Meta) {
        let (home, name) = (self.homes[block], function.name(block));
        let effect = if self.is_imported { Effect::Noted } else { Effect::Broke };
        for word in hint_words(function.context, node) {
            let header = home.map_or(block, |id| self.lives[id].header);
            self.report(function, effect, header, format!("{word} stranded on the non-latch {name}"));
            self.note_harm(home.map_or(block, |id| self.first_header(id)), Topic::Hint(word));
        }
        if let Some(id) = home.filter(|_| !self.is_imported) {
            self.open_lanes(function, id, node, format!("stranded on {name}"));
        }
    }

    /// Gives a loop the lanes of a hint that seems meant for it, but that it does not have.
    fn open_lanes(&mut self, function: Function<'_>, id: LifeId, node: Meta, verb: String) {
        if *self.owners.entry(node).or_insert(id) == id {
            for word in hint_words(function.context, node) {
                if self.lives[id].lane(&Topic::Hint(word.clone())).is_empty() {
                    self.turn_hint(id, word, false, Some((Effect::Broke, verb.clone())));
                }
            }
        }
    }

    fn turn_hint(&mut self, id: LifeId, word: String, holds: bool, deed: Option<(Effect, String)>) {
        let deed = deed.map(|(effect, verb)| Deed { effect, verb });
        self.lives[id].turn(Topic::Hint(word), Turn { step: self.step, holds: Some(holds), deed });
    }
}
