//! The names of globals, and the definitions of variables, aliases, ifuncs and comdats.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    Parsed, Reader,
    names::{Counter, NameTable},
    scanner::Failure,
};
use crate::{
    AttrSet, Comdat, Const, ConstKind, Context, Global, GlobalData, GlobalKind, Intrinsic, Linkage, Name, Placement,
    RepairKind, Symbol, Type, TypeData, Variable,
};

pub(super) struct GlobalNames {
    table: NameTable<Global>,
    counter: Counter,
    /// Parallel to the context's globals.
    states: Vec<State>,
    /// For an intrinsic that is called with several types and not declared: the global for each further type.
    overloads: FxHashMap<(Global, Type), Global>,
    comdats: FxHashSet<Symbol>,
    new_comdats: Vec<Comdat>,
    comdat_uses: Vec<(Symbol, usize)>,
}

#[derive(Clone, Copy)]
struct State {
    is_defined: bool,
    is_from_earlier_dump: bool,
    /// Its address, once that has been used.
    address: Option<Const>,
}

impl GlobalNames {
    pub fn new(text: &str, context: &Context) -> Self {
        let mut table = NameTable::for_text(text);
        for (global, data) in &context.globals {
            // A dump that failed leaves globals that never got a kind.
            if !matches!(data.kind, GlobalKind::Alias { aliasee: Const::FALSE }) {
                *table.slot(data.name) = Some(global);
            }
        }
        Self {
            table,
            counter: Counter::default(),
            states: vec![State { is_defined: false, is_from_earlier_dump: true, address: None }; context.globals.len()],
            overloads: FxHashMap::default(),
            comdats: FxHashSet::default(),
            new_comdats: Vec::new(),
            comdat_uses: Vec::new(),
        }
    }

    pub fn is_defined(&self, global: Global) -> bool {
        self.states[global.0 as usize].is_defined || self.is_from_earlier_dump(global)
    }

    pub fn is_from_earlier_dump(&self, global: Global) -> bool {
        self.states[global.0 as usize].is_from_earlier_dump
    }
}

