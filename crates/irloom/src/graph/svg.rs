//! A graph as a picture. It has no script and no style sheet, so it can stand inside a page.

use super::layout::{Layout, Route, Size};
use super::{Block, Edge, Graph, visible};
use crate::Report;
use std::fmt::{self, Display, Formatter};

/// The width of a character in the usual monospace fonts, at 12 pixels.
const COLUMN: f64 = 7.25;
const LINE: f64 = 16.0;
const PADDING: f64 = 8.0;
/// The height of a block's name, and of the labels at its foot.
const STRIP: f64 = 20.0;
const ARROW: f64 = 8.0;
/// How far beyond a row the control points of a back edge's turn lie.
const TURN: f64 = 26.0;
const LINE_COLUMNS: usize = 72;
const LABEL_COLUMNS: usize = 12;
const FORWARD_COLOUR: &str = "#44546a";
const BACK_COLOUR: &str = "#d1491f";

pub struct Svg<'a> {
    graph: &'a Graph,
    sizes: Vec<Size>,
    layout: Layout,
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

fn clipped(text: &str, columns: usize) -> String {
    let text = visible(text);
    if text.chars().count() <= columns {
        text.into_owned()
    } else {
        text.chars().take(columns - 1).chain(['…']).collect()
    }
}

fn width(text: &str, columns: usize) -> f64 {
    // Letters outside ASCII may be twice as wide.
    clipped(text, columns).chars().map(|c| if c.is_ascii() { COLUMN } else { 2.0 * COLUMN }).sum()
}

/// Writes a line of text. If it has to be cut, the whole is its tooltip.
fn text(out: &mut Formatter, (x, y): (f64, f64), attributes: &str, text: &str, columns: usize) -> fmt::Result {
    let (shown, whole) = (clipped(text, columns), visible(text));
    write!(out, r#"<text x="{x:.0}" y="{y:.0}"{attributes}>{}"#, escaped(&shown))?;
    if shown != whole {
        write!(out, "<title>{}</title>", escaped(&whole))?;
    }
    writeln!(out, "</text>")
}

fn size(block: &Block, labels: &[f64], entries: usize) -> Size {
    let text = block.lines.iter().chain([&block.name]).map(|line| width(line, LINE_COLUMNS)).fold(0.0, f64::max);
    let label = labels.iter().copied().fold(0.0, f64::max);
    let ports = ((label + PADDING) * labels.len() as f64).max((ARROW + 2.0) * entries as f64);
    let body = if block.lines.is_empty() { 0.0 } else { LINE * block.lines.len() as f64 + PADDING };
    Size { width: (text + 2.0 * PADDING).max(ports), height: STRIP + body + if label > 0.0 { STRIP } else { 0.0 } }
}

impl<'a> Svg<'a> {
    pub fn new(graph: &'a Graph) -> Result<Self, Report> {
        let mut ports = vec![(Vec::new(), 0); graph.blocks.len()];
        for edge in &graph.edges {
            ports[edge.from].0.push(width(&edge.label, LABEL_COLUMNS));
            ports[edge.to].1 += 1;
        }
        let sizes: Vec<_> =
            graph.blocks.iter().zip(ports).map(|(block, ports)| size(block, &ports.0, ports.1)).collect();
        Ok(Self { graph, layout: Layout::new(graph, &sizes)?, sizes })
    }

    fn block(&self, out: &mut Formatter, index: usize) -> fmt::Result {
        let (block, Size { width, height }) = (&self.graph.blocks[index], self.sizes[index]);
        let (row, x) = self.layout.blocks[index];
        let y = self.layout.rows[row].start;
        let frame = format!(r#"<rect x="{x:.0}" y="{y:.0}" width="{width:.0}" stroke="{FORWARD_COLOUR}""#);
        let heading = if index == 0 { "#c9e7c9" } else { "#dce6f4" };
        writeln!(out, r#"{frame} height="{height:.0}" fill="white"/>"#)?;
        writeln!(out, r#"{frame} height="{STRIP}" fill="{heading}"/>"#)?;
        text(out, (x + PADDING, y + 14.0), r#" font-weight="bold""#, &block.name, LINE_COLUMNS)?;
        for (number, line) in block.lines.iter().enumerate() {
            text(out, (x + PADDING, y + STRIP + LINE * (number + 1) as f64), "", line, LINE_COLUMNS)?;
        }
        Ok(())
    }

    fn edge(&self, out: &mut Formatter, edge: &Edge, route: &Route) -> fmt::Result {
        let Layout { rows, blocks, .. } = &self.layout;
        let (from, to) = (blocks[edge.from].0, blocks[edge.to].0);
        let (is_back, foot) = (to <= from, rows[from].start + self.sizes[edge.from].height);
        let (colour, stroke) = if is_back { (BACK_COLOUR, 2.0) } else { (FORWARD_COLOUR, 1.2) };
        let (mut x, mut y) = (route.start, rows[from].end);
        write!(out, r#"<path fill="none" stroke="{colour}" stroke-width="{stroke}" d="M{x:.0} {foot:.0}V{y:.0}"#)?;
        // Each stretch is straight: its place, and the heights at which it starts and ends.
        let lanes = route.lanes.iter().map(|&(row, x)| match &rows[row] {
            row if is_back => (x, row.end, row.start),
            row => (x, row.start, row.end),
        });
        let (tip, base) = (rows[to].start, rows[to].start - ARROW);
        for (step, (next, start, end)) in lanes.chain([(route.end, base, base)]).enumerate() {
            let bend = match step {
                0 if is_back => y + TURN,
                _ if is_back && step == route.lanes.len() => y - TURN - ARROW,
                _ => (y + start) / 2.0,
            };
            write!(out, "C{x:.0} {bend:.0} {next:.0} {bend:.0} {next:.0} {start:.0}V{end:.0}")?;
            (x, y) = (next, end);
        }
        writeln!(out, r#""/><path fill="{colour}" d="M{x:.0} {tip:.0}l-4 -{ARROW}h8z"/>"#)?;
        if edge.label.is_empty() {
            return Ok(());
        }
        let attributes = format!(r#" text-anchor="middle" font-style="italic" fill="{colour}""#);
        text(out, (route.start, foot - 5.0), &attributes, &edge.label, LABEL_COLUMNS)
    }
}

impl Display for Svg<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let Size { width, height } = self.layout.size;
        write!(out, r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0}" height="{height:.0}" "#)?;
        write!(out, r#"viewBox="0 0 {width:.0} {height:.0}" xml:space="preserve" font-size="12" "#)?;
        writeln!(out, r#"font-family="DejaVu Sans Mono, Menlo, Consolas, monospace">"#)?;
        writeln!(out, "<title>{}</title>", escaped(&visible(&self.graph.name)))?;
        writeln!(out, r#"<rect width="100%" height="100%" fill="white"/>"#)?;
        (0..self.graph.blocks.len()).try_for_each(|index| self.block(out, index))?;
        self.graph.edges.iter().zip(&self.layout.routes).try_for_each(|(edge, route)| self.edge(out, edge, route))?;
        writeln!(out, "</svg>")
    }
}
