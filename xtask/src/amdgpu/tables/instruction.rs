//! From an instruction's record to its opcodes.

use super::layout::Layout;
use super::records::{Record, Records};
use super::slots::{self, Draft, listed};
use anyhow::Result;
use irloom_amdgpu::table::{Encoding, Family, Flags, Image, Kind, Role, Traits};

#[derive(Clone)]
pub struct Instruction {
    pub mnemonic: String,
    /// The second mnemonic of a dual instruction.
    pub second: String,
    pub image: Image,
    pub family: Family,
    pub encoding: Encoding,
    pub traits: Traits,
    pub fixed: u128,
    pub mask: u128,
    pub bytes: usize,
    pub slots: Vec<Draft>,
}

/// The records' flags that mark each family. The first match counts.
const FAMILIES: &[(&str, Family)] = &[
    ("TENSOR_CNT", Family::Tensor),
    ("SMRD", Family::Smem),
    ("SALU", Family::Scalar),
    ("DS", Family::Ds),
    ("FLAT", Family::Flat),
    ("MUBUF MTBUF", Family::Buffer),
    ("MIMG VIMAGE VSAMPLE", Family::Image),
    ("EXP", Family::Export),
    ("VINTRP VINTERP LDSDIR", Family::Interpolation),
];

const TRAITS_BY_FLAG: &[(&str, Traits)] = &[
    ("VOP3 VOP3P VOPD3", Traits::WIDE),
    ("IsPacked", Traits::PACKED),
    ("IsMAI", Traits::MATRIX),
    ("IsDOT", Traits::DOT),
    ("IsWMMA IsSWMMAC", Traits::WMMA),
    ("IsAtomicRet IsAtomicNoRet", Traits::ATOMIC),
    ("IsAtomicRet", Traits::RETURNS),
    ("FlatGlobal FlatScratch", Traits::SIGNED_OFFSET),
    ("IntClamp", Traits::INTEGER_CLAMP),
];

/// What the records do not say, by the start of the mnemonic.
const ERRATA: &[(&str, Traits)] = &[
    ("v_subrev v_subbrev v_lshlrev v_lshrrev v_ashrrev v_pk_lshlrev v_pk_lshrrev v_pk_ashrrev", Traits::REVERSED),
    ("v_lshlrev_b64 v_lshrrev_b64 v_ashrrev_i64", Traits::NARROW_BUS),
    ("v_writelane_b32", Traits::WRITES_LANE),
    ("v_mfma_f64", Traits::NEGATING_BLGP),
    ("v_mac_f32 v_mac_f16", Traits::WHOLE_DESTINATION),
    ("v_dual_fmac v_dual_dot2acc", Traits::ACCUMULATES_X),
    ("s_waitcnt_vscnt s_waitcnt_vmcnt s_waitcnt_expcnt s_waitcnt_lgkmcnt", Traits::NULL_ONLY),
    ("tensor_store global_store_async", Traits::STORE),
    ("v_mul_lo_u32 v_mul_hi_u32 v_mul_hi_i32 v_mad_u32", Traits::DOUBLE_UNIT),
    ("v_pk_add_f32 v_pk_mul_f32 v_pk_fma_f32", Traits::PACKED_F32),
];

const IMAGE_FLAGS: &[(&str, Image)] = &[
    ("Gradients", Image::GRADIENTS),
    ("G16", Image::G16),
    ("Coordinates", Image::COORDINATES),
    ("LodOrClampOrMip", Image::LEVEL),
    ("Gather4", Image::GATHER),
    ("MSAA", Image::MSAA),
    ("BVH", Image::BVH),
    ("A16", Image::A16),
];

/// The encodings of each of the assembler's variants.
pub fn variant_encoding(variant: &str) -> Encoding {
    match variant {
        "VOP3" => Encoding::E64,
        "SDWA" | "SDWA9" => Encoding::Sdwa,
        "DPP" => Encoding::Dpp,
        "VOP3_DPP" => Encoding::E64Dpp,
        _ => Encoding::E32,
    }
}

fn any_flag(record: &Record, flags: &str) -> bool {
    flags.split(' ').any(|flag| record.flag(flag))
}

fn word_length(text: &str) -> usize {
    text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(text.len())
}

