use backedge_testing::{ir_files, shared};
use expect_test::expect;

use crate::{assert_opt_accepts, place, printed, story};

#[test]
fn llvm_3_is_upgraded() {
    let text = r#"%S = type { i32, i32* }
@s = linker_private constant [2 x i8] c"a\00"
@other = alias weak [2 x i8]* @s
define void @f(%S* byval align 8 %s, i32 addrspace(1)* %far, <2 x i32*> %lanes) {
entry:
  %field = getelementptr inbounds %S* %s, i64 0, i32 1
  %p = load i32** %field, !tbaa !0, !dbg !3
  %v = load atomic i32 addrspace(1)* %far singlethread acquire, align 4
  %next = getelementptr <2 x i32*> %lanes, <2 x i64> zeroinitializer
  call void @llvm.dbg.value(metadata !{i32 %v}, i64 0, metadata !3)
  %n = invoke i32 (i8*, ...)* @printf(i8* getelementptr ([2 x i8]* @s, i64 0, i64 1), i32 %v)
      to label %done unwind label %pad
pad:
  %e = landingpad { i8*, i32 } personality i32 (...)* @unwinder cleanup
  br label %done
done:
  ret void
}
declare i32 @printf(i8*, ...)
declare i32 @unwinder(...)
declare void @llvm.dbg.value(metadata, i64, metadata)
!0 = metadata !{metadata !1, metadata !1, i64 0}
!1 = metadata !{metadata !"int", metadata !2}
!2 = metadata !{metadata !"root", null}
!3 = metadata !{i32 4, i32 0, null, null}"#;
    expect![[r#"
        1: Upgraded typed pointers to `ptr`.
        3: Supplied the types that older IR left to the pointer, as in `load i32* %p`.
        11: Read the type in `call i32 (...)* @f()` as the callee's, as LLVM 3 did.
        22: Upgraded LLVM 3's `metadata !{...}`.
        10: Dropped the debug information, whose form is from before LLVM 3.7.
        14: Moved the personality from each `landingpad` to its function.
        2: Replaced `linker_private` or `singlethread` by today's keyword.
        %S = type { i32, ptr }

        @s = private constant [2 x i8] c"a\00"

        @other = weak alias [2 x i8], ptr @s

        define void @f(ptr byval(%S) align 8 %s, ptr addrspace(1) %far, <2 x ptr> %lanes) personality ptr @unwinder {
        entry:
          %field = getelementptr inbounds %S, ptr %s, i64 0, i32 1
          %p = load ptr, ptr %field, align 8, !tbaa !0
          %v = load atomic i32, ptr addrspace(1) %far syncscope("singlethread") acquire, align 4
          %next = getelementptr i32, <2 x ptr> %lanes, <2 x i64> zeroinitializer
          %n = invoke i32 (ptr, ...) @printf(ptr getelementptr ([2 x i8], ptr @s, i64 0, i64 1), i32 %v)
                  to label %done unwind label %pad

        pad:                                              ; preds = %entry
          %e = landingpad { ptr, i32 }
                  cleanup
          br label %done

        done:                                             ; preds = %pad, %entry
          ret void
        }

        declare i32 @printf(ptr, ...)

        declare i32 @unwinder(...)

        !0 = !{!1, !1, i64 0}
        !1 = !{!"int", !2}
        !2 = !{!"root"}
    "#]]
    .assert_eq(&story(text));
    assert_eq!(place(&text.replace("  br label %done", "  store i32 %n, i32* %p\n  br label %done")).0, 15);
}

#[test]
fn a_call_returns_a_pointer_to_a_function_unless_that_is_its_callees_type() {
    let caller = "define void @f() {\n  %r = call i32 (...)* @g()\n  ret void\n}\n";
    assert!(printed(&format!("{caller}declare i32 (...)* @g()")).contains("%r = call ptr @g()"));
    assert!(printed(&format!("{caller}declare i32 @g(...)")).contains("%r = call i32 (...) @g()"));
}

#[test]
fn removed_constant_expressions_become_instructions() {
    let text = "@g = global [4 x i8] zeroinitializer
define i64 @f(i32 %x) {
entry:
  store i8 0, ptr getelementptr (i8, ptr @g, i64 zext (i1 icmp eq (ptr @g, ptr null) to i64))
  store i8 1, ptr getelementptr ([4 x i8], ptr @g, i64 0, inrange i64 1)
  switch i32 %x, label %end [ i32 0, label %end ]
end:
  %r = phi i64 [ mul (i64 ptrtoint (ptr @g to i64), i64 2), %entry ], [ mul (i64 ptrtoint (ptr @g to i64), i64 2), %entry ]
  ret i64 %r
}";
    expect![[r#"
        4: Made instructions of the constant expressions that LLVM has removed.
        5: Dropped `inrange` from an index, where it stood before LLVM 19.
        @g = global [4 x i8] zeroinitializer

        define i64 @f(i32 %x) {
        entry:
          %0 = icmp eq ptr @g, null
          %1 = zext i1 %0 to i64
          %2 = getelementptr i8, ptr @g, i64 %1
          store i8 0, ptr %2, align 1
          store i8 1, ptr getelementptr ([4 x i8], ptr @g, i64 0, i64 1), align 1
          %3 = mul i64 ptrtoint (ptr @g to i64), 2
          switch i32 %x, label %end [
            i32 0, label %end
          ]

        end:                                              ; preds = %entry, %entry
          %r = phi i64 [ %3, %entry ], [ %3, %entry ]
          ret i64 %r
        }
    "#]]
    .assert_eq(&story(text));
    assert_eq!(place(&text.replace("zext (i1", "fpext (i1")), (4, 50, "fpext".into()));
    assert_eq!(place("@g = global i8 zext (i1 true to i8)"), (1, 16, "zext".into()));
}

#[test]
fn old_intrinsics_get_todays_parameters() {
    let text = "define i32 @f(ptr %to, ptr %from, i32 %x) {
  call void @llvm.memcpy.p0i8.p0i8.i64(ptr nonnull %to, ptr %from, i64 8, i32 4, i1 true)
  call void @llvm.memset.p0i8.i32(ptr %to, i8 0, i32 8, i32 0, i1 false)
  %size = call i64 @llvm.objectsize.i64(ptr %to, i1 true)
  %zeros = call i32 @llvm.ctlz.i32(i32 %x)
  ret i32 %zeros
}
declare void @llvm.memcpy.p0i8.p0i8.i64(ptr, ptr, i64, i32, i1)";
    expect![[r#"
        2: Gave `@llvm.memcpy.p0i8.p0i8.i64`, `@llvm.memset.p0i8.i32`, `@llvm.objectsize.i64` and `@llvm.ctlz.i32` today's parameters.
        define i32 @f(ptr %to, ptr %from, i32 %x) {
          call void @llvm.memcpy.p0i8.p0i8.i64(ptr nonnull align 4 %to, ptr align 4 %from, i64 8, i1 true)
          call void @llvm.memset.p0i8.i32(ptr %to, i8 0, i32 8, i1 false)
          %size = call i64 @llvm.objectsize.i64(ptr %to, i1 true, i1 false, i1 false)
          %zeros = call i32 @llvm.ctlz.i32(i32 %x, i1 false)
          ret i32 %zeros
        }

        declare void @llvm.memcpy.p0i8.p0i8.i64(ptr, ptr, i64, i1)

        declare i32 @llvm.ctlz.i32(i32, i1)

        declare void @llvm.memset.p0i8.i32(ptr, i8, i32, i1)

        declare i64 @llvm.objectsize.i64(ptr, i1, i1, i1)
    "#]].assert_eq(&story(text));
    let context = backedge_paste::read(text).unwrap().module.context;
    assert_eq!(context.globals.values().filter(|global| global.intrinsic.is_some()).count(), 4);
}

#[test]
fn every_test_of_llvm_3_converts_to_ir_that_opt_verifies() {
    let Some(folder) = shared("llvm-tests/llvm-3") else { return };
    let files = ir_files(folder);
    assert!(!files.is_empty());
    files.iter().for_each(|file| assert_opt_accepts(&printed(&std::fs::read_to_string(file).unwrap())));
}
