//! Constants, apart from numbers and expressions.

use super::parser::{Name, Parse, Parser, Stop, remember};
use super::shared::AddressKey;
use irloom_llvm_ir::{ConstId, ConstantKind, Constants, InlineAsm, Opcode, Type, TypeId, Value, typing};
use smallvec::SmallVec;

impl<'p> Parser<'p> {
    /// A type, and a constant of that type.
    pub fn typed_constant(&mut self) -> Parse<ConstId> {
        let ty = self.ty()?;
        self.constant(ty)
    }

    #[inline]
    pub fn constant(&mut self, ty: TypeId) -> Parse<ConstId> {
        match self.peek() {
            b'@' => self.global_address(ty),
            b'0'..=b'9' | b'-' => self.number(ty),
            _ => self.other_constant(ty),
        }
    }

    #[inline(never)]
    fn other_constant(&mut self, ty: TypeId) -> Parse<ConstId> {
        let (at, constants, types) = (self.pos, &self.module.constants, &self.module.types);
        match self.peek() {
            b'[' | b'{' | b'<' => return self.nested(|this| this.aggregate(ty)),
            b'%' => {
                return self.fail(
                    at,
                    "local-in-constant",
                    "a value of a function cannot be used where a constant is needed",
                );
            }
            _ if self.at_number() => return self.number(ty),
            _ => {}
        }
        let word = self.word();
        let is_ordinary = types.is_first_class(ty) && !matches!(ty, TypeId::LABEL | TypeId::METADATA);
        let (suits, kind) = match word {
            b"null" => (types.is_ptr(ty), ConstantKind::Zero),
            b"true" => (ty == TypeId::I1, ConstantKind::Int(-1)),
            b"false" => (ty == TypeId::I1, ConstantKind::Int(0)),
            b"none" => (ty == TypeId::TOKEN, ConstantKind::Zero),
            b"undef" => (is_ordinary, ConstantKind::Undef),
            b"poison" => (is_ordinary, ConstantKind::Poison),
            b"zeroinitializer" => {
                let has_zero = match &types[ty] {
                    Type::Target(target) => {
                        typing::target_properties(self.module, target).contains(typing::TargetProperties::ZERO)
                    }
                    _ => is_ordinary,
                };
                (has_zero, constants[constants.zero(types, ty)].kind.clone())
            }
            _ => {
                let constant = self.nested(|this| this.compound_constant(ty))?;
                return self.having_type(at, constant, ty);
            }
        };
        if !suits {
            return self.fail(
                at,
                "constant-type",
                format_args!("`{}` cannot have type `{}`", word.escape_ascii(), self.show(ty)),
            );
        }
        self.bump(word.len());
        Ok(constants.intern(ty, kind))
    }

    pub fn having_type(&mut self, at: usize, constant: ConstId, ty: TypeId) -> Parse<ConstId> {
        let actual = self.module.constants[constant].ty;
        if actual == ty { Ok(constant) } else { Err(self.wrong_constant(at, &format!("`{}`", self.show(actual)), ty)) }
    }

    #[cold]
    fn wrong_constant(&mut self, at: usize, actual: &str, ty: TypeId) -> Stop {
        self.report(at, "constant-type", format_args!("this constant is {actual}, where `{}` is needed", self.show(ty)))
    }

    /// A constant that starts with a keyword and has parts. Some have a type of their own, whatever `ty` is.
    fn compound_constant(&mut self, ty: TypeId) -> Parse<ConstId> {
        let (at, word, constants, types) = (self.pos, self.word(), &self.module.constants, &self.module.types);
        if let Some(opcode) = Opcode::from_keyword(word) {
            return self.constant_expression(opcode);
        }
        let keywords: [&[u8]; 6] = [b"c", b"splat", b"blockaddress", b"dso_local_equivalent", b"no_cfi", b"ptrauth"];
        if !keywords.contains(&word) {
            return self.expected("a value");
        }
        self.bump(word.len());
        match word {
            b"c" => {
                let bytes = self.string()?.into_owned();
                Ok(constants.data(types.array(bytes.len() as u64, TypeId::I8), bytes))
            }
            b"splat" => {
                let element = self.parenthesised(Self::typed_constant)?;
                if !types.is_vector(ty) {
                    return Err(self.wrong_constant(at, "a vector", ty));
                }
                self.having_type(at, element, types.scalar(ty)).map(|element| constants.splat(ty, element))
            }
            b"blockaddress" => self.block_address(at, ty),
            b"ptrauth" => self.signed_pointer(at),
            _ if self.peek() != b'@' => self.expected("a global"),
            b"no_cfi" => self.global_address(ty).map(|global| constants.intern(ty, ConstantKind::NoCfi(global))),
            _ => {
                let (at, function) = (self.pos, self.global_address(ty)?);
                self.patterns.is_one_off = true;
                self.out.function_uses.push((function, at));
                Ok(constants.intern(ty, ConstantKind::DsoLocalEquivalent(function)))
            }
        }
    }

