//! Makes a program count the calls of each of its functions, and print the counts when it ends:
//!
//! ```sh
//! clang -c -emit-llvm program.c && cargo run --example instrument program.bc counted.bc && clang counted.bc
//! ```

use irloom::llvm::{self, BuildError, GlobalId, GlobalKind, Linkage, Module, Ordering, RmwOp, TypeId, bitcode};
use std::error::Error;
use std::process::ExitCode;

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let [input, output] = &arguments[..] else {
        eprintln!("usage: instrument INPUT OUTPUT.bc");
        return ExitCode::from(2);
    };
    let run = || -> Result<(), Box<dyn Error>> {
        let file = irloom::open(input)?;
        let mut module = file.llvm()?;
        count_calls(&mut module)?;
        file.locate(llvm::verify(&module))?;
        let bytes = bitcode::write(&module)?;
        Ok(irloom::save(output, |out| out.write_all(&bytes))?)
    };
    run().map_err(|error| eprintln!("{error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn count_calls(module: &mut Module) -> Result<(), BuildError> {
    let functions: Vec<_> = module.bodies().map(|(function, _)| function).collect();
    let mut counters = Vec::new();
    for function in functions {
        let counter = module.add_variable("calls", module.constants.zero(&module.types, TypeId::I64));
        module[counter].linkage = Linkage::Private;
        let address = module[counter].address();
        llvm::edit(module, function, |b| {
            let entry = b.body().blocks().next().expect("a definition has a block");
            b.position_after_phis(entry)?;
            b.atomic_rmw(RmwOp::Add, address, b.int(TypeId::I64, 1)?, Ordering::Monotonic)
        })?;
        forget_memory_effects(module, function);
        counters.push((function, address));
    }

    let printf = module.declare_function("printf", module.types.function(TypeId::I32, &[TypeId::PTR], true))?;
    let report = module.declare_function("report.calls", module.types.function(TypeId::VOID, &[], false))?;
    module[report].linkage = Linkage::Internal;
    llvm::edit(module, report, |b| {
        let entry = b.append_block("");
        b.position_at_end(entry)?;
        let format = b.module.add_c_string("%llu %s\n");
        for (function, counter) in counters {
            let symbol = b.module.name(function);
            let name = llvm::demangle(symbol).map_or_else(|| symbol.to_vec(), String::into_bytes);
            let (name, count) = (b.module.add_c_string(name), b.load(TypeId::I64, counter)?);
            b.call(printf, &[format.into(), count, name.into()])?;
        }
        b.ret_void()
    })?;
    run_at_exit(module, report);
    Ok(())
}

/// A function that now writes a counter must not claim to leave memory alone.
fn forget_memory_effects(module: &mut Module, function: GlobalId) {
    let Some(old) = module[function].function().map(|function| function.attrs.function) else { return };
    let new = module.attrs.filtered(old, |attribute| attribute.kind() != Some(llvm::AttrKind::Memory), &module.strings);
    module[function].function_mut().into_iter().for_each(|function| function.attrs.function = new);
}

/// Adds `function` to `@llvm.global_dtors`.
fn run_at_exit(module: &mut Module, function: GlobalId) {
    const LIST: &str = "llvm.global_dtors";
    let (types, constants, old) = (&module.types, &module.constants, module.find_global(LIST));
    let entry_type = types.structure(&[TypeId::I32, TypeId::PTR, TypeId::PTR]);
    let fields = [constants.int(types, TypeId::I32, 0), module[function].address(), constants.zero(types, TypeId::PTR)];
    let earlier = old.and_then(|list| module[list].variable()?.initializer);
    let mut entries = earlier.map_or(Vec::new(), |list| constants[list].kind.operands().to_vec());
    entries.push(constants.aggregate(types, entry_type, &fields));
    let ty = types.array(entries.len() as u64, entry_type);
    let all = constants.aggregate(types, ty, &entries);

    let list = old.unwrap_or_else(|| module.add_variable(LIST, all));
    (module[list].linkage, module[list].value_type) = (Linkage::Appending, ty);
    if let GlobalKind::Variable(variable) = &mut module[list].kind {
        variable.initializer = Some(all);
    }
}
