//! Calls of the intrinsics that LLVM upgrades.
//!
//! `xtask/inputs/old-intrinsics` has a file for each family, whose name starts those of its intrinsics. A line is
//! `RESULT PARAMETER...: NAME...`. Types are spelled as in the suffix of an intrinsic, and `{a,b}` in a name stands
//! for each word in turn. An argument is a variable, unless its type is followed by `<N` for a number below N, `=A|B`
//! for one of those numbers, or `?` for a variable, all ones and any number in turn. `once` starts the line of
//! intrinsics whose second call crashes LLVM. `x86.avx512.cmp` is apart because LLVM fails on a module that has both
//! those and their masked forms.

use super::accepts_and_prints;
use crate::differential::Trial;
use crate::tools;
use anyhow::{Context, Result};
use fastrand::Rng;
use std::collections::BTreeMap;
use std::fmt::Write;
use std::fs;

const CALLS_OF_EACH: u64 = 6;

/// Each old intrinsic gives the instructions, names and declarations that it does in LLVM.
pub fn old_intrinsics(trial: &Trial) -> Result<()> {
    for entry in fs::read_dir(tools::input("old-intrinsics"))? {
        let path = entry?.path();
        let mut random = Rng::with_seed(trial.seed);
        let family = path.file_stem().context("a family has a name")?.to_string_lossy();
        let prefix = if family == "generic" { "llvm.".to_owned() } else { format!("llvm.{family}.") };
        // A name that has had several types is in as many modules.
        let (mut modules, mut seen) = (BTreeMap::<u32, String>::new(), BTreeMap::new());
        for line in fs::read_to_string(&path)?.lines() {
            let (types, names) = line.split_once(": ").with_context(|| format!("no names in `{line}`"))?;
            for name in names.split(' ').flat_map(spellings) {
                let turn = *seen.entry(name.clone()).and_modify(|turn| *turn += 1).or_insert(0);
                *modules.entry(turn).or_default() += &caller(&(prefix.clone() + &name), types, &mut random)?;
            }
        }
        for (turn, module) in modules {
            let file = trial.folder.join(format!("{family}-{turn}.ll"));
            fs::write(&file, module + "!0 = !{}\n")?;
            accepts_and_prints(trial, &file)?;
        }
    }
    Ok(())
}

fn spellings(pattern: &str) -> Vec<String> {
    let parts = pattern.split_once('{').and_then(|(start, rest)| Some((start, rest.split_once('}')?)));
    let Some((start, (words, end))) = parts else { return vec![pattern.to_owned()] };
    words.split(',').flat_map(|word| spellings(&format!("{start}{word}{end}"))).collect()
}

fn type_text(short: &str) -> String {
    let length = |rest: &str| rest.find(|c: char| !c.is_ascii_digit()).unwrap_or(rest.len());
    let vector = |scale: &str, rest: &str| {
        let (len, element) = rest.split_at(length(rest));
        format!("<{scale}{len} x {}>", type_text(element))
    };
    match short {
        "void" => short.into(),
        "f16" => "half".into(),
        "bf16" => "bfloat".into(),
        "f32" => "float".into(),
        "f64" => "double".into(),
        _ if let Some(fields) = short.strip_prefix('{') => {
            format!("{{ {} }}", fields.trim_end_matches('}').split(',').map(type_text).collect::<Vec<_>>().join(", "))
        }
        _ if let Some(rest) = short.strip_prefix("nxv") => vector("vscale x ", rest),
        _ if let Some(rest) = short.strip_prefix('v') => vector("", rest),
        _ if let Some(space) = short.strip_prefix('p') => format!("ptr addrspace({space})"),
        _ => short.into(),
    }
}

/// The argument of call number `call` for a parameter, if it is a constant.
fn constant(choices: &str, call: u64, random: u64) -> Result<Option<String>> {
    Ok(match choices.split_at_checked(1) {
        Some(("<", limit)) => Some((random % limit.parse::<u64>()?).to_string()),
        Some(("=", numbers)) => numbers.split('|').cycle().nth(call as usize).map(str::to_owned),
        Some(("?", _)) if call % 3 == 1 => Some("-1".into()),
        Some(("?", _)) if call % 3 == 2 => Some((random % 2 * (random % 255)).to_string()),
        _ => None,
    })
}

/// The declaration of an intrinsic, and a function that calls it several times and stores the results.
fn caller(name: &str, types: &str, random: &mut Rng) -> Result<String> {
    let (calls, types) = types.strip_prefix("once ").map_or((CALLS_OF_EACH, types), |types| (1, types));
    let words = types.split(' ').map(|word| word.split_at(word.find(['<', '=', '?']).unwrap_or(word.len())));
    let mut words = words.map(|(short, choices)| (type_text(short), choices));
    let (result, params) = (words.next().context("a line has a result")?.0, words.collect::<Vec<_>>());
    let list: Vec<_> = params.iter().zip(0..).map(|((ty, _), index)| format!("{ty} %a{index}")).collect();
    let (declared, own) = (list.join(", "), [&list[..], &["ptr %out".into()]].concat().join(", "));
    let mut text = format!("declare {result} @{name}({declared})\ndefine void @calls.{name}({own}) {{\n");
    for call in 0..calls {
        let mut args = list.clone();
        for (index, (ty, choices)) in params.iter().enumerate() {
            if let Some(constant) = constant(choices, call, random.u64(..))? {
                args[index] = format!("{ty} {constant}");
            }
        }
        let instruction = format!("tail call {result} @{name}({}) nounwind, !note !0", args.join(", "));
        match &*result {
            "void" => writeln!(text, "{instruction}")?,
            _ => writeln!(text, "%r{call} = {instruction}\nstore {result} %r{call}, ptr %out")?,
        }
    }
    Ok(text + "ret void\n}\n")
}
