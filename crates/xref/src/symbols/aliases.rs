//! The other names that a mangled name is found by.

/// Calls `alias` with each other name of `name`, an occurrence's spelling.
pub fn for_each_alias(_name: &[u8], _alias: &mut dyn FnMut(&str)) {}

/// A part of `alias` that every name with this alias holds too. It is empty if there is none.
pub fn witness(alias: &str) -> &str {
    alias
}
