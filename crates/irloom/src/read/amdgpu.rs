use crate::amdgpu::{self, Dialect, Object, Options, Target, bundle};
use crate::{Diagnostic, Error, Family, File, Format, Loaded, Report};

impl Format {
    /// The wave size to decode an object for that was read in this format, if its descriptors are not to decide: the
    /// one that `features` name, or 64 if source was assembled for that.
    pub fn stated_wave_size(self, target: &Target, features: &str) -> Option<u32> {
        let asked = features.contains("wavefrontsize").then(|| target.clone().with_features(features).ok());
        let assembled = (self.is_text() && target.wave_size() == 64).then_some(64);
        asked.flatten().map(|target| target.wave_size()).or(assembled)
    }
}

impl File {
    /// Reads an AMDGPU code object, or assembles source that names its target and includes no files. For other
    /// source, see [`amdgpu_with`](Self::amdgpu_with).
    ///
    /// ```
    /// let file = irloom::File::from_bytes("a.s", ".amdgcn_target \"amdgcn-amd-amdhsa--gfx1100\"\ns_endpgm")?;
    /// assert_eq!(file.amdgpu()?.target.wave_size(), 32);
    /// # Ok::<(), irloom::Error>(())
    /// ```
    ///
    /// # Errors
    /// Every fault that the reader finds, `wrong-family`, and `bundle` for what [`bundled`](Self::bundled) opens.
    pub fn amdgpu(&self) -> Result<Loaded<Object<'_>>, Error> {
        self.amdgpu_with(&Options::default())
    }

    /// The same, with options for source: its processor, or [where its included files are](crate::IncludeFolders).
    ///
    /// # Errors
    /// Those of [`amdgpu`](Self::amdgpu), and `target-mismatch` for a code object of another processor.
    pub fn amdgpu_with(&self, options: &Options) -> Result<Loaded<Object<'_>>, Error> {
        let dialect = if self.is_strict { Dialect::Llvm } else { options.dialect };
        let options = &Options { dialect, ..options.clone() };
        match self.format_of(Family::Amdgpu)? {
            Format::Text(_) => match amdgpu::assemble(self.bytes(), options) {
                (Some(object), report) => self.loaded(object, report),
                (None, report) => Err(self.error(report)),
            },
            Format::Binary(_) => {
                let object = Object::read_for(self.bytes(), options.processor);
                self.loaded(object.map_err(|error| self.error(error))?, Report::default())
            }
            Format::Container(_) => {
                let error = Diagnostic::error("bundle", "this is a bundle of code objects");
                Err(self.error(error.with_help("`File::bundled` takes them out")))
            }
        }
    }

    /// The code objects and bitcode in an offload bundle or a HIP host file, each as a file of its own after its
    /// [id](bundle::Member::id). Any other file of this family is its own only member, with the empty id.
    ///
    /// ```
    /// # let file = irloom::File::from_bytes("a.s", ".amdgcn_target \"amdgcn-amd-amdhsa--gfx1100\"\ns_endpgm")?;
    /// for (id, member) in file.bundled()? {
    ///     println!("{id}: waves of {}", member.amdgpu()?.target.wave_size());
    /// }
    /// # Ok::<(), irloom::Error>(())
    /// ```
    ///
    /// # Errors
    /// `wrong-family`, and damage to the bundle.
    pub fn bundled(&self) -> Result<Vec<(String, Self)>, Error> {
        if !matches!(self.format_of(Family::Amdgpu)?, Format::Container(_)) {
            return Ok(vec![(String::new(), self.clone())]);
        }
        let open = |member: bundle::Member<'_>| {
            let name = format!("{}({})", self.name(), member.name());
            Ok((member.id, Self::from_bytes(name, member.bytes)?.strict(self.is_strict)))
        };
        bundle::members(self.bytes()).map_err(|error| self.error(error))?.into_iter().map(open).collect()
    }
}
