//! The `attr`, `type`, `enum` and `alias` rows of a table.
//!
//! A `*Bytecode.td` file gives the codes and the fields. The text comes from the definition of the attribute or type,
//! where that is a plain list of its parameters, and otherwise from the errata here.

use super::records::{Record, Records};
use anyhow::{Context, Result};
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;

/// What the C++ that reads a field contains, and the field's kind.
const WIRES: [(&str, &str); 13] = [
    ("readOptionalArrayRef<uint64_t>", "bool>uint[]"),
    ("readOptionalArrayRef<", "bool>attr?[]"),
    ("readOptionalAttribute", "attr?"),
    ("readOptionalInt", "uint?"),
    ("readOptionalVarInt", "uint?"),
    ("readDoubleAPFloat", "f64"),
    (".readSignedVarInt", "sint"),
    (".readVarInt", "uint"),
    (".readBool", "bool"),
    (".readString", "string"),
    (".readBlob", "blob"),
    (".readAttribute", "attr"),
    (".readType", "type"),
];

/// For each encoding whose text is C++: its name in text, and its template.
const TEMPLATES: [(&str, &str, &str); 8] = [
    ("DIExpressionElemAttr", "di_expression_elem", "$opcode$(($arguments)$)"),
    ("DIExpressionAttr", "di_expression", "<$([$operations]$)>"),
    ("AnyQuantizedType", "any", "<$storageType>"),
    ("AnyQuantizedTypeWithExpressedType", "any", "<$storageType:$expressedType>"),
    ("CalibratedQuantizedType", "calibrated", "<$expressedType<$min:$max>>"),
    ("UniformQuantizedType", "uniform", "<$storageType:$expressedType, $scale>"),
    ("UniformQuantizedPerAxisType", "uniform", "<$storageType:$expressedType:$quantizedDimension, {$scales}>"),
    ("UniformQuantizedSubChannelType", "uniform", "<$storageType:$expressedType:{$quantizedDimensions}, $scales>"),
];

const QUANT_STYLES: [(&str, &str); 4] = [
    ("storageType", "quant-storage"),
    ("scale", "quant-scales"),
    ("scales", "quant-scales"),
    ("quantizedDimensions", "quant-blocks"),
];

/// The aliases that dialects give in C++: the dialect, the attribute and the alias.
const ALIASES: [(&str, &str, &str); 1] = [("sparse_tensor", "encoding", "sparse")];

/// What the C++ that prints a DWARF constant contains, and how the names of such constants begin.
const DWARF: [(&str, &str); 5] = [
    ("TagString", "DW_TAG"),
    ("AttributeEncodingString", "DW_ATE"),
    ("LanguageString", "DW_LANG"),
    ("ConventionString", "DW_CC"),
    ("OperationEncodingString", "DW_OP"),
];

struct Parameter {
    name: String,
    cpp_type: String,
    optional: bool,
    dwarf: Option<&'static str>,
}

/// An `AttrDef` or `TypeDef`.
struct Definition {
    mnemonic: String,
    format: String,
    parameters: Vec<Parameter>,
}

struct Encoding {
    class: &'static str,
    code: usize,
    name: String,
    cpp_class: String,
    /// The name and kind of each field, unless C++ of its own reads one.
    fields: Option<Vec<(String, String)>>,
}

