//! The table of attribute keywords.

/// What follows an attribute's keyword.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Payload {
    /// Nothing.
    Flag,
    /// Something that is kept as a number.
    Int,
    /// A type.
    Type,
    /// A range of integers.
    Range,
    /// A list of ranges of offsets.
    Ranges,
}

bitflags::bitflags! {
    /// Where an attribute may stand.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Positions: u8 {
        /// On a function or a call as a whole.
        const FUNCTION = 1;
        /// On a parameter or an argument.
        const PARAM = 2;
        /// On a result.
        const RESULT = 4;
    }
}

macro_rules! attributes {
    ($($name:ident = $code:literal => $text:literal, $payload:ident, $($position:ident)|+;)*) => {
        keywords! {
            /// An attribute other than a string, numbered as in bitcode.
            AttrKind { $($name = $code => $text,)* }
        }

        impl AttrKind {
            /// What follows its keyword.
            #[inline]
            pub const fn payload(self) -> Payload {
                match self {
                    $(Self::$name => Payload::$payload,)*
                }
            }

            /// Where it may stand.
            #[inline]
            pub const fn positions(self) -> Positions {
                match self {
                    $(Self::$name => Positions::empty()$(.union(Positions::$position))+,)*
                }
            }

            /// Its row in the table.
            pub(super) const fn rank(self) -> u8 {
                enum Row {
                    $($name,)*
                }
                match self {
                    $(Self::$name => Row::$name as u8,)*
                }
            }
        }
    };
}

impl AttrKind {
    /// Its bit in [`AttrSet::kinds`](super::AttrSet::kinds).
    #[inline]
    pub const fn bit(self) -> u128 {
        1 << self as u8
    }

    /// The bits of all of `kinds`.
    pub const fn mask(kinds: &[Self]) -> u128 {
        match kinds {
            [first, rest @ ..] => first.bit() | Self::mask(rest),
            [] => 0,
        }
    }
}

