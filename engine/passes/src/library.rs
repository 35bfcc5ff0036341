//! When the C library's functions may be taken to do what the standard says.

use backedge_ir::{Body, Context, Global, Inst};

/// Whether the attributes of `function` forbid that for the function called `name`, as `-fno-builtin` does.
pub(crate) fn is_banned(context: &Context, function: Global, name: &str) -> bool {
    let is_ban = |key: &str| key == "no-builtins" || key.strip_prefix("no-builtin-") == Some(name);
    let attributes = context.function(function).map(|function| &context[context[function.signature].function_attrs]);
    attributes.into_iter().flatten().any(|attribute| is_ban(&context[attribute.key]))
}

/// Whether `call` calls the library's `name`, and not the module's own function of that name.
pub(crate) fn calls(context: &Context, body: &Body, call: Inst, name: &str) -> bool {
    let is_declared = |callee| context.function(callee).is_some_and(|function| !function.is_defined);
    body.callee_name(context, call) == Some(name)
        && body.callee(context, call).is_some_and(is_declared)
        && context.symbols.find("nobuiltin").is_none_or(|key| !body.call_has(context, call, key))
        && !is_banned(context, body.function(), name)
}
