//! Model to text.
//!
//! A survey numbers what the text numbers. The lines are then cut into pieces that threads print side by side,
//! and that are written out in order as they come.

mod attribute;
mod call;
mod constant;
mod describe;
mod excerpt;
mod function;
mod global;
mod inst;
mod metadata;
mod numbering;
mod printer;
mod stretch;
mod summary;
mod type_order;

pub use describe::{Describer, describe_name, describe_type};
pub use excerpt::{Excerpt, Excerpts};

use irloom_base::{Emit, parallel};
use irloom_llvm_ir::{Body, GlobalId, Module};
use numbering::{Numbering, in_text_order, section};
use printer::Printer;
use std::io::{self, Write};
use std::ops::Range;
use stretch::Stretch;

/// About how many lines make one piece. Its text then stays in the processor's cache.
const PIECE_LINES: usize = 4096;
/// Short globals are joined into one part until it has as many lines.
const RUN_LINES: usize = PIECE_LINES / 16;
/// How many globals are worth one thread's turn, where only their lengths are looked at.
const BATCH_GLOBALS: usize = 16 << 10;

/// How to print a module.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct PrintOptions {
    /// The name for the `; ModuleID` line.
    pub module_name: Option<String>,
    /// Whether to print the `uselistorder` directives.
    pub use_list_orders: bool,
}

/// The parts of the text, each of which follows from the one before.
#[derive(Clone, Copy)]
enum Part {
    Head,
    /// The structs from this one on, up to a piece of them.
    Structs(usize),
    Comdats,
    /// Globals, by their places in the order of the text: a stretch of one, or the whole of several.
    Globals {
        first: usize,
        count: usize,
        stretch: Stretch,
    },
    /// The attribute groups and named lists.
    Lists,
    /// The nodes numbered from this one on, up to a piece of them.
    Nodes(usize),
    Summary,
}

/// Writes `module` as `llvm-dis` would. The module need not be valid.
pub fn print(module: &Module, options: &PrintOptions, out: &mut (dyn Write + Send)) -> io::Result<()> {
    let globals = in_text_order(module);
    let numbering = Numbering::new(module, &globals);
    let in_pieces = |count: usize, part: fn(usize) -> Part| {
        (0..count).step_by(PIECE_LINES).map(move |first| (part(first), PIECE_LINES.min(count - first)))
    };
    // Each part, and about how many lines it has.
    let mut parts = vec![(Part::Head, 0)];
    parts.extend(in_pieces(numbering.structs.len(), Part::Structs));
    parts.push((Part::Comdats, numbering.comdats.len()));
    let cut = |(): &mut (), first| parts_of_globals(module, &globals, first..globals.len().min(first + BATCH_GLOBALS));
    parts.extend(parallel::map((0..globals.len()).step_by(BATCH_GLOBALS), || (), cut).into_iter().flatten());
    parts.push((Part::Lists, 0));
    parts.extend(in_pieces(numbering.nodes.items.len(), Part::Nodes));
    parts.push((Part::Summary, 0));

    let mut filled = 0;
    let is_last_of_piece = |&(_, lines): &(Part, usize)| {
        filled += lines;
        filled >= PIECE_LINES && std::mem::take(&mut filled) > 0
    };
    let pieces: Vec<_> = parts.split_inclusive(is_last_of_piece).collect();
    parallel::write_in_order(
        out,
        pieces.len(),
        || {
            let mut printer = Printer::new(module, &numbering, options);
            printer.keeps_spellings = true;
            printer
        },
        |printer, piece, buffer| {
            std::mem::swap(&mut printer.out, buffer);
            pieces[piece].iter().for_each(|&(part, _)| printer.part(part, &globals));
            std::mem::swap(&mut printer.out, buffer);
        },
    )
}

/// The parts of some `places` among the `globals`, and about how many lines each has.
fn parts_of_globals(module: &Module, globals: &[GlobalId], places: Range<usize>) -> Vec<(Part, usize)> {
    let mut parts = Vec::new();
    for place in places {
        for (stretch, lines) in Stretch::cut(module, &module[globals[place]], PIECE_LINES) {
            match parts.last_mut() {
                Some((Part::Globals { count, stretch: before, .. }, filled))
                    if before.is_first() && before.is_last() && stretch.is_last() && *filled < RUN_LINES =>
                {
                    (*count, *filled) = (*count + 1, *filled + lines);
                }
                _ => parts.push((Part::Globals { first: place, count: 1, stretch }, lines)),
            }
        }
    }
    parts
}

/// The text of `module`, with the default options.
pub fn to_text(module: &Module) -> String {
    let mut text = Vec::new();
    print(module, &PrintOptions::default(), &mut text).expect("a vector takes all that is written");
    String::from_utf8(text).expect("the printer escapes all but ASCII")
}

impl Printer<'_> {
    fn part(&mut self, part: Part, globals: &[GlobalId]) {
        let (module, numbering) = (self.module, self.numbering);
        match part {
            Part::Head => self.head(),
            Part::Structs(first) => {
                numbering.structs[first..].iter().take(PIECE_LINES).for_each(|&ty| self.struct_definition(ty));
            }
            Part::Comdats => numbering.comdats.iter().for_each(|&comdat| self.comdat_definition(comdat)),
            Part::Globals { first, count, stretch } => {
                for place in first..first + count {
                    let global = &module[globals[place]];
                    let starts_section = place == 0 || section(&module[globals[place - 1]]) != section(global);
                    self.put_if(stretch.is_first() && (starts_section || global.function().is_some()), "\n");
                    self.global(globals[place], stretch);
                }
            }
            Part::Lists => {
                self.use_list_orders(&Body::default(), "", &module.use_list_orders);
                self.put_if(!numbering.groups.items.is_empty(), "\n");
                for (number, &set) in numbering.groups.items.iter().enumerate() {
                    self.put("attributes #");
                    self.out.put_int(number);
                    self.put(" = {");
                    self.attributes(module.attrs[set].attributes().iter(), true);
                    self.put(" }\n");
                }
                self.put_if(!module.metadata.named.is_empty(), "\n");
                module.metadata.named.iter().for_each(|list| self.named_node(list));
                self.put_if(!numbering.nodes.items.is_empty(), "\n");
            }
            Part::Nodes(first) => {
                for &node in numbering.nodes.items[first..].iter().take(PIECE_LINES) {
                    self.node_definition(node);
                    self.put("\n");
                }
            }
            Part::Summary => {
                self.put_if(!module.summary.entries.is_empty(), "\n");
                module.summary.entries.iter().for_each(|entry| self.summary_entry(entry));
            }
        }
    }
}
