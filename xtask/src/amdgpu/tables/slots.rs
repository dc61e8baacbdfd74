//! From an operand's TableGen type to a slot.

use super::layout::{Layout, field};
use super::records::{Record, Records};
use anyhow::{Result, bail};
use irloom_amdgpu::table::{Banks, Field, Flags, Kind, NO_BIT, Role, Slot, Text, Type};

/// A slot whose name has no place in the table yet.
#[derive(Clone)]
pub struct Draft {
    pub slot: Slot,
    pub name: String,
}

impl Draft {
    pub fn new(kind: Kind, name: &str, flags: Flags) -> Self {
        let slot = Slot {
            kind,
            role: Role::None,
            ty: Type::B32,
            size: 0,
            flags,
            name: Text::default(),
            banks: Banks::empty(),
            default: 0,
            limit: 0,
            neg: NO_BIT,
            abs: NO_BIT,
            sext: NO_BIT,
            high: NO_BIT,
            field: Field::default(),
        };
        Self { slot, name: name.into() }
    }
}

const NONE: Flags = Flags::empty();
const OPTIONAL: Flags = Flags::OPTIONAL;
const ALWAYS: Flags = OPTIONAL.union(Flags::ALWAYS);

/// The operand types that are no registers: their names, how they are written, and their default and limit.
#[rustfmt::skip]
const TYPES: &[(&str, Kind, &str, Flags, u8, u8)] = &[
    ("i32imm",                  Kind::Number,           "",             NONE, 0, 0),
    ("i16imm i8imm",            Kind::Number,           "",             NONE, 0, 0),
    ("s16imm",                  Kind::Number,           "",             Flags::SHORT.union(Flags::HEX), 0, 0),
    ("u16imm",                  Kind::Number,           "",             Flags::SHORT.union(Flags::HEX).union(Flags::UNSIGNED), 0, 0),
    ("Endpgm",                  Kind::Number,           "",             OPTIONAL.union(Flags::SHORT).union(Flags::UNSIGNED), 0, 0),
    ("SOPPBrTarget",            Kind::Branch,           "",             NONE, 0, 0),
    ("SMEMOffset smrd_offset_8", Kind::ScalarOffset,    "",             ALWAYS, 0, 0),
    ("smrd_literal_offset",     Kind::ScalarOffset,     "",             NONE, 0, 0),
    ("SMEMOffsetMod",           Kind::ScalarOffset,     "offset",       NONE, 0, 0),
    ("OptSMEMOffsetMod",        Kind::ScalarOffset,     "offset",       ALWAYS, 0, 0),
    ("SplitBarrier",            Kind::Value,            "",             Flags::INLINE, 0, 0),
    ("SWaitCnt",                Kind::WaitCount,        "",             NONE, 0, 0),
    ("DepCtr",                  Kind::Dependencies,     "",             NONE, 0, 0),
    ("SDelayALU",               Kind::Delay,            "",             NONE, 0, 0),
    ("hwreg",                   Kind::HardwareRegister, "",             NONE, 0, 0),
    ("SendMsg",                 Kind::Message,          "",             NONE, 0, 0),
    ("GPRIdxMode",              Kind::IndexMode,        "",             NONE, 0, 0),
    ("VersionImm",              Kind::Version,          "",             NONE, 0, 0),
    ("InterpSlot",              Kind::Parameter,        "",             NONE, 0, 0),
    ("InterpAttr",              Kind::Attribute,        "",             NONE, 0, 0),
    ("exp_tgt",                 Kind::ExportTarget,     "",             NONE, 0, 0),
    ("dpp_ctrl",                Kind::DppControl,       "",             NONE, 0, 0),
    ("dpp8",                    Kind::Dpp8,             "dpp8",         NONE, 0, 0),
    ("FORMAT",                  Kind::Format,           "format",       OPTIONAL, 0, 0),
    ("Offset flat_offset",      Kind::Offset,           "offset",       OPTIONAL, 0, 0),
    ("Swizzle",                 Kind::Swizzle,          "offset",       OPTIONAL, 0, 0),
    ("omod omod0",              Kind::OutputScale,      "",             OPTIONAL, 0, 0),
    ("CPol CPol_0 CPol_GLC1",   Kind::CachePolicy,      "",             OPTIONAL, 0, 0),
    ("CPol_GLC CPol_GLC_WithDefault",       Kind::CachePolicy, "",      OPTIONAL.union(Flags::WITH_RETURN), 0, 0),
    ("CPol_NonGLC CPol_NonGLC_WithDefault", Kind::CachePolicy, "",      OPTIONAL.union(Flags::WITHOUT_RETURN), 0, 0),
    ("Dim",                     Kind::Dimension,        "dim",          Flags::ALWAYS, 0, 0),
    ("blgp",                    Kind::LaneGroups,       "blgp",         OPTIONAL, 0, 0),
    ("Clamp Clamp0",            Kind::Flag,             "clamp",        OPTIONAL, 0, 0),
    ("gds",                     Kind::Flag,             "gds",          OPTIONAL, 0, 0),
    ("highmod",                 Kind::Flag,             "high",         OPTIONAL, 0, 0),
    ("TFE",                     Kind::Flag,             "tfe",          OPTIONAL, 0, 0),
    ("UNorm",                   Kind::Flag,             "unorm",        OPTIONAL, 0, 0),
    ("DA",                      Kind::Flag,             "da",           OPTIONAL, 0, 0),
    ("R128A16",                 Kind::Flag,             "r128",         OPTIONAL, 0, 0),
    ("A16",                     Kind::Flag,             "a16",          OPTIONAL, 0, 0),
    ("D16",                     Kind::Flag,             "d16",          OPTIONAL, 0, 0),
    ("LWE",                     Kind::Flag,             "lwe",          OPTIONAL, 0, 0),
    ("exp_compr",               Kind::Flag,             "compr",        OPTIONAL, 0, 0),
    ("exp_vm",                  Kind::Flag,             "vm",           OPTIONAL, 0, 0),
    ("MatrixAReuse",            Kind::Flag,             "matrix_a_reuse", OPTIONAL, 0, 0),
    ("MatrixBReuse",            Kind::Flag,             "matrix_b_reuse", OPTIONAL, 0, 0),
    ("Offset0",                 Kind::Integer,          "offset0",      OPTIONAL, 0, 255),
    ("Offset1",                 Kind::Integer,          "offset1",      OPTIONAL, 0, 255),
    ("DMask",                   Kind::Integer,          "dmask",        OPTIONAL.union(Flags::HEX), 0, 0),
    ("DppRowMask",              Kind::Integer,          "row_mask",     ALWAYS.union(Flags::HEX), 15, 0),
    ("DppBankMask",             Kind::Integer,          "bank_mask",    ALWAYS.union(Flags::HEX), 15, 0),
    ("DppBoundCtrl",            Kind::Integer,          "bound_ctrl",   OPTIONAL, 0, 1),
    ("Dpp16FI Dpp8FI",          Kind::Integer,          "fi",           OPTIONAL, 0, 0),
    ("CBSZ",                    Kind::Integer,          "cbsz",         OPTIONAL, 0, 7),
    ("ABID",                    Kind::Integer,          "abid",         OPTIONAL, 0, 15),
    ("WaitVDST",                Kind::Integer,          "wait_vdst",    ALWAYS, 0, 15),
    ("WaitEXP",                 Kind::Integer,          "wait_exp",     ALWAYS, 0, 7),
    ("WaitVAVDst",              Kind::Integer,          "wait_va_vdst", ALWAYS, 0, 15),
    ("WaitVMVSrc",              Kind::Integer,          "wait_vm_vsrc", ALWAYS, 0, 1),
    ("ByteSel0",                Kind::Integer,          "byte_sel",     OPTIONAL, 0, 3),
    ("bitop3_0",                Kind::Integer,          "bitop3",       OPTIONAL.union(Flags::SHORT), 0, 0),
    ("ScaleSel",                Kind::Integer,          "scale_sel",    OPTIONAL, 0, 15),
    ("IndexKey8bit",            Kind::Integer,          "index_key",    OPTIONAL, 0, 3),
    ("IndexKey16bit IndexKey32bit", Kind::Integer,      "index_key",    OPTIONAL, 0, 1),
    ("op_sel0",                 Kind::BitList,          "op_sel",       OPTIONAL, 0, 0),
    ("op_sel_hi0",              Kind::BitList,          "op_sel_hi",    OPTIONAL, 0, 0),
    ("neg_lo0",                 Kind::BitList,          "neg_lo",       OPTIONAL, 0, 0),
    ("neg_hi0",                 Kind::BitList,          "neg_hi",       OPTIONAL, 0, 0),
    ("dst_sel",                 Kind::Choice,           "dst_sel",      ALWAYS, 6, 0),
    ("src0_sel",                Kind::Choice,           "src0_sel",     ALWAYS, 6, 0),
    ("src1_sel",                Kind::Choice,           "src1_sel",     ALWAYS, 6, 0),
    ("dst_unused",              Kind::Choice,           "dst_unused",   ALWAYS, 2, 0),
    ("MatrixAFMT",              Kind::Choice,           "matrix_a_fmt", OPTIONAL, 0, 0),
    ("MatrixBFMT",              Kind::Choice,           "matrix_b_fmt", OPTIONAL, 0, 0),
    ("MatrixAScale",            Kind::Choice,           "matrix_a_scale", OPTIONAL, 0, 0),
    ("MatrixBScale",            Kind::Choice,           "matrix_b_scale", OPTIONAL, 0, 0),
    ("MatrixAScaleFmt",         Kind::Choice,           "matrix_a_scale_fmt", OPTIONAL, 0, 0),
    ("MatrixBScaleFmt",         Kind::Choice,           "matrix_b_scale_fmt", OPTIONAL, 0, 0),
];

