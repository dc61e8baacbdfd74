//! The other names that a mangled name is found by.

use irloom::llvm::{demangle, demangle_path};

/// The names that C++ symbols abbreviate, and so need not hold.
const ABBREVIATED: [&str; 10] = [
    "std",
    "allocator",
    "string",
    "basic_string",
    "istream",
    "basic_istream",
    "ostream",
    "basic_ostream",
    "iostream",
    "basic_iostream",
];

/// How the last parts begin of the symbols that only count what an AMDGPU function needs, as in `f.num_vgpr`.
const RESOURCES: [&[u8]; 4] = [b"num", b"private_seg", b"uses_", b"has_"];

fn counts_a_resource(name: &[u8]) -> bool {
    let suffix = memchr::memrchr(b'.', name).map(|dot| &name[dot + 1..]);
    // The dots in a Rust symbol are followed by its hash.
    suffix.is_some_and(|suffix| !suffix.ends_with(b"E") && RESOURCES.iter().any(|start| suffix.starts_with(start)))
}

/// `name` without the escape by which LLVM IR says that it is to get no prefix from the platform.
fn symbol(name: &[u8]) -> &[u8] {
    name.strip_prefix(b"\\01").unwrap_or(name)
}

/// How the source spells `name`, with its parameters, if it is mangled.
pub fn source_name(name: &[u8]) -> Option<String> {
    demangle(symbol(name))
}

/// Calls `alias` with each other name of `name`, an occurrence's spelling.
///
/// They are the ends of its path, with no generic arguments: `weave`, `Loom::weave` and `mill::Loom::weave`. A
/// method of `<Loom as Drop>` is found under both. An alias may come twice.
pub fn for_each_alias(name: &[u8], alias: &mut dyn FnMut(&str)) {
    if !matches!(name.first(), Some(b'_' | b'\\')) || counts_a_resource(name) {
        return;
    }
    let Some(path) = demangle_path(symbol(name)) else {
        if let (true, Ok(plain)) = (symbol(name).len() < name.len(), str::from_utf8(symbol(name))) {
            alias(plain);
        }
        return;
    };
    // A Rust method's path may start with `<Type as Trait>` or `<Type>`.
    let (owners, rest) = match path.starts_with('<').then(|| bracket_length(&path)) {
        Some(length) if length > 2 => (without_arguments(&path[1..length - 1]), without_arguments(&path[length..])),
        _ => (String::new(), without_arguments(&path)),
    };
    if !str::from_utf8(name).is_ok_and(|name| name.contains(witness(&rest))) {
        return;
    }
    for owner in owners.splitn(2, " as ") {
        let whole = [owner.rsplit([' ', '&', '*']).next().unwrap_or(owner), &rest].concat();
        let scopes = whole.find("::operator").map_or(&*whole, |operator| &whole[..operator + 2]);
        let starts = scopes.rmatch_indices("::").map(|(start, _)| start + 2).take(MOST_SEGMENTS);
        let ends = starts.chain([0]).map(|start| &whole[start..]);
        ends.filter(|end| !end.is_empty() && !end.starts_with(':')).for_each(&mut *alias);
    }
}

/// It keeps the aliases of a path in proportion to its length.
const MOST_SEGMENTS: usize = 16;

/// The length of the `<…>` or `(…)` that `text` starts with, or all if it has no end.
fn bracket_length(text: &str) -> usize {
    let (bytes, mut depth) = (text.as_bytes(), 0);
    for (index, byte) in bytes.iter().enumerate() {
        match byte {
            b'<' | b'(' => depth += 1,
            b'>' if index > 0 && bytes[index - 1] == b'-' => {}
            b'>' | b')' if depth == 1 => return index + 1,
            b'>' | b')' => depth -= 1,
            _ => {}
        }
    }
    if text.is_char_boundary(text.len() - 1) { text.len() } else { 1 }
}

/// A path without what stands in brackets, such as generic arguments, `(anonymous namespace)` and `[abi:cxx11]`.
fn without_arguments(mut path: &str) -> String {
    let mut plain = String::with_capacity(path.len());
    while let Some(open) = path.find(['<', '(', '[']) {
        plain.push_str(&path[..open]);
        path = &path[open..];
        if plain.strip_suffix("operator").is_some_and(|before| before.is_empty() || before.ends_with(':')) {
            let spelling = ["<=>", "<<=", "<<", "<=", "()", "[]"].into_iter().find(|it| path.starts_with(it));
            let spelling = spelling.unwrap_or(&path[..1]);
            plain.push_str(spelling);
            path = &path[spelling.len()..];
            continue;
        }
        let length = if path.starts_with('[') { path.find(']').map_or(1, |end| end + 1) } else { bracket_length(path) };
        path = &path[length..];
        // The brackets were a whole segment.
        if plain.ends_with("::") {
            plain.truncate(plain.len() - 2);
        }
    }
    plain.push_str(path);
    plain.truncate(plain.trim_end().len());
    plain
}

/// A part of `alias` that every name with this alias holds too. It is empty if there is none.
pub fn witness(alias: &str) -> &str {
    let last = alias.rsplit("::").next().unwrap_or(alias);
    let is_operator = |segment: &str| {
        let rest = segment.strip_prefix("operator");
        rest.is_some_and(|rest| rest.starts_with(|next: char| !next.is_alphanumeric() && next != '_'))
    };
    let mut words = last.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    let word = words.rfind(|word| !word.is_empty()).unwrap_or("");
    if !last.is_ascii() || ABBREVIATED.contains(&word) || alias.split("::").any(is_operator) { "" } else { word }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn aliases(name: &str) -> String {
        let mut all = Vec::new();
        for_each_alias(name.as_bytes(), &mut |alias| {
            assert!(name.contains(witness(alias)), "{name} lacks the witness of {alias}");
            all.push(alias.to_owned());
        });
        all.join(" ")
    }

    #[test]
    fn a_mangled_name_has_the_ends_of_its_path() {
        for (name, expected) in [
            ("main", ""),
            ("_start", ""),
            (r"\01_open", "_open"),
            ("_Z5weavei", "weave"),
            ("_Z5weavei.cold", "weave"),
            ("_Z5weavei.num_vgpr", ""),
            ("_ZN4mill4LoomIiE5weaveIfEEvT_", "weave Loom::weave mill::Loom::weave"),
            ("_ZN4LoomD2Ev", "~Loom Loom::~Loom"),
            ("_ZNK4LoomlsEi", "operator<< Loom::operator<<"),
            ("_ZN4LoomclEv", "operator() Loom::operator()"),
            ("_ZN12_GLOBAL__N_15weaveEv", "weave"),
            ("_ZN4Loom4nameB5cxx11Ev", "name Loom::name"),
            ("_ZNSaIcEC1Ev", "allocator allocator::allocator std::allocator::allocator"),
            ("_ZN4mill5weave17h0123456789abcdefE", "weave mill::weave"),
            (
                "_ZN44_$LT$mill..Loom$LT$T$GT$$u20$as$u20$Drop$GT$4drop17h0123456789abcdefE",
                "drop Loom::drop mill::Loom::drop drop Drop::drop",
            ),
            ("_RNvCs1234_4mill5weave", "weave mill::weave"),
        ] {
            assert_eq!(aliases(name), expected, "{name}");
        }
    }
}