    #[inline]
    fn global_address(&mut self, ty: TypeId) -> Parse<ConstId> {
        let (at, name) = (self.pos, self.name()?);
        self.named_address(at, name, ty)
    }

    #[inline]
    fn named_address(&mut self, at: usize, name: Name<&'p [u8]>, ty: TypeId) -> Parse<ConstId> {
        match self.memory.globals.get(&(name, ty)) {
            Some(&address) => Ok(address),
            None => self.new_global_address(at, name, ty),
        }
    }

    /// The global whose sigil is at `offset` and where its name ends, unless that needs an error or an escape.
    #[inline(never)]
    pub fn plain_global(&mut self, offset: usize, ty: TypeId) -> Option<(Value, usize)> {
        let (name, end) = self.plain_name_at(offset)?;
        self.named_address(offset, name, ty).ok().map(|address| (address.into(), end))
    }

    #[inline(never)]
    fn new_global_address(&mut self, at: usize, name: Name<&'p [u8]>, ty: TypeId) -> Parse<ConstId> {
        let address = self.use_address(at, AddressKey { global: name.interned(self.module), block: None, ty })?;
        remember(&mut self.memory.globals, (name, ty), address);
        Ok(address)
    }

    fn use_address(&mut self, at: usize, key: AddressKey) -> Parse<ConstId> {
        if !self.module.types.is_ptr(key.ty) {
            return Err(self.wrong_constant(at, "an address", key.ty));
        } else if self.shared.is_fragment {
            return self.existing_address(at, key);
        }
        let address = self.shared.address(self.module, key);
        self.out.address_uses.push((key, address, at));
        Ok(address)
    }

    fn block_address(&mut self, at: usize, ty: TypeId) -> Parse<ConstId> {
        self.expect(b'(')?;
        let global = self.name_with(b'@', "the name of a function")?.interned(self.module);
        self.expect(b',')?;
        let block = self.name_with(b'%', "the name of a block")?.interned(self.module);
        self.expect(b')')?;
        self.use_address(at, AddressKey { global, block: Some(block), ty })
    }

    fn signed_pointer(&mut self, at: usize) -> Parse<ConstId> {
        let (constants, types) = (&self.module.constants, &self.module.types);
        let given = self.constant_list(*b"()")?;
        if !(2..=5).contains(&given.len()) {
            return self.fail(at, "syntax", "`ptrauth` has from two to five operands");
        }
        let defaults = [TypeId::PTR, TypeId::I32, TypeId::I64, TypeId::PTR, TypeId::PTR];
        let parts: [ConstId; 5] =
            std::array::from_fn(|at| given.get(at).copied().unwrap_or_else(|| constants.zero(types, defaults[at])));
        let roles = [
            "the signed value",
            "the key",
            "the discriminator",
            "the address discriminator",
            "the deactivation symbol",
        ];
        for ((part, default), role) in parts.into_iter().zip(defaults).zip(roles) {
            let ty = constants[part].ty;
            if default == TypeId::PTR && !types.is_ptr(ty) {
                return self.fail(at, "constant-type", format_args!("{role} of `ptrauth` has to be a pointer"));
            } else if default != TypeId::PTR && (ty != default || constants.as_i64(part).is_none()) {
                return self.fail(
                    at,
                    "constant-type",
                    format_args!("{role} of `ptrauth` has to be an `{}` number", self.show(default)),
                );
            }
        }
        Ok(constants.intern(constants[parts[0]].ty, ConstantKind::PtrAuth(parts)))
    }

