//! Building and editing functions, with errors for mistakes.

mod calls;
mod control;
mod debug;
mod editing;
mod memory;
mod values;

pub use calls::CallTarget;
pub use debug::{DebugInfo, DebugMember};

use irloom_llvm_ir::{
    BlockId, BuildError, Editor, GlobalId, Inst, InstId, KindId, Module, NodeId, NodeKind, Origin, Position, TypeId,
    Value, ValueKind,
};
use irloom_llvm_text::describe_type;

type Built<T = Value> = Result<T, BuildError>;

macro_rules! require {
    ($condition:expr, $($message:tt)*) => {
        if !$condition {
            return Err(irloom_llvm_ir::BuildError::new(format!($($message)*)));
        }
    };
}
use require;

/// Builds or changes the body of `function`. If `change` fails, the body stays as it was.
///
/// The ids of instructions and blocks hold throughout `change`, and are renumbered in the order of the text after it.
///
/// ```
/// use irloom::llvm::{self, BuildError, Module, Opcode, TypeId};
///
/// let mut module = Module::default();
/// let square = module.declare_function("square", module.types.function(TypeId::I32, &[TypeId::I32], false))?;
/// llvm::edit(&mut module, square, |b| {
///     let entry = b.append_block("entry");
///     b.position_at_end(entry)?;
///     let x = b.argument(0)?;
///     let product = b.binary(Opcode::Mul, x, x)?;
///     b.ret(product)
/// })?;
/// assert!(llvm::verify(&module).is_empty());
/// assert!(llvm::text::to_text(&module).contains("%1 = mul i32 %0, %0"));
/// # Ok::<(), BuildError>(())
/// ```
///
/// # Errors
/// Those of `change`, and if `function` is no function of `module`.
pub fn edit<T, E: From<BuildError>>(
    module: &mut Module,
    function: GlobalId,
    change: impl FnOnce(&mut Builder<'_>) -> Result<T, E>,
) -> Result<T, E> {
    let mut editor = module.editor(function).ok_or_else(|| BuildError::new("only a function has a body to edit"))?;
    let result = change(&mut Builder::new(module, function, &mut editor))?;
    module.commit(function, &editor);
    Ok(result)
}

/// Adds instructions to one function and edits those that it has. [`edit`] gives one.
///
/// A method fails, and changes nothing, if it has no position, if an operand has been erased or has the wrong type,
/// or if the block has ended. What only the whole function shows, such as a use that its definition does not
/// dominate, is left to [`verify`](super::verify). Nothing is folded: each method adds the instruction that it names.
///
/// Ids are plain numbers. One from another function or module is refused if it is out of range, and otherwise means
/// whatever has that number here.
pub struct Builder<'a> {
    /// The module, for making types, constants and globals. It has the function's old body until the edit is over.
    pub module: &'a mut Module,
    /// Where the next instruction goes.
    pub position: Option<Position>,
    editor: &'a mut Editor,
    function: GlobalId,
    location: Option<NodeId>,
}

/// Where to build.
impl<'a> Builder<'a> {
    /// A builder with no position, for a caller that keeps an editor from [`Module::editor`] and
    /// [commits](Module::commit) it.
    pub fn new(module: &'a mut Module, function: GlobalId, editor: &'a mut Editor) -> Self {
        Self { module, position: None, editor, function, location: None }
    }

    /// The function that is being built.
    pub fn function(&self) -> GlobalId {
        self.function
    }

    /// The body as it stands.
    pub fn body(&self) -> &Editor {
        self.editor
    }

    /// Adds an empty block after the others. A name that is taken gets a number, and the empty name is none.
    pub fn append_block(&mut self, name: impl AsRef<[u8]>) -> BlockId {
        let block = self.editor.append_block(Origin::NONE);
        if !name.as_ref().is_empty() {
            self.editor.set_unique_name(block.into(), name.as_ref());
        }
        block
    }

    /// Goes on at the end of `block`.
    pub fn position_at_end(&mut self, block: BlockId) -> Built<()> {
        self.position = Some(self.editor.end_of(self.block(block)?));
        Ok(())
    }

    /// Goes on before all that `block` holds, where a `phi` belongs.
    pub fn position_at_start(&mut self, block: BlockId) -> Built<()> {
        self.position = Some(self.editor.start_of(self.block(block)?));
        Ok(())
    }

    /// Goes on at the first place in `block` where any instruction may stand: after its phis and its pad.
    pub fn position_after_phis(&mut self, block: BlockId) -> Built<()> {
        let body = &*self.editor;
        let leads = |&inst: &InstId| body[inst].opcode == irloom_llvm_ir::Opcode::Phi || body[inst].opcode.is_pad();
        match body.insts_in(self.block(block)?).take_while(leads).last() {
            Some(last) => self.position_after(last),
            None => self.position_at_start(block),
        }
    }

