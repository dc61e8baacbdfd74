//! The abbreviations of the blocks that a module has many of. They only save space: a record that fits none is
//! written in full.

use crate::bitstream::{Op, Stream};
use crate::codes::{constant, function, metadata, name};
use Op::{Array, Char6, Fixed, Literal};

/// A value or a type.
const ID: Op = Op::Vbr(6);
const ZERO: Op = Literal(0);

/// The abbreviations that each block of one kind starts with.
pub struct Abbreviations {
    /// Those of one code stand together, the smallest first.
    rows: &'static [&'static [Op]],
    /// For each code, its rows.
    ranges: [(u8, u8); 72],
}

impl Abbreviations {
    const fn new(rows: &'static [&'static [Op]]) -> Self {
        let (mut ranges, mut row) = ([(0, 0); 72], rows.len());
        while row > 0 {
            row -= 1;
            let Literal(code) = rows[row][0] else { panic!("each abbreviation is for one code") };
            let end = ranges[code as usize].1;
            ranges[code as usize] = (row as u8, if end == 0 { row as u8 + 1 } else { end });
        }
        Self { rows, ranges }
    }

    /// The width of the block's abbreviations' numbers, with room for one of its own.
    pub const fn width(&self) -> u8 {
        Stream::inherited(self.rows.len()).ilog2() as u8 + 1
    }

    pub fn define(&self, stream: &mut Stream, block: u32) {
        stream.define_for(block, self.rows);
    }

    #[inline(always)]
    pub fn write(&self, stream: &mut Stream, code: u32, fields: &[impl Copy + Into<u64>]) {
        let (start, end) = self.ranges[code as usize];
        stream.record_as((start.into()..end.into()).map(|row| (Stream::inherited(row), self.rows[row])), code, fields);
    }
}

macro_rules! rows {
    ($module:ident: $($code:ident [$($op:expr),*])*) => {
        Abbreviations::new(&[$(&[Literal($module::$code as u64), $($op),*]),*])
    };
}

pub static FUNCTION: Abbreviations = rows! { function:
    LOAD [ID, ID, Fixed(3), ZERO]
    STORE [ID, ID, Fixed(3), ZERO]
    GEP [Fixed(3), ID, ID, ID]
    GEP [Fixed(3), ID, ID, ID, ID]
    ALLOCA [ID, ID, Op::Vbr(8), Fixed(7)]
    BINARY [ID, ID, Fixed(4)]
    BINARY [ID, ID, Fixed(4), Op::Vbr(5)]
    CAST [ID, ID, Fixed(4)]
    CAST [ID, ID, Fixed(4), Op::Vbr(5)]
    COMPARE [ID, ID, Fixed(6)]
    BR [ID]
    BR [ID, ID, ID]
    PHI [ID, Array, ID]
    CALL [ID, Literal(crate::codes::call_bit::EXPLICIT_TYPE), Op::Vbr(7), Op::Vbr(8), Array, ID]
    CALL [ID, Fixed(18), Array, ID]
    SELECT [ID, ID, ID]
    EXTRACT_ELEMENT [ID, ID]
    INSERT_ELEMENT [ID, ID, ID]
    EXTRACT_VALUE [ID, Fixed(2)]
    RET [ID]
    SAME_LOCATION []
    LOCATION [Op::Vbr(7), ID, Op::Vbr(10), ZERO]
    LOCATION [Op::Vbr(7), ID, Op::Vbr(10), Op::Vbr(10)]
    LOCATION [Op::Vbr(7), ID, Op::Vbr(10), Op::Vbr(7), ZERO, Op::Vbr(7), Fixed(3)]
    RECORD_PLAIN_VALUE [Op::Vbr(10), Op::Vbr(10), Op::Vbr(10), ID]
    RECORD_VALUE [Op::Vbr(10), Op::Vbr(10), Op::Vbr(10), Op::Vbr(10)]
    RECORD_DECLARE [Op::Vbr(10), Op::Vbr(10), Op::Vbr(10), Op::Vbr(10)]
};

pub static CONSTANTS: Abbreviations = rows! { constant:
    SET_TYPE [ID]
    INT [Op::Vbr(8)]
    ZERO []
    POISON []
    AGGREGATE [Array, Op::Vbr(8)]
    C_STRING [Array, Char6]
    C_STRING [Array, Fixed(7)]
    C_STRING [Array, Fixed(8)]
    STRING [Array, Fixed(7)]
    STRING [Array, Fixed(8)]
};

pub static NAMES: Abbreviations = rows! { name:
    VALUE [Op::Vbr(8), Array, Char6]
    VALUE [Op::Vbr(8), Array, Fixed(8)]
    BLOCK [ID, Array, Char6]
};

pub static ATTACHMENTS: Abbreviations = rows! { metadata:
    ATTACHMENT [Op::Vbr(8), Fixed(6), Op::Vbr(10)]
};
