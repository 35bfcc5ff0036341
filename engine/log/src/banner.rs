//! The lines by which LLVM heads a dump, or says why there is none.

/// A line such as `; *** IR Dump After LICMPass on loop %b in function f ***`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Banner<'a> {
    pub kind: Kind,
    /// The class of a new pass manager's pass, or the argument of a legacy one.
    pub pass: &'a str,
    pub subject: Subject<'a>,
    /// How much of the line it takes. The legacy pass manager can start the dump on the same line.
    pub length: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Start,
    Before,
    After,
    /// Heads one function's part of a diff of several.
    Part,
    /// The pass deleted what it ran on, and nothing is printed.
    Invalidated,
    /// No change, filtered out or ignored: nothing is printed.
    Silent,
}

/// What the pass ran on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Subject<'a> {
    Unstated,
    /// A module or a cycle of the call graph.
    Functions,
    Function(&'a str),
    /// A loop, with its function if that is named.
    Loop(Option<&'a str>),
}

impl<'a> Banner<'a> {
    pub fn parse(line: &'a str) -> Option<Self> {
        let rest = line.trim_start_matches([';', '#', ' ']).strip_prefix("*** IR ")?;
        let (words, after) = rest.split_once(" ***")?;
        let length = line.len() - after.len();
        let plain = |kind, subject| Some(Self { kind, pass: "", subject, length });
        if words.starts_with("Dump At Start") {
            return plain(Kind::Start, Subject::Functions);
        }
        if let Some(name) = words.strip_prefix("for function ") {
            return plain(Kind::Part, subject_of(name));
        }
        let openings = [
            ("Dump After ", Kind::After),
            ("Dump Before ", Kind::Before),
            ("Pass ", Kind::Silent),
            ("Deleted After ", Kind::Silent),
        ];
        let (words, kind) = openings.iter().find_map(|&(opening, kind)| Some((words.strip_prefix(opening)?, kind)))?;
        let endings = [
            (" omitted because no change", Kind::Silent),
            (" filtered out", Kind::Silent),
            (" ignored", Kind::Silent),
            (" invalidated", Kind::Invalidated),
            (" (invalidated)", kind),
        ];
        let ended = endings.iter().find_map(|&(ending, kind)| Some((words.strip_suffix(ending)?, kind)));
        let (words, kind) = ended.unwrap_or((words, kind));
        let (pass, subject) = pass_and_subject(words);
        Some(Self { kind, pass, subject: subject.map_or(Subject::Unstated, subject_of), length })
    }
}

fn pass_and_subject(words: &str) -> (&str, Option<&str>) {
    // `-print-pass-numbers` puts a number in front.
    let is_number = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    let words = words.split_once('-').filter(|(number, _)| is_number(number)).map_or(words, |(_, rest)| rest);
    // A class has spaces only among its template arguments, and a legacy name may have an "on" of its own.
    let is_class = |name: &str| name.split('<').next().is_some_and(|head| !head.contains(' '));
    let named = words.match_indices(" on ").map(|(at, on)| (&words[..at], &words[at + on.len()..]));
    let (name, subject) = { named }
        .find(|&(name, subject)| {
            name.ends_with(')') || is_class(name) && (subject.starts_with('(') || !subject.ends_with(')'))
        })
        .map_or((words, None), |(name, subject)| (name, Some(subject)));
    let argument = name.strip_suffix(')').and_then(|name| name.rsplit_once(" (")).map(|(_, argument)| argument);
    (argument.unwrap_or(name), subject)
}

fn subject_of(text: &str) -> Subject<'_> {
    if text == "[module]" || text.starts_with('(') {
        Subject::Functions
    } else if text.starts_with("loop ") || text.contains("Loop at depth ") {
        Subject::Loop(text.split_once(" in function ").map(|(_, function)| function))
    } else {
        Subject::Function(text)
    }
}

#[cfg(test)]
mod tests {
    use super::{Kind::*, Subject::*, *};

    #[test]
    fn every_form_of_banner_is_read() {
        let forms = [
            ("*** IR Dump At Start ***", Start, "", Functions),
            ("; *** IR Dump Before SROAPass on f ***", Before, "SROAPass", Function("f")),
            ("; *** IR Dump After 2-LoopSimplifyPass on f ***", After, "LoopSimplifyPass", Function("f")),
            ("*** IR Dump After InlinerPass on (f, g) ***", After, "InlinerPass", Functions),
            ("*** IR Dump After X<a, b> on [module] omitted because no change ***", Silent, "X<a, b>", Functions),
            ("*** IR Dump After GVNPass on g filtered out ***", Silent, "GVNPass", Function("g")),
            ("*** IR Pass PassManager<Function> on f ignored ***", Silent, "PassManager<Function>", Function("f")),
            ("*** IR Pass LoopDeletionPass invalidated ***", Invalidated, "LoopDeletionPass", Unstated),
            ("; *** IR Dump After D on loop %b in function f (invalidated) ***", After, "D", Loop(Some("f"))),
            ("*** IR Dump After L on loop %<unnamed loop> in function f ***", After, "L", Loop(Some("f"))),
            ("*** IR Dump After L on Loop at depth 1 containing: %b<header> ***", After, "L", Loop(None)),
            ("*** IR Dump After Rotate Loops (loop-rotate) *** (loop: %b)", After, "loop-rotate", Unstated),
            ("*** IR Dump After Act on loops (act) ***; Function Attrs:", After, "act", Unstated),
            ("*** IR Dump After CodeGen Prepare (codegenprepare) on f ***", After, "codegenprepare", Function("f")),
            ("# *** IR Dump After X86 LEA Fixup (x86-fixup-leas) ***:", After, "x86-fixup-leas", Unstated),
            ("*** IR for function f ***", Part, "", Function("f")),
        ];
        for (line, kind, pass, subject) in forms {
            let banner = Banner::parse(line).expect(line);
            assert_eq!((banner.kind, banner.pass, banner.subject), (kind, pass, subject), "{line}");
        }
        assert_eq!(Banner::parse("BISECT: running pass (26) simplifycfg on f"), None);
    }
}
