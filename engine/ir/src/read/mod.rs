//! The reader of LLVM's textual IR: one pass of recursive descent, straight into the final data.
//!
//! It checks what it must in order to build the IR: the grammar, the names, and that each operand has the type written
//! beside it. Whether an instruction's types make sense is for the verifier.

mod attributes;
mod calls;
mod constants;
mod debug_records;
mod expressions;
mod fragment;
mod function;
mod globals;
mod instructions;
mod intrinsic_promises;
mod lenient;
mod locals;
mod memory;
mod metadata;
mod missing_globals;
mod missing_types;
mod names;
mod numbers;
mod old_expressions;
mod old_intrinsics;
mod old_syntax;
mod optnone;
mod scanner;
mod terminators;
mod types;

use self::{
    lenient::Mode,
    scanner::{Parsed, Scanner},
};
pub use self::{
    lenient::{Dump, read_dump},
    optnone::remove_optnone,
};
use crate::{Body, Const, Context, DataLayout, Diagnostic, Global, Inst, Module, Name, Repair, Symbol, Type};

/// The largest text that is read, in bytes.
pub const MAX_TEXT_BYTES: usize = 64 << 20;
/// How deep types, constants and metadata may be written inside each other.
pub const MAX_NESTING: u32 = 256;

/// Reads a module, and refuses what `opt` refuses; [`read_dump`] repairs some of that. It is not verified.
pub fn read(text: &str) -> Result<Module, Diagnostic> {
    check_size(text)?;
    let mut reader = Reader::new(text, Context::default(), Mode::Strict);
    reader.module().map_err(|failure| Diagnostic::new(text, failure.span, failure.message))?;
    Ok(Module { context: reader.context, bodies: reader.bodies })
}

/// Refuses a text of more than [`MAX_TEXT_BYTES`].
pub fn check_size(text: &str) -> Result<(), Diagnostic> {
    if text.len() > MAX_TEXT_BYTES {
        let message = format!("the IR is over the limit of {} MB", MAX_TEXT_BYTES >> 20);
        return Err(Diagnostic::new(&text[..text.floor_char_boundary(80)], 0..0, message));
    }
    Ok(())
}

impl Diagnostic {
    /// A diagnostic about an instruction of the module that was read from `text`.
    ///
    /// Instructions keep no positions; this reads the text again, as far as that one.
    pub fn at_inst(text: &str, function: Global, inst: Inst, message: String) -> Self {
        let stop = [Mode::Lenient, Mode::Llvm3].into_iter().find_map(|mode| {
            let mut reader = Reader { stop_at: Some((function, inst)), ..Reader::new(text, Context::default(), mode) };
            reader.module().err().filter(|failure| failure.message.is_empty())
        });
        Self::new(text, stop.map_or(0..0, |failure| failure.span), message)
    }

    /// A diagnostic about the token at byte `position` of `text`, such as the name of a global.
    pub fn at_token(text: &str, position: u32, message: String) -> Self {
        let start = text.floor_char_boundary(position as usize);
        Self::new(text, Scanner::new(text).fail_at(start, "").span, message)
    }
}

struct Reader<'a> {
    scan: Scanner<'a>,
    context: Context,
    bodies: Vec<Body>,
    mode: Mode,
    repairs: Vec<Repair>,
    /// A bit for each kind of syntax among the repairs.
    repaired_syntax: u32,
    nesting: u32,
    stop_at: Option<(Global, Inst)>,
    recent_ints: Box<[(u64, Type, Const); constants::RECENT_INTS]>,
    types: types::TypeNames,
    attributes: attributes::AttributeState,
    calls: calls::CallState,
    globals: globals::GlobalNames,
    metadata: metadata::MetadataState<'a>,
    locals: locals::Locals,
    addresses: function::BlockAddresses,
    old: old_syntax::OldSyntax,
    expressions: old_expressions::OldExpressions<'a>,
}

impl<'a> Reader<'a> {
    fn new(text: &'a str, mut context: Context, mode: Mode) -> Self {
        Self {
            scan: Scanner::new(text),
            bodies: Vec::new(),
            mode,
            repairs: Vec::new(),
            repaired_syntax: 0,
            nesting: 0,
            stop_at: None,
            recent_ints: Box::new([(0, Type::I1, Const::FALSE); _]),
            types: types::TypeNames::new(text, &mut context),
            attributes: attributes::AttributeState::new(&mut context),
            calls: Default::default(),
            globals: globals::GlobalNames::new(text, &context),
            metadata: metadata::MetadataState::new(text),
            locals: locals::Locals::new(text),
            addresses: Default::default(),
            old: Default::default(),
            expressions: Default::default(),
            context,
        }
    }

    fn module(&mut self) -> Parsed {
        while !self.scan.is_done() {
            self.top_level_entity()?;
        }
        self.finish_types()?;
        self.finish_globals()?;
        self.finish_block_addresses()?;
        self.finish_metadata()?;
        self.finish_attributes();
        if self.is_lenient() {
            self.upgrade_tbaa_roots();
            self.drop_old_debug_info();
            self.upgrade_intrinsics();
        }
        Ok(())
    }

    fn top_level_entity(&mut self) -> Parsed {
        if self.bodies.is_empty() && self.is_lenient() && self.is_at_block() {
            return self.fragment();
        }
        match self.scan.peek() {
            b'!' => return self.metadata_definition(),
            b'@' => return self.global_definition(),
            b'%' => return self.type_definition(),
            b'$' => return self.comdat_definition(),
            b'^' => return self.summary_entry(),
            _ => {}
        }
        let word = self.scan.word();
        let entity: fn(&mut Self) -> Parsed = match word {
            "define" => Self::function_definition,
            "declare" => Self::function_declaration,
            "attributes" => Self::attribute_group,
            "target" => Self::target,
            "source_filename" => Self::source_filename,
            "module" => Self::module_assembly,
            "uselistorder" | "uselistorder_bb" => Self::use_list_order,
            _ => return Err(self.scan.expected("`define`, `declare`, a global, a type, attributes or metadata")),
        };
        self.scan.advance(word.len());
        entity(self)
    }

