//! Which processor code is for, with which features, on which system.

mod triple;

pub(crate) use triple::parse_full_name;
pub use triple::{System, Triple};

use crate::table::{FeatureSet, TABLE, has_feature};
use bitflags::bitflags;
use irloom_base::Diagnostic;
use std::fmt;

/// Each processor's name, its number in an ELF header, and its other names.
#[rustfmt::skip]
const PROCESSORS: &[(&str, u8, &str)] = &[
    ("generic", 0, "generic-hsa"),
    ("gfx600", 0x20, "tahiti"), ("gfx601", 0x21, "pitcairn verde"), ("gfx602", 0x3a, "hainan oland"),
    ("gfx700", 0x22, "kaveri"), ("gfx701", 0x23, "hawaii"), ("gfx702", 0x24, ""), ("gfx703", 0x25, "kabini mullins"),
    ("gfx704", 0x26, "bonaire"), ("gfx705", 0x3b, ""),
    ("gfx801", 0x28, "carrizo"), ("gfx802", 0x29, "iceland tonga"), ("gfx803", 0x2a, "fiji polaris10 polaris11"),
    ("gfx805", 0x3c, "tongapro"), ("gfx810", 0x2b, "stoney"),
    ("gfx900", 0x2c, ""), ("gfx902", 0x2d, ""), ("gfx904", 0x2e, ""), ("gfx906", 0x2f, ""), ("gfx908", 0x30, ""),
    ("gfx909", 0x31, ""), ("gfx90a", 0x3f, ""), ("gfx90c", 0x32, ""), ("gfx942", 0x4c, ""), ("gfx950", 0x4f, ""),
    ("gfx1010", 0x33, ""), ("gfx1011", 0x34, ""), ("gfx1012", 0x35, ""), ("gfx1013", 0x42, ""),
    ("gfx1030", 0x36, ""), ("gfx1031", 0x37, ""), ("gfx1032", 0x38, ""), ("gfx1033", 0x39, ""), ("gfx1034", 0x3e, ""),
    ("gfx1035", 0x3d, ""), ("gfx1036", 0x45, ""),
    ("gfx1100", 0x41, ""), ("gfx1101", 0x46, ""), ("gfx1102", 0x47, ""), ("gfx1103", 0x44, ""),
    ("gfx1150", 0x43, ""), ("gfx1151", 0x4a, ""), ("gfx1152", 0x55, ""), ("gfx1153", 0x58, ""),
    ("gfx1200", 0x48, ""), ("gfx1201", 0x4e, ""), ("gfx1250", 0x49, ""), ("gfx1251", 0x5a, ""),
    ("gfx9-generic", 0x51, ""), ("gfx9-4-generic", 0x5f, ""), ("gfx10-1-generic", 0x52, ""),
    ("gfx10-3-generic", 0x53, ""), ("gfx11-generic", 0x54, ""), ("gfx12-generic", 0x59, ""),
];

macro_rules! features {
    ($($flag:ident $name:literal)*) => {
        #[expect(non_camel_case_types, clippy::upper_case_acronyms, reason = "it only numbers the flags")]
        enum Bit { $($flag,)* }

        bitflags! {
            /// The features that rules depend on.
            #[derive(Clone, Copy, Debug, PartialEq, Eq)]
            pub(crate) struct Has: u64 { $(const $flag = 1 << Bit::$flag as u8;)* }
        }

        const FEATURE_NAMES: &[(Has, &str)] = &[$((Has::$flag, $name),)*];
    };
}

features! {
    A16 "a16"
    ALIGNED_VGPRS "vgpr-align2"
    ANY_WAVE "assembler-permissive-wavesize"
    ARCHITECTED_SCRATCH "architected-flat-scratch"
    CU_MODE "cumode"
    DOUBLE_DPP "dpp-64bit"
    FLAT_OFFSETS "flat-inst-offsets"
    G16 "g16"
    GDS "gds"
    GFX10_3 "gfx10-3-insts"
    GFX10_B "gfx10_b-encoding"
    GFX1250 "gfx1250-insts"
    GFX90A "gfx90a-insts"
    GFX940 "gfx940-insts"
    GFX950 "gfx950-insts"
    INTEGER_CLAMP "int-clamp-insts"
    INVERSE_2PI "inv-2pi-inline-imm"
    KERNARG_PRELOAD "kernarg-preload"
    LARGE_VGPR_FILE "allocate1_5xvgprs"
    LITERAL_64 "64-bit-literals"
    MATRIX "mai-insts"
    MFMA_CONSTANT_BUG "mfma-inline-literal-bug"
    OFFSET_3F_BUG "offset-3f-bug"
    R128 "mimg-r128"
    R128_IS_A16 "r128-a16"
    SCALAR_DPP_SOURCE "dpp-src1-sgpr"
    SGPR_INIT_BUG "sgpr-init-bug"
    SRAMECC_SUPPORT "sramecc-support"
    TG_SPLIT "tgsplit"
    TRAP_HANDLER "trap-handler"
    UNPACKED_D16 "unpacked-d16-vmem"
    VOP3_LITERAL "vop3-literal"
    WAVE32 "wavefrontsize32"
    WAVE64 "wavefrontsize64"
    XNACK "xnack"
    XNACK_SUPPORT "xnack-support"
}

