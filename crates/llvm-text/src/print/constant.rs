//! Constants.

use super::function::Locals;
use super::printer::{Kept, Printer, put_escaped, put_name};
use super::stretch::Stretch;
use crate::float;
use irloom_base::Emit;
use irloom_llvm_ir::{
    BlockId, ConstId, Constant, ConstantKind, Constants, EntityRef, Expr, Flags, GlobalId, InlineAsm, Opcode, Type,
    TypeId,
};

impl Printer<'_> {
    #[inline]
    pub fn constant(&mut self, id: ConstId) {
        self.kept(Kept::Constant, id.index(), |this| this.nested(|this| this.spell_constant(id)));
    }

    #[inline]
    pub fn typed_constant(&mut self, id: ConstId) {
        self.kept(Kept::TypedConstant, id.index(), |this| {
            this.ty(this.module.constants[id].ty);
            this.put(" ");
            this.nested(|this| this.spell_constant(id));
        });
    }

    pub fn global_name(&mut self, global: GlobalId) {
        self.put("@");
        match (self.module.name(global), self.numbering.global_numbers.get(&global)) {
            ([], Some(&number)) => self.out.put_int(number),
            (name, _) => put_name(&mut self.out, name),
        }
    }

    /// The keywords of `flags`, each after a space.
    #[inline(always)]
    pub fn flags(&mut self, mut flags: Flags) {
        let mut keywords = Flags::KEYWORDS.iter();
        while !flags.is_empty()
            && let Some(&(keyword, flag)) = keywords.find(|row| flags.contains(row.1))
        {
            self.put(" ");
            self.put(keyword);
            flags -= flag;
        }
    }

    pub fn spell_constant(&mut self, id: ConstId) {
        let types = &self.module.types;
        let &Constant { ty, ref kind } = &self.module.constants[id];
        match *kind {
            ConstantKind::Int(value) if ty == TypeId::I1 => self.put(if value == 0 { "false" } else { "true" }),
            ConstantKind::Int(value) => self.out.put_int(value),
            ConstantKind::WideInt(ref value) => self.put(&value.to_string()),
            ConstantKind::Float(bits) => self.float(ty, bits),
            ConstantKind::Zero if ty == TypeId::TOKEN => self.put("none"),
            ConstantKind::Zero => self.put(if types.is_ptr(ty) { "null" } else { "zeroinitializer" }),
            ConstantKind::Undef => self.put("undef"),
            ConstantKind::Poison | ConstantKind::Unresolved => self.put("poison"),
            ConstantKind::Data(_) => self.elements(id, Stretch::WHOLE),
            ConstantKind::Aggregate(ref members) => match types.struct_body(ty) {
                Some(body) => self.braced(body.packed, members, Self::typed_constant),
                None if types.is_vector(ty) => self.bracketed(["<", ">"], members.iter().copied()),
                None => self.elements(id, Stretch::WHOLE),
            },
            ConstantKind::Splat(element) => self.splat(ty, element),
            ConstantKind::Global(global) => self.global_name(global),
            ConstantKind::BlockAddress(function, block) => self.block_address(function, block),
            ConstantKind::DsoLocalEquivalent(global) | ConstantKind::NoCfi(global) => {
                self.put(if let ConstantKind::NoCfi(_) = kind { "no_cfi " } else { "dso_local_equivalent " });
                self.constant(global);
            }
            ConstantKind::PtrAuth(parts) => {
                let last = parts.iter().rposition(|&part| !self.module.constants.is_zero(part));
                self.bracketed(["ptrauth (", ")"], parts.into_iter().take(last.unwrap_or(0).max(1) + 1));
            }
            ConstantKind::Expr(ref expr) => self.expression(ty, expr),
            ConstantKind::InlineAsm(ref asm) => self.inline_asm(asm),
        }
    }

    fn bracketed(&mut self, [open, close]: [&str; 2], members: impl Iterator<Item = ConstId>) {
        self.put(open);
        self.separated(", ", members, Self::typed_constant);
        self.put(close);
    }

    fn float(&mut self, ty: TypeId, bits: u128) {
        let (high, low) = ((bits >> 64) as u64, bits as u64);
        let (prefix, parts): (_, &[_]) = match ty {
            TypeId::HALF => ("0xH", &[(low, 4)]),
            TypeId::BFLOAT => ("0xR", &[(low, 4)]),
            TypeId::X86_FP80 => ("0xK", &[(high, 4), (low, 16)]),
            TypeId::FP128 => ("0xL", &[(low, 16), (high, 16)]),
            TypeId::PPC_FP128 => ("0xM", &[(low, 16), (high, 16)]),
            _ => {
                let double = if ty == TypeId::FLOAT { float::widen(low as u32) } else { low };
                if float::put_decimal(&mut self.out, double).is_some() {
                    return;
                }
                ("0x", &[(double, 0)])
            }
        };
        self.put(prefix);
        parts.iter().for_each(|&(part, digits)| self.out.put_upper_hex(part, digits));
    }

    /// A stretch of an array whose text lists its elements.
    pub fn elements(&mut self, id: ConstId, stretch: Stretch) {
        let Constant { ty, kind } = &self.module.constants[id];
        let element = self.module.types.member(*ty, 0).unwrap_or(TypeId::I8);
        let is_string = element == TypeId::I8 && matches!(kind, ConstantKind::Data(_));
        let [open, between, close] = if is_string { ["c\"", "", "\""] } else { ["[", ", ", "]"] };
        self.put(if stretch.is_first() { open } else { between });
        match kind {
            ConstantKind::Data(bytes) if is_string => {
                put_escaped(&mut self.out, &bytes[stretch.within(0..bytes.len())])
            }
            ConstantKind::Data(bytes) => {
                let width = Constants::packed_width(element).unwrap_or(1);
                let range = stretch.within(0..bytes.len() / width);
                let unused = self.module.types.int_bits(element).map(|bits| 64u32.saturating_sub(bits));
                self.separated(
                    between,
                    Constants::unpack(element, &bytes[range.start * width..range.end * width]),
                    |this, bits| {
                        this.ty(element);
                        this.put(" ");
                        match unused {
                            Some(unused) => this.out.put_int((bits as i64) << unused >> unused),
                            None => this.float(element, bits.into()),
                        }
                    },
                );
            }
            _ => {
                let members = &kind.operands()[stretch.within(0..kind.operands().len())];
                self.separated(between, members.iter().copied(), Self::typed_constant);
            }
        }
        self.put_if(stretch.is_last(), close);
    }

    /// Only numbers have the short form.
    fn splat(&mut self, ty: TypeId, element: ConstId) {
        let (constants, types) = (&self.module.constants, &self.module.types);
        let is_number =
            matches!(constants[element].kind, ConstantKind::Int(_) | ConstantKind::WideInt(_) | ConstantKind::Float(_));
        match types[ty] {
            Type::Vector { len, scalable: false, .. } if !is_number => {
                self.bracketed(["<", ">"], (0..len).map(|_| element))
            }
            _ if is_number => self.bracketed(["splat (", ")"], std::iter::once(element)),
            _ => self.expression(ty, &constants.splat_expression(types, ty, element)),
        }
    }

    /// A mask has no short form, and its undefined lanes are all `poison`.
    pub fn mask(&mut self, mask: ConstId) {
        let (constants, types) = (&self.module.constants, &self.module.types);
        let Constant { ty, kind } = &constants[mask];
        let lanes = match (kind, types.member_count(*ty)) {
            (ConstantKind::Splat(_) | ConstantKind::Aggregate(_), Some(len)) => {
                kind.operands().iter().cycle().take(len as usize)
            }
            (ConstantKind::Undef, _) => return self.typed_constant(constants.poison(*ty)),
            _ => return self.typed_constant(mask),
        };
        if lanes.clone().all(|&lane| constants.is_undefined(lane)) {
            return self.typed_constant(constants.poison(*ty));
        }
        self.ty(*ty);
        self.bracketed(
            [" <", ">"],
            lanes.map(|&lane| if constants.is_undefined(lane) { constants.poison(constants[lane].ty) } else { lane }),
        );
    }

    fn block_address(&mut self, function: ConstId, block: BlockId) {
        self.put("blockaddress(");
        self.constant(function);
        self.put(", %");
        if let Some(global) = self.module.global_at(function)
            && let Some(body) = self.module[global].body().filter(|body| block.index() < body.blocks().len())
        {
            match body.name(block.into()) {
                [] => self.out.put_int(
                    self.block_numbers.entry(global).or_insert_with(|| Locals::block_numbers(body))[block.index()],
                ),
                name => put_name(&mut self.out, name),
            }
        }
        self.put(")");
    }

    fn expression(&mut self, ty: TypeId, expr: &Expr) {
        self.put(expr.opcode.keyword());
        self.flags(expr.flags);
        if let Some((start, end)) = expr.in_range {
            self.put(&format!(" inrange({start}, {end})"));
        }
        self.put(" ");
        self.keyword(expr.predicate.map(|predicate| predicate.keyword()));
        self.put("(");
        if expr.opcode == Opcode::GetElementPtr {
            self.ty(expr.element_type);
            self.put(", ");
        }
        self.separated(", ", expr.operands.iter().enumerate(), |this, (position, &operand)| {
            match (expr.opcode, position) {
                (Opcode::ShuffleVector, 2) => this.mask(operand),
                (Opcode::ExtractValue, 1..) | (Opcode::InsertValue, 2..) => this.constant(operand),
                _ => this.typed_constant(operand),
            }
        });
        if expr.opcode.is_cast() {
            self.put(" to ");
            self.ty(ty);
        }
        self.put(")");
    }

    fn inline_asm(&mut self, asm: &InlineAsm) {
        self.put("asm ");
        self.put_if(asm.has_side_effects, "sideeffect ");
        self.put_if(asm.aligns_stack, "alignstack ");
        self.put_if(asm.is_intel, "inteldialect ");
        self.put_if(asm.can_unwind, "unwind ");
        self.quoted(asm.template);
        self.put(", ");
        self.quoted(asm.constraints);
    }
}
