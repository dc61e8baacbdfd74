//! The records of debug-info nodes, in all their versions.

use super::fields::{Fields, Read, TOO_SHORT, wide_integer};
use super::metadata::MetadataReader;
use crate::bitstream::{malformed, unknown};
use crate::node_layout::{Layout, POINTER_AUTHENTICATION, Slot, VERSIONED_LANGUAGE, slots};
use irloom_base::limits;
use irloom_llvm_ir::metadata::dwarf::subprogram_flag;
use irloom_llvm_ir::metadata::{ABSENT, Draft, FieldSpec, Form};
use irloom_llvm_ir::{Field, Md, NodeKind, StringId, TypeId};
use irloom_llvm_upgrade::Role;

/// The flag that `DISPFlagMainSubprogram` once was.
const OLD_MAIN_SUBPROGRAM: u64 = 1 << 21;

/// The slots of a record whose first field is `header`, and which has `count` more, if they are not today's.
fn old_slots(kind: NodeKind, header: u64, count: usize) -> Option<&'static [Slot]> {
    Some(match (kind, header >> 1, count) {
        (NodeKind::Subrange, 0, _) => slots!(#Count),
        (NodeKind::Subrange, 1, _) => slots!(Count),
        (NodeKind::StringType, _, ..8) => slots!(Tag Name StringLength StringLengthExpression #Size Align Encoding),
        (NodeKind::Subprogram, 0, ..18) => {
            slots!(Scope Name LinkageName File Line Type _ _ ScopeLine ContainingType _ VirtualIndex Flags _ TemplateParams Declaration RetainedNodes)
        }
        (NodeKind::Subprogram, 0, _) => {
            slots!(Scope Name LinkageName File Line Type _ _ ScopeLine ContainingType _ VirtualIndex Flags _ _ TemplateParams Declaration RetainedNodes)
        }
        (NodeKind::Subprogram, 1, _) => {
            slots!(Scope Name LinkageName File Line Type _ _ ScopeLine ContainingType _ VirtualIndex Flags _ Unit TemplateParams Declaration RetainedNodes ThisAdjustment ThrownTypes)
        }
        (NodeKind::Namespace, _, 4) => slots!(Scope _ Name),
        (NodeKind::Module, _, ..7) => slots!(Scope Name ConfigMacros IncludePath ApiNotes Line),
        (NodeKind::TemplateValueParameter, _, 4) => slots!(Tag Name Type Value),
        (NodeKind::GlobalVariable, 0 | 1, _) => {
            slots!(Scope Name LinkageName File Line Type IsLocal IsDefinition _ Declaration Align)
        }
        (NodeKind::LocalVariable, 0, 8..) => slots!(_ Scope Name File Line Type Arg Flags),
        (NodeKind::ImportedEntity, _, ..6) => slots!(Tag Scope Entity _ Name),
        _ => return None,
    })
}

/// The oldest signed numbers were complemented, rather than negated.
fn old_signed(field: u64) -> i64 {
    (if field & 1 == 1 { !(field >> 1) } else { field >> 1 }) as i64
}

/// `number`, if text can give the field that value. As in LLVM, a narrow field takes only its low 32 bits, and any
/// number but zero is `true`.
#[inline(always)]
fn in_range(spec: &FieldSpec, number: u64) -> Read<u64> {
    let most = match spec.form {
        Form::Unsigned(most) => most,
        Form::Named(names) => names.max.into(),
        Form::Bool => return Ok((number != 0).into()),
        _ => u64::MAX,
    };
    match u64::from(number as u32) <= most || number as u32 == spec.default {
        true => Ok(number),
        false => Err(unknown!("value for a field of debug info", number)),
    }
}

impl MetadataReader<'_> {
    /// Reads a node into `draft`. Gives the operand that today's node has no field for, if there is one.
    #[inline]
    pub fn debug_node(&mut self, layout: &Layout, record: &[u64]) -> Read<Option<(Role, Md)>> {
        let (&header, fields) = record.split_first().ok_or(TOO_SHORT)?;
        let (kind, schema) = (layout.kind, layout.kind.schema());
        self.draft.restart(kind);
        self.draft.is_distinct = header & 1 == 1;
        // The highest bit of the version says that sizes are operands.
        let has_size_operands = header & if kind == NodeKind::CompositeType { 4 } else { 2 } != 0;
        for (&slot, &field) in old_slots(kind, header, fields.len()).unwrap_or(layout.slots).iter().zip(fields) {
            let (Slot::Plain(name) | Slot::Optional(name) | Slot::Number(name)) = slot else { continue };
            let Some(spec) = schema.get(name) else { continue };
            let operand = match (slot, spec.form) {
                (Slot::Optional(_), _)
                | (_, Form::Unsigned(_) | Form::Signed | Form::Bool | Form::Named(_) | Form::Flags(_)) => {
                    let number = if slot == Slot::Optional(name) { field.wrapping_sub(1) } else { field };
                    self.draft.set_number_of(spec, in_range(spec, number)?);
                    continue;
                }
                (_, Form::Size) if field == 0 => Md::NULL,
                (Slot::Number(_), _) => self.number(field as i64),
                (_, Form::Size) if !has_size_operands => self.number(field as i64),
                (_, Form::Node) => self.optional(field)?,
                (_, form) => match self.optional(field)? {
                    operand if operand.is_null() || self.is_nothing(form, operand) => Md::NULL,
                    operand if matches!(form, Form::Text | Form::OptionalText) && operand.as_string().is_none() => {
                        return Err(malformed!("a record has other metadata where it needs a string"));
                    }
                    operand => operand,
                },
            };
            self.draft.set_operand_of(spec, operand);
        }
        if let Some(field) = layout.header_flag() {
            self.draft.set_number(field, header >> 1 & 1);
        }
        self.irregular_fields(kind, header >> 1, fields)
    }

    fn number(&self, value: i64) -> Md {
        self.module.constants.int(&self.module.types, TypeId::I64, value).into()
    }

    /// Whether the model keeps this value of a field as null.
    #[inline]
    fn is_nothing(&self, form: Form, operand: Md) -> bool {
        match form {
            Form::Text => operand == Md::from(StringId::EMPTY),
            Form::Size => operand.as_constant().is_some_and(|size| self.module.constants.is_zero(size)),
            _ => false,
        }
    }

    /// An integer of `bits` bits, in the type that the parser gives its value.
    fn integer(&self, bits: u64, words: &[u64], is_unsigned: bool) -> Read<Md> {
        let (constants, types) = (&self.module.constants, &self.module.types);
        let bits = Some(bits)
            .filter(|&bits| (1..u64::from(limits::INTEGER_BITS)).contains(&bits))
            .ok_or(malformed!("an integer has an impossible width"))?;
        let stored = constants.big_int(types, types.int(bits as u32), wide_integer(words));
        let value = if is_unsigned { constants.as_unsigned(types, stored) } else { constants.as_signed(stored) };
        constants
            .number_of_any_width(types, value.unwrap_or_default())
            .map(Md::from)
            .ok_or(malformed!("an integer has an impossible width"))
    }

    #[inline]
    fn irregular_fields(&mut self, kind: NodeKind, version: u64, record: &[u64]) -> Read<Option<(Role, Md)>> {
        let field = |position: usize| record.get(position).copied().ok_or(TOO_SHORT);
        let mut operands = smallvec::SmallVec::<[(Field, Md); 2]>::new();
        match kind {
            NodeKind::Location => operands.push((Field::Scope, self.operand(field(2)?)?)),
            NodeKind::Expression => self.expression(version, record)?,
            NodeKind::Generic => record
                .iter()
                .skip(3)
                .try_for_each(|&field| self.optional(field).map(|operand| self.draft.push_operand(operand)))?,
            NodeKind::Subrange if version < 2 => operands.push((Field::LowerBound, self.number(old_signed(field(1)?)))),
            NodeKind::Enumerator if version & 2 == 0 => {
                operands.push((
                    Field::Value,
                    self.integer(64, &[crate::codes::encode_signed(old_signed(field(0)?))], version & 1 == 1)?,
                ));
            }
            NodeKind::Enumerator => operands
                .push((Field::Value, self.integer(field(0)?, record.get(2..).unwrap_or_default(), version & 1 == 1)?)),
            NodeKind::FixedPointType => {
                let mut rest = Fields(record.get(8..).unwrap_or_default());
                for name in [Field::Numerator, Field::Denominator] {
                    let size = rest.next()?;
                    operands.push((name, self.integer(size & 0xffff_ffff, rest.take(size >> 32)?, false)?));
                }
            }
            NodeKind::DerivedType if let Some(&bits @ 1..) = record.get(13) => {
                for (name, first, width) in POINTER_AUTHENTICATION {
                    let spec = kind.schema().get(name).expect("a derived type has these fields");
                    self.draft.set_number_of(spec, in_range(spec, bits >> first & ((1 << width) - 1))?);
                }
                // LLVM keeps the two in one place, and writes that twice.
                if field(7)? == bits {
                    self.draft.set_number(Field::Align, 0);
                }
            }
            NodeKind::File
                if let file = self.draft.view()
                    && (file.number(Field::ChecksumKind) == 0 || file.operand(Field::Checksum).is_null()) =>
            {
                self.draft.set_number(Field::ChecksumKind, 0).set_operand(Field::Checksum, Md::NULL);
            }
            NodeKind::CompileUnit => {
                let (language, subprograms) = (field(0)?, self.optional(field(10)?)?);
                let (number, name) = if language & VERSIONED_LANGUAGE == 0 {
                    (language, ABSENT.into())
                } else {
                    (0, language & !VERSIONED_LANGUAGE)
                };
                kind.schema().get(Field::Language).map(|spec| in_range(spec, number)).transpose()?;
                if name as u32 == ABSENT {
                    self.draft.set_number(Field::SourceLanguageVersion, 0);
                }
                self.draft
                    .set_number(Field::Language, number)
                    .set_number(Field::SourceLanguageName, name)
                    .is_distinct = true;
                return Ok((!subprograms.is_null()).then_some((Role::Subprograms, subprograms)));
            }
            NodeKind::Subprogram => return self.subprogram(version, record),
            NodeKind::GlobalVariable if version == 0 => return Ok(Some((Role::Variable, self.optional(field(8)?)?))),
            NodeKind::GlobalVariableExpression if field(1)? == 0 => {
                let pair = std::mem::replace(&mut self.draft, Draft::expression([]));
                operands.push((Field::Expr, self.unnumbered_node().into()));
                self.draft = pair;
            }
            _ => {}
        }
        operands.into_iter().for_each(|(name, operand)| _ = self.draft.set_operand(name, operand));
        Ok(None)
    }

    fn subprogram(&mut self, version: u64, record: &[u64]) -> Read<Option<(Role, Md)>> {
        let (flags, mut own_flags) =
            (self.draft.view().number(Field::Flags), self.draft.view().number(Field::SpFlags) as u32);
        if version < 2 {
            let field = |position: usize| record.get(position).map(|&field| field as u32).ok_or(TOO_SHORT);
            let switches = [
                (6, subprogram_flag::LOCAL_TO_UNIT),
                (7, subprogram_flag::DEFINITION),
                (13, subprogram_flag::OPTIMIZED),
            ];
            own_flags = switches.into_iter().try_fold(field(10)? & 3, |flags, (position, flag)| {
                Ok(flags | (flag * u32::from(field(position)? != 0)))
            })?;
        }
        own_flags |= subprogram_flag::MAIN_SUBPROGRAM * u32::from(flags & OLD_MAIN_SUBPROGRAM != 0);
        self.draft.set_number(Field::Flags, flags & !OLD_MAIN_SUBPROGRAM).set_number(Field::SpFlags, own_flags.into());
        self.draft.is_distinct |= own_flags & subprogram_flag::DEFINITION != 0;
        Ok(if version == 0 && record.len() >= 18 { Some((Role::Function, self.optional(record[14])?)) } else { None })
    }

    fn expression(&mut self, version: u64, elements: &[u64]) -> Read<()> {
        match version {
            3 => elements.iter().for_each(|&element| self.draft.push_element(element)),
            ..3 => irloom_llvm_upgrade::expression(version, elements)
                .into_iter()
                .for_each(|element| self.draft.push_element(element)),
            _ => return Err(unknown!("version of expressions", version)),
        }
        self.additions.has_old_expressions |= version < 2;
        Ok(())
    }
}
