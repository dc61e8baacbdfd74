//! The top level of a file: operations, aliases and resources.

use super::late::point;
use super::operation::{Caches, OpParser};
use super::{Aliases, Memory, Symbol};
use crate::ReadOptions;
use crate::dialect::{DEFAULT_PRODUCER, STABLEHLO_PRODUCER};
use crate::model::{Attr, Ir, Module, NewOp, Origin, Resource, Str};
use crate::text::lexer::{Lexer, Parsed, quoted};
use irloom_base::{BYTE_ORDER_MARK, Diagnostic, Report, limits};
use std::sync::{Arc, Mutex};

/// As in files with debug info, which have the most.
const BYTES_PER_ATTRIBUTE: usize = 512;
/// How much of the text is searched for a sign of its producer.
const GUESSED_FROM_BYTES: usize = 1 << 20;

/// Reads the generic text form. It does not [`verify`](crate::verify()).
///
/// # Errors
/// Every fault in the text.
pub fn parse(text: &[u8], options: &ReadOptions) -> Result<Module, Report> {
    let (module, report) = parse_recovering(text, options);
    if report.has_errors() { Err(report) } else { Ok(module) }
}

/// Reads as much of the text as it can. Where the report has errors, the module has stand-ins, and is good only for
/// [`verify`](crate::verify()), which finds no fault with those.
pub fn parse_recovering(text: &[u8], options: &ReadOptions) -> (Module, Report) {
    if let Some(producer) = &options.producer {
        return parse_for(producer, text, options);
    }
    // The operations choose the producer, whose tables they are read with. A wrong guess costs a second reading.
    let producer = |has_vhlo| if has_vhlo { STABLEHLO_PRODUCER } else { DEFAULT_PRODUCER };
    let guess = memchr::memmem::find(&text[..text.len().min(GUESSED_FROM_BYTES)], b"\"vhlo.").is_some();
    let (module, report) = parse_for(producer(guess), text, options);
    let has_vhlo = module.context.op_names.keys().any(|name| module.context.op_name(name).starts_with(b"vhlo."));
    if has_vhlo == guess {
        return (module, report);
    }
    drop(module);
    parse_for(producer(has_vhlo), text, options)
}

fn parse_for(producer: &str, text: &[u8], options: &ReadOptions) -> (Module, Report) {
    let mut module = Module::new(&options.tables, producer);
    module.origin = Origin::Text;
    if text.len() > limits::TEXT_BYTES {
        return (module, Diagnostic::error("too-large", "the text is over 4 GiB long").into());
    }
    if matches!(text, [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..]) {
        return (module, Diagnostic::error("encoding", "the text is in UTF-16").with_help("save it as UTF-8").into());
    }
    let lex = Lexer { text, pos: if text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 } };
    module.context.reserve(text.len() / BYTES_PER_ATTRIBUTE);
    let file_name = options.file_name.as_ref().map(|name| module.context.add_string(name));
    let (shared, mut caches) = (Mutex::new((&mut module.context, Memory::for_input(text.len()))), Caches::default());
    let mut parser = OpParser::new(lex, &mut module.ir, &shared, Arc::new(Aliases::for_text(text)), &mut caches);
    parser.file_name = file_name;
    parser.file(&mut module.resources);
    let mut report = Report::from(parser.errors);
    report.sort();
    drop(shared);

    wrap_in_module(&mut module, file_name);
    (module, report)
}

/// Puts the outermost operations into a `builtin.module` unless they are just one, as MLIR does.
fn wrap_in_module(module: &mut Module, file_name: Option<Str>) {
    let (name, ir) = (module.context.add_op_name("builtin.module"), &mut module.ir);
    let ops: Vec<_> = ir.ops(Ir::TOP).collect();
    if !matches!(*ops, [only] if ir.name(only) == name) {
        let location = file_name.map_or(Attr::UNKNOWN_LOCATION, |file| point(&mut module.context, file, 0, 0));
        let wrapper = ir.append(Ir::TOP, NewOp { regions: 1, location, ..NewOp::named(name) });
        let body = ir.add_block(ir.regions(wrapper)[0]);
        ops.into_iter().for_each(|op| ir.move_to(op, body, None));
    }
}

impl OpParser<'_, '_, '_> {
    fn file(&mut self, resources: &mut Vec<Resource>) {
        while !self.stopped && !self.lex.at_end() {
            let start = self.lex.pos;
            let outcome = match self.lex.byte() {
                b'#' | b'!' => self.alias_definition(),
                b'{' if self.lex.eat_str("{-#") => self.with_context(|parser| parser.metadata(resources)),
                _ => {
                    self.operation(Ir::TOP);
                    continue;
                }
            };
            if let Err(error) = outcome {
                self.report(*error);
                self.lex.pos = self.lex.pos.max(start + 1);
                match self.lex.text[start] {
                    b'{' => {
                        self.lex.pos = memchr::memmem::find(self.lex.rest(), b"#-}")
                            .map_or(self.lex.text.len(), |at| self.lex.pos + at + 3)
                    }
                    _ => self.skip_lines(false),
                }
            }
        }
        self.settle_locations();
        for early in self.caches.scope.undefined_uses() {
            let message = format!("{} is not defined in this scope", quoted(&self.lex.text[early.name.span.range()]));
            self.report(Diagnostic::error("undefined-value", message).at(early.name.span));
        }
        let stand_ins = self.ir.add_region();
        self.leave_region(stand_ins, Default::default());
    }

    fn alias_definition(&mut self) -> Parsed<()> {
        let (start, is_type) = (self.lex.pos, self.lex.byte() == b'!');
        self.lex.name_after_sigil()?;
        let alias = &self.lex.text[start..self.lex.pos];
        if alias.contains(&b'.') {
            return Err(self.lex.error(
                start,
                "syntax",
                "the name of an alias has no `.`: such names are the dialects'",
            ));
        }
        if self.aliases.get(alias).is_some() {
            return Err(self.lex.error(start, "redefinition", format!("the alias {} is defined twice", quoted(alias))));
        }
        let value = self.lex.expect(b'=').and_then(|()| {
            self.with_context(|parser| {
                if is_type { parser.ty().map(Symbol::Type) } else { parser.attribute().map(Symbol::Attr) }
            })
        });
        // After an error the alias stands for something that fits nearly anywhere.
        let symbol = match value {
            Ok(symbol) => symbol,
            Err(_) if is_type => Symbol::Type(self.with_context(|parser| parser.context.add_integer_type(8))),
            Err(_) => Symbol::Attr(Attr::UNKNOWN_LOCATION),
        };
        Arc::make_mut(&mut self.aliases).insert(alias, symbol);
        value.map(drop)
    }
}
