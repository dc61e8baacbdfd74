//! Expanding what bundles and sections hold compressed.

use irloom_base::{Diagnostic, limits};
use std::io::{self, Read};

#[derive(Clone, Copy)]
pub enum Method {
    Zlib,
    Zstd,
}

/// How much more one file may expand to.
pub struct Budget(u64);

impl Default for Budget {
    fn default() -> Self {
        Self(limits::EXPANDED_BYTES)
    }
}

impl Budget {
    pub fn spend(&mut self, bytes: u64) -> Result<(), Diagnostic> {
        let message = || format!("a file's compressed parts may expand to {} GiB in all", limits::EXPANDED_BYTES >> 30);
        self.0 = self.0.checked_sub(bytes).ok_or_else(|| Diagnostic::error("too-large", message()))?;
        Ok(())
    }
}

/// Expands the stream at the start of `data` to `size` bytes, and moves past it.
pub fn expand(method: Method, data: &mut &[u8], size: u64) -> io::Result<Vec<u8>> {
    let mut plain = Vec::new();
    match method {
        Method::Zlib => flate2::bufread::ZlibDecoder::new(data).take(size + 1).read_to_end(&mut plain)?,
        Method::Zstd => {
            let stream = ruzstd::decoding::StreamingDecoder::new(data).map_err(io::Error::other)?;
            stream.take(size + 1).read_to_end(&mut plain)?
        }
    };
    if plain.len() as u64 == size { Ok(plain) } else { Err(io::Error::other("what it expands to has the wrong size")) }
}
