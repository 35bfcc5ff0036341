//! Metadata. A specialised node is a generic record: its fields are kept, not understood.

use rustc_hash::FxHashMap;

use super::{Parsed, Reader, names::NameTable};
use crate::{Const, Field, FieldValue, Meta, MetaData, Name, Node, NodeContents, RepairKind, Symbol, sym};

pub(super) struct MetadataState<'a> {
    /// Nodes by number and strings by symbol.
    table: NameTable<Meta>,
    constants: FxHashMap<Const, Meta>,
    /// Nodes that are written in place, by their text, so that equal ones have one id.
    in_place: FxHashMap<&'a str, Meta>,
    /// The nodes that were used before their definition, and where.
    early_uses: Vec<(Meta, u32)>,
    number_limit: u64,
    /// The fields of the records being read, innermost last.
    fields: Vec<Field>,
}

impl MetadataState<'_> {
    pub fn new(text: &str) -> Self {
        Self {
            table: NameTable::for_text(text),
            constants: FxHashMap::default(),
            in_place: FxHashMap::default(),
            early_uses: Vec::new(),
            number_limit: 0,
            fields: Vec::new(),
        }
    }
}

impl Reader<'_> {
    pub(super) fn metadata_definition(&mut self) -> Parsed {
        let start = self.scan.at;
        if !self.scan.byte(start + 1).is_ascii_digit() {
            return self.named_metadata();
        }
        let meta = self.numbered_node()?;
        let MetaData::Undefined(number) = self.context[meta] else { return Err(self.defined_twice(start)) };
        self.scan.expect(b'=')?;
        self.eat_old_word("metadata", RepairKind::TypedMetadata);
        let distinct = self.scan.eat_word("distinct");
        let contents = self.node_contents()?;
        self.context.metadata[meta] = MetaData::Node(Node { number: Some(number), distinct, contents });
        self.metadata.number_limit = self.metadata.number_limit.max(u64::from(number) + 1);
        Ok(())
    }

    fn named_metadata(&mut self) -> Parsed {
        let name = self.context.symbols.intern(self.scan.metadata_name()?);
        for punctuation in *b"=!{" {
            self.scan.expect(punctuation)?;
        }
        let nodes = self.collect(b'}', Self::node)?;
        self.context.named_metadata.entry(name).or_default().extend(nodes);
        Ok(())
    }

    /// `!kind !node`
    #[inline]
    pub(super) fn attachment(&mut self) -> Parsed<(Symbol, Meta)> {
        let kind = if self.scan.eat_word("!dbg") {
            sym::DBG
        } else if self.scan.eat_word("!tbaa") {
            sym::TBAA
        } else {
            self.context.symbols.intern(self.scan.metadata_name()?)
        };
        Ok((kind, self.node()?))
    }

    /// A node, by its number or written in place.
    #[inline]
    pub(super) fn node(&mut self) -> Parsed<Meta> {
        if self.scan.peek() == b'!' && self.scan.byte(self.scan.at + 1).is_ascii_digit() {
            self.numbered_node()
        } else {
            self.node_in_place()
        }
    }

    fn numbered_node(&mut self) -> Parsed<Meta> {
        let start = self.scan.at;
        let number = self.scan.number_after(1)?;
        Ok(*self.metadata.table.slot(Name::Number(number)).get_or_insert_with(|| {
            let meta = self.context.metadata.push(MetaData::Undefined(number));
            self.metadata.early_uses.push((meta, start as u32));
            meta
        }))
    }

    fn node_in_place(&mut self) -> Parsed<Meta> {
        let start = self.scan.at;
        let contents = self.nested(Self::node_contents)?;
        let node = || self.context.metadata.push(MetaData::Node(Node { number: None, distinct: false, contents }));
        Ok(*self.metadata.in_place.entry(&self.scan.text[start..self.scan.previous_end]).or_insert_with(node))
    }

    fn node_contents(&mut self) -> Parsed<NodeContents> {
        let mut tuple = self.scan;
        if tuple.eat(b'!') && tuple.eat(b'{') {
            self.scan = tuple;
            return self.elements().map(NodeContents::Tuple);
        }
        let before = self.scan;
        let kind = self.scan.metadata_name().ok().filter(|&kind| {
            kind.starts_with("DI") || kind == "GenericDINode" || kind == "MDLocation" && self.is_lenient()
        });
        if kind == Some("MDLocation") {
            self.repair_syntax(RepairKind::OldDebugInfo, before.at);
        }
        let kind = kind.ok_or_else(|| before.expected("a metadata node, such as `!0` or `!{}`"))?;
        let kind = self.context.symbols.intern(kind);
        self.scan.expect(b'(')?;
        let first = self.metadata.fields.len();
        self.list(b')', |reader| {
            let key = reader.scan.eat_key().map(|key| reader.context.symbols.intern(key));
            let value = reader.field_value()?;
            reader.metadata.fields.push(Field { key, value });
            Ok(())
        })?;
        Ok(NodeContents::Record { kind, fields: self.metadata.fields.drain(first..).collect() })
    }

    fn elements(&mut self) -> Parsed<Box<[Option<Meta>]>> {
        let element =
            |reader: &mut Self| if reader.scan.eat_word("null") { Ok(None) } else { reader.metadata().map(Some) };
        self.collect(b'}', element).map(Vec::into)
    }

    /// A node, a string or a typed constant.
    pub(super) fn metadata(&mut self) -> Parsed<Meta> {
        if self.scan.peek() != b'!' && !self.eat_old_word("metadata", RepairKind::TypedMetadata) {
            let constant = self.typed_constant()?;
            let wrapped = || self.context.metadata.push(MetaData::Const(constant));
            return Ok(*self.metadata.constants.entry(constant).or_insert_with(wrapped));
        }
        if self.scan.peek() != b'!' || self.scan.byte(self.scan.at + 1) != b'"' {
            return self.node();
        }
        self.scan.advance(1);
        let text = self.string()?;
        let wrapped = || self.context.metadata.push(MetaData::String(text));
        Ok(*self.metadata.table.slot(Name::Text(text)).get_or_insert_with(wrapped))
    }

    fn field_value(&mut self) -> Parsed<FieldValue> {
        match self.scan.peek() {
            b'!' => return self.metadata().map(FieldValue::Meta),
            b'"' => return self.string().map(FieldValue::String),
            b'{' if self.scan.eat(b'{') => return self.elements().map(FieldValue::List),
            _ => {}
        }
        let first = self.field_word()?;
        if self.scan.peek() == b'|' {
            let mut flags = first.to_owned();
            while self.scan.eat(b'|') {
                flags.extend([" | ", self.field_word()?]);
            }
            return Ok(FieldValue::Words(self.context.symbols.intern(&flags)));
        }
        if !matches!(self.scan.peek(), b',' | b')') && self.type_named(first).is_some() {
            self.scan.at = self.scan.previous_end - first.len();
            return self.metadata().map(FieldValue::Meta);
        }
        Ok(first.parse().map_or_else(|_| FieldValue::Words(self.context.symbols.intern(first)), FieldValue::Int))
    }

    pub(super) fn finish_metadata(&mut self) -> Parsed {
        for (meta, start) in std::mem::take(&mut self.metadata.early_uses) {
            let MetaData::Undefined(number) = self.context[meta] else { continue };
            if !self.is_lenient() {
                return Err(self.undefined(start as usize));
            }
            self.repair_name(RepairKind::UndefinedMetadata, start as usize);
            self.metadata.number_limit = self.metadata.number_limit.max(u64::from(number) + 1);
        }
        self.context.metadata_read = (self.context.metadata.len(), self.metadata.number_limit);
        Ok(())
    }
}

impl<'a> Reader<'a> {
    fn field_word(&mut self) -> Parsed<&'a str> {
        if !self.scan.peek().is_ascii_alphanumeric() && self.scan.peek() != b'-' {
            return Err(self.scan.expected("the value of a field"));
        }
        Ok(self.scan.take_token())
    }
}
