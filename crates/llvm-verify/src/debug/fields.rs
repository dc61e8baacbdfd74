//! What each field of a debug-info node may refer to.

use crate::checker::{Checker, Shared};
use crate::finding::{Explain, Fault, Subject, Verdict};
use irloom_llvm_ir::NodeKind::{self, *};
use irloom_llvm_ir::{Field as F, Md, MdKind, Node};

/// A set of things that an operand can be: a bit for each kind of node, and three for the rest.
#[derive(Clone, Copy)]
struct Class {
    bits: u64,
    name: &'static str,
}

const NULL: u64 = 1 << 61;
const STRING: u64 = 1 << 62;
const CONSTANT: u64 = 1 << 63;

const fn kinds(list: &[NodeKind]) -> u64 {
    match list {
        [] => 0,
        [first, rest @ ..] => 1 << *first as u8 | kinds(rest),
    }
}

const fn class(bits: u64, name: &'static str) -> Class {
    Class { bits, name }
}

const TYPES: u64 =
    kinds(&[BasicType, FixedPointType, StringType, DerivedType, SubrangeType, CompositeType, SubroutineType]);
const LOCAL_SCOPES: u64 = kinds(&[Subprogram, LexicalBlock, LexicalBlockFile]);
const COMPUTED: u64 = kinds(&[LocalVariable, GlobalVariable, Expression]);
const NOT_ENTITIES: u64 = kinds(&[Tuple, Location, Expression, AssignId, GlobalVariableExpression, Macro, MacroFile]);

const TYPE: Class = class(TYPES, "a type");
const TYPE_OR_VOID: Class = class(TYPES | NULL, "a type or `null`");
const TYPE_OR_SUBPROGRAM: Class = class(TYPES | SUBPROGRAM.bits, "a type or a subprogram");
const FUNCTION_TYPE: Class = class(kinds(&[SubroutineType]), "a `!DISubroutineType`");
const VALUE_TYPE: Class = class(TYPES & !FUNCTION_TYPE.bits, "the type of a value");
const ENUMERATION: Class = class(kinds(&[CompositeType]), "an enumeration");
const SCOPE: Class =
    class(TYPES | LOCAL_SCOPES | kinds(&[File, CompileUnit, Namespace, CommonBlock, Module]), "a scope");
const LOCAL_SCOPE: Class = class(LOCAL_SCOPES, "a subprogram or a lexical block");
const FILE: Class = class(kinds(&[File]), "a `!DIFile`");
const NUMBER: Class = class(CONSTANT, "a number");
const QUANTITY: Class = class(CONSTANT | COMPUTED, "a number, a variable or an expression");
const QUANTITY_OR_MEMBER: Class =
    class(QUANTITY.bits | kinds(&[DerivedType]), "a number, a variable, a member or an expression");
const COMPUTATION: Class = class(COMPUTED, "a variable or an expression");
const TEMPLATE_PARAMETER: Class =
    class(kinds(&[TemplateTypeParameter, TemplateValueParameter]), "a template parameter");
const MACRO: Class = class(kinds(&[Macro, MacroFile]), "a macro or a macro file");
const DERIVED: Class = class(kinds(&[DerivedType]), "a `!DIDerivedType`");
const VARIABLE: Class = class(kinds(&[GlobalVariable]), "a `!DIGlobalVariable`");
const IMPORT: Class = class(kinds(&[ImportedEntity]), "a `!DIImportedEntity`");
const PLACED_VARIABLE: Class = class(kinds(&[GlobalVariableExpression]), "a `!DIGlobalVariableExpression`");
const LOCATION: Class = class(kinds(&[Location]), "a `!DILocation`");
const EXPRESSION: Class = class(kinds(&[Expression]), "a `!DIExpression`");
const SUBPROGRAM: Class = class(kinds(&[Subprogram]), "a `!DISubprogram`");
const UNIT: Class = class(kinds(&[CompileUnit]), "a `!DICompileUnit`");
const LOCAL_ENTITY: Class =
    class(kinds(&[LocalVariable, Label, ImportedEntity]), "a local variable, a label or an import");
const ENTITY: Class = class(!(NOT_ENTITIES | STRING | CONSTANT), "something that has a DWARF tag");
const ANYTHING: Class = class(!NULL, "other than `null`");
const TUPLE: Class = class(kinds(&[Tuple]), "a tuple");

#[derive(Clone, Copy)]
enum Want {
    /// One of the class.
    Needs(Class),
    /// One of the class, or null.
    Is(Class),
    /// A tuple of the class, or null.
    Lists(Class),
}

use Want::*;

