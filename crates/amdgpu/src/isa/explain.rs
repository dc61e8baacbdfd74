//! Why no form of an instruction fits its text, in words that show the way out.

use super::encode::{Reader, is_second, opcodes_named, second_name, split_suffix};
use super::modifier::flag_name;
use super::operand::register_size;
use crate::syntax::{Cursor, Fault, lossy};
use crate::table::{Banks, Encoding, Family, Flags, Kind, Opcode, Slot, TABLE};
use crate::target::Target;
use irloom_base::Span;
use std::sync::LazyLock;

static TARGETS: LazyLock<Vec<Target>> = LazyLock::new(|| {
    Target::names().filter_map(|name| Target::new(name).ok()).filter(|target| !target.is_generic()).collect()
});

/// The processors for which `test` holds, such as `gfx908, gfx1100 to gfx1201`.
pub fn targets_where(test: impl Fn(&Target) -> bool) -> String {
    let passed: Vec<_> = TARGETS.iter().map(|target| (target.name(), test(target))).collect();
    let runs = passed.chunk_by(|a, b| a.1 == b.1).filter(|run| run[0].1).map(|run| match run {
        [first, _, .., last] => format!("{} to {}", first.0, last.0),
        _ => run.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(", "),
    });
    Some(runs.collect::<Vec<_>>().join(", ")).filter(|list| !list.is_empty()).unwrap_or("no processor".into())
}

/// The operand that starts at `start`, unless the statement ends there.
pub fn operand_span(text: &mut Cursor, start: usize) -> Option<Span> {
    let (mut end, mut depth) = (start, 0u32);
    loop {
        text.at = end;
        match text.peek() {
            _ if text.at_end() => break,
            b',' | b' ' | b'\t' | b'\r' if depth == 0 => break,
            b'(' | b'[' => depth += 1,
            b')' | b']' => depth = depth.saturating_sub(1),
            _ => {}
        }
        end += 1;
    }
    (end > start).then(|| Span::new(start, end))
}

fn join_with_or(items: &[String]) -> String {
    match items {
        [most @ .., last] if !most.is_empty() => format!("{} or {last}", most.join(", ")),
        _ => items.concat(),
    }
}

/// The things that `slot` takes.
fn describe(slot: &Slot, target: &Target) -> Vec<String> {
    let size = register_size(slot, target);
    let several = |one: &str, many: &str| if size == 1 { one.to_owned() } else { format!("{size} {many}") };
    let text = match slot.kind {
        _ if slot.is(Flags::OPENS) => "a list of addresses in brackets".into(),
        Kind::Value | Kind::LaneMask | Kind::ExportSource => {
            let vector = match (slot.is(Flags::HALF), slot.is(Flags::LOW_128)) {
                (true, true) => "half a VGPR below `v128`",
                (true, false) => "half a VGPR, such as `v0.l`",
                (false, true) => "a VGPR below `v128`",
                (false, false) => "a VGPR",
            };
            let choices = [
                (slot.banks.contains(Banks::VECTOR), several(vector, "VGPRs")),
                (slot.banks.contains(Banks::ACCUMULATOR), several("an accumulator", "accumulators")),
                (slot.banks.contains(Banks::SCALAR), several("an SGPR", "SGPRs")),
                (slot.is(Flags::INLINE), "an inline constant".into()),
                (slot.is(Flags::LITERAL), "a literal".into()),
                (slot.kind == Kind::ExportSource, "`off`".into()),
            ];
            return choices.into_iter().filter_map(|(taken, text)| taken.then_some(text)).collect();
        }
        Kind::Vcc => if size == 1 { "`vcc_lo`" } else { "`vcc`" }.into(),
        Kind::Second => "`::`".into(),
        Kind::Branch => "a label".into(),
        Kind::DppControl => "a DPP control such as `quad_perm:[0,1,2,3]`".into(),
        Kind::CachePolicy => "a cache policy".into(),
        Kind::OutputScale => "`mul` or `div`".into(),
        Kind::WaitCount | Kind::Dependencies => "counters".into(),
        Kind::HardwareRegister => "`hwreg(…)`".into(),
        Kind::Message => "`sendmsg(…)`".into(),
        Kind::Attribute => "an attribute".into(),
        Kind::ExportTarget => "an export target".into(),
        Kind::OldFormat => return Vec::new(),
        _ if slot.name.get().is_empty() => "a constant".into(),
        _ => format!("`{}`", flag_name(slot, target)),
    };
    vec![text]
}

