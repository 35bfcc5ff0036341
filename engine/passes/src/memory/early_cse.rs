//! Common subexpression elimination in one walk down the dominator tree, to thin out a front end's output cheaply.
//!
//! Without alias analysis, any write or any join starts a new generation of memory, and a load is reused only within
//! its generation. With `memssa`, the paths between the two accesses are searched for a write that matters.

use std::hash::Hash;

use backedge_ir::{AtomicOrdering, Block, Const, Inst, Intrinsic, Opcode, Type, Value, sym};
use backedge_rewrite::{PassCx, Reason, reasons};
use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::{
    conditions::{MOST_EQUALITIES, Scope, consequences},
    expression::{Expression, Number, is_expression},
    forwarding::moved_value,
    reuse,
};
use crate::{
    Parameter, Settings,
    scalar::{dce, instsimplify},
};

reasons! {
    common(inst: Inst, earlier: Value) = "Replace {inst} with {earlier}", "The same operation on the same operands is known on every path here.";
    unchanged(inst: Inst, earlier: Value) = "Replace {inst} with {earlier}", "The memory that it reads has not changed since that value was read or stored.";
    idle_store(pointer: Value, value: Value) = "Delete a store to {pointer}", "The memory already holds {value}.";
    stored_again(pointer: Value) = "Delete a store to {pointer}", "The next store overwrites it before anything can read it.";
}

const MEMSSA: Parameter =
    Parameter::flag("memssa", false, "Use alias analysis to look past joins and unrelated writes");

pub(crate) const PARAMETERS: &[Parameter] = &[MEMSSA];

/// What the blocks on the way down from the entry have made known.
struct Scoped<K, V>(FxHashMap<K, SmallVec<[(Block, V); 1]>>);

impl<K: Eq + Hash, V: Copy> Scoped<K, V> {
    /// The entries for `key`, the innermost last, without those of blocks that the walk has left.
    fn entries(&mut self, key: K, path: &EntitySet<Block>) -> &mut SmallVec<[(Block, V); 1]> {
        let entries = self.0.entry(key).or_default();
        while entries.last().is_some_and(|&(block, _)| !path.contains(block)) {
            entries.pop();
        }
        entries
    }
}

struct EarlyCse<'run, 'a> {
    cx: &'run mut PassCx<'a>,
    uses_aliases: bool,
    path: EntitySet<Block>,
    /// With the generation of memory in which each was computed.
    values: Scoped<Expression, (Value, u32)>,
    /// The last load or store of each pointer, with its generation.
    accesses: Scoped<Value, (Inst, u32)>,
    generation: u32,
    generation_count: u32,
    /// The last store of this block, while nothing can have read it.
    unread_store: Option<Inst>,
}

pub(crate) fn run(cx: &mut PassCx<'_>, settings: &Settings) {
    let order: Vec<_> = cx.dominators().subtree(cx.body().entry()).collect();
    let mut cse = EarlyCse {
        cx,
        uses_aliases: settings.flag(&MEMSSA),
        path: EntitySet::new(),
        values: Scoped(FxHashMap::with_capacity_and_hasher(order.len(), Default::default())),
        accesses: Scoped(FxHashMap::default()),
        generation: 0,
        generation_count: 0,
        unread_store: None,
    };
    let (mut stack, mut leaving) = (Vec::new(), SecondaryMap::<Block, u32>::new());
    for block in order {
        let parent = cse.cx.dominators().parent(block);
        while let Some(left) = stack.pop_if(|&mut above| Some(above) != parent) {
            cse.path.remove(left);
        }
        stack.push(block);
        cse.path.insert(block);
        cse.unread_store = None;
        match parent.filter(|_| cse.cx.body().predecessors(block).len() == 1) {
            Some(parent) => {
                cse.generation = leaving[parent];
                cse.learn_from_branch(block);
            }
            None => cse.begin_generation(),
        }
        for inst in cse.cx.body().insts(block).collect::<SmallVec<[_; 32]>>() {
            cse.visit(inst, block);
        }
        leaving[block] = cse.generation;
    }
}

impl EarlyCse<'_, '_> {
    fn begin_generation(&mut self) {
        self.generation_count += 1;
        self.generation = self.generation_count;
    }

    fn learn_from_branch(&mut self, block: Block) {
        let body = self.cx.body();
        let edge = body.edges_into(block).next().expect("the block has one predecessor");
        let branch = body.terminator(edge.from);
        if body.opcode(branch) != Opcode::CondBr {
            return;
        }
        let outcome = if edge.index == 0 { Const::TRUE } else { Const::FALSE };
        let (scope, mut known) = (Scope::of_edge(self.cx, edge), smallvec![(body.operand(branch, 0), outcome.into())]);
        for _ in 0..MOST_EQUALITIES {
            let Some((condition, truth)) = SmallVec::pop(&mut known) else { break };
            if let (Value::Inst(inst), Value::Const(constant @ (Const::TRUE | Const::FALSE))) = (condition, truth)
                && self.learn(inst, constant, block)
            {
                scope.substitute(self.cx, condition, truth, true);
                consequences(self.cx, inst, constant == Const::TRUE, &mut known);
            }
        }
    }

