//! Rewrites that rest on a promise. With the promise they are no counterexample, and without it they are.

use backedge_check::{Cause, Effort, Verdict, check_modules};

use crate::read;

fn verdict(before: &str, edits: &[(&str, &str)]) -> Verdict {
    let after = edits.iter().fold(before.to_owned(), |text, (from, to)| {
        assert!(text.contains(from), "{from}");
        text.replace(from, to)
    });
    check_modules(&read(before), &read(&after), Effort::THOROUGH, |_| true).remove(0).verdict
}

fn agrees(before: &str, edits: &[(&str, &str)]) {
    let verdict = verdict(before, edits);
    assert!(matches!(verdict, Verdict::Agreed { .. }), "{verdict}");
}

fn is_refuted(before: &str, edits: &[(&str, &str)]) {
    let verdict = verdict(before, edits);
    assert!(matches!(verdict, Verdict::Counterexample(_)), "{verdict}");
}

fn is_excused(before: &str, edits: &[(&str, &str)], cause: &str) {
    let verdict = verdict(before, edits);
    assert!(
        matches!(verdict, Verdict::Inconclusive(Cause::Excused { excuse, .. }) if excuse.contains(cause)),
        "{verdict}"
    );
}

#[test]
fn a_pure_intrinsic_keeps_its_range() {
    let ir = |attribute: &str, metadata: &str| {
        format!(
            "define i1 @f(i16 %x) {{
               %zeros = call {attribute} i16 @llvm.ctlz.i16(i16 %x, i1 false) {metadata}
               %few = icmp ult i16 %zeros, 8
               ret i1 %few
             }}"
        )
    };
    let fold = [("ret i1 %few", "ret i1 true")];
    agrees(&ir("", ", !range !{i16 0, i16 8}"), &fold);
    agrees(&ir("range(i16 0, 8)", ""), &fold);
    agrees(&ir("range(i16 0, 17)", ", !range !{i16 0, i16 8}"), &fold);
    is_refuted(&ir("range(i16 0, 17)", ""), &fold);
}

const COPY: &str = "declare void @use(ptr)
    define void @f(ptr align 8 %source) {
      %copy = alloca i64, align 8
      call void @llvm.memcpy.p0.p0.i64(ptr %copy, ptr %source, i64 8, i1 false)
      call void @use(ptr byval(i64) %copy)
      ret void
    }";

#[test]
fn a_byval_argument_is_compared_by_its_contents() {
    agrees(COPY, &[("byval(i64) %copy", "byval(i64) %source")]);
    is_refuted(COPY, &[("i64 8", "i64 4")]);
}

#[test]
fn another_object_may_stand_in_for_a_stack_slot() {
    let ir = COPY.replace("byval(i64)", "noalias readonly captures(none)");
    is_excused(&ir, &[("(none) %copy", "(none) %source")], "stack slot");
    is_refuted(&ir, &[("(none) %copy", "(none) null")]);
    is_refuted(
        &ir,
        &[
            ("(none) %copy", "(none) %half"),
            ("call void @use", "%half = getelementptr i8, ptr %copy, i64 4\ncall void @use"),
        ],
    );
}

#[test]
fn a_loaded_pointer_keeps_its_metadata_and_stays_out_of_a_noalias_buffer() {
    let ir = "define i32 @f(ptr noalias %a, ptr %cell, i1 %use) {
        entry:
          %p = load ptr, ptr %cell, !dereferenceable_or_null !{i64 4}, !align !{i64 4}
          %null = icmp eq ptr %p, null
          br i1 %null, label %out, label %early
        early:
          store i32 1, ptr %a
          br i1 %use, label %late, label %out
        late:
          %v = load i32, ptr %p
          ret i32 %v
        out:
          ret i32 0
        }";
    let hoist = [("%v = load i32, ptr %p", ""), ("early:", "early:\n%v = load i32, ptr %p")];
    agrees(ir, &hoist);
    is_refuted(&ir.replace(", !dereferenceable_or_null !{i64 4}", ""), &hoist);
}

#[test]
fn a_callee_may_rely_on_its_noalias_parameters() {
    let ir = "define i32 @f(ptr %a, ptr %b) {
          %r = call i32 @g(ptr %a, ptr %b)
          ret i32 %r
        }
        define i32 @g(ptr noalias %a, ptr %b) {
          store i32 1, ptr %a
          store i32 2, ptr %b
          %v = load i32, ptr %a
          ret i32 %v
        }";
    let fold = [("ret i32 %r", "ret i32 1")];
    is_excused(ir, &fold, "promise");
    is_refuted(&ir.replace("noalias", ""), &fold);
}

