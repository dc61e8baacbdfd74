//! Machine code as a list of instructions, each with its operands and with where control goes from it.

use super::references::Goal;
use super::survey::Survey;
use crate::isa::{DecodedOperand, Decoder, Instruction, Printer, Style};
use crate::object::consts::{EXECUTE, FUNCTION};
use crate::object::{Home, Object, STT_KERNEL, kernel_code};
use crate::target::Target;
use rustc_hash::FxHashMap;

/// How the mnemonics start of the instructions after which the next does not run.
const ENDINGS: [&str; 6] = ["s_branch", "s_endpgm", "s_setpc", "s_set_pc", "s_add_pc", "s_rfe"];

/// An instruction, or bytes that are none.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Decoded {
    /// Its offset in its section, or in the bytes that were decoded.
    pub offset: u64,
    /// Its size in bytes.
    pub size: usize,
    /// Its mnemonic without a suffix such as `_e32`. It is `.long` or `.byte` for what is no instruction.
    pub mnemonic: &'static str,
    /// Its operands, and the modifiers that its text shows.
    pub operands: Vec<DecodedOperand>,
    /// Its text, with no relocation applied.
    pub text: String,
    /// Whether it is a branch, other than a call.
    pub branches: bool,
    /// The offset in the same section that it branches to, if that is known.
    pub goal: Option<u64>,
    /// Whether the next instruction may run after it.
    pub falls_through: bool,
}

/// Decodes bare machine code. Every byte is in one of the results.
///
/// ```
/// use irloom_amdgpu::{OperandValue, RegisterFile, Target, decode};
///
/// let add = &decode(&Target::new("gfx1100")?, &[0xf2, 0x02, 0x00, 0x06])[0];
/// assert_eq!(add.text, "v_add_f32_e32 v0, 1.0, v1");
/// assert_eq!(add.operands[1].value, OperandValue::Inline(1f32.to_bits().into()));
/// assert!(matches!(add.operands[2].value, OperandValue::Registers { file: RegisterFile::Vector, first: 1, .. }));
/// # Ok::<(), irloom_base::Diagnostic>(())
/// ```
pub fn decode(target: &Target, code: &[u8]) -> Vec<Decoded> {
    let target = target.clone().with_halves();
    decode_at(&Decoder::new(&target), &target, code, 0)
}

fn decode_at(decoder: &Decoder, target: &Target, mut code: &[u8], mut offset: u64) -> Vec<Decoded> {
    let (mut all, mut instruction) = (Vec::new(), Instruction::default());
    let printer = Printer { target, style: Style::Exact };
    while !code.is_empty() {
        let data = |mnemonic, size, text| {
            let (operands, branches, goal) = Default::default();
            Decoded { offset, size, mnemonic, operands, text, branches, goal, falls_through: true }
        };
        let decoded = match code.first_chunk() {
            None => data(".byte", 1, format!(".byte {:#04x}", code[0])),
            Some(&word) if !decoder.decode(code, &mut instruction) => {
                data(".long", 4, format!(".long {:#010x}", u32::from_le_bytes(word)))
            }
            Some(_) => {
                let (mut text, size, mnemonic) = (Vec::new(), instruction.size(), instruction.mnemonic());
                printer.print(&instruction, None, &mut text);
                let distance = instruction.branch_distance().filter(|_| !mnemonic.starts_with("s_call"));
                Decoded {
                    operands: printer.operands(&instruction),
                    branches: distance.is_some(),
                    goal: distance.and_then(|distance| (offset + size as u64).checked_add_signed(distance)),
                    falls_through: !ENDINGS.iter().any(|ending| mnemonic.starts_with(ending)),
                    ..data(mnemonic, size, String::from_utf8_lossy(&text).into_owned())
                }
            }
        };
        (code, offset) = (&code[decoded.size..], offset + decoded.size as u64);
        all.push(decoded);
    }
    all
}

/// The functions and kernels of a code object, to be decoded one at a time.
pub struct Functions<'a> {
    survey: Survey<'a>,
    /// The place of each name among the survey's ordered symbols.
    places: FxHashMap<Vec<u8>, usize>,
}

impl<'a> Functions<'a> {
    /// Surveys `object`. `wave_size` is for code whose kernel descriptor does not give one.
    pub fn new(object: &'a Object<'a>, wave_size: Option<u32>) -> Self {
        let survey = Survey::new(object, wave_size);
        let places = survey.order.iter().enumerate().rev();
        Self { places: places.map(|(place, entry)| (survey.name(entry.symbol).into(), place)).collect(), survey }
    }

    /// The symbols that are marked as functions or kernels, in the order of their code.
    pub fn names(&self) -> impl Iterator<Item = &[u8]> {
        let (survey, symbols) = (&self.survey, self.survey.order.iter().map(|entry| entry.symbol));
        let is_code = |&symbol: &u32| matches!(survey.object.symbols[symbol as usize].kind, FUNCTION | STT_KERNEL);
        symbols.filter(is_code).map(|symbol| survey.name(symbol))
    }

    /// The instructions of the code symbol `name`: as many as its size says, or else up to the next typed symbol.
    pub fn decode(&self, name: impl AsRef<[u8]>) -> Option<Vec<Decoded>> {
        let (survey, object) = (&self.survey, self.survey.object);
        let (entry, later) = survey.order[*self.places.get(name.as_ref())?..].split_first()?;
        let (section, symbol) = (&object.sections[entry.section as usize], &object.symbols[entry.symbol as usize]);
        let end = match symbol.size {
            0 => (later.iter().take_while(|next| next.section == entry.section))
                .find(|next| next.offset > entry.offset && object.symbols[next.symbol as usize].kind != 0)
                .map_or(u64::MAX, |next| next.offset),
            size => entry.offset.saturating_add(size),
        };
        let end = section.is(EXECUTE).then_some(end.min(section.data.len() as u64))?;
        let start = entry.offset.saturating_add(if symbol.kind == STT_KERNEL { kernel_code::SIZE as u64 } else { 0 });
        let code = section.data.get(start.try_into().ok()?..end as usize).filter(|code| !code.is_empty())?;
        let wave = survey.wave_at(entry.section, start);
        let mut all = decode_at(survey.decoder(wave), &survey.targets[wave], code, start);
        for branch in all.iter_mut().filter(|decoded| decoded.branches) {
            let range = branch.offset..branch.offset + branch.size as u64;
            let Some(reference) = survey.references_in(entry.section, range).first() else { continue };
            branch.goal = match reference.goal {
                Goal::Symbol(index) => {
                    let goal = &object.symbols[index as usize];
                    goal.value
                        .checked_add_signed(reference.addend)
                        .filter(|_| goal.home == Home::Section(entry.section))
                }
                Goal::Section(home) if home == entry.section => reference.addend.try_into().ok(),
                _ => None,
            };
        }
        Some(all)
    }
}
