//! `every_construct.ll` is as `opt` 22 prints it.

use backedge_ir::{print, read};
use backedge_testing::Tool;

const EVERY_CONSTRUCT: &str = include_str!("every_construct.ll");

#[test]
fn every_construct_is_printed_as_it_was_read() {
    assert_eq!(print(&read(EVERY_CONSTRUCT).unwrap()), EVERY_CONSTRUCT);
}

#[test]
fn opt_prints_the_same() {
    let Some(opt) = Tool::find("opt-22") else { return };
    let printed = String::from_utf8(opt.run(&["-S"], EVERY_CONSTRUCT).stdout).unwrap();
    assert_eq!(printed.strip_prefix("; ModuleID = '<stdin>'\n"), Some(EVERY_CONSTRUCT));
}

#[test]
fn the_sample_has_every_kind_of_instruction_that_has_its_own_syntax() {
    use backedge_ir::{Opcode, Traits};
    let module = read(EVERY_CONSTRUCT).unwrap();
    let mut missing: Vec<Opcode> =
        Opcode::ALL.iter().copied().filter(|op| !op.is(Traits::BINARY | Traits::CAST)).collect();
    for body in &module.bodies {
        for inst in body.blocks().flat_map(|block| body.insts_and_debug_records(block)) {
            missing.retain(|&opcode| opcode != body.opcode(inst));
        }
    }
    assert_eq!(missing, []);
}

#[test]
fn a_byte_order_mark_and_crlf_change_nothing() {
    let windows = format!("\u{feff}{}", EVERY_CONSTRUCT.replace('\n', "\r\n"));
    assert_eq!(print(&read(&windows).unwrap()), EVERY_CONSTRUCT);
}
