//! The reserved words of C, C++ and Rust.

use crate::Language;

pub fn is_keyword(language: Language, word: &[u8]) -> bool {
    match language {
        Language::Rust => is_rust_keyword(word),
        Language::C => is_c_keyword(word) || is_built_in_type(word),
        _ => is_c_keyword(word) || is_built_in_type(word) || is_cxx_keyword(word),
    }
}

#[rustfmt::skip]
pub fn is_built_in_type(word: &[u8]) -> bool {
    matches!(
        word,
        b"auto" | b"bool" | b"char" | b"double" | b"float" | b"int" | b"long" | b"short" | b"signed" | b"unsigned" |
        b"void" | b"_Bool"
    )
}

/// Whether a word can stand in a declaration before its type.
#[rustfmt::skip]
pub fn is_specifier(word: &[u8]) -> bool {
    matches!(
        word,
        b"class" | b"const" | b"consteval" | b"constexpr" | b"constinit" | b"enum" | b"explicit" | b"extern" |
        b"friend" | b"inline" | b"mutable" | b"register" | b"static" | b"struct" | b"template" | b"thread_local" |
        b"typedef" | b"typename" | b"union" | b"using" | b"virtual" | b"volatile"
    )
}

#[rustfmt::skip]
fn is_c_keyword(word: &[u8]) -> bool {
    matches!(
        word,
        b"break" | b"case" | b"const" | b"continue" | b"default" | b"do" | b"else" | b"enum" | b"extern" | b"false" |
        b"for" | b"goto" | b"if" | b"inline" | b"register" | b"return" | b"sizeof" | b"static" | b"struct" |
        b"switch" | b"true" | b"typedef" | b"union" | b"volatile" | b"while"
    )
}

#[rustfmt::skip]
fn is_cxx_keyword(word: &[u8]) -> bool {
    matches!(
        word,
        b"alignas" | b"alignof" | b"and" | b"catch" | b"class" | b"co_await" | b"co_return" | b"co_yield" |
        b"concept" | b"const_cast" | b"consteval" | b"constexpr" | b"constinit" | b"decltype" | b"delete" |
        b"dynamic_cast" | b"explicit" | b"friend" | b"mutable" | b"namespace" | b"new" | b"noexcept" | b"not" |
        b"nullptr" | b"operator" | b"or" | b"private" | b"protected" | b"public" | b"reinterpret_cast" | b"requires" |
        b"static_assert" | b"static_cast" | b"template" | b"this" | b"thread_local" | b"throw" | b"try" | b"typeid" |
        b"typename" | b"using" | b"virtual"
    )
}

#[rustfmt::skip]
fn is_rust_keyword(word: &[u8]) -> bool {
    matches!(
        word,
        b"Self" | b"_" | b"as" | b"async" | b"await" | b"break" | b"const" | b"continue" | b"crate" | b"dyn" |
        b"else" | b"enum" | b"extern" | b"false" | b"fn" | b"for" | b"if" | b"impl" | b"in" | b"let" | b"loop" |
        b"match" | b"mod" | b"move" | b"mut" | b"pub" | b"ref" | b"return" | b"self" | b"static" | b"struct" |
        b"super" | b"trait" | b"true" | b"type" | b"unsafe" | b"use" | b"where" | b"while"
    )
}

/// Whether a word is a compiler's annotation of a declaration, which says nothing of what is declared.
#[rustfmt::skip]
pub fn is_annotation(word: &[u8]) -> bool {
    matches!(
        word,
        b"_Alignas" | b"_Complex" | b"_Nonnull" | b"_Noreturn" | b"_Nullable" | b"_Pragma" | b"_Thread_local" |
        b"__asm" | b"__asm__" | b"__attribute" | b"__attribute__" | b"__cdecl" | b"__const" | b"__constant" |
        b"__constant__" | b"__declspec" | b"__device__" | b"__extension__" | b"__fastcall" | b"__forceinline" |
        b"__forceinline__" | b"__generic" | b"__global" | b"__global__" | b"__host__" | b"__inline" | b"__inline__" |
        b"__kernel" | b"__launch_bounds__" | b"__local" | b"__managed__" | b"__noinline__" | b"__private" |
        b"__read_only" | b"__restrict" | b"__restrict__" | b"__shared__" | b"__stdcall" | b"__thread" |
        b"__volatile__" | b"__write_only" | b"alignas" | b"asm" | b"restrict"
    )
}

/// Whether a word begins a statement that has a head in parentheses.
pub fn is_control(word: &[u8]) -> bool {
    matches!(word, b"if" | b"for" | b"while" | b"switch" | b"constexpr")
}

/// Whether a word makes a type of what follows it in parentheses.
pub fn is_type_operator(word: &[u8]) -> bool {
    matches!(word, b"typeof" | b"__typeof" | b"__typeof__" | b"__decltype" | b"_Atomic")
}
