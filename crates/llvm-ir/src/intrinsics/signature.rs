//! Signatures: patterns that tie an intrinsic's types to its overloads.
//!
//! In the table a signature is its result and then its parameters, as words in prefix order. `v4 f32` is a vector,
//! `anyint` is the next overload, and `same0` or `wider0` is derived from overload 0.

use super::{Mismatch, Overloads};
use crate::{Module, StructBody, TargetType, Type, TypeId, TypeList, Types};
use smallvec::SmallVec;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Word {
    name: &'static str,
    number: u32,
    /// The number after a comma.
    second: u32,
}

impl Word {
    fn parse(word: &'static str) -> Self {
        let (name, numbers) = word.split_at(word.find(|c: char| c.is_ascii_digit()).unwrap_or(word.len()));
        let mut numbers = numbers.split(',').map(|digits| digits.parse().unwrap_or(0));
        Self { name, number: numbers.next().unwrap_or(0), second: numbers.next().unwrap_or(0) }
    }

    /// Whether it stands for an overload of its own.
    fn binds(self) -> bool {
        self.name.starts_with("any") || self.name == "pointers"
    }

    /// How many patterns follow as its parts.
    fn parts(self) -> u32 {
        match self.name {
            "v" | "nxv" | "lanes" => 1,
            "struct" => self.number,
            _ => 0,
        }
    }
}

pub(super) struct Signature {
    words: SmallVec<[Word; 16]>,
    variadic: bool,
}

impl Signature {
    pub fn parse(words: impl Iterator<Item = &'static str>) -> Self {
        let mut words: SmallVec<[Word; 16]> = words.map(Word::parse).collect();
        let variadic = words.last().is_some_and(|word| word.name == "...");
        words.truncate(words.len() - usize::from(variadic));
        Self { words, variadic }
    }

    pub fn overload_count(&self) -> usize {
        self.words.iter().filter(|word| word.binds()).count()
    }

    /// The function type for `overloads`, unless they do not suit it.
    pub fn instantiate(&self, module: &Module, overloads: &[TypeId]) -> Option<TypeId> {
        let mut builder = Builder { module, words: &self.words, overloads, bound: 0 };
        let (result, mut params) = (builder.build()?, TypeList::new());
        while !builder.words.is_empty() {
            params.push(builder.build()?);
        }
        let function = Type::Function { result, params, variadic: self.variadic };
        (builder.bound == overloads.len()).then(|| module.types.intern(&function))
    }

    /// The overloads that give the function type `ty`.
    pub fn overloads(&self, module: &Module, ty: TypeId) -> Result<Overloads, Mismatch> {
        let (result, params, variadic) = module.types.function_parts(ty).ok_or(Mismatch::Result)?;
        let actual = || std::iter::once(result).chain(params.iter().copied());
        let (mut words, mut overloads, mut count) = (&self.words[..], Overloads::new(), 0);
        let mut given = actual();
        while !words.is_empty() {
            bind(&module.types, &mut words, given.next(), &mut overloads);
            count += 1;
        }
        if count != params.len() + 1 {
            return Err(Mismatch::ParameterCount(count - 1));
        }
        let mut builder = Builder { module, words: &self.words, overloads: &overloads, bound: 0 };
        match actual().position(|ty| builder.build() != Some(ty)) {
            Some(0) => Err(Mismatch::Result),
            Some(position) => Err(Mismatch::Parameter(position - 1)),
            None if variadic != self.variadic => Err(Mismatch::Variadic(self.variadic)),
            None => Ok(overloads),
        }
    }
}

/// Takes one pattern off `words`, and notes the parts of `ty` that stand where its overloads do.
fn bind(types: &Types, words: &mut &[Word], ty: Option<TypeId>, overloads: &mut Overloads) {
    let Some(&word) = words.split_off_first() else { return };
    if word.binds() {
        overloads.push(ty.unwrap_or(TypeId::VOID));
    }
    for part in 0..word.parts() {
        bind(types, words, ty.and_then(|ty| types.member(ty, part.into())), overloads);
    }
}

