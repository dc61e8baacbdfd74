//! The blocks that describe kernels: descriptors, `amd_kernel_code_t` and metadata.

use super::Assembler;
use super::errors::Site;
use super::fixups::{Fixup, Purpose};
use super::symbols::{Place, State};
use crate::isa::fits;
use crate::metadata::{self, Flavor, Packed};
use crate::object::consts::{DATA, DEFAULT, GLOBAL, LOCAL, NOBITS, PROTECTED};
use crate::object::descriptor::{self, FIELDS, Key, PREFIX, Settings};
use crate::object::{kernel_code, note};
use crate::syntax::{Binary, Cursor, Node, Parsed, Scope, Specifier, Value, lossy};
use crate::target::System;
use irloom_base::{Diagnostic, Severity};
use std::collections::BTreeMap;

/// A setting of a descriptor: its index in [`FIELDS`], and its value.
pub type Given = (usize, Value, Site);

struct Descriptor {
    place: Place,
    site: Site,
    given: Vec<Given>,
}

#[derive(Default)]
pub struct Kernels {
    /// Their values may name symbols that come later, so they are encoded at the end.
    descriptors: Vec<Descriptor>,
    pal_metadata: Option<Vec<u8>>,
    pal_registers: BTreeMap<u32, u32>,
    /// The first statement that was skipped because nothing names the processor.
    pub first_without_target: Option<Site>,
}

