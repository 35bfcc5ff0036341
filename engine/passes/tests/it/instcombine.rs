//! The cases are in `cases/instcombine/rules.txt`, each on one line with the result below it.

use std::{collections::BTreeSet, fmt::Write};

use backedge_ir::Printer;
use backedge_passes::combining_rules;
use expect_test::{expect, expect_file};
use fastrand::Rng;

use crate::{
    harness::{check_output, run},
    properties::seeds,
};

const CASES: &str = include_str!("../cases/instcombine/rules.txt");

/// A case has those that it mentions.
const PARAMETERS: &str = "i8 %x, i8 %y, i8 %z, i32 %w, i32 %v, i64 %i, i64 %j, i1 %c, i1 %d, ptr %p, ptr %q, ptr swifterror %error, {i8,i8} %s";

const PRELUDE: &str = r#"
    target datalayout = "n4:8:16:32:64"
    @table = constant [2 x i8] c"ab"
    @text = constant [3 x i8] c"ab\00"
    declare void @use(...)
    declare i64 @strlen(ptr)
    declare i8 @llvm.scmp.i8.i8(i8, i8)
    declare void @llvm.assume(i1)
    declare void @llvm.lifetime.start.p0(ptr)
    declare void @llvm.lifetime.end.p0(ptr)
    declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
    declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
    declare i8 @llvm.smax.i8(i8, i8)
    declare i8 @llvm.umin.i8(i8, i8)
    declare i32 @llvm.umin.i32(i32, i32)
    declare i8 @llvm.abs.i8(i8, i1)
    declare {i8, i1} @llvm.uadd.with.overflow.i8(i8, i8)
"#;

/// `code` is instructions and labels with `;` between them, and gives `%r`. `if A | B;` is a diamond on `%c` whose
/// sides are `%yes` and `%no`.
fn function(ty: &str, code: &str) -> String {
    let words: BTreeSet<_> =
        code.split([' ', ',', ';', ')', '[', ']']).chain(code.contains("if ").then_some("%c")).collect();
    let used: Vec<_> = PARAMETERS.split(", ").filter(|it| words.contains(it.rsplit(' ').next().unwrap())).collect();
    let line = |line: &str| match line.strip_prefix("if ").and_then(|sides| sides.split_once('|')) {
        Some((yes, no)) => {
            format!("br i1 %c, label %yes, label %no\nyes:\n{yes}\nbr label %join\nno:\n{no}\nbr label %join\njoin:\n")
        }
        None => format!("{line}\n"),
    };
    let (lines, result) = (code.split("; ").map(line).collect::<String>(), if ty == "void" { "" } else { "%r" });
    format!("define {ty} @f({}) {{\nentry:\n{lines}ret {ty} {result}\n}}\n", used.join(", "))
}

/// The kinds of the steps and declines, and the resulting code on one line.
fn combine(function: &str) -> (Vec<&'static str>, String) {
    let recording = run("instcombine", &format!("{PRELUDE}{function}"));
    let timeline = recording.timelines().next().unwrap();
    let text = Printer::new(timeline.context, timeline.output()).function();
    let lines = text.lines().skip_while(|line| !line.starts_with("entry:")).skip(1);
    let lines = lines.map(|line| line.split(';').next().unwrap().trim()).filter(|line| !["", "}"].contains(line));
    (timeline.entries().map(|entry| timeline.remark(entry).kind).collect(), lines.collect::<Vec<_>>().join("; "))
}

/// The rule, whether it has to fire, the type of the result and the code.
fn parse(line: &str) -> Option<(&str, bool, &str, &str)> {
    let (head, code) = line.split_once(": ").filter(|_| !line.starts_with([' ', '#']))?;
    let (rule, ty) = head.split_once(' ')?;
    Some((rule.trim_start_matches('!'), !rule.starts_with('!'), ty, code))
}

