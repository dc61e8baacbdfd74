//! Constants.

mod fold;

use crate::{BlockId, Flags, GlobalId, Opcode, Predicate, StringId, Type, TypeId, Types};
use irloom_base::Interner;
use num_bigint::{BigInt, Sign};
use smallvec::SmallVec;
use std::hash::{Hash, Hasher};
use std::ops::Index;
use std::sync::OnceLock;

id! {
    /// A constant of a module. Two constants are the same exactly when their ids are.
    ConstId
}

/// A constant and its type.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Constant {
    /// Its type.
    pub ty: TypeId,
    /// What it is.
    pub kind: ConstantKind,
}

/// What a constant is. Each value has one form, which the constructors of [`Constants`] choose.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ConstantKind {
    /// An integer of any width whose signed value fits in 64 bits. `i1 true` is -1.
    Int(i64),
    /// The signed value of any other integer.
    WideInt(Box<BigInt>),
    /// The bits of a floating-point number. For `ppc_fp128` the larger double is the low half.
    Float(u128),
    /// All bits zero, for any other type: `null`, `none` or `zeroinitializer`.
    Zero,
    /// `undef`
    Undef,
    /// `poison`
    Poison,
    /// An array of numbers of [a simple type](Constants::packed_width), each in little-endian order.
    Data(Box<[u8]>),
    /// The members of any other array, struct or vector.
    Aggregate(Box<[ConstId]>),
    /// A vector whose elements are all this one.
    Splat(ConstId),
    /// The address of a global or a block that a reader has not met. A module read without errors uses none.
    Unresolved,
    /// The address of a global.
    Global(GlobalId),
    /// `blockaddress(@function, %block)`, with the address of the function.
    BlockAddress(ConstId, BlockId),
    /// `dso_local_equivalent @function`
    DsoLocalEquivalent(ConstId),
    /// `no_cfi @function`
    NoCfi(ConstId),
    /// `ptrauth (pointer, key, discriminator, address discriminator, deactivation symbol)`
    PtrAuth([ConstId; 5]),
    /// A constant expression.
    Expr(Box<Expr>),
    /// Inline assembly. Only a call may use it.
    InlineAsm(Box<InlineAsm>),
}

/// An instruction on constants.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Expr {
    /// What it does. Old releases had more than [LLVM 22 has](Self::is_current).
    pub opcode: Opcode,
    /// The keywords that qualify it.
    pub flags: Flags,
    /// For `getelementptr`, the type that it indexes.
    pub element_type: TypeId,
    /// For `getelementptr`, the offsets in `inrange(start, end)`.
    pub in_range: Option<(i64, i64)>,
    /// For `icmp` and `fcmp`, the test.
    pub predicate: Option<Predicate>,
    /// Its operands. The indices of `extractvalue` and `insertvalue` follow as `i32` constants.
    pub operands: SmallVec<[ConstId; 4]>,
}

impl Expr {
    /// An expression with nothing but operands.
    pub fn new(opcode: Opcode, operands: &[ConstId]) -> Self {
        let (flags, element_type) = (Flags::empty(), TypeId::VOID);
        Self { opcode, flags, element_type, in_range: None, predicate: None, operands: operands.into() }
    }

    /// Whether LLVM 22 has constant expressions of `opcode`.
    pub const fn is_current(opcode: Opcode) -> bool {
        use Opcode::*;
        matches!(opcode, Add | Sub | Xor | Trunc | PtrToInt | PtrToAddr | IntToPtr | BitCast | AddrSpaceCast)
            || matches!(opcode, GetElementPtr | ExtractElement | InsertElement | ShuffleVector)
    }
}

/// `asm "template", "constraints"`
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct InlineAsm {
    /// The function type that it is called with.
    pub ty: TypeId,
    /// The assembly text.
    pub template: StringId,
    /// What its operands must be.
    pub constraints: StringId,
    /// `sideeffect`
    pub has_side_effects: bool,
    /// `alignstack`
    pub aligns_stack: bool,
    /// `inteldialect`
    pub is_intel: bool,
    /// `unwind`
    pub can_unwind: bool,
}

/// What a constant has in common with those that are likely to be made just before and after it.
enum Series<'a> {
    Ints(i64),
    /// Members, apart from the low bits of the latest.
    Aggregates(&'a [ConstId], ConstId),
    Alone(&'a ConstantKind),
}

impl Hash for Series<'_> {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        match *self {
            Self::Ints(high) => state.write_i64(high),
            Self::Aggregates(members, latest) => {
                members.iter().for_each(|&id| state.write_u32(if id == latest { !(id.0 >> 8) } else { id.0 }));
            }
            Self::Alone(kind) => kind.hash(state),
        }
    }
}

