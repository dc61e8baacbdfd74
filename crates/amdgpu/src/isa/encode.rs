//! From the text of an instruction to its opcode and operands.

use super::{Instruction, rules};
use crate::syntax::{Cursor, Fault, Parsed, Scope, Stop, same};
use crate::table::{Encoding, Family, FeatureSet, Flags, Kind, Opcode, TABLE, Traits};
use crate::target::Target;
use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;
use std::hash::BuildHasher;
use std::ops::Range;

/// Whose judgement counts where `llvm-mc` silently writes something other than what the source says.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Dialect {
    /// A value that its field cannot hold is an error.
    #[default]
    Exact,
    /// It is cut to the field, as `llvm-mc` does.
    Llvm,
}

/// For each register file, one more than the highest register that was named.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// Vector, scalar, accumulator and trap registers.
    pub counts: [u16; 4],
}

impl Usage {
    /// Counts in what `other` has seen.
    #[inline]
    pub fn merge(&mut self, other: Self) {
        self.counts = std::array::from_fn(|file| self.counts[file].max(other.counts[file]));
    }
}

/// Reads instructions for one target. It remembers the mnemonics that it has looked up.
pub struct Encoder {
    pub(super) target: Target,
    pub(super) features: FeatureSet,
    pub(super) dialect: Dialect,
    /// For each mnemonic as it was written, where its opcodes lie in `candidates`.
    known: HashTable<(Box<[u8]>, Range<u32>)>,
    candidates: Vec<&'static Opcode>,
    /// The instruction that was read last.
    pub(crate) instruction: Instruction,
    pub(crate) usage: Usage,
    /// Where the last instruction has a float of which only the high half is kept.
    pub(crate) rounded: Option<usize>,
}

/// What reading one instruction works with.
pub(super) struct Reader<'r, 'a> {
    pub text: &'r mut Cursor<'a>,
    pub scope: &'r mut dyn Scope,
    pub target: &'r Target,
    pub dialect: Dialect,
    pub instruction: &'r mut Instruction,
    pub usage: &'r mut Usage,
    pub rounded: &'r mut Option<usize>,
}

/// Splits `v_add_f32_e64` into the name and the encoding that it asks for.
pub(super) fn split_suffix(name: &[u8]) -> (&[u8], Option<Encoding>) {
    let split = |encoding: Encoding| Some((name.strip_suffix(encoding.suffix().as_bytes())?, Some(encoding)));
    Encoding::ALL.into_iter().find_map(split).unwrap_or((name, None))
}

/// Whether some target has an instruction of this name.
pub(crate) fn is_mnemonic(name: &[u8]) -> bool {
    TABLE.mnemonic(split_suffix(&name.to_ascii_lowercase()).0).is_some()
}

/// The opcodes that a name stands for on a target with `features`, in the order that they are tried.
pub(super) fn opcodes_named(name: &[u8], features: &FeatureSet) -> Vec<&'static Opcode> {
    let name: Vec<u8> = name.to_ascii_lowercase();
    let (name, wanted) = split_suffix(&name);
    let Some(mnemonic) = TABLE.mnemonic(name) else { return Vec::new() };
    let aliases = TABLE.aliases_of(mnemonic).filter(|alias| TABLE.holds(alias.condition, features));
    let mut found: Vec<&Opcode> = Vec::new();
    for (mnemonic, encodings) in aliases.map(|alias| (alias.to, alias.encodings)).chain([(mnemonic, u16::MAX)]) {
        found.extend(TABLE.opcodes_of(mnemonic).iter().filter(|opcode| {
            let form = opcode.form();
            encodings >> form.encoding as u8 & 1 == 1
                && wanted.is_none_or(|wanted| form.encoding == wanted)
                && !form.is(Traits::NO_PARSE)
                && TABLE.holds(opcode.condition, features)
        }));
    }
    found.sort_by_key(|opcode| opcode.form().encoding);
    found
}

impl Encoder {
    /// An encoder for `target`.
    pub fn new(target: &Target, dialect: Dialect) -> Self {
        Self {
            target: target.clone(),
            features: target.effective_features(),
            dialect,
            known: HashTable::new(),
            candidates: Vec::new(),
            instruction: Instruction::default(),
            usage: Usage::default(),
            rounded: None,
        }
    }

    #[inline]
    fn look_up(&mut self, name: &[u8]) -> Range<usize> {
        let range = match self.known.find(FxBuildHasher.hash_one(name), |(own, _)| same(own, name)) {
            Some((_, range)) => range.clone(),
            None => self.learn(name),
        };
        range.start as usize..range.end as usize
    }

    #[cold]
    fn learn(&mut self, name: &[u8]) -> Range<u32> {
        let start = self.candidates.len() as u32;
        self.candidates.extend(opcodes_named(name, &self.features));
        let range = start..self.candidates.len() as u32;
        if !range.is_empty() {
            self.known.insert_unique(FxBuildHasher.hash_one(name), (name.into(), range.clone()), |(name, _)| {
                FxBuildHasher.hash_one(&**name)
            });
        }
        range
    }

