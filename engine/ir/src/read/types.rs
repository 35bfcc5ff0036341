//! Types. Typed pointers become `ptr`.

use std::{collections::VecDeque, ops::Range};

use super::{MAX_NESTING, Parsed, Reader, names::NameTable};
use crate::{Context, FunctionType, Name, NamedStruct, NamedStructData, RepairKind, StructBody, Type, TypeData};

/// The widest integer that LLVM has.
const MAX_INT_WIDTH: u32 = 1 << 23;

/// How many aggregate types are remembered, and the longest spelling that is.
const RECENT_TYPES: usize = 6;
const RECENT_BYTES: usize = 64;

pub(super) struct TypeNames {
    /// Each name's type, and how many types it is made of if it is only another name for that.
    table: NameTable<(Type, u64)>,
    /// For each identified struct: its type, and where its definition is.
    pub structs: Vec<(Type, Definition)>,
    /// How many of `structs` are defined or have a stand-in.
    pub stood_in_until: usize,
    /// Whether a definition has replaced a body from which sizes may have been worked out.
    has_stale_sizes: bool,
    /// How many types have been written so far, with other names written out.
    written: u64,
    /// The latest aggregate types, which mostly come again: where each is spelled, and what it adds to `written`.
    recent: VecDeque<(Range<usize>, Type, u64)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Definition {
    Awaited,
    InEarlierDump,
    Read,
}

impl TypeNames {
    pub fn new(text: &str, context: &mut Context) -> Self {
        let (mut table, mut structs) = (NameTable::for_text(text), Vec::new());
        for named in context.structs.keys() {
            let ty = context.intern_type(TypeData::Named(named));
            *table.slot(context.structs[named].name) = Some((ty, 0));
            structs.push((ty, Definition::InEarlierDump));
        }
        Self {
            table,
            stood_in_until: structs.len(),
            structs,
            has_stale_sizes: false,
            written: 0,
            recent: VecDeque::new(),
        }
    }
}

impl Reader<'_> {
    /// The type of a value: not `void`, and no function.
    #[inline]
    pub(super) fn value_type(&mut self) -> Parsed<Type> {
        let start = self.scan.at;
        let ty = self.any_type()?;
        if ty == Type::VOID || ty > Type::DOUBLE && self.context.function_type(ty).is_some() {
            return Err(self.wrong_type(start, "the type of a value", ty));
        }
        Ok(ty)
    }

    #[inline]
    pub(super) fn any_type(&mut self) -> Parsed<Type> {
        self.types.written += 1;
        let ty = if self.scan.eat_word("ptr") {
            Type::PTR
        } else if self.scan.eat_word("i32") {
            Type::I32
        } else if self.scan.eat_word("i64") {
            Type::I64
        } else if self.scan.eat_word("i8") {
            Type::I8
        } else {
            self.base_type()?
        };
        if matches!(self.scan.peek(), b'*' | b'(' | b'a') { self.type_suffixes(ty) } else { Ok(ty) }
    }

    fn base_type(&mut self) -> Parsed<Type> {
        match self.scan.peek() {
            b'%' => self.named_type(),
            b'[' | b'<' | b'{' => self.recent_type().map_or_else(|| self.new_aggregate_type(), Ok),
            b't' if self.scan.eat_word("target") => self.nested(Self::target_type),
            _ => {
                let word = self.scan.word();
                let ty = self.type_named(word).ok_or_else(|| self.scan.expected("a type"))?;
                self.scan.advance(word.len());
                Ok(ty)
            }
        }
    }

    /// The type that one keyword names.
    pub(super) fn type_named(&mut self, word: &str) -> Option<Type> {
        if let Some(width) = word.strip_prefix('i') {
            let width = width.parse().ok().filter(|width| (1..=MAX_INT_WIDTH).contains(width))?;
            return Some(self.context.int_type(width));
        }
        let data = match word {
            "void" => return Some(Type::VOID),
            "label" => return Some(Type::LABEL),
            "ptr" => return Some(Type::PTR),
            "metadata" => TypeData::Metadata,
            "token" => TypeData::Token,
            "x86_amx" => TypeData::X86Amx,
            "x86_mmx" => TypeData::Vector { len: 1, element: Type::I64, scalable: false },
            _ => TypeData::Float(word.parse().ok()?),
        };
        Some(self.context.intern_type(data))
    }

