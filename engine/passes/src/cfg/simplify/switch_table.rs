//! Turns a switch that only chooses constants into a range check, and then a formula, a bit mask or a table for each phi.
//!
//! `switch → {case… → join, default}` becomes `check → {lookup → join, default}`.

use backedge_ir::{
    AttrSet, Block, Const, Detail, Edge, Flags, GlobalData, GlobalKind, Inst, InstData, Int, Linkage, Name, Opcode,
    Type, TypeData, Value, Variable,
};
use backedge_rewrite::{Derived, Editor, PassCx, View, reasons};
use backedge_simplify::Range;
use backedge_targets::Architecture;

use super::{
    Verdict, conclude,
    equality::Dispatch,
    rules::Rules,
    shortcut::input_from,
    switch_range::{distance, range_check},
    switch_results::{Fallback, Results},
};
use crate::instructions::plain_access;

reasons! {
    tabulated(block: Block, join: Block, how: &'static str) = "Turn the switch in {block} into {how}", "All that its cases do is choose constants for {join}.";
    sparse(block: Block, cases: usize, size: usize, least: usize) = "Keep the switch in {block}",
        "Its {cases} cases would fill under {least}% of a table of {size} entries.";
    needs_table(block: Block, why: &'static str) = "Keep the switch in {block}", "Its constants need a table in memory, but {why}.";
    has_holes(block: Block) = "Keep the switch in {block}", "Some values between its cases go to a default that does more than choose constants.";
}

const FEWEST_CASES: usize = 3;
const LEAST_PERCENT_FILLED: usize = 40;
const LARGEST_TABLE: u64 = 1 << 16;

/// How the values of one phi are had from the index.
enum Column {
    Single(Const),
    Linear {
        start: Int,
        step: Int,
    },
    /// The values side by side in one integer.
    Packed(Int),
    Array(Vec<Const>),
}

struct Table {
    range: Range,
    size: usize,
    columns: Vec<Column>,
}

pub(super) fn build(cx: &mut PassCx<'_>, block: Block, rules: &Rules) -> bool {
    let Some(results) = Results::of(cx, block).filter(|results| results.cases.len() >= FEWEST_CASES) else {
        return false;
    };
    let Some(table) = Table::of(cx, &results) else { return false };
    conclude(cx, block, table.judge(cx, block, &results, rules), |edit| table.write(edit, block, &results))
}

impl Table {
    fn of(view: &mut View<'_>, results: &Results) -> Option<Self> {
        let cases: Vec<_> = results.cases.iter().filter_map(|case| view.context().as_int(case.0).cloned()).collect();
        let order = |one: &&Int, other: &&Int| one.compare(other, true);
        let range = Range::new(cases.iter().min_by(order)?.clone(), cases.iter().max_by(order)?.clone());
        let size =
            range.span().to_u64().filter(|&span| span < LARGEST_TABLE.min(64 * cases.len() as u64))? as usize + 1;
        let mut columns = Vec::new();
        for (column, &phi) in results.phis.iter().enumerate() {
            let filler = if let Fallback::Constants(row) = &results.default {
                row[column]
            } else {
                view.poison_like(phi).as_const()?
            };
            let mut values = vec![filler; size];
            for (case, (_, row)) in cases.iter().zip(&results.cases) {
                values[case.sub(&range.first).low_u64() as usize] = row[column];
            }
            columns.push(Column::of(view, values));
        }
        Some(Self { range, size, columns })
    }

    fn judge(&self, view: &View<'_>, block: Block, results: &Results, rules: &Rules) -> Verdict {
        let cases = results.cases.len();
        if cases < self.size && matches!(results.default, Fallback::Other) {
            return Err(has_holes(block));
        }
        if !self.columns.iter().any(|column| matches!(column, Column::Array(_))) {
            return Ok(tabulated(block, results.join, "arithmetic"));
        }
        let context = view.context();
        let attributes = context
            .function(view.body().function())
            .map(|function| &context[context[function.signature].function_attrs]);
        let forbids_tables = attributes.into_iter().flatten().any(|attribute| {
            &context[attribute.key] == "no-jump-tables"
                && matches!(attribute.value, backedge_ir::AttrValue::String(value) if &context[value] == "true")
        });
        if !rules.switch_to_lookup {
            Err(needs_table(block, "switch-to-lookup is off"))
        } else if forbids_tables {
            Err(needs_table(block, "the function is marked no-jump-tables"))
        } else if matches!(view.target().architecture, Architecture::Generic | Architecture::AmdGpu) {
            Err(needs_table(block, "the target is not known to load from one quickly"))
        } else if cases * 100 < self.size * LEAST_PERCENT_FILLED {
            Err(sparse(block, cases, self.size, LEAST_PERCENT_FILLED))
        } else {
            Ok(tabulated(block, results.join, "a table"))
        }
    }

    fn write(&self, edit: &mut Editor<'_, '_>, mut block: Block, results: &Results) {
        let dispatch = Dispatch::of(edit, block);
        let switch = edit.body().terminator(block);
        let index = distance(edit, dispatch.value, &self.range.first, "switch.tableidx", switch);
        if !self.range.is_full() && !matches!(results.default, Fallback::Impossible) {
            let indices = self.range.shifted(&self.range.first.neg());
            let (is_inside, default) = (range_check(edit, index, &indices, switch), dispatch.default.target);
            let lookup = edit.split_block(switch, Derived::Plain("switch.lookup"));
            edit.set_terminator(block, Opcode::CondBr, &[is_inside, lookup.into(), default.into()], |view, phi| {
                input_from(view.body(), phi, lookup)
            });
            if dispatch.has_weights {
                edit.set_weights(
                    block,
                    &[dispatch.ways().skip(1).map(|way| way.weight).sum(), dispatch.default.weight],
                );
            }
            block = edit.body().target(Edge { from: block, index: 0 });
        }
        let columns = self.columns.iter().zip(&results.phis);
        let values: Vec<_> =
            columns.map(|(column, &phi)| column.emit(edit, index, edit.body()[phi].ty, switch)).collect();
        results.jump(edit, block, &values);
    }
}

impl Column {
    fn of(view: &View<'_>, values: Vec<Const>) -> Self {
        let context = view.context();
        let mut defined = values
            .iter()
            .copied()
            .enumerate()
            .filter(|&(_, value)| context[value].kind != backedge_ir::ConstKind::Poison);
        let Some((_, first)) = defined.next() else { return Self::Single(values[0]) };
        if defined.all(|(_, value)| value == first) {
            return Self::Single(first);
        }
        let Some(width) = context.int_width(context[first].ty) else { return Self::Array(values) };
        let number = |value: Const| context.as_int(value).cloned().unwrap_or_else(|| Int::new(width, 0));
        let (start, step) = (number(values[0]), number(values[1]).sub(&number(values[0])));
        if values.windows(2).all(|pair| number(pair[1]).sub(&number(pair[0])) == step) {
            return Self::Linear { start, step };
        }
        let fits = |&bits: &u32| context.layout.native_int_widths.iter().any(|&native| bits <= native);
        let Some(bits) = width.checked_mul(values.len() as u32).filter(fits) else { return Self::Array(values) };
        let packed = values.iter().zip(0..).map(|(&value, index)| number(value).resize(bits, false).shl(index * width));
        Self::Packed(packed.fold(Int::new(bits, 0), |all, value| all.or(&value)))
    }

    fn emit(&self, edit: &mut Editor<'_, '_>, index: Value, ty: Type, place: Inst) -> Value {
        let apply = |edit: &mut Editor<'_, '_>, opcode, value: Value, constant: &Int, name| {
            let is_identity = if opcode == Opcode::Mul { constant.is_one() } else { constant.is_zero() };
            let constant = edit.context_mut().int(constant.clone());
            if is_identity { value } else { edit.binary(opcode, [value, constant.into()], name, place).into() }
        };
        match self {
            &Self::Single(value) => value.into(),
            Self::Linear { start, step } => {
                let index = resize(edit, index, start.width(), "switch.idx.cast", place);
                let scaled = apply(edit, Opcode::Mul, index, step, "switch.idx.mult");
                apply(edit, Opcode::Add, scaled, start, "switch.offset")
            }
            Self::Packed(all) => {
                let width = edit.context().int_width(ty).expect("only integers are packed");
                let index = resize(edit, index, all.width(), "switch.cast", place);
                let amount = apply(edit, Opcode::Mul, index, &Int::new(all.width(), width.into()), "switch.shiftamt");
                let all = edit.context_mut().int(all.clone());
                let shifted = edit.binary(Opcode::LShr, [all.into(), amount], "switch.downshift", place);
                resize(edit, shifted.into(), width, "switch.masked", place)
            }
            Self::Array(values) => load_from_array(edit, values, index, ty, place).into(),
        }
    }
}

fn resize(edit: &mut Editor<'_, '_>, value: Value, width: u32, name: &str, place: Inst) -> Value {
    let opcode = match edit.context().int_width(edit.type_of(value)).cmp(&Some(width)) {
        std::cmp::Ordering::Equal => return value,
        std::cmp::Ordering::Less => Opcode::ZExt,
        std::cmp::Ordering::Greater => Opcode::Trunc,
    };
    let ty = edit.context_mut().int_type(width);
    edit.emit(InstData::new(opcode, ty), &[value], name, place).into()
}

fn load_from_array(edit: &mut Editor<'_, '_>, values: &[Const], index: Value, element: Type, place: Inst) -> Inst {
    let function = edit.body().function();
    let context = edit.context_mut();
    let array = context.intern_type(TypeData::Array { len: values.len() as u64, element });
    let (align, index_width) =
        (context.abi_align(element).expect("a scalar has an alignment"), context.layout.index_width(0));
    let initializer = Some(context.aggregate(array, values));
    let owner = if let Name::Text(owner) = context[function].name { &context[owner] } else { "" };
    // No name in the text has been interned as this yet, so no global has it.
    let mut names =
        (0..).map(
            |count| if count == 0 { format!("switch.table.{owner}") } else { format!("switch.table.{owner}.{count}") },
        );
    let name = names.find(|name| context.symbols.find(name).is_none()).expect("some name is free");
    let variable =
        Variable { is_constant: true, externally_initialized: false, initializer, attributes: AttrSet::EMPTY };
    let mut global = GlobalData::new(Name::Text(context.symbols.intern(&name)), array, GlobalKind::Variable(variable));
    (global.linkage, global.align) = (Linkage::Private, Some(align));
    global.placement.unnamed_addr = Some(context.symbols.intern("unnamed_addr"));
    let global = context.globals.push(global);

    let operands = [edit.address_of(global), resize(edit, index, index_width, "switch.tableidx.zext", place)];
    let flags = Flags::INBOUNDS | Flags::NUSW | Flags::NUW;
    let data = InstData { flags, detail: Detail::Source(element), ..InstData::new(Opcode::GetElementPtr, Type::PTR) };
    let slot = edit.emit(data, &operands, "switch.gep", place);
    edit.emit(plain_access(Opcode::Load, element, align), &[slot.into()], "switch.load", place)
}
