//! Instructions, apart from their operands.

use crate::{SignatureId, StringId, TailKind, TypeId};

keywords! {
    /// What an instruction does. Its operands are in the order of the text, except where noted here.
    Opcode {
        /// has `[]` or `[value]`.
        Ret => "ret",
        /// has `[target]` or `[condition, if true, if false]`.
        Br => "br",
        /// has `[value, default, case, target, case, target…]`.
        Switch => "switch",
        IndirectBr => "indirectbr",
        /// has the operands of `call`, then `[normal, unwind]`.
        Invoke => "invoke",
        /// has the operands of `call`, then `[default, indirect targets…]`.
        CallBr => "callbr",
        Resume => "resume",
        Unreachable => "unreachable",
        /// has `[pad]` or `[pad, unwind]`.
        CleanupRet => "cleanupret",
        CatchRet => "catchret",
        /// has `[parent, handlers…]`, then the unwind target if [`Inst::has_unwind_target`].
        CatchSwitch => "catchswitch",
        FNeg => "fneg",
        Add => "add",
        FAdd => "fadd",
        Sub => "sub",
        FSub => "fsub",
        Mul => "mul",
        FMul => "fmul",
        UDiv => "udiv",
        SDiv => "sdiv",
        FDiv => "fdiv",
        URem => "urem",
        SRem => "srem",
        FRem => "frem",
        Shl => "shl",
        LShr => "lshr",
        AShr => "ashr",
        And => "and",
        Or => "or",
        Xor => "xor",
        Trunc => "trunc",
        ZExt => "zext",
        SExt => "sext",
        FpToUi => "fptoui",
        FpToSi => "fptosi",
        UiToFp => "uitofp",
        SiToFp => "sitofp",
        FpTrunc => "fptrunc",
        FpExt => "fpext",
        PtrToInt => "ptrtoint",
        IntToPtr => "inttoptr",
        BitCast => "bitcast",
        AddrSpaceCast => "addrspacecast",
        PtrToAddr => "ptrtoaddr",
        /// has `[count]`, which is `i32 1` when the text gives none.
        Alloca => "alloca",
        Load => "load",
        Store => "store",
        GetElementPtr => "getelementptr",
        Fence => "fence",
        CmpXchg => "cmpxchg",
        AtomicRmw => "atomicrmw",
        CleanupPad => "cleanuppad",
        CatchPad => "catchpad",
        /// has its clauses. One is a `filter` when its type is an array, and otherwise a `catch`.
        LandingPad => "landingpad",
        ICmp => "icmp",
        FCmp => "fcmp",
        /// has `[value, block, value, block…]`.
        Phi => "phi",
        /// has `[callee, arguments…, bundle inputs…]`. See [`Body::call`](crate::Body::call).
        Call => "call",
        Select => "select",
        VaArg => "va_arg",
        ExtractElement => "extractelement",
        InsertElement => "insertelement",
        ShuffleVector => "shufflevector",
        ExtractValue => "extractvalue",
        InsertValue => "insertvalue",
        Freeze => "freeze",
    }
}

impl Opcode {
    #[inline]
    const fn between(self, first: Self, last: Self) -> bool {
        self as u8 >= first as u8 && self as u8 <= last as u8
    }

    /// Whether it ends a block.
    #[inline]
    pub const fn is_terminator(self) -> bool {
        self.between(Self::Ret, Self::CatchSwitch)
    }

    /// Whether it is arithmetic or logic on two operands of one type.
    #[inline]
    pub const fn is_binary(self) -> bool {
        self.between(Self::Add, Self::Xor)
    }

    /// Whether it converts one operand to another type.
    #[inline]
    pub const fn is_cast(self) -> bool {
        self.between(Self::Trunc, Self::PtrToAddr)
    }

    /// Whether it is `call`, `invoke` or `callbr`.
    #[inline]
    pub const fn is_call(self) -> bool {
        matches!(self, Self::Call | Self::Invoke | Self::CallBr)
    }

    /// Whether an exception lands at it.
    #[inline]
    pub const fn is_pad(self) -> bool {
        matches!(self, Self::LandingPad | Self::CatchPad | Self::CleanupPad | Self::CatchSwitch)
    }

