//! The part of a body that is to be matched, with what the matching needs to know of it.

use std::hash::{Hash, Hasher};

use backedge_analysis::{Dominators, Loop, LoopForest};
use backedge_ir::{Block, Body, ConstKind, Context, Detail, Inst, Name, Opcode, Value};
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHasher;

/// How far a fingerprint looks through operands.
pub(super) const DEEPEST: usize = 2;

pub(super) struct Side<'a> {
    pub body: &'a Body,
    pub loops: LoopForest,
    /// In the order of the function, as far as that can be told.
    pub blocks: Vec<Block>,
    /// Those of `blocks`, without debug information.
    pub insts: SecondaryMap<Block, Vec<Inst>>,
    /// How many loops are around each block; for a part, how many of those inside it.
    pub depth: SecondaryMap<Block, u32>,
    /// For each instruction, a hash of itself, of that and its operands', and so on.
    pub prints: SecondaryMap<Inst, [u64; DEEPEST + 1]>,
}

impl<'a> Side<'a> {
    pub fn whole(context: &Context, body: &'a Body) -> Self {
        let loops = LoopForest::new(body, &Dominators::new(body));
        let mut blocks: Vec<_> = body.blocks().collect();
        if body.is_fragment() {
            in_numeric_order(body, &mut blocks[1..]);
        }
        let (mut insts, mut prints) = (SecondaryMap::<_, Vec<_>>::new(), SecondaryMap::<_, [u64; DEEPEST + 1]>::new());
        for &block in &blocks {
            insts[block] = body.insts(block).filter(|&inst| !is_debug_call(context, body, inst)).collect();
            insts[block].iter().for_each(|&inst| prints[inst][0] = own_print(body, inst));
        }
        let mut side = Self { body, loops, blocks, insts, depth: SecondaryMap::new(), prints };
        let outermost: Vec<_> = side.loops.loops().filter(|&of| side.loops.parent(of).is_none()).collect();
        side.measure(outermost);
        side
    }

    /// Only `of`, with its preheader and its exits.
    pub fn narrow_to(&mut self, of: Loop, preheader: Option<Block>) {
        let mut is_kept = SecondaryMap::<Block, bool>::new();
        let inside = self.loops.blocks(of);
        for block in inside.clone().flat_map(|block| self.body.successors(block)).chain(inside).chain(preheader) {
            is_kept[block] = !self.body.is_external(block);
        }
        self.blocks.retain(|&block| is_kept[block]);
        self.depth.clear();
        self.measure(vec![of]);
    }

    /// Works out the depths from `outermost` in, and the fingerprints that look at operands.
    fn measure(&mut self, outermost: Vec<Loop>) {
        let mut stack: Vec<_> = outermost.into_iter().map(|of| (of, 1)).collect();
        while let Some((of, depth)) = stack.pop() {
            self.loops.own_blocks(of).for_each(|block| self.depth[block] = depth);
            stack.extend(self.loops.children(of).map(|child| (child, depth + 1)));
        }
        let mut is_inside = SecondaryMap::<Block, bool>::new();
        self.blocks.iter().for_each(|&block| is_inside[block] = true);
        for level in 1..=DEEPEST {
            for &inst in self.blocks.iter().flat_map(|&block| &self.insts[block]) {
                let inner = self.body.operands(inst).iter().filter_map(|operand| operand.as_inst());
                let inner = inner.filter(|&operand| is_inside[self.body.block_of(operand)]);
                // A sum, since passes swap operands and reorder the inputs of phis.
                let operands = inner.map(|operand| self.prints[operand][level - 1]).fold(0, u64::wrapping_add);
                self.prints[inst][level] = hash((self.prints[inst][0], operands));
            }
        }
    }

    pub fn all_insts(&self) -> impl Iterator<Item = Inst> + Clone {
        self.blocks.iter().flat_map(|&block| self.insts[block].iter().copied())
    }

    pub fn is_header(&self, block: Block) -> bool {
        self.loops.headed_by(block).is_some()
    }

    pub fn is_back_edge(&self, from: Block, to: Block) -> bool {
        self.loops.headed_by(to).is_some_and(|of| self.loops.contains(of, from))
    }

    /// The headers that `block` is a latch of.
    pub fn headers_after(&self, block: Block) -> impl Iterator<Item = Block> {
        self.body.successors(block).filter(move |&to| self.is_back_edge(block, to))
    }

    /// What `block` does besides merging values and branching.
    pub fn work(&self, block: Block) -> impl Iterator<Item = Inst> {
        let all = &self.insts[block];
        all[..all.len().saturating_sub(1)].iter().copied().filter(|&inst| self.body.opcode(inst) != Opcode::Phi)
    }
}

/// Numbers ascend through a function, whatever the order in which a loop or a diff prints its blocks.
fn in_numeric_order(body: &Body, blocks: &mut [Block]) {
    let number = |&block: &Block| if let Name::Number(number) = body.name(block) { Some(number) } else { None };
    if blocks.iter().all(|block| number(block).is_some()) {
        tiny_sort::stable::sort_by_key(blocks, number);
    }
}

/// Before LLVM 19, debug information was calls.
fn is_debug_call(context: &Context, body: &Body, inst: Inst) -> bool {
    let is_debug = |operand: &Value| match operand.as_const().map(|constant| &context[constant].kind) {
        Some(&ConstKind::Global(global)) => {
            matches!(context[global].name, Name::Text(name) if context[name].starts_with("llvm.dbg."))
        }
        _ => false,
    };
    body.opcode(inst) == Opcode::Call && !body.is_used(inst) && body.operands(inst).iter().any(is_debug)
}

/// Leaves out flags, alignment and attributes, which passes add as they learn.
fn own_print(body: &Body, inst: Inst) -> u64 {
    let data = &body[inst];
    let detail = if matches!(data.detail, Detail::Call(_) | Detail::Access(_)) { Detail::None } else { data.detail };
    let constants = body.operands(inst).iter().filter_map(|operand| operand.as_const()).map(hash);
    hash((data.opcode, data.ty, detail, constants.fold(0, u64::wrapping_add)))
}

/// Only whether two of these are equal is ever asked, so it does not matter that they differ between platforms.
pub(super) fn hash(value: impl Hash) -> u64 {
    let mut hasher = FxHasher::default();
    value.hash(&mut hasher);
    // The hasher's last step is nearly linear, which would make sums of hashes collide.
    let raw = hasher.finish();
    (raw ^ raw >> 15).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29)
}
