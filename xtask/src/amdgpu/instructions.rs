//! Random instructions from the table, through `irloom llvm-mc` and `llvm-mc`, in both directions.

use crate::differential::Trial;
use crate::tools;
use anyhow::{Result, ensure};
use fastrand::Rng;
use irloom_amdgpu::table::{Banks, Flags, Kind, NO_BIT, Opcode, Slot, TABLE, Traits, Words};
use irloom_amdgpu::{Decoder, Instruction, Printer, Style, Target};
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::process::Command;

/// A processor of each generation and of each line of CDNA, with its features.
#[rustfmt::skip]
const TARGETS: &[(&str, &str)] = &[
    ("gfx600", ""), ("gfx704", ""), ("gfx803", ""), ("gfx810", ""), ("gfx900", ""), ("gfx906", ""), ("gfx908", ""),
    ("gfx90a", ""), ("gfx942", ""), ("gfx950", ""), ("gfx1010", ""), ("gfx1030", "+wavefrontsize64"),
    ("gfx1100", "+real-true16"), ("gfx1150", "-real-true16,+wavefrontsize64"), ("gfx1200", "+real-true16"),
    ("gfx1201", "+wavefrontsize64"), ("gfx1250", "+real-true16"), ("gfx1251", ""), ("gfx11-generic", ""),
];
const DRAWS_PER_TARGET: usize = 4000;

/// An instruction that stands between the others, so that each one's output can be told apart.
const MARKER: (&str, &str) = ("s_nop 0x1234", "[0x34,0x12,0x80,0xbf]");

/// The code of a register or a constant that `slot` probably takes.
fn draw_source(slot: &Slot, dice: &mut Rng) -> u32 {
    let aligned =
        |dice: &mut Rng, count: u32, unit: u32| dice.u32(..count) & !(if dice.u8(..8) == 0 { 0 } else { unit - 1 });
    let vectors = slot.banks & (Banks::VECTOR | Banks::ACCUMULATOR);
    let code = match dice.u8(..12) {
        0 if slot.is(Flags::INLINE) => dice.u32(128..=208),
        1 if slot.is(Flags::INLINE) => dice.u32(240..=248),
        2 if slot.is(Flags::LITERAL) => 255,
        3 if slot.banks.contains(Banks::SCALAR) => {
            dice.choice([106, 107, 108, 112, 124, 125, 126, 127, 235, 253]).unwrap_or(0)
        }
        pick if vectors.is_empty() || pick == 4 && slot.banks.contains(Banks::SCALAR) => dice.u32(..84) & !3,
        _ => 256 | aligned(dice, 224, 2) | u32::from(vectors.contains(Banks::ACCUMULATOR) && dice.u8(..4) == 0) << 9,
    };
    match slot.kind {
        Kind::LaneMask if slot.is(Flags::SDWA) => code | 0x80,
        _ if slot.is(Flags::SDWA) => code ^ 0x100,
        _ => code,
    }
}

/// The bytes of `opcode` with random operands, and room for a literal.
fn draw(opcode: &Opcode, dice: &mut Rng) -> Vec<u8> {
    let mut words: Words = opcode.words();
    for slot in opcode.form().slots() {
        let value = match slot.kind {
            Kind::Value | Kind::LaneMask | Kind::ExportSource => draw_source(slot, dice),
            _ if slot.is(Flags::SOURCE_CODE) => dice.u32(0xe9..=0xea),
            Kind::Choice => dice.u32(..if slot.default == 6 { 7 } else { 3 }),
            Kind::DppControl => dice.u32(..0x170),
            _ if slot.is(Flags::OPTIONAL) && dice.u8(..3) > 0 => slot.default.into(),
            _ => dice.u32(..) >> dice.u32(..32),
        };
        slot.field.deposit(value, &mut words);
        for bit in
            [slot.neg, slot.abs, slot.sext, slot.high].into_iter().filter(|&bit| bit != NO_BIT && dice.u8(..5) == 0)
        {
            words[usize::from(bit / 32)] |= 1 << (bit % 32);
        }
    }
    // No inline constant has these bits, in any type.
    let literal = dice.u32(..) >> (16 * dice.u32(..2)) & !0x80 | 0x101;
    words[..opcode.form().words.into()].iter().chain(&[literal]).flat_map(|word| word.to_le_bytes()).collect()
}

/// What `llvm-mc` answers when it crashes on a line.
const CRASH: &str = "(crashed)";