/// What code needs of `xnack` or `sramecc`. The values are those of an ELF header.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Setting {
    /// The processor does not have the feature.
    Unsupported = 0,
    /// The code runs either way.
    Any = 1,
    /// The feature must be off.
    Off = 2,
    /// The feature must be on.
    On = 3,
}

/// A processor with its features.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    name: &'static str,
    machine: u8,
    pub(crate) features: FeatureSet,
    has: Has,
    /// 6 for gfx6, and so on.
    pub(crate) generation: u8,
    xnack: Setting,
    sramecc: Setting,
}

impl Target {
    /// The processor `name`, such as `gfx1100` or `tahiti`, or a target id such as `gfx90a:xnack+`.
    pub fn new(name: &str) -> Result<Self, Diagnostic> {
        let mut parts = name.split(':');
        let processor = parts.next().unwrap_or_default();
        let is_named = |&&(name, _, others): &&(&str, u8, &str)| {
            name == processor || !processor.is_empty() && others.split(' ').any(|other| other == processor)
        };
        let entry = TABLE.processors.iter().find(|entry| entry.name.get() == processor);
        let (Some(&(name, machine, _)), Some(entry)) = (PROCESSORS.iter().find(is_named), entry) else {
            let error = Diagnostic::error("unknown-processor", format!("`{processor}` is not a known processor"));
            return Err(error.with_help(format!("the processors are {}", Self::names().collect::<Vec<_>>().join(", "))));
        };
        let mut target = Self {
            name,
            machine,
            features: entry.features,
            has: Has::empty(),
            generation: 0,
            xnack: Setting::Any,
            sramecc: Setting::Any,
        };
        target.generation = target.version()[0].max(6);
        target.settle();
        for part in parts {
            match part.split_at_checked(part.len().wrapping_sub(1)) {
                Some((feature @ ("xnack" | "sramecc"), sign @ ("+" | "-"))) => target.set(feature, sign == "+")?,
                _ => {
                    let error = Diagnostic::error("unknown-feature", format!("`{part}` has no place in a target id"));
                    return Err(error.with_help("a target id takes `:sramecc+`, `:sramecc-`, `:xnack+` and `:xnack-`"));
                }
            }
        }
        Ok(target)
    }