#[inline]
fn hash_of(table: &Interner<Constant>, constant: &Constant) -> u32 {
    let (series, step) = match &constant.kind {
        &ConstantKind::Int(value) => (Series::Ints(value >> 8), value as u8),
        ConstantKind::Aggregate(members) if let Some(&latest) = members.iter().max() => {
            (Series::Aggregates(members, latest), latest.0 as u8)
        }
        kind => (Series::Alone(kind), 0),
    };
    table.hash_in_series(&(constant.ty, series), step)
}

impl ConstantKind {
    #[inline(always)]
    fn is_rare(&self) -> bool {
        matches!(self, Self::Expr(_) | Self::BlockAddress(..) | Self::InlineAsm(_))
    }

    /// The constants directly inside this one. The numbers of [`Data`](Self::Data) are not among them.
    #[inline]
    pub fn operands(&self) -> &[ConstId] {
        match self {
            Self::Aggregate(members) => members,
            Self::Expr(expr) => &expr.operands,
            Self::PtrAuth(parts) => parts,
            Self::Splat(inner)
            | Self::BlockAddress(inner, _)
            | Self::DsoLocalEquivalent(inner)
            | Self::NoCfi(inner) => std::slice::from_ref(inner),
            _ => &[],
        }
    }
}

/// Every constant of a module, each once.
#[derive(Clone, Debug, Default)]
pub struct Constants {
    table: Interner<Constant>,
    /// Set by the first of the [`rare`](Self::rare) ones.
    has_rare: OnceLock<()>,
}

impl Index<ConstId> for Constants {
    type Output = Constant;

    #[inline]
    fn index(&self, id: ConstId) -> &Constant {
        self.table.get(id.0)
    }
}

/// Making constants.
impl Constants {
    /// The constant of exactly this form. The other constructors choose the form for a value.
    #[inline]
    pub fn intern(&self, ty: TypeId, kind: ConstantKind) -> ConstId {
        self.note(&kind);
        let constant = Constant { ty, kind };
        ConstId(self.table.intern_hashed(hash_of(&self.table, &constant), constant))
    }

    pub(crate) fn start_runs(&mut self) {
        self.table.start_runs();
    }

    pub(crate) fn end_runs(&mut self) {
        self.table.end_runs(|| Constant { ty: TypeId::PTR, kind: ConstantKind::Unresolved });
    }

    #[inline(always)]
    fn note(&self, kind: &ConstantKind) {
        if kind.is_rare() {
            self.has_rare.get_or_init(|| ());
        }
    }

    /// A constant unlike any other, for the address of a global or a block that is still to come. It is
    /// unresolved until [`Module::add_global`](crate::Module::add_global) or [`resolve`](Self::resolve).
    pub fn new_address(&self, pointer: TypeId) -> ConstId {
        ConstId(self.table.push(Constant { ty: pointer, kind: ConstantKind::Unresolved }))
    }

    /// Changes what a constant is, for everything that uses it. It must not come to contain itself.
    pub fn resolve(&mut self, id: ConstId, kind: ConstantKind) {
        self.note(&kind);
        match kind {
            // A global keeps its own address, so nothing searches for that.
            ConstantKind::Global(_) => self.table.get_mut(id.0).kind = kind,
            _ => self.table.replace(id.0, Constant { ty: self[id].ty, kind }, hash_of),
        }
    }

    /// `poison`
    pub fn poison(&self, ty: TypeId) -> ConstId {
        self.intern(ty, ConstantKind::Poison)
    }

    /// `undef`
    pub fn undef(&self, ty: TypeId) -> ConstId {
        self.intern(ty, ConstantKind::Undef)
    }

    /// The value of `ty` whose bits are all zero.
    pub fn zero(&self, types: &Types, ty: TypeId) -> ConstId {
        match () {
            () if types.is_int(ty) => self.intern(ty, ConstantKind::Int(0)),
            () if ty.is_float() => self.intern(ty, ConstantKind::Float(0)),
            () => self.intern(ty, ConstantKind::Zero),
        }
    }

    /// `value`, wrapped to the width of the integer type `ty`. For a vector type, each element is that.
    #[inline]
    pub fn int(&self, types: &Types, ty: TypeId, value: i64) -> ConstId {
        match types[ty] {
            Type::Vector { element, .. } => self.splat(ty, self.int(types, element, value)),
            Type::Int(bits @ 1..64) => self.intern(ty, ConstantKind::Int(value << (64 - bits) >> (64 - bits))),
            _ => self.intern(ty, ConstantKind::Int(value)),
        }
    }

