//! What has to agree with the control flow: phis, dominance and branch weights.

use backedge_analysis::Dominators;
use backedge_ir::{Attachments, Block, Inst, Opcode, Traits, Use, Value, sym};

use crate::{Checked, Checker};

pub(crate) struct Flow<'a> {
    checker: Checker<'a>,
    /// Most uses are settled without them, and many functions never need them.
    dominators: Option<Dominators>,
    /// The current block's, sorted.
    predecessors: Vec<Block>,
    inputs: Vec<(Block, Value)>,
}

impl<'a> Flow<'a> {
    pub fn new(checker: Checker<'a>) -> Self {
        Self { checker, dominators: None, predecessors: Vec::new(), inputs: Vec::new() }
    }

    pub fn check_block(&mut self, block: Block) -> Checked {
        let (checker, body) = (self.checker, self.checker.body);
        if block == body.entry()
            && let Some(edge) = body.uses(block).next()
        {
            return Err(checker.violation(edge.user, "nothing may branch to the entry block"));
        }
        if block == body.entry() && body.is_address_taken(block) {
            return Err(crate::violation_in(checker.context, body.function(), "the entry block has no address"));
        }
        self.predecessors.clear();
        let mut is_opening = true;
        for inst in body.insts_and_debug_records(block) {
            if body.opcode(inst) == Opcode::Phi {
                checker.require(is_opening, inst, "a phi must come before everything else in its block")?;
                self.phi(block, inst)?;
            } else {
                is_opening = false;
            }
        }
        Ok(())
    }

    fn phi(&mut self, block: Block, phi: Inst) -> Checked {
        let (checker, body) = (self.checker, self.checker.body);
        if self.predecessors.is_empty() {
            self.predecessors.extend(body.predecessors(block));
            self.predecessors.sort_unstable();
        }
        self.inputs.clear();
        self.inputs.extend(body.incoming(phi).map(|(value, from)| (from, value)));
        self.inputs.sort_unstable();
        let sources = self.inputs.iter().map(|&(from, _)| from);
        let message = if !sources.clone().eq(self.predecessors.iter().copied()) {
            let pairs =
                sources.clone().map(Some).chain([None]).zip(self.predecessors.iter().copied().map(Some).chain([None]));
            let (input, edge) = pairs.into_iter().find(|(input, edge)| input != edge).expect("the two lists differ");
            let from = input.into_iter().chain(edge).min().expect("one of the lists goes on");
            let inputs = sources.filter(|&source| source == from).count();
            let edges = self.predecessors.iter().filter(|&&source| source == from).count();
            mismatch(&checker.printer().value(from), inputs, edges)
        } else if let Some(pair) = self.inputs.windows(2).find(|pair| pair[0].0 == pair[1].0 && pair[0].1 != pair[1].1)
        {
            format!("the phi has different values for `{}`", checker.printer().value(pair[0].0))
        } else {
            return Ok(());
        };
        Err(checker.violation(phi, message))
    }

    pub fn check_inst(&mut self, block: Block, user: Inst) -> Checked {
        let (checker, body) = (self.checker, self.checker.body);
        for (index, &operand) in body.operands(user).iter().enumerate() {
            if let Value::Inst(definition) = operand
                && !self.reaches(definition, block, Use { user, index })
                && !self.is_wrapped_in_metadata(user, index)
            {
                let name = checker.printer().value(definition);
                let message = format!("`{name}` does not dominate this use: a path leads here without defining it");
                return Err(checker.violation(user, message));
            }
        }
        if body[user].attachments == Attachments::NONE { Ok(()) } else { self.branch_weights(block, user) }
    }

    #[inline]
    fn reaches(&mut self, definition: Inst, block: Block, operand: Use) -> bool {
        let body = self.checker.body;
        let home = body.block_of(definition);
        let is_plain = if body.opcode(operand.user) == Opcode::Phi {
            home == body.block_of_use(operand) || home == body.entry()
        } else if home == block {
            body.comes_before(definition, operand.user)
        } else {
            home == body.entry()
        };
        is_plain && body.opcode(definition) != Opcode::Invoke
            || self.dominators.get_or_insert_with(|| Dominators::new(body)).dominates_use(
                body,
                definition.into(),
                operand,
            )
    }

    fn is_wrapped_in_metadata(&self, user: Inst, index: usize) -> bool {
        let Checker { context, body } = self.checker;
        let ty = body.call_signature(context, user).and_then(|call| context.function_type(call.ty));
        ty.and_then(|ty| ty.params.get(index.checked_sub(1)?)) == Some(&backedge_ir::Type::METADATA)
    }

    fn branch_weights(&self, block: Block, inst: Inst) -> Checked {
        let (checker, Checker { context, body }) = (self.checker, self.checker);
        let profile = context.attached(body[inst].attachments, sym::PROF).and_then(|node| context.as_tuple(node));
        let Some([Some(kind), rest @ ..]) = profile else { return Ok(()) };
        let opcode = body.opcode(inst);
        if context.as_meta_string(*kind) != Some(sym::BRANCH_WEIGHTS) || opcode.is(Traits::CALL) {
            return Ok(());
        }
        let ways = match opcode {
            Opcode::Select => 2,
            Opcode::Br | Opcode::CondBr | Opcode::Switch | Opcode::IndirectBr => body.successors(block).len(),
            _ => return Err(checker.violation(inst, "this instruction cannot have branch weights")),
        };
        let has_origin = rest.first().copied().flatten().is_some_and(|first| context.as_meta_string(first).is_some());
        let weights = &rest[usize::from(has_origin)..];
        let is_number =
            |weight: &Option<_>| weight.and_then(|weight| context.as_int(context.as_meta_const(weight)?)).is_some();
        if weights.len() != ways || !weights.iter().all(is_number) {
            return Err(
                checker.violation(inst, format!("`!prof` needs one integer weight for each way out, {ways} in all"))
            );
        }
        Ok(())
    }
}

fn mismatch(block: &str, inputs: usize, edges: usize) -> String {
    match (inputs, edges) {
        (0, _) => format!("the phi has no value for its predecessor `{block}`"),
        (_, 0) => format!("the phi has a value for `{block}`, which is not a predecessor"),
        _ => format!("the phi needs one value for each edge from `{block}`: expected {edges}, found {inputs}"),
    }
}
