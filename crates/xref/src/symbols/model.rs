//! Occurrences, scopes and tokens.

use irloom::base::Span;

/// What a name stands for, as far as its own place tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// Not known here: most uses in source code, or an `@name` that may be a function or a variable.
    Name,
    /// A function.
    Function,
    /// A function of a class, an `impl` or a trait.
    Method,
    /// A GPU kernel.
    Kernel,
    /// A global variable, constant or alias, or an assembler's symbol.
    Global,
    /// A type.
    Type,
    /// A field or an enumerator.
    Member,
    /// A namespace or a module.
    Namespace,
    /// A macro.
    Macro,
    /// A parameter.
    Parameter,
    /// A local variable or an SSA value.
    Local,
    /// A block or a label.
    Label,
    /// A metadata node, named metadata or a location.
    Metadata,
    /// An attribute group or an attribute's alias.
    Attribute,
    /// A comdat.
    Comdat,
}

/// A scope's place in [`Symbols::scopes`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ScopeId(pub u32);

impl ScopeId {
    /// The whole file. It has no entry in the list.
    pub const FILE: Self = Self(u32::MAX);
}

/// One appearance of a name. Two with the same name, [`sigil`](Self::sigil) and scope are the same thing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Occurrence {
    /// The name as it is spelled, with neither sigil nor quotes.
    pub span: Span,
    /// The scope that the name belongs to: the function's for `%5`, the file's for `@f` wherever that stands.
    pub scope: ScopeId,
    /// What it names.
    pub kind: Kind,
    /// Whether this is where it is defined. A declaration of something defined elsewhere is not.
    pub is_definition: bool,
    /// The character that it is written with, such as `@`, or 0. The label `entry:` has the `%` of its uses.
    pub sigil: u8,
}

const _: () = assert!(size_of::<Occurrence>() == 16);

/// A part of the text with names of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scope {
    /// All of it; for a function, with its head.
    pub span: Span,
    /// The scope around it.
    pub parent: ScopeId,
    /// Its name, if it is a function.
    pub function: Option<Span>,
}

/// How a token that is not a name is highlighted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// A comment.
    Comment,
    /// A string or character.
    String,
    /// A number.
    Number,
    /// A keyword or directive.
    Keyword,
    /// An opcode, mnemonic or operation.
    Instruction,
    /// A built-in type.
    Type,
    /// A register.
    Register,
}

/// A run of text to highlight. It can hold line ends, and overlaps no occurrence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    /// Where it is.
    pub span: Span,
    /// What it is.
    pub class: Class,
}

/// The symbols of a text. Each list is ordered by start.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Symbols {
    /// Every name in code, and none in a comment or a string.
    pub occurrences: Vec<Occurrence>,
    /// The scopes, each after its parent.
    pub scopes: Vec<Scope>,
    /// What else to highlight. Empty unless this was made [`with_tokens`](Self::with_tokens).
    pub tokens: Vec<Token>,
    keeps_tokens: bool,
    pub(super) is_for_search: bool,
}

impl Symbols {
    /// An empty set in which a use may have the wrong kind and scope. A search looks at neither, and working them out
    /// takes a table of all the names in a function.
    pub(crate) fn for_search() -> Self {
        Self { is_for_search: true, ..Self::default() }
    }

    /// An empty set that will keep tokens too. The default one is quicker.
    pub fn with_tokens() -> Self {
        Self { keeps_tokens: true, ..Self::default() }
    }

    /// Whether tokens are wanted. A reader need not tell them apart otherwise.
    pub fn keeps_tokens(&self) -> bool {
        self.keeps_tokens
    }

    /// The name of the innermost function around an offset.
    pub fn function_at(&self, offset: u32) -> Option<Span> {
        let last_begun = self.scopes.partition_point(|scope| scope.span.start <= offset).checked_sub(1)?;
        std::iter::successors(self.scopes.get(last_begun), |scope| self.scopes.get(scope.parent.0 as usize))
            .find_map(|scope| scope.function.filter(|_| offset < scope.span.end))
    }

    /// Adds a token, if tokens are wanted.
    #[inline]
    pub fn token(&mut self, span: Span, class: Class) {
        if self.keeps_tokens {
            self.tokens.push(Token { span, class });
        }
    }

    /// Adds a scope. Its end can be corrected with [`close_scope`](Self::close_scope).
    pub fn open_scope(&mut self, span: Span, parent: ScopeId, function: Option<Span>) -> ScopeId {
        self.scopes.push(Scope { span, parent, function });
        ScopeId(self.scopes.len() as u32 - 1)
    }

    /// Says where a scope ends.
    pub fn close_scope(&mut self, scope: ScopeId, end: usize) {
        if let Some(scope) = self.scopes.get_mut(scope.0 as usize) {
            scope.span.end = end as u32;
        }
    }

    pub(super) fn clear(&mut self) {
        self.occurrences.clear();
        self.scopes.clear();
        self.tokens.clear();
    }

    /// Adds the symbols of the piece that begins at `offset`.
    pub(super) fn append(&mut self, piece: &Self, offset: u32) {
        let earlier_scopes = self.scopes.len() as u32;
        let scope = |id: ScopeId| if id == ScopeId::FILE { id } else { ScopeId(id.0 + earlier_scopes) };
        let span = |span: Span| Span { start: span.start + offset, end: span.end + offset };
        self.occurrences.extend(piece.occurrences.iter().map(|it| Occurrence {
            span: span(it.span),
            scope: scope(it.scope),
            ..*it
        }));
        self.scopes.extend(piece.scopes.iter().map(|it| Scope {
            span: span(it.span),
            parent: scope(it.parent),
            function: it.function.map(span),
        }));
        self.tokens.extend(piece.tokens.iter().map(|it| Token { span: span(it.span), ..*it }));
    }
}
