//! Whether an `alloca` can be promoted, and all that touches it.

use std::cmp::Ordering;

use backedge_ir::{Body, Detail, Flags, Inst, Intrinsic, Opcode, Type, Use, Value};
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
    /// Lifetime markers and idle casts, which go with the slot.
    pub markers: SmallVec<[Inst; 2]>,
    /// Operands of the bundles of `llvm.assume`, which are dropped.
    pub assumptions: Vec<Use>,
}

impl Accesses {
    pub fn of(view: &View<'_>, slot: Inst) -> Result<Self, Reason> {
        let body = view.body();
        let Detail::Alloca { allocated: ty, .. } = body[slot].detail else { unreachable!("a slot is an alloca") };
        let mut accesses =
            Self { slot, ty, in_order: SmallVec::new(), markers: SmallVec::new(), assumptions: Vec::new() };
        for Use { user, index } in body.uses(slot) {
            let accessed = match (body.opcode(user), index) {
                (Opcode::Load, _) => body[user].ty,
                (Opcode::Store, 1) => view.type_of(body.operand(user, 0)),
                _ if accesses.add_remark(view, Use { user, index }) => continue,
                _ if is_same_address(view, user)
                    && body.uses(user).all(|operand| accesses.add_remark(view, operand)) =>
                {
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

    /// Takes note of a use that only says something about the slot, if `operand` is one.
    fn add_remark(&mut self, view: &View<'_>, operand: Use) -> bool {
        match view.body().intrinsic(view.context(), operand.user) {
            Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd) => self.markers.push(operand.user),
            Some(Intrinsic::Assume) => self.assumptions.push(operand),
            _ => return false,
        }
        true
    }

    pub fn has_loads(&self, body: &Body) -> bool {
        self.in_order.iter().any(|&access| body.opcode(access) == Opcode::Load)
    }

    pub fn stores(&self, body: &Body) -> impl Iterator<Item = Inst> {
        self.in_order.iter().copied().filter(|&access| body.opcode(access) == Opcode::Store)
    }

    /// Whether it has a single store, or is accessed in one block only.
    pub fn is_simple(&self, body: &Body) -> bool {
        let block_of = |&access: &Inst| body.block_of(access);
        self.in_order.first().map(block_of) == self.in_order.last().map(block_of) || self.only_store(body).is_some()
    }

    pub fn only_store(&self, body: &Body) -> Option<Inst> {
        let mut stores = self.stores(body);
        stores.next().filter(|_| stores.next().is_none())
    }
}

fn order_in_block(body: &Body, one: Inst, other: Inst) -> Ordering {
    body.comes_before(other, one).cmp(&body.comes_before(one, other))
}

fn is_same_address(view: &View<'_>, inst: Inst) -> bool {
    let is_zero = |index: &Value| index.as_const().is_some_and(|index| view.context().is_zero(index));
    matches!(view.body().opcode(inst), Opcode::BitCast | Opcode::AddrSpaceCast | Opcode::GetElementPtr)
        && view.body().operands(inst)[1..].iter().all(is_zero)
}
