//! The names of AMDGPU assembly: symbols, labels, kernels, and macros with their parameters. Nothing is expanded.

use super::cursor::Cursor;
use super::{Class, Kind, Reader, ScopeId, Symbols, contents, nesting, next_line};
use irloom::amdgpu::Lexemes;
use irloom::base::{Lexeme, LexemeKind, Span};
use memchr::memmem;
use rustc_hash::{FxHashMap, FxHashSet};

pub const READER: Reader = Reader { next_cut, read };

/// What a piece must not end between.
const BRACKETS: [(&str, &str); 2] = [(".macro", ".endm"), ("/*", "*/")];

/// Cuts before the `.type` of a function, unless that is in a macro or a comment.
fn next_cut(text: &[u8], offset: usize) -> usize {
    let (from, mut counted, mut depths) = (next_line(text, offset.saturating_sub(1)), 0, [0; BRACKETS.len()]);
    for found in memmem::find_iter(&text[from..], "@function").map(|found| from + found) {
        let Some(line) = memchr::memrchr(b'\n', &text[counted..found]).map(|newline| counted + newline + 1) else {
            continue;
        };
        for (depth, (open, close)) in depths.iter_mut().zip(BRACKETS) {
            let count = |word: &str| memmem::find_iter(&text[counted..line], word).count();
            *depth = (*depth + count(open)).saturating_sub(count(close));
        }
        counted = found;
        if depths == [0; BRACKETS.len()] && text[line..found].trim_ascii_start().starts_with(b".type") {
            return line;
        }
    }
    text.len()
}

/// How the words of the rest of a statement are read.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Expect {
    Statement,
    /// Those of an instruction, with its modifiers.
    Operands,
    Expressions,
    /// The name that the directive defines, and then expressions.
    Definition(Kind),
    /// The name that the directive says is a function or a kernel.
    Described(Kind),
    /// The name whose `.type` follows.
    Typed,
    Sized,
    Parameters,
    /// The variable of `.irp`.
    Variable,
    Keywords,
}

struct Scan<'t, 's> {
    cursor: Cursor<'t, 's, Lexemes<'t>>,
    expect: Expect,
    /// The macros and repeats that are open.
    blocks: Vec<ScopeId>,
    function: Option<ScopeId>,
    /// What directives have said of symbols.
    described: FxHashMap<&'t [u8], Kind>,
    mnemonics: FxHashSet<&'t [u8]>,
    in_metadata: bool,
    has_parameters: bool,
}

fn read(text: &[u8], symbols: &mut Symbols) {
    let mut scan = Scan {
        cursor: Cursor::new(text, Lexemes::new(text), symbols),
        expect: Expect::Statement,
        blocks: Vec::new(),
        function: None,
        described: FxHashMap::default(),
        mnemonics: FxHashSet::default(),
        in_metadata: false,
        has_parameters: false,
    };
    while let Some(lexeme) = scan.cursor.advance() {
        if lexeme.starts_line {
            scan.expect = Expect::Statement;
        }
        match (lexeme.kind, scan.expect) {
            // The second half of a dual instruction.
            (LexemeKind::Mark(b':'), Expect::Operands) if scan.cursor.previous.kind == lexeme.kind => {
                scan.expect = Expect::Statement;
            }
            (LexemeKind::Mark(_), _) => {}
            (LexemeKind::Name(_), _) if scan.in_metadata && scan.blocks.is_empty() => {}
            (LexemeKind::Name(_), _) => scan.parameter(lexeme.span, false),
            (_, Expect::Statement) => scan.statement(lexeme),
            (LexemeKind::Number, _) => scan.number(lexeme.span),
            _ => scan.argument(lexeme),
        }
        scan.cursor.previous = lexeme;
    }
    for scope in scan.blocks.iter().chain(&scan.function) {
        scan.cursor.symbols.close_scope(*scope, text.len());
    }
    // A kernel's descriptor comes after its code.
    for label in scan.cursor.symbols.occurrences.iter_mut().filter(|it| it.kind == Kind::Function) {
        label.kind = scan.described.get(&text[label.span.range()]).copied().unwrap_or(Kind::Function);
    }
    if scan.has_parameters {
        nesting::resolve(text, symbols, |_| {});
    }
}

