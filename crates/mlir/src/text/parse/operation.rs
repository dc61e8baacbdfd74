//! Operations.

use super::late::{LateLocation, Located};
use super::scope::{Name, Scope};
use super::{Aliases, AttrParser, Memory};
use crate::model::{
    Attr, AttrKind, Block, Context, Ir, OpData, OpName, Owner, Region, Run, Str, Type, Value, ValueData, lock_soon,
    rules,
};
use crate::text::lexer::{Lexer, Parsed, quoted, starts_word};
use cranelift_entity::EntityRef;
use irloom_base::{Diagnostic, Span};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::sync::{Arc, Mutex};

/// What all the threads of one parse use in turn.
pub(super) type Shared<'m, 't> = Mutex<(&'m mut Context, Memory<'t>)>;

/// All that follows an operation's operands, successors and regions, but for its location.
#[derive(Clone, Copy)]
struct Tail {
    properties: Option<Attr>,
    attributes: Attr,
    /// Both lie in [`Caches::types`].
    inputs: Run,
    results: Run,
}

/// What one thread has read before. Most operations differ from some earlier one only in their values, so their
/// names and tails are found here by their text, and the shared context is not needed.
#[derive(Default)]
pub(super) struct Caches<'t> {
    names: FxHashMap<&'t [u8], OpName>,
    tails: FxHashMap<(OpName, &'t [u8]), Tail>,
    types: Vec<Type>,
    pub scope: Scope<'t>,
}

pub(super) struct OpParser<'a, 'm, 't> {
    pub lex: Lexer<'t>,
    pub ir: &'a mut Ir,
    pub shared: &'a Shared<'m, 't>,
    pub aliases: Arc<Aliases<'t>>,
    pub caches: &'a mut Caches<'t>,
    /// The results and operands of the operations that are being read, innermost last.
    pub names: Vec<Name>,
    pub late_locations: Vec<LateLocation>,
    /// The file in the locations that the text leaves out.
    pub file_name: Option<Str>,
    pub errors: Vec<Diagnostic>,
    /// Stands for values that are undefined, or not defined yet.
    pub missing_value: Value,
    /// Whether to give up at the first error.
    pub speculative: bool,
    /// Whether the rest of the text is not to be read.
    pub stopped: bool,
}

/// A line that is longer is not worth remembering.
const LONGEST_CACHED_TAIL: usize = 2048;
/// A larger table would miss the processor's cache, which costs as much as reading a tail again.
const MOST_CACHED_TAILS: usize = 7 << 10;

impl<'a, 'm, 't> OpParser<'a, 'm, 't> {
    pub fn new(
        lex: Lexer<'t>,
        ir: &'a mut Ir,
        shared: &'a Shared<'m, 't>,
        aliases: Arc<Aliases<'t>>,
        caches: &'a mut Caches<'t>,
    ) -> Self {
        let missing_value = Value::new(ir.values.len());
        ir.values.push(ValueData::new(Type::NONE, Owner::Block(Ir::TOP)));
        let (names, late_locations, file_name, errors, speculative, stopped) = Default::default();
        Self {
            lex,
            ir,
            shared,
            aliases,
            caches,
            names,
            late_locations,
            file_name,
            errors,
            missing_value,
            speculative,
            stopped,
        }
    }

    pub fn with_context<T>(&mut self, read: impl FnOnce(&mut AttrParser<'_, 't>) -> T) -> T {
        let (context, memory) = &mut *lock_soon(self.shared);
        let mut parser = AttrParser::new(self.lex, context, &self.aliases, memory);
        let result = read(&mut parser);
        self.lex = parser.lex;
        result
    }

    #[cold]
    pub fn report(&mut self, error: Diagnostic) {
        if !self.stopped {
            self.stopped = self.speculative || error.code == "nesting";
            self.errors.push(error);
        }
    }

    /// Reads an operation onto the end of `block`, and goes on to the next if it has an error.
    pub fn operation(&mut self, block: Block) {
        let (start, first_name) = (self.lex.start(), self.names.len());
        let mut result_names = 0;
        let outcome = self.result_names(&mut result_names).and_then(|()| match self.lex.peek() {
            b'"' => self.generic_operation(block, start, first_name),
            _ => self.custom_operation(block, start, result_names),
        });
        if let Err(error) = outcome {
            self.names.truncate(first_name + result_names);
            self.recover(*error, block, start, first_name);
        }
        self.names.truncate(first_name);
    }

