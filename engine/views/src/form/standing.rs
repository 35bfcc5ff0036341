//! Examining one loop in one state of a function.

use backedge_analysis::{Dominators, Loop, LoopForest, LoopForm, LoopHint, Property};
use backedge_evolution::{Obstacle, Store, TripCount};
use backedge_ir::{Block, Body, Context, Printer};
use backedge_targets::Target;

/// One state of a function, with its analyses.
#[derive(Clone, Copy)]
pub(super) struct Function<'a> {
    pub context: &'a Context,
    pub body: &'a Body,
    pub dominators: &'a Dominators,
    pub loops: &'a LoopForest,
}

impl Function<'_> {
    /// The block as the text has it, with its `%`.
    pub fn name(self, block: Block) -> String {
        Printer::new(self.context, self.body).value(block)
    }
}

/// What a cycle is in one state.
#[derive(Clone, Debug)]
pub(super) enum Standing {
    Loop(Box<LoopStanding>),
    Irreducible { entries: Vec<Block> },
}

#[derive(Clone, Debug)]
pub(super) struct LoopStanding {
    pub form: LoopForm,
    pub trips: TripCount,
    /// `None` if the target has no hardware loops; the error says why this loop cannot be one.
    pub hardware: Option<Result<(), String>>,
}

impl LoopStanding {
    /// Takes time in proportion to the size of the loop.
    pub fn new(function: Function<'_>, of: Loop) -> Self {
        let Function { context, body, dominators, loops } = function;
        let mut store = Store::default();
        let mut evolution = store.on(context, body, dominators, loops);
        let rule = Target::of(context, body.function()).hardware_loop_rule(context.layout.pointer_width(0));
        let in_words = |Obstacle { subject, why, .. }| format!("{} {why}", Printer::new(context, body).value(subject));
        Self {
            form: LoopForm::new(context, body, dominators, loops, of),
            trips: evolution.trip_count(of),
            hardware: rule.map(|rule| evolution.hardware_loop(of, rule).map(drop).map_err(in_words)),
        }
    }

    /// Much quicker, for it leaves out the trip count.
    pub fn uncounted(Function { context, body, dominators, loops }: Function<'_>, of: Loop) -> Self {
        let trips = TripCount::Unknown { why: String::new(), max: None };
        Self { form: LoopForm::new(context, body, dominators, loops, of), trips, hardware: None }
    }

    /// `None` where the question does not arise.
    pub fn has(&self, property: Property) -> Option<bool> {
        Some(match property {
            Property::Preheader => self.form.preheader.is_some(),
            Property::SingleLatch => self.form.has_single_latch,
            Property::DedicatedExits => self.form.shared_exits.is_empty(),
            Property::Lcssa => self.form.escaping_value.is_none(),
            Property::Rotated => self.form.is_rotated,
            Property::Countable => self.trips.is_countable(),
            Property::Reducible => true,
            Property::HardwareLoop => self.hardware.as_ref()?.is_ok(),
        })
    }
}

impl Standing {
    pub fn as_loop(&self) -> Option<&LoopStanding> {
        if let Self::Loop(standing) = self { Some(standing) } else { None }
    }

    /// `None` where the question does not arise.
    pub fn has(&self, property: Property) -> Option<bool> {
        self.as_loop().map_or((property == Property::Reducible).then_some(false), |standing| standing.has(property))
    }

    pub fn hint(&self) -> LoopHint {
        self.as_loop().map_or(LoopHint::None, |standing| standing.form.hint)
    }
}
