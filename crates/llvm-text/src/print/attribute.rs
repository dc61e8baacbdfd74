//! Attributes.

use super::printer::{Kept, Printer};
use irloom_base::Emit;
use irloom_llvm_ir::attribute::{
    ALLOC_KINDS, Access, AllocSize, CaptureParts, Captures, FP_CLASSES, Location, Memory, VScaleRange,
};
use irloom_llvm_ir::{AttrKind, AttrSetId, Attribute, CallingConvention, EntityRef};

impl Printer<'_> {
    /// The attributes of a parameter or a result, each after a space.
    #[inline(always)]
    pub fn value_attributes(&mut self, set: AttrSetId) {
        if !set.is_empty() {
            self.kept(Kept::Attributes, set.index(), |this| {
                this.attributes(this.module.attrs[set].attributes().iter(), false)
            });
        }
    }

    /// ` #N`, unless the set is empty.
    #[inline]
    pub fn group_number(&mut self, set: AttrSetId) {
        if let Some(number) = self.numbering.groups.number(set) {
            self.put(" #");
            self.out.put_int(number);
        }
    }

    /// A calling convention other than C's, after a space.
    pub fn convention(&mut self, convention: CallingConvention) {
        match (convention.keyword(), convention.riscv_vls_bits()) {
            _ if convention == CallingConvention::C => {}
            (Some(keyword), _) => {
                self.put(" ");
                self.put(keyword);
                // LLVM leaves a second space after these two.
                self.put_if(matches!(convention, CallingConvention::AVR_INTR | CallingConvention::AVR_SIGNAL), " ");
            }
            (None, Some(bits)) => self.put(&format!(" riscv_vls_cc({bits})")),
            (None, None) => self.put(&format!(" cc{}", convention.0)),
        }
    }

    /// Each attribute after a space.
    pub fn attributes<'a>(&mut self, attributes: impl Iterator<Item = &'a Attribute>, in_group: bool) {
        for attribute in attributes {
            self.put(" ");
            self.put(attribute.kind().map_or("", AttrKind::keyword));
            match *attribute {
                Attribute::Flag(_) | Attribute::Int(AttrKind::UWTable, 2..) => {}
                Attribute::Int(kind @ (AttrKind::Alignment | AttrKind::StackAlignment), bytes)
                    if in_group || kind == AttrKind::Alignment =>
                {
                    self.put(if in_group { "=" } else { " " });
                    self.out.put_int(bytes);
                }
                Attribute::String(key, value) => {
                    self.quoted(key);
                    self.optional_string("=", value);
                }
                _ => {
                    self.put("(");
                    self.payload(attribute);
                    self.put(")");
                }
            }
        }
    }

    fn payload(&mut self, attribute: &Attribute) {
        match *attribute {
            Attribute::Type(_, ty) => self.ty(ty),
            Attribute::Range(lower, upper) => {
                let constants = &self.module.constants;
                self.ty(constants[lower].ty);
                let [lower, upper] = [lower, upper].map(|bound| constants.as_signed(bound).unwrap_or_default());
                self.put(&format!(" {lower}, {upper}"));
            }
            Attribute::Initializes(ref ranges) => {
                self.separated(", ", ranges, |this, (start, end)| this.put(&format!("({start}, {end})")))
            }
            Attribute::Int(AttrKind::UWTable, _) => self.put("sync"),
            Attribute::Int(AttrKind::Memory, number) => self.memory(Memory(number)),
            Attribute::Int(AttrKind::Captures, number) => self.captures(Captures::decode(number)),
            Attribute::Int(AttrKind::NoFPClass, bits) => _ = self.flag_names(" ", "", FP_CLASSES.into_iter(), bits),
            Attribute::Int(AttrKind::AllocKind, bits) => {
                self.put("\"");
                self.flag_names(",", "", ALLOC_KINDS.into_iter(), bits);
                self.put("\"");
            }
            Attribute::Int(AttrKind::AllocSize, number) => {
                let AllocSize { size, count } = AllocSize::decode(number);
                self.separated(",", [size].into_iter().chain(count), |this, position| this.out.put_int(position));
            }
            Attribute::Int(AttrKind::VScaleRange, number) => {
                let VScaleRange { min, max } = VScaleRange::decode(number);
                self.put(&format!("{min},{max}"));
            }
            Attribute::Int(_, number) => self.out.put_int(number),
            Attribute::Flag(_) | Attribute::String(..) => {}
        }
    }

    fn memory(&mut self, memory: Memory) {
        let rest = memory.at(Location::Other);
        let exceptions = Location::ALL.iter().copied().filter(|&location| memory.at(location) != rest);
        let shows_rest = rest != Access::None || exceptions.clone().next().is_none();
        self.separated(", ", shows_rest.then_some(Location::Other).into_iter().chain(exceptions), |this, location| {
            if location != Location::Other {
                this.put(location.keyword());
                this.put(": ");
            }
            this.put(memory.at(location).keyword());
        });
    }

    fn captures(&mut self, Captures { other, result }: Captures) {
        let lists = [("", other, !other.is_empty() || other == result), ("ret: ", result, other != result)];
        self.separated(", ", lists.into_iter().filter(|list| list.2), |this, (label, parts, _)| {
            this.put(label);
            this.put_if(parts.is_empty(), "none");
            this.flag_names(
                ", ",
                "",
                CaptureParts::KEYWORDS.into_iter().map(|(name, parts)| (name, parts.bits().into())),
                parts.bits().into(),
            );
        });
    }
}
