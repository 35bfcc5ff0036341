//! A loop with an invariant load, some obstacles to hoisting it, and the passes that clear them.

use crate::dice::Dice;

/// The load that is to be hoisted.
pub(super) const LOAD: &str = "%x";

/// What makes the loop look as if it wrote to the load's address.
#[derive(Clone, Copy)]
enum Writer {
    None,
    /// A call of a function that only computes.
    Helper,
    /// A store behind a branch that is never taken.
    Store(Flag),
}

/// Where that branch's condition comes from.
#[derive(Clone, Copy)]
enum Flag {
    Constant,
    Variable,
    Call,
    Comparison,
}

/// Passes that have nothing to do here.
const BYSTANDERS: [&str; 3] = ["dce", "lcssa", "loop-simplify"];

/// The IR, and the passes in no particular order. Each level takes one pass more than the last.
pub(super) fn program(level: u32, dice: &mut Dice) -> (String, Vec<String>) {
    let flags = [Flag::Constant, Flag::Variable, Flag::Call, Flag::Comparison].map(Writer::Store);
    let writers = [&[Writer::None, Writer::Helper][..], &flags].concat();
    loop {
        let (writer, tests_first, is_disguised) =
            (writers[dice.below(writers.len())], dice.percent(60), dice.percent(35));
        let mut passes = match writer {
            Writer::None => vec![],
            Writer::Helper => vec![if dice.percent(50) { "inline" } else { "function-attrs" }],
            Writer::Store(Flag::Constant) => vec!["simplifycfg"],
            Writer::Store(Flag::Variable) => vec!["mem2reg", "simplifycfg"],
            Writer::Store(Flag::Call) => vec!["inline", "simplifycfg"],
            Writer::Store(Flag::Comparison) => vec!["instsimplify", "simplifycfg"],
        };
        passes.extend(tests_first.then_some("loop-rotate"));
        passes.extend((is_disguised && !passes.contains(&"instsimplify")).then_some("instsimplify"));
        // From the second level on, it is not enough to put licm last: one pass has to prepare for another.
        let has_chain = matches!(writer, Writer::Store(Flag::Variable | Flag::Call | Flag::Comparison));
        if passes.len() == [1, 3, 4][level as usize - 1] && has_chain == (level > 1) {
            passes.extend((level == 1).then(|| dice.choose(&BYSTANDERS)).flatten());
            passes.push("licm");
            dice.shuffle(&mut passes);
            return (ir(writer, tests_first, is_disguised, dice), passes.into_iter().map(Into::into).collect());
        }
    }
}

fn ir(writer: Writer, tests_first: bool, is_disguised: bool, dice: &mut Dice) -> String {
    let when = |holds: bool, text: &'static str| if holds { text } else { "" };
    let operation = dice.choose(&["add", "xor", "mul"]).unwrap_or_default();
    let nothing = dice.choose(&["sub i32 %i, %i", "and i32 %i, 0", "xor i32 %i, %i"]).unwrap_or_default();
    let load = match is_disguised {
        true => format!(
            "  %offset = {nothing}\n  %slot = getelementptr i32, ptr %p, i32 %offset\n  {LOAD} = load i32, ptr %slot\n"
        ),
        false => format!("  {LOAD} = load i32, ptr %p\n"),
    };
    let (mut setup, mut helper, mut latch) = ("", String::new(), if tests_first { "body" } else { "loop" });
    let mut work = format!("  %sum.next = {operation} i32 %sum, {LOAD}\n");
    match writer {
        Writer::None => {}
        Writer::Helper => {
            helper =
                format!("\ndefine i32 @combine(i32 %a, i32 %b) {{\n  %c = {operation} i32 %a, %b\n  ret i32 %c\n}}\n");
            work = format!("  %sum.next = call i32 @combine(i32 %sum, i32 {LOAD})\n");
        }
        Writer::Store(flag) => {
            let test = match flag {
                Flag::Constant => "",
                Flag::Variable => {
                    setup = "  %tracing = alloca i1\n  store i1 false, ptr %tracing\n";
                    "  %on = load i1, ptr %tracing\n"
                }
                Flag::Call => {
                    helper = "\ndefine i1 @always_false() {\n  ret i1 false\n}\n".into();
                    "  %on = call i1 @always_false()\n"
                }
                Flag::Comparison => "  %on = icmp ult i32 %sum, 0\n",
            };
            let condition = if test.is_empty() { "false" } else { "%on" };
            work += &format!(
                "{test}  br i1 {condition}, label %trace, label %next\ntrace:\n  store i32 %sum, ptr %log\n  br label %next\nnext:\n"
            );
            latch = "next";
        }
    }
    let test = when(tests_first, "  %more = icmp slt i32 %i, %n\n  br i1 %more, label %body, label %exit\nbody:\n");
    let (end, result) = match tests_first {
        true => ("  br label %loop\n", "%sum"),
        false => ("  %more = icmp slt i32 %i.next, %n\n  br i1 %more, label %loop, label %exit\n", "%sum.next"),
    };
    let log = when(matches!(writer, Writer::Store(_)), "ptr %log, ");
    format!(
        "define i32 @f(ptr %p, {log}i32 %n) {{\nentry:\n{setup}  br label %loop\nloop:\n  \
         %i = phi i32 [ 0, %entry ], [ %i.next, %{latch} ]\n  %sum = phi i32 [ 1, %entry ], [ %sum.next, %{latch} ]\n\
         {test}{load}{work}  %i.next = add i32 %i, 1\n{end}exit:\n  ret i32 {result}\n}}\n{helper}"
    )
}
