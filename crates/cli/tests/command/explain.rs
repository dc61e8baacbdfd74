//! `irloom explain`, and through it the manual's page of errors.

use crate::sandbox::{Sandbox, checkout};
use regex::Regex;
use std::collections::BTreeSet;
use std::fs;
use walkdir::WalkDir;

/// The ways in which the sources spell a code, which stands at `CODE`.
const SPELLINGS: [&str; 7] = [
    r"\n    [A-Z]\w*[a-z] => CODE,",
    r#"\b(?:error|warning|fail|refuse|fault|report|broken|header)(?:::<\(\)>)?\((?:"irloom"|[^"(){};]|\([^()]*\))*CODE,"#,
    r"Severity::\w+,\s*CODE,",
    r"(?:\bcode:|\bcode =|FOREIGN: &'?\w* ?str =) CODE",
    r#"(?:Err|ok_or|map_or)\(\(CODE, ""#,
    r"Diagnostic::error\(if [^{]*\{ CODE \} else \{ CODE \}",
    r"let \(code, \w+\) =[^;]*\(CODE, [^;]*\(CODE, ",
];

fn codes_in_sources() -> BTreeSet<String> {
    let spellings = Regex::new(&SPELLINGS.join("|").replace("CODE", r#""([a-z]+(?:-[a-z]+)*)""#)).unwrap();
    let mut codes = BTreeSet::new();
    for member in fs::read_dir(checkout().join("crates")).unwrap() {
        for file in WalkDir::new(member.unwrap().path().join("src")) {
            let path = file.unwrap().into_path();
            if path.extension().is_some_and(|extension| extension == "rs") {
                let text = fs::read_to_string(path).unwrap();
                for found in spellings.captures_iter(text.split("#[cfg(test)]\nmod tests").next().unwrap()) {
                    codes.extend(found.iter().skip(1).flatten().map(|code| code.as_str().to_owned()));
                }
            }
        }
    }
    codes
}

#[test]
fn the_codes_that_are_explained_are_those_of_the_sources() {
    let sandbox = Sandbox::new();
    let list = sandbox.run("explain").exits(0);
    let rows = list.text().lines().filter(|line| line.starts_with(' '));
    let listed: BTreeSet<String> = rows.map(|row| row.split_whitespace().next().unwrap().into()).collect();
    let emitted = codes_in_sources();
    assert_eq!(Vec::from_iter(emitted.difference(&listed)), [""; 0], "docs/errors.md lacks these");
    assert_eq!(Vec::from_iter(listed.difference(&emitted)), [""; 0], "these are gone, or spelled in a new way");
    for code in listed {
        let run = sandbox.run(&format!("explain {code}")).exits(0);
        let paragraphs: Vec<_> = run.text().split("\n\n").collect();
        for row in paragraphs.chunks(3) {
            let (meaning, remedy) = (row[1], row[2].strip_prefix("  What to do: ").unwrap());
            assert!([meaning, remedy].iter().all(|text| text.split_whitespace().count() >= 3), "{row:?}");
        }
    }
}

#[test]
fn a_code_of_several_families_is_explained_for_each() {
    let run = Sandbox::new().run("explain error[redefinition]:").exits(0);
    assert!(run.text().starts_with("redefinition (LLVM IR: reading text)\n\n  A name is defined twice.\n"));
    assert!(run.text().contains("\nredefinition (MLIR)\n"));
}

#[test]
fn a_link_names_its_page() {
    let run = Sandbox::new().run("explain bad-query").exits(0);
    assert!(run.text().contains("A query (docs/search.md#queries) is malformed"), "{}", run.text());
}

#[test]
fn an_unknown_code_suggests_the_nearest() {
    let sandbox = Sandbox::new();
    sandbox.run("explain not-domniated").exits(2).says("did you mean `not-dominated`?");
    sandbox.run("explain musttail").exits(2).says("did you mean `bad-musttail`?");
    sandbox.run("explain E0308").exits(2).says("`irloom explain` lists them");
}