/// The operands that the rules look at, by their names in the records or, for modifiers, in the source.
const ROLES: &[(&str, Role)] = &[
    ("vdst vdstX sdst", Role::Dst),
    ("src0 src0X", Role::Src0),
    ("src1 vsrc1X", Role::Src1),
    ("src2 vsrc2X", Role::Src2),
    ("vdstY", Role::DstY),
    ("src0Y", Role::Src0Y),
    ("vsrc1Y", Role::Src1Y),
    ("vsrc2Y", Role::Src2Y),
    ("vdata data0 data1", Role::Data),
    ("clamp", Role::Clamp),
    ("op_sel", Role::OpSel),
    ("op_sel_hi", Role::OpSelHi),
    ("neg_lo neg_hi", Role::Negate),
    ("bound_ctrl", Role::BoundControl),
    ("fi", Role::FetchInactive),
    ("dst_sel", Role::DstSel),
    ("gds", Role::Gds),
    ("dmask", Role::Dmask),
    ("tfe", Role::Tfe),
    ("d16", Role::D16),
    ("a16", Role::A16),
    ("r128", Role::R128),
    ("compr", Role::Compressed),
    ("cbsz matrix_a_fmt", Role::FormatA),
    ("blgp matrix_b_fmt", Role::FormatB),
];

