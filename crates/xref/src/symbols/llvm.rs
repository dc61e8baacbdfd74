//! The names of LLVM IR. It needs no more grammar than the lexemes around each, so errors and old syntax do no harm.

use super::cursor::Cursor;
use super::{Class, Kind, Occurrence, Reader, ScopeId, Symbols};
use irloom::base::{Lexeme, LexemeKind, Span};
use irloom::llvm::Opcode;
use irloom::llvm::text::Lexemes;
use rustc_hash::{FxHashMap, FxHashSet};

pub const READER: Reader = Reader { next_cut: Lexemes::next_entity, read };

const TYPES: [&[u8]; 14] = [
    b"ptr",
    b"void",
    b"float",
    b"double",
    b"half",
    b"bfloat",
    b"fp128",
    b"x86_fp80",
    b"ppc_fp128",
    b"x86_amx",
    b"x86_mmx",
    b"label",
    b"metadata",
    b"token",
];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    Outside,
    /// After `define` or `declare`.
    BeforeName,
    Head,
    Body,
}

struct Scan<'t, 's> {
    cursor: Cursor<'t, 's, Lexemes<'t>>,
    part: Part,
    has_body: bool,
    scope: ScopeId,
    /// The place in the list of the function's first name.
    first: usize,
    /// The function's values and blocks that have names.
    locals: FxHashSet<&'t [u8]>,
    /// The place in the list of each function that a `blockaddress` names. Its block comes next.
    addressed: Vec<usize>,
    parentheses: u32,
    braces: u32,
}

fn read(text: &[u8], symbols: &mut Symbols) {
    let mut scan = Scan {
        cursor: Cursor::new(text, Lexemes::new(text), symbols),
        part: Part::Outside,
        has_body: false,
        scope: ScopeId::FILE,
        first: 0,
        locals: FxHashSet::default(),
        addressed: Vec::new(),
        parentheses: 0,
        braces: 0,
    };
    while let Some(lexeme) = scan.cursor.advance() {
        match lexeme.kind {
            LexemeKind::Mark(mark) => scan.mark(mark, lexeme),
            LexemeKind::Name(b'%') => scan.local_or_type(lexeme),
            LexemeKind::Name(sigil) => scan.global_name(sigil, lexeme),
            _ => scan.plain(lexeme),
        }
        scan.cursor.previous = lexeme;
    }
    scan.end_function();
    scan.place_addressed_blocks();
}

/// Whether `%name` after this word is a type, even if a value has that name too.
fn is_before_type(word: &[u8]) -> bool {
    matches!(word, b"alloca" | b"load" | b"getelementptr" | b"inbounds" | b"nuw" | b"x" | b"to" | b"phi")
}

fn is_number(name: &[u8]) -> bool {
    name.first().is_some_and(u8::is_ascii_digit)
}

impl Scan<'_, '_> {
    fn define_local(&mut self, span: Span, kind: Kind) {
        let name = self.cursor.spelling(span);
        if !self.cursor.symbols.is_for_search && !is_number(name) {
            self.locals.insert(name);
        }
        self.cursor.add(span, b'%', self.scope, kind, self.has_body);
    }

    #[inline(always)]
    fn plain(&mut self, Lexeme { kind, span, .. }: Lexeme) {
        let (spelling, is_string) = (self.cursor.spelling(span), kind == LexemeKind::String);
        if self.cursor.text.get(span.end as usize) == Some(&b':') {
            if self.part == Part::Body && (self.parentheses == 0 || self.is_in_margin(span)) {
                let quote = u32::from(is_string);
                self.define_local(Span { start: span.start + quote, end: span.end - quote }, Kind::Label);
            }
        } else if spelling == b"define" || spelling == b"declare" {
            self.end_function();
            (self.part, self.has_body) = (Part::BeforeName, spelling == b"define");
            self.scope = self.cursor.symbols.open_scope(span, ScopeId::FILE, None);
            self.first = self.cursor.next_place();
            self.cursor.token(span, Class::Keyword);
        } else if spelling == b"blockaddress" {
            self.addressed.push(self.cursor.next_place());
            self.cursor.token(span, Class::Keyword);
        } else if self.cursor.symbols.keeps_tokens() {
            let class = match (kind, spelling) {
                (LexemeKind::String, _) => Class::String,
                (LexemeKind::Number, _) => Class::Number,
                (_, [b'i', b'0'..=b'9', ..]) => Class::Type,
                _ if TYPES.contains(&spelling) => Class::Type,
                _ if Opcode::from_keyword(spelling).is_some() => Class::Instruction,
                _ => Class::Keyword,
            };
            self.cursor.token(span, class);
        }
    }

    #[inline(always)]
    fn mark(&mut self, mark: u8, lexeme: Lexeme) {
        match mark {
            b'(' => self.parentheses += 1,
            b')' => self.parentheses = self.parentheses.saturating_sub(1),
            b'{' if self.part == Part::Body => self.braces += 1,
            b'{' if self.part == Part::Head && self.has_body && self.opens_body() => {
                (self.part, self.braces, self.parentheses) = (Part::Body, 1, 0);
            }
            b'}' if self.part == Part::Body => {
                self.braces = self.braces.saturating_sub(1);
                let is_last = self.braces == 0 || self.is_in_margin(lexeme.span);
                if is_last && !matches!(self.cursor.lexemes.next_byte(), b'{' | b'>') {
                    self.cursor.previous = lexeme;
                    self.end_function();
                }
            }
            b'*' => self.previous_was_type(),
            _ => {}
        }
    }

