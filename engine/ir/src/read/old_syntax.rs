//! The syntax of LLVM 3, and the attributes that had no type until LLVM 12.

use super::{Parsed, Reader, lenient::Mode, scanner::Scanner};
use crate::{
    ConstKind, DebugKind, DebugRecordData, Detail, GlobalKind, InstData, MetaData, NodeContents, Opcode, RepairKind,
    Type, Value,
};

#[derive(Default)]
pub(super) struct OldSyntax {
    /// What the last typed pointer points to, and where its `*` ends.
    pub pointee: Option<(Type, usize)>,
    /// The calls whose type is a pointer to a function: that function type, and the callee.
    callee_pointers: Vec<(Type, Value)>,
}

impl<'a> Reader<'a> {
    /// What the type just read points to, if it is a typed pointer or a vector of them.
    #[inline]
    fn pointee(&self) -> Option<Type> {
        let (pointee, end) = self.old.pointee?;
        matches!(self.scan.text.get(end..self.scan.previous_end)?.trim_start(), "" | ">").then_some(pointee)
    }

    /// A type and a comma. Before LLVM 3.7 they were left out, and the pointer that follows told the type.
    #[inline]
    pub(super) fn leading_type(&mut self) -> Parsed<Type> {
        let start = self.scan.at;
        let ty = self.any_type()?;
        if self.scan.eat(b',') { Ok(ty) } else { self.implied_type(start) }
    }

    #[cold]
    fn implied_type(&mut self, start: usize) -> Parsed<Type> {
        let pointee = self.pointee().filter(|_| self.is_lenient());
        let pointee = pointee.ok_or_else(|| self.scan.expected("`,` and a pointer"))?;
        self.repair_syntax(RepairKind::ImpliedType, start);
        self.scan.at = start;
        Ok(pointee)
    }

    /// The type of a `byval` or `sret` that has none of its own.
    #[cold]
    pub(super) fn implied_attribute_type(&mut self) -> Parsed<Type> {
        let is_this_parameter = |end| self.scan.text.get(end..self.scan.at).is_some_and(|rest| !rest.contains(','));
        let pointee = self.old.pointee.filter(|&(_, end)| self.is_lenient() && is_this_parameter(end));
        let (pointee, end) = pointee.ok_or_else(|| self.scan.expected("`(`"))?;
        self.repair_syntax(RepairKind::ImpliedType, end);
        Ok(pointee)
    }

    /// The function type that the type just read points to.
    #[inline]
    pub(super) fn pointed_function_type(&self) -> Option<Type> {
        self.pointee().filter(|&pointee| self.context.function_type(pointee).is_some())
    }

    /// What `written` means in a call whose callee is read, given that it points to `function`.
    #[cold]
    pub(super) fn callee_pointer_type(&mut self, written: Type, function: Type, start: usize) -> Type {
        if self.mode == Mode::Llvm3 {
            self.repair_syntax(RepairKind::CalleePointerType, start);
            return function;
        }
        self.old.callee_pointers.push((function, self.locals.operands[0]));
        written
    }

    /// Whether calls were taken to return a pointer to a function, and something speaks against that.
    pub(super) fn has_callee_pointers_of_llvm3(&self, has_failed: bool) -> bool {
        let is_callees_own = |&(ty, callee): &(Type, Value)| {
            let kind = callee.as_const().map(|callee| &self.context[callee].kind);
            matches!(kind, Some(&ConstKind::Global(global)) if self.context[global].value_type == ty)
        };
        !self.old.callee_pointers.is_empty()
            && (has_failed
                || self.has_repaired(RepairKind::ImpliedType)
                || self.has_repaired(RepairKind::TypedMetadata)
                || self.old.callee_pointers.iter().any(is_callees_own))
    }

    /// Moves the personality that each `landingpad` once named to the function.
    pub(super) fn pad_personality(&mut self) -> Parsed {
        if self.eat_old_word("personality", RepairKind::PadPersonality) {
            let personality = self.typed_constant()?;
            if let GlobalKind::Function(function) = &mut self.context.globals[self.locals.body.function()].kind {
                function.personality = Some(personality);
            }
        }
        Ok(())
    }

    /// Skips the arguments of an `llvm.dbg.*` call whose value is wrapped in a node. The record will be dropped.
    #[cold]
    pub(super) fn old_debug_call(&mut self, arguments: Scanner<'a>) -> Option<InstData> {
        let mut first = arguments;
        if !(self.is_lenient() && first.eat(b'(') && first.eat_word("metadata") && first.peek() == b'!') {
            return None;
        }
        self.scan = arguments;
        self.parenthesised_text().and_then(|_| self.function_attributes(None)).ok()?;
        self.repair_syntax(RepairKind::OldDebugInfo, arguments.at);
        self.locals.operands.clear();
        let subject = self.context.tuple([]);
        let record =
            DebugRecordData { kind: DebugKind::Label, subject, expression: None, is_list: false, assign: None };
        let detail = Detail::Debug(self.context.debug_records.push(record));
        Some(InstData { detail, ..InstData::new(Opcode::Debug, Type::VOID) })
    }

    /// The root of a `!tbaa` hierarchy once had `null` for its parent.
    pub(super) fn upgrade_tbaa_roots(&mut self) {
        if !self.has_repaired(RepairKind::TypedMetadata) {
            return;
        }
        for meta in self.context.metadata.keys() {
            if let Some(&[Some(name), None]) = self.context.as_tuple(meta)
                && self.context.as_meta_string(name).is_some()
                && let MetaData::Node(node) = &mut self.context.metadata[meta]
            {
                node.contents = NodeContents::Tuple([Some(name)].into());
            }
        }
    }

    /// Debug information made of plain tuples cannot be upgraded; LLVM drops it too.
    pub(super) fn drop_old_debug_info(&mut self) {
        if !self.has_repaired(RepairKind::TypedMetadata) && !self.has_repaired(RepairKind::OldDebugInfo) {
            return;
        }
        let symbols = &self.context.symbols;
        self.context.named_metadata.retain(|&name, _| !symbols[name].starts_with("llvm.dbg."));
        let mut had_locations = false;
        for body in &mut self.bodies {
            for inst in (0..body.inst_id_limit() as u32).map(crate::Inst) {
                had_locations |= body[inst].location.is_some();
                body.set_data(inst, InstData { location: None, ..body[inst] });
                if body.opcode(inst) == Opcode::Debug {
                    body.truncate_operands(inst, 0);
                    body.remove_inst(inst);
                }
            }
        }
        if had_locations {
            self.repair_syntax(RepairKind::OldDebugInfo, self.scan.text.find("!dbg").unwrap_or(0));
        }
    }
}
