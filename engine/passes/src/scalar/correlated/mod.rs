//! Uses what earlier branches say of a value: settles tests, drops switch cases and picks cheaper operations.
//!
//! After `br (%x u< 10)`, `%x s< 20` is true, `sdiv %x, 3` is a `udiv`, and `add %x, 1` cannot wrap.

mod arithmetic;
mod choices;

use backedge_analysis::reverse_postorder;
use backedge_ir::{Block, Inst, Opcode, Use, Value};
use backedge_rewrite::{PassCx, Reason};
use backedge_simplify::{Fact, Query, Range, ValueRanges};

use crate::Settings;

struct Propagator<'cx, 'a> {
    cx: &'cx mut PassCx<'a>,
    ranges: ValueRanges,
}

pub(crate) fn run(cx: &mut PassCx<'_>, _: &Settings) {
    let mut propagator = Propagator { cx, ranges: ValueRanges::default() };
    for block in reverse_postorder(propagator.cx.body()) {
        if !propagator.cx.dominators().is_reachable(block) {
            continue;
        }
        for inst in propagator.cx.body().insts(block).collect::<Vec<_>>() {
            if propagator.cx.body().has_inst(inst) {
                propagator.visit(inst);
            }
        }
    }
}

impl Propagator<'_, '_> {
    fn visit(&mut self, inst: Inst) -> Option<()> {
        use Opcode::*;
        let is_integer = self.cx.context().is_int_or_int_vector(self.cx.body()[inst].ty);
        match self.cx.body().opcode(inst) {
            Phi => self.phi(inst),
            ICmp => self.comparison(inst),
            Select => self.select(inst),
            Switch => self.switch(inst),
            Ret => self.returned(inst),
            Call => self.intrinsic(inst),
            SExt | ZExt | SiToFp | UiToFp | AShr => self.sign(inst),
            SDiv | SRem => self.signed_division(inst),
            UDiv | URem => self.unsigned_division(inst),
            Add | Sub | Mul | Shl => self.wrapping(inst),
            Trunc => self.truncation(inst),
            And if is_integer => self.mask(inst),
            _ => None,
        }
    }

    fn ask(&mut self, question: impl FnOnce(&mut ValueRanges, &mut Query<'_>) -> Fact) -> Fact {
        let (context, body, dominators) = self.cx.parts();
        question(&mut self.ranges, &mut Query { context, body, dominators })
    }

    fn before(&mut self, value: Value, place: Inst) -> Fact {
        self.ask(|ranges, query| ranges.before(query, value, place))
    }

    fn on_edge(&mut self, value: Value, from: Block, to: Block) -> Fact {
        self.ask(|ranges, query| ranges.on_edge(query, value, from, to))
    }

    /// The range of an operand, if it is an integer or a vector of them.
    fn operand_range(&mut self, user: Inst, index: usize) -> Option<Range> {
        let (context, ty) = (self.cx.context(), self.cx.type_of(self.cx.body().operand(user, index)));
        let width = context.int_width(context.scalar_type(ty))?;
        Some(self.ask(|ranges, query| ranges.at_use(query, Use { user, index })).range(width))
    }

    fn replace(&mut self, inst: Inst, value: impl Into<Value>, reason: Reason) -> Option<()> {
        self.cx.apply(inst, reason, |edit| edit.replace(inst, value));
        Some(())
    }
}