    /// The names of all processors, the generic targets last.
    pub fn names() -> impl Iterator<Item = &'static str> {
        PROCESSORS[1..].iter().map(|&(name, ..)| name)
    }

    /// The processor that an ELF header names with `machine`.
    pub(crate) fn from_machine(machine: u8) -> Option<Self> {
        Self::new(PROCESSORS.iter().find(|row| row.1 == machine)?.0).ok()
    }

    /// Applies a list such as `+wavefrontsize64,-xnack`.
    pub fn with_features(mut self, list: &str) -> Result<Self, Diagnostic> {
        for item in list.split(',').map(str::trim).filter(|item| !item.is_empty()) {
            self.set(item.trim_start_matches(['+', '-']), !item.starts_with('-'))?;
        }
        Ok(self)
    }

    /// Turns a feature on, with those it needs, or off, with those that need it.
    pub fn set(&mut self, feature: &str, on: bool) -> Result<(), Diagnostic> {
        let Some(index) = TABLE.feature(feature) else {
            let error = Diagnostic::error("unknown-feature", format!("`{feature}` is not a known feature"));
            return Err(crate::suggest(error, feature, TABLE.features.iter().map(|entry| entry.name.get())));
        };
        for (other, entry) in TABLE.features.iter().enumerate() {
            if on && has_feature(&TABLE.features[index].features, other) {
                self.features[other / 32] |= 1 << (other % 32);
            } else if !on && has_feature(&entry.features, index) {
                self.features[other / 32] &= !(1 << (other % 32));
            }
        }
        let setting = if on { Setting::On } else { Setting::Off };
        match feature {
            "xnack" => self.xnack = setting,
            "sramecc" => self.sramecc = setting,
            _ => {}
        }
        self.settle();
        Ok(())
    }

    /// The same processor with waves of `size` lanes, if it has them.
    pub fn with_wave_size(self, size: u32) -> Self {
        if self.generation < 10 || self.has(Has::GFX1250) || size == self.wave_size() {
            return self;
        }
        let change = if size == 64 { "-wavefrontsize32,+wavefrontsize64" } else { "-wavefrontsize64,+wavefrontsize32" };
        self.clone().with_features(change).unwrap_or(self)
    }

    /// The same processor, with names such as `v0.h` where the hardware has such registers.
    pub(crate) fn with_halves(self) -> Self {
        if self.generation < 11 { self } else { self.clone().with_features("+real-true16").unwrap_or(self) }
    }

    /// The target that suits code for both this one and `other`, unless their processors differ or their settings clash.
    pub fn shared_with(&self, other: &Self) -> Option<Self> {
        let mut shared = (self.name == other.name).then(|| self.clone())?;
        for ((feature, own), (_, theirs)) in self.settings().into_iter().zip(other.settings()) {
            match (own, theirs) {
                (Setting::On, Setting::Off) | (Setting::Off, Setting::On) => return None,
                (Setting::Any, Setting::On | Setting::Off) => shared.set(feature, theirs == Setting::On).ok()?,
                _ => {}
            }
        }
        Some(shared)
    }

    /// The features that a target id can name, in its order.
    pub(crate) fn settings(&self) -> [(&'static str, Setting); 2] {
        [("sramecc", self.sramecc), ("xnack", self.xnack)]
    }

    fn settle(&mut self) {
        let is_on = |name| TABLE.feature(name).is_some_and(|index| has_feature(&self.features, index));
        self.has = FEATURE_NAMES.iter().filter(|(_, name)| is_on(name)).map(|&(flag, _)| flag).collect();
        self.has.set(Has::ANY_WAVE, self.has(Has::ANY_WAVE) || self.has.contains(Has::WAVE32 | Has::WAVE64));
        let wave64 = self.has(Has::WAVE64) || self.generation < 10 && !self.has(Has::WAVE32);
        self.has.set(Has::WAVE64, wave64);
        self.has.set(Has::WAVE32, !wave64);
        for (support, setting) in [(Has::XNACK_SUPPORT, &mut self.xnack), (Has::SRAMECC_SUPPORT, &mut self.sramecc)] {
            if !self.has.contains(support) {
                *setting = Setting::Unsupported;
            }
        }
    }

    /// The features, with the one for the wave size that is in effect.
    pub(crate) fn effective_features(&self) -> FeatureSet {
        let mut features = self.features;
        for (flag, name) in [(Has::WAVE32, "wavefrontsize32"), (Has::WAVE64, "wavefrontsize64")] {
            let index = TABLE.feature(name).unwrap_or_default();
            features[index / 32] &= !(1 << (index % 32));
            features[index / 32] |= u32::from(self.has(flag | Has::ANY_WAVE)) << (index % 32);
        }
        features
    }

    #[inline]
    pub(crate) fn has(&self, feature: Has) -> bool {
        self.has.intersects(feature)
    }

    /// The processor's name.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The processor's number in an ELF header.
    pub(crate) fn machine(&self) -> u8 {
        self.machine
    }

    /// Whether it stands for a family of processors.
    pub fn is_generic(&self) -> bool {
        self.name.ends_with("-generic")
    }

    /// The major version, the minor version and the stepping.
    pub fn version(&self) -> [u8; 3] {
        let number = |digits: &str, radix| u8::from_str_radix(digits, radix).unwrap_or(0);
        let Some(digits) = self.name.strip_prefix("gfx") else { return [0; 3] };
        if let Some((major, rest)) = digits.split_once('-') {
            return [number(major, 10), number(&rest[..1], 10), if major == "11" { 3 } else { 0 }];
        }
        let (major, rest) = digits.split_at(digits.len() - 2);
        [number(major, 10), number(&rest[..1], 16), number(&rest[1..], 16)]
    }

    /// The number of lanes in a wave: 32 or 64.
    pub fn wave_size(&self) -> u32 {
        if self.has(Has::WAVE32) { 32 } else { 64 }
    }

    /// What the code needs of `xnack`.
    pub fn xnack(&self) -> Setting {
        self.xnack
    }

    /// What the code needs of `sramecc`.
    pub fn sramecc(&self) -> Setting {
        self.sramecc
    }
}

/// The target id, such as `gfx90a:sramecc+:xnack-`.
impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)?;
        self.settings().iter().try_for_each(|(name, setting)| match setting {
            Setting::On => write!(f, ":{name}+"),
            Setting::Off => write!(f, ":{name}-"),
            _ => Ok(()),
        })
    }
}
