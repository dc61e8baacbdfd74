//! The dimensions of images, and the sizes that follow for an instruction's address and data.

use crate::isa::Instruction;
use crate::isa::encode::Reader;
use crate::syntax::Parsed;
use crate::table::{Image, Kind, Role};
use crate::target::{Has, Target};

pub const PREFIX: &str = "SQ_RSRC_IMG_";

/// Each dimension with its number of coordinates, and of directions in which it has gradients.
pub const DIMENSIONS: [(&str, u8, u8); 8] = [
    ("1D", 1, 1),
    ("2D", 2, 2),
    ("3D", 3, 3),
    ("CUBE", 3, 2),
    ("1D_ARRAY", 2, 1),
    ("2D_ARRAY", 3, 2),
    ("2D_MSAA", 3, 2),
    ("2D_MSAA_ARRAY", 4, 2),
];

impl Reader<'_, '_> {
    pub(in crate::isa) fn dimension(&mut self) -> Parsed<i64> {
        if self.text.peek_word().starts_with(PREFIX.as_bytes()) {
            self.text.at += PREFIX.len();
        }
        Ok(self.text.choice("a dimension", &DIMENSIONS.map(|row| row.0))? as i64)
    }
}

impl Instruction {
    pub(in crate::isa) fn image(&self) -> Image {
        Image::from_bits_retain(self.opcode.extra)
    }

    /// How many data registers the modifiers call for.
    pub(in crate::isa) fn image_data_words(&self, target: &Target) -> u8 {
        let selected = (self.value(Role::Dmask) & 15).count_ones().max(1) as u8;
        let channels = if self.image().contains(Image::GATHER) { 4 } else { selected };
        let packed = self.value(Role::D16) != 0 && !target.has(Has::UNPACKED_D16);
        (if packed { channels.div_ceil(2) } else { channels }) + self.value(Role::Tfe) as u8
    }

    /// How many address registers the modifiers call for. Before gfx10, the instruction does not say.
    pub(in crate::isa) fn image_address_words(&self, target: &Target) -> Option<u8> {
        let (_, coordinates, directions) = DIMENSIONS[self.of_kind(Kind::Dimension)?.value as usize & 7];
        let (image, short) = (self.image(), self.value(Role::A16) != 0);
        let count = |part, count: u8| if image.contains(part) { count } else { 0 };
        let position = count(Image::COORDINATES, coordinates) + count(Image::LEVEL, 1);
        let short_gradients = image.contains(Image::G16) || short && !target.has(Has::G16);
        let gradients = count(Image::GRADIENTS, 2 * if short_gradients { directions.div_ceil(2) } else { directions });
        Some(
            (image & Image::EXTRA_WORDS).bits() as u8 + gradients + if short { position.div_ceil(2) } else { position },
        )
    }
}
