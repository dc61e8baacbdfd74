//! The table of directives, and those that describe symbols.

use super::Assembler;
use super::conditions::skip_statement;
use super::finish::{Fixup, Purpose};
use super::statement::Halt;
use super::symbols::{Place, State, Symbol};
use crate::metadata::Flavor;
use crate::object::consts::{DATA, GLOBAL, LOCAL, SYMBOL_TYPES, WEAK};
use crate::object::{STT_KERNEL, note, relocation};
use crate::syntax::{Cursor, Parsed, SymbolId, Value, lossy};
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

    fn set(&mut self, may_change: bool, text: &mut Cursor) -> Parsed {
        let (start, name) = (text.at, text.name()?);
        text.expect(b',')?;
        self.assign(&name, start, may_change, text).map(|()| self.list_kept(&name))
    }

    /// Reads the name of a symbol that is being described.
    fn described(&mut self, text: &mut Cursor) -> Parsed<SymbolId> {
        let id = self.symbols.intern(&text.name()?);
        self.symbols[id].is_used = true;
        Ok(id)
    }

    fn describe(&mut self, directive: &str, text: &mut Cursor, change: fn(&mut Symbol)) -> Parsed {
        self.each(text, |pass, text| {
            let (start, id) = (text.at, pass.described(text)?);
            change(&mut pass.symbols[id]);
            pass.list_directive(directive, text.since(start));
            Ok(())
        })
    }

    fn symbol_type(&mut self, text: &mut Cursor) -> Parsed {
        let id = self.described(text)?;
        text.eat(b',');
        let quoted = !text.eat(b'@') && !text.eat(b'%') && !text.eat(b'#') && text.eat(b'"');
        let long = SYMBOL_TYPES.iter().position(|(_, long, _)| text.eat_word(long));
        let index = long.map_or_else(|| text.choice("a type of symbol", &SYMBOL_TYPES.map(|row| row.0)), Ok)?;
        // A type that says less does not replace one that says more.
        let kind = &mut self.symbols[id].kind;
        *kind = if *kind == STT_KERNEL { SYMBOL_TYPES[index].2 } else { SYMBOL_TYPES[index].2.max(*kind) };
        if SYMBOL_TYPES[index].0 == "gnu_unique_object" {
            self.symbols[id].binding = Some(object::elf::STB_GNU_UNIQUE.0);
        }
        if quoted { text.expect(b'"') } else { Ok(()) }
    }

    fn symbol_size(&mut self, text: &mut Cursor) -> Parsed {
        let id = self.symbols.intern(&text.name()?);
        text.expect(b',')?;
        let (start, value) = (text.at, text.unfolded(&mut self.symbols)?);
        self.list_size(id, value);
        match self.symbols.number(value) {
            Ok(size) => self.symbols[id].size = size as u64,
            Err(_) => self.fixups.push(Fixup {
                place: self.here(),
                value,
                purpose: Purpose::Size(id),
                site: self.errors.site(text, start),
            }),
        }
        Ok(())
    }

    fn common(&mut self, is_local: bool, text: &mut Cursor) -> Parsed {
        let (start, id) = (text.at, self.described(text)?);
        text.expect(b',')?;
        let size = text.bounded(&mut self.symbols, "the size", 0, 1 << 40)? as u64;
        let align =
            1 << if text.eat(b',') { text.bounded(&mut self.symbols, "the alignment's exponent", 0, 31)? } else { 0 };
        let (shared, symbol) = (State::Common { align, in_lds: false }, self.symbols[id]);
        if symbol.state != State::Undefined && (symbol.state, symbol.size) != (shared, size) {
            return self.redefined(id, start, text);
        }
        let is_local = is_local || symbol.binding == Some(LOCAL);
        let state = if is_local {
            State::Label(self.within(".bss", |pass| pass.reserve(size, align.into(), start, text))?)
        } else {
            shared
        };
        let binding = if is_local { Some(LOCAL) } else { symbol.binding.or(Some(GLOBAL)) };
        self.symbols[id].describe(state, binding, DATA, size);
        Ok(())
    }

    fn reserve(&mut self, size: u64, align: u64, start: usize, text: &mut Cursor) -> Parsed<Place> {
        let (here, section) = (self.here(), self.section());
        section.align = section.align.max(align);
        let offset = here.offset.next_multiple_of(align);
        self.repeat(&[0], offset + size - here.offset, start, text).map(|()| Place { offset, ..here })
    }

    fn local_data(&mut self, text: &mut Cursor) -> Parsed {
        let (start, id) = (text.at, self.symbols.intern(&text.name()?));
        text.expect(b',')?;
        let most = crate::info::lds_bytes(&self.platform.target) as i64;
        let size =
            text.bounded(&mut self.symbols, "the size", 0, if self.platform.is_known { most } else { i64::MAX })?;
        let (at, align) = (text.at, self.optional(text)?.unwrap_or(4));
        if !(1..1 << 31).contains(&align) || align.count_ones() != 1 {
            return text.fail(at, "alignment", "an alignment must be a power of two below 2 GiB");
        } else if self.symbols[id].state != State::Undefined {
            return self.redefined(id, start, text);
        }
        let binding = self.symbols[id].binding.or(Some(GLOBAL));
        self.symbols[id].describe(State::Common { align: align as u32, in_lds: true }, binding, DATA, size as u64);
        Ok(())
    }

    fn mark_kernel(&mut self, text: &mut Cursor) -> Parsed {
        let id = self.described(text)?;
        self.symbols[id].kind = STT_KERNEL;
        self.start_register_counts();
        Ok(())
    }

    fn explicit_relocation(&mut self, text: &mut Cursor) -> Parsed {
        let (start, place) = (text.at, text.expression(&mut self.symbols)?);
        text.expect(b',')?;
        let names =
            relocation::TYPES.map(|(name, _)| if name.is_empty() { String::new() } else { format!("R_AMDGPU_{name}") });
        let generic = [("BFD_RELOC_NONE", 0), ("BFD_RELOC_32", relocation::ABS32), ("BFD_RELOC_64", relocation::ABS64)];
        let kind = match generic.into_iter().find(|(name, _)| text.eat_word(name)) {
            Some((_, kind)) => kind as u8,
            None => text.choice("a type of relocation", &names.each_ref().map(String::as_str))? as u8,
        };
        let value = if text.eat(b',') { text.unfolded(&mut self.symbols)? } else { Value::Constant(0) };
        let place = match place {
            Value::Constant(offset) => {
                self.symbols.add(b"", State::Label(Place { offset: offset as u64, ..self.here() }))
            }
            Value::Later(expression) => self.symbols.add(b"", State::Variable(expression)),
        };
        let (purpose, site) = (Purpose::Explicit(kind, place), self.errors.site(text, start));
        self.fixups.push(Fixup { place: self.here(), value, purpose, site });
        Ok(())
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
