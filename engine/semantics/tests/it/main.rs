//! `eval` against `opt-22`'s constant folding.
//!
//! Where a flag makes poison, `opt` gives the wrapped value. So each flag comes with a condition, written from the
//! Language Reference in operations without flags, and `opt` folds that too.

use std::fmt::Write;

use backedge_ir::{Const, ConstKind, Context, Int, Intrinsic, Opcode, Value, read};
use backedge_semantics::fold;
use backedge_testing::Tool;

/// Instructions that define `%r`, and others that define `%bad`: whether `%r` is poison although `opt` may not say so.
struct Case {
    ty: String,
    result: String,
    bad: String,
}

fn case(ty: &str, result: String) -> Case {
    Case { ty: ty.into(), result, bad: "%bad = or i1 false, false".into() }
}

fn assert_agrees(cases: &[Case]) {
    let Some(opt) = Tool::find("opt-22") else { return };
    let mut text = String::from("define void @f(ptr %p) {\n");
    for (index, Case { ty, result, bad }) in cases.iter().enumerate() {
        let lines = format!("%r = {result}\n{bad}\nstore volatile {ty} %r, ptr ^p\nstore volatile i1 %bad, ptr ^p");
        writeln!(text, "{}", lines.replace('%', &format!("%n{index}.")).replace('^', "%")).unwrap();
    }
    text += "ret void\n}\n";
    let output = opt.run(&["-S", "-passes=instsimplify"], &text);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let (mut ours, theirs) = (read(&text).unwrap(), read(std::str::from_utf8(&output.stdout).unwrap()).unwrap());
    let stored = |body: &backedge_ir::Body| -> Vec<Value> {
        body.insts(body.entry())
            .filter(|&inst| body.opcode(inst) == Opcode::Store)
            .map(|store| body.operand(store, 0))
            .collect()
    };
    let (body, folded) = (&ours.bodies[0], stored(&theirs.bodies[0]));
    assert_eq!(folded.len(), 2 * cases.len());
    for ((case, own), expected) in cases.iter().zip(stored(body).chunks(2)).zip(folded.chunks(2)) {
        let inst = own[0].as_inst().unwrap();
        let result =
            fold(&mut ours.context, body, inst, body.operands(inst)).unwrap_or_else(|| panic!("{} folds", case.result));
        let constant = expected[0].as_const().unwrap_or_else(|| panic!("opt folds {}", case.result));
        let expected =
            if expected[1] == Const::TRUE.into() { "poison".into() } else { text_of(&theirs.context, constant) };
        assert_eq!(text_of(&ours.context, result), expected, "{}", case.result);
    }
}

/// All NaNs are alike, since their bits are a free choice.
fn text_of(context: &Context, constant: Const) -> String {
    let is_nan = |kind: backedge_ir::FloatKind, bits| {
        backedge_semantics::float_to_f64(kind, &Int::from_u128(kind.bits(), bits)).unwrap().is_nan()
    };
    match (&context[constant].kind, context.float_kind(context[constant].ty)) {
        (&ConstKind::Float(bits), Some(kind)) if is_nan(kind, bits) => "nan".into(),
        _ => context.const_text(constant),
    }
}

/// Every value up to four bits; above that, those at the boundaries.
fn values(width: u32) -> Vec<Int> {
    if width <= 4 {
        return (0..1 << width).map(|value| Int::new(width, value)).collect();
    }
    let small = [0, 1, 3, -1, -2, i64::from(width) - 1, i64::from(width)].map(|value| Int::signed(width, value));
    [Int::signed_min(width), Int::signed_max(width), Int::low_mask(width, width / 2).offset(2)]
        .into_iter()
        .chain(small)
        .collect()
}

const WIDTHS: [u32; 7] = [1, 2, 3, 4, 64, 65, 128];

fn for_pairs(mut visit: impl FnMut(u32, &str, &Int, &Int)) {
    for width in WIDTHS {
        for a in values(width) {
            values(width).iter().for_each(|b| visit(width, &format!("i{width}"), &a, b));
        }
    }
}

