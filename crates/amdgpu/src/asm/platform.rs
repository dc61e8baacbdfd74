//! What the source is assembled for, and the directives and symbols that name it.

use super::statement::Halt;
use super::{Assembler, Options, Plan};
use crate::isa::{Dialect, Encoder, Usage, VERSION_SYMBOLS};
use crate::object::note;
use crate::syntax::{Cursor, Parsed, SymbolId, lossy};
use crate::target::{Has, Setting, System, Target, Triple, parse_full_name};
use irloom_base::Diagnostic;

pub struct Platform {
    pub triple: Triple,
    pub target: Target,
    /// Whether anything has named the processor.
    pub is_known: bool,
    /// Whether an option or a directive has named the wave size.
    pub has_wave_size: bool,
    pub version: Option<u8>,
    /// The symbols that count vector, scalar and accumulator registers.
    counters: [Option<SymbolId>; 3],
}

impl Platform {
    pub(super) fn new(options: &Options, plan: &Plan) -> Result<Self, Diagnostic> {
        let named = plan.named.as_ref();
        let mut target = match (options.processor, named) {
            (Some(processor), _) => Target::new(processor)?,
            (None, Some((_, target))) => target.clone(),
            (None, None) => Target::new("generic")?,
        };
        for (feature, setting) in named.into_iter().flat_map(|(_, named)| named.settings()) {
            if target.settings().contains(&(feature, Setting::Any)) && setting != Setting::Any {
                target.set(feature, setting == Setting::On)?;
            }
        }
        if options.dialect == Dialect::Exact {
            target = target.with_halves();
        }
        if plan.wave64 {
            target = target.with_wave_size(64);
        }
        Ok(Self {
            triple: options
                .triple
                .clone()
                .or(named.map(|(triple, _)| triple.clone()))
                .unwrap_or(Triple::of(System::Hsa)),
            target: target.with_features(options.features)?,
            is_known: options.processor.is_some() || named.is_some(),
            has_wave_size: options.features.contains("wavefrontsize"),
            version: None,
            counters: [None; 3],
        })
    }

    /// The triple and the target id. Only the HSA runtime's has features.
    pub fn full_name(&self) -> String {
        let id = if self.triple.system() == System::Hsa { self.target.to_string() } else { self.target.name().into() };
        format!("{}-{id}", self.triple)
    }
}

