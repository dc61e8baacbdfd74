//! One thread's printer: its state, and the names, strings and types that everything else is made of.

use super::PrintOptions;
use super::function::Locals;
use super::numbering::Numbering;
use crate::chars::{Window, run_end};
use irloom_base::{Emit, descend};
use irloom_llvm_ir::{EntityRef, GlobalId, Module, StringId, StructBody, Type, TypeId};
use rustc_hash::FxHashMap;

/// Longer spellings are rare, and are not worth keeping.
const LONGEST_KEPT: usize = 1 << 10;

/// How many bytes are copied at once, whatever the length of a short spelling. A copy of fixed size needs no call.
const STRIDE: usize = 32;

/// The tables of things whose spelling is worked out once and then copied.
#[derive(Clone, Copy)]
pub enum Kept {
    Type,
    Constant,
    TypedConstant,
    Attributes,
    AttributeComment,
    Kind,
    Field,
    CallHead,
}

#[derive(Default)]
struct Spellings {
    /// The start and length of each spelling. One that is not kept has no length.
    tables: [Vec<(u32, u32)>; Kept::CallHead as usize + 1],
    /// Always has `STRIDE` spare bytes after the last spelling.
    bytes: Vec<u8>,
}

pub struct Printer<'m> {
    pub module: &'m Module,
    pub numbering: &'m Numbering,
    pub options: &'m PrintOptions,
    pub out: Vec<u8>,
    pub locals: Locals,
    /// The numbers of the blocks of each function whose blocks' addresses have been printed.
    pub block_numbers: FxHashMap<GlobalId, Vec<u32>>,
    spellings: Spellings,
    /// Whether to keep spellings. Their tables are as long as the module has ids, which only a whole text repays.
    pub keeps_spellings: bool,
    depth: u32,
}

/// Appends the text of a string, with its escapes and without quotes.
#[inline]
pub fn put_escaped(out: &mut Vec<u8>, mut text: &[u8]) {
    /// For each byte, its spelling and then the length of that.
    const SPELLINGS: [[u8; 4]; 256] = {
        let (mut spellings, mut byte, digits) = ([[0; 4]; 256], 0, b"0123456789ABCDEF");
        while byte < 256 {
            spellings[byte] = match byte as u8 {
                b'\\' => [b'\\', b'\\', 0, 2],
                plain @ (b' ' | b'!' | b'#'..=b'~') => [plain, 0, 0, 1],
                _ => [b'\\', digits[byte >> 4], digits[byte & 15], 3],
            };
            byte += 1;
        }
        spellings
    };
    while !text.is_empty() {
        let (plain, rest) = text.split_at(run_end(text, 0, Window::plain));
        out.extend_from_slice(plain);
        if rest.is_empty() {
            return;
        }
        // Escapes come in crowds, where a branch for each would be mispredicted.
        let (crowd, rest) = rest.split_at(rest.len().min(32));
        let (mut spelled, mut length) = ([0; 32 * 3 + 1], 0);
        for spelling in crowd.iter().map(|&byte| SPELLINGS[usize::from(byte)]) {
            spelled[length..length + 4].copy_from_slice(&spelling);
            length += usize::from(spelling[3]);
        }
        out.extend_from_slice(&spelled[..length]);
        text = rest;
    }
}

#[inline]
pub fn put_escape(out: &mut Vec<u8>, byte: u8) {
    out.push(b'\\');
    out.put_upper_hex(byte.into(), 2);
}

#[inline]
pub fn put_quoted(out: &mut Vec<u8>, text: &[u8]) {
    out.push(b'"');
    put_escaped(out, text);
    out.push(b'"');
}

/// Appends a name without its sigil, in quotes if it needs them.
#[inline]
pub fn put_name(out: &mut Vec<u8>, name: &[u8]) {
    if name.first().is_some_and(|first| !first.is_ascii_digit()) && run_end(name, 0, Window::printed_name) == name.len()
    {
        out.extend_from_slice(name);
    } else {
        put_quoted(out, name);
    }
}

impl<'m> Printer<'m> {
    pub fn new(module: &'m Module, numbering: &'m Numbering, options: &'m PrintOptions) -> Self {
        let (out, locals, block_numbers, spellings) = Default::default();
        Self { module, numbering, options, out, locals, block_numbers, spellings, keeps_spellings: false, depth: 0 }
    }

    #[inline(always)]
    pub fn put(&mut self, text: &str) {
        self.out.put(text);
    }

    #[inline(always)]
    pub fn put_if(&mut self, condition: bool, text: &str) {
        if condition {
            self.put(text);
        }
    }

    /// A keyword and the space after it, if there is one.
    pub fn keyword(&mut self, keyword: Option<&str>) {
        if let Some(keyword) = keyword {
            self.put(keyword);
            self.put(" ");
        }
    }

    pub fn quoted(&mut self, text: StringId) {
        put_quoted(&mut self.out, &self.module.strings[text]);
    }

    /// `before` and then `text` in quotes, unless that is empty.
    pub fn optional_string(&mut self, before: &str, text: StringId) {
        if !text.is_empty() {
            self.put(before);
            self.quoted(text);
        }
    }

    #[inline(always)]
    pub fn separated<T>(
        &mut self,
        separator: &str,
        items: impl IntoIterator<Item = T>,
        mut item: impl FnMut(&mut Self, T),
    ) {
        for (index, each) in items.into_iter().enumerate() {
            self.put_if(index > 0, separator);
            item(self, each);
        }
    }

