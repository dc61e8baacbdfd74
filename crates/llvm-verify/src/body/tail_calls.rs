//! `musttail`: the callee has to be able to take over the caller's frame.

use super::{CallSite, Walk};
use crate::attributes::{Holder, first_kind};
use crate::finding::{Explain, Subject, Verdict};
use crate::functions::{Prototype, show_convention};
use irloom_llvm_ir::{AttrKind as A, CallingConvention, Opcode, Value};

/// What the conventions that are made for tail calls cannot pass on.
const NOT_FORWARDED: u128 = A::mask(&[A::InAlloca, A::InReg, A::SwiftError, A::Preallocated, A::ByRef]);
/// What decides where an argument lies.
const PLACING: u128 =
    NOT_FORWARDED | A::mask(&[A::StructRet, A::ByVal, A::StackAlignment, A::SwiftSelf, A::SwiftAsync]);

impl<'m> Walk<'_, 'm> {
    pub(super) fn check_must_tail(&self, site: &CallSite<'m>, callee: Prototype, holder: Holder) -> Verdict {
        require!(holder != Holder::InlineAsm, MustTail, "inline assembly cannot be a `musttail` call");
        self.check_same_frame(site, callee, holder).see(Subject::Global(self.id), "the caller")?;
        let (mut result, mut next) = (Value::from(site.id), self.next(site.id));
        if let Some(cast) = next.filter(|&next| self.body[next].opcode == Opcode::BitCast) {
            require!(
                self.body.operands(self.body[cast]) == [result],
                MustTail,
                "a `bitcast` after a `musttail` call must cast its result"
            );
            (result, next) = (cast.into(), self.next(cast));
        }
        let ret = need!(
            next.filter(|&next| self.body[next].opcode == Opcode::Ret),
            MustTail,
            "`ret` must follow a `musttail` call"
        );
        if self.body.operands(self.body[ret]).iter().any(|&value| value != result && !self.is_undefined(value)) {
            return Err(fault!(MustTail, "the result of a `musttail` call must be returned")
                .see(self.at(ret), "this returns another value"));
        }
        Ok(())
    }

    fn check_same_frame(&self, site: &CallSite<'m>, callee: Prototype, holder: Holder) -> Verdict {
        let (caller, convention, sets) = (self.prototype, self.function.convention, &self.module.attrs);
        let differs = |what: &str| Err(fault!(MustTail, "a `musttail` call must have the caller's {what}"));
        if caller.variadic != callee.variadic {
            return differs("kind of parameter list, fixed or variadic");
        } else if caller.result != callee.result {
            return differs("result type");
        } else if convention != site.signature.convention {
            return differs("calling convention");
        }
        if matches!(convention, CallingConvention::TAIL | CallingConvention::SWIFT_TAIL) {
            let name = show_convention(convention);
            let all = self.function.attrs.params().iter().chain(site.signature.attrs.params());
            if let Some(kind) = first_kind(all.fold(0, |kinds, &set| kinds | sets[set].kinds()) & NOT_FORWARDED) {
                refuse!(MustTail, "neither side of a {name} `musttail` call can have a parameter that is `{kind}`");
            }
            require!(!caller.variadic, MustTail, "a {name} `musttail` call cannot be variadic");
            return Ok(());
        }
        if holder != Holder::Intrinsic && caller.params != callee.params {
            return differs("parameter types");
        }
        for position in 0..caller.params.len() {
            let [own, passed] = [&self.function.attrs, &site.signature.attrs].map(|attrs| {
                let set = &sets[attrs.param(position)];
                let placing =
                    if set.has(A::ByVal) || set.has(A::ByRef) { PLACING | A::Alignment.bit() } else { PLACING };
                set.attributes()
                    .iter()
                    .filter(move |attribute| attribute.kind().is_some_and(|kind| kind.bit() & placing != 0))
            });
            require!(
                own.eq(passed),
                MustTail,
                "a `musttail` call must pass parameter {} in the way that the caller got it",
                position + 1
            );
        }
        Ok(())
    }
}
