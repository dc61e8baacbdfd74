//! The `target datalayout` string.

use crate::Align;

/// The alignments of one width of integer, floating-point number or vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct WidthSpec {
    pub bits: u32,
    pub abi: Align,
    pub preferred: Align,
}

/// The pointers of one address space.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PointerSpec {
    /// The address space.
    pub address_space: u32,
    /// The name that `addrspace("…")` can use for it, if any.
    pub name: String,
    /// The width of a pointer.
    pub bits: u32,
    /// The width of an address, and of the arithmetic of `getelementptr`.
    pub index_bits: u32,
    /// The alignment that the ABI requires.
    pub abi: Align,
    /// The alignment that is best.
    pub preferred: Align,
    /// Whether a pointer's bits may change while it is in use.
    pub is_unstable: bool,
    /// Whether a pointer has state besides its bits.
    pub has_external_state: bool,
}

/// How a target lays out data.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DataLayout {
    text: String,
    /// Whether the most significant byte comes first.
    pub is_big_endian: bool,
    /// The address space of functions.
    pub program_space: u32,
    /// The address space of `alloca`.
    pub alloca_space: u32,
    /// The address space of global variables that passes make.
    pub globals_space: u32,
    pub(super) ints: Vec<WidthSpec>,
    pub(super) floats: Vec<WidthSpec>,
    pub(super) vectors: Vec<WidthSpec>,
    pub(super) aggregates: WidthSpec,
    pointers: Vec<PointerSpec>,
}

fn natural(bits: u32) -> WidthSpec {
    let align = Align::from_bytes((bits / 8).into()).unwrap_or(Align::ONE);
    WidthSpec { bits, abi: align, preferred: align }
}

impl Default for DataLayout {
    fn default() -> Self {
        let word = natural(64);
        let pointer = PointerSpec {
            address_space: 0,
            name: String::new(),
            bits: 64,
            index_bits: 64,
            abi: word.abi,
            preferred: word.abi,
            is_unstable: false,
            has_external_state: false,
        };
        Self {
            text: String::new(),
            is_big_endian: false,
            program_space: 0,
            alloca_space: 0,
            globals_space: 0,
            ints: vec![natural(8), natural(16), natural(32), WidthSpec { abi: natural(32).abi, ..word }],
            floats: [16, 32, 64, 128].map(natural).into(),
            vectors: [64, 128].map(natural).into(),
            aggregates: WidthSpec { abi: Align::ONE, ..word },
            pointers: vec![pointer],
        }
    }
}

type Parsed<T> = Result<T, String>;

fn number(text: &str, what: &str, least: u32, bits: u32) -> Parsed<u32> {
    let value = text.parse().ok().filter(|value| (least..1 << bits).contains(value) && !text.starts_with('+'));
    value.ok_or_else(|| format!("{what} must be a number from {least} to {}", (1u32 << bits) - 1))
}

fn address_space(text: &str) -> Parsed<u32> {
    number(text, "an address space", 0, 24)
}

fn width(text: &str) -> Parsed<u32> {
    number(text, "a size in bits", 1, 24)
}

fn alignment(text: &str) -> Parsed<Align> {
    let bits = number(text, "an alignment in bits", 1, 16)?;
    Align::from_bytes((bits / 8).into())
        .filter(|_| bits % 8 == 0)
        .ok_or("an alignment must be 8 bits times a power of two".into())
}

fn alignments(abi: Align, preferred: Option<&&str>) -> Parsed<(Align, Align)> {
    let preferred = preferred.map_or(Ok(abi), |text| alignment(text))?;
    if preferred < abi {
        Err("the preferred alignment is less than the required one".into())
    } else {
        Ok((abi, preferred))
    }
}

impl DataLayout {
    /// Reads a layout string. An error says which part is wrong, and why.
    pub fn parse(text: &[u8]) -> Result<Self, String> {
        let text = String::from_utf8_lossy(text);
        let (mut layout, mut non_integral) = (Self { text: text.to_string(), ..Self::default() }, Vec::new());
        for part in text.split('-').filter(|_| !text.is_empty()) {
            layout.read_part(part, &mut non_integral).map_err(|why| format!("in `{part}`, {why}"))?;
        }
        for address_space in non_integral {
            let spec = PointerSpec {
                address_space,
                is_unstable: true,
                has_external_state: false,
                ..layout.pointer(address_space).clone()
            };
            layout.set_pointer(spec);
        }
        Ok(layout)
    }

