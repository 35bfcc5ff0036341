//! One run: its state, how it starts and what it leaves.

mod access;
mod atomic;
mod call;
mod execute;
mod intrinsic;
mod outside;
mod repetition;
mod unwind;
mod variadic;

use std::collections::BTreeMap;

use backedge_ir::{Block, ConstKind, Edge, Global, GlobalKind, Inst, Type, sym};
use backedge_semantics::{Datum, Environment, Pointer, Provenance};
use rustc_hash::FxHashMap;

pub(crate) use self::{call::Reply, unwind::Exception};
use crate::{
    Byte, Counts, Doubts, Ending, Event, Input, Lapse, Outcome, Profile, Program, Read, Region, Surroundings,
    aliasing::Aliasing,
    code::{Code, Slot},
    library,
    memory::{Memory, Object, State},
    outcome::{Run, unsupported},
};

/// What bounds a run.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// One unit for each instruction, and more for those that handle many bytes.
    pub fuel: u64,
    /// Bytes of objects, frames and output together, and never more than 256 MiB.
    pub memory: u64,
    /// If set, the run is recorded closely enough to be compared, and after so many calls of unknown functions the
    /// next one that need not come back does not.
    pub calls: Option<u32>,
    /// Whether to go on, as hardware does, past a misaligned access and past a load that overhangs the end of its
    /// object. They are then listed as [`Outcome::lapses`].
    pub is_lenient: bool,
}

impl Default for Limits {
    fn default() -> Self {
        Self { fuel: 2_000_000_000, memory: 128 << 20, calls: None, is_lenient: false }
    }
}

/// Follows the function that a run starts in. `depth` is zero except in its recursive calls.
pub trait Watch {
    /// A block is entered, by an edge unless it is the entry, after `events` events.
    fn enter(&mut self, depth: usize, block: Block, edge: Option<Edge>, events: usize);

    /// An instruction or phi has its value. Only a pure instruction reports its operands.
    fn value(&mut self, depth: usize, inst: Inst, operands: &[&Datum], value: &Datum);
}

/// One call under way.
#[derive(Clone, Copy)]
struct Frame<'a> {
    code: &'a Code,
    /// The operation that is running.
    position: usize,
    /// Where its part of each of the machine's lists starts.
    registers: usize,
    slots: usize,
    tallies: usize,
    /// The arguments beyond its parameters.
    extra_arguments: Option<Pointer>,
    /// The counter of a hardware loop, which survives calls.
    loop_counter: Option<u64>,
    is_watched: bool,
}

pub(crate) struct Machine<'a> {
    pub program: &'a Program<'a>,
    pub surroundings: &'a Surroundings,
    pub memory: Memory,
    pub library: library::State,
    limits: Limits,
    fuel: u64,
    frame: Frame<'a>,
    callers: Vec<Frame<'a>>,
    registers: Vec<Datum>,
    /// The stack slots of all frames.
    slots: Vec<Provenance>,
    /// Values on their way into phis.
    in_transit: Vec<Datum>,
    /// For each function that has run: how often it was called, then how often each of its edges was taken.
    tallies: Vec<u64>,
    tally_starts: FxHashMap<Global, usize>,
    counts: Counts,
    /// Grows whenever anything but the registers changes.
    changes: u64,
    repetition: repetition::Detector,
    exception: Exception,
    events: Vec<Event>,
    unknown_calls: u32,
    reads: Vec<Read>,
    /// The buffers and globals that have been touched.
    touched: Vec<Provenance>,
    /// The buffers behind `noalias` parameters, which no other function can see.
    private: Vec<Provenance>,
    aliasing: Aliasing,
    lapses: BTreeMap<(Global, Inst), String>,
    watch: Option<&'a mut dyn Watch>,
}

impl<'a> Program<'a> {
    /// Calls `function`, which must have a body here.
    pub fn run(&self, function: Global, input: &Input, limits: Limits, watch: Option<&mut dyn Watch>) -> Outcome {
        let mut machine = Machine::new(self, function, &input.surroundings, limits, watch.map(|watch| watch as _));
        let ending = machine.receive(function, &input.arguments).and_then(|arguments| machine.run(function, arguments));
        machine.finish(ending)
    }

