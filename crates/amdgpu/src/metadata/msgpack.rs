//! Metadata as MessagePack.

use super::{KERNELS, Metadata};
use crate::syntax::same;
use irloom_base::limits;
use rmp::{Marker, decode, encode};

/// A value, or the start of a list or a map with its number of items.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Token<'a> {
    Negative(i64),
    Integer(u64),
    Nil,
    Boolean(bool),
    Single(f32),
    Double(f64),
    /// It is UTF-8.
    String(&'a [u8]),
    List(u32),
    Map(u32),
}

impl<'a> Token<'a> {
    /// How many values follow as its contents, the keys among them.
    pub fn inner_values(self) -> u64 {
        match self {
            Self::List(count) => count.into(),
            Self::Map(count) => 2 * u64::from(count),
            _ => 0,
        }
    }

    #[inline]
    pub fn is(self, text: &str) -> bool {
        matches!(self, Self::String(own) if same(own, text.as_bytes()))
    }

    pub fn as_bytes(self) -> Option<&'a [u8]> {
        if let Self::String(text) = self { Some(text) } else { None }
    }

    pub fn as_integer(self) -> Option<u64> {
        if let Self::Integer(value) = self { Some(value) } else { None }
    }
}

/// MessagePack that is read in place. Whatever reads it gives `None` if it is damaged or holds binary data.
#[derive(Clone, Copy)]
pub struct Packed<'a>(pub &'a [u8]);

