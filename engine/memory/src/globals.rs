//! Internal variables whose address the module keeps to itself, so that no parameter, loaded pointer or result of a
//! call can point to them.

use backedge_ir::{Const, ConstKind, Context, Global, GlobalData, GlobalKind, Linkage, Module, Opcode, Use, Value};
use rustc_hash::FxHashSet;

use crate::escape::{Handling, handling};

/// Sets [`GlobalData::is_hidden`]. A module that has lost some of its bodies keeps
/// the answers that it had when it was whole.
pub fn find_hidden_globals(Module { context, bodies }: &mut Module) {
    let defined = context.globals.keys().filter(|&global| context.function(global).is_some_and(|it| it.is_defined));
    if defined.count() != bodies.len() || !context.globals.values().any(is_internal_variable) {
        return;
    }
    let mut leaked = Vec::new();
    for global in context.globals.values() {
        match &global.kind {
            GlobalKind::Variable(variable) => leaked.extend(variable.initializer),
            GlobalKind::Function(function) => leaked.extend(function.prefix.into_iter().chain(function.prologue)),
            &GlobalKind::Alias { aliasee: named } | &GlobalKind::IFunc { resolver: named } => leaked.push(named),
        }
    }
    for body in bodies.iter() {
        for user in body.blocks().flat_map(|block| body.insts(block)) {
            for (index, operand) in body.operands(user).iter().enumerate() {
                if let &Value::Const(constant) = operand
                    && !matches!(context[constant].kind, ConstKind::Int(_))
                    && !(base_of(context, constant).is_some() && stays_put(context, body, Use { user, index }))
                {
                    leaked.push(constant);
                }
            }
        }
    }
    let named = globals_in(context, leaked);
    for (global, data) in context.globals.iter_mut() {
        data.is_hidden = is_internal_variable(data) && !named.contains(&global);
    }
}

fn is_internal_variable(global: &GlobalData) -> bool {
    matches!(&global.kind, GlobalKind::Variable(variable) if !variable.is_constant)
        && matches!(global.linkage, Linkage::Internal | Linkage::Private)
}

fn base_of(context: &Context, pointer: Const) -> Option<Global> {
    let (base, ..) = backedge_semantics::split_address(context, pointer);
    if let ConstKind::Global(global) = context[base].kind { Some(global) } else { None }
}

/// Whether the address in `operand` is only accessed here. Even a callee that keeps no copy sees it as a parameter.
fn stays_put(context: &Context, body: &backedge_ir::Body, operand: Use) -> bool {
    let mut worklist = smallvec::SmallVec::<[Use; 8]>::from_slice(&[operand]);
    while let Some(operand) = worklist.pop() {
        let opcode = body.opcode(operand.user);
        match handling(context, body, operand) {
            // Only unreachable code can hold a cycle of these, and it cannot be entered through a base operand.
            Handling::Derives if opcode == Opcode::GetElementPtr => worklist.extend(body.uses(operand.user)),
            Handling::Keeps if body.call_signature(context, operand.user).is_none() => {}
            Handling::Keeps if body.intrinsic(context, operand.user).is_some() => {}
            _ => return false,
        }
    }
    true
}

fn globals_in(context: &Context, mut constants: Vec<Const>) -> FxHashSet<Global> {
    let (mut seen, mut globals) = (FxHashSet::default(), FxHashSet::default());
    while let Some(constant) = constants.pop() {
        match &context[constant].kind {
            &ConstKind::Global(global) => drop(globals.insert(global)),
            &ConstKind::Splat(lane) => constants.push(lane),
            ConstKind::Aggregate(parts) | ConstKind::PtrAuth(parts) if seen.insert(constant) => constants.extend(parts),
            ConstKind::Expr(expr) if seen.insert(constant) => constants.extend(&expr.operands),
            _ => {}
        }
    }
    globals
}