    /// The flags that it can carry.
    #[inline]
    pub const fn allowed_flags(self) -> Flags {
        use Opcode::*;
        match self {
            Add | Sub | Mul | Shl | Trunc => Flags::NUW.union(Flags::NSW),
            UDiv | SDiv | LShr | AShr => Flags::EXACT,
            Or => Flags::DISJOINT,
            ZExt | UiToFp => Flags::NNEG,
            ICmp => Flags::SAMESIGN,
            GetElementPtr => Flags::INBOUNDS.union(Flags::NUSW).union(Flags::NUW),
            Load | Store | CmpXchg | AtomicRmw => Flags::VOLATILE,
            FNeg | FAdd | FSub | FMul | FDiv | FRem | FpTrunc | FpExt | FCmp | Phi | Select | Call => Flags::FAST,
            _ => Flags::empty(),
        }
    }
}

bitflags::bitflags! {
    /// The keywords that qualify an instruction or a constant expression.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u16 {
        /// `reassoc`
        const REASSOC = 1 << 0;
        /// `nnan`
        const NNAN = 1 << 1;
        /// `ninf`
        const NINF = 1 << 2;
        /// `nsz`
        const NSZ = 1 << 3;
        /// `arcp`
        const ARCP = 1 << 4;
        /// `contract`
        const CONTRACT = 1 << 5;
        /// `afn`
        const AFN = 1 << 6;
        /// `fast`: all the floating-point flags.
        const FAST = 0x7f;
        /// `inbounds`. It implies `NUSW`, which is set with it.
        const INBOUNDS = 1 << 7;
        /// `nusw`
        const NUSW = 1 << 8;
        /// `nuw`
        const NUW = 1 << 9;
        /// `nsw`
        const NSW = 1 << 10;
        /// `exact`
        const EXACT = 1 << 11;
        /// `disjoint`
        const DISJOINT = 1 << 12;
        /// `nneg`
        const NNEG = 1 << 13;
        /// `samesign`
        const SAMESIGN = 1 << 14;
        /// `volatile`
        const VOLATILE = 1 << 15;
    }
}

macro_rules! flag_keywords {
    ($($name:ident $(| $implied:ident)? => $text:literal,)*) => {
        impl Flags {
            /// Each keyword with the flags that it sets, in the order in which they are printed.
            pub const KEYWORDS: &[(&str, Self)] = &[$(($text, Self::$name$(.union(Self::$implied))?)),*];

            /// The flags that `word` sets.
            #[inline]
            pub fn from_keyword(word: &[u8]) -> Option<Self> {
                $(const $name: &[u8] = $text.as_bytes();)*
                match word {
                    $($name => Some(Self::$name$(.union(Self::$implied))?),)*
                    _ => None,
                }
            }
        }
    };
}

flag_keywords! {
    FAST => "fast",
    REASSOC => "reassoc",
    NNAN => "nnan",
    NINF => "ninf",
    NSZ => "nsz",
    ARCP => "arcp",
    CONTRACT => "contract",
    AFN => "afn",
    INBOUNDS | NUSW => "inbounds",
    NUSW => "nusw",
    NUW => "nuw",
    NSW => "nsw",
    EXACT => "exact",
    DISJOINT => "disjoint",
    NNEG => "nneg",
    SAMESIGN => "samesign",
    VOLATILE => "volatile",
}

/// An alignment: a power of two, from one byte to 4 GiB.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Align(u8);

impl Align {
    /// One byte.
    pub const ONE: Self = Self(0);

    /// The alignment of `bytes`, if there is one.
    #[inline]
    pub const fn from_bytes(bytes: u64) -> Option<Self> {
        if bytes.is_power_of_two() { Self::from_log2(bytes.trailing_zeros() as u64) } else { None }
    }

    /// The alignment of `1 << exponent` bytes, if there is one.
    #[inline]
    pub const fn from_log2(exponent: u64) -> Option<Self> {
        if exponent <= 32 { Some(Self(exponent as u8)) } else { None }
    }

    /// The alignment in bytes.
    #[inline]
    pub const fn bytes(self) -> u64 {
        1 << self.0
    }

    /// The exponent.
    #[inline]
    pub const fn log2(self) -> u8 {
        self.0
    }
}

/// The test that `icmp` or `fcmp` makes, numbered as in bitcode.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Predicate(u8);

