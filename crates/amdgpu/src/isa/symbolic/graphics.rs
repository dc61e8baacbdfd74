//! Export targets and interpolation attributes.

use crate::isa::encode::Reader;
use crate::syntax::{Parsed, lossy};
use crate::target::Target;
use irloom_base::Emit;

const CHANNELS: &[u8] = b"xyzw";
const LAST_ATTRIBUTE: i64 = 32;

/// The name of an export target, if `target` has one with this code.
fn export_name(target: &Target, code: i64) -> Option<String> {
    Some(match (code, target.generation) {
        (0..=7, _) => format!("mrt{code}"),
        (8, _) => "mrtz".into(),
        (9, ..=10) => "null".into(),
        (12..=15, _) | (16, 10..) => format!("pos{}", code - 12),
        (20, 10..) => "prim".into(),
        (21 | 22, 11..) => format!("dual_src_blend{}", code - 21),
        (32..=63, ..=10) => format!("param{}", code - 32),
        _ => return None,
    })
}

pub fn print_export_target(target: &Target, code: i64, out: &mut Vec<u8>) {
    out.put(&export_name(target, code).unwrap_or_else(|| format!("invalid_target_{code}")));
}

pub fn print_attribute(value: i64, out: &mut Vec<u8>) {
    out.put("attr");
    out.put_int(value & 63);
    out.extend([b'.', CHANNELS[value as usize >> 6 & 3]]);
}

impl Reader<'_, '_> {
    pub(in crate::isa) fn export_target(&mut self) -> Parsed<i64> {
        let (start, word) = (self.text.at, lossy(self.text.word()));
        let names = (0..64).filter_map(|code| Some((code, export_name(self.target, code)?)));
        if let Some((code, _)) = names.clone().find(|(_, name)| *name == word) {
            return Ok(code);
        }
        let help = format!("it has {}", names.map(|(_, name)| name).collect::<Vec<_>>().join(", "));
        self.text.refuse(start, "export-target", format!("{} has no export target `{word}`", self.target.name()), help)
    }

    pub(in crate::isa) fn attribute(&mut self) -> Parsed<i64> {
        let (start, word) = (self.text.at, self.text.word());
        if let Some([digits @ .., b'.', channel]) = word.strip_prefix(b"attr")
            && let (Ok(number), Some(channel)) = (lossy(digits).parse(), CHANNELS.iter().position(|own| own == channel))
        {
            return Ok(
                self.text.check_range(start, "the attribute", number, 0, LAST_ATTRIBUTE)? | (channel as i64) << 6
            );
        }
        self.text.fail(start, "attribute", "expected an attribute and its channel, such as `attr0.x`")
    }
}
