//! Telling what a file holds.

use irloom_base::{Diagnostic, Report};
use object::read::archive::ArchiveFile;
use object::{FileKind, Object, ObjectSection};
use std::path::Path;

/// A group of formats that share one model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// LLVM IR.
    Llvm,
    /// MLIR.
    Mlir,
    /// AMDGPU machine code.
    Amdgpu,
}

impl Family {
    /// Every family.
    pub const ALL: [Self; 3] = [Self::Llvm, Self::Mlir, Self::Amdgpu];

    /// Its name as a cargo feature and as a value of `--format`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Llvm => "llvm",
            Self::Mlir => "mlir",
            Self::Amdgpu => "amdgpu",
        }
    }

    /// The family that has this [`name`](Self::name).
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|family| family.name() == name)
    }

    /// The error for one of its files, in a build without its feature.
    pub fn left_out(self) -> Diagnostic {
        Diagnostic::error("family-left-out", format!("this irloom was built without the feature `{}`", self.name()))
    }

    /// The family whose text files have this path's extension, in either case.
    pub fn of_text_file(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "ll" => Some(Self::Llvm),
            "mlir" => Some(Self::Mlir),
            "s" | "asm" => Some(Self::Amdgpu),
            _ => None,
        }
    }
}

/// What a file holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// LLVM IR as text, MLIR's generic form or AMDGPU assembly.
    Text(Family),
    /// LLVM bitcode, MLIR bytecode or an AMDGPU code object.
    Binary(Family),
    /// An archive, a host's object file or an offload bundle with such binaries inside.
    Container(Family),
}

const ELF_MAGIC: &[u8] = b"\x7fELF";
const ELF_MACHINE_AMDGPU: &[u8] = &224u16.to_le_bytes();

const MAGIC_NUMBERS: [(&[u8], Format); 5] = [
    (b"BC\xC0\xDE", Format::Binary(Family::Llvm)),
    (b"\xDE\xC0\x17\x0B", Format::Binary(Family::Llvm)),
    (b"ML\xEFR", Format::Binary(Family::Mlir)),
    (b"__CLANG_OFFLOAD_BUNDLE__", Format::Container(Family::Amdgpu)),
    (b"CCOB", Format::Container(Family::Amdgpu)),
];

const OWN_EXTENSIONS: [&str; 5] = ["bc", "mlirbc", "co", "hsaco", "hipfb"];
/// Every toolchain names its files so.
const CONTAINER_EXTENSIONS: [&str; 4] = ["o", "obj", "a", "rlib"];
/// How much of a file's start is looked at to tell that it is no text.
const TELLING_BYTES: usize = 256;

/// The sections of ELF, COFF and Mach-O files that hold bitcode.
pub(crate) const BITCODE_SECTIONS: [&[u8]; 3] = [b".llvmbc", b".llvm.lto", b"__bitcode"];
const EMBEDDING_SECTIONS: [(&[&[u8]], Family); 2] =
    [(&[b".hip_fatbin"], Family::Amdgpu), (&BITCODE_SECTIONS, Family::Llvm)];

impl Format {
    /// Recognises a binary by its content. Anything else is text: of the family `wanted`, or else the one that
    /// the extension of `path` names, or else LLVM IR. `wanted` also chooses in a container that holds two families.
    ///
    /// # Errors
    /// `foreign-file`, for an object file or archive with nothing inside that irloom reads, and `damaged-container`.
    /// `unknown-format`, for a file that is named as bitcode or the like, but is neither that nor text.
    pub fn detect(bytes: &[u8], path: Option<&Path>, wanted: Option<Family>) -> Result<Self, Report> {
        if let Some(format) = Self::by_magic(bytes) {
            return Ok(format);
        }
        let inside = match FileKind::parse(bytes) {
            _ if bytes.starts_with(&object::archive::MAGIC) => families_in_archive(bytes),
            // A COFF file has no magic number, only a machine's, which text can begin with by chance.
            Ok(FileKind::Coff) if !bytes.contains(&0) => return Self::text(bytes, path, wanted),
            // A thin archive only names its members.
            Ok(FileKind::Archive) => Ok(Vec::new()),
            Ok(_) => families_in_object(bytes),
            Err(_) if bytes.starts_with(ELF_MAGIC) => families_in_object(bytes),
            Err(_) => return Self::text(bytes, path, wanted),
        };
        let inside = inside.map_err(|error| {
            Diagnostic::error("damaged-container", format!("this object file or archive cannot be read: {error}"))
        })?;
        let family = wanted.filter(|family| inside.contains(family)).or(inside.first().copied());
        family.map(Self::Container).ok_or_else(foreign)
    }

    /// Whether a path has the extension of a binary that irloom may read, in either case.
    pub fn is_named_as_binary(path: &Path) -> bool {
        has_extension(path, &OWN_EXTENSIONS) || has_extension(path, &CONTAINER_EXTENSIONS)
    }

    /// The code of the error for a sound file that is none of irloom's business.
    pub const FOREIGN: &'static str = "foreign-file";

