//! The intrinsics of all of LLVM 22's targets: their names, types and attributes.

mod attributes;
mod mangle;
mod signature;
mod table;

pub use attributes::ArgumentNote;

use crate::{AttrList, Function, GlobalId, GlobalKind, Module, TypeId};
use signature::Signature;
use smallvec::SmallVec;
use std::fmt;
use table::Row;

/// What the name of every intrinsic starts with. No other function may be defined under such a name.
pub const PREFIX: &str = "llvm.";

/// The types that choose one of an intrinsic's variants, in the order in which its name lists them.
pub type Overloads = SmallVec<[TypeId; 4]>;

/// An intrinsic, such as `llvm.memcpy`, apart from its overloads.
///
/// Each method reads the table again, so ask once for each declaration rather than for each call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Intrinsic(Row);

/// The first way in which a function type does not fit an intrinsic.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mismatch {
    /// The result has the wrong type.
    Result,
    /// The parameter at this position has the wrong type.
    Parameter(usize),
    /// The intrinsic has this many parameters.
    ParameterCount(usize),
    /// The intrinsic is variadic (`true`) or is not (`false`), and the type says the opposite.
    Variadic(bool),
}

impl Intrinsic {
    /// The intrinsic that a function called `name` declares. An overloaded one may have any suffix, or none.
    pub fn find(name: impl AsRef<[u8]>) -> Option<Self> {
        let name = name.as_ref().strip_prefix(PREFIX.as_bytes())?;
        for end in std::iter::once(name.len()).chain(memchr::memrchr_iter(b'.', name)) {
            let Some(row) = Row::at_or_after(&name[..end]) else { continue };
            match row.name.as_bytes().strip_prefix(&name[..end]) {
                Some([]) => return Some(Self(row)).filter(|found| end == name.len() || found.is_overloaded()),
                // What is left is a family of intrinsics, so it does not end in a shorter one's suffix.
                Some([b'.', ..]) => return None,
                _ => {}
            }
        }
        None
    }

    /// Every intrinsic, in the order of their names.
    pub fn all() -> impl Iterator<Item = Self> {
        Row::all().map(Self)
    }

    /// Its name with neither `llvm.` nor a suffix, such as `memcpy`. `Display` adds the `llvm.`.
    pub fn name(self) -> &'static str {
        self.0.name
    }

    fn signature(self) -> Signature {
        Signature::parse(self.0.signature())
    }

    /// How many types choose its variant.
    pub fn overload_count(self) -> usize {
        self.signature().overload_count()
    }

    /// Whether it has variants for different types.
    pub fn is_overloaded(self) -> bool {
        self.overload_count() > 0
    }

    /// The overloads of the variant whose function type is `ty`.
    pub fn overloads(self, module: &Module, ty: TypeId) -> Result<Overloads, Mismatch> {
        self.signature().overloads(module, ty)
    }

    /// The function type of a variant, unless `overloads` are too few, too many or of the wrong kinds.
    pub fn function_type(self, module: &Module, overloads: &[TypeId]) -> Option<TypeId> {
        self.signature().instantiate(module, overloads)
    }

    /// The full name of a variant, such as `llvm.memcpy.p0.p0.i64`.
    ///
    /// A struct that has only a number has no spelling of its own, so a name with one ends in the first number that
    /// `module` does not use for another variant.
    pub fn mangled_name(self, module: &Module, overloads: &[TypeId]) -> Vec<u8> {
        let (mut name, mut ambiguous) = ([PREFIX, self.name()].concat().into_bytes(), false);
        for &ty in overloads {
            name.push(b'.');
            ambiguous |= mangle::append(&mut name, module, ty);
        }
        if !ambiguous {
            return name;
        }
        let ty = self.function_type(module, overloads);
        let is_free =
            |name: &Vec<u8>| module.find_global(name).is_none_or(|other| Some(module[other].value_type) == ty);
        (0u64..).map(|number| [&name, format!(".{number}").as_bytes()].concat()).find(is_free).unwrap_or_default()
    }

    /// The attributes of the variant whose function type is `ty`.
    pub fn attributes(self, module: &Module, ty: TypeId) -> AttrList {
        attributes::list(module, self.0.attributes(), ty)
    }

    /// The arguments that the printer explains in a comment. Few intrinsics have any.
    pub fn argument_notes(self) -> impl Iterator<Item = ArgumentNote> {
        self.0.attributes().filter_map(attributes::note)
    }

    /// The declaration of a variant, which is added if the module has none. `None` if `overloads` do not suit.
    pub fn declare(self, module: &mut Module, overloads: &[TypeId]) -> Option<GlobalId> {
        let (ty, name) = (self.function_type(module, overloads)?, self.mangled_name(module, overloads));
        if let Some(existing) = module.find_global(&name).filter(|&existing| module[existing].value_type == ty) {
            return Some(existing);
        }
        let function = GlobalKind::Function(Function { attrs: self.attributes(module, ty), ..Function::default() });
        Some(module.add_global_in(module.data_layout.program_space, name, ty, function))
    }
}

impl fmt::Display for Intrinsic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{PREFIX}{}", self.name())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::AttrKind;

    #[test]
    fn only_an_overloaded_intrinsic_takes_a_suffix() {
        let found = |name: &str| Intrinsic::find(name).map(Intrinsic::name);
        assert_eq!(found("llvm.memcpy.p0.p0.i64"), Some("memcpy"));
        assert_eq!(found("llvm.memcpy.inline.p0.p0.i64"), Some("memcpy.inline"));
        assert_eq!(found("llvm.trap"), Some("trap"));
        for name in ["llvm.trap.i32", "llvm.memcpy.element.i8", "memcpy", "llvm.", "llvm.zzz", "llvm.a"] {
            assert_eq!(found(name), None, "{name}");
        }
    }

    #[test]
    fn every_intrinsic_is_found_and_fits_its_own_type() {
        let module = Module::default();
        for intrinsic in Intrinsic::all() {
            assert_eq!(Intrinsic::find(intrinsic.to_string()), Some(intrinsic));
            if !intrinsic.is_overloaded() {
                let ty = intrinsic.function_type(&module, &[]).unwrap();
                assert_eq!(intrinsic.overloads(&module, ty), Ok(Overloads::new()), "{intrinsic}");
            }
        }
    }

    #[test]
    fn a_type_gives_its_overloads_or_its_first_fault() {
        let mut module = Module::default();
        let add = Intrinsic::find("llvm.sadd.with.overflow").unwrap();
        let (ints, bits) = (module.types.vector(4, TypeId::I32), module.types.vector(4, TypeId::I1));
        let result = module.types.structure(&[ints, bits]);
        let fit = |result, params: &[TypeId]| add.overloads(&module, module.types.function(result, params, false));
        assert_eq!(fit(result, &[ints, ints]).unwrap()[..], [ints]);
        assert_eq!(fit(result, &[ints, bits]), Err(Mismatch::Parameter(1)));
        assert_eq!(fit(result, &[ints]), Err(Mismatch::ParameterCount(2)));
        assert_eq!(fit(ints, &[ints, ints]), Err(Mismatch::Result));

        let declared = add.declare(&mut module, &[ints]).unwrap();
        assert_eq!(module.name(declared), b"llvm.sadd.with.overflow.v4i32");
        assert!(module.attrs[module[declared].function().unwrap().attrs.function].has(AttrKind::Speculatable));
        assert_eq!(add.declare(&mut module, &[ints]), Some(declared));
    }
}
