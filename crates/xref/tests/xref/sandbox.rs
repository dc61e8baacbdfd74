//! A tree and a cache of its own for each test.

use irloom_xref::{Cache, FileError, FileMatches, Query, Search, Summary, Update};
use std::fs;
use std::ops::ControlFlow;
use std::path::PathBuf;

pub struct Sandbox {
    pub root: PathBuf,
    pub cache: Cache,
    _folder: tempfile::TempDir,
}

pub type Results = Vec<Result<FileMatches, FileError>>;

impl Sandbox {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let sandbox =
            Self { root: folder.path().join("tree"), cache: Cache::at(folder.path().join("cache")), _folder: folder };
        fs::create_dir(&sandbox.root).unwrap();
        files.iter().for_each(|(name, text)| sandbox.write(name, text));
        sandbox
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.root.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    pub fn update(&self) -> Update {
        self.cache.update(&self.root, |_| {}).unwrap()
    }

    fn run(&self, query: &str, path: &str, cache: Option<Cache>) -> (Results, Summary) {
        let (query, mut results) = (Query::parse(query).unwrap(), Vec::new());
        let summary = Search::new(&query).cache(cache).functions(true).run(&[self.root.join(path)], |found| {
            results.push(found);
            ControlFlow::Continue(())
        });
        (results, summary)
    }

    /// Searches with the index, and asserts that a search without it finds the same.
    #[track_caller]
    pub fn search_in(&self, query: &str, path: &str) -> (Results, Summary) {
        let (results, summary) = self.run(query, path, Some(self.cache.clone()));
        assert_eq!(results, self.run(query, path, None).0, "{query} in {path}");
        (results, summary)
    }

    /// What is found, as `path:line,line path`.
    #[track_caller]
    pub fn find(&self, query: &str) -> String {
        let describe = |file: FileMatches| {
            let numbers: Vec<_> = file.lines.iter().map(|line| line.number.to_string()).collect();
            let path = file.path.strip_prefix(&self.root).unwrap().display();
            format!("{path}:{}", numbers.join(",")).trim_end_matches(':').to_owned()
        };
        self.search_in(query, "").0.into_iter().map(Result::unwrap).map(describe).collect::<Vec<_>>().join(" ")
    }

    /// Asserts what each query finds, before and after indexing.
    #[track_caller]
    pub fn expect(&self, cases: &[(&str, &str)]) {
        for _ in 0..2 {
            cases.iter().for_each(|(query, expected)| assert_eq!(self.find(query), *expected, "{query}"));
            self.update();
        }
    }
}

pub fn bitcode(text: &str) -> Vec<u8> {
    irloom::llvm::bitcode::write(&irloom::File::from_bytes("a.ll", text).unwrap().llvm().unwrap()).unwrap()
}
