//! Leading edges to several blocks through one, which remembers where each was going.

use backedge_ir::{Block, Edge, Inst, Int, Opcode, Position, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Editor;
use crate::Derived;

impl Editor<'_, '_> {
    /// Routes `edges`, which lead to two blocks or more, through a new block called `name`.
    /// No edge is an `indirectbr`'s, and no target is a pad.
    pub fn insert_hub(&mut self, edges: &[Edge], name: &str) -> Block {
        // The hub may not become the latch of several loops, which could then not have different hints.
        for &edge in edges {
            let target = self.body.target(edge);
            if self.dominators().is_back_edge(edge.from, target) {
                self.split_edge(edge, Derived::CriticalEdge(edge.from.into(), target.into()));
            }
        }
        let edges = self.with_distinct_sources(edges);
        let sources: Vec<_> = edges.iter().map(|edge| edge.from).collect();
        let mut targets: Vec<_> = edges.iter().map(|&edge| self.body.target(edge)).collect();
        targets.sort_unstable();
        targets.dedup();
        let top =
            sources.iter().copied().reduce(|one, other| self.dominators().common(one, other)).expect("there are edges");
        let dominated: Vec<_> = self.dominators().subtree(top).collect();

        let hub = self.add_block(Derived::Plain(name), targets[0], Some(targets[0]));
        let end = Position::Before(self.body.terminator(hub));
        let (ty, width) = if targets.len() == 2 { (Type::I1, 1) } else { (Type::I32, 32) };
        let choice = self.create_phi(ty, Derived::Plain("Guard"), end);
        let numbers: Vec<Value> =
            (0..targets.len()).map(|index| self.context.int(Int::new(width, index as u64)).into()).collect();
        let mut moved = FxHashMap::<Inst, Inst>::default();
        let mut originals = FxHashMap::default();
        for phi in targets.iter().flat_map(|&target| self.phis(target)).collect::<Vec<_>>() {
            let ty = self.body[phi].ty;
            let twin = self.create_phi(ty, Derived::from(phi, ".moved"), end);
            moved.insert(phi, twin);
            originals.insert(twin, (phi, self.poison_like(phi)));
        }
        let (opcode, operands) = match targets[..] {
            [zero, one] => (Opcode::CondBr, vec![choice.into(), one.into(), zero.into()]),
            _ => {
                let cases = numbers.iter().zip(&targets).skip(1).flat_map(|(&number, &target)| [number, target.into()]);
                (Opcode::Switch, [choice.into(), targets[0].into()].into_iter().chain(cases).collect())
            }
        };
        self.set_terminator(hub, opcode, &operands, |_, phi| moved[&phi].into());

        for edge in edges {
            let target = self.body.target(edge);
            let number = numbers[targets.binary_search(&target).expect("the target was listed")];
            self.redirect(edge, hub, |view, twin| match originals.get(&twin) {
                Some(&(phi, _)) if view.body().block_of(phi) == target => {
                    view.body().incoming_from(phi, edge.from).expect("the edge had an input")
                }
                Some(&(_, poison)) => poison,
                None => number,
            });
        }
        self.repair_dominance(&dominated);
        hub
    }

    /// A phi can tell edges apart only by their sources, and an `invoke`'s result exists only beyond its edge.
    fn with_distinct_sources(&mut self, edges: &[Edge]) -> Vec<Edge> {
        let mut seen = FxHashSet::default();
        let separate = |&edge: &Edge| {
            if seen.insert(edge.from) && self.body[self.body.terminator(edge.from)].ty == Type::VOID {
                return edge;
            }
            let name = Derived::CriticalEdge(edge.from.into(), self.body.target(edge).into());
            Edge { from: self.split_edge(edge, name), index: 0 }
        };
        edges.iter().map(separate).collect()
    }

    /// New paths may go round a definition in `blocks`. No run takes them to a use, so poison comes in along them.
    fn repair_dominance(&mut self, blocks: &[Block]) {
        let (body, dominators) = (self.body(), self.dominators());
        let is_bypassed =
            |&inst: &Inst| body.uses(inst).any(|operand| !dominators.dominates_use(body, inst.into(), operand));
        for inst in blocks
            .iter()
            .filter(|&&block| body.has_block(block))
            .flat_map(|&block| body.insts(block))
            .filter(is_bypassed)
            .collect::<Vec<_>>()
        {
            self.repair_ssa(inst, &[]);
        }
    }
}
