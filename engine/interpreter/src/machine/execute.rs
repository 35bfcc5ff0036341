//! The loop that runs instructions, and the branches.

use backedge_ir::{Global, Int};
use backedge_semantics::{Datum, Operation};
use smallvec::SmallVec;

use super::Machine;
use crate::{
    Byte, Ending, Region,
    code::{Action, Op},
    encoding::Simple,
    memory::State,
    outcome::{Run, undefined, unsupported},
};

impl<'a> Machine<'a> {
    /// Runs one call from outside to its end. Calls within it push frames; they do not recurse.
    pub(super) fn run(&mut self, function: Global, arguments: Vec<Datum>) -> Run<Datum> {
        let code = self.program.code(function).expect("the function to run has a body");
        self.push_frame(code, arguments.into(), None)?;
        loop {
            let op = &self.frame.code.ops[self.frame.position];
            self.spend(op.cost.into())?;
            self.counts.instructions += 1;
            match &op.action {
                Action::Pure(operation) => {
                    let [first, last] = [0, op.operands.len() - 1].map(|index| self.operand(op.operands[index]));
                    match operation.eval_words(first, last) {
                        Some((width, word)) if !self.frame.is_watched => {
                            self.give_simple(op, Simple::Number(width, word))
                        }
                        _ => self.compute(op, operation)?,
                    }
                }
                Action::Load(access) => self.load(op, access)?,
                Action::Store(access) => self.store(op, access)?,
                Action::Jump => self.branch(op, 0)?,
                Action::Branch => {
                    let is_false = self.condition(op)?.is_zero();
                    self.branch(op, is_false.into())?;
                }
                Action::Switch(cases) => {
                    let successor = cases.get(self.condition(op)?).copied().unwrap_or(0);
                    self.branch(op, successor)?;
                }
                Action::IndirectJump => self.jump_indirectly(op)?,
                &Action::Alloca { size, align, starts_dormant } => self.alloca(op, size, align, starts_dormant)?,
                Action::Call(call) => self.call(op, call)?,
                Action::Return => {
                    let value = op.operands.first().map_or(Datum::Undef, |&slot| self.operand(slot).clone());
                    if let Some(result) = self.return_from_call(value)? {
                        return Ok(result);
                    }
                }
                &Action::Update(ref access, operation) => self.update(op, access, operation)?,
                Action::CompareExchange(access) => self.compare_exchange(op, access)?,
                &Action::VaArg(ty) => {
                    let list = super::access::pointer(self.operand(op.operands[0]), "reads")?;
                    let value = self.next_argument(list, ty)?;
                    self.give(op, value);
                }
                Action::LandingPad => self.land(op)?,
                Action::Resume => self.resume(op)?,
                Action::Funclet { is_terminator: true } => self.jump(op.first_jump)?,
                Action::Funclet { is_terminator: false } | Action::Nothing => self.give(op, Datum::Undef),
                Action::Unreachable => return Err(undefined("is reached")),
                &Action::Fail(fault) => return Err(fault.into()),
            }
        }
    }

    #[inline(never)]
    fn compute(&mut self, op: &Op, operation: &Operation) -> Run<()> {
        let (frame, registers) = (&self.frame, &self.registers[..]);
        let mut eval = |operands: &[&Datum]| {
            let result = operation.eval(operands, &mut self.memory);
            if frame.is_watched
                && let (Some(watch), Ok(value)) = (&mut self.watch, &result)
            {
                watch.value(self.callers.len(), op.inst, operands, value);
            }
            result
        };
        let value = match *op.operands {
            [a] => eval(&[frame.operand(registers, a)]),
            [a, b] => eval(&[frame.operand(registers, a), frame.operand(registers, b)]),
            [a, b, c] => eval(&[a, b, c].map(|slot| frame.operand(registers, slot))),
            _ => eval(&op.operands.iter().map(|&slot| frame.operand(registers, slot)).collect::<SmallVec<[_; 4]>>()),
        }?;
        self.registers[self.frame.registers + op.result as usize] = value;
        self.frame.position += 1;
        Ok(())
    }

    /// Ends `op` with its result, and goes on to the next.
    #[inline]
    pub(super) fn give(&mut self, op: &Op, value: Datum) {
        self.registers[self.frame.registers + op.result as usize] = value;
        self.move_on(op);
    }

