//! Types.

use crate::{Origin, StringId};
use irloom_base::Interner;
use smallvec::SmallVec;
use std::ops::Index;
use std::sync::OnceLock;

id! {
    /// A type of a module. Two types are the same exactly when their ids are.
    TypeId
}

id! {
    /// A struct that has an identity, such as `%list` or `%0`.
    StructId
}

/// The fields of a struct, or the parameters of a function.
pub type TypeList = SmallVec<[TypeId; 6]>;

/// What a type is.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the variants say what their fields are")]
pub enum Type {
    /// `void`
    Void,
    /// `half`
    Half,
    /// `bfloat`
    BFloat,
    /// `float`
    Float,
    /// `double`
    Double,
    /// `x86_fp80`
    X86Fp80,
    /// `fp128`
    Fp128,
    /// `ppc_fp128`
    PpcFp128,
    /// `label`
    Label,
    /// `metadata`
    Metadata,
    /// `token`
    Token,
    /// `x86_amx`
    X86Amx,
    /// `iN`, with its width in bits.
    Int(u32),
    /// `ptr`, with its address space.
    Ptr(u32),
    /// `[len x element]`
    Array { len: u64, element: TypeId },
    /// `<len x element>` or `<vscale x len x element>`
    Vector { len: u32, element: TypeId, scalable: bool },
    /// `{ fields }` or `<{ fields }>`, which is the same as any other with those fields.
    Struct(StructBody),
    /// `%name`; see [`Types::named`].
    Named(StructId),
    /// `result (params)` or `result (params, ...)`
    Function { result: TypeId, params: TypeList, variadic: bool },
    /// `target("name", types, integers)`
    Target(Box<TargetType>),
}

/// What is inside a struct.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct StructBody {
    /// The type of each field.
    pub fields: TypeList,
    /// Whether the fields follow each other with no padding.
    pub packed: bool,
}

/// A struct that has an identity.
#[derive(Clone, Debug)]
pub struct NamedStruct {
    /// Its name, which is empty for a numbered one.
    pub name: StringId,
    definition: OnceLock<(Option<StructBody>, Origin)>,
}

impl NamedStruct {
    /// Its fields, unless it is opaque.
    #[inline]
    pub fn body(&self) -> Option<&StructBody> {
        self.definition.get()?.0.as_ref()
    }

    /// Where it is defined.
    pub fn origin(&self) -> Origin {
        self.definition.get().map_or(Origin::NONE, |definition| definition.1)
    }

    /// Gives it its fields, or `None` for `opaque`. Only the first definition counts; a later one returns `false`.
    pub fn define(&self, body: Option<StructBody>, origin: Origin) -> bool {
        self.definition.set((body, origin)).is_ok()
    }
}

/// A type that only one target understands.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TargetType {
    /// Its name, such as `spirv.Image`.
    pub name: StringId,
    /// Its type parameters.
    pub types: TypeList,
    /// Its integer parameters.
    pub integers: Vec<u32>,
}

macro_rules! common_types {
    ($($name:ident = $index:literal, $text:literal, $ty:expr;)*) => {
        impl TypeId {
            $(#[doc = concat!("`", $text, "`, in every module.")] pub const $name: Self = Self($index);)*

            /// The spelling of a type that every module has.
            #[inline]
            pub const fn keyword(self) -> Option<&'static str> {
                match self.0 {
                    $($index => Some($text),)*
                    _ => None,
                }
            }

            /// The type that every module has, and that `word` spells.
            #[inline]
            pub fn from_keyword(word: &[u8]) -> Option<Self> {
                $(const $name: &[u8] = $text.as_bytes();)*
                match word {
                    $($name => Some(Self::$name),)*
                    _ => None,
                }
            }
        }

        const COMMON: &[Type] = &[$($ty),*];
    };
}

common_types! {
    VOID = 0, "void", Type::Void;
    HALF = 1, "half", Type::Half;
    BFLOAT = 2, "bfloat", Type::BFloat;
    FLOAT = 3, "float", Type::Float;
    DOUBLE = 4, "double", Type::Double;
    X86_FP80 = 5, "x86_fp80", Type::X86Fp80;
    FP128 = 6, "fp128", Type::Fp128;
    PPC_FP128 = 7, "ppc_fp128", Type::PpcFp128;
    LABEL = 8, "label", Type::Label;
    METADATA = 9, "metadata", Type::Metadata;
    TOKEN = 10, "token", Type::Token;
    X86_AMX = 11, "x86_amx", Type::X86Amx;
    PTR = 12, "ptr", Type::Ptr(0);
    I1 = 13, "i1", Type::Int(1);
    I8 = 14, "i8", Type::Int(8);
    I16 = 15, "i16", Type::Int(16);
    I32 = 16, "i32", Type::Int(32);
    I64 = 17, "i64", Type::Int(64);
    I128 = 18, "i128", Type::Int(128);
}