/// The ends of `OperandType` names, the more specific first.
const CONSTANT_TYPES: &[(&str, Type)] = &[
    ("V2FP16_SPLAT", Type::SplatF16),
    ("V2INT16", Type::PairI16),
    ("V2FP16", Type::PairF16),
    ("V2BF16", Type::PairBf16),
    ("INT16", Type::I16),
    ("FP16", Type::F16),
    ("KIMM16", Type::F16),
    ("BF16", Type::Bf16),
    ("INT64", Type::I64),
    ("FP64", Type::F64),
    ("KIMM64", Type::F64),
];

pub fn listed(list: &str, name: &str) -> bool {
    list.split(' ').any(|word| word == name)
}

fn role(name: &str) -> Role {
    match ROLES.iter().find(|(names, _)| listed(names, name)) {
        Some(&(_, role)) => role,
        None if name.starts_with("vaddr") => Role::Address,
        None => Role::None,
    }
}

/// The slot for `$variable` in an instruction's template.
pub fn slot(records: &Records, record: &Record, layout: &Layout, variable: &str) -> Result<Draft> {
    let Some(ty) = layout.operand(variable) else { bail!("there is no operand `{variable}`") };
    if let Some(&(_, kind, name, flags, default, limit)) = TYPES.iter().find(|row| listed(row.0, ty)) {
        let mut draft = Draft::new(kind, name, flags);
        draft.slot = Slot { role: role(name), default, limit, field: field(layout.bits(variable)), ..draft.slot };
        match kind {
            Kind::BitList => source_bits(record, layout, &mut draft),
            Kind::Attribute => {
                let channel = layout.bits("attrchan").into_iter().map(|(bit, place)| (bit + 6, place));
                draft.slot.field = field(layout.bits(variable).into_iter().chain(channel));
            }
            _ if ty == "Dpp8FI" => draft.slot.flags |= Flags::SOURCE_CODE,
            _ => {}
        }
        return Ok(draft);
    }
    let name = variable.trim_end_matches("_modifiers");
    let mut draft = value(records, record, layout, name)?;
    if name != variable {
        allow_modifiers(records, layout, variable, &mut draft.slot);
    }
    // The controls of DPP lie where a literal would.
    if record.flag("DPP") {
        draft.slot.flags -= Flags::LITERAL;
    }
    Ok(draft)
}