    /// The family that reads it.
    pub const fn family(self) -> Family {
        match self {
            Self::Text(family) | Self::Binary(family) | Self::Container(family) => family,
        }
    }

    /// Whether it is text.
    pub const fn is_text(self) -> bool {
        matches!(self, Self::Text(_))
    }

    /// Compilers do write text under a binary's name. An empty file with one is what a failed build has left.
    fn text(bytes: &[u8], path: Option<&Path>, wanted: Option<Family>) -> Result<Self, Report> {
        let is_control = |byte: &u8| byte.is_ascii_control() && !byte.is_ascii_whitespace();
        let is_no_text = || bytes.is_empty() || bytes.iter().take(TELLING_BYTES).any(is_control);
        match path.filter(|path| wanted.is_none() && Self::is_named_as_binary(path) && is_no_text()) {
            None => Ok(Self::Text(wanted.or_else(|| Family::of_text_file(path?)).unwrap_or(Family::Llvm))),
            Some(_) if bytes.is_empty() => Err(Diagnostic::error("unknown-format", "this file is empty").into()),
            Some(path) if has_extension(path, &CONTAINER_EXTENSIONS) => Err(foreign()),
            Some(_) => {
                let start = bytes[..bytes.len().min(4)].escape_ascii();
                let message = format!("this is no text, and no binary that irloom reads starts with `{start}`");
                Err(Diagnostic::error("unknown-format", message).into())
            }
        }
    }

    fn by_magic(bytes: &[u8]) -> Option<Self> {
        if bytes.starts_with(ELF_MAGIC) && bytes.get(18..20) == Some(ELF_MACHINE_AMDGPU) {
            return Some(Self::Binary(Family::Amdgpu));
        }
        MAGIC_NUMBERS.iter().find(|(magic, _)| bytes.starts_with(magic)).map(|&(_, format)| format)
    }
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|found| extensions.iter().any(|known| found.eq_ignore_ascii_case(known)))
}

fn foreign() -> Report {
    Diagnostic::error(Format::FOREIGN, "this object file or archive holds neither LLVM bitcode nor AMDGPU code").into()
}

fn families_in_object(bytes: &[u8]) -> object::Result<Vec<Family>> {
    let file = object::File::parse(bytes)?;
    let has = |name: &[u8]| file.sections().any(|section| section.name_bytes() == Ok(name));
    Ok(EMBEDDING_SECTIONS
        .iter()
        .filter(|(names, _)| names.iter().any(|name| has(name)))
        .map(|&(_, family)| family)
        .collect())
}

/// Archives are read for their bitcode alone.
fn families_in_archive(bytes: &[u8]) -> object::Result<Vec<Family>> {
    for member in ArchiveFile::parse(bytes)?.members() {
        let member = member?.data(bytes)?;
        if Format::by_magic(member) == Some(Format::Binary(Family::Llvm))
            || families_in_object(member).is_ok_and(|families| families.contains(&Family::Llvm))
        {
            return Ok(vec![Family::Llvm]);
        }
    }
    Ok(Vec::new())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn content_beats_the_option_which_beats_the_extension() {
        let detect = |bytes: &[u8], name: &str, wanted| Format::detect(bytes, Some(Path::new(name)), wanted).unwrap();
        assert_eq!(detect(b"BC\xC0\xDE", "a.mlir", Some(Family::Amdgpu)), Format::Binary(Family::Llvm));
        assert_eq!(detect(b"s_nop 0", "a.mlir", Some(Family::Amdgpu)), Format::Text(Family::Amdgpu));
        assert_eq!(detect(b"", "a.mlir", None), Format::Text(Family::Mlir));
        assert_eq!(detect(b"", "A.MLIR", None), Format::Text(Family::Mlir));
        assert_eq!(detect(b"", "a.txt", None), Format::Text(Family::Llvm));
    }

    #[test]
    fn what_is_named_as_a_binary_is_one_or_else_text() {
        let detect = |bytes: &[u8], name: &str| {
            Format::detect(bytes, Some(Path::new(name)), None).map_err(|report| report.diagnostics[0].code)
        };
        for name in ["a.bc", "a.MLIRBC", "a.o"] {
            assert_eq!(detect(b"", name), Err("unknown-format"));
            assert_eq!(detect(b"@a = global i8 0\r\n", name), Ok(Format::Text(Family::Llvm)));
        }
        assert_eq!(detect(&[0; 4096], "a.bc"), Err("unknown-format"));
        assert_eq!(detect(b"\0asm\x01\0\0\0", "a.o"), Err(Format::FOREIGN));
    }

    #[test]
    fn an_archive_is_recognised_by_its_members() {
        let archive = |member: &[u8; 4]| [format!("!<arch>\n{:48}{:<10}`\n", "a.o/", 4).as_bytes(), member].concat();
        assert_eq!(Format::detect(&archive(b"BC\xC0\xDE"), None, None), Ok(Format::Container(Family::Llvm)));
        assert_eq!(Format::detect(&archive(b"text"), None, None).unwrap_err().diagnostics[0].code, Format::FOREIGN);
    }
}
