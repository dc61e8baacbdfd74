//! Sketching C and C++: cutting it into items, and leaving out annotations and the code that declares nothing.

use super::c_macros::annotation_end;
use super::keywords::{is_built_in_type, is_control, is_specifier, is_type_operator};
use super::lexer::Sort;
use super::outline::Role;
use super::sketch::{Items, Sketch};
use crate::Language;
use crate::symbols::Kind;

/// The most lexemes that are looked through for the end of a statement or of a namespace's name.
const LOOK_AHEAD: usize = 256;

/// The index of no lexeme.
const NONE: usize = usize::MAX - 1;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Braces {
    /// Those of a namespace or of `extern "C"`, whose items are parsed as if they stood outside.
    Transparent,
    /// Those of a class outside functions, whose members are parsed one by one.
    Members,
    /// Those of any other type.
    Declarations,
    /// Those of a function or a block.
    Statements,
    /// Those of an initializer.
    Values,
}

struct Sketcher<'i, 'a> {
    items: &'i mut Items<'a>,
    /// The braces that are open, each with what the next after it opens.
    open: Vec<(Braces, Option<Braces>)>,
    /// The sketches of the classes that are open.
    suspended: Vec<Sketch>,
    /// Whether the last closing brace was that of statements.
    has_closed_block: bool,
    /// The indices of the last two lexemes that were sketched, the nearer one first.
    kept: [usize; 2],
    /// What the next brace opens, by the head before it.
    next_braces: Option<Braces>,
    /// Whether the parameters of a function in the old style of C are being declared.
    in_old_parameters: bool,
    /// Whether a constructor's member initializers are being read.
    in_initializers: bool,
    /// The index after the outermost parentheses that are open.
    parentheses_end: usize,
    /// The index after the last head of a statement, in which a `;` ends nothing.
    statement_head_end: usize,
}

pub fn sketch(items: &mut Items) {
    let (length, mut at) = (items.code.len(), 0);
    let mut sketcher = Sketcher {
        items,
        open: Vec::new(),
        suspended: Vec::new(),
        has_closed_block: false,
        kept: [NONE; 2],
        next_braces: None,
        in_old_parameters: false,
        in_initializers: false,
        parentheses_end: 0,
        statement_head_end: 0,
    };
    while at < length {
        at = sketcher.step(at);
    }
    while !sketcher.open.is_empty() {
        sketcher.close_braces(length);
    }
    sketcher.finish_item();
}

impl Sketcher<'_, '_> {
    /// Whether an item can end here.
    fn is_at_top(&self) -> bool {
        matches!(self.open.last(), None | Some((Braces::Transparent | Braces::Members, _)))
    }

    fn in_function(&self) -> bool {
        matches!(self.open.last(), Some((Braces::Statements, _)))
    }

    fn keep(&mut self, at: usize) {
        let lexeme = self.items.code.get(at);
        let is_contextual = matches!(lexeme.text, b"final" | b"override") && self.items.code.language != Language::C;
        if self.items.code.is_name(at) && !is_contextual {
            self.items.sketch.push_as(lexeme, b"x");
        } else {
            self.items.sketch.push(lexeme);
        }
        self.kept = [at, self.kept[0]];
    }

    fn finish_item(&mut self) {
        self.items.finish_item();
        (self.kept, self.next_braces) = ([NONE; 2], None);
    }

    /// Goes on with the class whose members have been parsed.
    fn resume_class(&mut self) {
        self.finish_item();
        self.items.sketch = self.suspended.pop().unwrap_or_default();
    }

