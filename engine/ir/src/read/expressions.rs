//! Constant expressions.

use super::{Parsed, Reader};
use crate::{Const, ConstExpr, ConstKind, Int, Opcode, RepairKind, Traits, Type};

impl Reader<'_> {
    /// The expression whose keyword, that of `opcode`, comes next.
    pub(super) fn expression(&mut self, opcode: Opcode) -> Parsed<Const> {
        use Opcode::*;
        let start = self.scan.at;
        let is_cast = matches!(opcode, Trunc | PtrToInt | PtrToAddr | IntToPtr | BitCast | AddrSpaceCast);
        let is_other =
            matches!(opcode, Add | Sub | Xor | GetElementPtr | ExtractElement | InsertElement | ShuffleVector);
        if !is_cast && !is_other {
            self.expressions.is_cause_of_failure = true;
            let message =
                format!("expected a value: `{}` is an instruction, and no constant expression", opcode.name());
            return Err(self.scan.fail_at(start, message));
        }
        self.scan.advance(opcode.name().len());
        let flags = self.flags(opcode);
        let inrange = self.after("inrange", |reader| reader.parenthesised(|reader| reader.int_pair(64)))?;
        self.scan.expect(b'(')?;
        let mut expression = ConstExpr { opcode, flags, operands: Box::default(), source: None, inrange };
        let mut cast_to = None;
        if is_cast {
            expression.operands = [self.typed_constant()?].into();
            self.scan.expect_word("to")?;
            cast_to = Some(self.value_type()?);
            self.scan.expect(b')')?;
        } else {
            if opcode == GetElementPtr {
                expression.source = Some(self.leading_type()?);
            }
            let operands = self.collect(b')', |reader| {
                // Before LLVM 19 the mark stood on an index. It is only a promise, so it can go.
                if reader.scan.eat_word("inrange") {
                    reader.repair_syntax(RepairKind::IndexInrange, start);
                }
                reader.typed_constant()
            });
            expression.operands = operands?.into();
            if let Some(source) = expression.source.filter(|_| self.is_lenient()) {
                self.stand_in_if_unsized(source);
                self.widen_stand_in(source, expression.operands.iter().copied().map(Some));
            }
        }
        let ty = self.expression_type(&expression, cast_to).map_err(|message| self.scan.fail_since(start, message))?;
        Ok(self.unless_identity(ty, expression))
    }

    /// Two integers with a comma between them.
    pub(super) fn int_pair(&mut self, width: u32) -> Parsed<(Int, Int)> {
        let low = self.integer(width)?;
        self.scan.expect(b',')?;
        Ok((low, self.integer(width)?))
    }

    fn expression_type(&mut self, expression: &ConstExpr, cast_to: Option<Type>) -> Result<Type, &'static str> {
        let context = &mut self.context;
        let ConstExpr { opcode, ref operands, source, .. } = *expression;
        let types: Vec<Type> = operands.iter().map(|&operand| context[operand].ty).collect();
        if let Some(source) = source {
            context.check_gep(source, types.iter().copied().zip(operands.iter().copied().map(Some)))?;
            let shape = types.iter().copied().find(|&ty| context.is_vector(ty)).unwrap_or(types[0]);
            return Ok(context.shaped_like(shape, context.scalar_type(types[0])));
        }
        let is_index = |ty| context.int_width(ty).is_some();
        let ty = match (opcode, &types[..]) {
            (_, &[from]) => cast_to.filter(|&to| context.is_valid_cast(opcode, from, to)),
            (_, &[left, right]) if opcode.is(Traits::BINARY) => {
                (left == right && context.is_int_or_int_vector(left)).then_some(left)
            }
            (Opcode::ExtractElement, &[vector, index]) => {
                (context.is_vector(vector) && is_index(index)).then(|| context.scalar_type(vector))
            }
            (Opcode::InsertElement, &[vector, lane, index]) => {
                (vector != lane && context.scalar_type(vector) == lane && is_index(index)).then_some(vector)
            }
            (Opcode::ShuffleVector, &[left, right, mask]) => {
                let is_valid = left == right && context.is_valid_shuffle(left, operands[2]);
                is_valid.then(|| context.shaped_like(mask, context.scalar_type(left)))
            }
            _ => None,
        };
        ty.ok_or("the types of these operands do not suit this constant expression")
    }

    /// Typed pointers needed casts and zero offsets that now do nothing.
    fn unless_identity(&mut self, ty: Type, expression: ConstExpr) -> Const {
        let (first, rest) = (expression.operands[0], &expression.operands[1..]);
        let is_identity = matches!(expression.opcode, Opcode::BitCast | Opcode::GetElementPtr)
            && self.context[first].ty == ty
            && expression.inrange.is_none()
            && rest.iter().all(|&index| self.context.is_zero(index));
        if is_identity { first } else { self.context.constant(ty, ConstKind::Expr(Box::new(expression))) }
    }
}
