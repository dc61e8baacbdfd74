//! A shard: a tantivy index of one segment, written once. The catalog says which of its documents still count.

use super::piece::{self, ANY_NUMBER, DEFINITIONS, LONG_KEY, LONG_KEY_PREFIX, NAMES, STORED, WORDS};
use super::sealed::{self, Sealed};
use crate::query::{Pattern, Query, Term};
use crate::wire::{Reader, Writer};
use crate::words;
use std::io::{self, BufWriter, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use tantivy::directory::{OwnedBytes, RamDirectory};
use tantivy::postings::TermInfo;
use tantivy::schema::{Field, IndexRecordOption, Value};
use tantivy::store::StoreReader;
use tantivy::{Directory, Index, IndexSettings, SegmentReader, SingleSegmentIndexWriter, TantivyDocument};

/// What a writer's first table of terms is sized by.
const WRITER_BUDGET: usize = 32 << 20;
/// The memory for terms, and the stored bytes, at which a shard is full.
const FULL_BYTES: usize = 128 << 20;
/// A search reads a whole block for one document.
const STORE_BLOCK_BYTES: usize = 16 << 10;

/// What the catalog knows a shard by.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ShardName {
    pub file: String,
    seal: u32,
    /// The size of the files that went into it.
    pub input_bytes: u64,
}

impl ShardName {
    pub fn encode(&self, out: &mut Writer) {
        out.bytes(self.file.as_bytes());
        out.u32(self.seal);
        out.u64(self.input_bytes);
    }

    pub fn decode(bytes: &mut Reader) -> Option<Self> {
        Some(Self { file: str::from_utf8(bytes.bytes()?).ok()?.into(), seal: bytes.u32()?, input_bytes: bytes.u64()? })
    }

    pub fn is_sound(&self, folder: &Path) -> bool {
        Sealed::open(&folder.join(&self.file), self.seal).is_ok_and(|sealed| sealed.is_sound())
    }
}

pub struct ShardWriter {
    writer: SingleSegmentIndexWriter,
    directory: RamDirectory,
    pub documents: u32,
    pub input_bytes: u64,
}

impl ShardWriter {
    pub fn new() -> io::Result<Self> {
        let settings = IndexSettings {
            docstore_compress_dedicated_thread: false,
            docstore_blocksize: STORE_BLOCK_BYTES,
            ..IndexSettings::default()
        };
        let (builder, directory) =
            (Index::builder().schema(piece::schema()).settings(settings), RamDirectory::create());
        let writer = builder.single_segment_index_writer(directory.clone(), WRITER_BUDGET).map_err(io::Error::other)?;
        Ok(Self { writer, directory, documents: 0, input_bytes: 0 })
    }

    pub fn add(&mut self, document: TantivyDocument) -> io::Result<()> {
        self.documents += 1;
        self.writer.add_document(document).map_err(io::Error::other)
    }

    pub fn is_full(&self) -> bool {
        self.writer.mem_usage() >= FULL_BYTES
    }

    /// Writes it into `folder`.
    pub fn finish(self, folder: &Path) -> io::Result<ShardName> {
        let index = self.writer.finalize().map_err(io::Error::other)?;
        let read = |name: PathBuf| -> Option<io::Result<(PathBuf, OwnedBytes)>> {
            Some(self.directory.open_read(&name).ok()?.read_bytes().map(|bytes| (name, bytes)))
        };
        let files =
            index.directory().list_managed_files().into_iter().filter_map(read).collect::<io::Result<Vec<_>>>()?;
        let mut file = tempfile::Builder::new().prefix("shard-").rand_bytes(12).tempfile_in(folder)?;
        let mut out = BufWriter::new(&mut file);
        let seal = sealed::write(&files, &mut out)?;
        out.flush()?;
        drop(out);
        let file = file.keep()?.1.file_name().unwrap_or_default().to_string_lossy().into();
        Ok(ShardName { file, seal, input_bytes: self.input_bytes })
    }
}

/// A set of a shard's documents.
#[derive(Clone)]
struct Documents(Vec<u64>);

impl Documents {
    fn contains(&self, document: u32) -> bool {
        self.0.get(document as usize / 64).is_some_and(|bits| bits >> (document % 64) & 1 == 1)
    }
}

