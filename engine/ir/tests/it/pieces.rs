//! Single pieces, as the views print them.

use backedge_ir::{InstData, Module, Printer, print, read, sym};
use expect_test::expect;

fn sample() -> Module {
    let text = "@target = global ptr blockaddress(@f, %dead)
        define dso_local i32 @f(i32 noundef %3) nounwind {
          br label %7
        7:
          %8 = phi i32 [ 12, %4 ], [ %10, %7 ]
          #dbg_value(i32 %8, !9, !DIExpression(), !9)
          %10 = tail call noundef i32 @f(i32 noundef %8) #0, !dbg !9
          store i32 %10, ptr @target, align 4, !tbaa !9
          %\"go on\" = icmp ne i32 %10, 0
          br i1 %\"go on\", label %7, label %exit, !llvm.loop !40
        exit:
          switch i32 %10, label %dead [ i32 1, label %7 ]
        dead:
          unreachable
        }
        attributes #0 = { cold }
        !9 = !{}
        !40 = distinct !{!40, !{!\"llvm.loop.mustprogress\"}}";
    read(text).unwrap()
}

#[test]
fn the_full_form_keeps_the_numbers_of_the_input() {
    let module = sample();
    expect![[r#"
        define dso_local i32 @f(i32 noundef %3) nounwind {
        4:
          br label %7

        7:                                                ; preds = %exit, %7, %4
          %8 = phi i32 [ 12, %4 ], [ %10, %7 ]
            #dbg_value(i32 %8, !9, !DIExpression(), !9)
          %10 = tail call noundef i32 @f(i32 noundef %8) cold, !dbg !9
          store i32 %10, ptr @target, align 4, !tbaa !9
          %"go on" = icmp ne i32 %10, 0
          br i1 %"go on", label %7, label %exit, !llvm.loop !40

        exit:                                             ; preds = %7
          switch i32 %10, label %dead [
            i32 1, label %7
          ]

        dead:                                             ; preds = %exit
          unreachable
        }
    "#]]
    .assert_eq(&Printer::new(&module.context, &module.bodies[0]).function());
}

#[test]
fn the_compact_form_keeps_only_loop_hints() {
    let module = sample();
    expect![[r#"
        define i32 @f(i32 %3) {
        4:
          br label %7

        7:
          %8 = phi [12, %4], [%10, %7]
          %10 = tail call i32 @f(i32 %8)
          store i32 %10, ptr @target
          %"go on" = icmp ne i32 %10, 0
          br %"go on", %7, %exit, !llvm.loop !40

        exit:
          switch i32 %10, %dead [1: %7]

        dead:
          unreachable
        }
    "#]]
    .assert_eq(&Printer::new(&module.context, &module.bodies[0]).compact().function());
}

#[test]
fn new_nodes_are_numbered_after_those_of_the_input() {
    let Module { mut context, mut bodies } = sample();
    let body = &mut bodies[0];
    let latch = body.terminator(body.next_block(body.entry()).unwrap());
    let old = context.attached(body[latch].attachments, sym::LLVM_LOOP).unwrap();
    let new = context.tuple([old]);
    let attachments = context.with_attached(body[latch].attachments, sym::PROF, Some(new));
    body.set_data(latch, InstData { attachments, ..body[latch] });
    assert!(Printer::new(&context, body).inst(latch).ends_with("!prof !41, !llvm.loop !40"));
    assert_eq!(
        [new, old].map(|node| context.node_text(node)),
        ["!{!40}", "distinct !{!40, !{!\"llvm.loop.mustprogress\"}}"]
    );
}

#[test]
fn what_is_erased_keeps_its_name_and_loses_its_address() {
    let mut module = sample();
    let body = &mut module.bodies[0];
    let (phi, dead) =
        (body.phis(body.next_block(body.entry()).unwrap()).next().unwrap(), body.blocks().last().unwrap());
    body.truncate_operands(phi, 0);
    body.remove_inst(phi);
    body.remove_block(dead);
    let printer = Printer::new(&module.context, body);
    assert_eq!([printer.inst(phi), printer.typed_value(phi), printer.label(dead)], ["%8 = phi", "i32 %8", "dead"]);
    assert!(print(&module).starts_with("@target = global ptr inttoptr (i32 1 to ptr)\n"));
}
