//! Attributes.

use super::{
    Writer,
    text::{Piece, Quoted, put},
};
use crate::{
    AttrSet, AttrValue, Attribute, MemoryEffects,
    keywords::{MEMORY_ACCESSES, MEMORY_LOCATIONS},
    sym,
};

impl Piece for &Attribute {
    fn put(self, writer: &mut Writer<'_>) {
        let key = self.key;
        match &self.value {
            AttrValue::None => put!(writer, key),
            &AttrValue::Int(bytes) if key == sym::ALIGN => put!(writer, "align ", bytes),
            &AttrValue::Int(value) => put!(writer, key, '(', value, ')'),
            &AttrValue::Type(ty) => put!(writer, key, '(', ty, ')'),
            AttrValue::Range(low, high) => put!(writer, "range(i", low.width(), ' ', low, ", ", high, ')'),
            &AttrValue::Memory(effects) => writer.memory_effects(effects),
            &AttrValue::Arguments(arguments) => put!(writer, key, '(', arguments, ')'),
            &AttrValue::String(sym::EMPTY) => put!(writer, Quoted(key)),
            &AttrValue::String(value) => put!(writer, Quoted(key), '=', Quoted(value)),
        }
    }
}

impl Writer<'_> {
    /// Each attribute after a space.
    #[inline]
    pub(super) fn attributes(&mut self, set: AttrSet) {
        if set != AttrSet::EMPTY && self.shows_attributes {
            self.context[set].iter().for_each(|attribute| put!(self, ' ', attribute));
        }
    }

    /// The attributes of a function, call or variable: as a group if there is a module to define it in.
    pub(super) fn group(&mut self, set: AttrSet) {
        match &mut self.numbering {
            Some(numbering) if set != AttrSet::EMPTY => {
                let (number, _) = numbering.groups.insert_full(set);
                put!(self, " #", number as u64);
            }
            _ => self.attributes(set),
        }
    }

    pub(super) fn group_definition(&mut self, number: u64, set: AttrSet) {
        put!(self, "attributes #", number, " = {");
        for attribute in &self.context[set] {
            match attribute.value {
                AttrValue::Int(bytes) if self.context[attribute.key].starts_with("align") => {
                    put!(self, ' ', attribute.key, '=', bytes);
                }
                _ => put!(self, ' ', attribute),
            }
        }
        put!(self, " }\n");
    }

    fn memory_effects(&mut self, effects: MemoryEffects) {
        let access = |location: MemoryEffects| {
            let found = MEMORY_ACCESSES.iter().find(|&&(_, access)| access & location == effects & location);
            found.expect("every access has a name").0
        };
        let default = access(MemoryEffects::OTHER);
        let exceptions = MEMORY_LOCATIONS.iter().filter(|&&(_, location)| access(location) != default);
        let shown_default = (default != "none" || exceptions.clone().next().is_none()).then_some(("", "", default));
        let parts = shown_default.into_iter().chain(exceptions.map(|&(name, location)| (name, ": ", access(location))));
        put!(self, "memory(");
        self.list(parts, |writer, (location, colon, access)| put!(writer, location, colon, access));
        put!(self, ')');
    }
}
