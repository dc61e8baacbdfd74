//! The index changes no result, whatever happens to it or to the tree.

use crate::sandbox::{Sandbox, bitcode};
use fastrand::Rng;
use std::fs;
use std::path::PathBuf;

const NAMES: [&str; 6] = ["warp", "weft", "loom", "Loom", "_Z4warpv", "bolt"];
const FOLDERS: [&str; 5] = ["", "a/", "a/b/", "c/", "c/b/"];
const FILES: [&str; 7] = ["x.ll", "y.ll", "x.cpp", "x.rs", "x.txt", "x.bc", "x.s"];

fn pick<'a>(random: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[random.usize(..choices.len())]
}

fn contents(random: &mut Rng, file: &str) -> Vec<u8> {
    let mut text = String::new();
    for index in 0..random.usize(..4) {
        let [a, b] = [(); 2].map(|()| pick(random, &NAMES));
        text += &match &file[2..] {
            "ll" | "bc" => {
                // Some are long enough to end a piece.
                let filler = format!("@s{index} = constant [40000 x i8] c\"{}\"\n", " ".repeat(40_000));
                let (name, filler) =
                    (format!("{a}{}", ".1".repeat(index)), if random.u8(..3) == 0 { &filler } else { "" });
                format!("{filler}define void @{name}(i8 %{b}) {{\n  call void @{name}(i8 %{b})\n  ret void\n}}\n")
            }
            "cpp" => format!("int {a}(int x) {{\r\n  return {b}; // bolt\r\n}}\r\n"),
            "rs" => format!("fn {a}() {{ {b}(); }}\n"),
            "s" => format!("{a}:\n  s_branch {b}\n"),
            _ => format!("{a}\n{b} "),
        };
    }
    match (file, random.u8(..6)) {
        ("x.bc", 0) => bitcode(&text)[..40].into(),
        ("x.bc", _) => bitcode(&text),
        (_, 0) => format!("\u{feff}{text}").into(),
        _ => text.into(),
    }
}

/// Changes something. Most changes fall in the same second as the last, and many leave a file's size as it was.
pub fn change(sandbox: &Sandbox, random: &mut Rng) {
    let (folder, file) = (pick(random, &FOLDERS), pick(random, &FILES));
    let (name, other) = (format!("{folder}{file}"), sandbox.root.join(pick(random, &FOLDERS)));
    let path = sandbox.root.join(&name);
    // What is not there cannot be changed, which is as good as any other step.
    match random.u8(..12) {
        0 => _ = fs::remove_file(path),
        1 => _ = fs::rename(path, other.join(pick(random, &FILES))),
        2 if !folder.is_empty() => _ = fs::rename(sandbox.root.join(folder), other),
        3 if !folder.is_empty() => _ = fs::remove_dir_all(sandbox.root.join(folder)),
        4 => sandbox.write(&format!("{folder}.gitignore"), pick(random, &["", "b", "*.ll", "!x.ll"])),
        5..8 if let Ok(text) = fs::read_to_string(&path) => {
            let modified = path.metadata().unwrap().modified().unwrap();
            fs::write(&path, text.replace(pick(random, &NAMES[..3]), "bolt")).unwrap();
            fs::File::open(&path).unwrap().set_modified(modified).unwrap();
        }
        _ => sandbox.write(&name, contents(random, file)),
    }
}

pub fn query(random: &mut Rng) -> String {
    let mut term = || {
        let shape = pick(
            random,
            &[
                "defs:A",
                "refs:A",
                "A",
                "\"A B\"",
                "refs:%A",
                "defs:A*",
                "*oo?",
                "refs:/w.+/",
                "path:b",
                "type:llvm",
                "\"@A\"",
            ],
        );
        shape.replace('A', pick(random, &NAMES)).replace('B', pick(random, &NAMES))
    };
    let (a, b) = (term(), term());
    pick(random, &["1", "1", "1 2", "1 OR 2", "1 -2", "-1"])
        .chars()
        .map(|it| match it {
            '1' => a.clone(),
            '2' => b.clone(),
            _ => it.into(),
        })
        .collect()
}

#[test]
fn results_are_the_same_with_and_without_it_as_the_tree_changes() {
    let mut found = 0;
    for seed in 0..6 {
        let (sandbox, random) = (Sandbox::new(&[]), &mut Rng::with_seed(seed));
        (0..30).for_each(|_| change(&sandbox, random));
        for step in 0..60 {
            if step % 5 == 0 {
                sandbox.update();
                assert_eq!(sandbox.search_in("warp", "").1.files_read, 0);
            }
            change(&sandbox, random);
            for path in ["", pick(random, &FOLDERS), pick(random, &FILES)] {
                found += sandbox.search_in(&query(random), path).0.iter().flatten().count();
            }
        }
    }
    assert!(found > 500, "{found}");
}

#[test]
fn an_update_reads_only_what_changed() {
    let sandbox = Sandbox::new(&[("a.c", "int warp;"), ("b/b.c", "int weft;"), ("b/empty.c", "")]);
    assert_eq!((sandbox.update().files_read, sandbox.update().files_read), (3, 0));
    sandbox.write("b/b.c", "int bolt;");
    assert_eq!(sandbox.search_in("defs:bolt", "").1.files_read, 1);
    let update = sandbox.update();
    assert_eq!((update.files, update.files_read), (3, 1));
    assert_eq!((sandbox.find("defs:bolt"), sandbox.find("weft")), ("b/b.c:1".into(), "".into()));
}

