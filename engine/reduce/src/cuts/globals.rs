//! Cuts outside the functions' bodies.

use backedge_analysis::References;
use backedge_ir::{
    Attachments, ConstKind, Context, DataLayout, Function, Global, GlobalKind, Linkage, Module, Opcode, Placement,
    Traits,
};
use rustc_hash::FxHashSet;

use super::Cutting;
use crate::insts;

/// All the functions that the one in focus does not lead to, in one go.
pub(super) fn unrelated_functions(module: &mut Module, cutting: &mut Cutting<'_>) {
    let Some(focus) = cutting.focused(module).map(|body| body.function()) else { return };
    if module.bodies.len() > 1 && cutting.picks() {
        declare_unrelated(module, focus);
    }
}

/// Turns the functions that `kept` does not lead to into declarations.
pub fn declare_unrelated(module: &mut Module, kept: Global) {
    let reached = References::new(&module.context, &module.bodies).reached_from(vec![kept], |_| Vec::new());
    declare(module, |function| !reached.contains(function));
}

pub(super) fn functions(module: &mut Module, cutting: &mut Cutting<'_>) {
    let focus = cutting.focused(module).map(|body| body.function());
    let others = module.bodies.iter().map(|body| body.function()).filter(|&function| Some(function) != focus);
    let picked = FxHashSet::from_iter(cutting.pick(others.filter(|_| module.bodies.len() > 1)));
    declare(module, |function| picked.contains(&function));
}

/// Turns the functions that `is_dropped` into declarations, and so their aliases too: only a definition can have one.
pub fn declare(Module { context, bodies }: &mut Module, is_dropped: impl Fn(Global) -> bool) {
    bodies.retain(|body| !is_dropped(body.function()));
    let signature_of = |context: &Context, global: Global| match context[global].kind {
        GlobalKind::Function(ref function) if function.is_defined && is_dropped(global) => Some(function.signature),
        GlobalKind::Alias { aliasee } => match context[aliasee].kind {
            ConstKind::Global(function) if is_dropped(function) => Some(context.function(function)?.signature),
            _ => None,
        },
        _ => None,
    };
    for global in context.globals.keys() {
        if let Some(signature) = signature_of(context, global) {
            let data = &mut context.globals[global];
            data.kind = GlobalKind::Function(Function::new(signature));
            (data.linkage, data.attachments, data.placement.comdat) = (Linkage::External, Attachments::NONE, None);
        }
    }
}

pub(super) fn initializers(module: &mut Module, cutting: &mut Cutting<'_>) {
    for data in module.context.globals.values_mut() {
        if let GlobalKind::Variable(variable) = &mut data.kind
            && variable.initializer.is_some()
            && cutting.picks()
        {
            (variable.initializer, data.linkage, data.placement.comdat) = (None, Linkage::External, None);
        }
    }
}

/// What each global tells the linker, and a personality that no pad needs.
pub(super) fn linkage(Module { context, bodies }: &mut Module, cutting: &mut Cutting<'_>) {
    let is_pad = |opcode: Opcode| opcode.is(Traits::PAD) || opcode == Opcode::Resume;
    let unwinding = bodies.iter().filter(|body| insts(body).any(|inst| is_pad(body.opcode(inst))));
    let unwinding: FxHashSet<_> = unwinding.map(|body| body.function()).collect();
    for (global, data) in context.globals.iter_mut().filter(|_| cutting.picks()) {
        data.linkage = Linkage::External;
        data.placement = Placement { thread_local: data.placement.thread_local, ..Placement::default() };
        if let GlobalKind::Function(function) = &mut data.kind {
            function.personality = function.personality.filter(|_| unwinding.contains(&global));
            data.align = None;
        }
    }
}

pub(super) fn preamble(Module { context, .. }: &mut Module, cutting: &mut Cutting<'_>) {
    context.source_filename.take_if(|_| cutting.picks());
    context.triple.take_if(|_| cutting.picks());
    if !context.layout.text().is_empty() && cutting.picks() {
        context.set_layout(DataLayout::default());
    }
    context.assembly.retain(|_| !cutting.picks());
}
