//! The records of the instruction table, as `cargo xtask amdgpu-tables` writes them and this crate reads them.

use bitflags::bitflags;
use bytemuck::{CheckedBitPattern, NoUninit, Pod, Zeroable};

/// The words of one instruction without its literal. The longest is a gfx10 image instruction with 13 addresses.
pub type Words = [u32; 5];

/// The most slots that a form has.
pub const MAX_SLOTS: usize = 32;

/// A string of the table's text section.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct Text(pub u32);

impl Text {
    /// The string of `length` bytes, at most 255, that starts at `offset`.
    pub const fn new(offset: usize, length: usize) -> Self {
        Self((offset << 8 | length) as u32)
    }
}

/// A mnemonic without its encoding suffix. Mnemonics are sorted by name.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Mnemonic {
    /// The name.
    pub name: Text,
    /// The first of its opcodes, which lie in the order that the assembler tries them.
    pub first: u16,
    /// How many opcodes it has. An alias may have none.
    pub count: u16,
}

/// Another name for a mnemonic. Aliases are sorted by `from`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(C)]
pub struct Alias {
    /// The mnemonic that is written.
    pub from: u16,
    /// The mnemonic that is meant.
    pub to: u16,
    /// When it holds.
    pub condition: u16,
    /// The encodings it holds for, with a bit for each [`Encoding`].
    pub encodings: u16,
}

/// One instruction in one encoding of one generation.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Opcode {
    /// The first word, with every operand zero.
    pub word: u32,
    /// Its mnemonic.
    pub mnemonic: u16,
    /// Its form.
    pub form: u16,
    /// The targets that have it.
    pub condition: u16,
    /// The second mnemonic of a dual instruction, or the [`Image`] bits of an image instruction.
    pub extra: u16,
}

/// The syntax and layout that many opcodes share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, NoUninit, CheckedBitPattern)]
#[repr(C)]
pub struct Form {
    /// The words after the first, with every operand zero.
    pub rest: [u32; 3],
    /// The bits that identify the instruction.
    pub mask: [u32; 4],
    /// What the rules need to know.
    pub traits: Traits,
    /// Where its slots start in the list of slot numbers.
    pub first_slot: u32,
    /// How many slots it has.
    pub slot_count: u8,
    /// The size in words, without a literal.
    pub words: u8,
    /// The unit that executes it.
    pub family: Family,
    /// The suffix that selects it.
    pub encoding: Encoding,
    /// Among forms that match the same bits, the decoder takes the lowest.
    pub priority: u32,
}

/// The groups of instructions that share rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, NoUninit, CheckedBitPattern)]
#[repr(u8)]
#[expect(missing_docs, reason = "these are the hardware's own names")]
pub enum Family {
    Scalar,
    Smem,
    Vector,
    Dual,
    Ds,
    Flat,
    Buffer,
    Image,
    Tensor,
    Export,
    Interpolation,
}

/// The encodings of a vector instruction, in the order that the assembler prefers them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, NoUninit, CheckedBitPattern)]
#[repr(u8)]
pub enum Encoding {
    /// The short one, or the only one of an instruction that is not a vector operation.
    E32,
    /// VOP3 and VOP3P.
    E64,
    /// Sub-dword addressing.
    Sdwa,
    /// Data-parallel primitives on the short encoding.
    Dpp,
    /// Data-parallel primitives on VOP3.
    E64Dpp,
}

impl Encoding {
    /// Every encoding, with the longer suffix before one that it ends in.
    pub const ALL: [Self; 5] = [Self::E64Dpp, Self::E64, Self::E32, Self::Sdwa, Self::Dpp];

    /// What selects it after a mnemonic.
    pub const fn suffix(self) -> &'static str {
        ["_e32", "_e64", "_sdwa", "_dpp", "_e64_dpp"][self as usize]
    }
}

