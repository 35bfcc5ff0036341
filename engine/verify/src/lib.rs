//! The verifier: what passes may rely on. It accepts all that `opt` 22 accepts.
//!
//! - `structure`: every block ends in its one terminator and opens with its phis; operands exist and are as many as
//!   the opcode needs; names are unique.
//! - `types`: each instruction's operands, result and flags suit its opcode.
//! - `calls`: arguments suit the signature; intrinsics have their types; `musttail` stands before its `ret`.
//! - `flow`: phis have one input for each incoming edge; definitions dominate their uses; branch weights match edges.
//! - `pads`: exception pads stand first, are reached only by unwinding, and nest properly.
//! - `globals`: linkage suits the kind of global; aliases end somewhere.

mod calls;
mod flow;
mod globals;
mod pads;
mod structure;
mod types;

use std::fmt;

use backedge_ir::{Body, Context, Diagnostic, Global, Inst, Module, Opcode, Printer, Traits, Type, Value};

/// A rule that the IR breaks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    pub global: Global,
    pub inst: Option<Inst>,
    pub message: String,
    /// The global and the instruction, as printed.
    place: String,
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, in {}", self.message, self.place)
    }
}

impl std::error::Error for Violation {}

/// Reads a module and verifies it.
pub fn read_verified(text: &str) -> Result<Module, Diagnostic> {
    verify_read(text, backedge_ir::read(text)?)
}

/// Verifies a module that was just read from `text`, and places an error there.
pub fn verify_read(text: &str, module: Module) -> Result<Module, Diagnostic> {
    // The reader builds nothing whose structure is wrong.
    match verify_with(&module, |checker| checker.meaning()) {
        Ok(()) => Ok(module),
        Err(Violation { global, inst: Some(inst), message, .. }) => {
            Err(Diagnostic::at_inst(text, global, inst, message))
        }
        Err(Violation { global, message, .. }) => {
            Err(Diagnostic::at_token(text, module.context[global].position, message))
        }
    }
}

/// Checks the globals and every body.
pub fn verify_module(module: &Module) -> Result<(), Violation> {
    verify_with(module, |checker| checker.everything())
}

/// Checks one function.
pub fn verify_body(context: &Context, body: &Body) -> Result<(), Violation> {
    Checker { context, body }.everything().map_err(|violation| *violation)
}

/// Checks only the types of casts, arithmetic and comparisons, which need nothing from the rest of a module. That is
/// enough for scalar evolution.
pub fn verify_arithmetic(context: &Context, body: &Body) -> Result<(), Violation> {
    let is_arithmetic = |&inst: &Inst| {
        body.opcode(inst).is(Traits::CAST | Traits::BINARY)
            || matches!(body.opcode(inst), Opcode::ICmp | Opcode::Select)
    };
    let mut insts = body.blocks().flat_map(|block| body.insts(block)).filter(is_arithmetic);
    insts.try_for_each(|inst| Checker { context, body }.types(inst)).map_err(|violation| *violation)
}

fn verify_with(module: &Module, check: fn(Checker<'_>) -> Checked) -> Result<(), Violation> {
    let context = &module.context;
    globals::check(context)
        .and_then(|()| module.bodies.iter().try_for_each(|body| check(Checker { context, body })))
        .map_err(|violation| *violation)
}

type Checked = Result<(), Box<Violation>>;

#[cold]
fn violation_in(context: &Context, global: Global, message: impl Into<String>) -> Box<Violation> {
    Box::new(Violation { global, inst: None, message: message.into(), place: context.global_text(global) })
}

#[derive(Clone, Copy)]
struct Checker<'a> {
    context: &'a Context,
    body: &'a Body,
}

impl<'a> Checker<'a> {
    fn everything(self) -> Checked {
        self.structure()?;
        self.meaning()
    }

    fn meaning(self) -> Checked {
        let mut flow = flow::Flow::new(self);
        let mut exception_type = None;
        for block in self.body.blocks() {
            flow.check_block(block)?;
            for inst in self.body.insts(block) {
                self.types(inst)?;
                self.takes_no_address_of_intrinsic(inst)?;
                flow.check_inst(block, inst)?;
                self.exception_handling(block, inst, &mut exception_type)?;
            }
        }
        Ok(())
    }

    fn takes_no_address_of_intrinsic(self, inst: Inst) -> Checked {
        let after_callee = self.body.operands(inst).iter().skip(self.body.opcode(inst).is(Traits::CALL).into());
        let mut constants = after_callee.filter_map(|operand| operand.as_const());
        let holds = !constants.any(|constant| globals::names_intrinsic(self.context, constant));
        self.require(holds, inst, globals::INTRINSIC_ADDRESS)
    }

    #[inline]
    fn require(self, holds: bool, inst: Inst, message: &str) -> Checked {
        if holds { Ok(()) } else { Err(self.violation(inst, message)) }
    }

    #[cold]
    fn violation(self, inst: Inst, message: impl Into<String>) -> Box<Violation> {
        let mut violation = violation_in(self.context, self.body.function(), message);
        violation.inst = Some(inst);
        let is_printable = self.has_operands_of_its_opcode(inst);
        let text =
            if is_printable { self.printer().compact().inst(inst) } else { self.body.opcode(inst).name().into() };
        violation.place += &format!(" at `{text}`");
        violation
    }

    fn printer(self) -> Printer<'a> {
        Printer::new(self.context, self.body)
    }

    #[inline]
    fn type_of(self, value: Value) -> Type {
        self.body.type_of(self.context, value)
    }

    fn function(self) -> &'a backedge_ir::Function {
        self.context.function(self.body.function()).expect("a body belongs to a function")
    }
}
