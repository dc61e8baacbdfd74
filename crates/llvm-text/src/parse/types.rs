//! Types, and the definitions of named ones.

use super::parser::{Name, Parse, Parser, Stop, remember};
use super::shared::{TypeMeaning, TypeSymbol};
use super::shortcuts::TYPES;
use crate::chars::bytes_at;
use irloom_base::parallel::lock;
use irloom_base::{Span, limits};
use irloom_llvm_ir::{Origin, StringId, StructBody, TargetType, Type, TypeId, TypeList, typing};

impl<'p> Parser<'p> {
    /// Any type but `void`.
    #[inline(always)]
    pub fn ty(&mut self) -> Parse<TypeId> {
        self.pointee = TypeId::VOID;
        if let Some((ty, end)) = TYPES.at(self) {
            match bytes_at(self.text, end) {
                [b' ', b'%' | b'@' | b'0'..=b'9'] => {
                    self.pos = end + 1;
                    return Ok(ty);
                }
                [b',', _] => {
                    self.pos = end;
                    return Ok(ty);
                }
                _ => {}
            }
        }
        self.less_common_type()
    }

    #[inline(never)]
    fn less_common_type(&mut self) -> Parse<TypeId> {
        match (self.pos, self.type_or_void()?) {
            (at, TypeId::VOID) => self.fail(at, "invalid-type", "only the result of a function can be `void`"),
            (_, ty) => Ok(ty),
        }
    }

    pub fn type_or_void(&mut self) -> Parse<TypeId> {
        self.pointee = TypeId::VOID;
        let at = self.pos;
        let ty = match self.eat_keyword(TypeId::from_keyword) {
            Some(ty) => ty,
            None => self.other_type()?,
        };
        if matches!(self.peek(), b'*' | b'(') || self.starts_with("ad") { self.type_suffixes(at, ty) } else { Ok(ty) }
    }

    #[inline(never)]
    fn other_type(&mut self) -> Parse<TypeId> {
        let (at, types) = (self.pos, &self.module.types);
        match self.peek() {
            b'%' => {
                let meaning = self.named_type()?;
                self.pointee = meaning.pointee;
                self.type_levels = self.type_levels.saturating_add(meaning.levels);
                Ok(meaning.ty)
            }
            b'[' | b'<' | b'{' => self.inner_type(Self::bracketed_type),
            // As in LLVM, the width ends the token whatever follows it.
            b'i' if self.peek_second().is_ascii_digit() => {
                let (bits, end) = self.digits_at(at + 1);
                self.move_to(end);
                match bits.filter(|bits| (1..=limits::INTEGER_BITS.into()).contains(bits)) {
                    Some(bits) => Ok(types.int(bits as u32)),
                    None => self.fail(
                        at,
                        "invalid-type",
                        format_args!("an integer has from 1 to {} bits", limits::INTEGER_BITS),
                    ),
                }
            }
            _ if self.eat_word("target") => self.inner_type(Self::target_type),
            _ if self.at_word("x86_mmx") => {
                self.old_form(at, irloom_llvm_upgrade::OldForm::Mmx)?;
                self.expect_word("x86_mmx").map(|()| types.vector(1, TypeId::I64))
            }
            _ => self.expected("a type"),
        }
    }

    #[inline(always)]
    fn inner_type(&mut self, rule: impl FnOnce(&mut Self) -> Parse<TypeId> + Send) -> Parse<TypeId> {
        self.type_levels = self.type_levels.saturating_add(1);
        let ty = self.nested(rule);
        self.pointee = TypeId::VOID;
        ty
    }

    /// `*`, `addrspace(N)` and parameter lists.
    #[inline(never)]
    fn type_suffixes(&mut self, at: usize, mut ty: TypeId) -> Parse<TypeId> {
        let is_opaque_pointer = ty == TypeId::PTR && self.byte(at) == b'p';
        if is_opaque_pointer {
            ty = self.module.types.ptr(self.optional_address_space(0)?);
            if self.peek() == b'*' {
                return self.fail(self.pos, "invalid-type", "`ptr` is a pointer already, and takes no `*`");
            }
        }
        loop {
            if self.peek() == b'(' {
                ty = self.inner_type(|this| this.function_type(ty))?;
            } else if self.peek() == b'*' || self.at_word("addrspace") {
                if matches!(ty, TypeId::VOID | TypeId::LABEL | TypeId::METADATA | TypeId::TOKEN | TypeId::X86_AMX) {
                    return self.fail(
                        self.pos,
                        "invalid-type",
                        format_args!("nothing can point to `{}`; write `ptr`", self.show(ty)),
                    );
                }
                let space = self.optional_address_space(0)?;
                self.expect(b'*')?;
                self.pointee = std::mem::replace(&mut ty, self.module.types.ptr(space));
            } else {
                return Ok(ty);
            }
        }
    }

