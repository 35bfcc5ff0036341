//! Reading what `opt` refuses: a part of a module, or the IR of an older LLVM.
//!
//! It is the same reader. Each repair starts where the strict one would fail, so whole, modern IR pays nothing for it.

use super::{Parsed, Reader, Scanner, check_size};
use crate::{Body, Context, Diagnostic, Repair, RepairKind};

/// How much the reader forgives.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    Strict,
    Lenient,
    /// Lenient, and in `call i32 (...)* @f()` the type is the callee's. Since LLVM 3.7 it is the result's.
    Llvm3,
}

/// The functions of one text, and what it took to read them.
pub struct Dump {
    pub bodies: Vec<Body>,
    /// By kind, and then in the order of the text.
    pub repairs: Vec<Repair>,
}

/// Reads a module, functions out of one, or blocks out of a function, in the syntax of any LLVM since 3.0. Nothing is
/// verified.
///
/// `context` may hold earlier dumps of the same module, and stays usable after an error. Globals and structs are
/// shared by name, and a new definition replaces the old one, unless it gives a global another type. Metadata is not
/// shared, since its numbers shift from dump to dump.
pub fn read_dump(context: &mut Context, text: &str) -> Result<Dump, Diagnostic> {
    check_size(text)?;
    let was_empty = context.globals.is_empty() && context.structs.is_empty() && context.metadata.is_empty();
    let (mut result, may_be_llvm3) = attempt(context, text, Mode::Lenient);
    if may_be_llvm3 {
        if was_empty {
            *context = Context::default();
        }
        result = match (result, attempt(context, text, Mode::Llvm3).0) {
            (Err(first), Err(second)) if first.span.start > second.span.start => Err(first),
            (_, second) => second,
        };
    }
    result.map_err(|failure| Diagnostic::new(text, failure.span, failure.message))
}

/// Also tells whether the text should be read again as LLVM 3's.
fn attempt(context: &mut Context, text: &str, mode: Mode) -> (Parsed<Dump>, bool) {
    let mut reader = Reader::new(text, std::mem::take(context), mode);
    let outcome = reader.module();
    let may_be_llvm3 = reader.has_callee_pointers_of_llvm3(outcome.is_err());
    if outcome.is_err() {
        reader.stand_in_for_types();
        reader.finish_attributes();
    }
    let Reader { context: filled, bodies, mut repairs, .. } = reader;
    *context = filled;
    repairs.sort_by_key(|repair| (repair.kind, repair.position));
    (outcome.map(|()| Dump { bodies, repairs }), may_be_llvm3)
}

impl Reader<'_> {
    pub(super) fn is_lenient(&self) -> bool {
        self.mode != Mode::Strict
    }

    /// Notes a repair of the thing whose name stands at `position`.
    #[cold]
    pub(super) fn repair_name(&mut self, kind: RepairKind, position: usize) {
        let name = Scanner { at: position, ..self.scan }.take_token().to_owned();
        self.repairs.push(Repair { kind, name, position });
    }

    /// Notes a repair of a form of syntax, unless that is noted already.
    pub(super) fn repair_syntax(&mut self, kind: RepairKind, position: usize) {
        if !self.has_repaired(kind) {
            self.repaired_syntax |= 1 << kind as u32;
            self.repairs.push(Repair { kind, name: String::new(), position });
        }
    }

    pub(super) fn has_repaired(&self, kind: RepairKind) -> bool {
        self.repaired_syntax & 1 << kind as u32 != 0
    }

    /// Takes `keyword`, which only an older LLVM had, if it comes next and that is forgiven.
    pub(super) fn eat_old_word(&mut self, keyword: &str, kind: RepairKind) -> bool {
        let start = self.scan.at;
        let found = self.is_lenient() && self.scan.eat_word(keyword);
        if found {
            self.repair_syntax(kind, start);
        }
        found
    }
}
