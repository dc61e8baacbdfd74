//! Uses of globals and blocks by name.

use super::Linker;
use crate::describe_type;
use crate::parse::output::Output;
use crate::parse::parser::Name;
use crate::parse::shared::AddressKey;
use crate::parse::use_order::UseCounts;
use irloom_llvm_ir::{BlockId, ConstId, ConstantKind, EntityRef, GlobalId, StringId, UseListOrder, intrinsics};
use rustc_hash::{FxHashMap, FxHashSet};

/// A use of an intrinsic that the text does not declare.
pub struct Undeclared {
    pub name: StringId,
    pub address: ConstId,
    pub at: usize,
}

/// The blocks by name of each function that has been asked for one.
type BlockIndex = FxHashMap<GlobalId, FxHashMap<Name<StringId>, BlockId>>;

/// The numbers of a function's blocks, and then those of other functions.
fn block_numbers(chunks: &[Output], function: GlobalId) -> &[u32] {
    let mut place = function.index();
    for chunk in chunks {
        match chunk.labels.get(place) {
            Some(label) => return &chunk.block_numbers[label.first_block as usize..],
            None => place -= chunk.labels.len(),
        }
    }
    &[]
}

impl Linker<'_> {
    /// Resolves the addresses of blocks, and reports globals that are not defined, apart from intrinsics.
    pub(super) fn resolve_addresses(&mut self, chunks: &[Output]) -> Vec<Undeclared> {
        let broken: FxHashSet<_> = chunks.iter().flat_map(|chunk| &chunk.broken_globals).collect();
        let (mut seen, mut undeclared, mut blocks) = (FxHashSet::default(), Vec::new(), BlockIndex::default());
        for &(key, address, at) in chunks.iter().flat_map(|chunk| &chunk.address_uses) {
            if self.module.constants[address].kind != ConstantKind::Unresolved
                || !seen.insert(address)
                || broken.contains(&key.global)
            {
                continue;
            }
            match (self.find_global(key.global), key.global) {
                (Some(global), _) => self.resolve_address(chunks, &mut blocks, (key, address, at), global),
                (None, Name::Text(name))
                    if key.block.is_none() && self.module.strings[name].starts_with(intrinsics::PREFIX.as_bytes()) =>
                {
                    undeclared.push(Undeclared { name, address, at });
                }
                (None, name) => self.undefined_global(name, at),
            }
        }
        for &(address, at) in chunks.iter().flat_map(|chunk| &chunk.function_uses) {
            if self
                .module
                .global_at(address)
                .is_some_and(|global| self.module.types.function_parts(self.module[global].value_type).is_none())
            {
                self.report(
                    at,
                    "constant-type",
                    "`dso_local_equivalent` takes a function, or an alias or ifunc of one",
                );
            }
        }
        undeclared
    }

    fn undefined_global(&mut self, name: Name<StringId>, at: usize) {
        self.report(at, "undefined-global", format_args!("`@{}` is neither defined nor declared", self.spell(name)));
    }

    fn resolve_address(
        &mut self,
        chunks: &[Output],
        blocks: &mut BlockIndex,
        (key, address, at): (AddressKey, ConstId, usize),
        global: GlobalId,
    ) {
        let (function, origin) = (self.module[global].address(), self.module[global].origin);
        let actual = self.module.constants[function].ty;
        if actual != key.ty {
            let (actual, wanted) = (describe_type(&self.module, actual), describe_type(&self.module, key.ty));
            self.report(
                at,
                "type-mismatch",
                format_args!("`@{}` has type `{actual}`, and is used as `{wanted}`", self.spell(key.global)),
            );
            self.explain(origin, "defined here");
        } else if let Some(name) = key.block {
            if let Some(block) = self.find_block(chunks, blocks, global, name, at) {
                self.module.constants.resolve(address, ConstantKind::BlockAddress(function, block));
            }
        } else {
            // The global took its number without saying so, and has an address of its own already.
            self.module.constants.resolve(address, ConstantKind::Global(global));
        }
    }

    fn find_block(
        &mut self,
        chunks: &[Output],
        blocks: &mut BlockIndex,
        function: GlobalId,
        name: Name<StringId>,
        at: usize,
    ) -> Option<BlockId> {
        let module = &self.module;
        let Some(body) = module[function].body() else {
            self.report(at, "undefined-block", "only a function with a body has blocks");
            return None;
        };
        let index = blocks.entry(function).or_insert_with(|| {
            let name = |block: BlockId, number| match body.name(block.into()) {
                [] => Name::Number(number),
                text => Name::Text(module.strings.intern(text)),
            };
            body.blocks()
                .zip(block_numbers(chunks, function))
                .map(|(block, &number)| (name(block, number), block))
                .collect()
        });
        let block = index.get(&name).copied();
        if block.is_none() && !body.is_damaged {
            self.report(at, "undefined-block", format_args!("that function has no block `%{}`", self.spell(name)));
        }
        block
    }

    /// Moves each `uselistorder_bb` into its function, and checks the orders outside functions.
    pub(super) fn check_use_list_orders(&mut self, chunks: &mut [Output]) {
        let (mut blocks, mut orders) = (BlockIndex::default(), Vec::new());
        chunks.iter_mut().for_each(|chunk| orders.append(&mut chunk.block_orders));
        for order in orders {
            let Some(function) = self.find_global(order.function.0) else {
                self.undefined_global(order.function.0, order.function.1);
                continue;
            };
            if let Some(block) = self.find_block(chunks, &mut blocks, function, order.block.0, order.block.1)
                && let Some(body) = self.module[function].body_mut()
            {
                body.use_list_orders.push(UseListOrder {
                    value: block.into(),
                    positions: order.positions,
                    origin: order.origin,
                });
            }
        }

        // Plain data has no list of uses in LLVM, so any order passes for it.
        let module = &self.module;
        let has_uses = |id: ConstId| {
            matches!(module.constants[id].kind, ConstantKind::Global(_))
                || !module.constants[id].kind.operands().is_empty()
        };
        let orders = module.use_list_orders.iter().filter(|order| order.value.as_constant().is_some_and(has_uses));
        if orders.clone().next().is_some() && self.diagnostics.is_empty() {
            let mut counts = UseCounts::new(orders.clone());
            for (_, global) in module.globals() {
                global.constants().for_each(|constant| counts.add(constant.into()));
                global.body().into_iter().for_each(|body| counts.add_body(body));
            }
            for (_, constant) in
                module.constants.iter().filter(|(_, constant)| !matches!(constant.kind, ConstantKind::BlockAddress(..)))
            {
                constant.kind.operands().iter().for_each(|&operand| counts.add(operand.into()));
            }
            self.diagnostics.extend(orders.filter_map(|order| counts.check(order)));
        }
    }
}
