//! Attributes and attribute groups.

use super::output::Groups;
use super::parser::{Parse, Parser};
use irloom_llvm_ir::attribute::{
    ALLOC_KINDS, Access, AllocSize, CaptureParts, Captures, FP_CLASSES, Location, Memory, Payload, Positions,
    VScaleRange,
};
use irloom_llvm_ir::{AttrKind, AttrSetId, Attribute, StringId, TypeId};
use irloom_llvm_upgrade::{OldAttribute, OldForm};

/// The value of `word` in a table of keywords.
fn look_up<T: Copy>(table: &[(&str, T)], word: &[u8]) -> Option<T> {
    table.iter().find(|row| row.0.as_bytes() == word).map(|row| row.1)
}

impl Parser<'_> {
    /// The attributes of a parameter or a result. For a parameter, its type must be the last that was read.
    #[inline(always)]
    pub fn value_attributes(&mut self, position: Positions) -> Parse<AttrSetId> {
        if matches!(self.peek(), b'a'..=b'z' | b'"') {
            self.some_value_attributes(position)
        } else {
            Ok(AttrSetId::EMPTY)
        }
    }

    #[inline(never)]
    fn some_value_attributes(&mut self, position: Positions) -> Parse<AttrSetId> {
        let (attrs, strings, pointee) = (&self.module.attrs, &self.module.strings, self.pointee);
        let (mut set, mut others) = (AttrSetId::EMPTY, Vec::new());
        while let Some(attribute) = self.attribute(position, pointee, false)? {
            let step = match attribute {
                Attribute::Flag(kind) => (set, kind, 0),
                Attribute::Int(kind, number) => (set, kind, number),
                Attribute::Type(kind, ty) => (set, kind, ty.as_u32().into()),
                _ => {
                    others.push(attribute);
                    continue;
                }
            };
            set = *self.memory.attribute_steps.entry(step).or_insert_with(|| attrs.with(set, [attribute], strings));
        }
        self.pointee = pointee;
        Ok(if others.is_empty() { set } else { attrs.with(set, others, strings) })
    }

    /// The attributes and groups of a function, a call or a variable.
    #[inline(always)]
    pub fn function_attributes(&mut self, groups: &mut Groups) -> Parse<AttrSetId> {
        while self.at_group() {
            groups.push(self.number_after_sigil()?);
        }
        if matches!(self.peek(), b'a'..=b'z' | b'"') {
            self.listed_attributes(Some(groups))
        } else {
            Ok(AttrSetId::EMPTY)
        }
    }

    #[inline(always)]
    fn at_group(&self) -> bool {
        self.peek() == b'#' && self.peek_second().is_ascii_digit()
    }

    /// Without `groups`, these are the contents of a group.
    fn listed_attributes(&mut self, mut groups: Option<&mut Groups>) -> Parse<AttrSetId> {
        let (mut attributes, mut memory) = (smallvec::SmallVec::<[_; 8]>::new(), None);
        loop {
            if let Some(groups) = groups.as_mut().filter(|_| self.at_group()) {
                groups.push(self.number_after_sigil()?);
            } else if let Some(limit) =
                self.eat_keyword(|word| OldAttribute::from_keyword(word).map(OldAttribute::memory))
            {
                memory = Some(limit.0 & memory.unwrap_or(u64::MAX));
            } else if self.at_word("address_safety") {
                self.old_form(self.pos, OldForm::AddressSafety)?;
                self.expect_word("address_safety")
                    .map(|()| attributes.push(Attribute::Flag(AttrKind::SanitizeAddress)))?;
            } else if let Some(attribute) = self.attribute(Positions::FUNCTION, TypeId::VOID, groups.is_none())? {
                attributes.push(attribute);
            } else {
                attributes.extend(memory.map(|memory| Attribute::Int(AttrKind::Memory, memory)));
                let (attrs, strings) = (&self.module.attrs, &self.module.strings);
                return Ok(if attributes.is_empty() {
                    AttrSetId::EMPTY
                } else {
                    attrs.intern(attributes.into_iter().filter(is_meaningful), strings)
                });
            }
        }
    }

    pub fn attribute_group(&mut self) -> Parse<()> {
        let at = self.pos;
        self.expect_word("attributes")?;
        if !self.at_group() {
            return self.expected("the number of a group, such as `#0`");
        }
        let number = self.number_after_sigil()?;
        self.expect(b'=')?;
        self.expect(b'{')?;
        let set = self.listed_attributes(None)?;
        if !self.eat(b'}') {
            return self.expected("an attribute or `}`");
        } else if set.is_empty() {
            return self.fail(at, "syntax", "a group needs at least one attribute");
        }
        self.out.groups.push((number, set));
        Ok(())
    }

    /// The attribute here, if there is one.
    #[inline(always)]
    fn attribute(&mut self, position: Positions, pointee: TypeId, in_group: bool) -> Parse<Option<Attribute>> {
        let at = self.pos;
        if !self.peek().is_ascii_lowercase() {
            return if self.peek() == b'"' && self.label_end().is_none() {
                self.string_attribute().map(Some)
            } else {
                Ok(None)
            };
        }
        let Some(kind) = self.eat_keyword(AttrKind::from_keyword) else {
            // LLVM takes this one at a result too, and leaves that to its verifier.
            let is_old_capture = position != Positions::FUNCTION && self.eat_word("nocapture");
            return Ok(is_old_capture.then_some(Attribute::Int(AttrKind::Captures, 0)));
        };
        // A function's alignment may stand among its attributes.
        if !kind.positions().contains(position) && (kind, position) != (AttrKind::Alignment, Positions::FUNCTION) {
            self.misplaced(at, kind, position);
        }
        match kind.payload() {
            Payload::Flag => Ok(Some(Attribute::Flag(kind))),
            _ => self.attribute_with_payload(kind, pointee, in_group).map(Some),
        }
    }

    #[cold]
    fn misplaced(&mut self, at: usize, kind: AttrKind, position: Positions) {
        let place = match position {
            Positions::FUNCTION => "a function",
            Positions::PARAM => "a parameter",
            _ => "a result",
        };
        self.report(at, "attribute-position", format_args!("`{kind}` is not an attribute of {place}"));
    }

    fn string_attribute(&mut self) -> Parse<Attribute> {
        let key = self.string_id()?;
        Ok(Attribute::String(key, if self.eat(b'=') { self.string_id()? } else { StringId::EMPTY }))
    }

    fn attribute_with_payload(&mut self, kind: AttrKind, pointee: TypeId, in_group: bool) -> Parse<Attribute> {
        let number = match kind {
            AttrKind::Alignment | AttrKind::StackAlignment if in_group => {
                self.expect(b'=').and_then(|()| self.alignment())?.bytes()
            }
            AttrKind::Alignment if self.peek() != b'(' => self.alignment()?.bytes(),
            AttrKind::Alignment | AttrKind::StackAlignment => self.parenthesised(Self::alignment)?.bytes(),
            AttrKind::Dereferenceable | AttrKind::DereferenceableOrNull => {
                self.parenthesised(|this| this.integer_between(1, u64::MAX.into()))? as u64
            }
            AttrKind::UWTable if self.peek() != b'(' => 2,
            AttrKind::UWTable => self.parenthesised(|this| {
                this.keyword("`sync` or `async`", |word| look_up(&[("sync", 1), ("async", 2)], word))
            })?,
            AttrKind::AllocSize => {
                let (at, (size, count)) = (self.pos, self.one_or_two_numbers()?);
                if count == Some(size) {
                    return self.fail(at, "attribute-value", "`allocsize` cannot name one parameter twice");
                }
                AllocSize { size, count }.encode()
            }
            AttrKind::VScaleRange => {
                self.one_or_two_numbers().map(|(min, max)| VScaleRange { min, max: max.unwrap_or(min) })?.encode()
            }
            AttrKind::AllocKind => self.parenthesised(Self::alloc_kind)?,
            AttrKind::Memory => self.memory_effects()?.0,
            AttrKind::Captures => self.captures()?.encode(),
            AttrKind::NoFPClass => self.parenthesised(Self::float_classes)?,
            AttrKind::Range => return self.parenthesised(Self::range),
            AttrKind::Initializes => return self.initialized_ranges(),
            _ if self.peek() != b'(' && pointee != TypeId::VOID && !self.shared.options.strict => {
                return self.old_form(self.pos, OldForm::UntypedAttribute).map(|()| Attribute::Type(kind, pointee));
            }
            _ => return Ok(Attribute::Type(kind, self.parenthesised(Self::ty)?)),
        };
        Ok(Attribute::Int(kind, number))
    }

    fn one_or_two_numbers(&mut self) -> Parse<(u32, Option<u32>)> {
        self.parenthesised(|this| Ok((this.u32()?, if this.eat(b',') { Some(this.u32()?) } else { None })))
    }

    fn alloc_kind(&mut self) -> Parse<u64> {
        let (at, words) = (self.pos, self.string()?);
        words.split(|&byte| byte == b',').try_fold(0, |bits, word| match look_up(&ALLOC_KINDS, word) {
            Some(bit) => Ok(bits | bit),
            None => {
                self.fail(at, "attribute-value", format_args!("`{}` is not a kind of allocation", word.escape_ascii()))
            }
        })
    }

    fn memory_effects(&mut self) -> Parse<Memory> {
        let (mut memory, mut has_location) = (Memory::everywhere(Access::None), false);
        self.expect(b'(')?;
        loop {
            let at = self.pos;
            if let Some(location) =
                self.eat_keyword(|word| Location::from_keyword(word).filter(|&location| location != Location::Other))
            {
                self.expect(b':')?;
                memory = memory
                    .with(location, self.keyword("`none`, `read`, `write` or `readwrite`", Access::from_keyword)?);
                has_location = true;
            } else {
                memory = Memory::everywhere(
                    self.keyword("a location such as `argmem`, or an access such as `read`", Access::from_keyword)?,
                );
                if has_location {
                    return self.fail(
                        at,
                        "attribute-value",
                        "the access to all other memory comes before any location",
                    );
                }
            }
            if !self.eat(b',') {
                return self.expect(b')').map(|()| memory);
            }
        }
    }

    fn captures(&mut self) -> Parse<Captures> {
        // For each of "other" and "ret": the parts, and whether `none` was among them.
        let mut lists = vec![(CaptureParts::empty(), false)];
        self.expect(b'(')?;
        loop {
            let at = self.pos;
            if self.eat_word("ret") {
                self.expect(b':')?;
                lists.push((CaptureParts::empty(), false));
            }
            let lookup = |word: &[u8]| {
                look_up(&CaptureParts::KEYWORDS, word).or((word == b"none").then_some(CaptureParts::empty()))
            };
            let parts =
                self.keyword("`none`, `address`, `address_is_null`, `provenance` or `read_provenance`", lookup)?;
            let (count, last) = (lists.len(), lists.len() - 1);
            if count > 2 {
                return self.fail(at, "attribute-value", "`captures` has `ret:` twice");
            } else if lists[last].1 || (parts.is_empty() && !lists[last].0.is_empty()) {
                return self.fail(at, "attribute-value", "`none` cannot stand beside anything else");
            }
            lists[last] = (lists[last].0 | parts, parts.is_empty());
            if !self.eat(b',') {
                return self.expect(b')').map(|()| Captures { other: lists[0].0, result: lists[last].0 });
            }
        }
    }

    fn float_classes(&mut self) -> Parse<u64> {
        if self.at_number() {
            return self.integer_between(1, FP_CLASSES[0].1.into()).map(|bits| bits as u64);
        }
        let mut bits = 0;
        while bits == 0 || self.peek() != b')' {
            bits |=
                self.keyword("a class of floating-point numbers, such as `nan`", |word| look_up(&FP_CLASSES, word))?;
        }
        Ok(bits)
    }

    fn range(&mut self) -> Parse<Attribute> {
        let (constants, types) = (&self.module.constants, &self.module.types);
        let (at, ty) = (self.pos, self.ty()?);
        let Some(bits) = types.int_bits(ty) else { return Err(self.unsuitable(at, ty, "a range")) };
        let bound = |this: &mut Self| {
            let (at, value) = (this.pos, this.big_integer()?);
            let needed = if value < 0.into() { (-&value - 1u8).bits() + 1 } else { value.bits() };
            if needed > bits.into() {
                return this.fail(at, "out-of-range", format_args!("this number does not fit in `i{bits}`"));
            }
            Ok(constants.big_int(types, ty, value))
        };
        let lower = bound(self)?;
        self.expect(b',')?;
        let upper = bound(self)?;
        if lower == upper && !constants.is_zero(lower) {
            return self.fail(
                at,
                "attribute-value",
                "the bounds of a range can be equal only as `0, 0`, the empty range",
            );
        }
        Ok(Attribute::Range(lower, upper))
    }

    fn initialized_ranges(&mut self) -> Parse<Attribute> {
        let (at, mut ranges) = (self.pos, Vec::new());
        self.list(*b"()", |this| this.signed_pair().map(|range| ranges.push(range)))?;
        if ranges.is_empty() || !ranges.iter().flat_map(|&(start, end)| [start, end]).is_sorted_by(|a, b| a < b) {
            return self.fail(
                at,
                "attribute-value",
                "`initializes` needs ranges that are not empty, ascend and do not touch",
            );
        }
        Ok(Attribute::Initializes(ranges.into()))
    }
}

/// LLVM reads these with the number zero as no attribute at all.
fn is_meaningful(attribute: &Attribute) -> bool {
    !matches!(attribute, Attribute::Int(AttrKind::VScaleRange | AttrKind::AllocSize, 0))
}
