//! The table of directives.

use super::Assembler;
use super::conditions::skip_statement;
use super::statement::Halt;
use crate::metadata::Flavor;
use crate::object::consts::{GLOBAL, LOCAL, WEAK};
use crate::object::note;
use crate::syntax::{Cursor, Parsed, lossy};
use irloom_base::Severity;
use std::borrow::Cow;

/// A directive's name in lower case.
#[inline]
pub fn lowercase(name: &[u8]) -> Cow<'_, [u8]> {
    if name.iter().any(u8::is_ascii_uppercase) { name.to_ascii_lowercase().into() } else { name.into() }
}

/// Whether the listing repeats a directive as it is written. The others list what they do, or nothing.
const ECHOED: bool = true;
const SILENT: bool = false;

macro_rules! directives {
    ($pass:ident $name:ident $start:ident $text:ident; $($($spelling:literal)|+, $echoed:ident => $action:expr;)*) => {
        const NAMES: &[&[u8]] = &[$($($spelling,)+)*];

        impl Assembler<'_> {
            /// Carries out a directive, and tells whether it is echoed.
            fn carry_out(&mut self, $name: &[u8], $start: usize, $text: &mut Cursor) -> Parsed<bool> {
                let $pass = self;
                match $name {
                    $($($spelling)|+ => {
                        $action;
                        Ok($echoed)
                    })*
                    _ => $pass.other_directive($name, $start, $text),
                }
            }
        }
    };
}

directives! { pass name start text;
    b".set" | b".equ" | b".equiv", SILENT => pass.set(name != b".equiv", text)?;
    b".globl" | b".global", SILENT => pass.describe(".globl", text, |symbol| symbol.binding = Some(GLOBAL))?;
    b".weak", SILENT => pass.describe(".weak", text, |symbol| symbol.binding = Some(WEAK))?;
    b".local", SILENT => pass.describe(".local", text, |symbol| symbol.binding = Some(LOCAL))?;
    b".internal", SILENT => pass.describe(".internal", text, |symbol| symbol.visibility = 1)?;
    b".hidden", SILENT => pass.describe(".hidden", text, |symbol| symbol.visibility = 2)?;
    b".protected", SILENT => pass.describe(".protected", text, |symbol| symbol.visibility = 3)?;
    b".type", ECHOED => pass.symbol_type(text)?;
    b".size", SILENT => pass.symbol_size(text)?;
    b".comm" | b".common" | b".lcomm", ECHOED => pass.common(name == b".lcomm", text)?;
    b".reloc", ECHOED => pass.explicit_relocation(text)?;

    b".text" | b".data" | b".bss" | b".rodata", SILENT => pass.enter_standard(name);
    b".section", SILENT => pass.section_directive(text)?;
    b".pushsection", SILENT => pass.push_section(text)?;
    b".popsection", SILENT => pass.pop_section(start, text)?;
    b".previous", SILENT => pass.previous_section();
    b".version", ECHOED => pass.version_note(text)?;
    b".ident", ECHOED => pass.identify(text)?;
    b".addrsig" | b".addrsig_sym" | b".extern" | b".no_dead_strip" | b".line" | b".lto_discard", ECHOED => skip_statement(text);

    b".byte" | b".dc.b", SILENT => pass.integers(1, text)?;
    b".short" | b".hword" | b".value" | b".2byte" | b".dc" | b".dc.w", SILENT => pass.integers(2, text)?;
    b".long" | b".int" | b".4byte" | b".dc.l", SILENT => pass.integers(4, text)?;
    b".quad" | b".8byte" | b".dc.a", SILENT => pass.integers(8, text)?;
    b".octa", ECHOED => pass.wide_integers(text)?;
    b".float" | b".single" | b".dc.s", SILENT => pass.floats(4, text)?;
    b".double" | b".dc.d", SILENT => pass.floats(8, text)?;
    b".ascii" | b".asciz" | b".string", ECHOED => pass.strings(name != b".ascii", text)?;
    b".uleb128" | b".sleb128", ECHOED => pass.variable_integers(name == b".sleb128", text)?;
    b".zero" | b".space" | b".skip", ECHOED => pass.space(text)?;
    b".fill", SILENT => pass.fill(text)?;
    b".ds" | b".ds.b" | b".ds.w" | b".ds.l" | b".ds.s" | b".ds.d" | b".ds.p" | b".ds.x", ECHOED => pass.block_of(name, text)?;
    b".dcb" | b".dcb.b" | b".dcb.w" | b".dcb.l" | b".dcb.s" | b".dcb.d", ECHOED => pass.block_of(name, text)?;
    b".org", ECHOED => pass.move_to(text)?;
    b".incbin", ECHOED => pass.include_bytes(text)?;
    b".align" | b".balign" | b".p2align", SILENT => pass.align(name[1] == b'p', 1, text)?;
    b".balignw" | b".p2alignw", SILENT => pass.align(name[1] == b'p', 2, text)?;
    b".balignl" | b".p2alignl", SILENT => pass.align(name[1] == b'p', 4, text)?;

    b".macro", SILENT => pass.define_macro(start, text)?;
    b".macros_on" | b".macros_off", SILENT => pass.macros.are_off = name == b".macros_off";
    b".purgem", SILENT => pass.purge_macro(text)?;
    b".exitm", SILENT => pass.exit_macro(start, text)?;
    b".altmacro" | b".noaltmacro", SILENT => pass.macros.is_alternate = name == b".altmacro";
    b".rept" | b".rep", SILENT => pass.repeat_block(start, text)?;
    b".irp" | b".irpc", SILENT => pass.iterate(name == b".irpc", start, text)?;
    b".include", SILENT => pass.include(start, text)?;
    b".endm" | b".endmacro" | b".endr" | b".end_amdhsa_kernel" | b".end_amd_kernel_code_t" | b".end_amdgpu_metadata",
        SILENT => text.fail::<()>(start, "unbalanced", "this closes nothing")?;
    b".err" | b".error", SILENT => pass.say(Severity::Error, start, text)?;
    b".warning", SILENT => pass.say(Severity::Warning, start, text)?;
    b".print", SILENT => pass.say(Severity::Note, start, text)?;
    b".end", SILENT => pass.halt = Some(Halt::Source);

    b".file", ECHOED => pass.file(text)?;
    b".loc", ECHOED => pass.location(text)?;

    b".amdgcn_target", SILENT => pass.named_target(text)?;
    b".amd_amdgpu_isa", ECHOED => pass.isa_name(text)?;
    b".amdhsa_code_object_version", ECHOED => pass.code_object_version(text)?;
    b".amdgcn_wavefront_size", SILENT => pass.wave_size(text)?;
    b".amdhsa_kernel", SILENT => pass.descriptor(start, text)?;
    b".amd_kernel_code_t", SILENT => pass.kernel_code(start, text)?;
    b".amdgpu_hsa_kernel", ECHOED => pass.mark_kernel(text)?;
    b".amdgpu_lds", ECHOED => pass.local_data(text)?;
    b".amdgpu_metadata", SILENT => pass.metadata(Flavor::Hsa, start, text)?;
    b".amdgpu_pal_metadata", SILENT => pass.metadata(Flavor::Pal, start, text)?;
    b".amd_amdgpu_pal_metadata", ECHOED => pass.pal_registers(start, text)?;
}

