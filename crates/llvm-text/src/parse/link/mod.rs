//! Putting the chunks together, in order, and resolving what they name.

mod addresses;
mod globals;
mod intrinsics;
mod nodes;
mod summary;
mod types;

use super::cursor::Cursor;
use super::output::{Output, Setting};
use super::parser::Name;
use super::shared::Shared;
use super::{Options, Parsed};
use irloom_base::{Diagnostic, Span};
use irloom_llvm_ir::layout::DataLayout;
use irloom_llvm_ir::{Global, GlobalId, Module, Origin, StringId, Triple, Value};
use irloom_llvm_upgrade as upgrade;
use rustc_hash::FxHashMap;
use std::fmt::Display;

pub struct Linker<'t> {
    cursor: Cursor<'t>,
    options: Options,
    pub module: Module,
    diagnostics: Vec<Diagnostic>,
    numbered_globals: FxHashMap<u32, GlobalId>,
    /// The data layout that the module ends up with. The text is read under the one that it gives.
    upgraded_layout: Option<DataLayout>,
}

impl<'t> Linker<'t> {
    pub fn new(text: &'t [u8], options: Options) -> Self {
        Self {
            cursor: Cursor { text, pos: 0 },
            options,
            module: Module::default(),
            diagnostics: Vec::new(),
            numbered_globals: FxHashMap::default(),
            upgraded_layout: None,
        }
    }

    fn report(&mut self, offset: usize, code: &'static str, message: impl Display) {
        self.diagnostics.push(Diagnostic::error(code, message.to_string()).at(self.cursor.token_span(offset)));
    }

    /// Adds another place to the error that was reported last.
    fn explain(&mut self, origin: Origin, message: &str) {
        if let Some(place) = origin.span()
            && let Some(last) = self.diagnostics.pop()
        {
            self.diagnostics.push(last.with_label(self.cursor.token_span(place.start as usize), message));
        }
    }

    fn redefinition(&mut self, origin: Origin, what: impl Display, first: Origin) {
        self.report(offset(origin), "redefinition", format_args!("{what} is defined twice"));
        self.explain(first, "first defined here");
    }

    fn find_global(&self, name: Name<StringId>) -> Option<GlobalId> {
        match name {
            Name::Text(text) => self.module.global_named(text),
            Name::Number(number) => self.numbered_globals.get(&number).copied(),
        }
    }

    fn spell(&self, name: Name<StringId>) -> String {
        name.spelled(&self.module).to_string()
    }

    /// Takes the source file and the target, which the rest of the text depends on.
    pub fn set_target(&mut self, head: Output, late_settings: &[(Setting, Vec<u8>, usize)]) {
        self.diagnostics = head.diagnostics;
        let mut layout = (&[][..], 0);
        for (setting, value, at) in head.settings.iter().chain(late_settings) {
            match setting {
                Setting::SourceFilename => self.module.source_filename = Some(value.clone()),
                Setting::Triple => self.module.triple = Triple { text: value.clone(), origin: Origin::at(*at) },
                Setting::DataLayout => layout = (value, *at),
            }
        }
        match DataLayout::parse(layout.0) {
            Ok(layout) => self.module.data_layout = layout,
            Err(why) => self.report(layout.1, "data-layout", format_args!("the data layout is malformed: {why}")),
        }
        self.upgraded_layout = upgrade::data_layout(&self.module.data_layout, &self.module.triple);
    }

    pub fn link(mut self, shared: &Shared, mut chunks: Vec<Output>, globals: Vec<Global>) -> Parsed {
        let module = &mut self.module;
        if [shared.node_count(), module.constants.count(), module.strings.count()]
            .iter()
            .any(|&count| count >= Value::LIMIT)
        {
            let error =
                Diagnostic::error("too-large", "the module has more than 268 million nodes, constants or strings");
            return Parsed { module: Module::default(), diagnostics: vec![error] };
        }
        let (mut old_forms, mut old_fields) = (Vec::new(), Vec::new());
        for chunk in &mut chunks {
            self.diagnostics.append(&mut chunk.diagnostics);
            module.inline_asm.append(&mut chunk.inline_asm);
            module.use_list_orders.append(&mut chunk.use_list_orders);
            module.summary.entries.append(&mut chunk.summary);
            old_forms.extend(chunk.old_forms.iter().map(|&(form, at)| (form, Some(Span::at(at as u32)))));
            old_fields.append(&mut chunk.old_fields);
        }
        self.check_types(shared);
        self.add_globals(&mut chunks, globals);
        self.add_nodes(shared, &mut chunks);
        let undeclared = self.resolve_addresses(&chunks);
        self.check_use_list_orders(&mut chunks);
        self.check_debug_formats(&chunks);
        self.check_summary();

        let declared = self.module.globals().len();
        self.declare_intrinsics(undeclared);
        let implicit_declarations = self.module.globals().len() - declared;
        let is_before =
            |release| old_forms.iter().any(|(form, _): &(upgrade::OldForm, _)| form.last_release() < release);
        let has_old_expressions = is_before(upgrade::Release(4, 0)) || !old_fields.is_empty();
        if has_old_expressions {
            upgrade::textual_expressions(&mut self.module);
        }
        upgrade::debug_fields(&mut self.module, &old_fields);
        self.module.merge_equal_nodes();
        if let Some(layout) = self.upgraded_layout {
            self.module.data_layout = layout;
        }
        self.diagnostics.extend(upgrade::module(
            &mut self.module,
            upgrade::Reading {
                is_strict: self.options.strict,
                implicit_declarations,
                has_old_expressions,
                is_from_old_release: !old_forms.is_empty(),
            },
        ));
        self.diagnostics.extend(upgrade::era_note(&old_forms));
        Parsed { module: self.module, diagnostics: self.diagnostics }
    }
}

fn offset(origin: Origin) -> usize {
    origin.span().map_or(0, |span| span.start as usize)
}
