//! The attributes and calling conventions of functions and calls.

use super::Data;
use super::state::State;
use crate::data::Text;
use crate::error::{mistake, refused_text};
use irloom::llvm::attribute::Positions;
use irloom::llvm::text::{self, Excerpt};
use irloom::llvm::{AttrKind, AttrList, AttrSetId, Attribute, CallingConvention, Module};
use pyo3::prelude::*;

/// A dictionary by name. A flag is `True`, a plain number or a type is that, and any other value is its text.
pub fn dictionary(state: &State, set: AttrSetId) -> Data {
    use AttrKind::{Alignment, Dereferenceable, DereferenceableOrNull, StackAlignment};
    Data::dict(state.module().attrs[set].attributes().iter().map(|attribute| {
        let name = attribute.kind().map_or("", AttrKind::keyword);
        match *attribute {
            Attribute::String(key, value) => (state.string(key), state.string(value)),
            Attribute::Type(_, ty) => (name.into(), ty.into()),
            Attribute::Int(Alignment | StackAlignment | Dereferenceable | DereferenceableOrNull, number) => {
                (name.into(), number.into())
            }
            _ => {
                let text = state.plain_text(Excerpt::Attribute(attribute));
                let inside = text.strip_suffix(')').and_then(|text| text.split_once('('));
                (name.into(), inside.map_or(true.into(), |(_, value)| value.trim_matches('"').into()))
            }
        }
    }))
}

/// Whose attributes are meant: `"function"`, `"result"`, or the position of an argument.
#[derive(Clone, Copy)]
pub enum Target {
    Function,
    Result,
    Argument(u32),
}

impl FromPyObject<'_, '_> for Target {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        match object.extract::<String>().as_deref() {
            Ok("function") => Ok(Self::Function),
            Ok("result") => Ok(Self::Result),
            Ok(other) => Err(mistake(format!("`{other}` is neither `function`, `result` nor a position"))),
            Err(_) => object.extract().map(Self::Argument),
        }
    }
}

/// A change to one set of attributes.
pub enum Change {
    Add(Text),
    Remove(Vec<Text>),
}

impl Change {
    pub fn on_set(&self, module: &Module, set: AttrSetId, position: Positions) -> PyResult<AttrSetId> {
        let (attrs, strings) = (&module.attrs, &module.strings);
        Ok(match self {
            Self::Add(spelled) => {
                let more = text::parse_attributes(module, spelled, position);
                let more = &attrs[more.map_err(|report| refused_text(spelled, report))?];
                if position == Positions::FUNCTION && more.has(AttrKind::Alignment) {
                    return Err(mistake("the alignment of a function is its `align` property"));
                }
                attrs.with(set, more.attributes().iter().cloned(), strings)
            }
            Self::Remove(names) => {
                let stays = |attribute: &Attribute| {
                    let name = match attribute {
                        Attribute::String(key, _) => &strings[*key],
                        _ => attribute.kind().map_or("", AttrKind::keyword).as_bytes(),
                    };
                    names.iter().all(|removed| **removed != *name)
                };
                attrs.filtered(set, stays, strings)
            }
        })
    }

    /// The changed list of a function or a call that has so many `arguments`.
    pub fn on_list(&self, module: &Module, list: &AttrList, target: Target, arguments: usize) -> PyResult<AttrList> {
        let mut list = list.clone();
        match target {
            Target::Function => list.function = self.on_set(module, list.function, Positions::FUNCTION)?,
            Target::Result => list.result = self.on_set(module, list.result, Positions::RESULT)?,
            Target::Argument(position) if (position as usize) < arguments => {
                let position = position as usize;
                list.set_param(position, self.on_set(module, list.param(position), Positions::PARAM)?);
            }
            Target::Argument(position) => return Err(mistake(format!("there is no argument {position}"))),
        }
        Ok(list)
    }
}

pub fn convention_name(state: &State, convention: CallingConvention) -> String {
    convention.keyword().map_or_else(|| state.plain_text(Excerpt::Convention(convention)), Into::into)
}

/// The convention that [`convention_name`] gives `name` for.
pub fn convention_named(name: &str) -> PyResult<CallingConvention> {
    let numbered = || name.strip_prefix("cc")?.trim().parse().ok().filter(|&number| number <= CallingConvention::MAX);
    let vector = || CallingConvention::riscv_vls(name.strip_prefix("riscv_vls_cc(")?.strip_suffix(')')?.parse().ok()?);
    super::arguments::keyword(name, "calling convention", |word| {
        CallingConvention::from_keyword(word).or_else(|| numbered().map(CallingConvention)).or_else(vector)
    })
}
