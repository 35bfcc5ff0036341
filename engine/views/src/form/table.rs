//! The checklist of each loop over some consecutive states.

use backedge_protocol::{Checklist, ChecklistRow, FormColumn, LoopForm};

use super::state::{LoopFacts, LoopState, Property};

/// The most loops that get a checklist.
const MOST_LOOPS: usize = 32;

/// One state, and the step that led to it.
pub(super) struct Column {
    pub heading: FormColumn,
    pub pass: &'static str,
    pub state: LoopState,
}

/// One loop through time: its index in each column where it exists.
type Thread = Vec<Option<usize>>;

/// `current` is the index of the column that is on screen.
pub(super) fn table(columns: &[Column], current: usize) -> LoopForm {
    let mut threads = threads(columns);
    let signature = |thread: &Thread, column: usize| {
        let facts = &columns[column].state.loops[thread[column]?];
        Some((&facts.form, &facts.hints, facts.blocks))
    };
    let verdicts = |thread: &Thread, column: usize| {
        let facts = &columns[column].state.loops[thread[column]?];
        Some((Property::ALL.iter().map(|&property| facts.has(property)).collect::<Vec<_>>(), &facts.hints))
    };
    let previous = current.saturating_sub(1);
    threads.sort_by_cached_key(|thread| {
        let same_verdicts = verdicts(thread, previous) == verdicts(thread, current);
        let same_roles = signature(thread, previous) == signature(thread, current);
        (same_verdicts, same_roles, thread[current].unwrap_or(usize::MAX))
    });
    LoopForm {
        columns: columns.iter().map(|column| column.heading.clone()).collect(),
        loops: threads.iter().take(MOST_LOOPS).map(|thread| checklist(columns, thread, current)).collect(),
        omitted: threads.len().saturating_sub(MOST_LOOPS) as u32,
    }
}

fn threads(columns: &[Column]) -> Vec<Thread> {
    let mut threads: Vec<Thread> = Vec::new();
    // For each loop of the previous column, its thread.
    let mut previous: Vec<usize> = Vec::new();
    for (index, column) in columns.iter().enumerate() {
        let mut inherited = vec![None; column.state.loops.len()];
        if index > 0 {
            for (&thread, successor) in previous.iter().zip(columns[index - 1].state.successors_in(&column.state)) {
                successor.into_iter().for_each(|successor| inherited[successor] = Some(thread));
            }
        }
        previous.clear();
        for (own, thread) in inherited.into_iter().enumerate() {
            let thread = thread.unwrap_or(threads.len());
            threads.resize(threads.len().max(thread + 1), vec![None; columns.len()]);
            threads[thread][index] = Some(own);
            previous.push(thread);
        }
    }
    threads
}

fn checklist(columns: &[Column], thread: &Thread, current: usize) -> Checklist {
    let facts: Vec<Option<&LoopFacts>> =
        columns.iter().zip(thread).map(|(column, &own)| Some(&column.state.loops[own?])).collect();
    let cells = |holds: &dyn Fn(&LoopFacts) -> bool| facts.iter().map(|facts| facts.map(holds)).collect::<Vec<_>>();
    let mut rows: Vec<ChecklistRow> = (Property::ALL.iter())
        .map(|&property| {
            let cells = cells(&|facts| facts.has(property));
            let remark = remark(columns, &cells, |_| "broken");
            ChecklistRow { name: property.name().into(), meaning: property.meaning().into(), cells, remark }
        })
        .collect();

    let strays = |column: usize| {
        columns[column]
            .state
            .stranded
            .iter()
            .filter(move |stranded| thread[column].is_some() && stranded.within == thread[column])
    };
    let mut hints: Vec<&String> =
        facts.iter().flatten().flat_map(|facts| facts.hints.iter().chain(&facts.partial_hints)).collect();
    hints.extend((0..columns.len()).flat_map(strays).map(|stranded| &stranded.hint));
    hints.sort_unstable();
    hints.dedup();
    for hint in hints {
        let cells = cells(&|facts| facts.hints.contains(hint));
        let stray = |column: usize| strays(column).find(|stranded| stranded.hint == *hint);
        let mut remark = remark(columns, &cells, |column| if stray(column).is_some() { "stranded" } else { "lost" });
        if remark.is_empty() && cells[current] == Some(false) {
            remark =
                stray(current).map_or("on only some latches".into(), |stray| format!("stranded on {}", stray.block));
        }
        let meaning = "Every latch carries this hint in the same !llvm.loop node; otherwise passes do not see it.";
        rows.push(ChecklistRow { name: format!("Hint: {hint}"), meaning: meaning.into(), cells, remark });
    }

    let nearest = facts[..=current].iter().rev().chain(&facts[current..]).flatten().next();
    let nearest = nearest.expect("a thread has a loop in some column");
    Checklist { header: nearest.header.clone(), depth: nearest.depth, rows }
}

/// Names the steps at which a row changes. `broken` says how the step of a column broke it.
fn remark(columns: &[Column], cells: &[Option<bool>], broken: impl Fn(usize) -> &'static str) -> String {
    let mut events = Vec::new();
    for (index, column) in columns.iter().enumerate().skip(1) {
        let verb = match (cells[index - 1], cells[index]) {
            (Some(true), Some(false)) => broken(index),
            (Some(false), Some(true)) if events.is_empty() => "established",
            (Some(false), Some(true)) => "restored",
            _ => continue,
        };
        events.push(format!("{verb} by {}, step {}", column.pass, column.heading.step));
    }
    events.join("; ")
}
