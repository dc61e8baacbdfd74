//! The directives that name the target, start sections and describe symbols.

use super::survey::{Entry, Survey};
use crate::object::consts::{
    DATA, FILE, GROUP, LOCAL, MERGE, SECTION_FLAGS, SECTION_TYPES, SYMBOL_TYPES, VISIBILITIES, WEAK,
};
use crate::object::{Home, STT_KERNEL, Section};
use crate::syntax::is_word_byte;
use crate::target::{System, Triple};
use irloom_base::Emit;

pub fn print_string(text: &[u8], out: &mut Vec<u8>) {
    out.push(b'"');
    for &byte in text {
        match byte {
            b'"' | b'\\' => out.extend([b'\\', byte]),
            b' '..=b'~' => out.push(byte),
            _ => out.extend([b'\\', b'0' + (byte >> 6), b'0' + (byte >> 3 & 7), b'0' + (byte & 7)]),
        }
    }
    out.push(b'"');
}

/// Prints the name of a symbol or a section, in quotes if it is no plain word.
pub fn print_name(name: &[u8], out: &mut Vec<u8>) {
    let starts_well = !matches!(name, [] | [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..]);
    if starts_well && name.iter().fold(true, |all, &byte| all & is_word_byte(byte)) {
        out.extend_from_slice(name);
    } else {
        print_string(name, out);
    }
}

/// Prints the directive that switches to `section`.
pub fn print_section(section: &Section, group: Option<&[u8]>, unique: Option<i64>, out: &mut Vec<u8>) {
    let standard = crate::asm::standard(&section.name);
    if matches!(&*section.name, b".text" | b".data")
        && (section.flags, section.kind, unique) == (standard.flags, standard.kind, None)
    {
        return out.extend([b"\t", &*section.name, b"\n"].concat());
    }
    out.put("\t.section\t");
    print_name(&section.name, out);
    let flags =
        section.flags & !if group.is_none() { GROUP } else { 0 } & !if section.entry_size == 0 { MERGE } else { 0 };
    let letters = SECTION_FLAGS.iter().filter(|(_, flag)| flags & flag != 0);
    let is_spelled = letters.clone().map(|(_, flag)| flag).sum::<u64>() == flags;
    let flags_text =
        if is_spelled { letters.map(|&(letter, _)| char::from(letter)).collect() } else { format!("{flags:#x}") };
    let kind = SECTION_TYPES
        .iter()
        .find(|row| row.1 == section.kind)
        .map_or_else(|| format!("{:#x}", section.kind), |row| row.0.into());
    out.put(&format!(",\"{flags_text}\",@{kind}"));
    if flags & MERGE != 0 {
        out.put(&format!(",{}", section.entry_size));
    }
    if let Some(name) = group.filter(|_| flags & GROUP != 0) {
        out.push(b',');
        print_name(name, out);
        out.put(if section.group.is_some_and(|group| group.comdat) { ",comdat" } else { "" });
    }
    out.put(&unique.map_or("\n".into(), |number| format!(",unique,{number}\n")));
}

/// Only irloom knows this directive, so other assemblers skip it.
pub fn print_wave_size(size: u32, out: &mut Vec<u8>) {
    out.put(&format!(".ifdef .irloom\n\t.amdgcn_wavefront_size {size}\n.endif\n"));
}

