//! A module's own lines, and its variables, aliases and ifuncs.

use rustc_hash::FxHashSet;

use super::{
    Writer,
    numbering::{Numbering, section},
    text::{Quoted, put},
};
use crate::{AttrSet, Global, GlobalData, GlobalKind, Linkage, MetaData, Module, Name, Symbol};

/// Follows a definition that stands in for one that the input lacked.
const CONTENTS_UNKNOWN: &str = " ; contents unknown";

impl<'a> Writer<'a> {
    pub(super) fn module(&mut self, module: &'a Module) {
        let context = self.context;
        // Room that is not used costs nothing, but growing copies all that is written.
        let insts: usize = module.bodies.iter().map(|body| body.inst_id_limit()).sum();
        let lines = insts + context.metadata.len() + context.globals.len();
        self.out.reserve((96 * lines + 32 * context.constants.len()).min(crate::MAX_TEXT_BYTES));
        self.preamble();
        let order = std::mem::take(&mut self.numbering().order);
        let (data, functions) = order.split_at(order.partition_point(|&global| context.function(global).is_none()));
        for run in data.chunk_by(|&first, &second| section(&context[first].kind) == section(&context[second].kind)) {
            self.paragraph(run, |writer, &global| writer.global(global));
        }
        for &node in context.named_metadata.values().flatten() {
            if !self.leaves_out(node) {
                self.numbering().node(context, node);
            }
        }
        let mut bodies = vec![None; context.globals.len()];
        for body in &module.bodies {
            bodies[body.function().0 as usize] = Some(body);
        }
        for &function in functions {
            self.paragraph([bodies[function.0 as usize]], |writer, body| writer.function(function, body));
        }
        let groups = std::mem::take(&mut self.numbering().groups);
        self.paragraph((0..).zip(groups), |writer, (number, set)| writer.group_definition(number, set));
        self.paragraph(&context.named_metadata, |writer, (&name, nodes)| {
            put!(writer, '!', name, " = !{");
            let nodes: Vec<_> = nodes.iter().copied().filter(|&node| !writer.leaves_out(node)).collect();
            writer.list(nodes, |writer, node| put!(writer, node));
            put!(writer, "}\n");
        });
        let nodes = std::mem::take(&mut self.numbering().nodes);
        self.paragraph((0u32..).zip(nodes), |writer, (number, node)| {
            put!(writer, '!', number, " = ");
            match context[node] {
                MetaData::Undefined(_) => put!(writer, "distinct !{!", number, '}', CONTENTS_UNKNOWN),
                _ => writer.definition_of(node),
            }
            put!(writer, '\n');
        });
    }

    fn numbering(&mut self) -> &mut Numbering {
        self.numbering.as_mut().expect("a module is printed with fresh numbers")
    }

    /// Lines after an empty one, if there are any.
    fn paragraph<T>(&mut self, items: impl IntoIterator<Item = T>, mut write: impl FnMut(&mut Self, T)) {
        for (index, item) in items.into_iter().enumerate() {
            self.put_if(index == 0 && !self.out.is_empty(), "\n");
            write(self, item);
        }
    }

    fn preamble(&mut self) {
        let context = self.context;
        if let Some(name) = context.source_filename {
            put!(self, "source_filename = ", Quoted(name), '\n');
        }
        if !context.layout.text().is_empty() {
            put!(self, "target datalayout = \"", context.layout.text(), "\"\n");
        }
        if let Some(triple) = context.triple {
            put!(self, "target triple = ", Quoted(triple), '\n');
        }
        self.paragraph(&context.assembly, |writer, &line| put!(writer, "module asm ", Quoted(line), '\n'));
        let mut structs: Vec<_> = context.structs.values().collect();
        structs.sort_by_key(|data| data.position);
        self.paragraph(structs, |writer, data| {
            put!(writer, '%', data.name, " = type ");
            match &data.body {
                Some(body) => writer.struct_body(body),
                None => put!(writer, "opaque"),
            }
            writer.put_if(data.is_unknown, CONTENTS_UNKNOWN);
            put!(writer, '\n');
        });
        let comdats_of = |is_erased| {
            let globals = context.globals.values().filter(|global| global.is_erased == is_erased);
            globals.filter_map(|global| global.placement.comdat).collect::<FxHashSet<_>>()
        };
        let emptied = &comdats_of(true) - &comdats_of(false);
        for comdat in context.comdats.iter().filter(|comdat| !emptied.contains(&comdat.name)) {
            self.paragraph([comdat], |writer, comdat| {
                put!(writer, '$', Name::Text(comdat.name), " = comdat ", comdat.selection, '\n');
            });
        }
    }

