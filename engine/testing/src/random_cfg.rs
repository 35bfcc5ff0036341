//! Random functions with every awkward kind of edge.

use fastrand::Rng;

const VARIABLES: usize = 3;

const DECLARATIONS: &str = "
declare i32 @effect(i32)
declare i32 @personality(...)
!0 = !{!\"branch_weights\", i32 3, i32 40}
";

/// A module whose `@f` has duplicate edges, self-loops, `invoke`, `indirectbr`, and unreachable and irreducible parts,
/// with loop hints on some latches and elsewhere. Its variables are in memory, so `mem2reg` gives it phis.
pub fn random_cfg(seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let (blocks, pads) = (rng.usize(2..18), rng.usize(0..3));
    let mut writer = Writer { wildness: rng.u8(0..40), rng, blocks, pads, text: String::new(), values: 0 };
    writer.line("define i32 @f(i32 %a, i32 %b) personality ptr @personality {\nentry:");
    for variable in 0..VARIABLES {
        writer.line(&format!("  %v{variable} = alloca i32"));
        writer.line(&format!("  store i32 {}, ptr %v{variable}", ["%a", "%b", "0"][variable]));
    }
    writer.line("  br label %b0");
    for block in 0..blocks {
        writer.line(&format!("b{block}:"));
        writer.work();
        writer.terminator(block);
    }
    for pad in 0..pads {
        writer.line(&format!("pad{pad}:\n  %caught{pad} = landingpad {{ ptr, i32 }} cleanup"));
        let block = writer.rng.usize(0..blocks);
        writer.terminator(block);
    }
    writer.line("}");
    writer.line(DECLARATIONS);
    for hint in 1..=blocks {
        writer.line(&format!("!{hint} = distinct !{{!{hint}, !{{!\"llvm.loop.unroll.count\", i32 {hint}}}}}"));
    }
    writer.text
}

struct Writer {
    rng: Rng,
    /// The percentage of edges that may go anywhere. The others go a little way forwards or back.
    wildness: u8,
    blocks: usize,
    pads: usize,
    text: String,
    values: usize,
}

impl Writer {
    fn line(&mut self, line: &str) {
        self.text.extend([line, "\n"]);
    }

    fn define(&mut self, instruction: &str) -> String {
        self.values += 1;
        let name = format!("%x{}", self.values);
        self.line(&format!("  {name} = {instruction}"));
        name
    }

    fn load(&mut self) -> String {
        let variable = self.rng.usize(0..VARIABLES);
        self.define(&format!("load i32, ptr %v{variable}"))
    }

    fn work(&mut self) {
        for _ in 0..self.rng.usize(0..5).saturating_sub(1) {
            let (old, constant) = (self.load(), self.rng.i32(0..4));
            let new = match self.rng.u8(0..6) {
                0 => self.define(&format!("call i32 @effect(i32 {old})")),
                1 => constant.to_string(),
                2 => old,
                3 => {
                    let other = self.load();
                    self.define(&format!("xor i32 {old}, {other}"))
                }
                _ => self.define(&format!("add i32 {old}, {constant}")),
            };
            let variable = self.rng.usize(0..VARIABLES);
            self.line(&format!("  store i32 {new}, ptr %v{variable}"));
        }
    }

    fn target(&mut self, from: usize) -> usize {
        match self.rng.u8(0..100) {
            roll if roll < self.wildness => self.rng.usize(0..self.blocks),
            roll if roll < self.wildness + 22 => from.saturating_sub(self.rng.usize(0..5)),
            _ => (from + [1, 1, 1, 2, 4][self.rng.usize(0..5)]).min(self.blocks - 1),
        }
    }

    fn terminator(&mut self, block: usize) {
        let [first, second, third] = [(); 3].map(|()| self.target(block));
        let roll = if block + 1 == self.blocks { 0 } else { self.rng.u8(0..40) };
        let (mut text, earliest) = match roll {
            0 => {
                let result = self.load();
                return self.line(&format!("  ret i32 {result}"));
            }
            1..12 => (format!("br label %b{first}"), first),
            12..15 => (format!("br i1 {}, label %b{first}, label %b{second}", self.rng.bool()), first.min(second)),
            15..19 => {
                let value = if self.rng.u8(0..5) == 0 { "1".to_owned() } else { self.load() };
                let cases = format!("i32 0, label %b{second} i32 1, label %b{third} i32 2, label %b{second}");
                (format!("switch i32 {value}, label %b{first} [ {cases} ]"), first.min(second).min(third))
            }
            19..23 if self.pads > 0 => {
                let pad = self.rng.usize(0..self.pads);
                (format!("invoke i32 @effect(i32 {block}) to label %b{first} unwind label %pad{pad}"), first)
            }
            23 => {
                let test = self.test();
                let address = self.define(&format!(
                    "select i1 {test}, ptr blockaddress(@f, %b{first}), ptr blockaddress(@f, %b{second})"
                ));
                (format!("indirectbr ptr {address}, [label %b{first}, label %b{second}]"), first.min(second))
            }
            _ => {
                let weights = if self.rng.bool() { ", !prof !0" } else { "" };
                (format!("br i1 {}, label %b{first}, label %b{second}{weights}", self.test()), first.min(second))
            }
        };
        let is_hinted = if earliest <= block { earliest % 3 != 2 } else { self.rng.u8(0..20) == 0 };
        if is_hinted {
            text += &format!(", !llvm.loop !{}", earliest + 1);
        }
        self.line(&format!("  {text}"));
    }

    fn test(&mut self) -> String {
        let (value, predicate) = (self.load(), ["slt", "eq", "ugt"][self.rng.usize(0..3)]);
        let bound = self.rng.i32(0..9);
        self.define(&format!("icmp {predicate} i32 {value}, {bound}"))
    }
}
