//! The module's block of metadata. It has all the nodes, and a function's block only the values that it wraps.

use super::constants::wide_words;
use super::plan::Plan;
use super::text_record;
use crate::bitstream::{Op, Stream};
use crate::codes::{block, metadata as code};
use crate::node_layout::{Layout, POINTER_AUTHENTICATION, Slot, VERSIONED_LANGUAGE};
use irloom_base::parallel;
use irloom_llvm_ir::metadata::{ABSENT, Form};
use irloom_llvm_ir::{Attachment, EntityRef, Field, Node, NodeKind};

const WIDTH: u8 = 5;

/// How many nodes are worth one thread's turn.
const BATCH: usize = 8192;

/// The kinds of node that are common enough for an abbreviation.
const ABBREVIATED: [NodeKind; 12] = {
    use NodeKind::*;
    [
        Tuple,
        Location,
        Subprogram,
        LocalVariable,
        DerivedType,
        CompositeType,
        SubroutineType,
        LexicalBlock,
        LexicalBlockFile,
        TemplateTypeParameter,
        Namespace,
        ImportedEntity,
    ]
};

pub fn push_attachments(plan: &Plan<'_>, fields: &mut Vec<u64>, attachments: impl IntoIterator<Item = Attachment>) {
    fields.extend(
        attachments.into_iter().flat_map(|Attachment { kind, node }| [kind.index() as u64, plan.metadata(node)]),
    );
}

pub fn write_kinds(plan: &Plan<'_>, stream: &mut Stream) {
    let kinds = &plan.module.metadata.kinds;
    stream.block(block::METADATA_KINDS, 3, |stream| {
        kinds.iter().for_each(|kind| text_record(stream, code::KIND, &[kind.index() as u64], kinds.name(kind)))
    });
}

/// Operands that are nearly always there have a fixed width, and the others are short when they are not.
fn abbreviation(plan: &Plan<'_>, kind: NodeKind) -> Vec<Op> {
    let bits = (plan.metadata_count() + 1).ilog2() as u8 + 1;
    let Some(layout) = Layout::of_kind(kind) else {
        return vec![Op::Literal(code::TUPLE.into()), Op::Array, Op::Fixed(bits)];
    };
    let op = |slot: &Slot| match slot {
        Slot::Plain(field) if let Some(spec) = kind.schema().get(*field) => match (field, spec.form) {
            (_, Form::Bool) => Op::Fixed(1),
            (
                Field::Scope | Field::Name | Field::File | Field::Type | Field::BaseType | Field::Types | Field::Entity,
                _,
            ) => Op::Fixed(bits),
            (Field::LinkageName | Field::InlinedAt, _) => Op::Vbr(7),
            (Field::Line | Field::ScopeLine | Field::Column | Field::Tag, _) => Op::Vbr(7),
            _ => Op::Vbr(4),
        },
        _ => {
            if kind == NodeKind::Location {
                Op::Fixed(bits)
            } else {
                Op::Vbr(3)
            }
        }
    };
    [Op::Literal(layout.code.into()), Op::Fixed(3)].into_iter().chain(layout.slots.iter().map(op)).collect()
}

pub fn write(plan: &Plan<'_>, stream: &mut Stream) {
    let module = plan.module;
    if plan.metadata_count() == 0 && module.metadata.named.is_empty() {
        return;
    }
    stream.block(block::METADATA, WIDTH, |stream| {
        write_strings(plan, stream);
        for &constant in &plan.wrapped.items {
            stream.record(code::VALUE, &[plan.ty(module.constants[constant].ty), plan.value(constant).unwrap_or(0)]);
        }
        let mut abbreviations = vec![None; NodeKind::ALL.len()];
        for kind in ABBREVIATED.into_iter().filter(|_| plan.nodes.items.len() > 64) {
            let ops = abbreviation(plan, kind);
            abbreviations[kind as usize] = Some((stream.define(&ops), ops));
        }
        let parts = parallel::map(plan.nodes.items.chunks(BATCH), Vec::new, |fields, nodes| {
            let mut part = Stream::within(WIDTH);
            for node in nodes.iter().map(|&id| module.metadata.get(id)) {
                fields.clear();
                let code = node_record(plan, node, fields);
                part.record_as(
                    abbreviations[node.kind as usize].iter().map(|(number, ops)| (*number, &ops[..])),
                    code,
                    fields,
                );
            }
            part
        });
        parts.iter().for_each(|part| stream.append(part));
        for list in &module.metadata.named {
            text_record(stream, code::NAME, &[], &module.strings[list.name]);
            stream.record(code::NAMED_NODE, &list.nodes.iter().map(|&node| plan.metadata(node)).collect::<Vec<_>>());
        }
        for (id, global) in
            module.globals().filter(|(_, global)| global.body().is_none() && !global.attachments.is_empty())
        {
            let mut fields = vec![id.index() as u64];
            push_attachments(plan, &mut fields, global.attachments.iter().copied());
            stream.record(code::GLOBAL_ATTACHMENT, &fields);
        }
    });
}

