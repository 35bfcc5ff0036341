//! LLVM IR in memory, with its reader and printer.