/// `op_sel` and its like are bits of each source's modifiers.
fn source_bits(record: &Record, layout: &Layout, draft: &mut Draft) {
    let slot = &mut draft.slot;
    let bit = ["neg_lo", "neg_hi", "op_sel", "op_sel_hi"].iter().position(|name| *name == draft.name);
    let modifiers = |source: u8| format!("src{source}_modifiers");
    let mut bits: Vec<_> = (0..3)
        .filter(|&source| layout.has(&modifiers(source)))
        .map(|source| (source, layout.bit(&modifiers(source), bit.unwrap_or(0) as u8)))
        .collect();
    slot.size = (0..3).rfind(|source| layout.has(&format!("src{source}"))).map_or(0, |last| last + 1);
    slot.limit = bits.iter().fold(0, |allowed, (source, _)| allowed | 1 << source);
    if slot.role == Role::OpSel && !record.flag("VOP3P") && !record.flag("IsMAI") {
        bits.push((slot.size, layout.bit("src0_modifiers", 3)));
        slot.size += u8::from(record.flag("VOP3_OPSEL") && (layout.has("vdst") || layout.has("sdst")));
    }
    if record.text("AsmString").starts_with("v_permlane") {
        slot.size = 2;
    }
    if record.text("AsmString").starts_with("v_swmmac") && !layout.has("src2_modifiers") {
        slot.size = 3;
    }
    if slot.role == Role::OpSelHi && record.flag("IsMAI") && layout.has("vdst") {
        slot.flags |= Flags::ALWAYS;
    } else if slot.role == Role::OpSelHi && record.flag("IsPacked") {
        slot.default = 15;
    }
    slot.field = field(bits);
}

/// A register, or a constant in a register's place.
fn value(records: &Records, record: &Record, layout: &Layout, name: &str) -> Result<Draft> {
    let Some(ty) = layout.operand(name) else { bail!("there is no operand `{name}`") };
    let operand = records.get(ty);
    let class = if operand.link("RegClass").is_empty() { ty } else { operand.link("RegClass") };
    let (constants, encoder) = (operand.text("OperandType"), operand.text("EncoderMethod"));
    let mut draft = Draft::new(Kind::Value, "", Flags::empty());
    let slot = &mut draft.slot;
    slot.role = role(name);
    slot.ty = CONSTANT_TYPES.iter().find(|(end, _)| constants.ends_with(end)).map_or(Type::B32, |&(_, ty)| ty);
    if constants.starts_with("OPERAND_KIMM") {
        *slot = Slot { kind: Kind::Literal, flags: Flags::LITERAL, ..*slot };
        return Ok(draft);
    }
    register_class(class, slot)?;
    slot.flags.set(Flags::ALIGNED, slot.is(Flags::ALIGNED) && !ty.ends_with("Align1"));
    slot.flags.set(Flags::LITERAL, constants.contains("REG_IMM"));
    slot.flags.set(Flags::INLINE, constants.contains("REG_I") && !constants.contains("NOINLINE"));
    slot.flags.set(Flags::SDWA, encoder.contains("SDWA"));
    if slot.is(Flags::INLINE | Flags::LITERAL) && slot.banks.contains(Banks::SCALAR) {
        slot.banks |= Banks::STATUS | Banks::APERTURE;
    }
    let mut bits = layout.bits(name);
    if slot.banks == Banks::ACCUMULATOR && (record.flag("DS") || record.flag("FLAT")) {
        slot.flags |= Flags::MEMORY_DATA;
    }
    // Before gfx11, an inline constant gives the low half only.
    if slot.ty == Type::SplatF16 && matches!(record.text("DecoderNamespace"), "GFX8" | "GFX9" | "GFX10") {
        slot.ty = Type::PairF16;
    }
    if slot.is(Flags::SDWA) && slot.kind == Kind::Value && layout.bit(name, 8) == NO_BIT {
        *slot = Slot { banks: Banks::VECTOR, flags: Flags::empty(), ..*slot };
    }
    if slot.is(Flags::MEMORY_DATA) && layout.bit(name, 9) == NO_BIT {
        // One bit says for all the data whether it lies in accumulators.
        bits.extend(["vdst", "vdata", "data0"].map(|other| (9, layout.bit(other, 9))).into_iter().min());
    }
    if slot.is(Flags::HALF) {
        slot.high = match name.strip_prefix("src") {
            _ if slot.is(Flags::LOW_128) => layout.bit(name, 7),
            Some(_) => layout.bit(&format!("{name}_modifiers"), 2),
            None => layout.bit("src0_modifiers", 3),
        };
    }
    if let Some(lane) = ty.strip_prefix("ExpSrc") {
        (slot.kind, slot.high) = (Kind::ExportSource, layout.bit("en", lane.parse()?));
    }
    slot.flags.set(Flags::SOURCE_CODE, layout.bit(name, 8) != NO_BIT);
    slot.field = field(bits);
    Ok(draft)
}

