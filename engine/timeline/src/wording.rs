//! Turning a reason into words.

use backedge_analysis::describe_hints;
use backedge_ir::{Body, Context, Name, Printer, Value};
use backedge_rewrite::{Event, Mark, Outcome, PassRun, Reason, Site, Word};

use crate::Remark;

/// `body` is any state of the function from the event on: what has been erased keeps its name.
pub(crate) fn remark(context: &Context, body: &Body, run: &PassRun, event: &Event) -> Remark {
    let words = Words { context, body };
    let site = match event.site {
        Site::Block(block) => words.value(block.into()),
        Site::Inst(inst) => words.value(inst.into()),
        Site::Edge(from, to) => format!("{} → {}", words.value(from.into()), words.value(to.into())),
    };
    let kind = event.reason.kind;
    let mut sentence = words.fill(kind.sentence, &event.reason);
    if let Outcome::Applied { marks, .. } = &event.outcome {
        sentence.extend(marks.iter().filter_map(|&mark| words.changed_hint(mark)));
    }
    Remark { pass: run.pass, kind: kind.id, site, title: words.fill(kind.title, &event.reason), sentence }
}

struct Words<'a> {
    context: &'a Context,
    body: &'a Body,
}

impl Words<'_> {
    fn fill(&self, template: &str, reason: &Reason) -> String {
        // Text and gaps alternate between the braces.
        let fill_gap = |name: &str| {
            let position = reason.kind.names.iter().position(|&known| known == name);
            self.word(reason.words[position.expect("the macro checks that each gap has a word")])
        };
        template
            .split(['{', '}'])
            .enumerate()
            .map(|(index, part)| if index % 2 == 0 { part.to_owned() } else { fill_gap(part) })
            .collect()
    }

    fn word(&self, word: Word) -> String {
        match word {
            Word::Value(value) => self.value(value),
            Word::Hint(node) => describe_hints(self.context, node),
            Word::Number(number) => number.to_string(),
            Word::Text(text) => text.to_owned(),
            Word::Phrase(text) => self.context[text].to_owned(),
            Word::Want(property, _) => property.noun().to_owned(),
        }
    }

    fn value(&self, value: Value) -> String {
        match value {
            Value::Inst(inst) if self.body[inst].name == Name::None => {
                let opcode = self.body.opcode(inst).name();
                format!("{} {opcode}", if opcode.starts_with(['a', 'i', 'u']) { "an" } else { "a" })
            }
            _ => Printer::new(self.context, self.body).value(value),
        }
    }

    fn changed_hint(&self, mark: Mark) -> Option<String> {
        if let Mark::HintUsed { new: Some(new), .. } = mark {
            return Some(format!(" The loop's hint becomes {}.", describe_hints(self.context, new)));
        }
        let Mark::HintDropped { hint, header } = mark else { return None };
        let hint = describe_hints(self.context, hint);
        Some(match header {
            Some(header) => format!(" This drops the hint {hint} of the loop at {}.", self.value(header.into())),
            None => format!(" The stranded hint {hint} goes with its branch."),
        })
    }
}
