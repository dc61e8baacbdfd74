//! A summary of a module.

use crate::dialect::split_op_name;
use crate::model::{AttrKind, Entry, Ir, Module, ResourceValue};
use crate::text::lexer::quoted;
use cranelift_entity::EntityRef;
use irloom_base::{Diagnostic, Severity};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

/// What a module holds. Making it looks at no tensor or blob.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Info {
    /// The dialects of its operations, attributes and types, by name.
    pub dialects: Vec<DialectInfo>,
    /// Each operation's name and how often it occurs, the most frequent first.
    pub operations: Vec<(String, u64)>,
    /// The name of each symbol that an outermost operation holds, and of the operation that defines it.
    pub symbols: Vec<(String, String)>,
    /// The name and length of each section of the bytecode that it was read from.
    pub sections: Vec<(&'static str, u64)>,
    /// The bytes of the elements in dense attributes.
    pub dense_bytes: u64,
    /// Each resource's owner and key, and the length of its blob.
    pub resources: Vec<(String, String, u64)>,
}

/// What a module holds of one dialect.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct DialectInfo {
    /// The dialect's name.
    pub name: String,
    /// Whether a table for it fits the module's producer.
    pub has_table: bool,
    /// How many operations it has.
    pub operations: u64,
    /// How many different attributes, types and properties are kept as bytes that no table explains.
    pub opaque: u64,
}

fn shown(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

impl Module {
    /// Summarises the module.
    pub fn info(&self) -> Info {
        let (context, ir) = (&self.context, &self.ir);
        let mut counts = vec![0; context.op_names.len()];
        ir.walk().ops().for_each(|op| counts[ir.name(op).index()] += 1);
        let named_counts =
            context.op_names.keys().map(|name| context.op_name(name)).zip(counts).filter(|&(_, count)| count > 0);
        let (mut dialects, mut dense_bytes) = (BTreeMap::<&[u8], DialectInfo>::new(), 0);
        let mut operations = Vec::new();
        for (name, count) in named_counts {
            dialects.entry(split_op_name(name).0).or_default().operations += count;
            operations.push((shown(name), count));
        }
        operations.sort_by(|a, b| (Reverse(a.1), &a.0).cmp(&(Reverse(b.1), &b.0)));
        for entry in context.entries() {
            if let Entry::Attr(AttrKind::Dense { data, .. }) = entry {
                dense_bytes += data.len() as u64;
            } else if let Some(dialect) = entry.dialect(context) {
                dialects.entry(dialect).or_default().opaque += u64::from(entry.opaque().is_some());
            }
        }
        let mut release = context.release.clone();
        let finish =
            |(name, info)| DialectInfo { name: shown(name), has_table: release.dialect(name).is_some(), ..info };
        let members = ir
            .ops(Ir::TOP)
            .flat_map(|op| ir.regions(op))
            .flat_map(|&region| ir.blocks(region))
            .flat_map(|&block| ir.ops(block));
        let resources = self.resources.iter().map(|resource| {
            let length = if let ResourceValue::Blob { data, .. } = &resource.value { data.len() as u64 } else { 0 };
            (shown(context.bytes(resource.owner)), shown(context.bytes(resource.key)), length)
        });
        Info {
            dialects: dialects.into_iter().map(finish).collect(),
            operations,
            symbols: members.filter_map(|op| Some((shown(self.symbol_name(op)?), shown(self.op_name(op))))).collect(),
            sections: self.bytecode_origin().map(|origin| origin.sections.clone()).unwrap_or_default(),
            dense_bytes,
            resources: resources.collect(),
        }
    }

    /// A note that names the dialects with values that no table explains, if there are any.
    pub fn opaque_note(&self) -> Option<Diagnostic> {
        let opaque = self.context.entries().iter().filter_map(Entry::opaque);
        let names: BTreeSet<_> = opaque.map(|opaque| self.context.bytes(opaque.dialect)).collect();
        let list = names.iter().map(|name| quoted(name)).collect::<Vec<_>>().join(", ");
        let producer = quoted(self.producer().as_bytes());
        let message = format!(
            "some attributes, types or properties of {list} are opaque: no table for {producer} explains their bytes"
        );
        (!names.is_empty()).then(|| {
            Diagnostic::new(Severity::Note, "opaque", message)
                .with_help("they are kept when the module is written as bytecode")
        })
    }
}
