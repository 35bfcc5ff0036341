//! How often each block runs for each call of the function (Wu and Larus, 1994).
//!
//! Each loop, innermost first, is given one entry. What comes back to its header says how often it goes round, and the
//! loop around it then sees only its exits. What goes round an irreducible cycle is not counted a second time.

use backedge_ir::{Block, Body, Context, Edge};
use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use crate::{Loop, LoopForest, edge_probabilities, reverse_postorder};

/// How often a loop that is never left is taken to run.
const ENDLESS: f64 = 4096.0;

/// How often each edge is taken. An unreachable block's edges never are.
#[derive(Clone, Debug, Default)]
pub struct BlockFrequencies {
    blocks: SecondaryMap<Block, f64>,
    edges: SecondaryMap<Block, SmallVec<[f64; 2]>>,
}

impl BlockFrequencies {
    /// Estimates the frequencies of `body`, in which the entry has 1.
    pub fn new(context: &Context, body: &Body, loops: &LoopForest) -> Self {
        let (order, entry) = (reverse_postorder(body), body.entry());
        let region_of = |block: Block| {
            let around = loops.headed_by(block).map_or_else(|| loops.innermost(block), |own| loops.parent(own));
            around.map_or(entry, |around| around.header)
        };
        let mut members = SecondaryMap::<Block, Vec<Block>>::new();
        order[1..].iter().for_each(|&block| members[region_of(block)].push(block));

        // For each entry into the region around it, how often a block or a whole loop is entered.
        let mut entered = SecondaryMap::<Block, f64>::new();
        let mut trips = SecondaryMap::<Block, f64>::with_default(1.0);
        let mut exits = SecondaryMap::<Block, Vec<(Block, f64)>>::new();
        let mut result = Self::default();
        for &block in &order {
            result.edges[block] = edge_probabilities(context, body, loops, block).into_iter().collect();
        }
        for &header in order.iter().rev().filter(|&&block| block == entry || loops.headed_by(block).is_some()) {
            let (mut returning, mut leaving) = (0.0, Vec::new());
            for &block in [header].iter().chain(&members[header]) {
                let (mass, mut ways) = if block == header {
                    (1.0, Vec::new())
                } else {
                    (entered[block], std::mem::take(&mut exits[block]))
                };
                if block == header || loops.headed_by(block).is_none() {
                    ways.extend(body.successors(block).zip(result.edges[block].iter().copied()));
                }
                for (to, share) in ways {
                    if to == header {
                        returning += mass * share;
                    } else if header == entry || loops.contains(Loop { header }, to) {
                        entered[to] += mass * share;
                    } else {
                        leaving.push((to, mass * share));
                    }
                }
            }
            trips[header] = if returning < 1.0 && !leaving.is_empty() { 1.0 / (1.0 - returning) } else { ENDLESS };
            exits[header] = leaving.into_iter().map(|(to, mass)| (to, mass * trips[header])).collect();
        }

        for &block in &order {
            let frequency =
                if block == entry { 1.0 } else { result.blocks[region_of(block)] * entered[block] * trips[block] };
            // A deep nest would otherwise reach infinity, of which no share can be taken.
            result.blocks[block] = frequency.min(f64::MAX / ENDLESS);
            result.edges[block].iter_mut().for_each(|share| *share *= result.blocks[block]);
        }
        result
    }

    /// How often `block` runs.
    pub fn of_block(&self, block: Block) -> f64 {
        self.blocks[block]
    }

    /// How often `edge` is taken.
    pub fn of_edge(&self, edge: Edge) -> f64 {
        self.edges[edge.from].get(edge.index as usize).copied().unwrap_or(0.0)
    }

    /// Says how often each edge out of a new or changed `block` is taken.
    pub fn set_edges(&mut self, block: Block, frequencies: impl IntoIterator<Item = f64>) {
        self.edges[block] = frequencies.into_iter().collect();
        self.blocks[block] = self.edges[block].iter().sum();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Dominators;

    fn frequencies(ir: &str) -> Vec<String> {
        let module = backedge_ir::read(ir).unwrap();
        let body = &module.bodies[0];
        let found = BlockFrequencies::new(&module.context, body, &LoopForest::new(body, &Dominators::new(body)));
        body.blocks().map(|block| format!("{:.2}", found.of_block(block))).collect()
    }

    #[test]
    fn weights_multiply_through_a_nest_and_what_enters_leaves() {
        let ir = r#"define void @f(i1 %c) {
            entry: br label %outer
            outer: br label %inner
            inner: br i1 %c, label %inner, label %latch, !prof !0
            latch: br i1 %c, label %outer, label %exit, !prof !1
            exit: ret void
            dead: br label %exit
            }
            !0 = !{!"branch_weights", i32 9, i32 1}
            !1 = !{!"branch_weights", i32 3, i32 1}"#;
        assert_eq!(frequencies(ir), ["1.00", "4.00", "40.00", "4.00", "1.00", "0.00"]);
    }

    #[test]
    fn without_weights_loops_go_round_pointers_differ_and_nothing_fails() {
        let ir = "define void @f(ptr %p, i1 %c) {
            entry: %null = icmp eq ptr %p, null
              br i1 %null, label %exit, label %loop
            loop: br i1 %c, label %fail, label %latch
            latch: br i1 %c, label %loop, label %exit
            fail: unreachable
            exit: ret void
            }";
        assert_eq!(frequencies(ir), ["1.00", "20.00", "20.00", "0.00", "1.00"]);
    }
}
