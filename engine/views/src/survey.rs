//! The analyses of one state of a function that all views start from.

use backedge_analysis::{
    Dominators, Loop, LoopForest, LoopForm, LoopHint, decode_hints, describe_hints, stranded_hints,
};
use backedge_ir::{Block, Body, Context, Meta, MetaData};

pub(crate) struct Survey {
    pub dominators: Dominators,
    pub forest: LoopForest,
    /// Each loop before those inside it, and otherwise in the order of their headers in the text.
    pub loops: Vec<LoopForm>,
    /// The blocks that are no latches but carry a hint.
    pub stranded: Vec<(Block, Meta)>,
}

impl Survey {
    pub fn new(context: &Context, body: &Body) -> Survey {
        let dominators = Dominators::new(body);
        let forest = LoopForest::new(body, &dominators);
        let loops = in_reading_order(body, &forest).map(|of| LoopForm::new(context, body, &dominators, &forest, of));
        let loops = loops.collect();
        let mut stranded = stranded_hints(context, body, &dominators);
        // A node with only source locations says nothing, and `-g` must not change what is reported.
        stranded.retain(|&(_, node)| !hint_words(context, node).is_empty());
        Survey { dominators, forest, loops, stranded }
    }
}

pub(crate) fn in_reading_order<'a>(body: &Body, forest: &'a LoopForest) -> impl Iterator<Item = Loop> + use<'a> {
    let headers: Vec<Loop> = body.blocks().filter_map(|block| forest.headed_by(block)).collect();
    let place: rustc_hash::FxHashMap<Loop, usize> = headers.iter().copied().zip(0..).collect();
    let mut stack: Vec<Loop> = headers.into_iter().rev().filter(|&of| forest.parent(of).is_none()).collect();
    std::iter::from_fn(move || {
        let next = stack.pop()?;
        let siblings = stack.len();
        stack.extend(forest.children(next));
        tiny_sort::stable::sort_by_key(&mut stack[siblings..], |child| std::cmp::Reverse(place[child]));
        Some(next)
    })
}

/// The entries of a hint node, such as `unroll.count=4`.
pub(crate) fn hint_words(context: &Context, node: Meta) -> Vec<String> {
    if matches!(context[node], MetaData::Undefined(_)) {
        return vec![describe_hints(context, node)];
    }
    decode_hints(context, node).map(|hint| hint.to_string()).collect()
}

/// The hints that all latches of a loop carry.
pub(crate) fn effective_hints(context: &Context, hint: LoopHint) -> Vec<String> {
    if let LoopHint::Whole(node) = hint { hint_words(context, node) } else { Vec::new() }
}
