//! The shape of an if-then or an if-then-else, and how its branch gives way to selects.

use backedge_ir::{Block, Body, Edge, Flags, Inst, Opcode, Position, Value, sym};
use backedge_rewrite::{Editor, View};

/// `head → {arm → join, arm → join}`, where one arm may be missing.
#[derive(Clone, Copy)]
pub(super) struct Fork {
    pub head: Block,
    /// For each edge out of `head`, the block that it passes on the way to `join`.
    pub arms: [Option<Block>; 2],
    pub join: Block,
}

impl Fork {
    /// The fork that `head` opens. Other edges may lead to its join too.
    pub fn opened_by(body: &Body, head: Block) -> Option<Self> {
        let branch = body.terminator(head);
        let (Opcode::CondBr, &[_, Value::Block(yes), Value::Block(no)]) = (body.opcode(branch), body.operands(branch))
        else {
            return None;
        };
        let beyond = |arm: Block| {
            let is_arm = body.predecessors(arm).len() == 1 && body.opcode(body.terminator(arm)) == Opcode::Br;
            (is_arm && body.phis(arm).next().is_none()).then(|| body.unique_successor(arm))?
        };
        let (arms, join) = match (beyond(yes), beyond(no)) {
            (Some(join), _) if join == no => ([Some(yes), None], join),
            (_, Some(join)) if join == yes => ([None, Some(no)], join),
            (Some(join), Some(same)) if join == same => ([Some(yes), Some(no)], join),
            _ => return None,
        };
        Some(Self { head, arms, join })
    }

    pub fn arms(self) -> impl Iterator<Item = Block> + Clone {
        self.arms.into_iter().flatten()
    }

    /// The instructions of the arms, but for their jumps.
    pub fn work(self, body: &Body) -> impl Iterator<Item = Inst> + Clone {
        self.arms().flat_map(move |arm| body.insts(arm).filter(move |&inst| inst != body.terminator(arm)))
    }

    /// What a phi of the join takes if the condition is true, and if it is false.
    pub fn inputs(self, body: &Body, phi: Inst) -> [Value; 2] {
        self.arms
            .map(|arm| body.incoming_from(phi, arm.unwrap_or(self.head)).expect("a phi has an input for each edge"))
    }

    /// The edges out of the head on which some of the work is not needed.
    pub fn skipping_edges(self) -> impl Iterator<Item = Edge> {
        (0..2).filter(move |&index| self.arms[1 - index].is_some()).map(move |index| self.edge(index))
    }

    fn edge(self, index: usize) -> Edge {
        Edge { from: self.head, index: index as u32 }
    }

    /// Moves `inst` from an arm to the head.
    pub fn hoist(self, edit: &mut Editor<'_, '_>, inst: Inst) {
        let branch = edit.body().terminator(self.head);
        edit.move_inst(inst, Position::Before(branch));
        edit.drop_guarded_promises(inst);
        let location = edit.body()[branch].location;
        edit.amend(inst, |data| data.location = location);
    }

    /// Takes the branch and the arms away. The phis of the join must by now take the same value both ways.
    pub fn close(self, edit: &mut Editor<'_, '_>) {
        let kept = self.arms.iter().position(Option::is_none).unwrap_or(0);
        let condition = edit.body().operand(edit.body().terminator(self.head), 0);
        edit.keep_only_edge(self.edge(kept));
        edit.erase_unreachable(self.arms[1 - kept].as_slice());
        self.arms[kept].into_iter().for_each(|arm| edit.merge_into_predecessor(arm));
        crate::scalar::dce::erase_if_dead(edit, condition);
    }
}

/// A select that chooses as the conditional branch in `head` does, and has its weights. It stands for `like`.
pub(super) fn select_as_branch(
    edit: &mut Editor<'_, '_>,
    head: Block,
    [yes, no]: [Value; 2],
    name: &str,
    like: Option<Inst>,
) -> Inst {
    let branch = edit.body().terminator(head);
    let select = edit.select([edit.body().operand(branch, 0), yes, no], name, branch);
    let all = &edit.context()[edit.body()[branch].attachments];
    let odds: Vec<_> =
        all.iter().copied().filter(|&(kind, _)| kind == sym::PROF || kind == sym::UNPREDICTABLE).collect();
    let attachments = edit.context_mut().attachments(&odds);
    let flags = like.map_or(Flags::empty(), |phi| edit.body()[phi].flags);
    edit.amend(select, |data| (data.attachments, data.flags) = (attachments, flags));
    select
}

/// Whether `inst` may run at the end of `head` on a path that did not run it.
pub(super) fn may_run_early(view: &View<'_>, inst: Inst, head: Block) -> bool {
    let (context, body) = (view.context(), view.body());
    // Only a load needs more than the instruction itself to be judged.
    if body.opcode(inst) == Opcode::Load {
        // What an instruction beside it promises of the address holds only behind the branch.
        let base = view.memory().address(body.operand(inst, 0)).base;
        return base.as_inst().is_none_or(|base| body.block_of(base) != body.block_of(inst))
            && view.memory().can_speculate(inst, body.terminator(head));
    }
    backedge_analysis::is_speculatable(context, body, inst)
        && !body.may_write(context, inst)
        && !body.call_has(context, inst, sym::CONVERGENT)
}
