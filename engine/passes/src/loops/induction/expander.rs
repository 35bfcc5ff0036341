//! From an expression to instructions. They never trap, and carry no flags.
//!
//! Each instruction stands outside as many loops as its operands allow, and what exists already is used again.

use std::ops::{Deref, DerefMut};

use backedge_evolution::{Evolution, Expr, Kind, Node, Recurrence, Store};
use backedge_ir::{Detail, Flags, Inst, InstData, Int, Opcode, Position, Type, Value};
use backedge_rewrite::{Derived, Editor, View};
use smallvec::SmallVec;

use super::{evolution, reuse};

/// What a pass spends on an expression that it could do without.
pub(crate) const CHEAP: u32 = 4;

/// Out of how many loops an instruction is hoisted.
const MOST_LEVELS: usize = 8;

/// How many instructions back an equal one is looked for.
const LOOK_BACK: usize = 6;

/// About how many instructions it takes to compute `exprs` before `place`. `None` if that cannot be done safely.
pub(crate) fn expansion_cost(store: &mut Store, view: &View<'_>, exprs: &[Expr], place: Inst) -> Option<u32> {
    let (body, loops, mut evolution) = (view.body(), view.loops(), evolution(store, view));
    let (mut all, mut done, mut total) = (SmallVec::<[Expr; 16]>::from_slice(exprs), 0, 0);
    while let Some(&expr) = all.get(done) {
        done += 1;
        let Node { kind, operands, .. } = evolution[expr].clone();
        if !operands.is_empty() && reuse::find(&mut evolution, view, expr, place).is_some() {
            continue;
        }
        let joins = operands.len().saturating_sub(1) as u32;
        total += match kind {
            Kind::Opaque(value) => {
                let is_usable = value.as_inst().is_none_or(|inst| body.has_inst(inst))
                    && view.dominators().dominates_inst(body, value, place)
                    && !view.would_escape(value, body.block_of(place));
                is_usable.then_some(0)?
            }
            Kind::Constant(_) | Kind::Address | Kind::Trunc => 0,
            Kind::Extend { .. } => 1,
            Kind::Mul if evolution.as_signed(operands[0]) == Some(-1) => joins - 1,
            Kind::Add | Kind::Mul => joins,
            Kind::UDiv => match evolution.as_constant(operands[1])?.count_ones() {
                0 => return None,
                1 => 1,
                _ => CHEAP,
            },
            Kind::Extremum { .. } | Kind::SequentialMin => 2 * joins,
            Kind::Recurrence(of, _) => {
                let preheader = loops.preheader(body, of).filter(|_| loops.contains(of, body.block_of(place)))?;
                loops.single_latch(body, of).and(evolution.as_affine(expr, of))?;
                total += 1 + expansion_cost(&mut *evolution.store(), view, &operands, body.terminator(preheader))?;
                continue;
            }
        };
        for operand in operands {
            if !all.contains(&operand) {
                all.push(operand);
            }
        }
    }
    Some(total)
}

/// An editor that can also expand those expressions for which [`expansion_cost`] gives a cost.
pub(crate) struct Expander<'e, 'step, 'a> {
    edit: &'e mut Editor<'step, 'a>,
    store: &'e mut Store,
}

impl<'e, 'step, 'a> Expander<'e, 'step, 'a> {
    pub fn new(edit: &'e mut Editor<'step, 'a>, store: &'e mut Store) -> Self {
        Self { edit, store }
    }