    #[inline]
    pub fn value_name(&mut self) -> Parsed<Name> {
        if self.lex.peek() != b'%' {
            return Err(self.lex.expected("a value"));
        }
        let start = self.lex.pos;
        self.lex.name_after_sigil()?;
        Ok(Name {
            key: self.caches.scope.key(self.lex.text, start + 1, self.lex.pos),
            span: Span::new(start, self.lex.pos),
            number: 0,
        })
    }

    #[inline]
    fn result_names(&mut self, count: &mut usize) -> Parsed<()> {
        let mut more = self.lex.byte() == b'%';
        while more {
            let name = self.value_name()?;
            let number = if self.lex.eat(b':') { self.lex.integer()? } else { 1 };
            if number == 0 {
                return Err(self.lex.error(
                    name.span.start as usize,
                    "result-count",
                    "a name stands for at least one result",
                ));
            }
            self.names.push(Name { number, ..name });
            *count += 1;
            more = self.lex.more(b'=')?;
        }
        Ok(())
    }

    #[inline]
    fn op_name(&mut self) -> Parsed<OpName> {
        let start = self.lex.pos;
        let raw = self.lex.raw_string()?;
        if let Some(&name) = self.caches.names.get(raw) {
            return Ok(name);
        }
        self.lex.pos = start;
        let full_name = self.lex.string()?;
        if !rules::is_op_name(&full_name) {
            return Err(self.lex.error(start, "syntax", rules::OP_NAME));
        }
        let name = self.with_context(|parser| parser.context.add_op_name(full_name));
        self.caches.names.insert(raw, name);
        Ok(name)
    }

    fn generic_operation(&mut self, block: Block, start: usize, first_name: usize) -> Parsed<()> {
        let (name_start, name, first_operand) = (self.lex.pos, self.op_name()?, self.names.len());
        self.lex.expect(b'(')?;
        let mut more = !self.lex.eat(b')');
        while more {
            let mut operand = self.value_name()?;
            if self.lex.byte() == b'#' {
                self.lex.pos += 1;
                operand.number = self.lex.integer()?;
            }
            self.names.push(operand);
            more = self.lex.more(b')')?;
        }
        let successors = if self.lex.eat(b'[') { self.successors()? } else { Run::default() };
        let mut regions = SmallVec::new();
        let tail = self.tail(name, &mut regions)?;
        let location = self.trailing_location(name_start)?;

        let named_results: u64 = self.names[first_name..first_operand].iter().map(|name| u64::from(name.number)).sum();
        if self.names.len() - first_operand != tail.inputs.len as usize {
            return Err(self.count_mismatch(
                start,
                "operand",
                (self.names.len() - first_operand) as u64,
                tail.inputs.len,
            ));
        }
        if named_results != 0 && named_results != u64::from(tail.results.len) {
            return Err(self.count_mismatch(start, "result", named_results, tail.results.len));
        }
        let operands = Run { start: self.ir.operand_pool.len() as u32, len: tail.inputs.len };
        for (index, type_index) in (first_operand..).zip(tail.inputs.range()) {
            self.use_value(self.names[index], self.caches.types[type_index]);
        }
        let owner = Owner::Op(self.ir.upcoming_op());
        let results = Run::append(
            &mut self.ir.values,
            self.caches.types[tail.results.range()].iter().map(|&ty| ValueData::new(ty, owner)),
        );
        let (attributes, properties) = (tail.attributes, tail.properties.into());
        let op = self.ir.push_op(
            block,
            OpData { attributes, properties, results, operands, offset: start as u32, ..OpData::new(name) },
        );
        self.locate(Located::Op(op), location);
        if successors.len > 0 || !regions.is_empty() {
            self.ir.link(op, successors, &regions);
        }
        let mut next_result = results.start as usize;
        for index in first_name..first_operand {
            let name = self.names[index];
            self.define(name, Some(Value::new(next_result)));
            next_result += name.number as usize;
        }
        Ok(())
    }

    #[cold]
    fn count_mismatch(&self, start: usize, what: &str, written: u64, typed: u32) -> Box<Diagnostic> {
        let plural = if written == 1 { "" } else { "s" };
        let message = format!("this operation has {written} {what}{plural}, but its type lists {typed}");
        Box::new(
            Diagnostic::error(if what == "result" { "result-count" } else { "operand-count" }, message)
                .at(Span::at(start as u32)),
        )
    }

