//! Internal variables whose address the module keeps to itself, so that no parameter, loaded pointer or result of a
//! call can point to them.

use backedge_ir::{Body, Const, ConstKind, Context, Global, GlobalData, GlobalKind, Opcode, Use, Value};
use rustc_hash::FxHashSet;

use crate::escape::{Handling, handling};

/// Sets [`GlobalData::is_hidden`], given all of the module's bodies.
pub fn find_hidden_globals(context: &mut Context, bodies: &[Body]) {
    if !context.globals.values().any(is_internal_variable) {
        return;
    }
    let mut leaked: Vec<_> = context.globals.values().flat_map(GlobalData::constants).collect();
    for body in bodies {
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
    let named: FxHashSet<_> = context.globals_in(leaked).into_iter().collect();
    for (global, data) in context.globals.iter_mut() {
        data.is_hidden = is_internal_variable(data) && !named.contains(&global);
    }
}

fn is_internal_variable(global: &GlobalData) -> bool {
    matches!(&global.kind, GlobalKind::Variable(variable) if !variable.is_constant) && global.linkage.is_local()
}

fn base_of(context: &Context, pointer: Const) -> Option<Global> {
    let (base, ..) = backedge_semantics::split_address(context, pointer);
    if let ConstKind::Global(global) = context[base].kind { Some(global) } else { None }
}

/// Whether the address in `operand` is only accessed here. Even a callee that keeps no copy sees it as a parameter.
fn stays_put(context: &Context, body: &Body, operand: Use) -> bool {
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
