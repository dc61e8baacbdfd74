//! The header, and the sections that are plain tables.

use super::cursor::{Cursor, Decoded};
use crate::bytecode::{MAGIC, NEWEST_VERSION, SECTION_NAMES, Section, is_bytecode, resource_kind, version};
use crate::model::{Blob, Context, OpName, Resource, ResourceValue, Str, rules};
use crate::text::lexer::quoted;
use bytes::Bytes;
use irloom_base::Diagnostic;
use rustc_hash::FxHashSet;
use std::ops::Range;

/// A file whose sections have been found.
pub(super) struct File {
    pub bytes: Bytes,
    pub version: u8,
    pub producer: String,
    sections: [Option<Range<usize>>; SECTION_NAMES.len()],
}

/// The contents of the dialect section.
pub(super) struct Dialects {
    pub names: Vec<Str>,
    pub versions: Vec<(Str, Blob)>,
    pub ops: Vec<OpName>,
}

impl File {
    pub fn open(bytes: Bytes) -> Decoded<Self> {
        let header = |offset: usize, code, message: String| {
            Diagnostic::error(code, message).in_binary(Some(offset as u64), "the header")
        };
        if !is_bytecode(&bytes) {
            return Err(header(0, "damaged", "this is not MLIR bytecode".into()).into());
        }
        let mut cursor = Cursor::new(&bytes, MAGIC.len()..bytes.len(), None);
        let version = cursor.varint().ok().zip(memchr::memchr(0, &bytes[cursor.pos..]));
        let (version, length) =
            version.ok_or_else(|| header(bytes.len(), "damaged", "the data ends too early".into()))?;
        let producer = &bytes[cursor.pos..][..length];
        if version > NEWEST_VERSION.into() {
            let message = format!(
                "{} wrote this in bytecode version {version}, and irloom knows 0 to {NEWEST_VERSION}",
                quoted(producer)
            );
            let help = format!("have that tool write it with `--emit-bytecode-version={NEWEST_VERSION}`");
            return Err(header(MAGIC.len(), "newer-version", message).with_help(help).into());
        }
        cursor.pos += length + 1;
        let mut sections = [const { None }; SECTION_NAMES.len()];
        while cursor.remaining() > 0 {
            let (before, (id, range)) = (cursor, cursor.section()?);
            if sections[id as usize].replace(range).is_some() {
                return Err(before.damage(format!("there is a second {} section", SECTION_NAMES[id as usize])));
            }
        }
        Ok(Self { version: version as u8, producer: String::from_utf8_lossy(producer).into_owned(), sections, bytes })
    }

    pub fn section_lengths(&self) -> Vec<(&'static str, u64)> {
        SECTION_NAMES
            .into_iter()
            .zip(&self.sections)
            .filter_map(|(name, range)| Some((name, range.as_ref()?.len() as u64)))
            .collect()
    }

