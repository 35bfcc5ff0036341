//! The ids by which the page knows the parts of a picture.

use std::fmt::{Display, Formatter, Result};

use backedge_ir::{Body, Inst, Opcode, Printer, Value};
use backedge_protocol::Fold;

use crate::token::{Class, Token};

/// Displays as a letter and a number that last from step to step, such as `i12`.
pub(super) enum Id {
    Value(Value),
    Region(Fold),
}

impl Display for Id {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        let (letter, number) = match *self {
            Id::Value(Value::Inst(inst)) => ('i', inst.as_u32()),
            Id::Value(Value::Arg(arg)) => ('a', arg.as_u32()),
            Id::Value(Value::Block(block)) => ('b', block.as_u32()),
            Id::Value(Value::Const(_) | Value::Meta(_)) => return Ok(()),
            Id::Region(Fold::Loop(block)) => ('r', block),
            Id::Region(Fold::Cycle(block)) => ('c', block),
            Id::Region(Fold::Arms(block)) => ('f', block),
        };
        write!(out, "{letter}{number}")
    }
}

/// Tells the tokens of `inst` which values they name, and which input of a phi they are part of.
pub(super) fn link(tokens: &mut [Token<'_>], body: &Body, printer: &Printer<'_>, inst: Inst) {
    let has_result = tokens.get(2).is_some_and(|token| token.text == "=");
    let operands = body.operands(inst).iter().copied().filter(|it| !matches!(it, Value::Const(_) | Value::Meta(_)));
    let values = has_result.then_some(inst.into()).into_iter().chain(operands);
    let named: Vec<(String, Value)> = values.map(|value| (printer.value(value), value)).collect();
    // Operands are mostly printed in order, so each search starts where the last one ended.
    let mut next = 0;
    for token in tokens.iter_mut().filter(|token| token.class == Class::Local) {
        if let Some(found) = (next..named.len()).chain(0..next).find(|&at| named[at].0 == token.text) {
            token.link.value = Some(named[found].1);
            next = found + 1;
        }
    }
    if body.opcode(inst) == Opcode::Phi {
        let mut incoming = None;
        for token in tokens.iter_mut().rev() {
            incoming = token.link.value.and_then(Value::as_block).or(incoming).filter(|_| token.text != "[");
            token.link.incoming = incoming.filter(|_| !matches!(token.class, Class::Space | Class::Punctuation));
        }
    }
}
