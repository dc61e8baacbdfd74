//! An open file. Its symbols are read piece by piece as they are looked at, so its size hardly delays its page.

use super::link::Spot;
use super::{Root, Subject, debug_info};
use crate::Language;
use crate::document::Document;
use crate::symbols::{self, Kind, Occurrence, ScopeId, Symbols};
use crate::tree::stamp::Status;
use irloom::base::Span;
use irloom::base::limits::TEXT_BYTES;
use irloom::{Family, File, Format, Input};
use memchr::memmem;
use rayon::prelude::*;
use std::borrow::Cow;
use std::fs;
use std::io::{self, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

/// How much of a file is read before it is known to be worth reading.
const HEAD_BYTES: u64 = 64 << 10;

/// A larger piece keeps its reader waiting. A file of C, C++ or Rust is all one piece.
const SLOW_PIECE_BYTES: usize = 1 << 20;

pub struct View {
    pub path: PathBuf,
    /// It changes when the file does.
    pub version: String,
    pub language: Language,
    pub is_binary: bool,
    bytes: Input,
    /// The text, unless the file holds it.
    made: Option<Vec<u8>>,
    /// Where it starts otherwise.
    start: usize,
    line_starts: Vec<u32>,
    pieces: Vec<(Range<usize>, OnceLock<Symbols>)>,
    /// The modules or code objects of a container, each with the offset of its heading.
    members: Vec<(usize, String)>,
    outline: OnceLock<Vec<Name>>,
    /// Whether any line may lead to a line of source.
    pub has_debug_info: bool,
}

/// An occurrence whose span counts from the start of the whole text, and the piece whose scope it has.
#[derive(Clone, Copy)]
pub struct Name {
    pub at: Occurrence,
    piece: usize,
}

impl Name {
    pub fn defines_function(&self) -> bool {
        self.at.is_definition && matches!(self.at.kind, Kind::Function | Kind::Kernel)
    }

    /// What tells it from others that are spelled the same.
    pub fn scope(&self) -> Option<(usize, ScopeId)> {
        (self.at.scope != ScopeId::FILE).then_some((self.piece, self.at.scope))
    }
}

/// Build systems that give all their outputs one time do not deceive it.
fn version(file: &fs::File) -> io::Result<String> {
    Ok(format!("{:x}", Status::of(file)?.stamp.0))
}

/// The file is copied rather than mapped, as a compiler may write it again at any time.
fn read(root: &Root, path: &Path) -> io::Result<(String, Vec<u8>)> {
    let (file, mut bytes) = (root.open(path)?, Vec::new());
    let version = version(&file)?;
    if file.metadata()?.len() > TEXT_BYTES as u64 {
        return Err(io::Error::other("it has more than 4 GiB"));
    }
    (&file).take(HEAD_BYTES).read_to_end(&mut bytes)?;
    if Document::may_have_text(&bytes) {
        (&file).read_to_end(&mut bytes)?;
    }
    Ok((version, bytes))
}

impl View {
    /// The error says why the file has no text.
    pub fn open(root: &Root, path: &Path) -> Result<Self, String> {
        let (version, bytes) = read(root, path).map_err(|error| error.to_string())?;
        let Document { language, text } =
            Document::new(path, &bytes)?.ok_or("it is a binary that irloom does not read")?;
        let after_newlines = memchr::memchr_iter(b'\n', &text).map(|newline| newline + 1);
        let line_starts = [0].into_iter().chain(after_newlines.filter(|&start| start < text.len()));
        let line_starts = line_starts.map(|start| start as u32).collect();
        let pieces = symbols::pieces(language, &text).map(|piece| (piece, OnceLock::new())).collect();
        let is_binary = matches!(text, Cow::Owned(_)) && !Format::detect(&bytes, None, None).is_ok_and(Format::is_text);
        let has_debug_info = debug_info::is_in_text(language, is_binary, &text);
        let (start, members, made) = match text {
            Cow::Borrowed(text) => (bytes.len() - text.len(), Vec::new(), None),
            Cow::Owned(text) => (0, members(&text), Some(text)),
        };
        let (path, bytes, outline) = (path.into(), bytes.into(), OnceLock::new());
        Ok(Self {
            path,
            version,
            language,
            is_binary,
            bytes,
            made,
            start,
            line_starts,
            pieces,
            members,
            outline,
            has_debug_info,
        })
    }

    pub fn is_current(&self, root: &Root, path: &Path) -> bool {
        self.path == path && root.open(path).and_then(|file| version(&file)).is_ok_and(|now| now == self.version)
    }

    pub fn text(&self) -> &[u8] {
        self.made.as_deref().unwrap_or_else(|| &self.bytes[self.start..])
    }

    /// What the file holds.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn family(&self) -> Option<Family> {
        Family::ALL.into_iter().find(|&family| Language::from(family) == self.language)
    }

    /// Runs `job` on the file itself, or on `text` in its place. Includes are confined to the root.
    pub fn as_subject<T>(
        &self,
        root: &Root,
        text: Option<&[u8]>,
        member: Option<&str>,
        job: impl FnOnce(&Subject) -> T,
    ) -> Option<T> {
        let input = text.map_or_else(|| self.bytes.clone(), |text| text.to_vec().into());
        let file = File::from_input(self.path.to_string_lossy(), input, self.family()).ok()?;
        let may_read = &|path: &Path| root.locate(path).is_some();
        Some(job(&Subject { path: &root.absolute(&self.path), file: &file, member, may_read }))
    }

    pub fn line_count(&self) -> u32 {
        self.line_starts.len() as u32
    }

    /// The bytes of a line, without its ending.
    pub fn line(&self, number: u32) -> Option<Range<usize>> {
        let start = *self.line_starts.get(number.checked_sub(1)? as usize)? as usize;
        let end = self.line_starts.get(number as usize).map_or(self.text().len(), |&next| next as usize);
        let line = &self.text()[start..end];
        let line = line.strip_suffix(b"\n").unwrap_or(line);
        Some(start..start + line.strip_suffix(b"\r").unwrap_or(line).len())
    }

    pub fn spot(&self, offset: u32) -> Spot {
        let line = self.line_starts.partition_point(|&start| start <= offset);
        Spot { line: line as u32, column: offset - self.line_starts[line - 1] + 1 }
    }

    /// The text of the module around `offset`, and its name in a container.
    pub fn member_at(&self, offset: usize) -> (Range<usize>, Option<&str>) {
        let next = self.members.partition_point(|&(start, _)| start <= offset);
        let end = self.members.get(next).map_or(self.text().len(), |&(start, _)| start);
        self.members[..next].last().map_or((0..end, None), |(start, name)| (*start..end, Some(name)))
    }

    /// The pieces that meet `range`: the number and the start of each, and its symbols with their tokens.
    pub fn pieces_in(&self, range: Range<usize>) -> impl Iterator<Item = (usize, u32, &Symbols)> {
        let first = self.pieces.partition_point(|(piece, _)| piece.end <= range.start);
        let met = self.pieces.iter().enumerate().skip(first).take_while(move |(_, (piece, _))| piece.start < range.end);
        met.map(|(index, (piece, symbols))| {
            let symbols = symbols.get_or_init(|| {
                let mut symbols = Symbols::with_tokens();
                symbols.read_piece(self.language, &self.text()[piece.clone()]);
                symbols
            });
            (index, piece.start as u32, symbols)
        })
    }

    /// Whether the symbols at `offset` can be had at once.
    pub fn is_ready(&self, offset: usize) -> bool {
        let piece = self.pieces.get(self.pieces.partition_point(|(piece, _)| piece.end <= offset));
        piece.is_none_or(|(piece, symbols)| piece.len() <= SLOW_PIECE_BYTES || symbols.get().is_some())
    }

    fn name(&self, piece: usize, occurrence: &Occurrence) -> Name {
        let offset = self.pieces[piece].0.start as u32;
        let span = Span { start: occurrence.span.start + offset, end: occurrence.span.end + offset };
        Name { at: Occurrence { span, ..*occurrence }, piece }
    }

    /// The names that start in `range`.
    pub fn names_in(&self, range: Range<usize>) -> impl Iterator<Item = Name> {
        self.pieces_in(range.clone()).flat_map(move |(piece, offset, symbols)| {
            let place = |at: usize| symbols.occurrences.partition_point(|it| ((it.span.start + offset) as usize) < at);
            symbols.occurrences[place(range.start)..place(range.end)].iter().map(move |it| self.name(piece, it))
        })
    }

    pub fn name_at(&self, Spot { line, column }: Spot) -> Option<Name> {
        let line = self.line(line)?;
        let offset = line.start + column.checked_sub(1)? as usize;
        self.names_in(line).find(|name| self.written(name).contains(&offset))
    }

    pub fn spelling(&self, name: &Name) -> &[u8] {
        &self.text()[name.at.span.range()]
    }

    /// The bytes that a name of MLIR or assembly stands for, which may be spelled with escapes.
    pub fn unescaped(&self, name: &Name) -> Vec<u8> {
        let string = [b"\"", self.spelling(name), b"\""].concat();
        let value = match self.language {
            Language::Mlir => irloom::mlir::Lexemes::string_value(&string),
            Language::Amdgpu => irloom::amdgpu::Lexemes::string_value(&string),
            _ => None,
        };
        value.unwrap_or_else(|| self.spelling(name).into())
    }

    /// The text of a name with its sigil and quotes, where it has them.
    pub fn written(&self, name: &Name) -> Range<usize> {
        let (text, Range { start, end }, sigil) = (self.text(), name.at.span.range(), name.at.sigil);
        let quotes = usize::from(text[..start].ends_with(b"\"") && text[end..].starts_with(b"\""));
        start - quotes - usize::from(sigil != 0 && text[..start - quotes].ends_with(&[sigil]))..end + quotes
    }

    /// The name of the function that holds a line.
    pub fn function_at(&self, line: u32) -> Option<Name> {
        let line = self.line(line)?;
        if let Some(own) = self.names_in(line.clone()).find(Name::defines_function) {
            return Some(own);
        }
        let indent = self.text()[line.clone()].len() - self.text()[line.clone()].trim_ascii_start().len();
        let offset = line.start + indent;
        let (_, start, symbols) = self.pieces_in(offset..offset + 1).next()?;
        let name = (symbols.function_at(offset as u32 - start)?.start + start) as usize;
        self.names_in(name..name + 1).next()
    }

    /// The occurrences that pass `keep`, in those of `pieces` that hold `needle`. What is read for this is not kept.
    fn select(&self, pieces: Range<usize>, needle: &[u8], keep: impl Fn(&Name) -> bool + Sync) -> Vec<Name> {
        let finder = memmem::Finder::new(needle);
        let of_piece = |scratch: &mut Symbols, index: usize| {
            let (text, known) = (&self.text()[self.pieces[index].0.clone()], self.pieces[index].1.get());
            if finder.find(text).is_none() {
                return Vec::new();
            } else if known.is_none() {
                scratch.read_piece(self.language, text);
            }
            known.unwrap_or(scratch).occurrences.iter().map(|it| self.name(index, it)).filter(&keep).collect()
        };
        pieces.into_par_iter().map_init(Symbols::default, of_piece).flatten_iter().collect()
    }

    /// Every occurrence of the thing that `name` stands for, in the order of the text.
    pub fn occurrences_of(&self, name: &Name) -> Vec<Name> {
        let (spelling, (member, _)) = (self.spelling(name), self.member_at(name.at.span.start as usize));
        let pieces = name.scope().map_or(0..self.pieces.len(), |(piece, _)| piece..piece + 1);
        self.select(pieces, spelling, |other| {
            (other.at.sigil, other.scope(), self.spelling(other)) == (name.at.sigil, name.scope(), spelling)
                && member.contains(&(other.at.span.start as usize))
        })
    }

    /// The functions, globals and types that the file defines.
    pub fn outline(&self) -> &[Name] {
        use Kind::{Function, Global, Kernel, Macro, Method, Namespace, Type};
        let is_listed = |name: &Name| {
            name.at.is_definition
                && matches!(name.at.kind, Function | Method | Kernel | Global | Type | Namespace | Macro)
        };
        self.outline.get_or_init(|| self.select(0..self.pieces.len(), b"", is_listed))
    }
}

/// Finds the headings in the text of a container.
fn members(text: &[u8]) -> Vec<(usize, String)> {
    let heading = irloom::member_heading("NAME");
    let Some((before, after)) = heading.split_once("NAME").filter(|(before, _)| text.starts_with(before.as_bytes()))
    else {
        return Vec::new();
    };
    let member = |start: usize| {
        let line = &text[start..symbols::next_line(text, start)];
        let name = line.strip_prefix(before.as_bytes())?.strip_suffix(after.as_bytes())?;
        (start == 0 || text[start - 1] == b'\n').then(|| (start, String::from_utf8_lossy(name).into_owned()))
    };
    memmem::find_iter(text, before).filter_map(member).collect()
}
