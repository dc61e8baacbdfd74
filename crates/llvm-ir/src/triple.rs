//! Target triples, as far as the rules of the IR depend on them.

use crate::Origin;

/// A family of processors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is named for its processor")]
pub enum Arch {
    AArch64,
    AmdGcn,
    Arm,
    Bpf,
    Dxil,
    LoongArch32,
    LoongArch64,
    Mips,
    Mips64,
    Nvptx,
    PowerPc,
    PowerPc64,
    R600,
    RiscV32,
    RiscV64,
    Sparc,
    Spir,
    /// SPIR-V with 32-bit or 64-bit addresses.
    SpirV,
    /// SPIR-V with logical addressing.
    SpirVLogical,
    SystemZ,
    Wasm,
    X86,
    X86_64,
    Other,
}

/// A format of object files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each is named for its format")]
pub enum ObjectFormat {
    Coff,
    DxContainer,
    Elf,
    Goff,
    MachO,
    SpirV,
    Wasm,
    Xcoff,
}

/// The first prefix that fits the triple's first part gives the family.
const ARCH_PREFIXES: &[(&[&str], Arch)] = &[
    (&["x86_64", "amd64"], Arch::X86_64),
    (&["i386", "i486", "i586", "i686", "i786", "i886", "i986"], Arch::X86),
    (&["aarch64", "arm64"], Arch::AArch64),
    (&["arm", "thumb", "xscale"], Arch::Arm),
    (&["amdgcn"], Arch::AmdGcn),
    (&["r600"], Arch::R600),
    (&["bpf"], Arch::Bpf),
    (&["dxil"], Arch::Dxil),
    (&["loongarch32"], Arch::LoongArch32),
    (&["loongarch64"], Arch::LoongArch64),
    (&["mips64", "mipsn32", "mipsisa64"], Arch::Mips64),
    (&["mips"], Arch::Mips),
    (&["nvptx"], Arch::Nvptx),
    (&["powerpc64", "ppc64", "ppu"], Arch::PowerPc64),
    (&["powerpc", "ppc"], Arch::PowerPc),
    (&["riscv32"], Arch::RiscV32),
    (&["riscv64"], Arch::RiscV64),
    (&["sparc"], Arch::Sparc),
    (&["spirv32", "spirv64"], Arch::SpirV),
    (&["spirv"], Arch::SpirVLogical),
    (&["spir"], Arch::Spir),
    (&["s390x", "systemz"], Arch::SystemZ),
    (&["wasm"], Arch::Wasm),
];

/// A target triple such as `x86_64-unknown-linux-gnu`. It is empty when the module names none.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Triple {
    /// The triple as it was written.
    pub text: Vec<u8>,
    /// Where it is.
    pub origin: Origin,
}

impl Triple {
    fn part(&self, index: usize) -> &[u8] {
        self.text.splitn(4, |&byte| byte == b'-').nth(index).unwrap_or_default()
    }

    fn part_starts_with(&self, index: usize, prefixes: &[&str]) -> bool {
        prefixes.iter().any(|prefix| self.part(index).starts_with(prefix.as_bytes()))
    }

    /// The family of processors.
    pub fn arch(&self) -> Arch {
        ARCH_PREFIXES.iter().find(|(prefixes, _)| self.part_starts_with(0, prefixes)).map_or(Arch::Other, |row| row.1)
    }

    /// Whether the operating system, the third part, starts with any of `prefixes`.
    pub fn os_is(&self, prefixes: &[&str]) -> bool {
        self.part_starts_with(2, prefixes)
    }

    /// The environment: the fourth part and whatever follows it.
    pub fn environment(&self) -> &[u8] {
        self.part(3)
    }

    /// Whether the operating system is one of Apple's.
    pub fn is_darwin(&self) -> bool {
        self.os_is(&["darwin", "macos", "ios", "tvos", "watchos", "driverkit", "xros", "visionos", "bridgeos"])
    }

    /// Whether the operating system is Windows.
    pub fn is_windows(&self) -> bool {
        self.os_is(&["win32", "windows"])
    }

    /// The format of the target's object files.
    pub fn object_format(&self) -> ObjectFormat {
        use ObjectFormat::*;
        let named = [("xcoff", Xcoff), ("coff", Coff), ("elf", Elf), ("goff", Goff), ("macho", MachO), ("wasm", Wasm)];
        if let Some(&(_, format)) = named.iter().find(|(name, _)| self.environment().ends_with(name.as_bytes())) {
            return format;
        }
        match self.arch() {
            Arch::Wasm => Wasm,
            Arch::Dxil => DxContainer,
            Arch::SpirV | Arch::SpirVLogical => SpirV,
            _ if self.is_darwin() => MachO,
            _ if self.is_windows() || self.os_is(&["uefi"]) => Coff,
            _ if self.os_is(&["aix"]) => Xcoff,
            _ if self.os_is(&["zos"]) => Goff,
            _ => Elf,
        }
    }
}