    fn type_suffixes(&mut self, mut ty: Type) -> Parsed<Type> {
        // Only the keyword takes an address space without a star.
        if self.scan.text[..self.scan.previous_end].ends_with("ptr")
            && ty == Type::PTR
            && let Some(space) = self.address_space()?
        {
            ty = self.pointer_type(space);
        }
        loop {
            if self.scan.peek() == b'(' {
                ty = self.nested(|reader| reader.function_type(ty))?;
                continue;
            }
            let space = self.address_space()?;
            if space.is_none() && self.scan.peek() != b'*' {
                return Ok(ty);
            }
            if ty == Type::VOID || ty == Type::LABEL {
                return Err(self.scan.fail_at(self.scan.at, "expected `ptr`: nothing points to this type"));
            }
            self.scan.expect(b'*')?;
            self.old.pointee = Some((ty, self.scan.previous_end));
            self.repair_syntax(RepairKind::TypedPointer, self.scan.previous_end - 1);
            ty = self.pointer_type(space.unwrap_or(0));
        }
    }

    pub(super) fn pointer_type(&mut self, address_space: u32) -> Type {
        if address_space == 0 { Type::PTR } else { self.context.intern_type(TypeData::Ptr { address_space }) }
    }

    /// `addrspace(N)`, if it comes next.
    #[inline]
    pub(super) fn address_space(&mut self) -> Parsed<Option<u32>> {
        self.after("addrspace", |reader| reader.parenthesised(Self::address_space_number))
    }

    fn address_space_number(&mut self) -> Parsed<u32> {
        let start = self.scan.at;
        let space = if self.scan.peek() == b'"' {
            match &*self.scan.bytes()? {
                b"A" => Some(self.context.layout.alloca_address_space),
                b"G" => Some(self.context.layout.global_address_space),
                b"P" => Some(self.context.layout.program_address_space),
                _ => None,
            }
        } else {
            Some(self.scan.number()?).filter(|&space| space < 1 << 24)
        };
        space.ok_or_else(|| self.scan.fail_at(start, "expected an address space below 2^24, \"A\", \"G\" or \"P\""))
    }

    fn function_type(&mut self, result: Type) -> Parsed<Type> {
        self.check_result_type(self.scan.at, result)?;
        self.scan.expect(b'(')?;
        let mut params = Vec::new();
        let variadic = self.parameters(|reader| reader.value_type().map(|ty| params.push(ty)))?;
        Ok(self.context.intern_type(TypeData::Function(FunctionType { result, params: params.into(), variadic })))
    }

    pub(super) fn check_result_type(&self, start: usize, ty: Type) -> Parsed {
        if matches!(self.context[ty], TypeData::Label | TypeData::Metadata | TypeData::Function(_)) {
            return Err(self.scan.fail_at(start, format!("a function cannot return `{}`", self.context.type_text(ty))));
        }
        Ok(())
    }

    /// A list up to its `)`, and whether it ends in `...`.
    #[inline]
    pub(super) fn parameters(&mut self, mut parameter: impl FnMut(&mut Self) -> Parsed) -> Parsed<bool> {
        let mut variadic = false;
        self.list(b')', |reader| {
            if variadic {
                return Err(reader.scan.expected("`)` right after `...`"));
            }
            variadic = reader.scan.eat_word("...");
            if variadic { Ok(()) } else { parameter(reader) }
        })?;
        Ok(variadic)
    }

