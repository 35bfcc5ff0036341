//! Cuts of what a function takes and returns. They are made only where nothing names the function.

use backedge_analysis::{Dominators, References};
use backedge_ir::{
    Arg, ArgData, AttrSet, AttrValue, Block, Body, Context, FunctionType, Global, GlobalKind, Inst, MemoryEffects,
    Module, Name, Opcode, Position, SignatureData, Traits, Type, TypeData, Value, sym,
};
use cranelift_entity::EntityRef;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Cutting, decorations::remove_attributes, edit};
use crate::insts;

/// The functions whose type may change.
pub(super) fn unnamed_functions(Module { context, bodies }: &Module) -> FxHashSet<Global> {
    let counts = References::new(context, bodies).counts();
    bodies.iter().map(Body::function).filter(|&function| counts[function] == 0).collect()
}

pub(super) fn results(module: &mut Module, cutting: &mut Cutting<'_>) {
    let free = unnamed_functions(module);
    cutting.each_body(module, |cutting, context, body, _| {
        if !free.contains(&body.function()) || function_type(context, body).result == Type::VOID || !cutting.picks() {
            return;
        }
        edit(context, body, |edit| {
            for block in edit.body().blocks().collect::<Vec<_>>() {
                if edit.body().opcode(edit.body().terminator(block)) == Opcode::Ret {
                    edit.set_terminator(block, Opcode::Ret, &[], |_, _| unreachable!("no edge is new"));
                }
            }
        });
        amend(context, body, |_, signature, ty| (signature.result_attrs, ty.result) = (AttrSet::EMPTY, Type::VOID));
    });
}

/// A value that is needed only to be stored or returned in some other form is returned as it is.
pub(super) fn shorter_results(module: &mut Module, cutting: &mut Cutting<'_>) {
    let free = unnamed_functions(module);
    cutting.each_body(module, |cutting, context, body, anchor| {
        let returns: Vec<_> = insts(body).filter(|&inst| body.opcode(inst) == Opcode::Ret).collect();
        let (&[ret], true) = (&returns[..], free.contains(&body.function())) else { return };
        let is_effect = |&inst: &Inst| matches!(body.opcode(inst), Opcode::Store | Opcode::Call) && !body.is_used(inst);
        let users: Vec<_> = match body.operands(ret) {
            [] => insts(body).filter(is_effect).collect(),
            result => Vec::from_iter(result[0].as_inst().filter(|&inst| body.uses(inst).len() == 1)),
        };
        let dominators = Dominators::new(body);
        let users = users.into_iter().filter(|&user| !anchor.is(user) && !body.opcode(user).is(Traits::TERMINATOR));
        let places = users.flat_map(|user| body.operands(user).iter().map(move |&value| (user, value)));
        let places =
            places.filter(|&(_, value)| value.as_inst().is_some() && dominators.dominates_inst(body, value, ret));
        let Some((user, value)) = cutting.pick(places).pop() else { return };
        let (block, result) = (body.block_of(ret), body.type_of(context, value));
        edit(context, body, |edit| {
            edit.set_terminator(block, Opcode::Ret, &[value], |_, _| unreachable!("no edge is new"));
            edit.erase(user);
        });
        amend(context, body, |_, signature, ty| (signature.result_attrs, ty.result) = (AttrSet::EMPTY, result));
    });
}

pub(super) fn parameters(module: &mut Module, cutting: &mut Cutting<'_>) {
    let free = unnamed_functions(module);
    cutting.each_body(module, |cutting, context, body, _| {
        let unused = body.args().filter(|&arg| free.contains(&body.function()) && is_unused(body, arg));
        let picked = cutting.pick(unused);
        remove_parameters(context, body, &picked);
    });
}

pub(super) fn is_unused(body: &Body, arg: Arg) -> bool {
    !body.is_used(arg) && body.debug_uses(arg).len() == 0
}

