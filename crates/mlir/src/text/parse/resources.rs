//! The resources at the end of a file.

use super::AttrParser;
use crate::model::{Blob, Resource, ResourceValue, Str};
use crate::text::lexer::{Parsed, quoted};
use bytes::Bytes;
use rustc_hash::FxHashSet;

impl AttrParser<'_, '_> {
    /// Reads what follows `{-#`.
    pub(super) fn metadata(&mut self, resources: &mut Vec<Resource>) -> Parsed<()> {
        let mut seen: FxHashSet<_> =
            resources.iter().map(|resource| (resource.external, resource.owner, resource.key)).collect();
        let mut more = !self.lex.eat_str("#-}");
        while more {
            let external = self.lex.eat_word("external_resources");
            if !external && !self.lex.eat_word("dialect_resources") {
                return Err(self.lex.expected("`dialect_resources` or `external_resources`"));
            }
            self.entries(|parser, owner| {
                parser.entries(|parser, key| {
                    let (start, value) = (parser.lex.pos, parser.resource_value()?);
                    if !seen.insert((external, owner, key)) {
                        let message = format!("the resource {} is defined twice", quoted(parser.context.bytes(key)));
                        return Err(parser.lex.error(start, "redefinition", message));
                    }
                    resources.push(Resource { owner, external, key, value });
                    Ok(())
                })
            })?;
            more = self.lex.eat(b',');
            if !more {
                self.lex.expect_str("#-}")?;
            }
        }
        Ok(())
    }

    /// Reads `: { name ..., name ... }`.
    fn entries(&mut self, mut entry: impl FnMut(&mut Self, Str) -> Parsed<()>) -> Parsed<()> {
        self.lex.expect(b':')?;
        self.lex.expect(b'{')?;
        let read = |parser: &mut Self| {
            let name = parser.lex.word_or_string("a name")?;
            let name = parser.context.add_string(name);
            entry(parser, name)
        };
        self.list(b'}', read).map(drop)
    }

    fn resource_value(&mut self) -> Parsed<ResourceValue> {
        self.lex.expect(b':')?;
        let start = self.lex.start();
        for (word, flag) in [("true", true), ("false", false)] {
            if self.lex.eat_word(word) {
                return Ok(ResourceValue::Bool(flag));
            }
        }
        if !self.lex.rest().starts_with(b"\"0x") {
            return self.string().map(ResourceValue::String);
        }
        let bytes = self.hex_string()?.unwrap_or_default();
        match bytes.first_chunk().map(|&word| u32::from_le_bytes(word)) {
            Some(alignment) if alignment.is_power_of_two() => {
                Ok(ResourceValue::Blob { alignment, data: Blob(Bytes::from(bytes).slice(4..)) })
            }
            _ => {
                let rule = "a blob is pairs of hexadecimal digits, of which the first four are an alignment that is a power of two";
                Err(self.lex.error(start, "resource", rule))
            }
        }
    }
}
