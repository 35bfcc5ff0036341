//! `malloc` and its family, `new` and `delete`, and the objects of C++ exceptions.

use backedge_semantics::Pointer;

use super::{Arguments, Entry, NOTHING, State};
use crate::{
    Byte, Ending, Region,
    machine::{Exception, Machine, Reply},
    memory,
    outcome::{Run, undefined},
};

/// An exception object that is alive.
pub(super) struct Thrown {
    exception: Exception,
    destructor: Pointer,
    is_in_flight: bool,
}

pub(super) fn find(name: &str) -> Option<Entry> {
    Some(match name {
        "malloc" | "_Znwm" | "_Znam" | "_Znwj" | "_Znaj" | "__cxa_allocate_exception" => {
            ("pi", |machine, arguments| machine.allocate(arguments.number(0)?, Byte::UNDEF).map(Reply::from))
        }
        "calloc" => ("pii", |machine, arguments| {
            machine.allocate(arguments.number(0)?.saturating_mul(arguments.number(1)?), Byte::plain(0)).map(Reply::from)
        }),
        "realloc" => ("ppi", realloc),
        "free" | "_ZdlPv" | "_ZdaPv" | "__cxa_free_exception" => ("vp", free),
        "_ZdlPvm" | "_ZdaPvm" | "_ZdlPvj" | "_ZdaPvj" => ("vpi", free),
        "__errno_location" => ("p", |machine, _| {
            let errno = machine.library.errno.map_or_else(|| machine.allocate(4, Byte::plain(0)), Ok)?;
            Ok((*machine.library.errno.insert(errno)).into())
        }),
        "__cxa_throw" => ("vppp", throw),
        "__cxa_begin_catch" => ("pp", begin_catch),
        "__cxa_end_catch" => ("v", end_catch),
        "__cxa_rethrow" => ("v", rethrow),
        _ => return None,
    })
}

impl Machine<'_> {
    pub(super) fn allocate(&mut self, size: u64, fill: Byte) -> Run<Pointer> {
        let block = self.memory.allocate(Region::Heap, size, 16, fill)?;
        self.note_change();
        self.spend(size / 64)?;
        Ok(block)
    }

    /// The size of the heap block that starts at `pointer`.
    fn block_size(&self, pointer: Pointer) -> Run<u64> {
        let object = self.memory.object(pointer.provenance);
        match object.region {
            Region::Heap | Region::Buffer(_) if object.state == memory::State::Freed => {
                Err(undefined("frees a block twice"))
            }
            Region::Heap | Region::Buffer(_) if object.origin == pointer.address => {
                Ok(object.base + object.size - object.origin)
            }
            _ => Err(undefined("frees a pointer that is not the start of a heap block")),
        }
    }

    fn free(&mut self, pointer: Pointer) -> Run<()> {
        if pointer.address != 0 {
            self.block_size(pointer)?;
            self.note_change();
            match self.memory.object(pointer.provenance).region {
                Region::Heap => self.memory.release(pointer.provenance),
                _ => self.memory.object_mut(pointer.provenance).state = memory::State::Freed,
            }
        }
        Ok(())
    }
}

fn free(machine: &mut Machine<'_>, arguments: Arguments<'_>) -> Run<Reply> {
    machine.free(arguments.pointer(0)?)?;
    NOTHING
}

fn realloc(machine: &mut Machine<'_>, arguments: Arguments<'_>) -> Run<Reply> {
    let (old, size) = (arguments.pointer(0)?, arguments.number(1)?);
    let new = machine.allocate(size, Byte::UNDEF)?;
    if old.address != 0 {
        machine.copy(new, old, machine.block_size(old)?.min(size), false)?;
        machine.free(old)?;
    }
    Ok(new.into())
}

impl State {
    fn thrown_at(&mut self, object: Pointer) -> Option<&mut Thrown> {
        self.thrown.iter_mut().rev().find(|thrown| thrown.exception.object == object)
    }

    /// The exception whose object is at `object`.
    pub fn exception_at(&mut self, object: Pointer) -> Option<Exception> {
        self.thrown_at(object).map(|thrown| thrown.exception)
    }
}

fn throw(machine: &mut Machine<'_>, arguments: Arguments<'_>) -> Run<Reply> {
    let exception = Exception { object: arguments.pointer(0)?, type_info: Some(arguments.pointer(1)?) };
    machine.library.thrown.push(Thrown { exception, destructor: arguments.pointer(2)?, is_in_flight: true });
    Ok(Reply::Throw(exception))
}

fn begin_catch(machine: &mut Machine<'_>, arguments: Arguments<'_>) -> Run<Reply> {
    let object = arguments.pointer(0)?;
    machine.memory.charge(16)?;
    machine.library.caught.push(object);
    if let Some(thrown) = machine.library.thrown_at(object) {
        thrown.is_in_flight = false;
    }
    Ok(object.into())
}

/// Destroys the exception when its last handler ends. Its memory is kept, since the destructor has yet to run.
fn end_catch(machine: &mut Machine<'_>, _: Arguments<'_>) -> Run<Reply> {
    let Some(object) = machine.library.caught.pop() else { return NOTHING };
    machine.memory.refund(16);
    let library = &mut machine.library;
    let is_over = |thrown: &Thrown| {
        thrown.exception.object == object && !thrown.is_in_flight && !library.caught.contains(&object)
    };
    let destructor = library.thrown.iter().rposition(is_over).map(|index| library.thrown.remove(index).destructor);
    match destructor.and_then(|destructor| machine.program.global_at(destructor.provenance)) {
        Some(destructor) => Ok(Reply::Forward(destructor, object)),
        None => NOTHING,
    }
}

fn rethrow(machine: &mut Machine<'_>, _: Arguments<'_>) -> Run<Reply> {
    let &object = machine.library.caught.last().ok_or(Ending::Aborted)?;
    let known = machine.library.thrown_at(object).map(|thrown| {
        thrown.is_in_flight = true;
        thrown.exception
    });
    Ok(Reply::Throw(known.unwrap_or(Exception { object, type_info: None })))
}
