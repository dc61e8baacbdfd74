//! Variables, aliases and ifuncs, and the properties that they share with functions.

use super::output::{Groups, Label, ParsedGlobal};
use super::parser::{Name, Parse, Parser};
use super::shared::AddressKey;
use irloom_llvm_ir::{
    CodeModel, ConstId, DllStorage, Global, GlobalKind, Linkage, Opcode, Origin, Sanitizers, StringId, ThreadLocal,
    Type, TypeId, UnnamedAddr, Variable, Visibility,
};
use irloom_llvm_upgrade::{OldForm, old_linkage};

/// The keywords at the start of every global.
#[derive(Default)]
pub struct Prefix {
    pub at: usize,
    pub linkage: Option<Linkage>,
    dso_local: bool,
    visibility: Visibility,
    dll_storage: Option<DllStorage>,
    pub unnamed_addr: Option<UnnamedAddr>,
}

/// The name of a global that the text gives none; it takes the next number.
const UNNAMED: Name<StringId> = Name::Text(StringId::EMPTY);

/// Whether the target of an alias that is such an expression is written without its type.
pub fn can_stand_without_type(opcode: Opcode) -> bool {
    matches!(opcode, Opcode::BitCast | Opcode::GetElementPtr | Opcode::AddrSpaceCast | Opcode::IntToPtr)
}

