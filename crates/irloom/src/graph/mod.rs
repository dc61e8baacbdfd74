//! Control-flow graphs of any family, as DOT or as SVG that needs no Graphviz.
//!
//! ```
//! use irloom::graph::Graph;
//!
//! let mut graph = Graph::new("count");
//! let head = graph.add_block("head", vec!["i += 1".into()]);
//! let done = graph.add_block("done", Vec::new());
//! graph.add_edge(head, head, "again");
//! graph.add_edge(head, done, "");
//! assert!(graph.to_dot().contains("b0 -> b1"));
//! assert!(graph.to_svg().unwrap().starts_with("<svg"));
//! ```

#[cfg(feature = "amdgpu")]
mod amdgpu;
mod dot;
mod layout;
#[cfg(feature = "llvm")]
mod llvm;
#[cfg(feature = "mlir")]
mod mlir;
mod rows;
mod svg;

use crate::Report;
use rustc_hash::FxHashMap;
use std::borrow::Cow;

/// Blocks of text, and the edges between them. The first block is the entry.
///
/// Any text may go in: the writers escape it, and spell out control characters.
#[derive(Clone, Debug)]
pub struct Graph {
    name: String,
    blocks: Vec<Block>,
    edges: Vec<Edge>,
    edge_between: FxHashMap<(usize, usize), usize>,
}

/// A box in a [`Graph`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Block {
    /// Its heading.
    pub name: String,
    /// Its instructions.
    pub lines: Vec<String>,
}

/// An arrow in a [`Graph`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Edge {
    /// The index of the block that it leaves.
    pub from: usize,
    /// The index of the block that it enters.
    pub to: usize,
    /// When it is taken. This may be empty.
    pub label: String,
}

impl Graph {
    /// An empty graph.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), blocks: Vec::new(), edges: Vec::new(), edge_between: FxHashMap::default() }
    }

    /// Adds a block, and returns its index.
    pub fn add_block(&mut self, name: impl Into<String>, lines: Vec<String>) -> usize {
        self.blocks.push(Block { name: name.into(), lines });
        self.blocks.len() - 1
    }

    /// Adds an edge. If there is one from `from` to `to` already, that one gains the label.
    ///
    /// # Panics
    /// If either block has not been added.
    pub fn add_edge(&mut self, from: usize, to: usize, label: &str) {
        assert!(from.max(to) < self.blocks.len(), "an edge joins blocks of its graph");
        let index = *self.edge_between.entry((from, to)).or_insert_with(|| {
            self.edges.push(Edge { from, to, label: String::new() });
            self.edges.len() - 1
        });
        let labels = &mut self.edges[index].label;
        if !labels.is_empty() && !label.is_empty() {
            labels.push_str(", ");
        }
        labels.push_str(label);
    }

    /// Leaves only the names in the blocks.
    pub fn clear_lines(&mut self) {
        self.blocks.iter_mut().for_each(|block| block.lines.clear());
    }

    /// The blocks, by index.
    pub fn blocks(&self) -> &[Block] {
        &self.blocks
    }

    /// The edges, in the order in which they were added.
    pub fn edges(&self) -> &[Edge] {
        &self.edges
    }

    /// The graph in Graphviz's language.
    pub fn to_dot(&self) -> String {
        dot::text(self)
    }

    /// The graph as a picture.
    ///
    /// # Errors
    /// If it is past [`DRAWN_BLOCKS`](crate::base::limits::DRAWN_BLOCKS) or
    /// [`DRAWN_EDGE_ROWS`](crate::base::limits::DRAWN_EDGE_ROWS).
    pub fn to_svg(&self) -> Result<String, Report> {
        Ok(svg::Svg::new(self)?.to_string())
    }
}

/// `text`, with what might be invisible, or illegal in XML, spelled as `\u{…}`.
fn visible(text: &str) -> Cow<'_, str> {
    if text.bytes().fold(true, |all, byte| all & matches!(byte, b' '..=b'~')) {
        return text.into();
    }
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if matches!(c, ' '..='~' | '…') || c.is_alphanumeric() {
            shown.push(c);
        } else {
            shown.extend(c.escape_unicode());
        }
    }
    shown.into()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::limits::DRAWN_BLOCKS;

    fn chain(blocks: usize) -> Graph {
        let mut graph = Graph::new("f");
        (0..blocks).for_each(|_| _ = graph.add_block("b", Vec::new()));
        (1..blocks).for_each(|to| graph.add_edge(to - 1, to, ""));
        graph
    }

    #[test]
    fn text_stays_text() {
        let text = "<a>&\"\\N\n\0\u{ffff}é";
        let mut graph = Graph::new(text);
        graph.add_block(text, vec![text.into()]);
        graph.add_edge(0, 0, text);
        assert_eq!(graph.to_dot().matches(r#"<a>&amp;\"\\N\\u{a}\\u{0}\\u{ffff}é"#).count(), 4);
        let svg = graph.to_svg().unwrap();
        assert!(svg.contains(r">&lt;a&gt;&amp;&quot;\N\u{a}\u{0}\u{ffff}é<"), "{svg}");
        assert!(!svg.contains("<a>") && !svg.contains(['\0', '\u{ffff}']));
    }

    #[test]
    fn only_a_graph_past_a_limit_is_refused() {
        assert!(chain(0).to_svg().is_ok());
        assert!(chain(DRAWN_BLOCKS).to_svg().is_ok());
        let mut tangled = chain(1_000);
        (0..1_000).for_each(|from| tangled.add_edge(from, 0, ""));
        for graph in [chain(DRAWN_BLOCKS + 1), tangled] {
            assert_eq!(graph.to_svg().unwrap_err().diagnostics[0].code, "graph-too-large");
        }
    }
}