impl Reader<'_, '_> {
    /// Tries every form again, and reports on those that get furthest.
    #[cold]
    pub(super) fn explain(
        &mut self,
        candidates: &[&'static Opcode],
        name: &[u8],
        start: usize,
        operands: usize,
    ) -> Fault {
        self.text.at = operands;
        let second = second_name(self.text);
        let suits = |opcode: &&Opcode| opcode.form().family != Family::Dual || is_second(opcode, second);
        let mut faults = Vec::new();
        for opcode in candidates.iter().copied().filter(suits) {
            self.text.at = operands;
            if self.operands(opcode).is_err() {
                faults.push((opcode, std::mem::take(&mut self.text.fault)));
            }
        }
        let Some(furthest) = faults.iter().map(|(_, fault)| fault.span.start).max() else {
            let fault = match candidates {
                [] => unknown_mnemonic(&lossy(name).to_lowercase(), self.target),
                _ => unknown_partner(candidates, &lossy(second)),
            };
            return Fault { span: Span::new(start, start + name.len()), ..fault };
        };
        faults.retain(|(_, fault)| fault.span.start == furthest);
        if let Some((_, fault)) = faults.iter().find(|(_, fault)| !fault.message.is_empty()) {
            return fault.clone();
        }
        let span = operand_span(self.text, furthest as usize);
        let found = span.map(|span| lossy(&self.text.text[span.range()]));
        let mut expected = Vec::new();
        for choice in faults.iter().filter_map(|(_, fault)| fault.expected).flat_map(|slot| describe(slot, self.target))
        {
            if !expected.contains(&choice) {
                expected.push(choice);
            }
        }
        let complete = faults.iter().find(|(_, fault)| fault.expected.is_none());
        let (message, help) = match (&found, complete) {
            (Some(found), _) if let Some(stray) = irloom_base::describe_stray(found.as_bytes()) => {
                (format!("expected an operand, found {stray}"), String::new())
            }
            (Some(found), Some((opcode, _))) => self.surplus(opcode, found),
            (Some(found), None) => {
                (format!("expected {}, found `{found}`", join_with_or(&expected)), self.hint_for(&faults, name, found))
            }
            (None, _) => (format!("an operand is missing: expected {}", join_with_or(&expected)), String::new()),
        };
        let span = span.unwrap_or(Span::at(furthest));
        Fault { span, code: "operand", message: message.into(), help: help.into(), expected: None }
    }

    /// What is left over when every slot of `opcode` has had its turn.
    fn surplus(&self, opcode: &Opcode, found: &str) -> (String, String) {
        let modifiers = opcode
            .form()
            .slots()
            .filter(|slot| slot.is(Flags::OPTIONAL) || slot.kind == Kind::Keyword && !slot.is(Flags::COMMA));
        let modifiers: Vec<_> = modifiers.flat_map(|slot| describe(slot, self.target)).collect();
        let word = found.split(':').next().unwrap_or(found);
        let message = if modifiers.contains(&format!("`{word}`")) {
            format!("`{word}` is out of order, or given twice")
        } else {
            format!("`{}` takes no `{found}` here", opcode.name())
        };
        match &modifiers[..] {
            [] => (message, "the operands are complete before it".into()),
            _ => (message, format!("after the operands come, in this order: {}", modifiers.join(", "))),
        }
    }

    fn hint_for(&self, faults: &[(&Opcode, Fault)], name: &[u8], found: &str) -> String {
        let any = |test: fn(&Slot) -> bool| faults.iter().filter_map(|(_, fault)| fault.expected).any(test);
        if any(|slot| matches!(slot.kind, Kind::LaneMask | Kind::Vcc)) && self.target.generation >= 10 {
            let (size, other) = (self.target.wave_size(), 96 - self.target.wave_size());
            format!("this is a lane mask of a wave of {size}; the feature `+wavefrontsize{other}` changes that")
        } else if found == "off" {
            "with `off` here, the whole address is in the VGPRs, which then have to be a pair".into()
        } else if found.ends_with(".l") || found.ends_with(".h") {
            "halves are for 16-bit operands, from gfx11 on, with the feature `+real-true16`".into()
        } else if split_suffix(name).1 == Some(Encoding::E32) {
            "without `_e32`, the 64-bit encoding is tried too, which takes more".into()
        } else if found.starts_with(['-', '|']) || found.contains('(') {
            "this operand may take no modifier".into()
        } else if any(|slot| slot.is(Flags::INLINE) && !slot.is(Flags::LITERAL)) {
            "the inline constants are -16 to 64, ±0.5, ±1, ±2, ±4 and 1/2π".into()
        } else if any(|slot| slot.banks.contains(Banks::SCALAR) && !slot.banks.contains(Banks::M0 | Banks::EXEC)) {
            "not every special register can stand here; copy it to an SGPR".into()
        } else {
            String::new()
        }
    }
}

fn unknown_mnemonic(name: &str, target: &Target) -> Fault {
    let exists = |name: &str, target: &Target| !opcodes_named(name.as_bytes(), &target.effective_features()).is_empty();
    let fault = |code, message: String, help: String| Fault {
        code,
        message: message.into(),
        help: help.into(),
        ..Fault::default()
    };
    let (plain, encoding) = split_suffix(name.as_bytes());
    let plain = &name[..plain.len()];
    if TABLE.mnemonic(plain.as_bytes()).is_none() {
        let names = TABLE.mnemonics.iter().map(|mnemonic| mnemonic.name.get());
        let nearest = crate::nearest(plain, names, |name| exists(name, target));
        let help = nearest.map(|nearest| format!("did you mean `{nearest}`?")).unwrap_or_default();
        return fault("unknown-instruction", format!("there is no instruction or macro `{name}`"), help);
    }
    if let Some(encoding) = encoding.filter(|_| exists(plain, target)) {
        let message = format!("on {} `{plain}` has no `{}` encoding", target.name(), encoding.suffix());
        return fault(
            "missing-instruction",
            message,
            format!("that exists on {}", targets_where(|it| exists(name, it))),
        );
    }
    let other_size = 96 - target.wave_size();
    if exists(name, &target.clone().with_wave_size(other_size)) {
        let message = format!("`{name}` needs waves of {other_size} lanes");
        return fault("missing-instruction", message, format!("use the feature `+wavefrontsize{other_size}`"));
    }
    let help = format!("it exists on {}", targets_where(|target| exists(name, target)));
    fault("missing-instruction", format!("{} has no `{name}`", target.name()), help)
}

fn unknown_partner(candidates: &[&Opcode], second: &str) -> Fault {
    let mut partners: Vec<_> = candidates.iter().map(|opcode| opcode.second_name()).collect();
    partners.sort_unstable();
    partners.dedup();
    let message = match second {
        "" => "this is half of a dual instruction, and `::` with the other half is missing".into(),
        _ => format!("`{second}` cannot be the second half of this instruction"),
    };
    let help = format!("the second half is one of {}", partners.join(", "));
    Fault { code: "dual", message: message.into(), help: help.into(), ..Fault::default() }
}
