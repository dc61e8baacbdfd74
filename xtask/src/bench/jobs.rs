//! What is timed: each command of irloom, and the quickest way to do the same with LLVM.

/// One job. In its commands, `{in}` and `{out}` are the files, `{cpu}` is the GPU in the input's name, `{function}` is
/// one that the input defines, and `{files}` are those in the folder that has the input's stem.
pub struct Job {
    pub name: &'static str,
    pub extension: &'static str,
    pub ours: &'static str,
    pub theirs: &'static str,
}

macro_rules! mlir_opt {
    ($flags:literal) => {
        concat!(
            "mlir-opt --allow-unregistered-dialect --mlir-very-unsafe-disable-verifier-on-parsing --verify-each=false ",
            $flags,
            " {in} -o {out}"
        )
    };
}

#[rustfmt::skip]
pub const JOBS: &[Job] = &[
    Job { name: "check-text", extension: "ll", ours: "check {in}", theirs: "llvm-as -disable-output {in}" },
    Job { name: "print-text", extension: "ll", ours: "dis {in} -o {out}",
          theirs: "opt -S -disable-verify -disable-debug-info-type-map {in} -o {out}" },
    Job { name: "write-bitcode", extension: "ll", ours: "as {in} -o {out}",
          theirs: "llvm-as --preserve-bc-uselistorder=false {in} -o {out}" },
    Job { name: "read-bitcode", extension: "bc", ours: "dis {in} -o {out}", theirs: "llvm-dis {in} -o {out}" },
    Job { name: "check-bitcode", extension: "bc", ours: "check {in}",
          theirs: "opt -disable-verify -passes=verify -disable-output {in}" },
    Job { name: "amdgpu-as", extension: "s", ours: "as --mcpu {cpu} {in} -o {out}",
          theirs: "llvm-mc -triple=amdgcn-amd-amdhsa -mcpu={cpu} -filetype=obj {in} -o {out}" },
    Job { name: "amdgpu-dis", extension: "o", ours: "dis {in} -o {out}",
          theirs: "llvm-objdump -d --no-leading-addr {in}" },
    Job { name: "mlir-read", extension: "mlirbc", ours: "dis {in} -o {out}",
          theirs: mlir_opt!("--mlir-print-op-generic --mlir-print-debuginfo") },
    Job { name: "mlir-write", extension: "mlir", ours: "as {in} -o {out}", theirs: mlir_opt!("--emit-bytecode") },
    Job { name: "rewrite", extension: "bc", ours: "as {in} -o {out}",
          theirs: "opt --preserve-bc-uselistorder=false {in} -o {out}" },
    Job { name: "info", extension: "bc", ours: "info {in}",
          theirs: "opt -disable-verify -passes=instcount -disable-output {in}" },
    Job { name: "extract", extension: "bc", ours: "extract {in} {function} -o {out}",
          theirs: "llvm-extract -S -func={function} {in} -o {out}" },
    Job { name: "cfg", extension: "bc", ours: "cfg {in} {function} --dot -o {out}",
          theirs: "opt -disable-verify -disable-output -passes=dot-cfg -cfg-func-name={function} {in}" },
    Job { name: "check-folder", extension: "d", ours: "check {in}", theirs: "llvm-dis -disable-output {files}" },
    Job { name: "check-archive", extension: "a", ours: "check {in}", theirs: "llvm-dis -disable-output {files}" },
    Job { name: "amdgpu-check", extension: "s", ours: "check --mcpu {cpu} {in}",
          theirs: "llvm-mc -triple=amdgcn-amd-amdhsa -mcpu={cpu} -filetype=null {in}" },
    Job { name: "amdgpu-list", extension: "s",
          ours: "llvm-mc -triple=amdgcn-amd-amdhsa -mcpu={cpu} -show-encoding {in} -o {out}",
          theirs: "llvm-mc -triple=amdgcn-amd-amdhsa -mcpu={cpu} -show-encoding {in} -o {out}" },
    Job { name: "amdgpu-link", extension: "o", ours: "as --link {in} -o {out}", theirs: "ld.lld -shared {in} -o {out}" },
    Job { name: "amdgpu-info", extension: "o", ours: "info {in}", theirs: "llvm-readelf --notes --sections {in}" },
    Job { name: "mlir-check", extension: "mlir", ours: "check {in}",
          theirs: "mlir-opt --allow-unregistered-dialect --emit-bytecode {in} -o /dev/null" },
];