// In the order in which they are printed.
attributes! {
    AllocAlign = 80 => "allocalign", Flag, PARAM;
    AllocatedPointer = 81 => "allocptr", Flag, PARAM;
    AlwaysInline = 2 => "alwaysinline", Flag, FUNCTION;
    Builtin = 35 => "builtin", Flag, FUNCTION;
    Cold = 36 => "cold", Flag, FUNCTION;
    Convergent = 43 => "convergent", Flag, FUNCTION;
    CoroDestroyOnlyWhenComplete = 90 => "coro_only_destroy_when_complete", Flag, FUNCTION;
    CoroElideSafe = 98 => "coro_elide_safe", Flag, FUNCTION;
    DeadOnReturn = 103 => "dead_on_return", Flag, PARAM;
    DeadOnUnwind = 91 => "dead_on_unwind", Flag, PARAM;
    DisableSanitizerInstrumentation = 78 => "disable_sanitizer_instrumentation", Flag, FUNCTION;
    FnRetThunkExtern = 84 => "fn_ret_thunk_extern", Flag, FUNCTION;
    Hot = 72 => "hot", Flag, FUNCTION;
    HybridPatchable = 95 => "hybrid_patchable", Flag, FUNCTION;
    ImmArg = 60 => "immarg", Flag, PARAM;
    InReg = 5 => "inreg", Flag, PARAM | RESULT;
    InlineHint = 4 => "inlinehint", Flag, FUNCTION;
    JumpTable = 40 => "jumptable", Flag, FUNCTION;
    MinSize = 6 => "minsize", Flag, FUNCTION;
    MustProgress = 70 => "mustprogress", Flag, FUNCTION;
    Naked = 7 => "naked", Flag, FUNCTION;
    Nest = 8 => "nest", Flag, PARAM;
    NoAlias = 9 => "noalias", Flag, PARAM | RESULT;
    NoBuiltin = 10 => "nobuiltin", Flag, FUNCTION;
    NoCallback = 71 => "nocallback", Flag, FUNCTION;
    NoCfCheck = 56 => "nocf_check", Flag, FUNCTION;
    NoCreateUndefOrPoison = 105 => "nocreateundeforpoison", Flag, FUNCTION;
    NoDivergenceSource = 100 => "nodivergencesource", Flag, FUNCTION;
    NoDuplicate = 12 => "noduplicate", Flag, FUNCTION;
    NoExt = 99 => "noext", Flag, PARAM | RESULT;
    NoFree = 62 => "nofree", Flag, FUNCTION | PARAM;
    NoImplicitFloat = 13 => "noimplicitfloat", Flag, FUNCTION;
    NoInline = 14 => "noinline", Flag, FUNCTION;
    NoMerge = 66 => "nomerge", Flag, FUNCTION;
    NoProfile = 73 => "noprofile", Flag, FUNCTION;
    NoRecurse = 48 => "norecurse", Flag, FUNCTION;
    NoRedZone = 16 => "noredzone", Flag, FUNCTION;
    NoReturn = 17 => "noreturn", Flag, FUNCTION;
    NoSanitizeBounds = 79 => "nosanitize_bounds", Flag, FUNCTION;
    NoSanitizeCoverage = 76 => "nosanitize_coverage", Flag, FUNCTION;
    NoSync = 63 => "nosync", Flag, FUNCTION;
    NoUndef = 68 => "noundef", Flag, PARAM | RESULT;
    NoUnwind = 18 => "nounwind", Flag, FUNCTION;
    NonLazyBind = 15 => "nonlazybind", Flag, FUNCTION;
    NonNull = 39 => "nonnull", Flag, PARAM | RESULT;
    NullPointerIsValid = 67 => "null_pointer_is_valid", Flag, FUNCTION;
    OptForFuzzing = 57 => "optforfuzzing", Flag, FUNCTION;
    OptimizeForDebugging = 88 => "optdebug", Flag, FUNCTION;
    OptimizeForSize = 19 => "optsize", Flag, FUNCTION;
    OptimizeNone = 37 => "optnone", Flag, FUNCTION;
    PresplitCoroutine = 83 => "presplitcoroutine", Flag, FUNCTION;
    ReadNone = 20 => "readnone", Flag, PARAM;
    ReadOnly = 21 => "readonly", Flag, PARAM;
    Returned = 22 => "returned", Flag, PARAM;
    ReturnsTwice = 23 => "returns_twice", Flag, FUNCTION;
    SExt = 24 => "signext", Flag, PARAM | RESULT;
    SafeStack = 44 => "safestack", Flag, FUNCTION;
    SanitizeAddress = 30 => "sanitize_address", Flag, FUNCTION;
    SanitizeAllocToken = 104 => "sanitize_alloc_token", Flag, FUNCTION;
    SanitizeHWAddress = 55 => "sanitize_hwaddress", Flag, FUNCTION;
    SanitizeMemTag = 64 => "sanitize_memtag", Flag, FUNCTION;
    SanitizeMemory = 32 => "sanitize_memory", Flag, FUNCTION;
    SanitizeNumericalStability = 93 => "sanitize_numerical_stability", Flag, FUNCTION;
    SanitizeRealtime = 96 => "sanitize_realtime", Flag, FUNCTION;
    SanitizeRealtimeBlocking = 97 => "sanitize_realtime_blocking", Flag, FUNCTION;
    SanitizeThread = 31 => "sanitize_thread", Flag, FUNCTION;
    SanitizeType = 101 => "sanitize_type", Flag, FUNCTION;
    ShadowCallStack = 58 => "shadowcallstack", Flag, FUNCTION;
    SkipProfile = 85 => "skipprofile", Flag, FUNCTION;
    Speculatable = 53 => "speculatable", Flag, FUNCTION;
    SpeculativeLoadHardening = 59 => "speculative_load_hardening", Flag, FUNCTION;
    StackProtect = 26 => "ssp", Flag, FUNCTION;
    StackProtectReq = 27 => "sspreq", Flag, FUNCTION;
    StackProtectStrong = 28 => "sspstrong", Flag, FUNCTION;
    StrictFP = 54 => "strictfp", Flag, FUNCTION;
    SwiftAsync = 75 => "swiftasync", Flag, PARAM;
    SwiftError = 47 => "swifterror", Flag, PARAM;
    SwiftSelf = 46 => "swiftself", Flag, PARAM;
    WillReturn = 61 => "willreturn", Flag, FUNCTION;
    Writable = 89 => "writable", Flag, PARAM;
    WriteOnly = 52 => "writeonly", Flag, PARAM;
    ZExt = 34 => "zeroext", Flag, PARAM | RESULT;
    ByRef = 69 => "byref", Type, PARAM;
    ByVal = 3 => "byval", Type, PARAM;
    ElementType = 77 => "elementtype", Type, PARAM;
    InAlloca = 38 => "inalloca", Type, PARAM;
    Preallocated = 65 => "preallocated", Type, FUNCTION | PARAM;
    StructRet = 29 => "sret", Type, PARAM;
    Alignment = 1 => "align", Int, PARAM | RESULT;
    AllocKind = 82 => "allockind", Int, FUNCTION;
    AllocSize = 51 => "allocsize", Int, FUNCTION;
    Captures = 102 => "captures", Int, PARAM;
    Dereferenceable = 41 => "dereferenceable", Int, PARAM | RESULT;
    DereferenceableOrNull = 42 => "dereferenceable_or_null", Int, PARAM | RESULT;
    Memory = 86 => "memory", Int, FUNCTION;
    NoFPClass = 87 => "nofpclass", Int, PARAM | RESULT;
    StackAlignment = 25 => "alignstack", Int, FUNCTION | PARAM | RESULT;
    UWTable = 33 => "uwtable", Int, FUNCTION;
    VScaleRange = 74 => "vscale_range", Int, FUNCTION;
    Range = 92 => "range", Range, PARAM | RESULT;
    Initializes = 94 => "initializes", Ranges, PARAM;
}
