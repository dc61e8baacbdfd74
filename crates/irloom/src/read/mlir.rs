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
        self.mlir_with(ReadOptions::default())
    }

    /// The same, with options such as the tables of your own dialects.
    ///
    /// # Errors
    /// Those of [`mlir`](Self::mlir).
    pub fn mlir_with(&self, mut options: ReadOptions) -> Result<Loaded<Module>, Error> {
        options.file_name.get_or_insert_with(|| self.name().into());
        let (module, report) = if self.format_of(Family::Mlir)?.is_text() {
            mlir::parse_recovering(self.bytes(), &options)
        } else {
            let module = mlir::read(Bytes::from_owner(self.input.clone()), &options);
            (module.map_err(|report| self.error(report))?, Report::default())
        };
        self.loaded(module, report)
    }
}
