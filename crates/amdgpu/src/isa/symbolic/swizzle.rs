//! The offset of `ds_swizzle_b32`.

use super::print_elements;
use crate::isa::encode::Reader;
use crate::syntax::Parsed;
use crate::target::Target;
use irloom_base::Emit;

const QUAD_PERMUTE: i64 = 0x8000;
const ROTATE: i64 = 0xc000;
const FFT: i64 = 0xe000;
const MODES: [&str; 7] = ["QUAD_PERM", "BITMASK_PERM", "BROADCAST", "SWAP", "REVERSE", "FFT", "ROTATE"];

/// Each lane reads from lane `(own & and | or) ^ xor`.
fn masks(and: i64, or: i64, xor: i64) -> i64 {
    and | or << 5 | xor << 10
}

fn is_power_of_two(value: i64) -> bool {
    value.count_ones() == 1
}

pub fn print(target: &Target, value: i64, exact: bool, out: &mut Vec<u8>) {
    let (and, or, xor) = (value & 31, value >> 5 & 31, value >> 10 & 31);
    let text = match value {
        FFT.. if target.generation >= 9 && (!exact || value == FFT | and) => format!("FFT,{and}"),
        ROTATE..FFT if target.generation >= 9 && (!exact || and == 0 && xor & 6 == 0) => {
            format!("ROTATE,{},{or}", xor & 1)
        }
        QUAD_PERMUTE..0x8100 => {
            out.put("swizzle(QUAD_PERM,");
            print_elements(value, 4, 2, out);
            return out.push(b')');
        }
        _ if value > QUAD_PERMUTE => return out.put_int(value),
        _ if (and, or) == (31, 0) && is_power_of_two(xor) => format!("SWAP,{xor}"),
        _ if (and, or) == (31, 0) && xor > 0 && is_power_of_two(xor + 1) => format!("REVERSE,{}", xor + 1),
        _ if and < 31 && is_power_of_two(32 - and) && or < 32 - and && xor == 0 => {
            format!("BROADCAST,{},{or}", 32 - and)
        }
        _ if exact && (and & or != 0 || xor & !and != 0) => return out.put_int(value),
        _ => {
            let letter = |bit: u32| match ((or ^ xor) >> bit & 1, ((and | or) ^ xor) >> bit & 1) {
                (0, 0) => '0',
                (1, 1) => '1',
                (0, _) => 'p',
                _ => 'i',
            };
            format!("BITMASK_PERM,\"{}\"", (0..5).rev().map(letter).collect::<String>())
        }
    };
    out.put(&format!("swizzle({text})"));
}

impl Reader<'_, '_> {
    pub(in crate::isa) fn swizzle(&mut self) -> Parsed<i64> {
        if !self.text.eat_pair("swizzle", b'(') {
            return self.text.bounded(self.scope, "the offset", 0, 0xffff);
        }
        let start = self.text.at;
        let value = match MODES[self.text.choice("a kind of swizzle", &MODES)?] {
            "QUAD_PERM" => {
                (0..4).try_fold(QUAD_PERMUTE, |value, lane| Ok(value | self.argument("a lane", 3)? << (2 * lane)))?
            }
            "BITMASK_PERM" => self.bit_pattern()?,
            "BROADCAST" => {
                let size = self.group_size(2, 32)?;
                masks(32 - size, self.argument("the lane", size - 1)?, 0)
            }
            "SWAP" => masks(31, 0, self.group_size(1, 16)?),
            "REVERSE" => masks(31, 0, self.group_size(2, 32)? - 1),
            mode if self.target.generation < 9 => {
                return self.missing_modifier(start, mode, |target| target.generation >= 9);
            }
            "FFT" => FFT | self.argument("the pattern", 31)?,
            _ => ROTATE | self.argument("the direction", 1)? << 10 | self.argument("the distance", 31)? << 5,
        };
        self.text.expect(b')').map(|()| value)
    }

    fn argument(&mut self, what: &str, most: i64) -> Parsed<i64> {
        self.text.expect(b',')?;
        self.text.bounded(self.scope, what, 0, most)
    }

    fn group_size(&mut self, least: i64, most: i64) -> Parsed<i64> {
        self.text.expect(b',')?;
        let start = self.text.at;
        let size = self.text.bounded(self.scope, "the size of a group", least, most)?;
        if is_power_of_two(size) {
            Ok(size)
        } else {
            self.text.fail(start, "swizzle", "the size must be a power of two")
        }
    }

    fn bit_pattern(&mut self) -> Parsed<i64> {
        self.text.expect(b',')?;
        let start = self.text.at;
        let pattern = self.text.string()?;
        if pattern.len() != 5 || !pattern.iter().all(|letter| b"01pi".contains(letter)) {
            let help = "each is `0`, `1`, `p` to preserve the bit, or `i` to invert it";
            return self.text.refuse(start, "swizzle", "the pattern must have five letters", help);
        }
        let mask =
            |letters: &[u8]| pattern.iter().fold(0, |mask, letter| mask << 1 | i64::from(letters.contains(letter)));
        Ok(masks(mask(b"pi"), mask(b"1"), mask(b"i")))
    }
}
