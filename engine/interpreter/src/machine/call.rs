//! Calls and returns.

use backedge_ir::Global;
use backedge_semantics::{Datum, Pointer};
use smallvec::SmallVec;

use super::{Exception, Frame, Machine, access::pointer};
use crate::{
    Doubts, Region,
    code::{Action, Call, Callee, Code, Contract, Op},
    library::Arguments,
    outcome::{Run, undefined, unsupported},
};

pub(super) type Values = SmallVec<[Datum; 6]>;

/// What a function without a body does.
pub(crate) enum Reply {
    Value(Datum),
    Throw(Exception),
    /// It ends by calling a function of the module with one pointer.
    Forward(Global, Pointer),
}

/// What a frame counts against the limit on memory. It is the same on every host.
fn frame_size(code: &Code) -> u64 {
    64 + 8 * u64::from(code.registers)
}

impl<'a> Machine<'a> {
    pub(super) fn call(&mut self, op: &Op, call: &Call) -> Run<()> {
        if !matches!(call.callee, Callee::Indirect) {
            return self.call_directly(op, call, &call.callee);
        }
        match self.callee_at(pointer(self.operand(op.operands[0]), "calls")?, call)? {
            (callee, None) => self.call_directly(op, call, &callee),
            (callee, Some(declaration)) => {
                let mut call = Call { callee, ..call.clone() };
                call.add_declaration(self.program, declaration);
                self.call_directly(op, &call, &call.callee)
            }
        }
    }

    fn call_directly(&mut self, op: &Op, call: &Call, callee: &Callee) -> Run<()> {
        let mut arguments: Values = op.operands[1..].iter().map(|&slot| self.operand(slot).clone()).collect();
        self.hold_to(&call.contract, &mut arguments)?;
        let reply = match callee {
            &Callee::Defined(function) => {
                let code = self.program.code(function).expect("a defined function has a body");
                if code.contract.ty != call.contract.ty {
                    return Err(unsupported("a call whose type is not that of its callee"));
                }
                return self.push_frame(code, arguments, Some(call));
            }
            Callee::Pure(operation) => {
                Reply::Value(operation.eval(&arguments.iter().collect::<SmallVec<[_; 4]>>(), &mut self.memory)?)
            }
            &Callee::Intrinsic(intrinsic) => self.intrinsic(op, call, intrinsic, &arguments)?,
            Callee::Library(routine) => routine(self, Arguments { values: &arguments, result_type: call.result_type })?,
            Callee::Unknown(name) => {
                let slots = self.slots.len();
                self.copy_by_value(&call.contract, &mut arguments)?;
                let reply = self.call_unknown(op, call, name, &arguments)?;
                self.release_slots(slots);
                reply
            }
            Callee::Indirect => unreachable!("the callee has been found"),
        };
        match reply {
            Reply::Value(value) => self.complete_call(op, call, value),
            Reply::Throw(exception) => self.throw(exception),
            Reply::Forward(function, argument) => match self.program.code(function) {
                Some(code) => self.push_frame(code, [Datum::Pointer(argument)].into_iter().collect(), Some(call)),
                None => self.complete_call(op, call, Datum::Undef),
            },
        }
    }

    /// Enforces what is promised of the arguments.
    fn hold_to(&mut self, contract: &Contract, arguments: &mut [Datum]) -> Run<()> {
        self.memory.doubts |= contract.doubts;
        for (argument, promises) in arguments.iter_mut().zip(&contract.parameters) {
            promises.as_ref().map_or(Ok(()), |promises| promises.enforce(argument, &self.memory, "passes"))?;
        }
        Ok(())
    }

    /// Whether a `noalias` argument points into a global, or into the same object as another argument.
    fn may_break_noalias(&self, contract: &Contract, arguments: &[Datum]) -> bool {
        let object = |value: &Datum| if let Datum::Pointer(pointer) = value { Some(pointer.provenance) } else { None };
        let promised =
            arguments.iter().zip(&contract.parameters).filter(|(_, it)| it.as_ref().is_some_and(|it| it.noalias));
        promised.filter_map(|(argument, _)| object(argument)).any(|own| match self.memory.object(own).region {
            Region::Nowhere => false,
            Region::Global(_) => true,
            _ => arguments.iter().filter(|other| object(other) == Some(own)).count() > 1,
        })
    }

    /// Replaces each `byval` argument by a new stack slot with the same contents.
    fn copy_by_value(&mut self, contract: &Contract, arguments: &mut [Datum]) -> Run<()> {
        for (argument, promises) in arguments.iter_mut().zip(&contract.parameters) {
            if let Some((size, align)) = promises.as_ref().and_then(|promises| promises.by_value) {
                let copy = self.new_slot(size, align)?;
                self.copy(copy, pointer(argument, "reads")?, size, false)?;
                *argument = Datum::Pointer(copy);
            }
        }
        Ok(())
    }