    /// Likewise, but builds the value in its register: to copy one that was just written field by field stalls the CPU.
    #[inline(always)]
    pub(super) fn give_simple(&mut self, op: &Op, value: Simple) {
        let register = &mut self.registers[self.frame.registers + op.result as usize];
        *register = Datum::Poison;
        // An assignment would drop that poison first, and keep the new value on the stack meanwhile.
        std::mem::forget(match value {
            Simple::Number(width, word) => std::mem::replace(register, Datum::int(width.min(64), word)),
            Simple::Pointer(pointer) => std::mem::replace(register, Datum::Pointer(pointer)),
        });
        self.move_on(op);
    }

    #[inline(always)]
    fn move_on(&mut self, op: &Op) {
        self.frame.position += 1;
        if self.frame.is_watched
            && let Some(watch) = &mut self.watch
        {
            watch.value(self.callers.len(), op.inst, &[], &self.registers[self.frame.registers + op.result as usize]);
        }
    }

    #[inline(always)]
    fn condition(&mut self, op: &Op) -> Run<&Int> {
        self.counts.conditional_branches += 1;
        match self.operand(op.operands[0]) {
            Datum::Bits(bits) => Ok(bits),
            Datum::Poison => Err(undefined("branches on poison")),
            Datum::Undef => Err(undefined("branches on undef")),
            _ => Err(unsupported("a branch on a constant that cannot be evaluated")),
        }
    }

    fn jump_indirectly(&mut self, op: &Op) -> Run<()> {
        let (code, target) = (self.frame.code, super::access::pointer(self.operand(op.operands[0]), "jumps")?);
        let from = self.body().block_of(op.inst);
        let mut jumps = code.jumps[op.first_jump as usize..].iter().take_while(|jump| jump.edge.from == from);
        let successor =
            jumps.position(|jump| self.program.block_address(code.function, jump.to).address == target.address);
        self.counts.conditional_branches += 1;
        self.branch(op, successor.ok_or_else(|| undefined("jumps to an address that is not among its targets"))? as u32)
    }

    #[inline]
    fn branch(&mut self, op: &Op, successor: u32) -> Run<()> {
        self.counts.branches += 1;
        self.jump(op.first_jump + successor)
    }

    /// Takes an edge. All the phis at its end read before any is written.
    pub(super) fn jump(&mut self, index: u32) -> Run<()> {
        let (frame, position) = (&self.frame, self.frame.position);
        let jump = &frame.code.jumps[index as usize];
        self.tallies[frame.tallies + 1 + index as usize] += 1;
        if !jump.moves.is_empty() {
            self.fuel = self.fuel.saturating_sub(jump.moves.len() as u64 / 4);
            self.in_transit.extend(jump.moves.iter().map(|step| frame.operand(&self.registers, step.from).clone()));
            for (step, value) in jump.moves.iter().zip(self.in_transit.drain(..)) {
                self.registers[frame.registers + step.to as usize] = match &step.filter {
                    Some(select) => select.eval(&[&true.into(), &value, &value], &mut self.memory)?,
                    None => value,
                };
            }
        }
        if frame.is_watched
            && let Some(watch) = &mut self.watch
        {
            watch.enter(self.callers.len(), jump.to, Some(jump.edge), self.events.len());
            for step in jump.moves.iter() {
                watch.value(self.callers.len(), step.phi, &[], &self.registers[frame.registers + step.to as usize]);
            }
        }
        self.frame.position = jump.target as usize;

        // Every cycle has an edge that leads up the text.
        if self.frame.position <= position { self.check_for_repetition() } else { Ok(()) }
    }

    fn alloca(&mut self, op: &Op, size: u64, align: u64, starts_dormant: bool) -> Run<()> {
        let count = self
            .operand(op.operands[0])
            .as_bits()
            .ok_or_else(|| undefined("allocates an undefined number of elements"))?;
        let size = count.to_u64().and_then(|count| count.checked_mul(size)).ok_or(Ending::OutOfMemory)?;
        let pointer = self.new_slot(size, align)?;
        if starts_dormant {
            self.memory.object_mut(pointer.provenance).state = State::Dormant;
        }
        self.give(op, Datum::Pointer(pointer));
        Ok(())
    }

    /// Memory that lasts until the running function returns.
    pub(super) fn new_slot(&mut self, size: u64, align: u64) -> Run<backedge_semantics::Pointer> {
        let pointer = self.memory.allocate(Region::Stack, size, align, Byte::UNDEF)?;
        self.slots.push(pointer.provenance);
        self.spend(size / 64)?;
        Ok(pointer)
    }

    pub(super) fn body(&self) -> &'a backedge_ir::Body {
        self.program.body(self.frame.code.function).expect("a running function has a body")
    }
}
