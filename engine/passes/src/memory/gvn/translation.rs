//! Computing an address in a predecessor, from the inputs that its phis take from there.

use backedge_ir::{Block, Inst, Opcode, Position, Traits, Value};
use backedge_rewrite::{Derived, Editor, View};
use smallvec::SmallVec;

/// How many instructions one address may take.
const MOST_INSTRUCTIONS: usize = 12;

/// How many uses of an operand are searched for an instruction that can be used again.
const MOST_USES: usize = 64;

/// How to get a value at the end of a predecessor.
pub(super) enum Translation {
    Existing(Value),
    Copy(Inst, Vec<Translation>),
}

impl Translation {
    /// For `value` as it is in `chain[0]`. Each block of `chain` is entered only from the next, the last from `from`.
    pub fn new(view: &View<'_>, value: Value, chain: &[Block], from: Block) -> Option<Self> {
        Self::within(view, value, chain, from, &mut { MOST_INSTRUCTIONS })
    }

    fn within(view: &View<'_>, value: Value, chain: &[Block], from: Block, budget: &mut usize) -> Option<Self> {
        let body = view.body();
        let Some(inst) = value.as_inst().filter(|&inst| chain.contains(&body.block_of(inst))) else {
            return Some(Self::Existing(value));
        };
        *budget = budget.checked_sub(1)?;
        let operands = body.operands(inst);
        match body.opcode(inst) {
            Opcode::Phi if chain.last() == Some(&body.block_of(inst)) => {
                return body.incoming_from(inst, from).map(Self::Existing);
            }
            Opcode::Phi => return Self::within(view, operands[0], chain, from, budget),
            Opcode::GetElementPtr => {}
            Opcode::Add if operands[1].as_const().is_some() => {}
            opcode if opcode.is(Traits::CAST) => {}
            _ => return None,
        }
        let operands = operands.iter().map(|&operand| Self::within(view, operand, chain, from, budget));
        Some(Self::Copy(inst, operands.collect::<Option<_>>()?))
    }

    /// Whether it is `value` itself.
    pub fn is(&self, value: Value) -> bool {
        matches!(*self, Self::Existing(own) if own == value)
    }

    /// Adds to `block` whatever does not exist there yet.
    pub fn build(self, edit: &mut Editor<'_, '_>, block: Block) -> Value {
        let (original, operands) = match self {
            Self::Existing(value) => return value,
            Self::Copy(original, operands) => (original, operands),
        };
        let operands: SmallVec<[_; 4]> = operands.into_iter().map(|operand| operand.build(edit, block)).collect();
        let (data, end) = (edit.body()[original], edit.body().terminator(block));
        let (context, body, dominators) = edit.parts();
        if let Some(folded) = backedge_semantics::fold(context, body, original, &operands) {
            return folded.into();
        }
        let is_zero = |index: &Value| index.as_const().is_some_and(|index| context.is_zero(index));
        if data.opcode == Opcode::GetElementPtr && operands[1..].iter().all(is_zero) {
            return operands[0];
        }
        let users = operands.iter().flat_map(|&operand| body.uses(operand).take(MOST_USES)).map(|operand| operand.user);
        let existing = users.into_iter().find(|&user| {
            let own = &body[user];
            (own.opcode, own.ty, own.detail, body.operands(user)) == (data.opcode, data.ty, data.detail, &operands[..])
                && data.flags.contains(own.flags)
                && dominators.dominates_inst(body, user.into(), end)
        });
        let name = Derived::from(original, ".phi.trans.insert");
        existing.unwrap_or_else(|| edit.insert(data, name, &operands, Position::Before(end))).into()
    }
}
