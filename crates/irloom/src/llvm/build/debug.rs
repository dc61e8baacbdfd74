//! Debug info: the common nodes, and the records that tie them to values.

use super::{Builder, Built, require};
use irloom_llvm_ir::metadata::Draft;
use irloom_llvm_ir::metadata::dwarf::subprogram_flag;
use irloom_llvm_ir::{
    BuildError, Field, FieldValue, FlagBehavior, GlobalId, KindId, Md, Module, NodeId, NodeKind, Origin, RecordKind,
    TypeId, Value,
};

macro_rules! fields {
    ($($field:ident: $value:expr),* $(,)?) => {
        &[$((Field::$field, FieldValue::from($value))),*]
    };
}

/// The debug info of one source file, while it is being built. Sizes and offsets are in bits.
///
/// These methods make the nodes that most languages need. [`Module::add_node`] makes any other, and
/// [`Module::set_field`] sets the fields that they leave out. Each fails if a node is from another module; whether
/// it is of the right kind is left to [`verify`](crate::llvm::verify).
///
/// ```
/// use irloom::llvm::{self, BuildError, DebugInfo, Module, TypeId};
///
/// let mut module = Module::default();
/// let debug = DebugInfo::new(&mut module, "DW_LANG_C11", "one.c", "/src", "my compiler")?;
/// let one = module.declare_function("one", module.types.function(TypeId::I32, &[], false))?;
/// let int = debug.basic_type(&mut module, "int", 32, "DW_ATE_signed")?;
/// let ty = debug.function_type(&mut module, Some(int), &[])?;
/// let scope = debug.function(&mut module, one, "one", 1, ty)?;
/// llvm::edit(&mut module, one, |b| {
///     let entry = b.append_block("");
///     b.position_at_end(entry)?;
///     b.locate(scope, 2, 3)?;
///     b.ret(b.int(TypeId::I32, 1)?)
/// })?;
/// debug.finish(&mut module)?;
/// assert!(llvm::verify(&module).is_empty());
/// # Ok::<(), BuildError>(())
/// ```
#[derive(Clone, Debug)]
pub struct DebugInfo {
    /// The `!DICompileUnit`.
    pub unit: NodeId,
    /// The `!DIFile` that new nodes name. Change it for what an included file defines.
    pub file: NodeId,
    enums: Vec<NodeId>,
    globals: Vec<NodeId>,
}

/// A field of a struct, for [`DebugInfo::set_members`].
#[derive(Clone, Copy, Debug)]
pub struct DebugMember<'a> {
    /// Its name.
    pub name: &'a str,
    /// The line that declares it.
    pub line: u32,
    /// Its type.
    pub ty: NodeId,
    /// Its size, in bits.
    pub size: u64,
    /// Its offset, in bits.
    pub offset: u64,
}

fn tuple(module: &mut Module, nodes: impl IntoIterator<Item = Option<NodeId>>) -> Built<NodeId> {
    let nodes: Vec<_> = nodes.into_iter().collect();
    require!(nodes.iter().flatten().all(|&node| module.metadata.has(node)), "a node is from another module");
    Ok(module.add_tuple(nodes.into_iter().map(|node| node.map_or(Md::NULL, Md::from))))
}

impl DebugInfo {
    /// Adds a compile unit in a `language` such as `DW_LANG_C11`, and the module flags that debug info needs.
    pub fn new(module: &mut Module, language: &str, file: &str, directory: &str, producer: &str) -> Built<Self> {
        let file = module.add_node(NodeKind::File, fields![Filename: file, Directory: directory])?;
        let fields = fields![Language: language, File: file, Producer: producer, EmissionKind: "FullDebug"];
        let unit = module.add_node(NodeKind::CompileUnit, fields)?;
        module.append_named("llvm.dbg.cu", unit);
        let format = if module.triple.is_windows() { ("CodeView", 1) } else { ("Dwarf Version", 5) };
        for (key, value) in [format, ("Debug Info Version", 3)] {
            if module.flag(key).is_none() {
                module.set_flag(FlagBehavior::Warning, key, module.constants.int(&module.types, TypeId::I32, value));
            }
        }
        Ok(Self { unit, file, enums: Vec::new(), globals: Vec::new() })
    }

    /// Lists the enumerations and global variables in the compile unit. A debugger sees neither without this. It
    /// may be called again when there are more.
    pub fn finish(&self, module: &mut Module) -> Built<()> {
        for (field, nodes) in [(Field::Enums, &self.enums), (Field::Globals, &self.globals)] {
            if !nodes.is_empty() {
                let list = tuple(module, nodes.iter().copied().map(Some))?;
                module.set_field(self.unit, field, list.into())?;
            }
        }
        Ok(())
    }

    /// A number or the like, with an `encoding` such as `DW_ATE_signed`.
    pub fn basic_type(&self, module: &mut Module, name: &str, size: u64, encoding: &str) -> Built<NodeId> {
        module.add_node(NodeKind::BasicType, fields![Name: name, Size: size, Encoding: encoding])
    }

