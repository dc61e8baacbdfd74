//! Metadata as MessagePack.

use super::Metadata;
use irloom_base::limits;
use rmp::{Marker, decode, encode};

impl Metadata {
    /// The MessagePack, with the shortest form of each value.
    pub fn to_msgpack(&self) -> Vec<u8> {
        let mut out = encode::ByteBuf::new();
        self.encode(&mut out);
        out.into_vec()
    }

    fn encode(&self, out: &mut encode::ByteBuf) {
        // Writing to memory cannot fail.
        let _ = match self {
            Self::Negative(value) => encode::write_sint(out, *value).is_ok(),
            Self::Integer(value) => encode::write_uint(out, *value).is_ok(),
            Self::Nil => encode::write_nil(out).is_ok(),
            Self::Boolean(value) => encode::write_bool(out, *value).is_ok(),
            Self::Float(value) if (*value as f32).is_normal() => encode::write_f32(out, *value as f32).is_ok(),
            Self::Float(value) => encode::write_f64(out, *value).is_ok(),
            Self::String(text) => encode::write_str(out, text).is_ok(),
            Self::List(items) => encode::write_array_len(out, items.len() as u32).is_ok(),
            Self::Map(entries) => encode::write_map_len(out, entries.len() as u32).is_ok(),
        };
        for inner in self.items().iter().chain(self.entries().iter().flat_map(|(key, value)| [key, value])) {
            inner.encode(out);
        }
    }

    /// Reads MessagePack, unless it is damaged or holds binary data.
    pub fn from_msgpack(mut bytes: &[u8]) -> Option<Self> {
        Self::decode(&mut bytes, 0).filter(|_| bytes.iter().all(|&byte| byte == 0))
    }

    fn decode(bytes: &mut &[u8], depth: u32) -> Option<Self> {
        let inner = |bytes: &mut &[u8]| Self::decode(bytes, depth + 1);
        Some(match Marker::from_u8(*bytes.first().filter(|_| depth < limits::METADATA_DEPTH)?) {
            Marker::Null => decode::read_nil(bytes).ok().map(|()| Self::Nil)?,
            Marker::True | Marker::False => Self::Boolean(decode::read_bool(bytes).ok()?),
            Marker::F32 => Self::Float(decode::read_f32(bytes).ok()?.into()),
            Marker::F64 => Self::Float(decode::read_f64(bytes).ok()?),
            Marker::FixStr(_) | Marker::Str8 | Marker::Str16 | Marker::Str32 => {
                let length = decode::read_str_len(bytes).ok()? as usize;
                Self::String(str::from_utf8(bytes.split_off(..length)?).ok()?.into())
            }
            Marker::FixArray(_) | Marker::Array16 | Marker::Array32 => {
                Self::List((0..decode::read_array_len(bytes).ok()?).map(|_| inner(bytes)).collect::<Option<_>>()?)
            }
            Marker::FixMap(_) | Marker::Map16 | Marker::Map32 => {
                let entries = (0..decode::read_map_len(bytes).ok()?).map(|_| Some((inner(bytes)?, inner(bytes)?)));
                Self::Map(entries.collect::<Option<_>>()?)
            }
            _ => {
                let value: i128 = decode::read_int(bytes).ok()?;
                u64::try_from(value).map_or(Self::Negative(value as i64), Self::Integer)
            }
        })
    }
}
