//! What a call says besides its operands.

use crate::{AttrList, StringId, TypeId, Value};
use irloom_base::Interner;
use std::ops::Index;

keywords! {
    /// What a `call` says about being a tail call.
    TailKind {
        Tail = 1 => "tail",
        MustTail = 2 => "musttail",
        NoTail = 3 => "notail",
    }
}

/// A calling convention, by LLVM's number. One with no keyword is written `cc N`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct CallingConvention(pub u32);

macro_rules! conventions {
    ($($name:ident = $code:literal => $text:literal,)*) => {
        impl CallingConvention {
            $(#[doc = concat!("`", $text, "`")] pub const $name: Self = Self($code);)*

            /// The convention that `word` spells.
            #[inline]
            pub fn from_keyword(word: &[u8]) -> Option<Self> {
                $(const $name: &[u8] = $text.as_bytes();)*
                match word {
                    $($name => Some(Self::$name),)*
                    _ => None,
                }
            }

            /// The spelling in text, if it has one.
            pub const fn keyword(self) -> Option<&'static str> {
                match self.0 {
                    $($code => Some($text),)*
                    _ => None,
                }
            }
        }
    };
}

conventions! {
    C = 0 => "ccc",
    FAST = 8 => "fastcc",
    COLD = 9 => "coldcc",
    GHC = 10 => "ghccc",
    ANY_REG = 13 => "anyregcc",
    PRESERVE_MOST = 14 => "preserve_mostcc",
    PRESERVE_ALL = 15 => "preserve_allcc",
    SWIFT = 16 => "swiftcc",
    CXX_FAST_TLS = 17 => "cxx_fast_tlscc",
    TAIL = 18 => "tailcc",
    CFGUARD_CHECK = 19 => "cfguard_checkcc",
    SWIFT_TAIL = 20 => "swifttailcc",
    PRESERVE_NONE = 21 => "preserve_nonecc",
    X86_STDCALL = 64 => "x86_stdcallcc",
    X86_FASTCALL = 65 => "x86_fastcallcc",
    ARM_APCS = 66 => "arm_apcscc",
    ARM_AAPCS = 67 => "arm_aapcscc",
    ARM_AAPCS_VFP = 68 => "arm_aapcs_vfpcc",
    MSP430_INTR = 69 => "msp430_intrcc",
    X86_THISCALL = 70 => "x86_thiscallcc",
    PTX_KERNEL = 71 => "ptx_kernel",
    PTX_DEVICE = 72 => "ptx_device",
    SPIR_FUNC = 75 => "spir_func",
    SPIR_KERNEL = 76 => "spir_kernel",
    INTEL_OCL_BI = 77 => "intel_ocl_bicc",
    X86_64_SYSV = 78 => "x86_64_sysvcc",
    WIN64 = 79 => "win64cc",
    X86_VECTORCALL = 80 => "x86_vectorcallcc",
    HHVM = 81 => "hhvmcc",
    HHVM_C = 82 => "hhvm_ccc",
    X86_INTR = 83 => "x86_intrcc",
    AVR_INTR = 84 => "avr_intrcc",
    AVR_SIGNAL = 85 => "avr_signalcc",
    AMDGPU_VS = 87 => "amdgpu_vs",
    AMDGPU_GS = 88 => "amdgpu_gs",
    AMDGPU_PS = 89 => "amdgpu_ps",
    AMDGPU_CS = 90 => "amdgpu_cs",
    AMDGPU_KERNEL = 91 => "amdgpu_kernel",
    X86_REGCALL = 92 => "x86_regcallcc",
    AMDGPU_HS = 93 => "amdgpu_hs",
    AMDGPU_LS = 95 => "amdgpu_ls",
    AMDGPU_ES = 96 => "amdgpu_es",
    AARCH64_VECTOR = 97 => "aarch64_vector_pcs",
    AARCH64_SVE_VECTOR = 98 => "aarch64_sve_vector_pcs",
    AMDGPU_GFX = 100 => "amdgpu_gfx",
    AARCH64_SME_FROM_X0 = 102 => "aarch64_sme_preservemost_from_x0",
    AARCH64_SME_FROM_X2 = 103 => "aarch64_sme_preservemost_from_x2",
    AMDGPU_CS_CHAIN = 104 => "amdgpu_cs_chain",
    AMDGPU_CS_CHAIN_PRESERVE = 105 => "amdgpu_cs_chain_preserve",
    M68K_RTD = 106 => "m68k_rtdcc",
    GRAAL = 107 => "graalcc",
    RISCV_VECTOR = 110 => "riscv_vector_cc",
    AARCH64_SME_FROM_X1 = 111 => "aarch64_sme_preservemost_from_x1",
    AMDGPU_GFX_WHOLE_WAVE = 124 => "amdgpu_gfx_whole_wave",
    CHERIOT_COMPARTMENT_CALL = 125 => "cheriot_compartmentcallcc",
    CHERIOT_COMPARTMENT_CALLEE = 126 => "cheriot_compartmentcalleecc",
    CHERIOT_LIBRARY_CALL = 127 => "cheriot_librarycallcc",
}

