//! The `key: value` lines of a `show` block.

use backedge_pipeline::Pipeline;
use backedge_protocol::{About, Claim, Cue, Landmark, LessonError, Passage, Rival, Side, Specimen, TargetChoice, View};

use crate::claim::{self, Statement};

const KEYS: &str = "ir, function, passes, target, against, against-target, step, decline, view, arguments, open, \
                    select, highlight, check, before, end, B, says, opt and llvm";

/// What is needed only until the block has been read.
#[derive(Default)]
struct Draft {
    view: Option<View>,
    against: Option<String>,
    against_target: Option<TargetChoice>,
    opt: Option<String>,
}

/// Sets up `passage` as `body` says. The IR, function, passes and target stay as they were unless it names them.
pub(super) fn apply(body: &str, first: u32, specimens: &[Specimen], passage: &mut Passage) -> Result<(), LessonError> {
    passage.cue = Cue { line: first, ..Cue::default() };
    passage.panels.clear();
    let mut draft = Draft::default();
    for (line, text) in (first..).zip(body.lines()).filter(|(_, text)| !text.trim().is_empty()) {
        apply_line(text, line, specimens, passage, &mut draft).map_err(|message| LessonError { line, message })?;
    }
    let settings = &mut passage.settings;
    settings.rival = (draft.against.is_some() || draft.against_target.is_some()).then(|| Rival {
        side: Side::B,
        pipeline: draft.against.unwrap_or_else(|| settings.pipeline.clone()),
        target: draft.against_target.unwrap_or_else(|| settings.target.clone()),
    });
    let compares = settings.rival.is_some() && passage.cue.landmark == Landmark::Input;
    passage.view = draft.view.unwrap_or(if compares { View::Comparison } else { View::Graph });
    Ok(())
}

fn apply_line(
    text: &str,
    line: u32,
    specimens: &[Specimen],
    passage: &mut Passage,
    draft: &mut Draft,
) -> Result<(), String> {
    let (key, value) = text.split_once(':').ok_or("each line of a show block reads `key: value`")?;
    let value = value.trim().replace(" -> ", " → ");
    let list = || value.split(',').map(|item| item.trim().to_owned()).collect::<Vec<_>>();
    let cue = &mut passage.cue;
    match key.trim() {
        "ir" => {
            let position = specimens.iter().position(|specimen| specimen.name == value);
            passage.specimen = position.ok_or_else(|| format!("no block is fenced as `llvm {value}`"))?;
        }
        "function" => passage.settings.function = Some(value.trim_start_matches('@').into()),
        "passes" => passage.settings.pipeline = pipeline(value)?,
        "target" => passage.settings.target = target(&value),
        "against" => draft.against = Some(pipeline(value)?),
        "against-target" => draft.against_target = Some(target(&value)),
        "step" => (cue.line, cue.landmark) = (line, landmark(&value, false)?),
        "decline" => (cue.line, cue.landmark) = (line, landmark(&value, true)?),
        "view" => draft.view = Some(view(&value)?),
        "arguments" => cue.trial.arguments = list(),
        "open" if list().iter().all(|panel| ["ir", "steps", "timeline"].contains(&&**panel)) => passage.panels = list(),
        "open" => return Err("the panels are ir, steps and timeline".into()),
        "select" => cue.select = Some(value),
        "highlight" => cue.highlight = list(),
        "opt" => draft.opt = Some(value),
        key => cue.claims.push(claim(key, value, line, draft)?),
    }
    Ok(())
}

fn claim(key: &str, text: String, line: u32, draft: &Draft) -> Result<Claim, String> {
    let about = match key {
        "says" if text.is_empty() => return Err("says needs some of the step's words".into()),
        "says" => return Ok(Claim { line, about: About::Words, text }),
        "check" => About::After,
        "before" => About::Before,
        "end" => About::End,
        "B" => About::Rival,
        "llvm" => About::Llvm(draft.opt.clone().ok_or("an opt line with its arguments comes before this one")?),
        _ => return Err(format!("`{key}` is no key of a show block. The keys are {KEYS}")),
    };
    if !matches!(claim::parse(&text)?.statement, Statement::Function(_)) && about != About::After {
        return Err("this claim is about the whole run, so its key is `check`".into());
    }
    Ok(Claim { line, about, text })
}

fn pipeline(text: String) -> Result<String, String> {
    Pipeline::parse(&text).map_err(|error| format!("in the pipeline: {}", error.message))?;
    Ok(text)
}

/// `TRIPLE CPU +FEATURES`, of which the last two, or all, may be left out.
fn target(text: &str) -> TargetChoice {
    let (features, names): (Vec<_>, Vec<_>) = text.split_whitespace().partition(|word| word.starts_with(['+', '-']));
    let name = |position: usize| names.get(position).copied().unwrap_or_default().into();
    TargetChoice { triple: name(0), cpu: name(1), features: features.join(",") }
}

/// `PASS SITE #N`, of which the last two may be left out.
fn landmark(text: &str, is_decline: bool) -> Result<Landmark, String> {
    let (text, number) = text.rsplit_once(" #").unwrap_or((text, "1"));
    let occurrence = number.parse::<u32>().ok().and_then(|number| number.checked_sub(1));
    let occurrence = occurrence.ok_or("a number from 1 on follows the #")?;
    Ok(match text.split_once(' ').unwrap_or((text, "")) {
        ("input", "") if !is_decline => Landmark::Input,
        ("last", "") if !is_decline => Landmark::Last,
        (pass, _) if !pass.starts_with(char::is_alphabetic) => {
            return Err("a step is named by its pass and site, such as `licm %x`, or is `input` or `last`".into());
        }
        (pass, site) => Landmark::Entry { is_decline, pass: pass.into(), site: site.trim().into(), occurrence },
    })
}

fn view(word: &str) -> Result<View, String> {
    Ok(match word {
        "graph" => View::Graph,
        "diff" => View::Diff,
        "dominators" => View::Dominators,
        "loops" => View::Loops,
        "run" => View::Run,
        _ => return Err("the views are graph, diff, dominators, loops and run".into()),
    })
}
