//! The passes that look from a function into those that it calls.

pub(crate) mod attributes;
pub(crate) mod inline;

use backedge_ir::{Body, Global};
use cranelift_entity::{EntitySet, SecondaryMap};

/// The module's other functions, as the pipeline has left them so far.
#[derive(Clone, Copy)]
pub struct Callees<'a> {
    pub bodies: &'a [Body],
    /// Where each is among `bodies`. The function that is being worked on has no place.
    pub positions: &'a SecondaryMap<Global, Option<usize>>,
    /// The functions that may call themselves in the input, be it through others.
    pub recursive: &'a EntitySet<Global>,
}

impl<'a> Callees<'a> {
    fn body(self, function: Global) -> Option<&'a Body> {
        self.positions[function].map(|position| &self.bodies[position])
    }
}
