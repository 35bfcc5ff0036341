//! Debug records, and the `llvm.dbg.*` calls that they replaced.

use super::{Parsed, Reader};
use crate::{DebugKind, DebugRecordData, Detail, InstData, Meta, Opcode, Type, Value};

impl Reader<'_> {
    /// `#dbg_value(...)` and its like.
    pub(super) fn debug_record(&mut self) -> Parsed<InstData> {
        let before = self.scan;
        let kind = self.scan.take_token().strip_prefix("#dbg_").and_then(|kind| kind.parse().ok());
        let mut data = self.debug_arguments(kind.ok_or_else(|| before.expected("a debug record"))?, false)?;
        self.scan.expect(b',')?;
        // The printer writes an empty node for a call that had no location.
        data.location = Some(self.node()?).filter(|&node| self.context.as_tuple(node) != Some(&[]));
        self.scan.expect(b')').map(|()| data)
    }

    /// Takes the callee, if it is one that becomes a record.
    #[inline]
    pub(super) fn debug_intrinsic(&mut self) -> Option<DebugKind> {
        if !self.scan.text.as_bytes()[self.scan.at..].starts_with(b"@llvm.dbg.") {
            return None;
        }
        let mut after = self.scan;
        after.take_token()["@llvm.dbg.".len()..].parse().ok().inspect(|_| self.scan = after)
    }

    pub(super) fn debug_intrinsic_call(&mut self, kind: DebugKind) -> Parsed<InstData> {
        let arguments = self.scan;
        self.debug_call_arguments(kind).or_else(|failure| self.old_debug_call(arguments).ok_or(failure))
    }

    fn debug_call_arguments(&mut self, kind: DebugKind) -> Parsed<InstData> {
        let data = self.debug_arguments(kind, true)?;
        self.scan.expect(b')')?;
        // A call could say with any node that the value is gone; a record says it with an empty one.
        if let Some(location @ Value::Meta(_)) = self.locals.operands.first_mut() {
            *location = self.context.tuple([]).into();
        }
        self.function_attributes(None).map(|_| data)
    }

    /// From the `(` to the last argument that a record and a call share.
    fn debug_arguments(&mut self, kind: DebugKind, is_call: bool) -> Parsed<InstData> {
        let opening = |reader: &mut Self, punctuation| {
            reader.scan.expect(punctuation)?;
            if is_call { reader.scan.expect_word("metadata") } else { Ok(()) }
        };
        let next_node = |reader: &mut Self| opening(reader, b',').and_then(|()| reader.node());
        opening(self, b'(')?;
        let mut record = DebugRecordData { kind, subject: Meta(0), expression: None, is_list: false, assign: None };
        if kind == DebugKind::Label {
            record.subject = self.node()?;
        } else {
            record.is_list = self.debug_locations()?;
            self.skip_offset();
            record.subject = next_node(self)?;
            record.expression = Some(next_node(self)?);
        }
        if kind == DebugKind::Assign {
            let id = next_node(self)?;
            opening(self, b',')?;
            self.debug_location()?;
            record.assign = Some((id, next_node(self)?));
        }
        let detail = Detail::Debug(self.context.debug_records.push(record));
        Ok(InstData { detail, ..InstData::new(Opcode::Debug, Type::VOID) })
    }

    /// Before LLVM 6, `llvm.dbg.value` had an offset, which was zero.
    fn skip_offset(&mut self) {
        let mut after = self.scan;
        if after.eat(b',') && after.eat_word("i64") && after.eat_word("0") {
            self.scan = after;
        }
    }

    /// Tells whether they are a list.
    fn debug_locations(&mut self) -> Parsed<bool> {
        if !self.scan.eat_word("!DIArgList") {
            return self.debug_location().map(|()| false);
        }
        self.scan.expect(b'(')?;
        self.list(b')', Self::debug_location).map(|()| true)
    }

    fn debug_location(&mut self) -> Parsed {
        if self.scan.peek() == b'!' { self.metadata_operand() } else { self.typed_operand().map(drop) }
    }

    /// What follows the type `metadata`.
    pub(super) fn metadata_operand(&mut self) -> Parsed {
        if self.scan.peek() != b'!' {
            let before = self.scan;
            let ty = self.value_type()?;
            if self.scan.peek() == b'%' {
                return self.operand(ty);
            }
            self.scan = before;
        }
        self.metadata().map(|meta| self.locals.operands.push(meta.into()))
    }
}
