//! The formats of typed buffer instructions.

use crate::isa::What;
use crate::isa::encode::Reader;
use crate::syntax::{Parsed, lossy};
use crate::table::Kind;
use crate::target::Target;
use irloom_base::Emit;

const DEFAULT_DATA: usize = 1;

/// Each data format, with a bit for each number format that gfx10 and gfx11 combine it with.
#[rustfmt::skip]
const DATA: [(&str, u8, u8); 16] = [
    ("INVALID", 0, 0), ("8", 0x3f, 0x3f), ("16", 0xbf, 0xbf), ("8_8", 0x3f, 0x3f), ("32", 0xb0, 0xb0),
    ("16_16", 0xbf, 0xbf), ("10_11_11", 0xbf, 0x80), ("11_11_10", 0xbf, 0x80), ("10_10_10_2", 0x3f, 0x33),
    ("2_10_10_10", 0x3f, 0x3f), ("8_8_8_8", 0x3f, 0x3f), ("32_32", 0xb0, 0xb0), ("16_16_16_16", 0xbf, 0xbf),
    ("32_32_32", 0xb0, 0xb0), ("32_32_32_32", 0xb0, 0xb0), ("RESERVED_15", 0, 0),
];

fn numbers(target: &Target) -> [&'static str; 8] {
    let sixth = if target.generation < 8 { "SNORM_OGL" } else { "RESERVED_6" };
    ["UNORM", "SNORM", "USCALED", "SSCALED", "UINT", "SINT", sixth, "FLOAT"]
}

/// From gfx10 on, one number stands for both formats. These are the pairs in the order of their numbers.
fn pairs(target: &Target) -> impl Iterator<Item = (usize, usize)> {
    let old = target.generation == 10;
    let all = (0..DATA.len()).flat_map(|data| (0..8).map(move |number| (data, number)));
    let exists =
        move |&(data, number): &(usize, usize)| (if old { DATA[data].1 } else { DATA[data].2 }) >> number & 1 == 1;
    [(0, 0)].into_iter().chain(all.filter(exists))
}

fn unified_name(target: &Target, (data, number): (usize, usize)) -> String {
    if data == 0 { "BUF_FMT_INVALID".into() } else { format!("BUF_FMT_{}_{}", DATA[data].0, numbers(target)[number]) }
}

pub fn print(target: &Target, value: i64, out: &mut Vec<u8>) {
    let (data, number) = (value as usize & 15, value as usize >> 4 & 7);
    let names = match pairs(target).nth(value as usize) {
        _ if target.generation < 10 => {
            let data = (data != DEFAULT_DATA).then(|| format!("BUF_DATA_FORMAT_{}", DATA[data].0));
            let number = (number != 0).then(|| format!("BUF_NUM_FORMAT_{}", numbers(target)[number]));
            data.into_iter().chain(number).collect::<Vec<_>>().join(",")
        }
        Some(pair) => unified_name(target, pair),
        None => return out.put_int(value),
    };
    out.put(&format!("[{names}]"));
}

impl Reader<'_, '_> {
    /// The format as older source has it, before the offset register.
    pub(in crate::isa) fn old_format(&mut self) -> Parsed<Option<i64>> {
        if self.target.generation >= 10 {
            let given = self.text.eat_pair("format", b':');
            return given.then(|| self.text.bounded(self.scope, "the format", 0, 127)).transpose();
        }
        let (mut data, mut number) = (None, None);
        loop {
            if data.is_none() && self.text.eat_pair("dfmt", b':') {
                data = Some(self.text.bounded(self.scope, "`dfmt`", 0, 15)?);
            } else if number.is_none() && self.text.eat_pair("nfmt", b':') {
                number = Some(self.text.bounded(self.scope, "`nfmt`", 0, 7)?);
            } else {
                return Ok(data.or(number).map(|_| data.unwrap_or(DEFAULT_DATA as i64) | number.unwrap_or(0) << 4));
            }
            if data.is_none() || number.is_none() {
                self.text.eat(b',');
            }
        }
    }

    pub(in crate::isa) fn format_given_earlier(&self) -> Option<i64> {
        self.instruction.of_kind(Kind::OldFormat).filter(|old| old.what != What::Absent).map(|old| old.value)
    }

    /// What follows `format:`.
    pub(in crate::isa) fn format(&mut self, start: usize) -> Parsed<i64> {
        let target = self.target;
        if self.format_given_earlier().is_some() {
            return self.repeated(start);
        } else if !self.text.eat(b'[') {
            return self.text.bounded(self.scope, "the format", 0, 127);
        }
        let word = self.text.peek_word();
        if target.generation >= 10
            && let Some(value) = pairs(target).position(|pair| unified_name(target, pair).as_bytes() == word)
        {
            self.text.word();
            return self.text.expect(b']').map(|()| value as i64);
        }
        let mut parts = [None; 2];
        while parts == [None; 2] || parts.contains(&None) && self.text.eat(b',') {
            let (at, word) = (self.text.at, lossy(self.text.word()));
            let data = DATA.iter().position(|(name, ..)| word.strip_prefix("BUF_DATA_FORMAT_") == Some(name));
            let number = numbers(target).iter().position(|name| word.strip_prefix("BUF_NUM_FORMAT_") == Some(name));
            let Some(part) = data.or(number) else {
                let help = "write `[BUF_DATA_FORMAT_32,BUF_NUM_FORMAT_FLOAT]` or, from gfx10 on, `[BUF_FMT_32_FLOAT]`";
                return self.text.refuse(at, "format", format!("{} has no format `{word}`", target.name()), help);
            };
            if parts[usize::from(data.is_none())].replace(part).is_some() {
                return self.repeated(at);
            }
        }
        self.text.expect(b']')?;
        let pair = (parts[0].unwrap_or(DEFAULT_DATA), parts[1].unwrap_or(0));
        match pairs(target).position(|known| known == pair) {
            _ if target.generation < 10 => Ok((pair.0 | pair.1 << 4) as i64),
            Some(value) => Ok(value as i64),
            None => self.text.fail(start, "format", format!("{} cannot combine these formats", target.name())),
        }
    }
}