    /// The names in `table` that add up to `bits`, and the bits that none stands for. Each name comes before
    /// those of its parts.
    pub fn flag_names<'t>(
        &mut self,
        separator: &str,
        prefix: &str,
        table: impl Iterator<Item = (&'t str, u64)>,
        mut bits: u64,
    ) -> u64 {
        let present = table.filter(|&(_, flag)| {
            let is_present = bits & flag == flag;
            bits &= if is_present { !flag } else { u64::MAX };
            is_present
        });
        self.separated(separator, present, |this, (name, _)| {
            this.put(prefix);
            this.put(name);
        });
        bits
    }

    /// Runs one level of something that can contain its own kind.
    pub fn nested(&mut self, level: impl FnOnce(&mut Self) + Send) {
        self.depth += 1;
        descend(self.depth, || level(self));
        self.depth -= 1;
    }

    /// Appends what `spell` appends, which it is asked for only once for each `index`.
    #[inline(always)]
    pub fn kept(&mut self, table: Kept, index: usize, spell: impl FnOnce(&mut Self)) {
        match self.spellings.tables[table as usize].get(index) {
            Some(&(start, length @ 1..)) => {
                let (spelling, length) = (&self.spellings.bytes[start as usize..], length as usize);
                if length <= STRIDE {
                    let end = self.out.len() + length;
                    self.out.extend_from_slice(&spelling[..STRIDE]);
                    self.out.truncate(end);
                } else {
                    self.out.extend_from_slice(&spelling[..length]);
                }
            }
            _ => self.spell_and_keep(table, index, spell),
        }
    }

    #[inline(never)]
    fn spell_and_keep(&mut self, table: Kept, index: usize, spell: impl FnOnce(&mut Self)) {
        let start = self.out.len();
        spell(self);
        let (spelling, Spellings { tables, bytes }) = (&self.out[start..], &mut self.spellings);
        if self.keeps_spellings && spelling.len() <= LONGEST_KEPT && bytes.len() < i32::MAX as usize {
            let table = &mut tables[table as usize];
            table.resize(table.len().max(index + 1), (0, 0));
            bytes.truncate(bytes.len().saturating_sub(STRIDE));
            table[index] = (bytes.len() as u32, spelling.len() as u32);
            bytes.extend_from_slice(spelling);
            bytes.extend_from_slice(&[0; STRIDE]);
        }
    }

    #[inline]
    pub fn ty(&mut self, ty: TypeId) {
        self.kept(Kept::Type, ty.index(), |this| this.nested(|this| this.spell_type(ty)));
    }

    fn spell_type(&mut self, ty: TypeId) {
        let module = self.module;
        match &module.types[ty] {
            Type::Int(bits) => {
                self.put("i");
                self.out.put_int(*bits);
            }
            Type::Ptr(space) => {
                self.put("ptr");
                self.address_space(" ", *space != 0, *space);
            }
            &Type::Array { len, element } => self.sequence(["[", "]"], len, element),
            &Type::Vector { len, element, scalable } => {
                self.sequence([if scalable { "<vscale x " } else { "<" }, ">"], len.into(), element)
            }
            Type::Struct(body) => self.struct_body(body),
            Type::Named(_) => {
                self.put("%");
                match (
                    module.types.named(ty).map_or(&[][..], |named| &module.strings[named.name]),
                    self.numbering.struct_numbers.get(&ty),
                ) {
                    ([], Some(&number)) => self.out.put_int(number),
                    ([], None) => self.put("<numbered>"),
                    (name, _) => put_name(&mut self.out, name),
                }
            }
            Type::Function { result, params, variadic } => {
                self.ty(*result);
                self.put(" (");
                self.separated(", ", params, |this, &param| this.ty(param));
                self.end_parameters(!params.is_empty(), *variadic);
            }
            Type::Target(target) => {
                self.put("target(");
                self.quoted(target.name);
                for &ty in &target.types {
                    self.put(", ");
                    self.ty(ty);
                }
                for &integer in &target.integers {
                    self.put(", ");
                    self.out.put_int(integer);
                }
                self.put(")");
            }
            _ => self.put(ty.keyword().unwrap_or_default()),
        }
    }

    /// The `)` of a list of parameters or arguments, with any `...`.
    #[inline]
    pub fn end_parameters(&mut self, has_any: bool, variadic: bool) {
        if variadic {
            self.put(if has_any { ", ..." } else { "..." });
        }
        self.put(")");
    }

    /// `before` and `addrspace(N)`, if `is_shown`.
    #[inline]
    pub fn address_space(&mut self, before: &str, is_shown: bool, space: u32) {
        if is_shown {
            self.put(before);
            self.put("addrspace(");
            self.out.put_int(space);
            self.put(")");
        }
    }

    fn sequence(&mut self, [open, close]: [&str; 2], len: u64, element: TypeId) {
        self.put(open);
        self.out.put_int(len);
        self.put(" x ");
        self.ty(element);
        self.put(close);
    }

    pub fn struct_body(&mut self, body: &StructBody) {
        self.braced(body.packed, &body.fields, Self::ty);
    }

    /// `{ a, b }`, `{}` or `<{ a, b }>`
    pub fn braced<T: Copy>(&mut self, packed: bool, members: &[T], member: impl Fn(&mut Self, T)) {
        self.put(if packed { "<{" } else { "{" });
        self.put_if(!members.is_empty(), " ");
        self.separated(", ", members.iter().copied(), member);
        self.put_if(!members.is_empty(), " ");
        self.put(if packed { "}>" } else { "}" });
    }
}
