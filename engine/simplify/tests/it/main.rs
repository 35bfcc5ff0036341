//! Every answer of the simplifier on random functions is tried on every input.

use std::{collections::BTreeSet, fmt::Write};

use backedge_analysis::Dominators;
use backedge_interpreter::{Datum, Input, Limits, Program, Watch};
use backedge_ir::{Block, Body, Edge, Inst, Module, Printer, Value};
use backedge_simplify::{Query, Simplified};
use expect_test::{Expect, expect};
use fastrand::Rng;

fn answers(text: &str) -> (Module, Vec<(Inst, Simplified)>) {
    let mut module = backedge_verify::read_verified(text).unwrap_or_else(|error| panic!("{error}\n{text}"));
    let body = &module.bodies[0];
    let mut query = Query { context: &mut module.context, body, dominators: &Dominators::new(body) };
    let answers = body
        .blocks()
        .flat_map(|block| body.insts(block))
        .filter_map(|inst| Some((inst, query.simplify(inst)?)))
        .collect();
    (module, answers)
}

struct Writer {
    rng: Rng,
    text: String,
    /// The values in scope: of type `i1`, and of type `i3`.
    scope: [Vec<String>; 2],
    count: u32,
}

impl Writer {
    fn pick(&mut self, words: &'static str) -> &'static str {
        self.rng.choice(words.split('|').collect::<Vec<_>>()).unwrap()
    }

    /// Recent values and parameters come up often, so that operands are related.
    fn operand(&mut self, kind: usize) -> String {
        let scope = &self.scope[kind];
        match self.rng.u32(..8) {
            0 | 1 => self.rng.u32(..[2, 8][kind]).to_string(),
            2..=5 => scope[scope.len() - 1 - self.rng.usize(..scope.len().min(2))].clone(),
            _ => scope[self.rng.usize(..scope.len().min(3))].clone(),
        }
    }

    fn define(&mut self, kind: usize, right: String) -> String {
        self.count += 1;
        let name = format!("%v{}", self.count);
        writeln!(self.text, "  {name} = {right}").unwrap();
        self.scope[kind].push(name.clone());
        name
    }

    fn instructions(&mut self, count: u32) {
        for _ in 0..count {
            let kind = usize::from(self.rng.u32(..4) > 0);
            let ty = ["i1", "i3"][kind];
            let [a, b, condition, x, y] = [kind, kind, 0, 1, 1].map(|kind| self.operand(kind));
            let (kind, right) = match self.rng.u32(..32) {
                0..=6 => {
                    (kind, format!("{} {} {ty} {a}, {b}", self.pick("add|add|sub|sub|mul|shl"), self.pick("||nuw|nsw")))
                }
                7..=12 => (kind, format!("{} {ty} {a}, {b}", self.pick("and|and|or|or|xor|xor|or disjoint"))),
                13 => (kind, format!("xor {ty} {a}, -1")),
                14 | 15 => (1, format!("{} {} i3 {x}, {y}", self.pick("lshr|ashr"), self.pick("||exact"))),
                16 if self.rng.bool() => {
                    (1, format!("{} i3 {x}, {y}", self.pick("udiv|sdiv|urem|srem|udiv exact|sdiv exact")))
                }
                16..=24 => (
                    0,
                    format!(
                        "icmp {} {ty} {a}, {b}",
                        self.pick("eq|eq|ne|ult|ule|ugt|uge|slt|sle|sgt|sge|samesign ult")
                    ),
                ),
                25..=27 => (kind, format!("select i1 {condition}, {ty} {a}, {ty} {b}")),
                28 => (1, format!("{} i1 {condition} to i3", self.pick("zext|sext"))),
                29 if self.rng.bool() => (0, format!("trunc {} i3 {x} to i1", self.pick("|nuw|nsw"))),
                29 => (1, format!("call i3 @llvm.{}.i3(i3 {x}, i1 {})", self.pick("abs|ctlz|cttz"), self.rng.bool())),
                _ => (
                    1,
                    format!(
                        "call i3 @llvm.{}.i3(i3 {x}, i3 {y})",
                        self.pick("smin|smax|umin|umax|uadd.sat|usub.sat|ssub.sat")
                    ),
                ),
            };
            self.define(kind, right);
        }
    }
}

/// A triangle, and then a loop of three trips.
fn random_function(seed: u64) -> String {
    let scope = [vec!["%c".into()], vec!["%x".into(), "%y".into()]];
    let mut writer = Writer {
        rng: Rng::with_seed(seed),
        text: "define void @f(i3 %x, i3 %y, i1 %c) {\nentry:\n".into(),
        scope,
        count: 0,
    };
    writer.instructions(10);
    let (condition, skipped, outer) = (writer.operand(0), writer.operand(1), writer.scope.clone());
    writeln!(writer.text, "  br i1 {condition}, label %then, label %join\nthen:").unwrap();
    writer.instructions(6);
    let taken = writer.operand(1);
    writer.scope = outer;
    writer.text += "  br label %join\njoin:\n";
    writer.define(1, format!("phi i3 [ {skipped}, %entry ], [ {taken}, %then ]"));
    writer.instructions(4);
    let start = writer.operand(1);
    writer.text += "  br label %loop\nloop:\n  %trip = phi i8 [ 0, %join ], [ %trips, %loop ]\n";
    let phi = writer.define(1, format!("phi i3 [ {start}, %join ], [ %next, %loop ]"));
    writer.instructions(6);
    let (opcode, step) = (writer.pick("add|add nsw|add nuw|sub nsw|shl nuw|mul|lshr|ashr|and|or"), writer.operand(1));
    let end = "%trips = add i8 %trip, 1\n  %more = icmp ult i8 %trips, 3\n  br i1 %more, label %loop, label %out\nout:\n  ret void\n}";
    format!("{}  %next = {opcode} i3 {phi}, {step}\n  {end}", writer.text)
}

struct Referee<'a> {
    module: &'a Module,
    answers: &'a [(Inst, Simplified)],
    arguments: &'a [Datum],
    values: Vec<Datum>,
}

