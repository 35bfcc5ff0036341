//! Where the address of a local object first becomes known to other code.

use std::cell::RefCell;

use backedge_ir::{AttrValue, Block, Body, Context, Flags, Inst, Intrinsic, Opcode, Type, Use, Value, sym};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::Memory;

/// How many uses of an address are followed.
const USE_BUDGET: usize = 100;

/// How many blocks are searched for a path.
const PATH_BUDGET: usize = 32;

/// The answers so far. They hold until the function is edited.
#[derive(Default)]
pub struct Escapes {
    first: RefCell<FxHashMap<Value, Escape>>,
    objects: RefCell<FxHashMap<Value, Option<SmallVec<[Value; 4]>>>>,
    paths: RefCell<FxHashMap<(Block, Block), bool>>,
}

impl Escapes {
    /// Forgets every answer.
    pub fn forget(&mut self) {
        if !self.first.get_mut().is_empty() || !self.objects.get_mut().is_empty() || !self.paths.get_mut().is_empty() {
            *self = Self::default();
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Escape {
    Never,
    /// Every escape is this instruction or comes after it.
    From(Inst),
    Unknown,
}

/// What an instruction does with an address.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Handling {
    Keeps,
    /// Its result is based on the address.
    Derives,
    Leaks,
}

pub(crate) fn handling(context: &Context, body: &Body, Use { user, index }: Use) -> Handling {
    use Opcode::*;
    let accesses = |pointer| index == pointer && !body[user].flags.contains(Flags::VOLATILE);
    let is_kept = match body.opcode(user) {
        GetElementPtr | BitCast | AddrSpaceCast | Phi | Select if !context.is_vector(body[user].ty) => {
            return Handling::Derives;
        }
        Load | CmpXchg | AtomicRmw | VaArg => accesses(0),
        Store => accesses(1),
        // A comparison tells where the object is, but gives no right to access it.
        ICmp | PtrToAddr | Debug => true,
        Call | Invoke if index == 0 => true,
        Call | Invoke => return handling_by_call(context, body, user, index - 1),
        _ => false,
    };
    if is_kept { Handling::Keeps } else { Handling::Leaks }
}

fn handling_by_call(context: &Context, body: &Body, call: Inst, argument: usize) -> Handling {
    use Intrinsic::*;
    let is_kept = match body.intrinsic(context, call) {
        Some(Ptrmask | ThreadLocalAddress) => return Handling::Derives,
        Some(LifetimeStart | LifetimeEnd | Assume | Memcpy | MemcpyInline | Memmove | Memset | MemsetInline) => true,
        _ if body.argument_has(context, call, argument, sym::BYVAL) => true,
        _ => match body.argument_attribute(context, call, argument, sym::CAPTURES) {
            Some(&AttrValue::Arguments(what)) => !context[what].contains("provenance"),
            _ => body[call].ty == Type::VOID && !body.has_side_effects(context, call),
        },
    };
    match is_kept {
        true if body.argument_has(context, call, argument, sym::RETURNED) => Handling::Derives,
        true => Handling::Keeps,
        false => Handling::Leaks,
    }
}

impl Memory<'_> {
    /// Whether the function lets other code have the address of the local `object`. Returning it does not count.
    pub fn escapes(&self, object: Value) -> bool {
        self.first_escape(object) != Escape::Never
    }

    /// Whether the address of the local `object` may have escaped by the time `inst` has run.
    pub fn escapes_by(&self, object: Value, inst: Inst) -> bool {
        match self.first_escape(object) {
            Escape::Never => false,
            Escape::From(first) => first == inst || self.may_run_after(first, inst),
            Escape::Unknown => true,
        }
    }

    /// Whether `call` keeps nothing of its argument `index`, not even which address it is.
    pub fn forgets_argument(&self, call: Inst, index: usize) -> bool {
        let captures = self.body.argument_attribute(self.context, call, index, sym::CAPTURES);
        matches!(captures, Some(&AttrValue::Arguments(what)) if &self.context[what] == "none")
    }

    /// Whether the function may return a pointer based on the local `object`, or let one escape.
    pub fn outlives_call(&self, object: Value) -> bool {
        self.leaks(object).is_none_or(|leaks| !leaks.is_empty())
    }

    /// [`objects`](Self::objects), for a pointer that will be asked about again and again.
    pub(crate) fn remembered_objects(&self, pointer: Value) -> Option<SmallVec<[Value; 4]>> {
        if self.is_origin(pointer) {
            return self.objects(pointer);
        }
        self.escapes
            .objects
            .borrow_mut()
            .entry(pointer)
            .or_insert_with(|| self.objects(pointer))
            .as_deref()
            .map(SmallVec::from_slice)
    }

    fn first_escape(&self, object: Value) -> Escape {
        *self.escapes.first.borrow_mut().entry(object).or_insert_with(|| {
            let Some(leaks) = self.leaks(object) else { return Escape::Unknown };
            let inside = leaks.into_iter().filter(|&leak| self.body.opcode(leak) != Opcode::Ret);
            inside.reduce(|one, other| self.last_before_both(one, other)).map_or(Escape::Never, Escape::From)
        })
    }

    fn leaks(&self, object: Value) -> Option<SmallVec<[Inst; 4]>> {
        let (mut pointers, mut leaks) = (SmallVec::<[Value; 8]>::from_slice(&[object]), SmallVec::new());
        let (mut done, mut budget) = (0, USE_BUDGET);
        while let Some(&pointer) = pointers.get(done) {
            done += 1;
            budget = budget.checked_sub(self.body.uses(pointer).len())?;
            for operand in self.body.uses(pointer) {
                match handling(self.context, self.body, operand) {
                    Handling::Derives if !pointers.contains(&operand.user.into()) => pointers.push(operand.user.into()),
                    Handling::Leaks if self.dominators.is_reachable(self.body.block_of(operand.user)) => {
                        leaks.push(operand.user);
                    }
                    _ => {}
                }
            }
        }
        Some(leaks)
    }

    fn last_before_both(&self, one: Inst, other: Inst) -> Inst {
        let blocks = [one, other].map(|inst| self.body.block_of(inst));
        let common = self.dominators.common(blocks[0], blocks[1]);
        match blocks.map(|block| block == common) {
            [true, true] if self.body.comes_before(other, one) => other,
            [true, _] => one,
            [_, true] => other,
            _ => self.body.terminator(common),
        }
    }

    /// Whether a path may lead from `first` to `second`.
    pub fn may_run_after(&self, first: Inst, second: Inst) -> bool {
        let (from, to) = (self.body.block_of(first), self.body.block_of(second));
        if from == to && self.body.comes_before(first, second) || from != to && self.dominators.dominates(from, to) {
            return true;
        }
        to != self.body.entry()
            && *self.escapes.paths.borrow_mut().entry((from, to)).or_insert_with(|| self.has_path(from, to))
    }

    fn has_path(&self, from: Block, to: Block) -> bool {
        let (mut seen, mut done) = (SmallVec::<[Block; PATH_BUDGET]>::from_slice(&[from]), 0);
        while let Some(&block) = seen.get(done) {
            done += 1;
            for next in self.body.successors(block) {
                if next == to || seen.len() == PATH_BUDGET {
                    return true;
                }
                if !seen.contains(&next) {
                    seen.push(next);
                }
            }
        }
        false
    }
}
