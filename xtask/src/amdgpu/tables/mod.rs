//! `cargo xtask amdgpu-tables`: the instruction table, from LLVM's TableGen records.

mod features;
mod instruction;
mod layout;
mod records;
mod slots;

use crate::tools;
use anyhow::{Context, Result, ensure};
use features::Features;
use instruction::Instruction;
use irloom_amdgpu::table::{
    Alias, Encoding, FeatureSet, Flags, Form, MAX_SLOTS, Mnemonic, Named, Opcode, Slot, Text, Traits,
};
use records::{Record, Records, definition};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::hash::Hash;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Options {
    /// LLVM 22's folder `llvm/lib/Target/AMDGPU` (TableGen then needs 18 GB), or the JSON that TableGen made of it
    source: PathBuf,
    /// Fail if the committed table differs, instead of writing it
    #[arg(long)]
    check: bool,
}

pub fn run(options: &Options) -> Result<()> {
    let json = if options.source.is_dir() {
        let headers = String::from_utf8(tools::output(tools::llvm("llvm-config")?.arg("--includedir"))?)?;
        let mut tablegen = tools::llvm("llvm-tblgen")?;
        tablegen.current_dir(&options.source).args(["--dump-json", "-I", ".", "-I", headers.trim(), "AMDGPU.td"]);
        tools::output(&mut tablegen)?
    } else {
        std::fs::read(&options.source).with_context(|| format!("cannot read {}", options.source.display()))?
    };
    let table = build(&Records::new(str::from_utf8(&json)?)?)?;
    tools::write_generated("crates/amdgpu/src/table/instructions.bin", &table, options.check)
}

/// An array that holds each sequence once.
struct Pool<T> {
    items: Vec<T>,
    starts: HashMap<Vec<T>, usize>,
}

impl<T: Clone + Eq + Hash> Pool<T> {
    fn new() -> Self {
        Self { items: Vec::new(), starts: HashMap::new() }
    }

    fn add(&mut self, sequence: &[T]) -> usize {
        *self.starts.entry(sequence.to_vec()).or_insert_with(|| {
            self.items.extend_from_slice(sequence);
            self.items.len() - sequence.len()
        })
    }
}

struct Pools {
    text: Pool<u8>,
    conditions: Pool<u16>,
    slots: Pool<Slot>,
    slot_numbers: Pool<u16>,
    forms: Pool<Form>,
}

/// An instruction with what decides when it is chosen.
struct Row {
    instruction: Instruction,
    condition: Vec<u16>,
    condition_count: usize,
    namespace: usize,
}

impl Pools {
    fn text(&mut self, text: &str) -> Text {
        if text.is_empty() { Text::default() } else { Text::new(self.text.add(text.as_bytes()), text.len()) }
    }

    fn named(&mut self, sets: BTreeMap<String, FeatureSet>) -> Vec<Named> {
        sets.into_iter().map(|(name, features)| Named { name: self.text(&name), features }).collect()
    }

    fn form(&mut self, Row { instruction, namespace, .. }: &Row) -> Result<u16> {
        ensure!(instruction.slots.len() <= MAX_SLOTS, "{} has too many operands", instruction.mnemonic);
        let mut numbers = Vec::new();
        for draft in &instruction.slots {
            let name = self.text(&draft.name);
            numbers.push(u16::try_from(self.slots.add(&[Slot { name, ..draft.slot }]))?);
        }
        let [_, rest @ ..] = words(instruction.fixed);
        // Longer encodings hide in values that a shorter one leaves unused, so they are tried first.
        let length = if instruction.image.is_empty() { 5 - instruction.bytes as u32 / 4 } else { 0 };
        let form = Form {
            rest,
            mask: words(instruction.mask),
            traits: instruction.traits,
            first_slot: self.slot_numbers.add(&numbers).try_into()?,
            slot_count: numbers.len() as u8,
            words: (instruction.bytes / 4) as u8,
            family: instruction.family,
            encoding: instruction.encoding,
            priority: length << 16 | (*namespace as u32) << 8 | instruction.mask.count_zeros(),
        };
        Ok(self.forms.add(&[form]).try_into()?)
    }
}

fn words(bits: u128) -> [u32; 4] {
    [0, 32, 64, 96].map(|shift| (bits >> shift) as u32)
}

fn is_real(record: &Record) -> bool {
    record.field("Inst").is_array() && !record.flag("isPseudo") && !record.flag("isCodeGenOnly")
}

fn rows(records: &Records, features: &Features) -> Result<Vec<Row>> {
    let mut rows = Vec::new();
    for record in records.of_class("InstSI").filter(is_real) {
        for instruction in instruction::instructions(records, &record).with_context(|| record.name().to_owned())? {
            rows.push(Row {
                instruction,
                condition: features.condition(&record),
                condition_count: features.condition_count(&record),
                namespace: features::namespace_rank(&record),
            });
        }
    }
    rows.sort_by_cached_key(|Row { instruction, condition_count, namespace, .. }| {
        let is_listed = instruction.slots.iter().any(|draft| draft.slot.is(Flags::OPENS));
        let rarer = (
            instruction.traits.contains(Traits::WIDE),
            !is_listed,
            Reverse(*condition_count),
            features::is_fallback(*namespace),
        );
        (instruction.mnemonic.clone(), instruction.encoding, rarer)
    });
    Ok(rows)
}

