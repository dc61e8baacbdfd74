//! The numbers of blocks and records, and how flags and operations are numbered in them.

use irloom_llvm_ir::{Flags, Opcode};

macro_rules! numbers {
    ($($(#[$doc:meta])* $module:ident { $($name:ident = $number:literal,)* })*) => {$(
        $(#[$doc])*
        pub mod $module {
            $(#[doc = concat!("Number ", $number, ".")] pub const $name: u32 = $number;)*

            /// The name of `number`, if it is known.
            pub const fn name(number: u32) -> Option<&'static str> {
                match number {
                    $($number => Some(stringify!($name)),)*
                    _ => None,
                }
            }
        }
    )*};
}

numbers! {
    /// Kinds of block.
    block {
        INFO = 0, MODULE = 8, ATTRIBUTES = 9, ATTRIBUTE_GROUPS = 10, CONSTANTS = 11, FUNCTION = 12, IDENTIFICATION = 13,
        NAMES = 14, METADATA = 15, ATTACHMENTS = 16, TYPES = 17, USE_LISTS = 18, MODULE_PATHS = 19, SUMMARY = 20,
        BUNDLE_TAGS = 21, METADATA_KINDS = 22, STRING_TABLE = 23, FULL_LTO_SUMMARY = 24, SYMBOL_TABLE = 25, SYNC_SCOPES = 26,
    }
    /// Records of the identification block.
    identification {
        PRODUCER = 1, EPOCH = 2,
    }
    /// Records of the module block.
    module {
        VERSION = 1, TRIPLE = 2, DATA_LAYOUT = 3, ASM = 4, SECTION = 5, DEPENDENT_LIBRARY = 6, VARIABLE = 7, FUNCTION = 8,
        OLD_ALIAS = 9, GC = 11, COMDAT = 12, NAMES_OFFSET = 13, ALIAS = 14, METADATA_COUNT = 15, SOURCE_FILENAME = 16,
        HASH = 17, IFUNC = 18,
    }
    /// Records of the two blocks of attributes.
    attribute {
        OLD_LIST = 1, LIST = 2, GROUP = 3,
    }
    /// What comes first in each attribute of a group.
    attribute_form {
        FLAG = 0, INT = 1, KEY = 3, KEY_AND_VALUE = 4, MISSING_TYPE = 5, TYPE = 6, RANGE = 7, RANGES = 8,
    }
    /// Records of the block of types.
    ty {
        COUNT = 1, VOID = 2, FLOAT = 3, DOUBLE = 4, LABEL = 5, OPAQUE = 6, INT = 7, TYPED_POINTER = 8, OLD_FUNCTION = 9,
        HALF = 10, ARRAY = 11, VECTOR = 12, X86_FP80 = 13, FP128 = 14, PPC_FP128 = 15, METADATA = 16, X86_MMX = 17,
        STRUCT = 18, NAME = 19, NAMED_STRUCT = 20, FUNCTION = 21, TOKEN = 22, BFLOAT = 23, X86_AMX = 24, POINTER = 25,
        TARGET = 26,
    }
    /// Records of a block of names.
    name {
        VALUE = 1, BLOCK = 2, FUNCTION = 3, COMBINED = 5,
    }
    /// Records of the block of paths of modules, which goes with a combined summary.
    module_path {
        PATH = 1, HASH = 2,
    }
    /// Records of a summary.
    summary {
        FUNCTION = 1, PROFILED_FUNCTION = 2, VARIABLE = 3, COMBINED_FUNCTION = 4, COMBINED_PROFILED_FUNCTION = 5,
        COMBINED_VARIABLE = 6, ALIAS = 7, COMBINED_ALIAS = 8, ORIGINAL_NAME = 9, VERSION = 10, TYPE_TESTS = 11,
        ASSUMED_CALLS = 12, CHECKED_CALLS = 13, ASSUMED_CONSTANT_CALL = 14, CHECKED_CONSTANT_CALL = 15, GUID = 16,
        CFI_DEFINITIONS = 17, CFI_DECLARATIONS = 18, WEIGHTED_FUNCTION = 19, FLAGS = 20, TYPE = 21, COMPATIBLE_VTABLES = 22,
        VTABLE = 23, BLOCK_COUNT = 24, PARAMETERS = 25, CALL_SITE = 26, ALLOCATION = 27, COMBINED_CALL_SITE = 28,
        COMBINED_ALLOCATION = 29, STACK_IDS = 30, CONTEXT_IDS = 31, CONTEXTS = 32, BARE_ALLOCATION = 33,
    }
    /// Records of a block of use-list orders.
    use_list {
        VALUE = 1, BLOCK = 2,
    }
    /// Records of the blocks of metadata, kinds and attachments.
    metadata {
        OLD_STRING = 1, VALUE = 2, TUPLE = 3, NAME = 4, DISTINCT_TUPLE = 5, KIND = 6, LOCATION = 7, OLD_TUPLE = 8,
        OLD_LOCAL_TUPLE = 9, NAMED_NODE = 10, ATTACHMENT = 11, GENERIC = 12, SUBRANGE = 13, ENUMERATOR = 14, BASIC_TYPE = 15,
        FILE = 16, DERIVED_TYPE = 17, COMPOSITE_TYPE = 18, SUBROUTINE_TYPE = 19, COMPILE_UNIT = 20, SUBPROGRAM = 21,
        LEXICAL_BLOCK = 22, LEXICAL_BLOCK_FILE = 23, NAMESPACE = 24, TEMPLATE_TYPE = 25, TEMPLATE_VALUE = 26,
        GLOBAL_VARIABLE = 27, LOCAL_VARIABLE = 28, EXPRESSION = 29, OBJC_PROPERTY = 30, IMPORTED_ENTITY = 31, MODULE = 32,
        MACRO = 33, MACRO_FILE = 34, STRINGS = 35, GLOBAL_ATTACHMENT = 36, GLOBAL_VARIABLE_EXPRESSION = 37, INDEX_OFFSET = 38,
        INDEX = 39, LABEL = 40, STRING_TYPE = 41, COMMON_BLOCK = 44, GENERIC_SUBRANGE = 45, ARG_LIST = 46, ASSIGN_ID = 47,
        SUBRANGE_TYPE = 48, FIXED_POINT_TYPE = 49,
    }
    /// Records of a block of constants.
    constant {
        SET_TYPE = 1, ZERO = 2, UNDEF = 3, INT = 4, WIDE_INT = 5, FLOAT = 6, AGGREGATE = 7, STRING = 8, C_STRING = 9,
        BINARY = 10, CAST = 11, OLD_GEP = 12, SELECT = 13, EXTRACT_ELEMENT = 14, INSERT_ELEMENT = 15, SHUFFLE = 16,
        COMPARE = 17, OLDEST_ASM = 18, RESIZING_SHUFFLE = 19, OLD_INBOUNDS_GEP = 20, BLOCK_ADDRESS = 21, DATA = 22,
        OLDER_ASM = 23, OLD_IN_RANGE_GEP = 24, UNARY = 25, POISON = 26, DSO_LOCAL_EQUIVALENT = 27, OLD_ASM = 28, NO_CFI = 29,
        ASM = 30, IN_RANGE_GEP = 31, GEP = 32, OLD_PTRAUTH = 33, PTRAUTH = 34,
    }
    /// Records of a function's block.
    function {
        BLOCK_COUNT = 1, BINARY = 2, CAST = 3, OLD_GEP = 4, OLD_SELECT = 5, EXTRACT_ELEMENT = 6, INSERT_ELEMENT = 7,
        SHUFFLE = 8, OLD_COMPARE = 9, RET = 10, BR = 11, SWITCH = 12, INVOKE = 13, UNREACHABLE = 15, PHI = 16, ALLOCA = 19,
        LOAD = 20, VA_ARG = 23, OLD_STORE = 24, EXTRACT_VALUE = 26, INSERT_VALUE = 27, COMPARE = 28, SELECT = 29,
        OLD_INBOUNDS_GEP = 30, INDIRECT_BR = 31, SAME_LOCATION = 33, CALL = 34, LOCATION = 35, FENCE = 36, OLD_CMPXCHG = 37,
        OLD_ATOMICRMW = 38, RESUME = 39, OLD_LANDING_PAD = 40, ATOMIC_LOAD = 41, OLD_ATOMIC_STORE = 42, GEP = 43, STORE = 44,
        ATOMIC_STORE = 45, CMPXCHG = 46, LANDING_PAD = 47, CLEANUP_RET = 48, CATCH_RET = 49, CATCH_PAD = 50,
        CLEANUP_PAD = 51, CATCH_SWITCH = 52, BUNDLE = 55, UNARY = 56, CALL_BR = 57, FREEZE = 58, ATOMICRMW = 59,
        BLOCK_ADDRESS_USERS = 60, RECORD_VALUE = 61, RECORD_DECLARE = 62, RECORD_ASSIGN = 63, RECORD_PLAIN_VALUE = 64,
        RECORD_LABEL = 65, RECORD_DECLARE_VALUE = 66,
    }
}

/// The types that are a bare record, by its code.
pub(crate) const SIMPLE_TYPES: [(u32, irloom_llvm_ir::TypeId); 12] = {
    use irloom_llvm_ir::TypeId as T;
    [
        (ty::VOID, T::VOID),
        (ty::HALF, T::HALF),
        (ty::BFLOAT, T::BFLOAT),
        (ty::FLOAT, T::FLOAT),
        (ty::DOUBLE, T::DOUBLE),
        (ty::X86_FP80, T::X86_FP80),
        (ty::FP128, T::FP128),
        (ty::PPC_FP128, T::PPC_FP128),
        (ty::LABEL, T::LABEL),
        (ty::METADATA, T::METADATA),
        (ty::TOKEN, T::TOKEN),
        (ty::X86_AMX, T::X86_AMX),
    ]
};

/// The bits of a call's second field.
pub(crate) mod call_bit {
    pub const TAIL: u64 = 1;
    pub const MUST_TAIL: u64 = 1 << 14;
    pub const EXPLICIT_TYPE: u64 = 1 << 15;
    pub const NO_TAIL: u64 = 1 << 16;
    pub const HAS_FLAGS: u64 = 1 << 17;
    /// `invoke` has this in place of `EXPLICIT_TYPE`, and its convention from the first bit on.
    pub const INVOKE_EXPLICIT_TYPE: u64 = 1 << 13;
}

/// The bits of an `alloca`'s field of alignment.
pub(crate) mod alloca_bit {
    pub const INALLOCA: u64 = 1 << 5;
    pub const EXPLICIT_TYPE: u64 = 1 << 6;
    pub const SWIFTERROR: u64 = 1 << 7;
}

/// What comes before metadata among the inputs of a bundle.
pub(crate) const BUNDLE_METADATA: u64 = 0x8000_0000;

/// The top byte of `memory(…)` since `errnomem` has had bits of its own.
pub(crate) const MEMORY_VERSION: u64 = 1 << 56;

/// By code: the operation on integers, and that on floating-point numbers.
pub(crate) const BINARY: [[Opcode; 2]; 13] = {
    use Opcode::*;
    [
        [Add, FAdd],
        [Sub, FSub],
        [Mul, FMul],
        [UDiv; 2],
        [SDiv, FDiv],
        [URem; 2],
        [SRem, FRem],
        [Shl; 2],
        [LShr; 2],
        [AShr; 2],
        [And; 2],
        [Or; 2],
        [Xor; 2],
    ]
};

pub(crate) fn binary_code(opcode: Opcode) -> u64 {
    BINARY.iter().position(|pair| pair.contains(&opcode)).unwrap_or(0) as u64
}

/// The casts are declared in the order of their codes.
pub(crate) fn cast(code: u64) -> Option<Opcode> {
    Opcode::from_code(code.checked_add(Opcode::Trunc as u64)?).filter(|opcode| opcode.is_cast())
}

pub(crate) fn cast_code(opcode: Opcode) -> u64 {
    opcode as u64 - Opcode::Trunc as u64
}

/// The flag of each bit, from the lowest on. The first of floating point is the old "all of them".
fn flag_bits(opcode: Opcode) -> &'static [Flags] {
    const FLOAT: [Flags; 8] =
        [Flags::FAST, Flags::NNAN, Flags::NINF, Flags::NSZ, Flags::ARCP, Flags::CONTRACT, Flags::AFN, Flags::REASSOC];
    const ADDRESS: [Flags; 3] = [Flags::INBOUNDS.union(Flags::NUSW), Flags::NUSW, Flags::NUW];
    match opcode.allowed_flags() {
        Flags::FAST => &FLOAT,
        Flags::EXACT => &[Flags::EXACT],
        Flags::DISJOINT => &[Flags::DISJOINT],
        Flags::NNEG => &[Flags::NNEG],
        Flags::SAMESIGN => &[Flags::SAMESIGN],
        allowed if allowed.contains(Flags::INBOUNDS) => &ADDRESS,
        allowed if allowed.contains(Flags::NSW) => &[Flags::NUW, Flags::NSW],
        _ => &[],
    }
}

#[inline]
pub(crate) fn decode_flags(opcode: Opcode, bits: u64) -> Flags {
    let flags = if bits == 0 { &[] } else { flag_bits(opcode) };
    flags.iter().enumerate().filter(|&(bit, _)| bits >> bit & 1 == 1).fold(Flags::empty(), |all, (_, &flag)| all | flag)
}

#[inline]
pub(crate) fn encode_flags(opcode: Opcode, flags: Flags) -> u64 {
    let bits = if flags.is_empty() { &[] } else { flag_bits(opcode) };
    bits.iter()
        .enumerate()
        .filter(|&(_, &flag)| flag != Flags::FAST && flags.contains(flag))
        .map(|(bit, _)| 1 << bit)
        .sum()
}

/// A signed number has its sign in the lowest bit, below its magnitude.
#[inline]
pub(crate) fn decode_signed(field: u64) -> i64 {
    match field {
        1 => i64::MIN,
        _ if field & 1 == 1 => -((field >> 1) as i64),
        _ => (field >> 1) as i64,
    }
}

#[inline]
pub(crate) fn encode_signed(value: i64) -> u64 {
    value.unsigned_abs() << 1 | u64::from(value < 0)
}
