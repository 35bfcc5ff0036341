//! A module made ready to run: the addresses of its globals, and its functions decoded on demand.

use std::{
    cell::{Cell, OnceCell},
    ops::Range,
    rc::Rc,
};

use backedge_ir::{Body, Const, ConstKind, Context, Global, GlobalKind, Module, Name, Opcode, Type, TypeData};
use backedge_semantics::{Datum, Fault, Folder, Operation, Pointer, Provenance};

use crate::{
    Byte, Region,
    code::Code,
    encoding::Encoding,
    memory::{FIRST_OBJECT, Object, State},
};

/// The size of a variable whose declaration gives none.
const ASSUMED_SIZE: u64 = 4096;

/// How deep constant expressions and aliases are followed.
const NESTING: u32 = 300;

/// Some functions and their context. A function that has no body here is unknown, as if it were only declared.
pub struct Program<'a> {
    pub context: &'a Context,
    /// By global.
    entries: Vec<Entry<'a>>,
    /// The objects that every run starts with.
    pub(crate) globals: Vec<Object>,
    /// The width of the narrowest pointers.
    pub(crate) pointer_width: u32,
    /// Whether a constant has turned the address of a global into a number.
    pub(crate) has_observed_address: Cell<bool>,
}

#[derive(Default)]
struct Entry<'a> {
    body: Option<&'a Body>,
    code: OnceCell<Box<Code>>,
    contents: OnceCell<Result<Rc<[Byte]>, Fault>>,
}

impl<'a> Program<'a> {
    /// A whole module.
    pub fn of(module: &'a Module) -> Self {
        Self::new(&module.context, &module.bodies)
    }

    /// Of two bodies for one function, the later counts. They must have been verified.
    pub fn new(context: &'a Context, bodies: impl IntoIterator<Item = &'a Body>) -> Self {
        let mut entries: Vec<Entry<'a>> = context.globals.keys().map(|_| Entry::default()).collect();
        for body in bodies {
            entries[body.function().as_u32() as usize].body = Some(body);
        }
        let mut globals = vec![Object::new(Region::Nowhere, 0, 0, State::Freed); FIRST_OBJECT as usize];
        let mut address = 0x1000_0000u64;
        for (global, data) in &context.globals {
            let declared = context.alloc_size(data.value_type);
            let (size, state) = match &data.kind {
                GlobalKind::Variable(variable) => {
                    let size =
                        declared.filter(|&size| size > 0 || variable.initializer.is_some()).unwrap_or(ASSUMED_SIZE);
                    (size, if variable.is_constant { State::Constant } else { State::Live })
                }
                _ => (1, State::Constant),
            };
            let align = data.align.or(context.preferred_align(data.value_type)).map_or(1, |align| align.bytes());
            address = address.next_multiple_of(align.max(16));
            globals.push(Object::new(Region::Global(context.global_text(global).into()), address, size, state));
            // An object that is larger still can never be touched.
            address += size.min(1 << 28) + 1;
        }
        let pointer_width = (0..8).map(|space| context.layout.pointer_width(space)).min().unwrap_or(64);
        Self { context, entries, globals, pointer_width, has_observed_address: Cell::new(false) }
    }