    /// Takes one or more lexemes, and gives the index after them.
    fn step(&mut self, at: usize) -> usize {
        let code = self.items.code;
        let before = code.at(self.kept[0]);
        if let Some(end) = annotation_end(code, at, self.kept, self.in_function()) {
            return end;
        }
        if self.in_function()
            && (matches!(before, b";" | b"{")
                || (before == b"}" && self.has_closed_block && !matches!(code.at(at), b";" | b"(")))
            && at >= self.statement_head_end
            && let Some(end) = self.idle_statement_end(at)
        {
            return end;
        }
        match code.at(at) {
            b"namespace" | b"extern" if self.is_at_top() && self.suspended.is_empty() => {
                if let Some(end) = self.open_transparent(at) {
                    return end;
                }
            }
            b"class" | b"struct" | b"union" | b"enum" if at >= self.parentheses_end => {
                let has_members = self.is_at_top() && code.at(at) != b"enum" && before != b"enum";
                self.next_braces = Some(if has_members { Braces::Members } else { Braces::Declarations });
            }
            b":" if self.next_braces == Some(Braces::Statements) => self.in_initializers = !self.in_function(),
            word if is_type_operator(word) && code.at(at + 1) == b"(" => {
                self.keep(at);
                return code.skip_call(at);
            }
            b"_Atomic" => return at + 1,
            // The grammar has neither explicit instantiations, nor `T * = 0`, nor `class T = U *`.
            b"template" if matches!(before, b"" | b"extern") && code.at(at + 1) != b"<" => {
                return self.expression_end(at, true).unwrap_or(at + 1);
            }
            b"*" | b"&" | b"&&"
                if matches!(code.at(at + 1), b"=" | b"," | b">") && !matches!(before, b"operator" | b"[") =>
            {
                return at + 1;
            }
            b"for" | b"if" | b"switch" => self.statement_head_end = code.skip_call(at),
            b"else" if self.in_function() => return at + 1,
            b"=" if self.in_function()
                && before != b"operator"
                && !matches!(code.at(self.kept[1]), b"using" | b"namespace") =>
            {
                return self.initializer(at);
            }
            b"(" => return self.parentheses(at),
            b")" => self.note_function_head(at),
            b"{" => return self.open_braces(at),
            b"}" => return self.close_braces(at),
            b";" => {
                self.keep(at);
                self.next_braces = None;
                if self.is_at_top() && !self.in_old_parameters && at >= self.parentheses_end {
                    self.finish_item();
                }
                return at + 1;
            }
            _ => {}
        }
        self.keep(at);
        at + 1
    }

    /// Takes the head of a namespace or of `extern "C" {`, if one starts at `at`.
    fn open_transparent(&mut self, at: usize) -> Option<usize> {
        let code = self.items.code;
        let (mut brace, mut names) = (at + 1, Vec::new());
        if code.at(at) == b"extern" {
            brace += usize::from(code.get(brace).sort == Sort::String);
        }
        while code.at(at) == b"namespace" && code.at(brace) != b"{" && brace < at + LOOK_AHEAD {
            match code.at(brace) {
                b"" | b";" | b"=" => return None,
                _ if code.is_name(brace) && (names.is_empty() || matches!(code.at(brace - 1), b"::" | b"inline")) => {
                    names.extend((code.at(brace + 1) != b"(").then_some(brace));
                }
                _ => {}
            }
            brace = code.skip(brace);
        }
        if code.at(brace) != b"{" {
            return None;
        }
        self.finish_item();
        let last = if code.partner(brace) == brace { code.len() } else { code.partner(brace) };
        for name in names {
            self.items.outline.define(code.get(name).start, Kind::Namespace);
            self.items.outline.add_region(code.span(name + 1, last), Role::Container, code.get(name).span());
        }
        self.open.push((Braces::Transparent, None));
        Some(brace + 1)
    }