macro_rules! predicates {
    ($($opcode:ident { $($name:ident = $code:literal => $text:literal,)* })*) => {
        impl Predicate {
            $($(#[doc = concat!("`", $text, "`")] pub const $name: Self = Self($code);)*)*

            /// The predicate of `opcode` that `word` spells.
            #[inline]
            pub fn from_keyword(opcode: Opcode, word: &[u8]) -> Option<Self> {
                $($(const $name: &[u8] = $text.as_bytes();)*)*
                match (opcode, word) {
                    $($((Opcode::$opcode, $name) => Some(Self::$name),)*)*
                    _ => None,
                }
            }

            /// The spelling in text.
            #[inline]
            pub const fn keyword(self) -> &'static str {
                match self.0 {
                    $($($code => $text,)*)*
                    _ => "",
                }
            }
        }
    };
}

predicates! {
    FCmp {
        FALSE = 0 => "false", OEQ = 1 => "oeq", OGT = 2 => "ogt", OGE = 3 => "oge",
        OLT = 4 => "olt", OLE = 5 => "ole", ONE = 6 => "one", ORD = 7 => "ord",
        UNO = 8 => "uno", FUEQ = 9 => "ueq", FUGT = 10 => "ugt", FUGE = 11 => "uge",
        FULT = 12 => "ult", FULE = 13 => "ule", FUNE = 14 => "une", TRUE = 15 => "true",
    }
    ICmp {
        EQ = 32 => "eq", NE = 33 => "ne",
        UGT = 34 => "ugt", UGE = 35 => "uge", ULT = 36 => "ult", ULE = 37 => "ule",
        SGT = 38 => "sgt", SGE = 39 => "sge", SLT = 40 => "slt", SLE = 41 => "sle",
    }
}

impl Predicate {
    /// The predicate whose number is `code`.
    pub const fn from_code(code: u64) -> Option<Self> {
        if matches!(code, 0..=15 | 32..=41) { Some(Self(code as u8)) } else { None }
    }

    /// Its number.
    pub const fn code(self) -> u8 {
        self.0
    }

    /// The instruction that makes this test.
    pub const fn opcode(self) -> Opcode {
        if self.0 < 32 { Opcode::FCmp } else { Opcode::ICmp }
    }
}

keywords! {
    /// How an atomic access is ordered with others.
    Ordering {
        Unordered = 1 => "unordered",
        Monotonic = 2 => "monotonic",
        Acquire = 3 => "acquire",
        Release = 4 => "release",
        AcqRel = 5 => "acq_rel",
        SeqCst = 6 => "seq_cst",
    }
}

keywords! {
    /// What `atomicrmw` does to the value in memory.
    RmwOp {
        Xchg = 0 => "xchg",
        Add = 1 => "add",
        Sub = 2 => "sub",
        And = 3 => "and",
        Nand = 4 => "nand",
        Or = 5 => "or",
        Xor = 6 => "xor",
        Max = 7 => "max",
        Min = 8 => "min",
        UMax = 9 => "umax",
        UMin = 10 => "umin",
        FAdd = 11 => "fadd",
        FSub = 12 => "fsub",
        FMax = 13 => "fmax",
        FMin = 14 => "fmin",
        UIncWrap = 15 => "uinc_wrap",
        UDecWrap = 16 => "udec_wrap",
        USubCond = 17 => "usub_cond",
        USubSat = 18 => "usub_sat",
        FMaximum = 19 => "fmaximum",
        FMinimum = 20 => "fminimum",
    }
}

/// What makes an instruction atomic.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Atomic {
    /// The name in `syncscope(…)`. It is empty for the whole system.
    pub scope: StringId,
    /// The ordering; for `cmpxchg`, that of success.
    pub ordering: Ordering,
    /// For `cmpxchg`, the ordering of failure.
    pub failure: Ordering,
    /// For `cmpxchg`, whether it may fail spuriously.
    pub weak: bool,
    /// For `atomicrmw`, the operation.
    pub operation: RmwOp,
}

impl Atomic {
    /// An access with this scope and ordering.
    pub const fn new(scope: StringId, ordering: Ordering) -> Self {
        Self { scope, ordering, failure: ordering, weak: false, operation: RmwOp::Xchg }
    }
}

/// An instruction. Its operands, name, place and metadata are in its [`Body`](crate::Body).
///
/// Each accessor names the opcodes that it is for, and means nothing for the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Inst {
    /// What it does.
    pub opcode: Opcode,
    pub(crate) small: u8,
    /// The keywords that qualify it.
    pub flags: Flags,
    /// The type of its result, which is `void` when it has none.
    pub ty: TypeId,
    /// A type, a signature, or a place in one of the body's side tables.
    pub(crate) detail: u32,
    pub(crate) operands: u32,
}