#[rustfmt::skip]
const fn wants(kind: NodeKind) -> &'static [(F, Want)] {
    match kind {
        Location => &[(F::Scope, Needs(LOCAL_SCOPE)), (F::InlinedAt, Is(LOCATION))],
        Subrange => &[
            (F::Count, Is(QUANTITY)), (F::LowerBound, Is(QUANTITY)), (F::UpperBound, Is(QUANTITY)),
            (F::Stride, Is(QUANTITY)),
        ],
        GenericSubrange => &[
            (F::Count, Is(COMPUTATION)), (F::LowerBound, Needs(COMPUTATION)), (F::UpperBound, Is(COMPUTATION)),
            (F::Stride, Needs(COMPUTATION)),
        ],
        BasicType | FixedPointType => &[(F::Size, Is(NUMBER))],
        DerivedType => &[(F::Scope, Is(SCOPE)), (F::File, Is(FILE)), (F::BaseType, Is(TYPE)), (F::Size, Is(QUANTITY))],
        SubrangeType => &[
            (F::BaseType, Is(TYPE)), (F::LowerBound, Is(QUANTITY_OR_MEMBER)), (F::UpperBound, Is(QUANTITY_OR_MEMBER)),
            (F::Stride, Is(QUANTITY)), (F::Bias, Is(QUANTITY)), (F::Size, Is(NUMBER)),
        ],
        CompositeType => &[
            (F::Scope, Is(SCOPE)), (F::File, Is(FILE)), (F::BaseType, Is(TYPE)), (F::VTableHolder, Is(TYPE)),
            (F::Elements, Lists(ANYTHING)), (F::TemplateParams, Lists(TEMPLATE_PARAMETER)),
            (F::Discriminator, Is(DERIVED)), (F::Size, Is(QUANTITY)),
        ],
        SubroutineType => &[(F::Types, Lists(TYPE_OR_VOID))],
        CompileUnit => &[
            (F::File, Needs(FILE)), (F::Enums, Lists(ENUMERATION)), (F::RetainedTypes, Lists(TYPE_OR_SUBPROGRAM)),
            (F::Globals, Lists(PLACED_VARIABLE)), (F::Imports, Lists(IMPORT)), (F::Macros, Lists(MACRO)),
        ],
        Subprogram => &[
            (F::Scope, Is(SCOPE)), (F::File, Is(FILE)), (F::Type, Is(FUNCTION_TYPE)), (F::ContainingType, Is(TYPE)),
            (F::TemplateParams, Lists(TEMPLATE_PARAMETER)), (F::ThrownTypes, Lists(TYPE)),
            (F::Declaration, Is(SUBPROGRAM)), (F::Unit, Is(UNIT)), (F::RetainedNodes, Lists(LOCAL_ENTITY)),
        ],
        LexicalBlock | LexicalBlockFile => &[(F::Scope, Needs(LOCAL_SCOPE))],
        Namespace => &[(F::Scope, Is(SCOPE))],
        CommonBlock => &[(F::Scope, Is(SCOPE)), (F::Declaration, Is(VARIABLE))],
        TemplateTypeParameter | TemplateValueParameter => &[(F::Type, Is(TYPE))],
        GlobalVariable => &[
            (F::Scope, Is(SCOPE)), (F::File, Is(FILE)), (F::Type, Is(TYPE)), (F::Declaration, Is(DERIVED)),
        ],
        GlobalVariableExpression => &[(F::Var, Needs(VARIABLE)), (F::Expr, Is(EXPRESSION))],
        LocalVariable => &[(F::Scope, Needs(LOCAL_SCOPE)), (F::File, Is(FILE)), (F::Type, Is(VALUE_TYPE))],
        Label => &[(F::Scope, Needs(LOCAL_SCOPE)), (F::File, Is(FILE))],
        ObjCProperty => &[(F::Type, Is(TYPE)), (F::File, Is(FILE))],
        ImportedEntity => &[(F::Scope, Is(SCOPE)), (F::Entity, Is(ENTITY))],
        MacroFile => &[(F::File, Is(FILE)), (F::Nodes, Lists(MACRO))],
        _ => &[],
    }
}

/// A list longer than this is remembered once it has passed, as many nodes may share it.
const SHORT_LIST: usize = 64;

#[cold]
fn misfit(operand: Md, class: &Class, part: &str, field: F) -> Fault {
    let fault = fault!(DebugNode, "{part}`{field}:` must be {}", class.name);
    operand.as_node().into_iter().fold(fault, |fault, node| fault.see(Subject::Node(node), "it is this"))
}

impl Checker<'_> {
    #[inline]
    fn is_in(&self, operand: Md, class: &Class) -> bool {
        let bit = match operand.kind() {
            MdKind::Node(node) => 1 << self.metadata.kind(node) as u8,
            MdKind::Null => NULL,
            MdKind::String(_) => STRING,
            MdKind::Constant(_) => CONSTANT,
        };
        class.bits & bit != 0
    }

    #[inline]
    pub(super) fn check_fields(&mut self, node: Node) -> Verdict {
        for (field, want) in wants(node.kind) {
            self.check_field(node, *field, want)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn check_field(&mut self, node: Node, field: F, want: &Want) -> Verdict {
        let operand = node.operand(field);
        match want {
            Is(_) | Lists(_) if operand.is_null() => Ok(()),
            Is(class) | Needs(class) if self.is_in(operand, class) => Ok(()),
            Is(class) | Needs(class) => Err(misfit(operand, class, "", field)),
            Lists(class) => self.check_list(operand, class, field),
        }
    }

    fn check_list(&mut self, list: Md, class: &Class, field: F) -> Verdict {
        let id = list.as_node().filter(|_| self.is_in(list, &TUPLE)).ok_or_else(|| misfit(list, &TUPLE, "", field))?;
        let entries = self.metadata.get(id).operands();
        let check = |checker: &mut Self| match entries.clone().find(|&entry| !checker.is_in(entry, class)) {
            Some(entry) => Err(misfit(entry, class, "each entry of ", field)),
            None => Ok(()),
        };
        if entries.len() <= SHORT_LIST { check(self) } else { self.once(Shared::List(id, class.bits), check) }
    }

    /// Checks the `extraData:` of a pointer to a member.
    pub(super) fn check_member_class(&mut self, node: Node) -> Verdict {
        self.check_field(node, F::ExtraData, &Is(TYPE))
    }

    /// Checks the `extraData:` of a template alias.
    pub(super) fn check_alias_parameters(&mut self, node: Node) -> Verdict {
        self.check_field(node, F::ExtraData, &Is(TUPLE))
    }
}
