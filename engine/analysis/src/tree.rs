//! A tree of blocks in which a subtree can be moved, and a common ancestor found, in logarithmic time.
//!
//! Depths or DFS numbers would go stale with every edit, so ancestry is answered by a link-cut tree (Sleator and
//! Tarjan, 1983): each root-to-leaf path in use is a splay tree ordered by depth. Only when many questions come between
//! two edits is the tree numbered after all.

use std::{
    cell::{Cell, OnceCell},
    iter::successors,
    ops::Range,
};

use backedge_ir::Block;
use cranelift_entity::{EntityRef, packed_option::PackedOption};

/// Most questions are about near relatives, for which following parents is quicker than splaying.
const NEAR: usize = 16;

/// Numbering this many blocks takes about as long as one answer by splaying.
const BLOCKS_PER_QUESTION: usize = 8;

type Pointer = Cell<PackedOption<Block>>;

#[derive(Clone, Default)]
struct Node {
    parent: PackedOption<Block>,
    first_child: PackedOption<Block>,
    previous_sibling: PackedOption<Block>,
    next_sibling: PackedOption<Block>,
    /// The parent in the splay tree or, at its root, the parent of the whole path.
    up: Pointer,
    /// The shallower and the deeper side in the splay tree.
    sides: [Pointer; 2],
}

#[derive(Clone)]
pub(crate) struct Tree {
    root: Block,
    nodes: Vec<Node>,
    /// How many questions have needed splaying since the last edit.
    far_questions: Cell<usize>,
    /// The preorder positions of each block's subtree.
    spans: OnceCell<Vec<Range<u32>>>,
}

impl Tree {
    pub fn new(root: Block, id_limit: usize) -> Self {
        let nodes = vec![Node::default(); id_limit.max(root.index() + 1)];
        Self { root, nodes, far_questions: Cell::new(0), spans: OnceCell::new() }
    }

    pub fn root(&self) -> Block {
        self.root
    }

    #[inline]
    pub fn contains(&self, block: Block) -> bool {
        block == self.root || self.parent(block).is_some()
    }

    #[inline]
    pub fn parent(&self, block: Block) -> Option<Block> {
        self.nodes.get(block.index())?.parent.expand()
    }

    /// The children of `block`, the latest to arrive first.
    pub fn children(&self, block: Block) -> impl Iterator<Item = Block> + Clone {
        let first = self.nodes.get(block.index()).and_then(|node| node.first_child.expand());
        successors(first, |&child| self.node(child).next_sibling.expand())
    }

    /// `top` and all below it, each block before its children.
    pub fn subtree(&self, top: Block) -> impl Iterator<Item = Block> + Clone {
        successors(Some(top), move |&block| {
            self.children(block).next().or_else(|| {
                let mut open = successors(Some(block), |&block| self.parent(block)).take_while(|&block| block != top);
                open.find_map(|block| self.node(block).next_sibling.expand())
            })
        })
    }

    /// Moves `block`, with all below it, under `parent` or out of the tree.
    pub fn set_parent(&mut self, block: Block, parent: Option<Block>) {
        let limit = block.index().max(parent.map_or(0, Block::index)) + 1;
        if limit > self.nodes.len() {
            self.nodes.resize(limit, Node::default());
        }
        if self.parent(block) == parent {
            return;
        }
        self.spans.take();
        self.far_questions.set(0);
        self.cut(block);
        let Some(parent) = parent else { return };
        let next = std::mem::replace(&mut self.nodes[parent.index()].first_child, block.into());
        if let Some(next) = next.expand() {
            self.nodes[next.index()].previous_sibling = block.into();
        }
        let node = &mut self.nodes[block.index()];
        (node.parent, node.previous_sibling, node.next_sibling) = (parent.into(), None.into(), next);
        self.splay(block);
        self.node(block).up.set(parent.into());
    }

    /// Moves the children of `from` under `to`.
    pub fn move_children(&mut self, from: Block, to: Block) {
        while let Some(child) = self.nodes.get(from.index()).and_then(|node| node.first_child.expand()) {
            self.set_parent(child, Some(to));
        }
    }

