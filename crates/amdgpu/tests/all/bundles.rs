//! Offload bundles.

use irloom_amdgpu::bundle::members;
use std::io::Write;

fn plain(entries: &[(&str, &[u8])]) -> Vec<u8> {
    let mut header = [&b"__CLANG_OFFLOAD_BUNDLE__"[..], &(entries.len() as u64).to_le_bytes()].concat();
    let mut contents = Vec::new();
    for (id, bytes) in entries {
        header.extend(
            [256 + contents.len(), bytes.len(), id.len()].into_iter().flat_map(|number| (number as u64).to_le_bytes()),
        );
        header.extend(id.bytes());
        contents.extend_from_slice(bytes);
    }
    header.resize(256, 0);
    [header, contents].concat()
}

fn compressed(plain: &[u8], version: u16, is_zstd: bool) -> Vec<u8> {
    let mut zlib = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    zlib.write_all(plain).unwrap();
    let zstd = ruzstd::encoding::compress_to_vec(plain, ruzstd::encoding::CompressionLevel::Fastest);
    let data = if is_zstd { zstd } else { zlib.finish().unwrap() };
    let width = if version == 3 { 8 } else { 4 };
    let sizes = [16 + 2 * width + data.len(), plain.len()].map(|size| size.to_le_bytes()[..width].to_vec());
    let sizes = sizes[usize::from(version == 1)..].concat();
    [&b"CCOB"[..], &version.to_le_bytes(), &[is_zstd.into(), 0], &sizes, &md5::compute(plain)[..8], &data].concat()
}

#[test]
fn bundles_of_every_kind_may_follow_one_another() {
    let one = plain(&[("host-x86_64", b""), ("hip-gfx900", b"first"), ("hip-gfx1100", b"second")]);
    let all = [
        one.clone(),
        vec![0; 9],
        compressed(&one, 1, false),
        compressed(&one, 2, true),
        vec![0; 3],
        compressed(&one, 3, true),
    ]
    .concat();
    let found: Vec<_> =
        members(&all).unwrap().into_iter().map(|it| (it.bundle, it.id, it.bytes.into_owned())).collect();
    let expected = (0..4).flat_map(|bundle| {
        [(bundle, "hip-gfx900".into(), b"first".into()), (bundle, "hip-gfx1100".into(), b"second".into())]
    });
    assert_eq!(found, expected.collect::<Vec<_>>());
}

#[test]
fn damage_is_noticed() {
    let whole = plain(&[("hip-gfx900", b"first")]);
    let mut wrong_sum = compressed(&whole, 2, true);
    wrong_sum[16] ^= 1;
    for bytes in [&whole[..40], &whole[..258], &wrong_sum] {
        assert_eq!(members(bytes).unwrap_err().code, "damaged-bundle");
    }
}
