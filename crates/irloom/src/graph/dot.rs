//! A graph in Graphviz's language.

use super::{Graph, visible};
use std::fmt::{self, Display, Formatter};

pub struct Dot<'a>(pub &'a Graph);

/// Graphviz reads both backslash sequences and HTML entities in a label.
fn escaped(text: &str) -> String {
    visible(text).replace('\\', r"\\").replace('"', "\\\"").replace('&', "&amp;")
}

impl Display for Dot<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        writeln!(out, "digraph cfg {{\n  label=\"{}\";\n  labelloc=t;", escaped(&self.0.name))?;
        writeln!(out, "  node [shape=box, fontname=monospace];")?;
        for (index, block) in self.0.blocks.iter().enumerate() {
            write!(out, "  b{index} [label=\"{}\\l\"", escaped(&block.name))?;
            for line in &block.lines {
                write!(out, "\n    + \"  {}\\l\"", escaped(line))?;
            }
            writeln!(out, "];")?;
        }
        for edge in &self.0.edges {
            write!(out, "  b{} -> b{}", edge.from, edge.to)?;
            if !edge.label.is_empty() {
                write!(out, " [label=\"{}\"]", escaped(&edge.label))?;
            }
            writeln!(out, ";")?;
        }
        writeln!(out, "}}")
    }
}
