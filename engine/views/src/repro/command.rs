//! A pipeline and a target in the words of LLVM 22's `opt`, and where those fall short.

use backedge_pipeline::{InOpt, Invocation, Pass, Pipeline, Setting, Stage, Trait, Transform, presets};
use backedge_protocol::TargetChoice;

use super::shell_word;

/// One run of passes, for either program.
pub(crate) struct Command {
    /// The arguments for `backedge opt`.
    own: Vec<String>,
    /// Those for `opt`.
    llvm: Vec<String>,
    /// Whether `backedge opt` makes the same of both.
    pub is_exact: bool,
    /// A sentence for each thing that `opt` cannot be told. They hold none of the user's names.
    pub gaps: Vec<String>,
}

impl Command {
    pub fn new(pipeline: &Pipeline, TargetChoice { triple, cpu, features }: &TargetChoice) -> Self {
        let mut translation = Translation::default();
        let level = level_of(pipeline);
        let theirs = level.clone().unwrap_or_else(|| translation.pipeline(pipeline));
        let Translation { options, mut gaps } = translation;
        let reads_back = Pipeline::parse(&theirs).is_ok_and(|it| it.to_string() == pipeline.to_string());
        if let Some(level) = &level {
            gaps.push(format!("LLVM's {level} also runs passes that Backedge lacks, such as the vectorisers."));
        }
        let target =
            [("mtriple", triple), ("mcpu", cpu), ("mattr", features)].into_iter().filter(|it| !it.1.is_empty());
        let arguments = |passes: String| {
            let option = |name, value: &str| format!("-{name}={}", shell_word(value));
            let passes = option("passes", if passes.is_empty() { "verify" } else { &passes });
            [passes].into_iter().chain(target.clone().map(|(name, value)| option(name, value))).collect::<Vec<_>>()
        };
        let (own, mut llvm) = (arguments(level.unwrap_or_else(|| pipeline.to_string())), arguments(theirs));
        llvm.extend(options.iter().map(|(name, value)| format!("-{name}={value}")));
        Self { own, llvm, is_exact: reads_back && options.is_empty(), gaps }
    }

    /// The options for `opt`, quoted for a shell.
    pub fn llvm_options(&self) -> String {
        self.llvm.join(" ")
    }

    /// Likewise for `backedge opt` and the other commands.
    pub fn own_options(&self) -> String {
        self.own.join(" ")
    }
}

/// Such as `default<O2>`.
fn level_of(pipeline: &Pipeline) -> Option<String> {
    let text = pipeline.to_string();
    let mut levels = presets().filter(|preset| !preset.name.contains('/'));
    let level = levels.find(|level| Pipeline::parse(level.pipeline).is_ok_and(|it| it.to_string() == text))?;
    Some(format!("default<{}>", level.name))
}

/// What a pass of LLVM runs on, from the largest unit to the smallest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Unit {
    Module,
    CallGraph,
    Function,
}

/// An element of `opt`'s pipeline.
type Element = (Unit, String);

#[derive(Default)]
struct Translation {
    options: Vec<(&'static str, String)>,
    gaps: Vec<String>,
}

impl Translation {
    fn note(&mut self, gap: String) {
        if !self.gaps.contains(&gap) {
            self.gaps.push(gap);
        }
    }

    fn pipeline(&mut self, pipeline: &Pipeline) -> String {
        for (option, value) in pipeline.options.iter().filter(|(option, value)| *value != option.default) {
            let setting = option.written(value);
            if setting != "hints=copy-always" {
                self.note(format!(
                    "opt has no `options<{setting}>`, which is historic; it behaves as LLVM does today."
                ));
            }
        }
        let mut elements: Vec<_> = pipeline.stages.iter().flat_map(|stage| self.stage(stage)).collect();
        if pipeline.invocations().any(|invocation| invocation.pass.has(Trait::NeedsProfileSummary)) {
            elements.insert(0, (Unit::Module, "require<profile-summary>".into()));
        }
        let has_only_functions = elements.iter().all(|element| element.0 == Unit::Function);
        nested(&elements, if has_only_functions { Unit::Function } else { Unit::Module })
    }

    fn stage(&mut self, stage: &Stage) -> Vec<Element> {
        match stage {
            Stage::Function(invocation) => {
                let unit = match invocation.pass.transform {
                    _ if invocation.pass.has(Trait::OnModuleInOpt) => Unit::Module,
                    Transform::BottomUp(_) => Unit::CallGraph,
                    _ => Unit::Function,
                };
                Vec::from_iter(self.pass(invocation).map(|text| (unit, text)))
            }
            Stage::Loops(passes) => self.loops(passes),
            Stage::BottomUp(stages) => {
                let inner: Vec<_> = stages.iter().flat_map(|stage| self.stage(stage)).collect();
                let runs = inner.chunk_by(|one, next| one.0 != Unit::Module && next.0 != Unit::Module);
                let element = |run: &[Element]| match run {
                    [only @ (Unit::Module, _)] => only.clone(),
                    _ => (Unit::Module, format!("cgscc({})", nested(run, Unit::CallGraph))),
                };
                runs.map(element).collect()
            }
        }
    }