/// The spellings of one record: none, one, or one with `vcc` and one without.
pub fn instructions(records: &Records, record: &Record) -> Result<Vec<Instruction>> {
    let template = record.text("AsmString").replace(['{', '}'], "");
    let (name, operands) = template.split_at(word_length(&template));
    let parser_only = record.flag("isAsmParserOnly");
    // These repeat another record, with `vcc` spelled for one wave size.
    if parser_only && operands.contains("vcc") {
        return Ok(Vec::new());
    }
    let mut layout = Layout::new(record);
    let encoding = variant_encoding(record.text("AsmVariantName"));
    let family = FAMILIES.iter().find(|(flags, _)| any_flag(record, flags)).map_or(Family::Vector, |row| row.1);
    let mut instruction = Instruction {
        mnemonic: name.trim_end_matches(encoding.suffix()).into(),
        second: String::new(),
        image: Image::empty(),
        family: if operands.contains("::") { Family::Dual } else { family },
        encoding,
        traits: Traits::empty(),
        fixed: 0,
        mask: layout.mask,
        bytes: 0,
        slots: Vec::new(),
    };
    if family == Family::Image {
        instruction.image = image(&records.get(record.link("BaseOpcode")));
        place_addresses(&mut layout);
    }
    instruction.read_template(records, record, &layout, operands)?;
    (instruction.fixed, instruction.bytes) = (layout.fixed | unused_bits(record, &layout), layout.bytes);
    if let Some(literal) = instruction.slots.iter().find(|draft| draft.slot.kind == Kind::Literal) {
        instruction.bytes -= if literal.slot.ty == irloom_amdgpu::table::Type::F64 { 8 } else { 4 };
    }
    instruction.traits = instruction.traits(record, &layout);
    let single = record.flag("IsSingle") && !matches!(encoding, Encoding::Dpp | Encoding::E64Dpp | Encoding::Sdwa);
    let vector = matches!(instruction.family, Family::Vector | Family::Interpolation);
    let chosen = vector && operands.starts_with('$') && !single && !record.flag("VINTERP");
    let old_interpolation = record.flag("VINTRP") && record.text("DecoderNamespace").starts_with("GFX6");
    instruction.traits.set(Traits::SUFFIX, name != instruction.mnemonic || chosen && !old_interpolation);
    instruction.traits.set(Traits::NO_DECODE, parser_only);
    let reports_on_store = instruction.traits.contains(Traits::STORE) && operands.ends_with(" tfe");
    instruction.traits.set(Traits::NO_PARSE, record.text("AsmVariantName") == "NonParsable" || reports_on_store);
    Ok(instruction.with_and_without_vcc(record))
}

fn image(base: &Record) -> Image {
    let extra = Image::from_bits_retain(base.number("NumExtraArgs") as u16);
    IMAGE_FLAGS.iter().filter(|(flag, _)| base.flag(flag)).fold(extra, |image, (_, bit)| image | *bit)
}

/// Before gfx12, further addresses are bytes that follow the instruction.
fn place_addresses(layout: &mut Layout) {
    for index in 1..13u8 {
        let name = format!("vaddr{index}");
        if layout.has(&name) && layout.bits(&name).is_empty() {
            (0..8).for_each(|bit| layout.place(&name, bit, 56 + 8 * index + bit));
            layout.bytes = 8 + usize::from(index).next_multiple_of(4);
        }
    }
}

/// What assemblers put in fields that an instruction does not use.
fn unused_bits(record: &Record, layout: &Layout) -> u128 {
    const OP_SEL_HI: [u128; 3] = [1 << 59, 1 << 60, 1 << 14];
    const EXEC_LO: u128 = 0x7e;
    let moves_accumulator = record.flag("IsMAI") && !layout.has("src1") && layout.has("vdst") && layout.bytes == 8;
    let reuses_bits = ["matrix_b_fmt", "matrix_b_scale", "matrix_b_reuse"].iter().any(|name| layout.has(name));
    if (record.flag("VOP3P") && !(record.flag("IsMAI") && layout.has("src2")) || moves_accumulator) && !reuses_bits {
        let used = if layout.has("op_sel_hi") { (0..3).filter(|n| layout.has(&format!("src{n}"))).count() } else { 0 };
        return OP_SEL_HI[used..].iter().sum();
    }
    let writes_exec = record.links("Defs").any(|register| register == "EXEC");
    if record.flag("VOP3") && writes_exec && !layout.has("sdst") && !layout.has("vdst") { EXEC_LO } else { 0 }
}

impl Instruction {
    fn read_template(&mut self, records: &Records, record: &Record, layout: &Layout, template: &str) -> Result<()> {
        let (mut rest, mut pending, mut format) = (template, Flags::empty(), None);
        while let Some(next) = rest.chars().next() {
            let (marker, after) = rest.split_at(match next {
                ':' => ":: ".len(),
                _ => usize::from(word_length(rest) == 0),
            });
            let word =
                if listed("$ ::", marker.trim()) || marker.is_empty() { &after[..word_length(after)] } else { "" };
            rest = &after[word.len()..];
            let mut draft = match (marker, word) {
                ("$", "attrchan") => continue,
                ("$", _) => slots::slot(records, record, layout, word)?,
                (":: ", _) => {
                    self.second = word.into();
                    Draft::new(Kind::Second, "", Flags::empty())
                }
                ("", "vcc" | "vcc_lo") => Draft::new(Kind::Vcc, "", Flags::empty()),
                ("", _) => Draft::new(Kind::Keyword, word, Flags::empty()),
                ("]", _) => {
                    self.slots.last_mut().into_iter().for_each(|last| last.slot.flags |= Flags::CLOSES);
                    continue;
                }
                _ => {
                    pending.set(Flags::COMMA, pending.contains(Flags::COMMA) || marker == ",");
                    pending.set(Flags::OPENS, marker == "[");
                    continue;
                }
            };
            // The format is printed after the offset register, but older source has it before.
            if draft.slot.kind == Kind::Format {
                self.slots.push(Draft::new(Kind::OldFormat, "", Flags::OPTIONAL));
                format = Some(draft);
                continue;
            }
            draft.slot.flags |= std::mem::take(&mut pending);
            self.slots.push(draft);
            self.slots.extend(format.take());
        }
        Ok(())
    }