    /// Goes on before `inst`, with its source location.
    pub fn position_before(&mut self, inst: impl Into<Value>) -> Built<()> {
        let inst = self.inst(inst)?;
        (self.position, self.location) = (Some(self.editor.before(inst)), self.editor.location(inst));
        Ok(())
    }

    /// Goes on after `inst`, with its source location.
    pub fn position_after(&mut self, inst: impl Into<Value>) -> Built<()> {
        let inst = self.inst(inst)?;
        (self.position, self.location) = (Some(self.editor.after(inst)), self.editor.location(inst));
        Ok(())
    }

    /// The block where the next instruction goes.
    pub fn current_block(&self) -> Built<BlockId> {
        Ok(self.editor.block_at(self.place()?).expect("a place is in a block"))
    }

    /// The `!DILocation` that new instructions get.
    pub fn location(&self) -> Option<NodeId> {
        self.location
    }

    /// Sets the `!DILocation` that new instructions get.
    pub fn set_location(&mut self, location: Option<NodeId>) -> Built<()> {
        self.location = location.map(|node| self.node_of_kind(node, NodeKind::Location)).transpose()?;
        Ok(())
    }

    /// The argument at `position`.
    pub fn argument(&self, position: u32) -> Built {
        let count = self.editor.argument_types().len();
        require!((position as usize) < count, "there is no argument {position}: the function has {count}");
        Ok(Value::argument(position))
    }

    /// The type of a value.
    pub fn type_of(&self, value: impl Into<Value>) -> Built<TypeId> {
        let (value, module) = (value.into(), &*self.module);
        let exists = match value.kind() {
            ValueKind::Constant(constant) => module.constants.has(constant),
            ValueKind::Node(node) => module.metadata.has(node),
            ValueKind::String(text) => irloom_llvm_ir::EntityRef::index(text) < module.strings.count(),
            ValueKind::Wrapped | ValueKind::ArgList => self.editor.has_wrapper(value),
            _ => self.editor.has(value),
        };
        require!(exists, "a value has been erased, or is from another function or module");
        Ok(self.editor.type_of(value, module))
    }
}

/// What every instruction checks.
impl Builder<'_> {
    fn show(&self, ty: TypeId) -> String {
        format!("`{}`", describe_type(self.module, ty))
    }

    fn place(&self) -> Built<Position> {
        let position = self.position.ok_or_else(|| BuildError::new("the builder has no position yet"))?;
        require!(self.editor.block_at(position).is_some(), "the builder's block has been erased");
        Ok(position)
    }

    /// The position, if something can follow what stands before it.
    fn open_place(&self) -> Built<Position> {
        let position = self.place()?;
        let last = self.editor.inst_before(position).map(|last| self.editor[last].opcode);
        match last.filter(|last| last.is_terminator()) {
            Some(last) => Err(BuildError::new(format!("the block has ended with `{last}`, so nothing can follow"))),
            None => Ok(position),
        }
    }

    fn block(&self, block: BlockId) -> Built<BlockId> {
        require!(self.editor.has(block), "a block has been erased, or is from another function");
        Ok(block)
    }

    fn inst(&self, value: impl Into<Value>) -> Built<InstId> {
        let value = value.into();
        self.type_of(value)?;
        value.as_inst().ok_or_else(|| BuildError::new("the value is not an instruction"))
    }

    fn node_of_kind(&self, node: NodeId, kind: NodeKind) -> Built<NodeId> {
        let metadata = &self.module.metadata;
        require!(metadata.has(node) && metadata.kind(node) == kind, "the node is no `!{kind}` of this module");
        Ok(node)
    }

    fn known_type(&self, ty: TypeId) -> Built<TypeId> {
        require!(self.module.types.has(ty), "a type is from another module");
        Ok(ty)
    }

    /// `value`, if it has type `wanted`. `role` says what it is for.
    fn typed(&self, value: impl Into<Value>, wanted: TypeId, role: impl std::fmt::Display) -> Built {
        let value = value.into();
        let found = self.type_of(value)?;
        require!(found == wanted, "{role} has to be {}, not {}", self.show(wanted), self.show(found));
        Ok(value)
    }

    fn push(&mut self, inst: Inst, operands: &[Value]) -> Built {
        self.known_type(inst.ty)?;
        for &operand in operands {
            require!(self.type_of(operand)? != TypeId::VOID, "an instruction with no result cannot be an operand");
        }
        let id = self.editor.insert(self.open_place()?, inst, operands, Origin::NONE);
        if self.location.is_some() {
            self.editor.set_attachment(id, KindId::DBG, self.location);
        }
        Ok(id.into())
    }
}
