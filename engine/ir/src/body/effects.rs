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
        let call = self.call_signature(context, inst)?;
        let ConstKind::Global(global) = context[self.operand(inst, 0).as_const()?].kind else { return None };
        (context[context.function(global)?.signature].ty == call.ty).then_some(global)
    }

    /// The known intrinsic that `inst` calls.
    #[inline]
    pub fn intrinsic(&self, context: &Context, inst: Inst) -> Option<Intrinsic> {
        context.intrinsic(self.opcode(inst).is(Traits::CALL).then(|| self.callee(context, inst))??)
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
        self.call_attribute_sets(context, inst).any(|set| context.has_attribute(set, key))
            || self.intrinsic(context, inst).is_some_and(|intrinsic| intrinsic.implies(key))
    }

    fn call_attribute_sets(&self, context: &Context, inst: Inst) -> impl Iterator<Item = AttrSet> {
        let callee = self.callee(context, inst).and_then(|callee| context.function(callee));
        let signatures = [self.call_signature(context, inst), callee.map(|callee| &context[callee.signature])];
        signatures.into_iter().flatten().map(|signature| signature.function_attrs)
    }

    /// What `inst` may read and write. A volatile or ordered access counts as both.
    pub fn memory_effects(&self, context: &Context, inst: Inst) -> MemoryEffects {
        let data = &self[inst];
        match data.detail {
            Detail::Call(signature) => {
                let stated =
                    self.call_attribute_sets(context, inst).map(|set| match context.attribute(set, sym::MEMORY) {
                        Some(&AttrValue::Memory(effects)) => effects,
                        _ => MemoryEffects::all(),
                    });
                let implied = self.intrinsic(context, inst).map_or(MemoryEffects::all(), Intrinsic::memory_effects);
                let by_bundles = context[signature].bundles.iter().map(|bundle| match &context[bundle.tag] {
                    "ptrauth" | "kcfi" | "convergencectrl" => MemoryEffects::empty(),
                    "deopt" | "funclet" => MemoryEffects::READS,
                    _ => MemoryEffects::all(),
                });
                by_bundles.fold(stated.fold(implied, MemoryEffects::intersection), MemoryEffects::union)
            }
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

    /// Whether `inst` may read memory.
    pub fn may_read(&self, context: &Context, inst: Inst) -> bool {
        self.memory_effects(context, inst).intersects(MemoryEffects::READS)
    }

    /// Whether `inst` may write memory.
    pub fn may_write(&self, context: &Context, inst: Inst) -> bool {
        self.memory_effects(context, inst).intersects(MemoryEffects::WRITES)
    }

    /// Whether `inst` is a call that may unwind or never come back.
    pub fn may_not_return(&self, context: &Context, inst: Inst) -> bool {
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