fn write_strings(plan: &Plan<'_>, stream: &mut Stream) {
    let strings = plan.strings.items.iter().map(|&text| &plan.module.strings[text]);
    if strings.len() > 0 {
        let mut lengths = Stream::default();
        strings.clone().for_each(|text| lengths.vbr(text.len() as u64, 6));
        let lengths = lengths.into_bytes();
        stream.blob_record(
            code::STRINGS,
            &[strings.len() as u64, lengths.len() as u64],
            &[&lengths[..]].into_iter().chain(strings).collect::<Vec<_>>(),
        );
    }
}

#[inline]
fn node_record(plan: &Plan<'_>, node: Node<'_>, fields: &mut Vec<u64>) -> u32 {
    let Some(layout) = Layout::of_kind(node.kind) else {
        fields.extend(node.operands().map(|operand| plan.optional_metadata(operand)));
        return if node.is_distinct { code::DISTINCT_TUPLE } else { code::TUPLE };
    };
    fields.push(
        layout.version | u64::from(node.is_distinct) | layout.header_flag().map_or(0, |field| node.number(field) << 1),
    );
    let schema = node.kind.schema();
    fields.extend(layout.slots.iter().map(|&slot| match slot {
        Slot::Plain(field) if let Some(spec) = schema.get(field) => match spec.form {
            form if form.is_operand() => plan.optional_metadata(node.operand_of(spec)),
            Form::Signed => node.number_of(spec) as i32 as u64,
            _ if field == Field::CoroSuspendIdx && node.number_of(spec) == ABSENT.into() => u64::MAX,
            _ => node.number_of(spec),
        },
        Slot::Optional(field) => (node.number(field) as u32).wrapping_add(1).into(),
        _ => 0,
    }));
    // An integer is its width and its words.
    let integer = |field| {
        let module = plan.module;
        let constant = node.operand(field).as_constant();
        let bits = constant.and_then(|constant| module.types.int_bits(module.constants[constant].ty)).unwrap_or(64);
        (
            u64::from(bits),
            wide_words(&constant.and_then(|constant| module.constants.as_signed(constant)).unwrap_or_default(), bits),
        )
    };
    match node.kind {
        NodeKind::Location => fields[3] = plan.metadata(node.operand(Field::Scope)),
        NodeKind::Expression => fields.extend(node.elements()),
        NodeKind::Generic => fields.extend(node.operands().skip(1).map(|operand| plan.optional_metadata(operand))),
        NodeKind::Enumerator => {
            let (bits, words) = integer(Field::Value);
            fields[1] = bits;
            fields.extend(words);
        }
        NodeKind::FixedPointType => {
            for (bits, words) in [Field::Numerator, Field::Denominator].map(integer) {
                fields.push((words.len() as u64) << 32 | bits);
                fields.extend(words);
            }
        }
        NodeKind::DerivedType => {
            fields[14] = POINTER_AUTHENTICATION.into_iter().map(|(field, first, _)| node.number(field) << first).sum()
        }
        NodeKind::File => _ = fields.pop_if(|source| *source == 0),
        NodeKind::CompileUnit => {
            let name = Some(node.number(Field::SourceLanguageName)).filter(|&name| name != ABSENT.into());
            fields[1] = name.map_or(node.number(Field::Language), |name| name | VERSIONED_LANGUAGE);
        }
        _ => {}
    }
    layout.code
}
