//! Turns a body into [`Code`].

use std::rc::Rc;

use backedge_ir::{
    AttrValue, Block, Body, Const, ConstKind, Context, Detail, Flags, Global, Inst, InstData, Intrinsic, MemoryEffects,
    Opcode, Traits, Type, Value, sym,
};
use backedge_semantics::{Datum, Fault, Operation};
use rustc_hash::FxHashMap;

use super::{Access, Action, Call, Callee, Code, Contract, Jump, Move, Op, Promises, Slot};
use crate::{Doubts, Program, aliasing::Claims, encoding::Encoding, library};

struct Decoder<'a> {
    program: &'a Program<'a>,
    context: &'a Context,
    body: &'a Body,
    /// By instruction.
    registers: Vec<u32>,
    constants: Vec<Datum>,
    constant_slots: FxHashMap<Option<Const>, u32>,
    doubts: Doubts,
}

impl Code {
    pub fn new<'a>(program: &'a Program<'a>, body: &'a Body) -> Self {
        let (context, function) = (program.context, body.function());
        let spare = body.args().len() as u32;
        let (mut registers, mut last_register) = (vec![spare; body.inst_id_limit()], spare);
        let (mut starts, mut position) = (vec![0; body.block_id_limit()], 0);
        for block in body.blocks() {
            starts[block.as_u32() as usize] = position;
            for inst in body.insts(block) {
                position += u32::from(body.opcode(inst) != Opcode::Phi);
                if body[inst].ty != Type::VOID {
                    last_register += 1;
                    registers[inst.as_u32() as usize] = last_register;
                }
            }
        }
        let (constants, constant_slots, doubts) = Default::default();
        let mut decoder = Decoder { program, context, body, registers, constants, constant_slots, doubts };
        let moves = decoder.moves();
        let (mut ops, mut jumps) = (Vec::with_capacity(position as usize), Vec::new());
        for block in body.blocks() {
            let insts = body.insts(block).filter(|&inst| body.opcode(inst) != Opcode::Phi);
            ops.extend(insts.map(|inst| decoder.op(inst, jumps.len() as u32)));
            let promises_progress = decoder.promises_progress(body.terminator(block));
            jumps.extend(body.edges_from(block).map(|(edge, to)| {
                let moves = moves.get(&(block, to)).cloned().unwrap_or_default();
                Jump { edge, to, target: starts[to.as_u32() as usize], moves, promises_progress }
            }));
        }
        let signature = &context[body.signature(context)];
        let mut contract = Contract::of(context, signature);
        contract.doubts |= decoder.doubts;
        Self {
            function,
            entry: body.entry(),
            ops,
            jumps,
            constants: decoder.constants,
            registers: last_register + 1,
            contract,
            promises_progress: [sym::MUSTPROGRESS, sym::WILLRETURN]
                .iter()
                .any(|&key| context.has_attribute(signature.function_attrs, key)),
        }
    }
}

impl Callee {
    /// What a call of `function` with the function type `ty` runs.
    pub fn of(program: &Program<'_>, function: Global, ty: Type) -> Self {
        let name = program.name(function);
        if program.body(function).is_some() {
            Self::Defined(function)
        } else if let Some(routine) = library::find(program.context, &name[1..], ty) {
            Self::Library(routine)
        } else {
            Self::Unknown(name.clone())
        }
    }
}

impl Call {
    /// Adds what the declaration of the callee says.
    pub fn add_declaration(&mut self, program: &Program<'_>, function: Global) {
        let context = program.context;
        if matches!(self.callee, Callee::Unknown(_)) && library::is_standard(&program.name(function)[1..]) {
            self.contract.doubts |= Doubts::UNKNOWN_LIBRARY;
        }
        let Some(declared) = context.function(function).map(|declared| &context[declared.signature]) else { return };
        if declared.ty != self.contract.ty {
            self.contract.doubts |= Doubts::UNCHECKED_PROMISE;
            return;
        }
        self.declaration = Some(function);
        self.contract.add(Contract::of(context, declared));
        self.may_not_return &= !context.function_has(function, sym::WILLRETURN);
        if context.function_has(function, sym::SPECULATABLE) {
            self.effects -= MemoryEffects::WRITES;
        }
        // Bundles have effects of their own.
        if let (false, Some(&AttrValue::Memory(effects))) =
            (self.has_bundles, context.attribute(declared.function_attrs, sym::MEMORY))
        {
            self.effects &= effects;
        }
    }
}

