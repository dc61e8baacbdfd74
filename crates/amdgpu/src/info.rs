//! What the kernels of a code object need, and how many of their waves fit on the hardware.

use crate::metadata::{Metadata, Packed};
use crate::object::consts::NOTE;
use crate::object::descriptor::{self, Key, Settings, get_bits};
use crate::object::{Object, STT_KERNEL, Symbol, kernel_code, note};
use crate::syntax::lossy;
use crate::target::{Has, Target};
use rustc_hash::FxHashMap;

/// The SIMD units that share one local data share.
const SIMDS: u64 = 4;

/// What [`Kernel`] takes from the metadata.
const LISTED: [&str; 6] =
    [".symbol", ".vgpr_count", ".agpr_count", ".sgpr_count", ".kernarg_segment_size", ".max_flat_workgroup_size"];

/// A kernel's resources. The counts of registers are those of the metadata, or else the descriptor's whole blocks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Kernel {
    /// Its name.
    pub name: String,
    /// The size of its code in bytes.
    pub code_bytes: u64,
    /// The lanes of a wave.
    pub wave_size: u32,
    /// Vector registers.
    pub vgprs: u64,
    /// Accumulators, which only metadata counts.
    pub agprs: Option<u64>,
    /// Scalar registers. From gfx10 on, only metadata counts them.
    pub sgprs: Option<u64>,
    /// The fixed bytes of local data share for each workgroup.
    pub lds_bytes: u64,
    /// The fixed bytes of scratch memory for each lane.
    pub scratch_bytes: u64,
    /// The size of its arguments in bytes.
    pub argument_bytes: u64,
    /// The most lanes in a workgroup.
    pub workgroup_size: Option<u64>,
}

/// How many waves one SIMD unit holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Occupancy {
    /// The number of waves.
    pub waves: u64,
    /// What keeps it from being higher: `hardware`, `vgprs`, `sgprs` or `lds`.
    pub limit: &'static str,
}

/// The size of the local data share of a compute unit, or of a pair of them from gfx10 on.
pub(crate) fn lds_bytes(target: &Target) -> u64 {
    let kibibytes = match target.generation {
        _ if target.has(Has::GFX1250) => 320,
        _ if target.has(Has::GFX950) => 160,
        10.. => 128,
        _ => 64,
    };
    kibibytes << 10
}

/// From gfx10 on, every wave has its own scalar registers.
pub(crate) fn waves_by_sgprs(generation: u8, sgprs: u64) -> Option<u64> {
    let steps: &[u64] = match generation {
        ..=7 => &[48, 56, 64, 72, 80],
        8 | 9 => &[80, 88, 100],
        _ => return None,
    };
    Some(10 - steps.iter().filter(|&&step| sgprs > step).count() as u64)
}

impl Kernel {
    /// The most waves of it that fit on one SIMD unit, in workgroups of the largest size.
    pub fn occupancy(&self, target: &Target) -> Occupancy {
        // For waves of 64 lanes: the slots, the vector registers, and the unit that they are handed out in.
        let (slots, file, unit) = match target.generation {
            _ if target.has(Has::GFX90A) => (8, 512, 8),
            ..=9 => (10, 256, 4),
            _ if target.has(Has::LARGE_VGPR_FILE) => (16, 768, 12),
            _ if target.has(Has::GFX10_3) => (16, 512, 8),
            _ => (20, 512, 4),
        };
        let scale = 64 / u64::from(self.wave_size);
        let group_waves = self.workgroup_size.unwrap_or(1024).div_ceil(self.wave_size.into());
        let limits = [
            ("hardware", Some(slots)),
            ("vgprs", Some(file * scale / self.vgprs.clamp(1, 1 << 20).next_multiple_of(unit * scale))),
            ("sgprs", self.sgprs.and_then(|sgprs| waves_by_sgprs(target.generation, sgprs))),
            (
                "lds",
                lds_bytes(target)
                    .checked_div(self.lds_bytes)
                    .map(|groups| groups.saturating_mul(group_waves).div_ceil(SIMDS)),
            ),
        ];
        let limits = limits.into_iter().filter_map(|(limit, waves)| Some(Occupancy { waves: waves?, limit }));
        limits.min_by_key(|occupancy| occupancy.waves).expect("the hardware always sets a limit")
    }
}