    /// One adaptor, or several where LLVM cannot have these passes in one.
    fn loops(&mut self, passes: &[Invocation]) -> Vec<Element> {
        let clashes = |one: &Pass, other: &Pass| {
            one.has(Trait::OnFunctionInOpt) || one.has(Trait::NeedsMemorySsa) && other.has(Trait::LosesMemorySsa)
        };
        let mut adaptors: Vec<Vec<(&Pass, String)>> = Vec::new();
        for invocation in passes {
            let (pass, Some(text)) = (invocation.pass, self.pass(invocation)) else { continue };
            let last = adaptors.last().map_or(&[][..], Vec::as_slice);
            let rival = last.iter().map(|it| it.0).find(|other| clashes(pass, other) || clashes(other, pass));
            if let Some(rival) = rival {
                let [name, rival] = [pass.name, rival.name];
                self.note(format!(
                    "opt cannot run `{name}` in one `loop(...)` with `{rival}`, so the adaptor is split."
                ));
            }
            match adaptors.last_mut().filter(|_| rival.is_none()) {
                Some(adaptor) => adaptor.push((pass, text)),
                None => adaptors.push(vec![(pass, text)]),
            }
        }
        let written = |adaptor: Vec<(&Pass, String)>| {
            let (passes, texts): (Vec<_>, Vec<_>) = adaptor.into_iter().unzip();
            match &passes[..] {
                [only] if only.has(Trait::OnFunctionInOpt) => texts.concat(),
                all if all.iter().any(|pass| pass.has(Trait::NeedsMemorySsa)) => {
                    format!("loop-mssa({})", texts.join(","))
                }
                _ => format!("loop({})", texts.join(",")),
            }
        };
        adaptors.into_iter().map(|adaptor| (Unit::Function, written(adaptor))).collect()
    }

    /// `None` if it is left out.
    fn pass(&mut self, Invocation { pass, settings, .. }: &Invocation) -> Option<String> {
        let name = pass.name;
        let why_not = match pass.transform {
            Transform::Move(_) => Some("is a move by hand, which opt does not have".into()),
            Transform::Missing => Some("is skipped by Backedge".into()),
            _ => pass.traits.iter().find_map(|it| match it {
                Trait::RemovedIn(version) => Some(format!("was removed in LLVM {version}")),
                _ => None,
            }),
        };
        if let Some(why_not) = why_not {
            self.note(format!("`{name}` {why_not}, so it is left out."));
            return None;
        }
        let mut words = Vec::new();
        for (parameter, value) in settings.iter() {
            let is_default = value == parameter.default;
            let word = parameter.written(value);
            match parameter.in_opt {
                InOpt::Option(option) => self.option(option, value, is_default),
                // This is our default, but not that of a pipeline given to opt.
                _ if word == "no-verify-fixpoint" => words.push(word),
                _ if is_default => {}
                InOpt::Parameter if !matches!(&*word, "level=Os" | "level=Oz") => {
                    words.push(shortened(parameter.name, word))
                }
                _ => self.note(format!("opt has no `{name}<{word}>`, so that parameter is left out.")),
            }
        }
        Some(if words.is_empty() { name.into() } else { format!("{name}<{}>", words.join(";")) })
    }

    fn option(&mut self, name: &'static str, value: Setting, is_default: bool) {
        let value = match value {
            Setting::Flag(is_set) => is_set.to_string(),
            Setting::Number(number) => number.to_string(),
            Setting::Choice { chosen, .. } => chosen.into(),
        };
        match self.options.iter().find(|option| option.0 == name) {
            Some((_, first)) if *first != value => self.note(format!("`-{name}` holds for every run of its pass.")),
            None if !is_default => self.options.push((name, value)),
            _ => {}
        }
    }
}

/// `elements` inside an adaptor over `outer`, with those of a smaller unit in adaptors of their own.
fn nested(elements: &[Element], outer: Unit) -> String {
    let run = |run: &[Element]| {
        let texts = run.iter().map(|element| &*element.1).collect::<Vec<_>>().join(",");
        match run[0].0 {
            unit if unit == outer => texts,
            Unit::Function => format!("function({texts})"),
            _ => format!("cgscc({texts})"),
        }
    };
    elements.chunk_by(|one, next| one.0 == next.0).map(run).collect::<Vec<_>>().join(",")
}

/// `opt` writes `level=O3` as `O3`, and `partial=no` as `no-partial`.
fn shortened(name: &str, word: String) -> String {
    match word.split_once('=') {
        Some(("level", level)) => level.into(),
        Some((_, "yes")) => name.into(),
        Some((_, "no")) => format!("no-{name}"),
        _ => word,
    }
}
