//! Whether a block or an edge has a role, and the evidence. Every block is reachable.

use backedge_analysis::{Loop, headers_of_latch, retreating_edges};
use backedge_ir::Block;

use crate::facts::Facts;

pub(super) struct Verdict {
    pub holds: bool,
    /// Whether it has a part of what the role takes, but not all.
    pub is_tempting: bool,
    pub why: String,
}

fn yes(why: String) -> Verdict {
    Verdict { holds: true, is_tempting: false, why }
}

fn no(why: String) -> Verdict {
    Verdict { holds: false, is_tempting: false, why }
}

fn nearly(why: String) -> Verdict {
    Verdict { holds: false, is_tempting: true, why }
}

pub(super) fn dominator(facts: &Facts<'_>, block: Block, of: Block) -> Verdict {
    let (name, target) = (facts.name(block), facts.name(of));
    if block == of {
        yes(format!("{name} dominates itself, as every block does."))
    } else if facts.dominators.dominates(block, of) {
        yes(format!("{name} dominates {target}: without it, no path leads there from the entry."))
    } else {
        let why = format!("{name} does not dominate {target}: {}.", facts.detour(of, block));
        if facts.path(block, of, None).is_some() { nearly(why) } else { no(why) }
    }
}

pub(super) fn back_edge(facts: &Facts<'_>, from: Block, to: Block) -> Verdict {
    let (source, target) = (facts.name(from), facts.name(to));
    if facts.dominators.is_back_edge(from, to) {
        return yes(format!("{source} → {target} is a back edge: {target} dominates {source}."));
    }
    let why = format!(
        "{source} → {target} is no back edge, since {target} does not dominate {source}: {}.",
        facts.detour(from, to)
    );
    if retreating_edges(facts.body).contains(&(from, to)) { nearly(why) } else { no(why) }
}

pub(super) fn header(facts: &Facts<'_>, block: Block) -> Verdict {
    let name = facts.name(block);
    if let Some(latch) = facts.body.predecessors(block).find(|&from| facts.dominators.is_back_edge(from, block)) {
        yes(format!("{name} is a header: it dominates {}, which branches back to it.", facts.name(latch)))
    } else if let Some((from, _)) = retreating_edges(facts.body).into_iter().find(|&(_, to)| to == block) {
        let (source, detour) = (facts.name(from), facts.detour(from, block));
        nearly(format!(
            "{name} is not a header. {source} branches back to it, but {detour}, so the cycle has another way in."
        ))
    } else if block == facts.body.entry() {
        no(format!("{name} is not a header: nothing branches to it."))
    } else {
        let sources = facts.names(facts.body.predecessors(block));
        no(format!("{name} is not a header: it is reached from {sources}, which it does not dominate."))
    }
}

pub(super) fn latch(facts: &Facts<'_>, block: Block) -> Verdict {
    let name = facts.name(block);
    if let Some(header) = headers_of_latch(facts.body, &facts.dominators, block).next() {
        return yes(format!("{name} is a latch: its edge goes to {}, which dominates it.", facts.name(header)));
    }
    if let Some((_, to)) = retreating_edges(facts.body).into_iter().find(|&(from, _)| from == block) {
        let (target, detour) = (facts.name(to), facts.detour(block, to));
        return nearly(format!(
            "{name} is not a latch: its edge goes to {target}, which does not dominate it, since {detour}."
        ));
    }
    let targets = facts.names(facts.body.successors(block));
    no(match facts.body.unique_successor(block) {
        _ if targets.is_empty() => format!("{name} is not a latch: no edge leaves it."),
        Some(_) => format!("{name} is not a latch: its edge goes to {targets}, which does not dominate it."),
        None => format!("{name} is not a latch: its edges go to {targets}, which do not dominate it."),
    })
}

pub(super) fn in_loop(facts: &Facts<'_>, block: Block, header: Block) -> Verdict {
    let (name, head, way_back) = (facts.name(block), facts.name(header), facts.path(block, header, None));
    if block == header {
        yes(format!("{name} is in the loop: it is its header."))
    } else if let Some(path) = way_back.as_ref().filter(|_| facts.forest.contains(Loop { header }, block)) {
        yes(format!("{name} is in the loop: {head} dominates it, and it leads back there, as in {path}."))
    } else if !facts.dominators.dominates(header, block) {
        no(format!("{name} is not in the loop, since {head} does not dominate it: {}.", facts.detour(block, header)))
    } else if way_back.is_some() {
        nearly(format!(
            "{name} is not in the loop: it leads to {head} only by entering the loop afresh, not along a back edge."
        ))
    } else {
        nearly(format!("{name} is not in the loop: {head} dominates it, but no path leads back from it."))
    }
}

