//! Comparisons, selects, phis and switches whose outcome is known in whole or in part.

use backedge_analysis::branch_weights;
use backedge_ir::{Block, Const, Detail, Edge, Flags, Inst, Opcode, Type, Use, Value, all_the_same};
use backedge_rewrite::{Derived, reasons};
use backedge_simplify::{Fact, Query};

use super::Propagator;

reasons! {
    settled(test: Inst, outcome: Value) = "Replace {test} with {outcome}", "What is known of its operands here allows no other outcome.";
    same_sign(test: Inst) = "Compare without sign in {test}", "Its operands have the same sign here, so signed and unsigned order agree.";
    known_condition(select: Inst, arm: Value) = "Replace {select} with {arm}", "Its condition is known here.";
    known_input(phi: Inst, from: Block, value: Value) = "Give {phi} {value} from {from}", "On that edge, its input is known to be just that.";
    common_input(phi: Inst, value: Value) = "Replace {phi} with {value}", "Each constant comes in on an edge where {value} is that constant.";
    known_result(value: Value, constant: Value) = "Return {constant}", "{value} is known to be just that here.";
    one_case(block: Block, target: Block) = "Fold the switch in {block}", "What it tests is known here, so it always goes to {target}.";
    dead_cases(block: Block, count: usize) = "Drop {count} of the cases in {block}", "What it tests cannot have those values here.";
    dead_default(block: Block) = "Make the default in {block} unreachable", "The cases cover every value that it can test here.";
}

impl Propagator<'_, '_> {
    pub(super) fn comparison(&mut self, test: Inst) -> Option<()> {
        let (data, body) = (self.cx.body()[test], self.cx.body());
        let (Detail::ICmp(predicate), &[left, right]) = (data.detail, body.operands(test)) else { return None };
        let ranges = self.operand_range(test, 0).zip(self.operand_range(test, 1));
        let outcome = ranges.as_ref().and_then(|(left, right)| left.compared_with(predicate, right));
        let outcome = outcome.or_else(|| {
            let bound = right.as_const().filter(|_| data.ty == Type::I1)?;
            self.before(left, test).decides(self.cx.context_mut(), predicate, bound).or_else(|| {
                // One range for all edges may hold values that none of them brings.
                let block = self.cx.body().block_of(test);
                let phi = self
                    .cx
                    .body()
                    .defined_by(left, Opcode::Phi)
                    .filter(|&phi| self.cx.body().block_of(phi) == block)?;
                let inputs: Vec<_> = self.cx.body().incoming(phi).collect();
                all_the_same(inputs.into_iter().map(|(input, from)| {
                    self.on_edge(input, from, block).decides(self.cx.context_mut(), predicate, bound)
                }))?
            })
        });
        if let Some(outcome) = outcome {
            let constant = self.cx.context_mut().splat(data.ty, if outcome { Const::TRUE } else { Const::FALSE });
            return self.replace(test, constant, settled(test, constant.into()));
        }
        let (left, right) = ranges.filter(|_| !predicate.is_equality())?;
        let is_news = predicate.is_signed() || !data.flags.contains(Flags::SAMESIGN);
        (left.sign()? == right.sign()? && is_news).then(|| {
            self.cx.apply(test, same_sign(test), |edit| {
                edit.amend(test, |data| {
                    (data.detail, data.flags) = (Detail::ICmp(predicate.with_sign(false)), Flags::SAMESIGN)
                });
            });
        })
    }

    pub(super) fn select(&mut self, select: Inst) -> Option<()> {
        let fact = self.before(self.cx.body().operand(select, 0), select);
        let arm = self.picked_arm(select, &fact)?;
        self.replace(select, arm, known_condition(select, arm))
    }

    fn picked_arm(&self, select: Inst, condition: &Fact) -> Option<Value> {
        Some(self.cx.body().operand(select, if condition.range(1).only_value()?.is_one() { 1 } else { 2 }))
    }

    /// A pointer that equals a constant need not have its provenance, so only null stands in for one.
    fn substitute(&mut self, value: Value, fact: &Fact) -> Option<Value> {
        let ty = self.cx.type_of(value);
        let constant = fact.constant(self.cx.context_mut(), ty).filter(|_| value.as_const().is_none())?;
        (self.cx.context().is_int_or_int_vector(ty) || self.cx.context().is_zero(constant)).then_some(constant.into())
    }

