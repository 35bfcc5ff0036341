//! Leading the exceptions of an inlined body to where its `invoke` led them.

use backedge_ir::{Block, Edge, Flags, Inst, InstData, Opcode, Position, Value, sym};
use cranelift_entity::SecondaryMap;

use crate::{Derived, Editor};

/// How the names of the intrinsics start that throw or make a call of their own. Few others may be invoked.
const THROWING_INTRINSICS: [&str; 4] =
    ["llvm.wasm.throw", "llvm.wasm.rethrow", "llvm.experimental.gc.statepoint", "llvm.experimental.patchpoint"];

/// Where an `invoke` unwound to.
pub(super) struct Landing {
    block: Block,
    /// Each phi there, with what it took from the `invoke`.
    inputs: Vec<(Inst, Value)>,
}

impl Editor<'_, '_> {
    /// Takes the inputs of `invoke` out of the phis of its landing pad.
    pub(super) fn leave_landing(&mut self, invoke: Inst) -> Landing {
        let from = self.body.block_of(invoke);
        let block = self.body.target(Edge { from, index: 1 });
        let input = |phi| (phi, self.body.operand(phi, self.incoming_index(phi, from)));
        let inputs = self.body.phis(block).map(input).collect();
        self.forget_edge(from, block);
        Landing { block, inputs }
    }

    /// `copies` are the inlined instructions.
    pub(super) fn lead_exceptions_to(&mut self, landing: &Landing, copies: &SecondaryMap<Inst, Option<Inst>>) {
        let outer = self.body.first_non_phi(landing.block);
        let mut resumes = Vec::new();
        for inst in copies.values().rev().flatten().copied() {
            match self.body.opcode(inst) {
                Opcode::Call if self.may_unwind(inst) => self.call_to_invoke(inst, landing),
                Opcode::LandingPad => self.catch_also(inst, outer),
                Opcode::Resume => resumes.push(inst),
                _ => {}
            }
        }
        if !resumes.is_empty() {
            self.resume_behind(outer, landing, &resumes);
        }
        if self.body.predecessors(landing.block).len() == 0 {
            self.phis(landing.block).into_iter().for_each(|phi| self.discard(phi));
        }
    }

    fn may_unwind(&self, call: Inst) -> bool {
        let (context, body) = (self.context(), self.body());
        let callee = body.operand(call, 0).as_const().map(|callee| &context[callee].kind);
        match callee {
            Some(backedge_ir::ConstKind::InlineAsm(assembly)) => assembly.unwind,
            _ if body.call_has(context, call, sym::NOUNWIND) => false,
            _ if !body.calls_any_intrinsic(context, call) => true,
            _ => body
                .callee_name(context, call)
                .is_some_and(|name| THROWING_INTRINSICS.iter().any(|it| name.starts_with(it))),
        }
    }

    fn call_to_invoke(&mut self, call: Inst, landing: &Landing) {
        let block = self.body.block_of(call);
        let rest = self.body.insts_and_debug_records(block).skip_while(|&inst| inst != call).nth(1);
        let name = Derived::from(call, ".noexc");
        let normal = self.split_block(rest.expect("a block ends in a terminator"), name);
        self.remove_inst(self.body.terminator(block));
        let data = self.body[call];
        self.set_data(call, InstData { opcode: Opcode::Invoke, flags: data.flags & Flags::FAST, ..data });
        self.push_operand(call, normal);
        self.push_operand(call, landing.block);
        landing.inputs.iter().for_each(|&(phi, value)| self.add_incoming(phi, value, block));
    }

    /// The unwinder stops only at a pad that has a matching clause, so the inner pad needs those of the outer.
    fn catch_also(&mut self, inner: Inst, outer: Inst) {
        for clause in self.body.operands(outer).to_vec() {
            self.push_operand(inner, clause);
        }
        let cleanup = self.body[outer].flags & Flags::CLEANUP;
        self.amend(inner, |data| data.flags |= cleanup);
    }

    /// Only an unwind edge may reach a pad, so each `resume` becomes a jump to just behind it.
    fn resume_behind(&mut self, pad: Inst, landing: &Landing, resumes: &[Inst]) {
        let rest = self.body.insts_and_debug_records(landing.block).skip_while(|&inst| inst != pad).nth(1);
        let behind = self.split_block(rest.expect("a pad is no terminator"), Derived::from(landing.block, ".body"));
        let mut joins = Vec::new();
        for (original, input) in landing.inputs.iter().map(|&(phi, input)| (phi, Some(input))).chain([(pad, None)]) {
            let ty = self.body[original].ty;
            let phi = self.create_phi(ty, Derived::from(original, ".lpad-body"), Position::Start(behind));
            for &resume in resumes {
                let (value, from) = (input.unwrap_or(self.body.operand(resume, 0)), self.body.block_of(resume));
                self.add_incoming(phi, value, from);
            }
            joins.push((original, phi));
        }
        // In a cycle, one of the inputs above can be another of the originals.
        for (original, phi) in joins {
            self.replace_uses(original, phi);
            self.add_incoming(phi, original, landing.block);
        }
        for &resume in resumes {
            let block = self.body.block_of(resume);
            self.remove_inst(resume);
            self.end_in_jump(block, behind, resume);
        }
    }
}
