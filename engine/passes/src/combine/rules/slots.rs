//! Stack slots that are not needed.

use backedge_ir::{Detail, Inst, Intrinsic, Use, sym};

use super::prelude::*;

rules! {
    [Alloca] unread_slot = "Delete {inst} and what writes to it", "Nothing reads it, and its address goes nowhere.";
    [Alloca] copy_of_constant = "Read the original in place of its copy {inst}",
        "The slot is filled once from memory that never changes, and otherwise only read.";
    [Call] empty_lifetime = "Delete a lifetime that ends as it starts", "Nothing happens between its two markers.";
}

/// What is done with a slot, through any chain of `getelementptr`s.
#[derive(Default)]
struct Accesses {
    markers: Vec<Inst>,
    writes: Vec<Inst>,
    is_read: bool,
}

/// `None` if the address is used in another way, or if the slot is both read and written more than once.
fn accesses(m: &Matcher, slot: Inst) -> Option<Accesses> {
    let (memory, mut found, mut pointers) = (m.memory(), Accesses::default(), vec![slot]);
    while let Some(pointer) = pointers.pop() {
        for Use { user, index } in m.body.uses(pointer) {
            match (m.body.opcode(user), index) {
                (GetElementPtr, 0) => pointers.push(user),
                (Load, _) if memory.is_plain(user) => found.is_read = true,
                (Store, 1) if memory.is_plain(user) => found.writes.push(user),
                (Call, 1..) if m.body.is_lifetime_marker(m.context, user) => found.markers.push(user),
                (Call, 1 | 2) if memory.transfer(user).is_some_and(|transfer| !transfer.is_volatile) => {
                    if index == 1 {
                        found.writes.push(user)
                    } else {
                        found.is_read = true
                    }
                }
                (Call | Invoke, 1..) if only_reads(m, user, index - 1) => found.is_read = true,
                _ => return None,
            }
            require(!found.is_read || found.writes.len() <= 1)?;
        }
    }
    Some(found)
}

/// Whether a call reads through its argument, and neither writes there nor learns the address.
fn only_reads(m: &Matcher, call: Inst, index: usize) -> bool {
    m.body.argument_has(m.context, call, index, sym::READONLY) && m.memory().forgets_argument(call, index)
}

fn unread_slot(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let found = accesses(m, it.inst).filter(|found| !found.is_read)?;
    require(!found.writes.is_empty() || !found.markers.is_empty())?;
    found.writes.into_iter().chain(found.markers).for_each(|inst| m.also(Change::Erase(inst)));
    Some(it.value)
}

fn copy_of_constant(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let Detail::Alloca { allocated, align } = it.data.detail else { return None };
    require(m.is_one(it.a))?;
    let found = accesses(m, it.inst)?;
    let (memory, &[fill]) = (m.memory(), &found.writes[..]) else { return None };
    let copy = memory.transfer(fill).filter(|copy| !copy.is_fill() && copy.destination == it.value)?;
    require(m.type_of(copy.source) == it.ty)?;
    require(memory.is_read_only(copy.source) && memory.can_load(copy.source, allocated, align, it.inst))?;
    found.markers.into_iter().chain([fill]).for_each(|inst| m.also(Change::Erase(inst)));
    Some(copy.source)
}

fn empty_lifetime(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let memory = it.intrinsic.filter(|&intrinsic| intrinsic == Intrinsic::LifetimeEnd).map(|_| m.memory())?;
    let slot = memory.marked_object(it.inst, Intrinsic::LifetimeEnd).filter(|_| !memory.is_sanitized())?;
    let mut markers =
        m.body.insts_before(it.inst).take(8).take_while(|&earlier| m.body.is_lifetime_marker(m.context, earlier));
    let start = markers.find(|&earlier| memory.marked_object(earlier, Intrinsic::LifetimeStart) == Some(slot))?;
    m.also(Change::Erase(start));
    Some(m.erase(it))
}