    /// Runs the global constructors and then `main`, with `arguments` as its command line.
    pub fn run_main(&self, main: Global, arguments: &[&str], limits: Limits) -> Outcome {
        let surroundings = Surroundings::default();
        let mut machine = Machine::new(self, main, &surroundings, limits, None);
        let ending = machine.start_up(main, arguments);
        machine.finish(ending)
    }

    /// The functions that `llvm.global_ctors` lists, in the order to run them.
    fn constructors(&self) -> Vec<Global> {
        let context = self.context;
        let parts = |constant: backedge_ir::Const| {
            if let ConstKind::Aggregate(parts) = &context[constant].kind { &**parts } else { &[] }
        };
        let list = self.global_named("llvm.global_ctors").and_then(|list| match &context[list].kind {
            GlobalKind::Variable(variable) => variable.initializer,
            _ => None,
        });
        let entry = |&entry| match *parts(entry) {
            [priority, function, ..] if let ConstKind::Global(function) = context[function].kind => {
                self.body(function).and(Some((context.as_int(priority)?.low_u64(), function)))
            }
            _ => None,
        };
        let mut entries: Vec<_> = list.map_or(&[][..], parts).iter().filter_map(entry).collect();
        entries.sort_by_key(|&(priority, _)| priority);
        entries.into_iter().map(|(_, function)| function).collect()
    }
}

impl<'a> Machine<'a> {
    fn new(
        program: &'a Program<'a>,
        function: Global,
        surroundings: &'a Surroundings,
        limits: Limits,
        watch: Option<&'a mut dyn Watch>,
    ) -> Self {
        let mut memory = Memory::new(program.globals.clone(), program.local_addresses(), limits.memory);
        memory.pick = surroundings.pick;
        for (index, extent) in (0..).zip(&surroundings.buffers) {
            let (origin, before) = (program.buffer_address(index), u64::from(extent.before));
            let buffer = Object::new(
                Region::Buffer(index),
                origin.saturating_sub(before),
                before + u64::from(extent.after),
                State::Live,
            );
            memory.add_buffer(Object { origin, ..buffer });
        }
        let code = program.code(function).expect("the function to run has a body");
        Self {
            program,
            surroundings,
            memory,
            library: library::State::default(),
            limits,
            fuel: limits.fuel,
            frame: Frame {
                code,
                position: 0,
                registers: 0,
                slots: 0,
                tallies: 0,
                extra_arguments: None,
                loop_counter: None,
                is_watched: false,
            },
            callers: Vec::new(),
            registers: Vec::new(),
            slots: Vec::new(),
            in_transit: Vec::new(),
            tallies: Vec::new(),
            tally_starts: FxHashMap::default(),
            counts: Counts::default(),
            changes: 0,
            repetition: repetition::Detector::default(),
            exception: Exception::FOREIGN,
            events: Vec::new(),
            unknown_calls: 0,
            reads: Vec::new(),
            touched: Vec::new(),
            private: Vec::new(),
            aliasing: Aliasing::default(),
            lapses: BTreeMap::new(),
            watch,
        }
    }

    /// Gives the pointers among the arguments their objects.
    fn receive(&mut self, function: Global, arguments: &[Datum]) -> Run<Vec<Datum>> {
        let context = self.program.context;
        let body = self.program.body(function).expect("the function that is run has a body");
        let attributes = &context[body.signature(context)].param_attrs;
        if arguments.len() != attributes.len() {
            return Err(unsupported("a call with the wrong number of arguments"));
        }
        let arguments: Vec<_> = arguments.iter().map(|argument| self.adopt(argument)).collect();
        for (argument, &set) in arguments.iter().zip(attributes) {
            if let Datum::Pointer(pointer) = argument
                && context.has_attribute(set, sym::NOALIAS)
            {
                self.private.push(pointer.provenance);
                self.memory.hide(pointer.provenance);
                let buffer = self.memory.object_mut(pointer.provenance);
                if matches!(buffer.region, Region::Buffer(_)) && context.has_attribute(set, sym::READONLY) {
                    buffer.state = State::Constant;
                }
            }
        }
        Ok(arguments)
    }

    fn adopt(&mut self, value: &Datum) -> Datum {
        match value {
            Datum::Pointer(pointer) => Datum::Pointer(self.memory.pointer_at(pointer.address)),
            Datum::Elements(elements) => elements.iter().map(|element| self.adopt(element)).collect(),
            _ => value.clone(),
        }
    }

