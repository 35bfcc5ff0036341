//! The grammar of claims, which are short English sentences such as `%loop has no preheader`.

use std::cmp::Ordering;

use backedge_analysis::Property;

/// A claim, taken apart. Names have their `%`.
pub(crate) struct Sentence<'a> {
    /// Whether it has `no` or `not`.
    pub is_denied: bool,
    pub statement: Statement<'a>,
}

pub(crate) enum Statement<'a> {
    Function(Fact<'a>),
    /// The pass takes a step, at this site if one is given.
    Steps {
        pass: &'a str,
        site: String,
    },
    /// How side A compares with side B in a row of the comparison's table.
    Runs {
        row: &'static str,
        order: Ordering,
    },
    /// The Run view's call gives this, before and after the step.
    Returns(String),
}

/// Something about one state of a function.
pub(crate) enum Fact<'a> {
    Exists(&'a str),
    Role { block: &'a str, role: Role, of: Option<&'a str> },
    Dominates(&'a str, &'a str),
    Edge(&'a str, &'a str, EdgeKind),
    InBlock { value: &'a str, block: &'a str },
    InLoop { name: &'a str, header: &'a str },
    Property(&'a str, Property),
    Hint { header: &'a str, hint: &'a str },
    Stranded { block: &'a str, hint: &'a str },
    Trips { header: &'a str, count: String },
    Recurrence { value: &'a str, formula: String },
    Count(usize, Counted),
    Contains(&'a str),
}

#[derive(Clone, Copy)]
pub(crate) enum Role {
    Header,
    Latch,
    Preheader,
    Exiting,
    Exit,
    CycleEntry,
}

#[derive(Clone, Copy)]
pub(crate) enum EdgeKind {
    Any,
    Critical,
    Back,
}

#[derive(Clone, Copy)]
pub(crate) enum Counted {
    Blocks,
    Loops,
}

/// Reads `text`, in which arrows are already `→`.
pub(crate) fn parse(text: &str) -> Result<Sentence<'_>, String> {
    let (head, quoted) = match text.strip_suffix('"').and_then(|text| text.split_once('"')) {
        Some((head, quoted)) => (head, Some(quoted)),
        None => (text, None),
    };
    let is_denial = |word: &str| matches!(word, "no" | "not");
    let is_filler = |word: &str| matches!(word, "a" | "an" | "the" | "does") || is_denial(word);
    let words: Vec<_> = head.split_whitespace().filter(|word| !is_filler(word)).collect();
    let statement = match (&words[..], quoted) {
        (["IR", "has"], Some(quoted)) if !quoted.is_empty() => Some(Statement::Function(Fact::Contains(quoted))),
        (words, None) => about_run(words).or_else(|| fact(words).map(Statement::Function)),
        _ => None,
    };
    let statement = statement.ok_or_else(|| {
        format!("`{text}` is no claim. Claims read like `%loop has a preheader`; docs/course.md lists them")
    })?;
    Ok(Sentence { is_denied: head.split_whitespace().any(is_denial), statement })
}

fn about_run<'a>(words: &[&'a str]) -> Option<Statement<'a>> {
    Some(match *words {
        [pass, "takes", "step"] => Statement::Steps { pass, site: String::new() },
        [pass, "takes", "step", "at", ref site @ ..] => Statement::Steps { pass, site: site.join(" ") },
        ["A", "runs", "fewer", ref what @ .., "than", "B"] => {
            Statement::Runs { row: row(what)?, order: Ordering::Less }
        }
        ["A", "runs", "more", ref what @ .., "than", "B"] => {
            Statement::Runs { row: row(what)?, order: Ordering::Greater }
        }
        ["A", "runs", "as", "many", ref what @ .., "as", "B"] => {
            Statement::Runs { row: row(what)?, order: Ordering::Equal }
        }
        ["call", "returns", value] => Statement::Returns(format!("returns {value}")),
        _ => return None,
    })
}

fn row(words: &[&str]) -> Option<&'static str> {
    Some(match words {
        ["instructions"] => "Instructions run",
        ["branches"] => "Branches",
        ["conditional", "branches"] => "Conditional branches",
        ["loads"] => "Loads",
        ["stores"] => "Stores",
        ["cycles"] => "Cycles (a model)",
        _ => return None,
    })
}

fn fact<'a>(words: &[&'a str]) -> Option<Fact<'a>> {
    Some(match *words {
        ["IR", "has", number, "block" | "blocks"] => Fact::Count(number.parse().ok()?, Counted::Blocks),
        ["IR", "has", number, "loop" | "loops"] => Fact::Count(number.parse().ok()?, Counted::Loops),
        ["IR", "has", name] if name.starts_with('%') => Fact::Exists(name),
        [subject, ..] if !subject.starts_with('%') => return None,
        [above, "dominates" | "dominate", below] => Fact::Dominates(above, below),
        [from, "→", to, "is", "edge"] => Fact::Edge(from, to, EdgeKind::Any),
        [from, "→", to, "is", "critical"] => Fact::Edge(from, to, EdgeKind::Critical),
        [from, "→", to, "is", "back", "edge"] => Fact::Edge(from, to, EdgeKind::Back),
        [name, "is", "in", "loop", header] => Fact::InLoop { name, header },
        [value, "is", "in", block] if block.starts_with('%') => Fact::InBlock { value, block },
        [header, "has", "hint", hint] => Fact::Hint { header, hint },
        [block, "has", "stranded", "hint", hint] => Fact::Stranded { block, hint },
        [header, "has", "trip", "count", ref count @ ..] if !count.is_empty() => {
            Fact::Trips { header, count: count.join(" ") }
        }
        [value, "has", "recurrence", ref formula @ ..] if !formula.is_empty() => {
            Fact::Recurrence { value, formula: formula.join(" ") }
        }
        [block, "is", word, "of", header] => Fact::Role { block, role: role(&[word])?, of: Some(header) },
        [block, "is", ref words @ ..] if let Some(role) = role(words) => Fact::Role { block, role, of: None },
        [header, ref words @ ..] => Fact::Property(header, property(words)?),
        [] => return None,
    })
}

fn role(words: &[&str]) -> Option<Role> {
    Some(match words {
        ["header"] => Role::Header,
        ["latch"] => Role::Latch,
        ["preheader"] => Role::Preheader,
        ["exiting"] => Role::Exiting,
        ["exit"] => Role::Exit,
        ["cycle", "entry"] => Role::CycleEntry,
        _ => return None,
    })
}

fn property(words: &[&str]) -> Option<Property> {
    Some(match words {
        ["has", "preheader"] => Property::Preheader,
        ["has", "single", "latch"] => Property::SingleLatch,
        ["has", "dedicated", "exits"] => Property::DedicatedExits,
        ["is", "in", "LCSSA", "form"] => Property::Lcssa,
        ["is", "rotated"] => Property::Rotated,
        ["is", "countable"] => Property::Countable,
        ["is", "fit", "for", "hardware", "loop"] => Property::HardwareLoop,
        _ => return None,
    })
}
