//! A module to bytecode.

mod census;
mod entries;
mod numbering;
mod ops;
mod output;
mod properties;
mod sections;

pub use output::Bytecode;

use super::{MAGIC, NEWEST_VERSION, Section, version};
use crate::dialect::{Class, Release, split_op_name};
use crate::model::{Context, Module, Node, OpName, Str};
use crate::text::SHARED_DISTINCT_IDS;
use crate::text::lexer::quoted;
use crate::text::print::{DistinctIds, Extents};
use census::{Census, Shape};
use irloom_base::{Diagnostic, Severity};
use numbering::{EntryTable, Numbered};
use ops::ShapeIndices;
use output::Put;
use properties::{Form, Placement};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

type Written<T> = Result<T, Box<Diagnostic>>;

fn unwritable(message: impl Into<String>) -> Box<Diagnostic> {
    Box::new(Diagnostic::error("unwritable", message))
}

/// How to write bytecode.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct WriteOptions {
    /// From 0 to [`NEWEST_VERSION`]. The default is the version that the module was read from, or else the newest.
    pub version: Option<u8>,
    /// The release to write for, such as `MLIR19.1.7`. The default is the module's [producer](Module::producer).
    pub producer: Option<String>,
}

/// Encodes a module. It does not [`verify`](crate::verify()).
///
/// # Errors
/// If the version or the release has no place for something that the module holds, or a value or block is used
/// outside its scope.
pub fn write(module: &Module, options: &WriteOptions) -> Result<Bytecode, Box<Diagnostic>> {
    module.require_loaded()?;
    let version = options.version.or(module.bytecode_version()).unwrap_or(NEWEST_VERSION);
    let producer = options.producer.as_deref().unwrap_or(module.producer());
    if version > NEWEST_VERSION || producer.contains('\0') {
        return Err(unwritable(format!(
            "the versions are 0 to {NEWEST_VERSION}, and a producer's name has no zero byte"
        )));
    }
    Writer::new(module, version, producer).file()
}

struct Writer<'m> {
    module: &'m Module,
    context: &'m Context,
    version: u8,
    /// The dialects of the release that is written for.
    release: Release,
    same_producer: bool,
    entries: EntryTable,
    strings: Numbered<&'m [u8]>,
    dialects: Numbered<&'m [u8]>,
    resource_handles: Numbered<(&'m [u8], Str)>,
    /// Each operation name and property that needs a [`PROPERTY_NOTE`](super::PROPERTY_NOTE).
    property_notes: BTreeSet<(&'m [u8], &'m [u8])>,
    property_slots: FxHashMap<(OpName, Str), Option<usize>>,
    /// The entries or properties that are being encoded.
    out: Bytecode,
    /// Room for the number that is being encoded.
    number_bytes: Vec<u8>,
    /// By the address of a row.
    rows_in_target: FxHashMap<usize, bool>,
    extents: Extents,
    distinct_ids: DistinctIds,
}

impl<'m> Writer<'m> {
    fn new(module: &'m Module, version: u8, producer: &str) -> Self {
        let context = &module.context;
        let (strings, dialects, resource_handles, property_notes, out) = Default::default();
        let (property_slots, rows_in_target, extents, distinct_ids) = Default::default();
        let (release, same_producer) = (context.release.for_producer(producer), producer == module.producer());
        let entries = EntryTable::new(context.entries().len());
        Self {
            module,
            context,
            version,
            release,
            same_producer,
            entries,
            strings,
            dialects,
            resource_handles,
            property_notes,
            property_slots,
            out,
            number_bytes: Vec::new(),
            rows_in_target,
            extents,
            distinct_ids,
        }
    }

    fn file(mut self) -> Written<Bytecode> {
        let census = Census::take(self.module, self.version, &mut self.entries)?;
        let (pinned_attrs, pinned_types) = self.pin_tables()?;
        let names = self.op_names(&census.shapes);
        let name_indices: FxHashMap<_, _> = names.iter().enumerate().map(|(index, name)| (name.0, index)).collect();
        let placements = census
            .shapes
            .iter()
            .map(|&shape| self.place(shape, &names[name_indices[&shape.name]].1))
            .collect::<Written<Vec<_>>>()?;
        self.count_entries(&placements, &census.shape_counts)?;

        let attrs = self.entries.assign(pinned_attrs, Class::Attr);
        let types = self.entries.assign(pinned_types, Class::Type);
        self.distinct_ids
            .iter_mut()
            .for_each(|(&node, id)| *id = SHARED_DISTINCT_IDS + self.entries.index(node) as u64);

        let (properties, shapes) = self.properties_section(&census.shapes, &placements, &name_indices)?;
        let (module, version, indices) = (self.module, self.version, self.entries.indices());
        let operations = || ops::section(&module.ir, version, &indices, &census, &shapes);
        let (entry_sections, operations) = module.join(|| self.entry_sections(&attrs, &types), operations);
        let (entry_offsets, entries) = entry_sections?;
        let resources = self.resource_sections()?;
        let mut file = Bytecode::from(MAGIC.to_vec());
        file.tail.varint(self.version.into());
        file.tail.extend(self.release.producer().bytes().chain([0]));
        file.section(Section::Dialects, self.dialect_section(&names)?);
        file.section(Section::EntryOffsets, entry_offsets);
        file.section(Section::Entries, entries);
        file.section(Section::Ir, operations);
        file.section(Section::ResourceOffsets, resources.offsets);
        file.aligned_section(Section::Resources, resources.alignment, resources.contents);
        file.section(Section::Strings, self.string_section());
        if self.version >= version::PROPERTIES {
            file.section(Section::Properties, properties);
        }
        file.note = self.plain_properties_note().map(Box::new);
        Ok(file)
    }

