//! Flags as LLVM's tools take them.

use crate::Exit;
use clap::Parser;
use std::ffi::OsString;

/// The flags in `words`, or else how the program ends, once it has said why.
pub fn parse_flags<T: Parser>(words: &[OsString]) -> Result<T, Exit> {
    T::try_parse_from(with_two_dashes(words)).map_err(|error| crate::usage(&error))
}

/// LLVM's tools take a long flag after one dash too.
fn with_two_dashes(words: &[OsString]) -> Vec<OsString> {
    let mut is_value = false;
    let convert = |word: &OsString| {
        let is_long = word
            .to_str()
            .and_then(|word| word.strip_prefix('-'))
            .is_some_and(|name| name.len() > 1 && !name.starts_with(['-', 'I']) && !std::mem::take(&mut is_value));
        is_value = ["-mattr", "--mattr", "-o"].iter().any(|flag| word == flag);
        if is_long { [OsString::from("-"), word.clone()].into_iter().collect() } else { word.clone() }
    };
    words.iter().map(convert).collect()
}
