//! The README and the pages under docs/: their commands run, and their links lead somewhere.

use crate::sandbox::{Sandbox, checkout};
use regex::Regex;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};
use walkdir::WalkDir;

fn pages() -> impl Iterator<Item = (PathBuf, String)> {
    let docs = fs::read_dir(checkout().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = docs.filter(|path| path.extension().unwrap() == "md").chain([checkout().join("README.md")]);
    pages.map(|path| (path.clone(), fs::read_to_string(path).unwrap()))
}

/// Each command in the page's `sh` and `console` blocks that runs irloom. The latter come with what they print.
fn commands(page: &str) -> Vec<(&str, Option<&str>)> {
    let mut commands = Vec::new();
    for block in page.split("```").skip(1).step_by(2) {
        match block.split_once('\n').unwrap() {
            ("sh", script) => commands.extend(script.lines().map(|line| (line, None))),
            ("console", session) => commands.extend(
                session.split("$ ").filter_map(|turn| turn.split_once('\n')).map(|(line, shown)| (line, Some(shown))),
            ),
            _ => {}
        }
    }
    commands.retain(|(line, _)| line.starts_with("irloom ") || line.contains("command -v irloom"));
    commands
}

/// A copy of examples/, and a home folder.
fn readers_folder() -> Sandbox {
    let sandbox = Sandbox::new();
    for entry in WalkDir::new(checkout().join("examples")) {
        let path = entry.unwrap().into_path();
        if path.is_file() {
            sandbox.write(path.strip_prefix(checkout()).unwrap().to_str().unwrap(), fs::read(&path).unwrap());
        }
    }
    for folder in [".local/bin", ".local/share/bash-completion/completions"] {
        fs::create_dir_all(sandbox.path("home").join(folder)).unwrap();
    }
    sandbox
}

fn shell(sandbox: &Sandbox, script: &str) -> Command {
    let own = Path::new(env!("CARGO_BIN_EXE_irloom")).parent().unwrap();
    let mut shell = Command::new("bash");
    shell.args(["-o", "pipefail", "-c", &format!("exec 2>&1; {script}")]).current_dir(sandbox.path(""));
    shell.env("PATH", format!("{}:{}", own.display(), env::var("PATH").unwrap())).env_remove("CLICOLOR_FORCE");
    shell.env("HOME", sandbox.path("home")).env("IRLOOM_CACHE_DIR", sandbox.path(".cache"));
    shell
}

/// Runs a command that goes on until it is interrupted, up to the line that says that it has started.
fn start(sandbox: &Sandbox, line: &str, sign: &str) {
    let mut child = shell(sandbox, &format!("exec {line}")).stdout(Stdio::piped()).spawn().unwrap();
    let has_started = BufReader::new(child.stdout.take().unwrap()).lines().any(|said| said.unwrap().contains(sign));
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(has_started, "`{line}` did not start");
}

#[test]
fn the_commands_run() {
    let mut count = 0;
    for (path, page) in pages() {
        let sandbox = readers_folder();
        for (line, shown) in commands(&page) {
            count += 1;
            if line.starts_with("irloom serve") || line.contains("--watch") {
                start(&sandbox, line, if line.contains("--watch") { "the index has" } else { "Serving" });
                continue;
            }
            // Not every machine has man.
            let done = shell(&sandbox, &line.replace("| man -l -", "")).output().unwrap();
            let (printed, place) = (String::from_utf8_lossy(&done.stdout), format!("`{line}` in {}", path.display()));
            let is_refused = shown.is_some_and(|shown| shown.starts_with("error[") || shown.contains(": error: "));
            assert_eq!(done.status.code(), Some(is_refused.into()), "{place}:\n{printed}");
            if let Some(shown) = shown {
                assert_eq!(printed.trim_end(), shown.trim_end(), "{place}");
            }
        }
    }
    assert!(count > 30, "only {count} commands were found");
}

#[test]
fn the_links_lead_to_files_and_headings() {
    let link = Regex::new(r"\]\(([^):#]*)(?:#([^)]*))?\)").unwrap();
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches(['#', ' ']).to_lowercase().replace(' ', "-");
        words.replace(|c: char| !c.is_alphanumeric() && c != '-', "")
    };
    for (path, page) in pages() {
        for found in link.captures_iter(&page) {
            let target = if found[1].is_empty() { path.clone() } else { path.with_file_name(&found[1]) };
            let has_heading = |wanted: regex::Match| {
                let text = fs::read_to_string(&target).unwrap();
                text.lines().any(|line| line.starts_with('#') && anchor(line) == wanted.as_str())
            };
            assert!(target.exists() && found.get(2).is_none_or(has_heading), "{} in {}", &found[0], path.display());
        }
    }
}
