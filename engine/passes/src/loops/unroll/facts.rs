//! What unrolling needs to know of a loop: whether it may be copied, its size, and when its exits can be taken.

use std::ops::Deref;

use backedge_analysis::{Loop, hint_on, loop_in_reverse_postorder};
use backedge_ir::{Block, Inst, Linkage, Meta, Opcode, Type, sym};
use backedge_rewrite::{Reason, View, reasons};

use super::request::Request;
use crate::{
    copying::{code_size, why_unique},
    loops::induction::SimpleLoop,
};

reasons! {
    forbidden(of: Loop, hint: Meta) = "Do not unroll {of}", "Its hint rules that out: {hint}.";
    unique(of: Loop, inst: Inst, why: &'static str) = "Cannot unroll {of}", "Unrolling copies the loop, but {inst} {why}.";
    address_taken(of: Loop, block: Block) = "Cannot unroll {of}", "A blockaddress names {block}, and cannot name its copies too.";
    inlined_first(of: Loop, call: Inst) = "Do not unroll {of} yet", "It holds {call}, the only one of an internal function, which is better inlined first.";
    odd_latch(of: Loop, latch: Block) = "Cannot unroll {of}", "Its latch {latch} neither just jumps back nor chooses between that and an exit.";
}

/// The size of the comparison and the branch that close a loop, which unrolling does not repeat.
pub(super) const OVERHEAD: u32 = 2;

/// What is known of a loop without a walk over all that is in it.
pub(super) struct Outline {
    pub of: Loop,
    pub latch: Block,
    pub request: Request,
    pub exits: Vec<Exit>,
    /// The least constant count of any exit.
    pub trips: Option<u32>,
    pub max_trips: Option<u32>,
}

/// An outline, and what that walk finds. The loop may be copied.
pub(super) struct Facts {
    outline: Outline,
    /// In reverse postorder.
    pub blocks: Vec<Block>,
    pub inner: Vec<Loop>,
    /// Always more than [`OVERHEAD`].
    pub size: u32,
    pub call: Option<Inst>,
    /// A call that may not come under a new condition, such as that of a remainder loop.
    pub convergent: Option<Inst>,
}

impl Deref for Facts {
    type Target = Outline;

    fn deref(&self) -> &Outline {
        &self.outline
    }
}

/// A two-way test that runs on every trip.
#[derive(Clone, Copy)]
pub(super) struct Exit {
    pub block: Block,
    /// It leaves only on a trip whose number, counting from 1, is a multiple of this.
    pub multiple: u64,
    /// Whether that trip is `multiple` itself.
    pub is_exact: bool,
}

impl Outline {
    pub fn of(simple: &mut SimpleLoop<'_, '_>) -> Result<Self, Reason> {
        let (of, latch, view) = (simple.of, simple.latch, &**simple.cx);
        let (context, body, loops) = (view.context(), view.body(), view.loops());
        let request = Request::read(context, hint_on(context, body, latch));
        if let Some(hint) = request.node.filter(|_| request.forbids) {
            return Err(forbidden(of, hint));
        }
        match body.opcode(body.terminator(latch)) {
            Opcode::Br => {}
            Opcode::CondBr if loops.is_exiting(body, of, latch) => {}
            _ => return Err(odd_latch(of, latch)),
        }
        let exits = exits(simple);
        let trips = exits.iter().filter(|exit| exit.is_exact).filter_map(|exit| exit.multiple.try_into().ok()).min();
        let max = simple.evolution().counts(of).whole.max.and_then(|max| u32::try_from(max).ok()?.checked_add(1));
        let max_trips = max.into_iter().chain(trips).min();
        Ok(Self { of, latch, request, exits, trips, max_trips })
    }
}

impl Facts {
    /// Takes time in proportion to the whole nest.
    pub fn measure(view: &View<'_>, outline: Outline) -> Result<Self, Reason> {
        let (&Outline { of, request, .. }, body, loops) = (&outline, view.body(), view.loops());
        let blocks = loop_in_reverse_postorder(body, loops, of);
        if let Some(&block) = blocks.iter().find(|&&block| body.is_address_taken(block)) {
            return Err(address_taken(of, block));
        }
        let (mut call, mut convergent) = (None, None);
        for inst in blocks.iter().flat_map(|&block| body.insts(block)) {
            if is_merely_convergent(view, inst) {
                convergent.get_or_insert(inst);
            } else if let Some(why) = why_unique(view, inst) {
                return Err(unique(of, inst, why));
            } else if matches!(body.opcode(inst), Opcode::IndirectBr | Opcode::CallBr) {
                return Err(unique(of, inst, "jumps to an address"));
            } else if !request.is_explicit() && awaits_inlining(view, inst) {
                return Err(inlined_first(of, inst));
            }
            call = call.or(is_real_call(view, inst).then_some(inst));
        }
        let inner = blocks[1..].iter().filter_map(|&block| loops.headed_by(block)).collect();
        let size = code_size(view, &blocks).max(OVERHEAD + 1);
        Ok(Self { outline, blocks, inner, size, call, convergent })
    }

    /// The size of the loop with `count` copies of its body.
    pub fn size_with(&self, count: u32) -> u32 {
        (self.size - OVERHEAD).saturating_mul(count).saturating_add(OVERHEAD)
    }

    /// The most copies that fit into `budget`.
    pub fn copies_within(&self, budget: u32) -> u32 {
        budget.saturating_sub(OVERHEAD) / (self.size - OVERHEAD)
    }

    /// Whether the latch is known to leave only after a multiple of `count` trips.
    pub fn is_multiple_of(&self, count: u32) -> bool {
        self.exits.iter().any(|exit| exit.block == self.latch && exit.multiple.is_multiple_of(count.into()))
    }
}

/// Whether `inst` becomes a call in machine code.
pub(super) fn is_real_call(view: &View<'_>, inst: Inst) -> bool {
    let (context, body) = (view.context(), view.body());
    matches!(body.opcode(inst), Opcode::Call | Opcode::Invoke) && !body.calls_any_intrinsic(context, inst)
}

/// The only call of an internal function is all but certain to be inlined, so its loop's size is not known yet.
fn awaits_inlining(view: &View<'_>, call: Inst) -> bool {
    let (context, body) = (view.context(), view.body());
    let callee = body.callee(context, call).map(|callee| &context[callee]);
    callee.is_some_and(|callee| callee.is_named_once && callee.linkage == Linkage::Internal)
        && !body.call_has(context, call, sym::NOINLINE)
}

/// Each copy of such a call is still reached by the threads that reached it on that trip.
fn is_merely_convergent(view: &View<'_>, inst: Inst) -> bool {
    let has = |key| view.body().call_has(view.context(), inst, key);
    has(sym::CONVERGENT) && !has(sym::NODUPLICATE) && view.body()[inst].ty != Type::TOKEN
}

fn exits(simple: &mut SimpleLoop<'_, '_>) -> Vec<Exit> {
    let tests = simple.exit_tests();
    let mut evolution = simple.evolution();
    let describe = |(block, count): (Block, Option<_>)| {
        let count = count?;
        let exact = evolution.as_constant(count).and_then(|count| count.to_u64()?.checked_add(1));
        let trips = evolution.offset(count, 1);
        let multiple = exact.unwrap_or_else(|| 1 << evolution.trailing_zeros(trips).min(31));
        Some(Exit { block, multiple, is_exact: exact.is_some() })
    };
    tests.into_iter().filter_map(describe).collect()
}
