//! The instructions that allocate and access memory. A missing alignment is the data layout's.

use super::{Parsed, Reader};
use crate::{Access, Align, Detail, InstData, Int, Opcode, RepairKind, StructBody, Type, TypeData, sym};

impl Reader<'_> {
    pub(super) fn memory_instruction(&mut self, data: &mut InstData) -> Parsed {
        let opcode = data.opcode;
        let is_plain = matches!(opcode, Opcode::Load | Opcode::Store) && !self.scan.eat_word("atomic");
        if matches!(self.scan.peek(), b'v' | b'w' | b's') || opcode == Opcode::Alloca {
            data.flags = self.flags(opcode);
        }
        if opcode == Opcode::Alloca {
            return self.alloca(data);
        }
        let mut access =
            Access { align: Align::ONE, ordering: None, failure_ordering: None, operation: None, scope: sym::EMPTY };
        let start = self.scan.at;
        let accessed = self.access_operands(data, &mut access)?;
        if !is_plain {
            self.atomicity(opcode, &mut access)?;
        }
        if opcode != Opcode::Fence {
            access.align = if self.scan.eat_operand_comma() {
                self.scan.expect_word("align")?;
                self.alignment()?
            } else {
                self.stand_in_if_unsized(accessed);
                let align = match opcode {
                    _ if is_plain => self.context.abi_align(accessed),
                    Opcode::Load | Opcode::Store => return Err(self.scan.expected("`, align` for an atomic access")),
                    _ => self.context.store_size(accessed).and_then(Align::new),
                };
                align.ok_or_else(|| self.wrong_type(start, "a type whose size suits the access", accessed))?
            };
        }
        data.detail = Detail::Access(access);
        Ok(())
    }

    /// Gives the type in memory.
    #[inline]
    fn access_operands(&mut self, data: &mut InstData, access: &mut Access) -> Parsed<Type> {
        match data.opcode {
            Opcode::Load => {
                let start = self.scan.at;
                data.ty = self.leading_type()?;
                if data.ty == Type::VOID {
                    return Err(self.scan.fail_at(start, "expected the type of a value, found `void`"));
                }
                self.typed_operand()?;
            }
            Opcode::Store => {
                let stored = self.typed_operand()?;
                return self.next_operand().map(|_| stored);
            }
            Opcode::AtomicRmw => {
                access.operation = Some(self.scan.keyword("an operation, such as `add` or `xchg`")?);
                self.typed_operand()?;
                data.ty = self.next_operand()?;
            }
            Opcode::CmpXchg => {
                self.typed_operand()?;
                let compared = self.next_operand()?;
                let pair = StructBody { fields: [compared, Type::I1].into(), packed: false };
                data.ty = self.context.intern_type(TypeData::Struct(pair));
                return self.next_operand().map(|_| compared);
            }
            _ => {}
        }
        Ok(data.ty)
    }

    fn atomicity(&mut self, opcode: Opcode, access: &mut Access) -> Parsed {
        const ORDERING: &str = "an ordering, such as `monotonic` or `seq_cst`";
        access.scope = self.after("syncscope", |reader| reader.parenthesised(Self::string))?.unwrap_or(sym::EMPTY);
        if self.eat_old_word("singlethread", RepairKind::OldKeyword) {
            access.scope = self.context.symbols.intern("singlethread");
        }
        access.ordering = Some(self.scan.keyword(ORDERING)?);
        if opcode == Opcode::CmpXchg {
            access.failure_ordering = Some(self.scan.keyword(ORDERING)?);
        }
        Ok(())
    }

    fn alloca(&mut self, data: &mut InstData) -> Parsed {
        let start = self.scan.at;
        let allocated = self.value_type()?;
        let (mut align, mut address_space) = (None, 0);
        while self.scan.eat_operand_comma() {
            if self.scan.eat_word("align") {
                align = Some(self.alignment()?);
            } else if let Some(space) = self.address_space()? {
                address_space = space;
            } else if self.locals.operands.is_empty() && align.is_none() {
                self.typed_operand()?;
            } else {
                return Err(self.scan.expected("`align` or `addrspace`"));
            }
        }
        if self.locals.operands.is_empty() {
            let one = self.int_constant(Type::I32, Int::new(32, 1));
            self.push_constant(one);
        }
        let align = align.or_else(|| {
            self.stand_in_if_unsized(allocated);
            self.context.preferred_align(allocated)
        });
        let align = align.ok_or_else(|| self.wrong_type(start, "a type that has a size", allocated))?;
        data.ty = self.pointer_type(address_space);
        data.detail = Detail::Alloca { allocated, align };
        Ok(())
    }
}
