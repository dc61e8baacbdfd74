//! The fields of each kind of metadata node. This one table drives the readers, the writers and the verifier.

use super::dwarf::{self, FlagNames, Names};

keywords! {
    /// What kind of node something is.
    NodeKind {
        /// is no node: an id that the file leaves out, or whose definition could not be read.
        Missing => "<missing>",
        /// is a plain list of operands.
        Tuple => "{}",
        Location => "DILocation",
        /// has [elements](super::Node::elements) and no fields.
        Expression => "DIExpression",
        AssignId => "DIAssignID",
        /// has more operands after its `header`.
        Generic => "GenericDINode",
        Subrange => "DISubrange",
        GenericSubrange => "DIGenericSubrange",
        Enumerator => "DIEnumerator",
        BasicType => "DIBasicType",
        FixedPointType => "DIFixedPointType",
        StringType => "DIStringType",
        DerivedType => "DIDerivedType",
        SubrangeType => "DISubrangeType",
        CompositeType => "DICompositeType",
        SubroutineType => "DISubroutineType",
        File => "DIFile",
        CompileUnit => "DICompileUnit",
        Subprogram => "DISubprogram",
        LexicalBlock => "DILexicalBlock",
        LexicalBlockFile => "DILexicalBlockFile",
        Namespace => "DINamespace",
        CommonBlock => "DICommonBlock",
        Module => "DIModule",
        TemplateTypeParameter => "DITemplateTypeParameter",
        TemplateValueParameter => "DITemplateValueParameter",
        GlobalVariable => "DIGlobalVariable",
        GlobalVariableExpression => "DIGlobalVariableExpression",
        LocalVariable => "DILocalVariable",
        Label => "DILabel",
        ObjCProperty => "DIObjCProperty",
        ImportedEntity => "DIImportedEntity",
        Macro => "DIMacro",
        MacroFile => "DIMacroFile",
    }
}

