//! What `opt -passes='print<cost-model>' -cost-kind=all` says of each operation on each family of targets.

/// A column of the table.
#[derive(Clone, Copy)]
pub(crate) enum Family {
    Generic,
    X86,
    /// With the extension that has an instruction for the operation.
    X86Extended,
    AArch64,
    Arm,
    PowerPc,
    Hexagon,
    RiscV,
    RiscVZbb,
    Wasm,
    AmdGpu,
}

/// The two kinds of cost that passes spend. An `add` is 1 of each.
#[derive(Clone, Copy)]
pub(crate) struct Cost {
    pub size: u32,
    pub size_and_latency: u32,
}

impl Cost {
    pub const fn flat(cost: u32) -> Self {
        Self { size: cost, size_and_latency: cost }
    }
}

macro_rules! cost {
    ($both:literal) => {
        Cost::flat($both)
    };
    ($size:literal / $size_and_latency:literal) => {
        Cost { size: $size, size_and_latency: $size_and_latency }
    };
}

macro_rules! operations {
    ($($operation:ident $([$($size:literal $(/ $both:literal)?)*])+;)*) => {
        /// Instructions that cost the same.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Operation { $($operation),* }

        const COSTS: &[&[[Cost; 11]]] = &[$(&[$([$(cost!($size $(/ $both)?)),*]),+]),*];
    };
}

// An entry is `size/size-and-latency`, or one number for both. A second line is for operands of over 32 bits.
operations! {
    //                         none   x86  x86+   a64 thumb   ppc   hex riscv   zbb  wasm   gcn
    Add                      [    1     1     1     1     1     1     1     1     1     1     1]
                             [    1     1     1     1     2     1     1     1     1     1     2];
    Shift                    [    1     1     1     1     1     1     1     1     1     1     1]
                             [    1     1     1     1     2     1     1     1     1     1   2/4];
    Multiply                 [    1     1     1     1     1     1     1     1     1     1   2/4]
                             [    1   1/2   1/2     1     2     1     1     1     1     1 12/20];
    Divide                   [    4     4     4     4     1     4     4     4     4     4     4]
                             [    4     4     4     4     2     4     4     4     4     4     4];
    Remainder                [    4     4     4     4     1     4     4     4     4     4     4];
    Select                   [    1     1     1     1   2/1     1     1     1     1     1     1]
                             [    1     1     1     1   3/2     1     1     1     1     1     1];
    Ctlz                     [    1     3     1     1     1     1     1  1/10     1     1     1];
    CtlzOfNonzero            [    1     2     1     1     1     1     1  1/10     1     1     1];
    Cttz                     [    1     2     1     1     1     1     1  1/10     1     1     1];
    CttzOfNonzero            [    1   1/2     1     1     1     1     1  1/10     1     1     1];
    Ctpop                    [    1    15     1     5     4     1     1     4     1     1     1]
                             [    1    19     1     4     4     1     1     4     1     1     1];
    Abs                      [    1     3     3     2     2     3     1     3     3     3     2]
                             [    1     3     3     2     4     3     1     3     3     3   2/4];
    Bswap                    [    1     1     1     1     1  1/10     3  1/10     1  1/10     1]
                             [    1   1/2   1/2     1     4  1/10     3  1/10     1  1/10     1];
    Bitreverse               [    1 17/19 17/19     1     1     1     1  1/10  1/10  1/10     1]
                             [    1 20/22 20/22     1     4     1     1  1/10  1/10  1/10     1];
    MinMax                   [    1   2/3   2/3     2   3/2     2     1     2     1     2     1]
                             [    1   2/3   2/3     2   4/3     2     1     2     1     2     2];
    UnsignedSaturate         [    1   4/7   4/7     2   7/5     3     3     3     3     3     1]
                             [    1   4/7   4/7     2  10/8     3     3     3     3     3   2/4];
    SignedSaturate           [    1   6/9   6/9     4   7/5     5     1     7     7     7     1]
                             [    1  7/10  7/10     4  10/8     5     1     7     7     7   2/4];
    SignedOverflow           [    1   4/6   4/6     1     2     2     4     4     4     4     4]
                             [    1   4/6   4/6     1     4     2     4     4     4     4     5];
    UnsignedOverflow         [    1   4/6   4/6     1     2     2     2     2     2     2     1]
                             [    1   4/6   4/6     1     4     2     2     2     2     2     3];
    SignedMultiplyOverflow   [    1   4/6   4/6     2     8     6     8     6     6     6 18/28]
                             [    1   4/6   4/6     3    15     6     8     6     6     6     2];
    UnsignedMultiplyOverflow [    1   4/8   4/8     2     7     5     7     5     5     5 15/25]
                             [    1   4/7   4/7     3    13     5     7     5     5     5     2];
    Rotate                   [    1   1/3   1/3     2     5     5     5     5     1     5     5]
                             [    1   1/3   1/3     2    10     5     5     5     1     5 10/14];
    FunnelShift              [    1   1/4   1/4     7   8/7     7     7     7     7     7     7]
                             [    1   1/4   1/4     7 14/13     7     7     7     7     7 12/16];
    FloatAdd                 [    1     1     1     1     1     1     1     1     1     1     1]
                             [    1     1     1     1     2     1     1     1     1     1   2/4];
    FloatMultiply            [    1     1     1     1     1     1     1     1     1     1     1]
                             [    1     1     1     1     2     1     1     1     1     1   2/4];
    FloatDivide              [    4     1     1     4     1     4     4     4     4     4 12/14]
                             [    4     1     1     4     2     4     4     4     4     4 22/38];
    FloatRemainder           [    4     4     4     4     1     4     4     4     4     4 12/14]
                             [    4     4     4     4     2     4     4     4     4     4 22/38];
    FloatNegate              [    1     1     1     1     1     1     1     1     1     1     0]
                             [    1     1     1     1     2     1     1     1     1     1     0];
    FloatSelect              [    1     3   1/2     1   2/1     1     1     1     1     1     1]
                             [    1     3   1/2     1   3/2     1     1     1     1     1     1];
    Sqrt                     [    1   1/2     1     1     1     1  1/10     1     1     1     2]
                             [    1     1     1     1     4     1  1/10     1     1     1     2];
    Fabs                     [    1     2     2     1     1     1     1     1     1     1     0]
                             [    1     2     2     1     4     1     1     1     1     1     0];
    Round                    [    1  1/10     1     1  1/10     1  1/10  1/10  1/10     1     1];
    MultiplyAdd              [    1     2     1     1     1     1     1     1     1     2     1]
                             [    1     2     1     1     4     1     2     1     1     2   2/4];
    FloatMinMax              [    1     7   3/5     1  1/10     1  1/10  1/10  1/10  1/10     2];
    Transcendental           [    1  1/10  1/10  1/10     1  1/10  1/10     1     1  1/10     2]
                             [    1  1/10  1/10  1/10     4  1/10  1/10     1     1  1/10     1];
}

impl Operation {
    pub fn cost(self, family: Family, is_wide: bool) -> Cost {
        let lines = COSTS[self as usize];
        lines[if is_wide { lines.len() - 1 } else { 0 }][family as usize]
    }
}