bitflags! {
    /// Facts about a form.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
    #[repr(transparent)]
    pub struct Traits: u32 {
        /// The mnemonic is printed with its encoding's suffix.
        const SUFFIX = 1;
        /// Only the assembler uses it.
        const NO_DECODE = 1 << 1;
        /// Only the disassembler uses it.
        const NO_PARSE = 1 << 2;
        /// A VOP3, VOP3P or VOPD3 layout.
        const WIDE = 1 << 3;
        /// Packed arithmetic, whose high halves are selected by default.
        const PACKED = 1 << 4;
        /// An MFMA, or a move to or from an accumulator.
        const MATRIX = 1 << 5;
        /// A dot product.
        const DOT = 1 << 6;
        /// A WMMA or SWMMAC.
        const WMMA = 1 << 7;
        /// An atomic operation.
        const ATOMIC = 1 << 8;
        /// An atomic operation that returns the old value.
        const RETURNS = 1 << 9;
        /// A store.
        const STORE = 1 << 10;
        /// A global or scratch access, or a scalar one that uses no buffer: its offset may be negative.
        const SIGNED_OFFSET = 1 << 11;
        /// Its `clamp` saturates an integer.
        const INTEGER_CLAMP = 1 << 12;
        /// It reads `vcc` over the constant bus without a field for it.
        const READS_VCC = 1 << 13;
        /// It reads `m0` over the constant bus without a field for it.
        const READS_M0 = 1 << 14;
        /// Its sources are swapped.
        const REVERSED = 1 << 15;
        /// A shift of 64 bits, which reads one scalar value at most.
        const NARROW_BUS = 1 << 16;
        /// `v_writelane_b32`.
        const WRITES_LANE = 1 << 17;
        /// A double-precision MFMA, whose `blgp` bits negate from gfx942 on.
        const NEGATING_BLGP = 1 << 18;
        /// An SDWA multiply-accumulate, which writes whole registers only.
        const WHOLE_DESTINATION = 1 << 19;
        /// The destination of the first half is also its third source.
        const ACCUMULATES_X = 1 << 20;
        /// The destination of the second half is also its third source.
        const ACCUMULATES_Y = 1 << 21;
        /// Two moves, whose sources may share a bank from gfx12 on.
        const TWO_MOVES = 1 << 22;
        /// It may scale its offset by the size of the data.
        const SCALES_OFFSET = 1 << 23;
        /// Its register operand must be `null` from gfx11 on.
        const NULL_ONLY = 1 << 24;
        /// The sizes of its matrices follow from its format modifiers.
        const SIZED_BY_FORMAT = 1 << 25;
        /// It runs on the double-precision unit, which has few DPP controls.
        const DOUBLE_UNIT = 1 << 26;
        /// Packed arithmetic on 32-bit floats.
        const PACKED_F32 = 1 << 27;
    }
}

bitflags! {
    /// What an image instruction takes as its address, and gives as data.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Image: u16 {
        /// The number of offset, bias and comparison words.
        const EXTRA_WORDS = 3;
        /// It takes gradients.
        const GRADIENTS = 1 << 2;
        /// The gradients have 16 bits.
        const G16 = 1 << 3;
        /// It takes coordinates.
        const COORDINATES = 1 << 4;
        /// It takes a level of detail, a clamp or a mip level.
        const LEVEL = 1 << 5;
        /// It gathers four texels of one channel.
        const GATHER = 1 << 6;
        /// It works on multisampled images only.
        const MSAA = 1 << 7;
        /// It intersects a ray with a bounding volume hierarchy.
        const BVH = 1 << 8;
        /// That ray has 16-bit directions.
        const A16 = 1 << 9;
    }
}