    /// What `target` points to, with its declaration if it has no body.
    fn callee_at(&self, target: Pointer, call: &Call) -> Run<(Callee, Option<Global>)> {
        let target = self.memory.resolve(target);
        let object = self.memory.object(target.provenance);
        match (self.program.global_at(target.provenance), &object.region) {
            (Some(function), _)
                if self.program.context.function(function).is_some() && target.address == object.base =>
            {
                let declaration = self.program.body(function).is_none().then_some(function);
                Ok((Callee::of(self.program, function, call.contract.ty), declaration))
            }
            // A pointer from outside may as well be a function from outside.
            (_, &Region::Buffer(index)) => Ok((Callee::Unknown(crate::show::buffer_name(index).into()), None)),
            _ => Err(undefined("calls through a pointer that is no function")),
        }
    }

    /// Starts `code`, for `call` or else from outside.
    pub(super) fn push_frame(&mut self, code: &'a Code, mut arguments: Values, call: Option<&Call>) -> Run<()> {
        self.memory.charge(frame_size(code))?;
        self.spend(u64::from(code.registers) / 16)?;
        let (slots, parameters) = (self.slots.len(), &code.contract.parameters);
        let is_variadic = self.program.context.function_type(code.contract.ty).is_some_and(|ty| ty.variadic);
        let extra_arguments =
            is_variadic.then(|| self.lay_out_arguments(&arguments, parameters.len(), call)).transpose()?;
        arguments.resize(parameters.len(), Datum::Poison);
        self.hold_to(&code.contract, &mut arguments)?;
        self.copy_by_value(&code.contract, &mut arguments)?;
        if self.limits.calls.is_some() && self.may_break_noalias(&code.contract, &arguments) {
            self.memory.doubts |= Doubts::UNCHECKED_PROMISE;
        }
        let tallies = *self.tally_starts.entry(code.function).or_insert_with(|| {
            let start = self.tallies.len();
            self.tallies.resize(start + 1 + code.jumps.len(), 0);
            start
        });
        self.tallies[tallies] += 1;
        if call.is_some() {
            self.callers.push(self.frame);
        }
        let is_watched =
            self.watch.is_some() && self.callers.first().is_none_or(|first| first.code.function == code.function);
        let registers = self.registers.len();
        self.frame =
            Frame { code, position: 0, registers, slots, tallies, extra_arguments, loop_counter: None, is_watched };
        self.registers.extend(arguments);
        self.registers.resize_with(registers + code.registers as usize, || Datum::Poison);
        if let Some(watch) = self.watch.as_mut().filter(|_| is_watched) {
            watch.enter(self.callers.len(), code.entry, None, self.events.len());
        }
        Ok(())
    }

    /// Leaves the running function. Gives the call that it came from, unless that is outside.
    pub(super) fn pop_frame(&mut self) -> Option<(&'a Op, &'a Call)> {
        self.release_slots(self.frame.slots);
        self.registers.truncate(self.frame.registers);
        self.memory.refund(frame_size(self.frame.code));
        self.repetition.forget(self.callers.len());
        self.frame = self.callers.pop()?;
        Some(self.running_call())
    }

    pub(super) fn running_call(&self) -> (&'a Op, &'a Call) {
        let op = &self.frame.code.ops[self.frame.position];
        let Action::Call(call) = &op.action else { unreachable!("a caller waits at a call") };
        (op, call)
    }

    /// Frees all stack slots but the first `count`.
    pub(super) fn release_slots(&mut self, count: usize) {
        for slot in self.slots.drain(count..) {
            self.memory.release(slot);
        }
    }

    /// Gives the result if the return is to the outside.
    pub(super) fn return_from_call(&mut self, mut value: Datum) -> Run<Option<Datum>> {
        let contract = &self.frame.code.contract;
        if contract.never_returns {
            return Err(undefined("returns from a noreturn function"));
        }
        if let Some(promises) = &contract.result {
            promises.enforce(&mut value, &self.memory, "returns")?;
        }
        match self.pop_frame() {
            Some((op, call)) => self.complete_call(op, call, value).map(|()| None),
            None => Ok(Some(value)),
        }
    }

    fn complete_call(&mut self, op: &Op, call: &Call, mut value: Datum) -> Run<()> {
        if call.contract.never_returns {
            return Err(undefined("returns although it is noreturn"));
        }
        if let Some(promises) = &call.contract.result {
            promises.enforce(&mut value, &self.memory, "returns")?;
        }
        self.give(op, value);
        if call.is_terminator {
            self.frame.position -= 1;
            self.jump(op.first_jump)?;
        }
        Ok(())
    }
}
