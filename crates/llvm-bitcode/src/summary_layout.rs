//! The records of a summary for link-time optimisation, and what their numbers are called in text.

/// The version of summaries that LLVM 22 writes.
pub const VERSION: u64 = 12;

/// A part of a field of flags: its name, its first bit, its width, and the words for its values if it has any.
pub type Bits = (&'static str, u32, u32, &'static [&'static str]);

const LINKAGES: [&str; 11] = [
    "external",
    "available_externally",
    "linkonce",
    "linkonce_odr",
    "weak",
    "weak_odr",
    "appending",
    "internal",
    "private",
    "extern_weak",
    "common",
];

pub const GLOBAL_FLAGS: [Bits; 7] = [
    ("linkage", 0, 4, &LINKAGES),
    ("visibility", 8, 2, &["default", "hidden", "protected"]),
    ("notEligibleToImport", 4, 1, &[]),
    ("live", 5, 1, &[]),
    ("dsoLocal", 6, 1, &[]),
    ("canAutoHide", 7, 1, &[]),
    ("importType", 10, 1, &["definition", "declaration"]),
];

pub const FUNCTION_FLAGS: [Bits; 10] = [
    ("readNone", 0, 1, &[]),
    ("readOnly", 1, 1, &[]),
    ("noRecurse", 2, 1, &[]),
    ("returnDoesNotAlias", 3, 1, &[]),
    ("noInline", 4, 1, &[]),
    ("alwaysInline", 5, 1, &[]),
    ("noUnwind", 6, 1, &[]),
    ("mayThrow", 7, 1, &[]),
    ("hasUnknownCall", 8, 1, &[]),
    ("mustBeUnreachable", 9, 1, &[]),
];

/// The last is shown only for a table of virtual functions.
pub const VARIABLE_FLAGS: [Bits; 4] =
    [("readonly", 0, 1, &[]), ("writeonly", 1, 1, &[]), ("constant", 2, 1, &[]), ("vcall_visibility", 3, 2, &[])];

/// These are shown only when they are not zero.
pub const PROFILED_CALL: [Bits; 2] =
    [("hotness", 0, 3, &["unknown", "cold", "none", "hot", "critical"]), ("tail", 3, 1, &[])];
pub const WEIGHTED_CALL: [Bits; 2] = [("relbf", 0, 28, &[]), ("tail", 28, 1, &[])];

pub const ALLOCATION_KINDS: &[&str] = &["none", "notcold", "cold", "", "hot"];
pub const TYPE_TEST_KINDS: &[&str] = &["unsat", "byteArray", "inline", "single", "allOnes", "unknown"];
pub const DEVIRTUALISATION_KINDS: &[&str] = &["indir", "singleImpl", "branchFunnel"];
pub const BY_ARGUMENT_KINDS: &[&str] = &["indir", "uniformRetVal", "uniqueRetVal", "virtualConstProp"];

/// The numbers of a type test after its kind. All but the first are shown only when they are not zero.
pub const TYPE_TEST_NUMBERS: [&str; 5] = ["sizeM1BitWidth", "alignLog2", "sizeM1", "bitMask", "inlineBits"];

/// The lists of `typeIdInfo`, in the order of their records' codes, from `TYPE_TESTS` on.
pub const TYPE_USES: [&str; 5] = [
    "typeTests",
    "typeTestAssumeVCalls",
    "typeCheckedLoadVCalls",
    "typeTestAssumeConstVCalls",
    "typeCheckedLoadConstVCalls",
];
