//! The records of the module's own block: its target, its comdats and its globals.

use super::Tables;
use super::attributes::add_pointee_types;
use super::constants::Slot;
use super::fields::{Fields, Read, alignment, as_name, bytes, optional_entry};
use super::types::Typed;
use crate::bitstream::{Block, malformed, unknown};
use crate::codes::{module as code, name};
use crate::file::{Failure, each_record};
use irloom_base::memory;
use irloom_llvm_ir::layout::DataLayout;
use irloom_llvm_ir::{
    AttrKind, Attribute, CallingConvention, CodeModel, Comdat, ComdatId, ConstId, DllStorage, EntityRef, Function,
    Global, GlobalId, GlobalKind, Linkage, Module, ObjectFormat, Origin, Sanitizers, Selection, StringId, ThreadLocal,
    TypeId, UnnamedAddr, Variable, Visibility,
};
use rustc_hash::FxHashMap;

/// What the records of globals name by number, and what they leave for later.
#[derive(Default)]
pub struct Globals {
    has_string_table: bool,
    sections: Vec<StringId>,
    collectors: Vec<StringId>,
    comdats: Vec<ComdatId>,
    comdats_by_name: ComdatsByName,
    /// For each global, the numbers, counted from one, of its initializer or target, prefix and prologue.
    held: Vec<[u64; 3]>,
    implicit_comdats: Vec<GlobalId>,
    /// The functions that have bodies, in the order of their blocks, with their types.
    pub definitions: Vec<(GlobalId, Typed)>,
    /// The module's hash, for its summary.
    pub hash: Vec<u64>,
}

/// Records that give one name mean one comdat.
#[derive(Default)]
struct ComdatsByName(FxHashMap<StringId, ComdatId>);

impl ComdatsByName {
    fn get_or_add(&mut self, module: &mut Module, name: StringId) -> ComdatId {
        let new = Comdat { name, selection: Selection::Any, origin: Origin::NONE };
        *self.0.entry(name).or_insert_with(|| module.comdats.push(new))
    }
}

pub fn is_global(code: u32) -> bool {
    matches!(code, code::VARIABLE | code::FUNCTION | code::ALIAS | code::OLD_ALIAS | code::IFUNC)
}

/// The linkage of a code, the DLL storage that it once stood for, and whether it once came with a comdat.
fn linkage(code: u64) -> Read<(Linkage, Option<DllStorage>, bool)> {
    Ok(match code {
        1 => (Linkage::Weak, None, true),
        4 => (Linkage::LinkOnce, None, true),
        10 => (Linkage::WeakOdr, None, true),
        11 => (Linkage::LinkOnceOdr, None, true),
        5 => (Linkage::External, Some(DllStorage::Import), false),
        6 => (Linkage::External, Some(DllStorage::Export), false),
        13 | 14 => (Linkage::Private, None, false),
        15 => (Linkage::External, None, false),
        _ => (Linkage::from_code(code).ok_or(unknown!("linkage", code))?, None, false),
    })
}

/// The fields that all kinds of global have, though each in its own order. `None` is one that the record lacks.
#[derive(Default)]
struct Common {
    linkage: u64,
    visibility: u64,
    dll_storage: Option<u64>,
    thread_local: u64,
    unnamed_addr: u64,
    dso_local: u64,
    align: u64,
    section: u64,
    comdat: Option<u64>,
    has_body: bool,
    partition: StringId,
    held: [u64; 3],
}

impl Globals {
    pub fn record(&mut self, module: &mut Module, tables: &mut Tables<'_>, code: u32, fields: &[u64]) -> Read<()> {
        match code {
            code::VERSION => {
                let version = Some(Fields(fields).next()?)
                    .filter(|&version| version <= 2)
                    .ok_or(unknown!("version of modules", fields.first().copied().unwrap_or(0)))?;
                (tables.has_relative_ids, self.has_string_table) = (version >= 1, version >= 2);
            }
            code::TRIPLE => module.triple.text = bytes(fields),
            code::DATA_LAYOUT => {
                module.data_layout =
                    DataLayout::parse(&bytes(fields)).map_err(|_| malformed!("the data layout is malformed"))?
            }
            code::SOURCE_FILENAME => module.source_filename = Some(bytes(fields)),
            code::ASM => {
                module.inline_asm = bytes(fields);
                module.inline_asm.extend(fields.last().is_some_and(|&last| last != b'\n'.into()).then_some(b'\n'));
            }
            code::SECTION => self.sections.push(module.strings.intern(bytes(fields))),
            code::GC => self.collectors.push(module.strings.intern(bytes(fields))),
            code::HASH => self.hash = fields.into(),
            code::COMDAT => {
                let mut fields = Fields(fields);
                let (name, selection) = (self.name(module, tables, &mut fields)?, Selection::from_code(fields.next()?));
                let name = if self.has_string_table {
                    name
                } else {
                    module.strings.intern(as_name(&bytes(fields.counted()?))?)
                };
                let comdat = self.comdats_by_name.get_or_add(module, name);
                module.comdats[comdat].selection = selection.unwrap_or(Selection::Any);
                self.comdats.push(comdat);
            }
            _ if is_global(code) => self.global(module, tables, code, Fields(fields))?,
            code::DEPENDENT_LIBRARY | code::NAMES_OFFSET | code::METADATA_COUNT => {}
            _ => return Err(unknown!("module record", code)),
        }
        Ok(())
    }