/// A shard, opened for one query.
pub struct Shard {
    segment: SegmentReader,
    store: OnceLock<Option<StoreReader>>,
    /// For each term, the documents that it can match in.
    candidates: Vec<Documents>,
}

impl Shard {
    pub fn open(folder: &Path, name: &ShardName, query: &Query) -> tantivy::Result<Self> {
        let index = Index::open(Sealed::open(&folder.join(&name.file), name.seal)?)?;
        let segment = index.searchable_segments()?.pop().ok_or(io::Error::from(io::ErrorKind::InvalidData))?;
        let mut shard =
            Self { segment: SegmentReader::open(&segment)?, store: OnceLock::new(), candidates: Vec::new() };
        shard.candidates = query.terms.iter().map(|term| shard.documents_for(term)).collect::<Result<_, _>>()?;
        Ok(shard)
    }

    /// Whether the term of this index can match in one of the documents.
    #[inline]
    pub fn can_match(&self, term: usize, mut documents: Range<u32>) -> bool {
        documents.any(|document| self.candidates[term].contains(document))
    }

    /// The stored bytes of a document, unless they are damaged.
    pub fn stored(&self, document: u32) -> Option<Vec<u8>> {
        let store = self.store.get_or_init(|| self.segment.get_store_reader(2).ok()).as_ref()?;
        Some(store.get::<TantivyDocument>(document).ok()?.get_first(STORED)?.as_bytes()?.into())
    }

    fn documents_for(&self, term: &Term) -> tantivy::Result<Documents> {
        let filled = |bits| Documents(vec![bits; self.segment.max_doc().div_ceil(64) as usize]);
        match term {
            Term::Words(phrase) => {
                let mut all = filled(u64::MAX);
                // Marks are in nearly every piece, and are not in the index.
                for word in phrase.words.iter().filter(|word| !words::MARKS.iter().any(|&mark| word.is_match(&[mark])))
                {
                    let mut found = filled(0);
                    self.add_documents(WORDS, word, &mut found)?;
                    all.0.iter_mut().zip(found.0).for_each(|(all, found)| *all &= found);
                }
                Ok(all)
            }
            Term::Name(name) => {
                let (mut found, last_part) = (filled(0), name.parts.last().cloned().map(Pattern::Exact));
                for &field in if name.is_definition { &[DEFINITIONS][..] } else { &[DEFINITIONS, NAMES] } {
                    for pattern in [&name.pattern].into_iter().chain(&last_part) {
                        self.add_documents(field, pattern, &mut found)?;
                    }
                }
                Ok(found)
            }
            Term::Path(_) | Term::Type(_) => Ok(Documents(Vec::new())),
        }
    }

    fn add_documents(&self, field: Field, pattern: &Pattern, found: &mut Documents) -> tantivy::Result<()> {
        let index = self.segment.inverted_index(field)?;
        let mut add = |term: &TermInfo| -> io::Result<()> {
            let mut postings = index.read_block_postings_from_terminfo(term, IndexRecordOption::Basic)?;
            while !postings.docs().is_empty() {
                postings.docs().iter().for_each(|&document| found.0[document as usize / 64] |= 1 << (document % 64));
                postings.advance();
            }
            Ok(())
        };
        if field == WORDS && pattern.prefix().bytes().next().is_none_or(|first| first.is_ascii_digit()) {
            index.terms().get(ANY_NUMBER)?.as_ref().map_or(Ok(()), &mut add)?;
        }
        if let Pattern::Exact(word) = pattern {
            return Ok(index.terms().get(piece::key(word.as_bytes()))?.as_ref().map_or(Ok(()), add)?);
        }
        let prefix = pattern.prefix().as_bytes();
        let prefix = &prefix[..prefix.len().min(LONG_KEY_PREFIX)];
        let mut keys = index.terms().range().ge(prefix).le([prefix, &[u8::MAX; LONG_KEY]].concat()).into_stream()?;
        while let Some((key, term)) = keys.next() {
            if key.len() == LONG_KEY || pattern.is_match(key) {
                add(term)?;
            }
        }
        Ok(())
    }
}
