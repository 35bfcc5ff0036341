//! What an instruction may do besides giving its result: its opcode's row, narrowed by flags and attributes.

use super::Body;
use crate::{
    AtomicOrdering, AttrSet, AttrValue, ConstKind, Context, Detail, Flags, Global, Inst, Intrinsic, MemoryEffects,
    Opcode, SignatureData, Symbol, Traits, Value, sym,
};

impl Body {
    /// The signature of `inst`, if it is a call of any kind.
    #[inline]
    pub fn call_signature<'a>(&self, context: &'a Context, inst: Inst) -> Option<&'a SignatureData> {
        if let Detail::Call(signature) = self[inst].detail { Some(&context[signature]) } else { None }
    }

    /// The arguments of a call, without its bundles. Any other instruction has none.
    pub fn call_arguments(&self, context: &Context, inst: Inst) -> &[Value] {
        self.call_signature(context, inst).map_or(&[], |call| &self.operands(inst)[1..=call.param_attrs.len()])
    }

    /// The function that `inst` calls directly and with the right type.
    pub fn callee(&self, context: &Context, inst: Inst) -> Option<Global> {
        Some(self.callee_and_signature(context, inst)?.0)
    }

    #[inline]
    pub(super) fn callee_and_signature<'a>(
        &self,
        context: &'a Context,
        inst: Inst,
    ) -> Option<(Global, &'a SignatureData)> {
        let global = self.called_global(context, inst)?;
        let signature = &context[context.function(global)?.signature];
        (signature.ty == self.call_signature(context, inst)?.ty).then_some((global, signature))
    }

    #[inline]
    fn called_global(&self, context: &Context, inst: Inst) -> Option<Global> {
        let Detail::Call(_) = self[inst].detail else { return None };
        if let ConstKind::Global(global) = context[self.operand(inst, 0).as_const()?].kind {
            Some(global)
        } else {
            None
        }
    }

    /// The known intrinsic that `inst` calls.
    #[inline]
    pub fn intrinsic(&self, context: &Context, inst: Inst) -> Option<Intrinsic> {
        self.opcode(inst).is(Traits::CALL).then(|| self.intrinsic_of_call(context, inst))?
    }

    fn intrinsic_of_call(&self, context: &Context, call: Inst) -> Option<Intrinsic> {
        let callee = &context[self.called_global(context, call)?];
        callee.intrinsic.filter(|_| self.call_signature(context, call).is_some_and(|call| call.ty == callee.value_type))
    }

    /// Whether `inst` calls `llvm.lifetime.start` or `llvm.lifetime.end`.
    pub fn is_lifetime_marker(&self, context: &Context, inst: Inst) -> bool {
        matches!(self.intrinsic(context, inst), Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd))
    }

    /// Whether `inst` calls an intrinsic, known or not.
    pub fn calls_any_intrinsic(&self, context: &Context, inst: Inst) -> bool {
        self.callee_name(context, inst).is_some_and(|name| name.starts_with("llvm."))
    }

    /// The name of the function that `inst` calls directly, without its `@`.
    pub fn callee_name<'a>(&self, context: &'a Context, inst: Inst) -> Option<&'a str> {
        if let crate::Name::Text(name) = context[self.callee(context, inst)?].name {
            Some(&context[name])
        } else {
            None
        }
    }

    /// Whether `inst` is a call that has the function attribute `key`, itself or through its callee.
    pub fn call_has(&self, context: &Context, inst: Inst, key: Symbol) -> bool {
        let ([own, declared], intrinsic) = self.call_promises(context, inst);
        context.has_attribute(own, key)
            || context.has_attribute(declared, key) && !intrinsic.is_some_and(|it| it.rules_out(key))
            || intrinsic.is_some_and(|it| it.implies(key))
    }

    /// The function attributes of a call and of its callee, and the intrinsic that implies more.
    #[inline]
    fn call_promises(&self, context: &Context, inst: Inst) -> ([AttrSet; 2], Option<Intrinsic>) {
        let own = self.call_signature(context, inst).map_or(AttrSet::EMPTY, |call| call.function_attrs);
        match self.callee_and_signature(context, inst) {
            Some((callee, signature)) => ([own, signature.function_attrs], context.intrinsic(callee)),
            None => ([own, AttrSet::EMPTY], None),
        }
    }

    /// What `inst` may read and write. A volatile or ordered access counts as both.
    #[inline]
    pub fn memory_effects(&self, context: &Context, inst: Inst) -> MemoryEffects {
        let data = &self[inst];
        match data.detail {
            Detail::Call(signature) => self.effects_of_call(context, inst, &context[signature]),
            Detail::Access(access)
                if data.flags.contains(Flags::VOLATILE) || access.ordering > Some(AtomicOrdering::Unordered) =>
            {
                MemoryEffects::all()
            }
            _ => {
                let mut effects = MemoryEffects::empty();
                effects.set(MemoryEffects::READS, data.opcode.is(Traits::READS));
                effects.set(MemoryEffects::WRITES, data.opcode.is(Traits::WRITES));
                effects
            }
        }
    }

    fn effects_of_call(&self, context: &Context, call: Inst, signature: &SignatureData) -> MemoryEffects {
        let ([own, declared], intrinsic) = self.call_promises(context, call);
        let stated = |set| match context.attribute(set, sym::MEMORY) {
            Some(&AttrValue::Memory(effects)) => effects,
            _ => MemoryEffects::all(),
        };
        let effects = stated(own) & intrinsic.map_or_else(|| stated(declared), Intrinsic::memory_effects);
        let by_bundles = signature.bundles.iter().map(|bundle| match &context[bundle.tag] {
            "ptrauth" | "kcfi" | "convergencectrl" => MemoryEffects::empty(),
            "deopt" | "funclet" => MemoryEffects::READS,
            _ => MemoryEffects::all(),
        });
        by_bundles.fold(effects, MemoryEffects::union)
    }

    /// Whether `inst` may read memory.
    pub fn may_read(&self, context: &Context, inst: Inst) -> bool {
        self.memory_effects(context, inst).intersects(MemoryEffects::READS)
    }

    /// Whether `inst` may write memory.
    pub fn may_write(&self, context: &Context, inst: Inst) -> bool {
        self.memory_effects(context, inst).intersects(MemoryEffects::WRITES)
    }

    /// Whether `inst` is a call that may unwind or never come back, or a volatile store, which may halt the program.
    pub fn may_not_return(&self, context: &Context, inst: Inst) -> bool {
        if self.opcode(inst) == Opcode::Store {
            return self[inst].flags.contains(Flags::VOLATILE);
        }
        self.opcode(inst).is(Traits::CALL)
            && !(self.call_has(context, inst, sym::NOUNWIND) && self.call_has(context, inst, sym::WILLRETURN))
    }

    /// Whether `inst` has to stay even if nothing uses its result.
    #[inline]
    pub fn has_side_effects(&self, context: &Context, inst: Inst) -> bool {
        let opcode = self.opcode(inst);
        opcode.is(Traits::TERMINATOR | Traits::PAD)
            || opcode == Opcode::Debug
            || opcode.is(Traits::READS | Traits::WRITES)
                && (self.may_write(context, inst) || self.may_not_return(context, inst))
    }
}
