//! The tables at the start of a module: types, attributes and globals.

use super::constants::push_range;
use super::plan::{Plan, attributes_of, groups_of};
use super::text_record;
use crate::bitstream::{Op, Stream};
use crate::codes::{MEMORY_VERSION, SIMPLE_TYPES, attribute, attribute_form as form, block, module as code, ty};
use irloom_base::parallel;
use irloom_llvm_ir::{AttrKind, Attribute, ConstId, Global, GlobalKind, SecondaryMap, StringId, Type};

/// How many globals are worth one thread's turn.
const BATCH: usize = 8192;

/// The names of globals, comdats and partitions, one after another.
#[derive(Default)]
pub struct StringTable {
    pub bytes: Vec<u8>,
    /// Where each name ends, or else zero. A comdat nearly always has the name of a global.
    ends: SecondaryMap<StringId, u64>,
}

impl StringTable {
    /// The offset and the length.
    pub fn add(&mut self, plan: &Plan<'_>, name: StringId) -> [u64; 2] {
        let text = &plan.module.strings[name];
        if self.ends[name] == 0 && !text.is_empty() {
            self.bytes.extend_from_slice(text);
            self.ends[name] = self.bytes.len() as u64;
        }
        self.place(plan, name)
    }

    /// The same, for a name that has been added.
    fn place(&self, plan: &Plan<'_>, name: StringId) -> [u64; 2] {
        let length = plan.module.strings[name].len() as u64;
        [self.ends[name] - length, length]
    }
}

pub fn write_types(plan: &Plan<'_>, stream: &mut Stream) {
    let (module, mut fields) = (plan.module, Vec::new());
    stream.block(block::TYPES, 3, |stream| {
        const NAME: &[Op] = &[Op::Literal(ty::NAME as u64), Op::Array, Op::Fixed(8)];
        let name_abbreviation = stream.define(NAME);
        stream.record(ty::COUNT, &[plan.types.items.len() as u64]);
        for &id in &plan.types.items {
            let mut name = |name: StringId| {
                let letters = &module.strings[name];
                (!letters.is_empty()).then(|| stream.record_as([(name_abbreviation, NAME)], ty::NAME, letters));
            };
            let (code, before, after): (_, &[u64], &[u32]) = match &module.types[id] {
                &Type::Int(bits) => (ty::INT, &[bits.into()], &[]),
                &Type::Ptr(space) => (ty::POINTER, &[space.into()], &[]),
                &Type::Array { len, .. } => (ty::ARRAY, &[len], &[]),
                &Type::Vector { len, scalable, .. } => (ty::VECTOR, &[len.into()], if scalable { &[1] } else { &[] }),
                &Type::Function { variadic, .. } => (ty::FUNCTION, &[variadic.into()], &[]),
                Type::Struct(body) => (ty::STRUCT, &[body.packed.into()], &[]),
                Type::Target(target) => {
                    name(target.name);
                    (ty::TARGET, &[target.types.len() as u64], &target.integers)
                }
                _ if let Some(named) = module.types.named(id) => {
                    name(named.name);
                    (
                        if named.body().is_some() { ty::NAMED_STRUCT } else { ty::OPAQUE },
                        &[named.body().is_some_and(|body| body.packed).into()],
                        &[],
                    )
                }
                _ => (SIMPLE_TYPES.iter().find(|row| row.1 == id).map_or(ty::VOID, |row| row.0), &[], &[]),
            };
            fields.clear();
            fields.extend(
                before
                    .iter()
                    .copied()
                    .chain(module.types.children(id).map(|child| plan.ty(child)))
                    .chain(after.iter().map(|&field| field.into())),
            );
            stream.record(code, &fields);
        }
    });
}

