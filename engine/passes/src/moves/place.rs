//! How a move names its function and blocks in a pipeline's text: `<@f;%from;%to>`.

use std::fmt::{self, Display, Formatter};

use backedge_ir::{Block, Body, Context, Name, Printer};

/// What would end a word of a pipeline, or a shell's quotation. In a quoted name each is written as LLVM's `\HH`.
const RESERVED: [char; 8] = [' ', '\'', '(', ')', ',', ';', '<', '>'];

/// Where a move is made.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Place {
    /// Without one, the move is made in every function.
    pub(super) function: Option<Label>,
    /// A loop's header, or the two ends of an edge.
    pub(super) blocks: Vec<Label>,
    /// Which of several edges between the same blocks is meant, from 1. Without it, all are.
    pub(super) only: Option<usize>,
}

/// The name of a function or block, with its `@` or `%`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Label(pub String);

impl Place {
    /// `blocks` of `body`, by the names that they have there.
    pub fn of(context: &Context, body: &Body, blocks: &[Block], only: Option<usize>) -> Self {
        let printer = Printer::new(context, body);
        Self {
            function: Some(Label::of(context.global_text(body.function()))),
            blocks: blocks.iter().map(|&block| Label::of(printer.value(block))).collect(),
            only,
        }
    }

    /// Reads the words between `<` and `>`, which have to name `block_count` blocks.
    pub(super) fn read(words: &[&str], block_count: usize) -> Option<Self> {
        let mut words = words.iter().copied().peekable();
        let mut label = |sigil| words.next_if(|word| Label::is_one(word, sigil)).map(|word| Label(word.into()));
        let function = label('@');
        let blocks = (0..block_count).map(|_| label('%')).collect::<Option<_>>()?;
        let only = match words.next() {
            Some(number) if block_count == 2 => Some(number.parse().ok().filter(|&number| number > 0)?),
            Some(_) => return None,
            None => None,
        };
        words.next().is_none().then_some(Self { function, blocks, only })
    }

    /// Whether the move is meant for another function of the module than that of `body`.
    pub fn is_elsewhere(&self, context: &Context, body: &Body) -> bool {
        let Some(name) = self.function.as_ref().and_then(|label| label.name(context)) else { return false };
        let is_defined = |global| context.function(global).is_some_and(|function| function.is_defined);
        context[body.function()].name != name
            && context.globals.iter().any(|(global, data)| data.name == name && is_defined(global))
    }
}

impl Label {
    fn of(printed: String) -> Self {
        Self(RESERVED.iter().fold(printed, |text, &reserved| text.replace(reserved, &escaped(reserved))))
    }

    fn is_one(word: &str, sigil: char) -> bool {
        let Some(name) = word.strip_prefix(sigil) else { return false };
        let inside = unquoted(name).unwrap_or(name);
        !inside.is_empty() && !inside.contains('"')
    }

    /// `None` if nothing in the module was ever called so.
    pub fn name(&self, context: &Context) -> Option<Name> {
        let name = &self.0[1..];
        let Some(quoted) = unquoted(name) else {
            return name.parse().ok().map(Name::Number).or_else(|| context.symbols.find(name).map(Name::Text));
        };
        let restored = |part: &str| {
            RESERVED.iter().fold(part.to_owned(), |text, &it| text.replace(&escaped(it), it.encode_utf8(&mut [0; 4])))
        };
        // `\\20` is a backslash and two digits.
        let parts: Vec<_> = quoted.split(r"\\").map(restored).collect();
        context.symbols.find(&parts.join(r"\\")).map(Name::Text)
    }
}

fn unquoted(name: &str) -> Option<&str> {
    name.strip_prefix('"')?.strip_suffix('"')
}

fn escaped(character: char) -> String {
    format!("\\{:02X}", u32::from(character))
}

impl Display for Place {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        let labels = self.function.iter().chain(&self.blocks).map(|label| label.0.clone());
        let words: Vec<_> = labels.chain(self.only.map(|only| only.to_string())).collect();
        write!(formatter, "<{}>", words.join(";"))
    }
}
