//! The repairs, in words.

use backedge_ir::{Repair, RepairKind};

use crate::source::Source;

/// How many names a note lists.
const LISTED: usize = 8;

/// One kind of repair that was made.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    /// The user's first line that needed it, from 1.
    pub line: Option<usize>,
    /// Sentences, with code between backticks.
    pub text: String,
}

#[derive(Clone, Default)]
pub(crate) struct Notes(Vec<Note>);

impl Notes {
    pub fn add(&mut self, source: &Source<'_>, at: usize, text: impl Into<String>) {
        self.0.push(Note { line: Some(source.line(at)), text: text.into() });
    }

    pub fn add_filtered(&mut self) {
        let text = "There is no triple, data layout, function attribute or loop hint, as after Compiler Explorer's \
                    filters. Passes may decide otherwise than in the compiler; turn the filters off to keep them.";
        self.0.push(Note { line: None, text: text.into() });
    }

    pub fn add_repairs(&mut self, source: &Source<'_>, repairs: &[Repair]) {
        for alike in repairs.chunk_by(|one, other| one.kind == other.kind) {
            self.add(source, alike[0].position, sentence(alike[0].kind, &names(alike)));
        }
    }

    pub fn into_list(self) -> Vec<Note> {
        self.0
    }
}

/// `name` as code, cut short if it is long.
pub(crate) fn quoted(name: &str) -> String {
    let shown = &name[..name.floor_char_boundary(60)];
    format!("`{shown}{}`", if shown.len() < name.len() { "…" } else { "" })
}

fn names(repairs: &[Repair]) -> String {
    let mut names: Vec<_> = repairs.iter().take(LISTED).map(|repair| quoted(&repair.name)).collect();
    if repairs.len() > LISTED {
        names.push(format!("{} more", repairs.len() - LISTED));
    }
    match names.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => names.concat(),
    }
}

fn sentence(kind: RepairKind, names: &str) -> String {
    use RepairKind::*;
    match kind {
        Fragment => "These blocks are part of a function. They are drawn, but passes need the whole of it.".into(),
        ExternalValue => format!("Values from outside the fragment: {names}."),
        ExternalBlock => format!("Blocks outside the fragment: {names}."),
        UndefinedFunction => format!("Declared {names}: contents unknown, so a call may do anything."),
        UndefinedVariable => format!("Declared {names}: size and contents unknown."),
        UndefinedComdat => format!("Defined {names} as `comdat any`."),
        UndefinedType => format!("Undefined type {names}: contents unknown, so passes rely on no size or offset."),
        UndefinedAttributes => format!("Undefined attributes {names}: contents unknown, so they promise nothing."),
        UndefinedMetadata => format!("Undefined metadata {names}: contents unknown. A loop hint is still followed."),
        TypedPointer => "Upgraded typed pointers to `ptr`.".into(),
        ImpliedType => "Supplied the types that older IR left to the pointer, as in `load i32* %p`.".into(),
        CalleePointerType => "Read the type in `call i32 (...)* @f()` as the callee's, as LLVM 3 did.".into(),
        TypedMetadata => "Upgraded LLVM 3's `metadata !{...}`.".into(),
        OldDebugInfo => "Dropped the debug information, whose form is from before LLVM 3.7.".into(),
        PadPersonality => "Moved the personality from each `landingpad` to its function.".into(),
        OldKeyword => "Replaced `linker_private` or `singlethread` by today's keyword.".into(),
        RemovedExpression => "Made instructions of the constant expressions that LLVM has removed.".into(),
        IndexInrange => "Dropped `inrange` from an index, where it stood before LLVM 19.".into(),
        OldIntrinsic => format!("Gave {names} today's parameters."),
    }
}
