//! Cache policies: bits such as `glc` up to gfx11, and a temporal hint with a scope from gfx12 on.

use crate::isa::constant::print_hex;
use crate::isa::encode::Reader;
use crate::syntax::{Parsed, lossy};
use crate::table::{Family, Flags, Form, Slot, Traits};
use crate::target::{Has, Target};
use irloom_base::Emit;

/// The bit with which an atomic operation asks for the old value.
pub const RETURN: i64 = 1;
const HINT: i64 = 7;
const SCOPE_SHIFT: u32 = 3;
const NON_VOLATILE: i64 = 1 << 5;
const SCALE_OFFSET: i64 = 1 << 11;
/// The hint that means "bypass" at system scope, and something else below it.
const BYPASS: usize = 3;
const SYSTEM_SCOPE: usize = 3;

const SCOPES: &[&str] = &["SCOPE_CU", "SCOPE_SE", "SCOPE_DEV", "SCOPE_SYS"];
const LOAD_HINTS: &[&str] = &["RT", "NT", "HT", "LU", "NT_RT", "RT_NT", "NT_HT", ""];
const STORE_HINTS: &[&str] = &["RT", "NT", "HT", "WB", "NT_RT", "RT_NT", "NT_HT", "NT_WB"];
const ATOMIC_HINTS: &[&str] = &["RT", "RETURN", "NT", "NT_RETURN", "CASCADE_RT", "", "CASCADE_NT", ""];

/// Each bit with its name and the targets that have it.
type Bit = (&'static str, i64, fn(&Target) -> bool);

fn bits(form: &Form, target: &Target) -> &'static [Bit] {
    if target.has(Has::GFX940) && form.family != Family::Smem {
        return &[("sc0", 1, |_| true), ("nt", 2, |_| true), ("sc1", 16, |_| true)];
    }
    &[
        ("glc", 1, |_| true),
        ("slc", 2, |_| true),
        ("dlc", 4, |target| matches!(target.generation, 10 | 11)),
        ("scc", 16, |target| target.has(Has::GFX90A)),
    ]
}

fn hints(form: &Form) -> (&'static str, &'static [&'static str]) {
    match form {
        _ if form.is(Traits::ATOMIC) => ("TH_ATOMIC_", ATOMIC_HINTS),
        _ if form.is(Traits::STORE) => ("TH_STORE_", STORE_HINTS),
        _ => ("TH_LOAD_", LOAD_HINTS),
    }
}

/// How an atomic operation asks for the old value.
pub fn return_name(form: &Form, target: &Target) -> &'static str {
    if target.generation >= 12 { "th:TH_ATOMIC_RETURN" } else { bits(form, target)[0].0 }
}

/// Prints each part after a space.
pub fn print(form: &Form, target: &Target, value: i64, out: &mut Vec<u8>) {
    if target.generation < 12 {
        for (name, ..) in bits(form, target).iter().filter(|(_, bit, exists)| value & bit != 0 && exists(target)) {
            out.push(b' ');
            out.put(name);
        }
        return;
    }
    let (hint, scope) = ((value & HINT) as usize, value as usize >> SCOPE_SHIFT & 3);
    out.put(if value & SCALE_OFFSET != 0 { " scale_offset" } else { "" });
    if hint != 0 {
        let ((prefix, names), atomic) = (hints(form), form.is(Traits::ATOMIC));
        out.put(" th:");
        out.put(if atomic || !names[hint].is_empty() { prefix } else { "" });
        match hint {
            4.. if atomic && scope >= 2 => out.put(names[hint & 6]),
            4.. if atomic || names[hint].is_empty() => print_hex(hint as u64, out),
            BYPASS if !atomic && scope == SYSTEM_SCOPE => out.put("BYPASS"),
            _ => out.put(names[hint]),
        }
    }
    if scope != 0 {
        out.put(" scope:");
        out.put(SCOPES[scope]);
    }
    out.put(if value & NON_VOLATILE != 0 { " nv" } else { "" });
}

impl Reader<'_, '_> {
    pub(in crate::isa) fn sees_cache_policy(&self) -> bool {
        let word = self.text.peek_word();
        matches!(word.strip_prefix(b"no").unwrap_or(word), b"glc" | b"slc" | b"dlc" | b"scc" | b"th" | b"scope" | b"nv")
    }

