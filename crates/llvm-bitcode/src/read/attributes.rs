//! Groups and lists of attributes.

use super::fields::{Fields, Read};
use super::types::{Shape, TypeTable};
use crate::bitstream::{Block, malformed, unknown};
use crate::codes::{MEMORY_VERSION, attribute as code, attribute_form as form};
use crate::file::{Failure, each_record};
use irloom_base::limits;
use irloom_llvm_ir::attribute::{Access, Location, Memory, Payload};
use irloom_llvm_ir::{Align, AttrKind, AttrList, AttrSetId, Attribute, Module, StringId, TypeId};
use irloom_llvm_upgrade::OldAttribute;
use rustc_hash::FxHashMap;

/// The position of the function as a whole. The result's is zero, and the parameters follow.
const FUNCTION: u32 = u32::MAX;

/// No real function has more parameters, and a list is as long as its last position.
const MOST_POSITIONS: u32 = 1 << 16;

// The codes of kinds that are gone.
const NO_CAPTURE: u64 = 11;
const OLD_MEMORY: [(u64, OldAttribute); 6] = [
    (AttrKind::ReadNone as u64, OldAttribute::ReadNone),
    (AttrKind::ReadOnly as u64, OldAttribute::ReadOnly),
    (AttrKind::WriteOnly as u64, OldAttribute::WriteOnly),
    (45, OldAttribute::ArgMemOnly),
    (49, OldAttribute::InaccessibleMemOnly),
    (50, OldAttribute::InaccessibleMemOrArgMemOnly),
];

/// Before LLVM 3.3 the attributes at a position were one mask: the first bit of each run of kinds, and their codes.
const OLD_BITS: [(u32, &[u64]); 3] = [
    (0, &[34, 24, 17, 5, 29, 18, 9, 3, 8, 20, 21, 14, 2, 19, 26, 27]),
    (32, &[11, 16, 13, 7, 4]),
    (40, &[23, 33, 15, 30, 6, 12, 28, 31, 32, 10, 22, 36]),
];

#[derive(Default)]
pub struct AttributeTable {
    groups: FxHashMap<u64, (u32, AttrSetId)>,
    pub lists: Vec<AttrList>,
}

/// The attributes of one position, as they are read.
struct Builder {
    position: u32,
    attributes: Vec<Attribute>,
    memory: Option<u64>,
}

impl Builder {
    fn new(position: u64) -> Read<Self> {
        let position =
            u32::try_from(position).ok().filter(|&position| position < MOST_POSITIONS || position == FUNCTION);
        Ok(Self {
            position: position.ok_or(malformed!("attributes are for an impossible position"))?,
            attributes: Vec::new(),
            memory: None,
        })
    }

    /// A kind with nothing after it. The type of one that needs it is `void` until a pointer supplies it.
    fn flag(&mut self, code: u64) -> Read<()> {
        if let Some((_, old)) = OLD_MEMORY.iter().find(|row| row.0 == code && self.position == FUNCTION) {
            self.memory = Some(self.memory.unwrap_or(u64::MAX) & old.memory().0);
            return Ok(());
        }
        self.attributes.push(match AttrKind::from_code(code) {
            None if code == NO_CAPTURE => Attribute::Int(AttrKind::Captures, 0),
            None => return Err(unknown!("attribute", code)),
            Some(AttrKind::UWTable) => Attribute::Int(AttrKind::UWTable, 2),
            Some(kind) if kind.payload() == Payload::Type => Attribute::Type(kind, TypeId::VOID),
            Some(kind) => Attribute::Flag(with_payload(code, Payload::Flag).and(Ok(kind))?),
        });
        Ok(())
    }

    fn number(&mut self, kind: AttrKind, number: u64) -> Read<()> {
        let number = match kind {
            AttrKind::Memory if number < MEMORY_VERSION => {
                let rest = Memory(number).at(Location::Errno);
                Memory(number & 0x3f).with(Location::Other, rest).0
            }
            AttrKind::Memory => number & Memory::everywhere(Access::ReadWrite).0,
            AttrKind::Captures => number & 0xff,
            _ if number == 0 => return Ok(()),
            AttrKind::Alignment | AttrKind::StackAlignment => {
                Align::from_bytes(number).ok_or(malformed!("an alignment is no power of two"))?.bytes()
            }
            _ => number,
        };
        self.attributes.push(Attribute::Int(kind, number));
        Ok(())
    }

    fn finish(self, module: &Module) -> (u32, AttrSetId) {
        let memory = self.memory.map(|memory| Attribute::Int(AttrKind::Memory, memory));
        (self.position, module.attrs.intern(self.attributes.into_iter().chain(memory), &module.strings))
    }
}

fn with_payload(code: u64, payload: Payload) -> Read<AttrKind> {
    let kind = AttrKind::from_code(code).ok_or(unknown!("attribute", code))?;
    if kind.payload() == payload { Ok(kind) } else { Err(unknown!("form of attribute", code)) }
}