impl TypeId {
    /// The width of a floating-point type.
    #[inline]
    pub const fn float_bits(self) -> Option<u32> {
        match self {
            Self::HALF | Self::BFLOAT => Some(16),
            Self::FLOAT => Some(32),
            Self::DOUBLE => Some(64),
            Self::X86_FP80 => Some(80),
            Self::FP128 | Self::PPC_FP128 => Some(128),
            _ => None,
        }
    }

    /// Whether this is a floating-point type, and not a vector of them.
    #[inline]
    pub const fn is_float(self) -> bool {
        self.0 >= Self::HALF.0 && self.0 <= Self::PPC_FP128.0
    }
}

/// Every type of a module, each once.
#[derive(Clone, Debug)]
pub struct Types {
    types: Interner<Type>,
    structs: Interner<NamedStruct>,
}

impl Default for Types {
    fn default() -> Self {
        let types = Self { types: Interner::default(), structs: Interner::default() };
        COMMON.iter().for_each(|ty| _ = types.intern(ty));
        types
    }
}

impl Index<TypeId> for Types {
    type Output = Type;

    #[inline]
    fn index(&self, id: TypeId) -> &Type {
        COMMON.get(id.0 as usize).unwrap_or_else(|| self.types.get(id.0))
    }
}

/// Making types.
impl Types {
    /// The id of `ty`.
    #[inline]
    pub fn intern(&self, ty: &Type) -> TypeId {
        let hash = match *ty {
            Type::Array { len, element } => self.types.hash_in_series(&(element, len >> 8), len as u8),
            _ => self.types.hash_in_series(ty, 0),
        };
        TypeId(self.types.find_or_make(hash, |entry| entry == ty, || ty.clone()))
    }

    /// `iN`
    pub fn int(&self, bits: u32) -> TypeId {
        self.intern(&Type::Int(bits))
    }

    /// `ptr addrspace(N)`
    #[inline]
    pub fn ptr(&self, address_space: u32) -> TypeId {
        if address_space == 0 { TypeId::PTR } else { self.intern(&Type::Ptr(address_space)) }
    }

    /// `[len x element]`
    pub fn array(&self, len: u64, element: TypeId) -> TypeId {
        self.intern(&Type::Array { len, element })
    }

    /// `<len x element>`
    pub fn vector(&self, len: u32, element: TypeId) -> TypeId {
        self.intern(&Type::Vector { len, element, scalable: false })
    }

    /// `{ fields }`
    pub fn structure(&self, fields: &[TypeId]) -> TypeId {
        self.intern(&Type::Struct(StructBody { fields: fields.into(), packed: false }))
    }

    /// `result (params)`
    pub fn function(&self, result: TypeId, params: &[TypeId], variadic: bool) -> TypeId {
        self.intern(&Type::Function { result, params: params.into(), variadic })
    }

    /// A struct that differs from every other. It is opaque until [`NamedStruct::define`] gives it fields.
    pub fn new_struct(&self, name: StringId) -> TypeId {
        let id = StructId(self.structs.push(NamedStruct { name, definition: OnceLock::new() }));
        TypeId(self.types.push(Type::Named(id)))
    }

    /// `element`, in a vector like `shape` if that is one.
    #[inline]
    pub fn shaped_like(&self, shape: TypeId, element: TypeId) -> TypeId {
        match self[shape] {
            Type::Vector { len, scalable, .. } => self.intern(&Type::Vector { len, element, scalable }),
            _ => element,
        }
    }
}

/// Asking about types.
impl Types {
    /// One more than the largest id.
    pub fn count(&self) -> usize {
        self.types.len()
    }

    /// Whether `ty` is within this module's ids.
    pub fn has(&self, ty: TypeId) -> bool {
        (ty.0 as usize) < self.count()
    }

    /// Every type.
    pub fn iter(&self) -> impl Iterator<Item = (TypeId, &Type)> {
        self.types.iter().map(|(index, ty)| (TypeId(index), ty))
    }

    /// The name and fields of a [`Type::Named`].
    #[inline]
    pub fn named(&self, ty: TypeId) -> Option<&NamedStruct> {
        if let Type::Named(id) = self[ty] { Some(self.structs.get(id.0)) } else { None }
    }