#[test]
fn many_updates_leave_few_files() {
    let sandbox = Sandbox::new(&[]);
    for index in 0..20 {
        sandbox.write(&format!("{index}.txt"), "warp");
        assert!(fs::read_dir(sandbox.update().folder).unwrap().count() < 14);
    }
    assert_eq!(sandbox.search_in("warp", "").0.len(), 20);
}

#[test]
fn long_names_are_found() {
    let (a, b) = ("x".repeat(70_000) + "a", "x".repeat(300) + "b");
    let sandbox = Sandbox::new(&[("a.c", &format!("int {a};")), ("b.c", &format!("int {b};"))]);
    sandbox.expect(&[(&format!("defs:{b}"), "b.c:1"), ("refs:*a", "a.c:1"), (&format!("{}*", &a[..400]), "a.c:1")]);
}

fn indexed() -> (Sandbox, Vec<PathBuf>) {
    let sandbox = Sandbox::new(&[("a.c", "int warp;\n"), ("b/b.txt", "warp\n")]);
    sandbox.write("c.bc", bitcode("@warp = global i8 0"));
    let files = fs::read_dir(sandbox.update().folder).unwrap().map(|entry| entry.unwrap().path());
    (sandbox, files.filter(|file| file.metadata().unwrap().len() > 10).collect())
}

#[test]
fn damage_gives_no_wrong_result() {
    let (sandbox, files) = indexed();
    assert_eq!(files.len(), 2);
    for file in files {
        let sound = fs::read(&file).unwrap();
        for at in (0..sound.len()).step_by(11) {
            let mut flipped = sound.clone();
            flipped[at] ^= 1 << (at % 8);
            for damaged in [&flipped[..], &sound[..at]] {
                fs::write(&file, damaged).unwrap();
                assert_eq!(sandbox.find("warp defs:w*"), "a.c:1 c.bc:4");
            }
        }
        fs::write(&file, sound).unwrap();
    }
}

#[test]
fn an_update_rebuilds_what_is_damaged_or_of_another_version_and_clears_up() {
    for index in 0..2 {
        let (sandbox, files) = indexed();
        let mut bytes = fs::read(&files[index]).unwrap();
        bytes[18] ^= 1;
        fs::write(&files[index], bytes).unwrap();
        let leftover = files[index].with_file_name("shard-interrupted");
        fs::write(&leftover, "half").unwrap();
        let update = sandbox.update();
        assert!(update.was_unusable && update.files_read == 3 && !leftover.exists());
        let summary = sandbox.search_in("warp", "").1;
        assert!(summary.used_index && !summary.met_unusable_index && summary.files_read == 0);
    }
}

#[test]
fn updates_and_searches_can_run_at_once() {
    let (sandbox, _) = indexed();
    std::thread::scope(|scope| {
        for name in ["x.txt", "y.txt"] {
            let sandbox = &sandbox;
            scope.spawn(move || {
                for round in 0..12 {
                    sandbox.write(name, round.to_string());
                    assert!(!sandbox.update().was_unusable);
                }
            });
        }
        (0..100).for_each(|_| assert_eq!(sandbox.find("defs:warp"), "a.c:1 c.bc:4"));
    });
}

#[cfg(unix)]
#[test]
fn it_is_private_and_outside_the_tree_and_can_be_removed() {
    use std::os::unix::fs::PermissionsExt;
    let (sandbox, _) = indexed();
    let folder = sandbox.update().folder;
    assert_eq!(folder.metadata().unwrap().permissions().mode() & 0o077, 0);
    assert_eq!(fs::read_dir(&sandbox.root).unwrap().count(), 3);
    assert!(sandbox.cache.remove(&sandbox.root).unwrap() && !folder.exists());
    assert!(!sandbox.cache.remove(&sandbox.root).unwrap() && !sandbox.search_in("warp", "").1.used_index);
}

#[test]
fn lines_may_end_in_a_carriage_return_alone() {
    let sandbox =
        Sandbox::new(&[("a.c", "// one\rint two;\rint three = two;\r"), ("a.ll", "; one\r@two = global i8 0")]);
    sandbox.expect(&[("refs:two", "a.c:2,3 a.ll:2"), ("defs:three", "a.c:3")]);
}

#[test]
#[cfg(unix)]
fn a_named_file_that_has_become_a_link_is_read_anew() {
    let sandbox = Sandbox::new(&[("a.ll", "@old = global i8 0"), ("b.ll", "@new = global i8 0")]);
    sandbox.update();
    assert_eq!(sandbox.search_in("defs:old", "a.ll").1.files_read, 0);
    std::fs::remove_file(sandbox.root.join("a.ll")).unwrap();
    std::os::unix::fs::symlink("b.ll", sandbox.root.join("a.ll")).unwrap();
    assert_eq!(sandbox.search_in("defs:new", "a.ll").0.len(), 1);
}

#[test]
fn the_numbers_of_a_large_array_are_found() {
    let numbers: String = (1_000_000..1_120_000).map(|number| format!("{number}, ")).collect();
    let sandbox = Sandbox::new(&[("a.txt", &format!("table\n{numbers}"))]);
    sandbox.expect(&[("1000077", "a.txt:2"), ("77", ""), ("?119999", "a.txt:2"), ("table", "a.txt:1")]);
}
