//! Whether a fact is so in one state of a function.

use backedge_analysis::{Dominators, Loop, LoopForest};
use backedge_evolution::{Store, TripCount};
use backedge_ir::{Block, Body, Context, Printer, Value};
use backedge_protocol::Id;
use backedge_views::{LoopFacts, LoopState, cycles, edge_id, id_of};

use crate::claim::{Counted, EdgeKind, Fact, Role};

/// Whether something is so, and what is so instead if there is more to say. The error says why the question is idle,
/// which fails a claim whether it affirms or denies: a misspelt name must not pass.
pub(super) type Finding = Result<(bool, String), String>;

pub(super) struct State<'a> {
    context: &'a Context,
    body: Body,
    dominators: Dominators,
    forest: LoopForest,
    loops: LoopState,
    names: Vec<(String, Value)>,
}

impl<'a> State<'a> {
    pub fn new(context: &'a Context, body: Body) -> Self {
        let (dominators, printer) = (Dominators::new(&body), Printer::new(context, &body));
        let insts = body.blocks().flat_map(|block| body.insts(block)).map(Value::from);
        let values = body.blocks().map(Value::from).chain(body.args().map(Value::from)).chain(insts);
        let names = values.map(|value| (printer.value(value), value)).collect();
        let (forest, loops) = (LoopForest::new(&body, &dominators), LoopState::new(context, &body));
        Self { context, body, dominators, forest, loops, names }
    }

    /// The id of a name, or of an edge such as `%a → %b`.
    pub fn id(&self, text: &str) -> Option<Id> {
        let Some((from, to)) = text.split_once(" → ") else { return id_of(self.value(text).ok()?) };
        let (from, to) = (self.block(from).ok()?, self.block(to).ok()?);
        self.body.successors(from).any(|next| next == to).then(|| edge_id(from, to))
    }

    pub fn find(&self, fact: &Fact<'_>) -> Finding {
        let plainly = |is_so| Ok((is_so, String::new()));
        match *fact {
            Fact::Exists(name) => plainly(self.value(name).is_ok()),
            Fact::Contains(text) => plainly(Printer::new(self.context, &self.body).function().contains(text)),
            Fact::Count(claimed, counted) => {
                let count = match counted {
                    Counted::Blocks => self.body.blocks().count(),
                    Counted::Loops => self.loops.loops.len(),
                };
                Ok((count == claimed, format!("it has {count}")))
            }
            Fact::Role { block, role, of } => plainly(self.has_role(block, role, of)?),
            Fact::Dominates(above, below) => plainly(self.dominators.dominates(self.block(above)?, self.block(below)?)),
            Fact::Edge(from, to, kind) => plainly(self.has_edge(from, to, kind)?),
            Fact::InBlock { value, block } => {
                let home = self.home(value)?;
                let name = Printer::new(self.context, &self.body).value(home);
                Ok((home == self.block(block)?, format!("it is in {name}")))
            }
            Fact::InLoop { name, header } => {
                self.facts(header)?;
                plainly(self.forest.contains(Loop { header: self.block(header)? }, self.home(name)?))
            }
            Fact::Property(header, property) => {
                let verdict = self.facts(header)?.form.iter().find(|verdict| verdict.0 == property);
                plainly(verdict.ok_or("the target has no hardware loops")?.1)
            }
            Fact::Hint { header, hint } => plainly(self.facts(header)?.hints.iter().any(|held| held == hint)),
            Fact::Stranded { block, hint } => {
                self.block(block)?;
                plainly(self.loops.stranded.iter().any(|it| it.block == block && it.hint == hint))
            }
            Fact::Trips { header, ref count } => {
                let found = match &self.facts(header)?.trips {
                    TripCount::Constant(trips) => trips.to_string(),
                    TripCount::Symbolic { formula, .. } => formula.clone(),
                    TripCount::Unknown { .. } => "unknown".into(),
                };
                Ok((found == *count, format!("it is {found}")))
            }
            Fact::Recurrence { value, ref formula } => {
                let found = self.recurrence(value)?;
                // The flags and the loop follow in angle brackets, and may be left out.
                let rest = found.strip_prefix(formula.as_str());
                Ok((rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('<')), format!("it is {found}")))
            }
        }
    }

    fn has_role(&self, name: &str, role: Role, of: Option<&str>) -> Result<bool, String> {
        self.block(name)?;
        let is_among = |names: &[String]| names.iter().any(|other| other == name);
        let loops = of.map_or(Ok(&self.loops.loops[..]), |header| self.facts(header).map(std::slice::from_ref))?;
        Ok(match role {
            Role::Header => loops.iter().any(|facts| facts.header == name),
            Role::Latch => loops.iter().any(|facts| is_among(&facts.latches)),
            Role::Preheader => loops.iter().any(|facts| is_among(facts.preheader.as_slice())),
            Role::Exiting => loops.iter().any(|facts| is_among(&facts.exiting)),
            Role::Exit => loops.iter().any(|facts| is_among(&facts.exits)),
            Role::CycleEntry => cycles(self.context, &self.body).iter().any(|cycle| is_among(&cycle.entries)),
        })
    }

    fn has_edge(&self, from_name: &str, to_name: &str, kind: EdgeKind) -> Result<bool, String> {
        let (from, to) = (self.block(from_name)?, self.block(to_name)?);
        match (kind, self.body.edges_from(from).find(|&(_, next)| next == to)) {
            (EdgeKind::Any, edge) => Ok(edge.is_some()),
            (_, None) => Err(format!("there is no edge {from_name} → {to_name}")),
            (EdgeKind::Critical, Some((edge, _))) => Ok(self.body.is_critical(edge)),
            (EdgeKind::Back, _) => Ok(self.dominators.is_reachable(from) && self.dominators.is_back_edge(from, to)),
        }
    }

    fn recurrence(&self, name: &str) -> Result<String, String> {
        let mut store = Store::default();
        let mut evolution = store.on(self.context, &self.body, &self.dominators, &self.forest);
        let value = self.value(name)?;
        let is_reached = value.as_inst().is_some_and(|inst| self.dominators.is_reachable(self.body.block_of(inst)));
        let expr = is_reached.then(|| evolution.expr(value)).flatten();
        Ok(evolution.text(expr.ok_or_else(|| format!("scalar evolution knows nothing of {name}"))?))
    }

    fn value(&self, name: &str) -> Result<Value, String> {
        self.names
            .iter()
            .find(|entry| entry.0 == name)
            .map(|entry| entry.1)
            .ok_or_else(|| format!("there is no {name}"))
    }

    fn block(&self, name: &str) -> Result<Block, String> {
        self.value(name)?.as_block().ok_or_else(|| format!("{name} is no block"))
    }

    /// The block that `name` is, or is in.
    fn home(&self, name: &str) -> Result<Block, String> {
        self.value(name)?.as_inst().map_or_else(|| self.block(name), |inst| Ok(self.body.block_of(inst)))
    }

    fn facts(&self, header: &str) -> Result<&LoopFacts, String> {
        let found = self.loops.loops.iter().find(|facts| facts.header == header);
        found.ok_or_else(|| format!("no loop has the header {header}"))
    }
}