impl Parser<'_> {
    pub fn prefix(&mut self) -> Parse<Prefix> {
        let mut prefix = Prefix { at: self.pos, ..Prefix::default() };
        self.linkage(&mut prefix)?;
        prefix.dso_local = self.eat_word("dso_local");
        if !prefix.dso_local {
            self.eat_word("dso_preemptable");
        }
        prefix.visibility = self.eat_keyword(Visibility::from_keyword).unwrap_or_default();
        prefix.dll_storage = self.eat_keyword(DllStorage::from_keyword);
        if prefix.dso_local && prefix.dll_storage == Some(DllStorage::Import) {
            self.report(prefix.at, "linkage", "what is imported from a DLL cannot be `dso_local`");
        }
        Ok(prefix)
    }

    fn linkage(&mut self, prefix: &mut Prefix) -> Parse<()> {
        let at = self.pos;
        if let Some(linkage) = self.eat_keyword(Linkage::from_keyword) {
            prefix.linkage = Some(linkage);
        } else if let Some(linkage) = self.eat_keyword(old_linkage) {
            self.old_form(at, OldForm::Linkage)?;
            prefix.linkage = Some(linkage);
        }
        Ok(())
    }

    /// A global with the properties of `prefix`, whose address has type `pointer`.
    pub fn new_global(
        &mut self,
        start: Start,
        prefix: &Prefix,
        pointer: TypeId,
        value_type: TypeId,
        kind: GlobalKind,
    ) -> ParsedGlobal {
        let Start { at, name, name_at } = start;
        let address = match name {
            UNNAMED => self.module.constants.new_address(pointer),
            _ => self.shared.address(self.module, AddressKey { global: name, block: None, ty: pointer }),
        };
        let text = if let Name::Text(text) = name { text } else { StringId::EMPTY };
        let mut global = Global::new(text, address, value_type, kind);
        global.origin = Origin::at(at);
        global.linkage = prefix.linkage.unwrap_or_default();
        (global.visibility, global.dll_storage, global.unnamed_addr) =
            (prefix.visibility, prefix.dll_storage, prefix.unnamed_addr);
        if global.linkage.is_local() {
            if global.visibility != Visibility::Default {
                if self.shared.options.strict {
                    self.report(
                        prefix.at,
                        "linkage",
                        format_args!("a global that is `{}` cannot be `{}`", global.linkage, global.visibility),
                    );
                } else {
                    _ = self.old_form(prefix.at, OldForm::LocalVisibility);
                }
            }
            if let Some(storage) = global.dll_storage.take() {
                self.report(
                    prefix.at,
                    "linkage",
                    format_args!("a global that is `{}` cannot be `{storage}`", global.linkage),
                );
            }
            global.visibility = Visibility::Default;
        }
        global.dso_local = prefix.dso_local || global.is_implicitly_dso_local();
        let label = Label { name, at: Origin::at(name_at), first_block: self.out.block_numbers.len() as u32 };
        ParsedGlobal { global, label, groups: Groups::new(), comdat: None }
    }

    /// Whether a global with no `@name =` starts here, as the first releases allowed.
    pub fn at_unnamed_global(&self) -> bool {
        !self.shared.options.strict
            && (Linkage::from_keyword(self.word()).is_some() || self.at_word("global") || self.at_word("constant"))
    }

    pub fn global_definition(&mut self) -> Parse<()> {
        let at = self.pos;
        let name = if self.peek() == b'@' {
            self.name()?.interned(self.module)
        } else {
            self.old_form(at, OldForm::UnnamedGlobal).map(|()| UNNAMED)?
        };
        self.out.broken_globals.push(name);
        if self.byte(at) == b'@' {
            self.expect(b'=')?;
        }
        let (start, mut prefix) = (Start { at, name, name_at: at }, self.prefix()?);
        let thread_local = self.thread_local()?;
        prefix.unnamed_addr = self.eat_keyword(UnnamedAddr::from_keyword).or(prefix.unnamed_addr);
        let mut parsed = if self.at_word("alias") || self.at_word("ifunc") {
            self.alias(start, prefix)?
        } else {
            self.variable(start, prefix)?
        };
        parsed.global.thread_local = thread_local;
        self.out.broken_globals.pop();
        self.out.add_global(parsed);
        Ok(())
    }

    fn thread_local(&mut self) -> Parse<Option<ThreadLocal>> {
        if !self.eat_word("thread_local") {
            return Ok(None);
        } else if self.peek() != b'(' {
            return Ok(Some(ThreadLocal::GeneralDynamic));
        }
        let lookup =
            |word: &[u8]| ThreadLocal::from_keyword(word).filter(|&model| model != ThreadLocal::GeneralDynamic);
        self.parenthesised(|this| this.keyword("`localdynamic`, `initialexec` or `localexec`", lookup)).map(Some)
    }

    fn variable(&mut self, start: Start, mut prefix: Prefix) -> Parse<ParsedGlobal> {
        let types = &self.module.types;
        let pointer = types.ptr(self.optional_address_space(0)?);
        if !self.shared.options.strict && self.at_word("unnamed_addr") {
            self.old_form(self.pos, OldForm::KeywordOrder)?;
            prefix.unnamed_addr = self.eat_keyword(UnnamedAddr::from_keyword);
        }
        let mut variable =
            Variable { externally_initialized: self.eat_word("externally_initialized"), ..Variable::default() };
        variable.is_constant = self.eat_word("constant");
        if !variable.is_constant && !self.eat_word("global") {
            return self.expected("`global`, `constant`, `alias` or `ifunc`");
        }
        let (type_at, ty) = (self.pos, self.ty()?);
        if matches!(types[ty], Type::Function { .. } | Type::Label | Type::Metadata | Type::Token | Type::X86Amx) {
            return Err(self.unsuitable(type_at, ty, "a global variable"));
        }
        // Before LLVM 3.5, `dllimport` was a linkage that made a declaration.
        let is_old_import = prefix.linkage.is_none()
            && prefix.dll_storage == Some(DllStorage::Import)
            && !self.shared.options.strict
            && (self.peek() == b',' || self.at_end() || self.at_entity());
        if is_old_import {
            self.old_form(prefix.at, OldForm::Linkage)?;
        } else if !prefix.linkage.is_some_and(Linkage::suits_declaration) {
            variable.initializer = Some(self.constant(ty)?);
        }
        let mut parsed = self.new_global(start, &prefix, pointer, ty, GlobalKind::Variable(Variable::default()));
        while self.eat(b',') {
            let sanitizer =
                |word: &[u8]| Sanitizers::KEYWORDS.iter().find(|row| row.0.as_bytes() == word).map(|row| row.1);
            if self.peek() == b'!' {
                self.global_attachments(&mut parsed.global.attachments, false)?;
            } else if self.eat_word("code_model") {
                let (at, model) = (self.pos, CodeModel::from_keyword(&self.string()?));
                variable.code_model = Some(model.ok_or_else(|| {
                    self.report(at, "syntax", "the code models are tiny, small, kernel, medium and large")
                })?);
            } else if !self.placement(&mut parsed)? {
                variable.sanitizers |=
                    self.keyword("a property of a variable, such as `align` or `section`", sanitizer)?;
            }
        }
        variable.attrs = self.function_attributes(&mut parsed.groups)?;
        parsed.global.kind = GlobalKind::Variable(variable);
        Ok(parsed)
    }

    /// Takes `align`, `section`, `partition` or `comdat`, if one is here.
    pub fn placement(&mut self, parsed: &mut ParsedGlobal) -> Parse<bool> {
        let at = self.pos;
        if self.eat_word("align") {
            parsed.global.align = self.optional_alignment()?;
        } else if self.eat_word("section") {
            parsed.global.section = self.string_id()?;
        } else if self.eat_word("partition") {
            parsed.global.partition = self.string_id()?;
        } else if self.eat_word("comdat") {
            let name = match parsed.global.name() {
                _ if self.peek() == b'(' => self.parenthesised(Self::comdat_name)?,
                _ if self.peek() == b'$' && !self.at_entity() => {
                    self.old_form(at, OldForm::BareComdat).and_then(|()| self.comdat_name())?
                }
                StringId::EMPTY => {
                    return self.fail(at, "undefined-comdat", "a global with no name has to name its comdat");
                }
                own => own,
            };
            parsed.comdat = Some((name, at));
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    fn alias(&mut self, start: Start, mut prefix: Prefix) -> Parse<ParsedGlobal> {
        let (is_alias, constants, types) = (self.at_word("alias"), &self.module.constants, &self.module.types);
        self.bump("alias".len());
        if !self.shared.options.strict && prefix.linkage.is_none() {
            let at = self.pos;
            self.linkage(&mut prefix)?;
            if prefix.linkage.is_some() {
                self.old_form(at, OldForm::KeywordOrder)?;
            }
        }
        let (value_type, target_at, target);
        if self.at_bare_expression() {
            self.old_form(self.pos, OldForm::ImplicitType)?;
            (target_at, target) = (self.pos, self.alias_target()?);
            value_type = if self.pointee == TypeId::VOID { TypeId::I8 } else { self.pointee };
        } else {
            let first = self.ty()?;
            if self.peek() != b',' && self.pointee != TypeId::VOID && !self.shared.options.strict {
                self.old_form(self.pos, OldForm::ImplicitType)?;
                (value_type, target_at, target) = (self.pointee, self.pos, self.constant(first)?);
            } else {
                self.expect(b',')?;
                (value_type, target_at, target) = (first, self.pos, self.alias_target()?);
            }
        }
        if !types.is_ptr(constants[target].ty) {
            return self.fail(target_at, "constant-type", "what an alias or an ifunc stands for has to be a pointer");
        }
        let kind = if is_alias { GlobalKind::Alias(target) } else { GlobalKind::IFunc(target) };
        let mut parsed = self.new_global(start, &prefix, constants[target].ty, value_type, kind);
        while self.eat(b',') {
            if !is_alias && self.peek() == b'!' {
                self.global_attachments(&mut parsed.global.attachments, false)?;
            } else {
                self.expect_word("partition")?;
                parsed.global.partition = self.string_id()?;
            }
        }
        Ok(parsed)
    }

    fn at_bare_expression(&self) -> bool {
        Opcode::from_keyword(self.word()).is_some_and(can_stand_without_type)
    }

    /// Some expressions may stand here without their type.
    fn alias_target(&mut self) -> Parse<ConstId> {
        match Opcode::from_keyword(self.word()) {
            Some(opcode) if self.at_bare_expression() => self.constant_expression(opcode),
            _ => self.typed_constant(),
        }
    }
}

/// Where a global starts, and its name.
#[derive(Clone, Copy)]
pub struct Start {
    pub at: usize,
    pub name: Name<StringId>,
    pub name_at: usize,
}