    fn function_type(&mut self, result: TypeId) -> Parse<TypeId> {
        if !typing::is_valid_result(&self.module.types, result) {
            return Err(self.unsuitable(self.pos, result, "the result of a function"));
        }
        let (mut params, mut variadic) = (TypeList::new(), false);
        self.list(*b"()", |this| {
            if this.eat_ellipsis() {
                variadic = true;
                return if this.peek() == b')' { Ok(()) } else { this.expected("`)`") };
            }
            this.param_type().map(|ty| params.push(ty))
        })?;
        Ok(self.module.types.intern(&Type::Function { result, params, variadic }))
    }

    #[inline]
    pub fn param_type(&mut self) -> Parse<TypeId> {
        let (at, ty) = (self.pos, self.ty()?);
        if typing::is_valid_param(&self.module.types, ty) {
            Ok(ty)
        } else {
            Err(self.unsuitable(at, ty, "a parameter"))
        }
    }

    #[cold]
    pub fn unsuitable(&mut self, at: usize, ty: TypeId, role: &str) -> Stop {
        self.report(at, "invalid-type", format_args!("{role} cannot have type `{}`", self.show(ty)))
    }

    fn bracketed_type(&mut self) -> Parse<TypeId> {
        let (module, types) = (self.module, &self.module.types);
        if let Some(body) = self.struct_body()? {
            return Ok(types.intern(&Type::Struct(body)));
        }
        let is_vector = self.peek() == b'<';
        self.bump(1);
        let scalable = is_vector && self.eat_word("vscale");
        if scalable {
            self.expect_word("x")?;
        }
        let (len_at, len) = (self.pos, self.element_count(if is_vector { u32::MAX.into() } else { u64::MAX })?);
        let (at, element) = (self.pos, self.ty()?);
        self.expect(if is_vector { b'>' } else { b']' })?;
        match is_vector {
            true if len == 0 => self.fail(len_at, "invalid-type", "a vector has at least one element"),
            true if typing::is_valid_vector_element(module, element) => {
                Ok(types.intern(&Type::Vector { len: len as u32, element, scalable }))
            }
            true => Err(self.unsuitable(at, element, "the element of a vector")),
            false if typing::is_valid_array_element(types, element) => Ok(types.array(len, element)),
            false => Err(self.unsuitable(at, element, "the element of an array")),
        }
    }

    /// `N x`. The `x` may touch the number.
    fn element_count(&mut self, max: u64) -> Parse<u64> {
        let len = match self.digits_at(self.pos) {
            (Some(len @ 1..), end) if len <= max => {
                self.move_to(end);
                len
            }
            _ => self.unsigned(max)?,
        };
        self.expect_word("x").map(|()| len)
    }

    /// Whether `{` or `<{` is here, and which.
    pub fn at_struct(&self) -> Option<bool> {
        let mut ahead = **self;
        let packed = ahead.eat(b'<');
        (ahead.peek() == b'{').then_some(packed)
    }

    /// `{ fields }` or `<{ fields }>`, if one is here.
    fn struct_body(&mut self) -> Parse<Option<StructBody>> {
        let Some(packed) = self.at_struct() else { return Ok(None) };
        let mut fields = TypeList::new();
        self.eat(b'<');
        self.list(*b"{}", |this| {
            let (at, ty) = (this.pos, this.ty()?);
            fields.push(ty);
            if typing::is_valid_field(&this.module.types, ty) {
                Ok(())
            } else {
                Err(this.unsuitable(at, ty, "a field"))
            }
        })?;
        if packed {
            self.expect(b'>')?;
        }
        Ok(Some(StructBody { fields, packed }))
    }

    fn target_type(&mut self) -> Parse<TypeId> {
        self.expect(b'(')?;
        let mut target = TargetType { name: self.string_id()?, types: TypeList::new(), integers: Vec::new() };
        while self.eat(b',') {
            if self.peek().is_ascii_digit() || !target.integers.is_empty() {
                target.integers.push(self.u32()?);
            } else {
                target.types.push(self.type_or_void()?);
            }
        }
        let (end, name) = (self.pos, &self.module.strings[target.name]);
        self.expect(b')')?;
        if let Some((types, integers)) = typing::target_parameter_counts(name)
            && (types, integers) != (target.types.len(), target.integers.len())
        {
            let message = format!("`{}` takes {types} type and {integers} integer parameters", name.escape_ascii());
            return self.fail(end, "invalid-type", message);
        }
        Ok(self.module.types.intern(&Type::Target(target.into())))
    }

