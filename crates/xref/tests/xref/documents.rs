//! Files as the text that is searched.

use irloom::{File, amdgpu, llvm, mlir};
use irloom_xref::Language;
use irloom_xref::document::Document;
use std::path::Path;

fn text_of(name: &str, bytes: &[u8]) -> (Language, String) {
    let document = Document::new(Path::new(name), bytes).unwrap().unwrap();
    (document.language, String::from_utf8(document.text.into_owned()).unwrap())
}

fn bitcode(text: &str) -> Vec<u8> {
    llvm::bitcode::write(&File::from_bytes("a.ll", text).unwrap().llvm().unwrap()).unwrap()
}

#[test]
fn binaries_are_their_text_whatever_they_are_called() {
    let (language, text) = text_of("some/where/a.txt", &bitcode("@a = global i8 1"));
    assert_eq!(language, Language::Llvm);
    assert_eq!(text, "; ModuleID = 'a.txt'\nsource_filename = \"a.ll\"\n\n@a = global i8 1\n");

    let module = File::from_bytes("a.mlir", r#""my.op"() : () -> ()"#).unwrap().mlir().unwrap();
    let (language, text) = text_of("a", &mlir::write(&module, &mlir::WriteOptions::default()).unwrap().to_vec());
    assert!(language == Language::Mlir && text.contains(r#""my.op"()"#));

    let (options, mut object) = (amdgpu::Options { processor: Some("gfx942"), ..Default::default() }, Vec::new());
    amdgpu::assemble(b"k: s_endpgm", &options).0.unwrap().write(&mut object).unwrap();
    let (language, text) = text_of("a.o", &object);
    assert!(language == Language::Amdgpu && text.contains("k:\n\ts_endpgm"));
}

#[test]
fn an_archive_is_all_its_members() {
    let mut archive = b"!<arch>\n".to_vec();
    for name in ["a", "b"] {
        let member = bitcode(&format!("@{name} = global i8 1"));
        archive.extend(format!("{:48}{:<10}`\n", format!("{name}.o/"), member.len()).bytes().chain(member));
    }
    let (_, text) = text_of("lib.a", &archive);
    let lines: Vec<_> = text.lines().filter(|line| line.starts_with('@') || line.contains("====")).collect();
    assert_eq!(lines, ["; ==== a.o ====", "@a = global i8 1", "; ==== b.o ====", "@b = global i8 1"]);
}

#[test]
fn other_files_are_text_or_nothing_or_an_error() {
    assert_eq!(text_of("a.ll", b"\xEF\xBB\xBFbroken"), (Language::Llvm, "broken".into()));
    assert_eq!(text_of("a.c", b"one\rtwo\r").1, "one\ntwo\n");
    assert_eq!(text_of("a.c", b"one\rtwo\r\n").1, "one\rtwo\r\n");
    assert_eq!(text_of("a.txt", b"CCOB and MZ start words").0, Language::Plain);
    assert!(Document::new(Path::new("a.png"), b"\x89PNG\0\0").unwrap().is_none());
    assert!(Document::new(Path::new("a.bc"), &bitcode("@a = global i8 1")[..60]).is_err());
    assert!(Document::new(Path::new("a.ll"), b"\xff\xfe;\0").unwrap_err().contains("UTF-16"));
}
