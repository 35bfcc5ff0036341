use expect_test::expect;

use crate::harness::{check, check_output};

#[test]
fn a_counter_gets_a_phi_in_the_header_and_an_unread_slot_goes() {
    let ir = "
        define i32 @f(i1 %c) {
        entry:
          %i = alloca i32
          %unread = alloca i32
          call void @llvm.lifetime.start.p0(ptr %i)
          store i32 0, ptr %i
          br label %loop
        loop:
          %old = load i32, ptr %i
          %new = add i32 %old, 1
          store i32 %new, ptr %i
          store i32 %new, ptr %unread
          br i1 %c, label %loop, label %exit
        exit:
          %r = load i32, ptr %i
          ret i32 %r
        }";
    check_output(
        "mem2reg",
        ir,
        expect![[r#"
            Delete the variable %unread: Nothing reads it, so its stores go with it.
            Promote %i to a register: It is only loaded and stored whole, so each load can use the value last stored, through a phi where paths meet.
            define i32 @f(i1 %c) {
            entry:
              br label %loop

            loop:                                             ; preds = %loop, %entry
              %i.0 = phi i32 [ 0, %entry ], [ %new, %loop ]
              %new = add i32 %i.0, 1
              br i1 %c, label %loop, label %exit

            exit:                                             ; preds = %loop
              ret i32 %new
            }
        "#]],
    );
}

#[test]
fn a_slot_whose_address_was_only_kept_in_another_is_promoted_after_it() {
    let ir = "
        define i32 @f(i32 %n) {
          %x = alloca i32
          %p = alloca ptr
          store i32 %n, ptr %x
          store ptr %x, ptr %p
          %q = load ptr, ptr %p
          %r = load i32, ptr %q
          call void @llvm.assume(i1 true) [ \"nonnull\"(ptr %x) ]
          ret i32 %r
        }";
    check_output(
        "mem2reg",
        ir,
        expect![[r#"
        Promote %p to a register: It is only loaded and stored whole, so each load can use the value last stored, through a phi where paths meet.
        Promote %x to a register: It is only loaded and stored whole, so each load can use the value last stored, through a phi where paths meet.
        define i32 @f(i32 %n) {
        0:
          call void @llvm.assume(i1 true) [ "ignore"(ptr poison) ]
          ret i32 %n
        }
    "#]],
    );
}

#[test]
fn each_reason_to_stay_in_memory_is_given() {
    let ir = "
        define void @f() {
          %passed = alloca i32
          %shared = alloca i32
          %punned = alloca i32
          call void @g(ptr %passed)
          store volatile i32 0, ptr %shared
          %low = load i8, ptr %punned
          ret void
        }
        declare void @g(ptr)";
    check(
        "mem2reg",
        ir,
        expect![[r#"
        ⊘ %passed stays in memory: Its address is used by a call, not just loaded from and stored to.
        ⊘ %shared stays in memory: It is accessed as volatile by a store.
        ⊘ %punned stays in memory: It is accessed as another type by %low.
    "#]],
    );
}

#[test]
fn a_declared_variable_becomes_a_record_at_each_store() {
    let ir = "
        define i32 @f(i32 %n) !dbg !2 {
          %x = alloca i32
            #dbg_declare(ptr %x, !3, !DIExpression(), !DILocation(line: 1, scope: !2))
          store i32 %n, ptr %x
          %r = load i32, ptr %x
          ret i32 %r
        }
        !llvm.dbg.cu = !{!0}
        !llvm.module.flags = !{!4}
        !0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1)
        !1 = !DIFile(filename: \"f.c\", directory: \"\")
        !2 = distinct !DISubprogram(name: \"f\", unit: !0, spFlags: DISPFlagDefinition)
        !3 = !DILocalVariable(name: \"x\", scope: !2)
        !4 = !{i32 2, !\"Debug Info Version\", i32 3}";
    check_output(
        "mem2reg",
        ir,
        expect![[r#"
        Promote %x to a register: It is only loaded and stored whole, so each load can use the value last stored, through a phi where paths meet.
        define i32 @f(i32 %n) !dbg !2 {
        0:
            #dbg_value(i32 %n, !3, !DIExpression(), !DILocation(line: 1, scope: !2))
          ret i32 %n
        }
    "#]],
    );
}