    fn plain_properties_note(&self) -> Option<Diagnostic> {
        let dialects: BTreeSet<_> = self.property_notes.iter().map(|note| quoted(split_op_name(note.0).0)).collect();
        let list = dialects.into_iter().reduce(|list, dialect| format!("{list}, {dialect}"))?;
        let message = format!("some properties of {list} are stored as plain attributes, as no table lays them out");
        let help =
            "irloom reads them back as properties; MLIR does so for those that its definitions declare as attributes";
        Some(Diagnostic::new(Severity::Note, "plain-properties", message).with_help(help))
    }

    /// If the module has bytes that no table explains, starts each table as the original file had it, so that the
    /// indices within those bytes stay right. Gives the attributes and the types.
    fn pin_tables(&mut self) -> Written<(Vec<Node>, Vec<Node>)> {
        let (context, origin) = (self.context, self.module.bytecode_origin());
        if !context.entries().iter().any(|entry| entry.opaque().is_some())
            && origin.is_none_or(|origin| origin.dialect_versions.is_empty())
        {
            return Ok(Default::default());
        }
        let origin = origin.filter(|_| self.same_producer).ok_or_else(|| {
            unwritable(format!(
                "the module has opaque values, which can be written only for the release that they came from, `{}`",
                self.module.producer()
            ))
        })?;
        origin.strings.iter().for_each(|&string| self.strings.pin(context.bytes(string)));
        origin.resource_handles.iter().for_each(|&(owner, key)| self.resource_handles.pin((context.bytes(owner), key)));
        origin.dialect_versions.iter().for_each(|(dialect, _)| _ = self.dialects.index(context.bytes(*dialect)));
        let (attrs, types): (Vec<Node>, Vec<Node>) = (
            origin.attrs.iter().map(|&attr| attr.into()).collect(),
            origin.types.iter().map(|&ty| ty.into()).collect(),
        );
        attrs.iter().chain(&types).for_each(|&node| self.entries.count(node, 1));
        Ok((attrs, types))
    }

    /// The names of the operations, each dialect's together, with the form of their properties.
    fn op_names(&mut self, shapes: &[Shape]) -> Vec<(OpName, Form)> {
        let mut by_name: FxHashMap<OpName, Vec<Shape>> = FxHashMap::default();
        shapes.iter().for_each(|shape| by_name.entry(shape.name).or_default().push(*shape));
        let mut names: Vec<_> = by_name.into_iter().map(|(name, shapes)| (name, self.form(name, &shapes))).collect();
        names.sort_by_key(|(name, _)| (split_op_name(self.context.op_name(*name)), self.context.op_name(*name).len()));
        names
    }

    /// Finds every attribute and type that has to be written.
    fn count_entries(&mut self, placements: &[Placement], counts: &[u32]) -> Written<()> {
        for (placement, &count) in placements.iter().zip(counts) {
            placement.attributes.into_iter().for_each(|attributes| self.entries.count(attributes, count));
            placement.properties.iter().try_for_each(|stored| self.stored_properties(stored))?;
        }
        let (mut next, mut last_dialect) = (0, (&b"builtin"[..], self.dialects.index(b"builtin")));
        while let Some(&node) = self.entries.counted.get(next) {
            self.entry(node)?;
            let (class, dialect) = sections::group_of(self.context, node);
            if dialect != last_dialect.0 {
                last_dialect = (dialect, self.dialects.index(dialect));
            }
            self.entries.set_group(node, class, last_dialect.1);
            self.out.tail.clear();
            next += 1;
        }
        self.out = Bytecode::default();
        Ok(())
    }

    fn properties_section(
        &mut self,
        shapes: &[Shape],
        placements: &[Placement],
        name_indices: &FxHashMap<OpName, usize>,
    ) -> Written<(Vec<u8>, Vec<ShapeIndices>)> {
        let mut ranges = Vec::with_capacity(placements.len());
        for placement in placements {
            let start = self.out.size();
            let stored = placement.properties.as_ref().map(|stored| self.stored_properties(stored)).transpose()?;
            ranges.push(stored.map(|()| start..self.out.size()));
        }
        let (encoded, mut distinct) = (std::mem::take(&mut self.out).to_vec(), Numbered::default());
        let indices = shapes.iter().zip(placements).zip(ranges).map(|((shape, placement), range)| ShapeIndices {
            name: name_indices[&shape.name],
            attributes: placement.attributes.map(|attributes| self.entries.index(attributes)),
            properties: range.map(|range| distinct.index(&encoded[range])),
        });
        let indices = indices.collect();
        let mut section = Vec::new();
        section.count(distinct.items.len());
        for entry in distinct.items {
            section.count(entry.len());
            section.extend(entry);
        }
        Ok((section, indices))
    }
}