struct Builder<'a> {
    module: &'a Module,
    words: &'a [Word],
    overloads: &'a [TypeId],
    bound: usize,
}

impl Builder<'_> {
    /// Takes one pattern off `words`, and gives its type.
    fn build(&mut self) -> Option<TypeId> {
        let types = &self.module.types;
        let word @ Word { name, number, .. } = *self.words.split_off_first()?;
        Some(match (name, number) {
            ("void", _) => TypeId::VOID,
            ("token", _) => TypeId::TOKEN,
            ("metadata", _) => TypeId::METADATA,
            ("amx", _) => TypeId::X86_AMX,
            ("ppcf", _) => TypeId::PPC_FP128,
            ("bf", _) => TypeId::BFLOAT,
            ("f", 16) => TypeId::HALF,
            ("f", 32) => TypeId::FLOAT,
            ("f", 64) => TypeId::DOUBLE,
            ("f", 128) => TypeId::FP128,
            ("i", bits) => types.int(bits),
            ("p", space) => types.ptr(space),
            ("v" | "nxv", len) => types.intern(&Type::Vector { len, element: self.build()?, scalable: name == "nxv" }),
            ("struct", count) => {
                let fields = (0..count).map(|_| self.build()).collect::<Option<_>>()?;
                types.intern(&Type::Struct(StructBody { fields, packed: false }))
            }
            ("svcount", _) => {
                let name = self.module.strings.intern("aarch64.svcount");
                types.intern(&Type::Target(Box::new(TargetType { name, types: TypeList::new(), integers: Vec::new() })))
            }
            ("lanes", slot) => types.shaped_like(*self.overloads.get(slot as usize)?, self.build()?),
            _ if word.binds() => self.overload(word)?,
            _ => derive(types, word, *self.overloads.get(number as usize)?)?,
        })
    }

    fn overload(&mut self, word: Word) -> Option<TypeId> {
        let (types, ty) = (&self.module.types, *self.overloads.get(self.bound)?);
        self.bound += 1;
        let suits = match word.name {
            "anyint" => types.is_int(types.scalar(ty)),
            "anyfloat" => types.scalar(ty).is_float(),
            "anyvector" => types.is_vector(ty),
            "anyptr" => types.is_ptr(ty),
            "pointers" => {
                let shape = types.vector_shape(*self.overloads.get(word.number as usize)?)?;
                types.vector_shape(ty) == Some(shape) && types.is_ptr(types.scalar(ty))
            }
            _ => true,
        };
        suits.then_some(ty)
    }
}

fn derive(types: &Types, word: Word, base: TypeId) -> Option<TypeId> {
    let element = types.scalar(base);
    let narrow = |ty: TypeId| match ty {
        TypeId::DOUBLE => Some(TypeId::FLOAT),
        TypeId::FLOAT => Some(TypeId::HALF),
        _ => types.int_bits(ty).filter(|bits| bits % 2 == 0).map(|bits| types.int(bits / 2)),
    };
    let resized = |len: fn(u32, Word) -> Option<u32>, element: TypeId| {
        let (old, scalable) = types.vector_shape(base)?;
        Some(types.intern(&Type::Vector { len: len(old, word)?, element, scalable }))
    };
    match word.name {
        "same" => Some(base),
        "element" => types.is_vector(base).then_some(element),
        "wider" => Some(types.shaped_like(base, types.int(types.int_bits(element)?.checked_mul(2)?))),
        "narrower" => Some(types.shaped_like(base, narrow(element)?)),
        "bits" => resized(|len, _| Some(len), types.int(types.int_bits(element).or(element.float_bits())?)),
        "part" => resized(|len, word| (len % word.second == 0).then(|| len / word.second), element),
        "halves" => resized(|len, _| len.checked_mul(2), narrow(element)?),
        "quarters" => resized(|len, _| len.checked_mul(4), narrow(narrow(element)?)?),
        _ => None,
    }
}
