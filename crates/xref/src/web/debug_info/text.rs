//! Debug info that the text spells out. Following its names works the same for bitcode and for files with errors.

use super::Location;
use crate::symbols::next_line;
use irloom::base::{Lexeme, LexemeKind};
use irloom::{amdgpu, llvm, mlir};
use memchr::memmem;

/// The most nodes or aliases that are followed for one line. They can form a cycle.
const MOST_STEPS: usize = 200;

pub struct Walk<'t> {
    module: &'t [u8],
    steps: usize,
    pub found: Vec<Location>,
}

/// A lexeme with its text.
type Item<'t> = (LexemeKind, &'t [u8]);

fn items(text: &[u8], lexemes: impl Iterator<Item = Lexeme>) -> Vec<Item<'_>> {
    lexemes.filter(|it| it.kind != LexemeKind::Comment).map(|it| (it.kind, &text[it.span.range()])).collect()
}

pub fn is_loc_directive(line: &[u8]) -> bool {
    matches!(line.trim_ascii_start(), [b'.', b'l', b'o', b'c', b' ' | b'\t', ..])
}

fn number(digits: &[u8]) -> Option<u32> {
    str::from_utf8(digits).ok()?.parse().ok()
}

/// The value of the first field called `name` in a node of LLVM's metadata.
fn field<'t>(node: &[Item<'t>], name: &str) -> Option<Item<'t>> {
    let is_named = |three: &&[Item]| three[0].1 == name.as_bytes() && three[1].0 == LexemeKind::Mark(b':');
    node.windows(3).find(is_named).map(|three| three[2])
}

impl<'t> Walk<'t> {
    pub fn new(module: &'t [u8]) -> Self {
        Self { module, steps: 0, found: Vec::new() }
    }

    /// The line that starts with `sigil`, `name` and `=`, from there on.
    fn definition(&mut self, sigil: u8, name: &[u8]) -> Option<&'t [u8]> {
        self.steps += 1;
        let (text, needle) = (Some(self.module).filter(|_| self.steps <= MOST_STEPS)?, [&[sigil], name].concat());
        let defines = |&at: &usize| {
            text[at + needle.len()..].trim_ascii_start().starts_with(b"=")
                && text[..at].iter().rfind(|byte| !matches!(byte, b' ' | b'\t')).is_none_or(|&byte| byte == b'\n')
        };
        let start = memmem::find_iter(text, &needle).find(defines)?;
        Some(&text[start + needle.len()..next_line(text, start)])
    }

    fn node(&mut self, (kind, name): Item) -> Option<Vec<Item<'t>>> {
        let line = self.definition(b'!', Some(name).filter(|_| kind == LexemeKind::Name(b'!'))?)?;
        Some(items(line, llvm::text::Lexemes::new(line)))
    }

    pub fn llvm(&mut self, line: &'t [u8]) -> Option<()> {
        const NODE: LexemeKind = LexemeKind::Name(b'!');
        let line = items(line, llvm::text::Lexemes::new(line));
        let attached = match line.iter().position(|&item| item == (NODE, &b"dbg"[..])) {
            Some(attachment) => &line[attachment + 1..],
            // The last operand of a debug record is its location.
            None if line.first()?.0 == LexemeKind::Name(b'#') => &line[line.iter().rposition(|it| it.0 == NODE)?..],
            // A node of debug info is a place itself.
            None => &line[..],
        };
        let is_inline = attached.get(1).is_some_and(|next| next.0 == LexemeKind::Mark(b'('));
        let mut node = if is_inline { attached.to_vec() } else { self.node(*attached.first()?)? };
        if let Some(variable) = field(&node, "var") {
            node = self.node(variable)?;
        }
        loop {
            let location = self.llvm_place(&node)?;
            self.found.push(location);
            node = self.node(field(&node, "inlinedAt")?)?;
        }
    }

    fn llvm_place(&mut self, node: &[Item<'t>]) -> Option<Location> {
        let string = |node: &[Item], name: &str| {
            let (_, quoted) = field(node, name).filter(|it| it.0 == LexemeKind::String)?;
            Some(llvm::text::Lexemes::string_value(quoted))
        };
        let line = field(node, "line").and_then(|line| number(line.1)).unwrap_or(0);
        let (mut scope, mut file) = (node.to_vec(), field(node, "file"));
        let is_function = |node: &[Item]| node.iter().take(3).any(|item| item.1 == b"DISubprogram");
        while !is_function(&scope)
            && let Some(outer) = field(&scope, "scope").and_then(|outer| self.node(outer))
        {
            file = file.or(field(&outer, "file"));
            scope = outer;
        }
        let (file, function) = (self.node(file?)?, string(&scope, "name").filter(|_| is_function(&scope)));
        let directory = string(&file, "directory").unwrap_or_default();
        Some(Location { directory, file: string(&file, "filename")?, line, function })
    }

    /// Every `"file":line` in the last location of a line, or in all of an alias, and in the aliases that those name.
    pub fn mlir(&mut self, line: &'t [u8], is_alias: bool) -> Option<()> {
        let line = items(line, mlir::Lexemes::new(line));
        let start = if is_alias { 0 } else { line.iter().rposition(|&it| it == (LexemeKind::Word, &b"loc"[..]))? };
        for index in start..line.len() {
            match line[index..] {
                [(LexemeKind::String, file), (LexemeKind::Mark(b':'), _), (LexemeKind::Number, digits), ..] => {
                    let (file, line) = (mlir::Lexemes::string_value(file)?, number(digits)?);
                    self.found.push(Location { file, line, ..Location::default() });
                }
                [(LexemeKind::Name(b'#'), name), ..] if name.starts_with(b"loc") || !is_alias => {
                    self.definition(b'#', name).and_then(|alias| self.mlir(alias, true));
                }
                _ => {}
            }
        }
        Some(())
    }

    /// The last `.loc` in `code`.
    pub fn amdgpu(&mut self, code: &'t [u8]) -> Option<()> {
        let lexed = |line: &'t [u8]| items(line, amdgpu::Lexemes::new(line));
        let place = lexed(code.rsplit(|&byte| byte == b'\n').find(|line| is_loc_directive(line))?);
        let (module, index) = (self.module, place.get(1)?.1);
        let mut files = memmem::find_iter(module, ".file").map(|at| lexed(&module[at..next_line(module, at)]));
        let file = files.find(|directive| directive.get(1).is_some_and(|it| it.1 == index))?;
        let strings = file[2..].iter().take_while(|it| it.0 == LexemeKind::String);
        let mut names: Vec<_> = strings.filter_map(|it| amdgpu::Lexemes::string_value(it.1)).collect();
        let (file, directory) = (names.pop()?, names.pop().unwrap_or_default());
        self.found.push(Location { directory, file, line: number(place.get(2)?.1)?, function: None });
        Some(())
    }
}