/// Defines `name` as whether `flag` is broken.
fn breach(name: &str, opcode: &str, flag: &str, width: u32, a: &Int, b: &Int) -> String {
    let (ty, wide) = (format!("i{width}"), format!("i{}", 2 * width + 1));
    match (flag, opcode) {
        // Undefined behaviour, which `opt` folds to poison at every width but 1.
        ("", "sdiv" | "srem") => format!(
            "{name}.a = icmp eq {ty} {a}, {}\n{name}.b = icmp eq {ty} {b}, -1\n{name} = and i1 {name}.a, {name}.b",
            Int::signed_min(width)
        ),
        ("nuw" | "nsw", _) => {
            let extend = if flag == "nsw" { "sext" } else { "zext" };
            let extend_right = if opcode == "shl" { "zext" } else { extend };
            format!(
                "{name}.a = {extend} {ty} {a} to {wide}\n{name}.b = {extend_right} {ty} {b} to {wide}
                {name}.exact = {opcode} {wide} {name}.a, {name}.b\n{name}.narrow = {opcode} {ty} {a}, {b}
                {name}.back = {extend} {ty} {name}.narrow to {wide}\n{name} = icmp ne {wide} {name}.exact, {name}.back"
            )
        }
        ("exact", _) => {
            let inverse = if opcode.ends_with("div") { "mul" } else { "shl" };
            format!(
                "{name}.q = {opcode} {ty} {a}, {b}\n{name}.back = {inverse} {ty} {name}.q, {b}\n{name} = icmp ne {ty} {name}.back, {a}"
            )
        }
        ("disjoint", _) => format!("{name}.both = and {ty} {a}, {b}\n{name} = icmp ne {ty} {name}.both, 0"),
        ("samesign", _) => format!("{name}.signs = xor {ty} {a}, {b}\n{name} = icmp slt {ty} {name}.signs, 0"),
        _ => format!("{name} = or i1 false, false"),
    }
}

#[test]
fn binary_operations_with_every_flag() {
    let groups: [(&str, &[[&str; 2]]); 4] = [
        ("add sub mul shl", &[["", ""], ["nuw", ""], ["nsw", ""], ["nuw", "nsw"]]),
        ("udiv sdiv lshr ashr", &[["", ""], ["exact", ""]]),
        ("or", &[["", ""], ["disjoint", ""]]),
        ("urem srem and xor", &[["", ""]]),
    ];
    let mut cases = Vec::new();
    for_pairs(|width, ty, a, b| {
        for (opcode, [one, two]) in groups.iter().flat_map(|(opcodes, sets)| {
            opcodes.split(' ').flat_map(move |opcode| sets.iter().map(move |flags| (opcode, flags)))
        }) {
            let bad = format!(
                "{}\n{}\n%bad = or i1 %one, %two",
                breach("%one", opcode, one, width, a, b),
                breach("%two", opcode, two, width, a, b)
            );
            cases.push(Case { bad, ..case(ty, format!("{opcode} {one} {two} {ty} {a}, {b}")) });
        }
    });
    assert_agrees(&cases);
}

#[test]
fn comparisons() {
    let mut cases = Vec::new();
    for_pairs(|width, ty, a, b| {
        for predicate in backedge_ir::IntPredicate::ALL.map(<&str>::from) {
            for flag in ["", "samesign"] {
                cases.push(Case {
                    bad: breach("%bad", "icmp", flag, width, a, b),
                    ..case("i1", format!("icmp {flag} {predicate} {ty} {a}, {b}"))
                });
            }
        }
    });
    assert_agrees(&cases);
}

#[test]
fn casts_with_every_flag() {
    let mut cases = Vec::new();
    for (narrow, wide) in
        WIDTHS.into_iter().flat_map(|narrow| WIDTHS.map(|wide| (narrow, wide))).filter(|(narrow, wide)| narrow < wide)
    {
        let (small, large) = (format!("i{narrow}"), format!("i{wide}"));
        for a in values(narrow) {
            cases.extend(["zext", "sext"].map(|opcode| case(&large, format!("{opcode} {small} {a} to {large}"))));
            cases.push(Case {
                bad: format!("%bad = icmp slt {small} {a}, 0"),
                ..case(&large, format!("zext nneg {small} {a} to {large}"))
            });
        }
        for a in values(wide) {
            cases.push(case(&small, format!("trunc {large} {a} to {small}")));
            cases.extend([("nuw", "zext"), ("nsw", "sext")].map(|(flag, extend)| Case {
                bad: format!("%t = trunc {large} {a} to {small}\n%back = {extend} {small} %t to {large}\n%bad = icmp ne {large} %back, {a}"),
                ..case(&small, format!("trunc {flag} {large} {a} to {small}"))
            }));
        }
    }
    assert_agrees(&cases);
}

