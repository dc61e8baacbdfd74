//! Whole code objects beside those of `llvm-mc` and `ld.lld`, and their way through `irloom dis` and back.

use crate::differential::Trial;
use crate::tools;
use anyhow::{Context, Result, ensure};
use irloom_amdgpu::Object;
use irloom_amdgpu::object::{Home, Symbol};
use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

const COMPILED: [(&str, &str); 6] = [
    ("gfx803", "-gdwarf-4"),
    ("gfx90a", "-g"),
    ("gfx1010", "-mwavefrontsize64"),
    ("gfx1100", "-ffunction-sections"),
    ("gfx1201", "-g"),
    ("gfx1250", "-g0"),
];
const WRITTEN: [&str; 4] = ["gfx700", "gfx900", "gfx1010", "gfx1200"];

/// What a file says, as lines in no particular order. Of a linked file, only what is loaded counts.
fn facts(trial: &Trial, file: &str) -> Result<BTreeSet<String>> {
    let bytes = fs::read(trial.folder.join(file))?;
    let object = Object::read(&bytes)?;
    let describe = |symbol: &Symbol| {
        let home = match symbol.home {
            Home::Section(index) => object.sections[index as usize].name.escape_ascii().to_string(),
            other => format!("{other:?}"),
        };
        let Symbol { binding, kind, visibility, value, size, .. } = symbol;
        format!("`{}` {binding} {kind} {visibility} {home}+{value} {size}", object.name(symbol).escape_ascii())
    };
    let symbols = object.symbols.iter().filter(|symbol| !object.linked || object.name(symbol) != b"_DYNAMIC");
    let mut facts: BTreeSet<_> = symbols.map(describe).collect();
    facts.insert(format!("{} {:?} {}", object.target, object.system, object.version));
    for section in object.sections.iter().filter(|section| !object.linked || section.address != 0) {
        let name = section.name.escape_ascii();
        facts.insert(format!(
            "{name} {} {} {} at {} of {}",
            section.kind,
            section.flags,
            section.align,
            section.address,
            section.size()
        ));
        facts.extend(
            section.data.chunks(16).enumerate().map(|(row, bytes)| format!("{name}+{:#x} {bytes:02x?}", 16 * row)),
        );
        facts.extend(section.relocations.iter().map(|it| {
            format!(
                "{name}+{:#x} {} {:?}+{}",
                it.offset,
                it.kind,
                it.symbol.map(|index| describe(&object.symbols[index as usize])),
                it.addend
            )
        }));
    }
    Ok(facts)
}

fn same(trial: &Trial, ours: &str, theirs: &str) -> Result<()> {
    let (first, second) = (facts(trial, ours)?, facts(trial, theirs)?);
    let only = |one: &BTreeSet<String>, other| one.difference(other).take(3).cloned().collect::<Vec<_>>();
    ensure!(
        first == second,
        "only {ours} has {:#?}, and only {theirs} has {:#?}",
        only(&first, &second),
        only(&second, &first)
    );
    Ok(())
}

fn run(trial: &Trial, mut command: Command, words: &str) -> Result<()> {
    tools::output(command.current_dir(trial.folder).args(words.split_whitespace())).map(drop)
}

/// Takes `source.s` through both sets of tools.
fn examine(trial: &Trial, processor: &str, features: &str) -> Result<()> {
    let irloom = |words: &str| run(trial, Command::new(trial.irloom), words);
    let flags = format!("-triple=amdgcn-amd-amdhsa -mcpu={processor} -mattr={features} -filetype=obj");
    run(trial, tools::llvm("llvm-mc")?, &format!("{flags} source.s -o theirs.o"))?;
    irloom(&format!("as --mcpu {processor} source.s -o ours.o"))?;
    same(trial, "ours.o", "theirs.o")?;

    run(trial, tools::llvm("ld.lld")?, "-shared theirs.o -o theirs.hsaco")?;
    irloom(&format!("as --mcpu {processor} --link source.s -o ours.hsaco"))?;
    let has_frames = facts(trial, "theirs.o")?.iter().any(|fact| fact.starts_with(".eh_frame"));
    // ld.lld writes `.eh_frame` anew, with other padding.
    if !has_frames {
        same(trial, "ours.hsaco", "theirs.hsaco")?;
    }

    irloom("dis theirs.o -o listed.s")?;
    irloom("as listed.s -o again.o")?;
    same(trial, "again.o", "theirs.o")?;
    run(trial, tools::llvm("llvm-mc")?, &format!("{flags} -mattr=+real-true16 listed.s -o again.o"))?;
    same(trial, "again.o", "theirs.o")?;

    irloom("dis theirs.hsaco -o listed.s")?;
    irloom("as --link listed.s -o again.hsaco")?;
    same(trial, "again.hsaco", "theirs.hsaco")
}

pub fn agree(trial: &Trial) -> Result<()> {
    fs::write(trial.folder.join("kernels.cl"), include_str!("inputs/kernels.cl"))?;
    for (processor, flag) in COMPILED {
        let words = format!(
            "--target=amdgcn-amd-amdhsa -mcpu={processor} -nogpulib -cl-std=CL2.0 -O2 {flag} -S kernels.cl -o source.s"
        );
        run(trial, tools::llvm("clang")?, &words)?;
        let features = if flag == "-mwavefrontsize64" { "+wavefrontsize64" } else { "" };
        examine(trial, processor, features).with_context(|| format!("compiled for {processor}"))?;
    }
    let source = include_str!("inputs/language.s");
    for (processor, has_frames) in WRITTEN.into_iter().flat_map(|processor| [(processor, true), (processor, false)]) {
        fs::write(
            trial.folder.join("source.s"),
            if has_frames { source.into() } else { source.replace(", .eh_frame", "") },
        )?;
        examine(trial, processor, "").with_context(|| format!("written for {processor}"))?;
    }
    Ok(())
}
