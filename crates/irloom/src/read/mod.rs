//! The methods of [`File`] that read each family.

#[cfg(feature = "amdgpu")]
mod amdgpu;
#[cfg(feature = "amdgpu")]
pub mod includes;
#[cfg(feature = "llvm")]
pub mod lazy;
#[cfg(feature = "llvm")]
mod llvm;
#[cfg(feature = "mlir")]
mod mlir;

use crate::{Diagnostic, Error, Family, File, Format, Loaded, Report};

impl File {
    /// The format in which the file holds `family`.
    fn format_of(&self, family: Family) -> Result<Format, Error> {
        let format = Format::detect(self.bytes(), None, Some(family)).map_err(|report| self.error(report))?;
        if format.family() == family {
            return Ok(format);
        }
        let message = format!("this file's family is `{}`, not `{}`", format.family().name(), family.name());
        Err(self.error(Diagnostic::error("wrong-family", message)))
    }

    fn loaded<T>(&self, value: T, report: impl Into<Report>) -> Result<Loaded<T>, Error> {
        Ok(Loaded { value, remarks: self.locate(report)? })
    }
}
