//! Finding the stores that cover a stretch of memory without gaps as the loop runs.

use backedge_evolution::Expr;
use backedge_ir::{AttrValue, Block, Detail, Inst, Int, Intrinsic, Opcode, Type, Value, sym};
use backedge_rewrite::reasons;
use smallvec::SmallVec;

use crate::{instructions::repeated_byte, loops::induction::SimpleLoop};

reasons! {
    conditional(store: Inst) = "No idiom for {store}", "It does not run on every trip.";
    gaps(store: Inst) = "No idiom for {store}", "Its address does not move by just as many bytes as it writes.";
}

/// How many stores of one block are tried as neighbours of each other.
const MOST_NEIGHBOURS: usize = 64;

/// Where a sweep reads or writes on each trip.
#[derive(Clone, Copy)]
pub(super) struct Side {
    pub address: Expr,
    pub align: u64,
}

#[derive(Clone, Copy)]
pub(super) enum Source {
    /// An invariant `i8`.
    Fill(Value),
    /// With the instruction that reads it.
    Copy(Side, Inst),
}

/// Stores that together write `size` bytes on each trip, next to those of the trip before.
pub(super) struct Sweep {
    /// From the lowest address up.
    pub stores: SmallVec<[Inst; 2]>,
    pub destination: Side,
    pub source: Source,
    pub size: Expr,
    pub is_backward: bool,
}

impl SimpleLoop<'_, '_> {
    pub(super) fn sweeps(&mut self) -> Vec<Sweep> {
        let (of, body, loops) = (self.of, self.cx.body(), self.cx.loops());
        let writers =
            |block| body.insts(block).filter(|&inst| matches!(body.opcode(inst), Opcode::Store | Opcode::Call));
        let blocks: Vec<(Block, Vec<Inst>)> =
            loops.own_blocks(of).map(|block| (block, writers(block).collect())).collect();
        let (mut sweeps, mut last_common) = (Vec::new(), None);
        for (block, writers) in blocks {
            let mut pieces: Vec<_> =
                writers.into_iter().filter_map(|inst| self.piece(inst)).take(MOST_NEIGHBOURS).collect();
            while !pieces.is_empty() {
                let last_common = *last_common.get_or_insert_with(|| self.last_block_of_every_trip());
                match self.take_sweep(&mut pieces) {
                    Ok(sweep) if self.cx.dominators().dominates(block, last_common) => sweeps.push(sweep),
                    Ok(sweep) => self.cx.decline(sweep.stores[0], conditional(sweep.stores[0])),
                    Err(store) => self.cx.decline(store, gaps(store)),
                }
            }
        }
        sweeps
    }

    /// Every trip, the last one too, passes this block and those that dominate it.
    fn last_block_of_every_trip(&self) -> Block {
        let exits = self.cx.loops().exit_edges(self.cx.body(), self.of);
        exits.fold(self.latch, |common, (edge, _)| self.cx.dominators().common(common, edge.from))
    }

    /// The first of `pieces` with its neighbours, or else that store.
    fn take_sweep(&mut self, pieces: &mut Vec<Sweep>) -> Result<Sweep, Inst> {
        let (mut sweep, mut evolution) = (pieces.remove(0), self.evolution());
        let step = evolution.as_recurrence(sweep.destination.address).expect("a piece moves").step;
        loop {
            sweep.is_backward = evolution.scale(sweep.size, -1) == step;
            if sweep.size == step || sweep.is_backward {
                return Ok(sweep);
            }
            let neighbour = pieces.iter().enumerate().find_map(|(position, other)| {
                matches!((sweep.source, other.source), (Source::Fill(a), Source::Fill(b)) if a == b).then_some(())?;
                (evolution[other.destination.address].pointer == evolution[sweep.destination.address].pointer)
                    .then_some(())?;
                let distance = evolution.sub(other.destination.address, sweep.destination.address);
                let is_above = distance == sweep.size;
                (is_above || evolution.scale(distance, -1) == other.size).then_some((position, is_above))
            });
            let (position, is_above) = neighbour.ok_or(sweep.stores[0])?;
            let other = pieces.remove(position);
            let (mut low, high) = if is_above { (sweep, other) } else { (other, sweep) };
            low.stores.extend(high.stores);
            sweep = Sweep { size: evolution.add(low.size, high.size), ..low };
        }
    }

