//! Telling, from their spelling and place, the macros that only annotate a declaration. No parser can read past
//! them, and their definitions are seldom in the same file.

use super::code::Code;
use super::keywords::{is_annotation, is_built_in_type, is_control, is_specifier};
use super::lexer::Sort;

/// Whether a word is written as macros are.
pub fn looks_like_macro(word: &[u8]) -> bool {
    word.len() > 2 && !word.iter().any(u8::is_ascii_lowercase) && word.iter().any(u8::is_ascii_uppercase)
}

/// The most annotations in a row that are looked past.
const MOST_IN_A_ROW: usize = 8;

/// If an annotation starts at `at`, the index after it. `kept` has the indices of the last two lexemes that were
/// not annotations, the nearer one first.
pub fn annotation_end(code: &Code, at: usize, kept: [usize; 2], in_function: bool) -> Option<usize> {
    let word = code.get(at);
    if word.text == b"[" && code.at(at + 1) == b"[" && code.partner(at) == code.partner(at + 1) + 1 {
        return Some(code.skip(at));
    }
    if word.sort != Sort::Word {
        return None;
    }
    if is_annotation(word.text) {
        let is_assembly = word.text.ends_with(b"asm") || word.text == b"__asm__";
        let has_qualifier = is_assembly && matches!(code.at(at + 1), b"volatile" | b"__volatile__" | b"goto");
        return Some(code.skip_call(if has_qualifier { at + 1 } else { at }));
    }
    // The C library's headers have theirs in lower case, as in `f(void) __wur;`.
    let is_reserved = word.text.starts_with(b"__") && code.at(kept[0]) == b")";
    if !is_reserved && !looks_like_macro(word.text) {
        return is_one_name_too_many(code, at, kept[0]).then_some(at + 1);
    }
    let (end, has_arguments) = (code.skip_call(at), code.at(at + 1) == b"(");
    let (before, next) = (code.at(kept[0]), code.get(end));
    let is_annotation = match before {
        b"class" | b"struct" | b"union" | b"enum" | b"namespace" => {
            let is_name = code.is_name(end) && next.text != b"final";
            next.text == b"[" && code.at(end + 1) == b"["
                || is_name && (before == b"class" || has_arguments || !is_declarator_end(code.at(end + 1)))
        }
        b"if" => return Some(at + 1),
        _ if follows_parameters(code, kept) => !in_function || matches!(next.text, b"{" | b"->"),
        _ if has_arguments && begins_body(code, end) => false,
        b"" | b";" | b"{" | b"}" | b":" if stands_alone(code, end) => true,
        _ if precedes_type(code, end) => true,
        // Between a type and a name.
        _ if next.sort == Sort::Word
            && next.text != b"const"
            && (!looks_like_macro(next.text) || (!has_arguments && begins_body(code, code.skip_call(end)))) =>
        {
            ends_type(code, kept[0])
        }
        // After a variable's name.
        _ => {
            let is_declared =
                code.is_name(kept[0]) && (ends_type(code, kept[1]) || matches!(code.at(kept[1]), b">" | b"using"));
            (is_declared || before == b"]") && matches!(next.text, b";" | b"=" | b"{" | b"," | b")")
        }
    };
    is_annotation.then_some(end)
}

/// Whether a word of any spelling can only be an annotation, as the first in `__init int f()` and `__in T *p` is.
fn is_one_name_too_many(code: &Code, at: usize, before: usize) -> bool {
    let is_plain_name = |at| {
        let word = code.at(at);
        code.is_name(at) && !looks_like_macro(word) && !is_annotation(word) && !matches!(word, b"final" | b"override")
    };
    let (next, third) = (code.get(at + 1), code.at(at + 2));
    if next.sort != Sort::Word
        || !is_plain_name(at)
        || matches!(code.at(before), b"struct" | b"union" | b"enum" | b"class" | b"::" | b"->")
    {
        return false;
    }
    if !is_plain_name(at + 1) {
        return is_built_in_type(next.text) || matches!(next.text, b"static" | b"inline" | b"extern" | b"struct");
    }
    let is_after_type = is_built_in_type(code.at(before)) || code.at(before) == b"*";
    matches!(third, b"*" | b"&" | b"&&")
        || (is_plain_name(at + 2) && !(third.starts_with(b"_") && code.at(at + 3) != b","))
        || (is_after_type && code.at(at).starts_with(b"__") && !next.text.starts_with(b"_"))
}

fn is_declarator_end(text: &[u8]) -> bool {
    matches!(text, b";" | b"," | b"=" | b")" | b"(" | b"[")
}

fn ends_type(code: &Code, at: usize) -> bool {
    code.is_name(at) || is_built_in_type(code.at(at)) || matches!(code.at(at), b"*" | b"&" | b"&&")
}

fn follows_parameters(code: &Code, kept: [usize; 2]) -> bool {
    let is_qualifier = matches!(code.at(kept[0]), b"const" | b"volatile" | b"noexcept" | b"override" | b"&" | b"&&");
    let closing = kept[usize::from(is_qualifier)];
    let head = code.at(code.partner(closing).wrapping_sub(1));
    (code.at(closing) == b")" && !is_control(head) && !matches!(head, b"decltype" | b"explicit" | b"requires"))
        || matches!(code.at(kept[0]), b"noexcept" | b"override")
}

/// Whether what starts at `at` is what follows the parameters in a function's definition.
fn begins_body(code: &Code, at: usize) -> bool {
    matches!(code.at(at), b"{" | b":" | b"noexcept" | b"override")
        || (code.at(at) == b"const" && matches!(code.at(at + 1), b"{" | b";" | b"noexcept" | b"override"))
}

/// Whether a macro that begins a statement, and ends before `end`, is all of it.
fn stands_alone(code: &Code, end: usize) -> bool {
    let next = code.get(end);
    (next.sort != Sort::Punctuation && code.begins_line(end)) || (next.text == b"}" && code.at(end - 1) == b")")
}

/// Whether a declaration's type, or a destructor, starts at `at` or after more macros.
fn precedes_type(code: &Code, mut at: usize) -> bool {
    for _ in 0..MOST_IN_A_ROW {
        let word = code.at(at);
        if matches!(word, b"const" | b"volatile") {
            at += 1;
        } else if is_specifier(word) || is_built_in_type(word) || matches!(word, b"~" | b"decltype" | b"namespace") {
            return true;
        } else if !code.is_name(at) {
            return word == b"[" && code.at(at + 1) == b"[";
        } else if looks_like_macro(word) && code.at(at + 1) == b"(" && code.at(code.skip_call(at)) != b":" {
            return code.get(code.skip_call(at)).sort == Sort::Word && !begins_body(code, code.skip_call(at));
        } else {
            let next = code.get(at + 1);
            let is_name =
                next.sort == Sort::Word && !(looks_like_macro(next.text) && is_declarator_end(code.at(at + 2)));
            let is_constructor = next.text == b"(" && matches!(code.at(code.skip_call(at)), b":" | b"=");
            return is_name || is_constructor || matches!(next.text, b"*" | b"&" | b"&&" | b"<" | b"::");
        }
    }
    true
}
