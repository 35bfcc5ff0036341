//! Where the blocks and instructions of the input stand in the user's text.
//!
//! The reader keeps no positions, so this goes by the look of the lines. What it cannot place, it leaves out.

use backedge_ir::{Block, Body, Context, Inst, Printer, Type, Value};
use rustc_hash::FxHashMap;

use crate::token::{Class, tokenize};

/// Each line, from 1, that defines something in `input`, in order.
pub(crate) fn source_lines(text: &str, context: &Context, input: &Body) -> Vec<(u32, Value)> {
    let printer = Printer::new(context, input);
    let blocks: FxHashMap<String, Block> = input.blocks().map(|block| (printer.label(block), block)).collect();
    let named = input.blocks().flat_map(|block| input.insts(block)).filter(|&inst| input[inst].ty != Type::VOID);
    let named: FxHashMap<String, Inst> = named.map(|inst| (printer.value(inst), inst)).collect();

    let opening = format!("{}(", context.global_text(input.function()));
    let is_header = |line: &str| line.trim_start().starts_with("define") && line.contains(&opening);
    let Some(header) = text.lines().position(is_header) else { return Vec::new() };
    let mut places: Vec<_> = input.args().map(|arg| (header as u32 + 1, arg.into())).collect();
    let mut expected = input.insts(input.entry()).next();
    for (number, line) in (1..).zip(text.lines()).skip(header + 1) {
        let tokens = tokenize(line.trim_start());
        let Some(first) = tokens.first() else { continue };
        if first.text == "}" {
            break;
        }
        if tokens.get(1).is_some_and(|colon| colon.text == ":") {
            let block = blocks.get(&*first.text).copied();
            places.extend(block.map(|block| (number, block.into())));
            expected = block.and_then(|block| input.insts(block).next());
            continue;
        }
        let inst = if first.class == Class::Local {
            named.get(&*first.text).copied()
        } else {
            let opcode = tokens.iter().find(|token| token.class == Class::Opcode).filter(|_| first.text != ";");
            let is_record = line.contains("@llvm.dbg.");
            expected.filter(|&inst| !is_record && opcode.is_some_and(|word| word.text == input.opcode(inst).name()))
        };
        if let Some(inst) = inst {
            places.push((number, inst.into()));
            expected = input.insts_after(inst).next();
        }
    }
    places
}
