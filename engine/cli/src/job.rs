//! The options that every command that runs passes takes.

use std::{borrow::Cow, fmt::Write, path::PathBuf, rc::Rc};

use anyhow::{Result, anyhow, ensure};
use backedge_ir::{Module, sym};
use backedge_paste::Paste;
use backedge_pipeline::{Invocation, MOVES, PASSES, Pipeline, presets};
use backedge_targets::TargetChoice;
use backedge_timeline::Recording;
use backedge_views::session;

use crate::{
    files,
    input::{self, Reading},
    wording::counted,
};

/// An input, a pipeline and a target.
#[derive(clap::Args)]
pub struct Job {
    /// The LLVM IR to read, or - for standard input
    #[arg(default_value = "-")]
    pub file: PathBuf,
    /// The pipeline, such as 'mem2reg,loop(loop-rotate)'
    #[arg(short, long, default_value = "", hide_default_value = true)]
    pub passes: String,
    /// Options and a default pipeline by name, such as d5539/leave-behind
    #[arg(long, value_name = "NAME")]
    pub preset: Option<String>,
    /// The target triple [default: the module's own]
    #[arg(long, value_name = "TRIPLE")]
    pub mtriple: Option<String>,
    /// The target CPU [default: each function's own]
    #[arg(long, value_name = "CPU")]
    pub mcpu: Option<String>,
    /// Target features, such as +m,+zbb
    #[arg(long, value_name = "FEATURES", allow_hyphen_values = true)]
    pub mattr: Vec<String>,
    /// Remove optnone, which blocks every pass, from the input's functions
    #[arg(long)]
    pub remove_optnone: bool,
    #[command(flatten)]
    pub reading: Reading,
}

/// What there is to show of an input.
pub enum Loaded {
    Job(Box<(Module, Pipeline)>),
    /// One step for each function that a diff changes.
    Change(Vec<Rc<Recording>>),
}

impl Job {
    pub fn pipeline(&self) -> Result<Pipeline> {
        let base = self.preset.as_deref().map(Pipeline::of_preset).transpose()?;
        if let Some(base) = base.clone().filter(|_| self.passes.is_empty()) {
            return Ok(base);
        }
        parse_pipeline(&self.passes, &base.unwrap_or_default())
    }

    pub fn target(&self) -> TargetChoice {
        TargetChoice {
            triple: self.mtriple.clone().unwrap_or_default(),
            cpu: self.mcpu.clone().unwrap_or_default(),
            features: self.mattr.join(","),
        }
    }

    /// Whether any pipeline was given.
    pub fn has_passes(&self) -> bool {
        !self.passes.is_empty() || self.preset.is_some()
    }

    /// The input's text, with the changes that were asked for, and the IR in it.
    pub fn read(&self) -> Result<(Cow<'static, str>, Paste)> {
        let text = files::read_text(&self.file)?;
        let text = if self.remove_optnone { backedge_ir::remove_optnone(&text).into() } else { text };
        let paste = self.reading.parse(&self.file, &text)?;
        if !self.has_passes() {
            input::note_offers(&self.file, &text);
        } else if paste.sides.is_some() && self.reading.side.is_none() {
            input::note(
                &self.file,
                None,
                "The passes run on the side before the change; --side=after takes the other.",
            );
        }
        Ok((text, paste))
    }

    /// The verified input, set to the target, and the pipeline. Says so if `optnone` will block that.
    pub fn load(&self) -> Result<(Module, Pipeline)> {
        let pipeline = self.pipeline()?;
        Ok(self.prepare(self.read()?.1.module, pipeline))
    }

    /// Like [`load`](Self::load), but a diff for which no passes or side are chosen gives its own change of
    /// `function`, or of all.
    pub fn load_or_change(&self, function: Option<&str>) -> Result<Loaded> {
        let (pipeline, (_, Paste { module, sides, .. })) = (self.pipeline()?, self.read()?);
        let Some(sides) = sides.filter(|_| !self.has_passes() && self.reading.side.is_none()) else {
            return Ok(Loaded::Job(self.prepare(module, pipeline).into()));
        };
        let is_wanted = |name: &str| function.is_none_or(|wanted| wanted.trim_start_matches('@') == name);
        let changes = session::changes(&sides).into_iter().filter(|(name, _)| is_wanted(name));
        let recordings: Vec<_> = changes.map(|(_, recording)| recording).collect();
        ensure!(!recordings.is_empty(), "the diff does not change {}", function.unwrap_or("the body of any function"));
        Ok(Loaded::Change(recordings))
    }

    /// Sets the target, and says what will not go as the options suggest.
    fn prepare(&self, mut module: Module, pipeline: Pipeline) -> (Module, Pipeline) {
        let pipeline = if input::is_fragment(&module) { Pipeline::default() } else { pipeline };
        tell(&set_target(&mut module, &self.target(), &pipeline));
        (module, pipeline)
    }
}

/// Gives a note on each thing that will not go as the options suggest.
pub fn set_target(module: &mut Module, target: &TargetChoice, pipeline: &Pipeline) -> Vec<String> {
    target.apply(&mut module.context);
    let mut notes = Vec::new();
    if let Some(unknown) = target.unknown_part(&module.context) {
        notes.push(format!("there are no costs for `{unknown}`, so the generic ones are used"));
    }
    if module.bodies.iter().any(|body| session::lacks_x86(pipeline, &module.context, body.function())) {
        notes.push("the option `costs` reprices only x86; choose it with -mtriple=x86_64".into());
    }
    if let skipped @ [_, ..] = &pipeline.skipped()[..] {
        notes.push(format!("these passes of LLVM are missing here, and skipped: {}", skipped.join(", ")));
    }
    let blocked =
        module.bodies.iter().filter(|body| module.context.function_has(body.function(), sym::OPTNONE)).count();
    if blocked > 0 && !pipeline.stages.is_empty() {
        notes.push(format!(
            "optnone blocks the passes in {}; --remove-optnone removes it",
            counted(blocked, "function")
        ));
    }
    notes
}

pub fn tell(notes: &[String]) {
    notes.iter().for_each(|note| eprintln!("backedge: note: {note}"));
}

/// An error points at its place in `text`.
pub fn parse_pipeline(text: &str, base: &Pipeline) -> Result<Pipeline> {
    Pipeline::parse_over(text, base).map_err(|error| {
        let [indent, width] = [0..error.span.start, error.span.clone()].map(|span| text[span].chars().count());
        anyhow!("in the pipeline: {error}\n  {text}\n  {}{}", " ".repeat(indent), "^".repeat(width.max(1)))
    })
}

/// The table of passes, for `--help`.
pub fn pass_help() -> String {
    let mut help = "Passes:\n".to_owned();
    let width = PASSES.iter().map(|pass| pass.name.len()).max().unwrap_or_default() + 2;
    for pass in PASSES {
        writeln!(help, "  {:<width$}{}", pass.name, pass.summary).expect("a string takes any text");
        if !pass.parameters.is_empty() {
            writeln!(help, "  {:<width$}defaults: {:#}", "", Invocation::of(pass)).expect("a string takes any text");
        }
    }
    help.push_str("\nMoves, which name a place, as in split-edge<@f;%from;%to> or rotate-loop<@f;%header>:\n");
    for pass in &MOVES {
        writeln!(help, "  {:<width$}{}", pass.name, pass.summary).expect("a string takes any text");
    }
    help.push_str("\nPresets:\n");
    for preset in presets() {
        writeln!(help, "  {:<40}{}", preset.name, preset.summary).expect("a string takes any text");
    }
    help
}