/// Whether a name in lower case is in the table, or begins as the directives do that are read elsewhere.
pub fn is_directive(name: &[u8]) -> bool {
    NAMES.contains(&name)
        || [".amdhsa_", ".cfi_", ".if", ".else", ".endif"].iter().any(|start| name.starts_with(start.as_bytes()))
}

impl Assembler<'_> {
    pub(super) fn directive(&mut self, name: &[u8], start: usize, text: &mut Cursor) -> Parsed {
        let arguments = text.at;
        if self.carry_out(name, start, text)? && self.listing.is_some() {
            self.list_directive(&lossy(&lowercase(name)), text.since(arguments));
        }
        Ok(())
    }

    fn other_directive(&mut self, name: &[u8], start: usize, text: &mut Cursor) -> Parsed<bool> {
        if let Cow::Owned(name) = lowercase(name) {
            return self.carry_out(&name, start, text);
        } else if self.conditional(name, start, text)? {
            return Ok(SILENT);
        } else if let Some(operation) = name.strip_prefix(b".cfi_") {
            return self.frame_directive(operation, start, text).map(|()| ECHOED);
        }
        let name = lossy(text.since(start));
        let help = match crate::nearest(&name, NAMES.iter().filter_map(|name| str::from_utf8(name).ok()), |_| true) {
            Some(nearest) => format!("did you mean `{nearest}`?"),
            None if name.starts_with(".amdhsa_") => {
                "a kernel's settings go between `.amdhsa_kernel` and its end".into()
            }
            None => String::new(),
        };
        text.refuse(start, "unknown-directive", format!("there is no directive or macro `{name}`"), help)
    }

    fn version_note(&mut self, text: &mut Cursor) -> Parsed {
        let note = note::encode((&lossy(&text.string()?), note::VERSION), &[]);
        self.within(".note", |pass| {
            pass.section().align = pass.section().align.max(4);
            pass.section().data.to_mut().extend(note);
        });
        Ok(())
    }

    fn identify(&mut self, text: &mut Cursor) -> Parsed {
        let name = text.string()?;
        self.within(".comment", |pass| {
            let data = pass.section().data.to_mut();
            data.resize(data.len().max(1), 0);
            data.extend(name.iter().chain(&[0]));
        });
        Ok(())
    }

    /// `.error`, `.warning` and `.print`.
    fn say(&mut self, severity: Severity, start: usize, text: &mut Cursor) -> Parsed {
        let message =
            if text.at_end() { "the source asks for this message".into() } else { lossy(&text.string()?).into_owned() };
        let _ = text.fail::<()>(start, "source-message", message);
        self.report_fault(text, severity);
        Ok(())
    }
}
