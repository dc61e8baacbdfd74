//! The meaning of the numbers that attributes carry.

keywords! {
    /// What may be done to some memory.
    Access {
        None = 0 => "none",
        Read = 1 => "read",
        Write = 2 => "write",
        ReadWrite = 3 => "readwrite",
    }
}

keywords! {
    /// A part of memory that `memory(…)` can name. `Other` has no keyword in text: it is all the rest.
    Location {
        Argument = 0 => "argmem",
        Inaccessible = 1 => "inaccessiblemem",
        Errno = 2 => "errnomem",
        Other = 3 => "other",
        Target0 = 4 => "target_mem0",
        Target1 = 5 => "target_mem1",
    }
}

/// The number in `memory(…)`: two bits for each location.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Memory(pub u64);

impl Memory {
    /// The same access to every location.
    pub const fn everywhere(access: Access) -> Self {
        Self(0x555 * access as u64)
    }

    /// The access to one location.
    pub fn at(self, location: Location) -> Access {
        Access::ALL[(self.0 >> (2 * location as u8) & 3) as usize]
    }

    /// With the access to one location replaced.
    pub const fn with(self, location: Location, access: Access) -> Self {
        let shift = 2 * location as u8;
        Self(self.0 & !(3 << shift) | (access as u64) << shift)
    }
}

bitflags::bitflags! {
    /// What may be learned from a pointer.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct CaptureParts: u8 {
        /// `address_is_null`
        const ADDRESS_IS_NULL = 1;
        /// `address`
        const ADDRESS = 3;
        /// `read_provenance`
        const READ_PROVENANCE = 4;
        /// `provenance`
        const PROVENANCE = 12;
    }
}

impl CaptureParts {
    /// Each keyword with its parts, the larger before the smaller, in the order in which they are printed.
    pub const KEYWORDS: [(&str, Self); 4] = [
        ("address", Self::ADDRESS),
        ("address_is_null", Self::ADDRESS_IS_NULL),
        ("provenance", Self::PROVENANCE),
        ("read_provenance", Self::READ_PROVENANCE),
    ];
}

/// `captures(other, ret: result)`
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Captures {
    /// What is captured by any way but the result.
    pub other: CaptureParts,
    /// What is captured through the result.
    pub result: CaptureParts,
}

impl Captures {
    /// The meaning of the attribute's number.
    pub const fn decode(number: u64) -> Self {
        Self {
            other: CaptureParts::from_bits_truncate((number >> 4) as u8),
            result: CaptureParts::from_bits_truncate(number as u8),
        }
    }

    /// The attribute's number.
    pub const fn encode(self) -> u64 {
        (self.other.bits() << 4 | self.result.bits()) as u64
    }
}

/// `allocsize(size, count)`: the positions of the parameters that give the size of an allocation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AllocSize {
    /// The size of one element.
    pub size: u32,
    /// The number of elements.
    pub count: Option<u32>,
}

impl AllocSize {
    /// The meaning of the attribute's number.
    pub fn decode(number: u64) -> Self {
        Self { size: (number >> 32) as u32, count: Some(number as u32).filter(|&count| count != u32::MAX) }
    }

    /// The attribute's number.
    pub fn encode(self) -> u64 {
        u64::from(self.size) << 32 | u64::from(self.count.unwrap_or(u32::MAX))
    }
}

/// `vscale_range(min, max)`
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VScaleRange {
    /// The least `vscale`.
    pub min: u32,
    /// The greatest, or zero for no bound.
    pub max: u32,
}

impl VScaleRange {
    /// The meaning of the attribute's number.
    pub const fn decode(number: u64) -> Self {
        Self { min: (number >> 32) as u32, max: number as u32 }
    }

    /// The attribute's number.
    pub const fn encode(self) -> u64 {
        (self.min as u64) << 32 | self.max as u64
    }
}

/// The words of `allockind("…")` with their bits, in the order in which they are printed.
pub const ALLOC_KINDS: [(&str, u64); 6] =
    [("alloc", 1), ("realloc", 2), ("free", 4), ("uninitialized", 8), ("zeroed", 16), ("aligned", 32)];

/// The words of `nofpclass(…)` with their bits, the larger before the smaller, in the order in which they are
/// printed.
pub const FP_CLASSES: [(&str, u64); 16] = [
    ("all", 0x3ff),
    ("nan", 0x003),
    ("snan", 0x001),
    ("qnan", 0x002),
    ("inf", 0x204),
    ("ninf", 0x004),
    ("pinf", 0x200),
    ("zero", 0x060),
    ("nzero", 0x020),
    ("pzero", 0x040),
    ("sub", 0x090),
    ("nsub", 0x010),
    ("psub", 0x080),
    ("norm", 0x108),
    ("nnorm", 0x008),
    ("pnorm", 0x100),
];
