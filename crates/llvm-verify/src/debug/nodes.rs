//! The rules of each kind of debug-info node, beyond what its fields refer to.

use crate::checker::Checker;
use crate::finding::{Explain, Subject, Verdict};
use irloom_llvm_ir::metadata::ABSENT;
use irloom_llvm_ir::metadata::dwarf::{self, flag, op, subprogram_flag};
use irloom_llvm_ir::{Field, Md, MdKind, Node, NodeId, NodeKind};

/// The numbers of some names of a family, such as `names!(TAG "DW_TAG_": member friend)`.
macro_rules! names {
    ($family:ident $prefix:literal: $($name:ident)*) => {
        const { &[$(dwarf::$family.known(concat!($prefix, stringify!($name))) as u64),*] }
    };
}

macro_rules! tags {
    ($($name:ident)*) => {
        names!(TAG "DW_TAG_": $($name)*)
    };
}

/// The tags that a kind of node can have, if it has one at all.
fn tags_of(kind: NodeKind) -> Option<&'static [u64]> {
    Some(match kind {
        NodeKind::BasicType => tags!(base_type unspecified_type string_type),
        NodeKind::FixedPointType => tags!(base_type),
        NodeKind::StringType => tags!(string_type),
        NodeKind::DerivedType => tags!(
            member pointer_type const_type typedef reference_type rvalue_reference_type ptr_to_member_type volatile_type
            restrict_type atomic_type immutable_type LLVM_ptrauth_type variable inheritance friend set_type
            template_alias
        ),
        NodeKind::CompositeType => {
            tags!(structure_type array_type union_type enumeration_type class_type variant_part variant namelist)
        }
        NodeKind::TemplateValueParameter => {
            tags!(template_value_parameter GNU_template_template_param GNU_template_parameter_pack)
        }
        NodeKind::ImportedEntity => tags!(imported_declaration imported_module),
        _ => return None,
    })
}

/// The hexadecimal digits of an MD5, a SHA-1 and a SHA-256 sum.
const CHECKSUM_DIGITS: [usize; 3] = [32, 40, 64];
const RATIONAL: u64 = dwarf::FIXED_POINT_KIND.known("Rational") as u64;
/// How many derived types are looked through for a variable's size. They may form a cycle.
const LONGEST_TYPE_CHAIN: usize = 256;

#[inline]
fn has_tag(node: Node, tags: &[u64]) -> bool {
    tags.contains(&node.number(Field::Tag))
}

fn has_flag(node: Node, bits: u32) -> bool {
    node.number(Field::Flags) as u32 & bits == bits
}

fn has(node: Node, field: Field) -> bool {
    !node.operand(field).is_null()
}

fn is_definition(node: Node) -> bool {
    node.number(Field::SpFlags) as u32 & subprogram_flag::DEFINITION != 0
}

fn check_reference_flags(node: Node) -> Verdict {
    let is_both = has_flag(node, flag::LVALUE_REFERENCE | flag::RVALUE_REFERENCE);
    require!(!is_both, DebugNode, "`DIFlagLValueReference` and `DIFlagRValueReference` exclude each other");
    Ok(())
}