    /// The definition of `function`.
    pub fn body(&self, function: Global) -> Option<&'a Body> {
        self.entries[function.as_u32() as usize].body
    }

    /// The global called `name`, without its `@`.
    pub fn global_named(&self, name: &str) -> Option<Global> {
        let name = Name::Text(self.context.symbols.find(name)?);
        self.context.globals.iter().find(|(_, data)| data.name == name).map(|(global, _)| global)
    }

    /// The address of a buffer of the surroundings.
    pub fn buffer_address(&self, index: u32) -> u64 {
        (u64::from(index) + 1) << if self.pointer_width < 64 { 20 } else { 32 }
    }

    /// Whether every pointer is wide enough for the addresses that objects are given.
    pub fn has_room_in_pointers(&self) -> bool {
        self.pointer_width >= 32
    }

    /// Whether both programs have the same globals at the same addresses.
    pub fn has_layout_of(&self, other: &Program<'_>) -> bool {
        let place = |object: &Object| (object.region.clone(), object.base);
        self.globals.iter().map(place).eq(other.globals.iter().map(place))
    }

    /// Whether `region` is a global that no other module can name.
    pub fn is_internal(&self, region: &Region) -> bool {
        let mut globals = self.context.globals.values().zip(&self.globals[FIRST_OBJECT as usize..]);
        globals.any(|(data, object)| object.region == *region && data.linkage.is_local())
    }

    /// Whether `pointer` is what a `blockaddress` gives.
    pub fn is_block_address(&self, pointer: Pointer) -> bool {
        self.global_at(pointer.provenance)
            .is_some_and(|global| self.context.function(global).is_some() && pointer != self.pointer_to(global))
    }

    /// Where stack slots and heap blocks go.
    pub(crate) fn local_addresses(&self) -> Range<u64> {
        if self.pointer_width < 64 { 0x4000_0000..0xffff_0000 } else { 0x7000_0000_0000..1 << 62 }
    }

    pub(crate) fn code(&self, function: Global) -> Option<&Code> {
        let entry = &self.entries[function.as_u32() as usize];
        entry.body.map(|body| &**entry.code.get_or_init(|| Box::new(Code::new(self, body))))
    }

    pub(crate) fn pointer_to(&self, global: Global) -> Pointer {
        let index = FIRST_OBJECT + global.as_u32();
        Pointer { address: self.globals[index as usize].base, provenance: Provenance(index) }
    }

    /// The global that an object is.
    pub(crate) fn global_at(&self, object: Provenance) -> Option<Global> {
        object.0.checked_sub(FIRST_OBJECT).filter(|&index| (index as usize) < self.entries.len()).map(Global::from_u32)
    }

    /// Such as `@main`.
    pub(crate) fn name(&self, global: Global) -> &Rc<str> {
        match &self.globals[self.pointer_to(global).provenance.0 as usize].region {
            Region::Global(name) => name,
            _ => unreachable!("each global has its object"),
        }
    }

    /// The value of a constant; opaque if it cannot be told.
    pub(crate) fn constant(&self, constant: Const) -> Datum {
        self.constant_within(constant, NESTING).unwrap_or(Datum::Opaque(constant))
    }

    fn constant_within(&self, constant: Const, depth: u32) -> Result<Datum, Fault> {
        const UNKNOWN: Fault = Fault::Unsupported("a constant that cannot be evaluated");
        let context = self.context;
        let depth = depth.checked_sub(1).ok_or(UNKNOWN)?;
        Datum::of_constant(context, constant, &mut |part| match &context[part].kind {
            &(ConstKind::Global(global) | ConstKind::DsoLocalEquivalent(global) | ConstKind::NoCfi(global)) => {
                match context[global].kind {
                    GlobalKind::Alias { aliasee } => self.constant_within(aliasee, depth),
                    _ => Ok(Datum::Pointer(self.pointer_to(global))),
                }
            }
            &ConstKind::BlockAddress(function, block) => {
                self.has_observed_address.set(true);
                Ok(Datum::Pointer(self.block_address(function, block)))
            }
            ConstKind::Expr(expression) => {
                let operation = Operation::of_expression(context, context[part].ty, expression).ok_or(UNKNOWN)?;
                let operands = expression.operands.iter().map(|&operand| self.constant_within(operand, depth));
                let operands = operands.collect::<Result<Vec<_>, _>>()?;
                let value = operation.eval(&operands.iter().collect::<Vec<_>>(), &mut Folder)?;
                if matches!(expression.opcode, Opcode::PtrToInt | Opcode::PtrToAddr) {
                    self.has_observed_address.set(true);
                }
                Ok(match value {
                    Datum::Pointer(pointer) if expression.opcode == Opcode::IntToPtr && pointer.address != 0 => {
                        Datum::Pointer(Pointer { provenance: crate::memory::WILD, ..pointer })
                    }
                    value => value,
                })
            }
            _ => Err(UNKNOWN),
        })
    }

    pub(crate) fn block_address(&self, function: Global, block: backedge_ir::Block) -> Pointer {
        self.pointer_to(function).plus(u64::from(block.as_u32()) + 1)
    }

    /// The `size` bytes that `initializer` gives `global`.
    pub(crate) fn initial_bytes(&self, global: Global, initializer: Const, size: u64) -> Result<Rc<[Byte]>, Fault> {
        self.entries[global.as_u32() as usize].contents.get_or_init(|| self.lay_out(initializer, size as usize)).clone()
    }

    fn lay_out(&self, initializer: Const, size: usize) -> Result<Rc<[Byte]>, Fault> {
        let context = self.context;
        let mut bytes = vec![Byte::plain(0); size];
        let mut pending = vec![(initializer, 0)];
        while let Some((constant, at)) = pending.pop() {
            let ty = context[constant].ty;
            let room = &mut bytes[at..][..context.store_size(ty).unwrap_or(0) as usize];
            match &context[constant].kind {
                ConstKind::Zero => {}
                ConstKind::Undef => room.fill(Byte::UNDEF),
                ConstKind::Poison => room.fill(Byte::POISON),
                ConstKind::Bytes(text) => {
                    room.iter_mut().zip(text).for_each(|(byte, &value)| *byte = Byte::plain(value))
                }
                ConstKind::Aggregate(parts) if !context.is_vector(ty) => {
                    pending.extend(
                        parts.iter().enumerate().map(|(index, &part)| (part, at + offset_of(context, ty, index))),
                    );
                }
                _ => Encoding::of(context, ty)?.encode(&self.constant(constant), room, &mut Folder)?,
            }
        }
        Ok(bytes.into())
    }
}

fn offset_of(context: &Context, aggregate: Type, index: usize) -> usize {
    let offset = match context[aggregate] {
        TypeData::Array { element, .. } => context.alloc_size(element).map(|stride| stride * index as u64),
        _ => context.field_offsets(aggregate).map(|offsets| offsets[index]),
    };
    offset.expect("a variable's type has a size") as usize
}
