//! What readers map while they read, as the model cannot hold it.

use irloom_llvm_ir::attribute::{Access, Location, Memory};
use irloom_llvm_ir::{ConstId, Expr, Linkage, Module, Opcode, Ordering, TypeId};

/// What stands for the linkage that `word` spelled, if that is gone.
pub fn old_linkage(word: &[u8]) -> Option<Linkage> {
    match word {
        b"linker_private" | b"linker_private_weak" => Some(Linkage::Private),
        b"linker_private_weak_def_auto" | b"linkonce_odr_auto_hide" => Some(Linkage::LinkOnceOdr),
        _ => None,
    }
}

/// An attribute of functions that `memory(…)` replaced. Those of one function intersect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each is named for its keyword")]
pub enum OldAttribute {
    ReadNone,
    ReadOnly,
    WriteOnly,
    ArgMemOnly,
    InaccessibleMemOnly,
    InaccessibleMemOrArgMemOnly,
}

impl OldAttribute {
    /// The attribute that `word` spelled.
    #[inline]
    pub fn from_keyword(word: &[u8]) -> Option<Self> {
        Some(match word {
            b"readnone" => Self::ReadNone,
            b"readonly" => Self::ReadOnly,
            b"writeonly" => Self::WriteOnly,
            b"argmemonly" => Self::ArgMemOnly,
            b"inaccessiblememonly" => Self::InaccessibleMemOnly,
            b"inaccessiblemem_or_argmemonly" => Self::InaccessibleMemOrArgMemOnly,
            _ => return None,
        })
    }

    /// The most that it lets a function do.
    pub const fn memory(self) -> Memory {
        const NONE: Memory = Memory::everywhere(Access::None);
        match self {
            Self::ReadNone => NONE,
            Self::ReadOnly => Memory::everywhere(Access::Read),
            Self::WriteOnly => Memory::everywhere(Access::Write),
            Self::ArgMemOnly => NONE.with(Location::Argument, Access::ReadWrite),
            Self::InaccessibleMemOnly => NONE.with(Location::Inaccessible, Access::ReadWrite),
            Self::InaccessibleMemOrArgMemOnly => {
                Self::ArgMemOnly.memory().with(Location::Inaccessible, Access::ReadWrite)
            }
        }
    }
}

/// The ordering of failure of a `cmpxchg` that gives only one: the same, without its release.
pub const fn implied_failure_ordering(success: Ordering) -> Ordering {
    match success {
        Ordering::Release => Ordering::Monotonic,
        Ordering::AcqRel => Ordering::Acquire,
        other => other,
    }
}

/// What stands for a constant `bitcast` between address spaces, if this is one: the way through an integer.
pub fn pointer_cast_across_spaces(module: &Module, opcode: Opcode, value: ConstId, to: TypeId) -> Option<ConstId> {
    let (constants, types) = (&module.constants, &module.types);
    if opcode != Opcode::BitCast || types.address_space(constants[value].ty)? == types.address_space(to)? {
        return None;
    }
    let number = constants.expr(types, TypeId::I64, Expr::new(Opcode::PtrToInt, &[value]));
    Some(constants.expr(types, to, Expr::new(Opcode::IntToPtr, &[number])))
}

/// The arguments of inline assembly with these constraints that are indirect, and so need `elementtype`.
pub fn pointers_needing_element_type(constraints: &[u8]) -> impl Iterator<Item = usize> {
    let is_indirect = |constraint: &[u8]| constraint.strip_prefix(b"=").unwrap_or(constraint).starts_with(b"*");
    let has_argument =
        move |constraint: &&[u8]| is_indirect(constraint) || !matches!(constraint.first(), Some(b'=' | b'~' | b'!'));
    let arguments = constraints.split(|&byte| byte == b',').filter(has_argument).enumerate();
    arguments.filter(move |(_, constraint)| is_indirect(constraint)).map(|(position, _)| position)
}

/// The argument of the intrinsic `name` that needs `elementtype`, if one does.
pub fn intrinsic_pointer_needing_element_type(name: &[u8]) -> Option<usize> {
    const POINTERS: [(&str, usize); 10] = [
        ("preserve.array.access.index", 0),
        ("preserve.struct.access.index", 0),
        ("aarch64.ldaxr.", 0),
        ("aarch64.ldxr.", 0),
        ("aarch64.stlxr.", 1),
        ("aarch64.stxr.", 1),
        ("arm.ldaex.", 0),
        ("arm.ldrex.", 0),
        ("arm.stlex.", 1),
        ("arm.strex.", 1),
    ];
    let name = name.strip_prefix(b"llvm.")?;
    POINTERS.iter().find(|row| name.starts_with(row.0.as_bytes())).map(|row| row.1)
}
