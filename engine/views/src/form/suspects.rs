//! The loops whose form a step may have changed.

use std::collections::BTreeSet;

use backedge_ir::{Block, Inst, Use};
use backedge_timeline::Touched;
use rustc_hash::FxHashSet;

use super::identity::Moves;
use super::life::LifeId;
use super::standing::Function;
use super::tracker::Book;

/// How many users of the changed values are followed, in search of loops whose counts they feed.
const MOST_USERS: usize = 32;

struct Search<'a> {
    book: &'a Book,
    function: Function<'a>,
    found: BTreeSet<LifeId>,
}

impl Book {
    /// `edges` are those that came or went. The lives and the homes are already up to date.
    pub fn suspects(
        &mut self,
        function: Function<'_>,
        touched: &Touched,
        edges: &[(Block, Block)],
        moves: &Moves,
    ) -> BTreeSet<LifeId> {
        let body = function.body;
        // A phi reads its input at the end of the predecessor.
        let read_in = |block: Block| body.insts(block).chain(body.successors(block).flat_map(|next| body.phis(next)));
        let flipped = moves.flipped.iter().flat_map(|&block| read_in(block));
        let insts: Vec<Inst> = touched.insts.iter().copied().chain(flipped).collect();
        // A use stops escaping when it moves, gets another incoming block or can no longer be reached.
        let maybe_unused = insts.iter().flat_map(|&inst| body.operands(inst)).filter_map(|value| value.as_inst());
        let changed = insts.iter().chain(&touched.released).copied().chain(maybe_unused);
        let found = changed.filter_map(|inst| self.escapes.remove(&inst)).flatten().collect();

        let mut search = Search { book: self, function, found };
        search.resized(&moves.resized);
        search.found.extend(&moves.renewed);
        for &block in &touched.blocks {
            search.block(block);
        }
        for &(from, to) in edges {
            search.edge(from, to, &touched.blocks);
        }
        for &inst in insts.iter().filter(|&&inst| body.has_inst(inst)) {
            let operands = (0..body.operands(inst).len()).map(|index| Use { user: inst, index });
            operands.chain(body.uses(inst)).for_each(|operand| search.operand(operand));
        }
        search.users(&touched.insts);
        search.found
    }
}

impl Search<'_> {
    fn resized(&mut self, loops: &[LifeId]) {
        let mut seen = FxHashSet::default();
        for &id in loops {
            self.found.extend(
                std::iter::successors(Some(id), |&id| self.book.lives[id].parent).take_while(|&id| seen.insert(id)),
            );
        }
    }

    /// The loop that holds `block`, and those that it is a preheader, a guard or a latch of.
    fn block(&mut self, block: Block) {
        self.found.extend(self.book.homes[block]);
        let body = self.function.body;
        if body.has_block(block) {
            let next = body.successors(block).flat_map(|next| [Some(next), body.unique_successor(next)]);
            self.found.extend(next.flatten().filter_map(|next| self.book.headed_by(next)));
        }
    }

    fn edge(&mut self, from: Block, to: Block, touched: &[Block]) {
        self.found.extend(self.book.headed_by(to));
        self.left_between(from, to);
        // If `to` was or is a dedicated exit, any of its predecessors leads to the loops that it is one of.
        let mut others = self.function.body.predecessors(to).filter(|other| touched.binary_search(other).is_err());
        if let Some(other) = others.next() {
            self.left_between(other, to);
        }
    }

    /// The loops that a value leaves on its way to this use.
    fn operand(&mut self, operand: Use) {
        let body = self.function.body;
        if let Some(definition) = body.operand(operand.user, operand.index).as_inst().filter(|&it| body.has_inst(it)) {
            self.left_between(body.block_of(definition), body.block_of_use(operand));
        }
    }

    /// The loops that hold `from` but not `to`. Either may be gone.
    fn left_between(&mut self, from: Block, to: Block) {
        let (book, loops) = (self.book, self.function.loops);
        let holds_target = |id: LifeId| {
            let of = loops.headed_by(book.lives[id].header);
            book.homes[to] == Some(id) || of.is_some_and(|of| loops.contains(of, to))
        };
        let around = std::iter::successors(book.homes[from], |&id| book.lives[id].parent);
        self.found.extend(around.take_while(|&id| !holds_target(id)));
    }

    fn users(&mut self, insts: &[Inst]) {
        let body = self.function.body;
        let mut reached: Vec<Inst> = Vec::new();
        let mut done = 0;
        while let Some(&inst) = insts.get(done).or_else(|| reached.get(done - insts.len())) {
            for Use { user, .. } in body.uses(inst).take(MOST_USERS - reached.len()) {
                if !reached.contains(&user) {
                    reached.push(user);
                }
            }
            done += 1;
        }
        // What only passes through a loop has no bearing on its count.
        let tests =
            reached.into_iter().filter(|&user| body.has_inst(user) && body.terminator(body.block_of(user)) == user);
        tests.for_each(|test| self.block(body.block_of(test)));
    }
}
