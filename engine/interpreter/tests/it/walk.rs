//! Following one call, and counting what it does.

use std::fmt::Write;

use backedge_interpreter::{Input, Limits, Program};
use backedge_ir::{Inst, Printer, Type};
use expect_test::expect;

use crate::read;

const SWAP: &str = "define i32 @f(i32 %n) {
    entry:
      br label %loop
    loop:
      %a = phi i32 [ 0, %entry ], [ %b, %loop ]
      %b = phi i32 [ %n, %entry ], [ %a, %loop ]
      %again = icmp ult i32 %a, %b
      br i1 %again, label %loop, label %out
    out:
      ret i32 %a
    }";

#[test]
fn a_walk_shows_the_phi_inputs_and_the_counts() {
    let module = read(SWAP);
    let (program, body) = (Program::of(&module), &module.bodies[0]);
    let input = Input { arguments: vec![program.parse_argument(Type::I32, "5").unwrap()], ..Input::default() };
    let walk = program.walk(body.function(), &input, Limits::default(), 3);
    let (printer, mut story) = (Printer::new(&module.context, body), String::new());
    let show = |inst: Inst, value| {
        format!("{} = {}", printer.value(inst), walk.outcome.value_text(&module.context, body[inst].ty, value))
    };
    for visit in &walk.visits {
        let phis = visit
            .phis
            .iter()
            .map(|taken| format!("{} from {}", show(taken.phi, &taken.value), printer.value(taken.operand)));
        let lines: Vec<_> = phis.chain(visit.values.iter().map(|(inst, value)| show(*inst, value))).collect();
        writeln!(story, "{} {lines:?}", printer.value(visit.block)).unwrap();
    }
    let profile = walk.outcome.profile(body.function()).unwrap();
    writeln!(
        story,
        "{}\n{:?}\n{:?}\n{:?}",
        walk.outcome.ending_text(&program),
        walk.outcome.counts,
        profile.blocks,
        profile.edges
    )
    .unwrap();
    assert!(walk.is_cut_short);
    expect![[r#"
        %entry []
        %loop ["%a = 0 from 0", "%b = 5 from %n", "%again = true"]
        %loop ["%a = 5 from %b", "%b = 0 from %a", "%again = false"]
        returns 5
        Counts { instructions: 6, branches: 3, conditional_branches: 2, loads: 0, stores: 0 }
        [(block0, 1), (block1, 2), (block2, 1)]
        [(Edge { from: block0, index: 0 }, 1), (Edge { from: block1, index: 0 }, 1), (Edge { from: block1, index: 1 }, 1)]
    "#]].assert_eq(&story);
}

#[test]
fn arguments_read_as_they_are_shown() {
    let module = read("define void @f(i8 %a, double %b, ptr %c, <2 x i1> %d) {\n ret void\n}");
    let (program, body) = (Program::of(&module), &module.bodies[0]);
    for (arg, text) in body.args().zip(["-3", "0.5", "buffer2-8", "<true, poison>"]) {
        assert_eq!(program.argument_text(body[arg].ty, &program.parse_argument(body[arg].ty, text).unwrap()), text);
    }
    assert_eq!(program.parse_argument(Type::I8, "256"), Err("expected a value of type i8, but found `256`".into()));
}