    #[inline]
    fn named_type(&mut self) -> Parse<TypeMeaning> {
        let (at, name) = (self.pos, self.name()?);
        Ok(self.memory.types.get(&name).copied().unwrap_or_else(|| self.look_up_type(name, at)))
    }

    /// Gives what reading the whole file in order would give. When a struct is still incomplete, an earlier chunk
    /// may be about to complete it, so this waits for those; and only complete types are remembered.
    #[cold]
    fn look_up_type(&mut self, name: Name<&'p [u8]>, at: usize) -> TypeMeaning {
        if self.shared.is_fragment {
            return TypeMeaning { ty: self.existing_struct(name, at), pointee: TypeId::VOID, levels: 0 };
        }
        let key = name.interned(self.module);
        let complete = Some(lock(&self.shared.types))
            .filter(|symbols| symbols.undefined == 0)
            .and_then(|mut symbols| symbols.get(key).copied());
        if let Some(symbol) = complete {
            remember(&mut self.memory.types, name, symbol.meaning);
            return symbol.meaning;
        }
        self.patterns.is_one_off = true;
        self.shared.wait_for_chunks_before(self.chunk);
        let symbol = self.type_symbol(key, at);
        if !symbol.is_defined {
            lock(&self.shared.types).has_early_use = true;
        }
        symbol.meaning
    }

    /// The symbol `name`, which starts as a struct that is not yet defined.
    fn type_symbol(&self, name: Name<StringId>, at: usize) -> TypeSymbol {
        let symbols = &mut *lock(&self.shared.types);
        symbols.get(name).copied().unwrap_or_else(|| {
            let ty = self.module.types.new_struct(if let Name::Text(name) = name { name } else { StringId::EMPTY });
            let symbol =
                TypeSymbol { meaning: TypeMeaning { ty, pointee: TypeId::VOID, levels: 0 }, at, is_defined: false };
            symbols.add(name, symbol);
            symbol
        })
    }

    pub fn type_definition(&mut self) -> Parse<()> {
        let (at, name) = (self.pos, self.name()?);
        self.expect(b'=')?;
        self.expect_word("type")?;
        self.shared.wait_for_chunks_before(self.chunk);
        let key = name.interned(self.module);
        let mut symbol = self.type_symbol(key, at);
        if symbol.is_defined {
            self.report(at, "redefinition", format_args!("the type `%{name}` is defined twice"));
            self.explain(Some(Span::at(symbol.at as u32)), "first defined here");
            return Err(Stop);
        }
        // A definition that cannot be read still defines the name, so that its uses are not reported too.
        let result = self.define_type(at, &mut symbol);
        let symbols = &mut *lock(&self.shared.types);
        symbols.get(key).into_iter().for_each(|known| *known = TypeSymbol { at, is_defined: true, ..symbol });
        symbols.undefined -= 1;
        result
    }

    fn define_type(&mut self, at: usize, symbol: &mut TypeSymbol) -> Parse<()> {
        let is_opaque = self.eat_word("opaque");
        if is_opaque || self.at_struct().is_some() {
            let body = if is_opaque { None } else { self.struct_body()? };
            self.module.types.named(symbol.meaning.ty).map(|named| named.define(body, Origin::at(at)));
            return Ok(());
        }
        if symbol.at != at {
            self.report(at, "invalid-type", "only a struct can be used before it is defined");
            self.explain(Some(Span::at(symbol.at as u32)), "used here");
            return Err(Stop);
        }
        self.type_levels = 0;
        let (placeholder, ty) = (symbol.meaning.ty, self.ty()?);
        if self.type_levels > limits::NESTING {
            return self.too_deep(at);
        }
        symbol.meaning = TypeMeaning { ty, pointee: self.pointee, levels: self.type_levels };
        let mut inside = vec![ty];
        while let Some(ty) = inside.pop() {
            if ty == placeholder {
                return self.fail(at, "recursive-type", "this type contains itself");
            }
            inside.extend(self.module.types.children(ty).filter(|_| self.module.types.named(ty).is_none()));
        }
        Ok(())
    }
}
