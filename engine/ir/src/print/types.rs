//! Types.

use super::{
    Writer,
    text::{Piece, Quoted, put},
};
use crate::{StructBody, Type, TypeData};

impl Piece for Type {
    #[inline]
    fn put(self, writer: &mut Writer<'_>) {
        match self {
            Type::PTR => put!(writer, "ptr"),
            Type::I32 => put!(writer, "i32"),
            Type::I64 => put!(writer, "i64"),
            Type::I16 => put!(writer, "i16"),
            Type::I8 => put!(writer, "i8"),
            _ => writer.other_type(self),
        }
    }
}

impl Writer<'_> {
    fn other_type(&mut self, ty: Type) {
        match &self.context[ty] {
            TypeData::Void => put!(self, "void"),
            TypeData::Label => put!(self, "label"),
            TypeData::Metadata => put!(self, "metadata"),
            TypeData::Token => put!(self, "token"),
            TypeData::X86Amx => put!(self, "x86_amx"),
            &TypeData::Int(width) => put!(self, 'i', width),
            TypeData::Float(kind) => put!(self, <&str>::from(kind)),
            &TypeData::Ptr { address_space } => put!(self, "ptr addrspace(", address_space, ')'),
            &TypeData::Array { len, element } => put!(self, '[', len, " x ", element, ']'),
            &TypeData::Vector { len, element, scalable } => {
                put!(self, if scalable { "<vscale x " } else { "<" }, len, " x ", element, '>');
            }
            TypeData::Struct(body) => self.struct_body(body),
            &TypeData::Named(named) => put!(self, '%', self.context.structs[named].name),
            TypeData::Function(function) => {
                put!(self, function.result, " (");
                self.list(&function.params, |writer, &param| put!(writer, param));
                self.close_parameters(function.variadic, function.params.len());
            }
            TypeData::Target { name, types, ints } => {
                put!(self, "target(", Quoted(*name));
                types.iter().for_each(|&ty| put!(self, ", ", ty));
                ints.iter().for_each(|&int| put!(self, ", ", int));
                put!(self, ')');
            }
        }
    }

    pub(super) fn close_parameters(&mut self, variadic: bool, count: usize) {
        self.put_if(variadic, if count == 0 { "..." } else { ", ..." });
        put!(self, ')');
    }

    pub(super) fn struct_body(&mut self, body: &StructBody) {
        self.braced(body.packed, &body.fields, |writer, &field| put!(writer, field));
    }

    /// The fields of a struct type or constant.
    pub(super) fn braced<T>(&mut self, packed: bool, fields: &[T], write: impl FnMut(&mut Self, &T)) {
        let space = if fields.is_empty() { "" } else { " " };
        put!(self, if packed { "<{" } else { "{" }, space);
        self.list(fields, write);
        put!(self, space, if packed { "}>" } else { "}" });
    }
}
