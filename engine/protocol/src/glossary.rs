//! What the words mean. The graph's pills, the timeline's lanes, the lessons and the glossary all read this table.

/// A word and its definition.
#[derive(Debug, PartialEq, Eq)]
pub struct Term {
    /// Its name first, and then the other ways to write it, with `|` between them.
    spellings: &'static str,
    /// A sentence or two.
    pub meaning: &'static str,
    /// The file of the lesson that teaches it, without `.md`.
    pub lesson: &'static str,
}

impl Term {
    /// The term that is spelled `word`, in any case, or whose plural that is.
    pub fn named(word: &str) -> Option<&'static Self> {
        let stems = [Some(word), word.strip_suffix('s'), word.strip_suffix("es")];
        let has = |term: &&Self, stem: &str| term.spellings().any(|spelling| spelling.eq_ignore_ascii_case(stem));
        stems.into_iter().flatten().find_map(|stem| GLOSSARY.iter().find(|term| has(term, stem)))
    }

    /// The spelling that the glossary lists it under.
    pub fn name(&self) -> &'static str {
        self.spellings().next().unwrap_or_default()
    }

    fn spellings(&self) -> impl Iterator<Item = &'static str> {
        self.spellings.split('|')
    }
}

/// The definition of a word that the product itself uses.
pub fn meaning_of(word: &str) -> &'static str {
    Term::named(word).expect("the glossary has each role and property").meaning
}

const fn term(spellings: &'static str, lesson: &'static str, meaning: &'static str) -> Term {
    Term { spellings, meaning, lesson }
}

/// In alphabetical order.
#[rustfmt::skip]
pub const GLOSSARY: &[Term] = &[
    term("back edge", "loops", "An edge whose target dominates its source. It leads from a latch back to the header."),
    term("basic block|block", "blocks", "Instructions that run from the first to the last, with no way in or out between them."),
    term("canonical form", "rotation", "The shape that loop passes count on: simplified form and LCSSA, and for many of them rotation."),
    term("control-flow graph|CFG", "blocks", "A function's blocks, with an edge wherever one can branch to another."),
    term("countable", "trip-counts", "The number of trips is known on entering the loop."),
    term("critical edge|critical", "critical-edges", "An edge from a block with several successors to a block with several predecessors. Neither end can take code meant for this edge alone."),
    term("cycle entry", "irreducible", "One of several ways into an irreducible cycle."),
    term("decline|declined", "blocks", "A transform that a pass considered and refused, with its reason."),
    term("dedicated exit", "dedicated-exits", "An exit block that only the loop branches to, so code can be sunk into it."),
    term("dominance frontier|frontier", "dominators", "Where a block's dominance ends: the blocks that it does not strictly dominate, though it dominates one of their predecessors. Phis go there."),
    term("dominator|dominate|dominated", "dominators", "One block dominates another if every path from the entry to the second goes through the first."),
    term("dominator tree", "dominators", "The tree in which each block hangs from its nearest dominator, other than itself."),
    term("edge", "blocks", "A way from the end of one block to the start of another."),
    term("exit block|exit", "loops", "A block outside a loop, with an edge from it."),
    term("exiting block|exiting", "loops", "A block in a loop, with an edge out of it."),
    term("guard", "rotation", "The test before a rotated loop, which skips it when it would make no trip."),
    term("GVN", "critical-edges", "Global value numbering: the pass that finds values and loads which are already available, and uses those."),
    term("hardware loop|hardware loop possible", "trip-counts", "A loop whose trips the target counts itself, in place of a compare and a branch."),
    term("header", "loops", "The only way into its loop. It dominates all of the loop's blocks."),
    term("hoist|hoisted|hoisting", "preheaders", "To move an instruction to an earlier block, usually out of a loop."),
    term("induction variable", "trip-counts", "A value that changes by the same amount on every trip."),
    term("invariant", "preheaders", "The same on every trip of the loop."),
    term("irreducible cycle|irreducible", "irreducible", "A cycle with several ways in. It has no header, so loop passes ignore it."),
    term("jump threading", "d36404", "Sending a path straight to where a later branch is known to take it, through a copy of the blocks between."),
    term("latch", "loops", "A block of a loop that branches back to the header."),
    term("LCSSA", "lcssa", "Loop-closed SSA: the loop's values are used outside it only through phis in its exit blocks."),
    term("LICM", "preheaders", "Loop-invariant code motion: the pass that hoists and sinks instructions out of loops."),
    term("loop hint|hint", "hints", "A request to the loop passes, in an !llvm.loop node. They see it only if every latch carries the same node."),
    term("loop manager|loop adaptor", "d17442", "What loop(...) stands for. It establishes simplified form and LCSSA, and runs all of its passes on one loop before the next, innermost first."),
    term("natural loop|loop", "loops", "A header, and the blocks that it dominates and that lead back to it."),
    term("phi", "blocks", "An instruction at the top of a block that takes its value from the edge along which control came."),
    term("PRE", "critical-edges", "Partial redundancy elimination: a value that is at hand on some edges into a block is computed on the others, and a phi replaces it."),
    term("predecessor", "blocks", "A block with an edge to this one."),
    term("preheader", "preheaders", "The only block that enters the loop. It leads nowhere else, so code can be hoisted into it."),
    term("recurrence", "trip-counts", "Scalar evolution's formula for an induction variable: {start,+,step}."),
    term("reducible", "irreducible", "The header is the only way in. Loop passes ignore a cycle with several."),
    term("rotated|rotation", "rotation", "The single latch also exits the loop, as in a do-while."),
    term("scalar evolution", "trip-counts", "The analysis that describes how integers and addresses change from trip to trip."),
    term("simplified form", "single-latch", "A preheader, a single latch and dedicated exits: what loop-simplify establishes."),
    term("single latch", "single-latch", "Exactly one edge leads back to the header."),
    term("sink|sunk|sinking", "dedicated-exits", "To move an instruction to a later block, usually out of a loop."),
    term("speculate|speculated|speculation", "d89479", "To run an instruction on paths that did not run it before. It must be harmless there."),
    term("SSA", "blocks", "Static single assignment: each value has one definition, which dominates its uses."),
    term("stranded hint|stranded", "hints", "An !llvm.loop node on a branch that is no latch, so no pass reads it."),
    term("successor", "blocks", "A block that this one has an edge to."),
    term("terminator", "blocks", "The last instruction of a block, which says where control goes next."),
    term("trip count", "trip-counts", "How many times the header runs each time that the loop is entered."),
    term("unreachable", "dominators", "No path leads to the block from the entry."),
    term("unroll|unrolled|unrolling", "trip-counts", "To copy a loop's body, so that one trip does the work of several, or no loop is left."),
    term("unswitch|unswitched|unswitching", "d17442", "To move a branch on an invariant condition out of a loop, with a copy of the loop for each outcome."),
];

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn terms_are_in_order_and_each_spelling_finds_its_own() {
        assert!(GLOSSARY.is_sorted_by_key(|term| term.name().to_lowercase()));
        for term in GLOSSARY {
            term.spellings().for_each(|spelling| assert_eq!(Term::named(spelling), Some(term)));
        }
        assert_eq!(Term::named("Latches").map(Term::name), Some("latch"));
        assert_eq!(Term::named("lat"), None);
    }
}
