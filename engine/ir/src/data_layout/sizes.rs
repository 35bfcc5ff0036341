//! Sizes, alignments and field offsets. Each type's are worked out once.

use super::{Align, Aligns, DataLayout};
use crate::{Context, Type, TypeData};

#[derive(Clone, Debug)]
pub(crate) struct TypeLayout {
    /// The least size, if it is scalable.
    bits: u64,
    extent: Extent,
    aligns: Aligns,
    field_offsets: Box<[u64]>,
}

/// How much is known of a size. An aggregate's is the greatest of its parts'.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Extent {
    Fixed,
    /// It holds a struct that the text did not define.
    Unknown,
    Scalable,
}

impl TypeLayout {
    fn fixed(bits: u64, aligns: Aligns) -> Self {
        Self { bits, extent: Extent::Fixed, aligns, field_offsets: Box::default() }
    }

    fn stride(&self) -> u64 {
        self.aligns.0.round_up(self.bits.div_ceil(8))
    }
}

impl Context {
    /// Replaces the data layout.
    pub fn set_layout(&mut self, layout: DataLayout) {
        self.layout = layout;
        self.forget_sizes();
    }

    pub(crate) fn forget_sizes(&mut self) {
        self.type_layouts.fill_with(Default::default);
    }

    /// Whether values of `ty` take up memory, be it a fixed or a scalable amount.
    pub fn is_sized(&self, ty: Type) -> bool {
        self.type_layout(ty).is_some()
    }

    /// Whether the size of `ty` is a multiple of `vscale`.
    pub fn is_scalable(&self, ty: Type) -> bool {
        self.type_layout(ty).is_some_and(|layout| layout.extent == Extent::Scalable)
    }

    /// The bits that hold a value of `ty`; `None` if it is unsized, scalable or unknown.
    pub fn size_in_bits(&self, ty: Type) -> Option<u64> {
        self.fixed_layout(ty).map(|layout| layout.bits)
    }

    /// The bytes that a store of `ty` writes; `None` if it is unsized, scalable or unknown.
    pub fn store_size(&self, ty: Type) -> Option<u64> {
        self.size_in_bits(ty).map(|bits| bits.div_ceil(8))
    }

    /// The bytes from one `ty` to the next in an array; `None` if it is unsized, scalable or unknown.
    pub fn alloc_size(&self, ty: Type) -> Option<u64> {
        self.fixed_layout(ty).map(TypeLayout::stride)
    }

    /// The alignment that `ty` needs; `None` if it is unsized.
    pub fn abi_align(&self, ty: Type) -> Option<Align> {
        self.type_layout(ty).map(|layout| layout.aligns.0.min(Align::MAX))
    }

    /// The alignment that `ty` gets on the stack; `None` if it is unsized.
    pub fn preferred_align(&self, ty: Type) -> Option<Align> {
        self.type_layout(ty).map(|layout| layout.aligns.1.min(Align::MAX))
    }

    /// The offset in bytes of each field of a struct; `None` if it is unsized, scalable or unknown.
    pub fn field_offsets(&self, ty: Type) -> Option<&[u64]> {
        self.fixed_layout(ty).map(|layout| &*layout.field_offsets)
    }

    fn fixed_layout(&self, ty: Type) -> Option<&TypeLayout> {
        self.type_layout(ty).filter(|layout| layout.extent == Extent::Fixed)
    }

    fn known_layout(&self, ty: Type) -> Option<&TypeLayout> {
        self.type_layouts[ty.0 as usize].get()
    }

    #[inline]
    fn type_layout(&self, ty: Type) -> Option<&TypeLayout> {
        self.known_layout(ty).or_else(|| self.lay_out_with_parts(ty))
    }

    /// The types that a value of `ty` holds in place.
    pub(crate) fn parts(&self, ty: Type) -> &[Type] {
        match &self[ty] {
            TypeData::Array { element, .. } | TypeData::Vector { element, .. } => std::slice::from_ref(element),
            _ => self.struct_body(ty).map_or(&[], |body| &body.fields),
        }
    }