    fn global(&mut self, global: Global) {
        let data = &self.context[global];
        put!(self, global, " =");
        let is_declaration = matches!(&data.kind, GlobalKind::Variable(variable) if variable.initializer.is_none());
        self.put_if(is_declaration && data.linkage == Linkage::External, " external");
        self.linkage(data);
        self.keyword(data.placement.thread_local);
        self.keyword(data.placement.unnamed_addr);
        let mut attributes = AttrSet::EMPTY;
        match &data.kind {
            GlobalKind::Variable(variable) => {
                if data.address_space != 0 {
                    put!(self, " addrspace(", data.address_space, ')');
                }
                self.put_if(variable.externally_initialized, " externally_initialized");
                put!(self, if variable.is_constant { " constant " } else { " global " }, data.value_type);
                if let Some(initializer) = variable.initializer {
                    put!(self, ' ', initializer);
                }
                attributes = variable.attributes;
            }
            &GlobalKind::Alias { aliasee } => self.indirection(" alias ", data, aliasee),
            &GlobalKind::IFunc { resolver } => self.indirection(" ifunc ", data, resolver),
            GlobalKind::Function(_) => unreachable!("functions are printed apart"),
        }
        self.properties(", ", data);
        self.attachments(", ", data.attachments);
        self.group(attributes);
        put!(self, '\n');
    }

    fn indirection(&mut self, keyword: &str, data: &GlobalData, target: crate::Const) {
        put!(self, keyword, data.value_type, ", ");
        // LLVM reads these expressions here without their type.
        if !matches!(&self.context[target].kind, crate::ConstKind::Expr(_)) {
            put!(self, self.context[target].ty, ' ');
        }
        put!(self, target);
    }

    pub(super) fn keyword(&mut self, keyword: Option<Symbol>) {
        if let Some(keyword) = keyword {
            put!(self, ' ', keyword);
        }
    }

    /// The keywords with which every global starts, each after a space.
    pub(super) fn linkage(&mut self, data: &GlobalData) {
        if data.linkage != Linkage::External {
            put!(self, ' ', <&str>::from(data.linkage));
        }
        let is_local_anyway = matches!(data.linkage, Linkage::Private | Linkage::Internal)
            || data.placement.visibility.is_some() && data.linkage != Linkage::ExternWeak;
        self.put_if(data.placement.dso_local && !is_local_anyway, " dso_local");
        self.keyword(data.placement.visibility);
        self.keyword(data.placement.dll_storage);
    }

    /// The section, comdat, alignment and the like, each after `separator`.
    pub(super) fn properties(&mut self, separator: &str, data: &GlobalData) {
        let placement = &data.placement;
        let strings = [
            ("section ", placement.section),
            ("partition ", placement.partition),
            ("code_model ", placement.code_model),
        ];
        for (keyword, text) in strings {
            if let Some(text) = text {
                put!(self, separator, keyword, Quoted(text));
            }
        }
        placement.sanitizers.iter().for_each(|&sanitizer| put!(self, separator, sanitizer));
        match placement.comdat.map(Name::Text) {
            Some(name) if name == data.name => put!(self, separator, "comdat"),
            Some(name) => put!(self, separator, "comdat($", name, ')'),
            None => {}
        }
        if let Some(align) = data.align {
            put!(self, separator, "align ", align.bytes());
        }
    }
}
