//! A model of running time: each instruction takes its reciprocal throughput, and nothing overlaps or stalls.

use backedge_ir::{Body, Context, Inst, Opcode, Traits};

use crate::{Architecture, CostModel, Target, Timing, measured::Operation};

impl Target {
    /// How fast the instruction is that counts leading zeros, or else trailing ones, if there is one and it was
    /// measured.
    pub fn zero_count_timing(&self, leading: bool) -> Option<Timing> {
        let timings = self.cpu?.timings;
        if self.counts_zeros_natively(leading) {
            Some(if leading { timings.ctlz } else { timings.cttz })
        } else {
            (self.architecture == Architecture::X86).then_some(timings.scan)
        }
    }

    /// The estimated time of one run of `inst`, in hundredths of a cycle. The cost model in force does not change it.
    pub fn centicycles(&self, context: &Context, body: &Body, inst: Inst) -> u32 {
        let units = self.with_costs(CostModel::Today).size_and_latency(context, body, inst);
        let Some(timings) = self.cpu.map(|cpu| cpu.timings) else { return 100 * units };
        let operation = self.operation(context, body, inst);
        if let Some(count) = operation.and_then(|operation| self.zero_count_timing(operation.counts_leading_zeros()?)) {
            // What follows a `bsr` to mend its result is about as fast as `add`s.
            return count.interval + (units - 1) * timings.add.interval;
        }
        let timing = match (operation, body.opcode(inst)) {
            (Some(Operation::Multiply), _) => timings.multiply,
            (Some(Operation::Divide | Operation::Remainder), _) => timings.divide,
            (Some(Operation::Select | Operation::FloatSelect), _) => timings.select,
            (Some(Operation::FloatAdd), _) => timings.float_add,
            (Some(Operation::FloatMultiply | Operation::MultiplyAdd), _) => timings.float_multiply,
            (Some(Operation::FloatDivide | Operation::FloatRemainder | Operation::Sqrt), _) => timings.float_divide,
            (_, Opcode::Load) => timings.load,
            (_, Opcode::Store) => timings.store,
            // The next block can be laid out to follow on.
            (_, Opcode::Br) => return 0,
            (_, opcode) if opcode.is(Traits::TERMINATOR) => timings.branch,
            _ => return units * timings.add.interval,
        };
        timing.interval
    }
}
