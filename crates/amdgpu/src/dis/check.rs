//! What can be wrong with a code object that is readable.

use super::Piece;
use super::code::Coder;
use super::survey::Survey;
use crate::isa::{Dialect, Encoder};
use crate::object::Object;
use crate::object::consts::EXECUTE;
use crate::object::descriptor::{PREFIX, Settings};
use crate::syntax::lossy;
use irloom_base::{Diagnostic, Report, parallel};
use rustc_hash::FxHashSet;

/// Checks an object's notes, descriptors and code. The wave size comes from the object unless it is given.
pub fn check(object: &Object, wave_size: Option<u32>) -> Report {
    let mut report = object.check_notes();
    check_descriptors(object, &mut report);
    let survey = Survey::new(object, wave_size);
    let mut pieces = survey.pieces(|_| None);
    pieces
        .retain(|piece| matches!(piece, &Piece::Stretch(section, ..) if object.sections[section as usize].is(EXECUTE)));
    let batches = pieces.chunks(if survey.is_small { pieces.len().max(1) } else { 1 });
    let examine = |coder: &mut Coder, batch: &[Piece]| {
        batch.iter().flat_map(|piece| survey.strange_words(piece, coder)).collect::<Vec<_>>()
    };
    report.diagnostics.extend(parallel::map(batches, Coder::for_checking, examine).into_iter().flatten());
    report
}

fn check_descriptors(object: &Object, report: &mut Report) {
    let mut described = FxHashSet::default();
    for (_, name, bytes) in object.descriptors() {
        described.insert(name);
        if let Err((setting, rule)) = Settings::decode(&object.target, bytes).encode() {
            let warning = Diagnostic::warning("kernel-descriptor", format!("`{PREFIX}{}` {rule}", setting.name()));
            report.push(warning.in_binary(None, format!("the descriptor of `{}`", lossy(name))));
        }
    }
    let kernels = object.metadata_notes().filter_map(|note| note.kernels([".symbol"])).flatten();
    for symbol in kernels.filter_map(|[symbol]| symbol.as_bytes()) {
        if symbol.strip_suffix(b".kd").is_none_or(|name| !described.contains(name)) {
            let warning = Diagnostic::warning("metadata", format!("no descriptor has the name `{}`", lossy(symbol)));
            report.push(warning.in_binary(None, "the metadata"));
        }
    }
}

impl Survey<'_> {
    /// One warning for each function with words that are no valid instruction.
    fn strange_words(&self, piece: &Piece, coder: &mut Coder) -> Vec<Diagnostic> {
        let Piece::Stretch(section, bytes, symbols) = piece else { return Vec::new() };
        self.print_stretch(*section, bytes.clone(), symbols.clone(), coder);
        let words = std::mem::take(&mut coder.unspelled);
        coder.text.clear();
        let home = &self.object.sections[*section as usize];
        let function = |offset| self.symbols_up_to(*section, offset).first().map(|entry| (entry.symbol, entry.offset));
        let mut encoders = self.targets.each_ref().map(|target| Encoder::new(target, Dialect::Exact));
        let problems = words.into_iter().filter_map(|(offset, wave, reading)| match reading {
            // Gaps in code are often filled with zeros.
            _ if home.data[offset as usize..][..4] == [0; 4] => None,
            // Bits that the hardware ignores do no harm.
            Some(text) => {
                let broken = encoders[wave].assemble(text.as_bytes(), &mut Vec::new()).err()?;
                Some((offset, format!("`{text}` is not valid: {}", broken.message)))
            }
            None => Some((offset, format!("this word is no instruction of {}", self.object.target.name()))),
        });
        let problems: Vec<_> = problems.collect();
        let warnings = problems.chunk_by(|a, b| function(a.0) == function(b.0)).map(|problems| {
            let (offset, message) = &problems[0];
            let (name, start) =
                function(*offset).map_or((&*home.name, 0), |(symbol, start)| (self.name(symbol), start));
            let warning = Diagnostic::warning("strange-word", message)
                .in_binary(None, format!("`{}`+{:#x}", lossy(name), offset - start));
            if problems.len() > 1 {
                warning.with_help(format!("{} more such words follow there", problems.len() - 1))
            } else {
                warning
            }
        });
        warnings.collect()
    }
}
