//! Variables, functions, aliases, ifuncs and comdats.

use crate::{
    Align, Attachment, AttrList, AttrSetId, Body, CallingConvention, ConstId, KindId, NodeId, Origin, StringId, TypeId,
};

id! {
    /// A variable, function, alias or ifunc of a module. Ids follow the order of the file.
    GlobalId
}

id! {
    /// A comdat of a module.
    ComdatId
}

keywords! {
    /// How a symbol meets others of its name.
    #[derive(Default)]
    Linkage {
        #[default]
        External = 0 => "external",
        Appending = 2 => "appending",
        Internal = 3 => "internal",
        ExternWeak = 7 => "extern_weak",
        Common = 8 => "common",
        Private = 9 => "private",
        AvailableExternally = 12 => "available_externally",
        Weak = 16 => "weak",
        WeakOdr = 17 => "weak_odr",
        LinkOnce = 18 => "linkonce",
        LinkOnceOdr = 19 => "linkonce_odr",
    }
}

impl Linkage {
    /// Whether other modules cannot name the symbol.
    pub const fn is_local(self) -> bool {
        matches!(self, Self::Internal | Self::Private)
    }

    /// Whether a declaration can have it.
    pub const fn suits_declaration(self) -> bool {
        matches!(self, Self::External | Self::ExternWeak)
    }
}

keywords! {
    /// Who outside the linked image can see a symbol.
    #[derive(Default)]
    Visibility {
        #[default]
        Default = 0 => "default",
        Hidden = 1 => "hidden",
        Protected = 2 => "protected",
    }
}

keywords! {
    /// Which way a symbol crosses the boundary of a DLL.
    DllStorage {
        Import = 1 => "dllimport",
        Export = 2 => "dllexport",
    }
}

keywords! {
    /// How a thread-local variable is reached. Plain `thread_local` is the general model.
    ThreadLocal {
        GeneralDynamic = 1 => "generaldynamic",
        LocalDynamic = 2 => "localdynamic",
        InitialExec = 3 => "initialexec",
        LocalExec = 4 => "localexec",
    }
}

keywords! {
    /// Where the address of a global is of no significance.
    UnnamedAddr {
        Global = 1 => "unnamed_addr",
        Local = 2 => "local_unnamed_addr",
    }
}

keywords! {
    /// The code model of one variable.
    CodeModel {
        Tiny = 1 => "tiny",
        Small = 2 => "small",
        Kernel = 3 => "kernel",
        Medium = 4 => "medium",
        Large = 5 => "large",
    }
}

keywords! {
    /// How the linker chooses among comdats of one name.
    Selection {
        Any = 1 => "any",
        ExactMatch = 2 => "exactmatch",
        Largest = 3 => "largest",
        NoDeduplicate = 4 => "nodeduplicate",
        SameSize = 5 => "samesize",
    }
}

/// A group of globals that the linker keeps or drops together.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Comdat {
    /// Its name, without the `$`.
    pub name: StringId,
    /// How the linker chooses.
    pub selection: Selection,
    /// Where it is defined.
    pub origin: Origin,
}

bitflags::bitflags! {
    /// What the sanitizers do with a variable. The bits are those of bitcode.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Sanitizers: u8 {
        /// `no_sanitize_address`
        const NO_ADDRESS = 1;
        /// `no_sanitize_hwaddress`
        const NO_HWADDRESS = 2;
        /// `sanitize_memtag`
        const MEMTAG = 4;
        /// `sanitize_address_dyninit`
        const ADDRESS_DYNINIT = 8;
    }
}

impl Sanitizers {
    /// Each keyword with its flag, in the order in which they are printed.
    pub const KEYWORDS: [(&str, Self); 4] = [
        ("no_sanitize_address", Self::NO_ADDRESS),
        ("no_sanitize_hwaddress", Self::NO_HWADDRESS),
        ("sanitize_memtag", Self::MEMTAG),
        ("sanitize_address_dyninit", Self::ADDRESS_DYNINIT),
    ];
}

/// What is particular to a global variable.
#[derive(Clone, Debug, Default)]
pub struct Variable {
    /// Its first value. A declaration has none.
    pub initializer: Option<ConstId>,
    /// Whether it is `constant` rather than `global`.
    pub is_constant: bool,
    /// `externally_initialized`
    pub externally_initialized: bool,
    /// `code_model "…"`
    pub code_model: Option<CodeModel>,
    /// What the sanitizers do with it.
    pub sanitizers: Sanitizers,
    /// Its attributes.
    pub attrs: AttrSetId,
}

/// What is particular to a function.
#[derive(Clone, Debug, Default)]
pub struct Function {
    /// Its calling convention.
    pub convention: CallingConvention,
    /// Its attributes, and those of its result and parameters.
    pub attrs: AttrList,
    /// The name of its garbage collector, if any.
    pub gc: StringId,
    /// The data that lies before its entry point.
    pub prefix: Option<ConstId>,
    /// The data that lies at its entry point.
    pub prologue: Option<ConstId>,
    /// The function that handles its exceptions.
    pub personality: Option<ConstId>,
    /// Its code. A declaration has none.
    pub body: Option<Box<Body>>,
}