#[derive(Default)]
pub struct Definitions {
    /// By dialect and C++ class.
    texts: BTreeMap<(String, String), Definition>,
    /// By dialect, in lower case, and class.
    encodings: BTreeMap<(String, &'static str), Vec<Encoding>>,
    /// The row of each enumeration, by its C++ class.
    enumerations: BTreeMap<String, String>,
    aliases: BTreeSet<(String, String)>,
}

fn unqualified(cpp_type: &str) -> &str {
    cpp_type.rsplit("::").next().unwrap_or_default().rsplit('<').next().unwrap_or_default().trim_end_matches('>')
}

fn wire(record: Record<'_>) -> Option<String> {
    match record.record("elemT") {
        Some(element) => Some(wire(element)? + "[]"),
        None => WIRES.iter().find(|known| record.text("cParser").contains(known.0)).map(|known| known.1.into()),
    }
}

fn fields(encoding: Record<'_>) -> Option<Vec<(String, String)>> {
    let mut fields: Vec<(String, String)> = Vec::new();
    for member in encoding.arguments("members") {
        let record = member.record?;
        // A local variable stores nothing. It converts the raw field before it, and is the parameter's name.
        match fields.last_mut() {
            Some(raw) if record.is("LocalVar") && raw.0.starts_with('_') => raw.0 = member.name.into(),
            _ => fields.push((member.name.into(), wire(record)?)),
        }
    }
    Some(fields)
}

impl Definitions {
    pub fn add(&mut self, records: &Records) {
        for record in records.instances("AttrOrTypeDef") {
            let (dialect, mnemonic) =
                (record.record("dialect").map_or("", |dialect| dialect.text("name")), record.text("mnemonic"));
            if record.flag("genMnemonicAlias") {
                self.aliases.insert((dialect.into(), mnemonic.into()));
            }
            let parameters = record.arguments("parameters").map(|parameter| {
                let text = |field| parameter.record.map_or("", |record| record.text(field));
                let dwarf =
                    DWARF.iter().find(|known| text("printer").contains(&format!("::{}", known.0))).map(|known| known.1);
                let cpp_type =
                    unqualified(if parameter.record.is_some() { text("cppType") } else { parameter.text }).into();
                Parameter { name: parameter.name.into(), cpp_type, optional: !text("defaultValue").is_empty(), dwarf }
            });
            let definition = Definition {
                mnemonic: mnemonic.into(),
                format: record.text("assemblyFormat").into(),
                parameters: parameters.collect(),
            };
            self.texts.insert((dialect.into(), record.text("cppClassName").into()), definition);
        }
        for record in records.instances("EnumInfo").chain(records.instances("EnumAttrInfo")) {
            let members = record
                .records("enumerants")
                .map(|member| format!(" {}={}", member.text("str"), member.number("value").unwrap_or(0)));
            let (kind, name) = (
                if record.is("BitEnumBase") || record.is("BitEnumAttr") { "flags" } else { "enum" },
                record.text("className"),
            );
            self.enumerations.insert(name.into(), format!("{kind} {name}{}", members.collect::<String>()));
        }
        for (list, class) in [("DialectAttributes", "attr"), ("DialectTypes", "type")] {
            for record in records.instances(list) {
                let live =
                    record.records("elems").enumerate().filter(|(_, encoding)| encoding.name() != "ReservedOrDead");
                let encodings = live.map(|(code, encoding)| {
                    let cpp_class =
                        Some(encoding.text("cType")).filter(|name| !name.is_empty()).unwrap_or(encoding.name());
                    Encoding {
                        class,
                        code,
                        name: encoding.name().into(),
                        cpp_class: cpp_class.into(),
                        fields: fields(encoding),
                    }
                });
                self.encodings.insert((record.text("dialect").to_lowercase(), class), encodings.collect());
            }
        }
    }

    /// All the rows of `dialect` but its operations. What no row can describe gets a comment, and stays opaque.
    pub fn rows(&self, dialect: &str, include: &[PathBuf]) -> Result<Vec<String>> {
        let mut rows: Vec<_> =
            self.aliases.iter().filter(|alias| alias.0 == dialect).map(|alias| format!("alias {}", alias.1)).collect();
        rows.extend(
            ALIASES.iter().filter(|alias| alias.0 == dialect).map(|alias| format!("alias {} {}", alias.1, alias.2)),
        );
        let encodings: Vec<_> = ["attr", "type"]
            .into_iter()
            .filter_map(|class| self.encodings.get(&(dialect.into(), class)))
            .flatten()
            .collect();
        let mut enumerations = BTreeSet::new();
        let described: Vec<_> =
            encodings.iter().map(|encoding| self.row(dialect, encoding, &encodings, &mut enumerations)).collect();
        for name in enumerations {
            rows.push(self.enumerations.get(&name).cloned().map_or_else(|| dwarf_row(&name, include), Ok)?);
        }
        let unexplained = |encoding: &Encoding| {
            format!(
                "# {} {} is {}, which is stored or spelled by C++ of its own.",
                encoding.class, encoding.code, encoding.name
            )
        };
        rows.extend(
            described.into_iter().zip(encodings).map(|(row, encoding)| row.unwrap_or_else(|| unexplained(encoding))),
        );
        Ok(rows)
    }

