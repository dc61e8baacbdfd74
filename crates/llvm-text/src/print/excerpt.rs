//! Parts of a module, as its whole text shows them.

use super::PrintOptions;
use super::function::Locals;
use super::numbering::{Numbering, in_text_order};
use super::printer::Printer;
use irloom_base::parallel::lock;
use irloom_llvm_ir::{
    Attribute, BlockId, Body, CallingConvention, ConstId, Field, GlobalId, InstId, Module, NodeId, Record, TypeId,
    Value,
};
use std::sync::Mutex;

/// A part of a module. One within a function comes after the id of that.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Excerpt<'a> {
    /// A type. A named struct is just its name.
    Type(TypeId),
    /// A constant, with its type.
    Constant(ConstId),
    /// An attribute.
    Attribute(&'a Attribute),
    /// A calling convention, which is empty for that of C.
    Convention(CallingConvention),
    /// `@name`
    GlobalName(GlobalId),
    /// The whole of a variable, function, alias or ifunc.
    Global(GlobalId),
    /// `!N = …`
    Node(NodeId),
    /// The value of a field of a debug-info node, which is empty if it has no such field.
    Field(NodeId, Field),
    /// An operand, without its type.
    Value(GlobalId, Value),
    /// An instruction, with its name and attachments.
    Inst(GlobalId, InstId),
    /// A debug record.
    Record(GlobalId, Record),
    /// A block, with its label and its instructions.
    Block(GlobalId, BlockId),
}

/// Prints parts of one module in full. It holds until that changes, and is quickest for one function at a time.
///
/// The default has surveyed nothing. It does for types, attributes and fields, unless they name something numbered.
#[derive(Default)]
pub struct Excerpts {
    numbering: Numbering,
    locals: Mutex<Locals>,
}

impl Excerpts {
    /// Surveys `module`, to give its parts the numbers that they have in the whole text.
    pub fn new(module: &Module) -> Self {
        Self { numbering: Numbering::new(module, &in_text_order(module)), locals: Mutex::default() }
    }

    /// The text of a part of `module`, with no space around it.
    pub fn text(&self, module: &Module, excerpt: Excerpt<'_>) -> String {
        let options = PrintOptions::default();
        let mut printer = Printer::new(module, &self.numbering, &options);
        printer.out.reserve(64);
        match excerpt {
            Excerpt::Type(ty) => printer.ty(ty),
            Excerpt::Constant(constant) => printer.typed_constant(constant),
            Excerpt::Attribute(attribute) => printer.attributes([attribute].into_iter(), false),
            Excerpt::Convention(convention) => printer.convention(convention),
            Excerpt::GlobalName(global) => printer.global_name(global),
            Excerpt::Global(global) => printer.global(global, super::Stretch::WHOLE),
            Excerpt::Node(node) => printer.node_definition(node),
            Excerpt::Field(node, field) => {
                let node = module.metadata.get(node);
                node.kind.schema().get(field).into_iter().for_each(|spec| printer.field(node, spec));
            }
            Excerpt::Value(function, value) => {
                self.within(&mut printer, function, |printer, body| printer.value(body, value));
            }
            Excerpt::Inst(function, inst) => {
                self.within(&mut printer, function, |printer, body| printer.lone_statement(body, inst));
            }
            Excerpt::Record(function, record) => {
                self.within(&mut printer, function, |printer, body| printer.record(body, record));
            }
            Excerpt::Block(function, block) => {
                self.within(&mut printer, function, |printer, body| printer.lone_block(body, block));
            }
        }
        let mut text = printer.out;
        text.truncate(text.trim_ascii_end().len());
        text.drain(..text.len() - text.trim_ascii_start().len());
        String::from_utf8(text).expect("the printer escapes all but ASCII")
    }

    fn within(&self, printer: &mut Printer<'_>, function: GlobalId, part: impl FnOnce(&mut Printer<'_>, &Body)) {
        let Some(body) = printer.module[function].body() else { return };
        printer.locals = std::mem::take(&mut lock(&self.locals));
        printer.locals.enter(printer.module, function, body);
        part(printer, body);
        *lock(&self.locals) = std::mem::take(&mut printer.locals);
    }
}

impl Printer<'_> {
    fn lone_statement(&mut self, body: &Body, inst: InstId) {
        self.statement(body, inst, body.attachments(inst).iter().copied());
    }

    fn lone_block(&mut self, body: &Body, block: BlockId) {
        self.label(body, block, &[]);
        for inst in body[block].insts() {
            for &record in body.records_before(inst) {
                self.put("    ");
                self.record(body, record);
                self.put("\n");
            }
            self.put("  ");
            self.lone_statement(body, inst);
            self.put("\n");
        }
    }
}
