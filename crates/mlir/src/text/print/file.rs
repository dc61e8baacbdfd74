//! A whole file, cut into pieces that are printed in parallel.

use super::aliases::{Aliases, Usage};
use super::blobs::{Expander, LongBlobs, MARK};
use super::names::Names;
use super::operation::{Cache, OpPrinter};
use super::{AttrPrinter, DistinctIds, Measures, put_hex_bytes};
use crate::model::{Attr, Module, Node, Op, Step};
use irloom_base::parallel::{self, lock};
use irloom_base::{Diagnostic, Emit};
use std::io::{self, Write};
use std::sync::Mutex;

const STEPS_PER_PIECE: usize = 2048;
/// About how much text the attributes in a piece may have.
const ATTRIBUTE_BYTES_PER_PIECE: u64 = 256 << 10;
pub(super) const BLOB_BYTES_PER_PIECE: usize = 128 << 10;

/// What to print.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PrintOptions {
    /// Whether operations and arguments show their locations. The default is true.
    pub locations: bool,
    /// Whether locations, affine maps and the like are named once and then referred to. The default is true.
    pub aliases: bool,
}

impl Default for PrintOptions {
    fn default() -> Self {
        Self { locations: true, aliases: true }
    }
}

/// A stretch of the walk.
#[derive(Clone, Copy)]
pub(super) struct Cut {
    first: Step,
    steps: usize,
    /// How many regions are open at the first step.
    depth: usize,
}

pub(super) enum Piece<'a> {
    Definitions(&'a [Node]),
    Steps(Cut),
    Text(Vec<u8>),
    Hex(&'a [u8]),
}

impl Piece<'_> {
    /// How much work it is, in bytes of a blob.
    fn blob_bytes(&self) -> usize {
        match self {
            Self::Definitions(_) | Self::Steps(_) => BLOB_BYTES_PER_PIECE,
            Self::Text(text) => text.len(),
            Self::Hex(bytes) => bytes.len(),
        }
    }
}

/// Prints a module in the generic form. Making one names the values and chooses the aliases.
pub struct Printer<'a> {
    pub(super) module: &'a Module,
    pub(super) options: PrintOptions,
    pub(super) names: Names,
    pub(super) aliases: Aliases<'a>,
    long_blobs: LongBlobs<'a>,
    distinct_ids: DistinctIds,
    cuts: Vec<Cut>,
    /// For printing single operations. A new cache costs as much as the context is large.
    spare_caches: Mutex<Vec<Cache>>,
}

impl<'a> Printer<'a> {
    /// Prepares to print `module`, which need not be valid.
    ///
    /// # Errors
    /// If the text of an attribute would be too long or too deep, or some regions are not loaded.
    pub fn new(module: &'a Module, options: PrintOptions) -> Result<Self, Box<Diagnostic>> {
        module.require_loaded()?;
        let (context, ir) = (&module.context, &module.ir);
        let (usage, (measures, names)) = module
            .join(|| Usage::of(module, options.locations), || (Measures::of(context, options.aliases), Names::new(ir)));
        let check = || {
            usage
                .nodes()
                .try_for_each(|node| measures.check(node))
                .map(|()| (cut(module, &measures), LongBlobs::of(context)))
        };
        let (aliases, checked) = module.join(|| Aliases::choose(&usage, &measures), check);
        let (cuts, long_blobs) = checked?;
        let (distinct_ids, spare_caches) = Default::default();
        let mut printer = Self { module, options, names, aliases, long_blobs, distinct_ids, cuts, spare_caches };
        printer.distinct_ids = printer.number_distinct_ids(&usage, &measures);
        Ok(printer)
    }

    pub(super) fn attr_printer<'p>(&'p self, out: &'p mut Vec<u8>) -> AttrPrinter<'p> {
        AttrPrinter {
            aliases: Some(&self.aliases),
            long_blobs: Some(&self.long_blobs),
            ..AttrPrinter::new(&self.module.context, &self.distinct_ids, out)
        }
    }