impl Watch for Referee<'_> {
    fn enter(&mut self, _: usize, _: Block, _: Option<Edge>, _: usize) {}

    fn value(&mut self, _: usize, inst: Inst, _: &[&Datum], value: &Datum) {
        self.values[inst.as_u32() as usize] = value.clone();
        let Some((_, answer)) = self.answers.iter().find(|answer| answer.0 == inst && *value != Datum::Poison) else {
            return;
        };
        let claimed = match answer.value {
            Value::Inst(other) => self.values[other.as_u32() as usize].clone(),
            Value::Arg(arg) => self.arguments[arg.as_u32() as usize].clone(),
            constant => self.module.context.as_int(constant.as_const().unwrap()).cloned().into(),
        };
        let printer = || Printer::new(&self.module.context, &self.module.bodies[0]);
        let arguments = self.arguments;
        assert!(
            claimed == *value,
            "`{}` is not {} for {arguments:?}: {}\n{}",
            printer().inst(inst),
            printer().value(answer.value),
            answer.rule,
            printer().function()
        );
    }
}

fn try_every_input(seeds: std::ops::Range<u64>) -> BTreeSet<&'static str> {
    let all = |width: u32| (0..1 << width).map(move |value| Datum::int(width, value)).chain([Datum::Poison]);
    let mut rules = BTreeSet::new();
    for seed in seeds {
        let (module, answers) = answers(&random_function(seed));
        let (program, body) = (Program::of(&module), &module.bodies[0]);
        rules.extend(answers.iter().map(|(_, answer)| answer.rule));
        for arguments in all(3)
            .flat_map(|x| all(3).map(move |y| (x.clone(), y)))
            .flat_map(|(x, y)| all(1).map(move |c| vec![x.clone(), y.clone(), c]))
        {
            let input = Input { arguments, ..Input::default() };
            let mut referee = Referee {
                module: &module,
                answers: &answers,
                arguments: &input.arguments,
                values: vec![Datum::Poison; body.inst_id_limit()],
            };
            program.run(body.function(), &input, Limits::default(), Some(&mut referee));
        }
    }
    rules
}

