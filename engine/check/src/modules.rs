//! Checks one module against another, function by function.

use backedge_interpreter::Program;
use backedge_ir::{Body, ConstKind, Global, Linkage, Module};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Cause, Change, Check, Effort, Side, Verdict};

/// The verdict on one function of a module.
pub struct FunctionVerdict {
    /// Such as `@main`.
    pub name: String,
    /// Whether any of its reachable blocks reads differently. If none does, its callees or globals still may.
    pub is_changed: bool,
    pub verdict: Verdict,
}

/// Checks each function of `before` that `is_wanted`, in order. One that `after` was free to drop is passed over.
pub fn check_modules(
    before: &Module,
    after: &Module,
    effort: Effort,
    is_wanted: impl Fn(Global) -> bool,
) -> Vec<FunctionVerdict> {
    use Linkage::*;
    let programs = [Program::of(before), Program::of(after)];
    let counterparts: FxHashMap<String, Global> =
        after.bodies.iter().map(|body| (after.context.global_text(body.function()), body.function())).collect();
    let used = used_globals(before);
    let check = |function: Global| {
        let (name, linkage) = (before.context.global_text(function), before.context[function].linkage);
        let Some(&counterpart) = counterparts.get(&name) else {
            let verdict = Verdict::Inconclusive(Cause::Missing);
            return matches!(linkage, External | Weak | WeakOdr).then_some(FunctionVerdict {
                name,
                is_changed: true,
                verdict,
            });
        };
        let sides = [Side { program: &programs[0], function }, Side { program: &programs[1], function: counterpart }];
        let change = Change::between_texts(sides);
        let [old, new] =
            sides.map(|side| side.program.context.type_text(side.program.context[side.function].value_type));
        let is_changed = change.size() > 0 || old != new;
        let effort = Effort { inputs: if is_changed { effort.inputs } else { effort.inputs.div_ceil(16) }, ..effort };
        let verdict = match Check::new(sides, change, effort).finish(sides) {
            Verdict::Counterexample(difference) if linkage.is_local() && used.contains(&function) => {
                Verdict::Inconclusive(Cause::Excused {
                    difference,
                    excuse: "the function is internal, and its callers may never call it so",
                })
            }
            verdict => verdict,
        };
        Some(FunctionVerdict { name, is_changed, verdict })
    };
    before.bodies.iter().map(Body::function).filter(|&function| is_wanted(function)).filter_map(check).collect()
}

/// The globals that instructions name. A pass may have specialised an internal function to those uses.
fn used_globals(module: &Module) -> FxHashSet<Global> {
    let operands = module
        .bodies
        .iter()
        .flat_map(|body| body.blocks().flat_map(|block| body.insts(block)).flat_map(|inst| body.operands(inst)));
    operands
        .filter_map(|operand| {
            if let ConstKind::Global(global) = module.context[operand.as_const()?].kind { Some(global) } else { None }
        })
        .collect()
}
