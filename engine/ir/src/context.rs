//! A module, and the tables that its functions share.

use std::{ops::Index, sync::OnceLock};

use cranelift_entity::{EntityRef, PrimaryMap};
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::{
    Attachments, AttrSet, Attribute, Block, Body, Comdat, Const, ConstData, DataLayout, DebugRecord, DebugRecordData,
    Global, GlobalData, Indices, Meta, MetaData, Name, NamedStruct, NamedStructData, Signature, SignatureData, Symbol,
    Symbols, Type, TypeData, data_layout::TypeLayout, pool::Pool,
};

/// One LLVM module.
#[derive(Clone, Default)]
pub struct Module {
    pub context: Context,
    /// The defined functions, in the order of the text.
    pub bodies: Vec<Body>,
}

impl Module {
    /// The definition of the function called `name`, without its `@`.
    pub fn body_named(&self, name: &str) -> Option<&Body> {
        let name = self.context.symbols.find(name).map(Name::Text).or(name.parse().ok().map(Name::Number))?;
        self.bodies.iter().find(|body| self.context[body.function()].name == name)
    }
}

/// Everything in a module but the bodies of its functions. Index it by any module-wide id.
#[derive(Clone)]
pub struct Context {
    pub symbols: Symbols,
    pub triple: Option<Symbol>,
    /// Change it with [`Context::set_layout`].
    pub layout: DataLayout,
    pub source_filename: Option<Symbol>,
    /// The lines of `module asm`.
    pub assembly: Vec<Symbol>,
    pub comdats: Vec<Comdat>,
    pub named_metadata: IndexMap<Symbol, Vec<Meta>, FxBuildHasher>,
    pub globals: PrimaryMap<Global, GlobalData>,
    pub structs: PrimaryMap<NamedStruct, NamedStructData>,
    pub metadata: PrimaryMap<Meta, MetaData>,
    pub debug_records: PrimaryMap<DebugRecord, DebugRecordData>,
    /// The names of the blocks that `blockaddress` constants name.
    pub(crate) addressed_blocks: FxHashMap<(Global, Block), Name>,
    /// How much of `metadata` came from the text, and the first `!N` that the text does not reach.
    pub(crate) metadata_read: (usize, u64),
    pub(crate) types: Pool<Type, TypeData>,
    /// One for each type, filled when first asked for.
    pub(crate) type_layouts: Vec<OnceLock<TypeLayout>>,
    pub(crate) constants: Pool<Const, ConstData>,
    pub(crate) attr_sets: Pool<AttrSet, Box<[Attribute]>>,
    /// For each set, the [bits of its keys](Symbol::filter_bit). Most questions are about a key that is not there.
    pub(crate) attr_filters: Vec<u128>,
    pub(crate) signatures: Pool<Signature, SignatureData>,
    pub(crate) attachment_lists: Pool<Attachments, Box<[(Symbol, Meta)]>>,
    pub(crate) index_lists: Pool<Indices, Box<[u32]>>,
}

impl Default for Context {
    fn default() -> Self {
        Self {
            symbols: Symbols::default(),
            triple: None,
            source_filename: None,
            assembly: Vec::new(),
            comdats: Vec::new(),
            named_metadata: IndexMap::default(),
            addressed_blocks: FxHashMap::default(),
            metadata_read: (0, 0),
            layout: DataLayout::default(),
            type_layouts: Type::known().map(|_| OnceLock::new()).collect(),
            globals: PrimaryMap::new(),
            structs: PrimaryMap::new(),
            metadata: PrimaryMap::new(),
            debug_records: PrimaryMap::new(),
            types: Pool::starting_with(Type::known()),
            constants: Pool::starting_with(Const::known()),
            attr_sets: Pool::starting_with([Box::default()]),
            attr_filters: vec![0],
            signatures: Pool::starting_with([]),
            attachment_lists: Pool::starting_with([Box::default()]),
            index_lists: Pool::starting_with([]),
        }
    }
}

impl Context {
    /// The id of a list of `extractvalue` or `insertvalue` indices.
    pub fn indices(&mut self, indices: &[u32]) -> Indices {
        self.index_lists.intern_slice(indices)
    }

    /// Every constant made so far. A constant comes after its parts.
    pub fn constants(&self) -> impl Iterator<Item = Const> + use<> {
        (0..self.constants.len()).map(Const::new)
    }
}

macro_rules! index_by {
    ($($id:ty => $table:ident: $data:ty,)*) => {$(
        impl Index<$id> for Context {
            type Output = $data;

            #[inline]
            fn index(&self, id: $id) -> &$data {
                &self.$table[id]
            }
        }
    )*};
}

index_by! {
    Symbol => symbols: str,
    Global => globals: GlobalData,
    Meta => metadata: MetaData,
    DebugRecord => debug_records: DebugRecordData,
    Type => types: TypeData,
    Const => constants: ConstData,
    AttrSet => attr_sets: [Attribute],
    Signature => signatures: SignatureData,
    Attachments => attachment_lists: [(Symbol, Meta)],
    Indices => index_lists: [u32],
}
