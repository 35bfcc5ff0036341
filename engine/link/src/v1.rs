//! The settings of a version 1 link. They are apart from the protocol's types, which are free to change.

use backedge_protocol::{Bookmark, Case, Cursor, TargetChoice, View};
use serde::{Deserialize, Serialize};

use crate::Permalink;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Settings {
    passes: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    typed: Option<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    triple: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    cpu: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    features: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    function: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    at: Option<At>,
    view: String,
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

impl Settings {
    pub(crate) fn of(link: &Permalink) -> Self {
        let TargetChoice { triple, cpu, features } = link.case.target.clone();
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
        };
        Self {
            passes: link.expanded_pipeline.clone(),
            typed: (link.case.pipeline != link.expanded_pipeline).then(|| link.case.pipeline.clone()),
            triple,
            cpu,
            features,
            function: link.case.function.clone(),
            at,
            view: view.into(),
        }
    }

    pub(crate) fn with_ir(self, ir: String) -> Permalink {
        let Self { passes, typed, triple, cpu, features, function, at, view } = self;
        let pipeline = typed.unwrap_or_else(|| passes.clone());
        Permalink {
            case: Case { ir, pipeline, target: TargetChoice { triple, cpu, features }, function },
            expanded_pipeline: passes,
            bookmark: at.map(|At { step, decline, pass, site, occurrence, digest }| Bookmark {
                cursor: Cursor { step, decline },
                pass,
                site,
                occurrence,
                digest,
            }),
            view: if view == "diff" { View::Diff } else { View::Graph },
        }
    }
}
