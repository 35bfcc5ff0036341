//! Constants, and the other operands.

use super::{
    Writer, escape,
    text::{Piece, Quoted, put},
};
use crate::{
    Block, Const, ConstExpr, ConstKind, FloatKind, Global, InlineAsm, Int, Name, Traits, Type, TypeData, Value,
};

impl Piece for Value {
    #[inline]
    fn put(self, writer: &mut Writer<'_>) {
        match self {
            Value::Const(constant) => put!(writer, constant),
            Value::Meta(meta) => put!(writer, meta),
            _ => {
                put!(writer, '%');
                writer.local_name(self);
            }
        }
    }
}

impl Piece for Global {
    fn put(self, writer: &mut Writer<'_>) {
        match (writer.context[self].name, &writer.numbering) {
            (Name::None | Name::Number(_), Some(numbering)) => {
                let number = numbering.globals[&self];
                put!(writer, '@', number);
            }
            (name, _) => put!(writer, '@', name),
        }
    }
}

/// Signed, as LLVM prints every integer.
impl Piece for &Int {
    #[inline]
    fn put(self, writer: &mut Writer<'_>) {
        match self.to_i64() {
            Some(value) => put!(writer, value),
            None => put!(writer, self.to_signed().to_string().as_str()),
        }
    }
}

impl Piece for Const {
    fn put(self, writer: &mut Writer<'_>) {
        let context = writer.context;
        let ty = context[self].ty;
        match &context[self].kind {
            ConstKind::Int(value) if ty == Type::I1 => put!(writer, if value.is_zero() { "false" } else { "true" }),
            ConstKind::Int(value) => put!(writer, value),
            &ConstKind::Float(bits) => writer.float(context.float_kind(ty).expect("a float has a float type"), bits),
            ConstKind::Zero => match context[ty] {
                TypeData::Ptr { .. } => put!(writer, "null"),
                TypeData::Token => put!(writer, "none"),
                _ => put!(writer, "zeroinitializer"),
            },
            ConstKind::Undef => put!(writer, "undef"),
            ConstKind::Poison => put!(writer, "poison"),
            ConstKind::Aggregate(elements) => writer.aggregate(ty, elements),
            ConstKind::Bytes(bytes) => {
                put!(writer, "c\"");
                escape(&mut writer.out, bytes);
                put!(writer, '"');
            }
            &ConstKind::Splat(lane) => put!(writer, "splat (", context[lane].ty, ' ', lane, ')'),
            &ConstKind::Global(global) => put!(writer, global),
            &ConstKind::BlockAddress(function, block) => writer.block_address(ty, function, block),
            &ConstKind::DsoLocalEquivalent(global) => put!(writer, "dso_local_equivalent ", global),
            &ConstKind::NoCfi(global) => put!(writer, "no_cfi ", global),
            ConstKind::PtrAuth(parts) => writer.constants_between("ptrauth (", parts, ")"),
            ConstKind::Expr(expression) => writer.expression(ty, expression),
            ConstKind::InlineAsm(asm) => writer.inline_asm(asm),
        }
    }
}

impl Writer<'_> {
    /// An operand after its type.
    #[inline]
    pub(super) fn typed(&mut self, value: Value) {
        put!(self, self.body().type_of(self.context, value), ' ', value);
    }

    pub(super) fn typed_constant(&mut self, constant: Const) {
        put!(self, self.context[constant].ty, ' ', constant);
    }

    /// The name of an instruction, parameter or block, without `%`.
    #[inline]
    pub(super) fn local_name(&mut self, value: Value) {
        match (self.body().name(value), &self.numbering, value) {
            (name @ Name::Text(_), ..) | (name @ Name::Number(_), None, _) => put!(self, name),
            (_, Some(numbering), _) => {
                let number = numbering.locals.number(value);
                put!(self, number);
            }
            (_, _, Value::Inst(inst)) => put!(self, "unnamed.", inst.0),
            (_, _, Value::Block(block)) => put!(self, "block.", block.0),
            _ => put!(self, "unnamed"),
        }
    }

    fn constants_between(&mut self, open: &str, constants: &[Const], close: &str) {
        put!(self, open);
        self.list(constants, |writer, &constant| writer.typed_constant(constant));
        put!(self, close);
    }

    fn aggregate(&mut self, ty: Type, elements: &[Const]) {
        match self.context.struct_body(ty) {
            Some(body) => self.braced(body.packed, elements, |writer, &field| writer.typed_constant(field)),
            None if self.context.is_vector(ty) => self.constants_between("<", elements, ">"),
            None => self.constants_between("[", elements, "]"),
        }
    }

    fn float(&mut self, kind: FloatKind, bits: u128) {
        let text = match kind.hex_letter() {
            Some(letter) => format!("0x{letter}{:01$X}", kind.written_order(bits), kind.bits() as usize / 4),
            None => {
                let double = if kind == FloatKind::Float { widen(bits as u32) } else { f64::from_bits(bits as u64) };
                short_decimal(double).unwrap_or_else(|| format!("0x{:X}", double.to_bits()))
            }
        };
        put!(self, text.as_str());
    }

    fn block_address(&mut self, ty: Type, function: Global, block: Block) {
        let name = match (&self.numbering, self.body.filter(|body| body.function() == function)) {
            (Some(numbering), _) => numbering.addressed_blocks.get(&(function, block)).copied(),
            (None, Some(body)) => body.has_block(block).then(|| body.name(block)),
            (None, None) => self.context.addressed_blocks.get(&(function, block)).copied(),
        };
        match name {
            Some(name) => put!(self, "blockaddress(", function, ", %", name, ')'),
            // What LLVM leaves when it deletes such a block: a pointer that is not null and leads nowhere.
            None => put!(self, "inttoptr (i32 1 to ", ty, ')'),
        }
    }

    fn expression(&mut self, ty: Type, expression: &ConstExpr) {
        put!(self, expression.opcode.name());
        self.flags(expression.flags);
        if let Some((low, high)) = &expression.inrange {
            put!(self, " inrange(", low, ", ", high, ')');
        }
        put!(self, " (");
        if let Some(source) = expression.source {
            put!(self, source, ", ");
        }
        self.constants_between("", &expression.operands, "");
        if expression.opcode.is(Traits::CAST) {
            put!(self, " to ", ty);
        }
        put!(self, ')');
    }

    fn inline_asm(&mut self, asm: &InlineAsm) {
        put!(self, "asm ");
        self.put_if(asm.side_effect, "sideeffect ");
        self.put_if(asm.align_stack, "alignstack ");
        self.put_if(asm.intel_dialect, "inteldialect ");
        self.put_if(asm.unwind, "unwind ");
        put!(self, Quoted(asm.text), ", ", Quoted(asm.constraints));
    }
}

/// The `double` that a `float` is written as. Hardware would make a signalling NaN quiet.
fn widen(bits: u32) -> f64 {
    let single = f32::from_bits(bits);
    if !single.is_nan() {
        return single.into();
    }
    f64::from_bits(u64::from(bits >> 31) << 63 | f64::INFINITY.to_bits() | u64::from(bits & 0x7f_ffff) << 29)
}

/// Six significant digits and a zero, as in `1.500000e+00`, if they give back exactly `value`.
fn short_decimal(value: f64) -> Option<String> {
    let text = format!("{value:.5e}");
    let (digits, exponent) = text.split_once('e').filter(|_| text.parse() == Ok(value))?;
    Some(format!("{digits}0e{:+03}", exponent.parse::<i32>().ok()?))
}
