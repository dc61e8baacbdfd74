//! The named numbers of debug info, and the operations of `!DIExpression`.

include!("dwarf_names.rs");

/// A family of named numbers, such as the `DW_TAG_…`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Names {
    /// What one of them is called in a message.
    pub what: &'static str,
    /// The largest number that a field of this family holds.
    pub max: u32,
    /// Sorted by name.
    rows: &'static [(&'static str, u32)],
}

impl Names {
    /// The number called `name`.
    pub fn number(&self, name: &[u8]) -> Option<u32> {
        self.rows.binary_search_by(|row| row.0.as_bytes().cmp(name)).ok().map(|at| self.rows[at].1)
    }

    /// The name of `number`.
    pub fn name(&self, number: u64) -> Option<&'static str> {
        self.rows.iter().find(|row| u64::from(row.1) == number).map(|row| row.0)
    }

    /// The number called `name`, for use in constants.
    ///
    /// # Panics
    /// If there is none.
    pub const fn known(&self, name: &str) -> u32 {
        let mut at = 0;
        while !self.rows[at].0.as_bytes().eq_ignore_ascii_case(name.as_bytes()) {
            at += 1;
        }
        self.rows[at].1
    }
}

/// `DW_TAG_…`
pub const TAG: Names = Names { what: "DWARF tag", max: 0xffff, rows: TAGS };
/// `DW_ATE_…`
pub const ENCODING: Names = Names { what: "DWARF encoding", max: 0xff, rows: ENCODINGS };
/// `DW_LANG_…`
pub const LANGUAGE: Names = Names { what: "DWARF language", max: 0xffff, rows: LANGUAGES };
/// `DW_LNAME_…`
pub const LANGUAGE_NAME: Names = Names { what: "DWARF language name", max: u32::MAX, rows: LANGUAGE_NAMES };
/// `DW_CC_…`
pub const CONVENTION: Names = Names { what: "DWARF calling convention", max: 0xff, rows: CONVENTIONS };
/// `DW_VIRTUALITY_…`
pub const VIRTUALITY: Names = Names { what: "DWARF virtuality", max: 2, rows: VIRTUALITIES };
/// `DW_APPLE_ENUM_KIND_…`
pub const ENUM_KIND: Names = Names { what: "kind of enumeration", max: 1, rows: ENUM_KINDS };
/// `DW_MACINFO_…`
pub const MACRO_KIND: Names = Names { what: "DWARF macro kind", max: 0xff, rows: MACRO_KINDS };
/// `DW_OP_…`
pub const OPERATION: Names = Names { what: "DWARF operation", max: u32::MAX, rows: OPERATIONS };
/// How much debug info a compile unit asks for.
pub const EMISSION_KIND: Names = Names {
    what: "emission kind",
    max: 3,
    rows: &[("DebugDirectivesOnly", 3), ("FullDebug", 1), ("LineTablesOnly", 2), ("NoDebug", 0)],
};
/// Which table of names a compile unit asks for.
pub const NAME_TABLE_KIND: Names =
    Names { what: "name table kind", max: 3, rows: &[("Apple", 3), ("Default", 0), ("GNU", 1), ("None", 2)] };
/// `CSK_…`
pub const CHECKSUM_KIND: Names =
    Names { what: "checksum kind", max: 3, rows: &[("CSK_MD5", 1), ("CSK_SHA1", 2), ("CSK_SHA256", 3)] };
/// How a fixed-point type is scaled.
pub const FIXED_POINT_KIND: Names =
    Names { what: "fixed-point kind", max: 2, rows: &[("Binary", 0), ("Decimal", 1), ("Rational", 2)] };

/// A family of flags, such as the `DIFlag…`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FlagNames {
    /// What each name starts with.
    pub prefix: &'static str,
    /// The rest of each name and its bits: the larger before the smaller, in the order in which they are printed.
    pub rows: &'static [(&'static str, u32)],
}

