//! Building SSA form for one variable: which value reaches which block, and the phis that this takes.
//!
//! Every join between the uses and the definitions starts as a phi, and those that merge nothing are dropped before any
//! is made (Braun and others, 2013, without the recursion). The work is proportional to the variable's live range.

use std::collections::VecDeque;

use backedge_ir::{Block, Inst, Opcode, Position, Type, Use, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Editor;
use crate::{Derived, View};

/// Something that has different values at different places.
pub trait Variable {
    /// The type of its values.
    fn ty(&self) -> Type;

    /// Its value on leaving `block`, if the block decides that.
    fn defined_in(&self, view: &View<'_>, block: Block) -> Option<Value>;

    /// Its value on entering the function, and in unreachable code.
    fn initial(&self) -> Value;

    /// The name of the phi that is made after `count` others.
    fn phi_name(&self, count: usize) -> Derived<'_>;

    /// Whether `block` gets a phi even if all its inputs are the same.
    fn insists_on_phi(&self, _view: &View<'_>, _block: Block) -> bool {
        false
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    Value(Value),
    /// Whatever enters the block of this node.
    Node(usize),
}

/// A block into which the variable is live.
struct Node {
    block: Block,
    /// The node itself, for as long as it needs a phi.
    entering: Source,
    /// What comes in over each edge from a reachable block.
    inputs: SmallVec<[Source; 2]>,
    /// Nodes that need a phi only as long as this one does.
    dependents: SmallVec<[usize; 2]>,
    phi: Option<Inst>,
}

#[derive(Default)]
struct LiveRange {
    nodes: Vec<Node>,
    by_block: FxHashMap<Block, usize>,
}

/// A variable whose definitions are simply listed.
pub struct Definitions<'a> {
    pub ty: Type,
    pub initial: Value,
    /// Its value on leaving each block that decides it.
    pub leaving: FxHashMap<Block, Value>,
    /// What its phis are called. A [`Derived::Version`] counts up from 0.
    pub name: Derived<'a>,
}

impl Variable for Definitions<'_> {
    fn ty(&self) -> Type {
        self.ty
    }

    fn defined_in(&self, _: &View<'_>, block: Block) -> Option<Value> {
        self.leaving.get(&block).copied()
    }

    fn initial(&self) -> Value {
        self.initial
    }

    fn phi_name(&self, count: usize) -> Derived<'_> {
        if let Derived::Version(origin, _) = self.name { Derived::Version(origin, count) } else { self.name }
    }
}

impl Editor<'_, '_> {
    /// `original` has been copied, and each of `copies` is what stands for it on leaving a block. Makes every use
    /// outside its own block take the version that reaches it. Gives the new phis.
    pub fn repair_ssa(&mut self, original: Inst, copies: &[(Block, Value)]) -> Vec<Inst> {
        let home = self.body.block_of(original);
        let is_elsewhere = |&operand: &Use| self.body.block_of_use(operand) != home;
        let (uses, debug_uses): (Vec<_>, Vec<_>) = (
            self.body.uses(original).filter(is_elsewhere).collect(),
            self.body.debug_uses(original).filter(is_elsewhere).collect(),
        );
        if uses.is_empty() && debug_uses.is_empty() {
            return Vec::new();
        }
        let leaving = copies.iter().copied().chain([(home, original.into())]).collect();
        let versions = Definitions {
            ty: self.body[original].ty,
            initial: self.poison_like(original),
            leaving,
            name: Derived::from(original, ""),
        };
        let mut open = Vec::new();
        for operand in uses {
            match versions
                .leaving
                .get(&self.body.block_of_use(operand))
                .filter(|_| self.body.opcode(operand.user) == Opcode::Phi)
            {
                Some(&value) => self.set_operand(operand, value),
                None => open.push(operand),
            }
        }
        for operand in debug_uses {
            if !self.dominators().dominates(home, self.body.block_of(operand.user)) {
                self.set_operand(operand, versions.initial);
            }
        }
        let blocks: Vec<_> = open.iter().map(|&operand| self.body.block_of_use(operand)).collect();
        let (values, phis) = self.values_on_entry(&versions, &blocks);
        open.into_iter().zip(values).for_each(|(operand, value)| self.set_operand(operand, value));
        phis
    }