    fn recent_type(&mut self) -> Option<Type> {
        let (text, has_room) = (self.scan.text.as_bytes(), self.nesting as usize + RECENT_BYTES < MAX_NESTING as usize);
        let comes_next =
            |spelling: &Range<usize>| has_room && text[self.scan.at..].starts_with(&text[spelling.clone()]);
        let (spelling, ty, parts) = self.types.recent.iter().find(|known| comes_next(&known.0))?.clone();
        self.types.written += parts;
        self.scan.advance(spelling.len());
        Some(ty)
    }

    fn new_aggregate_type(&mut self) -> Parsed<Type> {
        let (start, written) = (self.scan.at, self.types.written);
        let ty = self.nested(Self::aggregate_type)?;
        let spelling = start..self.scan.previous_end;
        // Each typed pointer is a repair, which has to be noted again.
        if spelling.len() <= RECENT_BYTES && !self.scan.text[spelling.clone()].contains('*') {
            self.types.recent.truncate(RECENT_TYPES - 1);
            self.types.recent.push_front((spelling, ty, self.types.written - written));
        }
        Ok(ty)
    }

    fn aggregate_type(&mut self) -> Parsed<Type> {
        if let Some(body) = self.struct_body()? {
            return Ok(self.context.intern_type(TypeData::Struct(body)));
        }
        let data = if self.scan.eat(b'[') {
            let len = self.scan.number()?;
            self.scan.expect(b'x')?;
            let element = self.element_type()?;
            self.scan.expect(b']')?;
            TypeData::Array { len, element }
        } else {
            self.vector_type()?
        };
        Ok(self.context.intern_type(data))
    }

    fn vector_type(&mut self) -> Parsed<TypeData> {
        self.scan.expect(b'<')?;
        let scalable = self.after("vscale", |reader| reader.scan.expect(b'x'))?.is_some();
        let start = self.scan.at;
        let len = self.scan.number()?;
        if len == 0 {
            return Err(self.scan.fail_at(start, "expected a length above zero"));
        }
        self.scan.expect(b'x')?;
        let start = self.scan.at;
        let element = self.any_type()?;
        let is_scalar = matches!(self.context[element], TypeData::Int(_) | TypeData::Float(_) | TypeData::Ptr { .. });
        if !is_scalar && !matches!(self.context[element], TypeData::Target { .. }) {
            return Err(self.wrong_type(start, "an integer, float or pointer type", element));
        }
        self.scan.expect(b'>').map(|()| TypeData::Vector { len, element, scalable })
    }

    fn element_type(&mut self) -> Parsed<Type> {
        let start = self.scan.at;
        match self.value_type()? {
            ty @ (Type::LABEL | Type::METADATA | Type::TOKEN) => Err(self.wrong_type(start, "an element type", ty)),
            ty => Ok(ty),
        }
    }

    /// Takes `{` or `<{`, and tells whether it was the packed one.
    pub(super) fn eat_struct_opening(&mut self) -> Option<bool> {
        let mut scan = self.scan;
        let packed = scan.eat(b'<');
        scan.eat(b'{').then(|| {
            self.scan = scan;
            packed
        })
    }

    fn struct_body(&mut self) -> Parsed<Option<StructBody>> {
        let Some(packed) = self.eat_struct_opening() else { return Ok(None) };
        let fields = self.collect(b'}', Self::element_type)?.into();
        if packed {
            self.scan.expect(b'>')?;
        }
        Ok(Some(StructBody { fields, packed }))
    }

    fn target_type(&mut self) -> Parsed<Type> {
        self.scan.expect(b'(')?;
        let name = self.string()?;
        let (mut types, mut ints) = (Vec::new(), Vec::new());
        while self.scan.eat(b',') {
            if ints.is_empty() && !self.scan.peek().is_ascii_digit() {
                types.push(self.any_type()?);
            } else {
                ints.push(self.scan.number()?);
            }
        }
        self.scan.expect(b')')?;
        Ok(self.context.intern_type(TypeData::Target { name, types: types.into(), ints: ints.into() }))
    }