    pub fn evolution(&mut self) -> Evolution<'_> {
        evolution(self.store, self.edit)
    }

    /// The value of `expr` just before `place`.
    pub fn expand(&mut self, expr: Expr, place: Inst) -> Value {
        let Node { kind, operands, width, .. } = self.store[expr].clone();
        match kind {
            Kind::Constant(bits) => return self.number(width, bits),
            Kind::Opaque(value) => return value,
            _ => {}
        }
        if let Some(found) = reuse::find(&mut evolution(self.store, self.edit), self.edit, expr, place) {
            found.flagged.into_iter().for_each(|inst| self.amend(inst, |data| data.flags = Flags::empty()));
            return found.inst.into();
        }
        let value = match kind {
            Kind::Add => self.sum(&operands, place),
            Kind::Mul => self.product(&operands, place),
            Kind::UDiv => self.with_constant([Opcode::UDiv, Opcode::LShr], operands[0], operands[1], place),
            Kind::Extremum { signed, is_max } => self.extremum(signed, is_max, &operands, false, place),
            Kind::SequentialMin => self.extremum(false, false, &operands, true, place),
            Kind::Recurrence(..) => {
                let recurrence = self.store.as_recurrence(expr).expect("it is a recurrence");
                self.counter(recurrence, Derived::Plain("indvar")).0.into()
            }
            _ => {
                let opcode = match kind {
                    Kind::Address => Opcode::PtrToInt,
                    Kind::Extend { signed } => extension(signed),
                    _ => Opcode::Trunc,
                };
                let (operand, ty) = (self.expand(operands[0], place), self.context_mut().int_type(width));
                self.pure(InstData::new(opcode, ty), &[operand], "", place)
            }
        };
        if let Value::Inst(inst) = value {
            self.store.note_computed(expr, inst);
        }
        value
    }

    /// A new phi for an affine recurrence, and its increment, which stands at the end of the latch.
    pub fn counter(&mut self, Recurrence { of, start, step, .. }: Recurrence, name: Derived<'_>) -> (Inst, Inst) {
        let (body, loops) = (self.body(), self.loops());
        let (preheader, latch) =
            loops.preheader(body, of).zip(loops.single_latch(body, of)).expect("the loop is simple");
        let (entrance, end) = (body.terminator(preheader), body.terminator(latch));
        let [start, step] = [start, step].map(|part| self.expand(part, entrance));
        let ty = self.type_of(start);
        let phi = self.add_phi(of.header, ty, name, |_| start);
        let data = InstData { location: self.body()[end].location, ..addition(self, phi.into()) };
        let next = self.insert(data, Derived::from(phi, ".next"), &[phi.into(), step], Position::Before(end));
        self.set_incoming(phi, latch, next);
        (phi, next)
    }

    pub fn number(&mut self, width: u32, bits: u64) -> Value {
        self.context_mut().int(Int::new(width, bits)).into()
    }

    /// `base + offset`, where `base` may be a pointer.
    pub fn advance(&mut self, base: Value, offset: Value, place: Inst) -> Value {
        let data = addition(self, base);
        self.pure(data, &[base, offset], if data.opcode == Opcode::Add { "" } else { "scevgep" }, place)
    }

    /// The terms of outer loops come first, so that their sum can be hoisted.
    fn sum(&mut self, operands: &[Expr], place: Inst) -> Value {
        let mut evolution = self.evolution();
        let mut terms: SmallVec<[_; 4]> = SmallVec::new();
        for &operand in operands.iter().filter(|&&it| evolution[it].pointer.is_none()).collect::<SmallVec<[_; 4]>>() {
            let (factor, rest) = evolution.split_factor(operand);
            let is_negative = rest.is_some() && Int::new(evolution.width(operand), factor).is_negative();
            let around = evolution.loops.around(evolution.body.block_of(place)).take(MOST_LEVELS);
            let levels = around.take_while(|&of| evolution.is_invariant(operand, of)).count();
            terms.push((rest.is_none(), std::cmp::Reverse(levels), is_negative, operand));
        }
        tiny_sort::unstable::sort(&mut terms);
        if let Some(first) = terms.iter().position(|&(_, _, is_negative, _)| !is_negative) {
            terms[..=first].rotate_right(1);
        }
        let mut total = self.expand(terms[0].3, place);
        for &(_, _, is_negative, term) in &terms[1..] {
            let term = if is_negative { self.evolution().scale(term, -1) } else { term };
            let term = self.expand(term, place);
            total = self.arithmetic(if is_negative { Opcode::Sub } else { Opcode::Add }, [total, term], place);
        }
        match operands.iter().find(|&&operand| self.store[operand].pointer.is_some()) {
            Some(&base) => {
                let base = self.expand(base, place);
                self.advance(base, total, place)
            }
            None => total,
        }
    }

    fn product(&mut self, operands: &[Expr], place: Inst) -> Value {
        let rest = self.evolution().product(&operands[1..]);
        match self.store.as_signed(operands[0]) {
            Some(-1) => {
                let both = [self.number(self.store.width(rest), 0), self.expand(rest, place)];
                self.arithmetic(Opcode::Sub, both, place)
            }
            _ => self.with_constant([Opcode::Mul, Opcode::Shl], rest, operands[0], place),
        }
    }

    /// `left op right`, as a shift if `right` is a power of two.
    fn with_constant(&mut self, [plain, shift]: [Opcode; 2], left: Expr, right: Expr, place: Inst) -> Value {
        let left = self.expand(left, place);
        let (opcode, right) = match self.store.as_constant(right).filter(|it| it.count_ones() == 1) {
            Some(power) => (shift, self.number(power.width(), power.trailing_zeros().into())),
            None => (plain, self.expand(right, place)),
        };
        self.arithmetic(opcode, [left, right], place)
    }

    fn extremum(&mut self, signed: bool, is_max: bool, operands: &[Expr], freezes: bool, place: Inst) -> Value {
        let name = backedge_evolution::extremum_name(signed, is_max);
        let callee = format!("llvm.{name}.i{}", self.store.width(operands[0]));
        let mut best = self.expand(operands[0], place);
        let ty = self.type_of(best);
        for &operand in &operands[1..] {
            let mut other = self.expand(operand, place);
            if freezes && self.store.as_constant(operand).is_none() {
                other = self.pure(InstData::new(Opcode::Freeze, ty), &[other], "", place);
            }
            let both = if best.as_const().is_some() { [other, best] } else { [best, other] };
            let place = self.hoisted(&both, place);
            best = self.call_intrinsic(&callee, ty, &both, name, place).into();
        }
        best
    }

    fn arithmetic(&mut self, opcode: Opcode, operands: [Value; 2], place: Inst) -> Value {
        let data = InstData::new(opcode, self.type_of(operands[0]));
        self.pure(data, &operands, "", place)
    }

    /// An instruction without effects, unless an equal one stands nearby.
    pub fn pure(&mut self, data: InstData, operands: &[Value], name: &str, place: Inst) -> Value {
        let (body, place) = (self.body(), self.hoisted(operands, place));
        let is_equal = |&inst: &Inst| {
            let other = &body[inst];
            (other.opcode, other.ty, other.detail) == (data.opcode, data.ty, data.detail)
                && other.flags.is_empty()
                && body.operands(inst) == operands
        };
        let equal = body.insts_before(place).take(LOOK_BACK).find(is_equal);
        equal.unwrap_or_else(|| self.emit(data, operands, name, place)).into()
    }

    /// The end of the outermost preheader around `place` at which `operands` exist, or else `place`.
    pub fn hoisted(&self, operands: &[Value], place: Inst) -> Inst {
        let (body, loops) = (self.body(), self.loops());
        let ends = loops.around(body.block_of(place)).take(MOST_LEVELS).map_while(|of| {
            let end = body.terminator(loops.preheader(body, of)?);
            operands.iter().all(|&operand| self.dominators().dominates_inst(body, operand, end)).then_some(end)
        });
        ends.last().unwrap_or(place)
    }

    /// `value`, truncated or extended to `ty` before `place`.
    pub fn resized(&mut self, value: Value, ty: Type, signed: bool, name: &str, place: Inst) -> Value {
        let [from, to] = [self.type_of(value), ty].map(|ty| self.context().int_width(ty).expect("it is an integer"));
        if let Some(constant) = value.as_const().and_then(|constant| self.context().as_int(constant)) {
            let resized = constant.resize(to, signed);
            return self.context_mut().int(resized).into();
        }
        let opcode = if to < from { Opcode::Trunc } else { extension(signed) };
        if from == to { value } else { self.emit(InstData::new(opcode, ty), &[value], name, place).into() }
    }
}

fn extension(signed: bool) -> Opcode {
    if signed { Opcode::SExt } else { Opcode::ZExt }
}

/// An `add`, or a `getelementptr` of bytes if `base` is a pointer.
fn addition(view: &View<'_>, base: Value) -> InstData {
    let ty = view.type_of(base);
    match view.context().address_space(ty) {
        Some(_) => InstData { detail: Detail::Source(Type::I8), ..InstData::new(Opcode::GetElementPtr, ty) },
        None => InstData::new(Opcode::Add, ty),
    }
}

impl<'step, 'a> Deref for Expander<'_, 'step, 'a> {
    type Target = Editor<'step, 'a>;

    fn deref(&self) -> &Self::Target {
        self.edit
    }
}

impl DerefMut for Expander<'_, '_, '_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        self.edit
    }
}
