//! Faults that no text can hold, but a pass could make.

use backedge_ir::{Body, Const, Inst, Position, read};
use backedge_verify::verify_body;

/// What the verifier says after `edit`, which gets the instructions in order.
fn after(edit: impl FnOnce(&mut Body, &[Inst])) -> String {
    let text = "define i32 @f(i32 %a) {
        entry:
          %x = add i32 %a, 1
          %y = mul i32 %x, 2
          br label %exit
        exit:
          ret i32 %y
        }";
    let mut module = read(text).unwrap();
    let body = &mut module.bodies[0];
    let insts: Vec<Inst> = body.blocks().flat_map(|block| body.insts(block)).collect();
    edit(body, &insts);
    verify_body(&module.context, body).unwrap_err().to_string()
}

#[test]
fn a_block_needs_one_terminator_at_its_end() {
    assert_eq!(after(|body, insts| body.remove_inst(insts[3])), "`%exit` has no terminator, in @f");
    assert_eq!(
        after(|body, insts| body.place_inst(insts[3], Position::After(insts[2]))),
        "a terminator must be the last of its block, in @f at `br label %exit`"
    );
}

#[test]
fn operands_must_be_in_the_function() {
    assert_eq!(
        after(|body, insts| body.remove_inst(insts[0])),
        "`%x` is not in the function, in @f at `%y = mul i32 %x, 2`"
    );
    assert_eq!(
        after(|body, insts| body.remove_block(body.block_of(insts[3]))),
        "`%exit` is not in the function, in @f at `br label %exit`"
    );
}

#[test]
fn operands_must_suit_the_opcode() {
    assert_eq!(
        after(|body, insts| body.truncate_operands(insts[0], 1)),
        "the operands do not suit the opcode, in @f at `add`"
    );
    assert_eq!(
        after(|body, insts| body.set_operand(insts[0], 1, Const::TRUE.into())),
        "`add` expects `i32`, found `i1`, in @f at `%x = add i32 %a, true`"
    );
}

#[test]
fn names_must_differ() {
    let rename = |body: &mut Body, insts: &[Inst]| body.set_data(insts[1], body[insts[0]]);
    assert_eq!(after(rename), "`%x` is defined twice, in @f");
}
