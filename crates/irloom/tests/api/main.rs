//! The library as its users see it.

#[cfg(feature = "amdgpu")]
mod amdgpu;
#[cfg(feature = "llvm")]
mod analysis;
#[cfg(feature = "llvm")]
mod building;
#[cfg(feature = "llvm")]
mod editing;
#[cfg(all(feature = "llvm", feature = "mlir", feature = "amdgpu"))]
mod generated;
#[cfg(all(feature = "llvm", feature = "mlir", feature = "amdgpu"))]
mod laws;
#[cfg(feature = "llvm")]
mod llvm;
#[cfg(feature = "mlir")]
mod mlir;

use irloom::{Error, Family, Format};

/// The code and the line of each finding.
fn refusal<T>(result: Result<T, Error>) -> Vec<(&'static str, Option<u32>)> {
    let error = result.err().expect("it is refused");
    error.findings().iter().map(|found| (found.diagnostic.code, found.position.map(|at| at.line))).collect()
}

#[test]
fn a_path_is_opened_or_named_in_the_error() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.mlir");
    let error = irloom::open(&path).unwrap_err();
    assert_eq!(error.io_kind(), Some(std::io::ErrorKind::NotFound));
    assert_eq!(format!("{error:?}"), error.to_string());
    let error: Box<dyn std::error::Error + Send + Sync> = error.into();
    assert!(error.to_string().starts_with(&format!("{}: error[cannot-read]", path.display())));
    assert_eq!(refusal(irloom::open(folder.path())), [("cannot-read", None)]);

    std::fs::write(&path, "// nothing").unwrap();
    let file = irloom::open(&path).unwrap();
    assert_eq!((file.format(), file.bytes()), (Format::Text(Family::Mlir), &b"// nothing"[..]));
}
