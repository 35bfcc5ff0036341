//! The blocks and instructions of one function, in flat vectors.
//!
//! The mutators here are primitives that keep only the use lists and the order right. Passes never see them: they go
//! through the editor, which also keeps phis, analyses and metadata right.

mod attributes;
mod control_flow;
mod effects;
mod operands;
mod order;

use std::ops::Index;

use cranelift_entity::{EntityRef, PrimaryMap, packed_option::PackedOption};

use self::operands::{Link, Span, UseList};
pub use self::{control_flow::all_the_same, operands::Use, order::Position};
use crate::{Arg, Block, Context, Global, Inst, InstData, Name, Opcode, Signature, Type, Value};

/// The definition of a function. Index it by [`Inst`] or [`Arg`].
///
/// An erased block or instruction keeps its id, name and data; only its operands and its place go.
#[derive(Clone)]
pub struct Body {
    function: Global,
    /// `None` for the one that the context has.
    signature: Option<Signature>,
    args: PrimaryMap<Arg, ArgNode>,
    blocks: PrimaryMap<Block, BlockNode>,
    insts: PrimaryMap<Inst, InstNode>,
    operands: Vec<Value>,
    /// Parallel to `operands`.
    links: Vec<Link>,
    first_block: PackedOption<Block>,
    last_block: PackedOption<Block>,
    is_fragment: bool,
}

/// A parameter.
#[derive(Clone, Copy, Debug)]
pub struct ArgData {
    pub ty: Type,
    pub name: Name,
}

#[derive(Clone)]
struct ArgNode {
    data: ArgData,
    uses: [UseList; 2],
}

#[derive(Clone, Default)]
struct BlockNode {
    name: Name,
    is_placed: bool,
    address_taken: bool,
    is_external: bool,
    previous: PackedOption<Block>,
    next: PackedOption<Block>,
    first: PackedOption<Inst>,
    last: PackedOption<Inst>,
    uses: UseList,
}

#[derive(Clone)]
struct InstNode {
    data: InstData,
    operands: Span,
    /// By instructions, and by debug records.
    uses: [UseList; 2],
    block: PackedOption<Block>,
    previous: PackedOption<Inst>,
    next: PackedOption<Inst>,
    /// Grows along the block.
    rank: u64,
}

impl Body {
    /// An empty definition of `function`.
    pub fn new(function: Global) -> Self {
        Self {
            function,
            signature: None,
            args: PrimaryMap::new(),
            blocks: PrimaryMap::new(),
            insts: PrimaryMap::new(),
            operands: Vec::new(),
            links: Vec::new(),
            first_block: None.into(),
            last_block: None.into(),
            is_fragment: false,
        }
    }

    /// Starts again as an empty definition of `function`, keeping the memory.
    pub(crate) fn reset(&mut self, function: Global) {
        (self.function, self.signature) = (function, None);
        self.args.clear();
        self.blocks.clear();
        self.insts.clear();
        self.operands.clear();
        self.links.clear();
        (self.first_block, self.last_block, self.is_fragment) = Default::default();
    }

    /// Gives back the room that it has grown but not filled.
    pub fn shrink_to_fit(&mut self) {
        self.blocks.shrink_to_fit();
        self.insts.shrink_to_fit();
        self.operands.shrink_to_fit();
        self.links.shrink_to_fit();
    }

    /// The function that this defines.
    pub fn function(&self) -> Global {
        self.function
    }

    /// The function's signature in this state of the body. The context has only the latest.
    pub fn signature(&self, context: &Context) -> Signature {
        self.signature.unwrap_or_else(|| context.function(self.function).expect("a body defines a function").signature)
    }

    /// Makes this state of the body keep `signature`, whatever the context comes to say.
    pub fn set_signature(&mut self, signature: Signature) {
        self.signature = Some(signature);
    }

    /// The parameters, in order.
    pub fn args(&self) -> impl ExactSizeIterator<Item = Arg> + use<> {
        (0..self.args.len()).map(Arg::new)
    }

    /// One more than the largest block id.
    pub fn block_id_limit(&self) -> usize {
        self.blocks.len()
    }

