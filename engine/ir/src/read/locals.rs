//! The names inside one function, and the operands of the instruction being read.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::{
    Parsed, Reader,
    names::{Counter, NameTable},
    scanner::Failure,
};
use crate::{ArgData, Block, Body, Const, Global, Inst, Meta, Name, RepairKind, Symbol, Type, Value};

/// The state of the function being read. Its buffers serve every function.
pub(super) struct Locals {
    pub body: Body,
    pub operands: Vec<Value>,
    pub attachments: IndexMap<Symbol, Meta, FxBuildHasher>,
    pub counter: Counter,
    /// An entry counts only if it has the current stamp, so nothing has to be cleared.
    table: NameTable<(u32, Local)>,
    stamp: u32,
    early_uses: Vec<EarlyUse>,
    /// By block: where the text first names it.
    block_positions: Vec<u32>,
    /// How many values and blocks are used but not yet defined.
    awaited: usize,
}

#[derive(Clone, Copy)]
enum Local {
    Known(Value),
    /// The first and last of the uses so far.
    Awaited(u32, u32),
}

/// A use that comes before its definition.
struct EarlyUse {
    user: Inst,
    index: usize,
    ty: Type,
    position: usize,
    next: Option<u32>,
    is_resolved: bool,
}

/// Stands in for an operand until it is defined.
const PLACEHOLDER: Value = Value::Meta(Meta(0));

impl Locals {
    pub fn new(text: &str) -> Self {
        Self {
            body: Body::new(Global(0)),
            operands: Vec::new(),
            attachments: IndexMap::default(),
            counter: Counter::default(),
            table: NameTable::for_text(text),
            stamp: 0,
            early_uses: Vec::new(),
            block_positions: Vec::new(),
            awaited: 0,
        }
    }

    pub fn start(&mut self, function: Global) {
        self.body.reset(function);
        self.counter = Counter::default();
        self.stamp += 1;
        self.early_uses.clear();
        self.block_positions.clear();
        self.awaited = 0;
    }

    /// A new block that no name stands for.
    pub fn unnamed_block(&mut self, position: usize) -> Block {
        self.block_positions.push(position as u32);
        self.body.create_block(Name::None)
    }

    /// The blocks that are named and not defined, and where each is first named.
    pub fn undefined_blocks(&self) -> Vec<(Block, usize)> {
        let all = (0..).zip(&self.block_positions).map(|(id, &position)| (Block(id), position as usize));
        all.filter(|&(block, _)| !self.body.has_block(block)).collect()
    }

    pub fn is_taken(&mut self, name: Name) -> bool {
        self.get(name).is_some()
    }

    #[inline]
    fn get(&mut self, name: Name) -> Option<Local> {
        self.table.slot(name).and_then(|(stamp, local)| (stamp == self.stamp).then_some(local))
    }

    #[inline]
    fn set(&mut self, name: Name, local: Local) {
        *self.table.slot(name) = Some((self.stamp, local));
    }
}

