//! Model to bitcode.
//!
//! A plan numbers everything that functions share. A function's block starts and ends on a word, so threads then
//! encode the functions side by side, and their blocks are put one after another.

mod abbreviations;
mod constants;
mod function;
mod inst;
mod metadata;
mod module;
mod plan;
mod summary;

use crate::bitstream::Stream;
use crate::codes::{block, identification, module as code};
use crate::file::{MAGIC, WRAPPER_MAGIC};
use function::FunctionWriter;
use irloom_base::{Report, parallel};
use irloom_llvm_ir::{Arch, Module, ObjectFormat, StringId, Triple};
use module::StringTable;
use plan::Plan;

/// Readers look for the release at the start, so that comes first.
const PRODUCER: &str = concat!("LLVM22.1.0+irloom", env!("CARGO_PKG_VERSION"));

/// Names are in the string table, and operands count back from the next value.
const MODULE_VERSION: u64 = 2;
const MODULE_WIDTH: u8 = 3;
/// How many types are worth a thread of their own.
const MANY_TYPES: usize = 8192;

/// The bitcode of `module`, for LLVM 22. The same module always gives the same bytes.
///
/// Verify the module first: what is written for an invalid one may not be readable.
///
/// # Errors
/// `obsolete-constant`, for a global that holds a kind of expression that only older releases had,
/// `nul-in-attribute`, `unwritable-operand` and `unwritable-summary`.
pub fn write(module: &Module) -> Result<Vec<u8>, Report> {
    let plan = Plan::new(module)?;
    module::check_attributes(&plan)?;
    let (mut stream, mut names) = (Stream::default(), StringTable::default());
    stream.fixed(u32::from_le_bytes(*MAGIC).into(), 32);
    stream.block(block::IDENTIFICATION, 2, |stream| {
        text_record(stream, identification::PRODUCER, &[], PRODUCER.as_bytes());
        stream.record(identification::EPOCH, &[0]);
    });
    let open = stream.enter(block::MODULE, MODULE_WIDTH);
    write_module(&plan, &mut stream, &mut names)?;
    stream.leave(open);
    stream.block(block::STRING_TABLE, 3, |stream| stream.blob_record(1, &[], &[&names.bytes]));
    Ok(wrapped_for(&module.triple, stream.into_bytes()))
}

fn write_module(plan: &Plan<'_>, stream: &mut Stream, names: &mut StringTable) -> Result<(), Report> {
    let module = plan.module;
    stream.record(code::VERSION, &[MODULE_VERSION]);
    stream.block(block::INFO, 2, |stream| {
        abbreviations::CONSTANTS.define(stream, block::CONSTANTS);
        abbreviations::NAMES.define(stream, block::NAMES);
        abbreviations::ATTACHMENTS.define(stream, block::ATTACHMENTS);
        abbreviations::FUNCTION.define(stream, block::FUNCTION);
    });
    let (mut values, has_many_types) = (Stream::within(MODULE_WIDTH), plan.types.items.len() >= MANY_TYPES);
    let write_values = || {
        module::write_attributes(plan, &mut values);
        module::write_globals(plan, &mut values, names);
    };
    parallel::join(has_many_types, || module::write_types(plan, stream), write_values);
    stream.append(&values);
    let constants = &plan.values.items[module.globals().len()..];
    constants::write(plan, stream, constants, &mut Vec::new(), |part| plan.value(part).unwrap_or(0));
    metadata::write_kinds(plan, stream);
    metadata::write(plan, stream);
    let mut strings = |id, names: &[StringId]| {
        stream.block(id, 2, |stream| names.iter().for_each(|&name| text_record(stream, 1, &[], &module.strings[name])))
    };
    strings(block::BUNDLE_TAGS, &plan.bundle_tags.items);
    strings(block::SYNC_SCOPES, &plan.scopes.items);

    let parts = parallel::map(
        module.batches(),
        || FunctionWriter::new(plan),
        |writer, batch| {
            writer.stream = Stream::within(MODULE_WIDTH);
            let errors = module.batch(batch).filter_map(|(id, global)| writer.write(id, global.body()?));
            (Vec::from_iter(errors), std::mem::take(&mut writer.stream))
        },
    );
    let errors = Vec::from_iter(parts.iter().flat_map(|(errors, _)| errors).cloned());
    if !errors.is_empty() {
        return Err(errors.into());
    }
    parts.iter().for_each(|(_, part)| stream.append(part));
    summary::write(plan, stream, names)
}

/// A record of `fields`, and then one for each byte of `text`.
fn text_record(stream: &mut Stream, code: u32, fields: &[u64], text: &[u8]) {
    stream.record(code, &fields.iter().copied().chain(text.iter().map(|&byte| byte.into())).collect::<Vec<_>>());
}

/// Apple's tools expect a header that names the processor, and a length that is a multiple of 16.
fn wrapped_for(triple: &Triple, bitcode: Vec<u8>) -> Vec<u8> {
    const WIDE: u32 = 0x0100_0000;
    if triple.object_format() != ObjectFormat::MachO {
        return bitcode;
    }
    let processor = match triple.arch() {
        Arch::X86 => 7,
        Arch::X86_64 => 7 | WIDE,
        Arch::Arm => 12,
        Arch::PowerPc => 18,
        Arch::PowerPc64 => 18 | WIDE,
        _ => u32::MAX,
    };
    let mut bytes: Vec<u8> = [WRAPPER_MAGIC, 0, 20, bitcode.len() as u32, processor]
        .into_iter()
        .flat_map(u32::to_le_bytes)
        .chain(bitcode)
        .collect();
    bytes.resize(bytes.len().next_multiple_of(16), 0);
    bytes
}
