//! Functions out of a module, and blocks out of a function.

use backedge_ir::{Context, Printer, read_dump};
use backedge_pipeline::{Observers, Pipeline};
use expect_test::expect;

use crate::{place, story};

#[test]
fn all_that_a_lone_function_lacks_is_supplied() {
    let text = "define void @f(ptr %p, i64 %i) #0 comdat personality ptr @unwinder !dbg !3 {
entry:
  %s = alloca %pair
  call void @llvm.experimental.noalias.scope.decl(metadata !7)
  br label %loop
loop:
  %q = getelementptr [2 x %pair], ptr %p, i64 0, i64 1, i32 2, i64 %i
  %v = load i32, ptr getelementptr (%table, ptr @table, i64 0, i32 1), !tbaa !1, !range !4, !dbg !5
    #dbg_value(i32 %v, !6, !DIExpression(), !5)
  %t = call ptr @llvm.threadlocal.address.p0(ptr @local)
  %more = call fastcc i1 @g(i32 %v) #1
  br i1 %more, label %loop, label %exit, !prof !8, !llvm.loop !9
exit:
  ret void
}
!1 = !{!2, !2, i64 0}";
    expect![[r#"
        1: Declared `@unwinder` and `@g`: contents unknown, so a call may do anything.
        8: Declared `@table` and `@local`: size and contents unknown.
        1: Defined `$f` as `comdat any`.
        3: Undefined type `%pair` and `%table`: contents unknown, so passes rely on no size or offset.
        1: Undefined attributes `#0` and `#1`: contents unknown, so they promise nothing.
        1: Undefined metadata `!3`, `!7`, `!4`, `!5`, `!6`, `!8`, `!9` and `!2`: contents unknown. A loop hint is still followed.
        %pair = type { i64, i64, [1 x i64] } ; contents unknown
        %table = type { i64, i64 } ; contents unknown

        $f = comdat any

        @table = external global [0 x i8]
        @local = external thread_local global [0 x i8]

        define void @f(ptr %p, i64 %i) comdat personality ptr @unwinder {
        entry:
          %s = alloca %pair, align 8
          br label %loop

        loop:                                             ; preds = %loop, %entry
          %q = getelementptr [2 x %pair], ptr %p, i64 0, i64 1, i32 2, i64 %i
          %v = load i32, ptr getelementptr (%table, ptr @table, i64 0, i32 1), align 4
          %t = call ptr @llvm.threadlocal.address.p0(ptr @local)
          %more = call fastcc i1 @g(i32 %v)
          br i1 %more, label %loop, label %exit, !llvm.loop !0

        exit:                                             ; preds = %loop
          ret void
        }

        declare void @llvm.experimental.noalias.scope.decl(metadata)

        declare ptr @llvm.threadlocal.address.p0(ptr)

        declare i32 @unwinder(...)

        declare fastcc i1 @g(i32)

        !0 = distinct !{!0} ; contents unknown
    "#]].assert_eq(&story(text));
}

fn optimised(text: &str, passes: &str) -> String {
    let mut module = backedge_paste::read(text).unwrap().module;
    Pipeline::parse(passes).unwrap().run(&mut module, &mut Observers::default());
    backedge_ir::print(&module)
}

#[test]
fn passes_assume_the_worst_of_what_is_undefined() {
    let reload = |before: &str, clobber: &str, pointer: &str| {
        format!(
            "define i32 @f(ptr %p) {{\n{before}\nstore i32 1, ptr {pointer}, !tbaa !0\n{clobber}\n%v = load i32, ptr {pointer}, !tbaa !0\nret i32 %v\n}}\n"
        )
    };
    let tags =
        "!0 = !{!2, !2, i64 0}\n!1 = !{!3, !3, i64 0}\n!2 = !{!\"a\", !4}\n!3 = !{!\"b\", !4}\n!4 = !{!\"root\"}";
    let field = "%q = getelementptr %T, ptr %p, i64 0, i32 1\nstore i32 2, ptr %q";
    let cases = [
        (reload("", "call void @g()", "%p"), "declare void @g() memory(none)"),
        (reload("", "call void @g() #0", "%p"), "attributes #0 = { memory(none) }"),
        (reload("", field, "%p"), "%T = type { i32, i32 }"),
        (reload("", "store i32 2, ptr %p, !tbaa !1", "@g"), tags),
        (reload("", "store i32 2, ptr %p", "@g"), ""),
    ];
    for (text, definition) in cases {
        assert!(optimised(&text, "gvn").contains("ret i32 %v"), "{text}");
        assert_eq!(optimised(&format!("{definition}\n{text}"), "gvn").contains("ret i32 1"), !definition.is_empty());
    }
}

#[test]
fn a_mistake_is_not_repaired() {
    let function =
        "define void @f(i32 %count) {\n  call void @emit(i32 %count)\n  br label %end\nend:\n  ret void\n}\n";
    let texts = [
        function.replace("(i32 %count)\n", "(i32 %cuont)\n"),
        function.replace("label %end", "label %edn"),
        format!("{function}declare void @emti(i32)"),
        format!("source_filename = \"f.c\"\n{function}"),
        format!("{function}  ret void"),
        format!("{function}decalre void @emit(i32)\nWhat is wrong with it?"),
        "define i32 @f(%T %t) {\n  %x = extractvalue %T %t, 0\n  ret i32 %x\n}".into(),
    ];
    expect![[r#"
        2:23: error: `%cuont` is not defined
          call void @emit(i32 %cuont)
                              ^~~~~~
        3:12: error: `%edn` is not defined
          br label %edn
                   ^~~~
        2:13: error: `@emit` is not defined; did you mean `@emti`?
          call void @emit(i32 %count)
                    ^~~~~
        3:13: error: `@emit` is not defined; the module is otherwise whole, so it is not taken for an excerpt
          call void @emit(i32 %count)
                    ^~~~~
        7:3: error: expected `define`, `declare`, a global, a type, attributes or metadata, found `ret`
          ret void
          ^~~
        7:1: error: expected `define`, `declare`, a global, a type, attributes or metadata, found `decalre`
        decalre void @emit(i32)
        ^~~~~~~
        2:28: error: the type of this part is unknown: `%T` is not defined
          %x = extractvalue %T %t, 0
                                   ^"#]]
    .assert_eq(&texts.map(|text| story(&text)).join("\n"));
    assert!(story(&format!("{function}declare void @other(i32)")).contains("Declared `@emit`"));
    assert!(story(&format!("source_filename = \"f.c\"\n{}", function.replace(") {", ") #0 {"))).contains("Declared"));
}

const LOOP: &str = "; Preheader:
  br label %7

; Loop:
7:                ; preds = %2, %4
  %8 = phi i32 [ 0, %2 ], [ %5, %4 ]
  invoke void @step(i32 %8) to label %4 unwind label %20

4:                ; preds = %7
  %5 = add i32 %8, %1
  %6 = icmp slt i32 %5, %0
  br i1 %6, label %7, label %9

; Exit blocks
9:                ; preds = %4, %12
  br label %12";

#[test]
fn a_fragment_becomes_a_function_with_stubs_around_it() {
    expect![[r#"
        2: These blocks are part of a function. They are drawn, but passes need the whole of it.
        10: Values from outside the fragment: `%1` and `%0`.
        7: Blocks outside the fragment: `%20` and `%12`.
        7: Declared `@step`: contents unknown, so a call may do anything.
        define void @fragment(i32 %0, i32 %1) personality ptr null {
          br label %3

        3:                                                ; preds = %5, %2
          %4 = phi i32 [ 0, %2 ], [ %6, %5 ]
          invoke void @step(i32 %4)
                  to label %5 unwind label %9

        5:                                                ; preds = %3
          %6 = add i32 %4, %0
          %7 = icmp slt i32 %6, %1
          br i1 %7, label %3, label %8

        8:                                                ; preds = %10, %5
          br label %10

        9:                                                ; preds = %3
          ; outside the fragment
          %external.pad4 = landingpad { ptr, i32 }
                  cleanup
          unreachable

        10:                                               ; preds = %8
          ; outside the fragment
          br label %8
        }

        declare void @step(i32)
    "#]]
    .assert_eq(&story(LOOP));
    let module = backedge_paste::read(LOOP).unwrap().module;
    let (body, printer) = (&module.bodies[0], Printer::new(&module.context, &module.bodies[0]));
    let labels = |external| body.blocks().filter(move |&block| body.is_external(block) == external);
    assert_eq!(labels(false).map(|block| printer.label(block)).collect::<Vec<_>>(), ["2", "7", "4", "9"]);
    assert_eq!(labels(true).map(|block| printer.label(block)).collect::<Vec<_>>(), ["20", "12"]);
    assert_eq!(place(&LOOP.replace("slt i32 %5", "slt i64 %5")), (11, 21, "%5".into()));
}

#[test]
fn a_loop_without_a_preheader_is_entered_from_outside() {
    let text = "head:\n  %i = phi i8 [ 0, %left ], [ 1, %right ], [ %i, %head ]\n  br i1 %c, label %head, label %out";
    expect![[r#"
        1: These blocks are part of a function. They are drawn, but passes need the whole of it.
        3: Values from outside the fragment: `%c`.
        2: Blocks outside the fragment: `%left`, `%right` and `%out`.
        define void @fragment(i1 %c) {
        outside:
          ; outside the fragment
          switch i32 undef, label %left [
            i32 0, label %right
          ]

        head:                                             ; preds = %right, %left, %head
          %i = phi i8 [ 0, %left ], [ 1, %right ], [ %i, %head ]
          br i1 %c, label %head, label %out

        left:                                             ; preds = %outside
          ; outside the fragment
          br label %head

        right:                                            ; preds = %outside
          ; outside the fragment
          br label %head

        out:                                              ; preds = %head
          ; outside the fragment
          unreachable
        }
    "#]]
    .assert_eq(&story(text));
    assert!(story("spin:\n  br label %spin").contains("outside:"));
}

#[test]
fn dumps_share_their_globals_and_types_but_not_their_metadata() {
    let mut context = Context::default();
    let function = "define void @f(ptr %p) #0 {\n  %q = getelementptr %T, ptr %p, i64 0, i32 1\n  \
                    call void @llvm.memset.p0i8.i64(ptr %q, i8 0, i64 4, i32 4, i1 false) #0\n  \
                    call void @g(), !mark !0\n  ret void\n}\n";
    let module = format!("%T = type {{ i8, i32 }}\n{function}declare void @g() nounwind\n!0 = !{{}}");
    let first = read_dump(&mut context, &module).unwrap();
    assert!(read_dump(&mut context, "define void @f(ptr %p) #3 {\n  call void @h(%U 0) #3").is_err());
    let second = read_dump(&mut context, function).unwrap();
    let retyped = read_dump(&mut context, "define void @f() {\n  call void @h()\n  ret void\n}").unwrap();

    let names: Vec<_> = second.repairs.iter().map(|repair| &*repair.name).collect();
    assert_eq!(names, ["#0", "!0"]);
    let [first, second, retyped] = [first, second, retyped].map(|mut dump| dump.bodies.remove(0));
    assert!(first.function() == second.function() && first.function() != retyped.function());
    assert_eq!(Printer::new(&context, &first).function(), Printer::new(&context, &second).function());
    [first, second, retyped].iter().for_each(|body| backedge_verify::verify_body(&context, body).unwrap());
}
