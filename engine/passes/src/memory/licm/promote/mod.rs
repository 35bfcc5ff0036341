//! Keeps a location in a register while the loop runs: one load before it, and one store in each exit.

mod rewrite;

use backedge_analysis::Loop;
use backedge_ir::{Access, Align, Attachments, Block, Detail, Inst, Opcode, Type, Value, all_the_same, sym};
use backedge_memory::{Location, Touch};
use backedge_rewrite::{Reason, reasons};

use super::Licm;

reasons! {
    promoted(pointer: Value, of: Loop) = "Keep the value at {pointer} in a register",
        "Nothing else in the loop at {of} touches that memory, so phis carry its value round the loop and each exit stores it.";
    loads_promoted(pointer: Value, of: Loop, why: &'static str) = "Keep a copy of the value at {pointer} in a register",
        "Nothing else in the loop at {of} writes that memory, so phis replace its loads. The stores stay, because {why}.";
    stores_stay(pointer: Value, why: &'static str) = "Cannot promote {pointer}", "Its stores cannot wait for the loop to end, because {why}.";
    aliased(pointer: Value, other: Inst) = "Cannot promote {pointer}", "In the loop, {other} may access the same memory in another way.";
    mixed_accesses(pointer: Value) = "Cannot promote {pointer}", "Its loads and stores differ in type, or some are volatile or atomic.";
    may_trap(pointer: Value) = "Cannot promote {pointer}", "The loop may never access it, and a load before the loop could trap.";
    crowded(of: Loop, count: usize, budget: usize) = "Promote nothing in {of}", "The loop has {count} memory accesses, over the budget of {budget}.";
}

/// Each candidate is compared with every access.
const MOST_ACCESSES: usize = 250;

/// The loads and stores of one invariant address.
struct Candidate {
    pointer: Value,
    location: Location,
    accesses: Vec<Inst>,
}

struct Promotion {
    ty: Type,
    access: Access,
    /// Why the stores have to stay in the loop, if they do.
    obstacle: Option<&'static str>,
    /// Whether the value from before the loop can matter.
    needs_load: bool,
    /// The `!tbaa` and scopes that all accesses share, if one of them is sure to run.
    tags: Attachments,
}

impl Licm<'_, '_> {
    pub(super) fn promote_all(&mut self, preheader: Block) {
        let is_invariant_store =
            |inst| self.cx.body().opcode(inst) == Opcode::Store && self.is_invariant(self.cx.body().operand(inst, 1));
        // The inner loops have had their turn, and what they promoted has left an access in this loop's own blocks.
        let is_invariant_access =
            |inst| self.cx.memory().access(inst).is_some_and(|(pointer, _)| self.is_invariant(pointer));
        let own = || self.cx.loops().own_blocks(self.of).flat_map(|block| self.cx.body().insts(block));
        if !own().any(is_invariant_access) || !self.all_accesses().any(is_invariant_store) || !self.has_usable_exits() {
            return;
        }
        let (body, count) = (self.cx.body(), self.all_accesses().count());
        let exits = self.cx.loops().exits(body, self.of);
        if exits.iter().any(|&exit| body.opcode(body.first_non_phi(exit)) == Opcode::CatchSwitch) {
            return;
        }
        if count > MOST_ACCESSES {
            return self.cx.decline(self.of, crowded(self.of, count, MOST_ACCESSES));
        }
        // A promotion can make another address invariant. Each takes at least one access out of the loop.
        for _ in 0..count {
            let steps = self.cx.step_count();
            for candidate in self.candidates() {
                let (site, pointer) = (candidate.accesses[0], self.cx.memory().access(candidate.accesses[0]));
                let Some((pointer, _)) = pointer.filter(|&(pointer, _)| pointer == candidate.pointer) else { continue };
                match self.judge_promotion(&candidate, preheader, &exits) {
                    Ok(plan) => {
                        let of = self.of;
                        let reason =
                            plan.obstacle.map_or_else(|| promoted(pointer, of), |why| loads_promoted(pointer, of, why));
                        self.cx.apply(site, reason, |edit| {
                            rewrite::promote(edit, of, &candidate, &plan, preheader, &exits)
                        });
                    }
                    Err(reason) => self.cx.decline(site, reason),
                }
            }
            if self.cx.step_count() == steps {
                break;
            }
        }
    }

    /// Each starts with a store.
    fn candidates(&self) -> Vec<Candidate> {
        let (body, memory) = (self.cx.body(), self.cx.memory());
        let mut found = Vec::<Candidate>::new();
        for inst in self.all_accesses().filter(|&inst| matches!(body.opcode(inst), Opcode::Load | Opcode::Store)) {
            let Some((pointer, _)) = memory.access(inst).filter(|&(pointer, _)| self.is_invariant(pointer)) else {
                continue;
            };
            let location = memory.accessed(inst).expect("it is a load or a store");
            match found.iter_mut().find(|known| known.location.address.distance_from(&location.address) == Some(0)) {
                Some(known) => {
                    known.accesses.push(inst);
                    let tags = |list| {
                        [sym::TBAA, sym::ALIAS_SCOPE, sym::NOALIAS].map(|kind| memory.context.attached(list, kind))
                    };
                    if tags(known.location.tags) != tags(location.tags) {
                        known.location.tags = Attachments::NONE;
                    }
                }
                None if body.opcode(inst) == Opcode::Store => {
                    found.push(Candidate { pointer, location, accesses: vec![inst] })
                }
                None => {}
            }
        }
        found
    }

    fn judge_promotion(
        &mut self,
        candidate: &Candidate,
        preheader: Block,
        exits: &[Block],
    ) -> Result<Promotion, Reason> {
        let &Candidate { pointer, ref location, ref accesses } = candidate;
        let (body, memory) = (self.cx.body(), self.cx.memory());
        let form =
            |&inst: &Inst| Some((memory.access(inst)?.1, memory.ordering(inst))).filter(|_| memory.is_unordered(inst));
        let (ty, ordering) =
            all_the_same(accesses.iter().map(form)).flatten().ok_or_else(|| mixed_accesses(pointer))?;
        let mut is_read_otherwise = false;
        for other in self.all_accesses().filter(|other| !accesses.contains(other)) {
            match memory.touch(other, location) {
                Touch::NONE => {}
                Touch::READ => is_read_otherwise = true,
                _ => return Err(aliased(pointer, other)),
            }
        }
        let is_store = |inst: Inst| body.opcode(inst) == Opcode::Store;
        let sure: Vec<_> = accesses.iter().copied().filter(|&inst| self.is_sure_to_run(inst, preheader)).collect();
        let access_of = |inst: Inst| if let Detail::Access(access) = body[inst].detail { Some(access) } else { None };
        let is_harmless = |access: &Access| {
            !memory.is_sanitized() && memory.can_load(pointer, ty, access.align, body.terminator(preheader))
        };
        let harmless = accesses.iter().filter_map(|&inst| access_of(inst)).filter(is_harmless);
        let access = sure
            .iter()
            .filter_map(|&inst| access_of(inst))
            .chain(harmless)
            .max_by_key(|access| Align::bytes(access.align));
        let access = Access { ordering, ..access.ok_or_else(|| may_trap(pointer))? };

        let is_sure_to_store = sure.iter().any(|&inst| is_store(inst));
        let precedes_exits = |&inst: &Inst| {
            is_store(inst) && exits.iter().all(|&exit| self.cx.dominators().dominates(body.block_of(inst), exit))
        };
        let object = memory.object(pointer);
        // A parameter is `writable` only as far as it is `dereferenceable`.
        let is_there = object.and_then(Value::as_arg).is_none() || is_harmless(&access);
        let obstacle = if is_read_otherwise {
            Some("something else in the loop may read them")
        } else if self.may_unwind() && !object.is_some_and(|object| memory.is_lost_on_unwind(object)) {
            Some("the caller could see the memory if a call in the loop unwinds")
        } else if is_sure_to_store
            || accesses.iter().any(precedes_exits)
            || is_there && object.is_some_and(|object| self.is_own(object))
        {
            None
        } else {
            Some("the loop may never store, and the memory may be read-only or shared with another thread")
        };
        let has_load = accesses.iter().any(|&inst| !is_store(inst));
        if let Some(why) = obstacle.filter(|_| !has_load) {
            return Err(stores_stay(pointer, why));
        }
        let is_tag =
            |(kind, _): &(_, _)| [sym::TBAA, sym::ALIAS_SCOPE, sym::NOALIAS].contains(kind) && !sure.is_empty();
        let tags: Vec<_> = self.cx.context()[location.tags].iter().copied().filter(is_tag).collect();
        let tags = self.cx.context_mut().attachments(&tags);
        Ok(Promotion { ty, access, obstacle, needs_load: has_load || !is_sure_to_store, tags })
    }

    fn may_unwind(&self) -> bool {
        let (context, body) = (self.cx.context(), self.cx.body());
        let mut insts = self.cx.loops().blocks(self.of).flat_map(|block| body.insts(block));
        insts.any(|inst| body.opcode(inst) == Opcode::Call && !body.call_has(context, inst, sym::NOUNWIND))
    }

    /// Whether `object` can be written, and no other thread can see it while the loop runs.
    fn is_own(&self, object: Value) -> bool {
        let (memory, end) = (self.cx.memory(), self.cx.body().terminator(self.of.header));
        memory.is_local(object) && memory.is_writable(object) && !memory.escapes_by(object, end)
    }
}
