//! A file as the text that is searched and shown.

use crate::Language;
use bstr::ByteSlice;
use irloom::base::BYTE_ORDER_MARK;
use irloom::base::limits::TEXT_BYTES;
use irloom::{File, Format, Severity};
use std::borrow::Cow;
use std::io::{self, Write};
use std::path::Path;

/// A file is binary if it has a zero among its first so many bytes.
const SNIFFED_BYTES: usize = 8 << 10;
/// How the files begin that are surely damaged if they cannot be taken apart.
const CONTAINER_MAGIC: [&[u8]; 2] = [b"\x7fELF", b"!<arch>\n"];
const TOO_LARGE: &str = "its text has more than 4 GiB";

/// The text of a file. Every offset in this crate counts from its start.
#[derive(Debug)]
pub struct Document<'a> {
    /// The language of the text.
    pub language: Language,
    /// Borrowed where it is the end of the file: all but a byte-order mark. Owned for a binary, of which it is what
    /// `dis` prints, and for a text whose lines end in CR alone, which become LF.
    pub text: Cow<'a, [u8]>,
}

impl<'a> Document<'a> {
    /// The text of the file at `path`, which holds `bytes`. There is none for a binary that irloom does not read.
    ///
    /// # Errors
    /// The reason, for a file that should have a text but is too damaged or too large.
    pub fn new(path: &Path, bytes: &'a [u8]) -> Result<Option<Self>, String> {
        let language = Language::of_text_file(path);
        match Format::detect(bytes, None, None) {
            Ok(Format::Binary(_)) => return Self::of_binary(path, bytes).map(Some),
            // Text can begin as an object file or a bundle does.
            _ if !looks_binary(bytes) => {}
            Ok(Format::Container(_)) => return Self::of_binary(path, bytes).map(Some),
            Err(report) if CONTAINER_MAGIC.iter().any(|magic| bytes.starts_with(magic)) => {
                let damage = report.diagnostics.into_iter().find(|error| error.code != Format::FOREIGN);
                return damage.map_or(Ok(None), |error| Err(error.message));
            }
            _ if language != Language::Plain && matches!(bytes, [0xff, 0xfe, ..] | [0xfe, 0xff, ..]) => {
                return Err("this is UTF-16; save it as UTF-8".into());
            }
            _ => return Ok(None),
        }
        if bytes.len() > TEXT_BYTES {
            return Err(TOO_LARGE.into());
        }
        let text = bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes);
        let has_only_returns = text.find_byte(b'\n').is_none() && text.find_byte(b'\r').is_some();
        Ok(Some(Self { language, text: if has_only_returns { text.replace("\r", "\n").into() } else { text.into() } }))
    }

    /// Whether a file that starts with `head` is worth reading to its end.
    pub fn may_have_text(head: &[u8]) -> bool {
        !looks_binary(head) || !Format::detect(head, None, None).is_ok_and(Format::is_text)
    }

    fn of_binary(path: &Path, bytes: &[u8]) -> Result<Self, String> {
        // The text names its file, and must be the same by whichever path that was reached.
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let reason = |error: irloom::Error| {
            let mut errors = error.findings().iter().filter(|found| found.diagnostic.severity == Severity::Error);
            errors.next().map_or_else(|| error.to_string(), |first| first.diagnostic.message.clone())
        };
        let (file, mut text) = (File::from_bytes(name, bytes).map_err(reason)?, Bounded(Vec::new()));
        file.write_text(&mut text).map_err(reason)?.map_err(|error| error.to_string())?;
        Ok(Self { language: file.format().family().into(), text: text.0.into() })
    }
}

fn looks_binary(bytes: &[u8]) -> bool {
    memchr::memchr(0, &bytes[..bytes.len().min(SNIFFED_BYTES)]).is_some()
}

/// A text whose offsets fit in 32 bits.
struct Bounded(Vec<u8>);

impl Write for Bounded {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.0.len() + bytes.len() > TEXT_BYTES { Err(io::Error::other(TOO_LARGE)) } else { self.0.write(bytes) }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
