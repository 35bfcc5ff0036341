//! Moves what only the code after the loop uses into the exits, where it runs once.

use backedge_analysis::Loop;
use backedge_ir::{Block, Inst, Opcode, Position, Use, Value};
use backedge_rewrite::{Derived, Editor, Site, reasons};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Licm, accesses::Direction};
use crate::{loops::simplify::routing, memory::fits_in_phi, scalar::dce};

reasons! {
    used_after(inst: Inst, of: Loop) = "Sink {inst} out of the loop",
        "Only the code after the loop at {of} uses it, so it need run only once, where the loop is left.";
    free_inside(inst: Inst, of: Loop) = "Copy {inst} out of the loop",
        "In the loop at {of} it is folded into loads and stores. With a copy for the code after the loop, it needs no register there.";
    own_exit(from: Block, exit: Block, inst: Inst) = "Split the exit edge {from} → {exit}",
        "Not every edge into {exit} brings {inst}, so it can be sunk only if each has a block of its own.";
    no_own_exit(inst: Inst, exit: Block) = "Keep {inst} in the loop",
        "Only the code after the loop uses it, but the edges into {exit} cannot be given a block to hold it.";
}

impl Licm<'_, '_> {
    /// Goes backwards, so that an instruction is looked at after its users.
    pub(super) fn sink_from(&mut self, block: Block) {
        let last = self.cx.body().terminator(block);
        for inst in self.cx.body().insts_before(last).collect::<SmallVec<[_; 32]>>() {
            if dce::is_dead(self.cx, inst) {
                dce::delete_alone(self.cx, inst);
            } else if self.is_worth_sinking(inst) && self.has_usable_exits() {
                match self.judge_motion(inst, Direction::Down) {
                    Ok(()) => self.sink(inst),
                    Err(reason) => reason.into_iter().for_each(|reason| self.cx.decline(inst, reason)),
                }
            }
        }
    }

    fn is_worth_sinking(&self, inst: Inst) -> bool {
        let (context, body) = (self.cx.context(), self.cx.body());
        let is_folded = |Use { user, .. }| {
            body.opcode(inst) == Opcode::GetElementPtr
                && matches!(body.opcode(user), Opcode::Load | Opcode::Store)
                && body.block_of(user) == body.block_of(inst)
                && self.cx.target().folds_into_address(context, body, inst)
        };
        body.uses(inst).all(|operand| !self.contains(body.block_of(operand.user)) || is_folded(operand))
            && self.exit_phis(inst).next().is_some()
            && body
                .operands(inst)
                .iter()
                .all(|&operand| self.is_invariant(operand) || fits_in_phi(self.cx, self.cx.type_of(operand)))
            && !body.has_side_effects(context, inst)
    }

    /// The phis through which `inst` leaves the loop, once for each edge.
    fn exit_phis(&self, inst: Inst) -> impl Iterator<Item = Inst> {
        let body = self.cx.body();
        let leaves =
            |operand: &Use| self.contains(body.block_of_use(*operand)) && !self.contains(body.block_of(operand.user));
        body.uses(inst).filter(leaves).map(|operand| operand.user)
    }

    fn sink(&mut self, inst: Inst) {
        let is_mixed = |licm: &Self, phi| licm.cx.body().incoming(phi).any(|(input, _)| input != inst.into());
        let body = self.cx.body();
        let is_funclet = |block| body.pad(block).is_some_and(|pad| body.opcode(pad) != Opcode::LandingPad);
        let is_closed = |phi: &Inst| {
            let exit = body.block_of(*phi);
            let edges: SmallVec<[_; 4]> = body.edges_into(exit).collect();
            is_funclet(exit)
                || is_mixed(self, *phi) && (body.pad(exit).is_some() || routing::obstacle(body, &edges).is_some())
        };
        let closed = self.exit_phis(inst).find(is_closed).map(|phi| body.block_of(phi));
        if let Some(exit) = closed {
            return self.cx.decline(inst, no_own_exit(inst, exit));
        }
        for phi in self.exit_phis(inst).collect::<SmallVec<[_; 4]>>() {
            if is_mixed(self, phi) {
                self.split_exit(self.cx.body().block_of(phi), inst);
            }
        }
        let phis: SmallVec<[_; 4]> = self.exit_phis(inst).collect();
        let stays = self.cx.body().uses(inst).any(|operand| self.contains(self.cx.body().block_of(operand.user)));
        let reason = if stays { free_inside(inst, self.of) } else { used_after(inst, self.of) };
        self.cx.apply(inst, reason, |edit| {
            let mut copies = FxHashMap::default();
            for phi in phis {
                if edit.body().has_inst(phi) {
                    let exit = edit.body().block_of(phi);
                    let copy = *copies.entry(exit).or_insert_with(|| copy_into(edit, inst, exit));
                    edit.replace(phi, copy);
                }
            }
            if !stays {
                edit.erase(inst);
            }
        });
    }

    /// Gives each block that leaves the loop for `exit` an exit of its own.
    fn split_exit(&mut self, exit: Block, inst: Inst) {
        for from in self.cx.body().predecessors(exit).collect::<SmallVec<[_; 4]>>() {
            let edges: SmallVec<[_; 2]> =
                self.cx.body().edges_from(from).filter(|&(_, to)| to == exit).map(|(edge, _)| edge).collect();
            if self.contains(from) && !edges.is_empty() {
                let reason = own_exit(from, exit, inst);
                self.cx
                    .apply(Site::Edge(from, exit), reason, |edit| routing::interpose(edit, &edges, ".split.loop.exit"));
            }
        }
    }
}

fn copy_into(edit: &mut Editor<'_, '_>, inst: Inst, exit: Block) -> Inst {
    let mut operands = SmallVec::<[Value; 4]>::from_slice(edit.body().operands(inst));
    for operand in &mut operands {
        if edit.would_escape(*operand, exit) {
            let (inside, ty) = (*operand, edit.type_of(*operand));
            *operand = edit.add_phi(exit, ty, Derived::from(inside, ".lcssa"), |_| inside).into();
        }
    }
    let (data, position) = (edit.body()[inst], start_of(edit, exit));
    edit.insert(data, Derived::from(inst, ".le"), &operands, position)
}

/// The first place in `block` after its phis and its pad.
pub(super) fn start_of(edit: &Editor<'_, '_>, block: Block) -> Position {
    edit.body().pad(block).map_or_else(|| Position::Before(edit.body().first_non_phi(block)), Position::After)
}
