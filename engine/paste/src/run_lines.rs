//! The pipelines and targets that a test's `RUN` lines give to `opt`.

use backedge_pipeline::Pipeline;

use crate::characters::clean;

/// The most offers that are made, and the most `RUN` lines that are looked at for them.
const MAX_OFFERS: usize = 8;
const MAX_LINES: usize = 256;

/// Legacy passes that have another name now.
const RENAMED: [(&str, &str); 8] = [
    ("loop-unswitch", "simple-loop-unswitch<nontrivial>"),
    ("loopsimplify", "loop-simplify"),
    ("scalarrepl", "sroa"),
    ("functionattrs", "function-attrs"),
    ("early-cse-memssa", "early-cse<memssa>"),
    ("constprop", "instsimplify"),
    ("condprop", "jump-threading"),
    ("std-compile-opts", "default<O3>"),
];

/// The starts of the flags that change no result: output, checks, and analyses that are always at hand.
const HARMLESS: &str = "verify debug stats print- pass-remarks disable-output disable-verify enable-new-pm \
                        opaque-pointers aa-pipeline basicaa basic-aa tbaa scoped-noalias domtree loops \
                        scalar-evolution memoryssa enable-mssa-loop-dependency";

/// What one `RUN` line asks of `opt`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Offer {
    /// From 1.
    pub line: usize,
    /// In the `-passes=` grammar.
    pub pipeline: String,
    pub triple: String,
    pub cpu: String,
    pub features: String,
    /// The passes and flags that Backedge does not have.
    pub left_out: Vec<String>,
}

/// The different offers of the `RUN` lines in `text`.
pub fn offers(text: &str) -> Vec<Offer> {
    if memchr::memmem::find(text.as_bytes(), b"RUN:").is_none() {
        return Vec::new();
    }
    let (text, mut offers) = (clean(text), Vec::<Offer>::new());
    let mut lines = (1..).zip(text.lines()).filter_map(|(line, text)| Some((line, command(text)?))).take(MAX_LINES);
    while let Some((line, first)) = lines.next() {
        let mut command = first.to_owned();
        while command.ends_with('\\') {
            command.pop();
            command.extend(lines.next().map(|(_, more)| more));
        }
        let offer = Offer { line, ..offer(&shlex::split(&command).unwrap_or_default()) };
        let is_same = |other: &Offer| Offer { line, ..other.clone() } == offer;
        if !is_same(&Offer::default()) && !offers.iter().any(is_same) && offers.len() < MAX_OFFERS {
            offers.push(offer);
        }
    }
    offers
}

/// What follows `RUN:` in a comment that a diff does not remove.
fn command(line: &str) -> Option<&str> {
    line.trim_start_matches(['+', ' ', '\t'])
        .strip_prefix(';')?
        .trim_start_matches([';', ' ', '\t'])
        .strip_prefix("RUN:")
        .map(str::trim_end)
}

/// Where several `opt`s are piped together, their passes follow each other.
fn offer(words: &[String]) -> Offer {
    let (mut offer, mut passes) = (Offer::default(), Vec::new());
    let is_opt = |word: &String| word.rsplit('/').next().is_some_and(|name| name == "opt" || name.starts_with("opt-"));
    for command in words.split(|word| matches!(word.as_str(), "|" | "&&" | ";")) {
        let mut arguments = command.iter().skip_while(|word| !is_opt(word)).skip(1).map(String::as_str);
        let mut legacy = Vec::new();
        while let Some(argument) = arguments.next() {
            let Some(flag) = argument.strip_prefix("--").or(argument.strip_prefix('-')) else { continue };
            let (name, value) = flag.split_once('=').map_or((flag, None), |(name, value)| (name, Some(value)));
            let mut value = || value.or_else(|| arguments.next()).unwrap_or_default().to_owned();
            match name {
                "passes" | "p" => passes.extend(known_passes(&value(), &mut offer.left_out)),
                "mtriple" => offer.triple = value(),
                "mcpu" => offer.cpu = value(),
                "mattr" => offer.features = [&offer.features, ",", &value()].concat().trim_matches(',').to_owned(),
                "o" => _ = value(),
                "" | "S" | "f" => {}
                _ if HARMLESS.split_whitespace().any(|start| name == start || is_flag_of(name, start)) => {}
                _ => match legacy_pass(flag) {
                    Some(pass) => legacy.push(pass),
                    None => offer.left_out.push(argument.to_owned()),
                },
            }
        }
        passes.extend(with_loop_adaptors(&legacy));
    }
    Offer { pipeline: passes.join(","), ..offer }
}

fn is_flag_of(name: &str, family: &str) -> bool {
    name.strip_prefix(family).is_some_and(|rest| family.ends_with('-') || rest.starts_with('-'))
}

fn is_known(pipeline: &str) -> bool {
    Pipeline::parse(pipeline).is_ok()
}

/// The outermost elements of `pipeline` that can be run.
fn known_passes(pipeline: &str, left_out: &mut Vec<String>) -> Vec<String> {
    let mut depth = 0;
    let elements = pipeline.split(|c| {
        depth += i32::from("(<".contains(c)) - i32::from(")>".contains(c));
        c == ',' && depth == 0
    });
    let (known, unknown): (_, Vec<_>) = elements.map(str::to_owned).partition(|element| is_known(element));
    left_out.extend(unknown);
    known
}

fn legacy_pass(flag: &str) -> Option<String> {
    let renamed = RENAMED.iter().find(|&&(old, _)| old == flag).map(|&(_, new)| new.to_owned());
    let level = (flag.len() == 2 && flag.starts_with('O')).then(|| format!("default<{flag}>"));
    Some(renamed.or(level).unwrap_or_else(|| flag.to_owned())).filter(|pass| is_known(pass))
}

/// The legacy pass manager ran neighbouring loop passes together on each loop.
fn with_loop_adaptors(passes: &[String]) -> impl Iterator<Item = String> {
    let is_loop_pass =
        |pass: &String| Pipeline::parse(&format!("loop({pass})")).is_ok_and(|it| it.skipped().is_empty());
    passes
        .chunk_by(move |one, next| is_loop_pass(one) && is_loop_pass(next))
        .map(move |run| if is_loop_pass(&run[0]) { format!("loop({})", run.join(",")) } else { run.concat() })
}
