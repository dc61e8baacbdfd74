//! The languages that have symbols.

use irloom::Family;
use std::path::Path;

/// What a file's text is written in. For a binary, it is the language that `dis` prints.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Language {
    /// LLVM IR.
    Llvm,
    /// MLIR.
    Mlir,
    /// AMDGPU assembly.
    Amdgpu,
    /// C and OpenCL C.
    C,
    /// C++, CUDA and HIP, and every `.h` file.
    Cxx,
    /// Rust.
    Rust,
    /// Any other text. It has words but no symbols.
    Plain,
}

impl Language {
    /// Every language, in the order of the declaration.
    pub const ALL: [Self; 7] = [Self::Llvm, Self::Mlir, Self::Amdgpu, Self::C, Self::Cxx, Self::Rust, Self::Plain];

    /// Its name in a `type:` query.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Llvm => "llvm",
            Self::Mlir => "mlir",
            Self::Amdgpu => "amdgpu",
            Self::C => "c",
            Self::Cxx => "cxx",
            Self::Rust => "rust",
            Self::Plain => "plain",
        }
    }

    /// Whether it is C, C++ or Rust.
    pub const fn is_source(self) -> bool {
        matches!(self, Self::C | Self::Cxx | Self::Rust)
    }

    /// Whether its texts are never cut into pieces, so that a phrase can reach from any line to the next.
    pub(crate) const fn is_one_piece(self) -> bool {
        !matches!(self, Self::Llvm | Self::Mlir | Self::Amdgpu)
    }

    /// The language of the text files that have this path's extension.
    pub fn of_text_file(path: &Path) -> Self {
        if let Some(family) = Family::of_text_file(path) {
            return family.into();
        }
        let extension = path.extension().unwrap_or_default();
        match extension.to_ascii_lowercase().to_str().unwrap_or("") {
            "c" if extension == "C" => Self::Cxx,
            "c" | "cl" | "i" => Self::C,
            "cc" | "cpp" | "cxx" | "c++" | "cppm" | "ixx" | "ii" | "cu" | "hip" | "clcpp" => Self::Cxx,
            "h" | "hh" | "hpp" | "hxx" | "h++" | "cuh" | "inc" | "inl" | "ipp" | "tcc" | "def" => Self::Cxx,
            "rs" => Self::Rust,
            _ => Self::Plain,
        }
    }
}

impl From<Family> for Language {
    fn from(family: Family) -> Self {
        match family {
            Family::Llvm => Self::Llvm,
            Family::Mlir => Self::Mlir,
            Family::Amdgpu => Self::Amdgpu,
        }
    }
}