    fn name(&self, module: &Module, tables: &Tables<'_>, fields: &mut Fields<'_>) -> Read<StringId> {
        Ok(if self.has_string_table && fields.len() >= 2 {
            module.strings.intern(fields.name(tables.string_table)?)
        } else {
            StringId::EMPTY
        })
    }

    fn global(&mut self, module: &mut Module, tables: &mut Tables<'_>, code: u32, mut fields: Fields<'_>) -> Read<()> {
        let (name, mut common) = (self.name(module, tables, &mut fields)?, Common::default());
        let mut ty = tables.types.next(&mut fields)?;
        // Before LLVM 3.8 the type was that of the address.
        let by_pointer = |ty: &mut Typed| {
            let space = module.types.address_space(ty.ty);
            *ty = tables.types.pointee(module, ty.shape)?;
            Ok(u64::from(space.unwrap_or(0)))
        };
        let (space, kind) = match code {
            code::VARIABLE => {
                let bits = fields.next()?;
                (
                    if bits & 2 == 0 { by_pointer(&mut ty)? } else { bits >> 2 },
                    self.variable(module, tables, bits & 1 == 1, &mut fields, &mut common)?,
                )
            }
            code::FUNCTION => {
                if module.types.is_ptr(ty.ty) {
                    by_pointer(&mut ty)?;
                }
                self.function(module, tables, ty, &mut fields, &mut common)?
            }
            _ => {
                let space = if code == code::OLD_ALIAS { by_pointer(&mut ty)? } else { fields.next()? };
                (common.held[0], common.linkage, common.visibility) =
                    (fields.next()?.saturating_add(1), fields.next()?, fields.or_zero());
                if code != code::IFUNC {
                    (common.dll_storage, common.thread_local, common.unnamed_addr) =
                        (fields.optional(), fields.or_zero(), fields.or_zero());
                }
                (common.dso_local, common.partition) = (fields.or_zero(), self.name(module, tables, &mut fields)?);
                let unset = module.constants.poison(TypeId::PTR);
                (space, if code == code::IFUNC { GlobalKind::IFunc(unset) } else { GlobalKind::Alias(unset) })
            }
        };
        let pointer = module.types.ptr(
            u32::try_from(space)
                .ok()
                .filter(|space| space >> 24 == 0)
                .ok_or(malformed!("an address space is too large"))?,
        );
        let mut global = Global::new(name, module.constants.new_address(pointer), ty.ty, kind);
        let had_comdat = self.apply(&mut global, &common)?;
        memory::push(&mut tables.values, Slot::new(global.address(), Typed { ty: pointer, shape: ty.shape.pointer() }));
        let id = module.add_global(global);
        memory::push(&mut self.held, common.held);
        self.implicit_comdats.extend((had_comdat && matches!(code, code::VARIABLE | code::FUNCTION)).then_some(id));
        self.definitions.extend(common.has_body.then_some((id, ty)));
        Ok(())
    }

    /// Says whether the global has the comdat of its own name that its linkage once implied.
    fn apply(&self, global: &mut Global, common: &Common) -> Read<bool> {
        let (linkage, old_storage, had_comdat) = linkage(common.linkage)?;
        global.linkage = linkage;
        if !linkage.is_local() {
            global.visibility = Visibility::from_code(common.visibility).unwrap_or_default();
            global.dll_storage = common.dll_storage.map_or(old_storage, DllStorage::from_code);
        }
        global.thread_local = (common.thread_local != 0)
            .then(|| ThreadLocal::from_code(common.thread_local).unwrap_or(ThreadLocal::GeneralDynamic));
        global.unnamed_addr = UnnamedAddr::from_code(common.unnamed_addr);
        global.dso_local = common.dso_local == 1 || global.is_implicitly_dso_local();
        global.align = alignment(common.align)?;
        global.section = optional_entry(&self.sections, common.section)?.copied().unwrap_or_default();
        global.comdat = optional_entry(&self.comdats, common.comdat.unwrap_or(0))?.copied();
        global.partition = common.partition;
        Ok(had_comdat && common.comdat.is_none())
    }