    fn start_up(&mut self, main: Global, command_line: &[&str]) -> Run<Datum> {
        for constructor in self.program.constructors() {
            self.run(constructor, Vec::new())?;
        }
        let step = self.size_of(Type::PTR)?;
        let list = self.memory.allocate(Region::Heap, step * (command_line.len() as u64 + 1), step, Byte::plain(0))?;
        for (index, word) in (0..).zip(command_line) {
            let text = self.new_string(word.as_bytes())?;
            self.write(list.plus(index * step), Type::PTR, &Datum::Pointer(text))?;
        }
        let body = self.program.body(main).expect("the function to run has a body");
        let arguments = body.args().enumerate().map(|(index, arg)| match (index, body[arg].ty) {
            (0, ty) if let Some(width) = self.program.context.int_width(ty) => {
                Ok(Datum::int(width, command_line.len() as u64))
            }
            (1, Type::PTR) => Ok(Datum::Pointer(list)),
            (2, Type::PTR) => Ok(Datum::Pointer(list.plus(step * command_line.len() as u64))),
            _ => Err(unsupported("a @main whose parameters are not those of C")),
        });
        let arguments = arguments.collect::<Run<_>>()?;
        self.run(main, arguments)
    }

    #[inline]
    fn operand(&self, slot: Slot) -> &Datum {
        self.frame.operand(&self.registers, slot)
    }

    /// Uses up fuel.
    #[inline]
    pub fn spend(&mut self, fuel: u64) -> Run<()> {
        let Some(left) = self.fuel.checked_sub(fuel) else { return Err(Ending::OutOfFuel.into()) };
        self.fuel = left;
        Ok(())
    }

    /// Notes a change of state that is not one of memory.
    pub fn note_change(&mut self) {
        self.changes += 1;
    }

    fn finish(mut self, result: Run<Datum>) -> Outcome {
        let ending = result.map_or_else(|stop| *stop.0, |value| Ending::Returned(self.memory.resolved(&value)));
        let memory = match &ending {
            Ending::Returned(value) => self.visible_memory(std::slice::from_ref(value), true, false),
            Ending::Unwound => self.visible_memory(&[], true, false),
            _ => Vec::new(),
        };
        self.memory.doubts.set(
            Doubts::GLOBAL_ADDRESS,
            self.program.has_observed_address.get() || self.memory.doubts.contains(Doubts::GLOBAL_ADDRESS),
        );
        let starts: BTreeMap<usize, Global> =
            self.tally_starts.iter().map(|(&function, &start)| (start, function)).collect();
        Outcome {
            ending,
            place: self.frame.code.ops.get(self.frame.position).map(|op| (self.frame.code.function, op.inst)),
            profiles: starts
                .into_iter()
                .filter_map(|(start, function)| Some(profile(self.program.code(function)?, &self.tallies[start..])))
                .collect(),
            output: self.library.output,
            error_output: self.library.error_output,
            events: self.events,
            lapses: self.lapses.into_iter().map(|(place, cause)| Lapse { place, cause }).collect(),
            memory,
            reads: self.reads,
            doubts: self.memory.doubts,
            counts: self.counts,
            fuel_used: self.limits.fuel - self.fuel,
            objects: self.memory.objects,
        }
    }
}

impl<'a> Frame<'a> {
    #[inline]
    fn operand<'r>(&self, registers: &'r [Datum], slot: Slot) -> &'r Datum
    where
        'a: 'r,
    {
        match slot {
            Slot::Register(index) => &registers[self.registers + index as usize],
            Slot::Constant(index) => &self.code.constants[index as usize],
        }
    }
}

fn profile(code: &Code, tallies: &[u64]) -> Profile {
    let taken = code.jumps.iter().zip(&tallies[1..]).filter(|&(_, &count)| count > 0);
    let mut blocks = BTreeMap::from([(code.entry, tallies[0])]);
    for (jump, count) in taken.clone() {
        *blocks.entry(jump.to).or_default() += count;
    }
    Profile {
        function: code.function,
        blocks: blocks.into_iter().collect(),
        edges: taken.map(|(jump, &count)| (jump.edge, count)).collect(),
    }
}
