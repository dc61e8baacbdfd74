//! Finding the modules in a file of bitcode, an object file or an archive.

use crate::format::BITCODE_SECTIONS;
use irloom_base::{Diagnostic, Place, Report};
use irloom_llvm_bitcode::{File, ModuleEntry, Reader};
use irloom_llvm_ir::Module;
use irloom_llvm_text::Options;
use object::read::archive::ArchiveFile;
use object::{FileKind, Object, ObjectSection};

/// How often the needs of some functions are surveyed, before it is quicker to read them all.
const MOST_ROUNDS: usize = 4;

/// One module of a binary file.
#[derive(Clone, Debug)]
pub struct Member<'a> {
    /// What tells it from the others: its name in the archive, then `#1`, `#2` and so on if that is not enough.
    /// It is empty for the only module of a file that is no archive.
    pub name: String,
    /// The module, for a [`Reader`], or why it cannot be found.
    pub entry: Result<ModuleEntry<'a>, Report>,
}

impl Member<'_> {
    /// Reads the whole module. The warnings are about what its upgrade had to drop.
    ///
    /// # Errors
    /// Those of [`Reader`].
    pub fn read(&self, options: Options) -> Result<(Module, Vec<Diagnostic>), Report> {
        Reader::read_whole(&self.entry.clone()?, options.strict)
    }

    /// Reads what [`extract`](super::extract) keeps of the functions called `names`, unless it is recursive. The other
    /// bodies are left empty, so the module is good for nothing else.
    ///
    /// # Errors
    /// Those of [`Reader`].
    pub fn read_for(&self, names: &[&[u8]], options: Options) -> Result<(Module, Vec<Diagnostic>), Report> {
        let mut reader = Reader::new(&self.entry.clone()?)?.strict(options.strict);
        let roots: Vec<_> = names.iter().filter_map(|name| super::find_function(reader.module(), name).ok()).collect();
        // A body may take the address of a block in another, and that one may too.
        for _ in 0..MOST_ROUNDS {
            let unread = super::extract::empty_bodies_needed(reader.module(), &roots);
            if unread.is_empty() {
                return reader.finish_loaded();
            }
            unread.into_iter().try_for_each(|function| reader.load(function))?;
        }
        reader.finish()
    }

    /// Makes the place of a finding about this module say which member it is.
    pub fn add_name_to(&self, diagnostic: Diagnostic) -> Diagnostic {
        let name = &self.name;
        match diagnostic.place.clone() {
            _ if name.is_empty() => diagnostic,
            Place::Binary { offset, context } => diagnostic.in_binary(offset, format!("member {name}: {context}")),
            _ => diagnostic.in_binary(None, format!("member {name}")),
        }
    }
}

/// The modules in bitcode, in the sections of an object file, or in the members of an archive.
///
/// # Errors
/// `damaged-container`, and `no-member` if there is none.
pub fn members(bytes: &[u8]) -> Result<Vec<Member<'_>>, Report> {
    let damaged =
        |error| Diagnostic::error("damaged-container", format!("the object file or archive is damaged: {error}"));
    let mut members = Vec::new();
    for (name, part) in bitcode_parts(bytes).map_err(damaged)? {
        let part = match part {
            Ok(part) => part,
            Err(error) => {
                members.push(Member { name, entry: Err(damaged(error).into()) });
                continue;
            }
        };
        // Offsets in messages count from the start of the whole file.
        let start = part.as_ptr().addr() - bytes.as_ptr().addr();
        match File::parse(part) {
            Ok(file) => members.extend(file.modules.into_iter().map(|entry| Member {
                name: name.clone(),
                entry: Ok(ModuleEntry { offset: start + entry.offset, ..entry }),
            })),
            Err(error) => members.push(Member { name, entry: Err(error) }),
        }
    }
    if members.is_empty() {
        return Err(Diagnostic::error("no-member", "its section for bitcode is empty").into());
    }
    let mut counts = std::collections::HashMap::<String, (usize, usize)>::new();
    members.iter().for_each(|member| counts.entry(member.name.clone()).or_default().0 += 1);
    for member in &mut members {
        if let Some((2.., seen)) = counts.get_mut(&member.name) {
            *seen += 1;
            member.name += &format!("#{seen}");
        }
    }
    Ok(members)
}

/// A name in an archive, and its bitcode or the fault that hides that.
type Part<'a> = (String, object::Result<&'a [u8]>);

fn bitcode_parts(bytes: &[u8]) -> object::Result<Vec<Part<'_>>> {
    if !bytes.starts_with(&object::archive::MAGIC) {
        return Ok(bitcode_in_object(bytes)?.into_iter().map(|part| (String::new(), Ok(part))).collect());
    }
    let mut parts = Vec::new();
    for member in ArchiveFile::parse(bytes)?.members() {
        let member = member?;
        let data = member.data(bytes)?;
        let is_named_as_object = [&b".o"[..], b".obj"].iter().any(|ending| member.name().ends_with(ending));
        let inside = match (bitcode_in_object(data), FileKind::parse(data)) {
            (Ok(inside), _) => inside.into_iter().map(Ok).collect(),
            (Err(error), Ok(FileKind::Elf32 | FileKind::Elf64 | FileKind::MachO32 | FileKind::MachO64)) => {
                vec![Err(error)]
            }
            (Err(error), Ok(FileKind::Coff | FileKind::CoffBig)) if is_named_as_object => vec![Err(error)],
            // An archive may hold anything besides, and that may begin as a COFF file does.
            (Err(_), _) => Vec::new(),
        };
        parts.extend(inside.into_iter().map(|part| (String::from_utf8_lossy(member.name()).into_owned(), part)));
    }
    Ok(parts)
}

fn bitcode_in_object(bytes: &[u8]) -> object::Result<Vec<&[u8]>> {
    if File::starts_like_bitcode(bytes) {
        return Ok(vec![bytes]);
    }
    let file = object::File::parse(bytes)?;
    let sections =
        file.sections().filter(|section| section.name_bytes().is_ok_and(|name| BITCODE_SECTIONS.contains(&name)));
    // With `-fembed-bitcode=marker`, the section is there and holds nothing.
    sections.map(|section| section.data()).filter(|data| !data.is_ok_and(|data| data.len() <= 1)).collect()
}