keywords! {
    /// The name of a field of a debug-info node.
    Field {
        Align => "align",
        Allocated => "allocated",
        Annotations => "annotations",
        ApiNotes => "apinotes",
        Arg => "arg",
        Associated => "associated",
        AtomGroup => "atomGroup",
        AtomRank => "atomRank",
        Attributes => "attributes",
        BaseType => "baseType",
        Bias => "bias",
        BitStride => "bitStride",
        Convention => "cc",
        Checksum => "checksum",
        ChecksumKind => "checksumkind",
        Column => "column",
        ConfigMacros => "configMacros",
        ContainingType => "containingType",
        CoroSuspendIdx => "coroSuspendIdx",
        Count => "count",
        DataLocation => "dataLocation",
        DataSize => "dataSize",
        DebugInfoForProfiling => "debugInfoForProfiling",
        Declaration => "declaration",
        Defaulted => "defaulted",
        Denominator => "denominator",
        Directory => "directory",
        Discriminator => "discriminator",
        DwarfAddressSpace => "dwarfAddressSpace",
        DwoId => "dwoId",
        Elements => "elements",
        EmissionKind => "emissionKind",
        Encoding => "encoding",
        Entity => "entity",
        EnumKind => "enumKind",
        Enums => "enums",
        ExportSymbols => "exportSymbols",
        Expr => "expr",
        ExtraData => "extraData",
        Factor => "factor",
        File => "file",
        Filename => "filename",
        Flags => "flags",
        Getter => "getter",
        Globals => "globals",
        Header => "header",
        Identifier => "identifier",
        Imports => "imports",
        IncludePath => "includePath",
        InlinedAt => "inlinedAt",
        IsArtificial => "isArtificial",
        IsDecl => "isDecl",
        IsDefinition => "isDefinition",
        IsImplicitCode => "isImplicitCode",
        IsLocal => "isLocal",
        IsOptimized => "isOptimized",
        IsUnsigned => "isUnsigned",
        KeyInstructions => "keyInstructions",
        Kind => "kind",
        Language => "language",
        Line => "line",
        LinkageName => "linkageName",
        LowerBound => "lowerBound",
        Macros => "macros",
        Name => "name",
        NameTableKind => "nameTableKind",
        Nodes => "nodes",
        NumExtraInhabitants => "num_extra_inhabitants",
        Numerator => "numerator",
        Offset => "offset",
        Producer => "producer",
        PtrAuthAuthenticatesNullValues => "ptrAuthAuthenticatesNullValues",
        PtrAuthExtraDiscriminator => "ptrAuthExtraDiscriminator",
        PtrAuthIsAddressDiscriminated => "ptrAuthIsAddressDiscriminated",
        PtrAuthIsaPointer => "ptrAuthIsaPointer",
        PtrAuthKey => "ptrAuthKey",
        RangesBaseAddress => "rangesBaseAddress",
        Rank => "rank",
        RetainedNodes => "retainedNodes",
        RetainedTypes => "retainedTypes",
        RuntimeLang => "runtimeLang",
        RuntimeVersion => "runtimeVersion",
        Scope => "scope",
        ScopeLine => "scopeLine",
        Sdk => "sdk",
        Setter => "setter",
        Size => "size",
        Source => "source",
        SourceLanguageName => "sourceLanguageName",
        SourceLanguageVersion => "sourceLanguageVersion",
        Specification => "specification",
        SpFlags => "spFlags",
        SplitDebugFilename => "splitDebugFilename",
        SplitDebugInlining => "splitDebugInlining",
        Stride => "stride",
        StringLength => "stringLength",
        StringLengthExpression => "stringLengthExpression",
        StringLocationExpression => "stringLocationExpression",
        SysRoot => "sysroot",
        Tag => "tag",
        TargetFuncName => "targetFuncName",
        TemplateParams => "templateParams",
        ThisAdjustment => "thisAdjustment",
        ThrownTypes => "thrownTypes",
        Type => "type",
        Types => "types",
        Unit => "unit",
        UpperBound => "upperBound",
        Value => "value",
        Var => "var",
        VirtualIndex => "virtualIndex",
        VTableHolder => "vtableHolder",
    }
}

