//! Turns a function's calls of itself into a loop, if it returns right after them.
//!
//! `entry → … → f(x); ret` becomes `entry → tailrecurse → … → tailrecurse`. One associative operation on the result,
//! as in `n * f(n - 1)`, is gathered in an accumulator on the way in.

mod marking;
mod site;

use backedge_ir::{Block, Const, Detail, Inst, InstData, Opcode, Position, Type, Use, Value};
use backedge_rewrite::{Derived, Editor, PassCx, reasons};
use cranelift_entity::EntityRef;

use self::site::{Return, Site};
use crate::Settings;

reasons! {
    recursion(call: Inst, count: usize) = "Turn the recursion at {call} into a loop", "The function returns right after {count} of its calls of itself, so each can jump back to its start.";
    accumulated(call: Inst, operation: Inst) = "Turn the recursion at {call} into a loop",
        "All that follows it is {operation}, which is associative and commutative, and can be gathered on the way in.";
    other_operation(call: Inst, operation: Inst, first: Inst) = "Keep the recursion at {call}", "{operation} would need an accumulator of another kind than {first} has.";
}

pub(crate) fn run(cx: &mut PassCx<'_>, _: &Settings) {
    marking::mark_all(cx);
    let mut sites: Vec<Site> = Vec::new();
    let mut accumulating: Option<(Inst, Inst)> = None;
    for block in cx.body().blocks().collect::<Vec<_>>() {
        match Site::at(cx, block) {
            None => {}
            Some(Err((call, reason))) => cx.decline(call, reason),
            Some(Ok(site @ Site { call, returns: Return::Combined(operation), .. })) => {
                let (_, first) = *accumulating.get_or_insert((call, operation));
                let kind = |inst| (cx.body().opcode(inst), cx.body().intrinsic(cx.context(), inst));
                if kind(first) == kind(operation) {
                    sites.push(site);
                } else {
                    cx.decline(call, other_operation(call, operation, first));
                }
            }
            Some(Ok(site)) => sites.push(site),
        }
    }
    let Some(first) = sites.first() else { return };
    if let Some(reason) = site::obstacle(cx, first.call) {
        return cx.decline(first.call, reason);
    }
    let reason =
        accumulating.map_or(recursion(first.call, sites.len()), |(call, operation)| accumulated(call, operation));
    cx.apply(first.call, reason, |edit| make_loop(edit, &sites, accumulating.map(|found| found.1)));
}

/// The phis of the new header.
struct Carried {
    params: Vec<Inst>,
    /// With the operation that gathers it.
    accumulator: Option<(Inst, Inst)>,
    /// Whether an outer call has already settled what is returned, and what that is.
    settled: Option<[Inst; 2]>,
}

fn make_loop(edit: &mut Editor<'_, '_>, sites: &[Site], operation: Option<Inst>) {
    let header = split_entry(edit);
    let returned = edit.body()[sites[0].call].ty;
    let mut params = Vec::new();
    for arg in edit.body().args() {
        let uses: Vec<_> = edit
            .body()
            .uses(arg)
            .chain(edit.body().debug_uses(arg))
            .filter(|operand| edit.body().block_of(operand.user) != edit.body().entry())
            .collect();
        let phi = edit.add_phi(header, edit.type_of(arg), Derived::from(arg, ".tr"), |_| arg.into());
        uses.into_iter().for_each(|operand| edit.set_operand(operand, phi));
        params.push(phi);
    }
    let accumulator = operation.map(|operation| {
        let lane = site::identity(edit, operation).expect("the operation can be accumulated");
        let lane = edit.context_mut().int(lane);
        let identity = edit.context_mut().splat(returned, lane).into();
        (edit.add_phi(header, returned, Derived::Plain("accumulator.tr"), |_| identity), operation)
    });
    let settled = sites.iter().any(|site| matches!(site.returns, Return::Other(_))).then(|| {
        let poison = edit.context_mut().poison(returned).into();
        [(Type::I1, "ret.known.tr", Const::FALSE.into()), (returned, "ret.tr", poison)]
            .map(|(ty, name, start)| edit.add_phi(header, ty, Derived::Plain(name), |_| start))
    });
    let carried = Carried { params, accumulator, settled };
    // The others copy an accumulating operation, which must have lost its promises by then.
    let (combining, others): (Vec<_>, Vec<_>) =
        sites.iter().partition(|site| matches!(site.returns, Return::Combined(_)));
    combining.into_iter().chain(others).for_each(|site| carried.jump_back(edit, site, header));
    let body = edit.body();
    let exits = body
        .blocks()
        .map(|block| body.terminator(block))
        .filter(|&exit| body.opcode(exit) == Opcode::Ret && returned != Type::VOID);
    for exit in exits.collect::<Vec<_>>() {
        let result = carried.result(edit, edit.body().operand(exit, 0), exit);
        edit.set_operand(Use { user: exit, index: 0 }, result);
    }
    for (phi, arg) in carried.params.into_iter().zip(edit.body().args()) {
        if edit.body().incoming(phi).all(|(value, _)| value == phi.into() || value == arg.into()) {
            edit.replace(phi, arg);
        }
    }
}