impl FlagNames {
    /// The bits of the flag called `name`.
    pub fn bits(&self, name: &[u8]) -> Option<u32> {
        let name = name.strip_prefix(self.prefix.as_bytes())?;
        self.rows.iter().find(|row| row.0.as_bytes() == name).map(|row| row.1).or((name == b"Zero").then_some(0))
    }
}

macro_rules! flag_names {
    ($(#[$doc:meta])* $table:ident, $module:ident, $prefix:literal { $($name:ident = $bits:expr => $text:literal,)* }) => {
        $(#[$doc])*
        pub const $table: FlagNames = FlagNames { prefix: $prefix, rows: &[$(($text, $module::$name)),*] };

        $(#[$doc])*
        pub mod $module {
            $(#[doc = concat!("`", $prefix, $text, "`")] pub const $name: u32 = $bits;)*
        }
    };
}

flag_names! {
    /// The `flags:` of a node.
    FLAGS, flag, "DIFlag" {
        PUBLIC = 3 => "Public",
        PRIVATE = 1 => "Private",
        PROTECTED = 2 => "Protected",
        VIRTUAL_INHERITANCE = 3 << 16 => "VirtualInheritance",
        SINGLE_INHERITANCE = 1 << 16 => "SingleInheritance",
        MULTIPLE_INHERITANCE = 2 << 16 => "MultipleInheritance",
        INDIRECT_VIRTUAL_BASE = 1 << 2 | 1 << 5 => "IndirectVirtualBase",
        FWD_DECL = 1 << 2 => "FwdDecl",
        APPLE_BLOCK = 1 << 3 => "AppleBlock",
        RESERVED_BIT4 = 1 << 4 => "ReservedBit4",
        VIRTUAL = 1 << 5 => "Virtual",
        ARTIFICIAL = 1 << 6 => "Artificial",
        EXPLICIT = 1 << 7 => "Explicit",
        PROTOTYPED = 1 << 8 => "Prototyped",
        OBJC_CLASS_COMPLETE = 1 << 9 => "ObjcClassComplete",
        OBJECT_POINTER = 1 << 10 => "ObjectPointer",
        VECTOR = 1 << 11 => "Vector",
        STATIC_MEMBER = 1 << 12 => "StaticMember",
        LVALUE_REFERENCE = 1 << 13 => "LValueReference",
        RVALUE_REFERENCE = 1 << 14 => "RValueReference",
        EXPORT_SYMBOLS = 1 << 15 => "ExportSymbols",
        INTRODUCED_VIRTUAL = 1 << 18 => "IntroducedVirtual",
        BIT_FIELD = 1 << 19 => "BitField",
        NO_RETURN = 1 << 20 => "NoReturn",
        TYPE_PASS_BY_VALUE = 1 << 22 => "TypePassByValue",
        TYPE_PASS_BY_REFERENCE = 1 << 23 => "TypePassByReference",
        ENUM_CLASS = 1 << 24 => "EnumClass",
        THUNK = 1 << 25 => "Thunk",
        NON_TRIVIAL = 1 << 26 => "NonTrivial",
        BIG_ENDIAN = 1 << 27 => "BigEndian",
        LITTLE_ENDIAN = 1 << 28 => "LittleEndian",
        ALL_CALLS_DESCRIBED = 1 << 29 => "AllCallsDescribed",
        NAME_IS_SIMPLIFIED = 1 << 30 => "NameIsSimplified",
    }
}

flag_names! {
    /// The `spFlags:` of a subprogram.
    SUBPROGRAM_FLAGS, subprogram_flag, "DISPFlag" {
        VIRTUAL = 1 => "Virtual",
        PURE_VIRTUAL = 2 => "PureVirtual",
        LOCAL_TO_UNIT = 1 << 2 => "LocalToUnit",
        DEFINITION = 1 << 3 => "Definition",
        OPTIMIZED = 1 << 4 => "Optimized",
        PURE = 1 << 5 => "Pure",
        ELEMENTAL = 1 << 6 => "Elemental",
        RECURSIVE = 1 << 7 => "Recursive",
        MAIN_SUBPROGRAM = 1 << 8 => "MainSubprogram",
        DELETED = 1 << 9 => "Deleted",
        OBJC_DIRECT = 1 << 11 => "ObjCDirect",
    }
}

/// The numbers of the operations that have rules of their own.
pub mod op {
    macro_rules! operations {
        ($($name:ident)*) => {$(
            #[doc = concat!("`DW_OP_", stringify!($name), "`")]
            pub const $name: u64 = super::OPERATION.known(concat!("DW_OP_", stringify!($name))) as u64;
        )*};
    }

    operations! {
        DEREF CONSTU CONSTS DUP OVER SWAP ROT XDEREF ABS AND DIV MINUS MOD MUL NEG NOT OR PLUS PLUS_UCONST SHL SHR SHRA
        XOR EQ GE GT LE LT NE LIT0 LIT31 REG0 REG31 BREG0 BREG31 REGX BREGX DEREF_SIZE XDEREF_SIZE PUSH_OBJECT_ADDRESS
        BIT_PIECE STACK_VALUE DROP LLVM_FRAGMENT LLVM_CONVERT LLVM_TAG_OFFSET LLVM_ENTRY_VALUE LLVM_IMPLICIT_POINTER LLVM_ARG
        LLVM_EXTRACT_BITS_SEXT LLVM_EXTRACT_BITS_ZEXT
    }
}

/// Splits the elements of an expression into operations, each with its arguments. The last may be cut short.
pub fn operations(mut elements: &[u64]) -> impl Iterator<Item = (u64, &[u64])> {
    std::iter::from_fn(move || {
        let &operation = elements.split_off_first()?;
        Some((operation, elements.split_off(..argument_count(operation).min(elements.len()))?))
    })
}

/// How many elements after `operation` belong to it.
pub const fn argument_count(operation: u64) -> usize {
    use op::*;
    match operation {
        LLVM_CONVERT | LLVM_FRAGMENT | LLVM_EXTRACT_BITS_SEXT | LLVM_EXTRACT_BITS_ZEXT | BREGX => 2,
        CONSTU | CONSTS | DEREF_SIZE | PLUS_UCONST | LLVM_TAG_OFFSET | LLVM_ENTRY_VALUE | LLVM_ARG | REGX => 1,
        BREG0..=BREG31 => 1,
        _ => 0,
    }
}

/// Whether LLVM gives these elements a meaning. An expression that has none is printed as bare numbers.
pub fn is_valid_expression(elements: &[u64]) -> bool {
    use op::*;
    let mut rest = elements;
    for (position, (operation, arguments)) in operations(elements).enumerate() {
        rest = &rest[1 + arguments.len()..];
        let fits = match operation {
            _ if arguments.len() < argument_count(operation) => false,
            // A register ends the checks, as whatever follows is the target's business.
            REG0..=REG31 | BREG0..=BREG31 => return true,
            LLVM_FRAGMENT => rest.is_empty(),
            STACK_VALUE => matches!(rest, [] | [LLVM_FRAGMENT, ..]),
            SWAP => elements.len() > 1,
            LLVM_ENTRY_VALUE => arguments == [1] && position == usize::from(elements.starts_with(&[LLVM_ARG, 0])),
            LLVM_CONVERT..=LLVM_EXTRACT_BITS_ZEXT | CONSTU | CONSTS | PLUS_UCONST | LIT0 | REGX | BREGX => true,
            DEREF | DEREF_SIZE | XDEREF | PUSH_OBJECT_ADDRESS | DUP | OVER | ROT | DROP => true,
            PLUS | MINUS | MUL | DIV | MOD | OR | AND | XOR | SHL | SHR | SHRA | NOT | NEG | ABS => true,
            EQ | NE | GT | GE | LT | LE => true,
            _ => false,
        };
        if !fits {
            return false;
        }
    }
    true
}
