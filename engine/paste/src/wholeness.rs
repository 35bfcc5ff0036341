//! Whether an undefined name was left out of an excerpt, or is a mistake in a whole module.

use backedge_ir::{AttrSet, Diagnostic, GlobalData, GlobalKind, Module, Name, Repair, RepairKind};

use crate::{notes::quoted, source::Source};

/// How many undefined names are compared with the defined ones.
const COMPARED: usize = 16;

/// Whether it is a compiler's output that has lost all that Compiler Explorer filters out.
pub(crate) fn is_filtered(Module { context, bodies }: &Module) -> bool {
    let functions = || bodies.iter().map(|body| body.function());
    let has_attributes =
        |global| context.function(global).is_some_and(|f| context[f.signature].function_attrs != AttrSet::EMPTY);
    let is_compiled = |data: &GlobalData| data.placement.dso_local || data.placement.unnamed_addr.is_some();
    context.triple.is_none()
        && context.layout.text().is_empty()
        && context.metadata.is_empty()
        && !functions().any(has_attributes)
        && functions().any(|global| is_compiled(&context[global]))
}

/// Refuses an undefined global or type if the text has a module's head and lacks nothing of its tail, and an undefined
/// global that is one letter from a declared function.
pub(crate) fn check(
    source: &Source<'_>,
    Module { context, .. }: &Module,
    repairs: &[Repair],
) -> Result<(), Diagnostic> {
    use RepairKind::*;
    let has = |kinds: &[RepairKind]| repairs.iter().any(|repair| kinds.contains(&repair.kind));
    let fatal = [UndefinedFunction, UndefinedVariable, UndefinedComdat, UndefinedType];
    if !has(&fatal) || has(&[Fragment, UndefinedAttributes, UndefinedMetadata]) {
        return Ok(());
    }
    let written = || {
        context.globals.values().filter(|data| (data.position as usize) < source.text().len()).filter_map(|data| {
            let Name::Text(name) = data.name else { return None };
            Some((&context[name], data)).filter(|(name, _)| !name.starts_with("llvm."))
        })
    };
    let declares =
        written().any(|(_, data)| matches!(&data.kind, GlobalKind::Function(function) if !function.is_defined));
    let is_whole = context.source_filename.is_some() || context.triple.is_some() && declares;
    for Repair { name, position, .. } in repairs.iter().filter(|repair| fatal.contains(&repair.kind)).take(COMPARED) {
        let near = written()
            .map(|(known, _)| known)
            .find(|known| name.strip_prefix('@').is_some_and(|name| is_slip(name, known)));
        let advice = match near {
            Some(near) if is_whole || declares => format!("did you mean `@{near}`?"),
            _ if is_whole => "the module is otherwise whole, so it is not taken for an excerpt".to_owned(),
            _ => continue,
        };
        let message = format!("{} is not defined; {advice}", quoted(name));
        return Err(source.place(Diagnostic::at_token(source.text(), *position as u32, message)));
    }
    Ok(())
}

/// Names in a series, such as `f1` and `f2`, and short ones are alike on purpose.
fn is_slip(name: &str, known: &str) -> bool {
    let stem = |name| str::trim_end_matches(name, |c: char| c.is_ascii_digit());
    let is_shuffled = || name.len() == known.len() && name.chars().all(|letter| known.contains(letter));
    // The distance takes quadratic time.
    name.len() <= 256
        && name.len().abs_diff(known.len()) <= 1
        && stem(name) != stem(known)
        && (known.len() > 3 || is_shuffled())
        && strsim::osa_distance(name, known) == 1
}
