//! Whether an `alloca` can be promoted, and all that touches it.

use std::cmp::Ordering;

use backedge_ir::{Body, Detail, Flags, Inst, Intrinsic, Opcode, Type, Use};
use backedge_rewrite::{Reason, View, reasons};
use smallvec::SmallVec;

reasons! {
    address_used(slot: Inst, user: Inst) = "{slot} stays in memory", "Its address is used by {user}, not just loaded from and stored to.";
    volatile(slot: Inst, user: Inst) = "{slot} stays in memory", "It is accessed as volatile by {user}.";
    other_type(slot: Inst, user: Inst) = "{slot} stays in memory", "It is accessed as another type by {user}.";
}

/// The users of a slot that can be promoted.
pub(super) struct Accesses {
    pub slot: Inst,
    pub ty: Type,
    /// The loads and stores, block by block, in the order in which they run there.
    pub in_order: SmallVec<[Inst; 8]>,
    /// Lifetime markers, which go with the slot.
    pub markers: SmallVec<[Inst; 2]>,
}

impl Accesses {
    pub fn of(view: &View<'_>, slot: Inst) -> Result<Self, Reason> {
        let (context, body) = (view.context(), view.body());
        let Detail::Alloca { allocated: ty, .. } = body[slot].detail else { unreachable!("a slot is an alloca") };
        let mut accesses = Self { slot, ty, in_order: SmallVec::new(), markers: SmallVec::new() };
        for Use { user, index } in body.uses(slot) {
            let accessed = match (body.opcode(user), index) {
                (Opcode::Load, _) => body[user].ty,
                (Opcode::Store, 1) => view.type_of(body.operand(user, 0)),
                _ if matches!(
                    body.intrinsic(context, user),
                    Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd)
                ) =>
                {
                    accesses.markers.push(user);
                    continue;
                }
                (Opcode::BitCast | Opcode::AddrSpaceCast | Opcode::GetElementPtr, _) if !body.is_used(user) => {
                    accesses.markers.push(user);
                    continue;
                }
                _ => return Err(address_used(slot, user)),
            };
            if body[user].flags.contains(Flags::VOLATILE) {
                return Err(volatile(slot, user));
            }
            if accessed != ty {
                return Err(other_type(slot, user));
            }
            accesses.in_order.push(user);
        }
        accesses.in_order.sort_unstable_by(|&one, &other| {
            body.block_of(one).cmp(&body.block_of(other)).then_with(|| order_in_block(body, one, other))
        });
        Ok(accesses)
    }

    pub fn has_loads(&self, body: &Body) -> bool {
        self.in_order.iter().any(|&access| body.opcode(access) == Opcode::Load)
    }

    pub fn stores(&self, body: &Body) -> impl Iterator<Item = Inst> {
        self.in_order.iter().copied().filter(|&access| body.opcode(access) == Opcode::Store)
    }

    pub fn only_store(&self, body: &Body) -> Option<Inst> {
        let mut stores = self.stores(body);
        stores.next().filter(|_| stores.next().is_none())
    }
}

fn order_in_block(body: &Body, one: Inst, other: Inst) -> Ordering {
    body.comes_before(other, one).cmp(&body.comes_before(one, other))
}
