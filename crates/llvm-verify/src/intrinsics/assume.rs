//! The bundles of `llvm.assume`, each of which states an attribute of a value.

use super::Use;
use crate::attributes::SWITCHES;
use crate::body::Walk;
use crate::finding::Verdict;
use irloom_llvm_ir::AttrKind;
use irloom_llvm_ir::attribute::{Payload, Positions};

pub fn bundles<'m>(walk: &mut Walk<'_, 'm>, call: &Use<'_, 'm>) -> Verdict {
    let fits = call.signature.bundles.is_empty() || walk.number(call.arguments[0]) == Some(1);
    require!(fits, IntrinsicArgument, "the condition of an `llvm.assume` that has bundles must be `true`");
    for (tag, inputs) in call.bundles() {
        let is_pointer = |input: &_| walk.types.is_ptr(walk.type_of(*input));
        let is_integer = |input: &_| walk.types.is_int(walk.type_of(*input));
        let is_pointer_and_integers = inputs.first().is_some_and(is_pointer) && inputs[1..].iter().all(is_integer);
        let tag = walk.module.strings.lossy(tag);
        let (fits, what) = match (&*tag, AttrKind::from_keyword(tag.as_bytes())) {
            ("separate_storage", _) => (inputs.len() == 2 && inputs.iter().all(is_pointer), "two pointers"),
            ("align", _) => (
                is_pointer_and_integers && matches!(inputs.len(), 2 | 3),
                "a pointer, an alignment and perhaps an offset",
            ),
            ("dereferenceable", _) => (is_pointer_and_integers && inputs.len() == 2, "a pointer and a size"),
            (_, Some(kind)) if kind.payload() == Payload::Int => {
                (matches!(inputs, &[_, number] if walk.number(number).is_some()), "a value and a plain number")
            }
            (_, Some(kind)) if kind.positions().contains(Positions::PARAM) => (inputs.len() == 1, "one value"),
            (_, Some(_)) => (inputs.is_empty(), "nothing"),
            (tag, None) if tag == "ignore" || SWITCHES.contains(&tag) => (inputs.len() <= 2, "at most two values"),
            (tag, None) => refuse!(Bundle, "a bundle of `llvm.assume` must name an attribute, and \"{tag}\" is none"),
        };
        require!(fits, Bundle, "the assumption \"{tag}\" takes {what}");
    }
    Ok(())
}