    /// A pointer to `target`, or to `void`.
    pub fn pointer_type(&self, module: &mut Module, target: Option<NodeId>) -> Built<NodeId> {
        let size = module.data_layout.pointer(0).bits;
        module.add_node(NodeKind::DerivedType, fields![Tag: "DW_TAG_pointer_type", BaseType: target, Size: size])
    }

    /// Another name for `ty`.
    pub fn typedef(&self, module: &mut Module, name: &str, line: u32, ty: NodeId) -> Built<NodeId> {
        let fields = fields![Tag: "DW_TAG_typedef", Name: name, File: self.file, Line: line, BaseType: ty];
        module.add_node(NodeKind::DerivedType, fields)
    }

    /// An array of `size` in all, with one count for each dimension.
    pub fn array_type(&self, module: &mut Module, element: NodeId, size: u64, counts: &[i64]) -> Built<NodeId> {
        let range = |&count: &i64| module.add_node(NodeKind::Subrange, fields![Count: count]).map(Some);
        let ranges = counts.iter().map(range).collect::<Built<Vec<_>>>()?;
        let ranges = tuple(module, ranges)?;
        let fields = fields![Tag: "DW_TAG_array_type", BaseType: element, Size: size, Elements: ranges];
        module.add_node(NodeKind::CompositeType, fields)
    }

    /// A struct. Its members come [later](Self::set_members), so that they can point to it.
    pub fn struct_type(&self, module: &mut Module, name: &str, line: u32, size: u64) -> Built<NodeId> {
        let fields = fields![Tag: "DW_TAG_structure_type", Name: name, File: self.file, Line: line, Size: size];
        module.add_distinct_node(NodeKind::CompositeType, fields)
    }

    /// Gives a struct its fields.
    pub fn set_members(&self, module: &mut Module, structure: NodeId, members: &[DebugMember<'_>]) -> Built<()> {
        let member = |&DebugMember { name, line, ty, size, offset }: &DebugMember<'_>| {
            let fields = fields![
                Tag: "DW_TAG_member", Name: name, Scope: structure, File: self.file, Line: line,
                BaseType: ty, Size: size, Offset: offset,
            ];
            module.add_node(NodeKind::DerivedType, fields).map(Some)
        };
        let members = members.iter().map(member).collect::<Built<Vec<_>>>()?;
        let members = tuple(module, members)?;
        module.set_field(structure, Field::Elements, members.into())
    }

    /// An enumeration whose values have the basic type `base`.
    pub fn enum_type(
        &mut self,
        module: &mut Module,
        name: &str,
        line: u32,
        base: NodeId,
        values: &[(&str, i64)],
    ) -> Built<NodeId> {
        require!(module.metadata.has(base), "a node is from another module");
        let size = if let FieldValue::Integer(size) = module.field(base, Field::Size) { size as u64 } else { 0 };
        let enumerator = |&(name, value): &(&str, i64)| {
            module.add_node(NodeKind::Enumerator, fields![Name: name, Value: value]).map(Some)
        };
        let values = values.iter().map(enumerator).collect::<Built<Vec<_>>>()?;
        let values = tuple(module, values)?;
        let fields = fields![
            Tag: "DW_TAG_enumeration_type", Name: name, File: self.file, Line: line, BaseType: base, Size: size,
            Elements: values,
        ];
        module.add_node(NodeKind::CompositeType, fields).inspect(|&node| self.enums.push(node))
    }

    /// The type of a function. A `result` of `None` is `void`.
    pub fn function_type(&self, module: &mut Module, result: Option<NodeId>, params: &[NodeId]) -> Built<NodeId> {
        let types = tuple(module, [result].into_iter().chain(params.iter().copied().map(Some)))?;
        module.add_node(NodeKind::SubroutineType, fields![Types: types])
    }

    /// The symbol of a global, unless it is just `name`, and whether it is local to the module.
    fn linkage(module: &Module, global: GlobalId, name: &str) -> Built<(Vec<u8>, bool)> {
        let linkage =
            module.global(global).ok_or_else(|| BuildError::new("the global is from another module"))?.linkage;
        let symbol = Some(module.name(global)).filter(|symbol| *symbol != name.as_bytes());
        Ok((symbol.unwrap_or_default().to_vec(), linkage.is_local()))
    }

    /// Describes the definition of `function`, and returns the scope of its code.
    pub fn function(
        &self,
        module: &mut Module,
        function: GlobalId,
        name: &str,
        line: u32,
        ty: NodeId,
    ) -> Built<NodeId> {
        let (symbol, is_local) = Self::linkage(module, function, name)?;
        let flags = subprogram_flag::DEFINITION | if is_local { subprogram_flag::LOCAL_TO_UNIT } else { 0 };
        let fields = fields![
            Name: name, LinkageName: &symbol[..], Scope: self.file, File: self.file, Line: line, Type: ty,
            ScopeLine: line, Flags: "DIFlagPrototyped", SpFlags: flags, Unit: self.unit,
        ];
        let subprogram = module.add_node(NodeKind::Subprogram, fields)?;
        module[function].set_attachment(KindId::DBG, Some(subprogram));
        Ok(subprogram)
    }

