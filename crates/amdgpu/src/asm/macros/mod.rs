//! Macros, repeats and included files: everything that makes the assembler read other text.

mod arguments;
mod template;

use super::Assembler;
use super::conditions::skip_statement;
use super::errors::Site;
use super::statement::Halt;
use crate::syntax::{Cursor, Parsed, lossy};
use arguments::{Arguments, Parameter};
use irloom_base::{BYTE_ORDER_MARK, FileId, descend, limits};
use rustc_hash::FxHashMap;
use std::ops::Range;
use std::sync::Arc;
use template::Template;

/// What an expansion counts for beside its text, so that empty ones end too.
const EXPANSION_COST: u64 = 32;
/// A repeat that has used this much is judged by where it is heading.
const TRIAL_BYTES: u64 = 8 << 20;

pub struct Macro {
    /// How an expansion is shown under an error.
    label: Arc<str>,
    parameters: Vec<Parameter>,
    body: Box<[u8]>,
    template: Template,
    site: Site,
    /// Its place in the counts of uses.
    number: usize,
}

#[derive(Default)]
pub struct Macros {
    defined: FxHashMap<Box<[u8]>, Arc<Macro>>,
    /// For each first letter, the lengths that macros' names have had. Most statements are ruled out by it.
    initials: [u32; 32],
    /// How often each macro has been used, and all of them.
    uses: Vec<u64>,
    total_uses: u64,
    /// Whether `.altmacro` is in force.
    pub is_alternate: bool,
    /// Whether `.macros_off` is in force.
    pub are_off: bool,
    /// Whether a macro has had the name of an instruction.
    pub hides_instruction: bool,
    round_label: Option<Arc<str>>,
    depth: u32,
    expanded: u64,
    /// Buffers to use again.
    spare: Vec<(Vec<u8>, Arguments)>,
}

impl Macros {
    #[inline]
    pub fn find(&self, name: &[u8]) -> Option<Arc<Macro>> {
        if self.initials[usize::from(name[0] % 32)] & length_bit(name) == 0 || self.are_off {
            None
        } else {
            self.defined.get(name).cloned()
        }
    }
}

fn length_bit(name: &[u8]) -> u32 {
    1 << (name.len() % 32)
}

/// Moves past the directive that closes a block, and returns the lines in between.
fn body(text: &mut Cursor, start: usize, openers: &[&str], closers: &[&str]) -> Parsed<Range<usize>> {
    text.expect_end()?;
    let heading = text.at;
    text.next_line();
    let (first, mut depth) = (text.at, 0u32);
    while text.at < text.text.len() {
        let line = text.at;
        text.skip_space();
        let word = if text.peek() == b'.' { text.word() } else { &[] };
        let is = |names: &[&str]| word.len() > 3 && names.iter().any(|name| word.eq_ignore_ascii_case(name.as_bytes()));
        match (is(closers), depth) {
            (true, 0) => return Ok(first..line),
            (true, _) => depth -= 1,
            _ => depth += u32::from(is(openers)),
        }
        skip_statement(text);
        text.next_line();
    }
    let end = std::mem::replace(&mut text.at, heading);
    text.fail(start, "unbalanced", format!("this has no `{}`", closers[0])).inspect_err(|_| text.at = end)
}

fn repeated_body(text: &mut Cursor, start: usize) -> Parsed<Range<usize>> {
    body(text, start, &[".rept", ".rep", ".irp", ".irpc"], &[".endr"])
}

/// Skips the block of a directive whose first line is faulty, so that its lines raise no errors of their own.
fn recover<T>(
    heading: Parsed<T>,
    text: &mut Cursor,
    skip: impl FnOnce(&mut Cursor) -> Parsed<Range<usize>>,
) -> Parsed<(T, Range<usize>)> {
    let Ok(heading) = heading else {
        let fault = std::mem::take(&mut text.fault);
        text.rest();
        let _ = skip(text);
        text.fault = fault;
        return Err(crate::syntax::Stop);
    };
    Ok((heading, skip(text)?))
}