    #[cold]
    fn lay_out_with_parts(&self, root: Type) -> Option<&TypeLayout> {
        let mut path = vec![(root, self.parts(root).iter())];
        while let Some((ty, parts)) = path.last_mut() {
            if let Some(&part) = parts.find(|&&part| self.known_layout(part).is_none()) {
                // Only a struct that holds itself makes a path this long.
                if path.len() > self.type_layouts.len() {
                    return None;
                }
                path.push((part, self.parts(part).iter()));
            } else {
                let layout = self.lay_out(*ty)?;
                self.type_layouts[ty.0 as usize].get_or_init(|| layout);
                path.pop();
            }
        }
        self.known_layout(root)
    }

    /// The layouts of the parts of `ty` are known.
    fn lay_out(&self, ty: Type) -> Option<TypeLayout> {
        let rules = &self.layout;
        let natural = |bits| (Align::covering(bits), Align::covering(bits));
        let pointer = |space| TypeLayout::fixed(rules.pointer_width(space).into(), rules.pointer(space).aligns);
        let vector = |bits: u64, scalable| {
            let stated = u32::try_from(bits).ok().and_then(|bits| rules.vectors.get(&bits));
            let extent = if scalable { Extent::Scalable } else { Extent::Fixed };
            TypeLayout { extent, ..TypeLayout::fixed(bits, stated.copied().unwrap_or(natural(bits))) }
        };
        Some(match self[ty] {
            TypeData::Int(width) => {
                let (_, &aligns) = rules.ints.range(width..).next().or(rules.ints.last_key_value())?;
                TypeLayout::fixed(width.into(), aligns)
            }
            TypeData::Float(kind) => {
                let bits = kind.bits().into();
                TypeLayout::fixed(bits, rules.floats.get(&kind.bits()).copied().unwrap_or(natural(bits)))
            }
            TypeData::Ptr { address_space } => pointer(address_space),
            TypeData::X86Amx => TypeLayout::fixed(8192, natural(512)),
            TypeData::Vector { len, element, scalable } => {
                vector(self.known_layout(element)?.bits.wrapping_mul(len.into()), scalable)
            }
            TypeData::Array { len, element } => {
                let element = self.known_layout(element)?;
                let bits = element.stride().wrapping_mul(len).wrapping_mul(8);
                TypeLayout { extent: element.extent, ..TypeLayout::fixed(bits, element.aligns) }
            }
            TypeData::Target { name, .. } => match &self[name] {
                "aarch64.svcount" => vector(16, true),
                "riscv.vector.tuple" => vector(64, true),
                "amdgcn.named.barrier" => vector(128, false),
                name if name.starts_with("spirv.") || name.starts_with("dx.") => pointer(0),
                _ => return None,
            },
            _ => self.lay_out_struct(ty)?,
        })
    }

    fn lay_out_struct(&self, ty: Type) -> Option<TypeLayout> {
        let body = self.struct_body(ty)?;
        let is_unknown = matches!(self[ty], TypeData::Named(named) if self.structs[named].is_unknown);
        let mut extent = if is_unknown { Extent::Unknown } else { Extent::Fixed };
        let (mut size, mut strictest) = (0, Align::ONE);
        let mut offsets = Vec::with_capacity(body.fields.len());
        for &field in &body.fields {
            let field = self.known_layout(field)?;
            let align = if body.packed { Align::ONE } else { field.aligns.0 };
            size = align.round_up(size);
            offsets.push(size);
            size = size.wrapping_add(field.stride());
            strictest = strictest.max(align);
            extent = extent.max(field.extent);
        }
        let (abi, preferred) = self.layout.aggregates;
        let aligns = (if body.packed { Align::ONE } else { strictest.max(abi) }, strictest.max(preferred));
        let bits = strictest.round_up(size).wrapping_mul(8);
        Some(TypeLayout { bits, extent, aligns, field_offsets: offsets.into() })
    }
}
