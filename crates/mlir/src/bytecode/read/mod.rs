//! Bytecode to a module.

mod builtin;
mod cursor;
mod dialect;
mod entries;
mod ops;
mod properties;
mod sections;

use super::{PROPERTY_NOTE, Section, has, version};
use crate::ReadOptions;
use crate::model::{Attr, BytecodeOrigin, Context, Module, Op, OpName, Origin, Str, Type};
use bytes::Bytes;
use cranelift_entity::packed_option::PackedOption;
use cursor::Decoded;
use irloom_base::Report;
use ops::{OpReader, Scratch, Unloaded};
use rustc_hash::{FxHashMap, FxHashSet};
use sections::File;
use std::ops::Range;
use std::sync::Mutex;

const BYTES_PER_PIECE: usize = 64 << 10;
const BYTES_PER_OP: usize = 8;

/// A file, and everything that its operations refer to by index.
struct Indexed {
    file: File,
    strings: Vec<Str>,
    attrs: Vec<Attr>,
    /// The attributes again, but only those that can be locations.
    locations: Vec<PackedOption<Attr>>,
    types: Vec<Type>,
    op_names: Vec<OpName>,
    properties: Vec<Range<usize>>,
    noted_properties: FxHashMap<OpName, FxHashSet<Box<[u8]>>>,
    module_name: OpName,
    /// The [`has`] bits of the file's version.
    possible_parts: u8,
}

/// Reads bytecode. It does not [`verify`](crate::verify()).
///
/// Tensors and blobs are not copied or looked at: the module shares `bytes`, which may be a mapped file
/// ([`Bytes::from_owner`]) at any address.
///
/// # Errors
/// Damage, with its section and offset, or a version that is too new.
pub fn read(bytes: Bytes, options: &ReadOptions) -> Result<Module, Report> {
    LazyModule::open(bytes, options)?.into_module()
}

/// A module whose function bodies, and other isolated regions, are read only when asked for.
///
/// Versions 0 and 1 do not say where regions end, and are read whole.
pub struct LazyModule {
    module: Module,
    indexed: Indexed,
    /// In the order of the file, which is that of their ids too. Those that were loaded since are empty.
    unloaded: Vec<(Op, Option<Unloaded>)>,
    scratch: Scratch,
}

impl LazyModule {
    /// Reads all but the isolated regions. Those of modules and of the outermost operation are read too.
    ///
    /// # Errors
    /// As for [`read`].
    pub fn open(bytes: Bytes, options: &ReadOptions) -> Result<Self, Report> {
        Self::outline(bytes, options).map_err(|error| (*error).into())
    }

    fn outline(bytes: Bytes, options: &ReadOptions) -> Decoded<Self> {
        let file = File::open(bytes)?;
        let mut module = Module::new(&options.tables, options.producer.as_ref().unwrap_or(&file.producer));
        let indexed = index(file, &mut module)?;
        let (mut unloaded, mut scratch, context) = (Vec::new(), Scratch::default(), Mutex::new(&mut module.context));
        let cursor = indexed.file.section(Section::Ir)?;
        OpReader::new(cursor, &indexed, &context, &mut module.ir, &mut scratch).outline(&mut unloaded)?;
        module.unloaded = unloaded.len();
        Ok(Self {
            module,
            indexed,
            unloaded: unloaded.into_iter().map(|regions| (regions.op, Some(regions))).collect(),
            scratch,
        })
    }

    /// The module so far. An operation that is not loaded has no regions.
    pub fn module(&self) -> &Module {
        &self.module
    }

    /// The operations whose regions are not loaded.
    pub fn unloaded(&self) -> impl Iterator<Item = Op> {
        self.unloaded.iter().filter_map(|(op, regions)| regions.as_ref().map(|_| *op))
    }

    /// Loads the regions of `op`, and everything within them, unless that is done.
    ///
    /// # Errors
    /// Damage within them.
    pub fn load(&mut self, op: Op) -> Result<(), Report> {
        let Ok(position) = self.unloaded.binary_search_by_key(&op.as_u32(), |(op, _)| op.as_u32()) else {
            return Ok(());
        };
        if let Some(unloaded) = &self.unloaded[position].1 {
            let (cursor, context) =
                (self.indexed.file.cursor(Section::Ir, unloaded.bytes.clone()), Mutex::new(&mut self.module.context));
            let reader = OpReader::new(cursor, &self.indexed, &context, &mut self.module.ir, &mut self.scratch);
            let regions = reader.regions(unloaded).map_err(|error| *error)?;
            self.module.ir.link_regions(op, &regions);
            self.module.unloaded -= 1;
            self.unloaded[position].1 = None;
        }
        Ok(())
    }

