//! The operand of `s_version`.

use irloom_base::Emit;

/// The symbols that are defined for it: four versions, then three flags.
pub const VERSION_SYMBOLS: [(&str, i64); 7] = [
    ("UC_VERSION_GFX7", 0),
    ("UC_VERSION_GFX10", 4),
    ("UC_VERSION_GFX11", 6),
    ("UC_VERSION_GFX12", 9),
    ("UC_VERSION_W64_BIT", 0x2000),
    ("UC_VERSION_W32_BIT", 0x4000),
    ("UC_VERSION_MDP_BIT", 0x8000),
];

pub fn print(value: i64, out: &mut Vec<u8>) {
    if value & 0x1f00 != 0 {
        return crate::isa::constant::print_hex(value as u64, out);
    }
    let (versions, flags) = VERSION_SYMBOLS.split_at(4);
    let flags: Vec<_> = flags.iter().filter(|(_, bit)| value & bit != 0).collect();
    out.put(&"(".repeat(flags.len().saturating_sub(1)));
    match versions.iter().find(|(_, version)| *version == value & 0xff) {
        Some((name, _)) => out.put(name),
        None => out.put_int(value & 0xff),
    }
    for (index, (name, _)) in flags.iter().enumerate() {
        out.put(if index == 0 { "|" } else { ")|" });
        out.put(name);
    }
}