impl Reader<'_> {
    #[cold]
    pub(super) fn undefined(&self, start: usize) -> Box<Failure> {
        self.scan.fail_at(start, format!("`{}` is not defined", self.scan.token_at(start)))
    }

    #[cold]
    pub(super) fn defined_twice(&self, start: usize) -> Box<Failure> {
        self.scan.fail_at(start, format!("`{}` is already defined", self.scan.token_at(start)))
    }

    /// Until its definition, a global holds only its name, its address space and the place of its first use.
    fn global_called(&mut self, name: Name, address_space: u32, position: usize) -> Global {
        if let Some(global) = *self.globals.table.slot(name) {
            return global;
        }
        let global = self.new_global(name, address_space, position);
        *self.globals.table.slot(name).insert(global)
    }

    fn new_global(&mut self, name: Name, address_space: u32, position: usize) -> Global {
        let unknown = GlobalData::new(name, Type::VOID, GlobalKind::Alias { aliasee: Const::FALSE });
        self.globals.states.push(State { is_defined: false, is_from_earlier_dump: false, address: None });
        self.context.globals.push(GlobalData { address_space, position: position as u32, ..unknown })
    }

    /// The function that will hold the fragment at `position`. The text cannot name it.
    pub(super) fn fragment_global(&mut self, position: usize) -> Global {
        let name = Name::Text(self.context.symbols.intern("fragment"));
        let global = self.new_global(name, self.context.layout.program_address_space, position);
        self.globals.states[global.0 as usize].is_defined = true;
        global
    }

    pub(super) fn global_name(&mut self) -> Parsed<Name> {
        if self.scan.peek() == b'@' { self.name() } else { Err(self.scan.expected("a name that starts with `@`")) }
    }

    /// The global that comes next, used as a pointer into `address_space`.
    pub(super) fn global_reference(&mut self, address_space: u32) -> Parsed<Global> {
        let start = self.scan.at;
        let name = self.global_name()?;
        let global = self.global_called(name, address_space, start);
        match self.context[global].address_space {
            same if same == address_space => Ok(global),
            other => Err(self.other_address_space(start, address_space, other)),
        }
    }

    #[cold]
    fn other_address_space(&self, start: usize, used: u32, defined: u32) -> Box<Failure> {
        let name = self.scan.token_at(start);
        self.scan.fail_at(start, format!("`{name}` is in address space {defined}, but is used as in {used}"))
    }

    pub(super) fn global_address(&mut self, address_space: u32) -> Parsed<Const> {
        self.global_reference(address_space).map(|global| self.address_of(global))
    }

    pub(super) fn address_of(&mut self, global: Global) -> Const {
        if let Some(address) = self.globals.states[global.0 as usize].address {
            return address;
        }
        let ty = self.pointer_type(self.context[global].address_space);
        *self.globals.states[global.0 as usize].address.insert(self.context.constant(ty, ConstKind::Global(global)))
    }

    /// Takes note of the definition whose name stands at `data.position`.
    pub(super) fn define_global(&mut self, mut data: GlobalData) -> Parsed<Global> {
        let start = data.position as usize;
        data.name = self.globals.counter.define(data.name).map_err(|message| self.scan.fail_at(start, message))?;
        let mut global = self.global_called(data.name, data.address_space, start);
        if self.globals.is_from_earlier_dump(global) && self.context[global].value_type != data.value_type {
            // Earlier bodies still need the old type.
            *self.globals.table.slot(data.name) = None;
            global = self.global_called(data.name, data.address_space, start);
        }
        if std::mem::replace(&mut self.globals.states[global.0 as usize].is_defined, true) {
            return Err(self.defined_twice(start));
        }
        let used = &self.context[global];
        if used.address_space != data.address_space {
            return Err(self.other_address_space(used.position as usize, used.address_space, data.address_space));
        }
        data.intrinsic =
            self.intrinsic_called(data.name, data.value_type).filter(|_| matches!(data.kind, GlobalKind::Function(_)));
        self.context.globals[global] = data;
        self.drop_false_promises(global);
        Ok(global)
    }

    pub(super) fn intrinsic_called(&self, name: Name, ty: Type) -> Option<Intrinsic> {
        let (Name::Text(name), ty) = (name, self.context.function_type(ty)?) else { return None };
        Intrinsic::from_name(&self.context[name]).filter(|intrinsic| intrinsic.can_have_type(&self.context, ty))
    }

    /// The global to call for `callee`, which is not declared so far and is called with the function type `ty`.
    pub(super) fn undeclared_callee(&mut self, callee: Global, ty: Type) -> Global {
        let data = &self.context[callee];
        let Name::Text(name) = data.name else { return callee };
        if !self.context[name].starts_with("llvm.") || data.value_type == ty {
            return callee;
        }
        let (address_space, position) = (data.address_space, data.position as usize);
        let global = if data.value_type == Type::VOID {
            callee
        } else if let Some(&overload) = self.globals.overloads.get(&(callee, ty)) {
            overload
        } else {
            // LLVM takes any suffix, and replaces it with the right one.
            let name = format!("{}.{}", &self.context[name], self.globals.overloads.len() + 1);
            let name = Name::Text(self.context.symbols.intern(&name));
            let overload = self.global_called(name, address_space, position);
            self.globals.overloads.insert((callee, ty), overload);
            overload
        };
        if self.globals.is_defined(global) {
            return callee;
        }
        self.context.globals[global].value_type = ty;
        global
    }

    /// Declares the intrinsics that were only called, in the order of their names, and if allowed, all else.
    pub(super) fn finish_globals(&mut self) -> Parsed {
        self.finish_comdats()?;
        let (mut intrinsics, mut missing) = (Vec::new(), Vec::new());
        for (global, data) in self.context.globals.iter().filter(|&(global, _)| !self.globals.is_defined(global)) {
            match (data.name, self.context.function_type(data.value_type)) {
                (Name::Text(name), Some(_)) => intrinsics.push((name, global)),
                _ if self.is_lenient() => missing.push(global),
                _ => return Err(self.undefined(data.position as usize)),
            }
        }
        intrinsics.sort_by_key(|&(name, _)| &self.context[name]);
        intrinsics
            .iter()
            .for_each(|&(_, global)| self.declare_with_type(global, self.context[global].value_type, None));
        if !missing.is_empty() {
            self.declare_missing(&missing);
        }
        for (index, global) in intrinsics.into_iter().map(|(_, global)| global).chain(missing).enumerate() {
            self.context.globals[global].position = (self.scan.text.len() + index) as u32;
        }
        Ok(())
    }

    fn finish_comdats(&mut self) -> Parsed {
        let earlier: FxHashSet<Symbol> = self.context.comdats.iter().map(|comdat| comdat.name).collect();
        for (name, position) in std::mem::take(&mut self.globals.comdat_uses) {
            if earlier.contains(&name) || !self.globals.comdats.insert(name) {
                continue;
            }
            if !self.is_lenient() {
                return Err(self.scan.fail_at(position, "this comdat is not defined"));
            }
            self.globals.new_comdats.push(Comdat { name, selection: self.context.symbols.intern("any") });
            let name = format!("${}", &self.context[name]);
            self.repairs.push(crate::Repair { kind: RepairKind::UndefinedComdat, name, position });
        }
        self.context.comdats.extend(self.globals.new_comdats.iter().filter(|new| !earlier.contains(&new.name)));
        Ok(())
    }

    /// The keywords with which every global starts.
    pub(super) fn linkage_and_placement(&mut self) -> (Option<Linkage>, Placement) {
        let linkage = self.scan.eat_keyword().or_else(|| {
            let mut old = ["linker_private", "linker_private_weak"].into_iter();
            old.any(|keyword| self.eat_old_word(keyword, RepairKind::OldKeyword)).then_some(Linkage::Private)
        });
        let dso_local = !self.scan.eat_word("dso_preemptable") && self.scan.eat_word("dso_local");
        let visibility = if self.scan.eat_word("default") { None } else { self.one_of(&["hidden", "protected"]) };
        let dll_storage = self.one_of(&["dllimport", "dllexport"]);
        (linkage, Placement { dso_local, visibility, dll_storage, ..Placement::default() })
    }

    pub(super) fn unnamed_addr(&mut self) -> Option<Symbol> {
        self.one_of(&["unnamed_addr", "local_unnamed_addr"])
    }

    fn thread_local_model(&mut self) -> Parsed<Symbol> {
        if !self.scan.eat(b'(') {
            return Ok(self.context.symbols.intern("thread_local"));
        }
        let model = self.one_of(&["localdynamic", "initialexec", "localexec"]);
        let model = model.ok_or_else(|| self.scan.expected("`localdynamic`, `initialexec` or `localexec`"))?;
        self.scan.expect(b')')?;
        Ok(self.context.symbols.intern(&format!("thread_local({})", &self.context[model])))
    }

    pub(super) fn global_definition(&mut self) -> Parsed {
        let position = self.scan.at as u32;
        let name = self.name()?;
        self.scan.expect(b'=')?;
        let (mut linkage, mut placement) = self.linkage_and_placement();
        placement.thread_local = self.after("thread_local", Self::thread_local_model)?;
        placement.unnamed_addr = self.unnamed_addr();
        let mut data = match self.scan.word() {
            "alias" | "ifunc" => self.alias_or_ifunc(name, &mut linkage)?,
            _ => self.variable(name, matches!(linkage, Some(Linkage::External | Linkage::ExternWeak)))?,
        };
        (data.linkage, data.placement, data.position) = (linkage.unwrap_or(Linkage::External), placement, position);
        let mut attachments = Vec::new();
        while self.scan.eat(b',') {
            if self.scan.peek() == b'!' {
                attachments.push(self.attachment()?);
            } else if !self.global_property(&mut data)? {
                return Err(self.scan.expected("`align`, `section`, `comdat` or metadata"));
            }
        }
        data.attachments = self.context.attachments(&attachments);
        if let GlobalKind::Variable(variable) = &mut data.kind {
            variable.attributes = self.function_attributes(None)?;
        }
        self.define_global(data).map(drop)
    }

    fn variable(&mut self, name: Name, is_declaration: bool) -> Parsed<GlobalData> {
        let address_space = self.address_space()?.unwrap_or(0);
        let externally_initialized = self.scan.eat_word("externally_initialized");
        let is_constant = self.scan.eat_word("constant");
        if !is_constant && !self.scan.eat_word("global") {
            return Err(self.scan.expected("`global`, `constant`, `alias` or `ifunc`"));
        }
        let start = self.scan.at;
        let ty = self.value_type()?;
        if matches!(self.context[ty], TypeData::Label | TypeData::Metadata | TypeData::Token | TypeData::X86Amx) {
            return Err(self.wrong_type(start, "a type that memory can hold", ty));
        }
        let initializer = if is_declaration { None } else { Some(self.constant(ty)?) };
        let variable = Variable { is_constant, externally_initialized, initializer, attributes: AttrSet::EMPTY };
        Ok(GlobalData { address_space, ..GlobalData::new(name, ty, GlobalKind::Variable(variable)) })
    }

    fn alias_or_ifunc(&mut self, name: Name, linkage: &mut Option<Linkage>) -> Parsed<GlobalData> {
        let is_alias = self.scan.take_token() == "alias";
        if self.is_lenient() {
            // Before LLVM 3.6, the linkage came second.
            *linkage = self.scan.eat_keyword().or(*linkage);
        }
        let value_type = self.leading_type()?;
        let start = self.scan.at;
        let target = match crate::Opcode::from_name(self.scan.word()) {
            Some(opcode) => self.expression(opcode)?,
            None => self.typed_constant()?,
        };
        let ty = self.context[target].ty;
        let address_space = self.context.address_space(ty).ok_or_else(|| self.wrong_type(start, "a pointer", ty))?;
        let kind =
            if is_alias { GlobalKind::Alias { aliasee: target } } else { GlobalKind::IFunc { resolver: target } };
        Ok(GlobalData { address_space, ..GlobalData::new(name, value_type, kind) })
    }

    /// Reads the section, comdat, alignment or the like that comes next, if one does.
    pub(super) fn global_property(&mut self, data: &mut GlobalData) -> Parsed<bool> {
        const SANITIZERS: [&str; 4] =
            ["no_sanitize_address", "no_sanitize_hwaddress", "sanitize_memtag", "sanitize_address_dyninit"];
        let start = self.scan.at;
        if self.scan.eat_word("align") {
            data.align = Some(self.alignment()?);
        } else if self.scan.eat_word("comdat") {
            let name = if self.scan.peek() == b'(' { self.parenthesised(Self::comdat_name)? } else { data.name };
            let Name::Text(name) = name else { return Err(self.scan.fail_at(start, "expected a comdat with a name")) };
            self.globals.comdat_uses.push((name, start));
            data.placement.comdat = Some(name);
        } else if self.scan.eat_word("section") {
            data.placement.section = Some(self.string()?);
        } else if self.scan.eat_word("partition") {
            data.placement.partition = Some(self.string()?);
        } else if self.scan.eat_word("code_model") {
            data.placement.code_model = Some(self.string()?);
        } else if let Some(sanitizer) = self.one_of(&SANITIZERS) {
            data.placement.sanitizers.push(sanitizer);
        }
        Ok(self.scan.at > start)
    }

    fn comdat_name(&mut self) -> Parsed<Name> {
        if self.scan.peek() == b'$' { self.name() } else { Err(self.scan.expected("a name that starts with `$`")) }
    }

    pub(super) fn comdat_definition(&mut self) -> Parsed {
        let start = self.scan.at;
        let Name::Text(name) = self.name()? else { return Err(self.scan.fail_at(start, "expected a name")) };
        self.scan.expect(b'=')?;
        self.scan.expect_word("comdat")?;
        let selection = self.one_of(&["any", "exactmatch", "largest", "nodeduplicate", "samesize"]);
        let selection = selection.ok_or_else(|| self.scan.expected("a kind of comdat, such as `any`"))?;
        if !self.globals.comdats.insert(name) {
            return Err(self.defined_twice(start));
        }
        self.globals.new_comdats.push(Comdat { name, selection });
        Ok(())
    }
}
