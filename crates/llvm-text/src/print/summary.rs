//! Summary entries.

use super::printer::Printer;
use irloom_base::Emit;
use irloom_llvm_ir::summary::{Entry, Item};

impl Printer<'_> {
    pub fn summary_entry(&mut self, entry: &Entry) {
        self.put(&format!("^{} = {}: ", entry.number, entry.kind));
        self.summary_item(&entry.item);
        if entry.item.field("name", &self.module.strings).is_some()
            && let Some(guid) = entry.guid(self.module)
        {
            self.put(" ; guid = ");
            self.out.put_int(guid);
        }
        self.put("\n");
    }

    fn summary_item(&mut self, item: &Item) {
        match item {
            Item::Word(word) => self.out.extend_from_slice(&self.module.strings[*word]),
            Item::Number(number) => self.out.put_int(*number),
            Item::String(text) => self.quoted(*text),
            Item::Reference(number) => self.put(&format!("^{number}")),
            Item::Range(first, last) => self.put(&format!("[{first}, {last}]")),
            Item::Field(word, inner) | Item::Qualified(word, inner) => {
                self.summary_item(&Item::Word(*word));
                self.put(if let Item::Field(..) = item { ": " } else { " " });
                self.nested(|this| this.summary_item(inner));
            }
            Item::List(items) => {
                self.put("(");
                self.nested(|this| this.separated(", ", items, Self::summary_item));
                self.put(")");
            }
        }
    }
}
