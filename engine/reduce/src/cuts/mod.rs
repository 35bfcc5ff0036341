//! The ways to make a module smaller.
//!
//! A cut lists its places in the order of the text, and acts on those that [`Cutting::pick`] lets through. It need not
//! be careful: what does not verify, or looks undefined, is thrown away.

mod decorations;
mod flow;
mod globals;
mod liveness;
mod signature;
mod values;

use std::ops::Range;

use backedge_ir::{Block, Body, Context, Module, Printer, Value};
use backedge_rewrite::{Editor, PassCx, reasons};

pub use self::globals::{declare, declare_unrelated};
pub(crate) use self::{flow::distances, signature::with_parameters};
use crate::{Focus, insts};

/// One kind of cut.
#[derive(Clone, Copy)]
pub(crate) struct Cut {
    pub activity: &'static str,
    pub make: fn(&mut Module, &mut Cutting<'_>),
    /// False where a definition becomes a declaration, for which the same definition could be linked in.
    pub is_guarded: bool,
}

const fn cut(activity: &'static str, make: fn(&mut Module, &mut Cutting<'_>)) -> Cut {
    Cut { activity, make, is_guarded: true }
}

const UNDRESSING: [Cut; 5] = [
    cut("dropping debug information", decorations::debug_information),
    cut("dropping metadata", decorations::named_metadata),
    cut("dropping metadata", decorations::attachments),
    cut("dropping attributes", decorations::attributes),
    cut("dropping lifetime markers", values::lifetime_markers),
];

/// Mostly none of that matters, and one run of the oracle on the large input can tell.
fn undress(module: &mut Module, cutting: &mut Cutting<'_>) {
    if cutting.picks() {
        UNDRESSING.iter().for_each(|cut| (cut.make)(module, &mut Cutting::new(cutting.focus, 0..usize::MAX)));
    }
}

/// Coarse to fine. Promises go before the code that keeps them.
pub(crate) const CUTS: &[Cut] = &[
    Cut { is_guarded: false, ..cut("dropping functions", globals::unrelated_functions) },
    Cut { is_guarded: false, ..cut("dropping functions", globals::functions) },
    cut("dropping metadata and attributes", undress),
    UNDRESSING[0],
    UNDRESSING[1],
    UNDRESSING[2],
    UNDRESSING[3],
    UNDRESSING[4],
    cut("promoting stack slots", values::stack_slots),
    cut("dropping results", signature::results),
    cut("folding branches", flow::branches),
    cut("deleting instructions", values::effects),
    cut("removing edges", flow::edges),
    cut("turning values into parameters", values::into_parameters),
    cut("skipping instructions", |module, cutting| values::into_operands(module, cutting, 0)),
    cut("skipping instructions", |module, cutting| values::into_operands(module, cutting, 1)),
    cut("shortening the result", signature::shorter_results),
    cut("merging blocks", flow::merges),
    cut("skipping blocks", flow::empty_blocks),
    cut("returning early", flow::dead_ends),
    cut("dropping parameters", signature::parameters),
    cut("dropping initializers", globals::initializers),
    cut("dropping linkage", globals::linkage),
    cut("dropping the target", globals::preamble),
    cut("dropping hints", decorations::hints),
    cut("dropping flags", decorations::flags),
];

/// Which places a cut is made at.
pub(crate) struct Cutting<'a> {
    focus: &'a Focus,
    wanted: Range<usize>,
    count: usize,
}

impl<'a> Cutting<'a> {
    pub fn new(focus: &'a Focus, wanted: Range<usize>) -> Self {
        Self { focus, wanted, count: 0 }
    }

    /// How many places have been listed.
    pub fn count(&self) -> usize {
        self.count
    }

    /// Lists one more place, and says whether to cut there.
    fn picks(&mut self) -> bool {
        self.count += 1;
        self.wanted.contains(&(self.count - 1))
    }

    /// Lists `places`, and gives those to cut at.
    fn pick<T>(&mut self, places: impl IntoIterator<Item = T>) -> Vec<T> {
        places.into_iter().filter(|_| self.picks()).collect()
    }

    fn focused<'m>(&self, module: &'m Module) -> Option<&'m Body> {
        module.body_named(self.focus.function.as_ref()?)
    }

    /// Calls `cut` on each function, with the place in focus if it is there.
    fn each_body(&mut self, module: &mut Module, mut cut: impl FnMut(&mut Self, &mut Context, &mut Body, Anchor)) {
        let anchor = self.focused(module).zip(self.focus.place.as_ref()).and_then(|(body, place)| {
            let mut values = body.blocks().map(Value::from).chain(insts(body).map(Value::from));
            let printer = Printer::new(&module.context, body);
            Some((body.function(), values.find(|&value| printer.value(value) == *place)?))
        });
        for body in &mut module.bodies {
            let anchor = anchor.filter(|anchor| anchor.0 == body.function()).map(|anchor| anchor.1);
            cut(self, &mut module.context, body, Anchor(anchor));
        }
    }
}

/// The block or instruction that has to stay.
#[derive(Clone, Copy)]
struct Anchor(Option<Value>);

impl Anchor {
    fn is(self, value: impl Into<Value>) -> bool {
        self.0 == Some(value.into())
    }

    fn block(self, body: &Body) -> Option<Block> {
        self.0.and_then(|value| value.as_block().or(value.as_inst().map(|inst| body.block_of(inst))))
    }
}

reasons! {
    reducing() = "Reduce", "The function is made smaller.";
}

/// Changes a function with the passes' editor, and then erases what that left unreachable or without a use.
fn edit(context: &mut Context, body: &mut Body, change: impl FnOnce(&mut Editor<'_, '_>)) {
    let (entry, idle) = (body.entry(), liveness::dead(context, body, &[]));
    PassCx::new(context, body, None, None).apply(entry, reducing(), |edit| {
        change(edit);
        flow::erase_unreachable(edit);
        // What was dead before may be the very thing to show, so it goes only when it is picked.
        liveness::dead(edit.context(), edit.body(), &idle).into_iter().for_each(|inst| edit.erase(inst));
    });
    signature::take_back_promises(context, body);
}
