//! Loads and walks bitcode of LLVM 19 or older with irloom and with the `llvm-ir` crate, in one process.
//!
//! Each walk visits every instruction, and counts the loads and the indices of addresses. Dropping the module is timed.

use std::error::Error;
use std::path::Path;
use std::time::Instant;

const RUNS: usize = 5;

/// The loads, and the indices of each `getelementptr`.
type Counts = (usize, usize);

fn with_irloom(path: &Path) -> Result<Counts, Box<dyn Error>> {
    use irloom::llvm::InstView;
    let (module, mut counts) = (irloom::open(path)?.llvm()?, (0, 0));
    for (_, body) in module.bodies() {
        for (id, _) in body.insts() {
            match body.view(id, &module) {
                InstView::Load { .. } => counts.0 += 1,
                InstView::GetElementPtr { indices, .. } => counts.1 += indices.len(),
                _ => {}
            }
        }
    }
    Ok(counts)
}

fn with_llvm_ir(path: &Path) -> Result<Counts, Box<dyn Error>> {
    use llvm_ir::Instruction;
    let (module, mut counts) = (llvm_ir::Module::from_bc_path(path)?, (0, 0));
    for block in module.functions.iter().flat_map(|function| &function.basic_blocks) {
        for instruction in &block.instrs {
            match instruction {
                Instruction::Load(_) => counts.0 += 1,
                Instruction::GetElementPtr(address) => counts.1 += address.indices.len(),
                _ => {}
            }
        }
    }
    Ok(counts)
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("{:28}{:>8}{:>8}{:>14}{:>14}", "input", "MB", "ratio", "irloom", "llvm-ir");
    for path in std::env::args().skip(1) {
        let (path, mut times, mut counts) = (Path::new(&path), [Vec::new(), Vec::new()], [(0, 0); 2]);
        for turn in 0..2 * RUNS {
            let start = Instant::now();
            counts[turn % 2] = [with_irloom, with_llvm_ir][turn % 2](path)?;
            times[turn % 2].push(start.elapsed());
        }
        if counts[0] != counts[1] {
            return Err(format!("the two disagree on {}: {counts:?}", path.display()).into());
        }
        let [ours, theirs] = times.map(|mut times| times.select_nth_unstable(RUNS / 2).1.as_secs_f64() * 1e3);
        let (name, size) =
            (path.file_name().unwrap_or_default().to_string_lossy(), path.metadata()?.len() as f64 / 1e6);
        println!("{name:28}{size:8.2}{:7.1}x{ours:11.2} ms{theirs:11.2} ms", theirs / ours);
    }
    Ok(())
}
