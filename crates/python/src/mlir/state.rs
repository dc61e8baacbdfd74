//! A module with what has been worked out about it.

use super::symbols::Symbols;
use crate::error::{erased, refused_in};
use irloom::mlir::{Attr, Block, Ir, Module, Op, Owner, PrintOptions, Printer, Region, Type, Uses, Value};
use irloom::{Diagnostic, File};
use pyo3::prelude::*;
use std::sync::{Arc, OnceLock};

self_cell::self_cell! {
    struct Printing {
        owner: Arc<Module>,
        #[not_covariant]
        dependent: Printer,
    }
}

pub struct State {
    /// Only `printing` shares it.
    module: Arc<Module>,
    /// What it was read from, for the lines of errors.
    pub file: File,
    printing: OnceLock<Printing>,
    uses: OnceLock<Uses>,
    symbols: Option<Symbols>,
}

impl State {
    pub fn new(module: Module, file: File) -> Self {
        Self { module: Arc::new(module), file, printing: OnceLock::new(), uses: OnceLock::new(), symbols: None }
    }

    pub fn module(&self) -> &Module {
        &self.module
    }

    /// The module, to be changed. An operation that gets new operands has to be [noted](Self::note_operands).
    pub fn module_mut(&mut self) -> &mut Module {
        self.printing.take();
        Arc::make_mut(&mut self.module)
    }

    pub fn live<P: Part>(&self, part: P) -> PyResult<P> {
        if part.is_in(&self.module.ir) { Ok(part) } else { Err(erased(P::NAME)) }
    }

    pub fn all_live<P: Part>(&self, parts: &[P]) -> PyResult<()> {
        parts.iter().try_for_each(|&part| self.live(part).map(drop))
    }

    /// Turns the error of a printer or a writer into an exception.
    pub fn checked<T>(&self, result: Result<T, Box<Diagnostic>>) -> PyResult<T> {
        result.map_err(|error| refused_in(&self.file, *error))
    }

    /// Works with a printer that leaves out locations. Only the first call after a change surveys the module.
    pub fn with_printer<T>(&self, work: impl FnOnce(&Printer<'_>) -> T) -> PyResult<T> {
        let printing = match self.printing.get() {
            Some(printing) => printing,
            None => {
                let options = PrintOptions { locations: false, ..PrintOptions::default() };
                let made =
                    self.checked(Printing::try_new(self.module.clone(), |module| Printer::new(module, options)))?;
                self.printing.get_or_init(|| made)
            }
        };
        Ok(printing.with_dependent(|_, printer| work(printer)))
    }

    pub fn uses(&self, value: Value) -> Vec<(Op, usize)> {
        self.uses.get_or_init(|| Uses::new(&self.module.ir)).of(&self.module.ir, value)
    }

    pub fn note_operands(&mut self, op: Op) {
        if let Some(uses) = self.uses.get_mut() {
            uses.note(&self.module.ir, op);
        }
    }

    /// Sets an attribute or a property, or removes it with `None`.
    pub fn set_attribute(&mut self, op: Op, name: &str, value: Option<Attr>) {
        self.module_mut().set_attribute(op, name, value);
        if let Some(symbols) = self.symbols.as_mut().filter(|_| name == "sym_name") {
            symbols.note(&self.module, op);
        }
    }

    /// The outermost operation that defines the symbol `name`.
    pub fn symbol(&mut self, name: &[u8]) -> Option<Op> {
        self.symbols.get_or_insert_with(|| Symbols::new(&self.module)).find(&self.module, name)
    }

    pub fn replace_uses(&mut self, old: Value, new: Value) {
        let mut uses = self.uses.take().unwrap_or_else(|| Uses::new(&self.module.ir));
        uses.replace(&mut self.module_mut().ir, old, new);
        self.uses = uses.into();
    }
}

/// The id of a part of a module.
pub trait Part: Copy + Send + Sync {
    const NAME: &str;

    /// Whether it has not been erased.
    fn is_in(self, ir: &Ir) -> bool;
}

macro_rules! parts {
    ($($id:ty, $name:literal, |$part:pat_param, $ir:pat_param| $is_in:expr;)*) => {$(
        impl Part for $id {
            const NAME: &str = $name;

            fn is_in(self, $ir: &Ir) -> bool {
                let $part = self;
                $is_in
            }
        }
    )*};
}

parts! {
    Op, "operation", |op, ir| ir.parent_block(op).is_some();
    Region, "region", |region, ir| ir.region_op(region).is_none_or(|op| op.is_in(ir));
    Block, "block", |block, ir| ir.parent_region(block).is_none_or(|region| region.is_in(ir));
    Value, "value", |value, ir| match ir.owner(value) {
        Owner::Op(op) => op.is_in(ir),
        Owner::Block(block) => block.is_in(ir),
    };
    Attr, "attribute", |_, _| true;
    Type, "type", |_, _| true;
}
