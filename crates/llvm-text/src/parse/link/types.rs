//! Named types that are never defined, or that contain themselves.

use super::{Linker, offset};
use crate::describe_type;
use crate::parse::shared::Shared;
use irloom_base::parallel::lock;
use irloom_llvm_ir::{EntityRef, TypeId};

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    New,
    Open,
    Done,
}

impl Linker<'_> {
    pub(super) fn check_types(&mut self, shared: &Shared) {
        let symbols = lock(&shared.types);
        let mut symbols: Vec<_> = symbols.by_name.iter().collect();
        symbols.sort_unstable_by_key(|(_, symbol)| symbol.at);
        let mut visits = vec![Visit::New; self.module.types.count()];
        for (&name, symbol) in symbols {
            if !symbol.is_defined {
                self.report(
                    symbol.at,
                    "undefined-type",
                    format_args!("the type `%{}` is not defined", self.spell(name)),
                );
            }
            self.find_cycles(symbol.meaning.ty, &mut visits);
        }
    }

    /// Reports each cycle at the last of its structs to be entered, whose definition closes it.
    fn find_cycles(&mut self, root: TypeId, visits: &mut [Visit]) {
        let (mut pending, mut open_structs) = (vec![(root, false)], Vec::new());
        while let Some((ty, is_leaving)) = pending.pop() {
            let types = &self.module.types;
            match visits[ty.index()] {
                _ if is_leaving => {
                    visits[ty.index()] = Visit::Done;
                    open_structs.pop_if(|&mut (open, _)| open == ty);
                }
                Visit::New => {
                    visits[ty.index()] = Visit::Open;
                    open_structs.extend(types.named(ty).map(|named| (ty, named.origin())));
                    pending.push((ty, true));
                    pending.extend(types.children(ty).map(|child| (child, false)));
                }
                Visit::Open if let Some(&(last, origin)) = open_structs.last() => {
                    self.report(
                        offset(origin),
                        "recursive-type",
                        format_args!("`{}` contains itself", describe_type(&self.module, last)),
                    );
                }
                _ => {}
            }
        }
    }
}
