//! Which bytes of a slot each of its users touches.

use std::ops::Range;

use backedge_ir::{Detail, Flags, Inst, Intrinsic, Opcode, Type, Use};
use backedge_rewrite::{Reason, View, reasons};
use backedge_semantics::constant_offset;
use smallvec::SmallVec;

reasons! {
    address_used(slot: Inst, user: Inst) = "{slot} stays in memory", "Its address is used by {user}, which may touch any part of it.";
    unknown_offset(slot: Inst, user: Inst) = "{slot} stays in memory", "It is not known which of its bytes {user} picks.";
    ordered(slot: Inst, user: Inst) = "{slot} stays in memory", "It is accessed as volatile or atomic by {user}.";
    unknown_size(slot: Inst) = "{slot} stays in memory", "Its size is not a constant.";
}

/// What a user does with its bytes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Load(Type),
    Store(Type),
    Fill,
    CopyInto,
    CopyFrom,
}

pub(super) struct Slice {
    pub user: Inst,
    pub role: Role,
    pub bytes: Range<u64>,
}

/// All the users of a slot whose address does not escape.
pub(super) struct Slices {
    pub slot: Inst,
    pub allocated: Type,
    pub size: u64,
    pub accesses: Vec<Slice>,
    /// Addresses inside the slot and lifetime markers, each after what it uses.
    pub others: Vec<Inst>,
}

impl Slices {
    pub fn of(view: &View<'_>, slot: Inst) -> Result<Self, Reason> {
        let (context, body) = (view.context(), view.body());
        let Detail::Alloca { allocated, .. } = body[slot].detail else { unreachable!("a slot is an alloca") };
        let is_single = body
            .operand(slot, 0)
            .as_const()
            .and_then(|count| context.as_int(count))
            .is_some_and(|count| count.is_one());
        let size = context
            .alloc_size(allocated)
            .filter(|_| is_single && !body[slot].flags.intersects(Flags::INALLOCA | Flags::SWIFTERROR));
        let mut slices = Self {
            slot,
            allocated,
            size: size.ok_or_else(|| unknown_size(slot))?,
            accesses: Vec::new(),
            others: Vec::new(),
        };
        let mut pointers = vec![(slot, 0)];
        while let Some((pointer, offset)) = pointers.pop() {
            for operand @ Use { user, .. } in body.uses(pointer) {
                if body.opcode(user) == Opcode::GetElementPtr && !context.is_vector(body[user].ty) {
                    let moved = distance(view, user).and_then(|distance| u64::checked_add_signed(offset, distance));
                    pointers.push((user, moved.ok_or_else(|| unknown_offset(slot, user))?));
                    slices.others.push(user);
                } else if matches!(
                    body.intrinsic(context, user),
                    Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd)
                ) {
                    slices.others.push(user);
                } else {
                    let access = slices.access(view, operand, offset)?;
                    slices.accesses.push(access);
                }
            }
        }
        // A copy within the slot is found from both ends, and could not be cut at both at once.
        tiny_sort::stable::sort_by_key(&mut slices.accesses, |access| access.user);
        match slices.accesses.windows(2).find(|pair| pair[0].user == pair[1].user) {
            Some(pair) => Err(unknown_offset(slot, pair[0].user)),
            None => Ok(slices),
        }
    }

    fn access(&self, view: &View<'_>, Use { user, index }: Use, offset: u64) -> Result<Slice, Reason> {
        let (context, body, memory) = (view.context(), view.body(), view.memory());
        let (role, size, is_plain) = match (body.opcode(user), index, memory.transfer(user)) {
            (Opcode::Load, ..) => (Role::Load(body[user].ty), context.store_size(body[user].ty), memory.is_plain(user)),
            (Opcode::Store, 1, _) => {
                let ty = view.type_of(body.operand(user, 0));
                (Role::Store(ty), context.store_size(ty), memory.is_plain(user))
            }
            (Opcode::Call, 1 | 2, Some(transfer)) => {
                let role = if transfer.is_fill() { Role::Fill } else { [Role::CopyInto, Role::CopyFrom][index - 1] };
                (
                    role,
                    memory.extent(transfer.length).bytes().filter(|_| transfer.length.as_const().is_some()),
                    !transfer.is_volatile,
                )
            }
            _ => return Err(address_used(self.slot, user)),
        };
        if !is_plain {
            return Err(ordered(self.slot, user));
        }
        let end = size.and_then(|size| offset.checked_add(size)).filter(|&end| end <= self.size);
        Ok(Slice { user, role, bytes: offset..end.ok_or_else(|| unknown_offset(self.slot, user))? })
    }
}

/// How many bytes a `getelementptr` adds, if that is a constant.
fn distance(view: &View<'_>, gep: Inst) -> Option<i64> {
    let Detail::Source(source) = view.body()[gep].detail else { return None };
    let indices: Option<SmallVec<[_; 4]>> =
        view.body().operands(gep)[1..].iter().map(|index| index.as_const()).collect();
    constant_offset(view.context(), source, &indices?)
}
