//! Compiles a small language of integers to LLVM IR, with debug info:
//!
//! ```sh
//! cargo run --example compiler crates/irloom/examples/compiler/primes.lisp > primes.ll && clang primes.ll && ./a.out
//! ```
//!
//! A program is a list of `(define (NAME PARAMETER…) EXPRESSION…)`, and starts at `main`. An expression is a number,
//! a variable, `(let NAME VALUE)`, `(set NAME VALUE)`, `(if TEST YES NO)`, `(while TEST BODY…)`, `(print VALUE)`, one
//! of `+ - * / % < =` with two operands, or a call.

mod generate;
mod read;

use irloom::llvm;
use std::error::Error;
use std::process::ExitCode;

fn main() -> ExitCode {
    let Some(path) = std::env::args().nth(1) else {
        eprintln!("usage: compiler FILE");
        return ExitCode::from(2);
    };
    let run = || -> Result<(), Box<dyn Error>> {
        let source = std::fs::read_to_string(&path)?;
        let module = generate::program(&path, &read::forms(&source)?)?;
        match llvm::verify(&module).first() {
            Some(fault) => Err(fault.to_string().into()),
            None => Ok(llvm::text::print(&module, &Default::default(), &mut std::io::stdout())?),
        }
    };
    run().map_err(|error| eprintln!("{path}: {error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
