//! Tests that are just files.
//!
//! Each file in `canonical` is printed as it stands, by way of text and of every bytecode version. In each file in
//! `errors`, a comment at the end of a line gives the code of the error there, and there are no others.

use crate::{dice, parse, print, read, version, write};
use irloom_base::{LineIndex, Place};
use irloom_mlir::{NEWEST_VERSION, PrintOptions, Printer, ReadOptions, verify};
use std::fs;
use std::path::Path;

fn files(folder: &str) -> Vec<String> {
    let entries = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/mlir").join(folder)).unwrap();
    let mut texts: Vec<_> = entries.map(|entry| fs::read_to_string(entry.unwrap().path()).unwrap()).collect();
    texts.sort();
    assert!(!texts.is_empty());
    texts
}

#[test]
fn canonical_text_survives_every_version() {
    for text in files("canonical") {
        let module = parse(&text);
        assert_eq!(verify(&module).diagnostics, []);
        assert_eq!(print(&module), text);
        for number in 0..=NEWEST_VERSION {
            let bytes = irloom_mlir::write(&module, &version(number)).unwrap().to_vec();
            let again = read(bytes.clone());
            assert_eq!(again.opaque_note(), None);
            assert_eq!(print(&again), text, "version {number}");
            assert_eq!(print(&read(write(&again))), text, "version {number}, written twice");
        }
    }
}

#[test]
fn text_without_aliases_means_the_same() {
    for text in files("canonical") {
        let module = parse(&text);
        let inline = Printer::new(&module, PrintOptions { aliases: false, locations: true }).unwrap().to_bytes();
        assert!(inline.starts_with(b"\"builtin.module\""));
        assert_eq!(print(&parse(str::from_utf8(&inline).unwrap())), text);
    }
}

#[test]
fn the_way_a_file_was_saved_does_not_matter() {
    for text in files("canonical") {
        let saved = format!("\u{FEFF}// A comment.\n{text}").replace('\n', " \t\r\n");
        assert_eq!(print(&parse(&saved)), text);
        assert_eq!(print(&parse(&saved.replace("\r\n", "\r"))), text);
        assert_eq!(print(&parse(&text.replace(") : (", ")\n:\n("))), text);
    }
}

#[test]
fn every_error_is_at_its_line() {
    for text in files("errors") {
        let expected = (1..).zip(text.lines()).filter_map(|(number, line)| Some((number, line.rsplit_once(" // ")?.1)));
        let (module, mut report) = irloom_mlir::parse_recovering(text.as_bytes(), &ReadOptions::default());
        report.diagnostics.extend(verify(&module).diagnostics);
        report.sort();
        let lines = LineIndex::new(text.as_bytes());
        let found = report.diagnostics.iter().map(|error| match error.place {
            Place::Text(_, span) => (lines.position(span.start).line, error.code),
            _ => panic!("{error} has no place"),
        });
        assert_eq!(found.collect::<Vec<_>>(), expected.collect::<Vec<_>>(), "{report}");
    }
}

/// Whatever is accepted can be verified, printed and written without a panic.
#[test]
fn damage_is_refused_or_harmless() {
    let mut roll = dice(1);
    for text in files("canonical") {
        for original in [write(&parse(&text)), text.into_bytes()] {
            let (tries, mut refused) = (600, 0);
            for _ in 0..tries {
                let (mut bytes, at) = (original.clone(), roll(original.len()));
                match roll(5) {
                    0 => bytes.truncate(at),
                    1 => _ = bytes.remove(at),
                    _ => bytes[at] ^= 1 << roll(8),
                }
                let outcome = match irloom_mlir::is_bytecode(&original) {
                    true => irloom_mlir::read(bytes.into(), &ReadOptions::default()),
                    false => irloom_mlir::parse(&bytes, &ReadOptions::default()),
                };
                let Ok(module) = outcome.inspect_err(|_| refused += 1) else { continue };
                assert!(!Printer::new(&module, PrintOptions::default()).unwrap().to_bytes().is_empty());
                if let (report, Ok(bytecode)) = irloom_mlir::verify_and_write(&module, &Default::default()) {
                    assert_eq!(verify(&read(bytecode.to_vec())).has_errors(), report.has_errors());
                }
            }
            assert!(refused > tries / 4);
        }
    }
}

#[test]
fn an_alias_within_a_dialects_text_does_not_run_on() {
    let text = r#""a.b"() {c = #llvm.di_module<file = #llvm.di_file<"a" in "b">name = "c">} : () -> ()"#;
    let printed = print(&parse(text));
    assert!(printed.contains("file = #di_file name"), "{printed}");
    assert_eq!(print(&parse(&printed)), printed);

    let file = r#"#llvm.di_file<"a" in "b">"#;
    let printed = print(&parse(&format!(r#""a.b"() {{c = #llvm.odd<{file}<{file}>>}} : () -> ()"#)));
    assert!(printed.contains("#llvm.odd<#di_file <#di_file>>"), "{printed}");

    let module = parse("#here = loc(\"a\":1:2)\n\"a.b\"() {c = #toy.c<at#here#here>} : () -> ()");
    assert!(print(&module).contains(r#"<at loc("a":1:2) loc("a":1:2)>"#), "{}", print(&module));
    assert_eq!(print(&read(write(&module))), print(&module));
}
