//! Seeded tests on generated modules and programs of each family.

mod amdgpu;
mod llvm;
mod mlir;

use crate::laws::{self, assert_same_text};
use fastrand::Rng;
use irloom::{Family, File};
use std::panic::{AssertUnwindSafe, catch_unwind};

const SEEDS: u64 = 100;

/// Valid source, and fragments that its canonical text has in this order.
#[derive(Default)]
struct Source {
    text: String,
    kept: Vec<String>,
}

impl Source {
    fn line(&mut self, line: impl AsRef<str>) {
        self.text += line.as_ref();
        self.text.push('\n');
    }

    /// Adds a line whose middle part is spelled as the printer spells it.
    fn keep(&mut self, before: &str, kept: String, after: &str) {
        self.line(format!("{before}{kept}{after}"));
        self.kept.push(kept);
    }
}

fn pick<T: Copy>(dice: &mut Rng, choices: &[T]) -> T {
    choices[dice.usize(..choices.len())]
}

/// Up to `most` items with commas between them.
fn list(dice: &mut Rng, most: usize, mut item: impl FnMut(&mut Rng) -> String) -> String {
    (0..dice.usize(..=most)).map(|_| item(dice)).collect::<Vec<_>>().join(", ")
}

fn generate(family: Family, seed: u64, functions: usize) -> Source {
    let generator = match family {
        Family::Llvm => llvm::module,
        Family::Mlir => mlir::module,
        Family::Amdgpu => amdgpu::program,
    };
    generator(&mut Rng::with_seed(seed), functions)
}

fn open(family: Family, bytes: impl Into<Vec<u8>>) -> File {
    File::from_input("generated", bytes.into().into(), Some(family)).unwrap()
}

fn text_of(file: &File) -> Vec<u8> {
    let mut text = Vec::new();
    file.write_text(&mut text).unwrap().unwrap();
    text
}

/// The binary form of a valid file, once the laws are seen to hold of it.
fn binary_of(file: &File) -> Vec<u8> {
    let binary = match file.format().family() {
        Family::Llvm => laws::llvm::round_trips(&file.llvm().unwrap()),
        Family::Mlir => laws::mlir::round_trips(&file.mlir().unwrap()),
        Family::Amdgpu => laws::amdgpu::round_trips(&file.amdgpu().unwrap()),
    };
    binary.unwrap_or_else(|| panic!("it is not written: {}", findings(file)))
}

/// All that the reader and the verifier say.
fn findings(file: &File) -> String {
    let report = match file.format().family() {
        Family::Llvm => {
            let parsed = irloom::llvm::text::parse(file.bytes(), Default::default());
            [parsed.diagnostics, irloom::llvm::verify(&parsed.module)].concat().into()
        }
        Family::Mlir => {
            let (module, report) = irloom::mlir::parse_recovering(file.bytes(), &Default::default());
            [report.diagnostics, irloom::mlir::verify(&module).diagnostics].concat().into()
        }
        Family::Amdgpu => irloom::amdgpu::assemble(file.bytes(), &Default::default()).1,
    };
    file.locate(report).map_or_else(|error| error.to_string(), |_| String::new())
}

fn for_each_seed(seeds: u64, test: impl Fn(Family, u64)) {
    for family in Family::ALL {
        for seed in 0..seeds {
            assert!(catch_unwind(AssertUnwindSafe(|| test(family, seed))).is_ok(), "{family:?} fails with seed {seed}");
        }
    }
}

#[test]
fn text_and_binaries_come_back_whole() {
    for_each_seed(SEEDS, |family, seed| {
        let source = generate(family, seed, 1 + seed as usize % 4);
        let binary = binary_of(&open(family, source.text));
        let file = open(family, binary.clone());
        assert!(binary_of(&file) == binary, "the binary changes when it is written again");
        let text = String::from_utf8(text_of(&file)).unwrap();
        source.kept.iter().fold(&text[..], |rest, kept| {
            rest.split_once(kept).unwrap_or_else(|| panic!("`{kept}` is lost from:\n{text}")).1
        });
    });
}

#[test]
fn the_way_a_file_is_saved_does_not_matter() {
    let ways: [fn(&str) -> String; 6] = [
        |text| text.replace('\n', "\r\n"),
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")),
        |text| text.trim_end().into(),
        |text| text.replace('\n', " \t\n"),
        |text| text.replace("\n  ", "\n\t"),
        |text| text.replace("\n  ", "\n"),
    ];
    for_each_seed(5, |family, seed| {
        let text = generate(family, seed, 3).text;
        let clean = text_of(&open(family, &*text));
        for way in ways {
            assert_same_text(&clean, &text_of(&open(family, way(&text))), "with the way that it is saved");
        }
    });
}

#[test]
fn what_cannot_be_seen_is_named() {
    for_each_seed(3, |family, seed| {
        let text = generate(family, seed, 1).text;
        let says = |bytes: &[u8], cause| {
            let found = findings(&open(family, bytes));
            assert!(found.contains(cause), "`{cause}` is not in: {found}");
        };
        says(text.replace("\n  ", "\n\u{a0} ").as_bytes(), "no-break space");
        says(text.replace(", ", ",\u{a0}").as_bytes(), "no-break space");
        says(text.replace("\n  ", "\n  \x1b[32m").as_bytes(), "colour code");
        says(&format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(), "UTF-16");
    });
    assert!(findings(&open(Family::Amdgpu, "; a comment\rs_endpgm\r")).contains("carriage return"));
}

#[test]
fn any_number_of_threads_gives_the_same_output_and_the_same_errors() {
    for_each_seed(1, |family, seed| {
        let text = generate(family, seed, 500).text;
        assert!(text.len() > 600 << 10, "{} bytes are not cut into several pieces", text.len());
        let mut dice = Rng::with_seed(seed);
        let damaged: String = text.split_inclusive('\n').map(|line| damage(&mut dice, line)).collect();
        let [one, others @ ..] = [1, 2, 7].map(|threads| {
            rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
                let binary = binary_of(&open(family, &*text));
                (text_of(&open(family, binary.clone())), findings(&open(family, &*damaged)), binary)
            })
        });
        assert!(one.1.lines().count() > 10, "the damage goes unnoticed: {}", one.1);
        for other in others {
            assert_same_text(&one.0, &other.0, "with the threads");
            assert_same_text(one.1.as_bytes(), other.1.as_bytes(), "of the errors with the threads");
            assert!(one.2 == other.2, "the binary changes with the threads");
        }
    });
}

/// Now and then drops an instruction, repeats it or cuts it short.
fn damage(dice: &mut Rng, line: &str) -> String {
    match dice.usize(..300) {
        _ if !line.starts_with("  ") || line.contains(['{', '}']) => line.into(),
        0 => String::new(),
        1 => line.repeat(2),
        2 => format!("{}\n", &line[..line.len() / 2]),
        _ => line.into(),
    }
}
