//! Reading the metadata of many kernels on several threads.
//!
//! The list of kernels is cut between its items, and each piece is read as a document. If one has a fault, which a
//! cut within quotes or brackets makes, the text is read again as a whole. So cutting changes no result.

use super::schema::ROOT;
use super::yaml::{Flavor, Problem, Reader, sort_keys};
use super::{KERNELS, Metadata};
use irloom_base::parallel;
use rmp::encode::ByteBuf;

const PIECE_BYTES: usize = 64 << 10;

/// The MessagePack of one document. With `quotes_count`, a quoted word is text even if it looks like a number.
pub fn pack(text: &str, flavor: Flavor, quotes_count: bool) -> Result<Vec<u8>, Vec<Problem>> {
    let (root, kernels) = read(text, Reader { flavor, quotes_count, is_piece: false })?;
    Ok(root.to_msgpack_with_kernels(&kernels))
}

/// Some kernels: their count, and their MessagePack.
type Kernels = (u32, ByteBuf);

/// Gives the document without its kernels, and those of each piece.
fn read(text: &str, reader: Reader) -> Result<(Metadata, Vec<Kernels>), Vec<Problem>> {
    let document = |reader: Reader, text: &str| {
        let (mut count, mut bytes) = Kernels::default();
        let root = reader.read(text, &mut |kernel| {
            kernel.encode(&mut bytes);
            count += 1;
        })?;
        Ok((root, (count, bytes)))
    };
    let in_pieces = || {
        let cuts = cuts(text).filter(|cuts| cuts.len() > 2 && reader.flavor == Flavor::Hsa)?;
        let piece = |(): &mut (), &[start, end]: &[usize; 2]| {
            let heading = if start == 0 { String::new() } else { format!("{KERNELS}:\n") };
            document(Reader { is_piece: true, ..reader }, &(heading + &text[start..end])).ok()
        };
        let (roots, kernels) = parallel::map(cuts.array_windows(), || (), piece).into_iter().collect::<Option<_>>()?;
        Some((merge(roots)?, kernels))
    };
    in_pieces().map_or_else(|| document(reader, text).map(|(root, kernels)| (root, vec![kernels])), Ok)
}

/// Where the pieces start, and the last one ends.
fn cuts(text: &str) -> Option<Vec<usize>> {
    let heading = format!("\n{KERNELS}:\n");
    // To YAML, a lone carriage return ends a line too.
    let mut at = text.find(&heading).filter(|_| memchr::memchr(b'\r', text.as_bytes()).is_none())? + heading.len();
    let indent = |line: &str| line.bytes().take_while(|&byte| byte == b' ').count();
    let (item_indent, mut cuts, mut next) = (indent(&text[at..]), vec![0], at + PIECE_BYTES);
    text[at + item_indent..].strip_prefix("- ")?;
    for end in memchr::memchr_iter(b'\n', text.as_bytes()).filter(move |&end| end >= at) {
        let line = &text[at..=end];
        let own_indent = indent(line);
        let starts_item = own_indent == item_indent && line[item_indent..].starts_with("- ");
        if starts_item && at >= next {
            cuts.push(at);
            next = at + PIECE_BYTES;
        } else if !starts_item && own_indent <= item_indent && line != "\n" {
            break;
        }
        at += line.len();
    }
    cuts.push(text.len());
    Some(cuts)
}

/// One map of the keys of all pieces, if it is sound.
fn merge(roots: Vec<Metadata>) -> Option<Metadata> {
    let (first, others) = roots.split_first()?;
    let later = others.iter().flat_map(Metadata::entries).filter(|(key, _)| key.as_str() != Some(KERNELS));
    let mut root = Metadata::Map(first.entries().iter().chain(later).cloned().collect());
    (sort_keys(&mut root).is_none() && ROOT.objection_to(&root).is_none()).then_some(root)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn document(indent: &str, kernel: impl Fn(usize) -> String, tail: &str) -> String {
        let sizes = "kernarg_segment_size kernarg_segment_align group_segment_fixed_size private_segment_fixed_size \
            wavefront_size sgpr_count vgpr_count max_flat_workgroup_size";
        let sizes: String = sizes.split(' ').map(|key| format!("{indent}  .{key}: 8\n")).collect();
        let item = |index| format!("{indent}- .symbol: k{index}.kd\n{sizes}{indent}  .name: {}\n", kernel(index));
        format!("---\nfirst: 1\n{KERNELS}:\n{}{tail}...\n", (0..600).map(item).collect::<String>())
    }

    #[test]
    fn pieces_give_the_kernels_in_order_and_the_keys_around_them() {
        for indent in ["", "  "] {
            let text = document(indent, |index| format!("k{index}"), "amdhsa.version:\n  - 1\n  - 2\n");
            assert!(cuts(&text).unwrap().len() > 3);
            let root = Metadata::from_msgpack(&pack(&text, Flavor::Hsa, true).ok().unwrap()).unwrap();
            let names = root.get(KERNELS).unwrap().items().iter().map(|kernel| kernel.get(".name").cloned());
            assert!(names.eq((0..600).map(|index| Some(Metadata::String(format!("k{index}"))))));
            assert_eq!(root.entries().len(), 3);
        }
    }

    #[test]
    fn faults_keep_their_lines() {
        let lines =
            |text: &str| pack(text, Flavor::Hsa, true).unwrap_err().iter().map(|it| it.line).collect::<Vec<_>>();
        let name = |index| if index == 400 { "[]".into() } else { "k".into() };
        assert_eq!(lines(&document("  ", name, "amdhsa.version: [1, 2]\n")), [3 + 400 * 10 + 9]);
        for tail in ["", "amdhsa.version: [1, 2]\nfirst: 2\n", "amdhsa.version: [1, 2]\namdhsa.kernels: []\n"] {
            assert_eq!(lines(&document("  ", |_| "k".into(), tail)), [1], "{tail}");
        }
    }
}