impl<'a> Packed<'a> {
    /// The next token, which lies within `depth` lists and maps.
    #[inline(always)]
    pub fn token(&mut self, depth: u32) -> Option<Token<'a>> {
        let (&first, rest) = self.0.split_first().filter(|_| depth < limits::METADATA_DEPTH)?;
        let token = match Marker::from_u8(first) {
            Marker::FixPos(value) => Token::Integer(value.into()),
            Marker::FixStr(length) => {
                self.0 = rest;
                return self.string(length.into());
            }
            _ => return self.other_token(),
        };
        self.0 = rest;
        Some(token)
    }

    #[inline(always)]
    fn string(&mut self, length: u32) -> Option<Token<'a>> {
        let text = self.0.split_off(..length as usize)?;
        (text.is_ascii() || str::from_utf8(text).is_ok()).then_some(Token::String(text))
    }

    fn other_token(&mut self) -> Option<Token<'a>> {
        let bytes = &mut self.0;
        Some(match Marker::from_u8(bytes[0]) {
            Marker::Null => decode::read_nil(bytes).ok().map(|()| Token::Nil)?,
            Marker::True | Marker::False => Token::Boolean(decode::read_bool(bytes).ok()?),
            Marker::F32 => Token::Single(decode::read_f32(bytes).ok()?),
            Marker::F64 => Token::Double(decode::read_f64(bytes).ok()?),
            Marker::Str8 | Marker::Str16 | Marker::Str32 => {
                let length = decode::read_str_len(bytes).ok()?;
                self.string(length)?
            }
            Marker::FixArray(_) | Marker::Array16 | Marker::Array32 => Token::List(decode::read_array_len(bytes).ok()?),
            Marker::FixMap(_) | Marker::Map16 | Marker::Map32 => Token::Map(decode::read_map_len(bytes).ok()?),
            _ => {
                let value: i128 = decode::read_int(bytes).ok()?;
                u64::try_from(value).map_or(Token::Negative(value as i64), Token::Integer)
            }
        })
    }

    /// Steps over the next value, and gives its first token.
    #[inline(always)]
    pub fn value(&mut self, depth: u32) -> Option<Token<'a>> {
        let token = self.token(depth)?;
        if token.inner_values() > 0 {
            self.skip_contents(token, depth)?;
        }
        Some(token)
    }

    pub fn skip_contents(&mut self, token: Token, depth: u32) -> Option<()> {
        (0..token.inner_values()).try_for_each(|_| self.value(depth + 1).map(drop))
    }

    /// Only padding may follow the one value of a note.
    pub fn finish(self) -> Option<()> {
        self.0.iter().all(|&byte| byte == 0).then_some(())
    }

    /// For each kernel, the values that it has for `keys`.
    pub fn kernels<const N: usize>(mut self, keys: [&str; N]) -> Option<Vec<[Token<'a>; N]>> {
        let (Token::Map(count), mut kernels) = (self.token(0)?, Vec::new()) else { return None };
        for _ in 0..count {
            match (self.value(1)?, self.token(1)?) {
                (key, Token::List(count)) if key.is(KERNELS) => {
                    (0..count).try_for_each(|_| self.values_of(keys).map(|values| kernels.push(values)))?
                }
                (_, other) => self.skip_contents(other, 1)?,
            }
        }
        self.finish().map(|()| kernels)
    }

    fn values_of<const N: usize>(&mut self, keys: [&str; N]) -> Option<[Token<'a>; N]> {
        let (mut values, kernel) = ([Token::Nil; N], self.token(2)?);
        let Token::Map(count) = kernel else { return self.skip_contents(kernel, 2).map(|()| values) };
        for _ in 0..count {
            let (key, value) = (self.value(3)?, self.value(3)?);
            keys.iter().position(|own| key.is(own)).into_iter().for_each(|index| values[index] = value);
        }
        Some(values)
    }

    fn tree(&mut self, depth: u32) -> Option<Metadata> {
        let token = self.token(depth)?;
        let mut inner = || self.tree(depth + 1);
        Some(match token {
            Token::Negative(value) => Metadata::Negative(value),
            Token::Integer(value) => Metadata::Integer(value),
            Token::Nil => Metadata::Nil,
            Token::Boolean(value) => Metadata::Boolean(value),
            Token::Single(value) => Metadata::Float(value.into()),
            Token::Double(value) => Metadata::Float(value),
            Token::String(text) => Metadata::String(str::from_utf8(text).ok()?.into()),
            Token::List(count) => Metadata::List((0..count).map(|_| inner()).collect::<Option<_>>()?),
            Token::Map(count) => Metadata::Map((0..count).map(|_| Some((inner()?, inner()?))).collect::<Option<_>>()?),
        })
    }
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
        let _ = match self.token() {
            Token::Negative(value) => encode::write_sint(out, value).is_ok(),
            Token::Integer(value) => encode::write_uint(out, value).is_ok(),
            Token::Nil => encode::write_nil(out).is_ok(),
            Token::Boolean(value) => encode::write_bool(out, value).is_ok(),
            Token::Single(value) => encode::write_f32(out, value).is_ok(),
            Token::Double(value) => encode::write_f64(out, value).is_ok(),
            Token::String(_) => encode::write_str(out, self.as_str().unwrap_or_default()).is_ok(),
            Token::List(count) => encode::write_array_len(out, count).is_ok(),
            Token::Map(count) => encode::write_map_len(out, count).is_ok(),
        };
        for inner in self.items().iter().chain(self.entries().iter().flat_map(|(key, value)| [key, value])) {
            inner.encode(out);
        }
    }

    /// Reads MessagePack, unless it is damaged or holds binary data.
    pub fn from_msgpack(bytes: &[u8]) -> Option<Self> {
        let mut packed = Packed(bytes);
        let root = packed.tree(0)?;
        packed.finish().map(|()| root)
    }

    /// The token that it starts with.
    pub(super) fn token(&self) -> Token<'_> {
        match *self {
            Self::Negative(value) => Token::Negative(value),
            Self::Integer(value) => Token::Integer(value),
            Self::Nil => Token::Nil,
            Self::Boolean(value) => Token::Boolean(value),
            Self::Float(value) if (value as f32).is_normal() => Token::Single(value as f32),
            Self::Float(value) => Token::Double(value),
            Self::String(ref text) => Token::String(text.as_bytes()),
            Self::List(ref items) => Token::List(items.len() as u32),
            Self::Map(ref entries) => Token::Map(entries.len() as u32),
        }
    }
}
