//! Attributes and their groups.
//!
//! Groups are defined after their uses, so until the end a set holds `#N` as an attribute of its own.

use rustc_hash::FxHashMap;

use super::{Parsed, Reader};
use crate::{
    Align, AttrSet, AttrValue, Attribute, Context, Detail, GlobalKind, Inst, MemoryEffects, RepairKind, Signature,
    Symbol,
    keywords::{ATTRIBUTES, Argument, MEMORY_ACCESSES, MEMORY_LOCATIONS},
    sym,
};

/// The key of a reference to a group.
const GROUP: Symbol = sym::EMPTY;

pub(super) struct AttributeState {
    /// By symbol: a keyword's place in the printed order, and its argument.
    keywords: Vec<Option<(u8, Argument)>>,
    /// By first byte: a bit for each length that a keyword has. Most other words fail this, and need no look-up.
    lengths: [u64; 128],
    /// By far the commonest set.
    noundef: Option<AttrSet>,
    groups: FxHashMap<u64, Vec<Attribute>>,
    /// Where each group is first used.
    group_uses: FxHashMap<u64, usize>,
    /// How many signatures earlier dumps made. Those are finished.
    finished_signatures: usize,
    /// The set being read.
    list: Vec<Attribute>,
}

impl AttributeState {
    pub fn new(context: &mut Context) -> Self {
        let (mut keywords, mut lengths) = (Vec::new(), [0; 128]);
        let all = ATTRIBUTES.iter().flat_map(|&(argument, names)| names.split(' ').map(move |name| (name, argument)));
        for (rank, (name, argument)) in all.enumerate() {
            let index = context.symbols.intern(name).as_u32() as usize;
            keywords.resize(keywords.len().max(index + 1), None);
            lengths[usize::from(name.as_bytes()[0])] |= 1 << name.len();
            keywords[index] = Some((rank as u8, argument));
        }
        Self {
            keywords,
            lengths,
            noundef: None,
            groups: FxHashMap::default(),
            group_uses: FxHashMap::default(),
            finished_signatures: context.signatures.len(),
            list: Vec::new(),
        }
    }

    fn keyword(&self, key: Symbol) -> Option<(u8, Argument)> {
        *self.keywords.get(key.as_u32() as usize)?
    }
}

