//! The settings of a version 1 link. They are apart from the protocol's types, which are free to change.

use backedge_protocol::{Bookmark, Case, Cursor, InputSource, Rival, Side, TargetChoice, Trial, View};
use serde::{Deserialize, Serialize};

use crate::{Caption, Permalink};

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Settings {
    #[serde(flatten)]
    run: Run,
    #[serde(skip_serializing_if = "Option::is_none")]
    function: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    at: Option<At>,
    view: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    against: Option<Against>,
    #[serde(skip_serializing_if = "Option::is_none")]
    input: Option<Input>,
    #[serde(flatten)]
    caption: Caption,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Input {
    sample: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    check: Option<u32>,
    arguments: Vec<String>,
}

impl Input {
    fn new(trial: &Trial) -> Self {
        let arguments = trial.arguments.clone();
        match trial.source {
            InputSource::Sample(sample) => Self { sample, check: None, arguments },
            InputSource::Check(step) => Self { sample: 0, check: Some(step), arguments },
        }
    }

    fn trial(self) -> Trial {
        let source = self.check.map_or(InputSource::Sample(self.sample), InputSource::Check);
        Trial { source, arguments: self.arguments }
    }
}

/// A pipeline and a target.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Run {
    passes: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    typed: Option<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    triple: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    cpu: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    features: String,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Against {
    side: String,
    #[serde(flatten)]
    run: Run,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct At {
    step: u32,
    decline: u32,
    pass: String,
    site: String,
    occurrence: u32,
    digest: String,
}

impl Run {
    fn new(typed: &str, expanded: &str, target: &TargetChoice) -> Self {
        let TargetChoice { triple, cpu, features } = target.clone();
        Self { passes: expanded.into(), typed: (typed != expanded).then(|| typed.into()), triple, cpu, features }
    }

    /// What [`new`](Self::new) was given.
    fn parts(self) -> (String, String, TargetChoice) {
        let Self { passes, typed, triple, cpu, features } = self;
        (typed.unwrap_or_else(|| passes.clone()), passes, TargetChoice { triple, cpu, features })
    }
}

impl Settings {
    pub(crate) fn of(link: &Permalink) -> Self {
        let at = link.bookmark.clone().map(|Bookmark { cursor, pass, site, occurrence, digest }| At {
            step: cursor.step,
            decline: cursor.decline,
            pass,
            site,
            occurrence,
            digest,
        });
        let view = match link.view {
            View::Graph => "graph",
            View::Diff => "diff",
            View::Dominators => "dominators",
            View::Loops => "loops",
            View::Run => "run",
            View::Comparison => "compare",
        };
        let against = link.case.rival.as_ref().map(|rival| Against {
            side: rival.side.letter().into(),
            run: Run::new(&rival.pipeline, &link.expanded_rival, &rival.target),
        });
        Self {
            run: Run::new(&link.case.pipeline, &link.expanded_pipeline, &link.case.target),
            function: link.case.function.clone(),
            at,
            view: view.into(),
            against,
            input: (link.trial != Trial::default()).then(|| Input::new(&link.trial)),
            caption: link.caption.clone(),
        }
    }

    pub(crate) fn with_ir(self, ir: String) -> Permalink {
        let Self { run, function, at, view, against, input, caption } = self;
        let (pipeline, expanded_pipeline, target) = run.parts();
        let rival = against.map(|Against { side, run }| {
            let (pipeline, expanded, target) = run.parts();
            (Rival { side: if side == "A" { Side::A } else { Side::B }, pipeline, target }, expanded)
        });
        let (rival, expanded_rival) = rival.unzip();
        let view = match &*view {
            "diff" => View::Diff,
            "dominators" => View::Dominators,
            "loops" => View::Loops,
            "run" => View::Run,
            "compare" if rival.is_some() => View::Comparison,
            _ => View::Graph,
        };
        Permalink {
            case: Case { ir, pipeline, target, function, rival },
            expanded_pipeline,
            expanded_rival: expanded_rival.unwrap_or_default(),
            bookmark: at.map(|At { step, decline, pass, site, occurrence, digest }| Bookmark {
                cursor: Cursor { step, decline },
                pass,
                site,
                occurrence,
                digest,
            }),
            view,
            trial: input.unwrap_or_default().trial(),
            caption: caption.within_limits(),
        }
    }
}