    fn source_filename(&mut self) -> Parsed {
        self.scan.expect(b'=')?;
        self.context.source_filename = Some(self.string()?);
        Ok(())
    }

    fn module_assembly(&mut self) -> Parsed {
        self.scan.expect_word("asm")?;
        let line = self.string()?;
        self.context.assembly.push(line);
        Ok(())
    }

    fn target(&mut self) -> Parsed {
        let is_triple = self.scan.eat_word("triple");
        if !is_triple && !self.scan.eat_word("datalayout") {
            return Err(self.scan.expected("`triple` or `datalayout`"));
        }
        self.scan.expect(b'=')?;
        let start = self.scan.at;
        let text = self.string()?;
        if is_triple {
            self.context.triple = Some(text);
        } else {
            let malformed =
                |part| self.scan.fail_at(start, format!("expected a data layout, but `{part}` is malformed"));
            let layout = DataLayout::parse(&self.context[text]).map_err(malformed)?;
            self.context.set_layout(layout);
        }
        if self.context.layout.text().is_empty()
            && let Some(layout) = self.context.triple.and_then(|triple| DataLayout::of_triple(&self.context[triple]))
        {
            self.context.set_layout(layout);
        }
        Ok(())
    }

    /// A summary is for the linker; like `opt`, we drop it.
    fn summary_entry(&mut self) -> Parsed {
        self.scan.number_after::<u32>(1)?;
        self.scan.expect(b'=')?;
        self.scan.eat_key().ok_or_else(|| self.scan.expected("a kind of summary, such as `gv:`"))?;
        if self.scan.peek() == b'(' { self.parenthesised_text().map(drop) } else { self.scan.number::<u64>().map(drop) }
    }

    /// The order of a use list means nothing; like `opt -S`, we drop it.
    fn use_list_order(&mut self) -> Parsed {
        loop {
            if self.scan.is_done() {
                return Err(self.scan.expected("`, {` and the order of the uses"));
            }
            if self.scan.take_token() == "," && self.scan.eat(b'{') && self.scan.peek().is_ascii_digit() {
                return self.list(b'}', |reader| reader.scan.number::<u32>().map(drop));
            }
        }
    }

    /// What stands in the parentheses that come next, without comments and with single spaces.
    fn parenthesised_text(&mut self) -> Parsed<String> {
        self.scan.expect(b'(')?;
        let (mut text, mut depth) = (String::new(), 0usize);
        while depth > 0 || !self.scan.eat(b')') {
            if self.scan.is_done() {
                return Err(self.scan.expected("`)`"));
            }
            if !text.is_empty() && self.scan.previous_end < self.scan.at {
                text.push(' ');
            }
            let token = self.scan.take_token();
            depth = depth + usize::from(token == "(") - usize::from(token == ")");
            text.push_str(token);
        }
        Ok(text)
    }

    /// Items between commas, and the `close` after them.
    #[inline]
    fn list(&mut self, close: u8, mut item: impl FnMut(&mut Self) -> Parsed) -> Parsed {
        if self.scan.eat(close) {
            return Ok(());
        }
        loop {
            item(self)?;
            if self.scan.eat(close) {
                return Ok(());
            }
            if !self.scan.eat(b',') {
                return Err(self.scan.expected(&format!("`,` or `{}`", char::from(close))));
            }
        }
    }

    /// The items of a [`list`](Self::list), collected.
    fn collect<T>(&mut self, close: u8, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        self.list(close, |reader| item(reader).map(|item| items.push(item)))?;
        Ok(items)
    }

    fn parenthesised<T>(&mut self, inside: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.scan.expect(b'(')?;
        let result = inside(self)?;
        self.scan.expect(b')').map(|()| result)
    }

    /// Every recursion goes through here, so that the stack stays small.
    fn nested<T>(&mut self, inside: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.nesting == MAX_NESTING {
            let message = format!("types, constants and metadata may be nested at most {MAX_NESTING} deep");
            return Err(self.scan.fail_at(self.scan.at, message));
        }
        self.nesting += 1;
        let result = inside(self);
        self.nesting -= 1;
        result
    }

    /// What follows `keyword`, if that comes next.
    #[inline(always)]
    fn after<T>(&mut self, keyword: &str, item: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<Option<T>> {
        if self.scan.eat_word(keyword) { item(self).map(Some) } else { Ok(None) }
    }

    /// Takes the first of `keywords` that comes next.
    fn one_of(&mut self, keywords: &[&str]) -> Option<Symbol> {
        keywords.iter().find(|keyword| self.scan.eat_word(keyword)).map(|keyword| self.context.symbols.intern(keyword))
    }

    fn string(&mut self) -> Parsed<Symbol> {
        self.scan.string(&mut self.context.symbols)
    }

    #[inline]
    fn name(&mut self) -> Parsed<Name> {
        self.scan.name(&mut self.context.symbols)
    }

    /// An error about what was read since `start`, which has the type `found`.
    #[cold]
    fn wrong_type(&self, start: usize, expected: &str, found: Type) -> Box<scanner::Failure> {
        self.scan.fail_since(start, format!("expected {expected}, found `{}`", self.context.type_text(found)))
    }
}