/// The innermost loop that an edge leaves.
fn left_by(facts: &Facts<'_>, from: Block, to: Block) -> Option<Loop> {
    facts.forest.innermost(from).filter(|&of| !facts.forest.contains(of, to))
}

/// A loop that `block` is exiting, with the exit.
fn way_out(facts: &Facts<'_>, block: Block) -> Option<[String; 2]> {
    facts.body.successors(block).find_map(|to| Some([facts.name(left_by(facts, block, to)?.header), facts.name(to)]))
}

pub(super) fn exiting(facts: &Facts<'_>, block: Block) -> Verdict {
    let name = facts.name(block);
    match (way_out(facts, block), facts.forest.innermost(block)) {
        (Some([header, exit]), _) => {
            yes(format!("{name} is exiting: it is in the loop at {header}, and its successor {exit} is not."))
        }
        (None, Some(of)) => {
            let (targets, header) = (facts.names(facts.body.successors(block)), facts.name(of.header));
            nearly(format!("{name} is not exiting: it goes only to {targets}, inside its loop at {header}."))
        }
        (None, None) => no(format!("{name} is not exiting: it is in no loop.")),
    }
}

pub(super) fn exit(facts: &Facts<'_>, block: Block) -> Verdict {
    let name = facts.name(block);
    if let Some((from, of)) = facts.body.predecessors(block).find_map(|from| Some((from, left_by(facts, from, block)?)))
    {
        let (source, header) = (facts.name(from), facts.name(of.header));
        yes(format!(
            "{name} is an exit block: {source} branches to it from the loop at {header}, and it is outside that loop."
        ))
    } else if let Some([header, exit]) = way_out(facts, block) {
        nearly(format!(
            "{name} is exiting, not an exit: it is inside the loop at {header}. The exit is the other end of its edge, {exit}."
        ))
    } else {
        no(format!("{name} is not an exit block: no edge leaves a loop for it."))
    }
}

pub(super) fn preheader(facts: &Facts<'_>, block: Block) -> Verdict {
    let (Facts { body, forest, .. }, name) = (facts, facts.name(block));
    let mut headed = body.successors(block).filter_map(|to| forest.headed_by(to));
    let Some(of) = headed.clone().find(|&of| !forest.contains(of, block)) else {
        return no(match headed.next() {
            Some(of) => {
                format!("{name} is not a preheader: it branches to {} from inside that loop.", facts.name(of.header))
            }
            None => format!("{name} is not a preheader: it branches to no loop's header."),
        });
    };
    let header = facts.name(of.header);
    if forest.preheader(body, of) == Some(block) {
        return yes(format!("{name} is a preheader: only it enters the loop at {header}, and it leads nowhere else."));
    }
    let rivals = facts.names(forest.entering_edges(body, of).map(|edge| edge.from).filter(|&from| from != block));
    let elsewhere = facts.names(body.successors(block).filter(|&to| to != of.header));
    let flaw = match () {
        () if !rivals.is_empty() => format!("the loop is also entered from {rivals}"),
        () if !elsewhere.is_empty() => format!("it can also go to {elsewhere}"),
        () => "it does not end in a plain jump".into(),
    };
    nearly(format!("{name} is not a preheader: it enters the loop at {header}, but {flaw}."))
}

pub(super) fn critical_edge(facts: &Facts<'_>, from: Block, to: Block) -> Verdict {
    let (body, source, target) = (facts.body, facts.name(from), facts.name(to));
    let (ways_out, ways_in) = (body.successors(from).len(), body.predecessors(to).len());
    if body.edges_from(from).any(|(edge, it)| it == to && body.is_critical(edge)) {
        return yes(format!(
            "{source} → {target} is critical: {source} has {ways_out} edges out, and {target} has {ways_in} edges in."
        ));
    }
    let flaw = if ways_out == 1 { format!("out of {source}") } else { format!("into {target}") };
    let why = format!(
        "{source} → {target} is not critical: it is the only edge {flaw}, so code for it can go in that block."
    );
    if ways_out.max(ways_in) > 1 { nearly(why) } else { no(why) }
}
