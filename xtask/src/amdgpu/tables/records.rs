//! The records that `llvm-tblgen --dump-json` prints.

use anyhow::{Context, Result};
use serde_json::Value;
use serde_json::value::RawValue;
use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

/// The bits of an instruction's `TSFlags`, from the lowest on.
const TS_FLAGS: &str = "SALU VALU SOP1 SOP2 SOPC SOPK SOPP VOP1 VOP2 VOPC VOP3 - VOP3P VINTRP SDWA DPP \
    TRANS MUBUF MTBUF SMRD MIMG VIMAGE VSAMPLE EXP FLAT DS - - LDSDIR VINTERP VOPD3 - \
    - - - - - Gather4 TENSOR_CNT - - - VOP3_OPSEL - - - IntClamp - \
    - IsPacked - FlatGlobal - - IsMAI IsDOT FlatScratch IsAtomicNoRet IsAtomicRet IsWMMA - - - IsSWMMAC";

/// All records. Each is parsed when it is first asked for.
pub struct Records<'a> {
    unparsed: HashMap<String, &'a RawValue>,
    parsed: RefCell<HashMap<String, Rc<Record>>>,
    instances: HashMap<String, Vec<String>>,
}

impl<'a> Records<'a> {
    pub fn new(json: &'a str) -> Result<Self> {
        let unparsed: HashMap<String, &RawValue> = serde_json::from_str(json)?;
        let instances = serde_json::from_str(unparsed.get("!instanceof").context("not a TableGen dump")?.get())?;
        Ok(Self { unparsed, parsed: RefCell::default(), instances })
    }

    fn parse(&self, name: &str) -> Record {
        Record(serde_json::from_str(self.unparsed[name].get()).expect("the dump was checked when it was opened"))
    }

    pub fn get(&self, name: &str) -> Rc<Record> {
        self.parsed.borrow_mut().entry(name.into()).or_insert_with(|| Rc::new(self.parse(name))).clone()
    }

    /// The records of a class, in the order of their names.
    pub fn of_class(&self, class: &str) -> impl Iterator<Item = Record> {
        self.instances[class].iter().map(|name| self.parse(name))
    }
}

pub struct Record(Value);

impl Record {
    pub fn name(&self) -> &str {
        self.text("!name")
    }

    pub fn field(&self, name: &str) -> &Value {
        &self.0[name]
    }

    /// A string field, or an empty string if there is none.
    pub fn text(&self, name: &str) -> &str {
        self.0[name].as_str().unwrap_or("")
    }

    /// An `int`, `bit` or `bits` field, or zero if there is none.
    pub fn number(&self, name: &str) -> u64 {
        match &self.0[name] {
            Value::Array(bits) => bits.iter().rev().fold(0, |number, bit| number << 1 | bit.as_u64().unwrap_or(0)),
            other => other.as_u64().unwrap_or(0),
        }
    }

    /// A `bit` field. An instruction inherits its `TSFlags` as a whole, so they count and not the fields they name.
    pub fn flag(&self, name: &str) -> bool {
        match (TS_FLAGS.split_whitespace().position(|own| own == name), self.0["TSFlags"].is_array()) {
            (Some(bit), true) => self.number("TSFlags") >> bit & 1 == 1,
            _ => self.number(name) != 0,
        }
    }

    /// The name of the record that a field refers to, or an empty string.
    pub fn link(&self, name: &str) -> &str {
        definition(&self.0[name])
    }

    /// The names of the records in a list.
    pub fn links(&self, name: &str) -> impl Iterator<Item = &str> {
        self.0[name].as_array().into_iter().flatten().map(definition)
    }
}

pub fn definition(value: &Value) -> &str {
    value["def"].as_str().unwrap_or("")
}

/// The arguments of a dag, each with its name.
pub fn arguments(dag: &Value) -> impl Iterator<Item = (&Value, &str)> {
    dag["args"].as_array().into_iter().flatten().map(|pair| (&pair[0], pair[1].as_str().unwrap_or("")))
}