/// What a field holds, and how it is spelled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// An operand: any metadata, or `null`.
    Node,
    /// An operand: a string. The empty string is kept as null.
    Text,
    /// An operand: a string, for which being empty differs from being absent.
    OptionalText,
    /// An operand: any metadata, or an unsigned number that is kept as an `i64` constant. Zero is kept as null.
    Size,
    /// An operand: any metadata, or a signed number that is kept as an `i64` constant.
    Bound,
    /// An operand: any metadata, or a signed number that is kept as `!DIExpression(DW_OP_consts, N)`.
    ExpressionBound,
    /// An operand: an integer constant of any width.
    Integer,
    /// A number up to this one.
    Unsigned(u64),
    /// A signed number of 32 bits.
    Signed,
    /// `true` or `false`.
    Bool,
    /// A number, by name where it has one.
    Named(&'static Names),
    /// Flags, joined by `|`.
    Flags(&'static FlagNames),
}

impl Form {
    /// Whether the field is one of the node's operands, rather than a number.
    #[inline]
    pub const fn is_operand(self) -> bool {
        !matches!(self, Self::Unsigned(_) | Self::Signed | Self::Bool | Self::Named(_) | Self::Flags(_))
    }

    /// Whether the field takes two words.
    #[inline]
    pub const fn is_wide(self) -> bool {
        matches!(self, Self::Unsigned(max) if max > u32::MAX as u64)
    }
}

/// One field of one kind of node.
#[derive(Clone, Copy, Debug)]
pub struct FieldSpec {
    /// Its name.
    pub field: Field,
    /// What it holds.
    pub form: Form,
    /// The value of a number that the text leaves out. An operand that is left out is null.
    pub default: u32,
    /// Whether the text has to give it.
    pub is_required: bool,
    /// Whether the text must not give it as `null` or `""`.
    pub is_never_null: bool,
    /// Whether it is printed even when it has its default.
    pub is_always_shown: bool,
    /// Its first word in the node. While the table is being declared, an operand's rank among the operands.
    pub(super) word: u8,
}

const MOST_WORDS: usize = 32;

/// The fields of one kind of node. A node's words are its numbers, and then its operands in LLVM's order, which
/// decides how nodes are numbered in text.
#[derive(Clone, Copy, Debug)]
pub struct Schema {
    /// The fields, in the order in which they are printed.
    pub fields: &'static [FieldSpec],
    /// One bit for each of `fields` that the text has to give.
    pub required: u32,
    pub(super) number_words: u8,
    words: u8,
    defaults: [u32; MOST_WORDS],
    /// For each [`Field`], its place in `fields`, or one past the end of any list.
    positions: [u8; Field::ALL.len()],
    /// For each [`Field`] that is an operand here, its word.
    pub(super) operand_words: [Option<u8>; Field::ALL.len()],
}

impl Schema {
    /// The place of `field` in [`fields`](Self::fields), if this kind of node has it.
    #[inline]
    pub fn position(&self, field: Field) -> Option<usize> {
        Some(usize::from(self.positions[field as usize])).filter(|&position| position < self.fields.len())
    }

    /// The description of `field`, if this kind of node has it.
    #[inline]
    pub fn get(&self, field: Field) -> Option<&'static FieldSpec> {
        self.fields.get(usize::from(self.positions[field as usize]))
    }

    /// The words of a node whose fields have their defaults.
    #[inline]
    pub(super) fn defaults(&self) -> &[u32] {
        &self.defaults[..self.words.into()]
    }

    const fn new(fields: &'static [FieldSpec]) -> Self {
        let mut schema = Self {
            fields,
            required: 0,
            number_words: 0,
            words: 0,
            defaults: [0; MOST_WORDS],
            positions: [u8::MAX; Field::ALL.len()],
            operand_words: [None; Field::ALL.len()],
        };
        let mut at = 0;
        while at < fields.len() {
            schema.positions[fields[at].field as usize] = at as u8;
            if fields[at].form.is_operand() {
                schema.operand_words[fields[at].field as usize] = Some(fields[at].word);
            }
            schema.required |= (fields[at].is_required as u32) << at;
            schema.defaults[fields[at].word as usize] = fields[at].default;
            let words = 1 + fields[at].form.is_wide() as u8;
            schema.words += words;
            schema.number_words += words * !fields[at].form.is_operand() as u8;
            at += 1;
        }
        schema
    }
}

impl NodeKind {
    /// Its fields.
    #[inline]
    pub fn schema(self) -> &'static Schema {
        &SCHEMAS[self as usize]
    }
}

impl FieldSpec {
    const fn new(field: Field, form: Form, rank: u8) -> Self {
        Self { field, form, default: 0, is_required: false, is_never_null: false, is_always_shown: false, word: rank }
    }

    const fn required(self) -> Self {
        Self { is_required: true, ..self }
    }

    const fn never_null(self) -> Self {
        Self { is_never_null: true, ..self }
    }

    const fn shown(self) -> Self {
        Self { is_always_shown: true, ..self }
    }

    const fn or(self, default: u32) -> Self {
        Self { default, ..self }
    }
}

/// Gives each field its word.
const fn placed<const N: usize>(mut fields: [FieldSpec; N]) -> [FieldSpec; N] {
    let (mut at, mut numbers) = (0, 0);
    while at < N {
        if !fields[at].form.is_operand() {
            fields[at].word = numbers;
            numbers += 1 + fields[at].form.is_wide() as u8;
        }
        at += 1;
    }
    while at > 0 {
        at -= 1;
        fields[at].word += numbers * fields[at].form.is_operand() as u8;
    }
    fields
}

