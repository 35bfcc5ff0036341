//! Why a step was taken or declined. A reason is data until somebody looks at it.

use backedge_analysis::{Loop, Property};
use backedge_ir::{Block, Inst, Meta, Symbol, Value};
use smallvec::SmallVec;

/// Where in the function a step or a decline is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Site {
    Block(Block),
    Inst(Inst),
    Edge(Block, Block),
}

impl From<Block> for Site {
    fn from(block: Block) -> Self {
        Self::Block(block)
    }
}

impl From<Loop> for Site {
    fn from(of: Loop) -> Self {
        Self::Block(of.header)
    }
}

impl From<Inst> for Site {
    fn from(inst: Inst) -> Self {
        Self::Inst(inst)
    }
}

/// The wording that all reasons of one kind share. `{name}` stands for the word of that name.
#[derive(Debug, PartialEq, Eq)]
pub struct ReasonKind {
    pub id: &'static str,
    pub title: &'static str,
    pub sentence: &'static str,
    pub names: &'static [&'static str],
}

/// A kind of reason, with the words that fill its gaps.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reason {
    pub kind: &'static ReasonKind,
    pub words: SmallVec<[Word; 3]>,
}

impl Reason {
    /// Is not inlined, since hundreds of places make a reason.
    #[inline(never)]
    pub fn new(kind: &'static ReasonKind, words: &[Word]) -> Self {
        Self { kind, words: SmallVec::from_slice(words) }
    }

    /// Says that the transform is declined because the loop `of` lacks `property`, so that the timeline can name the
    /// step that took it away.
    pub fn for_want_of(mut self, property: Property, of: Loop) -> Self {
        self.words.push(Word::Want(property, of));
        self
    }

    /// What was given to [`for_want_of`](Self::for_want_of).
    pub fn want(&self) -> Option<(Property, Loop)> {
        self.words
            .iter()
            .find_map(|&word| if let Word::Want(property, of) = word { Some((property, of)) } else { None })
    }
}

/// What fills a gap in a reason.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Word {
    Value(Value),
    Hint(Meta),
    Number(u64),
    Text(&'static str),
    /// Text that a pass has written out, such as a formula.
    Phrase(Symbol),
    /// A property that a loop lacks.
    Want(Property, Loop),
}

macro_rules! words {
    ($($from:ty => |$it:ident| $word:expr;)*) => {$(
        impl From<$from> for Word {
            fn from($it: $from) -> Self {
                $word
            }
        }
    )*};
}

words! {
    Value => |value| Self::Value(value);
    Block => |block| Self::Value(block.into());
    Inst => |inst| Self::Value(inst.into());
    Loop => |of| Self::Value(of.header.into());
    Meta => |node| Self::Hint(node);
    Symbol => |text| Self::Phrase(text);
    u32 => |number| Self::Number(number.into());
    usize => |number| Self::Number(number as u64);
    &'static str => |text| Self::Text(text);
}

/// Declares a function that makes a [`Reason`] for each `name(words) = "title", "sentence";`.
#[macro_export]
macro_rules! reasons {
    ($($visibility:vis $id:ident($($name:ident: $ty:ty),*) = $title:literal, $sentence:literal;)*) => {$(
        $visibility fn $id($($name: $ty),*) -> $crate::Reason {
            static KIND: $crate::ReasonKind = $crate::ReasonKind {
                id: stringify!($id),
                title: $title,
                sentence: $sentence,
                names: &[$(stringify!($name)),*],
            };
            // Makes the compiler check that every word is used and every gap has a word.
            let _ = || format!(concat!($title, $sentence), $($name = stringify!($name)),*);
            $crate::Reason::new(&KIND, &[$($crate::Word::from($name)),*])
        }
    )*};
}
