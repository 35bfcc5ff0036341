//! What every step owes to loop hints, checked from the two sides of a frame alone.

use backedge_analysis::{Dominators, LoopForest, LoopHint, loop_hint, stranded_hints};
use backedge_ir::{Block, Body, Context};
use backedge_timeline::{Frame, Mark};

pub fn check(frame: &Frame<'_>) -> Result<(), String> {
    let (before, after) = (Side::new(frame.context, &frame.before), Side::new(frame.context, &frame.after));
    let was_stranded = stranded_hints(frame.context, &frame.before, &before.dominators);
    for (block, hint) in stranded_hints(frame.context, &frame.after, &after.dominators) {
        let branch = frame.after.terminator(block);
        if !was_stranded.iter().any(|&(old, same)| frame.before.terminator(old) == branch && same == hint) {
            return Err(format!("the hint on {block} was stranded"));
        }
    }

    let moved = |header: Block| {
        let to = frame.marks.iter().find_map(|mark| match *mark {
            Mark::HeaderMoved { from, to } if from == header => Some(to),
            _ => None,
        });
        to.unwrap_or(header)
    };
    for of in before.loops.loops() {
        let dropped =
            |wanted| frame.marks.iter().any(|mark| matches!(*mark, Mark::HintDropped { hint, .. } if hint == wanted));
        let used_up = frame.marks.iter().find_map(|mark| match *mark {
            Mark::HintUsed { header, new, .. } if header == of.header => Some(new),
            _ => None,
        });
        if let Some(new) = used_up {
            if after.hint(of.header) != new.map(LoopHint::Whole) {
                return Err(format!("the loop at {} lacks the hint that the step gave it", of.header));
            }
            continue;
        }
        match (before.hint(of.header), after.hint(moved(of.header))) {
            (Some(LoopHint::Whole(old)), Some(new)) if new != LoopHint::Whole(old) && !dropped(old) => {
                return Err(format!("the loop at {} silently lost its hint", of.header));
            }
            (Some(LoopHint::None), Some(LoopHint::Whole(new)))
                if !was_stranded.iter().any(|&(_, hint)| hint == new) =>
            {
                return Err(format!("the loop at {} took another loop's hint", of.header));
            }
            _ => {}
        }
    }
    Ok(())
}

struct Side<'a> {
    context: &'a Context,
    body: &'a Body,
    dominators: Dominators,
    loops: LoopForest,
}

impl<'a> Side<'a> {
    fn new(context: &'a Context, body: &'a Body) -> Self {
        let dominators = Dominators::new(body);
        Self { context, body, loops: LoopForest::new(body, &dominators), dominators }
    }

    fn hint(&self, header: Block) -> Option<LoopHint> {
        Some(loop_hint(self.context, self.body, &self.loops, self.loops.headed_by(header)?))
    }
}
