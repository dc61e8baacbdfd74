//! A file of bitcode: its wrapper, and the modules in it.

use crate::bitstream::{Block, BlockInfo, BlockSpan, Entry, Fault, malformed, unknown};
use crate::codes::{block, identification};
use irloom_base::{Diagnostic, Report};

pub const MAGIC: &[u8; 4] = b"BC\xC0\xDE";
/// What Apple's targets put before the bitcode.
pub const WRAPPER_MAGIC: u32 = 0x0B17_C0DE;

/// The release whose records this reader knows.
pub(crate) const LATEST_RELEASE: u32 = 22;

/// A fault, and where it was found.
#[derive(Clone, Copy, Debug)]
pub struct Failure {
    pub fault: Fault,
    pub offset: usize,
    pub block: u32,
}

impl Failure {
    pub fn in_block(span: BlockSpan, fault: Fault) -> Self {
        Self { fault, offset: span.start, block: span.id }
    }
}

/// A buffer that the fields of most records fit in.
pub fn room_for_fields() -> Vec<u64> {
    Vec::with_capacity(64)
}

/// Shows `record` each record of a block, with its bytes if it has any. The block must hold no other.
#[inline(always)]
pub fn each_record<'a>(
    mut block: Block<'a>,
    fields: &mut Vec<u64>,
    mut record: impl FnMut(u32, &[u64], &mut Block<'a>) -> Result<(), Fault>,
) -> Result<(), Failure> {
    loop {
        let result = match block.next(fields) {
            Ok(Entry::Record(code)) => record(code, fields, &mut block),
            Ok(Entry::End) => return Ok(()),
            Ok(Entry::Block(inner)) => Err(unknown!("block", inner.id)),
            Err(fault) => Err(fault),
        };
        result.map_err(|fault| Failure { fault, offset: block.offset(), block: block.span().id })?;
    }
}

/// One module of a file.
#[derive(Clone, Debug)]
pub struct ModuleEntry<'a> {
    /// The bitcode that it lies in, from the magic number on.
    pub bytes: &'a [u8],
    /// Where in the file those bytes start.
    pub offset: usize,
    /// Its block.
    pub span: BlockSpan,
    /// What wrote it, such as `LLVM22.1.8`. Releases before 3.8 do not say.
    pub producer: Option<String>,
    /// The names of its globals. Releases before 5 have none.
    pub string_table: &'a [u8],
}

impl ModuleEntry<'_> {
    /// The blocks directly inside the module's, in order. None of them is read.
    pub fn blocks(&self) -> Result<Vec<BlockSpan>, Report> {
        self.survey(|_, _, _, _| Ok(())).map_err(|failure| self.diagnose(failure, None).into())
    }

    /// The same, while `record` gets each of the module's own records, with its offset and the blocks before it.
    pub(crate) fn survey(
        &self,
        mut record: impl FnMut(u32, &[u64], usize, &[BlockSpan]) -> Result<(), Failure>,
    ) -> Result<Vec<BlockSpan>, Failure> {
        let (mut block, mut fields, mut blocks) =
            (Block::open(self.bytes, self.span, BlockInfo::none()), Vec::new(), Vec::new());
        loop {
            let entry = block.next(&mut fields);
            match entry.map_err(|fault| Failure { fault, offset: block.offset(), block: block::MODULE })? {
                Entry::Record(code) => record(code, &fields, block.offset(), &blocks)?,
                Entry::Block(span) if block::name(span.id).is_none() => {
                    return Err(Failure {
                        fault: unknown!("block", span.id),
                        offset: span.start,
                        block: block::MODULE,
                    });
                }
                Entry::Block(span) => blocks.push(span),
                Entry::End => return Ok(blocks),
            }
        }
    }

    /// The major number of the release that wrote it, if its producer is LLVM and says.
    pub fn release(&self) -> Option<u32> {
        self.producer.as_ref()?.strip_prefix("LLVM")?.split('.').next()?.parse().ok()
    }

    pub(crate) fn diagnose(&self, failure: Failure, function: Option<String>) -> Diagnostic {
        let context =
            format!("{}{}", block_name(failure.block), function.map_or(String::new(), |name| format!(" of @{name}")));
        let may_be_newer = self.producer.is_some() && self.release().is_none_or(|release| release > LATEST_RELEASE);
        let error = match (failure.fault, &self.producer) {
            (Fault::Unknown(what, number), Some(producer)) if may_be_newer => {
                let message = format!(
                    "`{}` wrote this with {what} {number}, which LLVM {LATEST_RELEASE} does not have",
                    producer.escape_debug()
                );
                Diagnostic::error("newer-bitcode", message).with_help("a later irloom may read it")
            }
            (fault, _) => damaged(fault),
        };
        error.in_binary(Some((self.offset + failure.offset) as u64), context)
    }
}

