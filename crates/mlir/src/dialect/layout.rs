//! The `op` rows of a table: an operation's properties, in the order of bytecode, and its traits.

/// A property that is not stored as an attribute.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Native {
    /// A varint, which text shows as an integer of this width.
    Integer(u32),
    /// A byte, shown as `true` or `false`.
    Bool,
    /// A byte, shown as `unit` or `false`.
    Unit,
    /// An index into the string table.
    String,
    /// A byte that says whether a value follows, shown as an array of none or one.
    Optional(Box<Native>),
    /// A count and that many values, shown as an array.
    Array(Box<Native>),
}

impl Native {
    fn parse(word: &str) -> Option<Self> {
        match word {
            "bool" => Some(Self::Bool),
            "unit" => Some(Self::Unit),
            "string" => Some(Self::String),
            "i8" | "i16" | "i32" | "i64" => word[1..].parse().ok().map(Self::Integer),
            _ => match word.strip_suffix('?') {
                Some(inner) => Some(Self::Optional(Self::parse(inner)?.into())),
                None => Some(Self::Array(Self::parse(word.strip_suffix("[]")?)?.into())),
            },
        }
    }
}

/// The sizes of an operation's groups of operands or results.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Segments {
    pub name: &'static str,
    pub count: u8,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct AttrSlot {
    pub name: Box<str>,
    pub optional: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct OpLayout {
    /// In the order of their names.
    pub attrs: Vec<AttrSlot>,
    /// The same with the segment sizes among them, as bytecode version 5 has it.
    attrs_and_segments: Vec<AttrSlot>,
    pub natives: Vec<(Box<str>, Native)>,
    pub segments: Vec<Segments>,
    /// The properties have an encoding of their own, which a row cannot describe.
    pub custom: bool,
    /// Its regions use no value from outside.
    pub isolated: bool,
    /// Its regions may be graphs, in which a use need not follow its definition.
    pub graph: bool,
    pub terminator: bool,
    /// Its blocks need not end in a terminator.
    pub no_terminator: bool,
}

impl OpLayout {
    /// Reads the words after an operation's name.
    pub fn parse<'a>(words: impl Iterator<Item = &'a str>) -> Result<Self, String> {
        let mut layout = Self::default();
        for word in words {
            layout.add(word).ok_or_else(|| format!("`{word}` is no property or trait"))?;
        }
        layout.attrs.sort_by(|a, b| a.name.cmp(&b.name));
        layout.segments.sort_by_key(|segments| segments.name);
        if !layout.segments.is_empty() {
            let segments =
                layout.segments.iter().map(|segments| AttrSlot { name: segments.name.into(), optional: false });
            layout.attrs_and_segments = layout.attrs.iter().cloned().chain(segments).collect();
            layout.attrs_and_segments.sort_by(|a, b| a.name.cmp(&b.name));
        }
        Ok(layout)
    }

    fn add(&mut self, word: &str) -> Option<()> {
        if let Some(flag) = word.strip_prefix('+') {
            *match flag {
                "custom" => &mut self.custom,
                "isolated" => &mut self.isolated,
                "graph" => &mut self.graph,
                "terminator" => &mut self.terminator,
                "no-terminator" => &mut self.no_terminator,
                _ => return None,
            } = true;
        } else if let Some((kind, count)) = word.split_once('=') {
            let name = match kind {
                "operands" => "operandSegmentSizes",
                "results" => "resultSegmentSizes",
                _ => return None,
            };
            self.segments.push(Segments { name, count: count.parse().ok()? });
        } else if let Some((name, kind)) = word.split_once(':') {
            self.natives.push((name.into(), Native::parse(kind).filter(|_| kind.len() < 32)?));
        } else {
            self.attrs.push(AttrSlot { name: word.trim_end_matches('?').into(), optional: word.ends_with('?') });
        }
        Some(())
    }

    /// Whether MLIR makes a property of an attribute that has this name.
    pub fn has_inherent(&self, name: &[u8]) -> bool {
        self.attrs.iter().any(|slot| slot.name.as_bytes() == name)
            || self.segments.iter().any(|sizes| sizes.name.as_bytes() == name)
    }

    pub fn native(&self, name: &[u8]) -> Option<&Native> {
        self.natives.iter().find(|native| native.0.as_bytes() == name).map(|native| &native.1)
    }

    pub fn has_property(&self, name: &[u8]) -> bool {
        self.has_inherent(name) || self.native(name).is_some()
    }

    /// The properties that bytecode `version` stores as attributes.
    pub fn stored_attrs(&self, version: u8) -> &[AttrSlot] {
        if self.stored_segments(version).len() == self.segments.len() { &self.attrs } else { &self.attrs_and_segments }
    }

    /// The segment sizes that bytecode `version` stores after the other properties.
    pub fn stored_segments(&self, version: u8) -> &[Segments] {
        if version < crate::bytecode::version::NATIVE_SEGMENTS { &[] } else { &self.segments }
    }
}
