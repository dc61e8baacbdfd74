use crate::refusal;
use irloom::{File, llvm};

fn bitcode(text: &str) -> Vec<u8> {
    llvm::bitcode::write(&File::from_bytes("a.ll", text).unwrap().llvm().unwrap()).unwrap()
}

#[test]
fn every_error_has_its_line() {
    let text = "\u{feff}define void @f() {\r\n  store i8 %a, ptr null\r\n  store i8 %b, ptr null\r\n  ret void\r\n}";
    let file = File::from_bytes("a.ll", text).unwrap();
    assert_eq!(refusal(file.llvm()), [("undefined-value", Some(2)), ("undefined-value", Some(3))]);
    assert!(file.llvm().err().unwrap().to_string().starts_with("a.ll:2:12: error[undefined-value]: "));
}

#[test]
fn the_verifier_s_findings_get_lines() {
    let file = File::from_bytes("a.ll", "define i8 @f() {\n  %a = add i8 %a, 1\n  ret i8 %a\n}").unwrap();
    assert_eq!(refusal(file.locate(llvm::verify(&file.llvm().unwrap())))[0].1, Some(2));
}

#[test]
fn old_syntax_is_remarked_on() {
    let text = "define i8 @f(i8* %p) {\n  %a = load i8* %p\n  ret i8 %a\n}";
    let module = File::from_bytes("old.ll", text).unwrap().llvm().unwrap();
    assert_eq!(module.remarks[0].diagnostic.severity, irloom::Severity::Note);
    assert_eq!(module.source_filename.as_deref(), Some(&b"old.ll"[..]));
}

#[test]
fn binaries_are_known_by_content() {
    let module = File::from_bytes("a.mlir", bitcode("@a = global i8 0")).unwrap().llvm().unwrap();
    assert!(module.find_global("a").is_some());
    assert_eq!(refusal(File::from_bytes("a.ll", *b"ML\xEFR").unwrap().llvm()), [("wrong-family", None)]);
}

#[test]
fn a_damaged_member_costs_only_itself() {
    let sound = bitcode("@a = global i8 0");
    let mut archive = b"!<arch>\n".to_vec();
    for (name, bytes) in [("cut.o/", &sound[..40]), ("sound.o/", &sound[..])] {
        archive.extend(format!("{name:48}{:<10}`\n", bytes.len()).bytes().chain(bytes.iter().copied()));
    }
    let file = File::from_bytes("lib.a", archive).unwrap();
    assert_eq!(refusal(file.llvm()), [("several-modules", None)]);
    let mut modules = file.llvm_modules().unwrap();
    assert!(modules.next().unwrap().1.err().unwrap().to_string().contains("in member cut.o"));
    let (name, module) = modules.next().unwrap();
    assert_eq!((&*name, module.unwrap().globals().len()), ("sound.o", 1));
}

#[test]
fn a_lazy_module_reads_only_what_is_asked_for_and_ends_as_the_whole_one() {
    use irloom::llvm::{LazyModule, bitcode, text::to_text};
    fn is_shareable<T: Send + Sync + 'static>(_: &T) {}
    let text = "define i8 @a() {\n  ret i8 1\n}\ndefine i8 @b() {\n  ret i8 2\n}\ndeclare void @c()";
    let source = irloom::File::from_bytes("a.ll", text).unwrap();
    let whole = source.llvm().unwrap();
    let binary = irloom::File::from_bytes("a.bc", bitcode::write(&whole).unwrap()).unwrap();
    let sizes = |lazy: &LazyModule| lazy.module().bodies().map(|(_, body)| body.insts().len()).collect::<Vec<_>>();
    for (file, expected) in [(binary, [0, 1]), (source, [1, 1])] {
        let mut lazy = file.llvm_lazy().unwrap();
        drop(file);
        is_shareable(&lazy);
        let [b, c] = ["b", "c"].map(|name| lazy.module().find_global(name).unwrap());
        assert!(lazy.load(b).unwrap().is_some() && lazy.load(c).unwrap().is_none());
        assert_eq!(sizes(&lazy), expected);
        assert_eq!(to_text(&lazy.finish().unwrap()), to_text(&whole));
    }
}

#[test]
fn a_strict_file_refuses_old_syntax() {
    let file = irloom::File::from_bytes("a.ll", "define i8 @f(i8* %p) {\n  %v = load i8* %p\n  ret i8 %v\n}").unwrap();
    assert!(file.llvm().is_ok());
    assert_eq!(file.strict(true).llvm().unwrap_err().findings()[0].position.unwrap().line, 2);
}

#[test]
fn extracting_from_the_needed_bodies_alone_gives_the_same() {
    use irloom::llvm::{self, ExtractOptions, bitcode, text::to_text};
    // Each function takes the address of a block in the next, so all from the root on are needed.
    let link = |n: u32| {
        format!("define ptr @f{n}() {{\n  br label %b\nb:\n  ret ptr blockaddress(@f{}, %b)\n}}\n", 7.min(n + 1))
    };
    let whole = irloom::File::from_bytes("a.ll", (0..8).map(link).collect::<String>()).unwrap().llvm().unwrap();
    let bytes = bitcode::write(&whole).unwrap();
    for (name, unread) in [("f0", 0), ("f6", 6), ("f7", 7)] {
        let (part, _) = llvm::members(&bytes).unwrap()[0].read_for(&[name.as_bytes()], Default::default()).unwrap();
        assert_eq!(part.bodies().filter(|(_, body)| body.blocks().len() == 0).count(), unread);
        let [from_part, from_whole] = [part, whole.value.clone()].map(|mut module| {
            let root = llvm::find_function(&module, name).unwrap();
            llvm::extract(&mut module, &[root], ExtractOptions::default());
            to_text(&module)
        });
        assert_eq!(from_part, from_whole);
    }
}