impl Survey<'_> {
    pub(super) fn print_heading(&self, out: &mut Vec<u8>) {
        let (object, target) = (self.object, &self.targets[0]);
        let triple = super::notes::named_triple(object).unwrap_or(Triple::of(object.system));
        out.put(&format!("\t.amdgcn_target \"{triple}-{target}\"\n"));
        if object.system == System::Hsa {
            out.put(&format!("\t.amdhsa_code_object_version {}\n", object.version));
        }
        if target.generation >= 10 && target.wave_size() == 64 {
            print_wave_size(64, out);
        }
    }

    pub(super) fn print_opening(&self, index: u32, out: &mut Vec<u8>) {
        let section = &self.object.sections[index as usize];
        out.push(b'\n');
        let unique = self.repeated_sections.contains(&index).then_some(index.into());
        print_section(section, section.group.map(|group| self.name(group.symbol)), unique, out);
        if section.align > 1 {
            out.put(&format!("\t.p2align {}\n", section.align.ilog2()));
        }
        if self.repeated_sections.contains(&index) {
            self.print_section_label(index, out);
            out.put(":\n");
        }
    }

    fn print_line(&self, directive: &str, symbol: u32, rest: &str, number: Option<i64>, out: &mut Vec<u8>) {
        out.push(b'\t');
        out.put(directive);
        out.push(b' ');
        print_name(self.name(symbol), out);
        out.put(rest);
        number.into_iter().for_each(|number| out.put_int(number));
        out.push(b'\n');
    }

    /// Prints a symbol's binding and visibility.
    pub(super) fn print_attributes(&self, index: u32, out: &mut Vec<u8>) {
        let symbol = &self.object.symbols[index as usize];
        match symbol.binding {
            LOCAL if symbol.home != Home::Lds && (symbol.size == 0 || !self.descriptors.contains_key(&index)) => {}
            LOCAL => self.print_line(".local", index, "", None, out),
            WEAK => self.print_line(".weak", index, "", None, out),
            _ => self.print_line(".globl", index, "", None, out),
        }
        if symbol.visibility != 0 && !self.protected_by_descriptor.contains(&index) {
            self.print_line(VISIBILITIES[usize::from(symbol.visibility)], index, "", None, out);
        }
    }

    fn print_type_and_size(&self, index: u32, out: &mut Vec<u8>) {
        let symbol = &self.object.symbols[index as usize];
        if symbol.kind == STT_KERNEL {
            self.print_line(".amdgpu_hsa_kernel", index, "", None, out);
        } else if let Some((name, ..)) = SYMBOL_TYPES.iter().find(|row| row.2 == symbol.kind && symbol.kind != 0) {
            self.print_line(".type", index, &[",@", name].concat(), None, out);
        }
        if symbol.size != 0 {
            self.print_line(".size", index, ", ", Some(symbol.size as i64), out);
        }
    }

    /// Prints a symbol of a section at `at`, which is where it lies unless that is past the end.
    pub(super) fn print_label(&self, entry: &Entry, at: u64, out: &mut Vec<u8>) {
        if self.object.symbols[entry.symbol as usize].kind != 0 {
            out.push(b'\n');
        }
        self.print_attributes(entry.symbol, out);
        self.print_type_and_size(entry.symbol, out);
        if entry.offset != at {
            return self.print_line(".set", entry.symbol, ", . + ", Some(entry.offset.wrapping_sub(at) as i64), out);
        }
        print_name(self.name(entry.symbol), out);
        out.put(":\n");
    }

    pub(super) fn print_homeless(&self, index: u32, out: &mut Vec<u8>) {
        let symbol = &self.object.symbols[index as usize];
        match symbol.home {
            _ if symbol.kind == FILE => {
                out.put("\t.file ");
                print_string(self.object.name(symbol), out);
                return out.push(b'\n');
            }
            Home::Section(_) => return,
            Home::Undefined if symbol.binding == LOCAL => return,
            Home::Undefined => {}
            Home::Absolute => self.print_line(".set", index, ", ", Some(symbol.value as i64), out),
            Home::Common => self.print_line(
                ".comm",
                index,
                &format!(", {}, ", symbol.size),
                Some(symbol.value.max(1).ilog2().into()),
                out,
            ),
            Home::Lds => {
                self.print_line(".amdgpu_lds", index, &format!(", {}, ", symbol.size), Some(symbol.value as i64), out)
            }
        }
        let is_implied = matches!(symbol.home, Home::Common | Home::Lds) && symbol.kind == DATA;
        self.print_attributes(index, out);
        if !is_implied {
            self.print_type_and_size(index, out);
        }
    }
}