/// Leaves only the stack slots in the entry block, and gives the block that has the rest.
fn split_entry(edit: &mut Editor<'_, '_>) -> Block {
    let entry = edit.body().entry();
    let (slots, rest): (Vec<_>, Vec<_>) =
        edit.body().insts(entry).partition(|&inst| edit.body().opcode(inst) == Opcode::Alloca);
    slots.into_iter().for_each(|slot| edit.move_inst(slot, Position::Before(rest[0])));
    edit.split_block(rest[0], Derived::Plain("tailrecurse"))
}

impl Carried {
    fn jump_back(&self, edit: &mut Editor<'_, '_>, site: &Site, header: Block) {
        let (call, block) = (site.call, edit.body().block_of(site.call));
        let end = edit.body().terminator(block);
        let arguments = edit.body().call_arguments(edit.context(), call).iter().copied();
        let mut inputs: Vec<_> = self.params.iter().copied().zip(arguments).collect();
        match (site.returns, self.accumulator, self.settled) {
            (Return::Combined(operation), Some((accumulator, _)), _) => {
                edit.replace_uses(call, accumulator);
                let mut plain = InstData {
                    name: edit.body()[operation].name,
                    location: edit.body()[operation].location,
                    ..InstData::new(edit.body().opcode(operation), edit.body()[operation].ty)
                };
                if plain.opcode == Opcode::Call {
                    plain.detail = Detail::Call(edit.context_mut().plain_signature(plain.ty, &[plain.ty; 2]));
                }
                // What it promised was of other operands.
                edit.amend(operation, |data| *data = plain);
                inputs.push((accumulator, operation.into()));
            }
            (Return::Other(value), _, Some([is_settled, result])) => {
                let value = value.as_arg().map_or(value, |arg| self.params[arg.index()].into());
                inputs.extend([(is_settled, Const::TRUE.into()), (result, self.result(edit, value, end))]);
            }
            _ => {}
        }
        let old = edit.body().unique_successor(block);
        edit.set_terminator(block, Opcode::Br, &[header.into()], |_, phi| {
            inputs.iter().find(|input| input.0 == phi).map_or(phi.into(), |input| input.1)
        });
        edit.erase(call);
        edit.erase_unreachable(old.filter(|&old| edit.body().predecessors(old).len() == 0).as_slice());
    }

    /// What the outermost call returns if the innermost returns `value`.
    fn result(&self, edit: &mut Editor<'_, '_>, mut value: Value, place: Inst) -> Value {
        if let Some((accumulator, operation)) = self.accumulator {
            let mut operands = edit.body().operands(operation).to_vec();
            operands.splice(operands.len() - 2.., [accumulator.into(), value]);
            value = edit.emit(edit.body()[operation], &operands, "accumulator.ret.tr", place).into();
        }
        self.settled.map_or(value, |[is_settled, result]| {
            edit.select([is_settled.into(), result.into(), value], "current.ret.tr", place).into()
        })
    }
}
