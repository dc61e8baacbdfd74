//! What gets into text on its way through editors, terminals and web pages, and is hard to see there.

const STRAYS: [(&[&[u8]], &str); 6] = [
    (&[b"\xFF\xFE", b"\xFE\xFF"], "text in UTF-16; save the file as UTF-8"),
    (&[crate::BYTE_ORDER_MARK], "a byte-order mark, which may only start a file"),
    (&["\u{a0}".as_bytes(), "\u{202f}".as_bytes()], "a no-break space; type a plain one"),
    (&["\u{200b}".as_bytes()], "a zero-width space; remove it"),
    (&["“".as_bytes(), "”".as_bytes()], "a curly quote; type a straight one"),
    (&[b"\x1B["], "a terminal's colour code; save the text without colours"),
];

/// Names such a thing at the start of `text`, in words that can follow "found" in an error.
pub fn describe_stray(text: &[u8]) -> Option<&'static str> {
    STRAYS.iter().find(|(starts, _)| starts.iter().any(|start| text.starts_with(start))).map(|&(_, words)| words)
}
