//! The types of each instruction's operands and result.

use backedge_ir::{
    Access, AtomicOrdering, Detail, Flags, Inst, InstData, Opcode, RmwOperation, Traits, Type, TypeData, Value,
};
use rustc_hash::FxHashSet;

use crate::{Checked, Checker};

impl Checker<'_> {
    pub(crate) fn types(self, inst: Inst) -> Checked {
        let (data, operands) = (&self.body[inst], self.body.operands(inst));
        if !data.flags.is_empty() {
            self.flags(inst, data)?;
        }
        match data.detail {
            Detail::Access(access) => self.access(inst, data, access, operands),
            Detail::Call(signature) => self.call(inst, &self.context[signature]),
            Detail::Source(source) => self.gep(inst, source, operands),
            Detail::Alloca { allocated, .. } => {
                self.expect(inst, allocated, self.context.is_sized(allocated), "a type that has a size")?;
                self.expect_integer(inst, operands[0])?;
                self.expect_pointer(inst, inst.into())
            }
            Detail::Indices(indices) => {
                let aggregate = self.type_of(operands[0]);
                let Some(part) = self.context.indexed_type(aggregate, &self.context[indices]) else {
                    return Err(self.violation(inst, "the indices name no part of the aggregate"));
                };
                self.expect_type(inst, operands.get(1).copied().unwrap_or(inst.into()), part)?;
                self.expect_type(inst, inst.into(), if operands.len() == 1 { part } else { aggregate })
            }
            _ if data.opcode.is(Traits::TERMINATOR | Traits::PAD) => self.terminator(inst, operands),
            _ => self.computation(inst, data, operands),
        }
    }

    #[inline]
    fn expect(self, inst: Inst, found: Type, holds: bool, expected: &str) -> Checked {
        if holds {
            return Ok(());
        }
        let (opcode, found) = (self.body.opcode(inst).name(), self.context.type_text(found));
        Err(self.violation(inst, format!("`{opcode}` expects {expected}, found `{found}`")))
    }

    #[inline]
    pub(crate) fn expect_type(self, inst: Inst, value: Value, expected: Type) -> Checked {
        let found = self.type_of(value);
        if found == expected {
            return Ok(());
        }
        self.expect(inst, found, false, &format!("`{}`", self.context.type_text(expected)))
    }

    #[inline]
    pub(crate) fn expect_pointer(self, inst: Inst, value: Value) -> Checked {
        let ty = self.type_of(value);
        self.expect(inst, ty, ty == Type::PTR || self.context.address_space(ty).is_some(), "a pointer")
    }

    fn expect_integer(self, inst: Inst, value: Value) -> Checked {
        let ty = self.type_of(value);
        self.expect(inst, ty, self.context.int_width(ty).is_some(), "an integer")
    }

    /// Expects the result to be a `lane`, or a vector of them as long as `shape`.
    fn expect_result(self, inst: Inst, shape: Type, lane: Type) -> Checked {
        let (context, ty) = (self.context, self.body[inst].ty);
        let holds = context.scalar_type(ty) == lane && context.vector_shape(ty) == context.vector_shape(shape);
        self.expect(inst, ty, holds, "a result that suits its operands")
    }

    fn flags(self, inst: Inst, data: &InstData) -> Checked {
        self.require(data.opcode.allowed_flags().contains(data.flags), inst, "a flag does not suit the opcode")?;
        let needs_floats = data.flags.intersects(Flags::FAST) && data.opcode != Opcode::FCmp;
        self.require(!needs_floats || self.holds_floats(data.ty), inst, "fast-math flags need a floating-point result")
    }

    fn holds_floats(self, mut ty: Type) -> bool {
        loop {
            ty = match &self.context[ty] {
                &TypeData::Array { element, .. } => element,
                TypeData::Struct(body) if let Some(field) = backedge_ir::all_the_same(body.fields.iter()) => *field,
                _ => return self.context.is_float_or_float_vector(ty),
            };
        }
    }

    fn computation(self, inst: Inst, data: &InstData, operands: &[Value]) -> Checked {
        use Opcode::*;
        let context = self.context;
        let first = operands.first().map_or(data.ty, |&first| self.type_of(first));
        let all_are = |ty, operands: &[Value]| operands.iter().try_for_each(|&value| self.expect_type(inst, value, ty));
        match data.opcode {
            FNeg | FAdd | FSub | FMul | FDiv | FRem => {
                self.expect(inst, first, context.is_float_or_float_vector(first), "floats")?;
                all_are(data.ty, operands)
            }
            opcode if opcode.is(Traits::BINARY) => {
                self.expect(inst, first, context.is_int_or_int_vector(first), "integers")?;
                all_are(data.ty, operands)
            }
            opcode if opcode.is(Traits::CAST) => {
                if context.is_valid_cast(opcode, first, data.ty) {
                    return Ok(());
                }
                let [from, to] = [first, data.ty].map(|ty| context.type_text(ty));
                Err(self.violation(inst, format!("`{}` cannot turn `{from}` into `{to}`", opcode.name())))
            }
            ICmp | FCmp => {
                if data.opcode == ICmp {
                    let holds = context.is_int_or_int_vector(first) || context.is_pointer_or_pointer_vector(first);
                    self.expect(inst, first, holds, "integers or pointers")?;
                } else {
                    self.expect(inst, first, context.is_float_or_float_vector(first), "floats")?;
                }
                all_are(first, operands)?;
                self.expect_result(inst, first, Type::I1)
            }
            Phi => {
                self.expect_choosable(inst, data.ty)?;
                operands.iter().step_by(2).try_for_each(|&value| self.expect_type(inst, value, data.ty))
            }
            Select => {
                let is_lanewise = context.vector_shape(first) == context.vector_shape(data.ty);
                let holds = first == Type::I1 || is_lanewise && context.scalar_type(first) == Type::I1;
                self.expect(inst, first, holds, "a condition of `i1`, or of one `i1` for each lane")?;
                self.expect_choosable(inst, data.ty)?;
                all_are(data.ty, &operands[1..])
            }
            ExtractElement | InsertElement | ShuffleVector => self.vector_access(inst, first, operands),
            VaArg => Ok(()),
            _ => all_are(data.ty, operands),
        }
    }

    fn expect_choosable(self, inst: Inst, ty: Type) -> Checked {
        self.expect(inst, ty, !matches!(ty, Type::TOKEN | Type::METADATA | Type::VOID), "a type of ordinary values")
    }

    fn vector_access(self, inst: Inst, vector: Type, operands: &[Value]) -> Checked {
        self.expect(inst, vector, self.context.is_vector(vector), "a vector")?;
        let (lane, last) = (self.context.scalar_type(vector), operands[operands.len() - 1]);
        match self.body.opcode(inst) {
            Opcode::ExtractElement => self.expect_type(inst, inst.into(), lane)?,
            Opcode::InsertElement => {
                self.expect_type(inst, operands[1], lane)?;
                self.expect_type(inst, inst.into(), vector)?;
            }
            _ => {
                self.expect_type(inst, operands[1], vector)?;
                let is_valid = last.as_const().is_some_and(|mask| self.context.is_valid_shuffle(vector, mask));
                self.require(is_valid, inst, "the mask must be a constant vector of `i32`s that name lanes")?;
                return self.expect_result(inst, self.type_of(last), lane);
            }
        }
        self.expect_integer(inst, last)
    }

    fn gep(self, inst: Inst, source: Type, operands: &[Value]) -> Checked {
        let context = self.context;
        let typed = operands.iter().map(|&operand| (self.type_of(operand), operand.as_const()));
        context.check_gep(source, typed.clone()).map_err(|message| self.violation(inst, message))?;
        self.expect(inst, source, context.is_sized(source), "a type that has a size")?;
        let base = self.type_of(operands[0]);
        let shape = typed.map(|(ty, _)| ty).find(|&ty| context.is_vector(ty)).unwrap_or(base);
        self.expect_result(inst, shape, context.scalar_type(base))
    }

    fn terminator(self, inst: Inst, operands: &[Value]) -> Checked {
        match self.body.opcode(inst) {
            Opcode::CondBr => self.expect_type(inst, operands[0], Type::I1),
            Opcode::IndirectBr => self.expect_pointer(inst, operands[0]),
            Opcode::Ret => {
                let ty = self.context.function_type(self.context[self.function().signature].ty);
                // With no operand it returns `void`, which is also its own type.
                let returned = operands.first().copied().unwrap_or(inst.into());
                self.expect_type(inst, returned, ty.expect("a signature has a function type").result)
            }
            Opcode::Switch => {
                self.expect_integer(inst, operands[0])?;
                let mut seen = FxHashSet::default();
                for (case, _) in self.body.cases(inst) {
                    self.expect_type(inst, case.into(), self.type_of(operands[0]))?;
                    self.require(self.context.as_int(case).is_some(), inst, "a case must be a plain integer")?;
                    if !seen.insert(case) {
                        return Err(
                            self.violation(inst, format!("the case {} comes twice", self.context.const_text(case)))
                        );
                    }
                }
                Ok(())
            }
            Opcode::Resume => self.require(operands[0].as_block().is_none(), inst, "`resume` expects a value"),
            _ => Ok(()),
        }
    }

    fn access(self, inst: Inst, data: &InstData, access: Access, operands: &[Value]) -> Checked {
        use AtomicOrdering::*;
        let (pointer, ty, forbidden): (_, _, &[_]) = match data.opcode {
            Opcode::Load => (operands[0], data.ty, &[Release, AcqRel]),
            Opcode::Store => (operands[1], self.type_of(operands[0]), &[Acquire, AcqRel]),
            Opcode::Fence => {
                return self.require(
                    access.ordering > Some(Monotonic),
                    inst,
                    "a fence must at least acquire or release",
                );
            }
            _ => (operands[0], self.type_of(operands[1]), &[Unordered]),
        };
        self.expect_pointer(inst, pointer)?;
        self.expect(inst, ty, self.context.is_sized(ty), "a type that has a size")?;
        let Some(ordering) = access.ordering else { return Ok(()) };
        let can_fail_so = !matches!(access.failure_ordering, Some(Unordered | Release | AcqRel));
        self.require(!forbidden.contains(&ordering) && can_fail_so, inst, "the ordering does not suit the access")?;
        if data.opcode == Opcode::CmpXchg {
            self.expect_type(inst, operands[2], ty)?;
        }
        self.atomic_type(inst, access.operation, ty)
    }

    fn atomic_type(self, inst: Inst, operation: Option<RmwOperation>, ty: Type) -> Checked {
        use RmwOperation::*;
        let context = self.context;
        let (is_int, is_pointer) = (context.int_width(ty).is_some(), context.address_space(ty).is_some());
        let holds = match operation {
            Some(Xchg) => is_int || is_pointer || context.float_kind(ty).is_some(),
            Some(Fadd | Fsub | Fmax | Fmin | Fmaximum | Fminimum) => context.is_float_or_float_vector(ty),
            Some(_) => is_int,
            None if self.body.opcode(inst) == Opcode::CmpXchg => is_int || is_pointer,
            None => is_int || is_pointer || context.is_vector(ty) || context.float_kind(ty).is_some(),
        };
        self.expect(inst, ty, holds, "a type that it can handle atomically")?;
        let is_whole = context.size_in_bits(ty).is_some_and(|bits| bits >= 8 && bits.is_power_of_two());
        self.expect(inst, ty, is_whole, "an atomic size of 1, 2, 4, 8... bytes")
    }
}
