//! The names of MLIR, in the generic form and in the dialects' own.
//!
//! Each dialect has its own grammar, so this goes by their common habits: results stand before `=`, an operation
//! starts a line, a symbol is defined right after the operation's name, and a value in the head of an operation
//! with regions that nothing else defines is an argument of those regions.

use super::cursor::Cursor;
use super::{Class, Kind, Reader, ScopeId, Symbols, contents, nesting, next_line};
use irloom::base::{Lexeme, LexemeKind, Span};
use irloom::mlir::Lexemes;
use rustc_hash::FxHashSet;

pub const READER: Reader = Reader { next_cut, read };

/// Parts of the names of operations that start with a symbol which they only refer to.
const REFERRING: [&str; 20] = [
    "call",
    "launch",
    "invoke",
    "address",
    "get",
    "ref",
    "load",
    "store",
    "include",
    "constant",
    "entrypoint",
    "mode",
    "instance",
    "create",
    "selector",
    "apply",
    "assign",
    "_read",
    "_write",
    "_match",
];
const FUNCTIONS: [&str; 4] = ["func", "function", "kernel", "named_sequence"];
const TYPES: [&[u8]; 8] = [b"index", b"tensor", b"memref", b"vector", b"complex", b"tuple", b"none", b"bf16"];
/// The deepest indentation of a function that a piece may start with.
const CUT_INDENT: usize = 4;
/// No list of results is longer. It bounds the looking ahead.
const MOST_RESULTS: usize = 1000;

fn last_segment(operation: &[u8]) -> &[u8] {
    operation.rsplit(|&byte| byte == b'.').next().unwrap_or(operation)
}

fn is_function(operation: &[u8]) -> bool {
    FUNCTIONS.iter().any(|name| last_segment(operation) == name.as_bytes())
}

fn only_refers(operation: &[u8]) -> bool {
    let own = operation.splitn(2, |&byte| byte == b'.').last().unwrap_or(operation).to_ascii_lowercase();
    let own = String::from_utf8_lossy(&own).replace("memref", "").replace("target", "").replace("speccon", "");
    REFERRING.iter().any(|part| own.contains(part))
}