impl Reader<'_> {
    /// Reads a type and an operand, and gives the type.
    #[inline]
    pub(super) fn typed_operand(&mut self) -> Parsed<Type> {
        let ty = self.value_type()?;
        self.operand(ty).map(|()| ty)
    }

    /// Reads a comma, a type and an operand.
    #[inline]
    pub(super) fn next_operand(&mut self) -> Parsed<Type> {
        self.scan.expect(b',')?;
        self.typed_operand()
    }

    /// Reads `label %block`.
    pub(super) fn label_operand(&mut self) -> Parsed {
        self.scan.expect_word("label")?;
        self.operand(Type::LABEL)
    }

    /// Adds the value that comes next to the operands.
    pub(super) fn operand(&mut self, ty: Type) -> Parsed {
        let start = self.scan.at;
        let value = if self.scan.peek() == b'%' {
            self.local(ty)?
        } else {
            self.constant(ty).map(Value::from).or_else(|failure| self.old_expression(start, ty, failure))?
        };
        self.locals.operands.push(value);
        Ok(())
    }

    pub(super) fn push_constant(&mut self, constant: Const) {
        self.locals.operands.push(constant.into());
    }

    #[inline]
    fn local(&mut self, ty: Type) -> Parsed<Value> {
        let start = self.scan.at;
        let name = self.name()?;
        if ty == Type::LABEL {
            return self.block_called(name, start).map(Value::Block);
        }
        let locals = &mut self.locals;
        let new = locals.early_uses.len() as u32;
        let first = match locals.get(name) {
            Some(Local::Known(value)) => {
                let found = locals.body.type_of(&self.context, value);
                return if found == ty { Ok(value) } else { Err(self.mistyped(start, found, ty)) };
            }
            Some(Local::Awaited(first, last)) => {
                locals.early_uses[last as usize].next = Some(new);
                first
            }
            None => {
                locals.awaited += 1;
                new
            }
        };
        let (user, index) = (Inst(locals.body.inst_id_limit() as u32), locals.operands.len());
        locals.early_uses.push(EarlyUse { user, index, ty, position: start, next: None, is_resolved: false });
        locals.set(name, Local::Awaited(first, new));
        Ok(PLACEHOLDER)
    }

    #[cold]
    fn mistyped(&self, start: usize, defined: Type, used: Type) -> Box<Failure> {
        let [defined, used] = [defined, used].map(|ty| self.context.type_text(ty));
        let name = self.scan.token_at(start);
        self.scan.fail_at(start, format!("expected a value of type `{used}`, but `{name}` has type `{defined}`"))
    }

    /// The block called `name`, which is made if this is its first mention.
    pub(super) fn block_called(&mut self, name: Name, position: usize) -> Parsed<Block> {
        let locals = &mut self.locals;
        match locals.get(name) {
            Some(Local::Known(Value::Block(block))) => Ok(block),
            Some(_) => {
                let message = format!("expected a block, but `{}` is a value", self.scan.token_at(position));
                Err(self.scan.fail_at(position, message))
            }
            None => {
                let block = locals.body.create_block(name);
                locals.block_positions.push(position as u32);
                locals.awaited += 1;
                locals.set(name, Local::Known(block.into()));
                Ok(block)
            }
        }
    }

    /// The name of a definition at `start` that the text calls `name`: if none, the next number.
    #[inline]
    pub(super) fn local_name(&mut self, name: Name, start: usize) -> Parsed<Name> {
        self.locals.counter.define(name).or_else(|message| self.misnumbered(name, start, message))
    }

    /// LLVM prints a loop's blocks in another order than the function's.
    #[cold]
    fn misnumbered(&self, name: Name, start: usize, message: String) -> Parsed<Name> {
        let is_allowed = self.locals.body.is_fragment() && matches!(name, Name::Number(number) if number < 1 << 31);
        if is_allowed { Ok(name) } else { Err(self.scan.fail_at(start, message)) }
    }

    /// Makes a parameter of each value that a fragment uses and does not define.
    pub(super) fn make_parameters_of_undefined(&mut self) -> Parsed {
        for index in 0..self.locals.early_uses.len() {
            let EarlyUse { ty, position, is_resolved: false, .. } = self.locals.early_uses[index] else { continue };
            let name = super::Scanner { at: position, ..self.scan }.name(&mut self.context.symbols)?;
            let name = self.local_name(name, position)?;
            let arg = self.locals.body.push_arg(ArgData { ty, name });
            self.define_value(name, arg.into(), position)?;
            self.repair_name(RepairKind::ExternalValue, position);
        }
        Ok(())
    }

    pub(super) fn define_block(&mut self, name: Name, start: usize) -> Parsed<Block> {
        let name = self.local_name(name, start)?;
        let block = self.block_called(name, start)?;
        if self.locals.body.has_block(block) {
            return Err(self.defined_twice(start));
        }
        self.locals.body.place_block(block, None);
        self.locals.awaited -= 1;
        Ok(block)
    }

    #[inline]
    pub(super) fn define_value(&mut self, name: Name, value: Value, start: usize) -> Parsed {
        match self.locals.get(name) {
            None => {}
            Some(Local::Known(Value::Block(block))) if !self.locals.body.has_block(block) => {
                let position = self.locals.block_positions[block.0 as usize] as usize;
                return Err(self.mistyped(position, self.locals.body.type_of(&self.context, value), Type::LABEL));
            }
            Some(Local::Known(_)) => return Err(self.defined_twice(start)),
            Some(Local::Awaited(first, _)) => self.resolve_early_uses(first, value)?,
        }
        self.locals.set(name, Local::Known(value));
        Ok(())
    }

    fn resolve_early_uses(&mut self, first: u32, value: Value) -> Parsed {
        let defined = self.locals.body.type_of(&self.context, value);
        let mut next = Some(first);
        while let Some(current) = next {
            let early = &mut self.locals.early_uses[current as usize];
            let EarlyUse { user, index, ty, position, .. } = *early;
            (early.is_resolved, next) = (true, early.next);
            if ty != defined {
                return Err(self.mistyped(position, defined, ty));
            }
            self.locals.body.set_operand(user, index, value);
        }
        self.locals.awaited -= 1;
        Ok(())
    }

    /// Fails at the first use of anything that the function did not define.
    pub(super) fn finish_locals(&self) -> Parsed {
        let Locals { early_uses, awaited, .. } = &self.locals;
        if *awaited == 0 {
            return Ok(());
        }
        let values = early_uses.iter().filter(|early| !early.is_resolved).map(|early| early.position);
        let blocks = self.locals.undefined_blocks().into_iter().map(|(_, position)| position);
        Err(self.undefined(values.chain(blocks).min().expect("something is awaited")))
    }
}
