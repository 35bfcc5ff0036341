//! Random counted loops over integers so narrow that every input can be tried.

use std::fmt::Write;

use fastrand::Rng;

const PREDICATES: [&str; 12] = ["eq", "ne", "ne", "ult", "ult", "ule", "ugt", "uge", "slt", "slt", "sle", "sgt"];

/// A function `i8 @f(i4 %a, i4 %b)` of one or two loops, nested or in a row. It may wrap, be undefined or never end.
pub fn random_counters(seed: u64) -> String {
    let mut maker = Maker { rng: Rng::with_seed(seed), text: String::new(), block: "entry".into(), names: 0 };
    let mut values = vec!["%a".to_owned(), "%b".to_owned()];
    let mut total = "0".to_owned();
    for _ in 0..maker.rng.usize(1..=2) {
        total = maker.counted_loop(&mut values, &total, true);
    }
    let attribute = if maker.rng.u8(..4) == 0 { " mustprogress" } else { "" };
    let head = format!("define i8 @f(i4 noundef %a, i4 noundef %b){attribute} {{\nentry:");
    format!("target datalayout = \"n8\"\n{head}\n{}  ret i8 {total}\n}}\n", maker.text)
}

struct Maker {
    rng: Rng,
    text: String,
    block: String,
    names: u32,
}

impl Maker {
    fn name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    fn line(&mut self, line: String) {
        writeln!(self.text, "  {line}").expect("a string takes any text");
    }

    fn start(&mut self, block: &str) {
        self.text += &format!("{block}:\n");
        self.block = block.into();
    }

    fn value(&mut self, instruction: String) -> String {
        let name = self.name("%v");
        self.line(format!("{name} = {instruction}"));
        name
    }

    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.rng.usize(..choices.len())]
    }

    fn flags(&mut self) -> &'static str {
        self.pick(&["", "", "nsw", "nsw", "nuw", "nuw nsw"])
    }

    fn operand(&mut self, values: &[String]) -> String {
        let value = values[self.rng.usize(..values.len())].clone();
        match self.rng.u8(..10) {
            0..3 => self.rng.i8(-8..8).to_string(),
            3..5 => self.derived(&value, values),
            _ => value,
        }
    }

    fn derived(&mut self, value: &str, values: &[String]) -> String {
        let other = if self.rng.bool() {
            self.rng.i8(-2..4).to_string()
        } else {
            values[self.rng.usize(..values.len())].clone()
        };
        let (flags, small) = (self.flags(), self.rng.u8(1..4));
        let instruction = match self.rng.u8(..8) {
            0..4 => format!("{} {flags} i4 {value}, {other}", self.pick(&["add", "add", "sub", "mul"])),
            4 => format!("shl {flags} i4 {value}, {small}"),
            5 | 6 => {
                format!("{} i4 {value}, {small}", self.pick(&["lshr", "and", "urem", "udiv", "sdiv", "ashr", "srem"]))
            }
            _ => format!("select i1 {}, i4 {value}, i4 {other}", self.compare(value, &other)),
        };
        self.value(instruction)
    }

    fn compare(&mut self, left: &str, right: &str) -> String {
        let predicate = if self.rng.u8(..12) == 0 { "sge" } else { self.pick(&PREDICATES) };
        if self.rng.u8(..6) > 0 {
            let flag = self.pick(&["", "", "", "", "samesign"]);
            return self.value(format!("icmp {flag} {predicate} i4 {left}, {right}"));
        }
        let [left, right] = [left, right].map(|side| self.widened(side));
        self.value(format!("icmp {predicate} i8 {left}, {right}"))
    }

    fn widened(&mut self, value: &str) -> String {
        let opcode = self.pick(&["zext", "sext", "sext", "zext nneg"]);
        self.value(format!("{opcode} i4 {value} to i8"))
    }

    /// Adds what the loop computes to `total`, and its last counter to `values`.
    fn counted_loop(&mut self, values: &mut Vec<String>, total: &str, may_nest: bool) -> String {
        let [header, exit, next, sum, sum_next] =
            ["loop", "exit", "%next", "%sum", "%sum.next"].map(|it| self.name(it));
        let (counter, latch) = (self.name("%i"), self.name("latch"));
        let (start, limit) = (self.operand(values), self.operand(values));
        let step = if self.rng.u8(..6) == 0 {
            self.operand(values)
        } else {
            self.pick(&["1", "1", "1", "-1", "-1", "2", "3", "-2", "4"]).into()
        };
        let (predicate, mut leaving) = (self.pick(&PREDICATES), Vec::new());
        if self.rng.bool() {
            let guard = self.value(format!("icmp {predicate} i4 {start}, {limit}"));
            self.line(format!("br i1 {guard}, label %{header}, label %{exit}"));
            leaving.push((start.clone(), total.to_owned(), self.block.clone()));
        } else {
            self.line(format!("br label %{header}"));
        }
        let above = self.block.clone();
        self.start(&header);
        self.line(format!("{counter} = phi i4 [ {start}, %{above} ], [ {next}, %{latch} ]"));
        self.line(format!("{sum} = phi i8 [ {total}, %{above} ], [ {sum_next}, %{latch} ]"));
        let mut inside = [values.clone(), vec![counter.clone(); 2]].concat();
        if self.rng.u8(..3) == 0 {
            let (other, body) = (self.operand(&inside), self.name("body"));
            let test = self.compare(&counter, &other);
            self.line(format!("br i1 {test}, label %{body}, label %{exit}"));
            leaving.push((counter.clone(), sum.clone(), self.block.clone()));
            self.start(&body);
        }
        let so_far = if may_nest && self.rng.u8(..4) == 0 { self.counted_loop(&mut inside, &sum, false) } else { sum };
        let (term, other) = (self.operand(&inside), self.operand(&inside));
        let term = if self.rng.u8(..3) == 0 {
            format!("zext i1 {} to i8", self.compare(&term, &other))
        } else {
            format!("add i8 {}, 1", self.widened(&term))
        };
        let term = self.value(term);
        self.line(format!("br label %{latch}"));
        self.start(&latch);
        self.line(format!("{sum_next} = add i8 {so_far}, {term}"));
        let (opcode, flags) = (self.pick(&["add", "add", "add", "add", "add", "add", "sub", "mul"]), self.flags());
        self.line(format!("{next} = {opcode} {flags} i4 {counter}, {step}"));
        let mut test = match self.rng.u8(..8) {
            0 => self.compare(&counter, &limit),
            1 => self.compare(&limit, &next),
            2 => {
                let tested = self.derived(&next, values);
                self.compare(&tested, &limit)
            }
            _ => self.value(format!("icmp {predicate} i4 {next}, {limit}")),
        };
        if self.rng.u8(..8) == 0 {
            let second = self.compare(&counter, &other);
            test = self.value(format!("select i1 {test}, i1 {second}, i1 false"));
        }
        self.line(format!("br i1 {test}, label %{header}, label %{exit}"));
        leaving.push((next, sum_next, latch));
        self.start(&exit);
        let inputs = |pick: fn(&(String, String, String)) -> &String| {
            leaving.iter().map(|way| format!("[ {}, %{} ]", pick(way), way.2)).collect::<Vec<_>>().join(", ")
        };
        values.push(self.value(format!("phi i4 {}", inputs(|way| &way.0))));
        self.value(format!("phi i8 {}", inputs(|way| &way.1)))
    }
}
