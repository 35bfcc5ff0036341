//! The choice of opcode, and the instructions that only compute.

use smallvec::SmallVec;

use super::{Parsed, Reader, scanner::Failure};
use crate::{Block, Detail, Flags, InstData, Opcode, Traits, Type, keywords};

impl Reader<'_> {
    /// Reads from the opcode up to the attachments, leaving the operands in `locals`.
    #[inline]
    pub(super) fn instruction(&mut self, block: Block) -> Parsed<InstData> {
        use Opcode::*;
        let word = self.scan.word();
        let mut data = InstData::new(Call, Type::VOID);
        if let Some(opcode) = Opcode::from_name(word) {
            self.scan.advance(word.len());
            data.opcode = opcode;
        } else if let Some(&(_, marker)) = keywords::TAIL_MARKERS.iter().find(|(marker, _)| *marker == word) {
            self.scan.advance(word.len());
            self.scan.expect_word("call")?;
            data.flags = marker;
        } else {
            return Err(self.expected_instruction(block));
        }
        match data.opcode {
            Load | Store | Alloca | Fence | CmpXchg | AtomicRmw => self.memory_instruction(&mut data)?,
            Call | Invoke | CallBr => self.call(&mut data)?,
            opcode if opcode.is(Traits::TERMINATOR | Traits::PAD) => self.terminator_or_pad(&mut data)?,
            opcode => {
                data.flags = self.flags(opcode);
                data.ty = self.computation(opcode, &mut data.detail)?;
            }
        }
        Ok(data)
    }

    #[cold]
    fn expected_instruction(&mut self, block: Block) -> Box<Failure> {
        let mut ahead = self.scan;
        if self.scan.peek() == b'}' || matches!(ahead.eat_label(&mut self.context.symbols), Ok(Some(_))) {
            let block = crate::Printer::new(&self.context, &self.locals.body).value(block);
            return self.scan.expected(&format!("a terminator, such as `br` or `ret`, to end the block `{block}`"));
        }
        self.scan.expected("an instruction")
    }

    /// The flags that come next, of those that `opcode` can have.
    #[inline]
    pub(super) fn flags(&mut self, opcode: Opcode) -> Flags {
        let (allowed, mut flags) = (opcode.allowed_flags(), Flags::empty());
        while !allowed.is_empty() && self.scan.peek().is_ascii_lowercase() {
            let word = self.scan.word();
            let flag = keywords::flag_named(word);
            if flag.is_empty() || !allowed.contains(flag) {
                break;
            }
            self.scan.advance(word.len());
            flags |= flag;
        }
        flags
    }

    /// Gives the type of the result.
    pub(super) fn computation(&mut self, opcode: Opcode, detail: &mut Detail) -> Parsed<Type> {
        Ok(match opcode {
            _ if opcode.is(Traits::BINARY) => self.operand_pair()?,
            _ if opcode.is(Traits::CAST) => {
                self.typed_operand()?;
                self.scan.expect_word("to")?;
                self.value_type()?
            }
            Opcode::ICmp | Opcode::FCmp => {
                *detail = self.predicate(opcode)?;
                let compared = self.operand_pair()?;
                self.context.shaped_like(compared, Type::I1)
            }
            Opcode::GetElementPtr => {
                *detail = Detail::Source(self.leading_type()?);
                self.gep_operands()?
            }
            Opcode::Phi => self.phi()?,
            Opcode::Select => {
                self.typed_operand()?;
                let ty = self.next_operand()?;
                self.next_operand().map(|_| ty)?
            }
            Opcode::ExtractValue | Opcode::InsertValue => self.aggregate_access(opcode, detail)?,
            Opcode::ExtractElement | Opcode::InsertElement | Opcode::ShuffleVector => self.vector_access(opcode)?,
            Opcode::VaArg => {
                self.typed_operand()?;
                self.scan.expect(b',')?;
                self.value_type()?
            }
            _ => self.typed_operand()?,
        })
    }

    #[inline]
    pub(super) fn predicate(&mut self, opcode: Opcode) -> Parsed<Detail> {
        Ok(match opcode {
            Opcode::ICmp => Detail::ICmp(self.scan.keyword("a comparison, such as `eq` or `slt`")?),
            _ => Detail::FCmp(self.scan.keyword("a comparison, such as `oeq` or `ult`")?),
        })
    }

    #[inline]
    fn operand_pair(&mut self) -> Parsed<Type> {
        let ty = self.typed_operand()?;
        self.scan.expect(b',')?;
        self.operand(ty).map(|()| ty)
    }

    fn gep_operands(&mut self) -> Parsed<Type> {
        let mut ty = self.typed_operand()?;
        let is_pointer = self.context.address_space(ty).is_some();
        while self.scan.eat_operand_comma() {
            let index = self.typed_operand()?;
            if is_pointer && !self.context.is_vector(ty) {
                ty = self.context.shaped_like(index, ty);
            }
        }
        Ok(ty)
    }

    fn phi(&mut self) -> Parsed<Type> {
        let ty = self.value_type()?;
        let mut has_more = self.scan.peek() == b'[';
        while has_more {
            self.scan.expect(b'[')?;
            self.operand(ty)?;
            self.scan.expect(b',')?;
            self.operand(Type::LABEL)?;
            self.scan.expect(b']')?;
            has_more = self.scan.eat_operand_comma();
        }
        Ok(ty)
    }

    fn aggregate_access(&mut self, opcode: Opcode, detail: &mut Detail) -> Parsed<Type> {
        let aggregate = self.typed_operand()?;
        if opcode == Opcode::InsertValue {
            self.next_operand()?;
        }
        self.scan.expect(b',')?;
        let start = self.scan.at;
        let mut indices = SmallVec::<[u32; 4]>::from_slice(&[self.scan.number()?]);
        while self.scan.eat_operand_comma() {
            indices.push(self.scan.number()?);
        }
        if let Some(name) = self.undefined_struct(aggregate) {
            return Err(self
                .scan
                .fail_since(start, format!("the type of this part is unknown: `{name}` is not defined")));
        }
        let Some(part) = self.context.indexed_type(aggregate, &indices) else {
            let message = format!("expected the index of a part of `{}`", self.context.type_text(aggregate));
            return Err(self.scan.fail_since(start, message));
        };
        *detail = Detail::Indices(self.context.indices(&indices));
        Ok(if opcode == Opcode::InsertValue { aggregate } else { part })
    }

    fn vector_access(&mut self, opcode: Opcode) -> Parsed<Type> {
        let start = self.scan.at;
        let vector = self.typed_operand()?;
        if !self.context.is_vector(vector) {
            return Err(self.wrong_type(start, "a vector", vector));
        }
        let lane = self.context.scalar_type(vector);
        self.next_operand()?;
        if opcode == Opcode::ExtractElement {
            return Ok(lane);
        }
        let last = self.next_operand()?;
        Ok(if opcode == Opcode::InsertElement { vector } else { self.context.shaped_like(last, lane) })
    }
}
