//! What types are made of.

use crate::checker::Checker;
use crate::finding::Verdict;
use irloom_llvm_ir::layout::Layout;
use irloom_llvm_ir::typing::{self, TargetProperties};
use irloom_llvm_ir::{SecondaryMap, Type, TypeId};
use smallvec::SmallVec;

bitflags::bitflags! {
    /// What lies somewhere in a type.
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    pub struct Holds: u8 {
        const SCALABLE = 1;
        /// A target type that no global variable can hold.
        const NOT_GLOBAL = 2;
        /// A target type that cannot lie on the stack.
        const NOT_LOCAL = 4;
        /// A vector whose natural alignment is past the largest.
        const OVERALIGNED = 8;
    }
}

/// No alignment, and no argument passed in memory, is larger.
pub const LARGEST_ALIGNMENT: u64 = 1 << 32;

/// What each type holds, once that is known.
#[derive(Default)]
pub struct TypeFacts(SecondaryMap<TypeId, Option<Holds>>);

impl TypeFacts {
    #[inline]
    fn get(&self, ty: TypeId) -> Option<Holds> {
        self.0[ty]
    }

    fn set(&mut self, ty: TypeId, holds: Holds) {
        self.0[ty] = Some(holds);
    }
}

impl Checker<'_> {
    #[inline]
    pub fn holds(&mut self, ty: TypeId, what: Holds) -> bool {
        self.type_facts.get(ty).unwrap_or_else(|| self.search_type(ty)).intersects(what)
    }

    fn search_type(&mut self, root: TypeId) -> Holds {
        let mut pending = SmallVec::<[_; 16]>::from_elem((root, false), 1);
        while let Some((ty, members_are_done)) = pending.pop() {
            if members_are_done {
                let members = self.types.children(ty).filter_map(|member| self.type_facts.get(member));
                self.type_facts.set(ty, members.collect());
            } else if self.type_facts.get(ty).is_none() {
                let own = self.own_facts(ty);
                self.type_facts.set(ty, own);
                if self.types.is_aggregate(ty) {
                    pending.push((ty, true));
                    pending.extend(self.types.children(ty).map(|member| (member, false)));
                }
            }
        }
        self.type_facts.get(root).unwrap_or_default()
    }

    fn own_facts(&mut self, ty: TypeId) -> Holds {
        let mut holds = Holds::empty();
        if matches!(self.types[ty], Type::Vector { .. } | Type::Target(_)) {
            let layout = self.layouts.of(ty);
            holds.set(Holds::SCALABLE, layout.is_some_and(|layout| layout.is_scalable));
            holds.set(Holds::OVERALIGNED, layout.is_some_and(|layout| layout.store_size() > LARGEST_ALIGNMENT));
        }
        if let Type::Target(target) = &self.types[ty] {
            let properties = typing::target_properties(self.module, target);
            holds.set(Holds::NOT_GLOBAL, !properties.contains(TargetProperties::GLOBAL));
            holds.set(Holds::NOT_LOCAL, !properties.contains(TargetProperties::LOCAL));
        }
        holds
    }

    /// The layout of a type that `user` needs the size of.
    #[inline]
    pub fn sized(&mut self, ty: TypeId, user: &str) -> Verdict<Layout> {
        Ok(need!(self.layouts.of(ty), Unsized, "`{user}` needs a type that has a size, and {} has none", self.show(ty)))
    }

    /// Whether `ty` is `token`, or has its restrictions.
    #[inline]
    pub fn is_token_like(&self, ty: TypeId) -> bool {
        match &self.types[ty] {
            Type::Target(target) => {
                typing::target_properties(self.module, target).contains(TargetProperties::TOKEN_LIKE)
            }
            _ => ty == TypeId::TOKEN,
        }
    }

    /// Whether `ty` is an integer or a vector of them.
    #[inline]
    pub fn is_ints(&self, ty: TypeId) -> bool {
        self.types.is_int(self.types.scalar(ty))
    }

    /// Whether `ty` is a floating-point type or a vector of them.
    #[inline]
    pub fn is_floats(&self, ty: TypeId) -> bool {
        self.types.scalar(ty).is_float()
    }

    /// Whether `ty` is a pointer or a vector of them.
    #[inline]
    pub fn is_pointers(&self, ty: TypeId) -> bool {
        self.types.is_ptr(self.types.scalar(ty))
    }

    /// Whether both are scalars, or vectors of one length.
    #[inline]
    pub fn same_shape(&self, first: TypeId, second: TypeId) -> bool {
        self.types.vector_shape(first) == self.types.vector_shape(second)
    }

    /// The width of the addresses that a pointer, or a vector of them, holds.
    pub fn address_bits(&self, ty: TypeId) -> Option<u32> {
        Some(self.module.data_layout.pointer(self.types.address_space(self.types.scalar(ty))?).index_bits)
    }
}
