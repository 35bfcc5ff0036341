//! The last case that ran, as what a bug report or a patch needs.

use backedge_ir::Printer;
use backedge_pipeline::{Invocation, Pipeline, Stage, pass_named};
use backedge_protocol::{Behaviour, Case, Cursor, Document, Effect, ExportForm, ExportWish, Side, TargetChoice};
use backedge_reduce::{Specimen, declare_unrelated};
use backedge_timeline::Timeline;

use super::{
    Session,
    export::file_stem,
    program::{Program, function_name},
    run::Run,
};
use crate::{
    only_timeline,
    repro::{Command, Report, Symptom, lit_test, record},
};

/// An input, and what each side runs on it.
struct Excerpt {
    input: Specimen,
    /// The side that is shown comes first.
    sides: Vec<(Pipeline, TargetChoice)>,
}

impl Session {
    /// `case` is the one that ran last; its IR is not looked at. Unless it names a function, all are exported.
    pub fn document(
        &mut self,
        case: &Case,
        cursor: Cursor,
        wish: ExportWish,
        link: Option<&str>,
    ) -> Result<Document, String> {
        let (program, run) = (self.program.as_ref().zip(self.run.as_mut()))
            .filter(|(_, run)| !run.timeline().is_imported())
            .ok_or("Only a case that runs Backedge's passes can be exported.")?;
        let (timeline, (_, cursor)) = (run.timeline(), run.resolve(cursor));
        let stem = file_stem(&timeline.context.global_text(timeline.function()));
        let stem = if stem.is_empty() { "case" } else { &stem };
        let document = |file_name, text| Document { file_name, text, ..Document::default() };
        if wish.form == ExportForm::Ir && !wish.pass_only {
            return Ok(document(
                format!("{stem}-step-{}.ll", cursor.step),
                run.module_at(&program.module.bodies, cursor),
            ));
        }
        if timeline.output().is_fragment() {
            return Err("These blocks are only part of a function, so no pass can run on them.".into());
        }
        let Excerpt { input, sides } =
            if wish.pass_only { one_pass(program, run, case, cursor)? } else { whole(program, timeline, case)? };
        let mut commands: Vec<_> = sides.iter().map(|(pipeline, target)| Command::new(pipeline, target)).collect();
        if case.side() == Some(Side::B) {
            commands.reverse();
        }
        let (file_name, opt_options) =
            (format!("{stem}.ll"), commands.iter().map(Command::llvm_options).collect::<Vec<_>>());
        let mut notes: Vec<_> = commands.iter().flat_map(|command| command.gaps.clone()).collect();
        notes.extend(overridden_cpu(&input, &sides));
        notes.dedup();
        Ok(match wish.form {
            ExportForm::Ir => document(file_name, input.text),
            ExportForm::LitTest => {
                let (text, mut notes) = lit_test(&input, &sides[0].0, &sides[0].1);
                notes.extend(overridden_cpu(&input, &sides[..1]));
                Document { notes, ..document(file_name, text) }
            }
            ExportForm::OptCommand => {
                let text = opt_options.iter().map(|options| format!("opt -S {options} {file_name}\n")).collect();
                Document { file_name: format!("{stem}.sh"), text, notes, opt_options }
            }
            ExportForm::CompilerExplorer => Document { file_name, text: input.text, notes, opt_options },
            ExportForm::Markdown => {
                let (finding, change) = run.finding(program, cursor);
                let report =
                    Report { finding, change, file_name: &file_name, input: &input.text, commands: &commands, link };
                document(format!("{stem}.md"), report.markdown())
            }
        })
    }

    /// The first step of the last run that harms a hint, or else a loop's form.
    pub fn first_harm(&mut self) -> Option<u32> {
        let run = self.run.as_mut()?;
        run.chronicle.finish(only_timeline(&run.recording));
        let harms = run.chronicle.harms();
        harms.iter().find(|harm| harm.finding.mishap.is_some()).or(harms.first()).map(|harm| harm.step as u32)
    }
}

fn parsed(pipeline: &str) -> Result<Pipeline, String> {
    Pipeline::parse(pipeline).map_err(|error| format!("In the pipeline: {error}"))
}

