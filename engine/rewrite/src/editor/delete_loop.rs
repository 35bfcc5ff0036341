//! Taking a whole loop away.

use backedge_analysis::{Loop, hint_on};
use backedge_ir::{Block, Inst, Value};

use super::Editor;

impl Editor<'_, '_> {
    /// Erases `of`, whose preheader ends in a `br` and then leads straight to `exit`, or is `unreachable` if there is
    /// none. The loop has no other exit, and only the loop leads to it. `input` gives the value of each phi there.
    pub fn delete_loop(&mut self, of: Loop, exit: Option<Block>, mut input: impl FnMut(&mut Self, Inst) -> Value) {
        let preheader = self.loops().preheader(self.body, of).expect("the loop has a preheader");
        let blocks: Vec<_> = self.loops().blocks(of).collect();
        for &block in &blocks {
            if let Some(hint) = hint_on(self.context, self.body, block) {
                self.report_dropped(hint, self.headers_of(block).first().copied());
            }
        }
        match exit {
            None => self.cut_off(preheader),
            Some(exit) => {
                for phi in self.phis(exit) {
                    let value = input(self, phi);
                    self.add_incoming(phi, value, preheader);
                }
                // Only the loop dominated the exit, and both lie in the same outer loop, so nothing else moves.
                let view = &mut self.cx.view;
                if let (Some(dominators), Some(loops)) = (view.dominators.get_mut(), view.loops.get_mut()) {
                    blocks.iter().for_each(|&block| dominators.dissolved(block));
                    loops.erased(&blocks);
                }
                self.write_operand(self.body.terminator(preheader), 0, exit);
            }
        }
        // Dead code may still branch into the loop.
        let members: rustc_hash::FxHashSet<_> = blocks.iter().copied().collect();
        let strays =
            blocks.iter().flat_map(|&block| self.body.predecessors(block)).filter(|from| !members.contains(from));
        strays.collect::<Vec<_>>().into_iter().for_each(|from| self.cut_off(from));
        self.erase_unreachable(&blocks);
    }
}