    /// What `inst` writes on one trip, if it is a plain fill or copy at an address that moves by a fixed step.
    fn piece(&mut self, inst: Inst) -> Option<Sweep> {
        let (context, body, memory) = (self.cx.context(), self.cx.body(), self.cx.memory());
        let is_plain = |inst: Inst| {
            memory.is_plain(inst)
                && !context[body[inst].attachments].iter().any(|&(kind, _)| &context[kind] == "nontemporal")
        };
        let (destination, source, size) = if let Some(transfer) = memory.transfer(inst) {
            (matches!(transfer.intrinsic, Intrinsic::Memset | Intrinsic::Memcpy) && !transfer.is_volatile)
                .then_some(())?;
            let destination = self.side(inst, transfer.destination, 0)?;
            let source = if transfer.is_fill() {
                self.fill(transfer.source)?
            } else {
                self.copy(inst, transfer.source, destination)?
            };
            let (of, mut evolution) = (self.of, self.evolution());
            let length = evolution.expr(transfer.length).filter(|&length| evolution.is_invariant(length, of))?;
            let width = evolution.width(destination.address);
            (destination, source, evolution.resize(length, width, false))
        } else {
            let (Opcode::Store, &[value, pointer]) = (body.opcode(inst), body.operands(inst)) else { return None };
            let ty = self.cx.type_of(value);
            let bits = context.size_in_bits(ty).filter(|&bits| bits % 8 == 0 && bits > 0 && is_plain(inst))?;
            let is_opaque_pointer = context.address_space(context.scalar_type(ty)).is_some_and(|space| space != 0)
                && context.layout.text().contains("ni:");
            let load = body.defined_by(value, Opcode::Load).filter(|&load| is_plain(load) && self.holds(load));
            let loaded = load.map(|load| (load, body.operand(load, 0)));
            let fill = if loaded.is_none() { Some(self.fill(value)?) } else { None };
            let destination = self.side(inst, pointer, 0).filter(|_| !is_opaque_pointer)?;
            let source = fill.or_else(|| loaded.and_then(|(load, from)| self.copy(load, from, destination)))?;
            (destination, source, self.evolution().constant_like(destination.address, (bits / 8).into()))
        };
        Some(Sweep { stores: SmallVec::from_slice(&[inst]), destination, source, size, is_backward: false })
    }

    /// `argument` is the position of `pointer`, if `inst` is a call.
    fn side(&mut self, inst: Inst, pointer: Value, argument: usize) -> Option<Side> {
        let (of, mut evolution) = (self.of, self.evolution());
        let (context, body) = (evolution.context, evolution.body);
        let address =
            evolution.expr_in(pointer, body.block_of(inst)).filter(|&it| evolution.as_affine(it, of).is_some())?;
        let align = match body[inst].detail {
            Detail::Access(access) => access.align.bytes(),
            _ => match context.attribute(body.call_signature(context, inst)?.param_attrs[argument], sym::ALIGN) {
                Some(&AttrValue::Int(bytes)) => bytes,
                _ => 1,
            },
        };
        Some(Side { address, align })
    }

    fn copy(&mut self, reader: Inst, pointer: Value, destination: Side) -> Option<Source> {
        let side = self.side(reader, pointer, 1)?;
        let [own, other] = [side, destination].map(|it| self.store.as_recurrence(it.address).map(|it| it.step));
        (own == other).then_some(Source::Copy(side, reader))
    }

    fn fill(&mut self, value: Value) -> Option<Source> {
        if self.cx.type_of(value) == Type::I8 {
            return (!self.holds(value)).then_some(Source::Fill(value));
        }
        let byte = repeated_byte(self.cx.context(), value.as_const()?)?;
        Some(Source::Fill(self.cx.context_mut().int(Int::new(8, byte.into())).into()))
    }
}
