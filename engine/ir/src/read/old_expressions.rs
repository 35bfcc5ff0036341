//! The constant expressions that LLVM has removed, such as `zext (i1 icmp ...)`, become instructions.
//!
//! They are placed when the function has been read, so that the instructions of the text keep their ids.

use rustc_hash::FxHashMap;

use super::{Parsed, Reader, scanner::Failure};
use crate::{Detail, Inst, InstData, Meta, Name, Opcode, Position, RepairKind, Traits, Type, Value};

#[derive(Default)]
pub(super) struct OldExpressions<'a> {
    /// Whether the constant that just failed holds a removed expression.
    pub is_cause_of_failure: bool,
    waiting: Vec<Waiting>,
    by_text: FxHashMap<&'a str, usize>,
}

#[derive(Clone)]
struct Waiting {
    data: InstData,
    operands: Vec<Value>,
    start: usize,
}

/// Until it is placed, an expression's uses hold its index, counted down from here as a metadata id.
const FIRST_PLACEHOLDER: u32 = u32::MAX - 1;

impl OldExpressions<'_> {
    fn index_of(&self, value: Value) -> Option<usize> {
        Some((FIRST_PLACEHOLDER - value.as_meta()?.0) as usize).filter(|&index| index < self.waiting.len())
    }
}

impl Reader<'_> {
    /// Reads again the operand at `start`, which `failure` shows to be no constant today.
    #[cold]
    pub(super) fn old_expression(&mut self, start: usize, ty: Type, failure: Box<Failure>) -> Parsed<Value> {
        if !std::mem::take(&mut self.expressions.is_cause_of_failure) || !self.is_lenient() {
            return Err(failure);
        }
        self.scan.at = start;
        let Some(opcode) = Opcode::from_name(self.scan.word()) else { return Err(failure) };
        let outer = std::mem::take(&mut self.locals.operands);
        let data = self.nested(|reader| reader.expression_as_instruction(opcode))?;
        let operands = std::mem::replace(&mut self.locals.operands, outer);
        let is_constant = |&value: &Value| value.as_const().is_some() || self.expressions.index_of(value).is_some();
        let Some(data) = data.filter(|_| operands.iter().all(is_constant)) else { return Err(failure) };
        if data.ty != ty {
            return Err(self.wrong_type(start, &format!("a value of type `{}`", self.context.type_text(ty)), data.ty));
        }
        self.repair_syntax(RepairKind::RemovedExpression, start);
        let OldExpressions { waiting, by_text, .. } = &mut self.expressions;
        let index = *by_text.entry(&self.scan.text[start..self.scan.previous_end]).or_insert_with(|| {
            waiting.push(Waiting { data, operands, start });
            waiting.len() - 1
        });
        Ok(Meta(FIRST_PLACEHOLDER - index as u32).into())
    }

    /// `None` if it never was an expression.
    fn expression_as_instruction(&mut self, opcode: Opcode) -> Parsed<Option<InstData>> {
        use Opcode::*;
        let is_like_its_instruction = opcode.is(Traits::CAST)
            || matches!(opcode, GetElementPtr | Select | FNeg | ExtractValue | InsertValue)
            || matches!(opcode, ExtractElement | InsertElement | ShuffleVector);
        let is_comparison = matches!(opcode, ICmp | FCmp);
        self.scan.take_token();
        let mut data = InstData { flags: self.flags(opcode), ..InstData::new(opcode, Type::VOID) };
        if is_comparison {
            data.detail = self.predicate(opcode)?;
        }
        if !(is_like_its_instruction || is_comparison || opcode.is(Traits::BINARY)) || !self.scan.eat(b'(') {
            return Ok(None);
        }
        data.ty = if is_like_its_instruction {
            self.computation(opcode, &mut data.detail)?
        } else {
            self.typed_operand()?;
            self.next_operand()?
        };
        if matches!(data.detail, Detail::ICmp(_) | Detail::FCmp(_)) {
            data.ty = self.context.shaped_like(data.ty, Type::I1);
        }
        self.scan.expect(b')').map(|()| Some(data))
    }

    /// Puts each expression before its user, or for a phi at the end of the predecessor.
    pub(super) fn place_old_expressions(&mut self) -> Parsed {
        if self.expressions.waiting.is_empty() {
            return Ok(());
        }
        // A phi must have one value for all the edges from a block.
        let mut placed = FxHashMap::default();
        for user in (0..self.locals.body.inst_id_limit() as u32).map(Inst) {
            for slot in 0..self.locals.body.operands(user).len() {
                let body = &self.locals.body;
                let Some(index) = self.expressions.index_of(body.operand(user, slot)) else { continue };
                let from = (body.opcode(user) == Opcode::Phi).then(|| body.operand(user, slot + 1).as_block());
                let next = from.flatten().map_or(user, |block| body.terminator(block));
                let value = match placed.get(&(next, index)) {
                    Some(&value) => value,
                    None => self.place_expression(index, next)?,
                };
                placed.insert((next, index), value);
                self.locals.body.set_operand(user, slot, value);
            }
        }
        self.expressions = OldExpressions::default();
        Ok(())
    }

    /// Recurses no deeper than the text nests.
    fn place_expression(&mut self, index: usize, next: Inst) -> Parsed<Value> {
        let Waiting { data, mut operands, start } = self.expressions.waiting[index].clone();
        for operand in &mut operands {
            if let Some(inner) = self.expressions.index_of(*operand) {
                *operand = self.place_expression(inner, next)?;
            }
        }
        let name = self.local_name(Name::None, start)?;
        let body = &mut self.locals.body;
        let inst = body.create_inst(InstData { name, ..data }, &operands);
        body.place_inst(inst, Position::Before(next));
        if self.stop_at == Some((body.function(), inst)) { Err(self.scan.fail_at(start, "")) } else { Ok(inst.into()) }
    }
}
