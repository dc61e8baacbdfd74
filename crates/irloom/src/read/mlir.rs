use crate::mlir::{self, Bytes, Module, ReadOptions};
use crate::{Error, Family, File, Loaded, Report};

impl File {
    /// Reads MLIR bytecode or generic text. A module from bytecode shares the file's bytes.
    ///
    /// ```
    /// let module = irloom::File::from_bytes("a.mlir", r#""my.op"() : () -> ()"#)?.mlir()?;
    /// assert!(module.ir.walk().ops().any(|op| module.op_name(op) == b"my.op"));
    /// # Ok::<(), irloom::Error>(())
    /// ```
    ///
    /// # Errors
    /// Every fault that the reader finds, and `wrong-family`.
    pub fn mlir(&self) -> Result<Loaded<Module>, Error> {
        let options = ReadOptions { file_name: Some(self.name().into()), ..ReadOptions::default() };
        let (module, report) = if self.format_of(Family::Mlir)?.is_text() {
            mlir::parse_recovering(self.bytes(), &options)
        } else {
            let module = mlir::read(Bytes::from_owner(self.input.clone()), &options);
            (module.map_err(|report| self.error(report))?, Report::default())
        };
        self.loaded(module, report)
    }
}
