//! Operands, and the use lists threaded through them.

use super::Body;
use crate::{Inst, Opcode, Value};

/// One operand of one instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Use {
    pub user: Inst,
    pub index: usize,
}

/// Where an instruction's operands lie in the pool.
#[derive(Clone, Copy)]
pub(super) struct Span {
    start: u32,
    len: u32,
    capacity: u32,
}

impl Span {
    pub fn at(start: usize) -> Self {
        Self { start: start as u32, len: 0, capacity: 0 }
    }
}

/// A ring of slots in the pool, oldest first. `first` means nothing while it is empty.
#[derive(Clone, Copy, Default)]
pub(super) struct UseList {
    first: u32,
    len: u32,
}

#[derive(Clone, Copy)]
pub(super) struct Link {
    user: Inst,
    previous: u32,
    next: u32,
}

impl Body {
    /// The operands of `inst`, in the order given at its [`Opcode`].
    #[inline]
    pub fn operands(&self, inst: Inst) -> &[Value] {
        let Span { start, len, .. } = self.insts[inst].operands;
        &self.operands[start as usize..start as usize + len as usize]
    }

    /// Short for `operands(inst)[index]`.
    #[inline]
    pub fn operand(&self, inst: Inst, index: usize) -> Value {
        self.operands(inst)[index]
    }

    /// The uses of an instruction, parameter or block, oldest first. Neither debug records nor the block operands of
    /// phis count, so a block's uses are its incoming edges. Constants have no use list.
    #[inline]
    pub fn uses(&self, value: impl Into<Value>) -> impl ExactSizeIterator<Item = Use> + Clone {
        self.walk(self.use_list(value.into(), false))
    }

    /// The uses of `value` by debug records.
    pub fn debug_uses(&self, value: impl Into<Value>) -> impl ExactSizeIterator<Item = Use> + Clone {
        self.walk(self.use_list(value.into(), true))
    }

    /// Whether anything but a debug record uses `value`.
    #[inline]
    pub fn is_used(&self, value: impl Into<Value>) -> bool {
        self.use_list(value.into(), false).len > 0
    }

    /// Replaces one operand.
    pub fn set_operand(&mut self, inst: Inst, index: usize, value: Value) {
        let span = self.insts[inst].operands;
        assert!(index < span.len as usize, "the operand to replace exists");
        let slot = span.start + index as u32;
        self.unlink(slot);
        self.operands[slot as usize] = value;
        self.link(slot);
    }

    /// Adds an operand at the end.
    #[inline]
    pub fn push_operand(&mut self, inst: Inst, value: Value) {
        let mut span = self.insts[inst].operands;
        if span.len == span.capacity {
            span = self.grow(inst, span, value);
        }
        let slot = span.start + span.len;
        self.insts[inst].operands = Span { len: span.len + 1, ..span };
        self.operands[slot as usize] = value;
        self.link(slot);
    }

    /// Keeps the first `len` operands.
    pub fn truncate_operands(&mut self, inst: Inst, len: usize) {
        let span = self.insts[inst].operands;
        for index in len as u32..span.len {
            self.unlink(span.start + index);
        }
        self.insts[inst].operands.len = span.len.min(len as u32);
    }

    #[inline]
    fn grow(&mut self, user: Inst, span: Span, filler: Value) -> Span {
        let unlinked = Link { user, previous: 0, next: 0 };
        let end = self.operands.len() as u32;
        if span.start + span.capacity == end {
            self.operands.push(filler);
            self.links.push(unlinked);
            return Span { capacity: span.capacity + 1, ..span };
        }
        let capacity = (span.len * 2).max(4);
        self.operands.resize((end + capacity) as usize, filler);
        self.links.resize((end + capacity) as usize, unlinked);
        for index in 0..span.len {
            self.relocate(span.start + index, end + index);
        }
        Span { start: end, len: span.len, capacity }
    }

    /// Moves a slot without changing its place in its ring.
    fn relocate(&mut self, old: u32, new: u32) {
        self.operands[new as usize] = self.operands[old as usize];
        let Some(list) = self.use_list_of_slot(old) else { return };
        if list.first == old {
            list.first = new;
        }
        let Link { previous, next, .. } = self.links[old as usize];
        if next == old {
            self.splice(new, new, new);
        } else {
            self.splice(previous, new, next);
        }
    }

    #[inline]
    fn link(&mut self, slot: u32) {
        let Some(list) = self.use_list_of_slot(slot) else { return };
        list.len += 1;
        if list.len == 1 {
            list.first = slot;
            self.splice(slot, slot, slot);
        } else {
            let first = list.first;
            self.splice(self.links[first as usize].previous, slot, first);
        }
    }

    #[inline]
    fn splice(&mut self, previous: u32, slot: u32, next: u32) {
        self.links[slot as usize].previous = previous;
        self.links[slot as usize].next = next;
        self.links[previous as usize].next = slot;
        self.links[next as usize].previous = slot;
    }

    fn unlink(&mut self, slot: u32) {
        let Link { previous, next, .. } = self.links[slot as usize];
        let Some(list) = self.use_list_of_slot(slot) else { return };
        list.len -= 1;
        if list.first == slot {
            list.first = next;
        }
        self.links[previous as usize].next = next;
        self.links[next as usize].previous = previous;
    }

    #[inline(always)]
    fn use_list_of_slot(&mut self, slot: u32) -> Option<&mut UseList> {
        let opcode = self.opcode(self.links[slot as usize].user);
        let kind = usize::from(opcode == Opcode::Debug);
        match self.operands[slot as usize] {
            Value::Inst(inst) => Some(&mut self.insts[inst].uses[kind]),
            Value::Arg(arg) => Some(&mut self.args[arg].uses[kind]),
            Value::Block(block) if opcode.is(crate::Traits::TERMINATOR) => Some(&mut self.blocks[block].uses),
            _ => None,
        }
    }

    #[inline]
    fn use_list(&self, value: Value, by_debug_records: bool) -> UseList {
        match value {
            Value::Inst(inst) => self.insts[inst].uses[usize::from(by_debug_records)],
            Value::Arg(arg) => self.args[arg].uses[usize::from(by_debug_records)],
            Value::Block(block) if !by_debug_records => self.blocks[block].uses,
            _ => UseList::default(),
        }
    }

    #[inline]
    fn walk(&self, list: UseList) -> impl ExactSizeIterator<Item = Use> + Clone {
        let mut slot = list.first;
        (0..list.len).map(move |_| {
            let Link { user, next, .. } = self.links[slot as usize];
            let index = (slot - self.insts[user].operands.start) as usize;
            slot = next;
            Use { user, index }
        })
    }
}