const U16: Form = Form::Unsigned(0xffff);
const U32: Form = Form::Unsigned(u32::MAX as u64);
const U64: Form = Form::Unsigned(u64::MAX);
const TAG: Form = Form::Named(&dwarf::TAG);
const ENCODING: Form = Form::Named(&dwarf::ENCODING);
const LANGUAGE: Form = Form::Named(&dwarf::LANGUAGE);
const MACRO_KIND: Form = Form::Named(&dwarf::MACRO_KIND);
const FLAGS: Form = Form::Flags(&dwarf::FLAGS);

/// The default of a number that may be absent.
pub const ABSENT: u32 = u32::MAX;

/// Each row is `Field: form`, for an operand `[its rank]`, and then any of the methods above.
macro_rules! schemas {
    ($($kind:ident { $($field:ident: ($form:expr) $([$rank:literal])? $(.$method:ident($($argument:expr)?))*,)* })*) => {
        static SCHEMAS: [Schema; NodeKind::ALL.len()] = {
            use Form::*;
            let mut schemas = [Schema::new(&[]); NodeKind::ALL.len()];
            $(schemas[NodeKind::$kind as usize] = Schema::new(
                &const { placed([$(FieldSpec::new(Field::$field, $form, 0 $(+ $rank)?)$(.$method($($argument)?))*),*]) }
            );)*
            schemas
        };
    };
}

