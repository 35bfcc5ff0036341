//! Making a value safe to branch on.

use backedge_ir::{Inst, InstData, Opcode, Position, Value};
use backedge_rewrite::{Derived, Editor};
use backedge_simplify::Query;

/// `value`, or a `freeze` of it just before `place` if it may be `undef` or poison there.
pub(crate) fn frozen(edit: &mut Editor<'_, '_>, value: Value, place: Inst) -> Value {
    let (context, body, dominators) = edit.parts();
    if (Query { context, body, dominators }).is_defined(value, place) {
        return value;
    }
    let data = InstData::new(Opcode::Freeze, edit.type_of(value));
    edit.insert(data, Derived::from(value, ".fr"), &[value], Position::Before(place)).into()
}
