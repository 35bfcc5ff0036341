//! Interning: equal data gets the same id.

use std::{hash::Hash, marker::PhantomData, ops::Index};

use cranelift_entity::EntityRef;
use indexmap::{Equivalent, IndexSet};
use rustc_hash::FxBuildHasher;

#[derive(Clone)]
pub(crate) struct Pool<Id, Data> {
    items: IndexSet<Data, FxBuildHasher>,
    id: PhantomData<Id>,
}

impl<Id: EntityRef, Data: Hash + Eq> Pool<Id, Data> {
    /// A pool whose first ids are those of `known`, in order.
    pub fn starting_with(known: impl IntoIterator<Item = Data>) -> Self {
        Self { items: known.into_iter().collect(), id: PhantomData }
    }

    pub fn intern(&mut self, data: Data) -> Id {
        Id::new(self.items.insert_full(data).0)
    }

    /// Allocates only when `items` is new.
    pub fn intern_slice<'a, T>(&mut self, items: &'a [T]) -> Id
    where
        [T]: Hash + Equivalent<Data>,
        Data: From<&'a [T]>,
    {
        self.items.get_index_of(items).map_or_else(|| self.intern(items.into()), Id::new)
    }

    /// Takes out all but the first `kept`, in the order of the ids.
    pub fn split_off(&mut self, kept: usize) -> Vec<Data> {
        self.items.drain(kept..).collect()
    }

    pub fn len(&self) -> usize {
        self.items.len()
    }
}

impl<Id: EntityRef, Data> Index<Id> for Pool<Id, Data> {
    type Output = Data;

    #[inline]
    fn index(&self, id: Id) -> &Data {
        &self.items[id.index()]
    }
}