    /// A label or a function's last brace is known by this, where some bracket was left open.
    fn is_in_margin(&self, span: Span) -> bool {
        self.cursor.text[..span.start as usize].ends_with(b"\n")
    }

    /// Whether the brace just read opens the body, rather than the type of a parameter.
    fn opens_body(&self) -> bool {
        self.parentheses == 0 || self.cursor.lexemes.clone().next().is_some_and(|next| next.starts_line)
    }

    /// Only a type stands right before a value or a star.
    #[inline]
    fn previous_was_type(&mut self) {
        if self.cursor.previous.kind == LexemeKind::Name(b'%')
            && let Some(last) = self.cursor.symbols.occurrences.last_mut()
        {
            (last.kind, last.scope) = (Kind::Type, ScopeId::FILE);
        }
    }

    #[inline]
    fn local_or_type(&mut self, Lexeme { span, starts_line, .. }: Lexeme) {
        let next = self.cursor.lexemes.next_byte();
        if next == b'=' {
            let is_type =
                || self.cursor.lexemes.clone().nth(1).is_some_and(|word| self.cursor.spelling(word.span) == b"type");
            self.parentheses = 0;
            if self.part == Part::Body || self.part != Part::Outside && self.has_body && !is_type() {
                return self.define_local(span, Kind::Local);
            }
            self.end_function();
            return self.cursor.add(span, b'%', ScopeId::FILE, Kind::Type, true);
        }
        if !starts_line {
            self.previous_was_type();
        }
        let is_type = match self.part {
            Part::Outside | Part::BeforeName => true,
            Part::Head => {
                if matches!(next, b',' | b')')
                    && !matches!(self.cursor.previous.kind, LexemeKind::Mark(b'(' | b',' | b'{'))
                {
                    return self.define_local(span, Kind::Parameter);
                }
                true
            }
            Part::Body => {
                self.cursor.previous.kind == LexemeKind::Word && is_before_type(self.cursor.previous_spelling())
            }
        };
        let (scope, kind) = if is_type { (ScopeId::FILE, Kind::Type) } else { (self.scope, Kind::Name) };
        self.cursor.add(span, b'%', scope, kind, false);
    }

    #[inline]
    fn global_name(&mut self, sigil: u8, Lexeme { span, starts_line, .. }: Lexeme) {
        let next = self.cursor.lexemes.next_byte();
        let mut is_definition = next == b'=';
        if is_definition {
            self.end_function();
        }
        let kind = match sigil {
            b'@' if is_definition => {
                let linkage = self.cursor.lexemes.clone().nth(1).map(|word| self.cursor.spelling(word.span));
                is_definition = !matches!(linkage, Some(b"external" | b"extern_weak"));
                Kind::Global
            }
            b'@' if self.part == Part::BeforeName => {
                (self.part, self.parentheses, is_definition) = (Part::Head, 0, self.has_body);
                self.cursor.scope(self.scope).function = Some(span).filter(|_| is_definition);
                let start = self.cursor.scope(self.scope).span.start;
                let head = self.cursor.spelling(Span { start, end: span.start });
                if memchr::memmem::find(head, b"_kernel ").is_some() { Kind::Kernel } else { Kind::Function }
            }
            b'@' => {
                if !starts_line && self.part == Part::Body {
                    self.previous_was_type();
                }
                Kind::Name
            }
            b'!' | b'#' if next == b'(' => {
                let class = if sigil == b'!' { Class::Type } else { Class::Instruction };
                return self.cursor.token(Span { start: span.start - 1, ..span }, class);
            }
            b'#' => Kind::Attribute,
            b'$' => Kind::Comdat,
            _ => Kind::Metadata,
        };
        self.cursor.add(span, sigil, ScopeId::FILE, kind, is_definition);
    }

    /// Such a block belongs to the function that is named with it, which may lie in another piece.
    fn place_addressed_blocks(&mut self) {
        if self.addressed.is_empty() {
            return;
        }
        let scopes = (0..).map(ScopeId).zip(&self.cursor.symbols.scopes);
        let functions: FxHashMap<_, _> =
            scopes.filter_map(|(id, scope)| Some((self.cursor.spelling(scope.function?), id))).collect();
        for &index in &self.addressed {
            if let [function, block @ Occurrence { sigil: b'%', .. }, ..] =
                &mut self.cursor.symbols.occurrences[index..]
            {
                let scope = functions.get(&self.cursor.text[function.span.range()]);
                (block.kind, block.scope) = (Kind::Label, scope.copied().unwrap_or(ScopeId::FILE));
            }
        }
    }

    /// Ends the function, if one is open. What it uses and does not define must be a type.
    #[inline]
    fn end_function(&mut self) {
        if self.part == Part::Outside {
            return;
        }
        self.cursor.end_scope(self.scope);
        let uses = self.cursor.symbols.occurrences[self.first..].iter_mut();
        for used in uses.filter(|it| it.kind == Kind::Name && it.sigil == b'%') {
            let name = &self.cursor.text[used.span.range()];
            // Parameters, blocks and results can have numbers that are not written.
            if is_number(name) || self.locals.contains(name) {
                used.kind = Kind::Local;
            } else {
                (used.kind, used.scope) = (Kind::Type, ScopeId::FILE);
            }
        }
        // Clearing takes as long as the largest function so far.
        self.locals.clear();
        self.locals.shrink_to(256);
        (self.part, self.scope) = (Part::Outside, ScopeId::FILE);
    }
}
