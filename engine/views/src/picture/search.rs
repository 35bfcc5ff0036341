//! Finds blocks and values by name.

use backedge_ir::{Body, Name, Printer, Value};
use backedge_protocol::{Match, Spot};
use backedge_timeline::Frame;

const MOST_MATCHES: usize = 12;

/// The names that hold `text`, in any case: those that are it first, then those that start with it.
pub(super) fn matches(frame: &Frame<'_>, text: &str) -> Vec<Match> {
    let text = text.trim().trim_start_matches('%').trim_end_matches(':').to_lowercase();
    if text.is_empty() {
        return Vec::new();
    }
    let removed = named(&frame.before).filter(|&value| !has(&frame.after, value)).map(|value| (&frame.before, value));
    let mut found: Vec<_> = (named(&frame.after).map(|value| (&frame.after, value)).chain(removed))
        .filter_map(|(body, value)| {
            let name = Printer::new(frame.context, body).value(value);
            let bare = name[1..].trim_matches('"').to_lowercase();
            Some(((bare.find(&text)? > 0, bare != text), body, value, name))
        })
        .collect();
    tiny_sort::stable::sort_by_key(&mut found, |(rank, ..)| *rank);
    let described = found.into_iter().map(|(_, body, value, name)| {
        let printer = Printer::new(frame.context, body);
        let (detail, spot) = match value {
            Value::Block(block) => ("block".to_owned(), Spot::Block(block.as_u32())),
            Value::Inst(inst) => {
                let detail = format!("{} in {}", body.opcode(inst).name(), printer.value(body.block_of(inst)));
                (detail, Spot::Inst(inst.as_u32()))
            }
            _ => match body.uses(value).map(|operand| operand.user).min() {
                Some(user) => {
                    (format!("parameter, used in {}", printer.value(body.block_of(user))), Spot::Inst(user.as_u32()))
                }
                None => ("unused parameter".to_owned(), Spot::Block(body.entry().as_u32())),
            },
        };
        Match { name, detail, spot }
    });
    described.take(MOST_MATCHES).collect()
}

/// The block or instruction that is printed as `name`.
pub(super) fn exactly(frame: &Frame<'_>, name: &str) -> Option<Spot> {
    let printer = Printer::new(frame.context, &frame.after);
    match named(&frame.after).find(|&value| printer.value(value) == name)? {
        Value::Block(block) => Some(Spot::Block(block.as_u32())),
        value => value.as_inst().map(|inst| Spot::Inst(inst.as_u32())),
    }
}

/// The blocks, then the parameters and the instructions that have results.
fn named(body: &Body) -> impl Iterator<Item = Value> {
    let insts = body.blocks().flat_map(|block| body.insts(block)).filter(|&inst| body.name(inst) != Name::None);
    body.blocks().map(Value::from).chain(body.args().map(Value::from)).chain(insts.map(Value::from))
}

fn has(body: &Body, value: Value) -> bool {
    match value {
        Value::Block(block) => body.has_block(block),
        Value::Inst(inst) => body.has_inst(inst),
        _ => true,
    }
}