    fn successors(&mut self) -> Parsed<Run> {
        let start = self.ir.successor_pool.len();
        loop {
            let block = self.block_label()?;
            self.ir.successor_pool.push(block);
            if !self.lex.more(b']')? {
                return Ok(Run::between(start, self.ir.successor_pool.len()));
            }
        }
    }

    /// The rest of the line without a simple location: what the tail is, if the operation is as MLIR prints it.
    #[inline]
    fn likely_tail(&self) -> &'t [u8] {
        let rest = self.lex.rest();
        let line = &rest[..memchr::memchr(b'\n', &rest[..rest.len().min(LONGEST_CACHED_TAIL)]).unwrap_or(0)];
        let before_parenthesis = line.iter().rposition(|&byte| byte == b'(').map(|at| &line[..at]);
        before_parenthesis.and_then(|text| text.strip_suffix(b" loc")).unwrap_or(line.trim_ascii_end())
    }

    #[inline]
    fn tail(&mut self, name: OpName, regions: &mut SmallVec<[Region; 4]>) -> Parsed<Tail> {
        let start = self.lex.start();
        let likely = self.likely_tail();
        if let Some(&tail) = self.caches.tails.get(&(name, likely)) {
            self.lex.pos += likely.len();
            return Ok(tail);
        }
        let tail = self.new_tail(name, regions)?;
        if regions.is_empty() && self.lex.text[start..self.lex.pos].trim_ascii_end().len() == likely.len() {
            if self.caches.tails.len() >= MOST_CACHED_TAILS {
                self.caches.tails.clear();
            }
            self.caches.tails.insert((name, likely), tail);
        }
        Ok(tail)
    }

    fn new_tail(&mut self, name: OpName, regions: &mut SmallVec<[Region; 4]>) -> Parsed<Tail> {
        let properties = match self.lex.byte() {
            b'<' => Some(self.with_context(|parser| parser.angled(AttrParser::attribute))?),
            _ => None,
        };
        if self.lex.eat(b'(') {
            self.regions(name, regions)?;
        }
        let ((attributes, properties), (inputs, results)) = self.with_context(|parser| -> Parsed<_> {
            let attributes = if parser.lex.peek() == b'{' { parser.dictionary()? } else { Attr::EMPTY_DICTIONARY };
            parser.lex.expect(b':')?;
            Ok((parser.context.gather_properties(name, attributes, properties), parser.operation_type()?))
        })?;
        let types = &mut self.caches.types;
        Ok(Tail { properties, attributes, inputs: Run::append(types, inputs), results: Run::append(types, results) })
    }

    /// Reads `module`, the one operation whose own syntax is known.
    fn custom_operation(&mut self, block: Block, start: usize, result_names: usize) -> Parsed<()> {
        let name_start = self.lex.pos;
        if !starts_word(self.lex.byte()) {
            let rest = self.lex.rest();
            let found =
                irloom_base::describe_stray(rest).map_or_else(|| quoted(&rest[..rest.len().min(1)]), Into::into);
            return Err(self.lex.error(name_start, "syntax", format!("expected an operation, found {found}")));
        }
        let word = self.lex.word();
        if !matches!(word, b"module" | b"builtin.module") || result_names > 0 {
            let error =
                self.lex.error(name_start, "custom-syntax", format!("{} is in its dialect's own syntax", quoted(word)));
            let help = "irloom reads the generic form: get it with `--mlir-print-op-generic` or `--emit-bytecode` from a tool that has the dialect, such as mlir-opt";
            return Err(error.with_help(help).into());
        }
        let (name, (attributes, properties)) = self.with_context(|parser| -> Parsed<_> {
            let name = parser.context.add_op_name("builtin.module");
            let symbol = if parser.lex.peek() == b'@' {
                Some((parser.context.add_string("sym_name"), parser.symbol_name()?.into()))
            } else {
                None
            };
            let properties = symbol.map(|entry| parser.context.add_attr(AttrKind::Dictionary([entry].into())));
            let attributes =
                if parser.lex.eat_word("attributes") { parser.dictionary()? } else { Attr::EMPTY_DICTIONARY };
            Ok((name, parser.context.gather_properties(name, attributes, properties)))
        })?;
        let region = self.region(Some(name))?;
        if self.ir.blocks(region).is_empty() {
            self.ir.add_block(region);
        }
        let location = self.trailing_location(name_start)?;
        let op = self.ir.push_op(
            block,
            OpData { attributes, properties: properties.into(), offset: start as u32, ..OpData::new(name) },
        );
        self.locate(Located::Op(op), location);
        self.ir.link_regions(op, &[region]);
        Ok(())
    }
}
