//! `simplifycfg`: undefined behaviour, `unreachable` and landing pads.

use expect_test::expect;

use crate::harness::check_output;

#[test]
fn a_branch_to_unreachable_becomes_an_assumption() {
    let ir = "
        define void @f(i1 %c, ptr %p) {
        head:
          br i1 %c, label %dead, label %out
        dead:
          store i32 1, ptr %p
          unreachable
        out:
          ret void
        }";
    check_output(
        "simplifycfg",
        ir,
        expect![[r#"
        Empty the end of %dead: These instructions always go on to unreachable, so no valid run gets to them.
        Remove the edge from %head to %dead: It leads only to unreachable, so no valid run takes it.
        Delete the unreachable block %dead: No path from the entry leads to it.
        Merge %out into %head: %head always goes on to %out, and nothing else does.
        define void @f(i1 %c, ptr %p) {
        head:
          %0 = xor i1 %c, true
          call void @llvm.assume(i1 %0)
          ret void
        }
    "#]],
    );
}

#[test]
fn a_call_that_may_not_return_stays_before_unreachable() {
    let ir = "
        define void @f(i1 %c) {
        head:
          br i1 %c, label %dead, label %out
        dead:
          call void @stop()
          call void @use(i32 1)
          br label %out
        out:
          ret void
        }
        declare void @use(i32)
        declare void @stop() noreturn";
    check_output(
        "simplifycfg",
        ir,
        expect![[r#"
        End %dead in unreachable: a call never returns.
        define void @f(i1 %c) {
        head:
          br i1 %c, label %dead, label %out

        dead:                                             ; preds = %head
          call void @stop()
          unreachable

        out:                                              ; preds = %head
          ret void
        }
    "#]],
    );
}

#[test]
fn a_store_to_null_is_unreachable_unless_it_is_volatile() {
    let ir = "
        define void @f() {
        head:
          store volatile i32 1, ptr null
          store i32 1, ptr null
          ret void
        }";
    check_output(
        "simplifycfg",
        ir,
        expect![[r#"
        End %head in unreachable: a store is undefined behaviour whenever it runs.
        define void @f() {
        head:
          store volatile i32 1, ptr null, align 4
          unreachable
        }
    "#]],
    );
}

#[test]
fn an_edge_that_brings_null_to_a_load_is_removed() {
    let ir = "
        define i32 @f(i1 %c, ptr %q) {
        head:
          br i1 %c, label %a, label %out
        a:
          call void @use(i32 1)
          br label %out
        out:
          %p = phi ptr [ %q, %a ], [ null, %head ]
          %r = load i32, ptr %p
          ret i32 %r
        }
        declare void @use(i32)";
    check_output(
        "simplifycfg",
        ir,
        expect![[r#"
            Remove the edge from %head to %out: On it %p is null, which makes %r undefined behaviour.
            Merge %out into %a: %a always goes on to %out, and nothing else does.
            Merge %a into %head: %head always goes on to %a, and nothing else does.
            define i32 @f(i1 %c, ptr %q) {
            head:
              call void @llvm.assume(i1 %c)
              call void @use(i32 1)
              %r = load i32, ptr %q, align 4
              ret i32 %r
            }
        "#]],
    );
}

#[test]
fn an_invoke_that_cannot_unwind_becomes_a_call() {
    let ir = "
        define void @f() personality ptr @catcher {
        head:
          invoke void @calm() to label %out unwind label %pad
        pad:
          %e = landingpad i32 cleanup
          call void @use(i32 1)
          br label %out
        out:
          ret void
        }
        declare void @use(i32)
        declare i32 @catcher(...)
        declare void @calm() nounwind";
    check_output(
        "simplifycfg",
        ir,
        expect![[r#"
        Turn the invoke in %head into a call: a br never unwinds.
        Delete the unreachable block %pad: No path from the entry leads to it.
        Merge %out into %head: %head always goes on to %out, and nothing else does.
        define void @f() personality ptr @catcher {
        head:
          call void @calm()
          ret void
        }
    "#]],
    );
}

#[test]
fn an_invoke_that_cannot_return_loses_its_normal_edge() {
    let ir = "
        define void @f() personality ptr @catcher {
        head:
          invoke void @stop() to label %out unwind label %pad
        pad:
          %e = landingpad i32 cleanup
          call void @use(i32 1)
          br label %out
        out:
          ret void
        }
        declare void @use(i32)
        declare i32 @catcher(...)
        declare void @stop() noreturn";
    check_output(
        "simplifycfg",
        ir,
        expect![[r#"
        Cut the normal edge out of %head: an invoke never returns, though it may unwind.
        Merge %out into %pad: %pad always goes on to %out, and nothing else does.
        define void @f() personality ptr @catcher {
        head:
          invoke void @stop()
                  to label %out.unreachable unwind label %pad

        out.unreachable:                                  ; preds = %head
          unreachable

        pad:                                              ; preds = %head
          %e = landingpad i32
                  cleanup
          call void @use(i32 1)
          ret void
        }
    "#]],
    );
}

#[test]
fn a_pad_that_only_resumes_is_removed() {
    let ir = "
        define void @f() personality ptr @catcher {
        head:
          invoke void @use(i32 0) to label %out unwind label %pad
        pad:
          %e = landingpad i32 cleanup
          resume i32 %e
        out:
          ret void
        }
        declare void @use(i32)
        declare i32 @catcher(...)";
    check_output(
        "simplifycfg",
        ir,
        expect![[r#"
        Remove the landing pad %pad: It only resumes unwinding, as a plain call would.
        Merge %out into %head: %head always goes on to %out, and nothing else does.
        define void @f() personality ptr @catcher {
        head:
          call void @use(i32 0)
          ret void
        }
    "#]],
    );
}

#[test]
fn twin_pads_are_merged() {
    let ir = "
        define void @f() personality ptr @catcher {
        head:
          invoke void @use(i32 0) to label %next unwind label %one
        next:
          invoke void @use(i32 1) to label %out unwind label %two
        one:
          %e = landingpad i32 cleanup
          br label %clean
        two:
          %g = landingpad i32 cleanup
          br label %clean
        clean:
          call void @use(i32 2)
          br label %out
        out:
          ret void
        }
        declare void @use(i32)
        declare i32 @catcher(...)";
    check_output(
        "simplifycfg",
        ir,
        expect![[r#"
        Merge the landing pad %one into %two: Both catch the same and go straight on to %clean.
        Merge %clean into %two: %two always goes on to %clean, and nothing else does.
        define void @f() personality ptr @catcher {
        head:
          invoke void @use(i32 0)
                  to label %next unwind label %two

        next:                                             ; preds = %head
          invoke void @use(i32 1)
                  to label %out unwind label %two

        two:                                              ; preds = %head, %next
          %g = landingpad i32
                  cleanup
          call void @use(i32 2)
          br label %out

        out:                                              ; preds = %two, %next
          ret void
        }
    "#]],
    );
}

#[test]
fn an_indirectbr_loses_destinations_that_nothing_names() {
    let ir = "
        define ptr @f(ptr %p) {
        head:
          indirectbr ptr %p, [label %a, label %b, label %a]
        a:
          ret ptr blockaddress(@f, %a)
        b:
          ret ptr null
        }";
    check_output(
        "simplifycfg",
        ir,
        expect![[r#"
            Join 2 blocks that end in ret: With one way out, the branches before it can become selects.
            Drop destinations in %head: Each is listed twice, or no blockaddress names it.
            Fold the branch in %head: All its edges lead to %a.
            ⊘ Cannot merge %a: A blockaddress names it, so it has to stay a block.
            Delete the unreachable block %b: No path from the entry leads to it.
            Merge %common.ret into %a: %a always goes on to %common.ret, and nothing else does.
            define ptr @f(ptr %p) {
            head:
              br label %a

            a:                                                ; preds = %head
              ret ptr blockaddress(@f, %a)
            }
        "#]],
    );
}