    fn open_braces(&mut self, at: usize) -> usize {
        let code = self.items.code;
        let (before, after) = (code.at(self.kept[0]), code.at(code.skip(at)));
        let follows_name = code.is_name(self.kept[0]) || before == b">";
        let braces = match self.next_braces {
            _ if before == b"=" || (at < self.parentheses_end && matches!(before, b"(" | b",")) => Braces::Values,
            // A member's initializer, in a constructor's head.
            Some(Braces::Statements) if follows_name && self.in_initializers && matches!(after, b"," | b"{") => {
                Braces::Values
            }
            Some(braces) => braces,
            None if self.in_old_parameters || before.is_empty() => Braces::Statements,
            None if self.in_function() && matches!(before, b";" | b"{" | b"}" | b":" | b"try") => Braces::Statements,
            // An array's initializer has no statement, and a lambda without one defines nothing.
            None if code.inside(at).iter().any(|it| it.text == b";") && before == b"]" => Braces::Statements,
            None => Braces::Values,
        };
        // Tables can be huge, and only a lambda in one defines anything.
        let is_idle =
            braces == Braces::Values && code.partner(at) > at && !code.inside(at).iter().any(|it| it.text == b";");
        if is_idle && before == b"=" {
            return self.put_value(code.skip(at));
        }
        // The head goes on after an initializer.
        self.open.push((braces, self.next_braces.take().filter(|_| braces == Braces::Values)));
        self.in_old_parameters = false;
        self.in_initializers &= braces == Braces::Values;
        self.keep(at);
        match braces {
            Braces::Members => {
                self.suspended.push(std::mem::replace(&mut self.items.sketch, Sketch::between(b"struct{", b"};")));
            }
            // Without a statement, a body would look like an initializer.
            Braces::Statements => self.items.sketch.push_as(code.get(at), b";"),
            Braces::Values if is_idle => return code.partner(at),
            _ => {}
        }
        at + 1
    }

    fn close_braces(&mut self, at: usize) -> usize {
        let code = self.items.code;
        let (closed, next_braces) = self.open.pop().unwrap_or((Braces::Transparent, None));
        if closed == Braces::Transparent {
            self.finish_item();
            return at + 1;
        }
        if closed == Braces::Members {
            self.resume_class();
        }
        // At the end of a text that is cut short, the brace is made up.
        self.items.sketch.push_as(code.get(at), if at < code.len() { b"}" } else { b";}" });
        self.kept = [at, self.kept[0]];
        (self.next_braces, self.has_closed_block) = (next_braces, closed == Braces::Statements);
        let goes_on = matches!(code.at(at + 1), b"catch" | b"," | b";" | b"(" | b")" | b"&&" | b"||" | b">");
        if closed == Braces::Statements && self.is_at_top() && !goes_on && at >= self.parentheses_end {
            self.finish_item();
        }
        at + 1
    }

    /// Notes whether the parenthesis at `closing` ends the parameters of a function that may have a body.
    fn note_function_head(&mut self, closing: usize) {
        let code = self.items.code;
        let next = code.get(closing + 1);
        let head = code.at(code.partner(closing).wrapping_sub(1));
        let is_no_head = head == b"decltype" || (is_control(head) && next.text != b"{");
        if (next.sort == Sort::Word || matches!(next.text, b"{" | b":" | b"->" | b"&" | b"&&" | b"[")) && !is_no_head {
            self.next_braces = Some(Braces::Statements);
        }
        let are_bare_names = || {
            let inside = code.inside(code.partner(closing));
            !inside.is_empty() && inside.iter().all(|it| it.text == b"," || it.is_name(Language::C))
        };
        if code.language == Language::C && self.is_at_top() && next.sort == Sort::Word && are_bare_names() {
            self.in_old_parameters = true;
        }
    }

