//! The directives that define and describe symbols.

use super::Assembler;
use super::fixups::{Fixup, Purpose};
use super::symbols::{Place, State, Symbol};
use crate::object::consts::{DATA, GLOBAL, LOCAL, SYMBOL_TYPES};
use crate::object::{STT_KERNEL, relocation};
use crate::syntax::{Cursor, Parsed, SymbolId, Value};

impl Assembler<'_> {
    pub(super) fn set(&mut self, may_change: bool, text: &mut Cursor) -> Parsed {
        let (start, name) = (text.at, text.name()?);
        text.expect(b',')?;
        self.assign(&name, start, may_change, text).map(|()| self.list_kept(&name))
    }

    /// Reads the name of a symbol that is being described.
    fn described(&mut self, text: &mut Cursor) -> Parsed<SymbolId> {
        let id = self.symbols.intern(&text.name()?);
        self.symbols[id].is_used = true;
        Ok(id)
    }

    pub(super) fn describe(&mut self, directive: &str, text: &mut Cursor, change: fn(&mut Symbol)) -> Parsed {
        self.each(text, |pass, text| {
            let (start, id) = (text.at, pass.described(text)?);
            change(&mut pass.symbols[id]);
            pass.list_directive(directive, text.since(start));
            Ok(())
        })
    }

    pub(super) fn symbol_type(&mut self, text: &mut Cursor) -> Parsed {
        let id = self.described(text)?;
        text.eat(b',');
        let quoted = !text.eat(b'@') && !text.eat(b'%') && !text.eat(b'#') && text.eat(b'"');
        let long = SYMBOL_TYPES.iter().position(|(_, long, _)| text.eat_word(long));
        let index = long.map_or_else(|| text.choice("a type of symbol", &SYMBOL_TYPES.map(|row| row.0)), Ok)?;
        // A type that says less does not replace one that says more.
        let kind = &mut self.symbols[id].kind;
        *kind = if *kind == STT_KERNEL { SYMBOL_TYPES[index].2 } else { SYMBOL_TYPES[index].2.max(*kind) };
        if SYMBOL_TYPES[index].0 == "gnu_unique_object" {
            self.symbols[id].binding = Some(object::elf::STB_GNU_UNIQUE.0);
        }
        if quoted { text.expect(b'"') } else { Ok(()) }
    }

    pub(super) fn symbol_size(&mut self, text: &mut Cursor) -> Parsed {
        let id = self.symbols.intern(&text.name()?);
        text.expect(b',')?;
        let (start, value) = (text.at, text.unfolded(&mut self.symbols)?);
        self.list_size(id, value);
        match self.symbols.number(value) {
            Ok(size) => self.symbols[id].size = size as u64,
            Err(_) => self.fixups.push(Fixup {
                place: self.here(),
                value,
                purpose: Purpose::Size(id),
                site: self.errors.site(text, start),
            }),
        }
        Ok(())
    }

    pub(super) fn common(&mut self, is_local: bool, text: &mut Cursor) -> Parsed {
        let (start, id) = (text.at, self.described(text)?);
        text.expect(b',')?;
        let size = text.bounded(&mut self.symbols, "the size", 0, 1 << 40)? as u64;
        let align =
            1 << if text.eat(b',') { text.bounded(&mut self.symbols, "the alignment's exponent", 0, 31)? } else { 0 };
        let (shared, symbol) = (State::Common { align, in_lds: false }, self.symbols[id]);
        if symbol.state != State::Undefined && (symbol.state, symbol.size) != (shared, size) {
            return self.redefined(id, start, text);
        }
        let is_local = is_local || symbol.binding == Some(LOCAL);
        let state = if is_local {
            State::Label(self.within(".bss", |pass| pass.reserve(size, align.into(), start, text))?)
        } else {
            shared
        };
        let binding = if is_local { Some(LOCAL) } else { symbol.binding.or(Some(GLOBAL)) };
        self.symbols[id].describe(state, binding, DATA, size);
        Ok(())
    }

    fn reserve(&mut self, size: u64, align: u64, start: usize, text: &mut Cursor) -> Parsed<Place> {
        let (here, section) = (self.here(), self.section());
        section.align = section.align.max(align);
        let offset = here.offset.next_multiple_of(align);
        self.repeat(&[0], offset + size - here.offset, start, text).map(|()| Place { offset, ..here })
    }

    pub(super) fn local_data(&mut self, text: &mut Cursor) -> Parsed {
        let (start, id) = (text.at, self.symbols.intern(&text.name()?));
        text.expect(b',')?;
        let most = crate::info::lds_bytes(&self.platform.target) as i64;
        let size =
            text.bounded(&mut self.symbols, "the size", 0, if self.platform.is_known { most } else { i64::MAX })?;
        let (at, align) = (text.at, self.optional(text)?.unwrap_or(4));
        if !(1..1 << 31).contains(&align) || align.count_ones() != 1 {
            return text.fail(at, "alignment", "an alignment must be a power of two below 2 GiB");
        } else if self.symbols[id].state != State::Undefined {
            return self.redefined(id, start, text);
        }
        let binding = self.symbols[id].binding.or(Some(GLOBAL));
        self.symbols[id].describe(State::Common { align: align as u32, in_lds: true }, binding, DATA, size as u64);
        Ok(())
    }

    pub(super) fn mark_kernel(&mut self, text: &mut Cursor) -> Parsed {
        let id = self.described(text)?;
        self.symbols[id].kind = STT_KERNEL;
        self.start_register_counts();
        Ok(())
    }

    pub(super) fn explicit_relocation(&mut self, text: &mut Cursor) -> Parsed {
        let (start, place) = (text.at, text.expression(&mut self.symbols)?);
        text.expect(b',')?;
        let names =
            relocation::TYPES.map(|(name, _)| if name.is_empty() { String::new() } else { format!("R_AMDGPU_{name}") });
        let generic = [("BFD_RELOC_NONE", 0), ("BFD_RELOC_32", relocation::ABS32), ("BFD_RELOC_64", relocation::ABS64)];
        let kind = match generic.into_iter().find(|(name, _)| text.eat_word(name)) {
            Some((_, kind)) => kind as u8,
            None => text.choice("a type of relocation", &names.each_ref().map(String::as_str))? as u8,
        };
        let value = if text.eat(b',') { text.unfolded(&mut self.symbols)? } else { Value::Constant(0) };
        let place = match place {
            Value::Constant(offset) => {
                self.symbols.add(b"", State::Label(Place { offset: offset as u64, ..self.here() }))
            }
            Value::Later(expression) => self.symbols.add(b"", State::Variable(expression)),
        };
        let (purpose, site) = (Purpose::Explicit(kind, place), self.errors.site(text, start));
        self.fixups.push(Fixup { place: self.here(), value, purpose, site });
        Ok(())
    }
}