    fn read_part(&mut self, part: &str, non_integral: &mut Vec<u32>) -> Parsed<()> {
        let mut letters = part.chars();
        let letter = letters.next().ok_or("a part is empty")?;
        let fields: Vec<&str> = letters.as_str().split(':').collect();
        match (letter, &fields[..]) {
            ('n', ["i", spaces @ ..]) if !spaces.is_empty() => {
                for space in spaces {
                    non_integral.push(number(space, "a non-integral address space", 1, 24)?);
                }
            }
            ('n', widths) => widths.iter().try_for_each(|text| width(text).map(drop))?,
            ('e' | 'E', [""]) => self.is_big_endian = letter == 'E',
            ('P', [space]) => self.program_space = address_space(space)?,
            ('A', [space]) => self.alloca_space = address_space(space)?,
            ('G', [space]) => self.globals_space = address_space(space)?,
            ('S', ["0"]) | ('s', _) | ('m', ["", "e" | "l" | "o" | "m" | "x" | "w" | "a"]) => {}
            ('S', [align]) => drop(alignment(align)?),
            ('F', [align]) if align.starts_with(['i', 'n']) => drop(alignment(&align[1..])?),
            ('a', [size, abi, preferred @ ..]) if preferred.len() < 2 && size.bytes().all(|digit| digit == b'0') => {
                let (abi, preferred) =
                    alignments(if *abi == "0" { Align::ONE } else { alignment(abi)? }, preferred.first())?;
                self.aggregates = WidthSpec { bits: 0, abi, preferred };
            }
            ('i' | 'f' | 'v', [size, abi, preferred @ ..]) if preferred.len() < 2 => {
                let (bits, (abi, preferred)) = (width(size)?, alignments(alignment(abi)?, preferred.first())?);
                let specs = match letter {
                    'i' if bits == 8 && abi != Align::ONE => return Err("`i8` must be aligned to 8 bits".into()),
                    'i' => &mut self.ints,
                    'f' => &mut self.floats,
                    _ => &mut self.vectors,
                };
                match specs.binary_search_by_key(&bits, |spec| spec.bits) {
                    Ok(at) => specs[at] = WidthSpec { bits, abi, preferred },
                    Err(at) => specs.insert(at, WidthSpec { bits, abi, preferred }),
                }
            }
            ('p', [head, size, abi, rest @ ..]) if rest.len() < 3 => self.read_pointer(head, size, abi, rest)?,
            ('e' | 'E' | 'P' | 'A' | 'G' | 'S' | 'F' | 'm' | 'a' | 'i' | 'f' | 'v' | 'p', _) => {
                return Err(format!("the fields are not those that `{letter}` takes"));
            }
            _ => return Err(format!("`{letter}` starts no known part")),
        }
        Ok(())
    }

    fn read_pointer(&mut self, head: &str, size: &str, abi: &str, rest: &[&str]) -> Parsed<()> {
        let (flags, head) = head.split_at(head.find(|letter| letter != 'u' && letter != 'e').unwrap_or(head.len()));
        let (space, name) = match head.split_once('(') {
            Some((space, name)) => {
                (space, name.strip_suffix(')').filter(|name| !name.is_empty()).ok_or("the name is malformed")?)
            }
            None => (head, ""),
        };
        let address_space = if space.is_empty() { 0 } else { address_space(space)? };
        let (bits, (abi, preferred)) = (width(size)?, alignments(alignment(abi)?, rest.first())?);
        let index_bits = rest.get(1).map_or(Ok(bits), |text| width(text))?;
        let (is_unstable, has_external_state) = (flags.contains('u'), flags.contains('e'));
        if index_bits > bits {
            return Err("the index is wider than the pointer".into());
        } else if address_space == 0 && !flags.is_empty() {
            return Err("the pointers of address space 0 must be integral".into());
        } else if self.named_space(name.as_bytes()).is_some() {
            return Err(format!("the name `{name}` is taken"));
        }
        let name = name.into();
        self.set_pointer(PointerSpec {
            address_space,
            name,
            bits,
            index_bits,
            abi,
            preferred,
            is_unstable,
            has_external_state,
        });
        Ok(())
    }

    fn set_pointer(&mut self, spec: PointerSpec) {
        match self.pointers.binary_search_by_key(&spec.address_space, |known| known.address_space) {
            Ok(at) => self.pointers[at] = spec,
            Err(at) => self.pointers.insert(at, spec),
        }
    }

    /// The string that this was read from.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The pointers of an address space. One that the layout does not mention is like address space 0.
    pub fn pointer(&self, address_space: u32) -> &PointerSpec {
        &self.pointers[self.pointers.binary_search_by_key(&address_space, |spec| spec.address_space).unwrap_or(0)]
    }

    /// The address space that `addrspace("name")` stands for.
    pub fn named_space(&self, name: &[u8]) -> Option<u32> {
        match name {
            b"" => None,
            b"A" => Some(self.alloca_space),
            b"G" => Some(self.globals_space),
            b"P" => Some(self.program_space),
            _ => self.pointers.iter().find(|spec| spec.name.as_bytes() == name).map(|spec| spec.address_space),
        }
    }
}
