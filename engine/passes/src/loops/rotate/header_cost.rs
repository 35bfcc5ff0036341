//! What it costs to copy a header, and what forbids it.

use backedge_analysis::Loop;
use backedge_ir::Inst;
use backedge_rewrite::{Reason, View, reasons};

use crate::copying::{code_size, why_unique};

reasons! {
    unique(of: Loop, inst: Inst, why: &'static str) = "Cannot rotate {of}", "Rotation copies the header, but {inst} {why}.";
}

pub(super) fn size(view: &View<'_>, of: Loop) -> Result<u32, Reason> {
    let obstacle = view.body().insts(of.header).find_map(|inst| Some(unique(of, inst, why_unique(view, inst)?)));
    obstacle.map_or_else(|| Ok(code_size(view, &[of.header])), Err)
}
