//! Symbols as their source language spells them.

use super::text::Describer;
use super::{GlobalId, Module, Type};
use crate::{Diagnostic, Report};
use cpp_demangle::{DemangleOptions, Symbol};
use std::fmt::{self, Write};

/// A short symbol can stand for a name of exponential length. This is where `rustc_demangle` gives up too.
const LONGEST_NAME: usize = 1_000_000;
/// How many functions a message lists.
const LISTED: usize = 20;

struct Bounded(String);

impl Write for Bounded {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        if self.0.len() + text.len() > LONGEST_NAME { Err(fmt::Error) } else { self.0.write_str(text) }
    }
}

/// The source name of a Rust symbol, without its hash, or of a C++ symbol of the Itanium ABI. Any other has none.
///
/// ```
/// use irloom::llvm::demangle;
///
/// assert_eq!(demangle("_ZN4loom5weaveEi").as_deref(), Some("loom::weave(int)"));
/// assert_eq!(demangle("main"), None);
/// ```
pub fn demangle(symbol: impl AsRef<[u8]>) -> Option<String> {
    demangle_with(symbol.as_ref(), &DemangleOptions::new())
}

/// Like [`demangle`], without a function's parameters and return type.
///
/// ```
/// assert_eq!(irloom::llvm::demangle_path("_ZN4loom5weaveEi").as_deref(), Some("loom::weave"));
/// ```
pub fn demangle_path(symbol: impl AsRef<[u8]>) -> Option<String> {
    demangle_with(symbol.as_ref(), &DemangleOptions::new().no_params().no_return_type())
}

fn demangle_with(symbol: &[u8], options: &DemangleOptions) -> Option<String> {
    // LLVM marks with this byte a name that is to get no prefix from the platform.
    let symbol = str::from_utf8(symbol.strip_prefix(b"\x01").unwrap_or(symbol)).ok()?;
    // Both demanglers take more than symbols: one would read `f` as `float`.
    if !["_Z", "__Z", "_R", "__R"].iter().any(|prefix| symbol.starts_with(prefix)) {
        return None;
    }
    let mut name = Bounded(String::new());
    match rustc_demangle::try_demangle(symbol) {
        Ok(rust) => write!(name, "{rust:#}").ok()?,
        Err(_) => Symbol::new(symbol).ok()?.structured_demangle(&mut name, options).ok()?,
    }
    Some(name.0)
}

/// The function that `module` defines under `name`, or the alias or ifunc that stands for one.
///
/// `name` is a symbol, or its spelling in text, such as `@0` or `@"a\FF"`, or else what [`demangle`] makes of
/// one, with or without its parameters and return type. Spaces do not count. The error is `no-function`, or
/// `ambiguous-function` with the symbols that fit.
pub fn find_function(module: &Module, name: impl AsRef<[u8]>) -> Result<GlobalId, Report> {
    let (symbol, name) = (name.as_ref(), String::from_utf8_lossy(name.as_ref()));
    let bare = symbol.strip_prefix(b"@").unwrap_or(symbol);
    let spelled = || {
        // Only a number or a name in quotes is spelled otherwise than it is kept.
        let describer = matches!(bare.first()?, b'"' | b'0'..=b'9').then(|| Describer::new(module))?;
        module.globals().map(|(id, _)| id).find(|&id| describer.global(id).as_bytes().strip_prefix(b"@") == Some(bare))
    };
    let is_function = |&id: &GlobalId| matches!(module.types[module[id].value_type], Type::Function { .. });
    let short = DemangleOptions::new().no_params().no_return_type();
    // Demanglers disagree on spaces, as in `> >`.
    let is_wanted =
        |found: String| found.bytes().filter(|&byte| byte != b' ').eq(name.bytes().filter(|&byte| byte != b' '));
    let fits = |&id: &GlobalId| {
        [&DemangleOptions::new(), &short].iter().any(|how| demangle_with(module.name(id), how).is_some_and(is_wanted))
    };
    let named: Vec<_> =
        match module.find_global(symbol).or_else(|| module.find_global(bare)).or_else(spelled).filter(is_function) {
            Some(id) => vec![id],
            None => module.globals().map(|(id, _)| id).filter(is_function).filter(fits).collect(),
        };
    let defined: Vec<_> = named.iter().copied().filter(|&id| !module[id].is_declaration()).collect();
    let error = match defined[..] {
        [id] => return Ok(id),
        [] if named.is_empty() => Diagnostic::error("no-function", format!("no function is called `{name}`"))
            .with_help("`irloom info` lists the symbols"),
        [] => Diagnostic::error("no-function", format!("`{name}` is declared here, but not defined")),
        _ => {
            let message = format!("{} functions are called `{name}`; choose one by its symbol", defined.len());
            let symbols = defined.iter().take(LISTED).map(|&id| module.name(id));
            let lines = symbols.map(|symbol| {
                format!("{} is `{}`", String::from_utf8_lossy(symbol), demangle(symbol).unwrap_or_default())
            });
            lines.fold(Diagnostic::error("ambiguous-function", message), Diagnostic::with_help)
        }
    };
    Err(error.into())
}
