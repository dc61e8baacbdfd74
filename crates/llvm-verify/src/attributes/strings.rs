//! The string attributes whose values LLVM knows.

use super::function::count_alloc_kinds;
use super::vector_variant;
use crate::checker::{Checker, Shared};
use crate::finding::{Explain, Subject, Verdict};
use crate::functions::Prototype;
use irloom_llvm_ir::{AttrKind, AttrSet, AttrSetId, StringId};

/// The attributes that are on or off wherever they stand.
pub const SWITCHES: [&str; 11] = [
    "allow_direct_access_in_hot_patch_function",
    "less-precise-fpmad",
    "loader-replaceable",
    "marked_for_windows_hot_patching",
    "no-infs-fp-math",
    "no-inline-line-tables",
    "no-jump-tables",
    "no-nans-fp-math",
    "no-signed-zeros-fp-math",
    "profile-sample-accurate",
    "use-sample-profile",
];

const BOOLEAN: Form = Form::OneOf(&["", "true", "false"]);
const DENORMAL_MODES: [&str; 5] = ["", "ieee", "preserve-sign", "positive-zero", "dynamic"];

#[derive(Clone, Copy)]
enum Form {
    OneOf(&'static [&'static str]),
    Number,
    NotEmpty,
    DenormalModes,
    Features,
}

const FUNCTION_VALUES: [(&str, Form); 14] = [
    ("alloc-variant-zeroed", Form::NotEmpty),
    ("branch-protection-pauth-lr", BOOLEAN),
    ("branch-target-enforcement", BOOLEAN),
    ("denormal-fp-math", Form::DenormalModes),
    ("denormal-fp-math-f32", Form::DenormalModes),
    ("frame-pointer", Form::OneOf(&["all", "non-leaf", "non-leaf-no-reserve", "none", "reserved"])),
    ("guarded-control-stack", BOOLEAN),
    ("patchable-function-entry", Form::Number),
    ("patchable-function-entry-section", Form::NotEmpty),
    ("patchable-function-prefix", Form::Number),
    ("sign-return-address", Form::OneOf(&["all", "non-leaf", "none"])),
    ("sign-return-address-key", Form::OneOf(&["a_key", "b_key"])),
    ("target-features", Form::Features),
    ("warn-stack-size", Form::Number),
];

/// A function has at most one of each group.
#[rustfmt::skip]
const EXCLUSIVE: [&[&str]; 3] = [
    &["aarch64_pstate_sm_enabled", "aarch64_pstate_sm_compatible"],
    &["aarch64_new_za", "aarch64_in_za", "aarch64_out_za", "aarch64_inout_za", "aarch64_preserves_za",
      "aarch64_za_state_agnostic"],
    &["aarch64_new_zt0", "aarch64_in_zt0", "aarch64_out_zt0", "aarch64_inout_zt0", "aarch64_preserves_zt0",
      "aarch64_za_state_agnostic"],
];

fn number(text: &str) -> Option<u32> {
    text.parse().ok().filter(|_| !text.starts_with('+'))
}

impl Form {
    fn check(self, key: &str, value: &str) -> Verdict {
        let quoted = |words: &[&str]| {
            words.iter().filter(|w| !w.is_empty()).map(|w| format!("\"{w}\"")).collect::<Vec<_>>().join(", ")
        };
        let wanted = match self {
            Self::OneOf(words) if !words.contains(&value) => format!("one of {}", quoted(words)),
            Self::Number if number(value).is_none() => "an unsigned number".into(),
            Self::NotEmpty if value.is_empty() => "a name".into(),
            Self::DenormalModes if !value.splitn(2, ',').all(|mode| DENORMAL_MODES.contains(&mode)) => {
                format!("one or two of {}", quoted(&DENORMAL_MODES))
            }
            Self::Features if !value.is_empty() && !value.split(',').all(|feature| feature.starts_with(['+', '-'])) => {
                "a list of features that each start with + or -".into()
            }
            _ => return Ok(()),
        };
        refuse!(AttributeValue, "\"{key}\" must be {wanted}, not \"{value}\"")
    }
}

