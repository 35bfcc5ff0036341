//! An imported step in words. LLVM gives no reasons, so they say only what differs and how that is known.

use backedge_ir::{Body, Context, Inst};
use backedge_rewrite::{Mark, Reason, ReasonKind, Word};

use super::{Arrival, Change, Sight, UNNAMED_PASS};
use crate::DIFF_PASS;

const FOR_WHOLE_FUNCTIONS: &str = "-print-module-scope or -print-loop-func-scope";

static IMPORTED: ReasonKind =
    ReasonKind { id: "imported", title: "{title}", sentence: "{sentence}", names: &["title", "sentence"] };

/// The reason with this title and sentence.
pub(super) fn reason(context: &mut Context, words: [String; 2]) -> Reason {
    Reason { kind: &IMPORTED, words: words.iter().map(|text| Word::Phrase(context.symbols.intern(text))).collect() }
}

pub(super) fn deleted_loop(pass: &str) -> [String; 2] {
    let sentence = format!(
        "{pass} deleted or replaced a loop, and LLVM prints no IR after that. Which loop is unknown until the next \
         dump; -print-after-all would print it."
    );
    [format!("{pass}: a loop is gone"), sentence]
}

pub(super) fn step(
    before: &Body,
    after: &Body,
    change: &Change,
    arrival: &Arrival<'_>,
    unseen: &[&str],
) -> [String; 2] {
    let (pass, line) = (arrival.pass, arrival.log.dumps[arrival.dump].line);
    // The dumps of a diff are made up, so their lines are not the user's.
    let (maker, mut sentence) = match pass {
        DIFF_PASS => ("The diff", "From its side before to its side after.".into()),
        _ => (pass, format!("From the dump at line {line}.")),
    };
    let mut add = |text: &str| sentence.extend([" ", text]);
    match (arrival.is_pass_inferred, pass) {
        (false, _) => {}
        (true, UNNAMED_PASS) => add("Which pass did this is unknown: no banner names it. -print-after-all would."),
        (true, _) => add(&format!("Inferred: the pass is {pass}, the last that is known to have run.")),
    }
    if change.sight == Sight::Nothing {
        add(&format!(
            "It prints one loop, whose place in the function is unknown, so any change shows only in a later dump. \
             {FOR_WHOLE_FUNCTIONS} would print the function."
        ));
        return [format!("{pass}: not placed"), sentence];
    }
    if change.sight != Sight::Whole {
        add(&format!(
            "Inferred: it prints one loop, which is spliced into the function as last printed. What changed outside \
             the loop is unknown; {FOR_WHOLE_FUNCTIONS} would show it."
        ));
    } else if !unseen.is_empty() {
        add(&format!("It also shows what {} changed and did not print.", unseen.join(", ")));
    }
    if change.is_matched_by_structure {
        add(
            "Inferred: numbered blocks are matched by structure, and keep their first numbers; -fno-discard-value-names would name them.",
        );
    }
    if change.marks.iter().any(|mark| matches!(mark, Mark::Split { .. })) {
        add("Inferred: which edges were split.");
    }
    let is_shared = change.sight == Sight::Whole && unseen.iter().any(|&other| other != pass);
    let others = if is_shared { ", with unprinted changes" } else { "" };
    [format!("{maker}{others}: {}", difference(before, after)), sentence]
}

/// Such as "+1 −2 blocks, +3 instructions".
fn difference(before: &Body, after: &Body) -> String {
    let insts = |body: &Body| body.blocks().flat_map(|block| body.insts(block)).collect::<Vec<Inst>>();
    let (olds, news) = (insts(before), insts(after));
    let is_changed = |&&inst: &&Inst| {
        before.has_inst(inst)
            && (before[inst] != after[inst]
                || before.operands(inst) != after.operands(inst)
                || before.block_of(inst) != after.block_of(inst))
    };
    let blocks_only_in = |one: &Body, other: &Body| one.blocks().filter(|&block| !other.has_block(block)).count();
    let only_in = |insts: &[Inst], other: &Body| insts.iter().filter(|&&inst| !other.has_inst(inst)).count();
    let parts = [
        counted("block", [blocks_only_in(after, before), blocks_only_in(before, after), 0]),
        counted("instruction", [only_in(&news, before), only_in(&olds, after), news.iter().filter(is_changed).count()]),
    ];
    let parts: Vec<_> = parts.into_iter().flatten().collect();
    if parts.is_empty() { "another order".into() } else { parts.join(", ") }
}

fn counted(noun: &str, counts: [usize; 3]) -> Option<String> {
    let signed = ["+", "−", "~"]
        .iter()
        .zip(counts)
        .filter(|&(_, count)| count > 0)
        .map(|(sign, count)| format!("{sign}{count} "));
    let total: usize = counts.iter().sum();
    (total > 0).then(|| signed.collect::<String>() + noun + if total == 1 { "" } else { "s" })
}
