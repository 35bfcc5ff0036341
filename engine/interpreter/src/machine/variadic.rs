//! Variable arguments. They all lie in memory, and a `va_list` says that its registers are used up, so the code that
//! clang writes in place of `va_arg` finds them too.

use backedge_ir::Type;
use backedge_semantics::{Datum, Pointer};

use super::{Machine, access::pointer};
use crate::{
    Byte,
    code::Call,
    outcome::{Run, undefined},
};

/// The shape of a target's `va_list`.
struct ListLayout {
    size: u64,
    /// Where it keeps the pointer to the next argument.
    cursor: u64,
    /// Its first 32-bit fields, as they are when no register is left.
    counters: &'static [u64],
}

impl Machine<'_> {
    fn list_layout(&self) -> Run<ListLayout> {
        let context = self.program.context;
        let triple = context.triple.map_or("", |triple| &context[triple]);
        Ok(if triple.starts_with("x86_64") && !triple.contains("windows") {
            ListLayout { size: 24, cursor: 8, counters: &[48, 176] }
        } else if triple.starts_with("aarch64") && !triple.contains("windows") && !triple.contains("apple") {
            ListLayout { size: 32, cursor: 0, counters: &[] }
        } else {
            ListLayout { size: self.size_of(Type::PTR)?, cursor: 0, counters: &[] }
        })
    }

    /// The size and alignment of the place that an argument takes.
    fn argument_place(&self, ty: Type, by_value: Option<(u64, u64)>) -> Run<(u64, u64)> {
        let own = (self.size_of(ty)?, self.program.context.abi_align(ty).map_or(1, |align| align.bytes()));
        let ((size, align), word) = (by_value.unwrap_or(own), self.size_of(Type::PTR)?);
        Ok((size.next_multiple_of(word), align.max(word)))
    }

    /// Copies the arguments after the first `named` into a new stack slot.
    pub(super) fn lay_out_arguments(&mut self, arguments: &[Datum], named: usize, call: Option<&Call>) -> Run<Pointer> {
        let (mut places, mut end) = (Vec::new(), 0u64);
        for (index, &ty) in call.iter().flat_map(|call| call.argument_types.iter().enumerate().skip(named)) {
            let by_value = call.and_then(|call| call.contract.parameters[index].as_ref()?.by_value);
            let (size, align) = self.argument_place(ty, by_value)?;
            places.push((end.next_multiple_of(align), ty, by_value, &arguments[index]));
            end = end.next_multiple_of(align).saturating_add(size).min(1 << 40);
        }
        let area = self.new_slot(end, 64)?;
        for (offset, ty, by_value, argument) in places {
            match by_value {
                Some((size, _)) => self.copy(area.plus(offset), pointer(argument, "reads")?, size, false)?,
                None => self.write(area.plus(offset), ty, argument)?,
            }
        }
        Ok(area)
    }

    pub(super) fn start_list(&mut self, list: Pointer) -> Run<()> {
        let layout = self.list_layout()?;
        let area = self
            .frame
            .extra_arguments
            .ok_or_else(|| undefined("starts a va_list in a function that is not variadic"))?;
        self.fill(list, Byte::plain(0), layout.size)?;
        for (index, &counter) in (0..).zip(layout.counters) {
            self.write(list.plus(4 * index), Type::I32, &Datum::int(32, counter))?;
        }
        self.write(list.plus(layout.cursor), Type::PTR, &Datum::Pointer(area))
    }

    pub(super) fn copy_list(&mut self, to: Pointer, from: Pointer) -> Run<()> {
        self.copy(to, from, self.list_layout()?.size, true)
    }

    /// A `va_list` to take arguments from, given what C passes for one.
    pub fn received_list(&mut self, passed: Pointer) -> Run<Pointer> {
        let size = self.list_layout()?.size;
        if size > self.size_of(Type::PTR)? {
            return Ok(passed);
        }
        let list = self.new_slot(size, size)?;
        self.write(list, Type::PTR, &Datum::Pointer(passed))?;
        Ok(list)
    }

    /// `va_arg`.
    pub fn next_argument(&mut self, list: Pointer, ty: Type) -> Run<Datum> {
        let (cursor, (size, align)) = (list.plus(self.list_layout()?.cursor), self.argument_place(ty, None)?);
        let next = pointer(&self.read(cursor, Type::PTR)?, "reads")?;
        let next = next.plus(next.address.wrapping_neg() % align);
        self.write(cursor, Type::PTR, &Datum::Pointer(next.plus(size)))?;
        self.read(next, ty)
    }
}
