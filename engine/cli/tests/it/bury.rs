//! Hiding a fault among thousands of instructions, in its own loop as well as around it.

use std::fmt::Write;

const HELPERS: usize = 12;

/// `ir` with noise in front of each of `lines`, and with helpers that the noise calls. A line comes with an `i32` that is
/// known there, from which the noise starts. The noise ends in a stack slot that `function` hands on before it returns.
pub fn bury(ir: &str, function: &str, lines: &[(&str, &str)]) -> String {
    let start = ir.find(&format!("@{function}(")).unwrap();
    let (start, end) = (start + ir[start..].find(":\n").unwrap() + 2, start + ir[start..].find("\n}").unwrap());
    let mut noise = Noise { text: String::new(), count: 0, random: fastrand::Rng::with_seed(8) };
    let mut body = format!("entry:\n{SLOTS}{}", &ir[start..end]);
    for (line, seed) in lines {
        let at = body.find(&format!("  {line}")).unwrap();
        let label = body[..at].lines().rev().find(|line| line.starts_with(char::is_alphabetic)).unwrap();
        let label = label.split(':').next().unwrap().to_owned();
        let (text, last) = noise.stretch(seed, 45, true);
        let [head, tail] =
            [&body[..at], &body[at..]].map(|it| it.replace(&format!("%{label} ]"), &format!("%{last} ]")));
        body = head + &text + &tail;
    }
    body = body.replace("  ret ", "  call void @noise.sink(ptr %slots)\n  ret ");
    let mut module = format!("{}{}{}\n{DECLARATIONS}", &ir[..start], &body["entry:\n".len()..], &ir[end..]);
    for helper in 0..HELPERS {
        let text = noise.stretch("%x", 14, false).0;
        let tail = "  %result = load i32, ptr %slots\n  ret i32 %result\n}";
        writeln!(module, "define internal i32 @helper{helper}(i32 noundef %x) #90 {{\nentry:\n{SLOTS}{text}{tail}")
            .unwrap();
    }
    module
}

const SLOTS: &str = "  %slots = alloca [16 x i32]\n  store [16 x i32] zeroinitializer, ptr %slots\n";

const DECLARATIONS: &str = r#"
@noise.table = internal constant [4 x i32] [i32 2, i32 3, i32 5, i32 7]
declare void @noise.sink(ptr captures(none))
attributes #90 = { noinline nounwind willreturn memory(none) "frame-pointer"="all" }
!900 = !{!"branch_weights", i32 3, i32 5}
"#;

struct Noise {
    text: String,
    count: usize,
    random: fastrand::Rng,
}

impl Noise {
    /// A chain of pieces, each of which uses the value of the one before. Gives its text and its last block.
    fn stretch(&mut self, seed: &str, pieces: usize, calls: bool) -> (String, String) {
        let mut value = seed.to_owned();
        for _ in 0..pieces {
            self.count += 1;
            let piece = PIECES[self.random.usize(usize::from(!calls)..PIECES.len())];
            let [constant, helper] = [self.random.usize(2..100), self.random.usize(..HELPERS)].map(|it| it.to_string());
            let name = format!("n{}", self.count);
            let text = format!("  br label %$\n$:{piece}\n").replace('$', &name).replace("IN", &value);
            self.text += &text.replace('K', &constant).replace('H', &helper);
            value = format!("%{name}.out");
        }
        let last = format!("n{}.end", self.count);
        write!(self.text, "  store i32 {value}, ptr %slots\n  br label %{last}\n{last}:\n").unwrap();
        (std::mem::take(&mut self.text), last)
    }
}

/// Each opens in the block `$`, and makes `%$.out` from `IN` and a constant `K`.
const PIECES: [&str; 6] = [
    "
  %$.got = call i32 @helperH(i32 noundef IN)
  %$.out = xor i32 %$.got, IN",
    "
  %$.a = mul i32 IN, K
  %$.b = lshr i32 %$.a, 3
  %$.index = and i32 %$.b, 3
  %$.entry = getelementptr inbounds i32, ptr @noise.table, i32 %$.index
  %$.prime = load i32, ptr %$.entry
  %$.out = add i32 %$.a, %$.prime",
    "
  %$.zero = icmp eq i32 IN, 0
  br i1 %$.zero, label %$.join, label %$.divide, !prof !900
$.divide:
  %$.quotient = udiv i32 K000, IN
  br label %$.join
$.join:
  %$.out = phi i32 [ K, %$ ], [ %$.quotient, %$.divide ]",
    "
  %$.index = and i32 IN, 15
  %$.slot = getelementptr inbounds i32, ptr %slots, i32 %$.index
  %$.old = load i32, ptr %$.slot
  %$.out = add i32 %$.old, K
  store i32 %$.out, ptr %$.slot",
    "
  %$.trips = and i32 IN, 3
  br label %$.loop
$.loop:
  %$.i = phi i32 [ 0, %$ ], [ %$.next, %$.loop ]
  %$.sum = phi i32 [ IN, %$ ], [ %$.out, %$.loop ]
  %$.out = mul i32 %$.sum, K
  %$.next = add nuw nsw i32 %$.i, 1
  %$.more = icmp ult i32 %$.i, %$.trips
  br i1 %$.more, label %$.loop, label %$.done
$.done:",
    "
  %$.key = and i32 IN, 3
  switch i32 %$.key, label %$.join [ i32 0, label %$.one
                                     i32 2, label %$.two ]
$.one:
  %$.a = sub i32 K, IN
  br label %$.join
$.two:
  %$.b = shl i32 IN, 2
  store i32 %$.b, ptr %slots
  br label %$.join
$.join:
  %$.out = phi i32 [ IN, %$ ], [ %$.a, %$.one ], [ %$.b, %$.two ]",
];
