//! What an integer constant costs, in instructions: to put in a register, and as an operand.

use backedge_ir::{Int, Opcode};

use crate::{Architecture, Target};

impl Target {
    /// The cost of putting `value` in a register.
    pub fn immediate_cost(&self, value: &Int) -> u32 {
        let Some(number) = value.to_i64() else { return value.width().div_ceil(32) };
        let takes_one_shift = |zeros: u32| fits(number, 32) && number.trailing_zeros() >= zeros;
        match self.architecture {
            Architecture::X86 | Architecture::PowerPc | Architecture::RiscV if number == 0 => 0,
            Architecture::X86 => 2 - u32::from(fits(number, 32)),
            Architecture::AArch64 if is_run_of_ones(number) => 1,
            Architecture::AArch64 => halfwords(number).min(halfwords(!number)).max(1),
            Architecture::Arm if !fits(number, 33) => 4,
            Architecture::Arm => {
                2 - u32::from((0..65536).contains(&number) || is_shifted_byte(number) || is_shifted_byte(!number))
            }
            Architecture::PowerPc if fits(number, 16) || takes_one_shift(16) => 1,
            Architecture::RiscV if fits(number, 12) || takes_one_shift(12) => 1,
            Architecture::PowerPc | Architecture::RiscV => 4 - 2 * u32::from(fits(number, 32)),
            Architecture::Generic | Architecture::Hexagon | Architecture::Wasm | Architecture::AmdGpu => 1,
        }
    }

    /// The cost of `value` as operand `index` of an instruction: 0 if the instruction has room for it.
    pub fn operand_cost(&self, opcode: Opcode, index: usize, value: &Int) -> u32 {
        use Opcode::*;
        let in_register = self.immediate_cost(value);
        let Some(number) = value.to_i64() else { return in_register };
        let is_arithmetic = index == 1 && matches!(opcode, Add | Sub | Mul | And | Or | Xor | ICmp);
        let has_room = match self.architecture {
            Architecture::Generic | Architecture::Hexagon | Architecture::Wasm | Architecture::AmdGpu => true,
            _ if opcode == GetElementPtr => index > 0,
            // Division by a constant becomes other code, in which the constant does not appear.
            _ if index == 1 && matches!(opcode, UDiv | SDiv | URem | SRem) => true,
            Architecture::Arm => match opcode {
                And => matches!(number, 255 | 65535),
                ICmp => (-4095..0).contains(&number),
                Xor => number == -1,
                _ => false,
            },
            _ if index == 1 && matches!(opcode, Shl | LShr | AShr) => true,
            Architecture::X86 => {
                (is_arithmetic || opcode == Store) && fits(number, 32) || opcode == And && u32::try_from(number).is_ok()
            }
            Architecture::AArch64 => (is_arithmetic || opcode == Store) && in_register == 1,
            Architecture::PowerPc => {
                let is_high_half = in_register == 1 && matches!(opcode, Add | Or | Xor);
                is_arithmetic && (fits(number, 16) || is_high_half || opcode == And && is_run_of_ones(number))
            }
            Architecture::RiscV => is_arithmetic && fits(number, 12),
        };
        if has_room { 0 } else { in_register }
    }
}

fn fits(number: i64, signed_bits: u32) -> bool {
    matches!(number >> (signed_bits - 1), 0 | -1)
}

fn is_run_of_ones(number: i64) -> bool {
    [number, !number].into_iter().any(|bits| bits.leading_zeros() + bits.count_ones() + bits.trailing_zeros() == 64)
}

/// How many of the four 16-bit pieces are not zero.
fn halfwords(number: i64) -> u32 {
    (0..4).map(|piece| u32::from((number >> (16 * piece)) as u16 != 0)).sum()
}

fn is_shifted_byte(number: i64) -> bool {
    let bits = number as u32;
    bits.leading_zeros() + bits.trailing_zeros() >= 24
}