#[test]
fn integer_intrinsics() {
    let mut cases = Vec::new();
    for_pairs(|width, ty, a, b| {
        let mut call = |result: &str, name: &str, arguments: String| {
            assert!(Intrinsic::from_name(&format!("llvm.{name}")).is_some());
            cases.push(case(result, format!("call {result} @llvm.{name}.{ty}({arguments})")));
        };
        let both = || format!("{ty} {a}, {ty} {b}");
        "smin smax umin umax sadd.sat uadd.sat ssub.sat usub.sat".split(' ').for_each(|name| call(ty, name, both()));
        "sadd uadd ssub usub smul umul"
            .split(' ')
            .for_each(|name| call(&format!("{{{ty}, i1}}"), &format!("{name}.with.overflow"), both()));
        ["scmp.i2", "ucmp.i2"].iter().for_each(|name| call("i2", name, both()));
        for amount in values(width) {
            ["fshl", "fshr"].iter().for_each(|name| call(ty, name, format!("{}, {ty} {amount}", both())));
        }
        if b.to_u64().is_some_and(|b| b < 2) {
            ["ctlz", "cttz", "abs"].iter().for_each(|name| call(ty, name, format!("{ty} {a}, i1 {}", b.is_one())));
            ["ctpop", "bitreverse"]
                .iter()
                .chain((width % 16 == 0).then_some(&"bswap"))
                .for_each(|name| call(ty, name, format!("{ty} {a}")));
        }
    });
    assert_agrees(&cases);
}

#[test]
fn floats() {
    let numbers = [0.0, -0.0, 1.0, -1.5, -2.5, 3.0, 0.375, 65504.0, -200.5, 2f64.powi(-24), f64::INFINITY, f64::NAN];
    let numbers = numbers.map(|number: f64| format!("0x{:016X}", number.to_bits()));
    let mut cases = Vec::new();
    for (ty, suffix) in [("half", "f16"), ("float", "f32"), ("double", "f64")] {
        for a in &numbers {
            for (name, to) in [("fptosi", "i8"), ("fptoui", "i8"), ("fptosi", "i1"), ("fptoui", "i1")] {
                cases.push(case(to, format!("{name} {ty} {a} to {to}")));
                cases.push(case(to, format!("call {to} @llvm.{name}.sat.{to}.{suffix}({ty} {a})")));
            }
            cases.extend(["x86_fp80", "fp128"].map(|wide| case(wide, format!("fpext {ty} {a} to {wide}"))));
            let unary = ["fabs", "floor", "ceil", "trunc", "round", "roundeven"];
            cases.extend(unary.map(|name| case(ty, format!("call {ty} @llvm.{name}.{suffix}({ty} {a})"))));
            for b in &numbers {
                cases.extend(
                    ["fadd", "fsub", "fmul", "fdiv", "frem"].map(|opcode| case(ty, format!("{opcode} {ty} {a}, {b}"))),
                );
                cases.extend(
                    ["oeq", "olt", "one", "uge", "uno"]
                        .map(|predicate| case("i1", format!("fcmp {predicate} {ty} {a}, {b}"))),
                );
                let binary = ["copysign", "minnum", "maxnum", "minimum", "maximum"];
                cases.extend(
                    binary.map(|name| case(ty, format!("call {ty} @llvm.{name}.{suffix}({ty} {a}, {ty} {b})"))),
                );
            }
        }
        cases.extend(
            values(64)
                .iter()
                .flat_map(|a| ["sitofp", "uitofp"].map(|opcode| case(ty, format!("{opcode} i64 {a} to {ty}")))),
        );
    }
    assert_agrees(&cases);
}

#[test]
fn vectors_and_aggregates() {
    assert_agrees(&[
        case("<2 x i8>", "add <2 x i8> <i8 1, i8 poison>, splat (i8 3)".into()),
        case(
            "<3 x i8>",
            "shufflevector <2 x i8> <i8 1, i8 2>, <2 x i8> <i8 3, i8 4>, <3 x i32> <i32 3, i32 2, i32 0>".into(),
        ),
        case("<2 x i8>", "select <2 x i1> <i1 true, i1 false>, <2 x i8> splat (i8 1), <2 x i8> zeroinitializer".into()),
        case("i8", "extractelement <2 x i8> <i8 1, i8 2>, i32 2".into()),
        case("<2 x i8>", "insertelement <2 x i8> undef, i8 5, i32 1".into()),
        case("<2 x i16>", "bitcast <4 x i8> <i8 1, i8 2, i8 3, i8 4> to <2 x i16>".into()),
        case("i4", "bitcast <4 x i1> <i1 1, i1 0, i1 1, i1 1> to i4".into()),
        case("{ i8, [2 x i1] }", "insertvalue { i8, [2 x i1] } zeroinitializer, i1 true, 1, 1".into()),
        case("i8", "call i8 @llvm.vector.reduce.smin.v2i8(<2 x i8> <i8 1, i8 -2>)".into()),
    ]);
}
