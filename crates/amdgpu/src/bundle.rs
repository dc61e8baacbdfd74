//! Offload bundles, which hold a code object for each of several targets, and the host files that embed them.

use crate::compression::{Budget, Method, expand};
use irloom_base::Diagnostic;
use object::read::elf::{FileHeader, SectionHeader};
use object::{LittleEndian as LE, elf};
use std::borrow::Cow;

const PLAIN: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";
const COMPRESSED: &[u8] = b"CCOB";
const HOST_SECTION: &[u8] = b".hip_fatbin";

/// One entry of a bundle.
#[derive(Clone, Debug)]
pub struct Member<'a> {
    /// What it is for, such as `hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-`.
    pub id: String,
    /// The number of its bundle. A host file has one for each source file.
    pub bundle: usize,
    /// Its contents: a code object, or bitcode that is still to be compiled.
    pub bytes: Cow<'a, [u8]>,
}

impl Member<'_> {
    /// What tells it from the others. A host file has many bundles with the same ids, so it starts with the number.
    pub fn name(&self) -> String {
        format!("{}/{}", self.bundle, self.id)
    }

    /// Whether it is bitcode rather than a code object.
    pub fn is_bitcode(&self) -> bool {
        self.bytes.starts_with(b"BC")
    }
}

fn damaged(problem: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error("damaged-bundle", format!("this offload bundle is damaged: {problem}"))
}

/// Takes a little-endian number of `size` bytes.
fn number(bytes: &mut &[u8], size: usize) -> Result<u64, Diagnostic> {
    let field = bytes.split_off(..size).ok_or_else(|| damaged("it ends inside its header"))?;
    Ok(field.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte)))
}

/// The members of a bundle, or of all bundles in a host file. Empty ones, such as the host's, are left out.
pub fn members(bytes: &[u8]) -> Result<Vec<Member<'_>>, Diagnostic> {
    let mut rest = if bytes.starts_with(&elf::ELFMAG) { host_section(bytes)? } else { bytes };
    let (mut members, mut budget) = (Vec::new(), Budget::default());
    for bundle in 0.. {
        rest = &rest[rest.iter().take_while(|&&byte| byte == 0).count()..];
        if rest.is_empty() {
            break;
        } else if rest.starts_with(COMPRESSED) {
            let plain = decompress(&mut rest, &mut budget)?;
            let inside = entries(&mut &plain[..], bundle)?.into_iter();
            members.extend(inside.map(|Member { id, bytes, .. }| Member {
                id,
                bundle,
                bytes: bytes.into_owned().into(),
            }));
        } else {
            members.extend(entries(&mut rest, bundle)?);
        }
    }
    Ok(members)
}

fn host_section(bytes: &[u8]) -> Result<&[u8], Diagnostic> {
    let find = || {
        let sections = elf::FileHeader64::<LE>::parse(bytes)?.sections(LE, bytes)?;
        sections.section_by_name(LE, HOST_SECTION).map(|(_, section)| section.data(LE, bytes)).transpose()
    };
    find().map_err(damaged)?.ok_or_else(|| Diagnostic::error("no-bundle", "this file has no section `.hip_fatbin`"))
}

/// Reads the plain bundle at the start of `rest`, and moves past it.
fn entries<'a>(rest: &mut &'a [u8], bundle: usize) -> Result<Vec<Member<'a>>, Diagnostic> {
    let whole = *rest;
    let mut header = whole.strip_prefix(PLAIN).ok_or_else(|| damaged("something other than a bundle lies in it"))?;
    let (mut members, mut end, mut total) = (Vec::new(), 0, 0);
    for _ in 0..number(&mut header, 8)? {
        let [offset, size, length] =
            [number(&mut header, 8)?, number(&mut header, 8)?, number(&mut header, 8)?].map(|it| it as usize);
        let bytes = whole.get(offset..).and_then(|from| from.get(..size)).filter(|_| total + size <= whole.len());
        let (id, bytes) = header
            .split_off(..length)
            .zip(bytes)
            .ok_or_else(|| damaged("a member lies outside it, or over another"))?;
        if size > 0 {
            (end, total) = (end.max(offset + size), total + size);
            members.push(Member { id: String::from_utf8_lossy(id).into(), bundle, bytes: bytes.into() });
        }
    }
    *rest = &whole[end.max(whole.len() - header.len())..];
    Ok(members)
}

/// Expands the compressed bundle at the start of `rest`, and moves past it.
fn decompress(rest: &mut &[u8], budget: &mut Budget) -> Result<Vec<u8>, Diagnostic> {
    let (whole, mut data) = (*rest, &rest[COMPRESSED.len()..]);
    let (version, method) = (number(&mut data, 2)?, number(&mut data, 2)?);
    let (total, size) = match version {
        1 => (None, number(&mut data, 4)?),
        2 => (Some(number(&mut data, 4)?), number(&mut data, 4)?),
        3 => (Some(number(&mut data, 8)?), number(&mut data, 8)?),
        _ => {
            return Err(Diagnostic::error(
                "unknown-bundle",
                format!("version {version} of compressed bundles is not known"),
            ));
        }
    };
    let hash = number(&mut data, 8)?;
    budget.spend(size)?;
    let method = match method {
        0 => Method::Zlib,
        1 => Method::Zstd,
        _ => return Err(Diagnostic::error("unknown-bundle", format!("method {method} of compression is not known"))),
    };
    let plain = expand(method, &mut data, size).map_err(damaged)?;
    if md5::compute(&plain)[..8] != hash.to_le_bytes() {
        return Err(damaged("what it expands to has the wrong checksum"));
    }
    let stated = total.and_then(|total| whole.get(total as usize..)).filter(|after| after.len() <= data.len());
    *rest = stated.unwrap_or(data);
    Ok(plain)
}
