//! The sections that are plain tables.

use super::output::{Bytecode, Put};
use super::properties::Form;
use super::{Writer, Written, unwritable};
use crate::bytecode::{PROPERTY_NOTE, Section, resource_kind, version};
use crate::dialect::{Class, split_op_name};
use crate::model::{Context, Entry, Node, OpName, Resource, ResourceValue, Str};
use rustc_hash::FxHashMap;

/// The table that an entry is in, and the dialect that it is listed under.
pub(super) fn group_of(context: &Context, node: Node) -> (Class, &[u8]) {
    let entry = context.entries().get(node.index());
    let class = if let Some(Entry::Type(_)) = entry { Class::Type } else { Class::Attr };
    (class, entry.and_then(|entry| entry.dialect(context)).unwrap_or(b"builtin"))
}

/// The two sections of resources, and the alignment that the second needs.
pub(super) struct Resources {
    pub offsets: Vec<u8>,
    pub contents: Bytecode,
    pub alignment: u32,
}

impl<'m> Writer<'m> {
    /// The offsets and the contents of the attributes and types.
    pub(super) fn entry_sections(&mut self, attrs: &[Node], types: &[Node]) -> Written<(Vec<u8>, Bytecode)> {
        let mut offsets = Vec::new();
        offsets.count(attrs.len());
        offsets.count(types.len());
        let same_dialect = |&a: &Node, &b: &Node| self.entries.dialect(a) == self.entries.dialect(b);
        let groups: Vec<_> = attrs.chunk_by(same_dialect).chain(types.chunk_by(same_dialect)).collect();
        for group in groups {
            offsets.count(self.entries.dialect(group[0]));
            offsets.count(group.len());
            for &node in group {
                let (start, is_binary) = (self.out.size(), self.entry(node)?);
                offsets.flagged(self.out.size() - start, is_binary);
            }
        }
        Ok((offsets, std::mem::take(&mut self.out)))
    }

    pub(super) fn resource_sections(&mut self) -> Written<Resources> {
        let context = self.context;
        let (external, own): (Vec<&Resource>, Vec<_>) =
            self.module.resources.iter().partition(|resource| resource.external);
        let values: FxHashMap<_, _> =
            own.iter().map(|resource| ((context.bytes(resource.owner), resource.key), &resource.value)).collect();
        own.iter().for_each(|resource| _ = self.resource_handles.index((context.bytes(resource.owner), resource.key)));

        let mut sections = Resources { offsets: Vec::new(), contents: Bytecode::default(), alignment: 1 };
        let external_groups = external.chunk_by(|a, b| a.owner == b.owner);
        sections.offsets.count(external_groups.clone().count());
        for group in external_groups {
            sections.offsets.count(self.strings.index(context.bytes(group[0].owner)));
            sections.offsets.count(group.len());
            group.iter().try_for_each(|resource| self.resource(resource.key, &resource.value, &mut sections))?;
        }
        for group in std::mem::take(&mut self.resource_handles.items).chunk_by(|a, b| a.0 == b.0) {
            sections.offsets.count(self.dialects.index(group[0].0));
            sections.offsets.count(group.len());
            group.iter().try_for_each(|handle| {
                self.resource(handle.1, values.get(handle).unwrap_or(&&ResourceValue::Elided), &mut sections)
            })?;
        }
        Ok(sections)
    }

    fn resource(&mut self, key: Str, value: &ResourceValue, sections: &mut Resources) -> Written<()> {
        let (start, out) = (sections.contents.size(), &mut sections.contents);
        let kind = match *value {
            ResourceValue::Blob { alignment, .. } if !alignment.is_power_of_two() => {
                return Err(unwritable("a resource's alignment is no power of two"));
            }
            ResourceValue::Blob { alignment, ref data } => {
                sections.alignment = sections.alignment.max(alignment);
                out.tail.varint(alignment.into());
                out.tail.count(data.len());
                out.pad_to(alignment);
                out.share(data.0.clone());
                resource_kind::BLOB
            }
            ResourceValue::Bool(flag) => {
                out.tail.push(flag.into());
                resource_kind::BOOL
            }
            ResourceValue::String(string) => {
                out.tail.count(self.strings.index(self.context.bytes(string)));
                resource_kind::STRING
            }
            ResourceValue::Elided => resource_kind::BLOB,
        };
        sections.offsets.count(self.strings.index(self.context.bytes(key)));
        sections.offsets.count(out.size() - start);
        sections.offsets.push(kind);
        Ok(())
    }

    /// Comes after all else that names a dialect.
    pub(super) fn dialect_section(&mut self, names: &[(OpName, Form)]) -> Written<Bytecode> {
        let (context, mut groups) = (self.context, Vec::new());
        let split = |name: OpName| split_op_name(context.op_name(name));
        for group in names.chunk_by(|a, b| split(a.0).0 == split(b.0).0) {
            groups.count(self.dialects.index(split(group[0].0).0));
            groups.count(group.len());
            for (name, form) in group {
                if context.op_name(*name).strip_suffix(b".") == Some(split(*name).0) {
                    return Err(unwritable("bytecode cannot end an operation's name with the dot after its dialect"));
                }
                groups.flagged_if(
                    self.version >= version::PROPERTIES,
                    self.strings.index(split(*name).1),
                    !matches!(form, Form::Unregistered),
                );
            }
        }
        let versions = self.module.bytecode_origin().map_or(&[][..], |origin| &origin.dialect_versions);
        let versions: FxHashMap<_, _> =
            versions.iter().map(|(dialect, version)| (context.bytes(*dialect), version)).collect();
        if !versions.is_empty() && self.version < version::DIALECT_VERSIONS {
            return Err(unwritable("a dialect states its own version, for which bytecode version 0 has no place"));
        }
        let mut out = Bytecode::default();
        out.tail.count(self.dialects.items.len());
        for &dialect in &self.dialects.items {
            out.tail.flagged_if(
                self.version >= version::DIALECT_VERSIONS,
                self.strings.index(dialect),
                versions.contains_key(dialect),
            );
            if let Some(version) = versions.get(dialect) {
                out.section(Section::DialectVersion, version.to_vec());
            }
        }
        if self.version >= version::OPTIONAL_ARGUMENT_LOCATIONS {
            out.tail.count(names.len());
        }
        out.tail.extend(groups);
        Ok(out)
    }

    /// Comes after all else that names a string.
    pub(super) fn string_section(&self) -> Vec<u8> {
        let notes: Vec<_> = self.property_notes.iter().collect();
        let note = |group: &[&(&[u8], &[u8])]| {
            let names: Vec<_> = std::iter::once(group[0].0).chain(group.iter().map(|note| note.1)).collect();
            [PROPERTY_NOTE, &names.join(&0)].concat()
        };
        let notes: Vec<_> =
            notes.chunk_by(|a, b| a.0 == b.0).map(note).filter(|note| !self.strings.contains(&&**note)).collect();
        let strings = self.strings.items.iter().copied().chain(notes.iter().map(Vec::as_slice));
        let mut out = Vec::new();
        out.count(self.strings.items.len() + notes.len());
        strings.clone().rev().for_each(|string| out.count(string.len() + 1));
        for string in strings {
            out.extend_from_slice(string);
            out.push(0);
        }
        out
    }
}
