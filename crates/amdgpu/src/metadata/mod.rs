//! Kernel metadata: a tree that is YAML in source, and MessagePack in a code object.

mod msgpack;
mod pieces;
mod print;
mod schema;
mod yaml;

pub(crate) use msgpack::Packed;
pub(crate) use pieces::pack;
pub(crate) use yaml::Flavor;

/// The key of the list that makes metadata large. Where they can be, its items are dealt with one at a time.
const KERNELS: &str = "amdhsa.kernels";

/// A value of the metadata.
#[derive(Clone, Debug, PartialEq, PartialOrd)]
pub enum Metadata {
    /// An integer below zero.
    Negative(i64),
    /// Any other integer.
    Integer(u64),
    /// Nothing.
    Nil,
    /// A truth value.
    Boolean(bool),
    /// A floating-point number.
    Float(f64),
    /// Text.
    String(String),
    /// A list.
    List(Vec<Self>),
    /// Keys with their values.
    Map(Vec<(Self, Self)>),
}

impl Metadata {
    /// Appends it as a YAML document. `hexadecimal` is how PAL's numbers are usually shown. The text stops short at
    /// what is nested more deeply than a code object's metadata may be.
    pub fn print(&self, hexadecimal: bool, out: &mut Vec<u8>) {
        Packed(&self.to_msgpack()).print(hexadecimal, out);
    }

    /// Everything in it that the HSA runtime would not accept.
    pub fn hsa_problems(&self) -> Vec<String> {
        Packed(&self.to_msgpack()).problems(true).unwrap_or_else(|| vec!["it is nested too deeply".into()])
    }

    /// The value of a key in a map.
    pub fn get(&self, key: &str) -> Option<&Self> {
        self.entries().iter().find(|(own, _)| own.as_str() == Some(key)).map(|(_, value)| value)
    }

    /// The keys and values of a map.
    pub fn entries(&self) -> &[(Self, Self)] {
        if let Self::Map(entries) = self { entries } else { &[] }
    }

    /// The items of a list.
    pub fn items(&self) -> &[Self] {
        if let Self::List(items) = self { items } else { &[] }
    }

    /// The text, if it is one.
    pub fn as_str(&self) -> Option<&str> {
        if let Self::String(text) = self { Some(text) } else { None }
    }

    /// The integer, if it is one and not negative.
    pub fn as_integer(&self) -> Option<u64> {
        if let Self::Integer(value) = self { Some(*value) } else { None }
    }

    /// What a word of YAML means when nothing says which type it has, unless that is text.
    fn non_text(text: &str) -> Option<Self> {
        // Every key starts so.
        if matches!(text.as_bytes(), [b'.', b'a'..=b'z', ..]) {
            return None;
        }
        let unsigned = |text: &str| {
            let (digits, radix) = match text.as_bytes() {
                [b'0', b'x' | b'X', _, ..] => (&text[2..], 16),
                [b'0', b'b' | b'B', _, ..] => (&text[2..], 2),
                [b'0', b'o', _, ..] => (&text[2..], 8),
                [b'0', _, ..] => (&text[1..], 8),
                _ => (text, 10),
            };
            u64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))
        };
        Some(match text {
            "true" | "false" => Self::Boolean(text == "true"),
            _ if let Some(value) = unsigned(text) => Self::Integer(value),
            _ if let Some(value) =
                text.strip_prefix('-').and_then(unsigned).and_then(|it| 0i64.checked_sub_unsigned(it)) =>
            {
                if value == 0 { Self::Integer(0) } else { Self::Negative(value) }
            }
            _ => Self::Float(text.parse().ok()?),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tree_is_printed_and_checked() {
        let (tree, mut text) = (Metadata::from_msgpack(b"\x81\xA1a\x11").unwrap(), Vec::new());
        tree.print(true, &mut text);
        assert_eq!(text, b"---\na:               0x11\n...\n");
        assert!(tree.hsa_problems()[0].contains("lacks `amdhsa.version`"));
    }
}