    fn learn(&mut self, condition: Inst, truth: Const, block: Block) -> bool {
        let is_pure = is_expression(self.cx, condition) && !self.cx.body().may_read(self.cx.context(), condition);
        if is_pure {
            let expression = Expression::of(self.cx, condition, Number::Leaf);
            self.values.entries(expression, &self.path).push((block, (truth.into(), self.generation)));
        }
        is_pure
    }

    fn visit(&mut self, inst: Inst, block: Block) {
        if dce::is_dead(self.cx, inst) {
            return dce::delete_alone(self.cx, inst);
        }
        if let Some(simplified) = instsimplify::find(self.cx, inst).filter(|_| self.cx.body().is_used(inst)) {
            instsimplify::replace(self.cx, inst, simplified);
        }
        let (context, body, memory) = (self.cx.context(), self.cx.body(), self.cx.memory());
        match body.opcode(inst) {
            _ if !body.has_inst(inst) => {}
            Opcode::Load | Opcode::Store if memory.is_unordered(inst) => self.visit_access(inst, block),
            Opcode::Call if memory.is_marker(inst) => {
                if let (Some(Intrinsic::Assume), &[_, Value::Inst(condition), ..]) =
                    (body.intrinsic(context, inst), body.operands(inst))
                {
                    self.learn(condition, Const::TRUE, block);
                }
            }
            opcode => {
                let is_release = opcode == Opcode::Fence && memory.ordering(inst) == Some(AtomicOrdering::Release);
                let (reads, writes) = (body.may_read(context, inst), body.may_write(context, inst));
                if reads || writes || body.may_not_return(context, inst) {
                    self.unread_store = None;
                }
                if is_expression(self.cx, inst) {
                    self.visit_expression(inst, block, reads);
                } else if writes && !is_release {
                    self.begin_generation();
                }
            }
        }
    }

    fn visit_expression(&mut self, inst: Inst, block: Block, reads: bool) {
        let entries = self.values.entries(Expression::of(self.cx, inst, Number::Leaf), &self.path);
        let memory = self.cx.memory();
        let holds = |&(earlier, generation): &(Value, u32)| {
            let is_clear =
                |earlier| memory.is_clear_between(earlier, inst, |other| memory.may_disturb_call(other, inst));
            !reads || generation == self.generation || self.uses_aliases && earlier.as_inst().is_some_and(is_clear)
        };
        match entries.last().map(|entry| entry.1).filter(holds) {
            Some((earlier, _)) => {
                reuse(self.cx, inst, earlier, if reads { unchanged(inst, earlier) } else { common(inst, earlier) })
            }
            None => entries.push((block, (inst.into(), self.generation))),
        }
    }

    fn visit_access(&mut self, inst: Inst, block: Block) {
        let (pointer, ty) = self.cx.memory().access(inst).expect("it is a load or a store");
        let earlier = self.accesses.entries(pointer, &self.path).last().map(|entry| entry.1);
        let holder = earlier.filter(|&(earlier, generation)| self.still_holds(earlier, generation, inst, ty));
        let held = holder.map(|(earlier, _)| moved_value(self.cx, earlier));
        if self.cx.body().opcode(inst) == Opcode::Load {
            if let Some(((earlier, _), value)) = holder.zip(held) {
                return self.cx.apply(inst, unchanged(inst, value), |edit| {
                    if value == earlier.into() {
                        edit.merge_promises(earlier, inst);
                    }
                    edit.replace(inst, value);
                });
            }
            self.unread_store = None;
        } else {
            let value = moved_value(self.cx, inst);
            if held == Some(value) {
                return self.erase(inst, idle_store(pointer, value));
            }
            self.begin_generation();
            if let Some(previous) = self.unread_store.replace(inst)
                && self.cx.memory().access(previous) == Some((pointer, ty))
            {
                self.erase(previous, stored_again(pointer));
            }
        }
        self.accesses.entries(pointer, &self.path).push((block, (inst, self.generation)));
    }

    /// Whether what `earlier` loaded or stored is what `inst` finds in memory.
    fn still_holds(&self, earlier: Inst, generation: u32, inst: Inst, ty: Type) -> bool {
        let (body, memory) = (self.cx.body(), self.cx.memory());
        let is_invariant =
            |inst: Inst| self.cx.context().attached(body[inst].attachments, sym::INVARIANT_LOAD).is_some();
        let is_clear = || {
            let location = memory.accessed(inst).expect("it is a load or a store");
            memory.is_clear_between(earlier, inst, |other| memory.may_write(other, &location))
        };
        memory.access(earlier).is_some_and(|(_, own)| own == ty)
            && memory.ordering(earlier) >= memory.ordering(inst)
            && (generation == self.generation
                || is_invariant(inst)
                || is_invariant(earlier)
                || self.uses_aliases && is_clear())
    }

    fn erase(&mut self, store: Inst, reason: Reason) {
        self.cx.apply(store, reason, |edit| edit.erase(store));
    }
}