/// What a tool prints for each line, or `None` where it refuses the line.
fn answers(
    is_ours: bool,
    flags: &[String],
    lines: &[String],
    marker: &str,
    trial: &Trial,
) -> Result<Vec<Option<String>>> {
    let mut tool = if is_ours { Command::new(trial.irloom) } else { tools::llvm("llvm-mc")? };
    let input = trial.folder.join("input.s");
    fs::write(&input, lines.iter().flat_map(|line| [line, "\n", marker, "\n"]).collect::<String>())?;
    let done = tool
        .args(is_ours.then_some("llvm-mc"))
        .args(flags)
        .arg(&input)
        .env("LLVM_DISABLE_SYMBOLIZATION", "1")
        .output()?;
    if !is_ours && done.status.code().is_none() {
        let halves = lines.chunks(lines.len().div_ceil(2)).map(|half| answers(false, flags, half, marker, trial));
        return if lines.len() == 1 {
            Ok(vec![Some(CRASH.into())])
        } else {
            Ok(halves.collect::<Result<Vec<_>>>()?.concat())
        };
    }
    let (listing, errors) = (String::from_utf8(done.stdout)?, String::from_utf8_lossy(&done.stderr));
    let line_of = |message: &str| message.split_once(": error: ")?.0.rsplit(':').nth(1)?.parse::<usize>().ok();
    let refused: BTreeSet<_> = errors.lines().filter_map(line_of).map(|line| (line - 1) / 2).collect();
    let listed = listing.lines().filter(|line| line.contains("; encoding:"));
    let listed: Vec<_> = listed.map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    let groups: Vec<_> = listed.split(|line| line.starts_with(MARKER.0)).collect();
    ensure!(groups.len() == lines.len() + 1, "{tool:?} has stopped after {} of {} lines", groups.len(), lines.len());
    let answer =
        |(index, group): (usize, &&[String])| (group.len() == 1 && !refused.contains(&index)).then(|| group[0].clone());
    Ok(groups.iter().take(lines.len()).enumerate().map(answer).collect())
}

/// The faults of LLVM 22 that irloom does not copy.
fn is_reference_fault(processor: &str, line: &str, answer: Option<&str>) -> bool {
    // It takes some operands for constants, and lists an instruction whose bytes are not those it was given.
    let is_misread = line.starts_with('[') && answer.is_some_and(|answer| !answer.ends_with(line));
    // It closes an absolute value after the lane mask that follows it.
    let is_misprinted = answer.is_some_and(|answer| answer.contains(", vcc| ") || answer.contains(", vcc_lo| "));
    // On gfx1250 it checks the banks of operands that these instructions do not have.
    let is_misjudged = processor.contains("gfx125") && line.contains("v_dual_dot2acc");
    // It reads this integer operand as a float, which takes no `sext()`.
    let is_mistyped = line.starts_with("v_ldexp_f16_sdwa") && line.contains("sext(") && answer.is_none();
    answer == Some(CRASH) || is_misread || is_misprinted || is_misjudged || is_mistyped
}

/// Compares the tools on `lines`, notes where they differ, and returns the answers that they agree on.
fn compare(
    trial: &Trial,
    flags: &[String],
    lines: &[String],
    marker: &str,
    differences: &mut Vec<String>,
) -> Result<Vec<String>> {
    let (ours, theirs) = (answers(true, flags, lines, marker, trial)?, answers(false, flags, lines, marker, trial)?);
    let mut agreed = Vec::new();
    for ((line, ours), theirs) in lines.iter().zip(ours).zip(theirs) {
        if ours == theirs || is_reference_fault(&flags[2], line, theirs.as_deref()) {
            agreed.extend(ours.filter(|ours| Some(ours) == theirs.as_ref()));
        } else {
            let show = |answer: Option<String>| answer.unwrap_or("(refused)".into());
            differences.push(format!(
                "{} {line}\n    irloom:  {}\n    llvm-mc: {}",
                flags[2..].join(" "),
                show(ours),
                show(theirs)
            ));
        }
    }
    Ok(agreed)
}

pub fn agree(trial: &Trial) -> Result<()> {
    let (mut dice, mut differences) = (Rng::with_seed(trial.seed), Vec::new());
    for &(processor, features) in TARGETS {
        let target = Target::new(processor)?.with_features(features)?;
        // Each mnemonic is as likely as any other, however many forms it has.
        let mut by_name = BTreeMap::<_, Vec<_>>::new();
        for opcode in TABLE.opcodes_for(&target).filter(|opcode| !opcode.form().is(Traits::NO_PARSE)) {
            by_name.entry(opcode.name()).or_default().push(opcode);
        }
        let (choices, decoder, mut instruction) =
            (Vec::from_iter(by_name.into_values()), Decoder::new(&target), Instruction::default());
        let mut texts = Vec::new();
        while texts.len() < DRAWS_PER_TARGET {
            let forms = &choices[dice.usize(..choices.len())];
            let (bytes, mut text) = (draw(forms[dice.usize(..forms.len())], &mut dice), Vec::new());
            if decoder.decode(&bytes, &mut instruction) {
                Printer { target: &target, style: Style::Exact }.print(&instruction, None, &mut text);
                // A comment stands for bits that no text gives.
                texts.extend(String::from_utf8(text).ok().filter(|text| !text.contains("/*")));
            }
        }
        let mut flags = vec![
            "-triple=amdgcn".into(),
            "-show-encoding".into(),
            format!("-mcpu={processor}"),
            format!("-mattr={features}"),
        ];
        let assembled = compare(trial, &flags, &texts, MARKER.0, &mut differences)?;
        ensure!(
            assembled.len() > DRAWS_PER_TARGET / 2,
            "only {} instructions for {processor} are valid",
            assembled.len()
        );
        let blocks: Vec<_> =
            assembled.iter().filter_map(|answer| Some(answer.split_once("; encoding: ")?.1.to_owned())).collect();
        // llvm-mc has no disassembler for gfx6 and gfx7.
        if target.version()[0] >= 8 {
            flags.push("-disassemble".into());
            compare(trial, &flags, &blocks, MARKER.1, &mut differences)?;
        }
    }
    fs::write(trial.folder.join("differences.txt"), differences.join("\n"))?;
    ensure!(differences.is_empty(), "{} instructions differ, such as\n{}", differences.len(), differences[0]);
    Ok(())
}