/// Cuts before functions and globals near the margin, and before aliases.
fn next_cut(text: &[u8], offset: usize) -> usize {
    let mut start = next_line(text, offset.saturating_sub(1));
    while start < text.len() {
        let line = &text[start..];
        let indent = line.iter().take(CUT_INDENT + 1).take_while(|&&byte| byte == b' ').count();
        let is_cut = match line.get(indent) {
            Some(b'#' | b'!') if indent == 0 => {
                let mut lexemes = Lexemes::new(line);
                lexemes.next().is_some() && lexemes.next_byte() == b'='
            }
            Some(b'"' | b'a'..=b'z') if indent <= CUT_INDENT => Lexemes::new(line).next().is_some_and(|first| {
                let operation = &line[contents(first).range()];
                operation.contains(&b'.') && (is_function(operation) || last_segment(operation) == b"global")
            }),
            _ => false,
        };
        if is_cut {
            break;
        }
        start = next_line(text, start);
    }
    start
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Stage {
    /// Before the operation's name.
    #[default]
    Results,
    /// After it, with nothing but keywords so far.
    Keywords,
    Rest,
    /// In the label of a block.
    Block,
}

/// The operation that is being read in some region.
#[derive(Clone, Copy, Default)]
struct Operation {
    stage: Stage,
    name: Span,
    is_generic: bool,
    has_results: bool,
    /// The place in the list of its first occurrence after its name.
    first: usize,
    /// The place in the list of the symbol that it defines.
    symbol: Option<usize>,
    /// It gets a scope with its first region, for the arguments that its head names.
    scope: Option<ScopeId>,
    has_body: bool,
    /// How many brackets, and of those how many braces, are open in it.
    brackets: u32,
    dictionaries: u32,
}

struct Scan<'t, 's> {
    cursor: Cursor<'t, 's, Lexemes<'t>>,
    operation: Operation,
    region: ScopeId,
    /// The regions around this one, each with its operation.
    outer: Vec<(ScopeId, Operation)>,
    /// The scopes of operations in a dialect's own syntax.
    custom: FxHashSet<ScopeId>,
}

fn read(text: &[u8], symbols: &mut Symbols) {
    let mut scan = Scan {
        cursor: Cursor::new(text, Lexemes::new(text), symbols),
        operation: Operation::default(),
        region: ScopeId::FILE,
        outer: Vec::new(),
        custom: FxHashSet::default(),
    };
    while let Some(lexeme) = scan.cursor.advance() {
        if lexeme.starts_line && scan.starts_operation(lexeme) {
            scan.end_operation();
        }
        match lexeme.kind {
            LexemeKind::Mark(mark) => scan.mark(mark, lexeme.span),
            LexemeKind::Name(sigil) => scan.name(sigil, lexeme.span),
            LexemeKind::Word | LexemeKind::String => scan.word(lexeme),
            _ => scan.cursor.token(lexeme.span, Class::Number),
        }
        scan.cursor.previous = lexeme;
    }
    while !scan.outer.is_empty() {
        scan.end_region(text.len());
    }
    scan.end_operation();
    let custom = scan.custom;
    nesting::resolve(text, symbols, |value| {
        if value.sigil == b'%' && custom.contains(&value.scope) {
            (value.is_definition, value.kind) = (true, Kind::Parameter);
        }
    });
}

impl Scan<'_, '_> {
    /// Whether the value just read starts a list that ends in `=`.
    fn sees_results(&self) -> bool {
        let is_listed =
            |it: &LexemeKind| matches!(it, LexemeKind::Name(b'%') | LexemeKind::Mark(b',' | b':') | LexemeKind::Number);
        self.cursor.lexemes.next_byte() == b'='
            || self.cursor.lexemes.clone().take(2 * MOST_RESULTS).map(|it| it.kind).find(|it| !is_listed(it))
                == Some(LexemeKind::Mark(b'='))
    }

    /// Whether the first lexeme of a line starts an operation, a block or an alias.
    fn starts_operation(&self, lexeme: Lexeme) -> bool {
        let Operation { stage, brackets, .. } = self.operation;
        let goes_on = matches!(self.cursor.previous.kind, LexemeKind::Mark(b',' | b'='));
        match lexeme.kind {
            _ if goes_on => false,
            // No list holds this, so a bracket must have been left open.
            LexemeKind::String if brackets > 0 => self.cursor.lexemes.next_byte() == b'(',
            _ if brackets > 0 => false,
            _ if stage == Stage::Results => false,
            LexemeKind::Name(b'%') => self.sees_results(),
            LexemeKind::Name(b'#' | b'!') => self.cursor.lexemes.next_byte() == b'=',
            LexemeKind::Name(b'^') | LexemeKind::String => true,
            LexemeKind::Word => {
                let word = self.cursor.spelling(lexeme.span);
                word.contains(&b'.') || matches!(word, b"module" | b"func" | b"return" | b"call" | b"yield")
            }
            _ => false,
        }
    }

    fn end_operation(&mut self) {
        let Operation { name, symbol, scope, has_body, .. } = std::mem::take(&mut self.operation);
        if let Some(scope) = scope {
            self.cursor.end_scope(scope);
        }
        let name = self.cursor.spelling(name);
        let Some(symbol) = symbol.map(|index| &mut self.cursor.symbols.occurrences[index]) else { return };
        if symbol.kind == Kind::Function || is_function(name) {
            (symbol.kind, symbol.is_definition) = (Kind::Function, has_body || !is_function(name));
            if let Some(scope) = scope.filter(|_| has_body) {
                let name = symbol.span;
                self.cursor.scope(scope).function = Some(name);
            }
        } else if name.ends_with(b"module") {
            symbol.kind = Kind::Namespace;
        }
    }

    #[inline]
    fn word(&mut self, lexeme: Lexeme) {
        let is_string = lexeme.kind == LexemeKind::String;
        if self.operation.stage == Stage::Results {
            let first = self.cursor.next_place();
            let stage = if is_string { Stage::Rest } else { Stage::Keywords };
            self.operation =
                Operation { stage, name: contents(lexeme), is_generic: is_string, first, ..self.operation };
            return self.cursor.token(lexeme.span, Class::Instruction);
        }
        let spelling = self.cursor.spelling(lexeme.span);
        if matches!(spelling, b"sym_name" | b"\"sym_name\"") && self.operation.dictionaries == 1 {
            let mut ahead = self.cursor.lexemes.clone();
            if let Some(name) = ahead.nth(1).filter(|name| name.kind == LexemeKind::String) {
                self.cursor.lexemes = ahead;
                return self.define_symbol(contents(name), Kind::Global);
            }
        }
        if self.cursor.symbols.keeps_tokens() {
            let class = match spelling {
                _ if is_string => Class::String,
                _ if self.cursor.lexemes.next_byte() == b'=' => return,
                [b'i' | b'f' | b'x', b'0'..=b'9', ..] | [b's' | b'u' | b'x', b'i' | b'f', b'0'..=b'9', ..] => {
                    Class::Type
                }
                _ if TYPES.contains(&spelling) => Class::Type,
                _ => Class::Keyword,
            };
            self.cursor.token(lexeme.span, class);
        }
    }

    fn define_symbol(&mut self, span: Span, kind: Kind) {
        self.operation.symbol = Some(self.cursor.next_place());
        self.cursor.add(span, b'@', ScopeId::FILE, kind, true);
    }

    #[inline]
    fn name(&mut self, sigil: u8, span: Span) {
        let Operation { stage, name, has_results, is_generic, symbol, scope, .. } = self.operation;
        let (next, scope) = (self.cursor.lexemes.next_byte(), scope.unwrap_or(self.region));
        if stage == Stage::Keywords {
            self.operation.stage = Stage::Rest;
        }
        match (sigil, stage) {
            (b'%', Stage::Results) => {
                self.operation.has_results = true;
                self.cursor.add(span, sigil, scope, Kind::Local, true);
            }
            (b'%', Stage::Block) => self.cursor.add(span, sigil, scope, Kind::Parameter, true),
            (b'%', _) => {
                let is_definition = next == b'=' || next == b':' && symbol.is_some() && !is_generic;
                self.cursor.add(
                    span,
                    sigil,
                    scope,
                    if is_definition { Kind::Parameter } else { Kind::Local },
                    is_definition,
                );
            }
            (b'^', Stage::Results) => {
                self.operation.stage = Stage::Block;
                self.cursor.add(span, sigil, self.region, Kind::Label, true);
            }
            (b'^', _) => self.cursor.add(span, sigil, self.region, Kind::Label, false),
            (b'@', Stage::Keywords) if !has_results && !only_refers(self.cursor.spelling(name)) => {
                let takes_arguments = self.cursor.text[span.end as usize..].starts_with(b"(%");
                self.define_symbol(span, if takes_arguments { Kind::Function } else { Kind::Global });
            }
            (b'@', _) => self.cursor.add(span, sigil, ScopeId::FILE, Kind::Name, false),
            _ => self.alias(sigil, span, next),
        }
    }

    fn alias(&mut self, sigil: u8, span: Span, next: u8) {
        let (spelling, with_sigil) = (self.cursor.spelling(span), Span { start: span.start - 1, ..span });
        if spelling[0].is_ascii_digit() && self.cursor.previous.kind == LexemeKind::Name(b'%') {
            return self.cursor.token(with_sigil, Class::Number);
        } else if next == b'<' || spelling.contains(&b'.') {
            return self.cursor.token(with_sigil, Class::Type);
        }
        let kind = match sigil {
            b'!' => Kind::Type,
            _ if spelling.starts_with(b"loc") => Kind::Metadata,
            _ => Kind::Attribute,
        };
        let is_definition = next == b'=' && self.operation.stage == Stage::Results;
        if is_definition {
            self.operation.stage = Stage::Rest;
        }
        self.cursor.add(span, sigil, ScopeId::FILE, kind, is_definition);
    }

    #[inline]
    fn mark(&mut self, mark: u8, span: Span) {
        if self.operation.stage == Stage::Keywords {
            self.operation.stage = Stage::Rest;
        }
        match mark {
            b'{' if self.opens_region() => self.begin_region(span),
            b'{' => {
                self.operation.brackets += 1;
                self.operation.dictionaries += 1;
            }
            b'(' | b'[' => self.operation.brackets += 1,
            b'}' if self.operation.dictionaries == 0 => self.end_region(span.end as usize),
            b')' | b']' | b'}' => {
                self.operation.brackets = self.operation.brackets.saturating_sub(1);
                self.operation.dictionaries -= u32::from(mark == b'}');
            }
            b':' if self.operation.stage == Stage::Block && self.operation.brackets == 0 => self.end_operation(),
            _ => {}
        }
    }

    /// Tells the brace of a region from that of a dictionary.
    fn opens_region(&self) -> bool {
        if self.operation.dictionaries > 0
            || self.cursor.previous.kind == LexemeKind::Mark(b'<')
            || self.cursor.previous_spelling() == b"attributes"
        {
            return false;
        }
        let mut ahead = self.cursor.lexemes.clone();
        let Some(first) = ahead.find(|it| it.kind != LexemeKind::Comment) else { return true };
        match (first.kind, ahead.next_byte()) {
            (LexemeKind::Word | LexemeKind::String, b'=' | b',') => false,
            (LexemeKind::Word | LexemeKind::String, b'}') => {
                first.starts_line || matches!(last_segment(self.cursor.spelling(first.span)), b"return" | b"yield")
            }
            (kind, _) => matches!(kind, LexemeKind::Word | LexemeKind::String | LexemeKind::Name(b'%' | b'^')),
        }
    }

    fn begin_region(&mut self, brace: Span) {
        let Operation { stage, name, first, scope, is_generic, .. } = self.operation;
        let scope = scope.unwrap_or_else(|| {
            let has_head = stage == Stage::Rest && name != Span::default();
            let head = if has_head { Span { start: name.start - u32::from(is_generic), ..name } } else { brace };
            let scope = self.cursor.symbols.open_scope(head, self.region, None);
            if has_head {
                let head = self.cursor.symbols.occurrences[first..].iter_mut();
                head.filter(|it| it.sigil == b'%').for_each(|value| value.scope = scope);
            }
            if !is_generic {
                self.custom.insert(scope);
            }
            scope
        });
        let operation = Operation { scope: Some(scope), stage: Stage::Rest, has_body: true, ..self.operation };
        self.outer.push((self.region, operation));
        (self.region, self.operation) = (self.cursor.symbols.open_scope(brace, scope, None), Operation::default());
    }

    /// A piece may start inside a module, so the brace may close nothing.
    fn end_region(&mut self, end: usize) {
        self.end_operation();
        match self.outer.pop() {
            Some(outer) => {
                self.cursor.symbols.close_scope(self.region, end);
                self.cursor.previous.span = Span::new(end, end);
                (self.region, self.operation) = outer;
            }
            None => self.operation.stage = Stage::Rest,
        }
    }
}
