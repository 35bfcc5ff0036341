//! Calls: their arguments, the rules of intrinsics, and `musttail`.

use backedge_ir::{ConstKind, Flags, FunctionType, Global, Inst, Intrinsic, Name, Opcode, SignatureData, Value};

use crate::{Checked, Checker};

impl Checker<'_> {
    pub(crate) fn call(self, inst: Inst, signature: &SignatureData) -> Checked {
        let (context, body) = (self.context, self.body);
        let ty = context.function_type(signature.ty).expect("a signature has a function type");
        let (callee, arguments) = (body.operand(inst, 0), body.call_arguments(context, inst));
        self.expect_pointer(inst, callee)?;
        self.expect_type(inst, inst.into(), ty.result)?;
        let is_complete = arguments.len() == ty.params.len() || ty.variadic && arguments.len() > ty.params.len();
        self.require(is_complete, inst, "the number of arguments does not suit the function type")?;
        for (&argument, &param) in
            arguments.iter().zip(&ty.params).filter(|&(_, &ty)| ty != backedge_ir::Type::METADATA)
        {
            self.expect_type(inst, argument, param)?;
        }
        let has_label = body.operands(inst)[..=arguments.len()].iter().any(|operand| operand.as_block().is_some());
        self.require(!has_label, inst, "a block cannot be an argument")?;
        if let Some(&ConstKind::Global(callee)) = callee.as_const().map(|callee| &context[callee].kind) {
            self.direct_call(inst, callee, signature, ty)?;
        }
        if let Some(pad) = self.funclet_of(inst) {
            self.require(self.is_funclet(pad), inst, "a `funclet` bundle must name a `catchpad` or a `cleanuppad`")?;
        }
        if body[inst].flags.contains(Flags::MUSTTAIL) {
            self.must_tail(inst)?;
        }
        Ok(())
    }

    fn direct_call(self, inst: Inst, callee: Global, signature: &SignatureData, ty: &FunctionType) -> Checked {
        let data = &self.context[callee];
        if let Some(intrinsic) = data.intrinsic.filter(|_| data.value_type == signature.ty) {
            return self.intrinsic_call(inst, intrinsic);
        }
        match data.name {
            Name::Text(name) if let Some(intrinsic) = Intrinsic::from_name(&self.context[name]) => {
                let is_allowed = self.context.function(callee).is_none() || is_older_form(intrinsic, ty.params.len());
                self.require(is_allowed, inst, "this intrinsic does not take or give these types")
            }
            _ => Ok(()),
        }
    }

    fn intrinsic_call(self, inst: Inst, intrinsic: Intrinsic) -> Checked {
        use Intrinsic::*;
        let (context, body) = (self.context, self.body);
        let arguments = body.call_arguments(context, inst);
        let is_plain = body.opcode(inst) == Opcode::Call || intrinsic == DoNothing;
        self.require(is_plain, inst, "this intrinsic can only be used by a plain `call`")?;
        let immediates = match intrinsic {
            Ctlz | Cttz | Abs | IsFpclass | ObjectSize => &arguments[1..],
            Memcpy | MemcpyInline | Memmove | Memset | MemsetInline => &arguments[3..],
            _ => &[],
        };
        let is_number = |value: &Value| value.as_const().and_then(|value| context.as_int(value)).is_some();
        self.require(immediates.iter().all(is_number), inst, "the last argument of this intrinsic must be a constant")?;
        let lane_width = context.int_width(context.scalar_type(body[inst].ty)).unwrap_or(0);
        match (intrinsic, arguments) {
            (Bswap, _) => {
                self.require(lane_width.is_multiple_of(16), inst, "`llvm.bswap` needs an even number of bytes")
            }
            (Scmp | Ucmp, _) => self.require(lane_width >= 2, inst, "a three-way comparison needs two bits"),
            (LifetimeStart | LifetimeEnd, &[object]) => {
                let is_poison = object.as_const().is_some_and(|object| context[object].kind == ConstKind::Poison);
                let holds = is_poison || body.defined_by(object, Opcode::Alloca).is_some();
                self.require(holds, inst, "a lifetime marker needs an `alloca` itself, or poison")
            }
            _ => Ok(()),
        }
    }

    fn must_tail(self, call: Inst) -> Checked {
        let body = self.body;
        let mut rest = body.insts_after(call).peekable();
        let cast = rest.next_if(|&cast| body.opcode(cast) == Opcode::BitCast && body.operand(cast, 0) == call.into());
        let is_result = |&value: &Value| {
            value == cast.unwrap_or(call).into() || value.as_const().is_some_and(|c| self.context.is_undef_or_poison(c))
        };
        let returns =
            rest.next().is_some_and(|ret| body.opcode(ret) == Opcode::Ret && body.operands(ret).iter().all(is_result));
        self.require(returns, call, "a `musttail` call must be followed by a `ret` of its result")
    }
}

/// Whether LLVM still reads the intrinsic with this many parameters. We keep it as an unknown function.
fn is_older_form(intrinsic: Intrinsic, params: usize) -> bool {
    use Intrinsic::*;
    matches!((intrinsic, params), (Ctlz | Cttz, 1) | (ObjectSize, 2 | 3) | (Memcpy | Memmove | Memset, 5))
}
