//! A graph in Graphviz's language.

use super::{Graph, visible};

/// Graphviz reads both backslash sequences and HTML entities in a label.
fn put_escaped(out: &mut String, text: &str) {
    let text = visible(text);
    let mut start = 0;
    for at in memchr::memchr3_iter(b'\\', b'"', b'&', text.as_bytes()) {
        out.extend([&text[start..at], if text[at..].starts_with('&') { "&amp;" } else { "\\" }]);
        start = if text[at..].starts_with('&') { at + 1 } else { at };
    }
    out.push_str(&text[start..]);
}

pub fn text(graph: &Graph) -> String {
    let (mut out, mut number) = (String::from("digraph cfg {\n  label=\""), itoa::Buffer::new());
    put_escaped(&mut out, &graph.name);
    out.push_str("\";\n  labelloc=t;\n  node [shape=box, fontname=monospace];\n");
    for (index, block) in graph.blocks.iter().enumerate() {
        out.extend(["  b", number.format(index), " [label=\""]);
        put_escaped(&mut out, &block.name);
        for line in &block.lines {
            out.push_str("\\l\"\n    + \"  ");
            put_escaped(&mut out, line);
        }
        out.push_str("\\l\"];\n");
    }
    for edge in &graph.edges {
        out.extend(["  b", number.format(edge.from)]);
        out.extend([" -> b", number.format(edge.to)]);
        if !edge.label.is_empty() {
            out.push_str(" [label=\"");
            put_escaped(&mut out, &edge.label);
            out.push_str("\"]");
        }
        out.push_str(";\n");
    }
    out + "}\n"
}
