//! Small control-flow graphs that read from top to bottom, and the least IR that has them.

use std::fmt::Write;

use crate::{dice::Dice, subject::letter};

/// How many blocks an edge can reach down, and up.
const REACH: [usize; 2] = [3, 4];

/// The first block is the entry, and only the last returns.
pub(super) struct Graph {
    /// At most two for each block.
    successors: Vec<Vec<usize>>,
    /// The blocks whose branches carry a hint.
    hinted: Vec<usize>,
}

impl Graph {
    /// `None` if some block came out with no way to the end.
    pub fn new(size: usize, dice: &mut Dice) -> Option<Self> {
        let (mut successors, last) = (vec![Vec::new(); size], size - 1);
        for block in 1..size {
            let far = block.saturating_sub(1 + dice.below(REACH[0]));
            let parent = if dice.percent(40) && successors[far].len() < 2 { far } else { block - 1 };
            successors[parent].push(block);
        }
        for (block, targets) in successors[..last].iter_mut().enumerate() {
            for chance in [100, 65].into_iter().skip(targets.len()) {
                let target = match dice.below(100) {
                    roll if roll < 5 => block,
                    roll if roll < 55 => block.saturating_sub(1 + dice.below(REACH[1])),
                    _ => (block + 1 + dice.below(REACH[0])).min(last),
                };
                if dice.percent(chance) && target > 0 && !targets.contains(&target) {
                    targets.push(target);
                }
            }
            dice.shuffle(targets);
        }
        let graph = Self { successors, hinted: Vec::new() };
        (0..last).all(|block| graph.leads(block, last, None)).then_some(graph)
    }

    /// One loop that tests at its top, or two, of which the second may be inside the first. Few random graphs have such
    /// loops, and only those can be rotated.
    pub fn of_while_loops(has_two: bool, dice: &mut Dice) -> Self {
        let mut graph = Self { successors: vec![Vec::new()], hinted: Vec::new() };
        let is_nest = has_two && dice.percent(60);
        let end = graph.add_while_loop(0, is_nest, dice);
        if has_two && !is_nest {
            graph.add_while_loop(end, false, dice);
        }
        graph.successors.iter_mut().for_each(|targets| dice.shuffle(targets));
        graph
    }

    /// Goes on from `start`, which has no successor yet, and gives the block after the loop, which has none either.
    fn add_while_loop(&mut self, start: usize, holds_another: bool, dice: &mut Dice) -> usize {
        let side_way = dice.percent(35).then(|| self.add_block(&[start]));
        let header = self.add_block(&Vec::from_iter([start].into_iter().chain(side_way)));
        let body = self.add_block(&[header]);
        let mut latches = vec![if holds_another { self.add_while_loop(body, false, dice) } else { body }];
        if dice.percent(60) {
            latches.push(self.add_block(&latches));
        }
        latches.iter().for_each(|&latch| self.successors[latch].push(header));
        let mut ways_out = vec![if dice.percent(30) { self.add_block(&[header]) } else { header }];
        ways_out.extend((side_way.is_none() && dice.percent(65)).then_some(start));
        ways_out.extend(latches.get(1).filter(|_| dice.percent(40)));
        self.add_block(&ways_out)
    }

    fn add_block(&mut self, predecessors: &[usize]) -> usize {
        let block = self.successors.len();
        self.successors.push(Vec::new());
        predecessors.iter().for_each(|&from| self.successors[from].push(block));
        block
    }

    /// Puts a hint on all latches of one loop. `None` if there is no loop, or one of them is a latch of two.
    pub fn with_hint(mut self, dice: &mut Dice) -> Option<Self> {
        let edges = (0..).zip(&self.successors).flat_map(|(from, targets)| targets.iter().map(move |&to| (from, to)));
        let back_edges: Vec<(usize, usize)> = edges.filter(|&(from, to)| self.dominates(to, from)).collect();
        let (_, header) = dice.choose(&back_edges)?;
        self.hinted = back_edges.iter().filter(|edge| edge.1 == header).map(|edge| edge.0).collect();
        back_edges.iter().all(|(from, to)| *to == header || !self.hinted.contains(from)).then_some(self)
    }

    /// Whether there is a path of at least one edge that does not enter `avoided`.
    fn leads(&self, from: usize, to: usize, avoided: Option<usize>) -> bool {
        let (mut is_seen, mut worklist) = (vec![false; self.successors.len()], vec![from]);
        while let Some(block) = worklist.pop() {
            let onward = self.successors[block].iter().copied().filter(|&next| Some(next) != avoided);
            worklist.extend(onward.filter(|&next| !std::mem::replace(&mut is_seen[next], true)));
        }
        is_seen[to]
    }

    fn dominates(&self, dominator: usize, block: usize) -> bool {
        block > 0 && !self.leads(0, block, Some(dominator))
    }

    /// Each block calls the outside world, so that no pass finds it empty or knows which way it goes.
    pub fn ir(&self) -> String {
        let test = |block: usize| format!("%{}.test", letter(block).to_lowercase());
        let last = self.successors.len() - 1;
        // A value that is used after its loop gives LCSSA form something to do.
        let escapes = |&block: &usize| {
            self.successors[block].len() == 2 && self.dominates(block, last) && self.leads(block, block, None)
        };
        let result = (0..last).rfind(escapes).map_or("true".into(), test);
        let mut text = "define i1 @f() {\n".to_owned();
        for (block, targets) in self.successors.iter().enumerate() {
            let hint = if self.hinted.contains(&block) { ", !llvm.loop !0" } else { "" };
            let code = match targets[..] {
                [] => format!("ret i1 {result}"),
                [only] => format!("call void @work()\n  br label %{}{hint}", letter(only)),
                [one, other, ..] => {
                    let (test, one, other) = (test(block), letter(one), letter(other));
                    format!("{test} = call i1 @test()\n  br i1 {test}, label %{one}, label %{other}{hint}")
                }
            };
            writeln!(text, "{}:\n  {code}", letter(block)).expect("a string takes any text");
        }
        text += "}\n\ndeclare i1 @test()\ndeclare void @work()\n";
        if !self.hinted.is_empty() {
            text += "\n!0 = distinct !{!0, !1}\n!1 = !{!\"llvm.loop.unroll.disable\"}\n";
        }
        text
    }
}