impl Reader<'_> {
    /// The attributes of a parameter, an argument or a result.
    #[inline]
    pub(super) fn value_attributes(&mut self) -> Parsed<AttrSet> {
        if !matches!(self.scan.peek(), b'a'..=b'z' | b'"') {
            return Ok(AttrSet::EMPTY);
        }
        let mut after = self.scan;
        let is_noundef_alone = after.eat_word("noundef") && !matches!(after.peek(), b'a'..=b'z' | b'"');
        if is_noundef_alone && let Some(set) = self.attributes.noundef {
            self.scan = after;
            return Ok(set);
        }
        while self.attribute()? {}
        let set = self.take_attributes();
        self.attributes.noundef = self.attributes.noundef.or(is_noundef_alone.then_some(set));
        Ok(set)
    }

    /// The attributes of a function, a call or a variable. A function's `align` is no attribute, and goes to `align`.
    pub(super) fn function_attributes(&mut self, mut align: Option<&mut Option<Align>>) -> Parsed<AttrSet> {
        loop {
            if self.scan.peek() == b'#' && self.scan.byte(self.scan.at + 1).is_ascii_digit() {
                let start = self.scan.at;
                let group = self.scan.number_after(1)?;
                self.attributes.group_uses.entry(group).or_insert(start);
                self.attributes.list.push(Attribute { key: GROUP, value: AttrValue::Int(group) });
            } else if let Some(align) = align.as_mut().filter(|_| self.scan.eat_word("align")) {
                **align = Some(self.alignment()?);
            } else if !self.attribute()? {
                return Ok(self.take_attributes());
            }
        }
    }

    pub(super) fn attribute_group(&mut self) -> Parsed {
        if self.scan.peek() != b'#' {
            return Err(self.scan.expected("the number of a group, such as `#0`"));
        }
        let group = self.scan.number_after(1)?;
        self.scan.expect(b'=')?;
        self.scan.expect(b'{')?;
        while self.attribute()? {}
        if !self.scan.eat(b'}') {
            return Err(self.scan.expected("an attribute or `}`"));
        }
        self.attributes.groups.entry(group).or_default().append(&mut self.attributes.list);
        Ok(())
    }

    /// The number after `align`.
    #[inline]
    pub(super) fn alignment(&mut self) -> Parsed<Align> {
        let start = self.scan.at;
        let align = Align::new(self.scan.number()?);
        align.ok_or_else(|| self.scan.fail_at(start, "expected an alignment: a power of two, up to 2^32"))
    }

    /// Adds the attribute that comes next to the list, if one does.
    fn attribute(&mut self) -> Parsed<bool> {
        if self.scan.peek() == b'"' {
            return self.string_attribute();
        }
        let word = self.scan.word();
        if self.attributes.lengths[usize::from(self.scan.peek() % 128)] >> (word.len() % 64) & 1 == 0 {
            return Ok(false);
        }
        let Some(key) = self.context.symbols.find(word) else { return Ok(false) };
        let Some((_, argument)) = self.attributes.keyword(key) else { return Ok(false) };
        self.scan.advance(word.len());
        let value = match argument {
            Argument::None if word == "nocapture" => {
                let [key, none] = ["captures", "none"].map(|word| self.context.symbols.intern(word));
                self.attributes.list.push(Attribute { key, value: AttrValue::Arguments(none) });
                return Ok(true);
            }
            Argument::None => AttrValue::None,
            Argument::Type if self.scan.peek() != b'(' => AttrValue::Type(self.implied_attribute_type()?),
            Argument::Type => AttrValue::Type(self.parenthesised(Self::any_type)?),
            Argument::Int => AttrValue::Int(self.int_argument(word)?),
            Argument::Memory => AttrValue::Memory(self.memory_effects()?),
            Argument::Range => self.parenthesised(Self::range)?,
            Argument::Other if word == "uwtable" && self.scan.peek() != b'(' => AttrValue::None,
            Argument::Other => AttrValue::Arguments(self.other_arguments()?),
        };
        self.attributes.list.push(Attribute { key, value });
        Ok(true)
    }

    fn string_attribute(&mut self) -> Parsed<bool> {
        let before = self.scan;
        let key = self.string()?;
        if self.scan.peek() == b':' {
            // The label of the next block.
            self.scan = before;
            return Ok(false);
        }
        let value = if self.scan.eat(b'=') { self.string()? } else { sym::EMPTY };
        self.attributes.list.push(Attribute { key, value: AttrValue::String(value) });
        Ok(true)
    }

    fn int_argument(&mut self, keyword: &str) -> Parsed<u64> {
        let number = |reader: &mut Self| {
            if keyword.starts_with("align") { reader.alignment().map(Align::bytes) } else { reader.scan.number() }
        };
        let is_bare = self.scan.eat(b'=') || keyword == "align" && self.scan.peek() != b'(';
        if is_bare { number(self) } else { self.parenthesised(number) }
    }

    fn other_arguments(&mut self) -> Parsed<Symbol> {
        let start = self.scan.at;
        let text = self.parenthesised_text()?;
        if !text.bytes().all(|byte| (b' '..=b'~').contains(&byte)) {
            return Err(self.scan.fail_since(start, "expected the arguments of an attribute"));
        }
        Ok(self.context.symbols.intern(&text))
    }

    fn range(&mut self) -> Parsed<AttrValue> {
        let start = self.scan.at;
        let ty = self.any_type()?;
        let width = self.context.int_width(ty).ok_or_else(|| self.wrong_type(start, "an integer type", ty))?;
        let (low, high) = self.int_pair(width)?;
        if low == high && !low.is_zero() {
            return Err(self.scan.fail_since(start, "expected a range whose ends differ"));
        }
        Ok(AttrValue::Range(low, high))
    }

    fn memory_effects(&mut self) -> Parsed<MemoryEffects> {
        let mut effects = MemoryEffects::empty();
        self.scan.expect(b'(')?;
        self.list(b')', |reader| {
            let start = reader.scan.at;
            let location = match reader.scan.eat_key() {
                None => MemoryEffects::all(),
                Some(key) if let Some(&(_, known)) = MEMORY_LOCATIONS.iter().find(|(name, _)| *name == key) => known,
                Some(_) => return Err(reader.scan.fail_at(start, "expected a location, such as `argmem`")),
            };
            let Some(&(_, access)) = MEMORY_ACCESSES.iter().find(|(name, _)| reader.scan.eat_word(name)) else {
                return Err(reader.scan.expected("`none`, `read`, `write` or `readwrite`"));
            };
            effects = (effects - location) | (access & location);
            Ok(())
        })?;
        Ok(effects)
    }

    /// Interns the list in its printed order. Of two attributes with one key, the later stays.
    fn take_attributes(&mut self) -> AttrSet {
        if self.attributes.list.is_empty() {
            return AttrSet::EMPTY;
        }
        let mut list = std::mem::take(&mut self.attributes.list);
        if list.len() > 1 {
            let order = |attribute: &Attribute| match attribute.value {
                AttrValue::String(_) => (u8::MAX, &self.context[attribute.key], 0),
                AttrValue::Int(group) if attribute.key == GROUP => (u8::MAX - 1, "", group),
                _ => (self.attributes.keyword(attribute.key).map_or(0, |(rank, _)| rank), "", 0),
            };
            list.reverse();
            list.sort_by_key(order);
            list.dedup_by_key(|attribute| order(attribute));
        }
        let set = self.context.attr_set(&list);
        list.clear();
        self.attributes.list = list;
        set
    }

    /// `set` and one more.
    pub(super) fn with_attribute(&mut self, set: AttrSet, attribute: Attribute) -> AttrSet {
        self.attributes.list.extend(self.context[set].iter().cloned().chain([attribute]));
        self.take_attributes()
    }

    /// Writes out the groups in every set of function attributes.
    pub(super) fn finish_attributes(&mut self) {
        // A failure may have left a set half read.
        self.attributes.list.clear();
        for (group, position) in std::mem::take(&mut self.attributes.group_uses) {
            if !self.attributes.groups.contains_key(&group) {
                self.repair_name(RepairKind::UndefinedAttributes, position);
            }
        }
        let mut finished: Vec<Option<AttrSet>> = vec![None; self.context.attr_sets.len()];
        let mut finish = |reader: &mut Self, set: AttrSet| {
            *finished[set.0 as usize].get_or_insert_with(|| reader.without_groups(set))
        };
        let provisional = self.context.signatures.split_off(self.attributes.finished_signatures);
        let mut signatures: Vec<_> = (0..self.attributes.finished_signatures as u32).map(Signature).collect();
        for mut data in provisional {
            data.function_attrs = finish(self, data.function_attrs);
            signatures.push(self.context.signature(data));
        }
        for global in self.context.globals.keys() {
            if let GlobalKind::Variable(variable) = &self.context[global].kind {
                let attributes = finish(self, variable.attributes);
                if let GlobalKind::Variable(variable) = &mut self.context.globals[global].kind {
                    variable.attributes = attributes;
                }
            }
        }
        if signatures.len() > self.context.signatures.len() {
            self.merge_signatures(&signatures);
        }
    }

    fn without_groups(&mut self, set: AttrSet) -> AttrSet {
        let AttributeState { groups, list, .. } = &mut self.attributes;
        for attribute in &self.context[set] {
            match attribute.value {
                // As in LLVM, a group that is not defined is empty.
                AttrValue::Int(group) if attribute.key == GROUP => {
                    list.extend(groups.get(&group).into_iter().flatten().cloned());
                }
                _ => list.push(attribute.clone()),
            }
        }
        let mut effects = MemoryEffects::all();
        list.retain(|attribute| {
            let older =
                older_memory_attribute(&self.context[attribute.key]).filter(|_| attribute.value == AttrValue::None);
            older.inspect(|&older| effects &= older).is_none()
        });
        if !effects.is_all() {
            list.push(Attribute { key: sym::MEMORY, value: AttrValue::Memory(effects) });
        }
        self.take_attributes()
    }

    /// Signatures that differed only in how they named their attributes are now one.
    fn merge_signatures(&mut self, merged: &[Signature]) {
        for global in self.context.globals.values_mut() {
            if let GlobalKind::Function(function) = &mut global.kind {
                function.signature = merged[function.signature.0 as usize];
            }
        }
        for body in &mut self.bodies {
            for inst in (0..body.inst_id_limit() as u32).map(Inst) {
                if let Detail::Call(signature) = body[inst].detail {
                    let detail = Detail::Call(merged[signature.0 as usize]);
                    body.set_data(inst, crate::InstData { detail, ..body[inst] });
                }
            }
        }
    }
}

/// What a function attribute from before LLVM 16 says about memory.
fn older_memory_attribute(keyword: &str) -> Option<MemoryEffects> {
    Some(match keyword {
        "readnone" => MemoryEffects::empty(),
        "readonly" => MemoryEffects::READS,
        "writeonly" => MemoryEffects::WRITES,
        "argmemonly" => MemoryEffects::ARGUMENT,
        "inaccessiblememonly" => MemoryEffects::INACCESSIBLE,
        "inaccessiblemem_or_argmemonly" => MemoryEffects::INACCESSIBLE | MemoryEffects::ARGUMENT,
        _ => return None,
    })
}
