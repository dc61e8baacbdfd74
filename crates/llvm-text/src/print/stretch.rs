//! Parts of one long function or array, which threads print side by side.

use irloom_llvm_ir::{ConstId, ConstantKind, Global, Module, Type, TypeId};
use std::ops::Range;

/// About as many elements of an array, and bytes of a string, make as much work as one line.
const ELEMENTS_IN_LINE: usize = 4;
const BYTES_IN_LINE: usize = 32;

/// Some of a global's instructions or elements. What stands before them goes with the first stretch, and what stands
/// after them with the last.
#[derive(Clone, Copy)]
pub struct Stretch {
    start: usize,
    end: usize,
}

impl Stretch {
    pub const WHOLE: Self = Self { start: 0, end: usize::MAX };

    pub fn is_first(self) -> bool {
        self.start == 0
    }

    pub fn is_last(self) -> bool {
        self.end == usize::MAX
    }

    pub fn contains(self, position: usize) -> bool {
        (self.start..self.end).contains(&position)
    }

    /// Its part of `whole`.
    pub fn within(self, whole: Range<usize>) -> Range<usize> {
        self.start.max(whole.start)..self.end.min(whole.end)
    }

    /// Cuts a global into stretches of up to `most` lines, and says how many each has.
    pub fn cut(module: &Module, global: &Global, most: usize) -> impl Iterator<Item = (Self, usize)> + use<> {
        let array = global.variable().and_then(|variable| listed_elements(module, variable.initializer?));
        let (count, in_line) = match (global.body(), array) {
            (Some(body), _) => (body.insts().len(), 1),
            (_, Some((TypeId::I8, count))) => (count, BYTES_IN_LINE),
            (_, array) => (array.map_or(0, |array| array.1), ELEMENTS_IN_LINE),
        };
        let (step, extra) = (most * in_line, 2 + global.body().map_or(0, |body| body.records().len()));
        let stretches = (count / step).max(1);
        (0..stretches).map(move |index| {
            let end = if index + 1 == stretches { usize::MAX } else { (index + 1) * step };
            (Self { start: index * step, end }, (count / in_line + extra) / stretches)
        })
    }
}

/// The type and the number of the elements of an array whose text lists them.
pub fn listed_elements(module: &Module, id: ConstId) -> Option<(TypeId, usize)> {
    let constant = &module.constants[id];
    let Type::Array { element, .. } = module.types[constant.ty] else { return None };
    match &constant.kind {
        ConstantKind::Data(bytes) => Some((element, irloom_llvm_ir::Constants::unpack(element, bytes).len())),
        ConstantKind::Aggregate(members) => Some((element, members.len())),
        _ => None,
    }
}
