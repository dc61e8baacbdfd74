//! Small pieces of text, read into a module that exists.

use super::parser::{Name, Parse, Parser, Stop};
use super::shared::{AddressKey, Shared};
use irloom_base::Report;
use irloom_llvm_ir::attribute::Positions;
use irloom_llvm_ir::{AttrSetId, ConstId, Module, TypeId};

/// The type that `text` spells, such as `[4 x %pair]`. It may name the structs of `module`.
///
/// # Errors
/// The faults, at their places in `text`.
pub fn parse_type(module: &Module, text: &[u8]) -> Result<TypeId, Report> {
    fragment(module, text, |parser| parser.type_or_void())
}

/// The constant that `text` spells with its type, such as `ptr getelementptr (i8, ptr @table, i64 4)`. It may name
/// the structs and globals of `module`.
///
/// # Errors
/// The faults, at their places in `text`.
pub fn parse_constant(module: &Module, text: &[u8]) -> Result<ConstId, Report> {
    fragment(module, text, |parser| parser.typed_constant())
}

/// The attributes that `text` spells, such as `noundef align 8`, for one of the [`Positions`].
///
/// # Errors
/// The faults, at their places in `text`.
pub fn parse_attributes(module: &Module, text: &[u8], position: Positions) -> Result<AttrSetId, Report> {
    fragment(module, text, |parser| {
        if position != Positions::FUNCTION {
            return parser.value_attributes(position);
        }
        let mut groups = Default::default();
        let set = parser.function_attributes(&mut groups)?;
        if groups.is_empty() { Ok(set) } else { parser.fail(0, "syntax", "a group cannot be named here") }
    })
}

fn fragment<T>(module: &Module, text: &[u8], rule: impl FnOnce(&mut Parser<'_>) -> Parse<T>) -> Result<T, Report> {
    let shared = Shared::for_fragment();
    let mut parser = Parser::new(text, module, &shared);
    parser.move_to(0);
    let parsed =
        rule(&mut parser).and_then(|value| if parser.at_end() { Ok(value) } else { parser.expected("no more") });
    match parsed {
        Ok(value) if parser.out.diagnostics.is_empty() => Ok(value),
        Ok(_) | Err(Stop) => Err(parser.out.diagnostics.into()),
    }
}

impl Parser<'_> {
    /// The struct `name` of the module. After an error it is a stand-in.
    pub(super) fn existing_struct(&mut self, name: Name<&[u8]>, at: usize) -> TypeId {
        let module = self.module;
        let has_name =
            |&ty: &TypeId| module.types.named(ty).is_some_and(|named| Name::Text(&module.strings[named.name]) == name);
        module.types.iter().map(|(ty, _)| ty).find(has_name).unwrap_or_else(|| {
            self.report(at, "undefined-type", format_args!("the module has no struct called `%{name}`"));
            module.types.structure(&[])
        })
    }

    pub(super) fn existing_address(&mut self, at: usize, key: AddressKey) -> Parse<ConstId> {
        let module = self.module;
        let global = if let Name::Text(name) = key.global { module.global_named(name) } else { None };
        match global.map(|global| module[global].address()) {
            _ if key.block.is_some() => self.fail(at, "syntax", "a block cannot be named here"),
            Some(address) => self.having_type(at, address, key.ty),
            None => {
                let name = key.global.spelled(module);
                self.fail(at, "undefined-global", format_args!("the module has no global called `@{name}`"))
            }
        }
    }
}
