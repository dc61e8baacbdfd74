//! Control-flow graphs as pictures.

use crate::data::Data;
use crate::error::refused_text;
use crate::file::save;
use crate::work::released;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use std::path::PathBuf;

/// The control flow of a function. A notebook shows it as a picture.
#[pyclass(frozen, module = "irloom")]
pub struct Graph(irloom::graph::Graph);

impl Graph {
    /// Without `has_code`, the blocks show only their names.
    pub fn new(mut graph: irloom::graph::Graph, has_code: bool) -> Self {
        if !has_code {
            graph.clear_lines();
        }
        Self(graph)
    }
}

#[pymethods]
impl Graph {
    /// The name and the lines of each block.
    #[getter]
    fn blocks(&self) -> Data {
        let lines = |block: &irloom::graph::Block| Data::tuple(block.lines.iter().map(String::as_str));
        Data::tuple(self.0.blocks().iter().map(|block| (block.name.as_str(), lines(block))))
    }

    /// The positions in `blocks` of the two ends of each edge, and its label.
    #[getter]
    fn edges(&self) -> Data {
        let edges = self.0.edges().iter();
        Data::tuple(edges.map(|edge| Data::Tuple(vec![edge.from.into(), edge.to.into(), edge.label.as_str().into()])))
    }

    /// The picture. Raises `Error` if the graph is too large to lay out.
    fn to_svg(&self, py: Python<'_>) -> PyResult<String> {
        released(py, || self.0.to_svg().map_err(|report| refused_text(b"", report)))
    }

    /// The graph in Graphviz's language.
    fn to_dot(&self) -> String {
        self.0.to_dot()
    }

    /// Writes SVG or DOT, by the extension of `path`.
    fn write(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        let text = match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("svg") => self.to_svg(py)?,
            Some("dot" | "gv") => self.to_dot(),
            _ => return Err(PyValueError::new_err("the name has to end in .svg, .dot or .gv")),
        };
        released(py, || save(&path, None, |out| out.write_all(text.as_bytes())))
    }

    /// What a notebook shows. It falls back on `repr` for a graph that is too large.
    pub fn _repr_svg_(&self, py: Python<'_>) -> Option<String> {
        self.to_svg(py).ok()
    }

    fn __repr__(&self) -> String {
        format!("<Graph of {} blocks and {} edges>", self.0.blocks().len(), self.0.edges().len())
    }
}