    /// Writes the text.
    ///
    /// # Errors
    /// Those of `out`.
    pub fn write_to(&self, out: &mut (dyn Write + Send)) -> io::Result<()> {
        let mut pieces: Vec<_> = self.aliases.early.chunks(STEPS_PER_PIECE).map(Piece::Definitions).collect();
        pieces.extend(self.cuts.iter().copied().map(Piece::Steps));
        pieces.extend(self.aliases.late.chunks(STEPS_PER_PIECE).map(Piece::Definitions));
        self.resources(&mut pieces);
        let mut bytes = 0;
        let share_a_job = |piece: &Piece, _: &Piece| {
            bytes += piece.blob_bytes();
            bytes *= usize::from(bytes < BLOB_BYTES_PER_PIECE);
            bytes > 0
        };
        let mut jobs: Vec<_> = pieces.chunk_by(share_a_job).collect();
        // A small file is one job, so that it starts no threads.
        const FEW_JOBS: usize = 8;
        if jobs.len() <= FEW_JOBS {
            jobs = vec![&pieces];
        }
        let render = |cache: &mut Cache, job: usize, out: &mut Vec<u8>| {
            jobs[job].iter().for_each(|piece| self.piece(piece, cache, out))
        };
        parallel::write_in_order(
            &mut Expander { blobs: &self.long_blobs, out },
            jobs.len(),
            || Cache::new(self),
            render,
        )
    }

    /// The text. MLIR's is UTF-8, unless a dialect's own attribute holds other bytes.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut text = Vec::new();
        self.write_to(&mut text).expect("writing to memory cannot fail");
        text
    }

    /// Gives a function that prints one operation on one line, without its regions. It ends at a long blob.
    pub fn op_lines(&self) -> impl FnMut(Op) -> String {
        move |op| {
            let mut out = self.print_apart(|printer| {
                printer.head(op);
                printer.out.put(if self.module.ir.regions(op).is_empty() { "" } else { " ({...})" });
                printer.tail(op);
            });
            if let Some(mark) = memchr::memchr(MARK, &out) {
                out.splice(mark.., *b"...");
            }
            String::from_utf8_lossy(out.trim_ascii_end()).into_owned()
        }
    }

    /// The text of one operation and all that is within it, with the names that the whole text has.
    pub fn op_text(&self, op: Op) -> Vec<u8> {
        let marked = self.print_apart(|printer| self.module.ir.walk_op(op).for_each(|step| printer.step(step)));
        let mut text = Vec::new();
        let mut expander = Expander { blobs: &self.long_blobs, out: &mut text };
        expander.write_all(marked.trim_ascii_end()).expect("writing to memory cannot fail");
        text
    }

    fn print_apart(&self, print: impl FnOnce(&mut OpPrinter<'_, '_>)) -> Vec<u8> {
        let spare = lock(&self.spare_caches).pop();
        let (mut cache, mut out) = (spare.unwrap_or_else(|| Cache::new(self)), Vec::new());
        print(&mut OpPrinter { printer: self, ir: &self.module.ir, cache: &mut cache, out: &mut out, depth: 0 });
        lock(&self.spare_caches).push(cache);
        out
    }

    fn piece(&self, piece: &Piece<'_>, cache: &mut Cache, out: &mut Vec<u8>) {
        match *piece {
            Piece::Definitions(nodes) => {
                let mut printer = self.attr_printer(out);
                for &node in nodes {
                    printer.alias(node);
                    printer.put(" = ");
                    printer.spell_out(node);
                    printer.put("\n");
                }
            }
            Piece::Steps(Cut { first, steps, depth }) => {
                let mut printer = OpPrinter { printer: self, ir: &self.module.ir, cache, out, depth };
                self.module.ir.walk_from(first).take(steps).for_each(|step| printer.step(step));
            }
            Piece::Text(ref text) => out.extend_from_slice(text),
            Piece::Hex(bytes) => put_hex_bytes(out, bytes),
        }
    }
}

fn cut(module: &Module, measures: &Measures<'_>) -> Vec<Cut> {
    let (ir, mut cuts, mut depth, mut bytes) = (&module.ir, Vec::<Cut>::new(), 0, 0);
    let length = |attr: Attr| measures.get(attr.into()).spelled_out.bytes();
    for step in ir.walk() {
        match cuts.last_mut() {
            Some(cut) if cut.steps < STEPS_PER_PIECE && bytes < ATTRIBUTE_BYTES_PER_PIECE => cut.steps += 1,
            _ => {
                cuts.push(Cut { first: step, steps: 1, depth });
                bytes = 0;
            }
        }
        match step {
            Step::Op(op) => bytes += length(ir.attributes(op)) + ir.properties(op).map_or(0, length),
            Step::Region(_) => depth += 1,
            Step::EndRegion(_) => depth -= 1,
            _ => {}
        }
    }
    cuts
}
