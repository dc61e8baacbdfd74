//! The kinds of attachment, such as `!dbg` and `!tbaa`.

use crate::NodeId;
use irloom_base::Interner;

id! {
    /// A kind of attachment. Attachments are printed in the order of these ids: LLVM's own kinds first, and then
    /// the others as the file first mentions them.
    KindId
}

/// `!kind !node`, on an instruction or a global.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Attachment {
    /// What the node says about its owner.
    pub kind: KindId,
    /// The node.
    pub node: NodeId,
}

macro_rules! fixed_kinds {
    ($($name:ident = $code:literal => $text:literal,)*) => {
        impl KindId {
            $(#[doc = concat!("`!", $text, "`")] pub const $name: Self = Self($code);)*

            /// The kind called `name`, if every module has it.
            #[inline]
            pub fn fixed(name: &[u8]) -> Option<Self> {
                $(const $name: &[u8] = $text.as_bytes();)*
                match name {
                    $($name => Some(Self::$name),)*
                    _ => None,
                }
            }
        }

        const FIXED: &[&str] = &[$($text),*];
    };
}

fixed_kinds! {
    DBG = 0 => "dbg",
    TBAA = 1 => "tbaa",
    PROF = 2 => "prof",
    FPMATH = 3 => "fpmath",
    RANGE = 4 => "range",
    TBAA_STRUCT = 5 => "tbaa.struct",
    INVARIANT_LOAD = 6 => "invariant.load",
    ALIAS_SCOPE = 7 => "alias.scope",
    NOALIAS = 8 => "noalias",
    NONTEMPORAL = 9 => "nontemporal",
    MEM_PARALLEL_LOOP_ACCESS = 10 => "llvm.mem.parallel_loop_access",
    NONNULL = 11 => "nonnull",
    DEREFERENCEABLE = 12 => "dereferenceable",
    DEREFERENCEABLE_OR_NULL = 13 => "dereferenceable_or_null",
    MAKE_IMPLICIT = 14 => "make.implicit",
    UNPREDICTABLE = 15 => "unpredictable",
    INVARIANT_GROUP = 16 => "invariant.group",
    ALIGN = 17 => "align",
    LOOP = 18 => "llvm.loop",
    TYPE = 19 => "type",
    SECTION_PREFIX = 20 => "section_prefix",
    ABSOLUTE_SYMBOL = 21 => "absolute_symbol",
    ASSOCIATED = 22 => "associated",
    CALLEES = 23 => "callees",
    IRR_LOOP = 24 => "irr_loop",
    ACCESS_GROUP = 25 => "llvm.access.group",
    CALLBACK = 26 => "callback",
    PRESERVE_ACCESS_INDEX = 27 => "llvm.preserve.access.index",
    VCALL_VISIBILITY = 28 => "vcall_visibility",
    NOUNDEF = 29 => "noundef",
    ANNOTATION = 30 => "annotation",
    NOSANITIZE = 31 => "nosanitize",
    FUNC_SANITIZE = 32 => "func_sanitize",
    EXCLUDE = 33 => "exclude",
    MEMPROF = 34 => "memprof",
    CALLSITE = 35 => "callsite",
    KCFI_TYPE = 36 => "kcfi_type",
    PCSECTIONS = 37 => "pcsections",
    ASSIGN_ID = 38 => "DIAssignID",
    CORO_OUTSIDE_FRAME = 39 => "coro.outside.frame",
    MMRA = 40 => "mmra",
    NOALIAS_ADDRSPACE = 41 => "noalias.addrspace",
    CALLEE_TYPE = 42 => "callee_type",
    NOFREE = 43 => "nofree",
    CAPTURES = 44 => "captures",
    ALLOC_TOKEN = 45 => "alloc_token",
    IMPLICIT_REF = 46 => "implicit.ref",
}

/// The kinds of attachment that a module knows.
#[derive(Clone, Debug, Default)]
pub struct Kinds(Interner<Box<[u8]>>);

impl Kinds {
    /// The id of the kind called `name`, which has no `!`.
    #[inline]
    pub fn intern(&self, name: &[u8]) -> KindId {
        KindId::fixed(name).unwrap_or_else(|| KindId(FIXED.len() as u32 + self.0.intern(name)))
    }

    /// The id of the kind called `name`, if the module knows it.
    pub fn find(&self, name: &[u8]) -> Option<KindId> {
        KindId::fixed(name)
            .or_else(|| Some(KindId(FIXED.len() as u32 + self.0.find_by(name, |known| **known == *name)?)))
    }

    /// The name of a kind, without the `!`.
    #[inline]
    pub fn name(&self, kind: KindId) -> &[u8] {
        FIXED.get(kind.0 as usize).map_or_else(|| &**self.0.get(kind.0 - FIXED.len() as u32), |name| name.as_bytes())
    }

    /// Every kind, in order.
    pub fn iter(&self) -> impl Iterator<Item = KindId> + use<> {
        (0..(FIXED.len() + self.0.len()) as u32).map(KindId)
    }
}

impl KindId {
    /// Whether every module has this kind, under this id.
    #[inline]
    pub fn is_fixed(self) -> bool {
        (self.0 as usize) < FIXED.len()
    }
}