#[test]
fn each_case_gives_its_result() {
    let (mut results, mut wrong) = (String::new(), Vec::new());
    for line in CASES.lines().filter(|line| !line.starts_with(' ')) {
        writeln!(results, "{line}").unwrap();
        if let Some((rule, fires, ty, code)) = parse(line) {
            let (kinds, result) = combine(&function(ty, code));
            writeln!(results, "  → {result}").unwrap();
            wrong.extend((kinds.contains(&rule) != fires).then(|| format!("{line}\n  took {kinds:?}")));
        }
    }
    expect_file!["../cases/instcombine/rules.txt"].assert_eq(&results);
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn each_rule_has_a_case() {
    let tested: BTreeSet<_> = CASES.lines().filter_map(parse).filter(|case| case.1).map(|case| case.0).collect();
    let untested: Vec<_> = combining_rules().map(|rule| rule.id).filter(|id| !tested.contains(id)).collect();
    assert_eq!(untested, [""; 0]);
}

#[test]
fn a_constant_branch_keeps_its_edges_but_loses_the_code_behind_one() {
    let ir = "
        define i8 @f(i8 %x) {
        entry:
          %never = icmp ugt i8 %x, -1
          br i1 %never, label %then, label %join
        then:
          %y = udiv i8 7, %x
          br label %join
        join:
          %r = phi i8 [ %y, %then ], [ %x, %entry ]
          ret i8 %r
        }";
    check_output(
        "instcombine<max-iterations=2;no-verify-fixpoint>",
        ir,
        expect![[r#"
        Replace %never with false: They are the same: the range of the operand decides it.
        Empty what the branch in %entry never reaches: Its condition is a constant, so the code on its other side never runs.
        Replace %r with %x: They are the same: every input that is defined is the same value.
        define i8 @f(i8 %x) {
        entry:
          br i1 false, label %then, label %join

        then:                                             ; preds = %entry
          br label %join

        join:                                             ; preds = %then, %entry
          ret i8 %x
        }
    "#]],
    );
}

/// Writes a random expression on two parameters. They are narrow, so that corner cases are common.
struct Expression {
    rng: Rng,
    code: String,
    values: Vec<(u32, String)>,
}

impl Expression {
    fn pick(&mut self, words: &'static str) -> &'static str {
        self.rng.choice(words.split(',').collect::<Vec<_>>()).unwrap()
    }

    fn constant(&mut self, width: u32) -> String {
        let most = if self.rng.bool() { width.min(2) } else { width };
        let value = self.rng.u32(..1 << most) as i32;
        (if width > 1 && self.rng.u8(..6) == 0 { -value / 2 } else { value }).to_string()
    }

    fn operand(&mut self, width: u32, depth: u32) -> String {
        if self.rng.bool() { self.constant(width) } else { self.value(width, depth) }
    }

    fn value(&mut self, width: u32, depth: u32) -> String {
        let earlier: Vec<_> = self.values.iter().filter(|value| value.0 == width).collect();
        if !earlier.is_empty() && (depth == 0 || self.rng.u8(..6) == 0) {
            return self.rng.choice(earlier).unwrap().1.clone();
        }
        let (below, other) = (depth.saturating_sub(1), [1, 4, 4, 8][self.rng.usize(..4)]);
        let text = match self.rng.u8(..10) {
            kind if width == 1 && (kind < 6 || depth == 0) => {
                let (width, predicate) = (other.max(4), self.pick("eq,ne,eq,ne,ult,ule,ugt,uge,slt,sle,sgt,sge"));
                format!("icmp {predicate} i{width} {}, {}", self.value(width, below), self.operand(width, below))
            }
            _ if depth == 0 => format!("{} i4 {} to i{width}", self.pick("zext,sext"), self.value(4, 0)),
            0..3 if other != width => {
                let cast =
                    self.pick(if other < width { "zext,sext,zext nneg" } else { "trunc,trunc,trunc nuw,trunc nsw" });
                format!("{cast} i{other} {} to i{width}", self.value(other, below))
            }
            3 | 6 => {
                let (condition, yes, no) =
                    (self.value(1, below), self.operand(width, below), self.operand(width, below));
                format!("select i1 {condition}, i{width} {yes}, i{width} {no}")
            }
            _ => {
                let opcode = self.pick(if width == 1 {
                    "and,or,xor"
                } else {
                    "add,add nsw,add nuw,sub,sub nsw,sub nuw,mul,mul nsw,mul nuw,shl,shl nsw,shl nuw,lshr,lshr exact,ashr,\
                     ashr exact,and,and,or,or disjoint,xor,xor,udiv,udiv exact,sdiv,sdiv exact,urem,srem"
                });
                let left =
                    if opcode.starts_with("sub") { self.operand(width, below) } else { self.value(width, below) };
                format!("{opcode} i{width} {left}, {}", self.operand(width, below))
            }
        };
        let name = format!("%t{}", self.values.len());
        writeln!(self.code, "{name} = {text}").unwrap();
        self.values.push((width, name.clone()));
        name
    }
}

/// The harness runs every step before and after.
#[test]
fn random_expressions_keep_their_value_and_come_to_rest() {
    for seed in seeds(300) {
        let values = vec![(4, "%a".to_owned()), (4, "%b".to_owned())];
        let mut expression = Expression { rng: Rng::with_seed(seed), code: String::new(), values };
        let width = [1, 1, 4, 8][seed as usize % 4];
        let result = expression.value(width, 2 + (seed / 4 % 3) as u32);
        let code = expression.code;
        let function = format!("define i{width} @f(i4 %a, i4 %b) {{\nentry:\n{code}ret i{width} {result}\n}}");
        assert!(!combine(&function).0.contains(&"out_of_fuel"), "seed {seed}:\n{function}");
    }
}

#[test]
fn a_select_that_no_longer_picks_floats_loses_its_accuracy() {
    for (ty, code) in [
        (
            "i1",
            "%a = sitofp i8 %x to float; %t = select i1 %c, float 1.0, float %a, !fpmath !0; %r = fcmp olt float %t, 2.0",
        ),
        (
            "float",
            "%a = sitofp i8 %x to float; %b = sitofp i8 %y to float; %r = select i1 %c, float %a, float %b, !fpmath !0",
        ),
    ] {
        let (_, result) = combine(&(function(ty, code) + "!0 = !{float 2.5}"));
        assert!(!result.contains("fpmath"), "{result}");
    }
}