    /// Whether `ancestor` is `block` or above it. Both are in the tree.
    #[inline]
    pub fn is_ancestor(&self, ancestor: Block, block: Block) -> bool {
        if let Some((outer, inner)) =
            self.spans.get().and_then(|spans| spans.get(ancestor.index()).zip(spans.get(block.index())))
            && !inner.is_empty()
        {
            return outer.contains(&inner.start);
        }
        self.is_ancestor_by_walking(ancestor, block)
    }

    fn is_ancestor_by_walking(&self, ancestor: Block, block: Block) -> bool {
        let (mut current, just_above) = (block, self.parent(ancestor));
        for _ in 0..NEAR {
            if current == ancestor {
                return true;
            }
            let Some(parent) = self.parent(current).filter(|_| Some(current) != just_above) else { return false };
            current = parent;
        }
        if self.children(ancestor).next().is_none() {
            return current == ancestor;
        }
        self.far_questions.update(|count| count + 1);
        if self.far_questions.get() * BLOCKS_PER_QUESTION > self.nodes.len() {
            self.spans.get_or_init(|| self.number());
        }
        self.common_ancestor(ancestor, current) == ancestor
    }

    fn number(&self) -> Vec<Range<u32>> {
        let order: Vec<_> = self.subtree(self.root).collect();
        let mut spans = vec![0..0; self.nodes.len()];
        for (position, &block) in order.iter().enumerate().rev() {
            let end = spans[block.index()].end.max(position as u32 + 1);
            spans[block.index()] = position as u32..end;
            if let Some(parent) = self.parent(block) {
                spans[parent.index()].end = end.max(spans[parent.index()].end);
            }
        }
        spans
    }

    /// The deepest block that is an ancestor of both. Both are in the tree.
    pub fn common_ancestor(&self, one: Block, other: Block) -> Block {
        if one == self.root || other == self.root {
            return self.root;
        }
        if one == other || self.parent(other) == Some(one) {
            return one;
        }
        self.expose(one);
        self.expose(other)
    }

    #[inline]
    fn node(&self, block: Block) -> &Node {
        &self.nodes[block.index()]
    }

    fn cut(&mut self, block: Block) {
        let Some(parent) = self.parent(block) else { return };
        self.expose(block);
        if let Some(above) = self.node(block).sides[0].take().expand() {
            self.node(above).up.take();
        }
        let node = &mut self.nodes[block.index()];
        node.parent = None.into();
        let (previous, next) = (node.previous_sibling, node.next_sibling);
        match previous.expand() {
            Some(previous) => self.nodes[previous.index()].next_sibling = next,
            None => self.nodes[parent.index()].first_child = next,
        }
        if let Some(next) = next.expand() {
            self.nodes[next.index()].previous_sibling = previous;
        }
    }

    /// Makes the path from the root to `block` one splay tree, and gives the block at which it left the last such path.
    fn expose(&self, block: Block) -> Block {
        let (mut current, mut below) = (block, None);
        loop {
            self.splay(current);
            self.node(current).sides[1].set(below.into());
            let Some(up) = self.node(current).up.get().expand() else { break };
            (current, below) = (up, Some(current));
        }
        self.splay(block);
        current
    }

    /// The parent of `block` in its splay tree, and on which side of it `block` hangs.
    #[inline]
    fn splay_parent(&self, block: Block) -> Option<(Block, usize)> {
        let up = self.node(block).up.get().expand()?;
        let side = self.node(up).sides.iter().position(|side| side.get() == block.into())?;
        Some((up, side))
    }

    fn splay(&self, block: Block) {
        while let Some((parent, side)) = self.splay_parent(block) {
            if let Some((_, parents_side)) = self.splay_parent(parent) {
                self.rotate(if side == parents_side { parent } else { block });
            }
            self.rotate(block);
        }
    }

    fn rotate(&self, block: Block) {
        let (parent, side) = self.splay_parent(block).expect("the root of a splay tree is not rotated");
        if let Some((grandparent, parents_side)) = self.splay_parent(parent) {
            self.node(grandparent).sides[parents_side].set(block.into());
        }
        self.node(block).up.set(self.node(parent).up.replace(block.into()));
        let between = self.node(block).sides[1 - side].replace(parent.into());
        self.node(parent).sides[side].set(between);
        if let Some(between) = between.expand() {
            self.node(between).up.set(parent.into());
        }
    }
}