    pub(super) fn phi(&mut self, phi: Inst) -> Option<()> {
        let block = self.cx.body().block_of(phi);
        for (position, (input, from)) in self.cx.body().incoming(phi).enumerate().collect::<Vec<_>>() {
            if self.cx.body().operand(phi, 2 * position) != input {
                continue;
            }
            let fact = self.on_edge(input, from, block);
            let better = self.substitute(input, &fact).or_else(|| {
                let select = self.cx.body().defined_by(input, Opcode::Select)?;
                let condition = self.on_edge(self.cx.body().operand(select, 0), from, block);
                self.picked_arm(select, &condition)
            });
            if let Some(better) = better {
                self.cx.apply(phi, known_input(phi, from, better), |edit| edit.set_incoming(phi, from, better));
            }
        }
        let inputs: Vec<_> = self.cx.body().incoming(phi).collect();
        let common = all_the_same(inputs.iter().map(|&(input, _)| input).filter(|input| input.as_const().is_none()))?;
        let mut constants = inputs.into_iter().filter(|&(input, _)| input != common);
        // A fact holds only unless the value is poison, which the constants are not.
        let (context, body, dominators) = self.cx.parts();
        let is_usable = dominators.dominates_inst(body, common, phi)
            && Query { context, body, dominators }.is_defined(common, body.first_non_phi(block));
        let agrees = |(input, from)| {
            let fact = self.on_edge(common, from, block);
            matches!(fact, Fact::Within(_)) && self.substitute(common, &fact) == Some(input)
        };
        (is_usable && constants.all(agrees)).then(|| self.replace(phi, common, common_input(phi, common)))?
    }

    pub(super) fn returned(&mut self, ret: Inst) -> Option<()> {
        let body = self.cx.body();
        let is_tied = |inst: Inst| body[inst].flags.contains(Flags::MUSTTAIL);
        let value = *body.operands(ret).first().filter(|value| !value.as_inst().is_some_and(is_tied))?;
        let fact = self.before(value, ret);
        let constant = self.substitute(value, &fact)?;
        self.cx
            .apply(ret, known_result(value, constant), |edit| edit.set_operand(Use { user: ret, index: 0 }, constant));
        Some(())
    }

    pub(super) fn switch(&mut self, switch: Inst) -> Option<()> {
        let (block, tested) = (self.cx.body().block_of(switch), self.cx.body().operand(switch, 0));
        let Fact::Within(range) = self.before(tested, switch) else { return None };
        let (context, body) = (self.cx.context(), self.cx.body());
        let is_possible = |case: Const| context.as_int(case).is_some_and(|case| range.contains(case));
        let live: Vec<_> = (1..).zip(body.cases(switch)).filter(|&(_, (case, _))| is_possible(case)).collect();
        let default = body.target(Edge { from: block, index: 0 });
        if live.is_empty() || range.only_value().is_some() {
            let edge = Edge { from: block, index: live.first().map_or(0, |&(index, _)| index) };
            let reason = one_case(block, body.target(edge));
            self.cx.apply(block, reason, |edit| edit.keep_only_edge(edge));
            return Some(());
        }
        let has_dead_default = range.span().to_u64() == Some(live.len() as u64 - 1)
            && body.opcode(body.first_non_phi(default)) != Opcode::Unreachable;
        let dead = body.cases(switch).len() - live.len();
        if dead > 0 {
            let cases = live.iter().flat_map(|&(_, (case, to))| [case.into(), to.into()]);
            let operands: Vec<Value> = [tested, default.into()].into_iter().chain(cases).collect();
            let indices = [0].into_iter().chain(live.iter().map(|&(index, _)| index as usize));
            let weights = branch_weights(context, body, block)
                .map(|all| indices.map(|index| all[index].into()).collect::<Vec<_>>());
            self.cx.apply(block, dead_cases(block, dead), |edit| {
                edit.narrow_terminator(block, Opcode::Switch, &operands);
                weights.inspect(|weights| edit.set_weights(block, weights));
            });
        }
        has_dead_default.then(|| {
            self.cx.apply(block, dead_default(block), |edit| {
                let nowhere = edit.add_block(Derived::Plain("default.unreachable"), default, Some(default));
                edit.redirect(Edge { from: block, index: 0 }, nowhere, |_, _| unreachable!("a new block has no phis"));
            });
        })
    }
}
