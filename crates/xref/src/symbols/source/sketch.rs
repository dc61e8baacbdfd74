//! What tree-sitter is given: one item or member at a time, with little but its declarations left in it.
//!
//! So an error spoils no other item, and a search parses only the items that hold what it looks for.

use super::code::Code;
use super::lexer::{Lexeme, Sort};
use super::outline::Outline;
use irloom::base::Span;
use irloom::base::limits::{SOURCE_ITEM_BYTES, SOURCE_NESTING, SOURCE_PARSER_STEPS, SOURCE_RECOVERY_STEPS};
use std::ops::ControlFlow;
use tree_sitter::{Node, ParseOptions, ParseState, Parser};

/// tree-sitter reports its progress once in this many steps.
const STEPS_PER_REPORT: usize = 100;

/// The text of an item, and where its parts came from.
#[derive(Default)]
pub struct Sketch {
    text: Vec<u8>,
    /// For each lexeme, its offset here and its span in the source.
    origins: Vec<(u32, Span)>,
    /// The text that closes what the sketch begins with.
    closing: &'static [u8],
    /// How many `<` of this statement have no `>` yet. The parser tries each as a template's and as an operator.
    open_angles: usize,
}

impl Sketch {
    /// A sketch for items that can stand only between `opening` and `closing`.
    pub fn between(opening: &[u8], closing: &'static [u8]) -> Self {
        Self { text: opening.into(), closing, ..Self::default() }
    }
    /// Adds a lexeme, spelled as `text`.
    pub fn push_as(&mut self, lexeme: Lexeme, text: &[u8]) {
        self.open_angles = match text {
            b"<" if self.open_angles == SOURCE_NESTING => return,
            b"<" => self.open_angles + 1,
            b">" => self.open_angles.saturating_sub(1),
            b";" | b"{" | b"}" => 0,
            _ => self.open_angles,
        };
        if self.origins.last().is_some_and(|(_, last)| last.end != lexeme.start) {
            self.text.push(b' ');
        }
        self.origins.push((self.text.len() as u32, lexeme.span()));
        self.text.extend(text);
    }

    /// Adds a lexeme. What a literal holds makes no difference to what is defined.
    pub fn push(&mut self, lexeme: Lexeme) {
        match lexeme.sort {
            Sort::Number => self.push_as(lexeme, b"0"),
            Sort::String if lexeme.text.ends_with(b"'") => self.push_as(lexeme, b"'c'"),
            Sort::String => self.push_as(lexeme, b"\"\""),
            _ => self.push_as(lexeme, lexeme.text),
        }
    }

    /// Where a node is in the source.
    pub fn span(&self, node: Node) -> Span {
        let origin = |offset: usize| {
            let after = self.origins.partition_point(|&(start, _)| start as usize <= offset);
            self.origins[after.saturating_sub(1)].1
        };
        let start = node.start_byte();
        Span { start: origin(start).start, end: origin(node.end_byte().saturating_sub(1).max(start)).end }
    }

    pub fn text(&self, node: Node) -> &[u8] {
        self.text.get(node.byte_range()).unwrap_or_default()
    }
}

/// Adds what the syntax tree of a sketch, of the given source, defines to the outline.
pub type Harvest = fn(Node, &Sketch, &[u8], &mut Outline);

/// Parses the items of one source, and gathers their outline.
pub struct Items<'a> {
    pub code: &'a Code<'a>,
    pub sketch: Sketch,
    pub outline: &'a mut Outline,
    pub parser: &'a mut Parser,
    /// The offsets, in order, whose items are parsed; `None` for all.
    pub wanted: Option<&'a [u32]>,
    pub harvest: Harvest,
}

impl Items<'_> {
    /// Parses what has been sketched, and begins the next item.
    pub fn finish_item(&mut self) {
        let (Some(&(start, first)), Some(&(_, last))) = (self.sketch.origins.first(), self.sketch.origins.last())
        else {
            return;
        };
        let holds = |offsets: &[u32]| {
            offsets.get(offsets.partition_point(|&offset| offset < first.start)).is_some_and(|&it| it < last.end)
        };
        if self.sketch.text.len() <= SOURCE_ITEM_BYTES && self.wanted.is_none_or(holds) {
            self.sketch.text.extend(self.sketch.closing);
            self.parse();
        }
        self.sketch.text.truncate(start as usize);
        self.sketch.origins.clear();
    }

    fn parse(&mut self) {
        let text = &self.sketch.text;
        // The bound counts steps rather than time, so that every run finds the same.
        let mut reports_left = 10 + text.len() * SOURCE_PARSER_STEPS / STEPS_PER_REPORT;
        let mut count = |state: &ParseState| {
            if state.has_error() {
                reports_left = reports_left.min(SOURCE_RECOVERY_STEPS / STEPS_PER_REPORT);
            }
            reports_left = reports_left.saturating_sub(1);
            if reports_left == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let options = ParseOptions::new().progress_callback(&mut count);
        match self.parser.parse_with_options(&mut |at, _| text.get(at..).unwrap_or_default(), None, Some(options)) {
            Some(tree) => (self.harvest)(tree.root_node(), &self.sketch, self.code.text, self.outline),
            None => self.parser.reset(),
        }
    }
}

/// Visits the named nodes in order, without recursing. `visit` gets the state that it returned for the parent, and
/// returns `None` to leave out the children.
pub fn visit_nodes<'t, S: Copy>(root: Node<'t>, state: S, mut visit: impl FnMut(Node<'t>, S) -> Option<S>) {
    let (mut cursor, mut states) = (root.walk(), vec![state]);
    while let Some(&state) = states.last() {
        let node = cursor.node();
        if node.is_named()
            && let Some(inner) = visit(node, state)
            && cursor.goto_first_child()
        {
            states.push(inner);
            continue;
        }
        while !cursor.goto_next_sibling() {
            states.pop();
            if !cursor.goto_parent() {
                return;
            }
        }
    }
}