    fn variable(
        &self,
        module: &Module,
        tables: &Tables<'_>,
        is_constant: bool,
        fields: &mut Fields<'_>,
        common: &mut Common,
    ) -> Read<GlobalKind> {
        (common.held[0], common.linkage, common.align, common.section) =
            (fields.next()?, fields.next()?, fields.next()?, fields.next()?);
        (common.visibility, common.thread_local, common.unnamed_addr) =
            (fields.or_zero(), fields.or_zero(), fields.or_zero());
        let externally_initialized = fields.or_zero() != 0;
        (common.dll_storage, common.comdat) = (fields.optional(), fields.optional());
        let attrs = tables.attribute_list(fields.or_zero()).function;
        (common.dso_local, common.partition) = (fields.or_zero(), self.name(module, tables, fields)?);
        let (sanitizers, code_model) =
            (Sanitizers::from_bits_truncate(fields.or_zero() as u8), CodeModel::from_code(fields.or_zero()));
        Ok(GlobalKind::Variable(Variable {
            initializer: None,
            is_constant,
            externally_initialized,
            code_model,
            sanitizers,
            attrs,
        }))
    }

    fn function(
        &self,
        module: &Module,
        tables: &Tables<'_>,
        ty: Typed,
        fields: &mut Fields<'_>,
        common: &mut Common,
    ) -> Read<(u64, GlobalKind)> {
        let (_, params, _) =
            module.types.function_parts(ty.ty).ok_or(malformed!("a function does not have a function type"))?;
        let convention = CallingConvention(fields.next()? as u32 & CallingConvention::MAX);
        (common.has_body, common.linkage) = (fields.next()? == 0, fields.next()?);
        let mut attrs = tables.attribute_list(fields.next()?);
        if tables.types.has_typed_pointers {
            // An interrupt handler's frame was passed by value without saying so.
            if convention == CallingConvention::X86_INTR
                && !params.is_empty()
                && !module.attrs[attrs.param(0)].has(AttrKind::ByVal)
            {
                attrs.set_param(
                    0,
                    module.attrs.with(
                        attrs.param(0),
                        [Attribute::Type(AttrKind::ByVal, TypeId::VOID)],
                        &module.strings,
                    ),
                );
            }
            let shapes: Vec<_> = (1..=params.len()).map(|position| tables.types.child(ty.shape, position)).collect();
            add_pointee_types(module, &tables.types, &mut attrs, &shapes, &[])?;
        }
        irloom_llvm_upgrade::drop_unsuitable_attributes(module, &mut attrs, module.types.children(ty.ty));
        (common.align, common.section, common.visibility) = (fields.next()?, fields.next()?, fields.next()?);
        let gc = optional_entry(&self.collectors, fields.or_zero())?.copied().unwrap_or_default();
        (common.unnamed_addr, common.held[2], common.dll_storage, common.comdat) =
            (fields.or_zero(), fields.or_zero(), fields.optional(), fields.optional());
        (common.held[1], common.held[0], common.dso_local) = (fields.or_zero(), fields.or_zero(), fields.or_zero());
        let space = fields.optional().unwrap_or(module.data_layout.program_space.into());
        common.partition = self.name(module, tables, fields)?;
        Ok((space, GlobalKind::Function(Function { convention, attrs, gc, ..Function::default() })))
    }

    /// Before LLVM 5, the names were in a block of their own.
    pub fn read_names(&self, module: &mut Module, block: Block<'_>) -> Result<(), Failure> {
        if self.has_string_table {
            return Ok(());
        }
        each_record(block, &mut Vec::new(), |code, fields, _| {
            let mut fields = Fields(fields);
            let number = fields.take(if code == name::FUNCTION { 2 } else { 1 })?[0] as usize;
            if matches!(code, name::VALUE | name::FUNCTION) {
                let global = Some(number)
                    .filter(|&number| number < module.globals().len())
                    .ok_or(malformed!("a name is for a global that is not defined"))?;
                module.rename_global(GlobalId::new(global), module.strings.intern(as_name(&bytes(fields.0))?));
            }
            Ok(())
        })
    }

    /// Gives the globals their constants, now that those are read.
    pub fn finish(&mut self, module: &mut Module, values: &[Slot]) -> Read<()> {
        let constant = |number| -> Read<Option<ConstId>> {
            Ok(optional_entry(values, number)?.and_then(|slot| slot.value.as_constant()))
        };
        for (global, &[first, prefix, prologue]) in module.globals_mut().zip(&self.held) {
            match &mut global.kind {
                GlobalKind::Variable(variable) => variable.initializer = constant(first)?,
                GlobalKind::Function(function) => {
                    (function.personality, function.prefix, function.prologue) =
                        (constant(first)?, constant(prefix)?, constant(prologue)?)
                }
                GlobalKind::Alias(target) | GlobalKind::IFunc(target) => *target = constant(first)?.unwrap_or(*target),
            }
        }
        if !matches!(
            module.triple.object_format(),
            ObjectFormat::MachO | ObjectFormat::Xcoff | ObjectFormat::DxContainer
        ) {
            for &id in &self.implicit_comdats {
                let name = module[id].name();
                module[id].comdat = (!name.is_empty()).then(|| self.comdats_by_name.get_or_add(module, name));
            }
        }
        Ok(())
    }
}
