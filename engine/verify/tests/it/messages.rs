//! What the user is told, and where.

use backedge_testing::Tool;
use backedge_verify::read_verified;
use expect_test::expect;

fn refusal(text: &str) -> String {
    if let Some(opt) = Tool::find("opt-22") {
        assert!(!opt.run(&["-disable-output"], text).status.success(), "opt accepts {text}");
    }
    read_verified(text).map(drop).expect_err(text).to_string()
}

#[test]
fn a_violation_points_at_its_instruction() {
    let text = "define void @g() {\n  ret void\n}\ndefine i32 @f(i1 %c) {\n  br i1 %c, label %a, label %b\na:\n  \
                %x = add i32 1, 2\n  br label %b\nb:\n  ret i32 %x ; here\n}";
    expect![[r#"
        10:3: error: `%x` does not dominate this use: a path leads here without defining it
          ret i32 %x ; here
          ^~~~~~~~~~"#]]
    .assert_eq(&refusal(text));
}

#[test]
fn a_violation_points_at_its_global() {
    expect![[r#"
        2:23: error: a declaration must be `external` or `extern_weak`
        declare internal void @f()
                              ^~"#]]
    .assert_eq(&refusal("@a = global ptr @f\ndeclare internal void @f()"));
}

#[test]
fn each_rule_has_its_sentence() {
    let bodies = [
        "br label %b b: %x = phi i32 [ 1, %b ]",
        "br i1 true, label %b, label %b b: %x = phi i32 [ 1, %entry ]",
        "br i1 true, label %b, label %b b: %x = phi i32 [ 1, %entry ], [ 2, %entry ]",
        "br label %entry b:",
        "br i32 %n, label %b, label %b b:",
        "br label %b, !prof !{!\"branch_weights\", i32 1, i32 2} b:",
        "switch i32 %n, label %b [ i32 1, label %b i32 1, label %b ] b:",
        "ret i32 %n b:",
        "%x = fadd i32 %n, %n",
        "%x = zext i32 %n to i8",
        "%x = select nnan i1 true, i32 %n, i32 %n",
        "%x = getelementptr { i8 }, ptr %p, i32 0, i32 %n",
        "%x = shufflevector <2 x i8> undef, <2 x i8> undef, <1 x i32> <i32 4>",
        "%x = insertvalue { i8 } undef, i32 %n, 0",
        "%x = load atomic i32, ptr %p release, align 4",
        "%x = atomicrmw fadd ptr %p, i32 %n monotonic",
        "%x = call i32 @llvm.ctpop.i32(i32 %n, i32 %n)",
        "%c = icmp eq i32 %n, 0 %x = call i32 @llvm.abs.i32(i32 %n, i1 %c)",
        "call void @llvm.lifetime.start.p0(ptr %p)",
        "musttail call void @f(i32 %n, ptr %p) fence seq_cst",
        "resume i32 %n b:",
    ];
    let functions = bodies.map(|body| format!("define void @f(i32 %n, ptr %p) {{ entry: {body} ret void }}"));
    let globals = ["@a = alias i8, ptr @b @b = alias i8, ptr @a", "@a = common global i8 1", "declare void @f(token)"];
    let texts = functions.iter().map(String::as_str).chain(globals);
    let sentences: String = texts.map(|text| refusal(text).split_inclusive('\n').take(1).collect::<String>()).collect();
    expect![[r#"
        1:56: error: the phi has no value for its predecessor `%entry`
        1:75: error: the phi needs one value for each edge from `%entry`: expected 2, found 1
        1:75: error: the phi has different values for `%entry`
        1:41: error: nothing may branch to the entry block
        1:41: error: `br` expects `i1`, found `i32`
        1:41: error: `!prof` needs one integer weight for each way out, 1 in all
        1:41: error: the case 1 comes twice
        1:41: error: `ret` expects `void`, found `i32`
        1:41: error: `fadd` expects floats, found `i32`
        1:41: error: `zext` cannot turn `i32` into `i8`
        1:41: error: fast-math flags need a floating-point result
        1:41: error: an index into a struct must be a constant `i32`
        1:41: error: the mask must be a constant vector of `i32`s that name lanes
        1:41: error: `insertvalue` expects `i8`, found `i32`
        1:41: error: the ordering does not suit the access
        1:41: error: `atomicrmw` expects a type that it can handle atomically, found `i32`
        1:41: error: this intrinsic does not take or give these types
        1:64: error: the last argument of this intrinsic must be a constant
        1:41: error: a lifetime marker needs an `alloca` itself, or poison
        1:41: error: a `musttail` call must be followed by a `ret` of its result
        1:41: error: a function that handles exceptions needs a `personality`
        1:23: error: this alias leads to itself
        1:1: error: only a variable that starts at zero can be `common`
        1:14: error: only an intrinsic can take or give a token, a label or metadata
    "#]]
    .assert_eq(&sentences);
}

#[test]
fn a_function_with_an_older_type_is_no_intrinsic() {
    let module = read_verified(
        "declare i8 @llvm.ctlz.i8(i8) declare i16 @llvm.ctlz.i16(i16, i1)
         define void @f() { call i8 @llvm.ctlz.i8(i8 1) ret void }",
    );
    let known: Vec<bool> = module.unwrap().context.globals.values().map(|global| global.intrinsic.is_some()).collect();
    assert_eq!(known, [false, true, false]);
}

#[test]
fn an_intrinsic_has_no_address() {
    for user in [
        "define ptr @f() { ret ptr @llvm.assume }",
        "define i64 @f() { ret i64 ptrtoint (ptr @llvm.assume to i64) }",
        "define void @f(ptr %p) { call void @f(ptr @llvm.assume)\n ret void }",
        "@g = constant [1 x ptr] [ptr @llvm.assume]",
    ] {
        let error = backedge_verify::read_verified(&format!("declare void @llvm.assume(i1)\n{user}")).map(drop);
        assert_eq!(error.unwrap_err().message, "an intrinsic has no address, and can only be called");
    }
}
