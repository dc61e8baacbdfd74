//! What the index holds of one piece of a text: a tantivy document with its words, its names and its place.

use crate::symbols::source::{self, Outline};
use crate::symbols::{Symbols, aliases};
use crate::wire::{Reader, Writer};
use crate::{Language, words};
use rustc_hash::FxHashSet;
use std::borrow::Cow;
use tantivy::TantivyDocument;
use tantivy::schema::{BytesOptions, Field, Schema};

pub const WORDS: Field = Field::from_field_id(0);
pub const NAMES: Field = Field::from_field_id(1);
pub const DEFINITIONS: Field = Field::from_field_id(2);
pub const STORED: Field = Field::from_field_id(3);

pub fn schema() -> Schema {
    let mut schema = Schema::builder();
    for name in ["words", "names", "definitions"] {
        schema.add_bytes_field(name, BytesOptions::default().set_indexed());
    }
    schema.add_bytes_field("stored", BytesOptions::default().set_stored());
    schema.build()
}

/// A key of this length stands for any word or name that begins as it does.
pub const LONG_KEY: usize = 256;
/// How much of its word a long key has. The rest of it is a checksum of the whole.
pub const LONG_KEY_PREFIX: usize = LONG_KEY - size_of::<u32>();

/// The key under which a word or name is found.
pub fn key(word: &[u8]) -> Cow<'_, [u8]> {
    if word.len() < LONG_KEY {
        return word.into();
    }
    [&word[..LONG_KEY_PREFIX], &crc32fast::hash(word).to_le_bytes()].concat().into()
}

/// The word that stands for all the numbers of a large piece. An array may have millions, each different.
pub const ANY_NUMBER: &[u8] = b"0*";
const LARGE_PIECE_BYTES: usize = 1 << 20;

/// Where a piece's text is.
pub enum Place<'a> {
    /// In the file.
    File { offset: u64, length: u32 },
    /// Here, as the file does not hold it.
    Stored(&'a [u8]),
}

/// What is stored of a piece.
pub struct Stored<'a> {
    pub first_line: u32,
    pub place: Place<'a>,
    /// For a source, its outline.
    pub outline: Reader<'a>,
}

impl<'a> Stored<'a> {
    pub fn decode(mut bytes: Reader<'a>) -> Option<Self> {
        let first_line = bytes.u32()?;
        let place = match bytes.u8()? {
            0 => Place::File { offset: bytes.u64()?, length: bytes.u32()? },
            _ => Place::Stored(bytes.bytes()?),
        };
        Some(Self { first_line, place, outline: bytes })
    }
}

/// Makes documents, reusing its memory.
pub struct Analyzer {
    symbols: Symbols,
    folded: Vec<u8>,
}

impl Analyzer {
    pub fn new() -> Self {
        Self { symbols: Symbols::for_search(), folded: Vec::new() }
    }

    pub fn document(&mut self, language: Language, text: &[u8], first_line: u32, place: Place) -> TantivyDocument {
        let (mut document, mut stored) = (TantivyDocument::new(), Writer::default());
        stored.u32(first_line);
        match place {
            Place::File { offset, length } => {
                stored.u8(0);
                stored.u64(offset);
                stored.u32(length);
            }
            Place::Stored(text) => {
                stored.u8(1);
                stored.bytes(text);
            }
        }
        // tantivy takes ten times as long over a term as this set does.
        let mut seen = FxHashSet::with_capacity_and_hasher((text.len() / 32).min(1 << 12), Default::default());
        let is_large = text.len() >= LARGE_PIECE_BYTES;
        let words =
            words::of_letters(text).map(|word| if is_large && word[0].is_ascii_digit() { ANY_NUMBER } else { word });
        for word in words.filter(|&word| seen.insert(word)) {
            document.add_bytes(WORDS, &key(words::fold(word, &mut self.folded)));
        }
        seen.clear();
        if language.is_source() {
            let outline = Outline::of(language, text, None);
            let mut defined = FxHashSet::default();
            for span in source::names(language, text, |_| true) {
                let name = &text[span.range()];
                if seen.insert(name) {
                    document.add_bytes(NAMES, &key(name));
                }
                if outline.is_definition(span.start) && defined.insert(name) {
                    document.add_bytes(DEFINITIONS, &key(name));
                }
            }
            outline.encode(&mut stored);
        } else {
            self.symbols.read_piece(language, text);
            // What is defined is in that field alone, and `refs:` looks in both.
            for (field, is_definition) in [(DEFINITIONS, true), (NAMES, false)] {
                let occurrences = self.symbols.occurrences.iter().filter(|it| it.is_definition == is_definition);
                for name in occurrences.map(|it| &text[it.span.range()]).filter(|&name| seen.insert(name)) {
                    document.add_bytes(field, &key(name));
                    aliases::for_each_alias(name, &mut |alias| document.add_bytes(field, &key(alias.as_bytes())));
                }
            }
        }
        document.add_bytes(STORED, &stored.0);
        document
    }
}