/// What kind of global something is.
#[derive(Clone, Debug)]
pub enum GlobalKind {
    /// A variable or a constant.
    Variable(Variable),
    /// A function.
    Function(Function),
    /// Another name for this address.
    Alias(ConstId),
    /// A function that this resolver chooses when the program is loaded.
    IFunc(ConstId),
}

/// A variable, function, alias or ifunc.
#[derive(Clone, Debug)]
pub struct Global {
    pub(crate) name: StringId,
    pub(crate) address: ConstId,
    /// The type of what lies at its address: for a function, the function type.
    pub value_type: TypeId,
    /// How it meets others of its name.
    pub linkage: Linkage,
    /// Who outside the linked image can see it.
    pub visibility: Visibility,
    /// Which way it crosses the boundary of a DLL.
    pub dll_storage: Option<DllStorage>,
    /// How it is reached, if it is thread-local.
    pub thread_local: Option<ThreadLocal>,
    /// Where its address is of no significance.
    pub unnamed_addr: Option<UnnamedAddr>,
    /// Whether it is marked `dso_local`. See also [`is_implicitly_dso_local`](Self::is_implicitly_dso_local).
    pub dso_local: bool,
    /// Its alignment.
    pub align: Option<Align>,
    /// Its section, if any.
    pub section: StringId,
    /// Its partition, if any.
    pub partition: StringId,
    /// Its comdat.
    pub comdat: Option<ComdatId>,
    /// Its metadata, sorted by kind. A kind may occur more than once.
    pub attachments: Vec<Attachment>,
    /// Where it is.
    pub origin: Origin,
    /// What is particular to its kind.
    pub kind: GlobalKind,
}

impl Global {
    /// An external global. `address` comes from [`Constants::new_address`](crate::Constants::new_address).
    pub fn new(name: StringId, address: ConstId, value_type: TypeId, kind: GlobalKind) -> Self {
        Self {
            name,
            address,
            value_type,
            linkage: Linkage::External,
            visibility: Visibility::Default,
            dll_storage: None,
            thread_local: None,
            unnamed_addr: None,
            dso_local: false,
            align: None,
            section: StringId::EMPTY,
            partition: StringId::EMPTY,
            comdat: None,
            attachments: Vec::new(),
            origin: Origin::NONE,
            kind,
        }
    }

    /// The same global with another address, before it is added to a module.
    pub fn with_address(self, address: ConstId) -> Self {
        Self { address, ..self }
    }

    /// Its name, without the `@`. A numbered global has the empty name.
    #[inline]
    pub fn name(&self) -> StringId {
        self.name
    }

    /// The constant that stands for it as an operand. The type of that gives its address space.
    #[inline]
    pub fn address(&self) -> ConstId {
        self.address
    }

    /// What is particular to a function, if it is one.
    #[inline]
    pub fn function(&self) -> Option<&Function> {
        if let GlobalKind::Function(function) = &self.kind { Some(function) } else { None }
    }

    /// What is particular to a function, if it is one.
    pub fn function_mut(&mut self) -> Option<&mut Function> {
        if let GlobalKind::Function(function) = &mut self.kind { Some(function) } else { None }
    }

    /// What is particular to a variable, if it is one.
    pub fn variable(&self) -> Option<&Variable> {
        if let GlobalKind::Variable(variable) = &self.kind { Some(variable) } else { None }
    }

    /// Its code, if it is a function with a definition.
    #[inline]
    pub fn body(&self) -> Option<&Body> {
        self.function()?.body.as_deref()
    }

    /// Its code, if it is a function with a definition.
    pub fn body_mut(&mut self) -> Option<&mut Body> {
        self.function_mut()?.body.as_deref_mut()
    }

    /// Whether another module has to define it.
    pub fn is_declaration(&self) -> bool {
        match &self.kind {
            GlobalKind::Variable(variable) => variable.initializer.is_none(),
            GlobalKind::Function(function) => function.body.is_none(),
            GlobalKind::Alias(_) | GlobalKind::IFunc(_) => false,
        }
    }

    /// Whether its linkage or visibility makes it `dso_local`, with no need to say so.
    pub fn is_implicitly_dso_local(&self) -> bool {
        self.linkage.is_local() || (self.visibility != Visibility::Default && self.linkage != Linkage::ExternWeak)
    }

    /// Its first attachment of `kind`.
    pub fn attachment(&self, kind: KindId) -> Option<NodeId> {
        self.attachments.iter().find(|attachment| attachment.kind == kind).map(|attachment| attachment.node)
    }

    /// Makes `node` its only attachment of `kind`, or removes those.
    pub fn set_attachment(&mut self, kind: KindId, node: Option<NodeId>) {
        self.attachments.retain(|attachment| attachment.kind != kind);
        let at = self.attachments.partition_point(|attachment| attachment.kind < kind);
        self.attachments.splice(at..at, node.map(|node| Attachment { kind, node }));
    }

    /// The constants that it holds outside its body: an initializer, a target, or a function's personality,
    /// prefix and prologue.
    pub fn constants(&self) -> impl Iterator<Item = ConstId> + use<> {
        let held = match &self.kind {
            GlobalKind::Variable(variable) => [variable.initializer, None, None],
            GlobalKind::Function(function) => [function.personality, function.prefix, function.prologue],
            GlobalKind::Alias(target) | GlobalKind::IFunc(target) => [Some(*target), None, None],
        };
        held.into_iter().flatten()
    }
}