    fn row(
        &self,
        dialect: &str,
        encoding: &Encoding,
        siblings: &[&Encoding],
        enumerations: &mut BTreeSet<String>,
    ) -> Option<String> {
        let definition_of = |cpp_class: &str| self.texts.get(&(dialect.into(), cpp_class.into()));
        let (definition, fields) = (definition_of(&encoding.cpp_class), encoding.fields.as_ref()?);
        let (name, template) = match TEMPLATES.iter().find(|known| known.0 == encoding.name) {
            Some(&(_, name, template)) => (name, template.to_owned()),
            None => (&*definition?.mnemonic, template(definition?, fields)?),
        };
        let mut row = format!("{} {} {name}", encoding.class, encoding.code);
        for (field, wire) in fields {
            let parameter = definition
                .and_then(|definition| definition.parameters.iter().find(|parameter| parameter.name == *field));
            let cpp_type = parameter.map_or("", |parameter| &parameter.cpp_type);
            let enumeration = parameter
                .and_then(|parameter| parameter.dwarf)
                .or(self.enumerations.contains_key(cpp_type).then_some(cpp_type));
            let style = match enumeration.filter(|_| wire.contains("int")) {
                _ if dialect == "quant" => {
                    QUANT_STYLES.iter().find(|known| known.0 == field).map(|known| known.1.to_owned())
                }
                Some(name) => {
                    enumerations.insert(name.into());
                    Some(name.into())
                }
                None if wire.contains("attr") && siblings.iter().any(|sibling| sibling.cpp_class == cpp_type) => {
                    definition_of(cpp_type).map(|inner| format!("#{}", inner.mnemonic))
                }
                None => None,
            };
            row += &format!(" {field}:{wire}{}", style.map(|style| format!("/{style}")).unwrap_or_default());
        }
        Some(if template.is_empty() { row } else { format!("{row} = {template}") })
    }
}

/// The template for an assembly format that has only literals, parameters and `struct(params)`.
fn template(definition: &Definition, fields: &[(String, String)]) -> Option<String> {
    let is_stored = |name: &str| fields.iter().any(|field| field.0 == name);
    let (mut template, mut after_value) = (String::new(), false);
    for word in definition.format.split_whitespace() {
        let literal = word.strip_prefix('`').and_then(|word| word.strip_suffix('`'));
        let is_value = literal.is_none_or(|literal| literal.starts_with(char::is_alphabetic));
        if is_value && after_value {
            template.push(' ');
        }
        after_value = is_value || literal == Some(",");
        if word == "struct(params)" {
            for Parameter { name, optional, .. } in
                definition.parameters.iter().filter(|parameter| is_stored(&parameter.name))
            {
                template += &if *optional { format!("$($,{name} = ${name}$)") } else { format!("$,{name} = ${name}") };
            }
        } else {
            template += literal.or(word.strip_prefix('$').filter(|name| is_stored(name)).map(|_| word))?;
        }
    }
    // A field that the text does not show would be lost.
    fields.iter().all(|field| template.contains(&format!("${}", field.0))).then_some(template)
}

/// The row of the DWARF constants whose names begin with `family`, from LLVM's headers.
fn dwarf_row(family: &str, include: &[PathBuf]) -> Result<String> {
    let read =
        |name| include.iter().find_map(|folder| fs::read_to_string(folder.join("llvm/BinaryFormat").join(name)).ok());
    let (listed, declared) =
        read("Dwarf.def").zip(read("Dwarf.h")).context("no include folder has llvm/BinaryFormat/Dwarf.def")?;
    let listed = listed.lines().filter_map(|line| {
        let mut parts = line.strip_prefix(&format!("HANDLE_{family}("))?.split([',', ')']).map(str::trim);
        parts.next().zip(parts.next()).map(|(value, name)| (format!("{family}_{name}"), value))
    });
    let declared = declared.lines().filter_map(|line| {
        let (name, rest) =
            line.trim().split_once(" = ").filter(|(name, _)| name.starts_with(&format!("{family}_LLVM_")))?;
        Some((name.to_owned(), rest.split(',').next()?))
    });
    let members = listed.chain(declared).filter_map(|(name, value)| {
        Some(format!(" {name}={}", i64::from_str_radix(value.strip_prefix("0x")?, 16).ok()?))
    });
    Ok(format!("enum {family}{}", members.collect::<String>()))
}
