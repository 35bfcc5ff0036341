//! Blocks without a function around them, as LLVM prints a loop.
//!
//! They become a function whose parameters are the values that they do not define. Each block that they name and do
//! not define gets a stub, which has only the edges into the fragment that its phis and `; preds =` comments tell of.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::{Parsed, Reader, scanner::Scanner};
use crate::{
    Block, Flags, Function, GlobalKind, InstData, Int, Name, Opcode, Position, RepairKind, StructBody, Type, TypeData,
    Value,
};

/// For each block outside, the blocks inside that it branches to.
type Entrances = IndexMap<Block, Vec<Block>, FxBuildHasher>;

impl Reader<'_> {
    /// Whether a label or an instruction comes next.
    pub(super) fn is_at_block(&mut self) -> bool {
        let mut ahead = self.scan;
        if ahead.text[ahead.at..].starts_with("#dbg_") {
            return true;
        }
        if ahead.peek() == b'%' {
            ahead.take_token();
            return ahead.eat(b'=') && is_at_opcode(ahead);
        }
        is_at_opcode(ahead) || matches!(ahead.eat_label(&mut self.context.symbols), Ok(Some(_)))
    }

    #[cold]
    pub(super) fn fragment(&mut self) -> Parsed {
        let start = self.scan.at;
        self.repair_syntax(RepairKind::Fragment, start);
        let function = self.fragment_global(start);
        self.locals.start(function);
        self.locals.body.mark_fragment();
        self.addresses.current = Some(function);
        let mut commented = Vec::new();
        // LLVM prints an exit block once for each edge that leads to it.
        let mut printed = rustc_hash::FxHashMap::<&str, &str>::default();
        while self.is_at_block() {
            let (at, rest) = (self.scan.at, &self.scan.text[self.scan.at..]);
            let first_line = rest.lines().next().unwrap_or_default();
            if let Some(block) = printed.get(first_line).filter(|block| rest.starts_with(**block)) {
                self.scan.advance(block.len());
                continue;
            }
            commented.push(self.fragment_block(commented.is_empty())?);
            if first_line.contains("; preds = ") {
                printed.insert(first_line, &self.scan.text[at..self.scan.previous_end]);
            }
        }
        self.scan.eat(b'}');
        if self.scan.word() == "define" {
            return Err(self.scan.fail_at(start, "this stands outside any function"));
        }
        self.make_parameters_of_undefined()?;
        let mut entrances = self.entrances(commented)?;
        self.name_unlabelled_entry(&mut entrances);
        self.add_stubs(entrances);
        self.place_old_expressions()?;
        self.give_fragment_a_signature();
        self.keep_body();
        Ok(())
    }

    /// Reads a block, and gives the places of the predecessors that its comment names.
    fn fragment_block(&mut self, is_first: bool) -> Parsed<(Block, Vec<usize>)> {
        let (mut comments, start) = (self.scan.previous_end, self.scan.at);
        let mut label = self.scan.eat_label(&mut self.context.symbols)?;
        if label.is_some() {
            comments = self.scan.previous_end;
        }
        let comment = &self.scan.text[comments..self.scan.at];
        // Before LLVM 9, an unnamed block's number was only in a comment.
        let after = |marker: &str| comment.rfind(marker).map(|at| comments + at + marker.len());
        let number = after("<label>:").and_then(|at| u32::try_from(self.scan.digits(at)?.0).ok());
        label = label.or(number.map(Name::Number));
        let predecessors = after("; preds = ").map_or(Vec::new(), |at| names_in_line(self.scan.text, at));
        let block = if label.is_none() && is_first {
            let block = self.locals.unnamed_block(start);
            self.locals.body.place_block(block, None);
            block
        } else {
            self.define_block(label.unwrap_or(Name::None), start)?
        };
        while !self.statement(block)? {}
        Ok((block, predecessors))
    }

    fn entrances(&mut self, commented: Vec<(Block, Vec<usize>)>) -> Parsed<Entrances> {
        let mut entrances = Entrances::default();
        for (block, positions) in commented {
            let body = &self.locals.body;
            let mut predecessors: Vec<Block> =
                body.phis(block).take(1).flat_map(|phi| body.incoming(phi)).map(|(_, from)| from).collect();
            // A plain branch cannot stand in for the `invoke` that reaches a pad.
            if predecessors.is_empty() && body.pad(block).is_none() {
                for at in positions {
                    let name = Scanner { at, ..self.scan }.name(&mut self.context.symbols)?;
                    predecessors.push(self.block_called(name, at)?);
                }
            }
            for from in predecessors.into_iter().filter(|&from| !self.locals.body.has_block(from)) {
                entrances.entry(from).or_default().push(block);
            }
        }
        Ok(entrances)
    }

    /// LLVM prints no label on an unnamed entry block; its successors tell its number.
    fn name_unlabelled_entry(&mut self, entrances: &mut Entrances) {
        let body = &mut self.locals.body;
        let first = body.entry();
        if body.name(first) != Name::None {
            return;
        }
        let is_first = |(&from, targets): (&Block, &Vec<Block>)| {
            body.predecessors(from).len() == 0 && targets.iter().all(|&to| body.successors(first).any(|own| own == to))
        };
        let Some((named, _)) = entrances.iter().position(is_first).and_then(|at| entrances.shift_remove_index(at))
        else {
            return self.give_fresh_name(first, "entry");
        };
        body.set_block_name(first, body.name(named));
        body.set_block_name(named, Name::None);
        // In a damaged text, a phi that names it may stand anywhere.
        let insts = body.blocks().flat_map(|block| body.insts(block));
        let phis: Vec<_> = insts.filter(|&inst| body.opcode(inst) == Opcode::Phi).collect();
        for phi in phis {
            for slot in 0..body.operands(phi).len() {
                if body.operand(phi, slot) == named.into() {
                    body.set_operand(phi, slot, first.into());
                }
            }
        }
    }

    fn give_fresh_name(&mut self, block: Block, stem: &str) {
        let mut name = stem.to_owned();
        while self.locals.is_taken(Name::Text(self.context.symbols.intern(&name))) {
            name.push('.');
        }
        self.locals.body.set_block_name(block, Name::Text(self.context.symbols.intern(&name)));
    }

    fn add_stubs(&mut self, entrances: Entrances) {
        let first = self.locals.body.entry();
        for (stub, position) in self.locals.undefined_blocks() {
            if self.locals.body.name(stub) == Name::None {
                continue;
            }
            self.repair_name(RepairKind::ExternalBlock, position);
            self.fill_stub(stub, entrances.get(&stub).map_or(&[], Vec::as_slice));
        }
        let body = &self.locals.body;
        if body.predecessors(first).len() == 0 {
            return;
        }
        let is_source = |&from: &Block| body.is_external(from) && body.predecessors(from).len() == 0;
        let mut sources: Vec<Block> = body.predecessors(first).filter(is_source).collect();
        sources.dedup();
        if sources.is_empty() {
            sources.push(body.predecessors(first).find(|&from| body.is_external(from)).unwrap_or(first));
        }
        let entry = match sources[..] {
            [only] if is_source(&only) => only,
            _ => {
                let entry = self.locals.unnamed_block(0);
                self.give_fresh_name(entry, "outside");
                self.fill_stub(entry, &sources);
                entry
            }
        };
        self.locals.body.place_block(entry, Some(first));
    }

    fn fill_stub(&mut self, stub: Block, targets: &[Block]) {
        let body = &mut self.locals.body;
        body.place_block(stub, None);
        body.mark_external(stub);
        let unwinds_here = |from| {
            body.opcode(body.terminator(from)) == Opcode::Invoke && body.successors(from).next_back() == Some(stub)
        };
        if body.predecessors(stub).any(unwinds_here) {
            let ty = TypeData::Struct(StructBody { fields: [Type::PTR, Type::I32].into(), packed: false });
            let name = Name::Text(self.context.symbols.intern(&format!("external.pad{}", stub.0)));
            let data = InstData::new(Opcode::LandingPad, self.context.intern_type(ty));
            let pad = body.create_inst(InstData { flags: Flags::CLEANUP, name, ..data }, &[]);
            body.place_inst(pad, Position::End(stub));
        }
        let (opcode, operands): (_, Vec<Value>) = match targets {
            [] => (Opcode::Unreachable, Vec::new()),
            &[only] => (Opcode::Br, vec![only.into()]),
            [default, cases @ ..] => {
                let mut operands = vec![self.context.undef(Type::I32).into(), (*default).into()];
                for (case, &target) in (0..).zip(cases) {
                    operands.extend([Value::from(self.context.int(Int::new(32, case))), target.into()]);
                }
                (Opcode::Switch, operands)
            }
        };
        let terminator = body.create_inst(InstData::new(opcode, Type::VOID), &operands);
        body.place_inst(terminator, Position::End(stub));
    }

    fn give_fragment_a_signature(&mut self) {
        let body = &self.locals.body;
        let terminators = || body.blocks().map(|block| body.terminator(block));
        let returned = terminators().find(|&inst| body.opcode(inst) == Opcode::Ret).map(|inst| body.operands(inst));
        let result = returned.and_then(<[_]>::first).map_or(Type::VOID, |&value| body.type_of(&self.context, value));
        let params: Vec<Type> = body.args().map(|arg| body[arg].ty).collect();
        let unwinds = body.blocks().any(|block| body.pad(block).is_some())
            || terminators().any(|inst| body.opcode(inst) == Opcode::Resume);
        let personality = unwinds.then(|| self.context.zero(Type::PTR));
        let signature = self.context.plain_signature(result, &params);
        let ty = self.context[signature].ty;
        let data = &mut self.context.globals[body.function()];
        data.value_type = ty;
        data.kind = GlobalKind::Function(Function { is_defined: true, personality, ..Function::new(signature) });
    }
}

fn is_at_opcode(scan: Scanner<'_>) -> bool {
    let word = scan.word();
    Opcode::from_name(word).is_some() || crate::keywords::TAIL_MARKERS.iter().any(|&(marker, _)| marker == word)
}

/// The places of the names in the list that starts at `start` and ends with its line.
fn names_in_line(text: &str, start: usize) -> Vec<usize> {
    let end = text[start..].find('\n').map_or(text.len(), |length| start + length);
    let mut scan = Scanner { text: &text[..end], at: start, previous_end: start };
    let mut positions = Vec::new();
    while scan.peek() == b'%' {
        positions.push(scan.at);
        scan.take_token();
        scan.eat(b',');
    }
    positions
}