    /// One more than the largest instruction id.
    pub fn inst_id_limit(&self) -> usize {
        self.insts.len()
    }

    /// Short for `body[inst].opcode`.
    #[inline]
    pub fn opcode(&self, inst: Inst) -> Opcode {
        self[inst].opcode
    }

    /// The instruction that `value` is, if it has `opcode`.
    #[inline]
    pub fn defined_by(&self, value: Value, opcode: Opcode) -> Option<Inst> {
        value.as_inst().filter(|&inst| self.opcode(inst) == opcode)
    }

    /// The type of any operand.
    #[inline]
    pub fn type_of(&self, context: &Context, value: Value) -> Type {
        match value {
            Value::Inst(inst) => self[inst].ty,
            Value::Arg(arg) => self[arg].ty,
            Value::Const(constant) => context[constant].ty,
            Value::Block(_) => Type::LABEL,
            Value::Meta(_) => Type::METADATA,
        }
    }

    /// The name of an instruction, parameter or block.
    pub fn name(&self, value: impl Into<Value>) -> Name {
        match value.into() {
            Value::Inst(inst) => self[inst].name,
            Value::Arg(arg) => self[arg].name,
            Value::Block(block) => self.blocks[block].name,
            Value::Const(_) | Value::Meta(_) => Name::None,
        }
    }

    /// Every name that the body has ever given out.
    pub fn names(&self) -> impl Iterator<Item = Name> {
        let args = self.args.values().map(|arg| arg.data.name);
        args.chain(self.blocks.values().map(|block| block.name)).chain(self.insts.values().map(|inst| inst.data.name))
    }

    /// Whether a `blockaddress` constant names `block`.
    pub fn is_address_taken(&self, block: Block) -> bool {
        self.blocks[block].address_taken
    }

    /// Whether the text had only some blocks of the function. Its parameters are then the values from elsewhere.
    pub fn is_fragment(&self) -> bool {
        self.is_fragment
    }

    /// Whether `block` stands in for one that a fragment only names. Its instructions are made up.
    pub fn is_external(&self, block: Block) -> bool {
        self.blocks[block].is_external
    }

    pub(crate) fn mark_fragment(&mut self) {
        self.is_fragment = true;
    }

    pub(crate) fn mark_external(&mut self, block: Block) {
        self.blocks[block].is_external = true;
    }

    /// Adds a parameter.
    pub fn push_arg(&mut self, data: ArgData) -> Arg {
        self.args.push(ArgNode { data, uses: Default::default() })
    }

    /// A new block that has no place yet.
    pub fn create_block(&mut self, name: Name) -> Block {
        self.blocks.push(BlockNode { name, ..BlockNode::default() })
    }

    /// Renames `block`.
    pub fn set_block_name(&mut self, block: Block, name: Name) {
        self.blocks[block].name = name;
    }

    /// Notes that a `blockaddress` constant names `block`.
    pub fn take_address(&mut self, block: Block) {
        self.blocks[block].address_taken = true;
    }

    /// A new instruction that has no place yet.
    pub fn create_inst(&mut self, data: InstData, operands: &[Value]) -> Inst {
        let inst = self.insts.push(InstNode {
            data,
            operands: Span::at(self.operands.len()),
            uses: Default::default(),
            block: None.into(),
            previous: None.into(),
            next: None.into(),
            rank: 0,
        });
        for &operand in operands {
            self.push_operand(inst, operand);
        }
        inst
    }

    /// Replaces all of `inst` but its operands. While it has operands, it may not become or cease to be a phi or a
    /// debug record.
    pub fn set_data(&mut self, inst: Inst, data: InstData) {
        self.insts[inst].data = data;
    }
}

impl Index<Inst> for Body {
    type Output = InstData;

    #[inline]
    fn index(&self, inst: Inst) -> &InstData {
        &self.insts[inst].data
    }
}

impl Index<Arg> for Body {
    type Output = ArgData;

    #[inline]
    fn index(&self, arg: Arg) -> &ArgData {
        &self.args[arg].data
    }
}
