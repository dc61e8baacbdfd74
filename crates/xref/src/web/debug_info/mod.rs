//! From a line of IR or assembly to the lines of source that it came from.

mod dwarf;
mod text;

use super::view::View;
use crate::Language;
use memchr::memmem;
use text::Walk;

/// A place in a source file, as debug info names it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Location {
    pub directory: Vec<u8>,
    pub file: Vec<u8>,
    pub line: u32,
    pub function: Option<Vec<u8>>,
}

/// Whether any line may have a location.
pub fn is_in_text(language: Language, is_binary: bool, text: &[u8]) -> bool {
    let sign = match language {
        Language::Llvm => "!dbg",
        Language::Mlir => "loc(\"",
        Language::Amdgpu if is_binary => ".debug_line",
        Language::Amdgpu => ".file",
        _ => return false,
    };
    memmem::find(text, sign.as_bytes()).is_some()
}

/// Whether a line looks as if it had one, by its own text.
pub fn is_on_line(view: &View, line: &[u8]) -> bool {
    let has = |sign: &str| memmem::find(line, sign.as_bytes()).is_some();
    match view.language {
        Language::Llvm => has("!dbg !") || has("#dbg_"),
        Language::Mlir => has(" loc(") && !has(" loc(unknown)"),
        _ if view.is_binary => dwarf::is_code(line),
        _ => text::is_loc_directive(line),
    }
}

/// Where a line came from, and then each place into which that was inlined.
pub fn locations(view: &View, line: u32) -> Vec<Location> {
    let Some(line) = view.line(line) else { return Vec::new() };
    let (module, _) = view.member_at(line.start);
    let (text, mut walk) = (view.text(), Walk::new(&view.text()[module]));
    match view.language {
        Language::Llvm => walk.llvm(&text[line]),
        Language::Mlir => walk.mlir(&text[line], false),
        Language::Amdgpu if view.is_binary => return dwarf::locations(view, line).unwrap_or_default(),
        Language::Amdgpu => {
            let function = view.function_at(view.spot(line.start as u32).line);
            walk.amdgpu(
                &text[function.map_or(line.start, |name| name.at.span.start as usize).min(line.start)..line.end],
            )
        }
        _ => None,
    };
    walk.found.dedup();
    walk.found
}
