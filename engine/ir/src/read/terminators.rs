//! Terminators other than calls, and exception pads.

use super::{Parsed, Reader};
use crate::{Flags, InstData, Opcode, Type, TypeData};

impl Reader<'_> {
    pub(super) fn terminator_or_pad(&mut self, data: &mut InstData) -> Parsed {
        match data.opcode {
            Opcode::Br => {
                let is_conditional = self.typed_operand()? != Type::LABEL;
                if is_conditional {
                    data.opcode = Opcode::CondBr;
                    self.next_label()?;
                    self.next_label()?;
                }
            }
            Opcode::Ret => {
                let ty = self.any_type()?;
                if ty != Type::VOID {
                    self.operand(ty)?;
                }
            }
            Opcode::Switch => self.switch()?,
            Opcode::IndirectBr => {
                self.typed_operand()?;
                self.scan.expect(b',')?;
                self.label_list()?;
            }
            Opcode::Resume => _ = self.typed_operand()?,
            Opcode::LandingPad => self.landing_pad(data)?,
            Opcode::CatchRet => {
                self.pad_after("from")?;
                self.scan.expect_word("to")?;
                self.label_operand()?;
            }
            Opcode::CleanupRet => {
                self.pad_after("from")?;
                self.unwind_target()?;
            }
            Opcode::CatchSwitch => {
                data.ty = Type::TOKEN;
                self.pad_after("within")?;
                self.label_list()?;
                data.flags.set(Flags::HAS_UNWIND, self.unwind_target()?);
            }
            Opcode::CatchPad | Opcode::CleanupPad => {
                data.ty = Type::TOKEN;
                self.pad_after("within")?;
                self.scan.expect(b'[')?;
                self.list(b']', |reader| reader.value_type().and_then(|ty| reader.argument(ty)))?;
            }
            _ => {}
        }
        Ok(())
    }

    fn next_label(&mut self) -> Parsed {
        self.scan.expect(b',')?;
        self.label_operand()
    }

    pub(super) fn label_list(&mut self) -> Parsed {
        self.scan.expect(b'[')?;
        self.list(b']', Self::label_operand)
    }

    fn switch(&mut self) -> Parsed {
        self.typed_operand()?;
        self.next_label()?;
        self.scan.expect(b'[')?;
        while !self.scan.eat(b']') {
            let case = self.typed_constant()?;
            self.push_constant(case);
            self.next_label()?;
        }
        Ok(())
    }

    fn landing_pad(&mut self, data: &mut InstData) -> Parsed {
        data.ty = self.value_type()?;
        self.pad_personality()?;
        data.flags.set(Flags::CLEANUP, self.scan.eat_word("cleanup"));
        while let keyword @ ("catch" | "filter") = self.scan.word() {
            self.scan.advance(keyword.len());
            let start = self.scan.at;
            let clause = self.typed_constant()?;
            let ty = self.context[clause].ty;
            if matches!(self.context[ty], TypeData::Array { .. }) != (keyword == "filter") {
                return Err(self.wrong_type(start, if keyword == "filter" { "an array" } else { "a pointer" }, ty));
            }
            self.push_constant(clause);
        }
        Ok(())
    }

    fn pad_after(&mut self, keyword: &str) -> Parsed {
        self.scan.expect_word(keyword)?;
        self.operand(Type::TOKEN)
    }

    /// Tells whether it is a block, and not the caller.
    fn unwind_target(&mut self) -> Parsed<bool> {
        self.scan.expect_word("unwind")?;
        if self.scan.eat_word("to") {
            self.scan.expect_word("caller").map(|()| false)
        } else {
            self.label_operand().map(|()| true)
        }
    }
}