/// Each alias as the written name, the meant name, its condition and its encodings.
fn aliases(records: &Records, features: &Features) -> BTreeSet<(String, String, Vec<u16>, u16)> {
    let encodings = |record: &Record| match record.text("AsmVariantName") {
        "" | "Default" => u16::MAX,
        variant => 1 << instruction::variant_encoding(variant) as u16,
    };
    let mnemonic = |template: &str| {
        let name = template.split([' ', '$', '{']).next().unwrap_or_default();
        name.trim_end_matches(Encoding::E32.suffix()).to_lowercase()
    };
    let renamed = records.of_class("MnemonicAlias").map(|alias| {
        let [from, to] = ["FromMnemonic", "ToMnemonic"].map(|field| alias.text(field).to_lowercase());
        (from, to, features.condition(&alias), encodings(&alias))
    });
    // The others only spell `vcc` in or out, which each instruction has forms for.
    let rewritten =
        records.of_class("InstAlias").filter(|alias| alias.text("AsmVariantName") != "Default").map(|alias| {
            let meant = records.get(definition(&alias.field("ResultInst")["operator"]));
            let [from, to] = [&alias, &*meant].map(|record| mnemonic(record.text("AsmString")));
            (from, to, features.condition(&alias), encodings(&alias))
        });
    renamed.chain(rewritten).filter(|(from, to, ..)| from != to).collect()
}

fn build(records: &Records) -> Result<Vec<u8>> {
    let features = Features::new(records);
    let (rows, mut aliases) = (rows(records, &features)?, aliases(records, &features));
    let mut names: BTreeSet<&str> = rows.iter().map(|row| row.instruction.mnemonic.as_str()).collect();
    aliases.retain(|(_, to, ..)| names.contains(to.as_str()));
    names.extend(aliases.iter().map(|(from, ..)| from.as_str()));
    names.extend(rows.iter().map(|row| row.instruction.second.as_str()).filter(|name| !name.is_empty()));
    let numbers: HashMap<&str, u16> = names.iter().copied().zip(0..).collect();

    let mut pools = Pools {
        text: Pool::new(),
        conditions: Pool::new(),
        slots: Pool::new(),
        slot_numbers: Pool::new(),
        forms: Pool::new(),
    };
    let mut mnemonics = Vec::new();
    for name in names {
        let first = rows.partition_point(|row| row.instruction.mnemonic.as_str() < name);
        let count = rows[first..].partition_point(|row| row.instruction.mnemonic == name);
        mnemonics.push(Mnemonic { name: pools.text(name), first: first.try_into()?, count: count.try_into()? });
    }
    let mut opcodes = Vec::new();
    for row @ Row { instruction, condition, .. } in &rows {
        opcodes.push(Opcode {
            word: instruction.fixed as u32,
            mnemonic: numbers[instruction.mnemonic.as_str()],
            form: pools.form(row)?,
            condition: pools.conditions.add(condition).try_into()?,
            extra: numbers.get(instruction.second.as_str()).copied().unwrap_or(instruction.image.bits()),
        });
    }
    let mut alias_rows = Vec::new();
    for (from, to, condition, encodings) in &aliases {
        let condition = pools.conditions.add(condition).try_into()?;
        alias_rows.push(Alias {
            from: numbers[from.as_str()],
            to: numbers[to.as_str()],
            condition,
            encodings: *encodings,
        });
    }
    let (feature_rows, processors) = (pools.named(features.features()), pools.named(features.processors()));
    Ok(join(&[
        &pools.text.items,
        bytemuck::cast_slice(&feature_rows),
        bytemuck::cast_slice(&processors),
        bytemuck::cast_slice(&pools.conditions.items),
        bytemuck::cast_slice(&mnemonics),
        bytemuck::cast_slice(&alias_rows),
        bytemuck::cast_slice(&pools.slots.items),
        bytemuck::cast_slice(&pools.slot_numbers.items),
        bytemuck::cast_slice(&pools.forms.items),
        bytemuck::cast_slice(&opcodes),
    ]))
}

/// The file: where each section lies, then the sections in the order of `table::Section`.
fn join(sections: &[&[u8]]) -> Vec<u8> {
    let mut file = vec![0; 8 * sections.len()];
    for (index, section) in sections.iter().enumerate() {
        let place = [file.len() as u32, section.len() as u32];
        file[8 * index..][..8].copy_from_slice(bytemuck::bytes_of(&place));
        file.extend_from_slice(section);
        file.resize(file.len().next_multiple_of(4), 0);
    }
    file
}
