//! Adding globals and module flags, and replacing a global.

use crate::layout::DataLayout;
use crate::metadata::Draft;
use crate::{
    ConstId, ConstantKind, Function, Global, GlobalId, GlobalKind, Linkage, Md, Module, NamedNode, NodeId, Origin,
    StringId, TypeId, UnnamedAddr, Variable,
};
use std::fmt;

/// A mistake in building or editing. The call that returns it has changed nothing that is printed or written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BuildError(String);

impl BuildError {
    /// An error that displays as `message`.
    pub fn new(message: impl Into<String>) -> Self {
        Self(message.into())
    }
}

impl fmt::Display for BuildError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for BuildError {}

keywords! {
    /// What linking does when two modules have a flag of one name.
    FlagBehavior {
        Error = 1 => "error",
        Warning = 2 => "warning",
        Require = 3 => "require",
        Override = 4 => "override",
        Append = 5 => "append",
        AppendUnique = 6 => "append_unique",
        Max = 7 => "max",
        Min = 8 => "min",
    }
}

impl Module {
    /// An empty module for a target. Both `triple` and `data_layout` may be empty.
    ///
    /// # Errors
    /// If `data_layout` is malformed.
    pub fn for_target(triple: &str, data_layout: &str) -> Result<Self, BuildError> {
        let mut module = Self::default();
        module.data_layout = DataLayout::parse(data_layout.as_bytes()).map_err(BuildError)?;
        module.triple.text = triple.into();
        Ok(module)
    }

    /// Adds an external global in `address_space`. If its name is taken, it gets a suffix such as `.1`.
    pub fn add_global_in(
        &mut self,
        address_space: u32,
        name: impl AsRef<[u8]>,
        value_type: TypeId,
        kind: GlobalKind,
    ) -> GlobalId {
        let address = self.constants.new_address(self.types.ptr(address_space));
        self.add_global(Global::new(self.strings.intern(name), address, value_type, kind))
    }

    /// The function called `name`, which is declared if the module has none.
    ///
    /// # Errors
    /// If `ty` is no function type, or the name is that of a global of another type.
    pub fn declare_function(&mut self, name: impl AsRef<[u8]>, ty: TypeId) -> Result<GlobalId, BuildError> {
        if !self.types.has(ty) || self.types.function_parts(ty).is_none() {
            return Err(BuildError::new("a function needs a function type"));
        }
        let (name, space) = (name.as_ref(), self.data_layout.program_space);
        match self.find_global(name) {
            Some(id) if self[id].value_type == ty && self[id].function().is_some() => Ok(id),
            Some(_) => Err(BuildError(format!("`@{}` exists already, with another type", name.escape_ascii()))),
            None => Ok(self.add_global_in(space, name, ty, GlobalKind::Function(Function::default()))),
        }
    }

    /// Defines an external variable. If its name is taken, it gets a suffix such as `.1`.
    pub fn add_variable(&mut self, name: impl AsRef<[u8]>, initializer: ConstId) -> GlobalId {
        let variable = GlobalKind::Variable(Variable { initializer: Some(initializer), ..Variable::default() });
        self.add_global_in(self.data_layout.globals_space, name, self.constants[initializer].ty, variable)
    }

    /// The address of a new private constant that holds `text` and a zero byte.
    pub fn add_c_string(&mut self, text: impl AsRef<[u8]>) -> ConstId {
        let initializer = self.constants.bytes(&self.types, [text.as_ref(), b"\0"].concat());
        let variable = Variable { initializer: Some(initializer), is_constant: true, ..Variable::default() };
        let (space, ty) = (self.data_layout.globals_space, self.constants[initializer].ty);
        let id = self.add_global_in(space, ".str", ty, GlobalKind::Variable(variable));
        (self[id].linkage, self[id].unnamed_addr) = (Linkage::Private, Some(UnnamedAddr::Global));
        self[id].address()
    }

    /// Makes everything that refers to `old` refer to `new`: instructions, constants and metadata. `old` stays in the
    /// module, with a new [address](Global::address).
    ///
    /// # Errors
    /// If the two are in different address spaces.
    pub fn replace_global(&mut self, old: GlobalId, new: GlobalId) -> Result<(), BuildError> {
        let ty = self.constants[self[old].address()].ty;
        if ty != self.constants[self[new].address()].ty {
            return Err(BuildError::new("a global cannot replace one in another address space"));
        } else if old != new {
            let (from, to) = (self[old].address(), self[new].address());
            let is_old = |(id, constant): (ConstId, &crate::Constant)| {
                (constant.kind == ConstantKind::Global(old)).then_some(id)
            };
            let (addresses, fresh): (Vec<_>, _) =
                (self.constants.iter().filter_map(is_old).collect(), self.constants.new_address(ty));
            addresses.into_iter().for_each(|id| self.constants.resolve(id, ConstantKind::Global(new)));
            self.constants.resolve(fresh, ConstantKind::Global(old));
            self[old].address = fresh;
            self.move_block_addresses(from, fresh);
            // Operands are compared by id, so those of instructions get the one that `new` is known by.
            self.change_bodies(|_, _, body| {
                body.map_values(|value| if value == from.into() { to.into() } else { value });
            });
        }
        Ok(())
    }

    /// Adds a node to the list `!name`, which is made if there is none.
    pub fn append_named(&mut self, name: impl AsRef<[u8]>, node: NodeId) {
        let name = self.strings.intern(name);
        match self.metadata.named.iter_mut().find(|list| list.name == name) {
            Some(list) => list.nodes.push(node),
            None => self.metadata.named.push(NamedNode { name, nodes: vec![node], origin: Origin::NONE }),
        }
    }

    /// Each module flag that has a name: its node, that name and its value.
    pub fn flags(&self) -> impl Iterator<Item = (NodeId, StringId, Md)> {
        let nodes = self.metadata.find_named(FLAGS, &self.strings).into_iter().flat_map(|list| &list.nodes);
        nodes.filter_map(|&id| {
            let flag = self.metadata.get(id);
            Some((id, flag.operand_at(1).as_string()?, flag.operand_at(2)))
        })
    }

    /// The value of the module flag `key`.
    pub fn flag(&self, key: impl AsRef<[u8]>) -> Option<Md> {
        self.flags().find(|&(_, name, _)| self.strings[name] == *key.as_ref()).map(|(_, _, value)| value)
    }

    /// Sets the module flag `key`, in place of any of that name.
    pub fn set_flag(&mut self, behavior: FlagBehavior, key: impl AsRef<[u8]>, value: impl Into<Md>) {
        let (behavior, key) = (self.constants.int(&self.types, TypeId::I32, behavior as i64), self.strings.intern(key));
        let flag = self.metadata.intern(&Draft::tuple([behavior.into(), key.into(), value.into()]));
        let mut lists = std::mem::take(&mut self.metadata.named);
        for list in lists.iter_mut().filter(|list| self.strings[list.name] == *FLAGS.as_bytes()) {
            list.nodes.retain(|&other| self.metadata.get(other).operand_at(1) != key.into());
        }
        self.metadata.named = lists;
        self.append_named(FLAGS, flag);
    }
}

const FLAGS: &str = "llvm.module.flags";
