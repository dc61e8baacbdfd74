//! The addresses of the pages, both ways.

use bstr::ByteSlice;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};
use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

const FILES: &str = "/files/";
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// A line and a column, both from 1. It is written `12:5`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Spot {
    pub line: u32,
    pub column: u32,
}

impl fmt::Display for Spot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.line, self.column)
    }
}

impl FromStr for Spot {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (line, column) = text.split_once(':').unwrap_or((text, "1"));
        Ok(Self { line: line.parse()?, column: column.parse()? })
    }
}

pub fn escape(text: impl AsRef<[u8]>) -> String {
    percent_encode(text.as_ref(), ESCAPED).to_string()
}

/// A path in the root, as it stands in an address.
pub fn path(path: &Path) -> String {
    path.iter().map(|part| escape(part.as_encoded_bytes())).collect::<Vec<_>>().join("/")
}

pub fn file(path: &Path) -> String {
    format!("{FILES}{}", self::path(path))
}

/// A line of a file, or with a `Spot` a name on it.
pub fn place(path: &Path, place: impl fmt::Display) -> String {
    format!("{}#L{place}", file(path))
}

pub fn search(query: &str, within: &Path) -> String {
    let within = if within == Path::new("") { String::new() } else { format!("&in={}", escape(path(within))) };
    format!("/search?q={}{within}", escape(query))
}

fn decode_path(text: &str) -> Option<PathBuf> {
    let bytes: Vec<u8> = percent_decode_str(text).collect();
    Some(bytes.to_path().ok()?.components().collect())
}

/// What a browser asks for.
pub struct Request<'a> {
    pub route: &'a str,
    parameters: Vec<(String, String)>,
}

impl<'a> Request<'a> {
    pub fn new(target: &'a str) -> Self {
        let (route, query) = target.split_once('?').unwrap_or((target, ""));
        Self { route, parameters: form_urlencoded::parse(query.as_bytes()).into_owned().collect() }
    }

    /// The file or folder that it is about. Whether that may be shown is for the `Root` to say.
    pub fn file(&self) -> Option<PathBuf> {
        if self.route == "/" { Some(PathBuf::new()) } else { decode_path(self.route.strip_prefix(FILES)?) }
    }

    /// The first parameter, which says what is wanted of a file.
    pub fn part(&self) -> &str {
        self.parameters.first().map_or("", |(name, _)| name)
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.parameters.iter().find(|(found, _)| found == name).map(|(_, value)| &**value)
    }

    pub fn get<T: FromStr>(&self, name: &str) -> Option<T> {
        self.text(name)?.parse().ok()
    }

    pub fn path(&self, name: &str) -> Option<PathBuf> {
        decode_path(self.text(name)?)
    }
}
