//! The entries of a `.note` section.

/// A note's owner and type.
pub type Kind = (&'static str, u32);

/// MessagePack metadata, for the HSA runtime and for PAL.
pub const METADATA: Kind = ("AMDGPU", 32);
/// The triple and the target id, as text.
pub const ISA_NAME: Kind = ("AMD", 11);
/// PAL's older metadata: pairs of a register and its value.
pub const PAL_REGISTERS: Kind = ("AMD", 12);

/// The type of a note that is only its owner's name.
pub const VERSION: u32 = 1;

pub struct Note<'a> {
    pub owner: &'a [u8],
    pub kind: u32,
    pub contents: &'a [u8],
}

impl Note<'_> {
    pub fn is(&self, (owner, kind): Kind) -> bool {
        self.kind == kind && self.owner.strip_suffix(b"\0") == Some(owner.as_bytes())
    }
}

pub fn encode((owner, kind): (&str, u32), contents: &[u8]) -> Vec<u8> {
    let mut bytes = bytemuck::bytes_of(&[owner.len() as u32 + 1, contents.len() as u32, kind]).to_vec();
    for (part, length) in [(owner.as_bytes(), owner.len() + 1), (contents, contents.len())] {
        let end = bytes.len() + length.next_multiple_of(4);
        bytes.extend_from_slice(part);
        bytes.resize(end, 0);
    }
    bytes
}

/// The notes of a section, unless it is damaged.
pub fn decode(mut bytes: &[u8]) -> Option<Vec<Note<'_>>> {
    let mut notes = Vec::new();
    while !bytes.is_empty() {
        let [owner_size, size, kind]: [u32; 3] = bytemuck::pod_read_unaligned(bytes.split_off(..12)?);
        let mut take = |size: usize| bytes.split_off(..size.next_multiple_of(4)).map(|padded| &padded[..size]);
        notes.push(Note { owner: take(owner_size as usize)?, kind, contents: take(size as usize)? });
    }
    Some(notes)
}
