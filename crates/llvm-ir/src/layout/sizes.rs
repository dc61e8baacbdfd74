//! Sizes, alignments and offsets.

use super::spec::WidthSpec;
use crate::{Align, Module, Type, TypeId, typing};
use smallvec::SmallVec;

/// How a type lies in memory. Sizes saturate rather than wrap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    /// How many bits hold its value.
    pub bits: u64,
    /// Whether its sizes are to be multiplied by `vscale`.
    pub is_scalable: bool,
    /// The alignment that the ABI requires.
    pub abi: Align,
    /// The alignment that is best.
    pub preferred: Align,
}

impl Layout {
    /// How many bytes a store writes.
    pub const fn store_size(self) -> u64 {
        self.bits.div_ceil(8)
    }

    /// How many bytes lie from one element of an array to the next.
    pub fn alloc_size(self) -> u64 {
        aligned(self.store_size(), self.abi)
    }
}

fn aligned(offset: u64, align: Align) -> u64 {
    offset.checked_next_multiple_of(align.bytes()).unwrap_or(u64::MAX)
}

#[derive(Clone, Copy)]
enum State {
    Unknown,
    /// Waiting for its members. If one of them leads back here, it has no size.
    Open,
    Known(Option<Layout>),
}

/// How many types get room for their layouts at a time.
const PAGE: usize = 64;

/// Works out layouts, and remembers them. Make one for each thread.
pub struct Layouts<'m> {
    module: &'m Module,
    /// By type, in pages, so that a question about one type of a large module costs little.
    states: Vec<Option<Box<[State; PAGE]>>>,
    unsized_types: Vec<TypeId>,
}

impl<'m> Layouts<'m> {
    /// For the types of `module`, under its data layout.
    pub fn new(module: &'m Module) -> Self {
        Self { module, states: Vec::new(), unsized_types: Vec::new() }
    }

    /// The layout of `ty`, unless it has no size.
    #[inline]
    pub fn of(&mut self, ty: TypeId) -> Option<Layout> {
        if let State::Known(layout) = self.state(ty) { layout } else { self.work_out(ty) }
    }

    /// Forgets which types had no size, as a struct may have been given its fields since.
    pub fn forget_unsized(&mut self) {
        while let Some(ty) = self.unsized_types.pop() {
            self.set(ty, State::Unknown);
        }
    }

    /// The offset in bytes of each field of a struct, unless it has no size.
    pub fn field_offsets(&mut self, ty: TypeId) -> Option<Vec<u64>> {
        let mut offsets = Vec::new();
        self.of(ty)?;
        self.lay_out_struct(ty, |offset| offsets.push(offset))?;
        Some(offsets)
    }

    #[inline]
    fn state(&self, ty: TypeId) -> State {
        match self.states.get(ty.0 as usize / PAGE) {
            Some(Some(page)) => page[ty.0 as usize % PAGE],
            _ => State::Unknown,
        }
    }

    fn set(&mut self, ty: TypeId, state: State) {
        let (page, slot) = (ty.0 as usize / PAGE, ty.0 as usize % PAGE);
        self.states.resize(self.states.len().max(page + 1), None);
        self.states[page].get_or_insert_with(|| Box::new([State::Unknown; PAGE]))[slot] = state;
    }

    fn known(&self, ty: TypeId) -> Option<Layout> {
        if let State::Known(layout) = self.state(ty) { layout } else { None }
    }

    /// Named structs can chain to any length, so this keeps a stack of its own.
    fn work_out(&mut self, root: TypeId) -> Option<Layout> {
        let (module, mut pending) = (self.module, SmallVec::<[_; 16]>::from_elem((root, false), 1));
        while let Some((ty, members_are_done)) = pending.pop() {
            if members_are_done {
                let layout = self.combine(ty);
                self.set(ty, State::Known(layout));
                self.unsized_types.extend(layout.is_none().then_some(ty));
            } else if let State::Unknown = self.state(ty) {
                self.set(ty, State::Open);
                pending.push((ty, true));
                match &module.types[ty] {
                    Type::Target(target) => pending.push((typing::target_layout(module, target), false)),
                    _ => pending.extend(module.types.children(ty).map(|member| (member, false))),
                }
            }
        }
        self.known(root)
    }

    fn combine(&self, ty: TypeId) -> Option<Layout> {
        let data_layout = &self.module.data_layout;
        let scalar = |bits: u64, spec: Option<&WidthSpec>| {
            let natural = Align::from_bytes(bits.div_ceil(8).next_power_of_two().min(1 << 32)).unwrap_or(Align::ONE);
            let (abi, preferred) = spec.map_or((natural, natural), |spec| (spec.abi, spec.preferred));
            Layout { bits, is_scalable: false, abi, preferred }
        };
        let exact =
            |specs: &[WidthSpec], bits: u64| scalar(bits, specs.iter().find(|spec| u64::from(spec.bits) == bits));
        let pointer = |space| {
            let spec = data_layout.pointer(space);
            Layout { bits: spec.bits.into(), is_scalable: false, abi: spec.abi, preferred: spec.preferred }
        };
        Some(match self.module.types[ty] {
            Type::Int(bits) => {
                scalar(bits.into(), data_layout.ints.iter().find(|spec| spec.bits >= bits).or(data_layout.ints.last()))
            }
            Type::Ptr(space) => pointer(space),
            Type::X86Amx => Layout { bits: 8192, ..scalar(512, None) },
            Type::Array { len, element } => {
                let element = self.known(element)?;
                Layout { bits: element.alloc_size().saturating_mul(len).saturating_mul(8), ..element }
            }
            Type::Vector { len, element, scalable } => {
                let bits = self.known(element)?.bits.saturating_mul(len.into());
                Layout { is_scalable: scalable, ..exact(&data_layout.vectors, bits) }
            }
            Type::Struct(_) | Type::Named(_) => self.lay_out_struct(ty, |_| {})?,
            Type::Target(ref target) => self.known(typing::target_layout(self.module, target))?,
            _ => exact(&data_layout.floats, ty.float_bits()?.into()),
        })
    }

    fn lay_out_struct(&self, ty: TypeId, mut at_offset: impl FnMut(u64)) -> Option<Layout> {
        let (types, aggregates) = (&self.module.types, self.module.data_layout.aggregates);
        let body = types.struct_body(ty)?;
        let (mut size, mut align, mut is_scalable) = (0, Align::ONE, false);
        for &field in &body.fields {
            let layout = self.known(field)?;
            let field_align = if body.packed { Align::ONE } else { layout.abi };
            size = aligned(size, field_align);
            at_offset(size);
            (size, align) = (size.saturating_add(layout.alloc_size()), align.max(field_align));
            is_scalable |= layout.is_scalable;
        }
        // Offsets cannot mix fixed and scalable sizes, so only a struct of one scalable type has a size.
        if is_scalable && !body.fields.iter().all(|&field| field == body.fields[0] && types.is_vector(field)) {
            return None;
        }
        let abi = if body.packed { Align::ONE } else { align.max(aggregates.abi) };
        Some(Layout {
            bits: aligned(size, align).saturating_mul(8),
            is_scalable,
            abi,
            preferred: align.max(aggregates.preferred),
        })
    }
}