impl CallingConvention {
    /// The largest number that a convention may have.
    pub const MAX: u32 = 1023;

    const RISCV_VLS_32: u32 = 112;

    /// `riscv_vls_cc(bits)`, if there is one for that vector length.
    pub fn riscv_vls(bits: u32) -> Option<Self> {
        (bits.is_power_of_two() && (32..=65536).contains(&bits)).then(|| Self(Self::RISCV_VLS_32 + bits.ilog2() - 5))
    }

    /// The vector length of a `riscv_vls_cc`.
    pub fn riscv_vls_bits(self) -> Option<u32> {
        self.0.checked_sub(Self::RISCV_VLS_32).filter(|&step| step < 12).map(|step| 32 << step)
    }
}

id! {
    /// A [`Signature`] of a module. Unlike other ids, two may name equal signatures.
    SignatureId
}

/// An operand bundle, such as `"deopt"(…)`, without its inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Bundle {
    /// Its name.
    pub tag: StringId,
    /// How many inputs it has.
    pub len: u32,
}

/// What many calls share. Whatever depends only on this need be worked out once for all of them.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    /// The function type that the call assumes.
    pub ty: TypeId,
    /// The calling convention.
    pub convention: CallingConvention,
    /// The attributes at the call.
    pub attrs: AttrList,
    /// How many arguments are passed, variadic ones included.
    pub arguments: u32,
    /// The operand bundles.
    pub bundles: Vec<Bundle>,
}

impl Signature {
    /// A C call of `ty` with no attributes and no bundles.
    pub fn plain(ty: TypeId, arguments: u32) -> Self {
        Self { ty, convention: CallingConvention::C, attrs: AttrList::default(), arguments, bundles: Vec::new() }
    }
}

/// The signatures of a module's calls.
#[derive(Clone, Debug, Default)]
pub struct Signatures(Interner<Signature>);

impl Signatures {
    /// An id for `signature`.
    pub fn intern(&self, signature: &Signature) -> SignatureId {
        SignatureId(self.0.intern(signature))
    }

    /// An id that is not shared, for a signature that [`replace`](Self::replace) may complete later.
    pub fn push(&self, signature: Signature) -> SignatureId {
        SignatureId(self.0.push(signature))
    }

    /// Changes a signature for every call that has this id.
    pub fn replace(&mut self, id: SignatureId, signature: Signature) {
        *self.0.get_mut(id.0) = signature;
    }

    /// One more than the largest id.
    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// Every signature, also those that no call has any more.
    pub fn iter(&self) -> impl Iterator<Item = (SignatureId, &Signature)> {
        self.0.iter().map(|(index, signature)| (SignatureId(index), signature))
    }
}

impl Index<SignatureId> for Signatures {
    type Output = Signature;

    #[inline]
    fn index(&self, id: SignatureId) -> &Signature {
        self.0.get(id.0)
    }
}

/// A `call`, `invoke` or `callbr`, with its operands told apart.
#[derive(Clone, Copy, Debug)]
pub struct Call<'a> {
    /// Its function type, attributes, calling convention and bundles.
    pub signature: &'a Signature,
    /// What is called.
    pub callee: Value,
    /// The arguments.
    pub arguments: &'a [Value],
    /// The inputs of all the bundles, one after another.
    pub bundle_inputs: &'a [Value],
    /// The blocks where an `invoke` or `callbr` goes on.
    pub targets: &'a [Value],
}

impl<'a> Call<'a> {
    /// Splits `operands`, unless there are too few for `signature`.
    #[inline]
    pub fn new(signature: &'a Signature, operands: &'a [Value]) -> Option<Self> {
        let (&callee, rest) = operands.split_first()?;
        let (arguments, rest) = rest.split_at_checked(signature.arguments as usize)?;
        let (bundle_inputs, targets) = rest.split_at_checked(signature.bundles.iter().map(|b| b.len as usize).sum())?;
        Some(Self { signature, callee, arguments, bundle_inputs, targets })
    }

    /// Each bundle's name and inputs.
    pub fn bundles(&self) -> impl Iterator<Item = (StringId, &'a [Value])> + use<'a> {
        self.signature
            .bundles
            .iter()
            .scan(self.bundle_inputs, |rest, bundle| Some((bundle.tag, rest.split_off(..bundle.len as usize)?)))
    }
}
