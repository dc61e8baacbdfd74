//! The records of debug-info nodes, as LLVM 22 writes them. The reader knows the older forms.

use crate::codes::metadata as code;
use irloom_llvm_ir::{Field, NodeKind};

/// One field of a record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    /// A number as it is, or an operand as one more than its id, with zero for null.
    Plain(Field),
    /// A number that is one more than its value, with zero for none.
    Optional(Field),
    /// A size, an offset or a count from before they could be operands.
    Number(Field),
    /// Something that the code for that kind of node deals with, or that has no meaning any more.
    Other,
}

/// The record of one kind of node.
pub struct Layout {
    pub kind: NodeKind,
    pub code: u32,
    /// What the first field has besides its lowest bit, which says whether the node is distinct.
    pub version: u64,
    /// The other fields. A reader finds the later ones missing in older files.
    pub slots: &'static [Slot],
}

/// A list of slots: `Field`, `?Field` for optional, `#Field` for a bare number, or `_`.
macro_rules! slots {
    (@ [$($done:expr),*]) => { &[$($done),*] };
    (@ [$($done:expr),*] _ $($rest:tt)*) => { slots!(@ [$($done,)* Slot::Other] $($rest)*) };
    (@ [$($done:expr),*] ? $field:ident $($rest:tt)*) => { slots!(@ [$($done,)* Slot::Optional(Field::$field)] $($rest)*) };
    (@ [$($done:expr),*] # $field:ident $($rest:tt)*) => { slots!(@ [$($done,)* Slot::Number(Field::$field)] $($rest)*) };
    (@ [$($done:expr),*] $field:ident $($rest:tt)*) => { slots!(@ [$($done,)* Slot::Plain(Field::$field)] $($rest)*) };
    ($($slot:tt)*) => { slots!(@ [] $($slot)*) };
}

pub(crate) use slots;

macro_rules! layouts {
    ($($kind:ident = $code:ident, $version:literal: [$($slot:tt)*];)*) => {
        impl Layout {
            pub const ALL: &[Self] = &[$(Self { kind: NodeKind::$kind, code: code::$code, version: $version, slots: slots!($($slot)*) }),*];
        }
    };
}

layouts! {
    Location = LOCATION, 0: [Line Column _ InlinedAt IsImplicitCode AtomGroup AtomRank];
    Expression = EXPRESSION, 6: [];
    AssignId = ASSIGN_ID, 0: [];
    Generic = GENERIC, 0: [Tag _ Header];
    Subrange = SUBRANGE, 4: [Count LowerBound UpperBound Stride];
    GenericSubrange = GENERIC_SUBRANGE, 0: [Count LowerBound UpperBound Stride];
    Enumerator = ENUMERATOR, 4: [_ Name];
    BasicType = BASIC_TYPE, 2: [Tag Name Size Align Encoding Flags NumExtraInhabitants DataSize];
    FixedPointType = FIXED_POINT_TYPE, 2: [Tag Name Size Align Encoding Flags Kind Factor];
    StringType = STRING_TYPE, 2: [Tag Name StringLength StringLengthExpression StringLocationExpression Size Align Encoding];
    DerivedType = DERIVED_TYPE, 2: [Tag Name File Line Scope BaseType Size Align Offset Flags ExtraData ?DwarfAddressSpace Annotations _];
    SubrangeType = SUBRANGE_TYPE, 2: [Name File Line Scope Size Align Flags BaseType LowerBound UpperBound Stride Bias];
    CompositeType = COMPOSITE_TYPE, 6: [
        Tag Name File Line Scope BaseType Size Align Offset Flags Elements RuntimeLang VTableHolder TemplateParams Identifier
        Discriminator DataLocation Associated Allocated Rank Annotations NumExtraInhabitants Specification EnumKind BitStride
    ];
    SubroutineType = SUBROUTINE_TYPE, 2: [Flags Types Convention];
    File = FILE, 0: [Filename Directory ChecksumKind Checksum Source];
    CompileUnit = COMPILE_UNIT, 0: [
        _ File Producer IsOptimized Flags RuntimeVersion SplitDebugFilename EmissionKind Enums RetainedTypes _ Globals Imports
        DwoId Macros SplitDebugInlining DebugInfoForProfiling NameTableKind RangesBaseAddress SysRoot Sdk SourceLanguageVersion
    ];
    Subprogram = SUBPROGRAM, 6: [
        Scope Name LinkageName File Line Type ScopeLine ContainingType SpFlags VirtualIndex Flags Unit TemplateParams
        Declaration RetainedNodes ThisAdjustment ThrownTypes Annotations TargetFuncName KeyInstructions
    ];
    LexicalBlock = LEXICAL_BLOCK, 0: [Scope File Line Column];
    LexicalBlockFile = LEXICAL_BLOCK_FILE, 0: [Scope File Discriminator];
    Namespace = NAMESPACE, 0: [Scope Name];
    CommonBlock = COMMON_BLOCK, 0: [Scope Declaration Name File Line];
    Module = MODULE, 0: [File Scope Name ConfigMacros IncludePath ApiNotes Line IsDecl];
    TemplateTypeParameter = TEMPLATE_TYPE, 0: [Name Type Defaulted];
    TemplateValueParameter = TEMPLATE_VALUE, 0: [Tag Name Type Defaulted Value];
    GlobalVariable = GLOBAL_VARIABLE, 4: [Scope Name LinkageName File Line Type IsLocal IsDefinition Declaration TemplateParams Align Annotations];
    GlobalVariableExpression = GLOBAL_VARIABLE_EXPRESSION, 0: [Var Expr];
    LocalVariable = LOCAL_VARIABLE, 2: [Scope Name File Line Type Arg Flags Align Annotations];
    Label = LABEL, 0: [Scope Name File Line Column CoroSuspendIdx];
    ObjCProperty = OBJC_PROPERTY, 0: [Name File Line Setter Getter Attributes Type];
    ImportedEntity = IMPORTED_ENTITY, 0: [Tag Scope Entity Line Name File Elements];
    Macro = MACRO, 0: [Type Line Name Value];
    MacroFile = MACRO_FILE, 0: [Type Line File Nodes];
}

impl Layout {
    const BY_CODE: [Option<&Self>; 64] = Self::index(true);
    const BY_KIND: [Option<&Self>; 64] = Self::index(false);

    const fn index(by_code: bool) -> [Option<&'static Self>; 64] {
        let (mut index, mut row) = ([None; 64], 0);
        while row < Self::ALL.len() {
            let layout = &Self::ALL[row];
            index[if by_code { layout.code as usize } else { layout.kind as usize }] = Some(layout);
            row += 1;
        }
        index
    }

    #[inline]
    pub fn of_code(code: u32) -> Option<&'static Self> {
        *Self::BY_CODE.get(code as usize)?
    }

    #[inline]
    pub fn of_kind(kind: NodeKind) -> Option<&'static Self> {
        Self::BY_KIND[kind as usize]
    }

    /// The flag that the second bit of the first field holds, for the kinds that keep one there.
    pub fn header_flag(&self) -> Option<Field> {
        match self.kind {
            NodeKind::Enumerator => Some(Field::IsUnsigned),
            NodeKind::Namespace => Some(Field::ExportSymbols),
            NodeKind::Label => Some(Field::IsArtificial),
            _ => None,
        }
    }
}

/// The parts of a derived type's last field: each with its first bit and its width.
pub const POINTER_AUTHENTICATION: [(Field, u32, u32); 5] = [
    (Field::PtrAuthKey, 0, 4),
    (Field::PtrAuthIsAddressDiscriminated, 4, 1),
    (Field::PtrAuthExtraDiscriminator, 5, 16),
    (Field::PtrAuthIsaPointer, 21, 1),
    (Field::PtrAuthAuthenticatesNullValues, 22, 1),
];

/// The bit of a compile unit's language that says that it is a `DW_LNAME_…`.
pub const VERSIONED_LANGUAGE: u64 = 1 << 63;
