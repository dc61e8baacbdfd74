//! Parts of a module as text, for messages.

use super::PrintOptions;
use super::function::Locals;
use super::numbering::{Numbering, in_text_order};
use super::printer::{Printer, put_name};
use irloom_llvm_ir::{Body, ConstId, GlobalId, InstId, Module, NodeId, Record, TypeId, Value};

/// Longer descriptions are cut short.
const LONGEST: usize = 400;

/// The text on one line. The printer escapes all but ASCII.
fn one_line(text: &[u8]) -> String {
    let shown = String::from_utf8_lossy(&text[..text.len().min(LONGEST)]);
    shown.lines().map(str::trim_start).collect::<Vec<_>>().join(" ") + if text.len() > LONGEST { "…" } else { "" }
}

/// A name without its sigil, in quotes if it needs them.
pub fn describe_name(name: &[u8]) -> String {
    let mut out = Vec::new();
    put_name(&mut out, &name[..name.len().min(LONGEST + 1)]);
    one_line(&out)
}

/// A type. This needs no survey of the module, so a struct with no name is `%<numbered>`.
pub fn describe_type(module: &Module, ty: TypeId) -> String {
    let (numbering, options) = Default::default();
    let mut printer = Printer::new(module, &numbering, &options);
    printer.ty(ty);
    one_line(&printer.out)
}

/// Shows parts of a module on one line, with the numbers that they have in the whole text.
///
/// Making one surveys the module. After that, asking about one function at a time is quickest.
pub struct Describer<'m> {
    module: &'m Module,
    numbering: Numbering,
    locals: Option<(GlobalId, Locals)>,
}

impl<'m> Describer<'m> {
    /// For `module`.
    pub fn new(module: &'m Module) -> Self {
        Self { module, numbering: Numbering::new(module, &in_text_order(module)), locals: None }
    }

    fn with_printer(&self, part: impl FnOnce(&mut Printer<'_>)) -> String {
        let options = PrintOptions::default();
        let mut printer = Printer::new(self.module, &self.numbering, &options);
        part(&mut printer);
        one_line(&printer.out)
    }

    fn in_function(&mut self, function: GlobalId, part: impl FnOnce(&mut Printer<'_>, &Body)) -> String {
        let Some(body) = self.module[function].body() else { return String::new() };
        let (numbered, mut locals) =
            self.locals.take().map_or_else(Default::default, |(id, locals)| (Some(id), locals));
        if numbered != Some(function) {
            locals.enter(body);
        }
        let text = self.with_printer(|printer| {
            std::mem::swap(&mut printer.locals, &mut locals);
            part(printer, body);
            std::mem::swap(&mut printer.locals, &mut locals);
        });
        self.locals = Some((function, locals));
        text
    }

    /// `@name`
    pub fn global(&self, global: GlobalId) -> String {
        self.with_printer(|printer| printer.global_name(global))
    }

    /// A constant, with its type.
    pub fn constant(&self, constant: ConstId) -> String {
        self.with_printer(|printer| printer.typed_constant(constant))
    }

    /// `!N = …`
    pub fn node(&self, node: NodeId) -> String {
        self.with_printer(|printer| printer.node_definition(node))
    }

    /// An operand within `function`, without its type.
    pub fn value(&mut self, function: GlobalId, value: Value) -> String {
        self.in_function(function, |printer, body| printer.value(body, value))
    }

    /// An instruction of `function`, with its name and attachments.
    pub fn inst(&mut self, function: GlobalId, inst: InstId) -> String {
        self.in_function(function, |printer, body| {
            printer.statement(body, inst, body.attachments(inst).iter().copied())
        })
    }

    /// A debug record of `function`.
    pub fn record(&mut self, function: GlobalId, record: Record) -> String {
        self.in_function(function, |printer, body| printer.record(body, record))
    }
}
