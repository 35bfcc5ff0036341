//! A switch that does nothing but choose constants for the phis of one block.

use backedge_ir::{Block, Const, ConstKind, Inst, Opcode, Value};
use backedge_rewrite::{Editor, View};
use backedge_semantics::fold;
use smallvec::SmallVec;

use super::{equality::is_dead_end, shortcut::input_from};

/// A constant for each phi.
pub(super) type Row = SmallVec<[Const; 2]>;

pub(super) struct Results {
    pub join: Block,
    /// Those of the join that the switch has an input for.
    pub phis: SmallVec<[Inst; 8]>,
    pub cases: Vec<(Const, Row)>,
    pub default: Fallback,
}

/// What happens to a value that has no case.
pub(super) enum Fallback {
    Impossible,
    Constants(Row),
    Other,
}

impl Results {
    pub fn of(view: &mut View<'_>, block: Block) -> Option<Self> {
        let switch = view.body().terminator(block);
        let (mut join, mut cases) = (None, Vec::new());
        for (case, target) in view.body().cases(switch).collect::<Vec<_>>() {
            let (to, row) = follow(view, block, target, Some(case))?;
            (*join.get_or_insert(to) == to).then(|| cases.push((case, row)))?;
        }
        let (join, target) = (join.filter(|&join| join != block)?, view.body().successors(block).next()?);
        let default = match follow(view, block, target, None) {
            Some((to, row)) if to == join => Fallback::Constants(row),
            _ if is_dead_end(view, target) => Fallback::Impossible,
            _ => Fallback::Other,
        };
        let is_safe = |to: Block| to == join || view.hint_clash_on_bypass(to, join).is_none();
        view.body().successors(block).skip(1).all(is_safe).then(|| Self { join, phis: view.phis(join), cases, default })
    }

    /// Makes `block` jump to the join with `values` for its phis, and erases the arms that nothing reaches any more.
    pub fn jump(&self, edit: &mut Editor<'_, '_>, block: Block, values: &[Value]) {
        let mut arms: Vec<_> = edit.body().successors(block).collect();
        let value_of =
            |phi: Inst| values[self.phis.iter().position(|&own| own == phi).expect("the phi is of the join")];
        edit.set_terminator(block, Opcode::Br, &[self.join.into()], |_, phi| value_of(phi));
        self.phis.iter().for_each(|&phi| edit.set_incoming(phi, block, value_of(phi)));
        arms.sort_unstable();
        arms.dedup();
        arms.retain(|&arm| edit.body().predecessors(arm).len() == 0);
        edit.erase_unreachable(&arms);
    }
}

/// The block with phis that an edge to `target` comes to, and their values, when the switch's value is `case`.
fn follow(view: &mut View<'_>, block: Block, target: Block, case: Option<Const>) -> Option<(Block, Row)> {
    let tested = view.body().operand(view.body().terminator(block), 0);
    let mut known: SmallVec<[(Value, Const); 4]> = case.map(|case| (tested, case)).into_iter().collect();
    let constant = |known: &[(Value, Const)], value: Value| {
        value.as_const().or_else(|| Some(known.iter().find(|pair| pair.0 == value)?.1))
    };
    let (mut from, mut to) = (block, target);
    if view.body().phis(target).next().is_none() {
        let jump = Some(view.body().terminator(target)).filter(|&jump| view.body().opcode(jump) == Opcode::Br)?;
        let mut next = view.body().insts(target).next();
        while let Some(inst) = next.filter(|&inst| inst != jump) {
            let body = view.body();
            let operands: Option<SmallVec<[Value; 4]>> =
                body.operands(inst).iter().map(|&operand| Some(constant(&known, operand)?.into())).collect();
            let stays_here = body.uses(inst).all(|operand| body.block_of_use(operand) == target);
            let operands =
                operands.filter(|_| stays_here && known.len() < 16 && !body.has_side_effects(view.context(), inst))?;
            let (context, body, _) = view.parts();
            known.push((inst.into(), fold(context, body, inst, &operands)?));
            next = body.insts_after(inst).next();
        }
        (from, to) = (target, view.body().unique_successor(target)?);
    }
    let (context, body) = (view.context(), view.body());
    let is_plain = |&result: &Const| match context[result].kind {
        ConstKind::Global(global) => {
            context[global].placement.thread_local.is_none() && context[global].placement.dll_storage.is_none()
        }
        ConstKind::Int(_) | ConstKind::Float(_) | ConstKind::Undef | ConstKind::Poison => true,
        _ => context.address_space(context[result].ty).is_some() && context.is_zero(result),
    };
    let row: Row = body
        .phis(to)
        .map(|phi| constant(&known, input_from(body, phi, from)).filter(is_plain))
        .collect::<Option<_>>()?;
    (!row.is_empty()).then_some((to, row))
}