    /// `value`, wrapped to the width of the integer type `ty`.
    pub fn big_int(&self, types: &Types, ty: TypeId, mut value: BigInt) -> ConstId {
        let bits = u64::from(types.int_bits(ty).unwrap_or(64));
        if value.bits() >= bits {
            let modulus = BigInt::from(1) << bits;
            value &= &modulus - 1;
            if value.bit(bits - 1) {
                value -= modulus;
            }
        }
        self.intern(ty, i64::try_from(&value).map_or_else(|_| ConstantKind::WideInt(value.into()), ConstantKind::Int))
    }

    /// `value` as an `i64`, or in the narrowest type that holds it if that does not. Debug info keeps numbers so.
    pub fn number_of_any_width(&self, types: &Types, value: BigInt) -> Option<ConstId> {
        let bits = u32::try_from(value.bits() + 1).ok().filter(|&bits| bits <= irloom_base::limits::INTEGER_BITS)?;
        Some(self.big_int(types, types.int(if i64::try_from(&value).is_ok() { 64 } else { bits }), value))
    }

    /// The integer or floating-point number of type `ty` that has these bits.
    pub fn from_bits(&self, types: &Types, ty: TypeId, bits: u64) -> ConstId {
        match types[ty] {
            Type::Int(..=64) => self.int(types, ty, bits as i64),
            Type::Int(_) => self.big_int(types, ty, bits.into()),
            _ => self.intern(ty, ConstantKind::Float(bits.into())),
        }
    }

    /// The array of `i8` that holds `bytes`.
    pub fn bytes(&self, types: &Types, bytes: Vec<u8>) -> ConstId {
        self.data(types.array(bytes.len() as u64, TypeId::I8), bytes)
    }

    /// How many bytes an element takes in [`ConstantKind::Data`], for the types that are kept so.
    #[inline]
    pub const fn packed_width(element: TypeId) -> Option<usize> {
        match element {
            TypeId::I8 => Some(1),
            TypeId::I16 | TypeId::HALF | TypeId::BFLOAT => Some(2),
            TypeId::I32 | TypeId::FLOAT => Some(4),
            TypeId::I64 | TypeId::DOUBLE => Some(8),
            _ => None,
        }
    }

    /// The array of type `ty` whose elements are packed in `bytes`.
    pub fn data(&self, ty: TypeId, bytes: Vec<u8>) -> ConstId {
        let kind =
            if bytes.iter().all(|&byte| byte == 0) { ConstantKind::Zero } else { ConstantKind::Data(bytes.into()) };
        self.intern(ty, kind)
    }

    /// The vector of type `ty` whose elements are all `element`.
    pub fn splat(&self, ty: TypeId, element: ConstId) -> ConstId {
        let kind = match self[element].kind {
            _ if self.is_zero(element) => ConstantKind::Zero,
            ConstantKind::Undef => ConstantKind::Undef,
            ConstantKind::Poison => ConstantKind::Poison,
            _ => ConstantKind::Splat(element),
        };
        self.intern(ty, kind)
    }

    /// The expression that spells such a vector when it is scalable, and its element is no number.
    pub fn splat_expression(&self, types: &Types, ty: TypeId, element: ConstId) -> Expr {
        let (poison, first) = (self.poison(ty), self.zero(types, TypeId::I64));
        let seed =
            self.intern(ty, ConstantKind::Expr(Expr::new(Opcode::InsertElement, &[poison, element, first]).into()));
        Expr::new(Opcode::ShuffleVector, &[seed, poison, self.zero(types, types.shaped_like(ty, TypeId::I32))])
    }

    /// The array, struct or vector of type `ty` with these members.
    pub fn aggregate(&self, types: &Types, ty: TypeId, members: &[ConstId]) -> ConstId {
        let all = |test: &dyn Fn(ConstId) -> bool| members.iter().all(|&member| test(member));
        let kind = match types[ty] {
            _ if all(&|member| self.is_zero(member)) => ConstantKind::Zero,
            _ if all(&|member| self[member].kind == ConstantKind::Undef) => ConstantKind::Undef,
            _ if all(&|member| self.is_poison(member)) => ConstantKind::Poison,
            Type::Vector { .. } if all(&|member| member == members[0]) => ConstantKind::Splat(members[0]),
            Type::Array { element, .. }
                if let Some(width) = Self::packed_width(element)
                    && all(&|member| self.bits(member).is_some()) =>
            {
                let bytes = members.iter().filter_map(|&member| self.bits(member));
                ConstantKind::Data(bytes.flat_map(|bits| bits.to_le_bytes().into_iter().take(width)).collect())
            }
            _ => ConstantKind::Aggregate(members.into()),
        };
        self.intern(ty, kind)
    }
}

/// Asking about constants.
impl Constants {
    /// One more than the largest id.
    pub fn count(&self) -> usize {
        self.table.len()
    }

    /// Whether `id` is within this module's ids.
    pub fn has(&self, id: ConstId) -> bool {
        self.table.has(id.0)
    }

