//! The headers and bodies of functions, and the addresses of their blocks.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::{Parsed, Reader};
use crate::{
    ArgData, Block, Body, Const, ConstKind, Function, FunctionType, Global, GlobalData, GlobalKind, InstData, Linkage,
    Meta, Name, Position, SignatureData, Symbol, Traits, Type, TypeData, keywords, sym,
};

/// A parameter and where its name stands.
type Parameter = (ArgData, usize);

#[derive(Default)]
pub(super) struct BlockAddresses {
    /// For a function that is yet to come: the blocks named so far and where. They will get the first ids.
    early: IndexMap<Global, IndexMap<Name, usize, FxBuildHasher>, FxBuildHasher>,
    /// For a function that is read: its place among the bodies, and once they are needed, its blocks by name.
    finished: FxHashMap<Global, (usize, FxHashMap<Name, Block>)>,
    pub current: Option<Global>,
}

impl Reader<'_> {
    pub(super) fn function_declaration(&mut self) -> Parsed {
        let attachments = self.function_attachments()?;
        let (mut data, _) = self.function_header(false)?;
        data.attachments = self.context.attachments(&attachments);
        self.define_global(data).map(drop)
    }

    pub(super) fn function_definition(&mut self) -> Parsed {
        let (mut data, parameters) = self.function_header(true)?;
        let attachments = self.function_attachments()?;
        data.attachments = self.context.attachments(&attachments);
        let function = self.define_global(data)?;
        self.locals.start(function);
        for (parameter, start) in parameters {
            let name = self.local_name(parameter.name, start)?;
            let arg = self.locals.body.push_arg(ArgData { name, ..parameter });
            self.define_value(name, arg.into(), start)?;
        }
        self.addresses.current = Some(function);
        for (name, position) in self.addresses.early.get_mut(&function).map(std::mem::take).unwrap_or_default() {
            let block = self.block_called(name, position)?;
            self.locals.body.take_address(block);
        }
        self.blocks()?;
        self.finish_locals()?;
        self.place_old_expressions()?;
        self.keep_body();
        Ok(())
    }

    /// Adds the function that was just read to the bodies.
    pub(super) fn keep_body(&mut self) {
        let function = self.locals.body.function();
        self.addresses.current = None;
        self.addresses.finished.insert(function, (self.bodies.len(), FxHashMap::default()));
        // A copy has no spare capacity, and the original stays in the cache for the next function.
        let body = &mut self.locals.body;
        let is_small = body.inst_id_limit() < 4096;
        self.bodies.push(if is_small { body.clone() } else { std::mem::replace(body, Body::new(function)) });
    }

    fn function_attachments(&mut self) -> Parsed<Vec<(Symbol, Meta)>> {
        let mut attachments = Vec::new();
        while self.scan.peek() == b'!' {
            attachments.push(self.attachment()?);
        }
        Ok(attachments)
    }

    fn function_header(&mut self, is_defined: bool) -> Parsed<(GlobalData, Vec<Parameter>)> {
        let (linkage, mut placement) = self.linkage_and_placement();
        let convention = self.convention()?;
        let result_attrs = self.value_attributes()?;
        let start = self.scan.at;
        let result = self.any_type()?;
        self.check_result_type(start, result)?;
        let position = self.scan.at as u32;
        let name = self.global_name()?;

        self.scan.expect(b'(')?;
        let (mut parameters, mut param_attrs) = (Vec::new(), Vec::new());
        let variadic = self.parameters(|reader| {
            let ty = reader.value_type()?;
            param_attrs.push(reader.value_attributes()?);
            let start = reader.scan.at;
            let name = if reader.scan.peek() == b'%' { reader.name()? } else { Name::None };
            parameters.push((ArgData { ty, name }, start));
            Ok(())
        })?;
        let params = parameters.iter().map(|(parameter, _)| parameter.ty).collect();
        let ty = self.context.intern_type(TypeData::Function(FunctionType { result, params, variadic }));

        placement.unnamed_addr = self.unnamed_addr();
        let address_space = self.address_space()?.unwrap_or(self.context.layout.program_address_space);
        let mut align = None;
        let function_attrs = self.function_attributes(Some(&mut align))?;
        let (param_attrs, bundles) = (param_attrs.into(), Box::default());
        let signature = SignatureData { ty, convention, function_attrs, result_attrs, param_attrs, bundles };
        let mut function = Function { is_defined, ..Function::new(self.context.signature(signature)) };
        let plain = GlobalData::new(name, ty, GlobalKind::Function(function.clone()));
        let linkage = linkage.unwrap_or(Linkage::External);
        let mut data = GlobalData { address_space, linkage, align, placement, position, ..plain };
        while self.global_property(&mut data)? {}
        function.gc = self.after("gc", Self::string)?;
        function.prefix = self.after("prefix", Self::typed_constant)?;
        function.prologue = self.after("prologue", Self::typed_constant)?;
        function.personality = self.after("personality", Self::typed_constant)?;
        data.kind = GlobalKind::Function(function);
        Ok((data, parameters))
    }

    /// The calling convention that comes next, unless it is C's.
    pub(super) fn convention(&mut self) -> Parsed<Option<Symbol>> {
        let word = self.scan.word();
        let number: u32 = if word.strip_prefix("cc").is_some_and(|rest| rest.bytes().all(|byte| byte.is_ascii_digit()))
        {
            self.scan.advance(2);
            self.scan.number()?
        } else if word == "riscv_vls_cc" {
            self.scan.advance(word.len());
            let length: u32 = if self.scan.peek() == b'(' { self.parenthesised(|r| r.scan.number())? } else { 128 };
            return Ok(Some(self.context.symbols.intern(&format!("{word}({length})"))));
        } else if keywords::is_convention(word) {
            self.scan.advance(word.len());
            return Ok((word != "ccc").then(|| self.context.symbols.intern(word)));
        } else {
            0
        };
        Ok((number != 0).then(|| self.context.symbols.intern(&format!("cc{number}"))))
    }

    fn blocks(&mut self) -> Parsed {
        self.scan.expect(b'{')?;
        loop {
            let start = self.scan.at;
            let label = self.scan.eat_label(&mut self.context.symbols)?;
            let block = self.define_block(label.unwrap_or(Name::None), start)?;
            while !self.statement(block)? {}
            while self.after("uselistorder", Self::use_list_order)?.is_some() {}
            if self.scan.eat(b'}') {
                return Ok(());
            }
            if self.scan.is_done() || matches!(self.scan.word(), "define" | "declare" | "attributes") {
                return Err(self.scan.expected("the `}` that ends the function"));
            }
        }
    }

    /// Reads an instruction or a debug record, and tells whether it ends the block.
    pub(super) fn statement(&mut self, block: Block) -> Parsed<bool> {
        let start = self.scan.at;
        self.locals.operands.clear();
        let mut name = Name::None;
        let mut data = if self.scan.peek() == b'#' {
            self.debug_record()?
        } else {
            if self.scan.peek() == b'%' {
                name = self.name()?;
                self.scan.expect(b'=')?;
            }
            let mut data = self.instruction(block)?;
            self.instruction_attachments(&mut data)?;
            data
        };
        if data.ty != Type::VOID {
            data.name = self.local_name(name, start)?;
        } else if name != Name::None {
            return Err(self.scan.fail_at(start, "this instruction gives no value, so it cannot have a name"));
        }
        let body = &mut self.locals.body;
        let inst = body.create_inst(data, &self.locals.operands);
        body.place_inst(inst, Position::End(block));
        if self.stop_at == Some((body.function(), inst)) {
            return Err(self.scan.fail_since(start, ""));
        }
        if data.ty != Type::VOID {
            self.define_value(data.name, inst.into(), start)?;
        }
        Ok(data.opcode.is(Traits::TERMINATOR))
    }

    #[inline]
    fn instruction_attachments(&mut self, data: &mut InstData) -> Parsed {
        while self.scan.eat(b',') {
            match self.attachment()? {
                (sym::DBG, location) => data.location = Some(location),
                only if self.scan.peek() != b',' && self.locals.attachments.is_empty() => {
                    data.attachments = self.context.attachments(&[only]);
                }
                (kind, node) => _ = self.locals.attachments.insert(kind, node),
            }
        }
        if !self.locals.attachments.is_empty() {
            let list: SmallVec<[_; 4]> = self.locals.attachments.drain(..).collect();
            data.attachments = self.context.attachments(&list);
        }
        Ok(())
    }

    /// What follows `blockaddress`.
    pub(super) fn block_address(&mut self, ty: Type) -> Parsed<Const> {
        self.scan.expect(b'(')?;
        let mut function = self.global_reference(self.context.address_space(ty).unwrap_or(0))?;
        if self.locals.body.is_fragment() {
            function = self.locals.body.function();
        }
        self.scan.expect(b',')?;
        let start = self.scan.at;
        if self.scan.peek() != b'%' {
            return Err(self.scan.expected("the name of a block"));
        }
        let name = self.name()?;
        self.scan.expect(b')')?;
        let block = if self.addresses.current == Some(function) {
            self.block_called(name, start).inspect(|&block| self.locals.body.take_address(block))?
        } else if let Some((index, blocks)) = self.addresses.finished.get_mut(&function) {
            let body = &mut self.bodies[*index];
            if blocks.is_empty() {
                blocks.extend(body.blocks().map(|block| (body.name(block), block)));
            }
            blocks
                .get(&name)
                .copied()
                .inspect(|&block| body.take_address(block))
                .ok_or_else(|| self.undefined(start))?
        } else {
            let entry = self.addresses.early.entry(function).or_default().entry(name);
            let block = Block(entry.index() as u32);
            entry.or_insert(start);
            block
        };
        self.context.addressed_blocks.insert((function, block), name);
        Ok(self.context.constant(ty, ConstKind::BlockAddress(function, block)))
    }

    pub(super) fn finish_block_addresses(&self) -> Parsed {
        self.addresses.early.values().flat_map(IndexMap::values).next().map_or(Ok(()), |&at| Err(self.undefined(at)))
    }
}