    fn named_type(&mut self) -> Parsed<Type> {
        let start = self.scan.at;
        let name = self.name()?;
        let (ty, parts) = self.type_called(name, start);
        self.types.written += parts;
        Ok(ty)
    }

    fn type_called(&mut self, name: Name, position: usize) -> (Type, u64) {
        *self.types.table.slot(name).get_or_insert_with(|| {
            let named = self.context.structs.push(NamedStructData {
                name,
                body: None,
                is_unknown: false,
                position: position as u32,
            });
            let ty = self.context.intern_type(TypeData::Named(named));
            self.types.structs.push((ty, Definition::Awaited));
            (ty, 0)
        })
    }

    pub(super) fn type_definition(&mut self) -> Parsed {
        let start = self.scan.at;
        let name = self.name()?;
        self.scan.expect(b'=')?;
        self.scan.expect_word("type")?;
        let body = self.struct_body()?;
        if body.is_none() && !self.scan.eat_word("opaque") {
            return self.type_alias(name, start);
        }
        let (ty, parts) = self.type_called(name, start);
        match self.context[ty] {
            TypeData::Named(named) if parts == 0 && self.types.structs[named.0 as usize].1 != Definition::Read => {
                self.types.structs[named.0 as usize].1 = Definition::Read;
                let old = &self.context.structs[named];
                self.types.has_stale_sizes |= old.is_unknown || old.body.is_some() && old.body != body;
                self.context.structs[named] = NamedStructData { name, body, is_unknown: false, position: start as u32 };
                Ok(())
            }
            _ => Err(self.defined_twice(start)),
        }
    }

    /// Such names are written out when printed, so a chain of them could grow without bound.
    fn type_alias(&mut self, name: Name, start: usize) -> Parsed {
        let before = self.types.written;
        let ty = self.any_type()?;
        let parts = self.types.written - before;
        if parts > MAX_NESTING.into() {
            let message = format!("a named type that is no struct may be made of at most {MAX_NESTING} types");
            return Err(self.scan.fail_at(start, message));
        }
        if self.types.table.slot(name).replace((ty, parts)).is_some() {
            return Err(self.scan.fail_at(start, "only a struct may be named before its one definition"));
        }
        Ok(())
    }

    pub(super) fn finish_types(&mut self) -> Parsed {
        if self.types.has_stale_sizes {
            self.context.forget_sizes();
        }
        if self.is_lenient() {
            self.finish_missing_types();
        }
        let position = |named: NamedStruct| self.context.structs[named].position as usize;
        if let Some(index) = self.types.structs.iter().position(|&(_, definition)| definition == Definition::Awaited)
            && !self.is_lenient()
        {
            return Err(self.undefined(position(NamedStruct(index as u32))));
        }
        match self.struct_that_holds_itself() {
            Some(named) => Err(self.scan.fail_at(position(named), "a struct cannot hold itself, only a pointer to it")),
            None => Ok(()),
        }
    }

    fn struct_that_holds_itself(&self) -> Option<NamedStruct> {
        #[derive(Clone, Copy)]
        enum Visit {
            New,
            Open,
            Done,
        }
        let mut visits = vec![Visit::New; self.context.types.len()];
        let roots: Vec<Type> = self.types.structs.iter().map(|&(ty, _)| ty).collect();
        let mut path = vec![(Type::VOID, roots.iter())];
        while let Some((ty, parts)) = path.last_mut() {
            let Some(&part) = parts.next() else {
                visits[ty.0 as usize] = Visit::Done;
                path.pop();
                continue;
            };
            match visits[part.0 as usize] {
                Visit::New => {
                    visits[part.0 as usize] = Visit::Open;
                    path.push((part, self.context.parts(part).iter()));
                }
                Visit::Open => {
                    let named = |ty| if let TypeData::Named(named) = self.context[ty] { Some(named) } else { None };
                    return path.iter().rev().find_map(|&(ty, _)| named(ty));
                }
                Visit::Done => {}
            }
        }
        None
    }
}