const _: () = assert!(size_of::<Inst>() == 16);

const ALIGN_MASK: u8 = 0x3f;
const INALLOCA: u8 = 0x40;
const SWIFTERROR: u8 = 0x80;

impl Inst {
    /// An instruction whose result has type `ty`. The `with_` methods give it the rest.
    #[inline]
    pub const fn new(opcode: Opcode, ty: TypeId) -> Self {
        Self { opcode, small: 0, flags: Flags::empty(), ty, detail: 0, operands: 0 }
    }

    /// `icmp` or `fcmp`.
    #[inline]
    pub const fn compare(predicate: Predicate, ty: TypeId) -> Self {
        Self { small: predicate.0, ..Self::new(predicate.opcode(), ty) }
    }

    /// Sets the flags.
    #[inline]
    pub const fn with_flags(self, flags: Flags) -> Self {
        Self { flags, ..self }
    }

    /// For `icmp` and `fcmp`, the test.
    #[inline]
    pub const fn predicate(self) -> Predicate {
        Predicate(self.small)
    }

    /// For `alloca`, `load`, `store`, `cmpxchg` and `atomicrmw`, the alignment.
    #[inline]
    pub const fn align(self) -> Align {
        Align(self.small & ALIGN_MASK)
    }

    /// Sets [`align`](Self::align).
    #[inline]
    pub const fn with_align(self, align: Align) -> Self {
        Self { small: self.small & !ALIGN_MASK | align.0, ..self }
    }

    /// For `alloca`, the type that it makes room for; for `getelementptr`, the type that it indexes.
    #[inline]
    pub const fn element_type(self) -> TypeId {
        TypeId(self.detail)
    }

    /// Sets [`element_type`](Self::element_type).
    #[inline]
    pub const fn with_element_type(self, ty: TypeId) -> Self {
        Self { detail: ty.0, ..self }
    }

    /// For `alloca`, whether it is marked `inalloca`.
    pub const fn is_inalloca(self) -> bool {
        self.small & INALLOCA != 0
    }

    /// For `alloca`, whether it is marked `swifterror`.
    pub const fn is_swifterror(self) -> bool {
        self.small & SWIFTERROR != 0
    }

    /// Sets [`is_inalloca`](Self::is_inalloca) and [`is_swifterror`](Self::is_swifterror).
    #[inline]
    pub const fn with_alloca_marks(self, inalloca: bool, swifterror: bool) -> Self {
        Self { small: self.small & ALIGN_MASK | (inalloca as u8 * INALLOCA) | (swifterror as u8 * SWIFTERROR), ..self }
    }

    /// For `call`, `invoke` and `callbr`, the function type, attributes, calling convention and bundles.
    #[inline]
    pub const fn signature(self) -> SignatureId {
        SignatureId(self.detail)
    }

    /// Sets [`signature`](Self::signature).
    #[inline]
    pub const fn with_signature(self, signature: SignatureId) -> Self {
        Self { detail: signature.0, ..self }
    }

    /// For `call`, its `tail`, `musttail` or `notail`.
    #[inline]
    pub const fn tail(self) -> Option<TailKind> {
        TailKind::from_code(self.small as u64)
    }

    /// Sets [`tail`](Self::tail).
    #[inline]
    pub fn with_tail(self, tail: Option<TailKind>) -> Self {
        Self { small: tail.map_or(0, |kind| kind as u8), ..self }
    }

    /// For `landingpad`, whether it is marked `cleanup`.
    pub const fn is_cleanup(self) -> bool {
        self.small != 0
    }

    /// Sets [`is_cleanup`](Self::is_cleanup).
    pub const fn with_cleanup(self, cleanup: bool) -> Self {
        Self { small: cleanup as u8, ..self }
    }

    /// For `catchswitch`, whether its last operand is where it unwinds to, rather than a handler.
    pub const fn has_unwind_target(self) -> bool {
        self.small != 0
    }

    /// Sets [`has_unwind_target`](Self::has_unwind_target).
    pub const fn with_unwind_target(self, present: bool) -> Self {
        Self { small: present as u8, ..self }
    }
}
