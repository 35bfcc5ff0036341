//! Metadata, its attachments and debug records.

use smallvec::SmallVec;
use strum::{EnumString, IntoStaticStr};

use crate::{Attachments, Const, Context, Meta, Symbol, keywords};

/// What a [`Meta`] is.
#[derive(Clone, Debug)]
pub enum MetaData {
    String(Symbol),
    Const(Const),
    Node(Node),
    /// Named as `!N` but not defined.
    Undefined(u32),
}

/// A tuple or a specialised node.
#[derive(Clone, Debug)]
pub struct Node {
    /// The `!N` of the input; `None` if it was written in place or made by a pass.
    pub number: Option<u32>,
    pub distinct: bool,
    pub contents: NodeContents,
}

/// The contents of a node.
#[derive(Clone, Debug)]
pub enum NodeContents {
    /// `!{...}`; `None` is `null`.
    Tuple(Box<[Option<Meta>]>),
    /// `!DILocation(...)` and its like.
    Record { kind: Symbol, fields: Box<[Field]> },
}

/// A field of a specialised node. `!DIExpression`'s fields have no key.
#[derive(Clone, Debug)]
pub struct Field {
    pub key: Option<Symbol>,
    pub value: FieldValue,
}

/// The value of a field.
#[derive(Clone, Debug)]
pub enum FieldValue {
    Meta(Meta),
    String(Symbol),
    Int(i64),
    /// Keywords, flags and anything else, as printed.
    Words(Symbol),
    List(Box<[Option<Meta>]>),
}

/// The kinds of debug record.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum DebugKind {
    Value,
    Declare,
    DeclareValue,
    Assign,
    Label,
}

/// The metadata of a debug record. Its locations are operands; `#dbg_assign`'s address is the last one.
#[derive(Clone, Debug)]
pub struct DebugRecordData {
    pub kind: DebugKind,
    /// The variable, or the label.
    pub subject: Meta,
    pub expression: Option<Meta>,
    /// Whether the locations are written as a `!DIArgList`.
    pub is_list: bool,
    /// `#dbg_assign`'s id and address expression.
    pub assign: Option<(Meta, Meta)>,
}

impl Attachments {
    pub const NONE: Attachments = Attachments(0);
}

impl Context {
    /// The id of a list of `(kind, node)` attachments, which are put in the order that LLVM prints.
    pub fn attachments(&mut self, list: &[(Symbol, Meta)]) -> Attachments {
        if list.len() < 2 {
            return self.attachment_lists.intern_slice(list);
        }
        let mut sorted = SmallVec::<[_; 4]>::from_slice(list);
        sorted.sort_by_key(|&(kind, _)| keywords::attachment_rank(&self[kind]));
        self.attachment_lists.intern_slice(&sorted)
    }

    /// The node attached as `!kind`.
    pub fn attached(&self, list: Attachments, kind: Symbol) -> Option<Meta> {
        self[list].iter().find(|attachment| attachment.0 == kind).map(|attachment| attachment.1)
    }

    /// `list` with its `!kind` replaced by `node`, or removed.
    pub fn with_attached(&mut self, list: Attachments, kind: Symbol, node: Option<Meta>) -> Attachments {
        let mut changed: SmallVec<[_; 4]> =
            self[list].iter().copied().filter(|attachment| attachment.0 != kind).collect();
        changed.extend(node.map(|node| (kind, node)));
        self.attachments(&changed)
    }

    /// A new tuple that is not distinct.
    pub fn tuple(&mut self, elements: impl IntoIterator<Item = Meta>) -> Meta {
        let contents = NodeContents::Tuple(elements.into_iter().map(Some).collect());
        self.metadata.push(MetaData::Node(Node { number: None, distinct: false, contents }))
    }

    /// A new node for `!llvm.loop`: distinct, and its own first element.
    pub fn loop_hint(&mut self, entries: impl IntoIterator<Item = Meta>) -> Meta {
        let contents = NodeContents::Tuple([self.metadata.next_key()].into_iter().chain(entries).map(Some).collect());
        self.metadata.push(MetaData::Node(Node { number: None, distinct: true, contents }))
    }

    /// The elements of `meta`, if it is a tuple.
    pub fn as_tuple(&self, meta: Meta) -> Option<&[Option<Meta>]> {
        match &self[meta] {
            MetaData::Node(Node { contents: NodeContents::Tuple(elements), .. }) => Some(elements),
            _ => None,
        }
    }

    /// The text of `meta`, if it is a string.
    pub fn as_meta_string(&self, meta: Meta) -> Option<Symbol> {
        if let MetaData::String(text) = self[meta] { Some(text) } else { None }
    }

    /// The constant that `meta` wraps, if it wraps one.
    pub fn as_meta_const(&self, meta: Meta) -> Option<Const> {
        if let MetaData::Const(constant) = self[meta] { Some(constant) } else { None }
    }
}