impl Checker<'_> {
    pub(super) fn check_switch_attribute(&self, key: StringId, value: StringId) -> Verdict {
        let strings = &self.module.strings;
        let known = SWITCHES.iter().find(|known| strings[key] == *known.as_bytes());
        known.map_or(Ok(()), |key| BOOLEAN.check(key, &strings.lossy(value)))
    }

    pub(super) fn check_string_attributes(&self, set: &AttrSet) -> Verdict {
        let strings = &self.module.strings;
        for (key, value) in set.strings() {
            self.check_switch_attribute(key, value)?;
            if let Some((key, form)) = FUNCTION_VALUES.iter().find(|(known, _)| strings[key] == *known.as_bytes()) {
                form.check(key, &strings.lossy(value))?;
            }
        }
        let has = |key: &str| set.string(key, strings).is_some();
        for group in EXCLUSIVE {
            let mut present = group.iter().filter(|key| has(key));
            if let (Some(first), Some(second)) = (present.next(), present.next()) {
                refuse!(AttributeConflict, "a function cannot be both \"{first}\" and \"{second}\"");
            }
        }
        let fits = !has("sign-return-address-key") || has("sign-return-address");
        require!(fits, AttributeConflict, "\"sign-return-address-key\" needs \"sign-return-address\" too");
        Ok(())
    }

    pub(super) fn check_string_attributes_against(&mut self, id: AttrSetId, prototype: Prototype) -> Verdict {
        if self.passed.contains(&Shared::FreeOfParameters(id)) {
            return Ok(());
        }
        let (strings, set, mut is_free) = (&self.module.strings, &self.module.attrs[id], true);
        for (key, value) in set.strings() {
            match &strings[key] {
                b"alloc-variant-zeroed" => self.check_zeroed_variant(set, &strings[value], prototype)?,
                b"modular-format" => check_modular_format(&strings.lossy(value), prototype)?,
                b"vector-function-abi-variant" => {
                    let name = strings.lossy(value);
                    let fits = vector_variant::parameter_count(&name) == Some(prototype.params.len());
                    require!(fits, AttributeValue, "\"{name}\" does not name a vector variant of this function");
                }
                _ => continue,
            }
            is_free = false;
        }
        self.passed.extend(is_free.then_some(Shared::FreeOfParameters(id)));
        Ok(())
    }

    fn check_zeroed_variant(&self, set: &AttrSet, name: &[u8], prototype: Prototype) -> Verdict {
        let module = self.module;
        let Some((id, variant)) = module.find_global(name).and_then(|id| Some((id, module[id].function()?))) else {
            return Ok(());
        };
        let other = &module.attrs[variant.attrs.function];
        let [family, other_family] = [set, other].map(|set| set.string("alloc-family", &module.strings));
        let lacks = if family.is_some() && family != other_family {
            "the same \"alloc-family\""
        } else if count_alloc_kinds(other.int(AttrKind::AllocKind).unwrap_or(0), &["zeroed"]) == 0 {
            "`zeroed` in its `allockind`"
        } else if module[id].value_type != prototype.ty {
            "the same type"
        } else {
            return Ok(());
        };
        Err(fault!(AttributeValue, "the \"alloc-variant-zeroed\" must have {lacks}")
            .see(Subject::Global(id), "the variant is here"))
    }
}

fn check_modular_format(value: &str, prototype: Prototype) -> Verdict {
    let parts: Vec<_> = value.split(',').collect();
    let [_, _, first_argument, _, _, ..] = parts[..] else {
        refuse!(AttributeValue, "\"modular-format\" needs five or more parts");
    };
    let last = prototype.params.len() + usize::from(prototype.variadic);
    let fits = number(first_argument).is_some_and(|position| (1..=last).contains(&(position as usize)));
    require!(fits, AttributeValue, "the third part of \"modular-format\" must be a number from 1 to {last}");
    Ok(())
}
