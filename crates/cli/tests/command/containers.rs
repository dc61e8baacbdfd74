//! Bitcode in archives and in the sections of object files.

use crate::sandbox::Sandbox;
use object::{Architecture, BinaryFormat, Endianness, SectionKind};

fn bitcode(text: &str) -> Vec<u8> {
    Sandbox::new().run_with_input("llvm-as -disable-verify", text).exits(0).stdout
}

fn defining(name: &str) -> Vec<u8> {
    bitcode(&format!("@{name} = global i8 0"))
}

fn archive(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut bytes = b"!<arch>\n".to_vec();
    for (name, data) in members {
        bytes.extend(
            format!("{:16}{:<12}{:<6}{:<6}{:<8}{:<10}`\n", format!("{name}/"), 0, 0, 0, 644, data.len()).bytes(),
        );
        bytes.extend(*data);
        bytes.resize(bytes.len().next_multiple_of(2), b'\n');
    }
    bytes
}

fn object(format: BinaryFormat, section: &str, data: &[u8]) -> Vec<u8> {
    let mut file = object::write::Object::new(format, Architecture::X86_64, Endianness::Little);
    let section = file.add_section(b"__LLVM".to_vec(), section.into(), SectionKind::ReadOnlyData);
    file.append_section_data(section, data, 1);
    file.write().unwrap()
}

#[test]
fn each_kind_of_section_is_found() {
    let sandbox = Sandbox::new();
    for (format, section) in [
        (BinaryFormat::Elf, ".llvmbc"),
        (BinaryFormat::Elf, ".llvm.lto"),
        (BinaryFormat::Coff, ".llvmbc"),
        (BinaryFormat::MachO, "__bitcode"),
    ] {
        sandbox.write("m.o", object(format, section, &defining("inside")));
        sandbox.run("check m.o").exits(0);
        assert!(sandbox.run("dis m.o").exits(0).text().contains("@inside"), "{section} of {format:?}");
    }
}

#[test]
fn an_object_without_bitcode_is_refused() {
    let sandbox = Sandbox::new();
    for (section, data) in [(".rodata", &defining("hidden")[..]), (".llvmbc", &[0]), (".llvmbc", b"not bitcode")] {
        sandbox.write("m.o", object(BinaryFormat::Elf, section, data));
        sandbox.run("check m.o").exits(1);
    }
}

#[test]
fn dis_lists_the_members_when_it_needs_one() {
    let (sandbox, embedded) = (Sandbox::new(), object(BinaryFormat::Elf, ".llvmbc", &defining("b")));
    let (first, last) = (defining("a"), defining("c"));
    sandbox.write("lib.rlib", archive(&[("lib.rmeta", b"odd"), ("a.bc", &first), ("x.o", &embedded), ("x.o", &last)]));
    sandbox.run("dis lib.rlib").exits(1).says("this has 3 modules").says("--member \"x.o#2\"");
    sandbox.run("dis lib.rlib --member lib.rmeta").exits(1).says("error[no-member]").says("--member \"a.bc\"");
    for (member, global) in [("a.bc", "@a ="), ("x.o#1", "@b ="), ("x.o#2", "@c =")] {
        assert!(sandbox.run(&format!("dis lib.rlib --member {member}")).exits(0).text().contains(global));
    }
    let facts: serde_json::Value = serde_json::from_str(sandbox.run("info lib.rlib --json").exits(0).text()).unwrap();
    let names: Vec<_> = facts["members"].as_array().unwrap().iter().map(|facts| &facts["member"]).collect();
    assert_eq!(names, ["a.bc", "x.o#1", "x.o#2"]);
}

#[test]
fn check_takes_every_member_and_names_the_faulty_ones() {
    let (sandbox, sound, invalid) = (Sandbox::new(), defining("a"), bitcode("@g = common global i8 1"));
    sandbox.write("lib.a", archive(&[("cut.bc", &sound[..100]), ("sound.bc", &sound), ("invalid.bc", &invalid)]));
    let run = sandbox.run("check lib.a").exits(1).says("error[damaged-bitcode]").says("error[bad-linkage]");
    assert!(!run.says("member cut.bc").says("member invalid.bc").stderr.contains("sound.bc"));
    sandbox.run("dis lib.a --member sound.bc").exits(0);
}

#[test]
fn a_cut_archive_does_not_pass() {
    let (sandbox, sound) = (Sandbox::new(), defining("a"));
    let whole = archive(&[("a.bc", &sound), ("b.bc", &sound)]);
    sandbox.run_with_input("check -", &whole[..whole.len() - 40]).exits(1).says("error[damaged-container]");
}

#[test]
fn a_member_with_a_cut_object_does_not_pass() {
    for format in [BinaryFormat::Elf, BinaryFormat::Coff] {
        let (sandbox, embedded) = (Sandbox::new(), object(format, ".llvmbc", &defining("b")));
        sandbox.write("lib.a", archive(&[("a.bc", &defining("a")), ("cut.o", &embedded[..embedded.len() - 40])]));
        sandbox.run("check lib.a").exits(1).says("member cut.o");
    }
}
