//! Any file as text.

use crate::{Error, Family, File};
use std::io::{self, Write};

/// The comment that stands before each member's text, where several are printed together. Only what cannot be seen
/// is escaped, so that the name in it is the one that chooses the member.
///
/// ```
/// assert_eq!(irloom::member_heading("l'été\n.o"), "; ==== l'été\\n.o ====\n");
/// ```
pub fn member_heading(name: &str) -> String {
    let shown = |c: char| if c.is_ascii_graphic() { c.to_string() } else { c.escape_debug().to_string() };
    format!("; ==== {} ====\n", name.chars().map(shown).collect::<String>())
}

type Out<'a> = &'a mut (dyn Write + Send);

impl File {
    /// Writes what `irloom dis` prints by default. The members of a container follow each other, each under its
    /// [`member_heading`]. The inner result tells whether `out` took it all.
    ///
    /// ```
    /// let mut text = Vec::new();
    /// irloom::File::from_bytes("a.ll", "@a  =  global i8* null")?.write_text(&mut text)??;
    /// assert!(text.ends_with(b"@a = global ptr null\n"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// Those of the family's reader. The members before the one at fault have been written by then.
    pub fn write_text(&self, out: Out) -> Result<io::Result<()>, Error> {
        match self.format().family() {
            #[cfg(feature = "llvm")]
            Family::Llvm => self.write_llvm(out),
            #[cfg(feature = "mlir")]
            Family::Mlir => {
                let module = self.mlir()?;
                let printer = crate::mlir::Printer::new(&module, crate::mlir::PrintOptions::default());
                Ok(printer.map_err(|error| self.error(*error))?.write_to(out))
            }
            #[cfg(feature = "amdgpu")]
            Family::Amdgpu => self.write_amdgpu(out),
            #[allow(unreachable_patterns, reason = "it is reached in a build without some family")]
            family => Err(self.error(family.left_out())),
        }
    }

    #[cfg(feature = "llvm")]
    fn write_llvm(&self, out: Out) -> Result<io::Result<()>, Error> {
        let mut options = crate::llvm::text::PrintOptions::default();
        options.module_name = Some(self.name().into());
        let modules = self.llvm_modules()?;
        let has_several = modules.len() > 1;
        for (name, module) in modules {
            let (module, heading) = (module?, if has_several { member_heading(&name) } else { String::new() });
            let written = out.write_all(heading.as_bytes());
            if let Err(error) = written.and_then(|()| crate::llvm::text::print(&module, &options, out)) {
                return Ok(Err(error));
            }
        }
        Ok(Ok(()))
    }

    #[cfg(feature = "amdgpu")]
    fn write_amdgpu(&self, out: Out) -> Result<io::Result<()>, Error> {
        use crate::amdgpu::{Object, bundle, disassemble};
        if !matches!(self.format(), crate::Format::Container(_)) {
            let object = self.amdgpu()?;
            return Ok(disassemble(&object, self.format().stated_wave_size(&object.target, ""), out));
        }
        let members = bundle::members(self.bytes()).map_err(|error| self.error(error))?;
        for member in members.iter().filter(|member| !member.is_bitcode()) {
            let object = Object::read(&member.bytes).map_err(|error| self.error(error))?;
            let written = out.write_all(member_heading(&member.name()).as_bytes());
            if let Err(error) = written.and_then(|()| disassemble(&object, None, out)) {
                return Ok(Err(error));
            }
        }
        Ok(Ok(()))
    }
}
