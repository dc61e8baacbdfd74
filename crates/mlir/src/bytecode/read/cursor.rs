//! The primitives of the format.

use crate::bytecode::{PADDING, SECTION_IS_ALIGNED, SECTION_NAMES, Section};
use irloom_base::Diagnostic;
use std::ops::Range;

pub(super) type Decoded<T> = Result<T, Box<Diagnostic>>;

/// A place in a stretch of the file.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    /// The file up to the end of the stretch, so that `pos` is an offset in the file.
    pub data: &'a [u8],
    /// All of the file. A short stretch is read a word at a time too, with the bytes after it.
    file: &'a [u8],
    pub pos: usize,
    section: Option<Section>,
}

impl<'a> Cursor<'a> {
    pub fn new(file: &'a [u8], range: Range<usize>, section: Option<Section>) -> Self {
        Self { data: &file[..range.end], file, pos: range.start, section }
    }

    pub fn remaining(&self) -> usize {
        self.data.len() - self.pos
    }

    #[cold]
    pub fn damage(&self, message: impl Into<String>) -> Box<Diagnostic> {
        let context = self.section.map_or("the list of sections".into(), |section| {
            format!("the {} section", SECTION_NAMES[section as usize])
        });
        Box::new(Diagnostic::error("damaged", message).in_binary(Some(self.pos as u64), context))
    }

    #[cold]
    fn cut_short(&self) -> Box<Diagnostic> {
        self.damage("the data ends too early")
    }

    pub fn finish(&self) -> Decoded<()> {
        if self.remaining() == 0 {
            Ok(())
        } else {
            Err(self.damage(format!("{} bytes are left over", self.remaining())))
        }
    }

    #[inline]
    pub fn byte(&mut self) -> Decoded<u8> {
        let byte = *self.data.get(self.pos).ok_or_else(|| self.cut_short())?;
        self.pos += 1;
        Ok(byte)
    }

    pub fn bool(&mut self) -> Decoded<bool> {
        match self.byte()? {
            byte @ (0 | 1) => Ok(byte == 1),
            byte => Err(self.damage(format!("expected a flag, found {byte}"))),
        }
    }

    /// Steps over `length` bytes, and says where they lie.
    pub fn skip(&mut self, length: u64) -> Decoded<Range<usize>> {
        if length > self.remaining() as u64 {
            return Err(self.damage(format!("{length} bytes are called for, but only {} are left", self.remaining())));
        }
        self.pos += length as usize;
        Ok(self.pos - length as usize..self.pos)
    }

    /// Steps over a length and that many bytes.
    pub fn blob(&mut self) -> Decoded<Range<usize>> {
        let length = self.varint()?;
        self.skip(length)
    }

    #[inline(always)]
    pub fn varint(&mut self) -> Decoded<u64> {
        match self.file[self.pos..].first_chunk().map(|&bytes| u64::from_le_bytes(bytes)) {
            Some(word) if word as u8 != 0 && (word.trailing_zeros() as usize) < self.remaining() => {
                let length = word.trailing_zeros() + 1;
                self.pos += length as usize;
                Ok(word << (64 - 8 * length) >> (64 - 7 * length))
            }
            _ => self.rare_varint(),
        }
    }

    /// Reads a varint of nine bytes, or one at the end of the file, or fails.
    #[cold]
    fn rare_varint(&mut self) -> Decoded<u64> {
        let first = self.byte()?;
        let more = first.trailing_zeros();
        let bytes = self.data[self.pos..].get(..more as usize).ok_or_else(|| self.cut_short())?;
        self.pos += bytes.len();
        let high = bytes.iter().rev().fold(0, |high, &byte| high << 8 | u64::from(byte));
        Ok(if first == 0 { high } else { (high << 8 | u64::from(first)) >> (more + 1) })
    }

    pub fn signed(&mut self) -> Decoded<i64> {
        self.varint().map(|zigzag| (zigzag >> 1) as i64 ^ -((zigzag & 1) as i64))
    }

    /// Reads a varint whose low bit is a flag.
    #[inline]
    pub fn flagged(&mut self) -> Decoded<(u64, bool)> {
        self.varint().map(|both| (both >> 1, both & 1 != 0))
    }

    /// Reads a varint whose low bit is a flag only if `has_flag`.
    pub fn flagged_if(&mut self, has_flag: bool, otherwise: bool) -> Decoded<(u64, bool)> {
        if has_flag { self.flagged() } else { Ok((self.varint()?, otherwise)) }
    }

    pub fn u32(&mut self) -> Decoded<u32> {
        let value = self.varint()?;
        value.try_into().map_err(|_| self.damage(format!("{value} does not fit in 32 bits")))
    }

    /// Checks a count of things that each take a byte or more.
    #[inline]
    pub fn bounded(&self, count: u64) -> Decoded<usize> {
        if count <= self.remaining().min(i32::MAX as usize) as u64 {
            Ok(count as usize)
        } else {
            Err(self.too_many(count))
        }
    }

    #[cold]
    fn too_many(&self, count: u64) -> Box<Diagnostic> {
        self.damage(format!("{count} items cannot fit in the {} bytes that are left", self.remaining()))
    }

    #[inline]
    pub fn count(&mut self) -> Decoded<usize> {
        let count = self.varint()?;
        self.bounded(count)
    }

    /// The item of `table` at `index`.
    #[inline]
    pub fn item<'t, T>(&self, table: &'t [T], index: u64, what: &str) -> Decoded<&'t T> {
        usize::try_from(index)
            .ok()
            .and_then(|index| table.get(index))
            .ok_or_else(|| self.no_such(what, index, table.len()))
    }

    #[cold]
    pub fn no_such(&self, what: &str, index: u64, count: usize) -> Box<Diagnostic> {
        self.damage(format!("{what} {index} is asked for, but there are only {count}"))
    }

    /// Reads an index, and gives the item of `table` that is there.
    #[inline]
    pub fn pick<T: Copy>(&mut self, table: &[T], what: &str) -> Decoded<T> {
        let index = self.varint()?;
        self.item(table, index, what).copied()
    }

    /// Steps over padding. Offsets count from the start of the file, so it may lie anywhere in memory.
    pub fn align(&mut self, alignment: u32) -> Decoded<()> {
        if !alignment.is_power_of_two() {
            return Err(self.damage(format!("the alignment {alignment} is no power of two")));
        }
        let padding = self.skip((self.pos.wrapping_neg() % alignment as usize) as u64)?;
        if self.data[padding].iter().all(|&byte| byte == PADDING) {
            Ok(())
        } else {
            Err(self.damage("the padding before this is damaged"))
        }
    }

    /// Steps over a section, and gives its id and where its contents lie.
    pub fn section(&mut self) -> Decoded<(u8, Range<usize>)> {
        let (first, length) = (self.byte()?, self.varint()?);
        if first & SECTION_IS_ALIGNED != 0 {
            let alignment = self.u32()?;
            self.align(alignment)?;
        }
        let id = first & !SECTION_IS_ALIGNED;
        let name =
            SECTION_NAMES.get(id as usize).ok_or_else(|| self.damage(format!("{id} is the id of no section")))?;
        let left = self.remaining();
        Ok((
            id,
            self.skip(length).map_err(|_| {
                self.damage(format!("the {name} section is {length} bytes long, but only {left} are left"))
            })?,
        ))
    }

    pub fn nested_section(&mut self, expected: Section) -> Decoded<Range<usize>> {
        match self.section()? {
            (id, range) if id == expected as u8 => Ok(range),
            _ => Err(self.damage(format!("expected a nested {} section", SECTION_NAMES[expected as usize]))),
        }
    }
}
