//! The metadata of inlined instructions. A source location names the function that it is in, so each copy gets one
//! that says where that was inlined.

use backedge_ir::{
    Body, Context, DebugRecordData, Detail, Field, FieldValue, Inst, InstData, Meta, MetaData, Node, NodeContents,
    Symbol, sym,
};
use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::View;

pub(super) struct Relocation {
    /// The location of the call, if the caller has debug information.
    site: Option<Meta>,
    has_own_locations: bool,
    inlined_at: Symbol,
    copies: FxHashMap<Meta, Meta>,
}

impl Relocation {
    pub fn new(view: &mut View<'_>, call: Inst, callee: &Body) -> Self {
        let subprogram = |body: &Body| view.context.attached(view.context[body.function()].attachments, sym::DBG);
        let (scope, has_own_locations) = (subprogram(view.body), subprogram(callee).is_some());
        let (location, context) = (view.body[call].location, &mut *view.context);
        let site = scope.map(|scope| {
            let fields = location.and_then(|location| location_fields(context, location)).map(<[_]>::to_vec);
            let fields = fields.unwrap_or_else(|| {
                let field = |(key, value)| Field { key: Some(context.symbols.intern(key)), value };
                [("line", FieldValue::Int(0)), ("scope", FieldValue::Meta(scope))].map(field).into()
            });
            // Two calls in one place must not look like one.
            new_location(context, fields, true)
        });
        Self { site, has_own_locations, inlined_at: context.symbols.intern("inlinedAt"), copies: FxHashMap::default() }
    }

    /// `data` as it is to be in the caller. `None` for a debug record that has no place there.
    pub fn moved(&mut self, context: &mut Context, mut data: InstData) -> Option<InstData> {
        data.location = match data.location {
            _ if !self.has_own_locations => self.site,
            location => location.and_then(|location| self.location(context, location)),
        };
        if let Detail::Debug(record) = data.detail {
            data.location.filter(|_| self.has_own_locations)?;
            let old = context[record].clone();
            let assign = old.assign.map(|(id, address)| (self.fresh_copy(context, id), address));
            data.detail = Detail::Debug(context.debug_records.push(DebugRecordData { assign, ..old }));
        }
        if !context[data.attachments].is_empty() {
            let old = SmallVec::<[_; 4]>::from_slice(&context[data.attachments]);
            let new = old.into_iter().filter_map(|(kind, node)| match kind {
                sym::ALIAS_SCOPE | sym::NOALIAS => None,
                sym::DI_ASSIGN_ID => Some((kind, self.fresh_copy(context, node))),
                sym::LLVM_LOOP => Some((kind, self.loop_hint(context, node))),
                _ => Some((kind, node)),
            });
            let new: SmallVec<[_; 4]> = new.collect();
            data.attachments = context.attachments(&new);
        }
        Some(data)
    }

    /// `location` with the call at the far end of its chain of `inlinedAt`s.
    fn location(&mut self, context: &mut Context, location: Meta) -> Option<Meta> {
        let (mut outer, mut chain, mut next) = (self.site?, Vec::new(), Some(location));
        while let Some(link) = next.filter(|_| chain.len() <= context.metadata.len()) {
            if let Some(&copy) = self.copies.get(&link) {
                outer = copy;
                break;
            }
            let mut fields = location_fields(context, link)?.to_vec();
            let position = fields.iter().position(|field| field.key == Some(self.inlined_at));
            next = position.and_then(|position| match fields.remove(position).value {
                FieldValue::Meta(further) => Some(further),
                _ => None,
            });
            chain.push((link, fields));
        }
        for (link, mut fields) in chain.into_iter().rev() {
            fields.push(Field { key: Some(self.inlined_at), value: FieldValue::Meta(outer) });
            outer = new_location(context, fields, matches!(&context[link], MetaData::Node(node) if node.distinct));
            self.copies.insert(link, outer);
        }
        Some(outer)
    }

    /// Each copy of a loop gets a node of its own, in which the loop's source range is moved too.
    fn loop_hint(&mut self, context: &mut Context, hint: Meta) -> Meta {
        if let Some(&copy) = self.copies.get(&hint) {
            return copy;
        }
        let Some(old) = context.as_tuple(hint).filter(|old| old.first() == Some(&Some(hint))) else { return hint };
        let old = old.to_vec();
        let mut elements: Vec<_> = (old.into_iter())
            .filter_map(|element| match element {
                Some(node) if location_fields(context, node).is_some() => self.location(context, node).map(Some),
                _ => Some(element),
            })
            .collect();
        let copy = Meta::new(context.metadata.len());
        elements[0] = Some(copy);
        let contents = NodeContents::Tuple(elements.into());
        self.copies.insert(hint, copy);
        context.metadata.push(MetaData::Node(Node { number: None, distinct: true, contents }))
    }

    /// For a distinct node whose only meaning is its identity.
    fn fresh_copy(&mut self, context: &mut Context, node: Meta) -> Meta {
        *self.copies.entry(node).or_insert_with(|| match context[node].clone() {
            MetaData::Node(old) => context.metadata.push(MetaData::Node(Node { number: None, ..old })),
            _ => node,
        })
    }
}

fn location_fields(context: &Context, node: Meta) -> Option<&[Field]> {
    match &context[node] {
        MetaData::Node(Node { contents: NodeContents::Record { kind: sym::DI_LOCATION, fields }, .. }) => Some(fields),
        _ => None,
    }
}

fn new_location(context: &mut Context, fields: Vec<Field>, distinct: bool) -> Meta {
    let contents = NodeContents::Record { kind: sym::DI_LOCATION, fields: fields.into() };
    context.metadata.push(MetaData::Node(Node { number: None, distinct, contents }))
}
