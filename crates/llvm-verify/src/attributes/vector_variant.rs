//! Names of the vector function ABI: `_ZGV` ISA MASK LENGTH PARAMETERS `_` SCALAR [`(` VECTOR `)`].

/// Takes the digits off the front of `text`.
fn take_number(text: &mut &str) -> Option<u64> {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let digits = std::mem::replace(text, rest);
    digits[..digits.len() - rest.len()].parse().ok()
}

/// How many parameters the scalar function has, if `name` is well formed.
pub fn parameter_count(name: &str) -> Option<usize> {
    let rest = name.strip_prefix("_ZGV")?;
    let (isa, rest) = rest.split_at_checked(if rest.starts_with("_LLVM_") { 6 } else { 1 })?;
    let mut rest = rest.strip_prefix(['M', 'N'])?;
    match rest.strip_prefix('x') {
        // Only SVE and RISC-V have scalable vectors.
        Some(after) => rest = matches!(isa, "s" | "r").then_some(after)?,
        None => _ = take_number(&mut rest).filter(|&length| length > 0)?,
    }
    let mut count = 0;
    while !rest.starts_with('_') {
        if let Some(step) = rest.strip_prefix(['l', 'R', 'L', 'U']) {
            rest = step.strip_prefix(['s', 'n']).unwrap_or(step);
            take_number(&mut rest).or((!step.starts_with('s')).then_some(1))?;
        } else {
            rest = rest.strip_prefix(['v', 'u'])?;
        }
        if let Some(alignment) = rest.strip_prefix('a') {
            rest = alignment;
            take_number(&mut rest).filter(|bytes| bytes.is_power_of_two())?;
        }
        count += 1;
    }
    let is_named = match rest[1..].split_once('(') {
        Some((scalar, vector)) => !scalar.is_empty() && vector.len() > 1 && vector.ends_with(')'),
        None => rest.len() > 1 && isa != "_LLVM_",
    };
    (is_named && count > 0).then_some(count)
}
