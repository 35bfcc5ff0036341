//! Instructions.

use super::{
    Writer,
    text::{Quoted, put},
};
use crate::{
    Access, Align, Attachments, ConstData, ConstKind, Detail, Flags, Inst, InstData, Opcode, SignatureData, Traits,
    Type, TypeData, Value, keywords, sym,
};

impl Writer<'_> {
    pub(super) fn inst(&mut self, inst: Inst) {
        let body = self.body();
        let (data, operands) = (&body[inst], body.operands(inst));
        if data.ty != Type::VOID {
            put!(self, Value::Inst(inst), " = ");
        }
        if operands.is_empty() && !body.has_inst(inst) {
            return put!(self, data.opcode.name());
        }
        if let Detail::Debug(record) = data.detail {
            return self.debug_record(&self.context[record], operands, data.location);
        }
        self.opcode_and_flags(data);
        match data.detail {
            Detail::Access(access) => self.access(data, access, operands),
            Detail::Call(signature) => self.call(data, &self.context[signature], operands),
            Detail::Alloca { allocated, align } => self.alloca(data.ty, allocated, align, operands[0]),
            _ if data.opcode.is(Traits::TERMINATOR | Traits::PAD) => self.terminator_or_pad(data, operands),
            _ => self.computation(data, operands),
        }
        if let Some(location) = data.location.filter(|&location| self.shows_debug && !self.leaves_out(location)) {
            put!(self, ", !dbg ", location);
        }
        if data.attachments != Attachments::NONE {
            self.attachments(", ", data.attachments);
        }
    }

    fn opcode_and_flags(&mut self, data: &InstData) {
        if data.opcode == Opcode::Call
            && let Some(&(marker, _)) = keywords::TAIL_MARKERS.iter().find(|&&(_, flag)| data.flags.contains(flag))
        {
            put!(self, marker, ' ');
        }
        put!(self, data.opcode.name());
        let is_atomic = matches!(data.detail, Detail::Access(Access { ordering: Some(_), .. }));
        self.put_if(is_atomic && matches!(data.opcode, Opcode::Load | Opcode::Store), " atomic");
        self.flags(data.flags);
    }

    /// Each flag after a space.
    #[inline]
    pub(super) fn flags(&mut self, mut flags: Flags) {
        for &(word, flag) in keywords::FLAGS {
            if flags.is_empty() {
                return;
            }
            if flags.contains(flag) {
                put!(self, ' ', word);
                flags -= flag;
            }
        }
    }

    /// Operands with their types: the first after a space, the others after commas.
    #[inline]
    fn operands(&mut self, operands: &[Value]) {
        self.put_if(!operands.is_empty(), " ");
        self.list(operands, |writer, &operand| writer.typed(operand));
    }

    fn computation(&mut self, data: &InstData, operands: &[Value]) {
        match data.detail {
            Detail::ICmp(predicate) => put!(self, ' ', <&str>::from(predicate)),
            Detail::FCmp(predicate) => put!(self, ' ', <&str>::from(predicate)),
            Detail::Source(source) => put!(self, ' ', source, ','),
            _ => {}
        }
        match data.opcode {
            Opcode::Phi => self.phi(data.ty, operands),
            Opcode::ShuffleVector => self.shuffle(operands),
            opcode if opcode.is(Traits::BINARY) || matches!(opcode, Opcode::ICmp | Opcode::FCmp) => {
                self.operands(&operands[..1]);
                put!(self, ", ", operands[1]);
            }
            _ => self.operands(operands),
        }
        match data.detail {
            Detail::Indices(indices) => self.context[indices].iter().for_each(|&index| put!(self, ", ", index)),
            _ if data.opcode.is(Traits::CAST) => put!(self, " to ", data.ty),
            _ if data.opcode == Opcode::VaArg => put!(self, ", ", data.ty),
            _ => {}
        }
    }

    /// LLVM writes a mask out lane by lane, even if all are the same.
    fn shuffle(&mut self, operands: &[Value]) {
        let mask = operands[2].as_const().map(|mask| &self.context[mask]);
        let lanes = mask.and_then(|mask| self.context.element_count(mask.ty)).filter(|&lanes| lanes <= 1024);
        let (Some(&ConstData { ty, kind: ConstKind::Splat(lane) }), Some(lanes)) = (mask, lanes) else {
            return self.operands(operands);
        };
        self.operands(&operands[..2]);
        put!(self, ", ", ty, " <");
        self.list(0..lanes, |writer, _| writer.typed_constant(lane));
        put!(self, '>');
    }

    fn phi(&mut self, ty: Type, operands: &[Value]) {
        let (open, close) = if self.is_compact { ("[", "]") } else { ("[ ", " ]") };
        if !self.is_compact {
            put!(self, ' ', ty);
        }
        put!(self, ' ');
        self.list(operands.chunks_exact(2), |writer, pair| put!(writer, open, pair[0], ", ", pair[1], close));
    }

    fn alloca(&mut self, ty: Type, allocated: Type, align: Align, count: Value) {
        put!(self, ' ', allocated);
        let constant = count.as_const().and_then(|count| self.context.as_int(count));
        if !constant.is_some_and(|count| count.width() == 32 && count.to_u64() == Some(1)) {
            put!(self, ',');
            self.operands(&[count]);
        }
        self.alignment(align);
        if let Some(space @ 1..) = self.context.address_space(ty) {
            put!(self, ", addrspace(", space, ')');
        }
    }

    fn alignment(&mut self, align: Align) {
        if self.shows_attributes {
            put!(self, ", align ", align.bytes());
        }
    }

    fn access(&mut self, data: &InstData, access: Access, operands: &[Value]) {
        if let Some(operation) = access.operation {
            put!(self, ' ', <&str>::from(operation));
        }
        if data.opcode == Opcode::Load {
            put!(self, ' ', data.ty, ',');
        }
        self.operands(operands);
        if access.scope != sym::EMPTY {
            put!(self, " syncscope(", Quoted(access.scope), ')');
        }
        for ordering in access.ordering.into_iter().chain(access.failure_ordering) {
            put!(self, ' ', <&str>::from(ordering));
        }
        if data.opcode != Opcode::Fence {
            self.alignment(access.align);
        }
    }

    fn call(&mut self, data: &InstData, signature: &SignatureData, operands: &[Value]) {
        let context = self.context;
        let ty = context.function_type(signature.ty).expect("a signature has a function type");
        let (callee, (arguments, rest)) = (operands[0], operands[1..].split_at(signature.param_attrs.len()));
        if self.shows_attributes {
            self.keyword(signature.convention);
            self.attributes(signature.result_attrs);
            self.code_address_space(context.address_space(self.body().type_of(context, callee)).unwrap_or(0));
        }
        put!(self, ' ', if ty.variadic && !self.is_compact { signature.ty } else { ty.result }, ' ', callee, '(');
        self.list(arguments.iter().enumerate(), |writer, (index, &argument)| {
            if ty.params.get(index) == Some(&Type::METADATA) {
                put!(writer, "metadata ");
                return writer.wrapped(argument);
            }
            put!(writer, writer.body().type_of(context, argument));
            writer.attributes(signature.param_attrs[index]);
            put!(writer, ' ', argument);
        });
        let is_variadic = |ty| context.function_type(ty).is_some_and(|ty| ty.variadic);
        let forwards = data.flags.contains(Flags::MUSTTAIL) && is_variadic(context[self.body().function()].value_type);
        self.close_parameters(forwards, arguments.len());
        self.group(signature.function_attrs);
        let successors = self.bundles(signature, rest);
        if let [normal, others @ ..] = successors {
            put!(self, self.continuation(), "to label ", *normal);
            if data.opcode == Opcode::Invoke {
                put!(self, " unwind");
                self.operands(others);
            } else {
                self.bracketed(others);
            }
        }
    }

    /// Gives the operands after those of the bundles.
    fn bundles<'v>(&mut self, signature: &SignatureData, mut operands: &'v [Value]) -> &'v [Value] {
        if !signature.bundles.is_empty() {
            put!(self, " [ ");
            self.list(&signature.bundles, |writer, bundle| {
                let own;
                (own, operands) = operands.split_at(bundle.operand_count as usize);
                put!(writer, Quoted(bundle.tag), '(');
                writer.list(own, |writer, &operand| writer.typed(operand));
                put!(writer, ')');
            });
            put!(self, " ]");
        }
        operands
    }

    /// What stands before a part that LLVM puts on a line of its own.
    fn continuation(&self) -> &'static str {
        if self.is_compact { " " } else { "\n          " }
    }

    fn bracketed(&mut self, operands: &[Value]) {
        put!(self, " [");
        self.list(operands, |writer, &operand| writer.typed(operand));
        put!(self, ']');
    }

    fn terminator_or_pad(&mut self, data: &InstData, operands: &[Value]) {
        match data.opcode {
            Opcode::Ret if operands.is_empty() => put!(self, " void"),
            Opcode::CondBr if self.is_compact => put!(self, ' ', operands[0], ", ", operands[1], ", ", operands[2]),
            Opcode::Switch => self.switch(operands),
            Opcode::IndirectBr => {
                self.operands(&operands[..1]);
                put!(self, ',');
                self.bracketed(&operands[1..]);
            }
            Opcode::LandingPad => self.landing_pad(data, operands),
            Opcode::CatchRet => put!(self, " from ", operands[0], " to label ", operands[1]),
            Opcode::CleanupRet => {
                put!(self, " from ", operands[0]);
                self.unwind_target(&operands[1..]);
            }
            Opcode::CatchSwitch | Opcode::CatchPad | Opcode::CleanupPad => {
                let end = operands.len() - usize::from(data.flags.contains(Flags::HAS_UNWIND));
                put!(self, " within ", operands[0]);
                self.bracketed(&operands[1..end]);
                if data.opcode == Opcode::CatchSwitch {
                    self.unwind_target(&operands[end..]);
                }
            }
            _ => self.operands(operands),
        }
    }

    fn switch(&mut self, operands: &[Value]) {
        let cases = operands[2..].chunks_exact(2);
        if self.is_compact {
            self.operands(&operands[..1]);
            put!(self, ", ", operands[1], " [");
            self.list(cases, |writer, case| put!(writer, case[0], ": ", case[1]));
            return put!(self, ']');
        }
        self.operands(&operands[..2]);
        put!(self, " [");
        for case in cases {
            put!(self, "\n   ");
            self.operands(case);
        }
        put!(self, "\n  ]");
    }

    fn landing_pad(&mut self, data: &InstData, clauses: &[Value]) {
        put!(self, ' ', data.ty);
        if data.flags.contains(Flags::CLEANUP) {
            put!(self, self.continuation(), "cleanup");
        }
        for &clause in clauses {
            let is_filter = matches!(self.context[self.body().type_of(self.context, clause)], TypeData::Array { .. });
            put!(self, self.continuation(), if is_filter { "filter " } else { "catch " });
            self.typed(clause);
        }
    }

    fn unwind_target(&mut self, target: &[Value]) {
        put!(self, if target.is_empty() { " unwind to caller" } else { " unwind" });
        self.operands(target);
    }
}