/// How a slot is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, NoUninit, CheckedBitPattern)]
#[repr(u8)]
pub enum Kind {
    /// A register or, if the slot allows it, a constant.
    Value,
    /// A scalar register with a bit for each lane.
    LaneMask,
    /// `vcc` or `vcc_lo`, by the wave size.
    Vcc,
    /// The constant that always follows the instruction.
    Literal,
    /// A fixed word.
    Keyword,
    /// `::` and the second mnemonic.
    Second,
    /// A plain integer.
    Number,
    /// A label, or a distance in words.
    Branch,
    /// The offset of a scalar memory access.
    ScalarOffset,
    /// `vmcnt(0) lgkmcnt(0)`.
    WaitCount,
    /// `depctr_va_vdst(0)`.
    Dependencies,
    /// `instid0(VALU_DEP_1)`.
    Delay,
    /// `hwreg(HW_REG_MODE, 0, 4)`.
    HardwareRegister,
    /// `sendmsg(MSG_GS, GS_OP_CUT)`.
    Message,
    /// `gpr_idx(SRC0,DST)`.
    IndexMode,
    /// `UC_VERSION_GFX11`.
    Version,
    /// `p10`.
    Parameter,
    /// `attr0.x`.
    Attribute,
    /// `mrt0`.
    ExportTarget,
    /// A vector register, or `off`.
    ExportSource,
    /// `quad_perm:[0,1,2,3]`, `row_shl:1` and the like.
    DppControl,
    /// `dpp8:[0,1,2,3,4,5,6,7]`.
    Dpp8,
    /// `dfmt:1, nfmt:2`, before the offset register. It is never printed.
    OldFormat,
    /// `format:[BUF_FMT_32_FLOAT]`.
    Format,
    /// `name` or `noname`.
    Flag,
    /// `name:1`.
    Integer,
    /// `name:[0,1]`.
    BitList,
    /// `name:CHOICE`.
    Choice,
    /// `offset:16`.
    Offset,
    /// `offset:swizzle(SWAP,1)`.
    Swizzle,
    /// `mul:2`, `mul:4` or `div:2`.
    OutputScale,
    /// `glc slc`, or `th:TH_LOAD_NT scope:SCOPE_SE`.
    CachePolicy,
    /// `dim:SQ_RSRC_IMG_2D`.
    Dimension,
    /// `blgp:1`, or `neg:[1,0,0]`.
    LaneGroups,
}

/// What a slot means to the rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, NoUninit, CheckedBitPattern)]
#[repr(u8)]
#[expect(missing_docs, reason = "these are the operands' own names")]
pub enum Role {
    None,
    Dst,
    Src0,
    Src1,
    Src2,
    DstY,
    Src0Y,
    Src1Y,
    Src2Y,
    Data,
    Address,
    Clamp,
    OpSel,
    OpSelHi,
    Negate,
    BoundControl,
    FetchInactive,
    DstSel,
    Gds,
    Dmask,
    Tfe,
    D16,
    A16,
    R128,
    Compressed,
    FormatA,
    FormatB,
}

/// How a constant is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, NoUninit, CheckedBitPattern)]
#[repr(u8)]
#[expect(missing_docs, reason = "these are the types' own names")]
pub enum Type {
    I16,
    F16,
    Bf16,
    B32,
    I64,
    F64,
    PairI16,
    PairF16,
    PairBf16,
    /// Two halves, where an inline constant fills both.
    SplatF16,
}

bitflags! {
    /// The registers that a slot takes.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
    #[repr(transparent)]
    pub struct Banks: u16 {
        /// `v0`.
        const VECTOR = 1;
        /// `a0`.
        const ACCUMULATOR = 1 << 1;
        /// `s0`, `ttmp0`, `vcc` and their like.
        const SCALAR = 1 << 2;
        /// `null`.
        const NULL = 1 << 3;
        /// `m0`.
        const M0 = 1 << 4;
        /// `exec` and `exec_lo`.
        const EXEC = 1 << 5;
        /// `exec_hi`.
        const EXEC_HI = 1 << 6;
        /// `src_lds_direct`.
        const LDS = 1 << 7;
        /// `src_scc` and the other values of status, which have no size of their own.
        const STATUS = 1 << 8;
        /// `src_shared_base` and the other bounds of address spaces.
        const APERTURE = 1 << 9;
    }
}

bitflags! {
    /// Facts about a slot.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
    #[repr(transparent)]
    pub struct Flags: u32 {
        /// A comma is printed before it.
        const COMMA = 1;
        /// It may be left out.
        const OPTIONAL = 1 << 1;
        /// It is printed, but this form is the spelling without it.
        const IMPLIED = 1 << 2;
        /// It takes inline constants.
        const INLINE = 1 << 3;
        /// It takes a literal.
        const LITERAL = 1 << 4;
        /// It takes `-` and `abs()`.
        const FLOAT_MODIFIERS = 1 << 5;
        /// It takes `sext()`.
        const SEXT = 1 << 6;
        /// Its vector registers are halves, such as `v0.l`.
        const HALF = 1 << 7;
        /// Its vector registers lie below `v128`.
        const LOW_128 = 1 << 8;
        /// Its vector registers start at an even number where the target asks for that.
        const ALIGNED = 1 << 9;
        /// It takes accumulators from gfx90a on only.
        const MEMORY_DATA = 1 << 10;
        /// Its field has SDWA's own marks for scalar registers.
        const SDWA = 1 << 11;
        /// `[` comes before it.
        const OPENS = 1 << 12;
        /// `]` comes after it.
        const CLOSES = 1 << 13;
        /// It is printed in hexadecimal.
        const HEX = 1 << 14;
        /// It is printed even when it has its default value.
        const ALWAYS = 1 << 15;
        /// Its cache policy must ask for the old value.
        const WITH_RETURN = 1 << 16;
        /// Its cache policy must not ask for the old value.
        const WITHOUT_RETURN = 1 << 17;
        /// Its integer must fit 16 bits, with or without a sign.
        const SHORT = 1 << 18;
        /// Its integer has no sign.
        const UNSIGNED = 1 << 19;
        /// Its field holds a source's code of 9 bits.
        const SOURCE_CODE = 1 << 20;
    }
}

