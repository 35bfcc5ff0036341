//! Each function holds a load named `%v`, and the question is about that load.

use backedge_analysis::Dominators;
use backedge_ir::{Inst, Opcode, Printer};
use backedge_memory::{Escapes, Memory, find_hidden_globals};
use backedge_verify::read_verified;

const DECLARATIONS: &str = r#"
@hidden = internal global i32 0
@passed = internal global i32 0
@open = global i32 0
@weak = extern_weak global i32
@fixed = constant i32 1
declare void @unknown(ptr)
declare void @borrow(ptr captures(none))
declare void @peek(ptr readonly captures(none))
declare void @arguments_only(ptr) memory(argmem: readwrite)
declare ptr @source()
declare void @llvm.memset.p0.i8(ptr, i8, i8, i1) memory(none)
define void @other() {
  call void @borrow(ptr @passed)
  ret void
}
!0 = !{!"root"}
!1 = !{!"char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"float", !1, i64 0}
!4 = !{!"pair", !2, i64 0, !2, i64 4}
!10 = !{!1, !1, i64 0}
!11 = !{!2, !2, i64 0}
!12 = !{!3, !3, i64 0}
!13 = !{!4, !2, i64 0}
!14 = !{!4, !2, i64 4}
!20 = distinct !{!20}
!21 = distinct !{!21, !20}
!22 = distinct !{!22, !20}
"#;

/// `lines` are the instructions of a function, with `;` between them.
fn ask(lines: &str, question: impl Fn(Memory<'_>, Inst) -> bool) -> bool {
    let header = "define void @f(ptr %p, ptr %q, ptr noalias %own, ptr align 4 dereferenceable(8) %safe, i64 %i, i64 %j, i32 %n, i1 %c)";
    let ir = format!("{header} {{\n%slot = alloca [4 x i32]\n{}\nret void\n}}{DECLARATIONS}", lines.replace(';', "\n"));
    let mut module = read_verified(&ir).unwrap_or_else(|error| panic!("{error}"));
    find_hidden_globals(&mut module.context, &module.bodies);
    let (context, body) = (&module.context, &module.bodies[0]);
    let mut insts = body.blocks().flat_map(|block| body.insts(block));
    let load = insts.find(|&inst| body.opcode(inst) == Opcode::Load && Printer::new(context, body).value(inst) == "%v");
    let memory = Memory { context, body, dominators: &Dominators::new(body), escapes: &Escapes::default() };
    question(memory, load.unwrap())
}

/// Requires that the instruction before the load may write what it reads in the cases of `may`, and in no others.
fn assert_writes(never: &[&str], may: &[&str]) {
    for (cases, expected) in [(never, false), (may, true)] {
        for lines in cases {
            let answer = ask(lines, |memory, load| {
                memory.may_write(memory.body.insts_before(load).next().unwrap(), &memory.accessed(load).unwrap())
            });
            assert_eq!(answer, expected, "{lines}");
        }
    }
}

#[test]
fn distinct_objects() {
    assert_writes(
        &[
            "store i32 0, ptr %slot; %v = load i32, ptr %p",
            "store i32 0, ptr %own; %v = load i32, ptr @open",
            "store i64 0, ptr %p; %v = load i32, ptr @open",
            "store i32 0, ptr %p; %v = load i32, ptr @fixed",
            "%s = select i1 %c, ptr %slot, ptr %own; store i32 0, ptr %s; %v = load i32, ptr %p",
        ],
        &[
            "store i32 0, ptr %p; %v = load i32, ptr %q",
            "store i32 0, ptr %p; %v = load i32, ptr @open",
            "%s = select i1 %c, ptr %slot, ptr %q; store i32 0, ptr %s; %v = load i32, ptr %p",
        ],
    );
}

#[test]
fn offsets() {
    let pair = |first: &str, second: &str| {
        format!("%a = getelementptr {first}; %b = getelementptr {second}; store i32 0, ptr %a; %v = load i32, ptr %b")
    };
    let next = |add: &str| format!("%m = {add} i32 %n, 1; {}", pair("i32, ptr %p, i32 %n", "i32, ptr %p, i32 %m"));
    assert_writes(
        &[
            &pair("i8, ptr %p, i64 4", "i8, ptr %p, i64 8"),
            &pair("[2 x i32], ptr %p, i64 %i, i64 0", "[2 x i32], ptr %p, i64 %j, i64 1"),
            &pair("inbounds [3 x i32], ptr %p, i64 %i, i64 0", "inbounds [3 x i32], ptr %p, i64 %j, i64 1"),
            &pair("inbounds nuw {i32, [9 x i32]}, ptr %p, i64 0, i32 1, i64 %i", "inbounds i8, ptr %p, i64 0"),
            &next("add nsw"),
        ],
        &[
            &pair("i8, ptr %p, i64 5", "i8, ptr %p, i64 8"),
            &pair("i32, ptr %p, i64 %i", "i32, ptr %p, i64 %j"),
            // A multiple of 12 that wraps can be any multiple of 4.
            &pair("[3 x i32], ptr %p, i64 %i, i64 0", "[3 x i32], ptr %p, i64 %j, i64 1"),
            &pair("inbounds {i32, [9 x i32]}, ptr %p, i64 0, i32 1, i64 %i", "inbounds i8, ptr %p, i64 0"),
        ],
    );
}

#[test]
fn a_phi_may_hold_the_address_of_the_trip_before() {
    let lines =
        "br label %head; head:; %k = phi i64 [0, %0], [%next, %head]; %last = phi ptr [%own, %0], [%ahead, %head];
        %here = getelementptr i32, ptr %p, i64 %k; %ahead = getelementptr i32, ptr %here, i64 1; %next = add i64 %k, 1;
        store i32 0, ptr %last; %v = load i32, ptr %here; br i1 %c, label %head, label %end; end:";
    assert_writes(&[], &[lines]);
}

#[test]
fn escapes_and_calls() {
    assert_writes(
        &[
            "call void @unknown(ptr %p); %v = load i32, ptr %slot; call void @unknown(ptr %slot)",
            "call void @borrow(ptr %slot); call void @unknown(ptr %p); %v = load i32, ptr %slot",
            "call void @peek(ptr %slot); %v = load i32, ptr %slot",
            "call void @arguments_only(ptr %own); %v = load i32, ptr @open",
            "%r = call ptr @source(); store i32 0, ptr %r; %v = load i32, ptr %slot",
        ],
        &[
            "call void @borrow(ptr %slot); %v = load i32, ptr %slot",
            "store ptr %slot, ptr %q; call void @unknown(ptr %p); %v = load i32, ptr %slot",
            "store ptr %slot, ptr %q; %r = call ptr @source(); store i32 0, ptr %r; %v = load i32, ptr %slot",
            "br label %head; head:; call void @unknown(ptr %p); %v = load i32, ptr %slot; store ptr %slot, ptr %q;
                br i1 %c, label %head, label %end; end:",
            "fence acquire; %v = load i32, ptr %p",
        ],
    );
}

#[test]
fn a_global_is_hidden_until_any_function_passes_it_on() {
    assert_writes(
        &["store i32 0, ptr %p; %v = load i32, ptr @hidden"],
        &[
            "store i32 0, ptr %p; %v = load i32, ptr @passed",
            "store ptr @hidden, ptr %q; store i32 0, ptr %p; %v = load i32, ptr @hidden",
            "call void @other(); %v = load i32, ptr @hidden",
        ],
    );
}

#[test]
fn metadata() {
    let tagged = |store: &str, load: &str| format!("store i32 0, ptr %p, {store}; %v = load i32, ptr %q, {load}");
    assert_writes(
        &[
            &tagged("!tbaa !11", "!tbaa !12"),
            &tagged("!tbaa !13", "!tbaa !14"),
            &tagged("!alias.scope !{!21}", "!noalias !{!21, !22}"),
        ],
        &[
            &tagged("!tbaa !10", "!tbaa !14"),
            &tagged("!tbaa !11", "!tbaa !14"),
            &tagged("!alias.scope !{!21, !22}", "!noalias !{!21}"),
        ],
    );
}

#[test]
fn a_load_can_be_speculated_only_inside_an_aligned_object() {
    let can = |lines: &str| ask(lines, |memory, load| memory.can_speculate(load, load));
    let at =
        |base: &str, offset: i32| format!("%a = getelementptr i8, ptr {base}, i64 {offset}; %v = load i32, ptr %a");
    for (base, offset) in [("%slot", 12), ("%safe", 4), ("@open", 0)] {
        assert!(can(&at(base, offset)), "{base} + {offset}");
    }
    for (base, offset) in [("%slot", 16), ("%slot", -4), ("%safe", 2), ("%p", 0), ("@weak", 0)] {
        assert!(!can(&at(base, offset)), "{base} + {offset}");
    }
    assert!(!can("%v = load volatile i32, ptr %slot"));
}

#[test]
fn an_intrinsic_writes_whatever_its_declaration_says() {
    assert_writes(
        &["call void @llvm.memset.p0.i8(ptr %own, i8 0, i8 4, i1 false); %v = load i32, ptr %p"],
        &["call void @llvm.memset.p0.i8(ptr %p, i8 0, i8 4, i1 false); %v = load i32, ptr %p"],
    );
}