impl AttributeTable {
    pub fn read(&mut self, module: &Module, types: &TypeTable, block: Block<'_>) -> Result<(), Failure> {
        each_record(block, &mut Vec::with_capacity(256), |code, fields, _| {
            let sets: Vec<_> = match code {
                code::GROUP => {
                    return read_group(module, types, Fields(fields))
                        .map(|(id, group)| _ = self.groups.insert(id, group));
                }
                code::LIST => fields.iter().filter_map(|id| self.groups.get(id).copied()).collect(),
                code::OLD_LIST => fields
                    .as_chunks()
                    .0
                    .iter()
                    .map(|&[position, mask]| old_set(module, position, mask))
                    .collect::<Read<_>>()?,
                _ => return Err(unknown!("attribute record", code)),
            };
            let (mut function, mut values) = (AttrSetId::EMPTY, vec![AttrSetId::EMPTY]);
            for (position, set) in sets {
                values.resize(values.len().max(position.wrapping_add(1) as usize), AttrSetId::EMPTY);
                let slot = values.get_mut(position as usize).unwrap_or(&mut function);
                *slot = if slot.is_empty() {
                    set
                } else {
                    module.attrs.with(*slot, module.attrs[set].attributes().iter().cloned(), &module.strings)
                };
            }
            self.lists.push(AttrList::new(function, values[0], &values[1..]));
            Ok(())
        })
    }
}

fn read_group(module: &Module, types: &TypeTable, mut fields: Fields<'_>) -> Read<(u64, (u32, AttrSetId))> {
    let (id, mut set) = (fields.next()?, Builder::new(fields.next()?)?);
    while let Some(form) = fields.optional() {
        let attribute = match u32::try_from(form).unwrap_or(u32::MAX) {
            form::FLAG | form::MISSING_TYPE => {
                set.flag(fields.next()?)?;
                continue;
            }
            form::INT => {
                set.number(with_payload(fields.next()?, Payload::Int)?, fields.next()?)?;
                continue;
            }
            form::KEY => Attribute::String(module.strings.intern(fields.c_string()?), StringId::EMPTY),
            form::KEY_AND_VALUE => {
                Attribute::String(module.strings.intern(fields.c_string()?), module.strings.intern(fields.c_string()?))
            }
            form::TYPE => Attribute::Type(with_payload(fields.next()?, Payload::Type)?, types.next(&mut fields)?.ty),
            form::RANGE => {
                with_payload(fields.next()?, Payload::Range)?;
                let bits = Some(fields.next()?)
                    .filter(|bits| (1..=limits::INTEGER_BITS.into()).contains(bits))
                    .ok_or(malformed!("a range has an impossible width"))?;
                let [lower, upper] = fields
                    .range(bits)?
                    .map(|bound| module.constants.big_int(&module.types, module.types.int(bits as u32), bound));
                Attribute::Range(lower, upper)
            }
            form::RANGES => {
                with_payload(fields.next()?, Payload::Ranges)?;
                let (count, bits) = (fields.next()?, fields.next()?);
                let range = |_| {
                    fields
                        .range(bits.min(64))
                        .map(|bounds| bounds.map(|bound| i64::try_from(bound).unwrap_or(0)).into())
                };
                Attribute::Initializes((0..count).map(range).collect::<Read<_>>()?)
            }
            _ => return Err(unknown!("form of attribute", form)),
        };
        set.attributes.push(attribute);
    }
    Ok((id, set.finish(module)))
}

fn old_set(module: &Module, position: u64, mask: u64) -> Read<(u32, AttrSetId)> {
    let mut set = Builder::new(position)?;
    for (first, codes) in OLD_BITS {
        for (_, &code) in codes.iter().enumerate().filter(|&(bit, _)| mask >> first >> bit & 1 == 1) {
            // LLVM reads this bit as the kind of table numbered one.
            if code == AttrKind::UWTable as u64 { set.number(AttrKind::UWTable, 1)? } else { set.flag(code)? }
        }
    }
    set.number(AttrKind::Alignment, mask >> 16 & 0xffff)?;
    set.number(AttrKind::StackAlignment, 1 << (mask >> 37 & 7) >> 1)?;
    Ok(set.finish(module))
}

/// Gives `byval` and its like the types that their pointers point to, and `elementtype` to those of `indirect`.
pub fn add_pointee_types(
    module: &Module,
    types: &TypeTable,
    list: &mut AttrList,
    params: &[Shape],
    indirect: &[usize],
) -> Read<()> {
    for (position, &shape) in params.iter().enumerate() {
        let set = &module.attrs[list.param(position)];
        let untyped = set.attributes().iter().filter_map(|attribute| {
            if let Attribute::Type(kind, TypeId::VOID) = *attribute { Some(kind) } else { None }
        });
        let needed = (indirect.contains(&position) && !set.has(AttrKind::ElementType)).then_some(AttrKind::ElementType);
        let typed: Vec<_> = untyped
            .chain(needed)
            .map(|kind| Ok(Attribute::Type(kind, types.pointee(module, shape)?.ty)))
            .collect::<Read<_>>()?;
        if !typed.is_empty() {
            list.set_param(position, module.attrs.with(list.param(position), typed, &module.strings));
        }
    }
    Ok(())
}
