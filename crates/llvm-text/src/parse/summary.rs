//! Summary entries. Their syntax is uniform; which fields each part has is a table.

use super::parser::{Parse, Parser};
use irloom_llvm_ir::summary::{Entry, EntryKind, Item};

/// The fields of each part, in the order in which they are printed. A part is named by the field that it is the
/// value of, or for an element of a list, by that list's field. `name` is required, `name?` is optional, and
/// `name=value` has a default. A part that is not here may have any fields.
const PARTS: &[(&str, &str)] = &[
    ("module", "path hash"),
    ("gv", "name? guid? summaries?"),
    ("function", "module flags insts funcFlags? calls? typeIdInfo? allocs? callsites? params? refs?"),
    ("variable", "module flags varFlags vTableFuncs? refs?"),
    ("alias", "module flags aliasee"),
    (
        "flags",
        "linkage=external visibility=default notEligibleToImport=0 live=0 dsoLocal=0 canAutoHide=0 importType=definition",
    ),
    (
        "funcFlags",
        "readNone=0 readOnly=0 noRecurse=0 returnDoesNotAlias=0 noInline=0 alwaysInline=0 noUnwind=0 mayThrow=0 \
         hasUnknownCall=0 mustBeUnreachable=0",
    ),
    ("varFlags", "readonly=0 writeonly=0 constant=0 vcall_visibility?"),
    ("calls", "callee param? offset? hotness? relbf? tail?"),
    (
        "typeIdInfo",
        "typeTests? typeTestAssumeVCalls? typeCheckedLoadVCalls? typeTestAssumeConstVCalls? typeCheckedLoadConstVCalls?",
    ),
    ("vTableFuncs", "virtFunc offset"),
    ("params", "param offset calls?"),
    ("allocs", "versions memProf"),
    ("memProf", "type stackIds"),
    ("callsites", "callee clones stackIds"),
    ("typeid", "name summary"),
    ("typeidCompatibleVTable", "name summary"),
    ("typeTestRes", "kind sizeM1BitWidth alignLog2? sizeM1? bitMask? inlineBits?"),
    ("wpdResolutions", "offset wpdRes"),
    ("wpdRes", "kind singleImplName? resByArg?"),
    ("byArg", "kind info? byte? bit?"),
];

impl Parser<'_> {
    pub fn summary_entry(&mut self) -> Parse<()> {
        let (origin, number) = (self.origin(), self.number_after_sigil()?);
        self.expect(b'=')?;
        let kind = self.keyword("a kind of summary entry, such as `gv`", EntryKind::from_keyword)?;
        self.expect(b':')?;
        let item = match kind {
            EntryKind::Flags | EntryKind::BlockCount => Item::Number(self.unsigned(u64::MAX)?.into()),
            _ => self.summary_list(kind.keyword().as_bytes())?,
        };
        self.out.summary.push(Entry { number, kind, item, origin });
        Ok(())
    }

    /// An item within the field `part`.
    fn summary_item(&mut self, part: &[u8]) -> Parse<Item> {
        Ok(match self.peek() {
            b'(' => self.nested(|this| this.summary_list(part))?,
            b'^' => Item::Reference(self.number_after_sigil()?),
            b'"' => Item::String(self.string_id()?),
            b'[' => self.enclosed(*b"[]", |this| {
                let first = this.signed(i64::MIN, i64::MAX)?;
                this.expect(b',')?;
                Ok(Item::Range(first.into(), this.signed(i64::MIN, i64::MAX)?.into()))
            })?,
            _ if self.at_number() => Item::Number(self.integer_between(i64::MIN.into(), u64::MAX.into())?),
            _ => {
                let word = self.word();
                let strings = &self.module.strings;
                let name =
                    self.keyword("a part of a summary", |word| (!word.is_empty()).then(|| strings.intern(word)))?;
                match () {
                    () if self.eat(b':') => Item::Field(name, self.nested(|this| this.summary_item(word))?.into()),
                    () if self.peek() == b'^' => {
                        Item::Qualified(name, Item::Reference(self.number_after_sigil()?).into())
                    }
                    () => Item::Word(name),
                }
            }
        })
    }

    fn summary_list(&mut self, part: &[u8]) -> Parse<Item> {
        let (at, strings, mut items) = (self.pos, &self.module.strings, Vec::new());
        self.list(*b"()", |this| this.summary_item(part).map(|item| items.push(item)))?;
        if part == b"refs" {
            items.sort_by_key(|item| if let Item::Qualified(word, _) = item { &strings[*word] } else { &[] });
        }
        let rules =
            PARTS.iter().find(|row| row.0.as_bytes() == part).filter(|_| !matches!(items.first(), Some(Item::List(_))));
        let Some((part, rules)) = rules else { return Ok(Item::List(items)) };
        let mut ordered = Vec::new();
        for rule in rules.split_whitespace() {
            let (name, default) = rule
                .split_once('=')
                .map_or((rule.trim_end_matches('?'), None), |(name, default)| (name, Some(default)));
            let id = strings.intern(name);
            if let Some(position) = items.iter().position(|item| matches!(item, Item::Field(field, _) if *field == id))
            {
                ordered.push(items.remove(position));
            } else if let Some(default) = default {
                ordered.push(Item::Field(
                    id,
                    default.parse().map_or_else(|_| Item::Word(strings.intern(default)), Item::Number).into(),
                ));
            } else if !rule.ends_with('?') {
                return self.fail(at, "summary", format_args!("`{part}` needs the field `{name}`"));
            }
        }
        if !items.is_empty() {
            return self.fail(at, "summary", format_args!("`{part}` has a field that is unknown or repeated"));
        }
        Ok(Item::List(ordered))
    }
}
