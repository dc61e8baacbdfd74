//! Encoding ahead on other threads.
//!
//! Most lines of a large source are instructions that name no symbol, so their bytes depend on nothing else.
//! Helpers encode runs of such lines. The pass takes a run when it arrives at its first line in a plain state,
//! and otherwise reads the lines itself.

use super::Assembler;
use crate::isa::{Encoder, Usage};
use crate::object::consts::NOBITS;
use crate::syntax::{Cursor, NoSymbols};
use irloom_base::parallel::lock;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock};

const CHUNK_BYTES: usize = 128 << 10;

struct Run {
    lines: Range<u32>,
    code: Range<u32>,
    usage: Usage,
}

#[derive(Default)]
struct Chunk {
    runs: Vec<Run>,
    code: Vec<u8>,
}

struct Queue<'a> {
    source: &'a [u8],
    chunks: Vec<OnceLock<Mutex<Chunk>>>,
    claimed: AtomicUsize,
}

impl Queue<'_> {
    /// The start of the first line that lies in a chunk.
    fn boundary(&self, chunk: usize) -> usize {
        let Some(before) = (chunk * CHUNK_BYTES).checked_sub(1) else { return 0 };
        let window = self.source.get(before..).unwrap_or_default();
        let window = &window[..window.len().min(CHUNK_BYTES)];
        memchr::memchr(b'\n', window)
            .map_or(before + window.len(), |newline| before + newline + 1)
            .min(self.source.len())
    }

    /// Encodes a chunk that nobody has started on, if there is one.
    fn work(&self, encoder: &mut Encoder) -> bool {
        let index = self.claimed.fetch_add(1, Ordering::Relaxed);
        let Some(slot) = self.chunks.get(index) else { return false };
        slot.get_or_init(|| encode(encoder, &self.source[..self.boundary(index + 1)], self.boundary(index)).into());
        true
    }
}

fn encode(encoder: &mut Encoder, source: &[u8], start: usize) -> Chunk {
    let mut chunk = Chunk { runs: Vec::new(), code: Vec::with_capacity(CHUNK_BYTES / 4) };
    let mut text =
        Cursor::new(&source[..memchr::memrchr(b'\n', &source[start..]).map_or(start, |last| start + last + 1)]);
    text.at = start;
    while text.at < text.text.len() {
        let (first, code) = (text.at as u32, chunk.code.len() as u32);
        encoder.usage = Usage::default();
        let (last, usage) = loop {
            let before = (text.at, encoder.usage);
            if text.at >= text.text.len() || !plain_line(encoder, &mut text, &mut chunk.code) {
                break before;
            }
            text.next_line();
        };
        if last as u32 > first {
            chunk.runs.push(Run { lines: first..last as u32, code: code..chunk.code.len() as u32, usage });
        }
        text.at = last;
        text.next_line();
    }
    chunk
}

/// Reads a line that is empty, or an instruction that needs nothing else.
#[inline]
fn plain_line(encoder: &mut Encoder, text: &mut Cursor, code: &mut Vec<u8>) -> bool {
    text.skip_space();
    if !text.peek().is_ascii_lowercase() {
        return text.at_end();
    }
    let (name, mut scope) = (text.word(), NoSymbols::default());
    let plain = encoder.attempt(name, text, &mut scope).is_ok() && !scope.missed && encoder.rounded.is_none();
    if plain {
        encoder.instruction.emit(code);
    }
    plain
}

impl Assembler<'_> {
    /// Reads the main source.
    pub(super) fn read_with_helpers(&mut self, text: &mut Cursor) {
        let count = self.source.len().div_ceil(CHUNK_BYTES);
        if count < 4 || self.listing.is_some() || !self.platform.is_known || rayon::current_num_threads() == 1 {
            return self.read_until(text, self.source.len());
        }
        let queue = Queue {
            source: self.source,
            chunks: (0..count).map(|_| OnceLock::new()).collect(),
            claimed: AtomicUsize::new(0),
        };
        let (target, dialect) = (self.platform.target.clone(), self.options.dialect);
        rayon::in_place_scope(|scope| {
            for _ in 1..rayon::current_num_threads().min(count) {
                scope.spawn(|_| {
                    let mut encoder = Encoder::new(&target, dialect);
                    while queue.work(&mut encoder) {}
                });
            }
            let mut encoder = Encoder::new(&target, dialect);
            for slot in &queue.chunks {
                while slot.get().is_none() && queue.work(&mut encoder) {}
                let chunk = std::mem::take(&mut *lock(slot.wait()));
                chunk.runs.iter().for_each(|run| self.take_run(run, &chunk.code, target.wave_size(), text));
                if self.halt.is_some() {
                    break;
                }
            }
            queue.claimed.store(count, Ordering::Relaxed);
        });
        self.read_until(text, self.source.len());
    }

    #[inline]
    fn take_run(&mut self, run: &Run, code: &[u8], wave_size: u32, text: &mut Cursor) {
        self.read_until(text, run.lines.start as usize);
        let is_plain = text.at == run.lines.start as usize
            && self.halt.is_none()
            && !self.conditions.is_skipping()
            && !self.macros.hides_instruction
            && self.platform.target.wave_size() == wave_size
            && self.section().kind != NOBITS;
        if !is_plain {
            return;
        }
        if !run.code.is_empty() {
            self.note_line();
            self.section().data.to_mut().extend_from_slice(&code[run.code.start as usize..run.code.end as usize]);
            self.encoder.usage.merge(run.usage);
            if self.encoder.usage != self.counted {
                self.count_registers();
            }
        }
        text.at = run.lines.end as usize;
    }
}
