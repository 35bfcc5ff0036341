//! Handing what one pass has found out about loops on to the next, if no step has come between.

use std::{
    cell::Cell,
    ops::{Deref, DerefMut},
    rc::Rc,
};

use backedge_evolution::Store;

use crate::PassCx;

/// The store that was last used, and how many steps had been taken when it was handed out.
pub(crate) type Shelf = Rc<Cell<Option<(Box<Store>, usize)>>>;

/// A [`Store`] that goes back on the shelf when it is dropped.
pub struct BorrowedStore {
    store: Option<Box<Store>>,
    step: usize,
    shelf: Shelf,
}

impl PassCx<'_> {
    /// A store that holds nothing but facts about the function as it is now.
    pub fn evolution_store(&self) -> BorrowedStore {
        let (mut store, step) = self.shelf.take().unwrap_or_default();
        if step != self.step_count() {
            store.clear();
        }
        BorrowedStore { store: Some(store), step: self.step_count(), shelf: self.shelf.clone() }
    }
}

impl Drop for BorrowedStore {
    fn drop(&mut self) {
        self.shelf.set(self.store.take().map(|store| (store, self.step)));
    }
}

impl Deref for BorrowedStore {
    type Target = Store;

    fn deref(&self) -> &Store {
        self.store.as_ref().expect("the store is there until it is dropped")
    }
}

impl DerefMut for BorrowedStore {
    fn deref_mut(&mut self) -> &mut Store {
        self.store.as_mut().expect("the store is there until it is dropped")
    }
}
