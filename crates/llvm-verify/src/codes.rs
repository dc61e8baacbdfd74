//! The stable name of each kind of error. `docs/errors.md` lists them for users.

/// What the codes of errors in debug info start with.
pub const DEBUG_PREFIX: &str = "debug-";

macro_rules! codes {
    ($($name:ident => $text:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Code {
            $($name,)*
        }

        /// The code of every error that the verifier reports.
        pub const CODES: &[&str] = &[$($text),*];
    };
}

impl Code {
    pub fn name(self) -> &'static str {
        CODES[self as usize]
    }
}

codes! {
    Linkage => "bad-linkage",
    Comdat => "bad-comdat",
    GlobalType => "global-type",
    Alias => "bad-alias",
    IFunc => "bad-ifunc",
    SpecialGlobal => "special-global",
    Constant => "bad-constant",
    FunctionType => "function-type",
    Convention => "calling-convention",

    AttributePosition => "attribute-position",
    AttributeType => "attribute-type",
    AttributeConflict => "attribute-conflict",
    AttributeValue => "attribute-value",

    Terminator => "bad-terminator",
    EntryBlock => "entry-block",
    Dominance => "not-dominated",
    Phi => "bad-phi",
    Operand => "bad-operand",
    OperandType => "operand-type",
    ResultType => "result-type",
    ReturnType => "return-type",
    Cast => "bad-cast",
    Index => "bad-index",
    Flags => "bad-flags",
    SwitchCase => "switch-case",
    Unsized => "unsized-type",
    Alloca => "bad-alloca",
    Atomic => "bad-atomic",
    SwiftError => "bad-swifterror",

    Call => "bad-call",
    Bundle => "bad-bundle",
    InlineAsm => "bad-inline-asm",
    MustTail => "bad-musttail",
    Preallocated => "bad-preallocated",
    Pad => "bad-pad",
    Unwind => "bad-unwind",
    Convergence => "bad-convergence",

    IntrinsicSignature => "intrinsic-signature",
    IntrinsicArgument => "intrinsic-argument",
    IntrinsicUse => "intrinsic-use",
    Statepoint => "bad-statepoint",

    AttachmentPlace => "metadata-place",
    Metadata => "bad-metadata",
    Range => "bad-range",
    Profile => "bad-profile",
    Tbaa => "bad-tbaa",
    AliasScope => "bad-alias-scope",
    ModuleFlag => "bad-module-flag",

    DebugVersion => "debug-version",
    DebugNode => "debug-node",
    DebugExpression => "debug-expression",
    DebugAttachment => "debug-attachment",
    DebugLocation => "debug-location",
    DebugRecord => "debug-record",
    DebugUnit => "debug-unit",
}