fn damaged(fault: Fault) -> Diagnostic {
    Diagnostic::error("damaged-bitcode", format!("the bitcode is damaged: {fault}"))
}

fn block_name(id: u32) -> String {
    block::name(id)
        .map_or("the top level".into(), |name| format!("the {} block", name.to_lowercase().replace('_', " ")))
}

/// The modules of a file, and its other blocks. Finding them reads almost nothing.
#[derive(Clone, Debug, Default)]
pub struct File<'a> {
    /// The modules, in order. There is at least one.
    pub modules: Vec<ModuleEntry<'a>>,
    /// Every block at the top level.
    pub blocks: Vec<BlockSpan>,
}

impl<'a> File<'a> {
    /// Whether `bytes` start with the magic number of bitcode, or that of its wrapper.
    pub fn starts_like_bitcode(bytes: &[u8]) -> bool {
        bytes.starts_with(MAGIC) || bytes.starts_with(&WRAPPER_MAGIC.to_le_bytes())
    }

    /// Finds the modules in `bytes`. Several files may follow each other, as in a section that a linker has joined.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, Report> {
        let (mut file, mut offset) = (Self::default(), 0);
        loop {
            let fail = |failure: Failure| {
                Report::from(damaged(failure.fault).in_binary(Some(failure.offset as u64), block_name(failure.block)))
            };
            let end = file.add_stream(bytes, offset).map_err(fail)?;
            offset = end + bytes[end..].iter().take_while(|&&byte| byte == 0).count();
            if !Self::starts_like_bitcode(&bytes[offset..]) {
                // Some archivers pad their members, so a few stray bytes are no damage.
                let why = if file.modules.is_empty() {
                    malformed!("it has no module")
                } else {
                    malformed!("something else follows the last block")
                };
                return if !file.modules.is_empty() && bytes.len() - offset <= 8 {
                    Ok(file)
                } else {
                    Err(fail(Failure { fault: why, offset, block: u32::MAX }))
                };
            }
        }
    }

    /// Adds the modules of the stream at `start`, and says where that ends.
    fn add_stream(&mut self, file: &'a [u8], start: usize) -> Result<usize, Failure> {
        let at = |offset, fault| Failure { fault, offset, block: u32::MAX };
        let word = |index: usize| Some(u32::from_le_bytes(*file.get(start + 4 * index..)?.first_chunk()?) as usize);
        let (offset, length) = match (word(0), word(2), word(3)) {
            (Some(magic), Some(offset), Some(length)) if magic == WRAPPER_MAGIC as usize => (start + offset, length),
            _ => (start, file.len() - start),
        };
        let bytes =
            file.get(offset..offset + length).ok_or(at(start, malformed!("its wrapper is longer than the file")))?;
        if !bytes.starts_with(MAGIC) {
            return Err(at(offset, malformed!("it does not start as bitcode does")));
        }
        let (mut fields, mut producer) = (Vec::new(), None);
        let (mut end, mut first_without_names) = (MAGIC.len(), self.modules.len());
        // Every block starts with the two bits of this number.
        while bytes.len() - end > 8 && bytes[end] & 3 == 1 {
            let Entry::Block(span) =
                Block::top_level(bytes, end).next(&mut fields).map_err(|fault| at(offset + end, fault))?
            else {
                break;
            };
            let records = Block::open(bytes, span, BlockInfo::none());
            let read = match span.id {
                block::IDENTIFICATION => each_record(records, &mut fields, |code, fields, _| {
                    match (code, fields) {
                        (identification::PRODUCER, _) => {
                            producer = Some(fields.iter().map(|&letter| char::from(letter as u8)).collect())
                        }
                        (identification::EPOCH, &[epoch]) if epoch != 0 => return Err(unknown!("epoch", epoch)),
                        _ => {}
                    }
                    Ok(())
                }),
                block::STRING_TABLE => each_record(records, &mut fields, |_, _, block| {
                    self.modules[first_without_names..].iter_mut().for_each(|module| module.string_table = block.blob);
                    first_without_names = self.modules.len();
                    Ok(())
                }),
                _ => Ok(()),
            };
            read.map_err(|failure| Failure { offset: offset + failure.offset, ..failure })?;
            if span.id == block::MODULE {
                self.modules.push(ModuleEntry { bytes, offset, span, producer: producer.take(), string_table: &[] });
            }
            self.blocks.push(span);
            end = span.end;
        }
        Ok(offset + if offset == start { end } else { length })
    }
}
