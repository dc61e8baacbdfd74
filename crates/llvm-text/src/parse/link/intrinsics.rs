//! Intrinsics that are called without a declaration.

use super::addresses::Undeclared;
use super::{Linker, offset};
use crate::parse::output::Output;
use crate::{describe_name, describe_type};
use irloom_llvm_ir::intrinsics::Intrinsic;
use irloom_llvm_ir::{ConstId, Function, Global, GlobalId, GlobalKind, InstId, Module, Origin, TypeId, Value};
use irloom_llvm_upgrade::is_retired_intrinsic;
use rustc_hash::FxHashMap;

/// A call, with the function type that it assumes.
struct Site {
    function: GlobalId,
    inst: InstId,
    ty: TypeId,
    origin: Origin,
}

/// The calls of each of `callees`, and whether it has any other use.
fn find_calls(module: &Module, callees: impl Iterator<Item = ConstId>) -> FxHashMap<Value, (Vec<Site>, bool)> {
    let mut uses: FxHashMap<Value, (Vec<Site>, bool)> =
        callees.map(|callee| (callee.into(), Default::default())).collect();
    let held = module.globals().flat_map(|(_, global)| global.constants());
    for constant in
        module.constants.iter().flat_map(|(_, constant)| constant.kind.operands().iter().copied()).chain(held)
    {
        uses.entry(constant.into()).and_modify(|uses| uses.1 = true);
    }
    for (function, body) in module.globals().filter_map(|(id, global)| Some((id, global.body()?))) {
        for (id, inst) in body.insts() {
            for (position, operand) in body.operands(inst).iter().enumerate().filter(|(_, operand)| !operand.is_local())
            {
                match uses.get_mut(operand) {
                    Some(uses) if position == 0 && inst.opcode.is_call() => {
                        uses.0.push(Site {
                            function,
                            inst: id,
                            ty: module.signatures[inst.signature()].ty,
                            origin: body.origin(id),
                        });
                    }
                    Some(uses) => uses.1 = true,
                    None => {}
                }
            }
        }
    }
    uses
}

impl Linker<'_> {
    /// Declares a variant for each function type that is called, in the order in which LLVM does.
    pub(super) fn declare_intrinsics(&mut self, mut undeclared: Vec<Undeclared>) {
        if undeclared.is_empty() {
            return;
        }
        let mut uses = find_calls(&self.module, undeclared.iter().map(|entry| entry.address));
        undeclared.sort_by(|a, b| self.module.strings[a.name].cmp(&self.module.strings[b.name]));
        for entry in undeclared {
            let (calls, has_other_use) = uses.remove(&entry.address.into()).unwrap_or_default();
            if has_other_use || (calls.is_empty() && self.diagnostics.is_empty()) {
                self.report(entry.at, "intrinsic-use", "an intrinsic can only be called");
            }
            let mut variants = FxHashMap::default();
            for site in calls.iter().rev() {
                let variant = *variants.entry(site.ty).or_insert_with(|| self.declare_variant(&entry, site));
                if let Some(address) = variant
                    && let Some(body) = self.module[site.function].body_mut()
                {
                    body.operands_mut(site.inst)[0] = address.into();
                }
            }
        }
    }

    fn declare_variant(&mut self, entry: &Undeclared, site: &Site) -> Option<ConstId> {
        let module = &mut self.module;
        let intrinsic = Intrinsic::find(&module.strings[entry.name]);
        if let Some(intrinsic) = intrinsic
            && let Ok(overloads) = intrinsic.overloads(module, site.ty)
            && let Some(declared) = intrinsic.declare(module, &overloads)
        {
            module[declared].origin = module[declared].origin.min(site.origin);
            return Some(module[declared].address());
        }
        if is_retired_intrinsic(module, &module.strings[entry.name], site.ty) {
            let address = module.constants.new_address(module.constants[entry.address].ty);
            let id =
                module.add_global(Global::new(entry.name, address, site.ty, GlobalKind::Function(Function::default())));
            module[id].origin = site.origin;
            return Some(address);
        }
        let (name, ty) = (describe_name(&module.strings[entry.name]), describe_type(module, site.ty));
        match intrinsic {
            Some(intrinsic) => self.report(
                entry.at,
                "intrinsic-signature",
                format_args!("`{intrinsic}` has no variant of type `{ty}`"),
            ),
            None => self.report(
                entry.at,
                "undefined-global",
                format_args!("`@{name}` is not an intrinsic, and is not declared"),
            ),
        }
        if self.cursor.text[offset(site.origin).min(entry.at)..offset(site.origin).max(entry.at)].contains(&b'\n') {
            self.explain(site.origin, "called here");
        }
        None
    }

    /// LLVM refuses a text that has both debug records and calls of the intrinsics that they replaced.
    pub(super) fn check_debug_formats(&mut self, chunks: &[Output]) {
        let Some(record) = chunks.iter().find_map(|chunk| chunk.first_record).filter(|_| self.options.strict) else {
            return;
        };
        let names =
            ["llvm.dbg.value", "llvm.dbg.declare", "llvm.dbg.assign"].map(|name| self.module.strings.find(name));
        let is_old = |name| matches!(name, crate::parse::parser::Name::Text(name) if names.contains(&Some(name)));
        if let Some(&(_, _, call)) =
            chunks.iter().flat_map(|chunk| &chunk.address_uses).find(|(key, ..)| is_old(key.global))
        {
            self.report(
                call.max(record),
                "mixed-debug-forms",
                "a module has either debug records or calls of `llvm.dbg` intrinsics",
            );
            self.explain(Origin::at(call.min(record)), "the other form is here");
        }
    }
}
