//! The generated tables, which are searched where they lie and so cost nothing at start-up.
//!
//! `names.txt` has a sorted line for each intrinsic: its name without `llvm.`, then the hexadecimal offsets in
//! `details.txt` of two lines, its [signature](super::signature) and its [attributes](super::attributes).

const NAMES: &str = include_str!("names.txt");
const DETAILS: &str = include_str!("details.txt");

/// A line of `names.txt`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Row {
    pub name: &'static str,
    offsets: &'static str,
}

impl Row {
    fn new(line: &'static str) -> Option<Self> {
        line.split_once(' ').map(|(name, offsets)| Self { name, offsets })
    }

    pub fn all() -> impl Iterator<Item = Self> {
        NAMES.lines().skip(1).filter_map(Self::new)
    }

    /// The first row whose name is not before `name`.
    pub fn at_or_after(name: &[u8]) -> Option<Self> {
        let bytes = NAMES.as_bytes();
        let line_end = |from: usize| from + memchr::memchr(b'\n', &bytes[from..]).unwrap_or(bytes.len() - from - 1);
        let (mut low, mut high) = (line_end(0) + 1, bytes.len());
        while low < high {
            let start = low + memchr::memrchr(b'\n', &bytes[low..low.midpoint(high)]).map_or(0, |newline| newline + 1);
            // A space ends the row's name, and sorts before whatever could go on with it.
            if bytes[start..].iter().lt(name) {
                low = line_end(start) + 1;
            } else {
                high = start;
            }
        }
        Self::new(NAMES[low..].lines().next()?)
    }

    fn words(self, column: usize) -> std::str::SplitAsciiWhitespace<'static> {
        let offset = self.offsets.split(' ').nth(column).and_then(|digits| usize::from_str_radix(digits, 16).ok());
        DETAILS[offset.expect("the table is well formed")..].lines().next().unwrap_or_default().split_ascii_whitespace()
    }

    pub fn signature(self) -> impl Iterator<Item = &'static str> {
        self.words(0)
    }

    pub fn attributes(self) -> impl Iterator<Item = &'static str> {
        self.words(1)
    }
}
