//! Changes that add instructions, blocks and edges to IR, and mostly leave it valid.

use fastrand::Rng;

use crate::mutation::{NUMBERS, words};

/// Each makes `%NEW` of the integers `ONE` and `TWO`, which have the type `TYPE`.
const COMPUTATIONS: &[&str] = &[
    "%NEW = OPERATION TYPE ONE, TWO",
    "%NEW = OPERATION TYPE TWO, ONE",
    "%NEW.a = OPERATION TYPE ONE, NUMBER\n%NEW = OPERATION TYPE %NEW.a, TWO",
    "%NEW.c = icmp PREDICATE TYPE ONE, TWO\n%NEW = select i1 %NEW.c, TYPE ONE, TYPE TWO",
    "%NEW.c = icmp PREDICATE TYPE ONE, NUMBER\n%NEW = select i1 %NEW.c, TYPE TWO, TYPE NUMBER",
    "%NEW.c = icmp PREDICATE TYPE ONE, TWO\n%NEW = EXTEND i1 %NEW.c to TYPE",
    "%NEW.c = icmp PREDICATE TYPE ONE, TWO\ncall void @llvm.assume(i1 %NEW.c)\n%NEW = add TYPE ONE, 0",
    "%NEW.t = trunc TYPE ONE to i8\n%NEW = EXTEND i8 %NEW.t to TYPE",
    "%NEW.x = EXTEND TYPE ONE to i64\n%NEW.a = OPERATION i64 %NEW.x, NUMBER\n%NEW = trunc i64 %NEW.a to TYPE",
    "%NEW = freeze TYPE ONE",
    "%NEW = call TYPE @llvm.BINARY.TYPE(TYPE ONE, TYPE TWO)",
    "%NEW = call TYPE @llvm.COUNT.TYPE(TYPE ONE, i1 false)",
    "store TYPE ONE, ptr POINTER\n%NEW = load TYPE, ptr POINTER",
    "%NEW = load TYPE, ptr POINTER",
    "%NEW.p = getelementptr i8, ptr POINTER, TYPE TWO\nstore TYPE ONE, ptr %NEW.p\n%NEW = load TYPE, ptr POINTER",
];

const BLANKS: &[(&str, &str)] = &[
    (
        "OPERATION",
        "add,add nsw,add nuw,sub,sub nsw,sub nuw,mul,mul nsw,shl,shl nuw,lshr,ashr,and,or,xor,udiv,sdiv,urem,srem",
    ),
    ("PREDICATE", "eq,ne,ult,ule,ugt,uge,slt,sle,sgt,sge"),
    ("EXTEND", "zext,sext"),
    ("BINARY", "smin,smax,umin,umax,uadd.sat,usub.sat,sadd.sat,ssub.sat"),
    ("COUNT", "abs,ctlz,cttz"),
];

/// `lines` with something new at the line `at`.
pub fn grow(lines: &[&str], at: usize, rng: &mut Rng) -> Option<String> {
    let (earlier, line, later) = (&lines[..at], lines[at].trim(), &lines[at + 1..]);
    let new = format!("n{}", rng.u16(..));
    let around = |middle: &str| [earlier, &[middle], later].concat().join("\n");
    let block = earlier.iter().rev().find_map(|line| label(line));
    let leaving_by = |text: &str, end: &str| Some(text.replace(&format!(", %{} ]", block?), &format!(", %{end} ]")));
    match rng.u8(..10) {
        0 => leaving_by(&around(&format!("br label %{new}\n{new}:\n{line}")), &new),
        1 | 2 => {
            let (test, pointer) = (condition(earlier, &new, rng)?, operand("ptr", earlier, rng).unwrap_or("null"));
            let ways = [format!("br label %{new}"), format!("store i8 1, ptr {pointer}\nbr label %{new}")];
            let way = rng.choice([&ways[0], &ways[1], "unreachable"])?;
            let fork = format!("{test}, label %{new}.then, label %{new}\n{new}.then:\n{way}\n{new}:\n{line}");
            leaving_by(&around(&fork), &new)
        }
        3 | 4 => {
            let to = rng.choice(lines.iter().filter_map(|line| label(line)).collect::<Vec<_>>())?;
            let fork = format!("{}, label %{to}, label %{new}\n{new}:\n{line}", condition(earlier, &new, rng)?);
            Some(with_edge(&leaving_by(&around(&fork), &new)?, block?, to, rng))
        }
        _ => {
            let (ty, one) = rng.choice(operands(line).filter(|(ty, _)| is_integer(ty)).collect::<Vec<_>>())?;
            let two = if rng.bool() { operand(ty, earlier, rng)? } else { "NUMBER" };
            let code = fill(rng.choice(COMPUTATIONS)?.replace("TWO", two), rng)?;
            let pointer = operand("ptr", earlier, rng).unwrap_or("?");
            let code = code.replace("NEW", &new).replace("TYPE", ty).replace("ONE", one).replace("POINTER", pointer);
            Some(around(&format!("{code}\n{}", line.replacen(&format!("{ty} {one}"), &format!("{ty} %{new}"), 1))))
        }
    }
}

/// The start of a conditional branch on something in `earlier`.
fn condition(earlier: &[&str], new: &str, rng: &mut Rng) -> Option<String> {
    let all = earlier.iter().flat_map(|line| operands(line)).filter(|(ty, it)| is_integer(ty) && it.starts_with('%'));
    let (ty, one) = rng.choice(all.collect::<Vec<_>>())?;
    let two = if rng.bool() { operand(ty, earlier, rng)? } else { "NUMBER" };
    fill(format!("%{new}.c = icmp PREDICATE {ty} {one}, {two}\nbr i1 %{new}.c"), rng)
}

/// `text` with an input from `from` in each phi of `to`.
fn with_edge(text: &str, from: &str, to: &str, rng: &mut Rng) -> String {
    let mut block = None;
    let extend = |line: &str, rng: &mut Rng| {
        let inputs = line.split("[ ").skip(1).filter_map(|input| input.split(',').next());
        let value = rng.choice(inputs.chain(["zeroinitializer"]).collect::<Vec<_>>()).unwrap_or_default();
        format!("{line}, [ {value}, %{from} ]")
    };
    let lines = text.lines().map(|line| {
        block = label(line).or(block);
        if block == Some(to) && line.contains(" = phi ") { extend(line, rng) } else { line.to_owned() }
    });
    lines.collect::<Vec<_>>().join("\n")
}

fn fill(mut code: String, rng: &mut Rng) -> Option<String> {
    for &(blank, choices) in BLANKS.iter().chain(&[("NUMBER", NUMBERS)]) {
        while code.contains(blank) {
            code = code.replacen(blank, rng.choice(choices.split(',').collect::<Vec<_>>())?, 1);
        }
    }
    Some(code)
}

fn label(line: &str) -> Option<&str> {
    line.split_whitespace().next()?.strip_suffix(':')
}

/// Each word with the one after it, among which are the types with their operands.
fn operands(line: &str) -> impl Iterator<Item = (&str, &str)> {
    words(line).zip(words(line).skip(1))
}

fn operand<'a>(wanted: &str, earlier: &[&'a str], rng: &mut Rng) -> Option<&'a str> {
    let all = earlier.iter().flat_map(|line| operands(line));
    let fitting = all.filter(|&(ty, it)| ty == wanted && it.starts_with(['%', '@'])).map(|(_, it)| it);
    rng.choice(fitting.collect::<Vec<_>>())
}

fn is_integer(word: &str) -> bool {
    word.strip_prefix('i').is_some_and(|width| width.parse::<u32>().is_ok())
}
