//! The words that `full:` matches: runs of letters, digits and underscores, and each of the [`MARKS`] alone.

use std::ops::Range;

/// The punctuation that counts as words.
pub const MARKS: &[u8] = b"@$%^&=?.:";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Gap,
    Letter,
    Mark,
    /// A byte of a character beyond ASCII.
    Wide,
}

const CLASSES: [Class; 256] = {
    let (mut table, mut byte) = ([Class::Wide; 256], 0u8);
    while byte < 128 {
        table[byte as usize] = match byte {
            b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' | b'_' => Class::Letter,
            _ => Class::Gap,
        };
        byte += 1;
    }
    let mut index = 0;
    while index < MARKS.len() {
        table[MARKS[index] as usize] = Class::Mark;
        index += 1;
    }
    table
};

fn class_of(character: Option<char>) -> Class {
    match character {
        Some(ascii @ ..='\x7f') => CLASSES[ascii as usize],
        Some(wide) if wide.is_alphanumeric() => Class::Letter,
        _ => Class::Gap,
    }
}

pub fn is_letter(character: char) -> bool {
    class_of(Some(character)) == Class::Letter
}

pub fn is_mark(character: char) -> bool {
    class_of(Some(character)) == Class::Mark
}

/// The class and the width of the character that starts at `at`.
#[inline]
fn class_after(text: &[u8], at: usize) -> Option<(Class, usize)> {
    let class = CLASSES[usize::from(*text.get(at)?)];
    if class != Class::Wide {
        return Some((class, 1));
    }
    let (character, width) = bstr::decode_utf8(&text[at..]);
    Some((class_of(character), width))
}

fn class_before(text: &[u8], at: usize) -> Option<(Class, usize)> {
    let (character, width) = bstr::decode_last_utf8(&text[..at]);
    (width > 0).then(|| (class_of(character), width))
}

/// The start of the run of letters that ends at `at`.
pub fn start_of_letters(text: &[u8], mut at: usize) -> usize {
    while let Some((Class::Letter, width)) = class_before(text, at) {
        at -= width;
    }
    at
}

/// The words from `at` on.
#[inline]
pub fn after(text: &[u8], mut at: usize) -> impl Iterator<Item = Range<usize>> {
    std::iter::from_fn(move || {
        loop {
            let (start, (class, width)) = (at, class_after(text, at)?);
            at += width;
            if class == Class::Letter {
                while let Some((Class::Letter, width)) = class_after(text, at) {
                    at += width;
                }
            }
            if class != Class::Gap {
                return Some(start..at);
            }
        }
    })
}

/// The words before `at`, the nearest first.
pub fn before(text: &[u8], mut at: usize) -> impl Iterator<Item = Range<usize>> {
    std::iter::from_fn(move || {
        loop {
            let (end, (class, width)) = (at, class_before(text, at)?);
            at = if class == Class::Letter { start_of_letters(text, at) } else { at - width };
            if class != Class::Gap {
                return Some(at..end);
            }
        }
    })
}

/// A character in lower case. None changes into several, or into ASCII from beyond it.
pub fn fold_character(character: char) -> char {
    let mut lower = character.to_lowercase();
    match (lower.next(), lower.next()) {
        (Some(lower), None) if lower.is_ascii() == character.is_ascii() => lower,
        _ => character,
    }
}

/// A word in lower case, made in `buffer`.
#[inline]
pub fn fold<'a>(word: &[u8], buffer: &'a mut Vec<u8>) -> &'a [u8] {
    buffer.clear();
    if word.is_ascii() {
        buffer.extend(word.iter().map(u8::to_ascii_lowercase));
    } else {
        buffer.extend(String::from_utf8_lossy(word).chars().map(fold_character).collect::<String>().bytes());
    }
    buffer
}

/// The words of a text that are not marks.
#[inline]
pub fn of_letters(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    after(text, 0).map(|word| &text[word]).filter(|word| CLASSES[usize::from(word[0])] != Class::Mark)
}
