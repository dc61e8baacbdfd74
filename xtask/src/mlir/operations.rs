//! The `op` rows of a table.

use super::records::Record;
use std::collections::BTreeSet;

/// The C++ names of traits, and the words that rows have for them.
const TRAITS: [(&str, &str); 5] = [
    ("IsIsolatedFromAbove", "+isolated"),
    ("RegionKindInterface::Trait", "+graph"),
    ("HasOnlyGraphRegion", "+graph"),
    ("IsTerminator", "+terminator"),
    ("NoTerminator", "+no-terminator"),
];

fn trait_names<'a>(record: Record<'a>, names: &mut Vec<&'a str>) {
    for inner in record.records("traits") {
        if inner.is("TraitList") { trait_names(inner, names) } else { names.push(inner.text("trait")) }
    }
}

/// The kind of a property that is not an attribute, unless C++ of its own encodes it.
fn native(property: Record<'_>) -> Option<String> {
    let (reader, storage) = (property.text("readFromMlirBytecode"), property.text("storageType"));
    if let Some(base) = property.record("baseProperty").filter(|base| base.text("readFromMlirBytecode") == reader) {
        return native(base);
    }
    let is_array = storage.contains("SmallVector<") && reader.contains("readVarInt(length)");
    let is_optional = storage.starts_with("std::optional<") && reader.contains("readBool(isPresent)");
    if is_array || is_optional {
        // The record does not keep the property within, but its C++ shows which of the simple kinds that is.
        let inner = storage.split_once('<')?.1.strip_suffix('>')?;
        let is_simple = reader.matches("$_reader.read").count() == 2;
        return Some(format!(
            "{}{}",
            simple(inner, property).filter(|_| is_simple)?,
            if is_array { "[]" } else { "?" }
        ));
    }
    if property.is("EnumProp") {
        let width = property.text("convertToAttribute").split_once("IntegerType::get($_ctxt, ")?.1.split_once(')')?.0;
        return Some(format!("i{width}"));
    }
    simple(storage, property).filter(|_| reader.matches("$_reader.read").count() == 1)
}

fn simple(storage: &str, property: Record<'_>) -> Option<String> {
    Some(match storage {
        "bool" if property.text("convertToAttribute").contains("UnitAttr") => "unit".into(),
        "bool" => "bool".into(),
        "std::string" => "string".into(),
        _ => format!("i{}", storage.trim_start_matches('u').strip_prefix("int")?.strip_suffix("_t")?),
    })
}

pub fn row(op: Record<'_>) -> String {
    let attributes_are_properties =
        op.record("opDialect").is_none_or(|dialect| dialect.number("usePropertiesForAttributes") != Some(0));
    let (mut attributes, mut natives, mut operands) = (Vec::new(), Vec::new(), 0);
    let mut custom = op.flag("useCustomPropertiesEncoding");
    for argument in op.arguments("arguments") {
        let Some(record) = argument.record.map(|record| record.record("constraint").unwrap_or(record)) else {
            continue;
        };
        if record.is("Property") {
            let kind = native(record);
            custom |= kind.is_none();
            natives.extend(kind.map(|kind| format!("{}:{kind}", argument.name)));
        } else if !record.is("Attr") {
            operands += 1;
        } else if attributes_are_properties {
            attributes.push((argument.name, record.flag("isOptional") || !record.text("defaultValue").is_empty()));
        }
    }
    attributes.sort_unstable();
    let mut words = vec!["op".to_owned(), op.text("opName").into()];
    words.extend(attributes.iter().map(|&(name, optional)| format!("{name}{}", if optional { "?" } else { "" })));
    words.extend(natives);

    let mut traits = Vec::new();
    trait_names(op, &mut traits);
    let segments = [
        ("AttrSizedOperandSegments", "operands", operands),
        ("AttrSizedResultSegments", "results", op.arguments("results").count()),
    ];
    let segments = segments.iter().filter(|segments| attributes_are_properties && traits.contains(&segments.0));
    words.extend(segments.map(|(_, kind, count)| format!("{kind}={count}")));
    let marks: BTreeSet<_> = TRAITS.iter().filter(|known| traits.contains(&known.0)).map(|known| known.1).collect();
    words.extend(marks.into_iter().map(String::from));
    words.extend(custom.then(|| "+custom".into()));
    words.join(" ")
}
