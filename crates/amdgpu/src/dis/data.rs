//! Data as directives.

use super::declarations::print_string;
use super::survey::Survey;
use crate::object::consts::STRINGS;
use irloom_base::Emit;
use std::ops::Range;

/// Fewer zeros than this are printed like other values.
const LONG_RUN: usize = 32;

/// Prints `bytes` in one line, as numbers of `size` bytes each.
pub fn print_numbers(bytes: &[u8], size: usize, out: &mut Vec<u8>) {
    out.put(if size == 4 { "\t.long" } else { "\t.byte" });
    for (index, number) in bytes.chunks(size).enumerate() {
        out.put(if index == 0 { " 0x" } else { ", 0x" });
        out.put_hex(number.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte)), 2 * size);
    }
}

/// Prints bytes that hold no address, and that start at `offset`.
pub fn print_plain(mut bytes: &[u8], offset: u64, are_strings: bool, out: &mut Vec<u8>) {
    let mut at = offset as usize;
    while !bytes.is_empty() {
        let zeros = bytes.iter().take_while(|&&byte| byte == 0).count() & !3;
        let length = if zeros >= LONG_RUN {
            out.put(&format!("\t.zero {zeros}"));
            zeros
        } else if are_strings {
            let end = memchr::memchr(0, bytes);
            out.put(if end.is_some() { "\t.asciz " } else { "\t.ascii " });
            print_string(&bytes[..end.unwrap_or(bytes.len())], out);
            end.map_or(bytes.len(), |end| end + 1)
        } else {
            let is_aligned = at.is_multiple_of(4) && bytes.len() >= 4;
            let length = if is_aligned { bytes.len().min(16) & !3 } else { bytes.len().min(4 - at % 4) };
            print_numbers(&bytes[..length], if is_aligned { 4 } else { 1 }, out);
            length
        };
        out.push(b'\n');
        (bytes, at) = (&bytes[length..], at + length);
    }
}

impl Survey<'_> {
    pub(super) fn print_data(&self, index: u32, range: Range<u64>, out: &mut Vec<u8>) {
        let section = &self.object.sections[index as usize];
        let bytes = |range: Range<u64>| &section.data[range.start as usize..range.end as usize];
        let mut at = range.start;
        for reference in self.references_in(index, range.clone()) {
            let (start, end) = (reference.offset, reference.offset + reference.size());
            print_plain(bytes(at..start.max(at)), at, section.is(STRINGS), out);
            at = at.max(start);
            let is_free = at == start
                && end <= range.end
                && (self.object.linked || bytes(start..end).iter().all(|&byte| byte == 0));
            match reference.suffix(true).filter(|_| is_free) {
                Some(suffix) => {
                    out.put(if reference.size() == 8 { "\t.quad " } else { "\t.long " });
                    self.print_reference(reference, suffix, out);
                    out.push(b'\n');
                    at = end;
                }
                None => self.print_relocation(reference, at, out),
            }
        }
        print_plain(bytes(at..range.end), at, section.is(STRINGS), out);
    }
}
