//! Operand bundles.

use super::{CallSite, Has, Walk};
use crate::finding::Verdict;
use irloom_llvm_ir::{AttrKind, Opcode, TypeId, Value};

/// The bundles that a call has at most one of, with how many inputs each takes if that is fixed.
const KNOWN: [(&str, Option<usize>); 10] = [
    ("cfguardtarget", Some(1)),
    ("clang.arc.attachedcall", Some(1)),
    ("convergencectrl", Some(1)),
    ("deopt", None),
    ("funclet", Some(1)),
    ("gc-live", None),
    ("gc-transition", None),
    ("kcfi", Some(1)),
    ("preallocated", Some(1)),
    ("ptrauth", Some(2)),
];

const ATTACHED_CALLS: [&str; 3] =
    ["retainAutoreleasedReturnValue", "claimAutoreleasedReturnValue", "unsafeClaimAutoreleasedReturnValue"];

impl<'m> Walk<'_, 'm> {
    pub(super) fn check_bundles(&mut self, site: &CallSite<'m>) -> Verdict {
        let mut seen = [false; KNOWN.len()];
        for (tag, inputs) in site.bundles() {
            let tag = &self.module.strings[tag];
            if tag != b"clang.arc.attachedcall" {
                inputs
                    .iter()
                    .filter_map(|input| input.as_constant())
                    .try_for_each(|input| self.check_is_value(input))?;
            }
            let Some(row) = KNOWN.iter().position(|(known, _)| known.as_bytes() == tag) else { continue };
            let (tag, count) = KNOWN[row];
            require!(!std::mem::replace(&mut seen[row], true), Bundle, "a call can have only one \"{tag}\" bundle");
            if let Some(count) = count.filter(|&count| count != inputs.len()) {
                refuse!(
                    Bundle,
                    "a \"{tag}\" bundle has {}, not {}",
                    ["one input", "two inputs"][count - 1],
                    inputs.len()
                );
            }
            self.check_bundle(site, tag, inputs)?;
        }
        Ok(())
    }

    fn check_bundle(&mut self, site: &CallSite<'m>, tag: &str, inputs: &[Value]) -> Verdict {
        let is_i32_number = |value| self.type_of(value) == TypeId::I32 && self.number(value).is_some();
        match (tag, inputs) {
            ("funclet", &[pad]) => {
                let is_funclet =
                    [Opcode::CatchPad, Opcode::CleanupPad].iter().any(|&opcode| self.defined_by(pad, opcode).is_some());
                require!(is_funclet, Bundle, "a \"funclet\" bundle takes a `catchpad` or a `cleanuppad`");
            }
            ("kcfi", &[hash]) => require!(is_i32_number(hash), Bundle, "a \"kcfi\" bundle takes an `i32` number"),
            ("ptrauth", &[key, discriminator]) => {
                require!(is_i32_number(key), Bundle, "the key in a \"ptrauth\" bundle must be an `i32` number");
                require!(
                    self.type_of(discriminator) == TypeId::I64,
                    Bundle,
                    "the discriminator in a \"ptrauth\" bundle must be `i64`"
                );
                require!(site.target.is_none(), Bundle, "only an indirect call can have a \"ptrauth\" bundle");
            }
            ("preallocated", &[token]) => {
                let is_set_up = self.result_of(token, "call.preallocated.setup").is_some();
                require!(
                    is_set_up,
                    Preallocated,
                    "a \"preallocated\" bundle takes a token of `llvm.call.preallocated.setup`"
                );
            }
            ("clang.arc.attachedcall", &[function]) => self.check_attached_call(site, function)?,
            ("convergencectrl", _) => self.has |= Has::CONVERGENCE_TOKENS,
            _ => {}
        }
        Ok(())
    }

    fn check_attached_call(&self, site: &CallSite<'m>, function: Value) -> Verdict {
        let never_returns = site.inst.ty == TypeId::VOID && self.call_has(site, AttrKind::NoReturn);
        let fits = self.types.is_ptr(site.inst.ty) || never_returns;
        require!(fits, Bundle, "a call with an attached call must return a pointer, or be `void` and `noreturn`");
        let name = self
            .module
            .global_at(function)
            .filter(|&id| self.module[id].function().is_some())
            .map(|id| self.module.name(id));
        let name = name.and_then(|name| name.strip_prefix(b"llvm.objc.").or(name.strip_prefix(b"objc_")));
        let fits = ATTACHED_CALLS.iter().any(|known| name == Some(known.as_bytes()));
        require!(fits, Bundle, "an attached call must be one of Objective-C's {}", ATTACHED_CALLS.join(", "));
        Ok(())
    }
}