impl Decoder<'_> {
    fn register(&self, inst: Inst) -> u32 {
        self.registers[inst.as_u32() as usize]
    }

    fn slot(&mut self, value: Value) -> Slot {
        match value {
            Value::Inst(inst) => Slot::Register(self.register(inst)),
            Value::Arg(arg) => Slot::Register(arg.as_u32()),
            _ => Slot::Constant(*self.constant_slots.entry(value.as_const()).or_insert_with(|| {
                self.constants.push(value.as_const().map_or(Datum::Undef, |constant| self.program.constant(constant)));
                self.constants.len() as u32 - 1
            })),
        }
    }

    /// What the phis take, for each pair of blocks.
    fn moves(&mut self) -> FxHashMap<(Block, Block), Rc<[Move]>> {
        let (body, mut moves) = (self.body, FxHashMap::<_, Vec<Move>>::default());
        for block in body.blocks() {
            for phi in body.phis(block) {
                let select = InstData { opcode: Opcode::Select, ..body[phi] };
                let filter =
                    (!select.flags.is_empty()).then(|| Operation::new(self.context, &select, Type::I1)).flatten();
                for (value, from) in body.incoming(phi) {
                    let list = moves.entry((from, block)).or_default();
                    if list.last().is_none_or(|last| last.phi != phi) {
                        list.push(Move {
                            phi,
                            to: self.register(phi),
                            from: self.slot(value),
                            filter: filter.clone().map(Box::new),
                        });
                    }
                }
            }
        }
        moves.into_iter().map(|(pair, list)| (pair, list.into())).collect()
    }

    fn promises_progress(&self, terminator: Inst) -> bool {
        let context = self.context;
        let hints =
            context.attached(self.body[terminator].attachments, sym::LLVM_LOOP).and_then(|node| context.as_tuple(node));
        let name = |hint: &Option<_>| context.as_meta_string((*context.as_tuple((*hint)?)?.first()?)?);
        hints.unwrap_or_default().iter().filter_map(name).any(|name| &context[name] == "llvm.loop.mustprogress")
    }

    fn op(&mut self, inst: Inst, first_jump: u32) -> Op {
        let (context, body) = (self.context, self.body);
        let action = self.action(inst).unwrap_or_else(Action::Fail);
        let operands = match &action {
            Action::Pure(_) if body.opcode(inst) == Opcode::Call => body.call_arguments(context, inst),
            Action::Call(call) => &body.operands(inst)[..=call.argument_types.len()],
            Action::Switch(_) => &body.operands(inst)[..1],
            _ => body.operands(inst),
        };
        let cost = match &action {
            Action::Pure(operation) => operation.cost(),
            Action::Call(call) if let Callee::Pure(operation) = &call.callee => operation.cost(),
            Action::Load(access) | Action::Store(access) => access.encoding.size as u64 / 8,
            // What crosses to or from the outside is looked through, element by element.
            Action::Call(_) | Action::Return => {
                let types = operands.iter().map(|&operand| body.type_of(context, operand)).chain([body[inst].ty]);
                types.filter_map(|ty| Datum::elements_in(context, ty).ok()).sum::<u64>() / 8
            }
            _ => 1,
        };
        let operands =
            operands.iter().filter(|operand| operand.as_block().is_none()).map(|&operand| self.slot(operand)).collect();
        Op {
            action,
            inst,
            result: self.register(inst),
            operands,
            first_jump,
            cost: cost.clamp(1, u32::MAX.into()) as u32,
        }
    }

    fn action(&mut self, inst: Inst) -> Result<Action, Fault> {
        const UNKNOWN: Fault = Fault::Unsupported("an operation on a scalable, very large or target-specific type");
        let (context, body) = (self.context, self.body);
        let data = &body[inst];
        let operation = Operation::of(context, body, inst).filter(|_| !data.opcode.is(Traits::TERMINATOR));
        if let Detail::Call(signature) = data.detail {
            let call = self.call(inst, Contract::of(context, &context[signature]));
            return Ok(match operation {
                Some(operation) if call.contract.is_silent() => Action::Pure(operation),
                Some(operation) => Action::Call(Box::new(Call { callee: Callee::Pure(operation), ..call })),
                None => Action::Call(Box::new(call)),
            });
        }
        if let Some(operation) = operation {
            return Ok(Action::Pure(operation));
        }
        let type_of = |index| body.type_of(context, body.operand(inst, index));
        Ok(match (data.opcode, data.detail) {
            (_, Detail::Alloca { allocated, align }) => Action::Alloca {
                size: context.alloc_size(allocated).ok_or(UNKNOWN)?,
                align: align.bytes(),
                starts_dormant: body
                    .uses(inst)
                    .any(|slot| body.intrinsic(context, slot.user) == Some(Intrinsic::LifetimeStart)),
            },
            (Opcode::Fence, _) => Action::Nothing,
            (Opcode::Load, _) => Action::Load(self.access(inst, data.ty)?),
            (Opcode::Store, _) => Action::Store(self.access(inst, type_of(0))?),
            (Opcode::CmpXchg, _) => Action::CompareExchange(self.access(inst, type_of(1))?),
            (_, Detail::Access(access)) => {
                Action::Update(self.access(inst, data.ty)?, access.operation.ok_or(UNKNOWN)?)
            }
            (Opcode::VaArg, _) => Action::VaArg(data.ty),
            (Opcode::Br, _) => Action::Jump,
            (Opcode::CondBr, _) => Action::Branch,
            (Opcode::Switch, _) => {
                let cases = body.cases(inst).zip(1..);
                Action::Switch(
                    cases.filter_map(|((case, _), index)| Some((context.as_int(case)?.clone(), index))).collect(),
                )
            }
            (Opcode::IndirectBr, _) => Action::IndirectJump,
            (Opcode::Ret, _) => Action::Return,
            (Opcode::Unreachable, _) => Action::Unreachable,
            (Opcode::LandingPad, _) => Action::LandingPad,
            (Opcode::Resume, _) => Action::Resume,
            (Opcode::CleanupRet, _) if body.successors(body.block_of(inst)).len() == 0 => Action::Resume,
            (Opcode::CatchSwitch | Opcode::CatchRet | Opcode::CleanupRet, _) => Action::Funclet { is_terminator: true },
            (Opcode::CatchPad | Opcode::CleanupPad, _) => Action::Funclet { is_terminator: false },
            _ => return Err(UNKNOWN),
        })
    }

    fn has_metadata(&self, inst: Inst, kinds: &[&str]) -> bool {
        self.context[self.body[inst].attachments].iter().any(|&(kind, _)| kinds.contains(&&self.context[kind]))
    }

    /// The alignment of the stack slot that `pointer` plainly points into.
    fn slot_alignment(&self, pointer: Value) -> Option<u64> {
        const MOST_STEPS: usize = 4;
        let base = |&it: &Value| Some(self.body.operand(self.body.defined_by(it, Opcode::GetElementPtr)?, 0));
        let origin = std::iter::successors(Some(pointer), base).take(MOST_STEPS).last()?.as_inst()?;
        if let Detail::Alloca { align, .. } = self.body[origin].detail { Some(align.bytes()) } else { None }
    }

    /// Whether a call is handed a stack slot although it is marked `tail`, or claims more alignment for it than it has.
    fn misuses_slot(&self, inst: Inst, contract: &Contract) -> bool {
        let is_tail = self.body[inst].flags.intersects(Flags::TAIL | Flags::MUSTTAIL);
        self.body.call_arguments(self.context, inst).iter().zip(&contract.parameters).any(|(&argument, promises)| {
            let Promises { align, by_value, .. } = promises.clone().unwrap_or_default();
            by_value.is_none() && self.slot_alignment(argument).is_some_and(|own| is_tail || Some(own) < align)
        })
    }

    fn access(&mut self, inst: Inst, ty: Type) -> Result<Box<Access>, Fault> {
        let data = &self.body[inst];
        let Detail::Access(access) = data.detail else { unreachable!("a memory access has its detail") };
        // A slot may happen to be better aligned than it says.
        let slot = self.body.operands(inst).last().and_then(|&pointer| self.slot_alignment(pointer));
        let relies_on_luck = slot.is_some_and(|align| align < access.align.bytes());
        if relies_on_luck || self.has_metadata(inst, &["invariant.load", "invariant.group", "llvm.access.group"]) {
            self.doubts |= Doubts::UNCHECKED_PROMISE;
        }
        Ok(Box::new(Access {
            ty,
            encoding: Encoding::of(self.context, ty)?,
            align: access.align.bytes(),
            is_volatile: data.flags.contains(Flags::VOLATILE),
            promises: Promises::of_metadata(self.context, data.attachments).filter(|_| data.opcode == Opcode::Load),
            alias_claims: Claims::of(self.context, data.attachments),
        }))
    }

    fn call(&mut self, inst: Inst, mut contract: Contract) -> Call {
        let (context, body) = (self.context, self.body);
        let function = body.callee(context, inst);
        let callee = match (function, body.operand(inst, 0).as_const().map(|constant| &context[constant].kind)) {
            _ if let Some(intrinsic) = body.intrinsic(context, inst) => Callee::Intrinsic(intrinsic),
            (Some(function), _) => Callee::of(self.program, function, contract.ty),
            (_, Some(ConstKind::InlineAsm(asm))) => Callee::Unknown(format!("asm \"{}\"", &context[asm.text]).into()),
            (_, Some(ConstKind::Global(_))) => {
                // It is called with another type than its own, so its attributes are not applied.
                contract.doubts |= Doubts::UNCHECKED_PROMISE;
                Callee::Indirect
            }
            _ => Callee::Indirect,
        };
        let promises =
            |key| body.call_signature(context, inst).is_some_and(|it| context.has_attribute(it.function_attrs, key));
        match callee {
            // Only an unknown function is made to do as the call says.
            Callee::Intrinsic(_) | Callee::Library(_) | Callee::Defined(_) if promises(sym::MEMORY) => {
                contract.doubts |= Doubts::UNCHECKED_PROMISE
            }
            Callee::Intrinsic(intrinsic) if promises(sym::NORETURN) && intrinsic.rules_out(sym::NORETURN) => {
                contract.doubts |= Doubts::UNCHECKED_PROMISE
            }
            Callee::Intrinsic(_) => {}
            _ if body[inst].flags.intersects(Flags::NNAN | Flags::NINF) => contract.doubts |= Doubts::UNCHECKED_PROMISE,
            Callee::Defined(_) if promises(sym::WILLRETURN) => contract.doubts |= Doubts::UNCHECKED_PROMISE,
            _ => {}
        }
        let declaration = function.filter(|_| !matches!(callee, Callee::Defined(_)));
        contract.result = Promises::both(contract.result, Promises::of_metadata(context, body[inst].attachments));
        contract.never_returns = body.call_has(context, inst, sym::NORETURN);
        contract.never_unwinds = body.call_has(context, inst, sym::NOUNWIND);
        let forbidden = if body.call_has(context, inst, sym::SPECULATABLE) {
            MemoryEffects::WRITES
        } else {
            MemoryEffects::empty()
        };
        let mut call = Call {
            callee,
            declaration: None,
            contract,
            result_type: body[inst].ty,
            argument_types: body
                .call_arguments(context, inst)
                .iter()
                .map(|&argument| body.type_of(context, argument))
                .collect(),
            is_terminator: body.opcode(inst) != Opcode::Call,
            has_bundles: body.call_signature(context, inst).is_some_and(|signature| !signature.bundles.is_empty()),
            catches: body.opcode(inst) == Opcode::Invoke,
            effects: body.memory_effects(context, inst) - forbidden,
            may_not_return: !body.call_has(context, inst, sym::WILLRETURN),
        };
        if let Some(function) = declaration {
            call.add_declaration(self.program, function);
        }
        if self.misuses_slot(inst, &call.contract) {
            call.contract.doubts |= Doubts::UNCHECKED_PROMISE;
        }
        call
    }
}