impl<'t> Scan<'t, '_> {
    fn add(&mut self, span: Span, kind: Kind, is_definition: bool) {
        self.cursor.add(span, 0, ScopeId::FILE, kind, is_definition);
    }

    fn scope(&self) -> ScopeId {
        self.blocks.last().copied().or(self.function).unwrap_or(ScopeId::FILE)
    }

    fn parameter(&mut self, span: Span, is_definition: bool) {
        self.has_parameters = true;
        self.cursor.add(span, b'\\', self.scope(), Kind::Parameter, is_definition);
        if self.expect == Expect::Statement && !self.cursor.lexemes.ahead().starts_with(b":") {
            self.expect = Expect::Expressions;
        }
    }

    /// `1b` and `1f` are uses of the label `1`.
    #[inline]
    fn number(&mut self, span: Span) {
        match self.cursor.spelling(span) {
            [digits @ .., b'b' | b'f'] if digits.iter().all(u8::is_ascii_digit) => {
                self.add(Span { end: span.end - 1, ..span }, Kind::Label, false);
            }
            _ => self.cursor.token(span, Class::Number),
        }
    }

    #[inline]
    fn statement(&mut self, lexeme: Lexeme) {
        let (span, ahead) = (contents(lexeme), self.cursor.lexemes.ahead());
        let word = self.cursor.spelling(span);
        if self.in_metadata && word != b".end_amdgpu_metadata" && word != b".end_amdgpu_pal_metadata" {
            self.expect = if matches!(word, b".name" | b".symbol") { Expect::Expressions } else { Expect::Keywords };
            return;
        }
        match ahead {
            [b':', ..] => self.label(span),
            [b'\\', b'@' | b'+', b':', ..] => self.add(span, Kind::Label, true),
            [b'=', ..] => {
                self.add(span, Kind::Global, true);
                self.expect = Expect::Expressions;
            }
            _ if lexeme.kind != LexemeKind::Word => self.expect = Expect::Expressions,
            _ if word[0] == b'.' => self.directive(word, span),
            _ if self.mnemonics.contains(word) || Lexemes::is_mnemonic(word) && self.mnemonics.insert(word) => {
                self.cursor.token(span, Class::Instruction);
                self.expect = Expect::Operands;
            }
            _ => {
                self.add(span, Kind::Name, false);
                self.expect = Expect::Expressions;
            }
        }
    }

    fn label(&mut self, span: Span) {
        let name = self.cursor.spelling(span);
        let kind = match self.described.get(name) {
            Some(Kind::Global) => Kind::Global,
            Some(_) => Kind::Function,
            None => Kind::Label,
        };
        if kind != Kind::Label || name.starts_with(b".Lfunc_end") {
            self.end_function();
        }
        if kind == Kind::Function && self.blocks.is_empty() {
            self.function = Some(self.cursor.symbols.open_scope(span, ScopeId::FILE, Some(span)));
        }
        self.add(span, kind, true);
    }

    /// Ends the function before the statement that is being read.
    fn end_function(&mut self) {
        if let Some(function) = self.function.take_if(|_| self.blocks.is_empty()) {
            self.cursor.end_scope(function);
        }
    }

    fn directive(&mut self, word: &[u8], span: Span) {
        self.expect = match &*word.to_ascii_lowercase() {
            b".set" | b".equ" | b".equiv" | b".comm" | b".common" | b".lcomm" | b".amdgpu_lds" => {
                Expect::Definition(Kind::Global)
            }
            b".globl" | b".global" | b".weak" => Expect::Described(Kind::Function),
            b".amdhsa_kernel" | b".amdgpu_hsa_kernel" => Expect::Described(Kind::Kernel),
            b".type" => Expect::Typed,
            b".size" => Expect::Sized,
            b".macro" => self.begin_block(span, Expect::Definition(Kind::Macro)),
            b".irp" | b".irpc" => self.begin_block(span, Expect::Variable),
            b".rept" | b".rep" => self.begin_block(span, Expect::Expressions),
            b".endm" | b".endmacro" | b".endr" => {
                if let Some(block) = self.blocks.pop() {
                    self.cursor.symbols.close_scope(block, span.end as usize);
                }
                Expect::Keywords
            }
            b".amdgpu_metadata" | b".amdgpu_pal_metadata" => {
                self.end_function();
                self.in_metadata = true;
                Expect::Keywords
            }
            b".end_amdgpu_metadata" | b".end_amdgpu_pal_metadata" => {
                self.in_metadata = false;
                Expect::Keywords
            }
            b".section" | b".pushsection" | b".loc" | b".file" | b".cfi_sections" => Expect::Keywords,
            // A macro's name may start with a dot too.
            lower if !Lexemes::is_directive(lower) => {
                self.expect = Expect::Expressions;
                return self.add(span, Kind::Name, false);
            }
            _ => Expect::Expressions,
        };
        self.cursor.token(span, Class::Keyword);
    }

    fn begin_block(&mut self, span: Span, then: Expect) -> Expect {
        let block = self.cursor.symbols.open_scope(span, self.scope(), None);
        self.blocks.push(block);
        then
    }

    /// A word or a string after the first of a statement.
    #[inline]
    fn argument(&mut self, lexeme: Lexeme) {
        let span = contents(lexeme);
        let word = self.cursor.spelling(span);
        match self.expect {
            Expect::Operands | Expect::Expressions | Expect::Keywords | Expect::Statement => {
                return self.operand(lexeme, word);
            }
            Expect::Parameters => {
                return match self.cursor.previous.kind {
                    LexemeKind::Mark(b':') => self.cursor.token(lexeme.span, Class::Keyword),
                    LexemeKind::Mark(b',') | LexemeKind::Word | LexemeKind::Number | LexemeKind::String => {
                        self.parameter(span, true);
                    }
                    _ => self.operand(lexeme, word),
                };
            }
            Expect::Variable => self.parameter(span, true),
            Expect::Definition(Kind::Macro) => {
                self.cursor.scope(self.scope()).function = Some(span);
                self.expect = Expect::Parameters;
                return self.add(span, Kind::Macro, true);
            }
            Expect::Definition(kind) => self.add(span, kind, true),
            Expect::Described(kind) => {
                let known = self.described.entry(word).or_insert(kind);
                *known = if kind == Kind::Kernel { kind } else { *known };
                self.add(span, Kind::Name, false);
            }
            Expect::Typed => {
                let kind = self.cursor.lexemes.ahead().iter().find(|byte| byte.is_ascii_alphabetic());
                let is_data = matches!(kind, Some(b'o' | b'c' | b't' | b'n'));
                self.described.insert(word, if is_data { Kind::Global } else { Kind::Function });
                self.expect = Expect::Keywords;
                return self.add(span, Kind::Name, false);
            }
            Expect::Sized => {
                let function = self.function.and_then(|scope| self.cursor.scope(scope).function);
                if function.is_some_and(|name| self.cursor.spelling(name) == word) {
                    self.end_function();
                }
                self.add(span, Kind::Name, false);
            }
        }
        self.expect = Expect::Expressions;
    }

    #[inline]
    fn operand(&mut self, Lexeme { kind, span, .. }: Lexeme, word: &[u8]) {
        let next = self.cursor.text.get(span.end as usize).copied();
        // What follows an operand with no comma or operator between is a modifier.
        let follows_operand = || match self.cursor.previous.kind {
            LexemeKind::Word => !self.mnemonics.contains(self.cursor.previous_spelling()),
            kind => matches!(kind, LexemeKind::Number | LexemeKind::Name(_) | LexemeKind::Mark(b']' | b')')),
        };
        let class = match word {
            _ if kind == LexemeKind::String => Class::String,
            _ if self.expect == Expect::Keywords => Class::Keyword,
            _ if Lexemes::is_register(word) => Class::Register,
            b"v" | b"s" | b"a" | b"acc" | b"ttmp" if next == Some(b'[') => Class::Register,
            b"." | b"off" => Class::Keyword,
            _ if next == Some(b'(') || self.cursor.previous.kind == LexemeKind::Mark(b'@') => Class::Keyword,
            _ if self.expect == Expect::Operands && follows_operand() => Class::Keyword,
            _ => return self.add(span, Kind::Name, false),
        };
        self.cursor.token(span, class);
    }
}
