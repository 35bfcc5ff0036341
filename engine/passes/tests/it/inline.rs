use backedge_ir::Printer;
use backedge_pipeline::Pipeline;
use backedge_testing::Tool;
use backedge_timeline::Recording;
use backedge_verify::read_verified;
use expect_test::expect;

use crate::harness::{check, check_output, output, run};

/// `@f`, which calls `@g`. That has the given header words, and `length` multiplications.
fn pair(linkage: &str, attributes: &str, length: usize) -> String {
    let chain: String = (0..length).map(|n| format!("%v{} = mul i32 %v{n}, %v0\n", n + 1)).collect();
    format!(
        "define i32 @f(i32 %x) {{\n%r = call i32 @g(i32 %x)\nret i32 %r\n}}
         define {linkage} i32 @g(i32 %v0) {attributes} {{\n{chain}ret i32 %v{length}\n}}"
    )
}

#[test]
fn a_straight_callee_goes_into_the_block_of_its_call() {
    check_output(
        "inline",
        &pair("", "", 2),
        expect![[r#"
        Inline @g: With what the arguments settle left out, its body costs 0, within the budget of 337.
        define i32 @f(i32 %x) {
        0:
          %v1.i = mul i32 %x, %x
          %v2.i = mul i32 %v1.i, %x
          ret i32 %v2.i
        }
        define i32 @g(i32 %v0) {
        0:
          %v1 = mul i32 %v0, %v0
          %v2 = mul i32 %v1, %v0
          ret i32 %v2
        }
    "#]],
    );
}

#[test]
fn size_counts_unless_the_call_is_demanded_or_the_only_one() {
    let stories =
        [("", "", 90), ("", "inlinehint", 90), ("", "cold", 30), ("internal", "", 200), ("", "alwaysinline", 200)];
    let ir = stories.iter().enumerate().map(|(n, &(linkage, attributes, length))| {
        pair(linkage, attributes, length).replace("@f", &format!("@f{n}")).replace("@g", &format!("@g{n}")) + "\n"
    });
    check(
        "inline",
        &ir.collect::<String>(),
        expect![[r#"
        ⊘ Keep the call of @g0: Even with what the arguments settle left out, its body costs more than the budget of 225.
        Inline @g1: With what the arguments settle left out, its body costs 415, within the budget of 487.
        ⊘ Keep the call of @g2: Even with what the arguments settle left out, its body costs more than the budget of 45.
        Inline @g3: It is internal and this is its only call, so its body moves here and the program does not grow.
        Inline @g4: It is marked alwaysinline.
    "#]],
    );
}

#[test]
fn always_inline_takes_nothing_else() {
    check("always-inline", &pair("", "", 1), expect![""]);
    check(
        "always-inline",
        &pair("", "alwaysinline", 1),
        expect![[r#"
        Inline @g: It is marked alwaysinline.
    "#]],
    );
}

#[test]
fn a_constant_argument_makes_the_dead_arm_free() {
    let chain: String = (0..90).map(|n| format!("%v{} = mul i32 %v{n}, %v0\n", n + 1)).collect();
    let ir = format!(
        "define i32 @f(i32 %x, i32 %y) {{
           %a = call i32 @g(i32 0, i32 %x)
           %b = call i32 @g(i32 %y, i32 %a)
           ret i32 %b
         }}
         define i32 @g(i32 %mode, i32 %v0) {{
         entry:
           %quick = icmp eq i32 %mode, 0
           br i1 %quick, label %short, label %long
         short:
           ret i32 %v0
         long:
           {chain}ret i32 %v90
         }}"
    );
    check(
        "inline",
        &ir,
        expect![[r#"
        Inline @g: With what the arguments settle left out, its body costs 0, within the budget of 337.
        ⊘ Keep the call of @g: Even with what the arguments settle left out, its body costs more than the budget of 225.
    "#]],
    );
}

#[test]
fn what_forbids_inlining_is_named() {
    let with_body = |line: &str| pair("", "", 0).replace("ret i32 %v0", &format!("{line}\nret i32 %v0"));
    let cases = [
        pair("", "noinline", 1),
        pair("weak", "", 1),
        pair("", "\"target-features\"=\"+avx2\"", 1),
        pair("", "null_pointer_is_valid", 1),
        pair("fastcc", "", 1),
        with_body("%slot = alloca i8, i32 %v0"),
        with_body("call i32 @g(i32 %v0)"),
    ];
    let ir = cases
        .iter()
        .enumerate()
        .map(|(n, ir)| ir.replace("@f", &format!("@f{n}")).replace("@g", &format!("@g{n}")) + "\n");
    check(
        "inline",
        &ir.collect::<String>(),
        expect![[r#"
        ⊘ Keep the call of @g0: It is marked noinline.
        ⊘ Keep the call of @g1: The linker may replace it by another definition.
        ⊘ Keep the call of @g2: It and its caller differ in the processor features that they may use.
        ⊘ Keep the call of @g3: It and its caller differ in an attribute that changes what instructions mean.
        ⊘ Keep the call of @g4: The call has another calling convention than its callee, which a copy of the body could not honour.
        ⊘ Keep the call of @g5: It allocates stack space as it runs, and so needs a function of its own.
        ⊘ Keep the call of @g6: It calls itself, so a copy would hold the same call again.
        ⊘ Keep the call of @g6: It calls itself, so a copy would hold the same call again.
    "#]],
    );
}

#[test]
fn functions_that_call_each_other_are_not_inlined_for_ever() {
    let ir = "
        define void @f() {
          call void @g()
          ret void
        }
        define void @g() {
          call void @h()
          ret void
        }
        define void @h() {
          call void @i()
          ret void
        }
        define void @i() {
          call void @g()
          ret void
        }";
    check(
        "inline",
        ir,
        expect![[r#"
        Inline @g: With what the arguments settle left out, its body costs 0, within the budget of 337.
        ⊘ Keep the call of @i: It calls itself, so a copy would hold the same call again.
        Inline @h: With what the arguments settle left out, its body costs 0, within the budget of 337.
        ⊘ Keep the call of @i: It calls itself, so a copy would hold the same call again.
        ⊘ Keep the call of @i: It calls itself, so a copy would hold the same call again.
        Inline @g: With what the arguments settle left out, its body costs 0, within the budget of 337.
        Inline @h: With what the arguments settle left out, its body costs 0, within the budget of 337.
        ⊘ Keep the call of @i: It calls itself, so a copy would hold the same call again.
    "#]],
    );
}

#[test]
fn growth_has_a_budget() {
    let link = |n: usize| {
        format!(
            "define void @f{n}(ptr %p) alwaysinline {{\ncall void @f{0}(ptr %p)\ncall void @f{0}(ptr %p)\nret void\n}}\n",
            n + 1
        )
    };
    let ir = (0..40).map(link).collect::<String>()
        + "define void @f40(ptr %p) alwaysinline {\nstore i8 0, ptr %p\nret void\n}";
    let recording = Recording::new(read_verified(&ir).unwrap(), &Pipeline::parse("inline").unwrap());
    assert!(recording.timelines().all(|timeline| timeline.output().inst_id_limit() < 100_000));
    let mut kinds = recording.timelines().flat_map(|it| it.entries().map(move |entry| it.remark(entry).kind));
    assert!(kinds.any(|kind| kind == "grown"));
}

const LOOPING_CALLEE: &str = r#"
    define i32 @f(ptr %pair, i32 %n) mustprogress {
    entry:
      %sum = call i32 @g(ptr byval(i64) %pair, i32 %n)
      ret i32 %sum
    }
    define internal i32 @g(ptr byval(i64) %copy, i32 %n) sspstrong {
    entry:
      %slot = alloca i32
      %none = icmp eq i32 %n, 0
      br i1 %none, label %early, label %loop
    early:
      ret i32 -1
    loop:
      %i = phi i32 [ 0, %entry ], [ %next, %loop ], [ 7, %dead ]
      store i32 %i, ptr %copy
      %next = add i32 %i, 1
      %more = icmp ult i32 %next, 3
      br i1 %more, label %loop, label %done, !llvm.loop !0
    dead:
      br label %loop
    done:
      ret i32 %next
    }
    !0 = distinct !{!0, !1}
    !1 = !{!"llvm.loop.unroll.disable"}"#;

#[test]
fn slots_hints_and_byval_copies_come_along_and_the_unused_callee_goes() {
    expect![[r#"
        ; Function Attrs: sspstrong
        define i32 @f(ptr %pair, i32 %n) #0 {
        entry:
          %slot.i = alloca i32, align 4
          %byval.copy = alloca i64, align 8
          call void @llvm.memcpy.p0.p0.i64(ptr %byval.copy, ptr %pair, i64 8, i1 false)
          %none.i = icmp eq i32 %n, 0
          br i1 %none.i, label %early.i, label %loop.i

        early.i:                                          ; preds = %entry
          br label %g.exit

        loop.i:                                           ; preds = %loop.i, %entry
          %i.i = phi i32 [ 0, %entry ], [ %next.i, %loop.i ]
          store i32 %i.i, ptr %byval.copy, align 4
          %next.i = add i32 %i.i, 1
          %more.i = icmp ult i32 %next.i, 3
          br i1 %more.i, label %loop.i, label %done.i, !llvm.loop !0

        done.i:                                           ; preds = %loop.i
          br label %g.exit

        g.exit:                                           ; preds = %done.i, %early.i
          %sum = phi i32 [ -1, %early.i ], [ %next.i, %done.i ]
          ret i32 %sum
        }

        declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

        attributes #0 = { sspstrong }

        !0 = distinct !{!0, !1}
        !1 = !{!"llvm.loop.unroll.disable"}
    "#]]
    .assert_eq(&output(&run("inline", LOOPING_CALLEE)));
}

#[test]
fn exceptions_of_the_inlined_body_reach_the_pad_of_its_invoke() {
    let ir = "
        declare i32 @personality(...)
        declare void @throws(i32)
        define i32 @f(i32 %x) personality ptr @personality {
        entry:
          invoke void @throws(i32 0) to label %call unwind label %pad
        call:
          %r = invoke i32 @g(i32 %x) to label %ok unwind label %pad
        ok:
          ret i32 %r
        pad:
          %where = phi i32 [ 1, %entry ], [ 2, %call ]
          %caught = landingpad { ptr, i32 } catch ptr null
          ret i32 %where
        }
        define internal i32 @g(i32 %x) personality ptr @personality {
        entry:
          call void @throws(i32 1)
          invoke void @throws(i32 2) to label %ok unwind label %clean
        ok:
          ret i32 %x
        clean:
          %thrown = landingpad { ptr, i32 } cleanup
          resume { ptr, i32 } %thrown
        }";
    expect![[r#"
        declare i32 @personality(...)

        declare void @throws(i32)

        define i32 @f(i32 %x) personality ptr @personality {
        entry:
          invoke void @throws(i32 0)
                  to label %call unwind label %pad

        call:                                             ; preds = %entry
          invoke void @throws(i32 1)
                  to label %.noexc unwind label %pad

        .noexc:                                           ; preds = %call
          invoke void @throws(i32 2)
                  to label %ok.i unwind label %clean.i

        ok.i:                                             ; preds = %.noexc
          br label %g.exit

        clean.i:                                          ; preds = %.noexc
          %thrown.i = landingpad { ptr, i32 }
                  cleanup
                  catch ptr null
          br label %pad.body

        g.exit:                                           ; preds = %ok.i
          br label %ok

        ok:                                               ; preds = %g.exit
          ret i32 %x

        pad:                                              ; preds = %call, %entry
          %where = phi i32 [ 1, %entry ], [ 2, %call ]
          %caught = landingpad { ptr, i32 }
                  catch ptr null
          br label %pad.body

        pad.body:                                         ; preds = %clean.i, %pad
          %caught.lpad-body = phi { ptr, i32 } [ %thrown.i, %clean.i ], [ %caught, %pad ]
          %where.lpad-body = phi i32 [ 2, %clean.i ], [ %where, %pad ]
          ret i32 %where.lpad-body
        }
    "#]]
    .assert_eq(&output(&run("inline", ir)));
}

#[test]
fn locations_say_where_they_were_inlined() {
    let ir = r#"
        define i32 @f(i32 %x) !dbg !3 {
          %r = call i32 @g(i32 %x), !dbg !DILocation(line: 2, scope: !3)
          ret i32 %r
        }
        define internal i32 @g(i32 %y) !dbg !4 {
            #dbg_value(i32 %y, !5, !DIExpression(), !DILocation(line: 7, scope: !4))
          %r = add i32 %y, 1, !dbg !DILocation(line: 8, scope: !4)
          ret i32 %r
        }
        !llvm.dbg.cu = !{!0}
        !llvm.module.flags = !{!2}
        !0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1)
        !1 = !DIFile(filename: "a.c", directory: "")
        !2 = !{i32 2, !"Debug Info Version", i32 3}
        !3 = distinct !DISubprogram(name: "f", unit: !0, spFlags: DISPFlagDefinition)
        !4 = distinct !DISubprogram(name: "g", unit: !0, spFlags: DISPFlagDefinition)
        !5 = !DILocalVariable(name: "y", arg: 1, scope: !4)"#;
    let result = output(&run("inline", ir));
    let locations: String =
        result.split_inclusive('\n').filter(|line| line.contains("dbg_") || line.contains("DILocation")).collect();
    expect![[r#"
            #dbg_value(i32 %x, !4, !DIExpression(), !6)
        !6 = !DILocation(line: 7, scope: !5, inlinedAt: !7)
        !7 = distinct !DILocation(line: 2, scope: !3)
        !8 = !DILocation(line: 8, scope: !5, inlinedAt: !7)
    "#]]
    .assert_eq(&locations);
    if let Some(opt) = Tool::find("opt-22") {
        assert_eq!(String::from_utf8_lossy(&opt.run(&["-passes=verify", "-disable-output"], &result).stderr), "");
    }
}

#[test]
fn one_function_alone_gets_the_steps_that_it_gets_among_all() {
    let ir = format!(
        "@count = internal global i32 0
         define i32 @top(ptr %p) {{
           store i32 1, ptr @count
           %r = call i32 @f(ptr %p, i32 5)
           store i32 %r, ptr %p
           %seen = load i32, ptr @count
           ret i32 %seen
         }}{LOOPING_CALLEE}"
    );
    let (module, pipeline) =
        (read_verified(&ir).unwrap(), Pipeline::parse("sroa,cgscc(inline,simplifycfg),gvn").unwrap());
    let all = Recording::new(module.clone(), &pipeline);
    for (body, among_all) in module.bodies.iter().zip(all.timelines()) {
        let alone = Recording::of_function(module.context.clone(), &module.bodies, body, &pipeline);
        let [one, other] = [alone.timelines().next().unwrap(), among_all].map(|timeline| {
            let kinds: Vec<_> = timeline.entries().map(|entry| timeline.remark(entry).title).collect();
            (kinds, Printer::new(timeline.context, timeline.output()).compact().header())
        });
        assert_eq!(one, other);
    }
    assert!(output(&all).contains("ret i32 1"));
}

#[test]
fn the_stack_has_a_budget() {
    let with_buffer = |bytes: usize, callers: &str| {
        format!(
            "declare void @use(ptr)
            define void @g() {{\n%buffer = alloca i8, i32 {bytes}\ncall void @use(ptr %buffer)\nret void\n}}
            {callers}"
        )
    };
    let cycle = "define void @f() noinline {\ncall void @g()\ncall void @h()\nret void\n}
        define void @h() noinline {\ncall void @f()\nret void\n}";
    let twice = "define void @f() {\ncall void @g()\ncall void @g()\nret void\n}";
    check(
        "inline",
        &with_buffer(1024, cycle),
        expect![[r#"
        Inline @g: With what the arguments settle left out, its body costs 5, within the budget of 337.
        ⊘ Keep the call of @h: It is marked noinline.
        ⊘ Keep the call of @f: It is marked noinline.
    "#]],
    );
    check(
        "inline",
        &with_buffer(1025, cycle),
        expect![[r#"
        ⊘ Keep the call of @g: The caller is recursive, and every level would hold its 1025 bytes of stack. The most allowed is 1024.
        ⊘ Keep the call of @h: It is marked noinline.
        ⊘ Keep the call of @f: It is marked noinline.
    "#]],
    );
    check(
        "inline",
        &with_buffer(200_000, twice),
        expect![[r#"
        Inline @g: With what the arguments settle left out, its body costs 5, within the budget of 337.
        ⊘ Keep the call of @g: It needs 200000 bytes of stack, and inlining may add only 62144 more to this function.
    "#]],
    );
}

#[test]
fn the_caller_promises_the_code_generator_only_what_the_callee_does() {
    let ir = r#"
        define void @f() "min-legal-vector-width"="64" "no-infs-fp-math"="true" "no-nans-fp-math"="true" {
          call void @g()
          ret void
        }
        define void @g() "min-legal-vector-width"="512" "no-infs-fp-math"="true" {
          ret void
        }"#;
    let recording = run("inline", ir);
    let timeline = recording.timelines().next().unwrap();
    let header = Printer::new(timeline.context, timeline.output()).header();
    assert_eq!(header, r#"define void @f() "min-legal-vector-width"="512" "no-infs-fp-math"="true""#);
}

#[test]
fn an_intrinsic_that_throws_still_reaches_the_pad() {
    let ir = "
        declare i32 @personality(...)
        declare void @llvm.wasm.throw(i32, ptr)
        declare void @llvm.debugtrap()
        define i32 @f() personality ptr @personality {
        entry:
          invoke void @g() to label %done unwind label %pad
        done:
          ret i32 0
        pad:
          %caught = landingpad { ptr, i32 } catch ptr null
          ret i32 1
        }
        define internal void @g() {
          call void @llvm.debugtrap()
          call void @llvm.wasm.throw(i32 0, ptr null)
          unreachable
        }";
    let result = output(&run("inline", ir));
    assert!(
        result.contains("invoke void @llvm.wasm.throw(") && result.contains("call void @llvm.debugtrap("),
        "{result}"
    );
}

#[test]
fn a_byval_that_the_callee_does_not_know_of_keeps_the_call() {
    let ir = "
        define void @f(ptr %p) {
          call void @g(ptr byval(i32) %p)
          ret void
        }
        define void @g(ptr %plain) {
          ret void
        }";
    assert!(output(&run("inline", ir)).contains("call void @g"));
}

#[test]
fn a_callee_that_starts_the_life_of_its_argument_keeps_its_call() {
    let ir = "
        declare void @llvm.lifetime.start.p0(i64, ptr)
        define void @f() {
          %slot = alloca i32
          store i32 0, ptr %slot
          call void @g(ptr %slot)
          ret void
        }
        define void @g(ptr %p) {
          call void @llvm.lifetime.start.p0(i64 4, ptr %p)
          ret void
        }";
    assert!(output(&run("inline", ir)).contains("call void @g"));
}