impl Assembler<'_> {
    pub(super) fn predefine(&mut self) {
        let hsa = self.system() == System::Hsa && self.platform.target.version()[0] > 0;
        let (versions, counters): (_, &[&str]) = match hsa {
            true => (
                [".amdgcn.gfx_generation_number", ".amdgcn.gfx_generation_minor", ".amdgcn.gfx_generation_stepping"],
                &[".amdgcn.next_free_vgpr", ".amdgcn.next_free_sgpr"],
            ),
            false => (
                [".option.machine_version_major", ".option.machine_version_minor", ".option.machine_version_stepping"],
                &[".kernel.vgpr_count", ".kernel.sgpr_count", ".kernel.agpr_count"],
            ),
        };
        let versions = versions.into_iter().zip(self.platform.target.version().map(i64::from));
        let own = self.is_exact().then_some((".irloom", 1));
        for (name, value) in versions.chain(VERSION_SYMBOLS).chain(own) {
            self.symbols.predefine(name, value);
        }
        for (counter, name) in self.platform.counters.iter_mut().zip(counters) {
            *counter = Some(self.symbols.predefine(name, 0));
        }
        for (name, value) in self.options.symbols {
            let id = self.symbols.intern(name.as_bytes());
            self.symbols[id].state = super::symbols::State::Constant(*value);
        }
    }

    /// Brings the symbols that count registers up to date.
    #[cold]
    pub(super) fn count_registers(&mut self) {
        self.counted = self.encoder.usage;
        let [vector, scalar, accumulator, _] = self.counted.counts.map(i64::from);
        let shared = self.platform.counters[2].is_some() && self.platform.target.has(Has::MATRIX);
        let vector =
            if shared { super::evaluate::total_vgprs(&self.platform.target, accumulator, vector) } else { vector };
        for (counter, count) in self.platform.counters.into_iter().zip([vector, scalar, accumulator]) {
            if let Some(super::symbols::State::Constant(value)) = counter.map(|id| &mut self.symbols[id].state) {
                *value = count.max(*value);
            }
        }
    }

    /// Lets the registers be counted anew, as source has just set one of the counts.
    pub(super) fn forget_registers(&mut self, id: SymbolId) {
        if let Some(file) = self.platform.counters.iter().position(|&counter| counter == Some(id)) {
            self.encoder.usage.counts[file] = 0;
            self.counted = self.encoder.usage;
        }
    }

    /// Starts the counts of a kernel that `.amdgpu_hsa_kernel` begins.
    pub(super) fn start_register_counts(&mut self) {
        if self.platform.counters[2].is_some() {
            (self.encoder.usage, self.counted) = (Usage::default(), Usage::default());
            self.platform
                .counters
                .into_iter()
                .flatten()
                .for_each(|id| self.symbols[id].state = super::symbols::State::Constant(0));
        }
    }

    /// The string of `.amdgcn_target` or `.amd_amdgpu_isa`.
    pub(super) fn named_target(&mut self, text: &mut Cursor) -> Parsed {
        let (start, name) = (text.at, text.string()?);
        let (name, own) = (lossy(&name), self.platform.full_name());
        let agrees = if self.is_exact() || self.options.triple.is_none() {
            let named = parse_full_name(&name);
            let (triple, target) =
                named.or_else(|error| text.refuse(start, error.code, error.message, error.help.concat()))?;
            let same = triple.system() == self.system() && target.to_string() == self.platform.target.to_string();
            if self.plan.named.is_none() && (!same || triple != self.platform.triple || !self.platform.is_known) {
                if same && self.platform.is_known {
                    self.platform.triple = triple;
                    return Ok(());
                }
                (self.next_plan.named, self.halt) = (Some((triple, target)), Some(Halt::Source));
                return Ok(());
            }
            // Outside the HSA runtime, a target id need not name its features.
            same || triple.system() == self.system()
                && self.system() != System::Hsa
                && name.ends_with(self.platform.target.name())
        } else {
            name == own
        };
        if agrees {
            return Ok(());
        }
        let help = "make the options and the directives agree, or leave one of them out";
        text.refuse(start, "target-mismatch", format!("this source is being assembled for `{own}`"), help)
    }

    pub(super) fn isa_name(&mut self, text: &mut Cursor) -> Parsed {
        let start = text.at;
        self.named_target(text)?;
        if self.halt.is_some() {
            return Ok(());
        } else if self.system() == System::Hsa {
            return text.refuse(start, "wrong-system", "the HSA runtime takes no such note", "use `.amdgcn_target`");
        }
        self.add_note(note::ISA_NAME, self.platform.full_name().as_bytes());
        Ok(())
    }

    pub(super) fn code_object_version(&mut self, text: &mut Cursor) -> Parsed {
        let oldest = if self.is_exact() { 2 } else { 4 };
        let newest = crate::object::DEFAULT_VERSION.into();
        self.platform.version = Some(text.bounded(&mut self.symbols, "the code object version", oldest, newest)? as u8);
        Ok(())
    }

    /// `.amdgcn_wavefront_size`, which is irloom's own.
    pub(super) fn wave_size(&mut self, text: &mut Cursor) -> Parsed {
        let (start, size) = (text.at, text.integer(&mut self.symbols)?);
        let target = self.platform.target.clone().with_wave_size(size as u32);
        if i64::from(target.wave_size()) != size && self.platform.is_known {
            return text.fail(start, "out-of-range", format!("{} has no waves of {size} lanes", target.name()));
        }
        self.platform.has_wave_size = true;
        if target != self.platform.target {
            let usage = self.encoder.usage;
            self.encoder = Encoder::new(&target, self.options.dialect);
            (self.platform.target, self.encoder.usage) = (target, usage);
        }
        Ok(())
    }
}
