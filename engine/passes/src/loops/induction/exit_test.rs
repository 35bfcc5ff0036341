//! Giving an exit another test.

use backedge_analysis::Loop;
use backedge_ir::{Block, IntPredicate, Use, Value};
use backedge_rewrite::{Editor, View};

use super::erase_with_counters;

/// The two-way branch at the end of an exiting block.
#[derive(Clone, Copy)]
pub(crate) struct ExitTest {
    pub block: Block,
    /// The value of the condition for which the loop goes on.
    pub stays: bool,
}

impl ExitTest {
    pub fn at(view: &View<'_>, of: Loop, block: Block) -> Self {
        Self { block, stays: view.body().successors(block).next().is_some_and(|to| view.loops().contains(of, to)) }
    }

    pub fn condition(self, view: &View<'_>) -> Value {
        view.body().operand(view.body().terminator(self.block), 0)
    }

    /// The predicate under which the branch leaves the loop when its operands are equal.
    pub fn leaving_when_equal(self) -> IntPredicate {
        if self.stays { IntPredicate::Ne } else { IntPredicate::Eq }
    }

    /// Makes the branch leave the loop when two values are equal.
    pub fn leave_when_equal(self, edit: &mut Editor<'_, '_>, operands: [Value; 2], name: &str) {
        let branch = edit.body().terminator(self.block);
        let compare = edit.compare(self.leaving_when_equal(), operands, name, branch);
        replace_condition(edit, self.block, compare.into());
    }
}

/// Makes the branch that ends `block` test `condition`, and erases what only the old test needed.
pub(crate) fn replace_condition(edit: &mut Editor<'_, '_>, block: Block, condition: Value) {
    let user = edit.body().terminator(block);
    let old = edit.body().operand(user, 0);
    edit.set_operand(Use { user, index: 0 }, condition);
    erase_with_counters(edit, old);
}
