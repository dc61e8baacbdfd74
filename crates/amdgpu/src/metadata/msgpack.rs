//! Metadata as MessagePack.

use super::{KERNELS, Metadata};
use irloom_base::limits;
use rmp::{Marker, decode, encode};

fn is_padding(bytes: &[u8]) -> bool {
    bytes.iter().all(|&byte| byte == 0)
}

fn several<T>(count: u32, mut read: impl FnMut() -> Option<T>) -> Option<Vec<T>> {
    /// The file's word is taken for no more than this.
    const MOST_RESERVED: u32 = 32;
    let mut items = Vec::with_capacity(count.min(MOST_RESERVED) as usize);
    (0..count).try_for_each(|_| read().map(|item| items.push(item))).map(|()| items)
}

impl Metadata {
    /// The MessagePack, with the shortest form of each value.
    pub fn to_msgpack(&self) -> Vec<u8> {
        let mut out = encode::ByteBuf::new();
        self.encode(&mut out);
        out.into_vec()
    }

    /// The same, with runs of kernels, each counted and encoded, in place of an empty list of them.
    pub(super) fn to_msgpack_with_kernels(&self, runs: &[(u32, encode::ByteBuf)]) -> Vec<u8> {
        let count = runs.iter().map(|run| run.0).sum();
        let Self::Map(entries) = self else { return self.to_msgpack() };
        let mut out = encode::ByteBuf::new();
        let _ = encode::write_map_len(&mut out, entries.len() as u32);
        for (key, value) in entries {
            key.encode(&mut out);
            if count > 0 && key.as_str() == Some(KERNELS) {
                let _ = encode::write_array_len(&mut out, count);
                runs.iter().for_each(|run| out.as_mut_vec().extend_from_slice(run.1.as_slice()));
            } else {
                value.encode(&mut out);
            }
        }
        out.into_vec()
    }

    pub(super) fn encode(&self, out: &mut encode::ByteBuf) {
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
        Self::decode(&mut bytes, 0).filter(|_| is_padding(bytes))
    }

    /// Reads the same, but gives each kernel to `visit` and keeps nothing.
    pub(crate) fn for_each_kernel(mut bytes: &[u8], mut visit: impl FnMut(&Self)) -> Option<()> {
        let (bytes, mut is_first) = (&mut bytes, true);
        for _ in 0..decode::read_map_len(bytes).ok()? {
            let lists_kernels = Self::decode(bytes, 1)?.as_str() == Some(KERNELS) && std::mem::take(&mut is_first);
            if lists_kernels && decode::read_array_len(&mut &**bytes).is_ok() {
                (0..decode::read_array_len(bytes).ok()?)
                    .try_for_each(|_| Self::decode(bytes, 2).map(|it| visit(&it)))?;
            } else {
                Self::decode(bytes, 1)?;
            }
        }
        is_padding(bytes).then_some(())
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
                Self::List(several(decode::read_array_len(bytes).ok()?, || inner(bytes))?)
            }
            Marker::FixMap(_) | Marker::Map16 | Marker::Map32 => {
                Self::Map(several(decode::read_map_len(bytes).ok()?, || Some((inner(bytes)?, inner(bytes)?)))?)
            }
            _ => {
                let value: i128 = decode::read_int(bytes).ok()?;
                u64::try_from(value).map_or(Self::Negative(value as i64), Self::Integer)
            }
        })
    }
}