    /// Every constant, also those that nothing uses.
    pub fn iter(&self) -> impl Iterator<Item = (ConstId, &Constant)> {
        self.table.iter().map(|(index, constant)| (ConstId(index), constant))
    }

    /// The expressions, addresses of blocks and inline assembly. This takes no time in a module that has none.
    pub fn rare(&self) -> impl Iterator<Item = (ConstId, &Constant)> {
        self.has_rare.get().into_iter().flat_map(|()| self.iter()).filter(|(_, constant)| constant.kind.is_rare())
    }

    /// Whether all its bits are zero.
    #[inline]
    pub fn is_zero(&self, id: ConstId) -> bool {
        matches!(self[id].kind, ConstantKind::Int(0) | ConstantKind::Float(0) | ConstantKind::Zero)
    }

    /// Whether it is `poison`.
    pub fn is_poison(&self, id: ConstId) -> bool {
        self[id].kind == ConstantKind::Poison
    }

    /// Whether it is `undef` or `poison`.
    pub fn is_undefined(&self, id: ConstId) -> bool {
        matches!(self[id].kind, ConstantKind::Undef | ConstantKind::Poison)
    }

    /// The signed value of an integer, if that fits.
    #[inline]
    pub fn as_i64(&self, id: ConstId) -> Option<i64> {
        if let ConstantKind::Int(value) = self[id].kind { Some(value) } else { None }
    }

    /// The unsigned value of an integer, if that fits.
    #[inline]
    pub fn as_u64(&self, types: &Types, id: ConstId) -> Option<u64> {
        match (&self[id].kind, types.int_bits(self[id].ty)?) {
            (&ConstantKind::Int(value), bits @ 1..=64) => Some(value as u64 & u64::MAX >> (64 - bits)),
            (&ConstantKind::Int(value), _) => value.try_into().ok(),
            (ConstantKind::WideInt(value), _) => (&**value).try_into().ok(),
            _ => None,
        }
    }

    /// The signed value of an integer.
    pub fn as_signed(&self, id: ConstId) -> Option<BigInt> {
        match &self[id].kind {
            ConstantKind::Int(value) => Some((*value).into()),
            ConstantKind::WideInt(value) => Some((**value).clone()),
            _ => None,
        }
    }

    /// The unsigned value of an integer.
    pub fn as_unsigned(&self, types: &Types, id: ConstId) -> Option<BigInt> {
        let (value, bits) = (self.as_signed(id)?, types.int_bits(self[id].ty)?);
        Some(if value.sign() == Sign::Minus { value + (BigInt::from(1) << bits) } else { value })
    }

    /// The low 64 bits of an integer or a floating-point number.
    #[inline]
    pub fn bits(&self, id: ConstId) -> Option<u64> {
        match self[id].kind {
            ConstantKind::Int(value) => Some(value as u64),
            ConstantKind::Float(bits) => Some(bits as u64),
            _ => None,
        }
    }

    /// One member of an array, a struct or a vector, whatever its form, unless that is an expression.
    pub fn member(&self, types: &Types, id: ConstId, index: u64) -> Option<ConstId> {
        let Constant { ty, kind } = &self[id];
        let member = types.member(*ty, index).filter(|_| types.member_count(*ty).is_none_or(|count| index < count))?;
        match kind {
            ConstantKind::Zero => Some(self.zero(types, member)),
            ConstantKind::Undef | ConstantKind::Poison => Some(self.intern(member, kind.clone())),
            ConstantKind::Splat(element) => Some(*element),
            ConstantKind::Aggregate(members) => members.get(index as usize).copied(),
            ConstantKind::Data(bytes) => {
                let rest = bytes.get((index as usize).checked_mul(Self::packed_width(member)?)?..)?;
                Self::unpack(member, rest).next().map(|bits| self.from_bits(types, member, bits))
            }
            _ => None,
        }
    }

    /// The bits of each element of a [`ConstantKind::Data`].
    #[inline]
    pub fn unpack(element: TypeId, bytes: &[u8]) -> impl ExactSizeIterator<Item = u64> {
        let elements = bytes.chunks_exact(Self::packed_width(element).unwrap_or(1));
        elements.map(|element| match *element {
            [a, b, c, d, e, f, g, h] => u64::from_le_bytes([a, b, c, d, e, f, g, h]),
            [a, b, c, d] => u32::from_le_bytes([a, b, c, d]).into(),
            _ => element.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte)),
        })
    }

    /// The one value of all the elements of a vector, or any other constant itself.
    pub fn splat_value(&self, types: &Types, id: ConstId) -> Option<ConstId> {
        match self[id].kind {
            _ if !types.is_vector(self[id].ty) => Some(id),
            ConstantKind::Aggregate(_) => None,
            _ => self.member(types, id, 0),
        }
    }
}
