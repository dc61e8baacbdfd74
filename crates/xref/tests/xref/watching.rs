//! Searching a tree that is being watched.

use crate::indexes::{change, query};
use crate::sandbox::Sandbox;
use irloom_xref::Update;
use std::fs;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, channel};

struct StopOnDrop<'a>(&'a AtomicBool);

impl Drop for StopOnDrop<'_> {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

/// Runs `test` from the first update on. It gets the later ones.
fn watched(sandbox: &Sandbox, test: impl FnOnce(Receiver<Update>)) {
    let (stop, (sender, updates)) = (&AtomicBool::new(false), channel());
    std::thread::scope(|scope| {
        scope
            .spawn(move || sandbox.cache.watch(&sandbox.root, stop, |_| {}, |update| _ = sender.send(update)).unwrap());
        let _stop = StopOnDrop(stop);
        updates.recv().unwrap();
        test(updates);
    });
}

#[test]
fn a_search_sees_every_change_at_once() {
    for seed in 0..25 {
        let (sandbox, random) = (Sandbox::new(&[]), &mut fastrand::Rng::with_seed(seed));
        (0..30).for_each(|_| change(&sandbox, random));
        watched(&sandbox, |_| {
            for _ in 0..6 {
                change(&sandbox, random);
                sandbox.search_in(&format!("bolt OR ({})", query(random)), ["", "a"][random.usize(..2)]);
            }
        });
    }
}

#[test]
fn the_index_follows_and_a_second_watcher_is_refused() {
    let sandbox = Sandbox::new(&[("a/a.txt", "warp")]);
    watched(&sandbox, |updates| {
        assert!(sandbox.search_in("warp", "").1.used_watcher);
        sandbox.write("b/b.txt", "warp");
        assert_eq!(updates.recv().unwrap().files_read, 1);
        assert_eq!(sandbox.search_in("warp", "").1.files_read, 0);
        let second = sandbox.cache.watch(&sandbox.root, &false.into(), |_| {}, drop);
        assert_eq!(second.unwrap_err().kind(), std::io::ErrorKind::AddrInUse);
    });
    assert!(!sandbox.search_in("warp", "").1.used_watcher);
}

#[test]
fn a_hard_link_or_another_root_does_not_mislead_it() {
    let sandbox = Sandbox::new(&[("a/a.txt", "warp"), ("b/b.txt", "warp")]);
    let outside = sandbox.root.with_file_name("link");
    fs::hard_link(sandbox.root.join("a/a.txt"), &outside).unwrap();
    watched(&sandbox, |_| {
        fs::write(&outside, "weft").unwrap();
        assert_eq!(sandbox.find("weft"), "a/a.txt:1");
        fs::rename(&sandbox.root, sandbox.root.with_file_name("old")).unwrap();
        sandbox.write("b/b.txt", "weft");
        assert_eq!(sandbox.find("weft"), "b/b.txt:1");
    });
}