/// Reads the name of a register class, such as `SReg_32_XM0_XEXEC`.
fn register_class(class: &str, slot: &mut Slot) -> Result<()> {
    let parts: Vec<_> = class.split('_').collect();
    let Some(bits) = parts.iter().find_map(|part| part.parse::<u16>().ok()) else { bail!("`{class}` is not known") };
    let scalars = match bits {
        ..=32 => Banks::SCALAR | Banks::NULL | Banks::M0 | Banks::EXEC | Banks::EXEC_HI | Banks::STATUS,
        64 => Banks::SCALAR | Banks::NULL | Banks::EXEC,
        _ => Banks::SCALAR | Banks::NULL,
    };
    slot.size = bits.div_ceil(32) as u8;
    slot.banks = match parts[0] {
        "SReg" => scalars,
        "SRegOrLds" => scalars | Banks::LDS,
        "VGPR" | "VReg" => Banks::VECTOR,
        "VRegOrLds" => Banks::VECTOR | Banks::LDS,
        "AGPR" | "AReg" => Banks::ACCUMULATOR,
        "AV" => Banks::VECTOR | Banks::ACCUMULATOR,
        "VS" if bits <= 32 => Banks::VECTOR | scalars | Banks::LDS,
        "VS" => Banks::VECTOR | scalars,
        _ => bail!("`{class}` is not known"),
    };
    let is_tuple = slot.size > 1 && slot.banks.intersects(Banks::VECTOR | Banks::ACCUMULATOR);
    slot.flags.set(Flags::ALIGNED, is_tuple);
    for part in parts {
        match part {
            "1" => slot.kind = Kind::LaneMask,
            "16" => slot.flags |= Flags::HALF,
            "Lo128" => slot.flags |= Flags::LOW_128,
            "Align2" => slot.flags |= Flags::ALIGNED,
            "LdSt" => slot.flags |= Flags::MEMORY_DATA,
            "XM0" => slot.banks -= Banks::M0,
            "XNULL" => slot.banks -= Banks::NULL,
            "XEXEC" if class.ends_with("_HI") => slot.banks -= Banks::EXEC_HI,
            "XEXEC" => slot.banks -= Banks::EXEC | Banks::EXEC_HI,
            _ => {}
        }
    }
    Ok(())
}

/// A source that is written with its modifiers is matched by their class, not by its own.
fn allow_modifiers(records: &Records, layout: &Layout, modifiers: &str, slot: &mut Slot) {
    let ty = records.get(layout.operand(modifiers).unwrap_or_default());
    let class = records.get(ty.link("ParserMatchClass"));
    let (name, parser) = (class.text("Name"), class.text("ParserMethod"));
    let has_float_bits = slot.is(Flags::SDWA) && layout.bit(modifiers, 1) != NO_BIT;
    if parser.contains("FPInputMods") || has_float_bits {
        slot.flags |= Flags::FLOAT_MODIFIERS;
        (slot.neg, slot.abs) = (layout.bit(modifiers, 0), layout.bit(modifiers, 1));
    }
    if parser.contains("IntInputMods") {
        slot.flags |= Flags::SEXT;
        slot.sext = layout.bit(modifiers, 4);
    }
    if name.contains("VRegWith") {
        slot.banks = Banks::VECTOR;
        slot.flags -= Flags::INLINE | Flags::LITERAL;
    } else if slot.is(Flags::INLINE) {
        slot.flags.set(Flags::LITERAL, name.starts_with("RegOrImm"));
    }
}
