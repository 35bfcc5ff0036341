//! A pipeline and a target in the words of LLVM 22's `opt`, and where those fall short.

use backedge_pipeline::{Invocation, Pipeline, Setting, Stage, Transform, presets};
use backedge_protocol::TargetChoice;

use super::shell_word;

/// The parameters that `opt` reads in a pipeline as we write them.
const IN_PIPELINE: [(&str, &str); 12] = [
    ("early-cse", "memssa"),
    ("function-attrs", "skip-non-recursive-function-attrs"),
    ("gvn", "pre load-pre split-backedge-load-pre memdep memoryssa"),
    ("hardware-loops", "force-hardware-loops force-hardware-loop-phi hardware-loop-counter-bitwidth"),
    ("inline", "only-mandatory"),
    ("instcombine", "max-iterations verify-fixpoint"),
    ("licm", "allowspeculation"),
    ("loop-rotate", "header-duplication prepare-for-lto"),
    ("loop-unroll", "level partial runtime upperbound peeling profile-peeling full-unroll-max"),
    ("mldst-motion", "split-footer-bb"),
    ("simple-loop-unswitch", "trivial nontrivial"),
    (
        "simplifycfg",
        "bonus-inst-threshold forward-switch-cond switch-range-to-icmp switch-to-arithmetic switch-to-lookup keep-loops \
         hoist-common-insts hoist-loads-stores-with-cond-faulting sink-common-insts speculate-blocks \
         simplify-cond-branch speculate-unpredictables",
    ),
];

/// The parameters that are options of `opt`, and so hold for every run of the pass.
const AS_OPTION: [(&str, &str, &str); 9] = [
    ("indvars", "widen", "indvars-widen-indvars"),
    ("inline", "threshold", "inline-threshold"),
    ("jump-threading", "threshold", "jump-threading-threshold"),
    ("jump-threading", "across-loop-headers", "jump-threading-across-loop-headers"),
    ("loop-rotate", "max-header-size", "rotation-max-header-size"),
    ("simple-loop-unswitch", "threshold", "unswitch-threshold"),
    ("simplifycfg", "phi-node-folding-threshold", "phi-node-folding-threshold"),
    ("simplifycfg", "two-entry-phi-node-folding-threshold", "two-entry-phi-node-folding-threshold"),
    ("simplifycfg", "speculate-one-expensive-inst", "speculate-one-expensive-inst"),
];

/// The loop passes that cannot share an adaptor with `licm`, since they do not keep MemorySSA.
const WITHOUT_MEMORY_SSA: [&str; 2] = ["loop-unroll-full", "loop-interchange"];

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
            let setting = written(option.name, value);
            if setting != "hints=copy-always" {
                self.note(format!(
                    "opt has no `options<{setting}>`, which is historic; it behaves as LLVM does today."
                ));
            }
        }
        let mut elements: Vec<_> = pipeline.stages.iter().flat_map(|stage| self.stage(stage)).collect();
        if elements.iter().any(|element| element.1 == "codegenprepare") {
            // It crashes without this analysis.
            elements.insert(0, (Unit::Module, "require<profile-summary>".into()));
        }
        let has_only_functions = elements.iter().all(|element| element.0 == Unit::Function);
        nested(&elements, if has_only_functions { Unit::Function } else { Unit::Module })
    }

    fn stage(&mut self, stage: &Stage) -> Vec<Element> {
        match stage {
            Stage::Function(invocation) => {
                let unit = match (invocation.pass.name, invocation.pass.transform) {
                    ("always-inline", _) => Unit::Module,
                    (_, Transform::BottomUp(_)) => Unit::CallGraph,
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
        let mut adaptors: Vec<Vec<(&str, String)>> = Vec::new();
        for invocation in passes {
            let (name, Some(text)) = (invocation.pass.name, self.pass(invocation)) else { continue };
            let clashes =
                |one: &str, other: &str| one == "loop-unroll" || one == "licm" && WITHOUT_MEMORY_SSA.contains(&other);
            let last = adaptors.last().map_or(&[][..], Vec::as_slice);
            let rival = last.iter().map(|pass| pass.0).find(|other| clashes(name, other) || clashes(other, name));
            if let Some(rival) = rival {
                self.note(format!(
                    "opt cannot run `{name}` in one `loop(...)` with `{rival}`, so the adaptor is split."
                ));
            }
            match adaptors.last_mut().filter(|_| rival.is_none()) {
                Some(adaptor) => adaptor.push((name, text)),
                None => adaptors.push(vec![(name, text)]),
            }
        }
        let written = |adaptor: Vec<(&str, String)>| {
            let (names, texts): (Vec<_>, Vec<_>) = adaptor.into_iter().unzip();
            match names[..] {
                // In LLVM it is a function pass.
                ["loop-unroll"] => texts.concat(),
                _ => format!("{}({})", if names.contains(&"licm") { "loop-mssa" } else { "loop" }, texts.join(",")),
            }
        };
        adaptors.into_iter().map(|adaptor| (Unit::Function, written(adaptor))).collect()
    }

    /// `None` if it is left out.
    fn pass(&mut self, Invocation { pass, settings, .. }: &Invocation) -> Option<String> {
        let name = pass.name;
        let why_not = match pass.transform {
            Transform::Move(_) => "is a move by hand, which opt does not have",
            Transform::Missing => "is skipped by Backedge",
            _ if name == "spec-phis" => "was removed in LLVM 13",
            _ => "",
        };
        if !why_not.is_empty() {
            self.note(format!("`{name}` {why_not}, so it is left out."));
            return None;
        }
        let known = IN_PIPELINE.iter().find(|it| it.0 == name).map_or("", |it| it.1);
        let mut words = Vec::new();
        for (parameter, value) in settings.iter() {
            let is_default = value == parameter.default;
            let word = written(parameter.name, value);
            if let Some(&(.., option)) = AS_OPTION.iter().find(|it| (it.0, it.1) == (name, parameter.name)) {
                self.option(option, value, is_default);
            } else if word == "no-verify-fixpoint" || name == "sroa" && !is_default {
                // The first is our default, but not that of a pipeline given to opt.
                words.push(word);
            } else if is_default {
            } else if known.split(' ').any(|known| known == parameter.name)
                && !matches!(&*word, "level=Os" | "level=Oz")
            {
                words.push(shortened(parameter.name, word));
            } else {
                self.note(format!("opt has no `{name}<{word}>`, so that parameter is left out."));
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

fn written(name: &str, value: Setting) -> String {
    match value {
        Setting::Flag(true) => name.into(),
        Setting::Flag(false) => format!("no-{name}"),
        Setting::Number(number) => format!("{name}={number}"),
        Setting::Choice { chosen, .. } => format!("{name}={chosen}"),
    }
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
