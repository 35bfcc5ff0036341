//! The caller now holds the callee's code, so it may promise no more, and must be guarded no less.

use backedge_analysis::retreating_edges;
use backedge_ir::{AttrSet, AttrValue, Body, Context, SignatureData, sym};
use backedge_rewrite::{Editor, View};

/// What a function may tell the code generator about all of its floating-point operations.
const FLOAT_PROMISES: [&str; 5] =
    ["less-precise-fpmad", "no-infs-fp-math", "no-nans-fp-math", "no-signed-zeros-fp-math", "unsafe-fp-math"];

/// No call in the function passes a vector that is wider than this. Without it, any may.
const VECTOR_WIDTH: &str = "min-legal-vector-width";

pub(super) fn attributes(edit: &mut Editor<'_, '_>, callee: &Body) {
    let old = edit.context()[edit.body().signature(edit.context())].clone();
    let mut function_attrs = old.function_attrs;
    let callee_has = |view: &View<'_>, key| view.context().function_has(callee.function(), key);
    let may_spin = || !retreating_edges(callee).is_empty() || !super::calls(callee).is_empty();
    if edit.function_has(sym::MUSTPROGRESS)
        && !callee_has(edit, sym::MUSTPROGRESS)
        && !callee_has(edit, sym::WILLRETURN)
        && may_spin()
    {
        function_attrs = edit.context_mut().with_attribute(function_attrs, sym::MUSTPROGRESS, None);
    }
    let guards = ["sspreq", "sspstrong", "ssp"].map(|guard| edit.context().symbols.find(guard));
    let mut guards = guards.into_iter().flatten();
    if let Some(strongest) = guards.find(|&guard| edit.function_has(guard) || callee_has(edit, guard))
        && !edit.function_has(strongest)
    {
        function_attrs =
            guards.fold(function_attrs, |set, weaker| edit.context_mut().with_attribute(set, weaker, None));
        function_attrs = edit.context_mut().with_attribute(function_attrs, strongest, Some(AttrValue::None));
    }
    let of_callee = edit.context()[callee.signature(edit.context())].function_attrs;
    function_attrs = weaker_promises(edit.context_mut(), function_attrs, of_callee);
    if function_attrs != old.function_attrs {
        edit.set_signature(SignatureData { function_attrs, ..old });
    }
}

/// `caller`, with only those promises to the code generator that `callee` keeps too.
fn weaker_promises(context: &mut Context, mut caller: AttrSet, callee: AttrSet) -> AttrSet {
    for name in FLOAT_PROMISES.into_iter().chain([VECTOR_WIDTH]) {
        let Some(key) = context.symbols.find(name) else { continue };
        let [own, other] = [caller, callee].map(|set| context.attribute(set, key).cloned());
        let width = |value: &Option<_>| match value {
            &Some(AttrValue::String(text)) => context[text].parse::<u32>().ok(),
            _ => None,
        };
        if own.is_some() && own != other {
            let wider = width(&own).zip(width(&other)).and_then(|(one, two)| if one < two { other } else { own });
            caller = context.with_attribute(caller, key, wider);
        }
    }
    caller
}