#[test]
fn every_answer_is_a_refinement() {
    assert!(try_every_input(0..200).len() >= 35);
}

#[test]
#[ignore = "takes minutes unless optimised"]
fn every_answer_is_a_refinement_on_many_functions() {
    assert!(try_every_input(200..30_000).len() >= 50);
}

/// Lists what each instruction of a function simplifies to.
fn check(text: &str, expected: Expect) {
    let (module, answers) = answers(text);
    let body: &Body = &module.bodies[0];
    let printer = Printer::new(&module.context, body);
    let line = |&(inst, answer): &(Inst, Simplified)| {
        format!("{} is {}: {}\n", printer.value(inst), printer.value(answer.value), answer.rule)
    };
    expected.assert_eq(&answers.iter().map(line).collect::<String>());
}

#[test]
fn undef_is_never_replaced_by_something_that_may_be_poison() {
    let ir = "define void @f(i1 %c, i8 %x, i8 noundef %safe) {
        entry:
          %kept = select i1 %c, i8 %x, i8 undef
          %folded = select i1 %c, i8 %safe, i8 undef
          %masked = and i8 %x, undef
          %frozen = freeze i8 %x
          %thawed = freeze i8 %safe
          br i1 %c, label %side, label %join
        side:
          br label %join
        join:
          %kept.phi = phi i8 [ %x, %entry ], [ undef, %side ]
          %folded.phi = phi i8 [ %x, %entry ], [ poison, %side ]
          ret void
        }";
    check(
        ir,
        expect![[r#"
        %folded is %safe: the other arm is not defined
        %masked is 0: undef can be taken to be whatever is simplest
        %thawed is %safe: the operand is never undef or poison
        %folded.phi is %x: every input that is defined is the same value
    "#]],
    );
}

#[test]
fn pointers_and_constant_memory() {
    let ir = r#"@table = constant { i16, [2 x i16] } { i16 1, [2 x i16] [i16 2, i16 3] }
        @replaceable = weak constant i8 1
        @absent = extern_weak global i8
        define void @f(ptr %p) {
          %a = alloca i32
          %b = alloca i32
          %end = getelementptr inbounds i8, ptr %a, i64 4
          %apart = icmp eq ptr %a, %b
          %may.meet = icmp eq ptr %end, %b
          %ordered = icmp ult ptr %a, %end
          %may.be.null = icmp eq ptr @absent, null
          %field = getelementptr { i16, [2 x i16] }, ptr @table, i64 0, i32 1, i64 1
          %straddling = load i32, ptr getelementptr (i8, ptr @table, i64 2)
          %unknown = load i8, ptr @replaceable
          %used = load i8, ptr %p
          %null = icmp eq ptr %p, null
          ret void
        }"#;
    check(
        ir,
        expect![[r#"
        %apart is false: the pointers point into different objects
        %ordered is true: the two addresses are a constant distance apart
        %field is getelementptr inbounds nuw (i8, ptr @table, i64 4): its operands are all constants
        %straddling is 196610: it reads a constant global
        %null is false: the pointer is never null
    "#]],
    );
}

#[test]
fn floats_keep_their_signed_zeros_and_nans() {
    let ir = "define void @f(float %x) {
          %kept = fadd float %x, 0.0
          %same = fadd float %x, -0.0
          %may.be.nan = fsub float %x, %x
          %zero = fsub nnan float %x, %x
          %may.be.false = fcmp oeq float %x, %x
          %never = fcmp olt float %x, %x
          ret void
        }";
    check(
        ir,
        expect![[r#"
        %same is %x: adding zero changes nothing
        %zero is 0.000000e+00: a value minus itself is zero
        %never is false: it comes out the same however the operands can be ordered
    "#]],
    );
}