impl<'m> Checker<'m> {
    fn field_node(&self, node: Node, field: Field) -> Option<Node<'m>> {
        self.metadata.node(node.operand(field))
    }

    /// The nodes in the list that a field refers to.
    fn entries(&self, node: Node, field: Field) -> impl Iterator<Item = NodeId> + use<'m> {
        self.field_node(node, field).into_iter().flat_map(|list| list.operands()).filter_map(Md::as_node)
    }

    pub fn check_debug_node(&mut self, id: NodeId) -> Verdict {
        use NodeKind::*;
        let node = self.metadata.get(id);
        if tags_of(node.kind).is_some_and(|tags| !has_tag(node, tags)) || (node.kind == Generic && has_tag(node, &[0]))
        {
            let tag = node.number(Field::Tag);
            refuse!(
                DebugNode,
                "a `!{}` cannot have the tag {}",
                node.kind,
                dwarf::TAG.name(tag).map_or(tag.to_string(), String::from)
            );
        }
        self.check_fields(node)?;
        match node.kind {
            Location | LexicalBlock | LexicalBlockFile => {
                let scope =
                    node.operand(Field::Scope).as_node().filter(|&scope| self.metadata.kind(scope) == Subprogram);
                let is_declared = scope.is_some_and(|scope| !is_definition(self.metadata.get(scope)));
                require!(!is_declared, DebugNode, "code cannot lie in a subprogram that is only declared");
                let fits =
                    node.kind != LexicalBlock || node.number(Field::Line) != 0 || node.number(Field::Column) == 0;
                require!(fits, DebugNode, "a `column:` needs a `line:`");
            }
            Expression => {
                let fits =
                    node.elements().len() == 0 || dwarf::is_valid_expression(&node.elements().collect::<Vec<_>>());
                require!(
                    fits,
                    DebugExpression,
                    "this expression has an operation that is unknown, cut short or out of place"
                );
            }
            DerivedType => self.check_derived_type(node)?,
            CompositeType => self.check_composite_type(node)?,
            Subprogram => self.check_subprogram(id, node)?,
            SubroutineType => check_reference_flags(node)?,
            CompileUnit => self.check_compile_unit(id, node)?,
            FixedPointType => self.check_fixed_point_type(node)?,
            Subrange | GenericSubrange => {
                require!(
                    !has(node, Field::Count) || !has(node, Field::UpperBound),
                    DebugNode,
                    "`count:` and `upperBound:` exclude each other"
                );
                let count =
                    node.operand(Field::Count).as_constant().and_then(|count| self.module.constants.as_i64(count));
                require!(
                    count.is_none_or(|count| count >= -1),
                    DebugNode,
                    "`count:` cannot be below -1, which stands for unknown"
                );
            }
            File if node.number(Field::ChecksumKind) != 0 => {
                let digits = CHECKSUM_DIGITS.get(node.number(Field::ChecksumKind) as usize - 1);
                let (&digits, sum) = (
                    need!(digits, DebugNode, "this kind of checksum is not known"),
                    self.text(node.operand(Field::Checksum)),
                );
                let fits = sum.is_some_and(|sum| sum.len() == digits && sum.iter().all(u8::is_ascii_hexdigit));
                require!(fits, DebugNode, "this kind of checksum has {digits} hexadecimal digits");
            }
            GlobalVariable => {
                require!(
                    node.number(Field::IsDefinition) == 0 || has(node, Field::Type),
                    DebugNode,
                    "a variable that is defined needs a `type:`"
                );
            }
            GlobalVariableExpression => {
                if let (Some(variable), Some(expression)) =
                    (self.field_node(node, Field::Var), self.field_node(node, Field::Expr))
                {
                    self.check_fragment(variable, expression)?;
                }
            }
            AssignId => require!(node.is_distinct, DebugNode, "a `!DIAssignID` must be `distinct`"),
            Module => require!(has(node, Field::Name), DebugNode, "a `!DIModule` needs a name"),
            Macro => {
                let fits = names!(MACRO_KIND "DW_MACINFO_": define undef).contains(&node.number(Field::Type));
                require!(fits && has(node, Field::Name), DebugNode, "a `!DIMacro` defines or undefines a name");
            }
            MacroFile => {
                let fits = names!(MACRO_KIND "DW_MACINFO_": start_file).contains(&node.number(Field::Type));
                require!(fits, DebugNode, "the `type:` of a `!DIMacroFile` must be `DW_MACINFO_start_file`");
            }
            _ => {}
        }
        Ok(())
    }

    fn check_derived_type(&mut self, node: Node) -> Verdict {
        if has_tag(node, tags!(member inheritance variable)) {
            let fits = !has_tag(node, tags!(variable)) || has_flag(node, flag::STATIC_MEMBER);
            require!(fits, DebugNode, "a `DW_TAG_variable` in a type needs `DIFlagStaticMember`");
            if let MdKind::Node(extra) = node.operand(Field::ExtraData).kind() {
                let extra = self.metadata.get(extra);
                let is_wrapped = extra.kind == NodeKind::Tuple
                    && extra.operands().len() == 1
                    && extra.operand_at(0).as_constant().is_some();
                let fits = is_wrapped || extra.kind == NodeKind::ObjCProperty;
                require!(
                    fits,
                    DebugNode,
                    "a member's `extraData:` must be a constant, a tuple of one, a string or a property"
                );
            }
        } else if has_tag(node, tags!(ptr_to_member_type)) {
            self.check_member_class(node)?;
        } else if has_tag(node, tags!(template_alias)) {
            self.check_alias_parameters(node)?;
        } else if has_tag(node, tags!(set_type))
            && let Some(base) = self.field_node(node, Field::BaseType)
        {
            let is_whole = names!(ENCODING "DW_ATE_": signed unsigned signed_char unsigned_char boolean)
                .contains(&base.number(Field::Encoding));
            let fits = is_whole || base.kind == NodeKind::SubrangeType || has_tag(base, tags!(enumeration_type));
            require!(fits, DebugNode, "a set must be of an enumeration, a subrange or an integer type");
        }
        let has_space = node.number(Field::DwarfAddressSpace) != u64::from(ABSENT);
        let fits = !has_space || has_tag(node, tags!(pointer_type reference_type rvalue_reference_type));
        require!(fits, DebugNode, "only a pointer or a reference can have a `dwarfAddressSpace:`");
        Ok(())
    }

    fn check_composite_type(&self, node: Node) -> Verdict {
        check_reference_flags(node)?;
        require!(
            !has_flag(node, flag::RESERVED_BIT4),
            DebugNode,
            "bit 4 of `flags:`, once `DIFlagBlockByrefStruct`, is retired"
        );
        if has_flag(node, flag::VECTOR) {
            let only = self.field_node(node, Field::Elements).filter(|list| list.operands().len() == 1);
            let only = only.and_then(|list| self.metadata.node(list.operand_at(0)));
            let fits = only.is_some_and(|range| matches!(range.kind, NodeKind::Subrange | NodeKind::SubrangeType));
            require!(fits, DebugNode, "the `elements:` of a vector must be one subrange");
        }
        let fits = !has(node, Field::Discriminator) || has_tag(node, tags!(variant_part));
        require!(fits, DebugNode, "only a `DW_TAG_variant_part` can have a `discriminator:`");
        if has_tag(node, tags!(array_type)) {
            require!(has(node, Field::BaseType), DebugNode, "an array needs a `baseType:`");
        } else if let Some(field) = [Field::DataLocation, Field::Associated, Field::Allocated, Field::Rank]
            .iter()
            .find(|&&field| has(node, field))
        {
            refuse!(DebugNode, "only an array can have `{field}:`");
        }
        Ok(())
    }

    fn check_fixed_point_type(&self, node: Node) -> Verdict {
        let fits = names!(ENCODING "DW_ATE_": signed_fixed unsigned_fixed).contains(&node.number(Field::Encoding));
        require!(
            fits,
            DebugNode,
            "the `encoding:` of a fixed-point type must be `DW_ATE_signed_fixed` or `DW_ATE_unsigned_fixed`"
        );
        if node.number(Field::Kind) == RATIONAL {
            require!(node.number(Field::Factor) == 0, DebugNode, "a rational fixed-point type has no `factor:`");
        } else {
            let has_ratio = [Field::Numerator, Field::Denominator]
                .iter()
                .any(|&field| self.integer(node.operand(field)).unwrap_or(0) != 0);
            require!(!has_ratio, DebugNode, "only a rational fixed-point type has a `numerator:` and a `denominator:`");
        }
        Ok(())
    }

    fn check_compile_unit(&self, id: NodeId, node: Node) -> Verdict {
        require!(node.is_distinct, DebugNode, "a `!DICompileUnit` must be `distinct`");
        let is_named = self.field_node(node, Field::File).is_some_and(|file| has(file, Field::Filename));
        require!(is_named, DebugNode, "the file of a compile unit needs a name");
        if let Some(other) =
            self.entries(node, Field::Enums).find(|&ty| !has_tag(self.metadata.get(ty), tags!(enumeration_type)))
        {
            return Err(fault!(DebugNode, "each entry of `enums:` must be an enumeration")
                .see(Subject::Node(other), "it is this"));
        }
        if let Some(other) = self.entries(node, Field::RetainedTypes).find(|&ty| is_definition(self.metadata.get(ty))) {
            return Err(fault!(DebugNode, "a subprogram in `retainedTypes:` must be a declaration")
                .see(Subject::Node(other), "it is this"));
        }
        require!(
            self.facts.listed_units.contains(&id),
            DebugUnit,
            "this compile unit is used, but `!llvm.dbg.cu` does not list it"
        );
        Ok(())
    }

    fn check_subprogram(&mut self, id: NodeId, node: Node) -> Verdict {
        check_reference_flags(node)?;
        require!(has(node, Field::File) || node.number(Field::Line) == 0, DebugNode, "a `line:` needs a `file:`");
        if is_definition(node) {
            require!(node.is_distinct, DebugNode, "a subprogram that is a definition must be `distinct`");
            require!(has(node, Field::Unit), DebugNode, "a subprogram that is a definition needs a `unit:`");
            let fits = !self.field_node(node, Field::Declaration).is_some_and(is_definition);
            require!(fits, DebugNode, "the `declaration:` of a subprogram cannot be a definition");
        } else {
            if let Some(field) = [Field::Unit, Field::Declaration].iter().find(|&&field| has(node, field)) {
                refuse!(DebugNode, "only a subprogram that is a definition can have a `{field}:`");
            }
            require!(
                !has_flag(node, flag::ALL_CALLS_DESCRIBED),
                DebugNode,
                "only a definition can have `DIFlagAllCallsDescribed`"
            );
        }
        if let Some(stray) =
            self.entries(node, Field::RetainedNodes).find(|&entry| self.owner_of_scope(entry) != Some(id))
        {
            return Err(fault!(DebugNode, "a subprogram can retain only what lies in its own scope")
                .see(Subject::Node(stray), "this does not"));
        }
        Ok(())
    }

    fn variable_bits(&self, variable: Node) -> Option<u64> {
        let base = |ty: &Node| self.field_node(*ty, Field::BaseType).filter(|_| ty.kind == NodeKind::DerivedType);
        let chain = std::iter::successors(self.field_node(variable, Field::Type), base).take(LONGEST_TYPE_CHAIN);
        chain.filter_map(|ty| self.integer(ty.operand(Field::Size))).find(|&bits| bits != 0)
    }

    /// Checks the fragment that an expression ends in, if any.
    #[inline]
    pub(super) fn check_fragment(&self, variable: Node, expression: Node) -> Verdict {
        if !expression.elements().any(|element| element == op::LLVM_FRAGMENT) {
            return Ok(());
        }
        let elements: Vec<_> = expression.elements().collect();
        if let Some((op::LLVM_FRAGMENT, &[offset, size])) = dwarf::operations(&elements).last()
            && let Some(bits) = self.variable_bits(variable)
        {
            require!(
                offset.saturating_add(size) <= bits,
                DebugExpression,
                "a fragment of {size} bits at {offset} runs past its variable of {bits}"
            );
            require!(size != bits, DebugExpression, "a fragment cannot be the whole of its variable");
        }
        Ok(())
    }
}
