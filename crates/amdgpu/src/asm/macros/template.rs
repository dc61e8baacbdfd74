//! A macro's body, cut at the places where something is put in.

use super::arguments::{Arguments, Parameter};
use crate::syntax::is_word_byte;
use irloom_base::Emit;
use smallvec::SmallVec;
use std::ops::Range;

#[derive(Clone, Copy, PartialEq)]
enum Insert {
    Nothing,
    Argument(u32),
    /// `\@`: how many macros have been expanded.
    AllUses,
    /// `\+`: how often this one has.
    OwnUses,
}

/// Stretches of the body, each with what follows it.
pub struct Template(SmallVec<[(Range<u32>, Insert); 4]>);

impl Template {
    /// With `.altmacro`, a parameter needs no backslash, and an `&` after it is dropped.
    pub fn new(body: &[u8], parameters: &[Parameter], is_alternate: bool) -> Self {
        let (mut pieces, mut copied, mut at) = (SmallVec::new(), 0, 0);
        let next = |at: usize| match is_alternate {
            true => (at < body.len()).then_some(at),
            false => memchr::memchr(b'\\', body.get(at..)?).map(|distance| at + distance),
        };
        while let Some(start) = next(at) {
            let name = start + usize::from(body[start] == b'\\');
            let end = name + body[name..].iter().take_while(|&&byte| is_word_byte(byte) && byte != b'?').count();
            let (insert, after) = match (&body[start..], parameters.iter().position(|it| *it.name == body[name..end])) {
                ([b'\\', b'@', ..], _) => (Insert::AllUses, start + 2),
                ([b'\\', b'+', ..], _) => (Insert::OwnUses, start + 2),
                ([b'\\', b'(', b')', ..], _) => (Insert::Nothing, start + 3),
                (_, Some(index)) => {
                    (Insert::Argument(index as u32), end + usize::from(is_alternate && body.get(end) == Some(&b'&')))
                }
                _ => {
                    at = end.max(start + 1);
                    continue;
                }
            };
            pieces.push((copied as u32..start as u32, insert));
            (copied, at) = (after, after);
        }
        pieces.push((copied as u32..body.len() as u32, Insert::Nothing));
        Self(pieces)
    }

    /// Whether the expansion is the body itself.
    pub fn is_plain(&self) -> bool {
        self.0.len() == 1
    }

    /// How many bytes the arguments add.
    pub fn size(&self, arguments: &Arguments) -> u64 {
        self.0
            .iter()
            .map(
                |(_, insert)| {
                    if let Insert::Argument(index) = insert { arguments.get(*index as usize).len() as u64 } else { 0 }
                },
            )
            .sum()
    }

    pub fn fill(&self, body: &[u8], arguments: &Arguments, all_uses: u64, own_uses: u64, out: &mut Vec<u8>) {
        out.clear();
        for (stretch, insert) in &self.0 {
            out.extend_from_slice(&body[stretch.start as usize..stretch.end as usize]);
            match *insert {
                Insert::Nothing => {}
                Insert::Argument(index) => out.extend_from_slice(arguments.get(index as usize)),
                Insert::AllUses => out.put_int(all_uses),
                Insert::OwnUses => out.put_int(own_uses),
            }
        }
    }
}
