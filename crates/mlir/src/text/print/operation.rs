//! Operations, regions and blocks.

use super::{AttrPrinter, Printer, put_string};
use crate::model::{Attr, AttrKind, Block, Ir, Node, Op, Region, Run, Step, TypeKind, Value};
use cranelift_entity::EntityRef;
use irloom_base::Emit;

/// Longer text is not worth keeping.
const LONGEST_CACHED: usize = 4096;
const CACHE_BYTES: usize = 16 << 20;
const SEEN: (u32, u32) = (1, 0);

/// The text of the types, dictionaries and operation names that one thread has printed.
pub(super) struct Cache {
    /// For each node, and then each operation name, the start and length of its text. Much is printed just once, so
    /// the first time leaves only [`SEEN`].
    places: Vec<(u32, u32)>,
    text: Vec<u8>,
}

impl Cache {
    pub fn new(printer: &Printer<'_>) -> Self {
        let context = &printer.module.context;
        Self { places: vec![(0, 0); context.entries().len() + context.op_names.len()], text: Vec::new() }
    }

    #[inline]
    fn put(&mut self, index: usize, out: &mut Vec<u8>, print: impl FnOnce(&mut Vec<u8>)) {
        match self.places[index] {
            (_, 0) => self.fill(index, out, print),
            (start, len) => out.extend_from_slice(&self.text[Run { start, len }.range()]),
        }
    }

    #[inline(never)]
    fn fill(&mut self, index: usize, out: &mut Vec<u8>, print: impl FnOnce(&mut Vec<u8>)) {
        let start = out.len();
        print(out);
        let is_again = std::mem::replace(&mut self.places[index], SEEN) == SEEN;
        if is_again && out.len() - start <= LONGEST_CACHED && self.text.len() < CACHE_BYTES {
            self.places[index] = (self.text.len() as u32, (out.len() - start) as u32);
            self.text.extend_from_slice(&out[start..]);
        }
    }
}

pub(super) struct OpPrinter<'a, 'm> {
    pub printer: &'a Printer<'m>,
    pub ir: &'a Ir,
    pub cache: &'a mut Cache,
    pub out: &'a mut Vec<u8>,
    /// How many regions are open.
    pub depth: usize,
}

impl OpPrinter<'_, '_> {
    pub fn step(&mut self, step: Step) {
        match step {
            Step::Op(op) => {
                self.indent(self.depth);
                self.head(op);
                if self.ir.regions(op).is_empty() { self.tail(op) } else { self.out.put(" (") }
            }
            Step::Region(region) => self.open(region),
            Step::Block(block) => self.block_header(block),
            Step::EndRegion(_) => {
                self.depth -= 1;
                self.indent(self.depth);
                self.out.push(b'}');
            }
            Step::EndOp(op) => {
                self.out.push(b')');
                self.tail(op);
            }
        }
    }

    fn open(&mut self, region: Region) {
        self.out.put(if self.ir.regions[region.index()].index > 0 { ", {\n" } else { "{\n" });
        self.depth += 1;
    }

    #[inline]
    fn indent(&mut self, depth: usize) {
        self.out.resize(self.out.len() + 2 * depth, b' ');
    }

    #[inline]
    fn node(&mut self, node: impl Into<Node>) {
        let (node, printer) = (node.into(), self.printer);
        self.cache.put(node.index(), self.out, |out| printer.attr_printer(out).node(node));
    }

    #[inline]
    fn list<T>(
        &mut self,
        open: u8,
        items: impl IntoIterator<Item = T>,
        close: u8,
        mut print: impl FnMut(&mut Self, T),
    ) {
        self.out.push(open);
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                self.out.put(", ");
            }
            print(self, item);
        }
        self.out.push(close);
    }

    fn label(&mut self, position: usize) {
        self.out.put("^bb");
        self.out.put_int(position as u32);
    }

    /// Prints all that comes before an operation's regions.
    #[inline]
    pub fn head(&mut self, op: Op) {
        let (ir, names, context) = (self.ir, &self.printer.names, &self.printer.module.context);
        let data = ir.op(op);
        if let Some(first) = ir.results(op).next() {
            names.put_stem(first, self.out);
            if data.results.len > 1 {
                self.out.push(b':');
                self.out.put_int(data.results.len);
            }
            self.out.put(" = ");
        }
        self.cache.put(context.entries().len() + data.name.index(), self.out, |out| {
            put_string(out, context.op_name(data.name))
        });
        self.list(b'(', ir.operands(op), b')', |this, &operand| names.put_use(ir, operand, this.out));
        if data.links != 0 && !ir.successors(op).is_empty() {
            self.list(b'[', ir.successors(op), b']', |this, &block| this.label(ir.block_index(block)));
        }
        if let Some(properties) = data.properties.expand() {
            self.out.put(" <");
            self.node(properties);
            self.out.push(b'>');
        }
    }

    #[inline]
    fn value_type(&mut self, value: Value) {
        self.node(self.ir.value_type(value));
    }

    /// Prints all that comes after an operation's regions.
    #[inline]
    pub fn tail(&mut self, op: Op) {
        let (ir, printer) = (self.ir, self.printer);
        if ir.attributes(op) != Attr::EMPTY_DICTIONARY {
            self.out.push(b' ');
            self.node(ir.attributes(op));
        }
        self.out.put(" : ");
        self.list(b'(', ir.operands(op).iter().copied(), b')', Self::value_type);
        self.out.put(" -> ");
        let is_function = |value| matches!(printer.module.context.ty(ir.value_type(value)), TypeKind::Function { .. });
        match ir.results(op).next() {
            Some(only) if ir.results(op).len() == 1 && !is_function(only) => self.value_type(only),
            _ => self.list(b'(', ir.results(op), b')', Self::value_type),
        }
        if printer.options.locations {
            self.out.put(" loc(");
            if !printer.aliases.put(ir.location(op).into(), self.out) {
                printer.attr_printer(self.out).inner_location(ir.location(op));
            }
            self.out.push(b')');
        }
        self.out.push(b'\n');
    }

    fn block_header(&mut self, block: Block) {
        let (ir, printer) = (self.ir, self.printer);
        let (position, arguments, predecessors) =
            (ir.block_index(block), ir.arguments(block), printer.names.predecessors(block));
        if position == 0 && arguments.is_empty() && predecessors.is_empty() && ir.last_op(block).is_some() {
            return;
        }
        self.indent(self.depth - 1);
        self.label(position);
        if !arguments.is_empty() {
            self.list(b'(', arguments, b')', |this, argument| {
                printer.names.put_stem(argument.value, this.out);
                this.out.put(": ");
                this.value_type(argument.value);
                if printer.options.locations {
                    printer.attr_printer(this.out).argument_location(argument.location);
                }
            });
        }
        match predecessors.len() {
            0 if position == 0 => self.out.put(":"),
            0 => self.out.put(":  // no predecessors"),
            1 => self.out.put(":  // pred:"),
            count => {
                self.out.put(":  // ");
                self.out.put_int(count);
                self.out.put(" preds:");
            }
        }
        match predecessors {
            [] => self.out.push(b'\n'),
            _ => self.list(b' ', predecessors, b'\n', |this, &position| this.label(position as usize)),
        }
    }
}

impl AttrPrinter<'_> {
    /// MLIR spells out the location of an argument, even though it defines an alias for it.
    fn argument_location(&mut self, attr: Attr) {
        self.put(" loc(");
        match self.context.attr(attr) {
            AttrKind::Location(location) => self.location(location),
            _ => self.node(attr),
        }
        self.put(")");
    }
}
