//! The parts of the docs that the program writes. `UPDATE_DOCS=1` rewrites them.

use std::fs;
use std::path::{Path, PathBuf};

use crate::common::run;

const OPENING: &str = "```console\n$ yarnfit ";

#[test]
fn every_example_is_what_the_command_prints() {
    let with_examples: Vec<_> = pages().filter(|path| read(path).contains(OPENING)).collect();
    assert!(with_examples.len() > 3, "{with_examples:?}");
    for path in with_examples {
        let page = read(&path);
        let mut parts = page.split(OPENING);
        let intro = parts.next().unwrap().to_owned();
        let current = parts.fold(intro, |page, example| {
            let (command, rest) = example.split_once('\n').unwrap();
            let after = &rest[rest.find("```").unwrap()..];
            format!("{page}{OPENING}{command}\n{}{after}", run(command.split(' ')).stdout)
        });
        assert_current(&path, &current);
    }
}

#[test]
fn every_link_within_the_project_leads_somewhere() {
    for path in pages() {
        let page = read(&path);
        let targets = page.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next());
        for target in targets.filter(|target| !target.is_empty() && !target.contains("://")) {
            assert!(path.with_file_name(target).exists(), "{} links to {target}", path.display());
        }
    }
}

/// Asserts that a file below the project's root holds `current`, or with `UPDATE_DOCS=1` makes it so.
#[track_caller]
pub fn assert_current(path: impl AsRef<Path>, current: &str) {
    let path = root().join(path);
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(&path, current).unwrap();
    }
    assert!(read(&path) == current, "{} is stale: run `UPDATE_DOCS=1 cargo test --test cli`", path.display());
}

fn pages() -> impl Iterator<Item = PathBuf> {
    let docs = fs::read_dir(root().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    docs.filter(|path| path.extension().is_some_and(|end| end == "md")).chain([root().join("README.md")])
}

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn read(path: &Path) -> String {
    fs::read_to_string(path).unwrap()
}
