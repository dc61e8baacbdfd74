//! Faults as the rules state them, and how they become diagnostics.

use crate::codes::Code;
use crate::describe;
use irloom_base::Diagnostic;
use irloom_llvm_ir::{BlockId, GlobalId, InstId, Module, NodeId, Origin};
use rustc_hash::FxHashSet;
use std::fmt;

/// Makes a [`Fault`] from a [`Code`] and a message.
macro_rules! fault {
    ($code:ident, $($message:tt)+) => {
        $crate::finding::Finding::new($crate::codes::Code::$code, format_args!($($message)+))
    };
}

/// Ends the rule with a fault.
macro_rules! refuse {
    ($($fault:tt)+) => {
        return Err(fault!($($fault)+))
    };
}

/// Ends the rule with a fault unless the condition holds.
macro_rules! require {
    ($condition:expr, $($fault:tt)+) => {
        if !$condition {
            refuse!($($fault)+);
        }
    };
}

/// The value of an `Option`, or else ends the rule with a fault.
macro_rules! need {
    ($option:expr, $($fault:tt)+) => {
        match $option {
            Some(value) => value,
            None => refuse!($($fault)+),
        }
    };
}

/// A part of a module that a finding can be about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Subject {
    Global(GlobalId),
    Block(GlobalId, BlockId),
    Inst(GlobalId, InstId),
    /// A debug record, by its place in its body's list.
    Record(GlobalId, u32),
    Node(NodeId),
    /// Named metadata, by its place in the module's list.
    Named(usize),
}

#[derive(Debug)]
pub struct Finding {
    pub code: Code,
    message: String,
    /// A rule may leave this to whoever ran it.
    pub subject: Option<Subject>,
    label: Option<(Subject, &'static str)>,
    help: Option<&'static str>,
}

/// Boxed, so that a rule's result fits in a register.
pub type Fault = Box<Finding>;

/// What a rule says.
pub type Verdict<T = ()> = Result<T, Fault>;

impl Finding {
    #[cold]
    #[inline(never)]
    pub fn new(code: Code, message: fmt::Arguments) -> Fault {
        Box::new(Self { code, message: message.to_string(), subject: None, label: None, help: None })
    }
}

/// Adding to a fault. What an inner rule has said already stands.
pub trait Explain: Sized {
    fn change(self, change: impl FnOnce(&mut Finding)) -> Self;

    /// Says what it is about.
    #[inline]
    fn about(self, subject: Subject) -> Self {
        self.change(|finding| _ = finding.subject.get_or_insert(subject))
    }

    /// Points at another place that explains it.
    #[inline]
    fn see(self, subject: Subject, label: &'static str) -> Self {
        self.change(|finding| _ = finding.label.get_or_insert((subject, label)))
    }

    /// Gives the way out.
    #[inline]
    fn help(self, help: &'static str) -> Self {
        self.change(|finding| _ = finding.help.get_or_insert(help))
    }
}

impl Explain for Fault {
    fn change(mut self, change: impl FnOnce(&mut Finding)) -> Self {
        change(&mut self);
        self
    }
}

impl<T> Explain for Verdict<T> {
    #[inline]
    fn change(self, change: impl FnOnce(&mut Finding)) -> Self {
        self.map_err(|fault| fault.change(change))
    }
}

impl Subject {
    fn origin(self, module: &Module) -> Origin {
        let body = |function: GlobalId| module[function].body();
        let origin = match self {
            Self::Global(global) => Some(module[global].origin),
            Self::Block(function, block) => body(function).map(|body| body[block].origin),
            Self::Inst(function, inst) => body(function).map(|body| body.origin(inst)),
            Self::Record(function, index) => body(function).map(|body| body.records()[index as usize].origin),
            Self::Node(node) => Some(module.metadata.get(node).origin),
            Self::Named(index) => Some(module.metadata.named[index].origin),
        };
        origin.unwrap_or_default()
    }
}

/// Sorts the findings, and keeps the first of any that say the same about one subject.
pub fn into_diagnostics(module: &Module, findings: Vec<Fault>) -> Vec<Diagnostic> {
    let (mut seen, mut places) = (FxHashSet::default(), describe::Places::new(module));
    let findings = findings.iter().filter(|finding| seen.insert((finding.subject, &finding.message)));
    let mut diagnostics: Vec<_> = findings.map(|finding| into_diagnostic(module, &mut places, finding)).collect();
    diagnostics.sort_by_key(|diagnostic| match diagnostic.place {
        irloom_base::Place::Text(_, span) => span.start,
        _ => u32::MAX,
    });
    diagnostics
}

fn into_diagnostic(module: &Module, places: &mut describe::Places, finding: &Finding) -> Diagnostic {
    let span = |subject: Subject| subject.origin(module).span();
    let mut diagnostic = Diagnostic::error(finding.code.name(), &finding.message);
    if let Some(subject) = finding.subject {
        diagnostic = match span(subject) {
            Some(span) => diagnostic.at(span),
            None => diagnostic.in_binary(None, places.describe(subject)),
        };
    }
    if let Some((other, label)) = finding.label.filter(|&(other, _)| Some(other) != finding.subject) {
        diagnostic = match (span(other), finding.subject.and_then(span)) {
            (Some(span), Some(_)) => diagnostic.with_label(span, label),
            // An upgrade made the subject, so the text has only its user.
            (Some(span), None) => diagnostic.at(span),
            (None, _) => diagnostic.with_help(format!("{label}: {}", places.describe(other))),
        };
    }
    diagnostic.help.extend(finding.help.map(String::from));
    diagnostic
}