    /// A scope inside another.
    pub fn lexical_block(&self, module: &mut Module, scope: NodeId, line: u32, column: u32) -> Built<NodeId> {
        let fields = fields![Scope: scope, File: self.file, Line: line, Column: representable(column)];
        module.add_distinct_node(NodeKind::LexicalBlock, fields)
    }

    /// A local variable, for [`Builder::debug_declare`] or [`Builder::debug_value`].
    pub fn variable(&self, module: &mut Module, scope: NodeId, name: &str, line: u32, ty: NodeId) -> Built<NodeId> {
        let fields = fields![Name: name, Scope: scope, File: self.file, Line: line, Type: ty];
        module.add_node(NodeKind::LocalVariable, fields)
    }

    /// The same, for the parameter at `position`, which counts from zero.
    pub fn parameter(
        &self,
        module: &mut Module,
        scope: NodeId,
        position: u32,
        name: &str,
        line: u32,
        ty: NodeId,
    ) -> Built<NodeId> {
        let number = u64::from(position) + 1;
        let fields = fields![Name: name, Arg: number, Scope: scope, File: self.file, Line: line, Type: ty];
        module.add_node(NodeKind::LocalVariable, fields)
    }

    /// A label, for [`Builder::debug_label`].
    pub fn label(&self, module: &mut Module, scope: NodeId, name: &str, line: u32) -> Built<NodeId> {
        module.add_node(NodeKind::Label, fields![Scope: scope, Name: name, File: self.file, Line: line])
    }

    /// Describes a global variable.
    pub fn global(
        &mut self,
        module: &mut Module,
        global: GlobalId,
        name: &str,
        line: u32,
        ty: NodeId,
    ) -> Built<NodeId> {
        let (symbol, is_local) = Self::linkage(module, global, name)?;
        let fields = fields![
            Name: name, LinkageName: &symbol[..], Scope: self.unit, File: self.file, Line: line, Type: ty,
            IsLocal: is_local,
        ];
        let variable = module.add_distinct_node(NodeKind::GlobalVariable, fields)?;
        let whole = module.metadata.intern(&Draft::expression([]));
        let described = module.add_node(NodeKind::GlobalVariableExpression, fields![Var: variable, Expr: whole])?;
        module[global].set_attachment(KindId::DBG, Some(described));
        self.globals.push(described);
        Ok(variable)
    }
}

/// A column has 16 bits, and zero says that it is unknown.
fn representable(column: u32) -> u32 {
    u16::try_from(column).unwrap_or(0).into()
}

/// Debug info. A record takes the builder's source location, which has to be set.
impl Builder<'_> {
    /// Gives new instructions this line and column of `scope`.
    pub fn locate(&mut self, scope: NodeId, line: u32, column: u32) -> Built<NodeId> {
        let fields = fields![Line: line, Column: representable(column), Scope: scope];
        self.module.add_node(NodeKind::Location, fields).inspect(|&location| self.location = Some(location))
    }

    /// `#dbg_declare`: `variable` lives at `address`.
    pub fn debug_declare(&mut self, address: impl Into<Value>, variable: NodeId) -> Built<()> {
        self.describe(RecordKind::Declare, self.pointer(address)?, variable)
    }

    /// `#dbg_value`: from here on, `variable` is `value`.
    pub fn debug_value(&mut self, value: impl Into<Value>, variable: NodeId) -> Built<()> {
        self.describe(RecordKind::Value, value.into(), variable)
    }

    /// `#dbg_label`
    pub fn debug_label(&mut self, label: NodeId) -> Built<()> {
        self.debug_record(RecordKind::Label, &[self.node_of_kind(label, NodeKind::Label)?.into()])
    }

    fn describe(&mut self, kind: RecordKind, value: Value, variable: NodeId) -> Built<()> {
        let variable = self.node_of_kind(variable, NodeKind::LocalVariable)?;
        let whole = self.module.metadata.intern(&Draft::expression([]));
        self.debug_record(kind, &[value, variable.into(), whole.into()])
    }

    /// Any debug record. `operands` are those that [`RecordKind`] lists, without the source location. One that is
    /// not metadata is wrapped.
    pub fn debug_record(&mut self, kind: RecordKind, operands: &[Value]) -> Built<()> {
        let (position, count) = (self.open_place()?, kind.operand_count() - 1);
        let location = self.location.ok_or_else(|| BuildError::new(format!("`#{kind}` needs a source location")))?;
        require!(operands.len() == count, "the number of operands of `#{kind}` is {count}, before its location");
        let wrap = |&value: &Value| match self.type_of(value)? {
            TypeId::METADATA => Ok(value),
            _ => self.as_metadata(value),
        };
        let operands = operands.iter().map(wrap).chain([Ok(location.into())]).collect::<Built<Vec<_>>>()?;
        self.editor.insert_record(position, kind, &operands, Origin::NONE);
        Ok(())
    }
}
