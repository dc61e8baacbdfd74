//! Which files a search sees.

use crate::sandbox::Sandbox;
use irloom_xref::{Query, Search, tree};
use std::ops::ControlFlow;
use std::path::Path;

fn project() -> Sandbox {
    Sandbox::new(&[
        (".git/info/exclude", "private\n"),
        (".gitignore", "\u{feff}*.log\r\n/build/\r\n[\r\n"),
        (".hidden/a", "x"),
        ("a.log", "x"),
        ("build/a", "x"),
        ("private", "x"),
        ("src/.ignore", "!kept.log\nb\n"),
        ("src/a", "x"),
        ("src/b", "x"),
        ("src/build/a", "x"),
        ("src/kept.log", "x"),
        ("src/other.log", "x"),
        ("vendor/.git/HEAD", "x"),
        ("vendor/a.log", "x"),
        ("zeros", "x\0"),
    ])
}

#[test]
fn ignore_files_are_honoured_from_above_too() {
    let sandbox = project();
    sandbox.expect(&[("x", "src/a:1 src/build/a:1 src/kept.log:1 vendor/a.log:1")]);
    assert_eq!(sandbox.search_in("x", "src").0.len(), 3);
    // What is named is searched.
    assert_eq!(sandbox.search_in("x", "build").0.len() + sandbox.search_in("x", "a.log").0.len(), 2);

    sandbox.write(".git/info/exclude", "a\n");
    assert_eq!(sandbox.find("x"), "private:1 src/kept.log:1 vendor/a.log:1");
}

#[test]
fn ignore_files_can_be_left_aside_and_a_search_can_be_ended() {
    let (sandbox, query) = (project(), Query::parse("x").unwrap());
    sandbox.update();
    for (wanted, expected) in [(100, 9), (2, 2)] {
        let mut count = 0;
        Search::new(&query).cache(Some(sandbox.cache.clone())).ignore_files(false).run(&[&sandbox.root], |_| {
            count += 1;
            if count == wanted { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        assert_eq!(count, expected);
    }
}

#[test]
fn listing_follows_the_same_rules() {
    let sandbox = project();
    let names: Vec<_> =
        tree::list(&sandbox.root, Path::new("src")).unwrap().into_iter().map(|entry| entry.name).collect();
    assert_eq!(names, ["a", "build", "kept.log"]);
    for (path, is_seen) in
        [("", true), ("src/build/a", true), ("build/a", false), ("src/../src/a", false), ("/", false)]
    {
        assert_eq!(tree::contains(&sandbox.root, Path::new(path)), is_seen, "{path}");
    }
}

#[cfg(unix)]
#[test]
fn links_are_followed_only_when_named() {
    let sandbox = Sandbox::new(&[("real/a", "x")]);
    std::os::unix::fs::symlink("real", sandbox.root.join("link")).unwrap();
    std::os::unix::fs::symlink("..", sandbox.root.join("real/loop")).unwrap();
    sandbox.expect(&[("x", "real/a:1")]);
    assert_eq!(sandbox.search_in("x", "link").0[0].as_ref().unwrap().path, sandbox.root.join("link/a"));
}
