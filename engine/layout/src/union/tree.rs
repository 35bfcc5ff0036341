//! The nesting of regions and nodes.

/// The element that holds everything else.
pub(crate) const ROOT: usize = 0;

/// A rooted tree over the numbers `0..len`.
pub(crate) struct Tree {
    /// The parent of each element; the root is its own.
    pub parent: Vec<usize>,
    pub children: Vec<Vec<usize>>,
    /// All elements, each after its parent.
    pub top_down: Vec<usize>,
    depth: Vec<usize>,
}

impl Tree {
    pub fn new(parent: Vec<usize>) -> Tree {
        let mut children = vec![Vec::new(); parent.len()];
        for (element, &parent) in parent.iter().enumerate().skip(1) {
            children[parent].push(element);
        }
        let mut depth = vec![0; parent.len()];
        let mut top_down = vec![ROOT];
        let mut visited = 0;
        while let Some(&element) = top_down.get(visited) {
            visited += 1;
            for &child in &children[element] {
                depth[child] = depth[element] + 1;
                top_down.push(child);
            }
        }
        Tree { parent, children, top_down, depth }
    }

    pub fn len(&self) -> usize {
        self.parent.len()
    }

    /// The ancestors of two leaves that share a parent: what an edge between the leaves connects at that level.
    pub fn siblings(&self, mut a: usize, mut b: usize) -> (usize, usize) {
        while self.parent[a] != self.parent[b] {
            if self.depth[a] > self.depth[b] {
                a = self.parent[a];
            } else {
                b = self.parent[b];
            }
        }
        (a, b)
    }

    /// Combines each element's value into those of its ancestors.
    pub fn accumulate<T: Copy>(&self, values: &mut [T], combine: impl Fn(T, T) -> T) {
        for &element in self.top_down[1..].iter().rev() {
            let parent = self.parent[element];
            values[parent] = combine(values[parent], values[element]);
        }
    }
}
