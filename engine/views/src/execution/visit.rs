//! One pass through a block, in words.

use backedge_check::Side;
use backedge_interpreter::{Datum, Walk};
use backedge_ir::{Inst, Opcode, Printer};
use backedge_protocol::{Visit, VisitLine};
use rustc_hash::FxHashMap;

/// The most instructions of a block that are listed before its last.
const MOST_LINES: usize = 200;

/// The visit at `index` of `walk`.
pub(super) fn describe(side: Side<'_>, printer: &Printer<'_>, walk: &Walk, index: usize) -> Visit {
    let (context, body, outcome) = (side.program.context, side.body(), &walk.outcome);
    let visit = &walk.visits[index];
    let from = visit.edge.map(|edge| printer.value(edge.from));
    let ordinal = walk.visits[..=index].iter().filter(|other| other.block == visit.block).count();
    let mut heading = format!("{}, visit {ordinal}", printer.value(visit.block));
    heading.extend(from.as_ref().map(|from| format!(", from {from}")));

    let phis = visit.phis.iter().map(|input| (input.phi, &input.value));
    let values: FxHashMap<Inst, &Datum> = phis.chain(visit.values.iter().map(|(inst, value)| (*inst, value))).collect();
    let next = walk.visits.get(index + 1);
    let is_last = next.is_none() && !walk.is_cut_short;
    let mut insts: Vec<Inst> = body.insts(visit.block).collect();
    // A run that stops inside a block does not get to the rest of it.
    if let Some(stop) = insts.iter().position(|&inst| is_last && outcome.place == Some((side.function, inst))) {
        insts.truncate(stop + 1);
    }
    let last = insts.last().copied();
    let line = |inst: Inst| {
        let value = values.get(&inst).map(|value| outcome.value_text(context, body[inst].ty, value));
        let onward = match next {
            _ if Some(inst) != last => None,
            Some(next) => Some(format!("→ {}", printer.value(next.block))),
            None => is_last.then(|| outcome.ending_text(side.program)),
        };
        let result = value.into_iter().chain(onward).collect::<Vec<_>>().join(" ");
        let text = printer.inst(inst);
        let [code, taken, rest] = match &from {
            Some(from) if body.opcode(inst) == Opcode::Phi => around_input(text.trim(), from),
            _ => [text.trim(), "", ""],
        }
        .map(str::to_owned);
        VisitLine { code, taken, rest, result }
    };
    let omitted = insts.len().saturating_sub(MOST_LINES + 1);
    let mut lines: Vec<VisitLine> = insts[..insts.len() - 1 - omitted].iter().map(|&inst| line(inst)).collect();
    lines.extend((omitted > 0).then(|| VisitLine { code: format!("… {omitted} more"), ..VisitLine::default() }));
    lines.extend(last.map(line));
    Visit { heading, lines }
}

/// Cuts the text of a phi in three, around its input from the block called `from`.
fn around_input<'a>(phi: &'a str, from: &str) -> [&'a str; 3] {
    let close = format!(", {from}]");
    let Some(at) = phi.find(&close) else { return [phi, "", ""] };
    let (start, end) = (phi[..at].rfind('[').unwrap_or(at), at + close.len());
    [&phi[..start], &phi[start..end], &phi[end..]]
}
