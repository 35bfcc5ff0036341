//! Metadata that rests on a node which the text did not define.
//!
//! LLVM would refuse most kinds with made-up contents, so a printed module leaves them out. Loop hints stay.

use crate::{Body, Context, Detail, FieldValue, Inst, Intrinsic, Meta, MetaData, Node, NodeContents};

/// By node: whether it is undefined, or reaches one that is. Empty if none is.
#[derive(Default)]
pub(super) struct Incomplete(Vec<bool>);

impl Incomplete {
    pub fn new(context: &Context) -> Self {
        let is_undefined = |&meta: &Meta| matches!(context[meta], MetaData::Undefined(_));
        let mut pending: Vec<Meta> = context.metadata.keys().filter(is_undefined).collect();
        if pending.is_empty() {
            return Self::default();
        }
        let mut users = vec![Vec::new(); context.metadata.len()];
        for (user, data) in &context.metadata {
            if let MetaData::Node(node) = data {
                for_each_part(node, |part| users[part.0 as usize].push(user));
            }
        }
        let mut flags = vec![false; context.metadata.len()];
        while let Some(meta) = pending.pop() {
            flags[meta.0 as usize] = true;
            pending.append(&mut users[meta.0 as usize]);
        }
        Self(flags)
    }

    #[inline]
    pub fn has(&self, meta: Meta) -> bool {
        self.0.get(meta.0 as usize) == Some(&true)
    }

    /// Whether `inst` is a debug record or the declaration of a scope, and its metadata is incomplete.
    #[inline]
    pub fn voids(&self, context: &Context, body: &Body, inst: Inst) -> bool {
        if self.0.is_empty() {
            return false;
        }
        let has = |meta: Option<Meta>| meta.is_some_and(|meta| self.has(meta));
        match body[inst].detail {
            Detail::Debug(record) => self.has(context[record].subject) || has(body[inst].location),
            _ => {
                body.intrinsic(context, inst) == Some(Intrinsic::NoAliasScopeDecl)
                    && body.operands(inst).iter().any(|operand| has(operand.as_meta()))
            }
        }
    }
}

/// Visits what `node` holds, last first.
#[inline]
pub(super) fn for_each_part(node: &Node, mut visit: impl FnMut(Meta)) {
    match &node.contents {
        NodeContents::Tuple(elements) => elements.iter().rev().flatten().copied().for_each(visit),
        NodeContents::Record { fields, .. } => {
            for field in fields.iter().rev() {
                match &field.value {
                    FieldValue::Meta(meta) => visit(*meta),
                    FieldValue::List(elements) => elements.iter().rev().flatten().copied().for_each(&mut visit),
                    _ => {}
                }
            }
        }
    }
}
