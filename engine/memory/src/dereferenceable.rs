//! Which addresses can be read on a path that did not read them before.

use backedge_analysis::is_speculatable;
use backedge_ir::{
    Align, AttrValue, Detail, GlobalKind, Inst, IntPredicate, Intrinsic, Linkage, Opcode, Symbol, Traits, Type, Value,
    sym,
};

use crate::{Address, Memory};

/// How many instructions back an earlier access of the same address is looked for, and how many uses for a null check.
const BUDGET: usize = 32;

impl Memory<'_> {
    /// Whether `inst` may run just before `place` even if it would not have run at all: as
    /// [`is_speculatable`], but loads too. Its operands must be available there.
    pub fn can_speculate(&self, inst: Inst, place: Inst) -> bool {
        match self.body[inst].detail {
            Detail::Access(access) if self.body.opcode(inst) == Opcode::Load => {
                self.is_unordered(inst)
                    && !self.is_sanitized()
                    && self.can_load(self.body.operand(inst, 0), self.body[inst].ty, access.align, place)
            }
            _ => is_speculatable(self.context, self.body, inst),
        }
    }

    /// Whether a sanitizer would report a load that the source does not make.
    pub fn is_sanitized(&self) -> bool {
        [sym::SANITIZE_ADDRESS, sym::SANITIZE_HWADDRESS, sym::SANITIZE_THREAD]
            .into_iter()
            .any(|key| self.context.function_has(self.body.function(), key))
    }

    /// Whether a load of `ty` from `pointer`, just before `place`, cannot trap.
    pub fn can_load(&self, pointer: Value, ty: Type, align: Align, place: Inst) -> bool {
        self.can_load_from(&self.address(pointer), ty, align, place)
    }

    /// As [`can_load`](Self::can_load), for an address that no value may hold yet.
    pub fn can_load_from(&self, address: &Address, ty: Type, align: Align, place: Inst) -> bool {
        let Some(size) = self.context.store_size(ty) else { return false };
        let is_inside = |address: &Address| {
            let Some(offset) = u64::try_from(address.offset).ok().filter(|_| address.is_constant()) else {
                return false;
            };
            self.readable_bytes(address.base, place).is_some_and(|room| offset.saturating_add(size) <= room)
                && (offset | self.alignment(address.base)).is_multiple_of(align.bytes())
        };
        match self.body.defined_by(address.base, Opcode::Select) {
            // A condition that is poison makes the address poison, whatever the arms are.
            Some(select) if self.has(self.body.operand(select, 0), sym::NOUNDEF) => {
                self.body.operands(select)[1..].iter().all(|&arm| is_inside(&self.rebased(address, arm)))
            }
            _ => is_inside(address),
        }
    }

    /// Whether the block of `place` has just accessed these bytes, with nothing since that could free them.
    pub fn was_just_accessed(&self, pointer: Value, ty: Type, align: Align, place: Inst) -> bool {
        let may_free = |inst| self.body.opcode(inst).is(Traits::CALL) && self.body.may_write(self.context, inst);
        self.body.insts_before(place).take(BUDGET).take_while(|&inst| !may_free(inst)).any(|inst| {
            matches!(self.body[inst].detail, Detail::Access(access) if access.align.bytes() >= align.bytes())
                && self.is_unordered(inst)
                && self.access(inst) == Some((pointer, ty))
        })
    }

    /// The number in the attribute `key` of `value`, or in its metadata of that name.
    fn promise(&self, value: Value, key: Symbol) -> Option<u64> {
        if let Some(&AttrValue::Int(number)) = self.body.value_attribute(self.context, value, key) {
            return Some(number);
        }
        let node = self.context.attached(self.body[value.as_inst()?].attachments, key)?;
        self.context.as_int(self.context.as_meta_const((*self.context.as_tuple(node)?.first()?)?)?)?.to_u64()
    }

    /// How many bytes at `pointer` are promised to be `dereferenceable`.
    pub(crate) fn promised_bytes(&self, pointer: Value) -> Option<u64> {
        self.promise(pointer, sym::DEREFERENCEABLE)
    }

    fn readable_bytes(&self, base: Value, place: Inst) -> Option<u64> {
        if let Some(global) = self.as_global(self.through_thread_local(base)) {
            let global = &self.context[global];
            let exists = matches!(global.kind, GlobalKind::Variable(_)) && global.linkage != Linkage::ExternWeak;
            return self.context.store_size(global.value_type).filter(|_| exists);
        }
        let by_type = [sym::SRET, sym::BYREF].into_iter().find_map(|key| {
            let &AttrValue::Type(ty) = self.body.value_attribute(self.context, base, key)? else { return None };
            self.context.store_size(ty)
        });
        let unless_null = self.promise(base, sym::DEREFERENCEABLE_OR_NULL).filter(|_| self.is_not_null(base, place));
        self.object_size(base).max(self.promised_bytes(base)).max(by_type).max(unless_null)
    }

    fn through_thread_local(&self, base: Value) -> Value {
        let is_lookup = |&call: &Inst| self.body.intrinsic(self.context, call) == Some(Intrinsic::ThreadLocalAddress);
        base.as_inst().filter(is_lookup).map_or(base, |call| self.body.operand(call, 1))
    }

    fn is_not_null(&self, pointer: Value, place: Inst) -> bool {
        let body = self.body;
        let is_null = |value: Value| value.as_const().is_some_and(|constant| self.context.is_zero(constant));
        let guards = |test: Inst| {
            let Detail::ICmp(predicate) = body[test].detail else { return false };
            let index = u32::from(predicate == IntPredicate::Eq);
            predicate.is_equality()
                && is_null(body.operand(test, 1))
                && body.uses(test).take(BUDGET).filter(|branch| body.opcode(branch.user) == Opcode::CondBr).any(
                    |branch| {
                        let edge = backedge_ir::Edge { from: body.block_of(branch.user), index };
                        self.dominators.edge_dominates(body, edge, body.block_of(place))
                    },
                )
        };
        self.has(pointer, sym::NONNULL) || body.uses(pointer).take(BUDGET).any(|operand| guards(operand.user))
    }

    /// A power of two that `base` is a multiple of.
    pub fn alignment(&self, base: Value) -> u64 {
        if let Some(global) = self.as_global(self.through_thread_local(base)) {
            let global = &self.context[global];
            return global.align.or_else(|| self.context.abi_align(global.value_type)).map_or(1, Align::bytes);
        }
        match base.as_inst().map(|inst| self.body[inst].detail) {
            Some(Detail::Alloca { align, .. }) => align.bytes(),
            _ => self.promise(base, sym::ALIGN).unwrap_or(1),
        }
    }

    /// Whether the object at `pointer` may be freed while the function runs.
    pub fn may_be_freed(&self, pointer: Value) -> bool {
        let function_has = |key| self.context.function_has(self.body.function(), key);
        match self.object(pointer) {
            Some(Value::Const(_)) => false,
            Some(object @ Value::Arg(_)) => {
                let is_callers = [sym::BYVAL, sym::BYREF, sym::SRET].into_iter().any(|key| self.has(object, key));
                !(is_callers || function_has(sym::NOFREE) && function_has(sym::NOSYNC))
            }
            Some(object) => self.body.defined_by(object, Opcode::Alloca).is_none(),
            None => true,
        }
    }
}
