//! Replays the answers that real Hadoop gave, without Java.

#[path = "../common/cases/mod.rs"]
mod cases;

use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::common::testdata;
use cases::{Case, Tally};

/// `YARNFIT_CASES` names files or folders, as `PATH` does, to replay instead of `testdata/cases`.
/// `YARNFIT_CASE` keeps only the cases whose id starts with it.
#[test]
fn answers_agree_with_hadoop() {
    let places = env::var_os("YARNFIT_CASES").unwrap_or_else(|| testdata("cases").into());
    let prefix = env::var("YARNFIT_CASE").unwrap_or_default();
    let files = env::split_paths(&places).flat_map(|place| files_at(&place));
    let cases = files.flat_map(|file| Case::all_in(&fs::read_to_string(file).unwrap()));
    Tally::of(&cases.filter(|case| case.id.starts_with(&prefix)).collect::<Vec<_>>()).assert_agrees();
}

#[test]
fn an_answer_that_differs_is_caught() {
    let recorded = |name| fs::read_to_string(testdata("cases").join(name)).unwrap();
    for (file, was, becomes, miss) in [
        ("start.jsonl", r#""accepted":true"#, r#""accepted":false"#, "WrongYes"),
        ("refresh.jsonl", r#""accepted":false"#, r#""accepted":true"#, "WrongNo"),
        ("capacity.jsonl", r#""min":{"memory-mb":"#, r#""min":{"memory-mb":1"#, "WrongFigure"),
        ("fit.jsonl", r#""outcome":"always""#, r#""outcome":"sometimes""#, "WrongYes"),
        ("busy.jsonl", r#""outcome":"never""#, r#""outcome":"always""#, "WrongNo"),
    ] {
        let falsified = recorded(file).lines().find(|line| line.contains(was)).unwrap().replace(was, becomes);
        let report = Tally::of(&Case::all_in(&falsified)).to_string();
        assert!(report.contains(miss), "{file}: {report}");
    }
}

fn files_at(place: &Path) -> Vec<PathBuf> {
    let Ok(entries) = fs::read_dir(place) else { return vec![place.to_owned()] };
    let mut files: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    files.retain(|file| file.extension().is_some_and(|extension| extension == "jsonl"));
    files.sort();
    files
}
