//! What each target does with its bytes: all that the commands would, and the round trips in `laws`.

#[path = "../../crates/irloom/tests/api/laws/mod.rs"]
mod laws;
mod records;

pub use records::change_a_record;

use irloom::amdgpu::{self, Object};
use irloom::graph::Graph;
use irloom::llvm::{self, ExtractOptions, analysis::CallGraph};
use irloom::{Family, File, Format, Report, mlir};
use irloom_xref::symbols::Symbols;
use irloom_xref::{Query, Search};

/// How many functions of one input are drawn.
const DRAWN: usize = 2;

/// Places the findings and spells them out, as showing them would.
fn show(file: &File, report: impl Into<Report>) {
    if let Err(error) = file.locate(report) {
        error.to_string();
    }
}

fn draw(graph: Graph) {
    graph.to_dot();
    let _ = graph.to_svg();
}

fn open(bytes: &[u8], family: Family) -> Option<File> {
    let file = File::from_input("input", bytes.to_vec().into(), Some(family)).ok()?;
    (file.format().family() == family).then_some(file)
}

fn open_text(bytes: &[u8], family: Family) -> Option<File> {
    Symbols::of(family.into(), bytes);
    open(bytes, family).filter(|file| file.format().is_text())
}

fn open_binary(bytes: &[u8], family: Family) -> Option<File> {
    open(bytes, family).filter(|file| !file.format().is_text())
}

fn use_llvm(mut module: llvm::Module) {
    laws::llvm::round_trips(&module);
    CallGraph::new(&module);
    let functions: Vec<_> = module.bodies().map(|(function, _)| function).take(DRAWN).collect();
    functions.iter().filter_map(|&function| Graph::of_llvm(&module, function)).for_each(draw);
    llvm::extract(&mut module, &functions, ExtractOptions::default());
    llvm::strip_debug_info(&mut module);
    laws::llvm::printed(&module);
}

/// LLVM IR as text. What is left after syntax errors is verified, as `check` does.
pub fn llvm_text(bytes: &[u8]) {
    let Some(file) = open_text(bytes, Family::Llvm) else { return };
    let parsed = llvm::text::parse(bytes, llvm::text::Options::default().strict(bytes.len().is_multiple_of(4)));
    let mut report = Report::from(parsed.diagnostics);
    if report.has_errors() {
        report.diagnostics.extend(llvm::verify(&parsed.module));
        return show(&file, report);
    }
    use_llvm(parsed.module);
}

/// Bitcode, bare or in a wrapper, an object file or an archive; read whole, and a body at a time.
pub fn llvm_bitcode(bytes: &[u8]) {
    let Some(file) = open_binary(bytes, Family::Llvm) else { return };
    for module in file.llvm_modules().into_iter().flatten().filter_map(|(_, module)| module.ok()) {
        use_llvm(module.value);
    }
    if let Ok(mut lazy) = file.llvm_lazy() {
        let last = lazy.module().bodies().map(|(function, _)| function).next_back();
        if let Some(last) = last {
            let _ = lazy.load(last);
        }
        laws::llvm::printed(lazy.module());
    }
}

fn use_mlir(module: &mlir::Module) {
    laws::mlir::round_trips(module);
    module.info();
    let functions = module.ir.walk().ops().filter(|&op| !module.ir.regions(op).is_empty()).take(DRAWN);
    functions.filter_map(|function| Graph::of_mlir(module, function).ok()).for_each(draw);
}

/// MLIR's generic text.
pub fn mlir_text(bytes: &[u8]) {
    let Some(file) = open_text(bytes, Family::Mlir) else { return };
    let (module, mut report) = mlir::parse_recovering(bytes, &mlir::ReadOptions::default());
    if report.has_errors() {
        report.diagnostics.extend(mlir::verify(&module).diagnostics);
        return show(&file, report);
    }
    use_mlir(&module);
}

/// MLIR's bytecode.
pub fn mlir_bytecode(bytes: &[u8]) {
    if let Some(module) = open_binary(bytes, Family::Mlir).and_then(|file| file.mlir().ok()) {
        use_mlir(&module);
    }
}

fn describe(object: &Object) {
    for kernel in object.kernels() {
        kernel.occupancy(&object.target);
    }
    let names = object.symbols.iter().rev().take(DRAWN).map(|symbol| object.name(symbol));
    names.filter_map(|name| Graph::of_amdgpu(object, name, None)).for_each(draw);
}

/// AMDGPU source. A first line such as `;gfx1100,+wavefrontsize64` stands for `--mcpu` and `--mattr`.
pub fn amdgpu_source(bytes: &[u8]) {
    let Some(file) = open_text(bytes, Family::Amdgpu) else { return };
    let heading = bytes.strip_prefix(b";").and_then(|rest| rest.split(|&byte| byte == b'\n').next());
    let target =
        heading.and_then(|line| str::from_utf8(line).ok()).map(|line| line.split_once(',').unwrap_or((line, "")));
    let (processor, features) = target.unzip();
    let options = amdgpu::Options { processor, features: features.unwrap_or(""), ..amdgpu::Options::default() };
    match amdgpu::assemble(bytes, &options) {
        (Some(object), _) => {
            laws::amdgpu::round_trips(&object);
            describe(&object);
            amdgpu::list(bytes, &amdgpu::Options { dialect: amdgpu::Dialect::Llvm, ..options }, true);
        }
        (_, report) => show(&file, report),
    }
}

/// Code objects, offload bundles and HIP host files.
pub fn amdgpu_object(bytes: &[u8]) {
    let members = open_binary(bytes, Family::Amdgpu).and_then(|file| file.bundled().ok());
    for (_, member) in members.iter().flatten().filter(|(_, file)| file.format() == Format::Binary(Family::Amdgpu)) {
        if let Ok(object) = member.amdgpu() {
            laws::amdgpu::is_handled(&object);
            describe(&object);
        }
    }
}

/// A query on the first line, which is run on the rest. The length of that chooses its language.
pub fn query(bytes: &[u8]) {
    const FILES: [&str; 7] = ["a.ll", "a.mlir", "a.s", "a.c", "a.cpp", "a.rs", "a.txt"];
    let (line, text) = bytes.split_at(bytes.iter().position(|&byte| byte == b'\n').unwrap_or(bytes.len()));
    let Ok(line) = str::from_utf8(line) else { return };
    match Query::parse(line) {
        Ok(query) => {
            let search = Search::new(&query).cache(None).functions(true);
            let _ = search.in_bytes(FILES[text.len() % FILES.len()], text);
        }
        Err(error) => assert!(line.get(error.span.start as usize..error.span.end as usize).is_some(), "{error:?}"),
    }
}