/// Consecutive bits of a value, and where they lie in the instruction. A run stays inside one word.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C)]
pub struct Run {
    /// The lowest bit in the value.
    pub from: u8,
    /// The lowest bit in the instruction.
    pub to: u8,
    /// The number of bits.
    pub width: u8,
}

/// Where a value lies in an instruction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C)]
pub struct Field {
    /// How many runs are in use.
    pub count: u8,
    /// The runs.
    pub runs: [Run; 5],
}

impl Field {
    #[inline]
    fn runs(&self) -> impl Iterator<Item = (&Run, u32)> {
        self.runs.iter().take(self.count.into()).map(|run| (run, ((1u64 << run.width) - 1) as u32))
    }

    /// Adds `value` to `words`.
    #[inline(always)]
    pub fn deposit(&self, value: u32, words: &mut Words) {
        for (run, mask) in self.runs() {
            words[usize::from(run.to >> 5)] |= (value >> run.from & mask) << (run.to & 31);
        }
    }

    /// Reads the value from `words`.
    #[inline]
    pub fn extract(&self, words: &Words) -> u32 {
        self.runs()
            .fold(0, |value, (run, mask)| value | (words[usize::from(run.to >> 5)] >> (run.to & 31) & mask) << run.from)
    }

    /// The bits of a value that have a place.
    #[inline]
    pub fn held(&self) -> u32 {
        self.runs().fold(0, |held, (run, mask)| held | mask << run.from)
    }
}

/// The position of a bit that the instruction does not have.
pub const NO_BIT: u8 = u8::MAX;

/// An operand or a modifier: how it is written, and where it lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, NoUninit, CheckedBitPattern)]
#[repr(C)]
pub struct Slot {
    /// How it is written.
    pub kind: Kind,
    /// What it means.
    pub role: Role,
    /// How it reads a constant.
    pub ty: Type,
    /// The size of its register in words, or how many elements are printed of a list of bits.
    pub size: u8,
    /// Further facts.
    pub flags: Flags,
    /// A modifier's name, a keyword, or the name of a register class.
    pub name: Text,
    /// The registers that it takes.
    pub banks: Banks,
    /// A modifier's value when it is left out.
    pub default: u8,
    /// A modifier's largest value, or zero if only its field bounds it.
    pub limit: u8,
    /// The bit for `-`.
    pub neg: u8,
    /// The bit for `abs()`.
    pub abs: u8,
    /// The bit for `sext()`.
    pub sext: u8,
    /// The bit for `.h`, or the one that enables an export source.
    pub high: u8,
    /// Where the value lies.
    pub field: Field,
}

/// A set of features, with a bit for each.
pub type FeatureSet = [u32; 12];

/// A feature or a processor, with every feature that it brings. Both are sorted by name.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Named {
    /// The name.
    pub name: Text,
    /// The features.
    pub features: FeatureSet,
}

/// The steps of a condition, which is written in postfix. Any smaller number is a feature.
pub mod step {
    /// The value true.
    pub const TRUE: u16 = 0xfffb;
    /// Negation.
    pub const NOT: u16 = 0xfffc;
    /// Conjunction.
    pub const AND: u16 = 0xfffd;
    /// Disjunction.
    pub const OR: u16 = 0xfffe;
    /// The end of the condition.
    pub const END: u16 = 0xffff;
}

/// The parts of the table. The file starts with the offset and the length of each.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "each is an array of the record of that name")]
pub enum Section {
    Text,
    Features,
    Processors,
    Conditions,
    Mnemonics,
    Aliases,
    Slots,
    SlotNumbers,
    Forms,
    Opcodes,
}
