//! The system that code is for, as a triple names it.

use super::Target;
use irloom_base::Diagnostic;
use std::fmt;

/// The system that loads the code. The values are those of an ELF header.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum System {
    /// None in particular.
    Bare = 0,
    /// The HSA runtime, as ROCm has it.
    Hsa = 64,
    /// The Platform Abstraction Library.
    Pal = 65,
    /// Mesa.
    Mesa = 66,
}

/// A triple such as `amdgcn-amd-amdhsa`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Triple {
    vendor: String,
    system: String,
    environment: String,
}

const SYSTEMS: [(&str, System); 3] = [("amdhsa", System::Hsa), ("amdpal", System::Pal), ("mesa3d", System::Mesa)];

impl Triple {
    /// Reads a triple. Parts may be empty or missing, as in `amdgcn--amdpal`.
    pub fn new(text: &str) -> Result<Self, Diagnostic> {
        let mut parts: Vec<_> = text.splitn(4, '-').collect();
        if parts[0] != "amdgcn" {
            let error = Diagnostic::error("unknown-triple", format!("`{text}` is not a triple for AMD GPUs"));
            return Err(error.with_help("the usual one is `amdgcn-amd-amdhsa`"));
        }
        if parts.len() == 2 && SYSTEMS.iter().any(|(name, _)| *name == parts[1]) {
            parts.insert(1, "");
        }
        let part = |index: usize| parts.get(index).map_or("", |&part| if part.is_empty() { "unknown" } else { part });
        Ok(Self { vendor: part(1).into(), system: part(2).into(), environment: part(3).into() })
    }

    /// The usual triple for a system.
    pub fn of(system: System) -> Self {
        let name = SYSTEMS.iter().find(|(_, own)| *own == system).map_or("", |(name, _)| name);
        let vendor = match system {
            System::Bare => "",
            System::Mesa => "mesa",
            System::Hsa | System::Pal => "amd",
        };
        Self { vendor: vendor.into(), system: name.into(), environment: String::new() }
    }

    /// The system.
    pub fn system(&self) -> System {
        SYSTEMS.iter().find(|(name, _)| *name == self.system).map_or(System::Bare, |&(_, system)| system)
    }
}

/// All four parts, as they stand before a target id.
impl fmt::Display for Triple {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "amdgcn-{}-{}-{}", self.vendor, self.system, self.environment)
    }
}

/// Reads `amdgcn-amd-amdhsa--gfx90a:xnack+`.
pub(crate) fn parse_full_name(text: &str) -> Result<(Triple, Target), Diagnostic> {
    let parts: Vec<_> = text.splitn(5, '-').collect();
    let ["amdgcn", vendor, system, environment, id] = parts[..] else {
        let error = Diagnostic::error("unknown-triple", format!("`{text}` is not a triple and a target id"));
        return Err(error.with_help("write it as `amdgcn-amd-amdhsa--gfx1100`"));
    };
    let triple = Triple { vendor: vendor.into(), system: system.into(), environment: environment.into() };
    Ok((triple, Target::new(if id.is_empty() { "generic" } else { id })?))
}
