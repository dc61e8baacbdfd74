//! Named types that are never defined, or that contain themselves.

use super::{Linker, offset};
use crate::describe_type;
use crate::parse::shared::{Shared, TypeSymbols};
use irloom_base::parallel::lock;
use irloom_llvm_ir::typing;

impl Linker<'_> {
    pub(super) fn check_types(&mut self, shared: &Shared) {
        let TypeSymbols { all: mut symbols, has_early_use: true, .. } = std::mem::take(&mut *lock(&shared.types))
        else {
            return;
        };
        symbols.sort_unstable_by_key(|(_, symbol)| symbol.at);
        for (name, symbol) in symbols.iter().filter(|(_, symbol)| !symbol.is_defined) {
            self.report(symbol.at, "undefined-type", format_args!("the type `%{}` is not defined", self.spell(*name)));
        }
        for ty in typing::recursive_structs(&self.module.types, symbols.iter().map(|(_, symbol)| symbol.meaning.ty)) {
            let at = self.module.types.named(ty).map_or(0, |named| offset(named.origin()));
            self.report(at, "recursive-type", format_args!("`{}` contains itself", describe_type(&self.module, ty)));
        }
    }
}
