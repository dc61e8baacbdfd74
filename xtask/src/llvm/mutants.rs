//! Small edits of compiler output, which irloom and LLVM have to judge alike.

use super::{COMPILATIONS, compile, llvm_accepts};
use crate::differential::Trial;
use anyhow::{Result, ensure};
use std::fs;
use std::process::Command;

const MUTANTS_OF_EACH: usize = 80;

/// Words that can stand for each other in the syntax, so that the edit gets as far as the rules.
const ALTERNATIVES: [&[&str]; 6] = [
    &["i1", "i8", "i32", "i64", "ptr", "double", "token"],
    &["add", "fadd", "and", "shl", "fdiv", "urem"],
    &["trunc", "zext", "sext", "bitcast", "sitofp", "ptrtoint"],
    &["unordered", "monotonic", "acquire", "release", "seq_cst"],
    &[
        "noundef",
        "nonnull",
        "signext",
        "readonly",
        "writeonly",
        "returned",
        "immarg",
        "nounwind",
        "noinline",
        "optnone",
    ],
    &["internal", "private", "common", "appending", "linkonce_odr", "dso_local"],
];

pub fn mutants(trial: &Trial) -> Result<()> {
    let (mut dice, mut refused, mut disagreements) = (fastrand::Rng::with_seed(trial.seed), 0, Vec::new());
    // The last program is too large to judge so often.
    for index in 0..COMPILATIONS.len() - 1 {
        let original = fs::read_to_string(compile(trial, index)?)?;
        for number in 0..MUTANTS_OF_EACH {
            let file = trial.folder.join(format!("mutant-{index}-{number}.ll"));
            fs::write(&file, mutate(&original, &mut dice))?;
            let ours = Command::new(trial.irloom).args(["check", "--strict"]).arg(&file).output()?;
            ensure!(matches!(ours.status.code(), Some(0 | 1)), "{} ends with {}", file.display(), ours.status);
            refused += usize::from(!ours.status.success());
            if llvm_accepts(&file)?.is_some_and(|accepts| accepts != ours.status.success()) {
                disagreements.push(file.display().to_string());
            }
        }
    }
    ensure!(disagreements.is_empty(), "LLVM judges these otherwise:\n{}", disagreements.join("\n"));
    ensure!(refused > MUTANTS_OF_EACH, "only {refused} mutants are invalid, too few to tell anything");
    Ok(())
}

/// Changes one word to another of its kind, or swaps two instructions.
fn mutate(text: &str, dice: &mut fastrand::Rng) -> String {
    let pieces: Vec<&str> = text.split_inclusive([' ', ',', '(', ')', '{', '}', '\n']).collect();
    let word = |index: usize| pieces[index].trim_end_matches([' ', ',', '(', ')', '{', '}', '\n']);
    let sigil = |word: &str| match word.as_bytes() {
        [sigil @ (b'%' | b'@' | b'#'), ..] | [sigil @ b'!', b'0'..=b'9', ..] => Some(*sigil),
        _ => None,
    };
    loop {
        if dice.u8(..50) == 0 {
            let mut lines: Vec<&str> = text.lines().collect();
            let line = dice.usize(1..lines.len());
            if lines[line - 1..=line].iter().all(|line| line.starts_with("  ")) {
                lines.swap(line - 1, line);
                return lines.join("\n");
            }
        }
        let (at, other) = (dice.usize(..pieces.len()), dice.usize(..pieces.len()));
        let replacement = match ALTERNATIVES.iter().find(|words| words.contains(&word(at))) {
            Some(words) if dice.u8(..8) == 0 => words[dice.usize(..words.len())],
            _ if sigil(word(at)).is_some() && sigil(word(at)) == sigil(word(other)) => word(other),
            _ => continue,
        };
        return [&pieces[..at].concat(), replacement, &pieces[at][word(at).len()..], &pieces[at + 1..].concat()]
            .concat();
    }
}