    /// What is inside a struct, named or not, unless it is opaque.
    #[inline]
    pub fn struct_body(&self, ty: TypeId) -> Option<&StructBody> {
        match &self[ty] {
            Type::Struct(body) => Some(body),
            Type::Named(id) => self.structs.get(id.0).body(),
            _ => None,
        }
    }

    /// The fields of a struct, named or not, unless it is opaque.
    #[inline]
    pub fn fields(&self, ty: TypeId) -> Option<&[TypeId]> {
        self.struct_body(ty).map(|body| &*body.fields)
    }

    /// The result, the parameters and whether there may be more, for a function type.
    #[inline]
    pub fn function_parts(&self, ty: TypeId) -> Option<(TypeId, &[TypeId], bool)> {
        if let Type::Function { result, params, variadic } = &self[ty] {
            Some((*result, params, *variadic))
        } else {
            None
        }
    }

    /// The element of a vector, or any other type itself.
    #[inline]
    pub fn scalar(&self, ty: TypeId) -> TypeId {
        if let Type::Vector { element, .. } = self[ty] { element } else { ty }
    }

    /// The least length of a vector, and whether it is scalable.
    #[inline]
    pub fn vector_shape(&self, ty: TypeId) -> Option<(u32, bool)> {
        if let Type::Vector { len, scalable, .. } = self[ty] { Some((len, scalable)) } else { None }
    }

    /// The width of an integer type.
    #[inline]
    pub fn int_bits(&self, ty: TypeId) -> Option<u32> {
        if let Type::Int(bits) = self[ty] { Some(bits) } else { None }
    }

    /// The address space of a pointer type.
    #[inline]
    pub fn address_space(&self, ty: TypeId) -> Option<u32> {
        if let Type::Ptr(space) = self[ty] { Some(space) } else { None }
    }

    /// Whether `ty` is an integer type.
    #[inline]
    pub fn is_int(&self, ty: TypeId) -> bool {
        matches!(self[ty], Type::Int(_))
    }

    /// Whether `ty` is a pointer type.
    #[inline]
    pub fn is_ptr(&self, ty: TypeId) -> bool {
        matches!(self[ty], Type::Ptr(_))
    }

    /// Whether `ty` is a vector type.
    #[inline]
    pub fn is_vector(&self, ty: TypeId) -> bool {
        matches!(self[ty], Type::Vector { .. })
    }

    /// Whether `ty` is an array or a struct.
    #[inline]
    pub fn is_aggregate(&self, ty: TypeId) -> bool {
        matches!(self[ty], Type::Array { .. } | Type::Struct(_) | Type::Named(_))
    }

    /// Whether a value can have this type: any but `void`, a function and an opaque struct.
    #[inline]
    pub fn is_first_class(&self, ty: TypeId) -> bool {
        match self[ty] {
            Type::Void | Type::Function { .. } => false,
            Type::Named(id) => self.structs.get(id.0).body().is_some(),
            _ => true,
        }
    }

    /// The width of a type whose width needs no data layout, and whether it is a multiple of `vscale`.
    pub fn primitive_bits(&self, ty: TypeId) -> Option<(u64, bool)> {
        let (len, scalable) = self.vector_shape(ty).unwrap_or((1, false));
        let scalar = self.scalar(ty);
        let bits = self.int_bits(scalar).or(scalar.float_bits()).or((scalar == TypeId::X86_AMX).then_some(8192))?;
        Some((u64::from(len) * u64::from(bits), scalable))
    }

    /// How many members an array, a struct or a fixed vector has.
    pub fn member_count(&self, ty: TypeId) -> Option<u64> {
        match self[ty] {
            Type::Array { len, .. } => Some(len),
            Type::Vector { len, scalable: false, .. } => Some(len.into()),
            _ => self.fields(ty).map(|fields| fields.len() as u64),
        }
    }

    /// The type of a member. Only a struct's index is checked against its length.
    #[inline]
    pub fn member(&self, ty: TypeId, index: u64) -> Option<TypeId> {
        match self[ty] {
            Type::Array { element, .. } | Type::Vector { element, .. } => Some(element),
            _ => self.fields(ty)?.get(usize::try_from(index).ok()?).copied(),
        }
    }

    /// The types directly inside `ty`, in the order in which they are written.
    pub fn children(&self, ty: TypeId) -> impl DoubleEndedIterator<Item = TypeId> {
        let (first, rest): (_, &[_]) = match &self[ty] {
            Type::Array { element, .. } | Type::Vector { element, .. } => (Some(*element), &[]),
            Type::Function { result, params, .. } => (Some(*result), params),
            Type::Target(target) => (None, &target.types),
            _ => (None, self.fields(ty).unwrap_or_default()),
        };
        first.into_iter().chain(rest.iter().copied())
    }
}
