//! Writing IR with the parts that the user wants to see.

use backedge_ir::{Body, Context, Printer};
use backedge_protocol::Spelling;

use crate::demangle::short_name;
use crate::token::{Class, Token};

/// A printer of the full form, less what `spelling` hides.
pub(crate) fn printer<'a>(context: &'a Context, body: &'a Body, spelling: Spelling) -> Printer<'a> {
    Printer::new(context, body).showing(spelling.debug, spelling.attributes)
}

/// Does the part of `spelling` that the printer does not.
pub(crate) fn respell(mut tokens: Vec<Token<'_>>, spelling: Spelling) -> Vec<Token<'_>> {
    if spelling.demangled {
        demangle_callees(&mut tokens);
    }
    if spelling.types { tokens } else { without_types(tokens) }
}

fn demangle_callees(tokens: &mut [Token<'_>]) {
    for at in 1..tokens.len() {
        if tokens[at].text == "("
            && let token = &mut tokens[at - 1]
            && token.class == Class::Global
            && let Some(name) = short_name(token.text[1..].trim_matches('"'))
        {
            token.text = format!("@{name}").into();
        }
    }
}

/// Drops the types of operands, which their definitions show.
pub(crate) fn without_types(tokens: Vec<Token<'_>>) -> Vec<Token<'_>> {
    let is_value = |token: &Token<'_>| matches!(token.class, Class::Local | Class::Global | Class::Literal);
    let types_a_value = |at: usize| {
        tokens[at].class == Class::Type
            && tokens.get(at + 2).is_some_and(is_value)
            && tokens[at + 1].class == Class::Space
    };
    let needless: Vec<bool> =
        (0..tokens.len()).map(|at| types_a_value(at) || (at > 0 && types_a_value(at - 1))).collect();
    tokens.into_iter().zip(needless).filter(|(_, needless)| !needless).map(|(token, _)| token).collect()
}
