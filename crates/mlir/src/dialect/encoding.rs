//! The `attr` and `type` rows of a table. One row drives the reader, the writer, the printer and the parser.

use super::Piece;
use crate::model::Field;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

/// Whether something is an attribute or a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Class {
    Attr,
    Type,
}

impl Class {
    /// What starts a dialect's attribute or type in text.
    pub const fn sigil(self) -> u8 {
        match self {
            Self::Attr => b'#',
            Self::Type => b'!',
        }
    }

    pub const fn noun(self) -> &'static str {
        match self {
            Self::Attr => "attribute",
            Self::Type => "type",
        }
    }
}

/// How bytecode stores a field.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Wire {
    Unsigned,
    Signed,
    Bool,
    Double,
    String,
    Blob,
    Attr,
    Type,
    /// Two attributes: a key and a value.
    Pair,
    /// A type of the dialect that is like a builtin one, then a number or dense elements of that type.
    TypedInteger,
    TypedFloat,
    TypedDense,
    List(Box<Wire>),
    /// An attribute's index or an unsigned number, with a low bit that says whether it is there.
    Flagged(Box<Wire>),
    /// A byte that says whether the value follows.
    AfterBool(Box<Wire>),
    /// A varint that says whether the value follows.
    AfterVarint(Box<Wire>),
}

impl Wire {
    fn parse(word: &str) -> Option<Self> {
        let inner = |word| Self::parse(word).map(Box::new);
        Some(match word {
            "uint" => Self::Unsigned,
            "sint" => Self::Signed,
            "bool" => Self::Bool,
            "f64" => Self::Double,
            "string" => Self::String,
            "blob" => Self::Blob,
            "attr" => Self::Attr,
            "type" => Self::Type,
            "pair" => Self::Pair,
            "typed-integer" => Self::TypedInteger,
            "typed-float" => Self::TypedFloat,
            "typed-dense" => Self::TypedDense,
            "attr?" | "uint?" => Self::Flagged(inner(&word[..4])?),
            _ => match (word.strip_prefix("bool>"), word.strip_prefix("uint>")) {
                (Some(rest), _) => Self::AfterBool(inner(rest)?),
                (_, Some(rest)) => Self::AfterVarint(inner(rest)?),
                _ => Self::List(inner(word.strip_suffix("[]")?)?),
            },
        })
    }

    /// The value of a field that text leaves out, unless the field has to be there.
    pub fn omitted(&self) -> Option<Field> {
        match self {
            Self::Unsigned | Self::Signed | Self::Bool => Some(Field::Integer(0)),
            Self::List(_) => Some(Field::List(Box::default())),
            Self::Flagged(_) | Self::AfterBool(_) | Self::AfterVarint(_) => Some(Field::Absent),
            _ => None,
        }
    }
}

/// The names of some numbers.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Enumeration {
    pub name: Box<str>,
    /// Whether a value is a set of members, written `A|B`.
    pub flags: bool,
    pub members: Vec<(Box<str>, i64)>,
}

/// How text shows a field, or each item of one that is a list.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Style {
    Plain,
    /// `true` or `false`.
    Bool,
    /// A number or `?`.
    Dynamic,
    /// A shape, with an `x` after each dimension.
    Dimensions,
    Named(Arc<Enumeration>),
    /// An attribute of this name, without the dialect and the name.
    Short(Box<str>),
    /// An attribute of this name, without the dialect.
    Keyword(Box<str>),
    /// `i`, `j`, ... `z_1`: Shardy's names for factors, with commas between.
    Factors,
    /// The same with nothing between.
    JoinedFactors,
    /// `i=2, j=4`
    FactorSizes,
    /// `u8<1:7>`: a quantized type's storage, from the fields `flags`, `storageTypeMin` and `storageTypeMax` too.
    QuantStorage,
    /// `2.0:3`: a quantized type's scales, each with its zero point from the next field.
    QuantScales,
    /// `0:1, 1:2`: quantized dimensions, each with its block size from the next field.
    QuantBlocks,
}

impl Style {
    fn parse(word: &str, enumerations: &[Arc<Enumeration>]) -> Option<Self> {
        Some(match word {
            "" => Self::Plain,
            "bool" => Self::Bool,
            "dynamic" => Self::Dynamic,
            "dimensions" => Self::Dimensions,
            "factors" => Self::Factors,
            "joined-factors" => Self::JoinedFactors,
            "factor-sizes" => Self::FactorSizes,
            "quant-storage" => Self::QuantStorage,
            "quant-scales" => Self::QuantScales,
            "quant-blocks" => Self::QuantBlocks,
            _ => match word.strip_prefix('#') {
                Some(name) => {
                    name.strip_prefix('#').map_or_else(|| Self::Short(name.into()), |name| Self::Keyword(name.into()))
                }
                None => Self::Named(enumerations.iter().find(|known| *known.name == *word)?.clone()),
            },
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct FieldSpec {
    pub name: Box<str>,
    pub wire: Wire,
    pub style: Style,
}

impl FieldSpec {
    /// Reads `name:wire` or `name:wire/style`.
    pub fn parse(word: &str, enumerations: &[Arc<Enumeration>]) -> Result<Self, String> {
        let (name, rest) = word.split_once(':').ok_or_else(|| format!("expected `name:kind`, found `{word}`"))?;
        let (wire, style) = rest.split_once('/').unwrap_or((rest, ""));
        let parsed = Some(wire).filter(|wire| wire.len() < 32).and_then(Wire::parse);
        let wire = parsed.ok_or_else(|| format!("`{wire}` is no kind of field"))?;
        let style = Style::parse(style, enumerations).ok_or_else(|| format!("`{style}` is no style or enumeration"))?;
        Ok(Self { name: name.into(), wire, style })
    }
}

/// How a dialect stores and spells one of its attributes or types.
#[derive(Debug, PartialEq, Eq)]
pub struct Encoding {
    pub(crate) dialect: Box<str>,
    pub(crate) name: Box<str>,
    pub(crate) class: Class,
    pub(crate) code: u64,
    pub(crate) fields: Vec<FieldSpec>,
    /// The text after the name.
    pub(crate) template: Vec<Piece>,
    pub(crate) alias: Option<Box<str>>,
    /// The builtin type that this one stands for.
    pub(crate) like: Option<super::like::Like>,
}

impl Hash for Encoding {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.code.hash(state);
    }
}

impl Encoding {
    /// The dialect's name, such as `vhlo`.
    pub fn dialect(&self) -> &str {
        &self.dialect
    }

    /// The name within the dialect, such as `tensor_v1`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The names of the fields, in the order of bytecode.
    pub fn field_names(&self) -> impl Iterator<Item = &str> {
        self.fields.iter().map(|field| &*field.name)
    }

    /// Whether text writes `#dialect.name<...>`, and not `#dialect<name ...>`.
    pub(crate) fn is_dotted(&self) -> bool {
        self.template.first().is_none_or(|piece| matches!(piece, Piece::Literal(text) if text.starts_with('<')))
    }
}
