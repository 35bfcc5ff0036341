//! Small logs made from parts of others.

use std::borrow::Cow;
use std::collections::BTreeSet;

use crate::index::{Form, Log, Sighting};
use crate::text::node_number;

/// What stands for the pass in the step of [`of_sides`].
pub const DIFF_PASS: &str = "change";

/// The text of a log with one step, from the function or module `before` to `after`.
pub fn of_sides(before: &str, after: &str) -> String {
    format!(
        "*** IR Dump Before {DIFF_PASS} ***\n{}\n*** IR Dump After {DIFF_PASS} ***\n{}\n",
        before.trim(),
        after.trim()
    )
}

impl Log {
    /// The text of a sighting, with the hints and branch weights that it names if its dump defines them.
    pub(crate) fn with_nodes(&self, sighting: &Sighting) -> Cow<'_, str> {
        let text = &self.text[sighting.text.clone()];
        let after =
            |kind| text.match_indices(kind).filter_map(|(at, kind): (_, &str)| node_number(&text[at + kind.len()..]));
        let mut wanted: Vec<u32> = after("!llvm.loop !").chain(after("!prof !")).collect();
        let (mut seen, mut whole) = (BTreeSet::new(), Cow::Borrowed(text));
        while let Some(number) = wanted.pop() {
            // A source location would bring in all of the debug information.
            let line = self.node(sighting.dump, number).filter(|line| line.contains("!{") && seen.insert(number));
            if let Some(line) = line {
                whole.to_mut().extend(["\n", line]);
                wanted.extend(line.split('!').skip(2).filter_map(node_number));
            }
        }
        whole
    }

    /// A log of only these sightings of `function`, unless it would be over `limit` bytes.
    pub(crate) fn excerpt(&self, function: usize, sightings: &[usize], limit: usize) -> Option<String> {
        let function = &self.functions[function];
        let mut text = String::new();
        for sighting in sightings.iter().map(|&index| &function.sightings[index]) {
            let dump = &self.dumps[sighting.dump];
            let banner = &self.text[dump.banner.clone()];
            // A diff has no other place for the function's name.
            let part = (sighting.form == Form::Diff && dump.is_interprocedural).then_some(&function.name);
            text.extend([banner, "\n"]);
            text.extend(part.map(|name| format!("*** IR for function {name} ***\n")));
            text.extend([&*self.with_nodes(sighting), "\n"]);
            if text.len() > limit {
                return None;
            }
        }
        Some(self.preamble_for(function.unit, &text) + &text)
    }

    /// A first dump with the target, and the types that `text` needs.
    fn preamble_for(&self, unit: usize, text: &str) -> String {
        let lines: Vec<_> = self.preamble(unit).collect();
        let types: rustc_hash::FxHashMap<_, _> = lines.iter().filter_map(|line| line.split_once(" = type ")).collect();
        let (mut needed, mut users) = (BTreeSet::new(), vec![text]);
        while let Some(user) = users.pop() {
            for (at, _) in user.match_indices('%') {
                let name = &user[at..=at + crate::text::name_at(&user[at + 1..]).len()];
                users.extend(types.get(name).filter(|_| needed.insert(name)));
            }
        }
        let is_needed = |line: &&str| line.split_once(" = type ").is_none_or(|(name, _)| needed.contains(name));
        let kept: String = lines.into_iter().filter(is_needed).flat_map(|line| [line, "\n"]).collect();
        format!("*** IR Dump At Start ***\n; ModuleID = 'excerpt'\n{kept}")
    }
}