#[test]
fn an_indirect_call_has_the_attributes_of_its_callee() {
    let ir = |attributes: &str| {
        format!(
            "declare i8 @callee(ptr) {attributes}
             define i8 @f(ptr %p) {{
               %target = getelementptr i8, ptr @callee, i64 0
               %r = call i8 %target(ptr %p)
               ret i8 %r
             }}"
        )
    };
    for attributes in ["nounwind willreturn", "memory(none)", "memory(argmem: read)", "noreturn"] {
        agrees(&ir(attributes), &[("%target(", "@callee(")]);
    }
    is_refuted(&ir(""), &[("%target(ptr %p)", "@callee(ptr %p) nounwind")]);
}

#[test]
fn a_pointer_may_replace_poison_as_an_argument() {
    let ir = "declare void @use(ptr)
        define i32 @f(ptr noalias %p) {
          store i32 1, ptr %p
          call void @use(ptr poison)
          %v = load i32, ptr %p
          ret i32 %v
        }";
    agrees(ir, &[("ptr poison", "ptr %p")]);
    is_refuted(ir, &[("ptr poison", "ptr %p"), ("store i32 1", "store i32 2")]);
}

#[test]
fn a_repeated_call_that_only_writes_may_be_dropped() {
    let ir = "declare void @set() memory(write)
        define void @f() {
          call void @set()
          tail call void @set()
          ret void
        }";
    let drop = [("tail call void @set()", "")];
    is_excused(ir, &drop, "only writes");
    is_refuted(&ir.replace("memory(write)", ""), &drop);
}

#[test]
fn a_pass_may_know_more_of_the_c_library() {
    let ir = "declare float @remainderf(float, float)
        define float @f() {
          %r = call float @remainderf(float 1.0, float 2.0)
          ret float %r
        }";
    let fold = [("ret float %r", "ret float 1.0")];
    is_excused(ir, &fold, "library");
    is_refuted(&ir.replace("remainderf", "mine"), &fold);
}

#[test]
fn an_sret_or_byref_pointer_is_valid() {
    let ir = |attribute: &str| format!("define void @f(ptr {attribute} %p) {{\n ret void\n}}");
    let load = [("ret void", "load i64, ptr %p, align 1\n ret void")];
    agrees(&ir("sret(i64)"), &load);
    agrees(&ir("byref(i64)"), &load);
    is_refuted(&ir(""), &load);
}

#[test]
fn what_a_call_promises_of_its_result_or_of_ending_may_be_relied_on() {
    let ordered = "declare double @g()
        define i1 @f() {
          %x = call nnan double @g()
          %is = fcmp ord double %x, %x
          ret i1 %is
        }";
    is_excused(ordered, &[("ret i1 %is", "ret i1 true")], "promise");
    is_refuted(&ordered.replace("nnan ", ""), &[("ret i1 %is", "ret i1 true")]);

    let spinning = "define void @f() {
          call void @spin() willreturn
          ret void
        }
        define void @spin() {
          br label %loop
        loop:
          br label %loop
        }";
    is_excused(spinning, &[("call void @spin() willreturn", "")], "promise");
    is_refuted(&spinning.replace(" willreturn", ""), &[("call void @spin()", "")]);
}

#[test]
fn a_lifetime_marker_on_outside_memory_leaves_it_undefined() {
    let ir = "declare void @llvm.lifetime.start.p0(i64, ptr)
        define i8 @f(ptr %p) {
          call void @llvm.lifetime.start.p0(i64 1, ptr %p)
          %x = load i8, ptr %p
          ret i8 %x
        }";
    is_excused(ir, &[("ret i8 %x", "ret i8 undef")], "promise");
}

#[test]
fn what_a_call_promises_of_a_slot_or_of_memory_may_be_relied_on() {
    let reads = "declare void @g(ptr)
        define void @f() {
          %slot = alloca i8, align 8
          store i8 1, ptr %slot
          call void @g(ptr %slot)
          ret void
        }";
    let unstored = [("store i8 1, ptr %slot", "")];
    is_refuted(reads, &unstored);
    is_excused(&reads.replace("call void", "tail call void"), &unstored, "promise");
    is_excused(&reads.replace("@g(ptr %slot)", "@g(ptr align 16 %slot)"), &unstored, "promise");

    let fills = "define void @f(ptr %p) {
          call void @llvm.memset.p0.i64(ptr %p, i8 7, i64 1, i1 false) memory(read)
          ret void
        }";
    is_excused(fills, &[("i64 1", "i64 0")], "promise");
    is_refuted(&fills.replace(" memory(read)", ""), &[("i64 1", "i64 0")]);
}

#[test]
fn nothing_writes_through_a_noalias_readonly_parameter() {
    let ir = |attributes: &str| {
        format!(
            "define i8 @f(ptr {attributes} %p, i1 %writes) {{
               %old = load i8, ptr %p
               br i1 %writes, label %write, label %read
             write:
               store i8 7, ptr %p
               br label %read
             read:
               %new = load i8, ptr %p
               ret i8 %new
             }}"
        )
    };
    let reuse = [("ret i8 %new", "ret i8 %old")];
    agrees(&ir("noalias readonly"), &reuse);
    is_refuted(&ir("noalias"), &reuse);
}
