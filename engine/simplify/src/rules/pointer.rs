//! Addresses, and comparisons and differences of them.

use backedge_ir::{ConstKind, Detail, Flags, GlobalKind, InstData, Int, IntPredicate, Linkage, Opcode, Value};
use backedge_semantics::split_address;

use super::{POISON, UNDEF};
use crate::{Found, Simplifier, facts::REACH, found, pattern::Comparison};

/// A pointer as a constant number of bytes from another.
struct Address {
    base: Value,
    offset: Int,
    is_inbounds: bool,
}

impl Simplifier<'_> {
    /// `getelementptr`.
    pub(super) fn address(&mut self, data: &InstData, operands: &[Value]) -> Found {
        let (&base, indices) = operands.split_first()?;
        if operands.iter().any(|&operand| self.is_poison(operand)) {
            return self.gives_poison(data.ty, POISON);
        }
        if self.is_undef(base) {
            return found(self.context.undef(data.ty), UNDEF);
        }
        let Detail::Source(source) = data.detail else { return None };
        let stays = indices.iter().all(|&index| self.is_zero(index))
            || indices.len() == 1 && self.context.alloc_size(source) == Some(0);
        (stays && self.type_of(base) == data.ty).then_some(())?;
        found(base, "it adds nothing to the address")
    }

    fn split(&self, pointer: Value) -> Option<Address> {
        let width = self.context.layout.index_width(self.context.address_space(self.type_of(pointer))?);
        let mut address = Address { base: pointer, offset: Int::new(width, 0), is_inbounds: true };
        for _ in 0..REACH {
            let Some((base, offset, flags)) =
                self.constant_step(address.base).filter(|&(base, ..)| base != address.base)
            else {
                break;
            };
            let is_inbounds = address.is_inbounds && flags.contains(Flags::INBOUNDS);
            address = Address { base, offset: address.offset.offset(offset), is_inbounds };
        }
        Some(address)
    }

    fn constant_step(&self, pointer: Value) -> Option<(Value, i64, Flags)> {
        if let Value::Const(constant) = pointer {
            let (base, offset, flags) = split_address(self.context, constant);
            return Some((base.into(), offset, flags));
        }
        let inst = pointer.as_inst()?;
        let Detail::Source(source) = self.body[inst].detail else { return None };
        let (&base, indices) = self.body.operands(inst).split_first()?;
        let indices = indices.iter().map(|index| index.as_const()).collect::<Option<smallvec::SmallVec<[_; 4]>>>()?;
        Some((base, backedge_semantics::constant_offset(self.context, source, &indices)?, self.body[inst].flags))
    }

    /// `a - b`, if they are the addresses of two pointers with one base.
    pub(super) fn pointer_difference(&self, a: Value, b: Value) -> Option<i64> {
        let split = |value| self.split(self.parts::<1>(value, Opcode::PtrToInt)?[0]);
        let (left, right) = (split(a)?, split(b)?);
        let is_exact = left.is_inbounds && right.is_inbounds || self.width(a) <= left.offset.width();
        (left.base == right.base && is_exact).then(|| left.offset.sub(&right.offset).to_i64())?
    }

    pub(super) fn compare_pointers(
        &self,
        Comparison { predicate, left, right }: Comparison,
    ) -> Option<(bool, &'static str)> {
        let (left, right) = (self.split(left)?, self.split(right)?);
        if left.base == right.base {
            // Within one object no address wraps, so the order of the signed offsets is that of the addresses.
            let is_ordered = left.is_inbounds && right.is_inbounds && !predicate.is_signed();
            let truth = predicate.with_sign(true).holds(&left.offset, &right.offset);
            return (predicate.is_equality() || is_ordered)
                .then_some((truth, "the two addresses are a constant distance apart"));
        }
        let is_inside =
            |address: &Address| self.object_size(address.base).is_some_and(|size| address.offset.low_u64() < size);
        (predicate.is_equality() && is_inside(&left) && is_inside(&right))
            .then_some((predicate == IntPredicate::Ne, "the pointers point into different objects"))
    }

    /// The size of a stack slot or global that shares its address with nothing.
    fn object_size(&self, base: Value) -> Option<u64> {
        if let Some(&ConstKind::Global(global)) = self.lane(base) {
            let global = &self.context[global];
            // Constants may be merged, and the linker may make a weak symbol another's name.
            let is_own = matches!(&global.kind, GlobalKind::Variable(variable) if !variable.is_constant)
                && matches!(global.linkage, Linkage::External | Linkage::Internal | Linkage::Private);
            return self.context.store_size(global.value_type).filter(|_| is_own);
        }
        let Detail::Alloca { allocated, .. } = self.body[base.as_inst()?].detail else { return None };
        let [count] = self.parts(base, Opcode::Alloca)?;
        self.context.alloc_size(allocated)?.checked_mul(self.int(count)?.to_u64()?)
    }
}