/// A NUL ends each string of an attribute's record, and what came after it would be read as other attributes.
pub fn check_attributes(plan: &Plan<'_>) -> Result<(), irloom_base::Report> {
    let (attrs, strings) = (&plan.module.attrs, &plan.module.strings);
    for attribute in plan.groups.items.iter().flat_map(|&(_, set)| attrs[set].attributes()) {
        if let Attribute::String(key, value) = *attribute
            && (strings[key].contains(&0) || strings[value].contains(&0))
        {
            let key = strings[key].escape_ascii();
            let message = format!("the attribute \"{key}\" holds a NUL byte, which bitcode cannot express");
            return Err(irloom_base::Diagnostic::error("nul-in-attribute", message).into());
        }
    }
    Ok(())
}

pub fn write_attributes(plan: &Plan<'_>, stream: &mut Stream) {
    if plan.lists.items.is_empty() {
        return;
    }
    let mut fields = Vec::new();
    stream.block(block::ATTRIBUTE_GROUPS, 2, |stream| {
        for (&(position, set), number) in plan.groups.items.iter().zip(1..) {
            fields.splice(.., [number, position.into()]);
            plan.module.attrs[set]
                .attributes()
                .iter()
                .for_each(|attribute| push_attribute(plan, attribute, &mut fields));
            stream.record(attribute::GROUP, &fields);
        }
    });
    stream.block(block::ATTRIBUTES, 2, |stream| {
        for list in &plan.lists.items {
            fields.splice(.., groups_of(list).map(|group| plan.groups.optional(&group)));
            stream.record(attribute::LIST, &fields);
        }
    });
}

fn push_attribute(plan: &Plan<'_>, attribute: &Attribute, fields: &mut Vec<u64>) {
    let (module, kind) = (plan.module, attribute.kind().map_or(0, |kind| kind as u64));
    match *attribute {
        Attribute::Flag(_) => fields.extend([form::FLAG.into(), kind]),
        Attribute::Int(which, number) => {
            fields.extend([form::INT.into(), kind, number | if which == AttrKind::Memory { MEMORY_VERSION } else { 0 }])
        }
        Attribute::Type(_, ty) => fields.extend([form::TYPE.into(), kind, plan.ty(ty)]),
        Attribute::String(key, value) => {
            fields.push(if value.is_empty() { form::KEY } else { form::KEY_AND_VALUE }.into());
            for text in [Some(key), Some(value).filter(|value| !value.is_empty())].into_iter().flatten() {
                fields.extend(module.strings[text].iter().map(|&byte| u64::from(byte)).chain([0]));
            }
        }
        Attribute::Range(lower, upper) => {
            let bits = module.types.int_bits(module.constants[lower].ty).unwrap_or(64);
            fields.extend([form::RANGE.into(), kind, bits.into()]);
            push_range(fields, bits, [lower, upper].map(|bound| module.constants.as_signed(bound).unwrap_or_default()));
        }
        Attribute::Initializes(ref ranges) => {
            fields.extend([form::RANGES.into(), kind, ranges.len() as u64, 64]);
            ranges.iter().for_each(|&(start, end)| push_range(fields, 64, [start.into(), end.into()]));
        }
    }
}

/// The target, the comdats and the globals.
pub fn write_globals(plan: &Plan<'_>, stream: &mut Stream, names: &mut StringTable) {
    let module = plan.module;
    let settings = [
        (code::TRIPLE, &module.triple.text[..]),
        (code::DATA_LAYOUT, module.data_layout.text().as_bytes()),
        (code::ASM, &module.inline_asm),
    ];
    let sections = plan.sections.items.iter().map(|&name| (code::SECTION, &module.strings[name]));
    let collectors = plan.collectors.items.iter().map(|&name| (code::GC, &module.strings[name]));
    let source = module
        .source_filename
        .as_deref()
        .filter(|_| !super::summary::is_combined(module))
        .map(|name| (code::SOURCE_FILENAME, name));
    for (code, text) in
        settings.into_iter().filter(|setting| !setting.1.is_empty()).chain(sections).chain(collectors).chain(source)
    {
        text_record(stream, code, &[], text);
    }
    for &comdat in &plan.comdats.items {
        let [offset, length] = names.add(plan, module.comdats[comdat].name);
        stream.record(code::COMDAT, &[offset, length, module.comdats[comdat].selection as u64]);
    }
    // Most fields of a global are zero or nearly so.
    const GLOBAL: &[Op] = &[Op::Fixed(5), Op::Vbr(8), Op::Vbr(6), Op::Vbr(6), Op::Array, Op::Vbr(3)];
    let abbreviation = stream.define(GLOBAL);
    for (_, global) in module.globals() {
        [global.partition, global.name()].into_iter().for_each(|name| _ = names.add(plan, name));
    }
    let (count, names) = (module.globals().len(), &*names);
    let parts = parallel::map((0..count).step_by(BATCH), Vec::new, |fields, start| {
        let mut part = Stream::within(super::MODULE_WIDTH);
        for (_, global) in module.batch(start..count.min(start + BATCH)) {
            fields.clear();
            let code = global_record(plan, global, names, fields);
            part.record_as([(abbreviation, GLOBAL)], code, fields);
        }
        part
    });
    parts.iter().for_each(|part| stream.append(part));
}

