//! What we know of LLVM's passes by the names that logs give them.

use std::collections::BTreeSet;
use std::sync::Mutex;

/// The classes whose name in a pipeline is not their own with dashes put in.
const IRREGULAR: &[(&str, &str)] = &[
    ("promote", "mem2reg"),
    ("indvarsimplify", "indvars"),
    ("loopfullunroll", "loop-unroll-full"),
    ("loopidiomrecognize", "loop-idiom"),
    ("loopstrengthreduce", "loop-reduce"),
    ("correlatedvaluepropagation", "correlated-propagation"),
    ("breakcriticaledges", "break-crit-edges"),
    ("mergedloadstoremotion", "mldst-motion"),
    ("speculatearoundphis", "spec-phis"),
    ("inliner", "inline"),
    ("postorderfunctionattrs", "function-attrs"),
    ("earlycsememssa", "early-cse"),
    ("loopunswitch", "simple-loop-unswitch"),
];

/// The passes that act on hints, and leave others in their place.
const HINT_USERS: &[&str] =
    &["loopunroll", "loopfullunroll", "loopvectorize", "loopdistribute", "loopversioninglicm", "hardwareloops"];

/// The same for `LoopRotatePass` and `loop-rotate`.
fn essence(pass: &str) -> String {
    let name = pass.split('<').next().unwrap_or_default();
    name.trim_end_matches("Pass").replace('-', "").to_lowercase()
}

/// The one of `ours` that is LLVM's `pass`.
pub fn our_name_for<'a>(pass: &str, mut ours: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let wanted = essence(pass);
    let irregular = IRREGULAR.iter().find(|&&(class, _)| class == wanted).map(|&(_, name)| name);
    ours.find(|&name| Some(name) == irregular || essence(name) == wanted)
}

pub(crate) fn uses_hints(pass: &str) -> bool {
    let pass = essence(pass);
    HINT_USERS.iter().any(|user| pass.starts_with(user))
}

pub(crate) fn is_inliner(pass: &str) -> bool {
    essence(pass).contains("inline")
}

/// Whether what an `invalidated` banner of `pass` speaks of is a loop, and the pass is more than a list of others.
pub(crate) fn deletes_loops(pass: &str) -> bool {
    pass.contains("Loop") && !pass.contains("PassManager") && !pass.contains("Adaptor")
}

/// A timeline names its passes by static text, so each distinct name is kept for good.
pub(crate) fn lasting(pass: &str) -> &'static str {
    static NAMES: Mutex<BTreeSet<&'static str>> = Mutex::new(BTreeSet::new());
    let mut names = NAMES.lock().expect("nothing panics while it holds the names");
    names.get(pass).copied().unwrap_or_else(|| {
        let name = &*Box::leak(Box::<str>::from(pass));
        names.insert(name);
        name
    })
}