    pub fn constant_list(&mut self, brackets: [u8; 2]) -> Parse<SmallVec<[ConstId; 16]>> {
        let mut members = SmallVec::new();
        self.list(brackets, |this| this.typed_constant().map(|member| members.push(member)))?;
        Ok(members)
    }

    /// The type of a member. In an array of structs it is written as `last` was, up to the bracket that follows it.
    #[inline(always)]
    fn repeated_type(&mut self, last: &mut Option<(&'p [u8], TypeId)>) -> Parse<TypeId> {
        let start = self.pos;
        if let Some((text, ty)) = *last
            && self.text[start..].starts_with(text)
        {
            self.pos += text.len() - 1;
            return Ok(ty);
        }
        let ty = self.ty()?;
        *last = matches!(self.peek(), b'{' | b'[' | b'<').then(|| (&self.text[start..=self.pos], ty));
        Ok(ty)
    }

    fn aggregate(&mut self, ty: TypeId) -> Parse<ConstId> {
        let (at, constants, types) = (self.pos, &self.module.constants, &self.module.types);
        let packed = self.at_struct();
        let (what, brackets, suits) = match (packed, self.peek()) {
            (Some(packed), _) => {
                let what = if packed { "a packed struct" } else { "a struct" };
                (what, *b"{}", types.struct_body(ty).is_some_and(|body| body.packed == packed))
            }
            (None, b'[') => ("an array", *b"[]", matches!(types[ty], Type::Array { .. })),
            _ => ("a vector", *b"<>", matches!(types[ty], Type::Vector { scalable: false, .. })),
        };
        if !suits {
            return Err(self.wrong_constant(at, what, ty));
        }
        if packed == Some(true) {
            self.bump(1);
        }
        // The numbers of an array go straight into bytes, and become constants only if something else follows.
        let element = types.member(ty, 0).filter(|_| brackets == *b"[]").unwrap_or(TypeId::VOID);
        let width = Constants::packed_width(element);
        let (mut bytes, mut members, mut count) = (Vec::new(), SmallVec::<[ConstId; 16]>::new(), 0);
        let mut last_type = None;
        self.list(brackets, |this| {
            let (member_at, member) = (this.pos, this.repeated_type(&mut last_type)?);
            if let Some(wanted) = types.member(ty, count).filter(|&wanted| wanted != member) {
                return Err(this.wrong_constant(member_at, &format!("`{}`", this.show(member)), wanted));
            }
            count += 1;
            if let Some(width) = width.filter(|_| members.is_empty() && this.at_number()) {
                bytes.extend_from_slice(&this.number_bits(member)?.to_le_bytes());
                bytes.truncate(bytes.len() - 8 + width);
            } else {
                if !bytes.is_empty() {
                    let earlier = std::mem::take(&mut bytes);
                    members.extend(
                        Constants::unpack(element, &earlier).map(|bits| constants.from_bits(types, element, bits)),
                    );
                }
                members.push(this.constant(member)?);
            }
            Ok(())
        })?;
        if packed == Some(true) {
            self.expect(b'>')?;
        }
        match () {
            () if Some(count) != types.member_count(ty) => {
                Err(self.wrong_constant(at, &format!("{what} of {count}"), ty))
            }
            // LLVM reads `[]` so.
            () if count == 0 && packed.is_none() => Ok(constants.poison(ty)),
            () if bytes.is_empty() => Ok(constants.aggregate(types, ty, &members)),
            () => Ok(constants.data(ty, bytes)),
        }
    }

    /// What follows `asm`. Its function type is filled in once the arguments are known.
    pub fn inline_asm(&mut self) -> Parse<InlineAsm> {
        let [has_side_effects, aligns_stack, is_intel, can_unwind] =
            ["sideeffect", "alignstack", "inteldialect", "unwind"].map(|word| self.eat_word(word));
        let template = self.string_id()?;
        self.expect(b',')?;
        let constraints = self.string_id()?;
        Ok(InlineAsm { ty: TypeId::VOID, template, constraints, has_side_effects, aligns_stack, is_intel, can_unwind })
    }
}