    /// Whether `name` is an instruction of this target.
    pub(crate) fn knows(&mut self, name: &[u8]) -> bool {
        !self.look_up(name).is_empty()
    }

    fn reader<'r, 'a>(
        &'r mut self,
        text: &'r mut Cursor<'a>,
        scope: &'r mut dyn Scope,
    ) -> (Reader<'r, 'a>, &'r [&'static Opcode]) {
        let Self { target, dialect, instruction, usage, rounded, candidates, .. } = self;
        (Reader { text, scope, target, dialect: *dialect, instruction, usage, rounded }, candidates)
    }

    /// Reads the operands of the instruction `name` up to the end of the statement. On failure, it gives the rule
    /// that they break, if they fit any of its forms.
    #[inline]
    pub(crate) fn attempt(
        &mut self,
        name: &[u8],
        text: &mut Cursor,
        scope: &mut dyn Scope,
    ) -> Result<(), Option<Box<Fault>>> {
        let (operands, range) = (text.at, self.look_up(name));
        let (mut reader, candidates) = self.reader(text, scope);
        let candidates = &candidates[range];
        let is_dual = candidates.first().is_some_and(|opcode| opcode.form().family == Family::Dual);
        let second = is_dual.then(|| {
            let name = second_name(reader.text);
            candidates.iter().find(|opcode| is_second(opcode, name)).map(|opcode| opcode.extra)
        });
        let mut broken = None;
        for &opcode in candidates.iter().filter(|opcode| second.is_none_or(|second| second == Some(opcode.extra))) {
            reader.text.at = operands;
            if reader.operands(opcode).is_ok() {
                match rules::check(&mut reader) {
                    // A pair that breaks a rule of the short encoding may still have the long one.
                    Err(fault) if is_dual => broken = Some(fault),
                    checked => return checked.map_err(Some),
                }
            }
        }
        Err(broken)
    }

    /// Like [`attempt`](Self::attempt), but a failure is explained. The statement began at `start`.
    #[inline]
    pub(crate) fn read(&mut self, name: &[u8], start: usize, text: &mut Cursor, scope: &mut dyn Scope) -> Parsed {
        let operands = text.at;
        self.attempt(name, text, scope).map_err(|broken| {
            let range = self.look_up(name);
            let (mut reader, candidates) = self.reader(text, scope);
            text.fault =
                broken.map_or_else(|| reader.explain(&candidates[range], name, start, operands), |fault| *fault);
            Stop
        })
    }

    /// Assembles one instruction that names no symbol, and appends its bytes to `out`.
    pub fn assemble(&mut self, line: &[u8], out: &mut Vec<u8>) -> Result<(), irloom_base::Diagnostic> {
        let (mut text, mut scope) = (Cursor::new(line), crate::syntax::NoSymbols::default());
        text.skip_space();
        let (start, name) = (text.at, text.word());
        let read = match self.read(name, start, &mut text, &mut scope) {
            Ok(()) if scope.missed => text.not_constant(start),
            read => read,
        };
        read.map(|()| self.instruction.emit(out)).map_err(|Stop| text.fault.into())
    }
}

/// The word after the `::` of a dual instruction.
pub(super) fn second_name<'a>(text: &Cursor<'a>) -> &'a [u8] {
    let mut ahead = Cursor::new(text.text);
    let rest = text.text.get(text.at..).unwrap_or_default();
    for offset in memchr::memchr2_iter(b':', b'\n', rest).take_while(|&offset| rest[offset] == b':') {
        if rest.get(offset + 1) == Some(&b':') {
            ahead.advance_to(text.at + offset + 2);
            return ahead.peek_word();
        }
    }
    &[]
}

pub(super) fn is_second(opcode: &Opcode, name: &[u8]) -> bool {
    same(opcode.second_name().as_bytes(), name)
}

impl Reader<'_, '_> {
    /// Reads the operands as those of `opcode`.
    #[inline]
    pub fn operands(&mut self, opcode: &'static Opcode) -> Parsed {
        self.instruction.start(opcode);
        *self.rounded = None;
        for slot in self.instruction.form.slots() {
            if slot.kind == Kind::Value && !slot.is(Flags::OPENS | Flags::CLOSES) {
                self.value(slot)?;
            } else if slot.is(Flags::OPTIONAL | Flags::IMPLIED) && self.text.at_end() && !slot.is(Flags::WITH_RETURN) {
                self.absent(slot);
                continue;
            } else {
                let before = self.text.at;
                self.other(slot)?;
                if self.text.at == before {
                    continue;
                }
            }
            self.text.eat(b',');
        }
        if self.text.at_end() {
            return Ok(());
        }
        self.text.fault = Fault { span: irloom_base::Span::at(self.text.at as u32), ..Fault::default() };
        Err(Stop)
    }
}
