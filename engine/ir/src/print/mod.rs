//! The printer: a whole module as `opt` would print it, and single pieces for the views.

mod attributes;
mod constants;
mod function;
mod incomplete;
mod instructions;
mod metadata;
mod module;
mod numbering;
mod text;
mod types;

use self::numbering::Numbering;
pub(crate) use self::text::escape;
use self::text::put;
use crate::{Attribute, Block, Body, Const, Context, Global, Inst, Meta, Module, Type, Value};

/// The text of a module. Unnamed values, attribute groups and metadata are numbered afresh, as LLVM numbers them.
pub fn print(module: &Module) -> String {
    let mut writer = Writer { numbering: Some(Numbering::new(module)), ..Writer::new(&module.context) };
    writer.module(module);
    writer.out
}

/// Prints pieces of one body. Numbers are the input's, so a piece reads the same at every step.
///
/// The body may be an earlier state than the context, and erased blocks and instructions keep their names.
#[derive(Clone, Copy)]
pub struct Printer<'a> {
    context: &'a Context,
    body: &'a Body,
    is_compact: bool,
    shows_debug: bool,
    shows_attributes: bool,
}

impl<'a> Printer<'a> {
    /// A printer of the full form, in which attribute groups are written out.
    pub fn new(context: &'a Context, body: &'a Body) -> Self {
        Self { context, body, is_compact: false, shows_debug: true, shows_attributes: true }
    }

    /// The form for pictures: one line for each instruction, and no attributes, alignment, debug information or
    /// metadata other than `!llvm.loop`.
    pub fn compact(self) -> Self {
        Self { is_compact: true, ..self.showing(false, false) }
    }

    /// With or without debug information, and attributes, alignment and metadata other than `!llvm.loop`.
    pub fn showing(self, debug: bool, attributes: bool) -> Self {
        Self { shows_debug: debug, shows_attributes: attributes, ..self }
    }

    /// The whole definition, ending in a newline.
    pub fn function(self) -> String {
        self.text(|writer| writer.function(self.body.function(), Some(self.body)))
    }

    /// The `define` line, without its `{`.
    pub fn header(self) -> String {
        self.text(|writer| writer.function_header(self.body.function(), Some(self.body)))
    }

    /// An instruction or debug record, without indentation. Of an erased one, only the name and opcode are left.
    pub fn inst(self, inst: Inst) -> String {
        self.text(|writer| writer.inst(inst))
    }

    /// An operand, such as `%x` or `42`.
    pub fn value(self, value: impl Into<Value>) -> String {
        self.text(|writer| put!(writer, value.into()))
    }

    /// An operand with its type, such as `i32 %x`.
    pub fn typed_value(self, value: impl Into<Value>) -> String {
        self.text(|writer| writer.typed(value.into()))
    }

    /// The line that opens `block`: its label, and a comment that lists its predecessors.
    pub fn heading(self, block: Block) -> String {
        self.text(|writer| writer.heading(block))
    }

    /// The label of `block`, without `%` or `:`.
    pub fn label(self, block: Block) -> String {
        self.text(|writer| writer.local_name(block.into()))
    }

    fn text(self, write: impl FnOnce(&mut Writer<'a>)) -> String {
        let Self { context, body, is_compact, shows_debug, shows_attributes } = self;
        let mut writer = Writer { body: Some(body), is_compact, shows_debug, shows_attributes, ..Writer::new(context) };
        write(&mut writer);
        writer.out
    }
}

impl Context {
    /// A type, such as `[4 x i8]`.
    pub fn type_text(&self, ty: Type) -> String {
        self.text(|writer| put!(writer, ty))
    }

    /// A constant without its type.
    pub fn const_text(&self, constant: Const) -> String {
        self.text(|writer| put!(writer, constant))
    }

    /// An attribute, such as `memory(read)`.
    pub fn attribute_text(&self, attribute: &Attribute) -> String {
        self.text(|writer| put!(writer, attribute))
    }

    /// The name of a global, with its `@`.
    pub fn global_text(&self, global: Global) -> String {
        self.text(|writer| put!(writer, global))
    }

    /// What metadata holds, such as `distinct !{!3, !4}`.
    pub fn node_text(&self, meta: Meta) -> String {
        self.text(|writer| writer.definition_of(meta))
    }

    fn text(&self, write: impl FnOnce(&mut Writer<'_>)) -> String {
        let mut writer = Writer::new(self);
        write(&mut writer);
        writer.out
    }
}

struct Writer<'a> {
    out: String,
    context: &'a Context,
    body: Option<&'a Body>,
    shows_debug: bool,
    shows_attributes: bool,
    is_compact: bool,
    /// `None` to keep the input's numbers.
    numbering: Option<Numbering>,
}

impl<'a> Writer<'a> {
    fn new(context: &'a Context) -> Self {
        Self {
            out: String::with_capacity(64),
            context,
            body: None,
            is_compact: false,
            shows_debug: true,
            shows_attributes: true,
            numbering: None,
        }
    }

    /// Whether a printed module leaves `meta` out.
    #[inline]
    fn leaves_out(&self, meta: Meta) -> bool {
        self.numbering.as_ref().is_some_and(|numbering| numbering.incomplete.has(meta))
    }

    fn body(&self) -> &'a Body {
        self.body.expect("local values are printed inside a body")
    }
}
