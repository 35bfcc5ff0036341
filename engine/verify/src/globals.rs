//! Functions, variables and aliases, apart from their bodies.

use backedge_ir::{Const, ConstKind, Context, Global, GlobalData, GlobalKind, Linkage, Name, Type, TypeData};
use rustc_hash::FxHashMap;

use crate::{Checked, violation_in};

pub(crate) const INTRINSIC_ADDRESS: &str = "an intrinsic has no address, and can only be called";

pub(crate) fn check(context: &Context) -> Checked {
    for (global, data) in &context.globals {
        if let Some(message) = linkage_fault(context, data).or_else(|| type_fault(context, data)) {
            return Err(violation_in(context, global, message));
        }
    }
    alias_cycles(context)
}

fn linkage_fault(context: &Context, data: &GlobalData) -> Option<&'static str> {
    let (is_defined, variable) = match &data.kind {
        GlobalKind::Function(function) => (function.is_defined, None),
        GlobalKind::Variable(variable) => (variable.initializer.is_some(), Some(variable)),
        _ => (true, None),
    };
    let starts_at_zero = variable.is_some_and(|variable| {
        !variable.is_constant && variable.initializer.is_some_and(|initializer| context.is_zero(initializer))
    });
    Some(match data.linkage {
        Linkage::ExternWeak if is_defined => "only a declaration can be `extern_weak`",
        Linkage::External | Linkage::ExternWeak => return None,
        _ if !is_defined => "a declaration must be `external` or `extern_weak`",
        Linkage::Private | Linkage::Internal if data.placement.visibility.is_some() => {
            "a private or internal global cannot be hidden or protected"
        }
        Linkage::Common if !starts_at_zero => "only a variable that starts at zero can be `common`",
        Linkage::Appending if !matches!(context[data.value_type], TypeData::Array { .. }) => {
            "only an array can be `appending`"
        }
        _ => return None,
    })
}

fn type_fault(context: &Context, data: &GlobalData) -> Option<&'static str> {
    let is_reserved = || matches!(data.name, Name::Text(name) if context[name].starts_with("llvm."));
    match &data.kind {
        GlobalKind::Variable(_) if context.is_scalable(data.value_type) => Some("a global cannot be scalable"),
        GlobalKind::Variable(variable) if variable.initializer.is_some() && !context.is_sized(data.value_type) => {
            Some("a variable that is defined needs a type that has a size")
        }
        GlobalKind::Variable(variable) if !is_reserved() => {
            variable.initializer.filter(|&value| names_intrinsic(context, value)).map(|_| INTRINSIC_ADDRESS)
        }
        &GlobalKind::Alias { aliasee } => names_intrinsic(context, aliasee).then_some(INTRINSIC_ADDRESS),
        GlobalKind::Function(function) if is_reserved() => {
            function.is_defined.then_some("a name that starts with `llvm.` is an intrinsic's, and cannot be defined")
        }
        GlobalKind::Function(_) => {
            let ty = context.function_type(data.value_type)?;
            let is_special = |ty: &Type| matches!(*ty, Type::TOKEN | Type::METADATA | Type::LABEL);
            (is_special(&ty.result) || ty.params.iter().any(is_special))
                .then_some("only an intrinsic can take or give a token, a label or metadata")
        }
        _ => None,
    }
}

/// Whether a known intrinsic is part of `constant`. A pass could turn a call through it into one of the wrong type.
pub(crate) fn names_intrinsic(context: &Context, constant: Const) -> bool {
    let any = |parts: &[Const]| parts.iter().any(|&part| names_intrinsic(context, part));
    match &context[constant].kind {
        &ConstKind::Global(global) => context[global].intrinsic.is_some(),
        &ConstKind::Splat(lane) => any(&[lane]),
        ConstKind::Aggregate(parts) => any(parts),
        ConstKind::Expr(expression) => any(&expression.operands),
        _ => false,
    }
}

fn alias_cycles(context: &Context) -> Checked {
    let aliased = |global: Global| {
        let GlobalKind::Alias { mut aliasee } = context[global].kind else { return None };
        loop {
            match &context[aliasee].kind {
                ConstKind::Expr(expression) => aliasee = expression.operands[0],
                &ConstKind::Global(target) => return Some(target),
                _ => return None,
            }
        }
    };
    // For each alias: the alias from which it was first reached.
    let mut reached_from = FxHashMap::default();
    for start in context.globals.keys() {
        let mut alias = start;
        while let Some(target) = aliased(alias) {
            match reached_from.insert(alias, start) {
                Some(earlier) if earlier == start => {
                    return Err(violation_in(context, alias, "this alias leads to itself"));
                }
                Some(_) => break,
                None => alias = target,
            }
        }
    }
    Ok(())
}
