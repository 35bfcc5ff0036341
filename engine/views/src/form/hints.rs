//! Where a step left the loop hints.
//!
//! A lane is about one entry, such as `unroll.disable`. Whose hint it is goes by the node, since many loops have nodes
//! with the same entries.

use backedge_analysis::{LoopHint, stranded_hint_on};
use backedge_ir::{Block, Meta};
use backedge_protocol::Effect;

use super::life::{Deed, LifeId, Topic, Turn};
use super::standing::{Function, Standing};
use super::tracker::Book;
use crate::survey::hint_words;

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
        come.sort_unstable_by_key(|&(block, _)| block);
        // Merging blocks renames the place of a stranded hint, so only a greater number of them is news.
        come.retain(|(_, node)| gone.iter().position(|old| old == node).map(|index| gone.swap_remove(index)).is_none());
        come
    }

    fn note_losses(&mut self, function: Function<'_>, shift: Shift, all: &[Shift], strays: &mut Vec<(Block, Meta)>) {
        let LoopHint::Whole(node) = shift.old else { return };
        let kept = whole_words(function, shift.new);
        let mut lost = hint_words(function.context, node);
        lost.retain(|word| !kept.contains(word));
        if lost.is_empty() {
            return;
        }
        let taker = || all.iter().find(|other| other.new == LoopHint::Whole(node));
        let mut effect = Effect::Broke;
        let (fate, verb) = if matches!(shift.new, LoopHint::Partial(_)) {
            ("is on only some latches".into(), "left off a latch".into())
        } else if let Some(index) = strays.iter().position(|&(_, stray)| stray == node) {
            (format!("stranded on the non-latch {}", function.name(strays.remove(index).0)), "stranded".into())
        } else if let Some(name) = taker().map(|taker| function.name(self.lives[taker.id].header)) {
            (format!("moved to the loop {name}"), format!("moved to {name}"))
        } else if self.is_rewritten(function, shift, all) {
            effect = Effect::Noted;
            ("used up".to_owned(), "used up".to_owned())
        } else {
            ("lost".to_owned(), "lost".to_owned())
        };
        for word in lost {
            self.report(function, effect, self.lives[shift.id].header, format!("{word} {fate}"));
            let deed = Some(Deed { effect, verb: verb.clone() });
            // A hint that has done its work is not missing.
            let holds = (effect == Effect::Broke).then_some(false);
            self.lives[shift.id].turn(Topic::Hint(word), Turn { step: self.step, holds, deed });
        }
    }

    /// Whether the loop's new hint was written for it, as a pass does that has acted on the old one.
    fn is_rewritten(&self, function: Function<'_>, shift: Shift, all: &[Shift]) -> bool {
        let words = whole_words(function, shift.new);
        matches!(shift.new, LoopHint::Whole(node) if !self.owners.contains_key(&node))
            && all.iter().all(|other| whole_words(function, other.old) != words)
    }

    fn note_gains(&mut self, function: Function<'_>, Shift { id, old, new, is_known }: Shift) {
        let node = match new {
            LoopHint::None => return,
            LoopHint::Partial(node) => return self.open_lanes(function, id, node, "on only some latches".into()),
            LoopHint::Whole(node) => node,
        };
        let had = whole_words(function, old);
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
                        self.report(
                            function,
                            Effect::Broke,
                            self.lives[owner].header,
                            format!("{word} moved to the loop {to}"),
                        );
                        self.turn_hint(owner, word.clone(), false, Some((Effect::Broke, format!("moved to {to}"))));
                    }
                    (Effect::Broke, format!("now has {word}, which was meant for {from}"), format!("taken from {from}"))
                }
                None if last_turn(id).is_some() => {
                    (Effect::Restored, format!("{word} is back on the latch"), "restored".into())
                }
                None => (Effect::Noted, format!("gained {word}"), "added".into()),
            };
            self.report(function, effect, self.lives[id].header, text);
            self.turn_hint(id, word, true, Some((effect, verb)));
        }
    }

    /// A stranded hint that no loop has just lost.
    fn note_stray(&mut self, function: Function<'_>, block: Block, node: Meta) {
        let (home, name) = (self.homes[block], function.name(block));
        for word in hint_words(function.context, node) {
            let header = home.map_or(block, |id| self.lives[id].header);
            self.report(function, Effect::Broke, header, format!("{word} stranded on the non-latch {name}"));
        }
        if let Some(id) = home {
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

fn whole_words(function: Function<'_>, hint: LoopHint) -> Vec<String> {
    if let LoopHint::Whole(node) = hint { hint_words(function.context, node) } else { Vec::new() }
}
