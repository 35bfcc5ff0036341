use backedge_ir::Printer;
use expect_test::expect;

use crate::harness::{check, check_output, run};

#[test]
fn each_attribute_needs_the_whole_body() {
    let ir = "
        @global = global i32 0
        declare void @unknown(ptr)
        declare i32 @personality(...)
        define i32 @pure(i32 %x) {
          %slot = alloca i32
          store i32 %x, ptr %slot
          ret i32 %x
        }
        define void @copies(ptr %to, ptr %from, ptr %unused) {
          %value = load i32, ptr %from
          store i32 %value, ptr %to
          ret void
        }
        define void @passes_on(ptr %p) {
          call void @copies(ptr @global, ptr %p, ptr null)
          ret void
        }
        define void @keeps(ptr %p, ptr %box) {
          store ptr %p, ptr %box
          ret void
        }
        define void @spins(ptr %p) {
          br label %loop
        loop:
          %seen = load volatile i32, ptr %p
          br label %loop
        }
        define void @recurs(ptr %p) {
          %next = load ptr, ptr %p
          call void @recurs(ptr %next)
          ret void
        }
        define void @calls_out(ptr %p) {
          call void @unknown(ptr %p)
          ret void
        }
        define void @catches() personality ptr @personality {
          invoke void @unknown(ptr null) to label %done unwind label %pad
        pad:
          %all = landingpad { ptr, i32 } catch ptr null
          br label %done
        done:
          ret void
        }
        define linkonce_odr void @one_of_many() {
          ret void
        }";
    check(
        "function-attrs",
        ir,
        expect![[r#"
        Note what the function cannot do: Its body shows that it is mustprogress, nofree, norecurse, nosync, nounwind, willreturn, memory(none). Its callers may now rely on that.
        Note what the function cannot do: Its body shows that it is mustprogress, nofree, norecurse, nosync, nounwind, willreturn, memory(argmem: readwrite), writeonly and captures(none) in %to, readonly and captures(none) in %from, readnone and captures(none) in %unused. Its callers may now rely on that.
        Note what the function cannot do: Its body shows that it is mustprogress, nofree, norecurse, nosync, nounwind, willreturn, memory(write, argmem: read, inaccessiblemem: none, target_mem0: none, target_mem1: none), readonly and captures(none) in %p. Its callers may now rely on that.
        Note what the function cannot do: Its body shows that it is mustprogress, nofree, norecurse, nosync, nounwind, willreturn, memory(argmem: write), writeonly and captures(none) in %box. Its callers may now rely on that.
        Note what the function cannot do: Its body shows that it is nofree, norecurse, noreturn, nounwind. Its callers may now rely on that.
        Note what the function cannot do: Its body shows that it is nofree, nosync, nounwind, memory(readwrite, inaccessiblemem: none, target_mem0: none, target_mem1: none), readonly and captures(none) in %p. Its callers may now rely on that.
        Note what the function cannot do: Its body shows that it is nounwind. Its callers may now rely on that.
        ⊘ Infer no attributes: The linker may pick another copy of this function, which may be optimised less and so do more.
    "#]],
    );
}

#[test]
fn callers_use_what_was_noted_and_earlier_states_do_not_show_it() {
    let ir = "
        define i32 @twice(ptr %p) {
          %a = call i32 @reads(ptr %p)
          %b = call i32 @reads(ptr %p)
          %sum = add i32 %a, %b
          ret i32 %sum
        }
        define i32 @reads(ptr %p) {
          %value = load i32, ptr %p
          ret i32 %value
        }";
    check_output(
        "function-attrs,early-cse",
        ir,
        expect![[r#"
        Note what the function cannot do: Its body shows that it is mustprogress, nofree, norecurse, nosync, nounwind, willreturn, memory(argmem: read), readonly and captures(none) in %p. Its callers may now rely on that.
        Replace %b with %a: The memory that it reads has not changed since that value was read or stored.
        define i32 @twice(ptr readonly captures(none) %p) mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: read) {
        0:
          %a = call i32 @reads(ptr %p)
          %sum = add i32 %a, %a
          ret i32 %sum
        }
        Note what the function cannot do: Its body shows that it is mustprogress, nofree, norecurse, nosync, nounwind, willreturn, memory(argmem: read), readonly and captures(none) in %p. Its callers may now rely on that.
        define i32 @reads(ptr readonly captures(none) %p) mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: read) {
        0:
          %value = load i32, ptr %p, align 4
          ret i32 %value
        }
    "#]],
    );
    let recording = run("function-attrs", ir);
    let frame = recording.timelines().last().unwrap().frame(1);
    assert_eq!(Printer::new(frame.context, &frame.before).header(), "define i32 @reads(ptr %p)");
}

#[test]
fn an_expectation_becomes_weights() {
    let ir = "
        define i64 @f(i64 %x) {
        entry:
          %likely = call i64 @llvm.expect.i64(i64 %x, i64 0)
          %set = icmp ne i64 %likely, 0
          br i1 %set, label %rare, label %usual
        rare:
          %idle = call i64 @llvm.expect.i64(i64 %x, i64 1)
          ret i64 %idle
        usual:
          ret i64 0
        }";
    check(
        "lower-expect",
        ir,
        expect![[r#"
        Turn %likely into branch weights: It says that its value is likely to be 0. The branches that test it now say so themselves.
        Remove the expectation %idle: No branch tests it, and it only passes its value on.
    "#]],
    );
    assert!(crate::harness::output(&run("lower-expect", ir)).contains(r#"!{!"branch_weights", i32 1, i32 2000}"#));
}

/// The header that `function-attrs` gives `@f`.
fn header_of_f(ir: &str) -> String {
    let recording = run("function-attrs", ir);
    let mut headers = recording.timelines().map(|it| Printer::new(it.context, it.output()).header());
    headers.find(|header| header.contains("@f(")).unwrap()
}

#[test]
fn a_callee_that_does_not_recurse_may_still_call_back() {
    let f =
        "define void @f(i1 %c) {\nbr i1 %c, label %on, label %off\non:\ncall void @g()\nret void\noff:\nret void\n}\n";
    let g = |body| format!("define void @g() norecurse {{\n{body}\nret void\n}}\n");
    let calling_back = g("call void @f(i1 false)");
    assert!(header_of_f(&format!("{f}{}", g(""))).contains("norecurse"));
    assert!(!header_of_f(&format!("{f}{calling_back}")).contains("norecurse"));
    assert!(!header_of_f(&format!("{calling_back}{f}")).contains("norecurse"));
}

#[test]
fn an_argument_that_the_call_uses_up_counts_as_written() {
    let header = header_of_f("define void @f(ptr inalloca(i32) %p) {\nret void\n}");
    assert!(header.contains("memory(argmem: readwrite)"), "{header}");
}