/// `unused` is in order.
pub(super) fn remove_parameters(context: &mut Context, body: &mut Body, unused: &[Arg]) {
    if unused.is_empty() {
        return;
    }
    let kept = body.args().filter(|arg| unused.binary_search(arg).is_err());
    let kept: Vec<_> = kept.map(|arg| (arg, body[arg].name)).collect();
    amend(context, body, |_, signature, ty| {
        signature.param_attrs = kept.iter().map(|(arg, _)| signature.param_attrs[arg.index()]).collect();
        ty.params = kept.iter().map(|&(arg, _)| body[arg].ty).collect();
    });
    *body = with_parameters(body, &kept);
}

/// One more parameter for each of `values`, with its name and type.
pub(super) fn add_parameters(context: &mut Context, body: &mut Body, values: &[Inst]) -> Vec<Value> {
    let added = values.iter().map(|&inst| body.push_arg(ArgData { ty: body[inst].ty, name: body[inst].name }).into());
    let added: Vec<_> = added.collect();
    amend(context, body, |_, signature, ty| {
        signature.param_attrs =
            signature.param_attrs.iter().copied().chain(added.iter().map(|_| AttrSet::EMPTY)).collect();
        ty.params = body.args().map(|arg| body[arg].ty).collect();
    });
    added
}

/// What was reached through a stack slot or a global is now reached through a parameter.
pub(super) fn allow_access_through_parameters(context: &mut Context, body: &Body) {
    amend(context, body, |context, signature, _| {
        if let Some(&AttrValue::Memory(effects)) = context.attribute(signature.function_attrs, sym::MEMORY) {
            let effects = Some(AttrValue::Memory(effects | MemoryEffects::ARGUMENT));
            signature.function_attrs = context.with_attribute(signature.function_attrs, sym::MEMORY, effects);
        }
    });
}

/// Removes the attributes that promise that the function does something, which it may no longer do.
pub(super) fn take_back_promises(context: &mut Context, body: &Body) {
    let keys = [sym::NORETURN, sym::RETURNED, context.symbols.intern("initializes")];
    amend(context, body, |context, signature, _| remove_attributes(context, signature, &keys));
}

pub(super) fn function_type<'a>(context: &'a Context, body: &Body) -> &'a FunctionType {
    context.function_type(context[body.signature(context)].ty).expect("a signature has a function type")
}

fn amend(context: &mut Context, body: &Body, change: impl FnOnce(&mut Context, &mut SignatureData, &mut FunctionType)) {
    let (mut data, mut ty) = (context[body.signature(context)].clone(), function_type(context, body).clone());
    change(context, &mut data, &mut ty);
    let ty = context.intern_type(TypeData::Function(ty));
    let signature = context.signature(SignatureData { ty, ..data });
    let global = &mut context.globals[body.function()];
    if let GlobalKind::Function(function) = &mut global.kind {
        (function.signature, global.value_type) = (signature, ty);
    }
}

/// A copy that has only `parameters`, under these names. Blocks and instructions keep their ids.
pub(crate) fn with_parameters(old: &Body, parameters: &[(Arg, Name)]) -> Body {
    let mut new = Body::new(old.function());
    let args: FxHashMap<_, _> =
        parameters.iter().map(|&(arg, name)| (arg, new.push_arg(ArgData { name, ..old[arg] }))).collect();
    (0..old.block_id_limit()).for_each(|index| _ = new.create_block(old.name(Block::new(index))));
    (0..old.inst_id_limit()).for_each(|index| _ = new.create_inst(old[Inst::new(index)], &[]));
    for block in old.blocks() {
        new.place_block(block, None);
        if old.is_address_taken(block) {
            new.take_address(block);
        }
        for inst in old.insts_and_debug_records(block) {
            new.place_inst(inst, Position::End(block));
            for &operand in old.operands(inst) {
                new.push_operand(inst, operand.as_arg().map_or(operand, |arg| args[&arg].into()));
            }
        }
    }
    new
}
