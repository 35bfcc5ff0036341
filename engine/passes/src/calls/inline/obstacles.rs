//! What forbids inlining, whatever it would cost.

use backedge_ir::{
    AttrSet, AttrValue, Body, Context, Edge, Flags, Inst, Intrinsic, Opcode, Symbol, Traits, Type, Value, sym,
};
use backedge_rewrite::{Reason, View, reasons};

reasons! {
    pub(super) recursive(callee: Value) = "Keep the call of {callee}", "It calls itself, so a copy would hold the same call again.";
    forbidden(callee: Value, attribute: &'static str) = "Keep the call of {callee}", "It is marked {attribute}.";
    replaceable(callee: Value) = "Keep the call of {callee}", "The linker may replace it by another definition.";
    mismatch(callee: Value, what: &'static str) = "Keep the call of {callee}", "It and its caller differ in {what}.";
    odd_call(callee: Value, what: &'static str) = "Keep the call of {callee}", "The call {what}, which a copy of the body could not honour.";
    tied_to_frame(callee: Value, what: &'static str) = "Keep the call of {callee}", "It {what}, and so needs a function of its own.";
}

/// Attributes that change what a function's instructions mean, by how their names start.
const MODES: &[&str] = &[
    "sanitize_",
    "denormal-fp-math",
    "strictfp",
    "null_pointer_is_valid",
    "safestack",
    "shadowcallstack",
    "no-builtin",
];

/// Intrinsics that speak of the function that they stand in.
const FRAME_INTRINSICS: &[&str] = &[
    "llvm.va_start",
    "llvm.localescape",
    "llvm.icall.branch.funnel",
    "llvm.experimental.deoptimize",
    "llvm.experimental.guard",
    "llvm.experimental.convergence",
    "llvm.coro.",
    "llvm.gcroot",
];

/// How far a pointer is followed. In unreachable code it may be an offset from itself.
const MOST_OFFSETS: usize = 16;

/// What can be seen without reading the callee's body.
pub(super) fn at_call(view: &View<'_>, call: Inst, callee: &Body) -> Result<(), Reason> {
    let (context, body) = (view.context(), view.body());
    let name = body.operand(call, 0);
    let site = body.call_signature(context, call).expect("a call has a signature");
    let is_demanded = context.has_attribute(site.function_attrs, sym::ALWAYSINLINE);
    let marks = [
        (sym::OPTNONE, "optnone"),
        (sym::NOINLINE, "noinline"),
        (sym::NAKED, "naked"),
        (sym::PRESPLITCOROUTINE, "presplitcoroutine"),
        (sym::RETURNS_TWICE, "returns_twice"),
    ];
    let forbids = |&(key, _): &(_, _)| body.call_has(context, call, key) && !(is_demanded && key == sym::NOINLINE);
    if let Some((_, attribute)) = marks.into_iter().find(forbids) {
        return Err(forbidden(name, attribute));
    }
    if context[callee.function()].linkage.is_interposable() {
        return Err(replaceable(name));
    }
    if let Some(what) = difference(context, body, callee) {
        return Err(mismatch(name, what));
    }
    let has_argument = |key| (0..site.param_attrs.len()).any(|index| body.argument_has(context, call, index, key));
    let is_invoke = body.opcode(call) == Opcode::Invoke;
    let pad = is_invoke.then(|| body.pad(body.target(Edge { from: body.block_of(call), index: 1 }))).flatten();
    let (own, is_copied) = (&context[callee.signature(context)], |set| context.has_attribute(set, sym::BYVAL));
    let what = if site.convention != own.convention {
        "has another calling convention than its callee"
    } else if site
        .param_attrs
        .iter()
        .zip(&own.param_attrs)
        .any(|(&passed, &taken)| is_copied(passed) && !is_copied(taken))
    {
        "passes byval what its callee takes as a plain pointer"
    } else if !site.bundles.is_empty() {
        "has operand bundles"
    } else if body[call].flags.contains(Flags::MUSTTAIL) {
        "is musttail"
    } else if [sym::INALLOCA, sym::PREALLOCATED, sym::SWIFTERROR].into_iter().any(has_argument) {
        "passes an argument in a special place"
    } else if pad.is_some_and(|pad| body.opcode(pad) != Opcode::LandingPad) {
        "unwinds to a funclet"
    } else if context.attached(body[call].attachments, sym::LLVM_LOOP).is_some() {
        "carries a loop hint"
    } else {
        return Ok(());
    };
    Err(odd_call(name, what))
}

fn difference(context: &Context, caller: &Body, callee: &Body) -> Option<&'static str> {
    let [outer, inner] = [caller, callee].map(|body| context.function(body.function()).expect("a body has a function"));
    let [outer_set, inner_set] = [outer, inner].map(|function| context[function.signature].function_attrs);
    if outer.personality.zip(inner.personality).is_some_and(|(outer, inner)| outer != inner) {
        return Some("their personality functions");
    }
    if inner.gc.is_some() && inner.gc != outer.gc {
        return Some("their garbage collectors");
    }
    if outer_set == inner_set {
        return None;
    }
    let has_own_mode = |one: AttrSet, other: AttrSet| {
        let is_mode = |key: Symbol| MODES.iter().any(|mode| context[key].starts_with(mode));
        context[one].iter().any(|attribute| is_mode(attribute.key) && !context[other].contains(attribute))
    };
    if has_own_mode(inner_set, outer_set) || has_own_mode(outer_set, inner_set) {
        return Some("an attribute that changes what instructions mean");
    }
    let text =
        |set, key| if let Some(&AttrValue::String(text)) = context.attribute(set, key) { &context[text] } else { "" };
    let features = |set| text(set, sym::TARGET_FEATURES).split(',').filter(|feature| feature.starts_with('+'));
    let is_other_cpu = !["", text(outer_set, sym::TARGET_CPU)].contains(&text(inner_set, sym::TARGET_CPU));
    let needs_more = features(inner_set).any(|needed| features(outer_set).all(|had| had != needed));
    (is_other_cpu || needs_more).then_some("the processor features that they may use")
}

pub(super) fn in_callee(view: &View<'_>, call: Inst, callee: &Body) -> Result<(), Reason> {
    let (context, name) = (view.context(), view.body().operand(call, 0));
    if exception_type(context, callee).is_some_and(|ty| exception_type(context, view.body()).is_some_and(|it| it != ty))
    {
        return Err(mismatch(name, "the type of their exceptions"));
    }
    for block in callee.blocks() {
        if callee.is_address_taken(block) {
            return Err(tied_to_frame(name, "takes the address of a block"));
        }
        for inst in callee.insts(block) {
            let opcode = callee.opcode(inst);
            let what = match opcode {
                Opcode::Alloca if block != callee.entry() || callee.operand(inst, 0).as_const().is_none() => {
                    "allocates stack space as it runs"
                }
                Opcode::Alloca if callee[inst].flags.contains(Flags::INALLOCA) => "builds arguments on the stack",
                Opcode::IndirectBr | Opcode::CallBr => "jumps to computed addresses",
                Opcode::CatchSwitch | Opcode::CatchPad | Opcode::CleanupPad => "has funclets",
                _ if !opcode.is(Traits::CALL) => continue,
                _ if callee.callee(context, inst) == Some(callee.function()) => return Err(recursive(name)),
                _ if callee[inst].flags.contains(Flags::MUSTTAIL) => "ends in a musttail call",
                _ if callee.call_has(context, inst, sym::RETURNS_TWICE) => "calls a function that returns twice",
                _ if callee.call_has(context, inst, sym::NODUPLICATE) => "makes a call that may not be copied",
                _ if starts_life_of_argument(context, callee, inst) => "starts the life of an argument",
                _ if callee
                    .callee_name(context, inst)
                    .is_some_and(|it| FRAME_INTRINSICS.iter().any(|start| it.starts_with(start))) =>
                {
                    "looks at its own frame"
                }
                _ => continue,
            };
            return Err(tied_to_frame(name, what));
        }
    }
    Ok(())
}

/// The one type that a function's `landingpad`s give and its `resume`s take.
fn exception_type(context: &Context, body: &Body) -> Option<Type> {
    context.function(body.function())?.personality?;
    body.blocks().find_map(|block| {
        let caught = body.pad(block).filter(|&pad| body.opcode(pad) == Opcode::LandingPad).map(Value::from);
        let last = body.terminator(block);
        let thrown = (body.opcode(last) == Opcode::Resume).then(|| body.operand(last, 0));
        caught.or(thrown).map(|exception| body.type_of(context, exception))
    })
}

/// Only older IR does. Once the marker stood on the caller's own slot, that would be dead before the call.
fn starts_life_of_argument(context: &Context, callee: &Body, call: Inst) -> bool {
    let source = |&pointer: &Value| {
        let derived =
            [Opcode::BitCast, Opcode::GetElementPtr].into_iter().find_map(|it| callee.defined_by(pointer, it));
        derived.map(|inst| callee.operand(inst, 0))
    };
    let sources = std::iter::successors(callee.call_arguments(context, call).last().copied(), source);
    callee.intrinsic(context, call) == Some(Intrinsic::LifetimeStart)
        && sources.take(MOST_OFFSETS).any(|it| it.as_arg().is_some())
}
