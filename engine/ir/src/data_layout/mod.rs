//! The `target datalayout` of a module, and the sizes and alignments of types that follow from it.

mod sizes;
mod triples;

use std::collections::BTreeMap;

pub(crate) use self::sizes::TypeLayout;

/// A power of two.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Align(u8);

impl Align {
    pub const ONE: Align = Align(0);
    /// The most that IR can state. A vast vector is laid out with more.
    const MAX: Align = Align(32);

    /// `None` unless `bytes` is a power of two that IR can state.
    pub fn new(bytes: u64) -> Option<Self> {
        bytes.is_power_of_two().then(|| Self(bytes.trailing_zeros() as u8)).filter(|&align| align <= Self::MAX)
    }

    /// The alignment in bytes.
    pub fn bytes(self) -> u64 {
        1 << self.0
    }

    /// The smallest alignment that is no less than a size of `bits`.
    fn covering(bits: u64) -> Self {
        Self(bits.div_ceil(8).next_power_of_two().trailing_zeros() as u8)
    }

    /// Sizes past 64 bits wrap, as they do in LLVM.
    fn round_up(self, bytes: u64) -> u64 {
        bytes.wrapping_add(self.bytes() - 1) & !(self.bytes() - 1)
    }
}

/// The ABI alignment and the preferred one.
type Aligns = (Align, Align);

#[derive(Clone, Copy, Debug)]
struct Pointer {
    width: u32,
    index_width: u32,
    aligns: Aligns,
}

/// A parsed data layout. Ask the [`Context`](crate::Context) about types.
#[derive(Clone, Debug)]
pub struct DataLayout {
    text: String,
    pub big_endian: bool,
    pub alloca_address_space: u32,
    pub program_address_space: u32,
    pub global_address_space: u32,
    /// The widths of the target's integer registers.
    pub native_int_widths: Vec<u32>,
    /// The address spaces whose pointers have no stable integer value.
    pub non_integral_address_spaces: Vec<u32>,
    pointers: BTreeMap<u32, Pointer>,
    ints: BTreeMap<u32, Aligns>,
    floats: BTreeMap<u32, Aligns>,
    vectors: BTreeMap<u32, Aligns>,
    aggregates: Aligns,
}

impl Default for DataLayout {
    fn default() -> Self {
        let natural = |bits: u32| (bits, (Align::covering(bits.into()), Align::covering(bits.into())));
        Self {
            text: String::new(),
            big_endian: false,
            alloca_address_space: 0,
            program_address_space: 0,
            global_address_space: 0,
            native_int_widths: Vec::new(),
            non_integral_address_spaces: Vec::new(),
            pointers: [(0, Pointer { width: 64, index_width: 64, aligns: natural(64).1 })].into(),
            ints: [natural(8), natural(16), natural(32), (64, (Align(2), Align(3)))].into(),
            floats: [16, 32, 64, 128].map(natural).into(),
            vectors: [64, 128].map(natural).into(),
            aggregates: (Align::ONE, Align(3)),
        }
    }
}

impl DataLayout {
    /// Reads the text of a `target datalayout`. The error is the part that is malformed.
    pub fn parse(text: &str) -> Result<Self, &str> {
        let mut layout = Self { text: text.to_owned(), ..Self::default() };
        for part in text.split('-').filter(|_| !text.is_empty()) {
            layout.apply(part).ok_or(part)?;
        }
        Ok(layout)
    }

    /// The text that it was read from.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The width in bits of a pointer.
    pub fn pointer_width(&self, address_space: u32) -> u32 {
        self.pointer(address_space).width
    }

    /// The width in bits of the arithmetic that `getelementptr` does.
    pub fn index_width(&self, address_space: u32) -> u32 {
        self.pointer(address_space).index_width
    }

    fn pointer(&self, address_space: u32) -> &Pointer {
        self.pointers.get(&address_space).unwrap_or_else(|| &self.pointers[&0])
    }

    fn apply(&mut self, part: &str) -> Option<()> {
        let (head, rest) = part.split_once(':').unwrap_or((part, ""));
        let (letters, first) = head.split_at(head.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(head.len()));
        let numbers = || rest.split(':').filter(|_| !rest.is_empty()).map(number).collect::<Option<Vec<_>>>();
        let width = || number(first).filter(|&width| width > 0);
        match letters {
            "e" | "E" => self.big_endian = letters == "E",
            "A" => self.alloca_address_space = number(first)?,
            "P" => self.program_address_space = number(first)?,
            "G" => self.global_address_space = number(first)?,
            "n" => self.native_int_widths = [vec![width()?], numbers()?].concat(),
            "ni" => self.non_integral_address_spaces.extend(numbers().filter(|spaces| !spaces.contains(&0))?),
            // Offsets in bytes are written as indices of `i8`.
            "i" if width()? == 8 && aligns(&numbers()?)?.0 != Align::ONE => return None,
            "i" => _ = self.ints.insert(width()?, aligns(&numbers()?)?),
            "f" => _ = self.floats.insert(width()?, aligns(&numbers()?)?),
            "v" => _ = self.vectors.insert(width()?, aligns(&numbers()?)?),
            "a" => self.aggregates = aligns(&numbers()?)?,
            "m" | "s" | "S" | "Fi" | "Fn" => {}
            _ if letters.starts_with('p') => {
                // A name in parentheses may follow the number of the address space.
                let space = first.split('(').next().filter(|space| !space.is_empty()).map_or(Some(0), number)?;
                let numbers = numbers()?;
                let width = *numbers.first().filter(|&&width| width > 0)?;
                let index_width = Some(*numbers.get(3).unwrap_or(&width)).filter(|bits| (1..=width).contains(bits))?;
                self.pointers.insert(space, Pointer { width, index_width, aligns: aligns(&numbers[1..])? });
                self.non_integral_address_spaces.extend((letters != "p").then_some(space));
            }
            _ => return None,
        }
        Some(())
    }
}

fn number(text: &str) -> Option<u32> {
    text.parse().ok().filter(|&number| number < 1 << 24)
}

fn aligns(bits: &[u32]) -> Option<Aligns> {
    let align = |bits: u32| Align::new(u64::from(bits / 8).max(1)).filter(|_| bits.is_multiple_of(8));
    let abi = align(*bits.first()?)?;
    let preferred = bits.get(1).map_or(Some(abi), |&bits| align(bits))?;
    (preferred >= abi).then_some((abi, preferred))
}
