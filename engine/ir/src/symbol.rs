//! Interned strings.
//!
//! LLVM's strings are bytes. A symbol holds them as LLVM prints them between quotes (`\0A` for a newline, `\22` for a
//! quote, `\\` for a backslash), so every symbol is printable ASCII.

use std::{hash::BuildHasher, ops::Range};

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

/// An interned string.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Symbol(u32);
cranelift_entity::entity_impl!(Symbol);

macro_rules! known_symbols {
    ($($name:ident = $text:literal,)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Known { $($name),* }

        /// Symbols that every context starts with.
        pub mod sym {
            $(#[doc = concat!("`", $text, "`")] pub const $name: super::Symbol = super::Symbol(super::Known::$name as u32);)*
        }

        const KNOWN: &[&str] = &[$($text),*];
    };
}

known_symbols! {
    EMPTY = "",
    // Attributes
    ALIGN = "align",
    BYVAL = "byval",
    CONVERGENT = "convergent",
    DEREFERENCEABLE = "dereferenceable",
    MEMORY = "memory",
    MINSIZE = "minsize",
    MUSTPROGRESS = "mustprogress",
    NOALIAS = "noalias",
    NODUPLICATE = "noduplicate",
    NONNULL = "nonnull",
    NORETURN = "noreturn",
    NOUNDEF = "noundef",
    NOUNWIND = "nounwind",
    NULL_POINTER_IS_VALID = "null_pointer_is_valid",
    OPTNONE = "optnone",
    OPTSIZE = "optsize",
    PRESPLITCOROUTINE = "presplitcoroutine",
    RANGE = "range",
    SPECULATABLE = "speculatable",
    TARGET_CPU = "target-cpu",
    TARGET_FEATURES = "target-features",
    NOMERGE = "nomerge",
    SWIFTERROR = "swifterror",
    UNPREDICTABLE = "unpredictable",
    WILLRETURN = "willreturn",
    ALWAYSINLINE = "alwaysinline",
    COLD = "cold",
    INALLOCA = "inalloca",
    INLINEHINT = "inlinehint",
    NAKED = "naked",
    NOCALLBACK = "nocallback",
    NOINLINE = "noinline",
    NORECURSE = "norecurse",
    PREALLOCATED = "preallocated",
    // Metadata
    DI_ASSIGN_ID = "DIAssignID",
    BRANCH_WEIGHTS = "branch_weights",
    DBG = "dbg",
    LLVM_LOOP = "llvm.loop",
    PROF = "prof",
    TBAA = "tbaa",
    DI_EXPRESSION = "DIExpression",
    DI_LOCATION = "DILocation",
    // Memory
    ALIAS_SCOPE = "alias.scope",
    ALLOCKIND = "allockind",
    BYREF = "byref",
    CAPTURES = "captures",
    DEAD_ON_UNWIND = "dead_on_unwind",
    DEREFERENCEABLE_OR_NULL = "dereferenceable_or_null",
    FPMATH = "fpmath",
    INVARIANT_LOAD = "invariant.load",
    NOFPCLASS = "nofpclass",
    NOFREE = "nofree",
    NOSYNC = "nosync",
    READNONE = "readnone",
    READONLY = "readonly",
    RETURNED = "returned",
    RETURNS_TWICE = "returns_twice",
    SANITIZE_ADDRESS = "sanitize_address",
    SANITIZE_HWADDRESS = "sanitize_hwaddress",
    SANITIZE_MEMORY = "sanitize_memory",
    SANITIZE_THREAD = "sanitize_thread",
    SRET = "sret",
    WRITABLE = "writable",
    WRITEONLY = "writeonly",
}

/// All strings of a module, end to end in one buffer.
#[derive(Clone)]
pub struct Symbols {
    text: String,
    /// Symbol `n` is `text[bounds[n]..bounds[n + 1]]`.
    bounds: Vec<u32>,
    /// Each symbol with its hash, so that growing the table reads no text.
    table: HashTable<(Symbol, u32)>,
}

impl Default for Symbols {
    fn default() -> Self {
        let mut symbols = Self { text: String::new(), bounds: vec![0], table: HashTable::with_capacity(256) };
        for text in KNOWN {
            symbols.intern(text);
        }
        symbols
    }
}

fn hash_of(text: &str) -> u32 {
    FxBuildHasher.hash_one(text.as_bytes()) as u32
}

/// The table takes its tag from the top bits and its bucket from the bottom ones.
fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

/// Most names are so short that calling `memcmp` costs more than comparing both of their ends.
#[inline]
fn is_same(left: &[u8], right: &[u8]) -> bool {
    fn ends<const N: usize>(bytes: &[u8]) -> Option<([u8; N], [u8; N])> {
        Some((*bytes.first_chunk()?, *bytes.last_chunk()?))
    }
    match left.len() {
        len if len != right.len() => false,
        4..8 => ends::<4>(left) == ends::<4>(right),
        8..=16 => ends::<8>(left) == ends::<8>(right),
        _ => left == right,
    }
}

impl Symbols {
    /// The symbol for `text`, which must already be escaped.
    #[inline]
    pub fn intern(&mut self, text: &str) -> Symbol {
        let hash = hash_of(text);
        self.find_hashed(text, hash).unwrap_or_else(|| self.add(text, hash))
    }

    fn add(&mut self, text: &str, hash: u32) -> Symbol {
        let symbol = Symbol(self.bounds.len() as u32 - 1);
        self.text.push_str(text);
        self.bounds.push(self.text.len() as u32);
        self.table.insert_unique(spread(hash), (symbol, hash), |&(_, hash)| spread(hash));
        symbol
    }

    /// The symbol for any bytes.
    pub fn intern_bytes(&mut self, bytes: &[u8]) -> Symbol {
        let mut text = String::new();
        crate::print::escape(&mut text, bytes);
        self.intern(&text)
    }

    /// The symbol for `text`, if anything has used it.
    pub fn find(&self, text: &str) -> Option<Symbol> {
        self.find_hashed(text, hash_of(text))
    }

    #[inline]
    fn find_hashed(&self, text: &str, hash: u32) -> Option<Symbol> {
        let is_it = |symbol| is_same(&self.text.as_bytes()[self.span(symbol)], text.as_bytes());
        self.table.find(spread(hash), |&(symbol, known)| known == hash && is_it(symbol)).map(|&(symbol, _)| symbol)
    }

    #[inline]
    fn span(&self, Symbol(index): Symbol) -> Range<usize> {
        let bounds = &self.bounds[index as usize..][..2];
        bounds[0] as usize..bounds[1] as usize
    }

    pub(crate) fn len(&self) -> usize {
        self.bounds.len() - 1
    }
}

impl std::ops::Index<Symbol> for Symbols {
    type Output = str;

    #[inline]
    fn index(&self, symbol: Symbol) -> &str {
        &self.text[self.span(symbol)]
    }
}
