//! A second look at the step check of an imported step.
//!
//! A timeline leaves out what the log says of callees, attributes and metadata, on which LLVM's passes rely. So two
//! states that agree are evidence, but two that differ count only if the dumps, read whole, differ too.

use std::rc::Rc;

use backedge_check::{Effort, check_modules};
use backedge_ir::{Context, Module, Repair, RepairKind, read_dump};
use backedge_log::{DIFF_PASS, Import, Log, Sight};
use backedge_protocol::{Behaviour, StepVerdict};

use super::timeline_of;
use crate::referee::{Reviewer, in_words};

/// What a referee needs to judge the steps of `import`.
pub(crate) fn reviewer(log: Rc<Log>, import: Rc<Import>) -> Reviewer {
    let sources = import.clone();
    Reviewer {
        obstacle: Box::new(move |step, states| {
            let source = &sources.sources[step];
            let is_whole = [source, &sources.sources[step - 1]].iter().all(|source| source.sight == Sight::Whole);
            if !is_whole || !source.shared_with.is_empty() {
                let why = "the log prints only part of the function here; -print-module-scope would print all of it";
                return Some(unknown(why));
            }
            let violation =
                states.iter().find_map(|body| backedge_verify::verify_body(timeline_of(&sources).context, body).err());
            violation.map(|violation| unknown(&format!("the function as read does not verify: {}", violation.message)))
        }),
        appeal: Box::new(move |step, verdict| {
            let source = &import.sources[step];
            let doubt = |why: &str| StepVerdict { difference: verdict.difference.clone(), ..unknown(why) };
            if source.is_interprocedural {
                return doubt("the versions differ, but the pass may rely on other functions");
            }
            let timeline = timeline_of(&import);
            let name = timeline.context.global_text(timeline.function());
            let [Some(before), Some(after)] = source.dumps.map(|dump| complete_module(log.printed_at(dump))) else {
                return doubt(match timeline.runs()[timeline.entry_of_step(step).run].pass {
                    DIFF_PASS => "the versions differ, but the change may rely on what the diff leaves undefined",
                    _ => {
                        "the versions differ, but the pass may rely on what the dump leaves out; \
                         -print-module-scope would print it"
                    }
                });
            };
            let verdicts = check_modules(&before, &after, Effort::QUICK, |it| before.context.global_text(it) == name);
            verdicts.into_iter().next().map_or(verdict.clone(), |it| in_words(it.verdict))
        }),
    }
}

fn unknown(why: &str) -> StepVerdict {
    StepVerdict { behaviour: Behaviour::Inconclusive, text: format!("behaviour unknown: {why}"), difference: None }
}

/// The module of a dump that defines all that it names.
pub(super) fn complete_module(text: &str) -> Option<Module> {
    use RepairKind::*;
    let is_gap = |repair: &Repair| {
        matches!(
            repair.kind,
            Fragment | UndefinedFunction | UndefinedVariable | UndefinedType | UndefinedAttributes | UndefinedMetadata
        )
    };
    let mut context = Context::default();
    let dump = read_dump(&mut context, text).ok().filter(|dump| !dump.repairs.iter().any(is_gap))?;
    let module = Module { context, bodies: dump.bodies };
    backedge_verify::verify_module(&module).ok().map(|()| module)
}
