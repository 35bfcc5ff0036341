//! Immediate dominators of any graph of blocks, by Semi-NCA (Georgiadis, Tarjan and Werneck, 2006).

use backedge_ir::Block;
use cranelift_entity::{EntityRef, packed_option::PackedOption};

use crate::{
    traversal::{Visit, depth_first},
    tree::Tree,
};

/// A block's place in the depth-first preorder.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Number(u32);
cranelift_entity::entity_impl!(Number);

#[derive(Clone, Copy)]
struct Vertex {
    block: Block,
    /// Starts as the parent in the search.
    dominator: Number,
    semidominator: Number,
    /// The compressed path towards the root, and the least semidominator along it.
    ancestor: Number,
    least: Number,
}

/// The dominator tree, and the retreating edges of the search that built it.
pub(crate) fn dominator_tree<Next: Iterator<Item = Block>, Previous: Iterator<Item = Block>>(
    root: Block,
    id_limit: usize,
    successors: impl Fn(Block) -> Next,
    predecessors: impl Fn(Block) -> Previous,
) -> (Tree, Vec<(Block, Block)>) {
    let mut numbers: Vec<PackedOption<Number>> = vec![None.into(); id_limit];
    let mut vertices = cranelift_entity::PrimaryMap::<Number, Vertex>::with_capacity(id_limit);
    let mut retreating = Vec::new();
    depth_first(root, id_limit, successors, |visit| match visit {
        Visit::Enter { block, parent } => {
            let own = vertices.next_key();
            numbers[block.index()] = own.into();
            let parent = numbers[parent.index()].unwrap();
            vertices.push(Vertex { block, dominator: parent, semidominator: parent, ancestor: parent, least: own });
        }
        Visit::Retreat { from, to } => retreating.push((from, to)),
        Visit::Leave(_) => {}
    });

    let mut path = Vec::new();
    for current in vertices.keys().skip(1).rev() {
        for from in predecessors(vertices[current].block).filter_map(|from| numbers[from.index()].expand()) {
            let mut top = from;
            while top > current && vertices[top].ancestor > current {
                path.push(top);
                top = vertices[top].ancestor;
            }
            while let Some(below) = path.pop() {
                vertices[below].least = vertices[below].least.min(vertices[top].least);
                vertices[below].ancestor = vertices[top].ancestor;
                top = below;
            }
            vertices[current].semidominator = vertices[current].semidominator.min(vertices[from].least);
        }
        vertices[current].least = vertices[current].semidominator;
    }

    let mut tree = Tree::new(root, id_limit);
    for current in vertices.keys().skip(1) {
        let mut dominator = vertices[current].dominator;
        while dominator > vertices[current].semidominator {
            dominator = vertices[dominator].dominator;
        }
        vertices[current].dominator = dominator;
    }
    for vertex in vertices.values().skip(1).rev() {
        tree.set_parent(vertex.block, Some(vertices[vertex.dominator].block));
    }
    (tree, retreating)
}
