//! The records that `llvm-tblgen --dump-json` prints.

use crate::tools;
use anyhow::Result;
use serde_json::Value;
use std::path::{Path, PathBuf};

pub struct Records(Value);

#[derive(Clone, Copy)]
pub struct Record<'a> {
    all: &'a Value,
    fields: &'a Value,
}

/// One argument of a dag, such as `I32Attr:$size`.
pub struct Argument<'a> {
    pub name: &'a str,
    /// `None` if it is a string, such as the name of a C++ type.
    pub record: Option<Record<'a>>,
    pub text: &'a str,
}

impl Records {
    pub fn load(file: &Path, include: &[PathBuf]) -> Result<Self> {
        let mut tblgen = tools::llvm("llvm-tblgen")?;
        for folder in
            include.iter().map(PathBuf::as_path).chain(file.parent()).filter(|folder| !folder.as_os_str().is_empty())
        {
            tblgen.arg("-I").arg(folder);
        }
        Ok(Self(serde_json::from_slice(&tools::output(tblgen.arg("--dump-json").arg(file))?)?))
    }

    pub fn instances(&self, class: &str) -> impl Iterator<Item = Record<'_>> {
        let names = self.0["!instanceof"][class].as_array().into_iter().flatten().filter_map(Value::as_str);
        names.map(|name| Record { all: &self.0, fields: &self.0[name] })
    }
}

impl<'a> Record<'a> {
    pub fn name(self) -> &'a str {
        self.text("!name")
    }

    pub fn is(self, class: &str) -> bool {
        self.fields["!superclasses"].as_array().is_some_and(|classes| classes.iter().any(|known| known == class))
    }

    /// A string, which is empty if the field is unset or missing.
    pub fn text(self, field: &str) -> &'a str {
        self.fields[field].as_str().unwrap_or_default().trim()
    }

    pub fn number(self, field: &str) -> Option<i64> {
        self.fields[field].as_i64()
    }

    pub fn flag(self, field: &str) -> bool {
        self.number(field) == Some(1)
    }

    fn resolve(self, reference: &'a Value) -> Option<Self> {
        Some(Self { fields: &self.all[reference["def"].as_str()?], ..self })
    }

    pub fn record(self, field: &str) -> Option<Self> {
        self.resolve(&self.fields[field])
    }

    pub fn records(self, field: &str) -> impl Iterator<Item = Self> {
        self.fields[field].as_array().into_iter().flatten().filter_map(move |reference| self.resolve(reference))
    }

    pub fn arguments(self, field: &str) -> impl Iterator<Item = Argument<'a>> {
        self.fields[field]["args"].as_array().into_iter().flatten().map(move |pair| Argument {
            name: pair[1].as_str().unwrap_or_default(),
            record: self.resolve(&pair[0]),
            text: pair[0].as_str().unwrap_or_default(),
        })
    }
}
