//! What a loop's hint asks of unrolling, and what the hint becomes once that is done.

use backedge_analysis::{decode_hints, hint_name};
use backedge_ir::{Context, Int, Meta, MetaData};

/// The entries of a hint that bear on unrolling.
#[derive(Clone, Copy, Default)]
pub(super) struct Request {
    pub node: Option<Meta>,
    pub count: Option<u32>,
    pub full: bool,
    pub enable: bool,
    pub forbids: bool,
    pub forbids_runtime: bool,
    /// How many trips have been peeled off before.
    pub peeled: u32,
}

impl Request {
    pub fn read(context: &Context, node: Option<Meta>) -> Self {
        let (mut request, mut only_if_forced) = (Self { node, ..Self::default() }, false);
        for hint in node.into_iter().flat_map(|node| decode_hints(context, node)) {
            let (number, is_on) = (hint.value.map(|value| value.try_into().unwrap_or(u32::MAX)), hint.value != Some(0));
            match hint.name {
                "unroll.count" => request.count = number.filter(|_| is_on),
                "unroll.full" => request.full = is_on,
                "unroll.enable" => request.enable = is_on,
                "unroll.disable" => request.forbids = is_on,
                "unroll.runtime.disable" => request.forbids_runtime = is_on,
                "disable_nonforced" => only_if_forced = is_on,
                "peeled.count" => request.peeled = number.unwrap_or(0),
                _ => {}
            }
        }
        request.forbids |= request.count == Some(1) || only_if_forced && !request.is_explicit();
        request
    }

    pub fn is_explicit(self) -> bool {
        self.count.is_some() || self.full || self.enable
    }

    /// The hint for a loop that unrolling has made: what the old one gives as `unroll.followup_all` and under
    /// `followup`, or else the old one with `unroll.disable` in place of all that it said of unrolling.
    pub fn once_unrolled(self, context: &mut Context, followup: &str) -> Meta {
        let is_followup = |name: &str| name == "unroll.followup_all" || name == followup;
        let followups = self.entries(context, |name| name.is_some_and(is_followup));
        let entries = if followups.is_empty() {
            let mut kept = self.entries(context, |name| !name.is_some_and(|name| name.starts_with("unroll.")));
            kept.push(entry(context, "llvm.loop.unroll.disable", None));
            kept
        } else {
            let listed = followups.iter().filter_map(|&list| context.as_tuple(list)).flat_map(|list| &list[1..]);
            self.entries(context, |name| name.is_none()).into_iter().chain(listed.flatten().copied()).collect()
        };
        context.loop_hint(entries)
    }

    /// The hint after `count` more trips have been peeled off.
    pub fn once_peeled(self, context: &mut Context, count: u32) -> Meta {
        let mut entries = self.entries(context, |name| name != Some("peeled.count"));
        entries.push(entry(context, "llvm.loop.peeled.count", Some(self.peeled + count)));
        context.loop_hint(entries)
    }

    /// The entries that `wanted` picks by name. Source locations have none.
    fn entries(self, context: &Context, wanted: impl Fn(Option<&str>) -> bool) -> Vec<Meta> {
        let all = self.node.and_then(|node| context.as_tuple(node)).into_iter().flatten().flatten().copied();
        all.filter(|&entry| Some(entry) != self.node && wanted(hint_name(context, entry))).collect()
    }
}

fn entry(context: &mut Context, name: &str, value: Option<u32>) -> Meta {
    let name = MetaData::String(context.symbols.intern(name));
    let value = value.map(|value| MetaData::Const(context.int(Int::new(32, value.into()))));
    let elements: Vec<_> = [name].into_iter().chain(value).map(|data| context.metadata.push(data)).collect();
    context.tuple(elements)
}