    /// Empties the parentheses of a call or a prototype. A variable's keep one value, to be told from a prototype's.
    fn parentheses(&mut self, opening: usize) -> usize {
        let code = self.items.code;
        let (closing, inside) = (code.partner(opening), code.inside(opening));
        let (head, after) = (code.at(self.kept[0]), code.at(closing + 1));
        let is_call = (code.is_name(self.kept[0]) || head == b">")
            && matches!(after, b";" | b"," | b")" | b".")
            && !inside.iter().any(|it| it.text == b";");
        let is_static = !self.in_function();
        let returns_nothing = code.at(self.kept[1]) == b"void";
        // The grammar takes `T &x(0);` for a prototype.
        if is_call && !is_static && after == b";" && !inside.is_empty() && matches!(code.at(self.kept[1]), b"*" | b"&")
        {
            self.items.sketch.push_as(code.get(opening), b"=");
            return self.put_value(closing + 1);
        }
        self.keep(opening);
        self.parentheses_end = self.parentheses_end.max(closing);
        if matches!(head, b"decltype" | b"noexcept" | b"sizeof" | b"explicit" | b"static_assert") && !inside.is_empty()
        {
            return self.put_value(closing);
        }
        let (true, [first, ..]) = (is_call, inside) else { return opening + 1 };
        let is_value = if is_static {
            first.sort != Sort::Word && !matches!(first.text, b"." | b"::" | b"[" | b"(")
                || matches!(first.text, b"true" | b"false" | b"nullptr" | b"new")
        } else {
            !returns_nothing && !is_built_in_type(first.text) && !is_specifier(first.text)
        };
        if is_value {
            self.items.sketch.push_as(*first, b"0");
        }
        closing
    }

    /// Puts one value in the place of what follows `=` in a function.
    fn initializer(&mut self, equals: usize) -> usize {
        self.keep(equals);
        self.expression_end(equals + 1, false)
            .filter(|&end| end > equals + 1)
            .map_or(equals + 1, |end| self.put_value(end))
    }

    /// Sketches one value for all that stands before `end`, which it gives back.
    fn put_value(&mut self, end: usize) -> usize {
        self.items.sketch.push_as(self.items.code.get(end - 1), b"0");
        (self.kept, self.has_closed_block) = ([end - 1, self.kept[0]], false);
        end
    }

    /// The `;` or `)` that ends an expression in which nothing is declared.
    fn expression_end(&self, start: usize, takes_commas: bool) -> Option<usize> {
        let (code, mut at) = (self.items.code, start);
        for _ in 0..LOOK_AHEAD {
            match code.at(at) {
                b";" | b")" => return Some(at),
                b"" | b"{" | b"}" | b"]" => return None,
                b"," if !takes_commas => return None,
                _ if code.inside(at).iter().any(|it| it.text == b"{") => return None,
                _ => at = code.skip(at),
            }
        }
        None
    }

    /// The index after a statement, or after the head of one, that declares nothing.
    fn idle_statement_end(&self, at: usize) -> Option<usize> {
        let code = self.items.code;
        let whole = || self.expression_end(at, true).filter(|&end| code.at(end) == b";").map(|end| end + 1);

        match code.at(at) {
            b";" | b"do" => Some(at + 1),
            b"default" => Some(at + 2),
            b"case" => (at..at + LOOK_AHEAD).find(|&it| code.at(it) == b":").map(|colon| colon + 1),
            b"if" | b"while" | b"switch" => {
                let opening = at + 1 + usize::from(code.at(at + 1) == b"constexpr");
                let declares = code.inside(opening).iter().any(|it| matches!(it.text, b"=" | b"{"));
                (code.at(opening) == b"(" && !declares).then(|| code.skip(opening))
            }
            b"return" | b"break" | b"continue" | b"goto" | b"throw" | b"delete" | b"this" | b"static_assert" => whole(),
            b"operator" | b"++" | b"--" | b"*" | b"(" => whole(),
            word if !code.is_name(at) || is_type_operator(word) => None,
            _ if code.at(at + 1) == b"::" => {
                let last = (at..at + LOOK_AHEAD).step_by(2).find(|&name| code.at(name + 1) != b"::")?;
                self.idle_statement_end(last).filter(|_| code.is_name(last))
            }
            _ => match (code.at(at + 1), code.at(code.skip(at + 1))) {
                // A macro that stands for a loop's head.
                (b"(", b"{") => Some(code.skip(at + 1)),
                (b"(", b"(" | b"[") if matches!(code.at(at + 2), b"*" | b"&") => None,
                (b"(" | b"." | b"->" | b"[" | b"<<" | b"++" | b"--" | b";", _) | ([.., b'='], _) => whole(),
                _ => None,
            },
        }
    }
}