    fn traits(&self, record: &Record, layout: &Layout) -> Traits {
        let flagged = TRAITS_BY_FLAG.iter().filter(|(flags, _)| any_flag(record, flags));
        let starts = |name: &str, prefixes: &str| prefixes.split(' ').any(|prefix| name.starts_with(prefix));
        let is_named = |&&(names, traits): &&(&str, Traits)| match traits {
            Traits::DOUBLE_UNIT => listed(names, &self.mnemonic),
            _ => starts(&self.mnemonic, names),
        };
        let named = ERRATA.iter().filter(is_named);
        let mut traits = flagged.chain(named).fold(Traits::empty(), |traits, (_, more)| traits | *more);
        let reads = |register: &str| record.links("Uses").any(|used| used == register);
        let wide_register = |draft: &Draft| draft.slot.kind == Kind::Value && draft.slot.size == 2;
        let addressed = layout.has("saddr") && layout.has("vaddr") || record.flag("FlatScratch") && layout.has("vaddr");
        let scalar_memory = self.family == Family::Smem && layout.operand("sbase").is_none_or(|ty| ty == "SReg_64");
        for (holds, more) in [
            (record.flag("mayStore") && !record.flag("mayLoad"), Traits::STORE),
            (scalar_memory, Traits::SIGNED_OFFSET),
            (reads("VCC"), Traits::READS_VCC),
            (reads("M0") && self.family == Family::Vector, Traits::READS_M0),
            (starts(&self.second, "v_dual_fmac v_dual_dot2acc"), Traits::ACCUMULATES_Y),
            (self.mnemonic == "v_dual_mov_b32" && self.second == self.mnemonic, Traits::TWO_MOVES),
            (self.family == Family::Flat && addressed || scalar_memory, Traits::SCALES_OFFSET),
            (self.mnemonic.ends_with("f8f6f4"), Traits::SIZED_BY_FORMAT),
            (record.flag("DPP") && self.slots.iter().any(wide_register), Traits::DOUBLE_UNIT),
        ] {
            traits |= if holds { more } else { Traits::empty() };
        }
        traits
    }

    /// From gfx10 on, a short instruction's `vcc` is left out of its template, and users may leave it out too.
    fn with_and_without_vcc(self, record: &Record) -> Vec<Self> {
        let short = self.family == Family::Vector && !self.traits.contains(Traits::WIDE);
        let spelled = self.slots.iter().any(|draft| matches!(draft.slot.kind, Kind::Vcc | Kind::LaneMask));
        let writes = record.links("Defs").any(|register| register == "VCC");
        let reads = self.traits.contains(Traits::READS_VCC);
        if short && spelled && !reads && self.encoding == Encoding::E32 && record.text("DecoderNamespace") == "GFX9" {
            let mut bare = Self { traits: self.traits | Traits::NO_DECODE, ..self.clone() };
            bare.slots
                .iter_mut()
                .filter(|draft| draft.slot.kind == Kind::Vcc)
                .for_each(|vcc| vcc.slot.flags |= Flags::IMPLIED);
            return vec![self, bare];
        } else if !short || spelled || !(writes || reads) {
            return vec![self];
        }
        let spelling = |flags: Flags, traits: Traits| {
            let mut copy = Self { traits: self.traits | traits, ..self.clone() };
            let vcc = |flags| Draft::new(Kind::Vcc, "", flags);
            let position = |copy: &Self, role| copy.slots.iter().position(|draft| draft.slot.role == role);
            if let Some(source) = position(&copy, Role::Src1).filter(|_| reads) {
                copy.slots.insert(source + 1, vcc(flags | Flags::COMMA));
            }
            if let Some(source) = position(&copy, Role::Src0).filter(|_| writes) {
                let before = copy.slots[source].slot.flags & Flags::COMMA;
                copy.slots[source].slot.flags |= Flags::COMMA;
                copy.slots.insert(source, vcc(flags | before));
            }
            copy
        };
        vec![spelling(Flags::empty(), Traits::empty()), spelling(Flags::IMPLIED, Traits::NO_DECODE)]
    }
}