schemas! {
    Location {
        Line: (U32).shown(),
        Column: (U16),
        Scope: (Node)[0].required().never_null().shown(),
        InlinedAt: (Node)[1],
        IsImplicitCode: (Bool),
        AtomGroup: (U64),
        AtomRank: (Unsigned(0xff)),
    }
    Generic {
        Tag: (TAG).required().shown(),
        Header: (Text)[0],
    }
    Subrange {
        Count: (Bound)[0],
        LowerBound: (Bound)[1],
        UpperBound: (Bound)[2],
        Stride: (Bound)[3],
    }
    GenericSubrange {
        Count: (ExpressionBound)[0],
        LowerBound: (ExpressionBound)[1],
        UpperBound: (ExpressionBound)[2],
        Stride: (ExpressionBound)[3],
    }
    Enumerator {
        Name: (Text)[0].required().shown(),
        Value: (Integer)[1].required().shown(),
        IsUnsigned: (Bool),
    }
    BasicType {
        Tag: (TAG).or(dwarf::TAG.known("DW_TAG_base_type")),
        Name: (Text)[0],
        Size: (Size)[1],
        Align: (U32),
        DataSize: (U32),
        Encoding: (ENCODING),
        NumExtraInhabitants: (U32),
        Flags: (FLAGS),
    }
    FixedPointType {
        Tag: (TAG).or(dwarf::TAG.known("DW_TAG_base_type")),
        Name: (Text)[0],
        Size: (Size)[1],
        Align: (U32),
        Encoding: (ENCODING),
        Flags: (FLAGS),
        Kind: (Named(&dwarf::FIXED_POINT_KIND)).shown(),
        Factor: (Signed),
        Numerator: (Integer)[2],
        Denominator: (Integer)[3],
    }
    StringType {
        Tag: (TAG).or(dwarf::TAG.known("DW_TAG_string_type")),
        Name: (Text)[0],
        StringLength: (Node)[2],
        StringLengthExpression: (Node)[3],
        StringLocationExpression: (Node)[4],
        Size: (Size)[1],
        Align: (U32),
        Encoding: (ENCODING),
    }
    DerivedType {
        Tag: (TAG).required().shown(),
        Name: (Text)[2],
        Scope: (Node)[1],
        File: (Node)[0],
        Line: (U32),
        BaseType: (Node)[5].required().shown(),
        Size: (Size)[3],
        Align: (U32),
        Offset: (Size)[4],
        Flags: (FLAGS),
        ExtraData: (Node)[6],
        DwarfAddressSpace: (U32).or(ABSENT),
        Annotations: (Node)[7],
        PtrAuthKey: (Unsigned(7)),
        PtrAuthIsAddressDiscriminated: (Bool),
        PtrAuthExtraDiscriminator: (U16),
        PtrAuthIsaPointer: (Bool),
        PtrAuthAuthenticatesNullValues: (Bool),
    }
    SubrangeType {
        Name: (Text)[2],
        Scope: (Node)[1],
        File: (Node)[0],
        Line: (U32),
        Size: (Size)[3],
        Align: (U32),
        Flags: (FLAGS),
        BaseType: (Node)[4].shown(),
        LowerBound: (Bound)[5],
        UpperBound: (Bound)[6],
        Stride: (Bound)[7],
        Bias: (Bound)[8],
    }
    CompositeType {
        Tag: (TAG).required().shown(),
        Name: (Text)[2],
        Scope: (Node)[1],
        File: (Node)[0],
        Line: (U32),
        BaseType: (Node)[5],
        Size: (Size)[3],
        Align: (U32),
        Offset: (Size)[4],
        NumExtraInhabitants: (U32),
        Flags: (FLAGS),
        Elements: (Node)[6],
        RuntimeLang: (LANGUAGE),
        VTableHolder: (Node)[7],
        TemplateParams: (Node)[8],
        Identifier: (Text)[9],
        Discriminator: (Node)[10],
        DataLocation: (Node)[11],
        Associated: (Node)[12],
        Allocated: (Node)[13],
        Rank: (Bound)[14],
        Annotations: (Node)[15],
        Specification: (Node)[16],
        EnumKind: (Named(&dwarf::ENUM_KIND)).or(ABSENT),
        BitStride: (Node)[17],
    }
    SubroutineType {
        Flags: (FLAGS),
        Convention: (Named(&dwarf::CONVENTION)),
        Types: (Node)[0].required().shown(),
    }
    File {
        Filename: (Text)[0].required().shown(),
        Directory: (Text)[1].required().shown(),
        ChecksumKind: (Named(&dwarf::CHECKSUM_KIND)),
        Checksum: (OptionalText)[2],
        Source: (OptionalText)[3],
    }
    CompileUnit {
        Language: (LANGUAGE),
        SourceLanguageName: (Named(&dwarf::LANGUAGE_NAME)).or(ABSENT),
        SourceLanguageVersion: (U32),
        File: (Node)[0].required().never_null().shown(),
        Producer: (Text)[1],
        IsOptimized: (Bool).shown(),
        Flags: (Text)[2],
        RuntimeVersion: (U32).shown(),
        SplitDebugFilename: (Text)[3],
        EmissionKind: (Named(&dwarf::EMISSION_KIND)).shown(),
        Enums: (Node)[4],
        RetainedTypes: (Node)[5],
        Globals: (Node)[6],
        Imports: (Node)[7],
        Macros: (Node)[8],
        DwoId: (U64),
        SplitDebugInlining: (Bool).or(1),
        DebugInfoForProfiling: (Bool),
        NameTableKind: (Named(&dwarf::NAME_TABLE_KIND)),
        RangesBaseAddress: (Bool),
        SysRoot: (Text)[9],
        Sdk: (Text)[10],
    }
    Subprogram {
        Name: (Text)[2],
        LinkageName: (Text)[3],
        Scope: (Node)[1].shown(),
        File: (Node)[0],
        Line: (U32),
        Type: (Node)[4],
        ScopeLine: (U32),
        ContainingType: (Node)[8],
        VirtualIndex: (U32),
        ThisAdjustment: (Signed),
        Flags: (FLAGS),
        SpFlags: (Flags(&dwarf::SUBPROGRAM_FLAGS)).shown(),
        Unit: (Node)[5],
        TemplateParams: (Node)[9],
        Declaration: (Node)[6],
        RetainedNodes: (Node)[7],
        ThrownTypes: (Node)[10],
        Annotations: (Node)[11],
        TargetFuncName: (Text)[12],
        KeyInstructions: (Bool),
    }
    LexicalBlock {
        Scope: (Node)[1].required().never_null().shown(),
        File: (Node)[0],
        Line: (U32),
        Column: (U16),
    }
    LexicalBlockFile {
        Scope: (Node)[1].required().never_null().shown(),
        File: (Node)[0],
        Discriminator: (U32).required().shown(),
    }
    Namespace {
        Name: (Text)[1],
        Scope: (Node)[0].required().shown(),
        ExportSymbols: (Bool),
    }
    CommonBlock {
        Scope: (Node)[0].required().shown(),
        Declaration: (Node)[1].shown(),
        Name: (Text)[2],
        File: (Node)[3],
        Line: (U32),
    }
    Module {
        Scope: (Node)[1].required().shown(),
        Name: (Text)[2].required(),
        ConfigMacros: (Text)[3],
        IncludePath: (Text)[4],
        ApiNotes: (Text)[5],
        File: (Node)[0],
        Line: (U32),
        IsDecl: (Bool),
    }
    TemplateTypeParameter {
        Name: (Text)[0],
        Type: (Node)[1].required().shown(),
        Defaulted: (Bool),
    }
    TemplateValueParameter {
        Tag: (TAG).or(dwarf::TAG.known("DW_TAG_template_value_parameter")),
        Name: (Text)[0],
        Type: (Node)[1],
        Defaulted: (Bool),
        Value: (Node)[2].required().shown(),
    }
    GlobalVariable {
        Name: (Text)[1].never_null(),
        LinkageName: (Text)[4],
        Scope: (Node)[0].shown(),
        File: (Node)[2],
        Line: (U32),
        Type: (Node)[3],
        IsLocal: (Bool).shown(),
        IsDefinition: (Bool).shown().or(1),
        Declaration: (Node)[5],
        TemplateParams: (Node)[6],
        Align: (U32),
        Annotations: (Node)[7],
    }
    GlobalVariableExpression {
        Var: (Node)[0].required(),
        Expr: (Node)[1].required(),
    }
    LocalVariable {
        Name: (Text)[1],
        Arg: (U16),
        Scope: (Node)[0].required().never_null().shown(),
        File: (Node)[2],
        Line: (U32),
        Type: (Node)[3],
        Flags: (FLAGS),
        Align: (U32),
        Annotations: (Node)[4],
    }
    Label {
        Scope: (Node)[0].required().never_null().shown(),
        Name: (Text)[1].required(),
        File: (Node)[2].required(),
        Line: (U32).required(),
        Column: (U16),
        IsArtificial: (Bool),
        CoroSuspendIdx: (U32).or(ABSENT),
    }
    ObjCProperty {
        Name: (Text)[0],
        File: (Node)[1],
        Line: (U32),
        Setter: (Text)[3],
        Getter: (Text)[2],
        Attributes: (U32),
        Type: (Node)[4],
    }
    ImportedEntity {
        Tag: (TAG).required().shown(),
        Name: (Text)[2],
        Scope: (Node)[0].required().shown(),
        Entity: (Node)[1],
        File: (Node)[3],
        Line: (U32),
        Elements: (Node)[4],
    }
    Macro {
        Type: (MACRO_KIND).required().shown(),
        Line: (U32),
        Name: (Text)[0].required(),
        Value: (Text)[1],
    }
    MacroFile {
        Type: (MACRO_KIND).or(dwarf::MACRO_KIND.known("DW_MACINFO_start_file")),
        Line: (U32),
        File: (Node)[0].required().shown(),
        Nodes: (Node)[1],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fields_of_each_kind_fill_its_words() {
        for kind in NodeKind::ALL {
            let schema = kind.schema();
            let words_of = |spec: &FieldSpec| spec.word..=spec.word + u8::from(spec.form.is_wide());
            let mut words: Vec<u8> = schema.fields.iter().flat_map(words_of).collect();
            words.sort_unstable();
            assert_eq!(words, (0..schema.words).collect::<Vec<_>>(), "{kind}");
        }
    }
}
