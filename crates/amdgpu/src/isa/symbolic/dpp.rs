//! The controls of data-parallel primitives.

use super::print_list;
use crate::isa::encode::Reader;
use crate::syntax::Parsed;
use crate::target::{Has, Target};
use irloom_base::Emit;
use std::ops::RangeInclusive;

/// The first control that shares one lane with its whole row.
pub const ROW_SHARE: i64 = 0x150;

struct Control {
    name: &'static str,
    /// The code for the lowest argument.
    code: i64,
    /// The arguments, if it takes one.
    arguments: Option<RangeInclusive<i64>>,
    exists: fn(&Target) -> bool,
}

const fn control(
    name: &'static str,
    code: i64,
    arguments: RangeInclusive<i64>,
    exists: fn(&Target) -> bool,
) -> Control {
    Control { name, code, arguments: Some(arguments), exists }
}

const CONTROLS: &[Control] = &[
    control("row_shl", 0x101, 1..=15, |_| true),
    control("row_shr", 0x111, 1..=15, |_| true),
    control("row_ror", 0x121, 1..=15, |_| true),
    control("wave_shl", 0x130, 1..=1, |target| target.generation < 10),
    control("wave_rol", 0x134, 1..=1, |target| target.generation < 10),
    control("wave_shr", 0x138, 1..=1, |target| target.generation < 10),
    control("wave_ror", 0x13c, 1..=1, |target| target.generation < 10),
    Control { name: "row_mirror", code: 0x140, arguments: None, exists: |_| true },
    Control { name: "row_half_mirror", code: 0x141, arguments: None, exists: |_| true },
    control("row_bcast", 0x142, 15..=15, |target| target.generation < 10),
    control("row_bcast", 0x143, 31..=31, |target| target.generation < 10),
    control("row_newbcast", ROW_SHARE, 0..=15, |target| target.has(Has::GFX90A)),
    control("row_share", ROW_SHARE, 0..=15, |target| target.generation >= 10),
    control("row_xmask", 0x160, 0..=15, |target| target.generation >= 10),
];

pub fn print(target: &Target, code: i64, out: &mut Vec<u8>) {
    if code < 0x100 {
        out.put("quad_perm:");
        return print_list(code, 4, 2, out);
    }
    for control in CONTROLS.iter().filter(|control| (control.exists)(target)) {
        match &control.arguments {
            None if code == control.code => return out.put(control.name),
            Some(range) if range.contains(&(code - control.code + range.start())) => {
                out.put(control.name);
                out.push(b':');
                return out.put_int(code - control.code + range.start());
            }
            _ => {}
        }
    }
    out.put("/* no such control on this target */");
}

impl Reader<'_, '_> {
    /// `[0,1,2,3]`: `count` lanes of `width` bits each.
    pub(in crate::isa) fn lanes(&mut self, count: u32, width: u32) -> Parsed<i64> {
        let mut value = 0;
        for lane in 0..count {
            self.text.expect(if lane == 0 { b'[' } else { b',' })?;
            value |= self.text.bounded(self.scope, "a lane", 0, (1 << width) - 1)? << (lane * width);
        }
        self.text.expect(b']').map(|()| value)
    }

    pub(in crate::isa) fn dpp_control(&mut self) -> Parsed<Option<i64>> {
        if self.text.eat_pair("quad_perm", b':') {
            return self.lanes(4, 2).map(Some);
        }
        let start = self.text.at;
        let Some(first) = CONTROLS.iter().find(|control| self.text.eat_word(control.name)) else { return Ok(None) };
        if !(first.exists)(self.target) {
            return self.missing_modifier(start, first.name, first.exists);
        } else if first.arguments.is_none() {
            return Ok(Some(first.code));
        }
        self.text.expect(b':')?;
        let argument = self.text.integer(self.scope)?;
        let named = CONTROLS.iter().filter(|control| control.name == first.name);
        let ranges = named.filter_map(|control| Some((control.code, control.arguments.as_ref()?)));
        if let Some((code, range)) = ranges.clone().find(|(_, range)| range.contains(&argument)) {
            return Ok(Some(code + argument - range.start()));
        }
        let show = |(_, range): (_, &RangeInclusive<i64>)| match (range.start(), range.end()) {
            (least, most) if least == most => least.to_string(),
            (least, most) => format!("{least} to {most}"),
        };
        self.text.fail(
            start,
            "out-of-range",
            format!("`{}` takes {}", first.name, ranges.map(show).collect::<Vec<_>>().join(" or ")),
        )
    }
}
