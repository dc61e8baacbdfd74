//! Reading many files, one after another.

use irloom::Input;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

/// From this size on, a file is mapped: a copy would not stay in the processor's cache.
const SMALLEST_MAPPED: u64 = 2 << 20;

/// The bytes of the file that was read last. Its memory serves for the next.
#[derive(Default)]
pub struct Contents {
    buffer: Vec<u8>,
    mapped: Option<Input>,
}

impl Contents {
    pub fn read(&mut self, path: &Path) -> io::Result<&[u8]> {
        self.mapped = None;
        let file = File::open(path)?;
        let size = file.metadata()?.len();
        if size >= SMALLEST_MAPPED {
            return Ok(self.mapped.insert(Input::open(path)?));
        }
        self.buffer.clear();
        self.buffer.reserve(size as usize + 1);
        // Through `take`, the file is not asked for its size again.
        file.take(irloom::base::limits::TEXT_BYTES as u64 + 1).read_to_end(&mut self.buffer)?;
        Ok(&self.buffer)
    }
}