impl Assembler<'_> {
    pub(super) fn define_macro(&mut self, start: usize, text: &mut Cursor) -> Parsed {
        let at = text.at;
        let heading = text.name().and_then(|name| Ok((name, arguments::parameters(text)?)));
        let ((name, parameters), lines) =
            recover(heading, text, |text| body(text, start, &[".macro"], &[".endm", ".endmacro"]))?;
        if self.macros.defined.contains_key(&*name) {
            let end = std::mem::replace(&mut text.at, at + name.len());
            let message = format!("the macro `{}` is defined already", lossy(&name));
            return text.refuse(at, "redefined", message, "`.purgem` removes a macro").inspect_err(|_| text.at = end);
        }
        let (site, body) = (self.errors.passing_site(text.text, lines.start), &text.text[lines]);
        let label = format!("in this expansion of `{}`", lossy(&name)).into();
        let (template, number) = (Template::new(body, &parameters, false), self.macros.uses.len());
        self.macros.uses.push(0);
        name.first().into_iter().for_each(|first| self.macros.initials[usize::from(first % 32)] |= length_bit(&name));
        self.macros.hides_instruction |= self.encoder.knows(&name);
        self.macros
            .defined
            .insert((*name).into(), Arc::new(Macro { label, parameters, body: body.into(), template, site, number }));
        Ok(())
    }

    pub(super) fn purge_macro(&mut self, text: &mut Cursor) -> Parsed {
        let (start, name) = (text.at, text.name()?);
        match self.macros.defined.remove(&*name) {
            Some(_) => Ok(()),
            None => text.fail(start, "unknown-instruction", format!("there is no macro `{}`", lossy(&name))),
        }
    }

    pub(super) fn exit_macro(&mut self, start: usize, text: &mut Cursor) -> Parsed {
        if self.macros.depth == 0 {
            return text.fail(start, "unbalanced", "this lies in no macro or repeat");
        }
        self.halt = Some(Halt::Expansion);
        Ok(())
    }

    /// Counts `bytes` of expanded text, and refuses if they and the `expected` ones are too many.
    fn spend(&mut self, bytes: u64, expected: u64, start: usize, text: &mut Cursor) -> Parsed {
        self.macros.expanded += bytes + EXPANSION_COST;
        let (message, help) = if self.macros.depth >= limits::MACRO_DEPTH {
            (
                format!("macros and included files are nested more than {} deep", limits::MACRO_DEPTH),
                "a macro that calls itself needs an `.if` that ends it",
            )
        } else if self.macros.expanded.saturating_add(expected) > limits::MACRO_EXPANSION_BYTES {
            (
                format!("macros and repeats may expand to {} MiB in all", limits::MACRO_EXPANSION_BYTES >> 20),
                "`.fill` repeats a value without expanding text",
            )
        } else {
            return Ok(());
        };
        self.halt = Some(Halt::Source);
        let end = std::mem::replace(&mut text.at, start);
        text.word();
        text.refuse(start, "endless-expansion", message, help).inspect_err(|_| text.at = end)
    }

    /// Reads `lines` of `expanded`, and tells whether `.exitm` has not cut them short.
    fn read_expansion(&mut self, expanded: &[u8], lines: Range<usize>) -> bool {
        let (mut text, conditions, depth) =
            (Cursor::new(&expanded[..lines.end]), self.conditions.depth(), self.macros.depth);
        text.at = lines.start;
        self.macros.depth += 1;
        descend(depth, || self.read_until(&mut text, lines.end));
        self.macros.depth -= 1;
        let finished = self.halt.is_none();
        if self.halt.take_if(|halt| *halt == Halt::Expansion).is_some() {
            self.conditions.close_to(conditions);
        }
        finished
    }

    fn expand(
        &mut self,
        expanded: &[u8],
        body: Result<Site, FileId>,
        label: Arc<str>,
        start: usize,
        text: &mut Cursor,
    ) -> Parsed<bool> {
        self.spend(expanded.len() as u64, 0, start, text)?;
        let caller = self.errors.passing_site(text.text, start);
        let outer = self.errors.enter(body, caller, label);
        let first = if body.is_err() && expanded.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
        let finished = self.read_expansion(expanded, first..expanded.len());
        self.errors.resume(outer);
        Ok(finished)
    }

    pub(super) fn call(&mut self, called: Arc<Macro>, start: usize, text: &mut Cursor) -> Parsed {
        let (mut expanded, mut arguments) = self.macros.spare.pop().unwrap_or_default();
        arguments.read(&called.parameters, self.macros.is_alternate, start, text, &mut self.symbols)?;
        let alternate = self.macros.is_alternate.then(|| Template::new(&called.body, &called.parameters, true));
        let template = alternate.as_ref().unwrap_or(&called.template);
        self.spend(0, template.size(&arguments), start, text)?;
        template.fill(&called.body, &arguments, self.macros.total_uses, self.macros.uses[called.number], &mut expanded);
        self.macros.total_uses += 1;
        self.macros.uses[called.number] += 1;
        self.expand(&expanded, Ok(called.site), called.label.clone(), start, text)?;
        self.macros.spare.push((expanded, arguments));
        Ok(())
    }

    /// Reads a block `count` times, with the argument that `argument` sets for each round.
    fn rounds(
        &mut self,
        (parameters, lines): (Vec<Parameter>, Range<usize>),
        count: u64,
        mut argument: impl FnMut(usize, &mut Arguments),
        start: usize,
        text: &mut Cursor,
    ) -> Parsed {
        let (body, site) = (&text.text[lines.clone()], self.errors.passing_site(text.text, lines.start));
        let template = Template::new(body, &parameters, self.macros.is_alternate);
        let (mut expanded, mut arguments) = self.macros.spare.pop().unwrap_or_default();
        let (spent, errors) = (self.macros.expanded, self.errors.diagnostics.len());
        let label: Option<Arc<str>> = (!template.is_plain())
            .then(|| self.macros.round_label.get_or_insert_with(|| "in a round of this repeat".into()).clone());
        for round in 0..count {
            let used = self.macros.expanded - spent;
            let each = if used > TRIAL_BYTES { used / round.max(1) } else { EXPANSION_COST };
            argument(round as usize, &mut arguments);
            self.spend(0, each.saturating_mul(count - round).saturating_add(template.size(&arguments)), start, text)?;
            let finished = match &label {
                None => {
                    self.macros.expanded += body.len() as u64;
                    self.read_expansion(text.text, lines.clone())
                }
                Some(label) => {
                    template.fill(body, &arguments, self.macros.total_uses, round, &mut expanded);
                    self.expand(&expanded, Ok(site), label.clone(), start, text)?
                }
            };
            // Further rounds would mostly say the same again.
            let has_failed = self.errors.diagnostics[errors..]
                .last()
                .is_some_and(|last| last.severity == irloom_base::Severity::Error);
            if !finished || has_failed {
                break;
            }
        }
        self.macros.spare.push((expanded, arguments));
        Ok(())
    }

    pub(super) fn repeat_block(&mut self, start: usize, text: &mut Cursor) -> Parsed {
        let count = text.bounded(&mut self.symbols, "the count", 0, i64::MAX);
        let (count, lines) = recover(count, text, |text| repeated_body(text, start))?;
        self.rounds((Vec::new(), lines), count as u64, |_, _| {}, start, text)
    }

    /// `.irp`, or `.irpc` for each character.
    pub(super) fn iterate(&mut self, by_character: bool, start: usize, text: &mut Cursor) -> Parsed {
        let mut values = Arguments::default();
        let heading = text.name().and_then(|name| {
            text.eat(b',');
            values.read_list(self.macros.is_alternate, text, &mut self.symbols)?;
            Ok(Parameter::new(&name))
        });
        let (parameter, lines) = recover(heading, text, |text| repeated_body(text, start))?;
        let count = if by_character { values.get(0).len() } else { values.count().max(1) };
        let value = |round: usize| if by_character { &values.get(0)[round..=round] } else { values.get(round) };
        self.rounds(
            (vec![parameter], lines),
            count as u64,
            |round, arguments| arguments.set_only(value(round)),
            start,
            text,
        )
    }

    /// Reads the name of a file, and returns the file's index.
    pub(super) fn open(&mut self, text: &mut Cursor) -> Parsed<usize> {
        let (start, name) = (text.at, text.string()?);
        let name = lossy(&name);
        let read = self
            .options
            .includes
            .map_or_else(|| Err(std::io::Error::other("no files are given")), |files| files.read(&name));
        let (shown, contents) = read.or_else(|error| {
            text.refuse(
                start,
                "cannot-include",
                format!("cannot read `{name}`: {error}"),
                "`-I` adds a folder to search",
            )
        })?;
        self.spend(0, contents.len() as u64, start, text)?;
        let files = &mut self.errors.files;
        Ok(files.iter().position(|(own, _)| *own == shown).unwrap_or_else(|| {
            files.push((shown, contents.into()));
            files.len() - 1
        }))
    }

    pub(super) fn include(&mut self, start: usize, text: &mut Cursor) -> Parsed {
        let file = self.open(text)?;
        let contents = self.errors.files[file].1.clone();
        self.expand(&contents, Err(FileId(file as u32 + 1)), "included here".into(), start, text).map(drop)
    }
}