/// The functions that the chosen one does not lead to are left out, unless its steps depend on them.
fn whole(program: &Program, timeline: Timeline<'_>, case: &Case) -> Result<Excerpt, String> {
    let rival = case.rival.as_ref().map(|rival| (&rival.pipeline, &rival.target));
    let sides = [(&case.pipeline, &case.target)].into_iter().chain(rival);
    let sides =
        sides.map(|(pipeline, target)| Ok((parsed(pipeline)?, target.clone()))).collect::<Result<_, String>>()?;
    let alone = case.function.as_ref().and_then(|_| {
        let mut module = program.module.clone();
        declare_unrelated(&mut module, timeline.function());
        let alone = Specimen::pruned(&module)?;
        let wanted = Symptom { function: function_name(timeline.context, timeline.output()), ..Symptom::default() };
        let again = record(&alone.module, &case.pipeline, &case.target, &wanted).ok()?;
        (only_timeline(&again).step_count() == timeline.step_count()).then_some(alone)
    });
    let input =
        alone.or_else(|| Specimen::of(&program.module)).ok_or("The module does not verify once it is printed.")?;
    Ok(Excerpt { input, sides })
}

/// The pass that acts at `cursor`, on the function as that run of the pass found it. The target is in the IR by then.
fn one_pass(program: &Program, run: &Run, case: &Case, cursor: Cursor) -> Result<Excerpt, String> {
    let timeline = run.timeline();
    let entry = run.resolve(cursor).0.checked_sub(1).map(|index| timeline.entry(index));
    let entry = entry.ok_or("No pass has run at the input. Go to a step first.")?;
    let first = timeline.entries().find(|other| other.run == entry.run).unwrap_or(entry);
    let text = run.module_at(&program.module.bodies, Cursor::at_step(first.steps_before as u32));
    let mut module = backedge_verify::read_verified(&text).map_err(|error| error.message)?;
    let name = function_name(timeline.context, timeline.output());
    let function = module.body_named(&name).ok_or("The function is gone.")?.function();
    let whole = Specimen::of(&module);
    declare_unrelated(&mut module, function);
    let input = Specimen::pruned(&module).or(whole).ok_or("The module does not verify once it is printed.")?;

    let (pipeline, pass) = (parsed(&case.pipeline)?, timeline.runs()[entry.run]);
    let stated = pipeline.invocations().nth(pass.position).filter(|_| !pass.is_implied).cloned();
    let invocation = stated.or_else(|| pass_named(pass.pass).map(Invocation::of)).ok_or("The pass is unknown.")?;
    let stage = Stage::of(invocation);
    Ok(Excerpt { input, sides: vec![(Pipeline { stages: vec![stage], ..pipeline }, TargetChoice::default())] })
}

fn overridden_cpu(input: &Specimen, sides: &[(Pipeline, TargetChoice)]) -> Option<String> {
    (sides.iter().any(|side| !side.1.cpu.is_empty()) && input.text.contains("\"target-cpu\"=")).then(|| {
        "In opt, a function's own `target-cpu` wins over `-mcpu`; in Backedge it is the other way round.".into()
    })
}

impl Run {
    /// The step at `cursor` in a few lines, and the function before and after it.
    fn finding(&mut self, program: &Program, cursor: Cursor) -> (Vec<String>, Option<[String; 2]>) {
        let timeline = only_timeline(&self.recording);
        let function = timeline.context.global_text(timeline.function());
        let Some(entry) = self.resolve(cursor).0.checked_sub(1).map(|index| timeline.entry(index)) else {
            return (vec![format!("{function}, before any pass has run")], None);
        };
        self.chronicle.finish(timeline);
        let (remark, report) = (timeline.remark(entry), self.chronicle.report(timeline, Some(entry)));
        let deed = entry.step.map_or("declines".into(), |step| format!("step {step}"));
        let mut lines = vec![format!("{function}, {} {deed}: {}", remark.pass, remark.title), remark.sentence];
        let harms = report.findings.iter().filter(|finding| finding.effect == Effect::Broke);
        lines.extend(harms.map(|finding| format!("✗ loop {}: {}", finding.header, finding.text)));
        lines.extend(report.cause.map(|cause| format!("← {}", cause.text)));
        let Some(step) = entry.step else { return (lines, None) };
        while self.referee.verdict(step).is_none() {
            self.referee.advance(timeline, &program.module.bodies, Some(step), u64::MAX);
        }
        let failed = self.referee.verdict(step).filter(|verdict| verdict.behaviour == Behaviour::Changed);
        if let Some(difference) = failed.and_then(|verdict| verdict.difference.as_ref()) {
            lines.push("≠ behaviour changed".into());
            lines.extend(difference.lines().map(|(name, text)| format!("  {name}: {text}")));
        }
        let text =
            |step| backedge_reduce::without_remarks(&Printer::new(timeline.context, &timeline.state(step)).function());
        (lines, Some([step - 1, step].map(text)))
    }
}
