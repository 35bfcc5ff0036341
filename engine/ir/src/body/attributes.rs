//! The attributes of parameters, calls and their arguments, whether the call or its callee states them.

use super::Body;
use crate::{AttrSet, AttrValue, Context, Inst, SignatureData, Symbol, Traits, Value};

impl Body {
    /// The attribute `key` of a parameter, or of the result of a call.
    #[inline]
    pub fn value_attribute<'a>(&self, context: &'a Context, value: Value, key: Symbol) -> Option<&'a AttrValue> {
        match value {
            Value::Arg(arg) => {
                let signature = &context[self.signature(context)];
                context.attribute(*signature.param_attrs.get(arg.as_u32() as usize)?, key)
            }
            Value::Inst(call) if self.opcode(call).is(Traits::CALL) => {
                self.stated(context, call, key, |signature| Some(signature.result_attrs))
            }
            _ => None,
        }
    }

    /// The function attribute `key` of a call.
    pub fn call_attribute<'a>(&self, context: &'a Context, call: Inst, key: Symbol) -> Option<&'a AttrValue> {
        self.stated(context, call, key, |signature| Some(signature.function_attrs))
    }

    /// The attribute `key` of a call's argument.
    pub fn argument_attribute<'a>(
        &self,
        context: &'a Context,
        call: Inst,
        index: usize,
        key: Symbol,
    ) -> Option<&'a AttrValue> {
        self.stated(context, call, key, |signature| signature.param_attrs.get(index).copied())
    }

    /// Whether a call's argument has the attribute `key`.
    pub fn argument_has(&self, context: &Context, call: Inst, index: usize, key: Symbol) -> bool {
        self.argument_attribute(context, call, index, key).is_some()
    }

    fn stated<'a>(
        &self,
        context: &'a Context,
        call: Inst,
        key: Symbol,
        pick: impl Fn(&SignatureData) -> Option<AttrSet>,
    ) -> Option<&'a AttrValue> {
        let look_up = |signature| context.attribute(pick(signature)?, key);
        look_up(self.call_signature(context, call)?).or_else(|| look_up(self.callee_and_signature(context, call)?.1))
    }
}
