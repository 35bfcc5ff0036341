//! The shape of a body, which the other checks take for granted. Only a faulty pass can break it.

use backedge_ir::{Block, Detail, Flags, Inst, Name, Opcode, Traits, Type, Value};
use rustc_hash::FxHashSet;

use crate::{Checked, Checker, Violation, violation_in};

impl Checker<'_> {
    pub(crate) fn structure(self) -> Checked {
        let body = self.body;
        if body.blocks().next().is_none() {
            return Err(self.function_violation("a definition needs a block".into()));
        }
        let mut names = FxHashSet::with_capacity_and_hasher(body.inst_id_limit(), Default::default());
        let mut claim = |value: Value| match body.name(value) {
            name if name == Name::None || names.insert(name) => Ok(()),
            _ => Err(self.function_violation(format!("`{}` is defined twice", self.printer().value(value)))),
        };
        body.args().try_for_each(|arg| claim(arg.into()))?;
        for block in body.blocks() {
            claim(block.into())?;
            self.block_structure(block)?;
            body.insts(block).filter(|&inst| body[inst].ty != Type::VOID).try_for_each(|inst| claim(inst.into()))?;
        }
        Ok(())
    }

    fn function_violation(self, message: String) -> Box<Violation> {
        violation_in(self.context, self.body.function(), message)
    }

    fn block_structure(self, block: Block) -> Checked {
        let body = self.body;
        let ends = |inst| body.opcode(inst).is(Traits::TERMINATOR);
        let Some(last) = body.last_inst(block).filter(|&last| ends(last)) else {
            return Err(self.function_violation(format!("`{}` has no terminator", self.printer().value(block))));
        };
        for inst in body.insts_and_debug_records(block) {
            self.require(inst == last || !ends(inst), inst, "a terminator must be the last of its block")?;
            self.require(self.has_operands_of_its_opcode(inst), inst, "the operands do not suit the opcode")?;
            if let Some(&erased) = body.operands(inst).iter().find(|&&operand| !self.exists(operand)) {
                return Err(self.violation(inst, format!("`{}` is not in the function", self.printer().value(erased))));
            }
        }
        let is_stray = |user| !body.has_inst(user) || !body.has_block(body.block_of(user));
        match body.uses(block).find(|edge| is_stray(edge.user)) {
            Some(edge) => Err(self.violation(edge.user, "an erased terminator still has its successors")),
            None => Ok(()),
        }
    }

    fn exists(self, value: Value) -> bool {
        match value {
            Value::Inst(inst) => self.body.has_inst(inst) && self.body.has_block(self.body.block_of(inst)),
            Value::Block(block) => self.body.has_block(block),
            _ => true,
        }
    }

    /// Whether the detail, the number of operands and the places of blocks among them are right.
    pub(crate) fn has_operands_of_its_opcode(self, inst: Inst) -> bool {
        use Opcode::*;
        let (data, operands) = (&self.body[inst], self.body.operands(inst));
        let count = operands.len();
        let is_block = |operand: &Value| operand.as_block().is_some();
        let blocks_from = |first: usize| operands.get(first..).is_some_and(|rest| rest.iter().all(is_block));
        let pairs = || count % 2 == 0 && operands.iter().skip(1).step_by(2).all(is_block);
        match (data.opcode, data.detail) {
            (Call | Invoke | CallBr, Detail::Call(signature)) => {
                let signature = &self.context[signature];
                let bundled: u32 = signature.bundles.iter().map(|bundle| bundle.operand_count).sum();
                let values = 1 + signature.param_attrs.len() + bundled as usize;
                blocks_from(values) && matches!((data.opcode, count - values), (Call, 0) | (Invoke, 2) | (CallBr, 1..))
            }
            (Debug, Detail::Debug(record)) => {
                let record = &self.context[record];
                let address = usize::from(record.assign.is_some());
                count >= address && (record.is_list || count - address == usize::from(record.expression.is_some()))
            }
            (Load, Detail::Access(_)) | (Alloca, Detail::Alloca { .. }) | (ExtractValue, Detail::Indices(_)) => {
                count == 1
            }
            (Store | AtomicRmw, Detail::Access(_)) | (InsertValue, Detail::Indices(_)) => count == 2,
            (ICmp, Detail::ICmp(_)) | (FCmp, Detail::FCmp(_)) => count == 2,
            (Fence, Detail::Access(_)) => count == 0,
            (CmpXchg, Detail::Access(_)) => count == 3,
            (GetElementPtr, Detail::Source(_)) => count >= 1,
            (opcode, Detail::None) => match opcode {
                Ret => count <= 1,
                Br => count == 1 && blocks_from(0),
                CondBr => count == 3 && blocks_from(1),
                Switch => {
                    count >= 2 && pairs() && operands[2..].iter().step_by(2).all(|case| case.as_const().is_some())
                }
                IndirectBr => blocks_from(1),
                CatchSwitch => count > usize::from(data.flags.contains(Flags::HAS_UNWIND)) && blocks_from(1),
                CatchRet => count == 2 && blocks_from(1),
                CleanupRet => count <= 2 && blocks_from(1),
                Unreachable => count == 0,
                Phi => pairs(),
                LandingPad => true,
                CatchPad | CleanupPad => count >= 1,
                Resume | FNeg | Freeze | VaArg => count == 1,
                ExtractElement => count == 2,
                InsertElement | ShuffleVector | Select => count == 3,
                _ => opcode.is(Traits::BINARY) && count == 2 || opcode.is(Traits::CAST) && count == 1,
            },
            _ => false,
        }
    }
}
