//! What is printed otherwise than it was written.

use backedge_ir::{Detail, print, read, remove_optnone};
use expect_test::{Expect, expect};

fn check(text: &str, printed: Expect) {
    printed.assert_eq(&print(&read(text).unwrap()));
}

#[test]
fn typed_pointers_become_ptr() {
    check(
        "%callback = type void (i8*)
         @s = constant [2 x i8] c\"a\\00\"
         define void @f(i32** nocapture %p, %callback addrspace(1)* %q) {
           %x = load i32*, i32** %p
           call void bitcast (void (i32**, %callback addrspace(1)*)* @f to void (i8*)*)
               (i8* getelementptr ([2 x i8], [2 x i8]* @s, i64 0, i64 0))
           ret void
         }",
        expect![[r#"
            @s = constant [2 x i8] c"a\00"

            define void @f(ptr captures(none) %p, ptr addrspace(1) %q) {
              %x = load ptr, ptr %p, align 8
              call void @f(ptr @s)
              ret void
            }
        "#]],
    );
}

#[test]
fn a_missing_alignment_is_that_of_the_triple() {
    check(
        "target triple = \"i686-unknown-linux-gnu\"
         define void @f() { %p = alloca double store double 1.0, ptr %p ret void }",
        expect![[r#"
            target datalayout = "e-m:e-p:32:32-p270:32:32-p271:32:32-p272:64:64-i128:128-f64:32:64-f80:32-n8:16:32-S128"
            target triple = "i686-unknown-linux-gnu"

            define void @f() {
              %p = alloca double, align 8
              store double 1.000000e+00, ptr %p, align 4
              ret void
            }
        "#]],
    );
}

#[test]
fn older_memory_attributes_become_memory() {
    check(
        "declare void @f(ptr readonly) argmemonly #0 declare void @g() readnone attributes #0 = { readonly }",
        expect![[r#"
            ; Function Attrs: memory(argmem: read)
            declare void @f(ptr readonly) #0

            ; Function Attrs: memory(none)
            declare void @g() #1

            attributes #0 = { memory(argmem: read) }
            attributes #1 = { memory(none) }
        "#]],
    );
}

#[test]
fn debug_intrinsics_become_records() {
    check(
        "define void @f(i32 %x) {
           tail call void @llvm.dbg.value(metadata i32 %x, metadata !7, metadata !DIExpression()), !dbg !8
           ret void
         }
         declare void @llvm.dbg.value(metadata, metadata, metadata)
         !7 = !DILocalVariable(name: \"x\")
         !8 = !DILocation(line: 1)",
        expect![[r#"
            define void @f(i32 %x) {
                #dbg_value(i32 %x, !0, !DIExpression(), !1)
              ret void
            }

            !0 = !DILocalVariable(name: "x")
            !1 = !DILocation(line: 1)
        "#]],
    );
}

#[test]
fn intrinsics_are_declared_by_their_calls() {
    check(
        "define void @f() {
           call i8 @llvm.umax(i8 1, i8 2)
           call i16 @llvm.umax(i16 1, i16 2)
           call void @llvm.assume(i1 true)
           ret void
         }",
        expect![[r#"
            define void @f() {
              %1 = call i8 @llvm.umax(i8 1, i8 2)
              %2 = call i16 @llvm.umax.1(i16 1, i16 2)
              call void @llvm.assume(i1 true)
              ret void
            }

            declare void @llvm.assume(i1)

            declare i8 @llvm.umax(i8, i8)

            declare i16 @llvm.umax.1(i16, i16)
        "#]],
    );
}

#[test]
fn numbers_are_given_afresh_and_use_list_orders_and_summaries_go() {
    check(
        "@7 = global ptr blockaddress(@f, %30)
         define i8 @f(i8 %5) { /* gaps */ %20 = add i8 %5, %5 br label %30 30: ret i8 u0xFF uselistorder i8 %5, { 1, 0 } }
         ^0 = module: (path: \"a)\", hash: (0, 0, 0, 0, 0))",
        expect![[r#"
            @0 = global ptr blockaddress(@f, %3)

            define i8 @f(i8 %0) {
              %2 = add i8 %0, %0
              br label %3

            3:                                                ; preds = %1
              ret i8 -1
            }
        "#]],
    );
}

#[test]
fn a_label_may_be_spelled_like_a_keyword() {
    check(
        "define void @f() personality ptr null {
           invoke void @f() to label %cold unwind label %cleanup
         cleanup: landingpad i8 cleanup br label %cold
         cold: ret void
         align: ret void
         }",
        expect![[r#"
            define void @f() personality ptr null {
              invoke void @f()
                      to label %cold unwind label %cleanup

            cleanup:                                          ; preds = %0
              %1 = landingpad i8
                      cleanup
              br label %cold

            cold:                                             ; preds = %cleanup, %0
              ret void

            align:                                            ; No predecessors!
              ret void
            }
        "#]],
    );
}

#[test]
fn calls_with_equal_attributes_have_one_signature() {
    let text = "define void @f() { call void @f() #0 call void @f() cold nounwind ret void }
                attributes #0 = { nounwind cold }";
    let module = read(text).unwrap();
    let body = &module.bodies[0];
    let details: Vec<Detail> = body.insts(body.entry()).map(|inst| body[inst].detail).collect();
    assert_eq!(details[0], details[1]);
}

#[test]
fn only_optnone_and_the_noinline_beside_it_are_removed() {
    let text = "; optnone\ndefine void @optnone(i8 %optnone) noinline optnone \"optnone\" #1 {\noptnone:\n  ret void\n}\n\
                attributes #0 = { noinline optnone cold }\nattributes #2 = { noinline }\nattributes #1 = { optnone }\n!0 = !{!\"optnone\"}\n";
    let expected = "; optnone\ndefine void @optnone(i8 %optnone) \"optnone\" #1 {\noptnone:\n  ret void\n}\n\
                    attributes #0 = { cold }\nattributes #2 = { noinline }\n\n!0 = !{!\"optnone\"}\n";
    assert_eq!(remove_optnone(text), expected);
}

#[test]
fn an_intrinsic_keeps_only_true_promises() {
    check(
        "declare void @llvm.memmove.p0.p0.i64(ptr noalias readonly nocapture, ptr readonly align 8, i64, i1 immarg)
         declare range(i8 0, 2) i8 @llvm.scmp.i8.i32(i32 noundef, i32)
         declare range(i8 -1, 2) i8 @llvm.ucmp.i8.i32(i32, i32)
         declare noundef i32 @llvm.smax.i32(i32 returned, i32)
         declare noundef i32 @llvm.unknown(i32 returned)",
        expect![[r#"
            declare void @llvm.memmove.p0.p0.i64(ptr captures(none), ptr readonly, i64, i1 immarg)

            declare i8 @llvm.scmp.i8.i32(i32, i32)

            declare range(i8 -1, 2) i8 @llvm.ucmp.i8.i32(i32, i32)

            declare i32 @llvm.smax.i32(i32, i32)

            declare noundef i32 @llvm.unknown(i32 returned)
        "#]],
    );
}
