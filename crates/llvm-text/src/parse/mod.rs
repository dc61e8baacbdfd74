//! Text to model.
//!
//! The text is cut into chunks at top-level entities, and threads read the chunks side by side into one module.
//! Whatever needs the whole file, such as finding names that nothing defines, waits for the linking step.

mod attribute;
mod call;
#[cfg(test)]
mod chunk_tests;
mod constant;
mod cursor;
mod debug_info;
mod entity;
mod escapes;
mod exception;
mod expression;
mod fragment;
mod function;
mod global;
mod inst;
mod lexemes;
mod link;
mod locals;
mod metadata;
mod number;
mod output;
mod parser;
mod patterns;
mod shared;
mod shortcuts;
mod split;
mod summary;
mod types;
mod use_order;

pub use fragment::{parse_attributes, parse_constant, parse_type};
pub(crate) use global::can_stand_without_type;
pub use lexemes::Lexemes;

use irloom_base::{BYTE_ORDER_MARK, Diagnostic, limits, parallel};
use irloom_llvm_ir::{Global, Module, Opcode, TypeId, Types};
use irloom_llvm_upgrade::OldForm;
use link::Linker;
use output::{AllGlobals, Output};
use parser::Parser;
use shared::Shared;
use std::sync::Mutex;

/// How to read text.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Accept just what LLVM 22 accepts, rather than the syntax of every release.
    pub strict: bool,
}

impl Options {
    /// Sets [`strict`](Self::strict).
    pub const fn strict(self, strict: bool) -> Self {
        Self { strict }
    }
}

/// A module, and what was wrong with its text.
#[derive(Debug)]
pub struct Parsed {
    /// All that could be read, upgraded to LLVM 22. It can be verified and printed even after errors.
    pub module: Module,
    /// The errors, and a note if the syntax is that of an older release.
    pub diagnostics: Vec<Diagnostic>,
}

/// Reads a module. It does not verify it.
pub fn parse(text: &[u8], options: Options) -> Parsed {
    parse_in_chunks(text, options, split::CHUNK_BYTES)
}

pub(crate) fn parse_in_chunks(text: &[u8], options: Options, mut chunk_bytes: usize) -> Parsed {
    if text.len() >= limits::TEXT_BYTES - 64 {
        let error = Diagnostic::error("too-large", "irloom reads text of up to 4 GiB");
        return Parsed { module: Module::default(), diagnostics: vec![error] };
    }
    let start = if text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
    let (mut has_old_calls, mut late_settings) = (false, Vec::new());
    // Each guess that turns out wrong costs one more reading, and is not made again.
    loop {
        let mut linker = Linker::new(text, options);
        let head = Parser::new(text, &linker.module, &Shared::new(options, false, 0)).head(start);
        let split = split::Chunks { text, start: head.end, size: chunk_bytes };
        linker.set_target(head, &late_settings);

        let shared = Shared::new(options, has_old_calls, split::guess_node_numbers(text));
        let read = |module: &Module| read_chunks(module, &shared, split);
        let (mut chunks, globals) =
            if split.count() > 1 { linker.module.fill_in_parallel(read) } else { read(&linker.module) };

        if chunks.windows(2).any(|pair| pair[0].end != pair[1].start) {
            chunk_bytes = usize::MAX;
        } else if late_settings.is_empty() && chunks.iter().any(|chunk| !chunk.settings.is_empty()) {
            late_settings = chunks.iter_mut().flat_map(|chunk| chunk.settings.drain(..)).collect();
        } else if !has_old_calls && !options.strict && shows_old_calls(&chunks, &globals, &linker.module.types) {
            has_old_calls = true;
        } else {
            return linker.link(&shared, chunks, globals);
        }
    }
}

fn read_chunks(module: &Module, shared: &Shared, split: split::Chunks<'_>) -> (Vec<Output>, Vec<Global>) {
    let globals = Mutex::new(AllGlobals::default());
    let read = |parser: &mut Parser<'_>, chunk| {
        let mut output = parser.chunk(split, chunk);
        let own = output.as_mut().map(|output| std::mem::take(&mut output.globals));
        parallel::lock(&globals).add(chunk, own.unwrap_or_default());
        output
    };
    let chunks = parallel::map(0..split.count(), || Parser::new(split.text, module, shared), read);
    (chunks.into_iter().flatten().collect(), std::mem::take(&mut parallel::lock(&globals).in_order))
}

/// Whether `call T (…)* @f` names the type of the callee, as it did before LLVM 3.7, or that of the result.
fn shows_old_calls(chunks: &[Output], globals: &[Global], types: &Types) -> bool {
    let calls = || chunks.iter().flat_map(|chunk| &chunk.doubtful_calls);
    if calls().next().is_none() {
        return false;
    }
    let declared: rustc_hash::FxHashMap<_, _> =
        globals.iter().map(|global| (Some(global.address()), global.value_type)).collect();
    let is_as_old = |&(form, _): &(OldForm, usize)| form.last_release() <= OldForm::CalleePointerType.last_release();
    if calls().any(|(callee, ty)| declared.get(callee) == Some(ty))
        || chunks.iter().flat_map(|chunk| &chunk.old_forms).any(is_as_old)
    {
        return true;
    }
    // With no old form, a `load` or `getelementptr` has the type that came with LLVM 3.7.
    let mut insts = globals.iter().filter_map(|global| global.body()).flat_map(|body| body.insts());
    let is_newer = insts.any(|(_, inst)| matches!(inst.opcode, Opcode::Load | Opcode::GetElementPtr));
    // Varargs were the reason to write the callee's type, and few functions return a pointer to such a function.
    let returns_pointer = |ty: &TypeId| types.function_parts(*ty).is_some_and(|parts| types.is_ptr(parts.0));
    let is_variadic = |ty: TypeId| types.function_parts(ty).is_some_and(|parts| parts.2);
    !is_newer && calls().all(|(callee, ty)| is_variadic(*ty) && !declared.get(callee).is_some_and(returns_pointer))
}
