//! Patterns for the names of old intrinsics.
//!
//! `{a,b}` is either word, `*` is the rest of the name, and a last `.*` is any suffix or none. Parentheses mark the
//! stem, which is otherwise the whole name. Spaces separate alternatives.

/// The stem of `name`, if one of `patterns` matches it.
pub fn stem<'a>(patterns: &str, name: &'a str) -> Option<&'a str> {
    let mut patterns = patterns.as_bytes().split(u8::is_ascii_whitespace).filter(|pattern| !pattern.is_empty());
    let (after_start, after_end) = patterns.find_map(|pattern| matches(pattern, name.as_bytes(), (name.len(), 0)))?;
    name.get(name.len() - after_start..name.len() - after_end)
}

/// `stem` and the result say how much of the name follows each end of the stem.
fn matches(mut pattern: &[u8], mut name: &[u8], mut stem: (usize, usize)) -> Option<(usize, usize)> {
    while let Some((&first, rest)) = pattern.split_first() {
        match first {
            b'(' => stem.0 = name.len(),
            b')' => stem.1 = name.len(),
            b'*' => name = &[],
            b'.' if name.is_empty() && rest.starts_with(b"*") => {}
            b'{' => {
                let (words, rest) = rest.split_at(rest.iter().position(|&byte| byte == b'}')?);
                let mut words = words.split(|&byte| byte == b',');
                return words.find_map(|word| matches(&rest[1..], name.strip_prefix(word)?, stem));
            }
            _ => name = name.strip_prefix(&[first])?,
        }
        pattern = rest;
    }
    name.is_empty().then_some(stem)
}

#[cfg(test)]
mod tests {
    use super::stem;

    #[test]
    fn a_pattern_matches_whole_names_and_gives_their_stems() {
        let patterns = "mask.(p{add,adds}).*  (abs{,.b}) rol* k.(x*)";
        for (name, expected) in [
            ("mask.padd", Some("padd")),
            ("mask.padds.b.128", Some("padds")),
            ("mask.paddus.b", None),
            ("abs.b", Some("abs.b")),
            ("abs.w", None),
            ("rolv.d", Some("rolv.d")),
            ("k.xor.w", Some("xor.w")),
            ("", None),
        ] {
            assert_eq!(stem(patterns, name), expected, "{name}");
        }
    }
}