impl Object<'_> {
    /// The metadata of each note that has some, or `None` for one that is damaged.
    pub fn metadata(&self) -> Vec<Option<Metadata>> {
        self.metadata_notes().map(|note| Metadata::from_msgpack(note.0)).collect()
    }

    pub(crate) fn metadata_notes(&self) -> impl Iterator<Item = Packed<'_>> {
        let sections = self.sections.iter().filter(|section| section.kind == NOTE);
        let notes = sections.filter_map(|section| note::decode(&section.data)).flatten();
        notes.filter(|note| note.is(note::METADATA)).map(|note| Packed(note.contents))
    }

    /// The numbers of [`LISTED`] for each kernel that sound metadata names.
    fn listed_kernels(&self) -> FxHashMap<&[u8], [Option<u64>; LISTED.len() - 1]> {
        let kernels = self.metadata_notes().filter_map(|note| note.kernels(LISTED)).flatten();
        let named = kernels.filter_map(|[symbol, numbers @ ..]| {
            Some((symbol.as_bytes()?.strip_suffix(b".kd")?, numbers.map(|number| number.as_integer())))
        });
        named.collect()
    }

    /// The symbols of kernel descriptors, each with its index, its kernel's name and its bytes.
    pub(crate) fn descriptors(&self) -> impl Iterator<Item = (u32, &[u8], &[u8])> {
        let candidates = (0..).zip(&self.symbols).filter(|(_, symbol)| symbol.size == descriptor::SIZE as u64);
        candidates.filter_map(|(index, symbol)| {
            Some((index, self.name(symbol).strip_suffix(b".kd")?, self.contents(symbol, descriptor::SIZE)?))
        })
    }

    /// The kernels that have a descriptor or an `amd_kernel_code_t`.
    pub fn kernels(&self) -> Vec<Kernel> {
        let listed = self.listed_kernels();
        let sizes: FxHashMap<_, _> = self.symbols.iter().map(|symbol| (self.name(symbol), symbol.size)).collect();
        let described = self.descriptors().map(|(_, name, bytes)| {
            let (settings, code_bytes) = (Settings::decode(&self.target, bytes), sizes.get(name).copied().unwrap_or(0));
            let [vgprs, agprs, sgprs, argument_bytes, workgroup_size] = listed.get(name).copied().unwrap_or_default();
            Kernel {
                code_bytes,
                wave_size: if settings.is_wave32() { 32 } else { 64 },
                vgprs: vgprs.unwrap_or_else(|| settings.get(Key::NEXT_FREE_VGPR)),
                agprs,
                sgprs: sgprs.or((self.target.generation < 10).then(|| descriptor::allotted_sgprs(bytes))),
                lds_bytes: settings.get(Key::GROUP_SEGMENT_FIXED_SIZE),
                scratch_bytes: settings.get(Key::PRIVATE_SEGMENT_FIXED_SIZE),
                argument_bytes: argument_bytes.unwrap_or_else(|| settings.get(Key::KERNARG_SIZE)),
                workgroup_size,
                name: lossy(name).into(),
            }
        });
        described.chain(self.symbols.iter().filter_map(|symbol| self.kernel_with_header(symbol))).collect()
    }

    pub(crate) fn kernel_with_header(&self, symbol: &Symbol) -> Option<Kernel> {
        let bytes = self.contents(symbol, kernel_code::SIZE).filter(|_| symbol.kind == STT_KERNEL)?;
        let field = |name: &str| get_bits(bytes, kernel_code::place(name.as_bytes()).unwrap_or_default());
        Some(Kernel {
            name: lossy(self.name(symbol)).into(),
            code_bytes: symbol.size,
            wave_size: if field("enable_wavefront_size32") == 1 { 32 } else { 64 },
            vgprs: field("workitem_vgpr_count"),
            agprs: None,
            sgprs: Some(field("wavefront_sgpr_count")),
            lds_bytes: field("workgroup_group_segment_byte_size"),
            scratch_bytes: field("workitem_private_segment_byte_size"),
            argument_bytes: field("kernarg_segment_byte_size"),
            workgroup_size: None,
        })
    }
}
