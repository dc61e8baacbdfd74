//! Global variables with a meaning of their own.

use irloom_llvm_ir::{GlobalId, GlobalKind, Module, Type, TypeId};

pub fn upgrade(module: &mut Module, strict: bool) {
    for id in module.globals_where(|global| module.strings[global.section].starts_with(b"__DATA, __objc_catlist")) {
        let parts: Vec<_> =
            module.strings[module[id].section].split(|&byte| byte == b',').map(<[u8]>::trim_ascii).collect();
        module[id].section = module.strings.intern(parts.join(&b','));
    }
    for name in ["llvm.global_ctors", "llvm.global_dtors"].into_iter().filter(|_| !strict) {
        module.find_global(name).and_then(|list| add_associated_data(module, list));
    }
}

/// Entries had only a priority and a function.
fn add_associated_data(module: &mut Module, list: GlobalId) -> Option<()> {
    let (constants, types) = (&module.constants, &module.types);
    let (Type::Array { len, element }, old) = (&types[module[list].value_type], module[list].variable()?.initializer?)
    else {
        return None;
    };
    let &[priority, function] = types.fields(*element)? else { return None };
    let entry_type = types.structure(&[priority, function, TypeId::PTR]);
    let ty = types.array(*len, entry_type);
    let entry = |&old| {
        let fields =
            [constants.member(types, old, 0)?, constants.member(types, old, 1)?, constants.zero(types, TypeId::PTR)];
        Some(constants.aggregate(types, entry_type, &fields))
    };
    let entries: Vec<_> = constants[old].kind.operands().iter().map(entry).collect::<Option<_>>()?;
    let initializer = constants.aggregate(types, ty, &entries);
    module[list].value_type = ty;
    if let GlobalKind::Variable(variable) = &mut module[list].kind {
        (variable.initializer, variable.is_constant) = (Some(initializer), false);
    }
    // LLVM makes a new variable, which comes after the others.
    let order: Vec<_> = module.globals().map(|(id, _)| id).filter(|&id| id != list).chain([list]).collect();
    module.reorder_globals(order);
    Some(())
}
