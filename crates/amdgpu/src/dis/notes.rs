//! Notes as the directives that make them.

use super::survey::Survey;
use crate::metadata::{self, Flavor, Packed};
use crate::object::consts::{ALLOC, NOTE};
use crate::object::{Object, Section, note};
use crate::syntax::lossy;
use crate::target::{System, Triple, parse_full_name};
use irloom_base::Emit;

/// The triple as a note spells it.
pub fn named_triple(object: &Object) -> Option<Triple> {
    let notes =
        object.sections.iter().filter(|section| section.kind == NOTE).filter_map(|section| note::decode(&section.data));
    let name = notes.flatten().find(|note| note.is(note::ISA_NAME))?;
    let is_plain = name.contents.iter().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(byte));
    let (triple, _) = parse_full_name(&lossy(name.contents)).ok()?;
    (is_plain && triple.system() == object.system).then_some(triple)
}

/// The directives for a section, if it holds notes and they give its very bytes.
pub fn directives(survey: &Survey, section: &Section) -> Option<Vec<u8>> {
    let (object, is_hsa) = (survey.object, survey.object.system == System::Hsa);
    let is_usual = (&*section.name, section.kind, section.align, section.flags)
        == (b".note", NOTE, 4, if is_hsa { ALLOC } else { 0 });
    let notes =
        note::decode(&section.data).filter(|notes| is_usual && !notes.is_empty() && section.relocations.is_empty())?;
    let (mut text, mut again) = (b"\n".to_vec(), Vec::new());
    for (index, entry) in notes.iter().enumerate() {
        // PAL's metadata is written once, when all source has been read.
        let is_last = index + 1 == notes.len();
        again.extend(if entry.is(note::METADATA) && (is_hsa || is_last) {
            let (flavor, name) =
                if is_hsa { (Flavor::Hsa, "amdgpu_metadata") } else { (Flavor::Pal, "amdgpu_pal_metadata") };
            let mut yaml = Vec::new();
            Packed(entry.contents).print(!is_hsa, &mut yaml)?;
            let yaml = lossy(&yaml);
            text.put(&format!("\t.{name}\n{yaml}\t.end_{name}\n"));
            note::encode(note::METADATA, &metadata::pack(&yaml, flavor, true).ok()?)
        } else if entry.is(note::ISA_NAME) && !is_hsa {
            let name = format!("{}-{}", named_triple(object)?, object.target.name());
            text.put(&format!("\t.amd_amdgpu_isa \"{name}\"\n"));
            note::encode(note::ISA_NAME, name.as_bytes())
        } else {
            let pairs: Vec<[u32; 2]> = entry.contents.chunks_exact(8).map(bytemuck::pod_read_unaligned).collect();
            let is_usual =
                is_last && object.system == System::Pal && !pairs.is_empty() && pairs.is_sorted_by(|a, b| a[0] < b[0]);
            let words: Vec<_> = is_usual.then_some(&pairs)?.iter().flatten().map(|word| format!("{word:#x}")).collect();
            text.put(&format!("\t.amd_amdgpu_pal_metadata {}\n", words.join(",")));
            note::encode(note::PAL_REGISTERS, bytemuck::cast_slice(&pairs))
        });
    }
    (again == *section.data).then_some(text)
}
