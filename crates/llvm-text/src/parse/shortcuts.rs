//! The commonest keywords, told from their first bytes with one look-up. Any other goes the general way.

use super::cursor::Cursor;
use crate::chars::bytes_at;
use irloom_llvm_ir::{Opcode, TypeId};

#[derive(Clone, Copy)]
struct Row<T> {
    bytes: u128,
    mask: u128,
    len: usize,
    value: T,
}

/// Keywords by their first bytes. Of those that start alike, only the shortest is here.
pub struct Keywords<T>([Row<T>; 256]);

impl<T: Copy> Keywords<T> {
    const fn new(filler: T) -> Self {
        Self([Row { bytes: 1, mask: 0, len: usize::MAX, value: filler }; 256])
    }

    #[inline(always)]
    const fn row(bytes: u128) -> usize {
        (((bytes as u32) << 8).wrapping_mul(0x9e37_79b1) >> 24) as usize
    }

    /// Adds `word`, as it is when `next` follows it.
    const fn add(&mut self, word: &str, next: u8, value: T) {
        let (mut bytes, len) = ([0; 16], word.len());
        bytes.split_at_mut(len).0.copy_from_slice(word.as_bytes());
        let mask = (1 << (8 * len)) - 1;
        bytes[len] = next;
        let row = &mut self.0[Self::row(u128::from_le_bytes(bytes))];
        if len < row.len {
            *row = Row { bytes: u128::from_le_bytes(bytes) & mask, mask, len, value };
        }
    }

    /// The keyword that the text here starts with, and the offset after it. The caller checks what is there.
    #[inline(always)]
    pub fn at(&self, cursor: &Cursor<'_>) -> Option<(T, usize)> {
        let bytes = u128::from_le_bytes(bytes_at(cursor.text, cursor.pos));
        let row = &self.0[Self::row(bytes)];
        (bytes & row.mask == row.bytes).then(|| (row.value, cursor.pos + row.len))
    }
}

static OPCODES: Keywords<Opcode> = {
    let (mut table, mut index) = (Keywords::new(Opcode::Ret), 0);
    while index < Opcode::ALL.len() {
        table.add(Opcode::ALL[index].keyword(), b' ', Opcode::ALL[index]);
        index += 1;
    }
    table
};

pub static TYPES: Keywords<TypeId> = {
    let types = [
        TypeId::PTR,
        TypeId::I1,
        TypeId::I8,
        TypeId::I16,
        TypeId::I32,
        TypeId::I64,
        TypeId::HALF,
        TypeId::FLOAT,
        TypeId::DOUBLE,
    ];
    let (mut table, mut index) = (Keywords::new(TypeId::VOID), 0);
    while index < types.len() {
        let keyword = types[index].keyword().expect("every module has these");
        table.add(keyword, b' ', types[index]);
        table.add(keyword, b',', types[index]);
        index += 1;
    }
    table
};

impl Cursor<'_> {
    /// The opcode here and where it ends, if it is one that can be told at a glance.
    #[inline(always)]
    pub fn common_opcode(&self) -> Option<(Opcode, usize)> {
        OPCODES.at(self).filter(|&(_, end)| self.byte(end) == b' ')
    }

    /// Whether this can be a keyword other than a type. It spares looking for those that are seldom there.
    #[inline(always)]
    pub fn may_be_keyword(&self) -> bool {
        self.peek().is_ascii_lowercase() && TYPES.at(self).is_none_or(|(_, end)| self.byte(end) != b' ')
    }
}
