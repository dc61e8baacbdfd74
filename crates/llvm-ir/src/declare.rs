//! The macros that declare ids and keyword tables.

/// Declares a typed 32-bit id.
macro_rules! id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
        pub struct $name(pub(crate) u32);
        cranelift_entity::entity_impl!($name);
    };
}

/// Declares an enum from rows of `Variant = code => "keyword"`. The code is the one that bitcode uses, where
/// bitcode has one.
macro_rules! keywords {
    ($(#[$doc:meta])* $name:ident { $($(#[$meta:meta])* $variant:ident $(= $code:literal)? => $text:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
        #[repr(u8)]
        pub enum $name {
            $(#[doc = concat!("`", $text, "`")] $(#[$meta])* $variant $(= $code)?,)*
        }

        impl $name {
            /// Every value, in the order of the table.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The spelling in text.
            #[inline]
            pub const fn keyword(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)*
                }
            }

            /// The value that `word` spells.
            #[inline]
            #[allow(non_upper_case_globals)]
            pub fn from_keyword(word: &[u8]) -> Option<Self> {
                $(const $variant: &[u8] = $text.as_bytes();)*
                match word {
                    $($variant => Option::Some(Self::$variant),)*
                    _ => Option::None,
                }
            }

            /// The value whose number is `code`.
            #[inline]
            #[allow(non_upper_case_globals)]
            pub const fn from_code(code: u64) -> Option<Self> {
                $(const $variant: u64 = $name::$variant as u64;)*
                match code {
                    $($variant => Option::Some(Self::$variant),)*
                    _ => Option::None,
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(self.keyword())
            }
        }
    };
}