    /// Loads all that is left, in parallel.
    ///
    /// # Errors
    /// The first damage in each operation's regions.
    pub fn into_module(self) -> Result<Module, Report> {
        let Self { mut module, indexed, unloaded, .. } = self;
        let unloaded: Vec<_> = unloaded.into_iter().filter_map(|(_, regions)| regions).collect();
        let total: usize = unloaded.iter().map(|regions| regions.bytes.len()).sum();
        let piece_of =
            |regions: &Unloaded| if total < 2 * BYTES_PER_PIECE { 0 } else { regions.bytes.start / BYTES_PER_PIECE };
        let pieces = unloaded.chunk_by(|a, b| piece_of(a) == piece_of(b)).collect();
        let context = Mutex::new(&mut module.context);
        let loaded = module.ir.build_in_parallel(
            pieces,
            total / BYTES_PER_OP,
            Scratch::default,
            |scratch, ir, piece: &[Unloaded]| {
                let read = |unloaded: &Unloaded| {
                    let cursor = indexed.file.cursor(Section::Ir, unloaded.bytes.clone());
                    OpReader::new(cursor, &indexed, &context, ir, scratch)
                        .regions(unloaded)
                        .map(|regions| (unloaded.op, regions))
                };
                piece.iter().map(read).collect::<Vec<_>>()
            },
        );
        let mut report = Report::default();
        for (shift, outcome) in
            loaded.into_iter().flat_map(|(shift, piece)| piece.into_iter().map(move |outcome| (shift, outcome)))
        {
            match outcome {
                Ok((op, regions)) => module
                    .ir
                    .link_regions(op, &regions.iter().map(|&region| shift.region(region)).collect::<ops::Regions>()),
                Err(error) => report.push(*error),
            }
        }
        module.unloaded = 0;
        report.sort();
        if report.has_errors() { Err(report) } else { Ok(module) }
    }
}

/// Reads every section but the operations into `module`.
fn index(file: File, module: &mut Module) -> Decoded<Indexed> {
    let context = &mut module.context;
    let strings = file.strings(context)?;
    let dialects = file.dialects(context, &strings)?;
    module.resources = file.resources(&strings, &dialects.names)?;
    let resource_handles: Vec<_> = module
        .resources
        .iter()
        .filter(|resource| !resource.external)
        .map(|resource| (resource.owner, resource.key))
        .collect();
    let known = entries::Known {
        file: &file,
        strings: &strings,
        dialects: &dialects.names,
        resource_handles: &resource_handles,
    };
    let entries::Entries { attrs, locations, types, unread } = entries::read(context, &known)?;
    module.origin = Origin::Bytecode(Box::new(BytecodeOrigin {
        version: file.version,
        sections: file.section_lengths(),
        strings: strings.clone(),
        attrs: attrs.clone(),
        types: types.clone(),
        resource_handles,
        dialect_versions: dialects.versions,
        unread,
    }));
    let later_parts = [(version::USE_ORDERS, has::USE_ORDERS), (version::PROPERTIES, has::PROPERTIES)];
    Ok(Indexed {
        locations,
        properties: file.properties()?,
        noted_properties: noted_properties(context, &strings),
        module_name: context.add_op_name("builtin.module"),
        possible_parts: later_parts
            .iter()
            .filter(|part| file.version >= part.0)
            .fold(has::USE_ORDERS - 1, |all, part| all | part.1),
        op_names: dialects.ops,
        file,
        strings,
        attrs,
        types,
    })
}

/// Reads each [`PROPERTY_NOTE`].
fn noted_properties(context: &mut Context, strings: &[Str]) -> FxHashMap<OpName, FxHashSet<Box<[u8]>>> {
    let mut noted: FxHashMap<_, FxHashSet<_>> = FxHashMap::default();
    for &string in strings {
        if let Some(note) = context.bytes(string).strip_prefix(PROPERTY_NOTE).map(<[u8]>::to_vec) {
            let mut names = note.split(|&byte| byte == 0);
            noted
                .entry(context.add_op_name(names.next().unwrap_or_default()))
                .or_default()
                .extend(names.map(Box::from));
        }
    }
    noted
}