impl Assembler<'_> {
    /// Lets `line` read each statement up to the directive `end`.
    fn block(
        &mut self,
        end: &str,
        start: usize,
        text: &mut Cursor,
        mut line: impl FnMut(&mut Self, &mut Cursor) -> Parsed,
    ) -> Parsed {
        let heading = text.at;
        text.expect_end()?;
        while text.at < text.text.len() {
            text.next_line();
            text.skip_space();
            if text.eat_word(end) {
                return Ok(());
            } else if text.at_end() || text.peek() == b'#' {
                continue;
            }
            let (at, word) = (text.at, super::directives::lowercase(text.word()));
            let read = match self.conditional(&word, at, text) {
                Ok(false) if self.conditions.is_skipping() => skip(text),
                Ok(false) => {
                    text.at = at;
                    line(self, text)
                }
                read => read.map(drop),
            };
            if read.and_then(|()| text.expect_end()).is_err() {
                self.report_fault(text, Severity::Error);
                text.rest();
            }
        }
        let last = std::mem::replace(&mut text.at, heading);
        text.fail(start, "unbalanced", format!("this has no `{end}`")).inspect_err(|_| text.at = last)
    }

    fn require_system(&mut self, system: System, start: usize, text: &mut Cursor) {
        if self.system() != system && self.platform.is_known && !self.adopt_system(system) {
            let message = format!(
                "this directive needs the triple `{}`",
                crate::Triple::of(system).to_string().trim_end_matches('-')
            );
            let _ = text.fail::<()>(start, "wrong-system", message);
            self.report_fault(text, Severity::Error);
        }
    }

    /// Source that names no triple is for the system whose directives it has.
    fn adopt_system(&mut self, system: System) -> bool {
        let is_open = self.options.triple.is_none() && self.plan.named.is_none();
        if is_open {
            self.next_plan.named = Some((crate::Triple::of(system), self.platform.target.clone()));
        }
        is_open
    }

    pub(super) fn descriptor(&mut self, start: usize, text: &mut Cursor) -> Parsed {
        self.require_system(System::Hsa, start, text);
        let (at, name) = (text.at, text.name()?);
        let (heading, mut given) = (text.at, Vec::new());
        self.block(".end_amdhsa_kernel", start, text, |pass, text| pass.setting(&mut given, text))?;
        self.list_descriptor(&name, &given);
        let (code, own) = (self.symbols.intern(&name), self.symbols.intern(&[&name, &b".kd"[..]].concat()));
        if self.symbols[own].state != State::Undefined || self.section().kind == NOBITS {
            let end = std::mem::replace(&mut text.at, heading);
            return text
                .fail(at, "redefined", "this kernel has a descriptor already, or the section can hold none")
                .inspect_err(|_| text.at = end);
        }
        let (place, site, kernel) = (self.here(), self.errors.site(text, start), self.symbols[code]);
        let binding = kernel.binding.unwrap_or(if kernel.state == State::Undefined { GLOBAL } else { LOCAL });
        self.symbols[own].describe(State::Label(place), Some(binding), DATA, descriptor::SIZE as u64);
        self.symbols[own].visibility = kernel.visibility;
        // The distance to the code is fixed when linking, so the loader must not replace the kernel.
        if kernel.visibility == DEFAULT {
            self.symbols[code].visibility = PROTECTED;
        }
        let entry = self.symbols.reference(code, Specifier::Relative64);
        let value =
            self.symbols.node(Node::Binary(Binary::Add, entry, Value::Constant(descriptor::ENTRY_OFFSET as i64)));
        self.fixups.push(Fixup {
            place: place.plus(descriptor::ENTRY_OFFSET as u64),
            value,
            purpose: Purpose::Data(8),
            site,
        });
        let wave32 = Key::WAVEFRONT_SIZE32.row(&self.platform.target);
        if let Some(index) = wave32.filter(|&index| given.iter().all(|setting| setting.0 != index)) {
            given.push((index, Value::Constant((self.platform.target.wave_size() == 32).into()), site));
        }
        self.kernels.descriptors.push(Descriptor { place, site, given });
        self.emit(&[0; descriptor::SIZE], start, text)
    }

    fn setting(&mut self, given: &mut Vec<Given>, text: &mut Cursor) -> Parsed {
        let (start, word, target) = (text.at, text.word(), &self.platform.target);
        let name = word.strip_prefix(PREFIX.as_bytes()).unwrap_or_default();
        let index = match Settings::index(target, name) {
            _ if !self.platform.is_known => return skip(text),
            Some(index) if given.iter().all(|setting| setting.0 != index) => index,
            Some(_) => return text.fail(start, "repeated", "this setting is given twice"),
            None if FIELDS.iter().any(|field| field.name.as_bytes() == name) => {
                let others = crate::isa::targets_where(|target| Settings::index(target, name).is_some());
                let message = format!("{} has no such setting", target.name());
                return text.refuse(start, "missing-setting", message, format!("it exists on {others}"));
            }
            None => {
                let nearest = crate::nearest(&lossy(name), FIELDS.iter().map(|field| field.name), |_| true);
                let help = nearest.map(|name| format!("did you mean `{PREFIX}{name}`?")).unwrap_or_default();
                return text.refuse(
                    start,
                    "unknown-directive",
                    "expected a kernel's setting, or `.end_amdhsa_kernel`",
                    help,
                );
            }
        };
        let (at, value) = (text.at, text.expression(&mut self.symbols)?);
        given.push((index, value, self.errors.site(text, at)));
        Ok(())
    }

    pub(super) fn finish_kernels(&mut self) {
        let (target, mut waves) = (self.platform.target.clone(), [false; 2]);
        for Descriptor { place, site, given } in std::mem::take(&mut self.kernels.descriptors) {
            let mut settings = Settings { target: &target, values: [None; FIELDS.len()] };
            let mut is_whole = true;
            for &(index, value, site) in &given {
                settings.values[index] = self.final_number(value, site).map(|value| value as u64);
                is_whole &= settings.values[index].is_some();
            }
            waves[usize::from(settings.is_wave32())] = true;
            match settings.encode() {
                Ok(bytes) => self.contents(place, bytes.len()).iter_mut().zip(bytes).for_each(|(old, new)| *old |= new),
                Err((key, rule)) if is_whole => {
                    let name = key.name();
                    let site =
                        given.iter().find(|setting| FIELDS[setting.0].name == name).map_or(site, |setting| setting.2);
                    self.report(site, Diagnostic::error("kernel-descriptor", format!("`{PREFIX}{name}` {rule}")));
                }
                Err(_) => {}
            }
        }
        // Lane masks that do not fit are a sign that the descriptors' wave size is meant for the code too.
        let is_open = self.is_exact() && !self.platform.has_wave_size && target.wave_size() == 32;
        if is_open
            && waves == [true, false]
            && self.errors.diagnostics.iter().any(|error| error.severity == Severity::Error)
        {
            self.next_plan.wave64 = true;
        }
        if let Some(metadata) = self.kernels.pal_metadata.take() {
            self.add_note(note::METADATA, &metadata);
        } else if !self.kernels.pal_registers.is_empty() {
            let pairs: Vec<_> =
                self.kernels.pal_registers.iter().map(|(&register, &value)| [register, value]).collect();
            self.add_note(note::PAL_REGISTERS, bytemuck::cast_slice(&pairs));
        }
    }

    pub(super) fn kernel_code(&mut self, start: usize, text: &mut Cursor) -> Parsed {
        let (place, mut bytes) = (self.here(), kernel_code::defaults(&self.platform.target));
        let has_room = self.section().kind != NOBITS;
        self.block(".end_amd_kernel_code_t", start, text, |pass, text| {
            let (at, name) = (text.at, text.name()?);
            let Some((bit, width)) = kernel_code::place(&name) else {
                return text.fail(at, "unknown-directive", "`amd_kernel_code_t` has no such field");
            };
            text.expect(b'=')?;
            let (at, value) = (text.at, text.expression(&mut pass.symbols)?);
            match value {
                Value::Constant(value) if pass.is_exact() && width > 0 && !fits(value, width.into()) => {
                    return text.fail(at, "out-of-range", format!("this field has {width} bits"));
                }
                Value::Constant(value) => descriptor::set_bits(&mut bytes, (bit, width), value as u64),
                _ if has_room => pass.fixups.push(Fixup {
                    place,
                    value,
                    purpose: Purpose::Bits(bit, width),
                    site: pass.errors.site(text, at),
                }),
                _ => {}
            }
            Ok(())
        })?;
        self.list_with(|out| _ = kernel_code::print(&bytes, out));
        self.emit(&bytes, start, text)
    }

    pub(super) fn metadata(&mut self, flavor: Flavor, start: usize, text: &mut Cursor) -> Parsed {
        let (system, name) =
            if flavor == Flavor::Hsa { (System::Hsa, "amdgpu_metadata") } else { (System::Pal, "amdgpu_pal_metadata") };
        if flavor == Flavor::Hsa || self.options.triple.is_none() && self.system() == System::Hsa {
            self.require_system(system, start, text);
        }
        let (end, heading) = (format!(".end_{name}"), text.at);
        let (mut yaml, mut starts) = (Vec::new(), Vec::new());
        text.expect_end()?;
        loop {
            text.next_line();
            let line = text.at;
            if line >= text.text.len() {
                text.at = heading;
                return text.fail(start, "unbalanced", format!("this has no `{end}`")).inspect_err(|_| text.at = line);
            }
            text.skip_space();
            if text.eat_word(&end) {
                break;
            }
            starts.push(line);
            let indent = text.text[line..].iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
            let content = yaml_line(text);
            yaml.extend_from_slice(&text.text[line..line + if content.is_empty() { 0 } else { indent }]);
            yaml.extend_from_slice(content);
            yaml.push(b'\n');
        }
        let read = metadata::pack(&lossy(&yaml), flavor, self.is_exact()).map(|packed| {
            self.list_with(|out| {
                out.extend(format!("\t.{name}\n").bytes());
                Packed(&packed).print(flavor == Flavor::Pal, out);
                out.extend(format!("\n\t{end}\n").bytes());
            });
            match flavor {
                Flavor::Hsa => self.add_note(note::METADATA, &packed),
                Flavor::Pal => self.kernels.pal_metadata = Some(packed),
            }
        });
        for problem in read.err().unwrap_or_default() {
            let offset = starts.get(problem.line).or(starts.last()).map_or(start, |line| line + problem.column);
            let site = self.errors.passing_site(text.text, offset.min(text.text.len()));
            self.report(site, Diagnostic::error("metadata", problem.message));
        }
        Ok(())
    }

    pub(super) fn pal_registers(&mut self, start: usize, text: &mut Cursor) -> Parsed {
        self.require_system(System::Pal, start, text);
        self.each(text, |pass, text| {
            let register = text.bounded(&mut pass.symbols, "a register", 0, u32::MAX.into())?;
            text.expect(b',')?;
            let value = text.bounded(&mut pass.symbols, "a value", i32::MIN.into(), u32::MAX.into())?;
            *pass.kernels.pal_registers.entry(register as u32).or_default() |= value as u32;
            Ok(())
        })
    }
}

/// The rest of a line of YAML, without a comment in the assembler's own syntax.
fn yaml_line<'a>(text: &mut Cursor<'a>) -> &'a [u8] {
    let (start, mut quote) = (text.at, None);
    let rest = &text.text[start.min(text.text.len())..];
    // Quotes matter only in a line that may have a comment.
    if let Some(length) = memchr::memchr3(b'\n', b';', b'/', rest).filter(|&length| rest[length] == b'\n') {
        text.at += length;
    }
    while text.peek() != b'\n' && (quote.is_some() || !text.at_end()) {
        match (quote, text.peek()) {
            (None, opening @ (b'\'' | b'"')) => quote = Some(opening),
            (Some(b'"'), b'\\') if text.byte(text.at + 1) != b'\n' => text.at += 1,
            (Some(opening), byte) if byte == opening => quote = None,
            _ => {}
        }
        text.at += 1;
    }
    text.since(start)
}

fn skip(text: &mut Cursor) -> Parsed {
    super::conditions::skip_statement(text);
    Ok(())
}