    pub(in crate::isa) fn cache_policy(&mut self, slot: &'static Slot) -> Parsed<Option<i64>> {
        let start = self.text.at;
        let value = if self.target.generation >= 12 { self.hint_and_scope()? } else { self.policy_bits(slot)? };
        if slot.is(if value & RETURN == 0 { Flags::WITH_RETURN } else { Flags::WITHOUT_RETURN }) {
            return self.mismatch(slot, start);
        }
        Ok((self.text.at != start).then_some(value))
    }

    fn policy_bits(&mut self, slot: &'static Slot) -> Parsed<i64> {
        let (form, mut value, mut given) = (self.instruction.form, 0, 0);
        loop {
            let start = self.text.at;
            let found = bits(form, self.target).iter().find_map(|bit| Some((bit, self.switch(bit.0)?)));
            let Some((&(name, bit, exists), on)) = found else { return Ok(value) };
            let fixed =
                bit == RETURN && slot.is(Flags::WITH_RETURN | Flags::WITHOUT_RETURN) || form.is(Traits::RETURNS);
            if !exists(self.target) {
                return self.missing_modifier(start, name, exists);
            } else if given & bit != 0 {
                return self.repeated(start);
            } else if on
                && !fixed
                && i64::from(slot.field.held()) & bit == 0
                && (form.family == Family::Smem || self.dialect == crate::Dialect::Exact)
            {
                return self.text.fail(start, "cache-policy", format!("this instruction takes no `{name}`"));
            }
            (given, value) = (given | bit, value | if on { bit } else { 0 });
        }
    }

    fn hint_and_scope(&mut self) -> Parsed<i64> {
        let (start, form) = (self.text.at, self.instruction.form);
        let (mut hint, mut scope, mut flags) = (None, None, 0);
        loop {
            let at = self.text.at;
            if hint.is_none() && self.text.eat_pair("th", b':') {
                hint = Some(self.hint()?);
            } else if scope.is_none() && self.text.eat_pair("scope", b':') {
                scope = Some(if self.text.peek().is_ascii_digit() {
                    self.text.bounded(self.scope, "the scope", 0, 3)? as usize
                } else {
                    self.text.choice("a scope", SCOPES)?
                });
            } else if let Some((name, bit, on)) = [("nv", NON_VOLATILE), ("scale_offset", SCALE_OFFSET)]
                .into_iter()
                .find_map(|(name, bit)| Some((name, bit, self.switch(name)?)))
            {
                if on && !self.target.has(Has::GFX1250) {
                    return self.missing_modifier(at, name, |target| target.has(Has::GFX1250));
                } else if on && bit == SCALE_OFFSET && !form.is(Traits::SCALES_OFFSET) {
                    return self.text.fail(at, "cache-policy", "this instruction has no offset register to scale");
                }
                flags |= if on { bit } else { 0 };
            } else {
                break;
            }
        }
        let ((hint, bypasses), scope) = (hint.unwrap_or((0, false)), scope.unwrap_or(0));
        if hint == BYPASS && bypasses != (scope == SYSTEM_SCOPE) {
            let help = "these bits mean `BYPASS` with `scope:SCOPE_SYS`, and the other hint with any other scope";
            return self.text.refuse(start, "cache-policy", "this hint does not go with this scope", help);
        }
        Ok(flags | hint as i64 | (scope as i64) << SCOPE_SHIFT)
    }

    /// The hint, and whether it was called `BYPASS`.
    fn hint(&mut self) -> Parsed<(usize, bool)> {
        let (start, word, form) = (self.text.at, lossy(self.text.word()), self.instruction.form);
        let (prefix, names) = hints(form);
        let names = &names[..if form.family == Family::Smem { 4 } else { 8 }];
        match word.strip_prefix(prefix) {
            _ if matches!(&*word, "TH_DEFAULT" | "TH_LOAD_RT" | "TH_STORE_RT" | "TH_ATOMIC_RT") => {
                return Ok((0, false));
            }
            Some("BYPASS") if !form.is(Traits::ATOMIC) => return Ok((BYPASS, true)),
            Some("RT_RETURN") if form.is(Traits::ATOMIC) => return Ok((1, false)),
            Some(name) if let Some(hint) = names.iter().position(|own| *own == name && !name.is_empty()) => {
                return Ok((hint, false));
            }
            _ => {}
        }
        let known: Vec<_> = names.iter().filter(|name| !name.is_empty()).map(|name| [prefix, name].concat()).collect();
        let message = format!("`{word}` is no hint for this instruction");
        self.text.refuse(start, "cache-policy", message, format!("its hints are {}", known.join(", ")))
    }
}
