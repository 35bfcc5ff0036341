//! Metadata and debug records.

use super::{
    Writer,
    numbering::is_always_in_place,
    text::{Piece, Quoted, put},
};
use crate::{Attachments, DebugRecordData, Field, FieldValue, Meta, MetaData, Node, NodeContents, Value};

/// Metadata as an operand.
impl Piece for Meta {
    fn put(self, writer: &mut Writer<'_>) {
        match writer.node_number(self) {
            Some(number) => put!(writer, '!', number),
            None => writer.definition_of(self),
        }
    }
}

impl Writer<'_> {
    #[inline]
    fn node_number(&mut self, meta: Meta) -> Option<u64> {
        if let Some(numbering) = &mut self.numbering {
            return numbering.node(self.context, meta).map(u64::from);
        }
        let MetaData::Node(node) = &self.context[meta] else { return None };
        let (read, first_new_number) = self.context.metadata_read;
        let new_number = (meta.0 as usize).checked_sub(read).map(|index| first_new_number + index as u64);
        node.number.map(u64::from).or(new_number).filter(|_| !is_always_in_place(node))
    }

    pub(super) fn definition_of(&mut self, meta: Meta) {
        match &self.context[meta] {
            &MetaData::String(text) => put!(self, '!', Quoted(text)),
            &MetaData::Const(constant) => self.typed_constant(constant),
            &MetaData::Undefined(number) => put!(self, '!', number),
            MetaData::Node(Node { distinct, contents, .. }) => {
                put!(self, if *distinct { "distinct !" } else { "!" });
                match contents {
                    NodeContents::Tuple(elements) => self.elements(elements),
                    NodeContents::Record { kind, fields } => {
                        put!(self, *kind, '(');
                        self.list(fields, Self::field);
                        put!(self, ')');
                    }
                }
            }
        }
    }

    fn elements(&mut self, elements: &[Option<Meta>]) {
        put!(self, '{');
        self.list(elements, |writer, &element| match element {
            Some(meta) => put!(writer, meta),
            None => put!(writer, "null"),
        });
        put!(self, '}');
    }

    fn field(&mut self, field: &Field) {
        if let Some(key) = field.key {
            put!(self, key, ": ");
        }
        match &field.value {
            &FieldValue::Meta(meta) => put!(self, meta),
            &FieldValue::String(text) => put!(self, Quoted(text)),
            &FieldValue::Int(value) => put!(self, value),
            &FieldValue::Words(words) => put!(self, words),
            FieldValue::List(elements) => self.elements(elements),
        }
    }

    /// Each attachment after `separator`.
    pub(super) fn attachments(&mut self, separator: &str, list: Attachments) {
        for &(kind, node) in &self.context[list] {
            let is_shown = if kind == crate::sym::DBG { self.shows_debug } else { self.shows_attributes };
            if kind == crate::sym::LLVM_LOOP || is_shown && !self.leaves_out(node) {
                put!(self, separator, '!', kind, ' ', node);
            }
        }
    }

    pub(super) fn debug_record(&mut self, record: &DebugRecordData, operands: &[Value], location: Option<Meta>) {
        let (values, address) = operands.split_at(operands.len() - usize::from(record.assign.is_some()));
        put!(self, "#dbg_", <&str>::from(record.kind), '(');
        if let Some(expression) = record.expression {
            self.put_if(record.is_list, "!DIArgList(");
            self.list(values, |writer, &value| writer.wrapped(value));
            self.put_if(record.is_list, ")");
            put!(self, ", ", record.subject, ", ", expression);
        } else {
            put!(self, record.subject);
        }
        if let Some((id, expression)) = record.assign {
            put!(self, ", ", id, ", ");
            self.wrapped(address[0]);
            put!(self, ", ", expression);
        }
        match location {
            Some(location) => put!(self, ", ", location, ')'),
            // LLVM reads this, and drops the debug information as it would for a call without `!dbg`.
            None => put!(self, ", !{})"),
        }
    }

    /// An operand in a place where the text has metadata.
    pub(super) fn wrapped(&mut self, value: Value) {
        if let Value::Meta(meta) = value { put!(self, meta) } else { self.typed(value) }
    }
}
