//! Functions and their blocks.

use smallvec::SmallVec;

use super::{
    Writer,
    text::{Quoted, put},
};
use crate::{AttrValue, Block, Body, Function, Global, Name, Opcode, Value};

/// The column at which the comment on a block starts.
const COMMENT_COLUMN: usize = 50;

impl<'a> Writer<'a> {
    pub(super) fn function(&mut self, global: Global, body: Option<&'a Body>) {
        self.body = body;
        if let Some(numbering) = &mut self.numbering {
            body.inspect(|body| numbering.locals.assign(body));
            self.attribute_comment(global);
        }
        self.function_header(global, body);
        if let Some(body) = body {
            put!(self, " {\n");
            body.blocks().for_each(|block| self.block(block));
            put!(self, '}');
        }
        put!(self, '\n');
    }

    fn function_data(&self, global: Global) -> &'a Function {
        self.context.function(global).expect("a body belongs to a function")
    }

    fn attribute_comment(&mut self, global: Global) {
        let context = self.context;
        let attributes = &context[context[self.function_data(global).signature].function_attrs];
        let mut keywords = attributes.iter().filter(|attribute| !matches!(attribute.value, AttrValue::String(_)));
        if let Some(first) = keywords.next() {
            put!(self, "; Function Attrs: ", first);
            keywords.for_each(|attribute| put!(self, ' ', attribute));
            put!(self, '\n');
        }
    }

    pub(super) fn function_header(&mut self, global: Global, body: Option<&'a Body>) {
        let (context, function) = (self.context, self.function_data(global));
        let signature = &context[body.map_or(function.signature, |body| body.signature(context))];
        let data = &context[global];
        let ty = context.function_type(signature.ty).expect("a signature has a function type");
        if body.is_some() {
            put!(self, "define");
        } else {
            put!(self, "declare");
            self.attachments(" ", data.attachments);
        }
        if !self.is_compact {
            self.linkage(data);
            self.keyword(signature.convention);
        }
        self.attributes(signature.result_attrs);
        put!(self, ' ', ty.result, ' ', global, '(');
        let mut args = body.into_iter().flat_map(Body::args);
        self.list(ty.params.iter().zip(&signature.param_attrs), |writer, (&ty, &attributes)| {
            put!(writer, ty);
            writer.attributes(attributes);
            if let Some(arg) = args.next() {
                put!(writer, ' ', Value::Arg(arg));
            }
        });
        self.close_parameters(ty.variadic, ty.params.len());
        if self.is_compact {
            return;
        }
        self.keyword(data.placement.unnamed_addr);
        self.code_address_space(data.address_space);
        self.group(signature.function_attrs);
        self.properties(" ", data);
        if let Some(gc) = function.gc {
            put!(self, " gc ", Quoted(gc));
        }
        let constants =
            [(" prefix ", function.prefix), (" prologue ", function.prologue), (" personality ", function.personality)];
        for (keyword, constant) in constants {
            if let Some(constant) = constant {
                put!(self, keyword, context[constant].ty, ' ', constant);
            }
        }
        if body.is_some() {
            self.attachments(" ", data.attachments);
        }
    }

    /// The address space of a function or callee, unless it goes without saying.
    pub(super) fn code_address_space(&mut self, space: u32) {
        if space != 0 || self.context.layout.program_address_space != 0 {
            put!(self, " addrspace(", space, ')');
        }
    }

    fn block(&mut self, block: Block) {
        let body = self.body();
        let is_entry = block == body.entry();
        self.put_if(!is_entry, "\n");
        // With the input's numbers even an unnamed entry needs its label: the number may not be the next one.
        if !is_entry || self.numbering.is_none() || matches!(body.name(block), Name::Text(_)) {
            self.heading(block);
            put!(self, '\n');
        }
        self.put_if(body.is_external(block), "  ; outside the fragment\n");
        for inst in body.insts_and_debug_records(block) {
            if self.numbering.as_ref().is_some_and(|numbering| numbering.incomplete.voids(self.context, body, inst)) {
                continue;
            }
            match body.opcode(inst) {
                Opcode::Debug if !self.shows_debug => continue,
                Opcode::Debug => put!(self, "    "),
                _ => put!(self, "  "),
            }
            self.inst(inst);
            put!(self, '\n');
        }
    }

    pub(super) fn heading(&mut self, block: Block) {
        let start = self.out.len();
        self.local_name(block.into());
        put!(self, ':');
        if block != self.body().entry() && !self.is_compact {
            self.predecessor_comment(block, self.out.len() - start);
        }
    }

    /// The newest edge comes first, as in LLVM.
    fn predecessor_comment(&mut self, block: Block, column: usize) {
        const SPACES: &str = "                                                  ";
        put!(self, &SPACES[..COMMENT_COLUMN.saturating_sub(column).max(1)]);
        let predecessors: SmallVec<[Block; 8]> = self.body().predecessors(block).collect();
        put!(self, if predecessors.is_empty() { "; No predecessors!" } else { "; preds = " });
        self.list(predecessors.iter().rev(), |writer, &from| put!(writer, Value::Block(from)));
    }
}
