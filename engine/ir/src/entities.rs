//! The typed ids by which everything in the IR is named.

use cranelift_entity::entity_impl;

use crate::Symbol;

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident = $prefix:literal;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub(crate) u32);
        entity_impl!($name, $prefix);
    )*};
}

ids! {
    /// A basic block of one body.
    Block = "block";
    /// An instruction or debug record of one body.
    Inst = "inst";
    /// A parameter of one body, by position.
    Arg = "arg";
    /// An interned type.
    Type = "type";
    /// An identified struct type, such as `%struct.node`.
    NamedStruct = "struct";
    /// An interned constant.
    Const = "const";
    /// A function, variable, alias or ifunc.
    Global = "global";
    /// A piece of metadata.
    Meta = "meta";
    /// An interned list of metadata attachments.
    Attachments = "attachments";
    /// An interned set of attributes.
    AttrSet = "attrs";
    /// The interned [`Signature`](crate::SignatureData) of a function or call.
    Signature = "signature";
    /// An interned list of `extractvalue` or `insertvalue` indices.
    Indices = "indices";
    /// The metadata of one debug record.
    DebugRecord = "record";
}

/// An operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Value {
    Inst(Inst),
    Arg(Arg),
    Const(Const),
    Block(Block),
    Meta(Meta),
}

macro_rules! value_kinds {
    ($($kind:ident $accessor:ident),*) => {$(
        impl From<$kind> for Value {
            fn from(id: $kind) -> Self {
                Self::$kind(id)
            }
        }

        impl Value {
            #[doc = concat!("The [`", stringify!($kind), "`] that this value is, if it is one.")]
            #[inline]
            pub fn $accessor(self) -> Option<$kind> {
                if let Self::$kind(id) = self { Some(id) } else { None }
            }
        }
    )*};
}

value_kinds!(Inst as_inst, Arg as_arg, Const as_const, Block as_block, Meta as_meta);

/// What a value, block or global is called.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Name {
    /// Gives no value, or was left unnamed.
    #[default]
    None,
    /// Unnamed in LLVM's sense. The number is the input's, so that it stays put from step to step.
    Number(u32),
    Text(Symbol),
}

/// One way out of a block. A switch can reach the same block by several edges.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Edge {
    pub from: Block,
    /// Position among the successors of `from`.
    pub index: u32,
}
