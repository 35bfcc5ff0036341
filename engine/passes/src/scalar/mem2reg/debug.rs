//! Keeps a promoted variable visible in a debugger: where it lives becomes what it holds.

use backedge_ir::{DebugKind, DebugRecordData, Detail, Inst, Opcode, Position};
use backedge_rewrite::Editor;

use super::Accesses;

/// Replaces each `#dbg_declare` of the slot by a `#dbg_value` at each store and each phi.
pub(super) fn describe_values(edit: &mut Editor<'_, '_>, accesses: &Accesses, phis: &[Inst]) {
    for record in edit.body().debug_uses(accesses.slot).map(|operand| operand.user).collect::<Vec<_>>() {
        let body = edit.body();
        let (Detail::Debug(data), location) = (body[record].detail, body[record].location) else { continue };
        if edit.context()[data].kind != DebugKind::Declare {
            continue;
        }
        let value_record = DebugRecordData { kind: DebugKind::Value, ..edit.context()[data].clone() };
        let stored = accesses.stores(body).map(|store| (body.operand(store, 0), Position::After(store)));
        let merged = phis.iter().filter_map(|&phi| {
            let block = body.block_of(phi);
            let position = match body.pad(block) {
                Some(pad) if body.opcode(pad) == Opcode::CatchSwitch => return None,
                Some(pad) => Position::After(pad),
                None => Position::After(body.phis(block).last()?),
            };
            Some((phi.into(), position))
        });
        for (value, position) in stored.chain(merged).collect::<Vec<_>>() {
            edit.insert_debug_record(value_record.clone(), location, &[value], position);
        }
        edit.erase(record);
    }
}
