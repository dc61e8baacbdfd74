//! Parts of a module as text, for messages.

use super::printer::put_name;
use super::{Excerpt, Excerpts};
use irloom_llvm_ir::{ConstId, GlobalId, InstId, Module, NodeId, Record, TypeId, Value};

/// Longer descriptions are cut short.
const LONGEST: usize = 400;

/// The text on one line. The printer escapes all but ASCII.
fn one_line(mut text: String) -> String {
    let is_long = text.len() > LONGEST;
    text.truncate(text.floor_char_boundary(LONGEST));
    if text.contains('\n') {
        text = text.lines().map(str::trim_start).collect::<Vec<_>>().join(" ");
    }
    if is_long { text + "…" } else { text }
}

/// A name without its sigil, in quotes if it needs them.
pub fn describe_name(name: &[u8]) -> String {
    let mut out = Vec::new();
    put_name(&mut out, &name[..name.len().min(LONGEST + 1)]);
    one_line(String::from_utf8_lossy(&out).into())
}

/// A type. This needs no survey of the module, so a struct with no name is `%<numbered>`.
pub fn describe_type(module: &Module, ty: TypeId) -> String {
    Excerpts::default().line(module, Excerpt::Type(ty))
}

impl Excerpts {
    /// The [`text`](Self::text) of a part on one line, cut short if it is long.
    pub fn line(&self, module: &Module, excerpt: Excerpt<'_>) -> String {
        one_line(self.text(module, excerpt))
    }
}

/// Shows parts of a module on one line, with the numbers that they have in the whole text.
///
/// Making one surveys the module. After that, asking about one function at a time is quickest.
pub struct Describer<'m> {
    module: &'m Module,
    excerpts: Excerpts,
}

impl<'m> Describer<'m> {
    /// For `module`.
    pub fn new(module: &'m Module) -> Self {
        Self { module, excerpts: Excerpts::new(module) }
    }

    fn line(&self, excerpt: Excerpt) -> String {
        self.excerpts.line(self.module, excerpt)
    }

    /// `@name`
    pub fn global(&self, global: GlobalId) -> String {
        self.line(Excerpt::GlobalName(global))
    }

    /// A constant, with its type.
    pub fn constant(&self, constant: ConstId) -> String {
        self.line(Excerpt::Constant(constant))
    }

    /// `!N = …`
    pub fn node(&self, node: NodeId) -> String {
        self.line(Excerpt::Node(node))
    }

    /// An operand within `function`, without its type.
    pub fn value(&mut self, function: GlobalId, value: Value) -> String {
        self.line(Excerpt::Value(function, value))
    }

    /// An instruction of `function`, with its name and attachments.
    pub fn inst(&mut self, function: GlobalId, inst: InstId) -> String {
        self.line(Excerpt::Inst(function, inst))
    }

    /// A debug record of `function`.
    pub fn record(&mut self, function: GlobalId, record: Record) -> String {
        self.line(Excerpt::Record(function, record))
    }
}