fn global_record(plan: &Plan<'_>, global: &Global, names: &StringTable, fields: &mut Vec<u64>) -> u32 {
    let optional =
        |constant: Option<ConstId>| constant.and_then(|constant| plan.value(constant)).map_or(0, |number| number + 1);
    let (linkage, visibility, dso_local) =
        (global.linkage as u64, global.visibility as u64, u64::from(global.dso_local));
    let (dll_storage, thread_local) =
        (global.dll_storage.map_or(0, |storage| storage as u64), global.thread_local.map_or(0, |model| model as u64));
    let (unnamed_addr, align) = (
        global.unnamed_addr.map_or(0, |scope| scope as u64),
        global.align.map_or(0, |align| u64::from(align.log2()) + 1),
    );
    let (section, comdat) =
        (plan.sections.optional(&global.section), global.comdat.map_or(0, |comdat| plan.comdats.optional(&comdat)));
    let (space, attrs) = (u64::from(plan.module.address_space(global)), plan.lists.optional(&attributes_of(global)));
    let partition = names.place(plan, global.partition);
    fields.extend(names.place(plan, global.name()));
    fields.push(plan.ty(global.value_type));
    match &global.kind {
        GlobalKind::Variable(variable) => {
            fields.extend([
                space << 2 | 2 | u64::from(variable.is_constant),
                optional(variable.initializer),
                linkage,
                align,
                section,
                visibility,
            ]);
            fields.extend([
                thread_local,
                unnamed_addr,
                variable.externally_initialized.into(),
                dll_storage,
                comdat,
                attrs,
                dso_local,
            ]);
            fields.extend([
                partition[0],
                partition[1],
                variable.sanitizers.bits().into(),
                variable.code_model.map_or(0, |model| model as u64),
            ]);
            code::VARIABLE
        }
        GlobalKind::Function(function) => {
            fields.extend([
                function.convention.0.into(),
                function.body.is_none().into(),
                linkage,
                attrs,
                align,
                section,
                visibility,
            ]);
            fields.extend([
                plan.collectors.optional(&function.gc),
                unnamed_addr,
                optional(function.prologue),
                dll_storage,
                comdat,
            ]);
            fields.extend([
                optional(function.prefix),
                optional(function.personality),
                dso_local,
                space,
                partition[0],
                partition[1],
            ]);
            code::FUNCTION
        }
        &GlobalKind::Alias(target) => {
            fields.extend([
                space,
                optional(Some(target)) - 1,
                linkage,
                visibility,
                dll_storage,
                thread_local,
                unnamed_addr,
                dso_local,
                partition[0],
                partition[1],
            ]);
            code::ALIAS
        }
        &GlobalKind::IFunc(resolver) => {
            fields.extend([
                space,
                optional(Some(resolver)) - 1,
                linkage,
                visibility,
                dso_local,
                partition[0],
                partition[1],
            ]);
            code::IFUNC
        }
    }
}
