//! Cutting a module down to one function, so that it fits in a link.

use backedge_ir::{Attachments, Context, Function, Global, GlobalKind, Linkage, Module};
use backedge_protocol::{Problem, Subject};
use rustc_hash::FxHashMap;

use crate::token::{Class, tokenize};

/// The text of `function` and of what it refers to, with other functions as declarations.
pub(crate) fn printed_alone(module: &Module, function: Global) -> String {
    let mut context = module.context.clone();
    declare_others(&mut context, function);
    let bodies = module.bodies.iter().filter(|body| body.function() == function).cloned().collect();
    without_unused(&backedge_ir::print(&Module { context, bodies }))
}

/// That text, if it verifies.
pub(crate) fn isolate(module: &Module, function: Global) -> Result<String, Problem> {
    let text = printed_alone(module, function);
    // An ifunc or a blockaddress can need the body of another function.
    backedge_verify::read_verified(&text).map_err(|diagnostic| Problem {
        subject: Subject::Ir,
        message: format!("this function cannot stand without the others: {}", diagnostic.message),
        place: None,
    })?;
    Ok(text)
}

/// An alias of a function becomes a declaration too, since only a definition can have one.
fn declare_others(context: &mut Context, kept: Global) {
    let signatures: FxHashMap<_, _> = (context.globals.keys())
        .filter_map(|global| Some((context.global_text(global), context.function(global)?.signature)))
        .collect();
    for global in context.globals.keys().filter(|&global| global != kept) {
        let signature = match &context[global].kind {
            GlobalKind::Function(function) if function.is_defined => Some(function.signature),
            &GlobalKind::Alias { aliasee } => signatures.get(&context.const_text(aliasee)).copied(),
            _ => None,
        };
        if let Some(signature) = signature {
            let data = &mut context.globals[global];
            data.kind = GlobalKind::Function(Function::new(signature));
            (data.linkage, data.attachments, data.placement.comdat) = (Linkage::External, Attachments::NONE, None);
        }
    }
}

/// Drops comments, and the globals, types and metadata that nothing leads to. The printer gives each one line.
fn without_unused(printed: &str) -> String {
    let lines: Vec<_> = printed.lines().filter(|line| !line.starts_with(';')).collect();
    let (mut unused, mut worklist) = (FxHashMap::default(), Vec::new());
    for (index, line) in lines.iter().enumerate() {
        match defined_name(line) {
            Some(name) => _ = unused.insert(name, index),
            None => worklist.push(index),
        }
    }
    let mut is_kept = vec![false; lines.len()];
    while let Some(index) = worklist.pop() {
        is_kept[index] = true;
        worklist.extend(names(lines[index]).filter_map(|name| unused.remove(&name)));
    }
    let mut kept: Vec<_> = lines.into_iter().zip(is_kept).filter_map(|(line, keep)| keep.then_some(line)).collect();
    kept.dedup_by(|line, previous| line.is_empty() && previous.is_empty());
    kept.join("\n") + "\n"
}

/// What `line` defines, if it may be dropped. Named metadata may not: nothing refers to it.
fn defined_name(line: &str) -> Option<String> {
    match line.as_bytes() {
        [b'@' | b'%', ..] | [b'!', b'0'..=b'9', ..] => names(line).next(),
        _ if line.starts_with("declare ") => names(line).find(|name| name.starts_with('@')),
        _ if line.starts_with('$') || line.starts_with("attributes #") => names(line).next(),
        _ => None,
    }
}

/// The words of `line` that may name something. A bare `comdat` stands for the one that is named like its global.
fn names(line: &str) -> impl Iterator<Item = String> {
    let tokens = tokenize(line);
    let mut names = Vec::new();
    for (token, next) in tokens.iter().zip(tokens.iter().skip(1).map(|next| &*next.text).chain([""])) {
        match token.class {
            Class::Global => names.extend([token.text.to_string(), format!("${}", &token.text[1..])]),
            Class::Local | Class::Metadata => names.push(token.text.to_string()),
            _ if matches!(&*token.text, "#" | "$") => names.push(format!("{}{next}", token.text)),
            _ if token.text.starts_with('$') => names.push(token.text.to_string()),
            _ => {}
        }
    }
    names.into_iter()
}
