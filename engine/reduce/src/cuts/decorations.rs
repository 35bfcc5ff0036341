//! Cuts of metadata, attributes and flags. Each kind goes from the whole module at once.

use std::collections::BTreeSet;

use backedge_analysis::hint_on;
use backedge_ir::{
    Attachments, AttrSet, Context, Detail, Flags, GlobalKind, InstData, Meta, MetaData, Module, NodeContents, Opcode,
    Signature, SignatureData, Symbol, sym,
};

use super::Cutting;
use crate::insts;

/// Without these, LLVM refuses a call that Backedge's verifier may not know.
const REQUIRED_ATTRIBUTES: [&str; 2] = ["elementtype", "immarg"];

pub(super) fn debug_information(module: &mut Module, cutting: &mut Cutting<'_>) {
    let is_record =
        |data: &MetaData| matches!(data, MetaData::Node(node) if matches!(node.contents, NodeContents::Record { .. }));
    if !module.context.metadata.values().any(is_record) || !cutting.picks() {
        return;
    }
    for body in &mut module.bodies {
        let all = body.blocks().flat_map(|block| body.insts_and_debug_records(block));
        for record in all.filter(|&inst| body.opcode(inst) == Opcode::Debug).collect::<Vec<_>>() {
            body.truncate_operands(record, 0);
            body.remove_inst(record);
        }
    }
    amend_insts(module, |_, data| data.location = None);
    amend_attachments(module, |context, list| {
        let kept: Vec<_> = context[list].iter().copied().filter(|&(_, node)| !is_record(&context[node])).collect();
        context.attachments(&kept)
    });
    for node in hint_nodes(module) {
        keep_entries(&mut module.context, node, |context, entry| !is_record(&context[entry]));
    }
    let Context { named_metadata, symbols, .. } = &mut module.context;
    named_metadata.retain(|&name, _| !symbols[name].starts_with("llvm.dbg."));
}

pub(super) fn named_metadata(module: &mut Module, cutting: &mut Cutting<'_>) {
    module.context.named_metadata.retain(|_, _| !cutting.picks());
}

/// Every kind but `!llvm.loop`, which is cut more finely.
pub(super) fn attachments(module: &mut Module, cutting: &mut Cutting<'_>) {
    let mut kinds = BTreeSet::new();
    amend_attachments(module, |context, list| {
        kinds.extend(context[list].iter().map(|attachment| attachment.0).filter(|&kind| kind != sym::LLVM_LOOP));
        list
    });
    let picked = cutting.pick(kinds);
    amend_attachments(module, |context, list| {
        picked.iter().fold(list, |list, &kind| context.with_attached(list, kind, None))
    });
}

/// A whole node, or one of its entries.
pub(super) fn hints(module: &mut Module, cutting: &mut Cutting<'_>) {
    for node in hint_nodes(module) {
        keep_entries(&mut module.context, node, |_, _| !cutting.picks());
        if cutting.picks() {
            amend_attachments(module, |context, list| match context.attached(list, sym::LLVM_LOOP) {
                Some(other) if other == node => context.with_attached(list, sym::LLVM_LOOP, None),
                _ => list,
            });
        }
    }
}

fn hint_nodes(Module { context, bodies }: &Module) -> BTreeSet<Meta> {
    bodies.iter().flat_map(|body| body.blocks().filter_map(|block| hint_on(context, body, block))).collect()
}

/// The node's reference to itself stays.
fn keep_entries(context: &mut Context, node: Meta, mut keep: impl FnMut(&Context, Meta) -> bool) {
    let Some(entries) = context.as_tuple(node) else { return };
    let kept = entries.iter().copied().filter(|entry| entry.is_none_or(|it| it == node || keep(context, it))).collect();
    if let MetaData::Node(node) = &mut context.metadata[node] {
        node.contents = NodeContents::Tuple(kept);
    }
}

/// Calling conventions count as attributes.
pub(super) fn attributes(module: &mut Module, cutting: &mut Cutting<'_>) {
    let mut keys = BTreeSet::<Symbol>::new();
    amend_signatures(module, |context, signature| {
        keys.extend(signature.convention);
        keys.extend(sets(signature).flat_map(|set| &context[*set]).map(|attribute| attribute.key));
    });
    keys.retain(|&key| !REQUIRED_ATTRIBUTES.contains(&&module.context[key]));
    let mut picked = cutting.pick(keys);
    picked.extend(picked.contains(&sym::NOINLINE).then_some(sym::OPTNONE));
    if !picked.is_empty() {
        amend_signatures(module, |context, signature| remove_attributes(context, signature, &picked));
    }
}

pub(super) fn remove_attributes(context: &mut Context, signature: &mut SignatureData, keys: &[Symbol]) {
    signature.convention.take_if(|convention| keys.contains(convention));
    for set in sets(signature) {
        let kept: Vec<_> = context[*set].iter().filter(|attribute| !keys.contains(&attribute.key)).cloned().collect();
        *set = context.attr_set(&kept);
    }
}

fn sets(signature: &mut SignatureData) -> impl Iterator<Item = &mut AttrSet> {
    [&mut signature.function_attrs, &mut signature.result_attrs].into_iter().chain(&mut signature.param_attrs)
}

/// Those that are promises or leave to the optimizer, and not part of what an instruction is.
pub(super) fn flags(module: &mut Module, cutting: &mut Cutting<'_>) {
    let structural = Flags::INALLOCA | Flags::SWIFTERROR | Flags::CLEANUP | Flags::HAS_UNWIND;
    amend_insts(module, |_, data| {
        if !structural.contains(data.flags) && cutting.picks() {
            data.flags &= structural;
        }
    });
}

fn amend_insts(Module { context, bodies }: &mut Module, mut amend: impl FnMut(&mut Context, &mut InstData)) {
    for body in bodies {
        for inst in insts(body).collect::<Vec<_>>() {
            let mut data = body[inst];
            amend(context, &mut data);
            body.set_data(inst, data);
        }
    }
}

fn amend_attachments(module: &mut Module, mut amend: impl FnMut(&mut Context, Attachments) -> Attachments) {
    amend_insts(module, |context, data| data.attachments = amend(context, data.attachments));
    let context = &mut module.context;
    for global in context.globals.keys() {
        let list = context[global].attachments;
        context.globals[global].attachments = amend(context, list);
    }
}

/// Of functions and of calls.
fn amend_signatures(module: &mut Module, mut amend: impl FnMut(&mut Context, &mut SignatureData)) {
    let mut amended = |context: &mut Context, signature: Signature| {
        let mut data = context[signature].clone();
        amend(context, &mut data);
        context.signature(data)
    };
    amend_insts(module, |context, data| {
        if let Detail::Call(signature) = &mut data.detail {
            *signature = amended(context, *signature);
        }
    });
    let context = &mut module.context;
    for global in context.globals.keys() {
        let new = context.function(global).map(|function| function.signature).map(|old| amended(context, old));
        if let (Some(new), GlobalKind::Function(function)) = (new, &mut context.globals[global].kind) {
            function.signature = new;
        }
    }
}