    pub fn cursor(&self, section: Section, range: Range<usize>) -> Cursor<'_> {
        Cursor::new(&self.bytes, range, Some(section))
    }

    fn has(&self, section: Section) -> bool {
        self.sections[section as usize].is_some()
    }

    pub fn section(&self, section: Section) -> Decoded<Cursor<'_>> {
        let end = Cursor::new(&self.bytes, self.bytes.len()..self.bytes.len(), None);
        let range = self.sections[section as usize].clone();
        Ok(self.cursor(
            section,
            range.ok_or_else(|| end.damage(format!("the {} section is missing", SECTION_NAMES[section as usize])))?,
        ))
    }

    pub fn blob(&self, range: Range<usize>) -> Blob {
        Blob(self.bytes.slice(range))
    }

    pub fn strings(&self, context: &mut Context) -> Decoded<Vec<Str>> {
        let mut cursor = self.section(Section::Strings)?;
        let lengths = (0..cursor.count()?).map(|_| cursor.varint()).collect::<Decoded<Vec<_>>>()?;
        context.reserve(lengths.len());
        let read = |&length| match &self.bytes[cursor.skip(length)?] {
            [string @ .., 0] => Ok(context.add_string(string)),
            _ => Err(cursor.damage("a string does not end in a zero byte")),
        };
        let strings = lengths.iter().rev().map(read).collect::<Decoded<_>>()?;
        cursor.finish().map(|()| strings)
    }

    pub fn dialects(&self, context: &mut Context, strings: &[Str]) -> Decoded<Dialects> {
        let mut cursor = self.section(Section::Dialects)?;
        let mut dialects = Dialects { names: Vec::new(), versions: Vec::new(), ops: Vec::new() };
        for _ in 0..cursor.count()? {
            let (index, has_version) = cursor.flagged_if(self.version >= version::DIALECT_VERSIONS, false)?;
            let name = *cursor.item(strings, index, "string")?;
            dialects.names.push(name);
            if has_version {
                dialects.versions.push((name, self.blob(cursor.nested_section(Section::DialectVersion)?)));
            }
        }
        if self.version >= version::OPTIONAL_ARGUMENT_LOCATIONS {
            dialects.ops.reserve(cursor.count()?);
        }
        while cursor.remaining() > 0 {
            let dialect = cursor.pick(&dialects.names, "dialect")?;
            for _ in 0..cursor.count()? {
                let (index, registered) = cursor.flagged_if(self.version >= version::PROPERTIES, true)?;
                let full_name = match context.bytes(*cursor.item(strings, index, "string")?) {
                    [] => context.bytes(dialect).to_vec(),
                    name => [context.bytes(dialect), b".", name].concat(),
                };
                if !rules::is_op_name(&full_name) {
                    return Err(cursor.damage(rules::OP_NAME));
                }
                let name = context.add_op_name(full_name);
                context.op_names[name].unregistered = !registered;
                dialects.ops.push(name);
            }
        }
        Ok(dialects)
    }

    /// Where each entry of the properties section lies.
    pub fn properties(&self) -> Decoded<Vec<Range<usize>>> {
        if !self.has(Section::Properties) {
            return Ok(Vec::new());
        }
        let mut cursor = self.section(Section::Properties)?;
        let count = if cursor.remaining() == 0 { 0 } else { cursor.count()? };
        let entries = (0..count).map(|_| cursor.blob()).collect::<Decoded<_>>()?;
        cursor.finish().map(|()| entries)
    }

    pub fn resources(&self, strings: &[Str], dialects: &[Str]) -> Decoded<Vec<Resource>> {
        let mut resources = Vec::new();
        if !self.has(Section::Resources) && !self.has(Section::ResourceOffsets) {
            return Ok(resources);
        }
        let (mut index, mut contents) = (self.section(Section::ResourceOffsets)?, self.section(Section::Resources)?);
        let (mut external_groups, mut seen) = (index.count()?, FxHashSet::default());
        while external_groups > 0 || index.remaining() > 0 {
            let external = external_groups > 0;
            external_groups = external_groups.saturating_sub(1);
            let owner = if external { index.pick(strings, "string")? } else { index.pick(dialects, "dialect")? };
            for _ in 0..index.count()? {
                let (key, length, kind) = (index.pick(strings, "string")?, index.varint()?, index.byte()?);
                if !seen.insert((external, owner, key)) {
                    return Err(index.damage("two resources have one key"));
                }
                let mut cursor = self.cursor(Section::Resources, contents.skip(length)?);
                let value = match kind {
                    _ if length == 0 => ResourceValue::Elided,
                    resource_kind::BLOB => {
                        let (alignment, length) = (cursor.u32()?, cursor.varint()?);
                        cursor.align(alignment)?;
                        ResourceValue::Blob { alignment, data: self.blob(cursor.skip(length)?) }
                    }
                    resource_kind::BOOL => ResourceValue::Bool(cursor.bool()?),
                    resource_kind::STRING => ResourceValue::String(cursor.pick(strings, "string")?),
                    _ => return Err(index.damage(format!("{kind} is no kind of resource"))),
                };
                cursor.finish()?;
                resources.push(Resource { owner, external, key, value });
            }
        }
        Ok(resources)
    }
}
