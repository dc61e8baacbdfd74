//! Changes to bitcode that keep its bitstream whole. A changed byte nearly always breaks that, and so seldom gets as far
//! as the meaning of a record.

use irloom::llvm::bitcode::bitstream::{Block, BlockInfo, BlockSpan, Entry, Stream};
use irloom::llvm::bitcode::{File, codes::block};

/// Wide enough for the abbreviations that blobs need.
const WIDTH: u8 = 6;
const DEEPEST: usize = 4;

enum Item {
    Enter(u32),
    Leave,
    Record(Record),
    Removed,
}

#[derive(Clone)]
struct Record {
    block: u32,
    code: u32,
    fields: Vec<u64>,
    blob: Vec<u8>,
}

/// Lists a block without its abbreviations.
fn list(bytes: &[u8], span: BlockSpan, info: &BlockInfo, depth: usize, items: &mut Vec<Item>) -> Option<()> {
    let (mut reader, mut fields, mut own_info) = (Block::open(bytes, span, info), Vec::new(), None);
    items.push(Item::Enter(span.id));
    loop {
        reader.blob = &[];
        match reader.next(&mut fields).ok().filter(|_| depth <= DEEPEST)? {
            Entry::Record(code) => {
                let record = Record { block: span.id, code, fields: fields.clone(), blob: reader.blob.into() };
                items.push(Item::Record(record));
            }
            Entry::Block(inner) if inner.id == block::INFO => own_info = Some(BlockInfo::read(bytes, inner).ok()?),
            Entry::Block(inner) => list(bytes, inner, own_info.as_ref().unwrap_or(info), depth + 1, items)?,
            Entry::End => break,
        }
    }
    items.push(Item::Leave);
    Some(())
}

fn write(magic: [u8; 4], items: &[Item]) -> Vec<u8> {
    let (mut stream, mut open) = (Stream::default(), Vec::new());
    stream.fixed(u32::from_le_bytes(magic).into(), 32);
    for item in items {
        match item {
            &Item::Enter(id) => open.push(stream.enter(id, WIDTH)),
            Item::Leave => stream.leave(open.pop().expect("each block was entered")),
            Item::Record(Record { code, fields, blob, .. }) if blob.is_empty() => stream.record(*code, fields),
            Item::Record(Record { code, fields, blob, .. }) => stream.blob_record(*code, fields, &[blob]),
            Item::Removed => {}
        }
    }
    stream.into_bytes()
}

/// `bytes` with one record changed, removed or repeated, unless they are no bare bitcode. `dice` gives a number below its
/// argument.
pub fn change_a_record(bytes: &[u8], mut dice: impl FnMut(usize) -> usize) -> Option<Vec<u8>> {
    let (file, mut items) = (File::parse(bytes).ok()?, Vec::new());
    file.modules.iter().all(|module| module.offset == 0).then_some(())?;
    for &span in file.blocks.iter().filter(|span| span.id != block::SYMBOL_TABLE) {
        list(bytes, span, BlockInfo::none(), 0, &mut items)?;
    }
    // These hold the same names in every file, and most of the records of a small one.
    let is_dull = |id| matches!(id, block::METADATA_KINDS | block::BUNDLE_TAGS | block::IDENTIFICATION);
    let records: Vec<_> = (items.iter().enumerate())
        .filter_map(|(place, item)| if let Item::Record(record) = item { Some((place, record)) } else { None })
        .filter(|(_, record)| !is_dull(record.block) && record.blob.is_empty())
        .collect();
    let &(place, record) = records.get(dice(records.len().max(1)))?;
    let neighbours: Vec<_> = records.iter().filter(|(_, other)| other.block == record.block).collect();
    let (&(other_place, other), mut record) = (neighbours[dice(neighbours.len())], record.clone());

    let at = dice(record.fields.len().max(1));
    let old = record.fields.get(at).copied().unwrap_or(0);
    let theirs = other.fields.get(at).copied().unwrap_or(0);
    let new = [old.wrapping_add(1), old.wrapping_sub(1), old ^ 1 << dice(64), 0, dice(24) as u64, theirs][dice(6)];
    match dice(12) {
        0 => items[place] = Item::Removed,
        1 => items.insert(other_place, Item::Record(record)),
        2 => items.swap(place, other_place),
        change => {
            match change {
                3 => record.code = [other.code, dice(70) as u32][dice(2)],
                4 => record.fields.truncate(at),
                5 => record.fields.push(new),
                6 => record.fields.insert(at, new),
                _ => *record.fields.get_mut(at)? = new,
            }
            items[place] = Item::Record(record);
        }
    }
    Some(write(*bytes.first_chunk()?, &items))
}
