//! The resources at the end of a file.

use super::file::{BLOB_BYTES_PER_PIECE, Piece};
use super::{Printer, put_hex_bytes, put_string, put_word_or_string};
use crate::model::{Resource, ResourceValue};
use irloom_base::Emit;

impl Printer<'_> {
    pub(super) fn resources<'p>(&'p self, pieces: &mut Vec<Piece<'p>>) {
        let context = &self.module.context;
        let mut resources: Vec<&Resource> =
            self.module.resources.iter().filter(|resource| resource.value != ResourceValue::Elided).collect();
        if resources.is_empty() {
            return;
        }
        resources.sort_by_key(|resource| (resource.external, context.bytes(resource.owner)));
        let mut text = b"\n{-#".to_vec();
        for (index, section) in resources.chunk_by(|a, b| a.external == b.external).enumerate() {
            text.put(if index > 0 { ",\n  " } else { "\n  " });
            text.put(if section[0].external { "external_resources: {" } else { "dialect_resources: {" });
            for (index, group) in section.chunk_by(|a, b| a.owner == b.owner).enumerate() {
                text.put(if index > 0 { ",\n    " } else { "\n    " });
                put_word_or_string(&mut text, context.bytes(group[0].owner));
                text.put(": {");
                for (index, resource) in group.iter().enumerate() {
                    text.put(if index > 0 { ",\n      " } else { "\n      " });
                    self.resource(resource, &mut text, pieces);
                }
                text.put("\n    }");
            }
            text.put("\n  }");
        }
        text.put("\n#-}\n");
        pieces.push(Piece::Text(text));
    }

    fn resource<'p>(&self, resource: &'p Resource, text: &mut Vec<u8>, pieces: &mut Vec<Piece<'p>>) {
        put_word_or_string(text, self.module.context.bytes(resource.key));
        text.put(": ");
        match &resource.value {
            ResourceValue::Bool(flag) => text.put(if *flag { "true" } else { "false" }),
            // A string that began with `0x` would be read as a blob.
            ResourceValue::String(string) => match self.module.context.bytes(*string) {
                [b'0', rest @ ..] if rest.starts_with(b"x") => {
                    let start = text.len() + 1;
                    put_string(text, rest);
                    text.splice(start..start, *b"\\30");
                }
                bytes => put_string(text, bytes),
            },
            ResourceValue::Blob { alignment, data } => {
                text.put("\"0x");
                put_hex_bytes(text, &alignment.to_le_bytes());
                pieces.push(Piece::Text(std::mem::replace(text, b"\"".to_vec())));
                pieces.extend(data.chunks(BLOB_BYTES_PER_PIECE).map(Piece::Hex));
            }
            ResourceValue::Elided => {}
        }
    }
}