    /// The value of `variable` on entering each of `blocks`, and the phis that were made for that.
    pub fn values_on_entry(&mut self, variable: &dyn Variable, blocks: &[Block]) -> (Vec<Value>, Vec<Inst>) {
        let mut range = LiveRange::default();
        range.reserve(self.body.block_id_limit().min(USUAL_BLOCKS));
        let wanted: Vec<_> = blocks.iter().map(|&block| range.node(block)).collect();
        range.flood(self, variable);
        range.drop_needless_phis(self, variable);

        let mut joins: Vec<_> =
            (0..range.nodes.len()).filter(|&node| range.nodes[node].entering == Source::Node(node)).collect();
        joins.sort_unstable_by_key(|&node| range.nodes[node].block);
        let mut phis = Vec::with_capacity(joins.len());
        for &node in &joins {
            let phi =
                self.create_phi(variable.ty(), variable.phi_name(phis.len()), Position::Start(range.nodes[node].block));
            range.nodes[node].phi = Some(phi);
            phis.push(phi);
        }
        for (&node, &phi) in joins.iter().zip(&phis) {
            let mut inputs = std::mem::take(&mut range.nodes[node].inputs).into_iter();
            for from in self.body.predecessors(range.nodes[node].block).collect::<SmallVec<[_; 4]>>() {
                let input = if self.dominators().is_reachable(from) { inputs.next() } else { None };
                let value = input.map_or_else(|| self.poison_like(phi), |input| range.value(input));
                self.add_incoming(phi, value, from);
            }
        }
        (wanted.into_iter().map(|node| range.value(Source::Node(node))).collect(), phis)
    }
}

/// How many blocks most variables are live in.
const USUAL_BLOCKS: usize = 28;

impl LiveRange {
    fn reserve(&mut self, blocks: usize) {
        self.nodes.reserve(blocks);
        self.by_block.reserve(blocks);
    }

    fn node(&mut self, block: Block) -> usize {
        *self.by_block.entry(block).or_insert_with(|| {
            let entering = Source::Node(self.nodes.len());
            self.nodes.push(Node { block, entering, inputs: SmallVec::new(), dependents: SmallVec::new(), phi: None });
            self.nodes.len() - 1
        })
    }

    /// Walks backwards from the nodes there are, as far as the definitions.
    fn flood(&mut self, view: &View<'_>, variable: &dyn Variable) {
        let (body, dominators) = (view.body(), view.dominators());
        let mut done = 0;
        while let Some(&Node { block, .. }) = self.nodes.get(done) {
            for from in body.predecessors(block).filter(|&from| dominators.is_reachable(from)) {
                let input =
                    variable.defined_in(view, from).map_or_else(|| Source::Node(self.node(from)), Source::Value);
                self.nodes[done].inputs.push(input);
            }
            if self.nodes[done].inputs.is_empty() {
                self.nodes[done].entering = Source::Value(variable.initial());
            }
            done += 1;
        }
    }

    fn drop_needless_phis(&mut self, view: &View<'_>, variable: &dyn Variable) {
        let mut queue: VecDeque<_> = (0..self.nodes.len()).collect();
        // Blocks mostly come after their predecessors, and settling those first saves a second look.
        queue.make_contiguous().sort_unstable_by_key(|&node| self.nodes[node].block);
        while let Some(node) = queue.pop_front() {
            if self.nodes[node].entering != Source::Node(node) || variable.insists_on_phi(view, self.nodes[node].block)
            {
                continue;
            }
            match self.two_different_inputs(node) {
                (only, None) => {
                    self.nodes[node].entering = only;
                    queue.extend(self.nodes[node].dependents.drain(..));
                }
                (one, Some(other)) => {
                    for witness in [one, other] {
                        if let Source::Node(witness) = witness {
                            self.nodes[witness].dependents.push(node);
                        }
                    }
                }
            }
        }
    }

    /// Leaves out what comes round from the node itself.
    fn two_different_inputs(&mut self, node: usize) -> (Source, Option<Source>) {
        let mut inputs = (0..self.nodes[node].inputs.len())
            .map(|index| self.resolve(self.nodes[node].inputs[index]))
            .filter(|&input| input != Source::Node(node));
        let first = inputs.next().expect("a path leads from the entry to a reachable block");
        (first, inputs.find(|&input| input != first))
    }

    /// Follows `source` to a value or to a node that still needs a phi.
    fn resolve(&mut self, source: Source) -> Source {
        let mut end = source;
        while let Source::Node(node) = end
            && self.nodes[node].entering != end
        {
            end = self.nodes[node].entering;
        }
        let mut current = source;
        while let Source::Node(node) = current
            && current != end
        {
            current = std::mem::replace(&mut self.nodes[node].entering, end);
        }
        end
    }

    fn value(&mut self, source: Source) -> Value {
        match self.resolve(source) {
            Source::Value(value) => value,
            Source::Node(node) => self.nodes[node].phi.expect("the phis have been made").into(),
        }
    }
}
