//! The forms of text that LLVM 22 refuses, and which releases wrote them.

use irloom_base::{Diagnostic, Severity, Span};
use std::fmt;

/// A release of LLVM: the major number, and before 4 the minor one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Release(pub u8, pub u8);

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0 < 4 { write!(f, "{}.{}", self.0, self.1) } else { self.0.fmt(f) }
    }
}

macro_rules! old_forms {
    ($($name:ident until ($major:literal, $minor:literal): $text:literal,)*) => {
        /// A form of text that LLVM 22 refuses, and irloom reads unless it is asked to be strict.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum OldForm {
            $(#[doc = $text] $name,)*
        }

        impl OldForm {
            /// What it is, as the object of a sentence.
            pub const fn description(self) -> &'static str {
                match self {
                    $(Self::$name => $text,)*
                }
            }

            /// The last release that took it as ordinary syntax.
            pub const fn last_release(self) -> Release {
                match self {
                    $(Self::$name => Release($major, $minor),)*
                }
            }
        }
    };
}

old_forms! {
    AddressSafety until (3, 2): "the attribute `address_safety`",
    CastAcrossSpaces until (3, 3): "a `bitcast` between address spaces",
    CompareExchange until (3, 4): "a `cmpxchg` with one ordering",
    Linkage until (3, 4): "this linkage",
    LocalVisibility until (3, 4): "a visibility on a local symbol",
    KeywordOrder until (3, 5): "these keywords in this order",
    TypedMetadata until (3, 5): "metadata that is written with a type",
    BareComdat until (3, 5): "`comdat $name` without parentheses",
    UnnamedGlobal until (3, 5): "a global with no name or number",
    CalleePointerType until (3, 6): "a call that gives the type of the callee",
    PersonalityOnPad until (3, 6): "a personality on a `landingpad`",
    ImplicitType until (3, 7): "a pointer that stands for the type it points to",
    UniquedDefinition until (3, 7): "this node without `distinct`",
    SingleThread until (4, 0): "`singlethread` without `syncscope`",
    ZeroAlignment until (9, 0): "`align 0`",
    DebugField until (10, 0): "this field of debug info",
    LateTarget until (10, 0): "a target or source file that is named after the first definition",
    DependentLibraries until (12, 0): "`deplibs`",
    NoDuplicates until (12, 0): "`noduplicates`",
    UntypedAttribute until (13, 0): "an attribute that takes its type from a pointer",
    CallingConvention until (17, 0): "this calling convention",
    InRangeIndex until (18, 0): "`inrange` on an index",
    Mmx until (19, 0): "the type `x86_mmx`",
    ConstantExpression until (20, 0): "this operation as a constant expression",
}

/// A note that names the oldest of the forms that a reader met, if it met any.
pub fn era_note(forms: &[(OldForm, Option<Span>)]) -> Option<Diagnostic> {
    let &(form, place) = forms.iter().min_by_key(|&&(form, place)| (form.last_release(), place))?;
    let message =
        format!("read as the syntax of LLVM {} or earlier, as it has {}", form.last_release(), form.description());
    let note = Diagnostic::new(Severity::Note, "old-syntax", message);
    Some(if let Some(place) = place { note.at(place) } else { note })
}
